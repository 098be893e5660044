//! What the commands print.

pub mod diagnostic;
mod escape;
pub mod json;
pub mod live;
pub mod verdicts;

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use chunkfold::Losses;
use serde::Serialize;
use serde_json::Serializer;

pub use self::escape::Visible;
use crate::status::Status;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const FRAME: Style = AnsiColor::Blue.on_default().bold();

/// Standard output, buffered.
pub struct Output {
    writer: BufWriter<StdoutLock<'static>>,
    coloured: bool,
}

impl Output {
    pub fn stdout() -> Self {
        let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self { writer: BufWriter::with_capacity(64 << 10, io::stdout().lock()), coloured }
    }

    /// Writes text from anywhere, with its control characters spelled out.
    pub fn show(&mut self, style: Style, text: impl Display) -> io::Result<()> {
        let style = if self.coloured { style } else { PLAIN };
        write!(self.writer, "{style}{}{style:#}", Visible(text))
    }

    /// As [`show`](Self::show), and ends the line.
    pub fn line(&mut self, style: Style, text: impl Display) -> io::Result<()> {
        self.show(style, text)?;
        self.end_line()
    }

    pub fn end_line(&mut self) -> io::Result<()> {
        self.writer.write_all(b"\n")
    }

    /// Writes a line of JSON, with the control characters that JSON leaves raw escaped too.
    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        value.serialize(&mut Serializer::with_formatter(&mut self.writer, escape::Compact))?;
        self.end_line()
    }

    /// As [`json`](Self::json), for what is JSON already.
    pub fn raw_json(&mut self, json: &str) -> io::Result<()> {
        escape::write_json(&mut self.writer, json)?;
        self.end_line()
    }

    /// Writes bytes as they are.
    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Says on standard error why a job could not be done.
pub fn complain(error: &anyhow::Error) -> Status {
    let message = format!("{error:#}");
    let lines: Vec<_> = message.lines().map(|line| Visible(line).to_string()).collect();
    // If standard error is closed too, only the status is left to tell.
    let _ = writeln!(anstream::stderr(), "{BAD}error{BAD:#}: {}", lines.join("\n"));
    Status::Trouble
}

/// Says on standard error what the user should know of a job that goes on.
pub fn warn(text: impl Display) {
    // A warning that cannot be shown must not stop the job.
    let _ = writeln!(anstream::stderr(), "{DOUBTFUL}warning{DOUBTFUL:#}: {}", Visible(text));
}

/// Says on standard error what a turn or a translation had no place for.
pub fn tell_losses(losses: Losses) -> io::Result<()> {
    losses.iter().try_for_each(|(loss, count)| writeln!(io::stderr(), "lost: {loss} {count}"))
}

/// "1 case", "2 cases".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text that may be long.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
