//! What `--markup` asks of a decoder.

use anyhow::Context;
use chunkfold::{Decoder, Format, Growing, Markup};

use crate::input::{HeapStream, Limits};
use crate::report::verdicts::Tools;
use crate::report::warn;

const TOO_MANY: &str = "the tools have too many parameters";

/// A stream that reads this markup, with the types of these tools.
pub fn stream(limits: Limits, markup: Markup, tools: Option<&Tools>) -> anyhow::Result<HeapStream> {
    let mut stream = limits.stream();
    stream.set_markup(markup);
    if let Some(tools) = tools.filter(|_| markup != Markup::NONE) {
        stream.set_markup_tools(tools).context(TOO_MANY)?;
    }
    Ok(stream)
}

/// As [`stream`], for a command that wants only the chunks.
pub fn decoder(
    limits: Limits,
    markup: Markup,
    tools: Option<&Tools>,
) -> anyhow::Result<Decoder<Growing>> {
    let mut decoder = limits.decoder();
    decoder.set_markup(markup);
    if let Some(tools) = tools {
        decoder.set_markup_tools(tools).context(TOO_MANY)?;
    }
    Ok(decoder)
}

/// A log has no format.
pub fn warn_of_chunks(markup: Markup, format: Option<Format>) {
    if markup != Markup::NONE && format.is_none_or(|format| format == Format::Chunks) {
        warn("--markup is read only in a provider's body, and this input holds chunks");
    }
}
