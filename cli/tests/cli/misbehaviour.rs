//! `chunkfold fuzz` on adapters that do anything but their job.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::fuzz::serving::resident;
use crate::fuzz::{Bench, DECODE};
use crate::support::*;

/// Starts a process that would last, and notes its id.
const LINGER: &str = "sleep 300 & echo $! >>started;";

fn survivors(bench: &Bench) -> Vec<String> {
    let is_alive = |id: &String| {
        Command::new("sh").args(["-c", "kill -0 $0", id]).output().unwrap().status.success()
    };
    bench.read("started").lines().map(String::from).filter(is_alive).collect()
}

#[track_caller]
fn assert_finding(ran: &Ran, kind: &str) {
    assert_eq!(ran.status, 1, "{ran:?}");
    assert!(ran.stdout.contains(&format!("finding[{kind}]")), "{ran:?}");
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_hang_is_a_finding_and_ends_the_run_early() {
    let bench = Bench::new();
    let ran = bench.fuzz(&format!("trap '' TERM; {LINGER} wait"), "--timeout 0.5");
    assert_finding(&ran, "hang");
    assert!(ran.stdout.contains("were not run"), "{ran:?}");
    assert_eq!(survivors(&bench), [""; 0]);
}

#[test]
fn a_flood_is_a_finding() {
    assert_finding(&Bench::new().fuzz(&format!("yes '{DELTA}'"), ""), "flood");
    assert_finding(&Bench::new().fuzz("yes >&2", "--timeout 0.3 --runs 1"), "hang");
}

#[test]
fn junk_is_a_finding_and_stays_text() {
    let ran = Bench::new().fuzz(r"printf '\033[2J\377' | tee /dev/stderr", "--runs 4");
    assert_finding(&ran, "junk");
    assert!(!ran.stdout.contains('\u{1b}'));
}

#[test]
fn an_adapter_that_never_reads_holds_nothing_up() {
    let bench = Bench::new();
    fs::write(bench.0.path().join("larger-than-a-pipe.sse"), ":".repeat(200_000)).unwrap();
    assert_finding(&bench.fuzz("true", "--runs 10 --corpus ."), "missing-finish");
    let ran = bench.fuzz("true", "--runs 1 --http");
    assert!(ran.stdout.contains("it made no request to CHUNKFOLD_URL"), "{ran:?}");
}

#[test]
fn a_child_left_behind_is_a_finding_and_is_killed() {
    let escapes = if cfg!(target_os = "linux") { "setsid" } else { "" };
    for prefix in ["", escapes] {
        let bench = Bench::new();
        assert_finding(
            &bench.fuzz(&format!("({prefix} {LINGER}); {DECODE}"), "--runs 1"),
            "stray-process",
        );
        assert_eq!(survivors(&bench), [""; 0]);
    }
}

#[test]
fn killing_the_tool_kills_the_adapter() {
    for options in ["--timeout 300", "--timeout 300 --resident"] {
        let bench = Bench::new();
        let mut tool = start(&mut bench.command(&format!("{LINGER} wait"), options));
        wait_until(|| fs::read(bench.0.path().join("started")).is_ok_and(|ids| !ids.is_empty()));
        assert_eq!(survivors(&bench).len(), 1);
        tool.kill().unwrap();
        tool.wait().unwrap();
        wait_until(|| survivors(&bench).is_empty());
    }
}

#[test]
fn an_adapter_that_cannot_start_is_trouble_and_no_finding() {
    for (adapter, said) in
        [("./no-such-adapter", "no-such-adapter"), ("echo no module >&2; exit 1", "no module")]
    {
        let ran = Bench::new().fuzz(adapter, "");
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
        assert!(ran.stderr.contains("could not be run") && ran.stderr.contains(said), "{ran:?}");
    }
}

#[test]
fn a_resident_adapter_is_held_to_the_same() {
    let bench = Bench::new();
    let ran = bench.fuzz(&resident(&format!("{LINGER} wait")), "--resident --timeout 0.1 --runs 1");
    assert_finding(&ran, "hang");
    assert_finding(&bench.fuzz(&resident("yes | tr -d '\\n'"), "--resident --runs 1"), "flood");
    assert_finding(&bench.fuzz(&resident("echo oops"), "--resident --runs 1"), "junk");
    assert_finding(
        &bench.fuzz(&resident(&format!("{LINGER} true")), "--resident --runs 1"),
        "missing-finish",
    );
    assert_eq!(survivors(&bench), [""; 0]);
    assert_eq!(bench.fuzz("./no-such-adapter", "--resident").status, 2);
}
