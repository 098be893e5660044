//! Whole processes: `chunkfold assemble --json` beside a sonic-rs reader of `content` alone, on
//! 300 MB of chat events that carry text. `CHUNKFOLD_BINARY` names the binary.

#[expect(dead_code, reason = "it reads no frames")]
mod lines;
mod streams;

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use chunkfold::Format;
use serde::Deserialize;
use serde_json::Value;

const INPUT_BYTES: usize = 300_000_000;
const RUNS: usize = 7;

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow)]
    choices: [Choice<'a>; 1],
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Delta<'a>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Cow<'a, str>,
}

fn be_the_peer(path: &str) -> io::Result<()> {
    let (mut file, mut piece) = (File::open(path)?, vec![0; 64 << 10]);
    let (mut lines, mut text) = (lines::Lines::default(), String::new());
    while let len @ 1.. = file.read(&mut piece)? {
        lines.data(&piece[..len], |data| {
            if let Ok(Event { choices: [choice] }) = sonic_rs::from_slice(data) {
                text += &choice.delta.content;
            }
        });
    }
    println!(r#"{{"blocks":[{{"text":{}}}]}}"#, sonic_rs::to_string(&text)?);
    Ok(())
}

fn write_input(path: &Path) -> io::Result<()> {
    let mut events = Vec::new();
    for body in streams::bodies(Format::OpenAiChat) {
        lines::Lines::default().data(&body, |data| {
            let event: Value = serde_json::from_slice(data).unwrap_or_default();
            let choice = &event["choices"][0];
            let has_text = choice["delta"]["content"].as_str().is_some_and(|text| !text.is_empty());
            if has_text && choice["finish_reason"].is_null() && choice["index"] == 0 {
                events.extend([b"data: ", data, b"\n\n"].concat());
            }
        });
    }
    fs::write(path, [&events.repeat(INPUT_BYTES / events.len())[..], b"data: [DONE]\n\n"].concat())
}

/// The time of one run, and the text that it printed.
fn run(command: &mut Command) -> io::Result<(Duration, String)> {
    let start = Instant::now();
    let output = command.output()?;
    let elapsed = start.elapsed();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let blocks = report["blocks"].as_array().into_iter().flatten();
    let texts = blocks.filter(|block| block["type"] != "reasoning");
    Ok((elapsed, texts.filter_map(|block| block["text"].as_str()).collect()))
}

fn main() -> io::Result<()> {
    if let [_, flag, path] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--peer"
    {
        return be_the_peer(path);
    }
    let Some(binary) = env::var_os("CHUNKFOLD_BINARY") else {
        println!("skipped: CHUNKFOLD_BINARY does not name a release build of chunkfold");
        return Ok(());
    };
    let input = Path::new(env!("CARGO_TARGET_TMPDIR")).join("chat.sse");
    write_input(&input)?;
    let (mut ours, mut peer) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let (our_time, our_text) =
            run(Command::new(&binary).args(["assemble", "--json"]).arg(&input))?;
        let (peer_time, peer_text) =
            run(Command::new(env::current_exe()?).arg("--peer").arg(&input))?;
        assert!(our_text == peer_text && !our_text.is_empty(), "the contenders disagree");
        ours.push(our_time);
        peer.push(peer_time);
    }
    for (name, mut times) in [("chunkfold", ours), ("sonic-rs", peer)] {
        times.sort();
        println!("{name}: least {:.0?}, median {:.0?}", times[0], times[RUNS / 2]);
    }
    fs::remove_file(input)
}
