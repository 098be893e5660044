//! Hostile amounts of input leave the command under 40 MB.

use std::fs;
use std::io::{BufRead, BufReader, BufWriter, Write};

use crate::support::*;

const MILLION: usize = 1_000_000;

/// Gives the verdict. The command is kept alive to be measured by a second file that never comes.
fn assemble_within_40_mb(options: &str, pieces: impl IntoIterator<Item = String>) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = BufWriter::new(file.as_file());
    pieces.into_iter().for_each(|piece| writer.write_all(piece.as_bytes()).unwrap());
    writer.flush().unwrap();

    let mut child =
        start(command(&format!("assemble --json {options} \"$FILE\" -")).env("FILE", file.path()));
    let report = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.wait().unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let peak_kb: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    println!("peak: {peak_kb} KiB");
    assert!(peak_kb * 1024 < 40_000_000, "{peak}");
    verdict(&report.parse().unwrap()).to_owned()
}

fn repeated(
    head: &str,
    piece: String,
    count: usize,
    tail: &str,
) -> impl Iterator<Item = String> + use<> {
    [head.to_owned()].into_iter().chain(std::iter::repeat_n(piece, count)).chain([tail.to_owned()])
}

#[test]
fn a_million_deltas_after_a_close() {
    let input = repeated(&lines(&CLEAN[..3]), lines(&[DELTA]), MILLION, STOP);
    assert_eq!(assemble_within_40_mb("", input), "completed");
}

#[test]
fn a_million_block_starts() {
    let input = (0..MILLION).map(|index| lines(&[&START.replace('0', &index.to_string())]));
    assert_eq!(assemble_within_40_mb("", input), "LIMIT_EXCEEDED");
}

#[test]
fn a_hundred_megabytes_of_text_in_many_deltas_or_in_one() {
    let text = "x".repeat(1000);
    let many = repeated("", lines(&[&DELTA.replace("Hi", &text)]), 100_000, STOP);
    assert_eq!(assemble_within_40_mb("--max-bytes 1000000", many), "LIMIT_EXCEEDED");
    let frames = [
        (r#"{"type":"text-delta","index":0,"text":""#, "\"}\n"),
        (r#"data: {"choices":[{"delta":{"content":""#, "\"}}]}\n\n"),
        (r#"{"type":"text-chunks","data":{"index":0,"texts":[""#, "\"]}}\n"),
    ];
    for (head, tail) in frames {
        let one = repeated(head, text.clone(), 100_000, tail);
        assert_eq!(assemble_within_40_mb("--max-bytes 1000000", one), "LIMIT_EXCEEDED", "{head}");
    }
}
