//! Turns any error into the finish that ends a stream.

use super::output::Output;
use super::{ErrorInfo, ErrorNode, render_chain};
use crate::{Code, Failure, Finish};

/// For an error that has no message. The protocol's reference implementation says the same.
const NO_MESSAGE: &str = "LLM adapter failed";

/// The finish for an error that ended a request. Its failure is always valid.
///
/// A failure that the error carries is believed only if it is valid and has the error's own code.
/// Otherwise the error's message is written to `buffer`, cut to fit, and the code is `UNKNOWN`,
/// unless the error is our own. The finish is `aborted` if the host `cancelled` or the code is
/// `ABORTED`, and else `error`.
///
/// ```
/// use chunkfold::{AnyError, Code, normalize};
///
/// let foreign = std::io::Error::other("socket closed");
/// let mut buffer = [0; 256];
/// let failure = normalize(AnyError::new(&foreign), false, &mut buffer).failure.unwrap();
/// assert_eq!((failure.code, failure.message), (Code::UNKNOWN, "socket closed"));
/// ```
pub fn normalize<'a: 'b, 'b>(
    error: impl ErrorNode<'a>,
    cancelled: bool,
    buffer: &'b mut [u8],
) -> Finish<'b> {
    let failure = believed_failure(error).unwrap_or_else(|| {
        let mut out = Output::new(buffer);
        out.push_message(error);
        Failure::unchecked(trusted_code(error), or_fixed_sentence(out.finish()))
    });
    finish(failure, cancelled)
}

/// As [`normalize`], for an error that ended a whole turn: under the code `UNKNOWN`, which tells a
/// person nothing, the message is the [rendered chain](render_chain).
pub fn normalize_turn<'a: 'b, 'b>(
    error: impl ErrorNode<'a>,
    cancelled: bool,
    buffer: &'b mut [u8],
) -> Finish<'b> {
    let known = believed_failure(error).unwrap_or(Failure::unchecked(trusted_code(error), ""));
    if known.code != Code::UNKNOWN {
        return normalize(error, cancelled, buffer);
    }
    finish(Failure { message: or_fixed_sentence(render_chain(error, buffer)), ..known }, cancelled)
}

fn believed_failure<'a>(error: impl ErrorNode<'a>) -> Option<Failure<'a>> {
    error.failure()?.validate().ok().filter(|failure| error.code() == Some(failure.code))
}

fn trusted_code<'a>(error: impl ErrorNode<'a>) -> Code<'a> {
    ErrorInfo::of(error).map_or(Code::UNKNOWN, |info| info.code)
}

fn or_fixed_sentence(message: &str) -> &str {
    if message.is_empty() { NO_MESSAGE } else { message }
}

fn finish(failure: Failure<'_>, cancelled: bool) -> Finish<'_> {
    let aborted = cancelled || failure.code == Code::ABORTED;
    if aborted { Finish::aborted(failure) } else { Finish::error(failure) }
}
