//! The commands that read streams or explain them.

mod assemble;
mod check;
mod classify;
mod decode;
mod gateway;
mod markup;
mod rules;
mod tools;
mod turn;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use chunkfold::Outcome;

pub use self::assemble::assemble;
pub use self::check::check;
pub use self::classify::classify;
pub use self::decode::decode;
pub use self::gateway::{relay, translate};
pub use self::rules::rules;
pub use self::turn::turn;
use crate::input::{Input, Reading};
use crate::report::{Output, complain};
use crate::status::Status;

/// Runs `read` on each file, and gives the worst status. One bad file does not stop the others.
/// `read` gives no status for a log that has no stream.
fn each_file(
    paths: &[PathBuf],
    reading: Reading,
    output: &mut Output,
    mut read: impl FnMut(&str, Input<'_>, &mut Output) -> io::Result<Option<Status>>,
) -> io::Result<Status> {
    let mut worst = Status::Fine;
    for path in paths {
        let source = path.to_string_lossy();
        let result = match open(path, reading) {
            Ok(input) => read(&source, input, output)?.ok_or_else(|| anyhow!("holds no stream")),
            Err(error) => Err(error),
        };
        output.flush()?;
        worst =
            worst.max(result.unwrap_or_else(|error| complain(&error.context(source.into_owned()))));
    }
    Ok(worst)
}

fn open(path: &Path, reading: Reading) -> anyhow::Result<Input<'static>> {
    let file: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(File::open(path).context("cannot be opened")?),
    };
    Input::open(file, reading)
}

fn status_of(outcome: &Outcome<'_>) -> Status {
    if outcome.failure().is_some() { Status::Found } else { Status::Fine }
}
