//! Runs the adapter on one case.
//!
//! Each run has a runner: a second process of this program, which stands between the tool and the
//! adapter. The runner holds a pipe from the tool, so it notices the tool's end, even by SIGKILL,
//! and takes the adapter's processes down with it.

mod family;
mod http;
mod pause;

use std::ffi::OsStr;
use std::io::{self, BufRead, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use self::family::Family;
use self::http::Server;
use self::pause::PAUSE;

/// The name of the hidden command that is the runner.
pub const COMMAND: &str = "fuzz-runner";
/// How long the adapter's children get to follow it out, and its pipes to close.
const GRACE: Duration = Duration::from_secs(1);
const STDERR_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// The body, with a pause after each piece.
    pub pieces: Vec<Vec<u8>>,
    pub http: bool,
    pub timeout: Duration,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    /// As a shell gives it; none if the adapter had to be stopped.
    pub status: Option<i32>,
    pub flooded: bool,
    pub left_a_process: bool,
    /// Under `--http`, it made no request.
    pub never_asked: bool,
    pub stdout: String,
    /// The end of it.
    pub stderr: String,
}

/// The tool's side: has `program`, which is this one, run the job.
pub fn delegate(program: &Path, adapter: &OsStr, job: &Job) -> anyhow::Result<Run> {
    let mut command = Command::new(program);
    // In a group of its own, the runner is not hit by the Ctrl-C that it must clean up after.
    command.args([COMMAND, "--"]).arg(adapter).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut runner = command.spawn()?;
    let mut lifeline = runner.stdin.take().context("the runner has no input")?;
    let sent = lifeline.write_all((serde_json::to_string(job)? + "\n").as_bytes());
    let output = runner.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(sent.is_ok() && output.status.success(), "{}: {}", output.status, complaint.trim());
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The runner's side: runs the job on standard input.
pub fn serve(adapter: &OsStr) -> anyhow::Result<Run> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let Job { pieces, http, timeout } = serde_json::from_str(&line)?;
    // Block-ends repeat the text, and a delta's JSON is longer than the shortest event.
    let most_bytes = (1 << 20) + 16 * pieces.iter().map(Vec::len).sum::<usize>();

    let mut command = Command::new("sh");
    command.arg("-c").arg(adapter).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.stdin(if http { Stdio::null() } else { Stdio::piped() });
    let server = http.then(|| Server::start(pieces.clone(), &mut command)).transpose()?;
    let (mut child, family) = Family::spawn(&mut command).context("cannot start sh")?;

    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (stdout, stderr) = stdout.zip(stderr).context("the adapter has no output")?;
    // The adapter's exit sends its status. Whatever else ends the run sends none.
    let (exit, ending) = mpsc::channel();
    let (flood, abandonment) = (exit.clone(), exit.clone());
    thread::spawn(move || stdin.map(|stdin| feed(stdin, &pieces)));
    thread::spawn(move || exit.send(child.wait().ok()));
    thread::spawn(move || (io::stdin().read(&mut [0]), abandonment.send(None)));
    let stderr = in_background(move || end_of(stderr));
    let stdout = in_background(move || {
        let mut bytes = Vec::new();
        let read = stdout.take(most_bytes as u64).read_to_end(&mut bytes);
        if read.is_ok_and(|len| len == most_bytes) {
            let _ = flood.send(None);
        }
        bytes
    });

    let status = ending.recv_timeout(timeout).ok().flatten().and_then(shell_status);
    let left_a_process = status.is_some() && !family.is_gone_within(GRACE);
    drop(family);
    let [stdout, stderr] =
        [stdout, stderr].map(|pipe| pipe.recv_timeout(GRACE).unwrap_or_default());
    Ok(Run {
        status,
        flooded: stdout.len() == most_bytes,
        left_a_process,
        never_asked: server.is_some_and(|server| !server.was_asked()),
        stdout: String::from_utf8_lossy(&stdout).into_owned(),
        stderr: String::from_utf8_lossy(&stderr).into_owned(),
    })
}

fn in_background(work: impl FnOnce() -> Vec<u8> + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, result) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    result
}

fn feed(mut stdin: ChildStdin, pieces: &[Vec<u8>]) -> io::Result<()> {
    for (at, piece) in pieces.iter().enumerate() {
        // The pipe would join the pieces again while the adapter is starting.
        while at > 0 && rustix::io::ioctl_fionread(&stdin).is_ok_and(|unread| unread > 0) {
            thread::sleep(PAUSE);
        }
        stdin.write_all(piece)?;
    }
    Ok(())
}

fn end_of(mut pipe: impl Read) -> Vec<u8> {
    let mut kept = Vec::new();
    while pipe.by_ref().take(1 << 16).read_to_end(&mut kept).is_ok_and(|len| len > 0) {
        kept.drain(..kept.len().saturating_sub(STDERR_BYTES));
    }
    kept
}

fn shell_status(status: ExitStatus) -> Option<i32> {
    status.code().or(status.signal().map(|signal| 128 + signal))
}
