//! `chunkfold turn`.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, anyhow, bail};
use chunkfold::{Block, Growing, Outcome, Stream, Turn, TurnError};

use super::{markup, open, status_of, tools};
use crate::args;
use crate::input::{Limits, Reading, ToolResult, read_results};
use crate::report::{Output, Visible, excerpt, tell_losses};
use crate::status::Status;

const QUOTED_CHARS: usize = 100;

pub fn turn(args: &args::Turn, output: &mut Output) -> anyhow::Result<Status> {
    let limits = Limits::from(args.limits);
    let reading = if args.from == Reading::Auto { Reading::AutoOrStored } else { args.from };
    let source = || args.file.to_string_lossy().into_owned();
    let (formats, tools) = (args.markup.names.formats(), tools::read(&args.markup.tools)?);
    let stream = markup::stream(limits, formats, tools.as_ref())?;
    let stream = open(&args.file, reading).and_then(|input| {
        markup::warn_of_chunks(formats, input.format());
        input.into_reply(limits, stream)
    });
    let stream = stream.with_context(source)?;
    let outcome = stream.outcome();
    if let Some(failure) = outcome.failure() {
        let why = format!("{}: {}: {}", outcome.name(), failure.code, failure.message);
        writeln!(anstream::stderr(), "{}", Visible(why))?;
    }
    // In every dialect, so a stored reply need not tell which.
    if let Outcome::Failed(_) = outcome {
        output.raw_json("[]")?;
        return Ok(Status::Found);
    }
    let to = args.to.or_else(|| stream.dialect());
    let to = to.context("does not say which dialect it came in; name one with --to");
    let mut turn = Turn::new(to.with_context(source)?, Growing::new(usize::MAX, 0));
    if let Some(path) = &args.results {
        let added = read_results(path, limits).and_then(|all| answer(&mut turn, &stream, all));
        added.with_context(|| path.to_string_lossy().into_owned())?;
    }
    output.raw_json(&turn.to_json(&stream).map_err(|error| explain(error, &stream))?)?;
    tell_losses(turn.losses())?;
    Ok(status_of(&outcome))
}

fn answer(
    turn: &mut Turn<Growing>,
    stream: &Stream<Growing>,
    mut results: Vec<ToolResult>,
) -> anyhow::Result<()> {
    let mut places = HashMap::new();
    for (place, block) in stream.reply().blocks().enumerate() {
        if let Block::ToolCall(call) = block {
            places.entry(call.id).or_insert(place);
        }
    }
    // In the order of the calls, each is found at once.
    results.sort_by_key(|result| places.get(&*result.id).copied());
    turn.answer_calls()?;
    for ToolResult { id, text, is_error } in results {
        let add = if is_error { Turn::add_error } else { Turn::add_result };
        if let Err(error) = add(turn, stream, &id, &text) {
            bail!("the result for {:?}: {error}", excerpt(&id, QUOTED_CHARS));
        }
    }
    Ok(())
}

fn explain(error: TurnError, stream: &Stream<Growing>) -> anyhow::Error {
    if let TurnError::MissingResult(index) = error
        && let Some(Block::ToolCall(call)) = stream.reply().block(index)
    {
        let [id, name] = [call.id, call.name].map(|text| excerpt(text, QUOTED_CHARS));
        return anyhow!("the call {id:?} to {name:?} has no result");
    }
    error.into()
}
