//! What the tool asks of a runner, and what it hears back.

use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Response {
    pub status: u16,
    pub content_type: String,
    /// The body, with a pause after each piece.
    pub pieces: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub response: Response,
    pub dialect: String,
    pub tools: Vec<String>,
    pub http: bool,
    pub resident: bool,
    pub timeout: Duration,
}

impl Job {
    /// What the adapter is told beforehand.
    pub(super) fn briefing(&self, url: Option<&str>) -> Value {
        let mut case = json!({"dialect": self.dialect, "tools": self.tools});
        url.into_iter().for_each(|url| case["url"] = url.into());
        case
    }

    /// Block-ends repeat the text, and a delta's JSON is longer than the shortest event.
    pub(super) fn most_output(&self) -> usize {
        (1 << 20) + 16 * self.response.pieces.iter().map(Vec::len).sum::<usize>()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    /// As a shell gives it, and 0 if a resident adapter ended the case; none if it had to be stopped.
    pub status: Option<i32>,
    pub flooded: bool,
    pub left_a_process: bool,
    /// Under `--http`, it made no request.
    pub never_asked: bool,
    pub stdout: String,
    /// The end of it.
    pub stderr: String,
}

impl Run {
    pub fn last_words(&self) -> Option<&str> {
        self.stderr.lines().map(str::trim).rfind(|line| !line.is_empty())
    }
}

/// The variable in which an adapter that is not resident finds its briefing.
pub(super) const CASE_VARIABLE: &str = "CHUNKFOLD_CASE";

pub(super) fn shell(adapter: &OsStr) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(adapter).env_remove(CASE_VARIABLE);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(super) fn shell_status(status: ExitStatus) -> Option<i32> {
    status.code().or(status.signal().map(|signal| 128 + signal))
}
