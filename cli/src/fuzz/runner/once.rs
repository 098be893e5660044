//! Runs an adapter that takes one case.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc;
use std::thread;

use anyhow::Context;

use super::family::Family;
use super::http::Server;
use super::job::{CASE_VARIABLE, Job, Run, shell, shell_status};
use super::pause::{GRACE, PAUSE};
use super::tail::Tail;

pub fn run(adapter: &OsStr, job: Job) -> anyhow::Result<Run> {
    let (mut command, most_bytes) = (shell(adapter), job.most_output());
    let server = job.http.then(Server::start).transpose()?;
    if let Some(server) = &server {
        server.offer(job.response.clone());
        server.announce(command.stdin(Stdio::null()));
    }
    command.env(CASE_VARIABLE, job.briefing(server.as_ref().map(Server::url)).to_string());
    let (mut child, family) = Family::spawn(&mut command).context("cannot start sh")?;

    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (stdout, stderr) = stdout.zip(stderr.map(Tail::of)).context("the adapter has no output")?;
    // The adapter's exit sends its status. Whatever else ends the run sends none.
    let ((exit, ending), (printed, output)) = (mpsc::channel(), mpsc::channel());
    let (flood, abandonment) = (exit.clone(), exit.clone());
    thread::spawn(move || stdin.map(|stdin| feed(stdin, &job.response.pieces)));
    thread::spawn(move || exit.send(child.wait().ok()));
    thread::spawn(move || (io::stdin().read(&mut [0]), abandonment.send(None)));
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = stdout.take(most_bytes as u64).read_to_end(&mut bytes);
        if read.is_ok_and(|len| len == most_bytes) {
            let _ = flood.send(None);
        }
        printed.send(bytes)
    });

    let status = ending.recv_timeout(job.timeout).ok().flatten().and_then(shell_status);
    let left_a_process = status.is_some() && !family.is_gone_within(GRACE);
    drop(family);
    let stdout = output.recv_timeout(GRACE).unwrap_or_default();
    Ok(Run {
        status,
        flooded: stdout.len() == most_bytes,
        left_a_process,
        never_asked: server.is_some_and(|server| !server.was_asked()),
        stdout: String::from_utf8_lossy(&stdout).into_owned(),
        stderr: stderr.finish(),
    })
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
