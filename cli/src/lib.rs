//! The insides of the `chunkfold` command. They are a library only so that fuzz targets can reach
//! the readers, and may change in any release.

#![doc(hidden)]
#![forbid(unsafe_code)]

mod args;
mod choice;
mod commands;
#[cfg(unix)]
mod fuzz;
pub mod input;
mod report;
mod status;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::args::Command;
use crate::report::Output;
use crate::status::Status;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Command::parse();
    let mut output = Output::stdout();
    let result =
        run(&command, &mut output).and_then(|status| Ok(output.flush().map(|()| status)?));
    let status = result.unwrap_or_else(|error| match error.downcast_ref().map(io::Error::kind) {
        Some(io::ErrorKind::BrokenPipe) => Status::PipeClosed,
        _ => report::complain(&error),
    });
    ExitCode::from(status as u8)
}

fn run(command: &Command, output: &mut Output) -> anyhow::Result<Status> {
    Ok(match command {
        Command::Assemble(args) => commands::assemble(args, output)?,
        Command::Check(args) => commands::check(args, output)?,
        Command::Decode(args) => commands::decode(args, output)?,
        Command::Turn(args) => commands::turn(args, output)?,
        Command::Translate(args) => commands::translate(args, output)?,
        Command::Relay(args) => commands::relay(args, output)?,
        Command::Classify(args) => commands::classify(args, output)?,
        #[cfg(unix)]
        Command::Fuzz(args) => fuzz::fuzz(args, output)?,
        #[cfg(unix)]
        Command::Runner { adapter } => fuzz::runner(adapter, output)?,
        Command::Rules => commands::rules(output)?,
    })
}
