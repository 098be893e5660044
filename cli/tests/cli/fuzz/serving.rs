//! How `chunkfold fuzz` hands its cases over: by HTTP, and to a resident adapter.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::fuzz::{Bench, DECODE, PASSES_CUTS, table};

const END: &str = r#"echo '{"type":"end"}'"#;
const BODY: &str = r#"for piece in $(echo "$case" | sed 's/.*"pieces":\[//; s/\].*//; s/[",]/ /g')
    do echo "$piece" | base64 -d; done"#;

/// A resident adapter that notes each start, and does `work` for each case.
pub fn resident(work: &str) -> String {
    format!("echo >>starts; while read -r case; do {work}; {END}; done")
}

/// Fetches each URL that the adapter writes to the pipe `url`, into the pipe `response`.
/// The head is left as it is, and the chunks are joined.
fn fetch_for(bench: &Bench) {
    let [url, fetched] = ["url", "response"].map(|name| bench.0.path().join(name));
    assert!(Command::new("mkfifo").args([&url, &fetched]).status().unwrap().success());
    thread::spawn(move || {
        while let Ok(url) = fs::read_to_string(&url) {
            let port = url.trim().strip_prefix("http://127.0.0.1:").unwrap().parse().unwrap();
            let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            server.write_all(b"POST /any HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}").unwrap();
            let (mut response, mut head) = (BufReader::new(server), String::new());
            while !head.ends_with("\r\n\r\n") {
                assert!(response.read_line(&mut head).unwrap() > 0);
            }
            let next_line = |response: &mut BufReader<_>| response.lines().next().unwrap().unwrap();
            let mut bytes = head.into_bytes();
            while let size @ 1.. = u64::from_str_radix(&next_line(&mut response), 16).unwrap() {
                response.by_ref().take(size).read_to_end(&mut bytes).unwrap();
                next_line(&mut response);
            }
            fs::write(&fetched, bytes).unwrap();
        }
    });
}

const FETCH: &str = "echo $CHUNKFOLD_URL >url; cat response >whole";

#[test]
fn http_serves_the_body_on_loopback() {
    let bench = Bench::new();
    fetch_for(&bench);
    let ran = bench.fuzz(&format!("{FETCH}; {DECODE} whole"), "--http --runs 8 --jobs 1");
    assert_eq!(ran.stdout, "0 findings in 8 cases\n");
}

#[test]
fn http_brings_error_statuses() {
    let (bench, options) = (Bench::new(), "--from gemini --http --resident --runs 80");
    fetch_for(&bench);
    let heeds =
        format!("{FETCH}; head -n 1 whole >>statuses; chunkfold decode --from gemini whole");
    assert_eq!(bench.fuzz(&resident(&heeds), options).stdout, "0 findings in 80 cases\n");
    for status in [200, 400, 401, 429, 500, 502, 503] {
        assert!(bench.read("statuses").contains(&format!("HTTP/1.1 {status} ")), "{status}");
    }

    let ignores =
        resident(&format!("{FETCH}; sed '1s/ .*/ 200/' whole | chunkfold decode --from gemini"));
    let wanted = ["quirk unsafe-call status-500-with-stream"];
    assert_eq!(table(&bench.fuzz(&ignores, options)), wanted);
    let replay = "--from gemini --resident --replay chunkfold-findings";
    assert_eq!(table(&bench.fuzz(&ignores, replay)), wanted);
    assert_eq!(bench.fuzz(&resident(&heeds), replay).status, 0);
}

#[test]
fn an_adapter_is_told_the_tools_beforehand() {
    let bench = Bench::new();
    bench.fuzz(&format!(r#"echo "$CHUNKFOLD_CASE" >once; {DECODE}"#), "--runs 1");
    bench.fuzz(&resident(r#"echo "$case" >resident"#), "--runs 1 --resident --http");
    let wanted = json!({"dialect": "openai-chat", "tools": ["get_time", "get_weather"]});
    let [once, mut resident] =
        ["once", "resident"].map(|it| bench.read(it).parse::<Value>().unwrap());
    let url = resident.as_object_mut().unwrap().remove("url").unwrap();
    assert!(url.as_str().unwrap().starts_with("http://127.0.0.1:"));
    assert_eq!((&once, &resident), (&wanted, &wanted));
}

#[test]
fn a_resident_adapter_is_started_once_and_judged_alike() {
    let bench = Bench::new();
    let ran = bench.fuzz(&resident(&format!("{BODY} | {PASSES_CUTS}")), "--runs 30 --resident");
    assert_eq!(bench.read("starts"), "\n");
    assert_eq!((ran.status, table(&ran)), (1, table(&bench.fuzz(PASSES_CUTS, "--runs 30"))));
    assert!(ran.stdout.contains("--resident --replay"), "{ran:?}");
}

#[test]
fn a_resident_adapter_that_exits_is_started_again() {
    let throws = format!(r#"{BODY} | {DECODE} >chunks || exit 3; cat chunks"#);
    let leaves = format!("{BODY} | {DECODE}; {END}; exit");
    for work in [throws, leaves] {
        let bench = Bench::new();
        let ran = bench.fuzz(&resident(&work), "--runs 12 --resident");
        assert_eq!(ran.stdout, "0 findings in 12 cases\n", "{work}");
        assert!(bench.read("starts").len() > 1);
    }
}
