//! `chunkfold rules`.

use std::io;

use chunkfold::Rule;

use crate::report::{BOLD, DIM, Output, PLAIN};
use crate::status::Status;

pub fn rules(output: &mut Output) -> io::Result<Status> {
    let width = Rule::ALL.iter().map(|rule| rule.as_str().len()).max().unwrap_or(0);
    for rule in Rule::ALL {
        output.show(BOLD, format_args!("{rule:width$}  "))?;
        output.show(DIM, format_args!("{:8}  ", rule.level()))?;
        output.line(PLAIN, rule.broken_by())?;
    }
    Ok(Status::Fine)
}
