//! The reasoning and the calls that a server leaves in the text.

use chunkfold::Markup;

use crate::decoder::chunkfold_decoder;
use crate::handle;
use crate::status::*;
use crate::stream::chunkfold_stream;
use crate::types::*;

/// The formats in which a model may have left its reasoning and its calls in the text, joined with
/// `|`. The functions that take one need the feature `markup`.
pub type chunkfold_markup = u32;
/// Text is only text, which is the default.
pub const CHUNKFOLD_MARKUP_NONE: chunkfold_markup = 0;
/// Reasoning between `<think>` and `</think>`, at the start of the reply.
pub const CHUNKFOLD_MARKUP_THINK: chunkfold_markup = 1;
/// Reasoning up to `</think>`, as the prompt held the opener.
pub const CHUNKFOLD_MARKUP_THINK_OPEN: chunkfold_markup = 2;
/// The calls of Hermes and Qwen3.
pub const CHUNKFOLD_MARKUP_HERMES: chunkfold_markup = 4;
/// The calls of Qwen3-Coder.
pub const CHUNKFOLD_MARKUP_QWEN_XML: chunkfold_markup = 8;
/// The calls of DeepSeek V3.2 and V4.
pub const CHUNKFOLD_MARKUP_DSML: chunkfold_markup = 16;
/// The calls of GLM.
pub const CHUNKFOLD_MARKUP_GLM: chunkfold_markup = 32;
/// The calls of Kimi K2.
pub const CHUNKFOLD_MARKUP_KIMI: chunkfold_markup = 64;
/// The calls of MiniMax-M2.
pub const CHUNKFOLD_MARKUP_MINIMAX: chunkfold_markup = 128;
/// The channels and calls of gpt-oss.
pub const CHUNKFOLD_MARKUP_HARMONY: chunkfold_markup = 256;

/// The bits are in the order of [`Markup::NAMED`].
fn markup_of(flags: chunkfold_markup) -> Result<Markup> {
    require(flags >> Markup::NAMED.len() == 0, CHUNKFOLD_ERR_ENUM)?;
    let chosen = Markup::NAMED.iter().zip(0..u32::BITS).filter(|(_, bit)| flags >> bit & 1 == 1);
    Ok(chosen.fold(Markup::NONE, |all, ((_, one), _)| all | *one))
}

/// Gives the format of this name, such as `qwen-xml`, or `CHUNKFOLD_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_markup_from_name(
    name: chunkfold_str,
    markup: *mut chunkfold_markup,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        crate::args::with_args(|args| {
            let (name, out) = (args.text(name)?, args.out(markup)?);
            let bit = Markup::NAMED.iter().position(|(known, _)| *known == name);
            out.offer(bit.map(|bit| CHUNKFOLD_MARKUP_THINK << bit))
        })
    }
}

/// Chooses the markup that is read in a provider's text; a meter reads none. Once bytes have come,
/// it does nothing and gives `CHUNKFOLD_NONE`. It outlasts a reset, and ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_set_markup(
    stream: *mut chunkfold_stream,
    markup: chunkfold_markup,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::change(stream, |this, _| in_time(this.stream.set_markup(markup_of(markup)?))) }
}

/// As `chunkfold_stream_set_markup`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_set_markup(
    decoder: *mut chunkfold_decoder,
    markup: chunkfold_markup,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(decoder, |this, _| in_time(this.decoder.set_markup(markup_of(markup)?)))
    }
}

/// As `chunkfold_stream_set_markup`. The tools of `chunkfold_translator_feed_against` decide the
/// types of values. A relay has no such function, as it does not rewrite text.
#[cfg(feature = "translate")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_set_markup(
    translator: *mut crate::gateway::chunkfold_translator,
    markup: chunkfold_markup,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(translator, |this, _| {
            in_time(this.translator.set_markup(markup_of(markup)?))
        })
    }
}

/// Has the schemas of these tools decide whether a value that markup writes bare is a string. It
/// judges no call. It copies 9 bytes to the scratch for each tool and each parameter, or gives
/// `CHUNKFOLD_FULL_SCRATCH`. Call it before any bytes. It ends all views. Needs the feature `tools`.
#[cfg(feature = "tools")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_set_markup_tools(
    stream: *mut chunkfold_stream,
    tools: *const crate::tools::chunkfold_tools,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change_and_read(stream, tools, |this, tools, _| {
            this.stream.set_markup_tools(&tools.set).map_err(full)
        })
    }
}

/// As `chunkfold_stream_set_markup_tools`.
#[cfg(feature = "tools")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_set_markup_tools(
    decoder: *mut chunkfold_decoder,
    tools: *const crate::tools::chunkfold_tools,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change_and_read(decoder, tools, |this, tools, _| {
            this.decoder.set_markup_tools(&tools.set).map_err(full)
        })
    }
}
