//! Runs an adapter that takes case after case: a line in for each, and chunks out up to an end line.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Instant;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::family::Family;
use super::http::Server;
use super::job::{Job, Run, shell, shell_status};
use super::pause::GRACE;
use super::tail::Tail;

/// A longer line comes in parts, so that a flood is seen before it fills the memory.
const PART_BYTES: u64 = 64 << 10;

/// How many times the time limit a process gets for its first case, as it must load its SDK too.
const START_FACTOR: u32 = 6;

/// What a process says comes with its number, as one that was stopped may still be heard.
enum Event {
    Job(Job),
    ToolGone,
    Printed(usize, Vec<u8>),
    Exited(usize, Option<i32>),
}

enum Ending {
    EndLine,
    Exit(Option<i32>),
    Stopped,
    ToolGone,
}

struct Process {
    input: Sender<String>,
    stderr: Tail,
    family: Family,
}

struct Resident<'a> {
    adapter: &'a OsStr,
    server: Option<Server>,
    process: Option<Process>,
    /// How many processes there have been.
    started: usize,
    sender: SyncSender<Event>,
    events: Receiver<Event>,
}

/// Runs `first`, and then each job on standard input.
pub fn serve(
    adapter: &OsStr,
    first: Job,
    mut answer: impl FnMut(&Run) -> io::Result<()>,
) -> anyhow::Result<()> {
    let (sender, events) = mpsc::sync_channel(64);
    let jobs = sender.clone();
    thread::spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok);
        let all = lines.map_while(|line| serde_json::from_str(&line).ok().map(Event::Job));
        all.chain([Event::ToolGone]).try_for_each(|event| jobs.send(event).ok())
    });
    let server = first.http.then(Server::start).transpose()?;
    let mut resident = Resident { adapter, server, process: None, started: 0, sender, events };
    let mut job = first;
    while let Some(run) = resident.run(&job)? {
        answer(&run)?;
        let Some(next) = resident.next_job() else { break };
        job = next;
    }
    // The end of its input asks it to exit.
    if let Some(Process { input, family, .. }) = resident.process.take() {
        drop(input);
        family.is_gone_within(GRACE);
    }
    Ok(())
}

impl Resident<'_> {
    /// What the adapter prints between cases belongs to none.
    fn next_job(&mut self) -> Option<Job> {
        loop {
            match self.events.recv().ok()? {
                Event::Job(job) => return Some(job),
                Event::ToolGone => return None,
                Event::Exited(number, _) if number == self.started => self.process = None,
                Event::Printed(..) | Event::Exited(..) => {}
            }
        }
    }

    /// Gives nothing if the tool has gone.
    fn run(&mut self, job: &Job) -> anyhow::Result<Option<Run>> {
        let is_used = self.process.is_some();
        let process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let mut case = job.briefing(self.server.as_ref().map(Server::url));
        match &self.server {
            Some(server) => server.offer(job.response.clone()),
            None => {
                case["pieces"] =
                    job.response.pieces.iter().map(|it| BASE64_STANDARD.encode(it)).collect()
            }
        }
        // If it has exited, that is heard next.
        let _ = process.input.send(format!("{case}\n"));

        let mut stdout = Vec::new();
        let ending = self.listen(job, if is_used { 1 } else { START_FACTOR }, &mut stdout);
        let (status, stderr) = match ending {
            Ending::EndLine => (Some(0), self.process.insert(process).stderr.take()),
            Ending::ToolGone => return Ok(None),
            // It may have been on its way out since the case before, so a new one gets this case.
            Ending::Exit(_) if is_used && stdout.is_empty() => {
                drop(process);
                return self.run(job);
            }
            Ending::Exit(status) => (status, process.stop()),
            Ending::Stopped => (None, process.stop()),
        };
        Ok(Some(Run {
            status,
            flooded: stdout.len() >= job.most_output(),
            left_a_process: false,
            never_asked: self.server.as_ref().is_some_and(|server| !server.was_asked()),
            stdout: String::from_utf8_lossy(&stdout).into_owned(),
            stderr,
        }))
    }

    fn listen(&self, job: &Job, factor: u32, stdout: &mut Vec<u8>) -> Ending {
        let (start, most_bytes) = (Instant::now(), job.most_output());
        let timeout = job.timeout.saturating_mul(factor);
        while stdout.len() < most_bytes && start.elapsed() < timeout {
            match self.events.recv_timeout(timeout.saturating_sub(start.elapsed())) {
                Ok(Event::Printed(number, line)) if number == self.started => {
                    if serde_json::from_slice::<Value>(&line).is_ok_and(|it| it["type"] == "end") {
                        return Ending::EndLine;
                    }
                    stdout.extend(line);
                }
                Ok(Event::Exited(number, status)) if number == self.started => {
                    return Ending::Exit(status);
                }
                Ok(Event::ToolGone) => return Ending::ToolGone,
                _ => {}
            }
        }
        Ending::Stopped
    }

    fn start(&mut self) -> anyhow::Result<Process> {
        let mut command = shell(self.adapter);
        self.server.iter().for_each(|server| server.announce(&mut command));
        let (mut child, family) = Family::spawn(&mut command).context("cannot start sh")?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.context("the adapter has no pipes")?;
        self.started += 1;

        let (input, lines) = mpsc::channel::<String>();
        thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (number, sender, mut stdout) =
            (self.started, self.sender.clone(), BufReader::new(stdout));
        thread::spawn(move || {
            let mut line = Vec::new();
            while let Ok(1..) = stdout.by_ref().take(PART_BYTES).read_until(b'\n', &mut line) {
                sender.send(Event::Printed(number, std::mem::take(&mut line))).ok()?;
            }
            sender.send(Event::Exited(number, child.wait().ok().and_then(shell_status))).ok()
        });
        Ok(Process { input, stderr: Tail::of(stderr), family })
    }
}

impl Process {
    /// Gives the end of its standard error.
    fn stop(self) -> String {
        drop(self.family);
        self.stderr.finish()
    }
}
