//! How fed bytes are read.

use core::ffi::c_void;

use chunkfold::{Detected, Format};

use crate::status::*;

/// How fed bytes are read. Later releases may add formats.
pub type chunkfold_format = u32;
/// No bytes are fed: the host pushes typed chunks.
pub const CHUNKFOLD_FORMAT_NONE: chunkfold_format = 0;
/// Chunk JSON: one after another, or in one array.
pub const CHUNKFOLD_FORMAT_CHUNKS: chunkfold_format = 1;
/// OpenAI's Chat Completions, and every server that imitates it.
pub const CHUNKFOLD_FORMAT_OPENAI_CHAT: chunkfold_format = 2;
/// Anthropic's Messages.
pub const CHUNKFOLD_FORMAT_ANTHROPIC: chunkfold_format = 3;
/// OpenAI's Responses.
pub const CHUNKFOLD_FORMAT_OPENAI_RESPONSES: chunkfold_format = 4;
/// Google's Gemini.
pub const CHUNKFOLD_FORMAT_GEMINI: chunkfold_format = 5;
/// Amazon Bedrock's Converse.
pub const CHUNKFOLD_FORMAT_BEDROCK_CONVERSE: chunkfold_format = 6;
/// Anthropic's Messages, through Amazon Bedrock's InvokeModel.
pub const CHUNKFOLD_FORMAT_BEDROCK_ANTHROPIC: chunkfold_format = 7;
/// Google's Interactions.
pub const CHUNKFOLD_FORMAT_GEMINI_INTERACTIONS: chunkfold_format = 8;
/// Ollama's own chat API.
pub const CHUNKFOLD_FORMAT_OLLAMA: chunkfold_format = 9;
/// Cohere's v2 chat.
pub const CHUNKFOLD_FORMAT_COHERE: chunkfold_format = 10;

/// From `CHUNKFOLD_FORMAT_CHUNKS` on.
const FORMATS: [Format; 10] = [
    Format::Chunks,
    Format::OpenAiChat,
    Format::Anthropic,
    Format::OpenAiResponses,
    Format::Gemini,
    Format::BedrockConverse,
    Format::BedrockAnthropic,
    Format::GeminiInteractions,
    Format::Ollama,
    Format::Cohere,
];

pub(crate) fn format_of(number: chunkfold_format) -> Result<Option<Format>> {
    let Some(position) = number.checked_sub(CHUNKFOLD_FORMAT_CHUNKS) else { return Ok(None) };
    let format = FORMATS.get(position as usize).ok_or(CHUNKFOLD_ERR_ENUM)?;
    require(Format::ALL.contains(format), CHUNKFOLD_ERR_FORMAT).map(|()| Some(*format))
}

pub(crate) fn number_of(format: Format) -> Option<chunkfold_format> {
    let mut numbered = FORMATS.iter().zip(CHUNKFOLD_FORMAT_CHUNKS..);
    numbered.find(|(listed, _)| **listed == format).map(|(_, number)| number)
}

/// Gives the format with a name such as `openai-chat`, or `CHUNKFOLD_NONE` if the library has
/// none of that name. The name is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_format_from_name(
    name: super::chunkfold_str,
    format: *mut chunkfold_format,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        crate::args::with_args(|args| {
            let (out, named) = (args.out(format)?, Format::from_name(args.text(name)?));
            out.offer(named.and_then(number_of))
        })
    }
}

/// Gives a format's name, even if the library was built without it, or `CHUNKFOLD_NONE`. The name
/// is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_format_name(
    format: chunkfold_format,
    name: *mut super::chunkfold_str,
) -> chunkfold_status {
    let known = FORMATS.get(format.wrapping_sub(CHUNKFOLD_FORMAT_CHUNKS) as usize);
    // SAFETY: the header's conventions.
    unsafe { crate::args::with_args(|args| args.out(name)?.offer(known.map(|it| it.as_str()))) }
}

/// Tells the format from the first bytes of a body. `is_whole` says that no more will come.
///
/// `CHUNKFOLD_NEEDS_INPUT` asks for a longer start of the same body, up to 4 MiB; more bytes change
/// no other answer. `CHUNKFOLD_NONE` is a body of no known format. An error, a web page or an empty
/// body gives one of the library's dialects, as all of them fail on it in the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_format_detect(
    bytes: *const c_void,
    len: usize,
    is_whole: u8,
    format: *mut chunkfold_format,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { detect(bytes, len, is_whole, format, Ok(Detected::NoReply.format())) }
}

/// As `chunkfold_format_detect`, but an error, a web page or an empty body gives `fallback`. So a
/// host that passes the failure on can write it in the dialect that its client expects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_format_detect_or(
    bytes: *const c_void,
    len: usize,
    is_whole: u8,
    fallback: chunkfold_format,
    format: *mut chunkfold_format,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { detect(bytes, len, is_whole, format, format_of(fallback)) }
}

/// # Safety
///
/// The header's conventions.
unsafe fn detect(
    bytes: *const c_void,
    len: usize,
    is_whole: u8,
    format: *mut chunkfold_format,
    fallback: Result<Option<Format>>,
) -> chunkfold_status {
    // SAFETY: passed on to the caller.
    unsafe {
        crate::args::with_args(|args| {
            let (start, out) = (args.slice(bytes.cast(), len)?, args.out(format)?);
            let fallback = fallback?;
            let found = match Format::detect(start, is_whole != 0) {
                Detected::NeedsInput => return Err(CHUNKFOLD_NEEDS_INPUT),
                Detected::NoReply => fallback,
                detected => detected.format(),
            };
            out.offer(found.and_then(number_of))
        })
    }
}
