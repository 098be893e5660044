//! Runs the adapter.
//!
//! Each of its processes has a runner: a second process of this program, which stands between the
//! tool and the adapter. The runner holds a pipe from the tool, so it notices the tool's end, even
//! by SIGKILL, and takes the adapter's processes down with it.

mod family;
mod http;
mod job;
mod once;
mod pause;
mod resident;
mod tail;

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, bail};

pub use self::job::{Job, Response, Run};

/// The name of the hidden command that is the runner.
pub const COMMAND: &str = "fuzz-runner";

/// The tool's side.
pub struct Runners<'a> {
    own_program: PathBuf,
    adapter: &'a OsStr,
    /// Those whose resident adapter waits for a case.
    idle: Mutex<Vec<Runner>>,
}

impl<'a> Runners<'a> {
    pub fn new(adapter: &'a OsStr) -> anyhow::Result<Self> {
        let own_program = std::env::current_exe().context("cannot find chunkfold's own program")?;
        Ok(Self { own_program, adapter, idle: Mutex::default() })
    }

    pub fn run(&self, job: &Job) -> anyhow::Result<Run> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut runner = waiting.map_or_else(|| self.start(), Ok)?;
        let run = runner.run(job)?;
        if job.resident {
            idle().push(runner);
        }
        Ok(run)
    }

    fn start(&self) -> io::Result<Runner> {
        let mut command = Command::new(&self.own_program);
        // In a group of its own, the runner is not hit by the Ctrl-C that it must clean up after.
        command.args([COMMAND, "--"]).arg(self.adapter).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().map(Runner)
    }
}

struct Runner(Child);

impl Runner {
    fn run(&mut self, job: &Job) -> anyhow::Result<Run> {
        let Child { stdin: Some(stdin), stdout: Some(stdout), stderr: Some(stderr), .. } =
            &mut self.0
        else {
            bail!("the runner has no pipes");
        };
        let mut said = String::new();
        let sent = stdin.write_all((serde_json::to_string(job)? + "\n").as_bytes());
        // It prints one line for each job, so the buffer takes nothing that is needed later.
        if sent.is_ok() && BufReader::new(stdout).read_line(&mut said)? > 0 {
            return Ok(serde_json::from_str(&said)?);
        }
        stderr.read_to_string(&mut said)?;
        bail!("{}: {}", self.0.wait()?, said.trim())
    }
}

impl Drop for Runner {
    /// Waiting closes its input, which ends it and the adapter.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// The runner's side: runs the jobs on standard input.
pub fn serve(
    adapter: &OsStr,
    mut answer: impl FnMut(&Run) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    if job.resident {
        return resident::serve(adapter, job, answer);
    }
    Ok(answer(&once::run(adapter, job)?)?)
}
