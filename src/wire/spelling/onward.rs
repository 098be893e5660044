//! What a gateway needs of any dialect that it reads, whether it can write that one or not.

use super::raw::Raw;
use super::step::Spelling;
#[cfg(feature = "relay")]
use super::step::{Counters, Fault, Scene};
#[cfg(feature = "relay")]
use crate::json::writer::Writer;

#[derive(Clone, Copy)]
pub(crate) struct Onward {
    /// How to write a whole stream of it.
    pub(crate) spelling: Option<&'static Spelling>,
    /// The keys under which a replay entry or an opaque block holds a signature.
    pub(crate) signatures: &'static [&'static str],
    /// Whether a replay entry holds something that no other dialect has a place for.
    pub(crate) has_metadata: fn(Raw<'_>) -> bool,
    /// The keys of the replay state's `response` that the end of a reply repeats.
    pub(crate) extras: &'static [&'static str],
    #[cfg(feature = "relay")]
    pub(crate) relaying: Relaying,
}

impl Onward {
    pub(crate) const PLAIN: Self = Self {
        spelling: None,
        signatures: &[],
        has_metadata: |_| false,
        extras: &[],
        #[cfg(feature = "relay")]
        relaying: Relaying {
            error: |_, _, _, _| (),
            keep_alive: KeepAlive::COMMENT,
            call_words: &[],
        },
    };
}

/// The words of a relay's own, and those that it looks out for.
#[cfg(feature = "relay")]
#[derive(Clone, Copy)]
pub(crate) struct Relaying {
    pub(crate) error: fn(&Fault<'_>, &Scene<'_>, &mut Counters, &mut Writer<'_>),
    pub(crate) keep_alive: KeepAlive,
    /// Any JSON that speaks of a call has one of these words, of at most eight bytes, or an escape.
    pub(crate) call_words: &'static [&'static str],
}

/// What keeps a connection open between two events.
#[cfg(feature = "relay")]
#[derive(Clone, Copy)]
pub(crate) enum KeepAlive {
    /// Between server-sent events; between bare ones, a line end serves.
    Event(&'static str),
    Anywhere(&'static str),
    #[cfg(feature = "aws-frames")]
    Frame,
}

#[cfg(feature = "relay")]
impl KeepAlive {
    pub(crate) const COMMENT: Self = Self::Event(": keep-alive\n\n");
}

#[cfg(all(feature = "relay", feature = "aws-frames"))]
impl Relaying {
    /// Those of a dialect in AWS's frames, where an error is an exception.
    pub(crate) const fn in_frames(call_words: &'static [&'static str]) -> Self {
        Self { error: exception, keep_alive: KeepAlive::Frame, call_words }
    }
}

#[cfg(all(feature = "relay", feature = "aws-frames"))]
fn exception(fault: &Fault<'_>, scene: &Scene<'_>, _: &mut Counters, out: &mut Writer<'_>) {
    use super::step::Class;
    use crate::json::writer::emit;

    let usual = match fault.class {
        Class::Rate | Class::Quota => "throttlingException",
        Class::Overflow | Class::Invalid => "validationException",
        Class::Server => "internalServerException",
    };
    // An SDK knows only its API's exceptions, and an error inside a chunk has other names.
    let [own, ..] = fault.own.map(Raw::inside);
    let is_exception = own.as_bytes().ends_with(b"Exception");
    let payload = |out: &mut Writer<'_>| emit!(out, "{\"message\":", fault.message, "}");
    if scene.is_whole {
        payload(out);
        return emit!(out, "\n");
    }
    crate::wire::frame::aws::write::exception(
        if is_exception { own } else { usual },
        &payload,
        out,
    );
}
