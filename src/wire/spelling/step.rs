//! What an encoder asks of a dialect: to spell each [`Step`] of a reply.

use super::raw::{Raw, Text};
use crate::block::Kind;
use crate::failure::Code;
use crate::json::writer::Writer;
use crate::usage::Usage;
use crate::wire::id_rule::IdRule;

/// All that sets one dialect apart, for those who write it.
pub(crate) struct Spelling {
    /// Writes a step. In a stream that is whole events, except that the lists make one together.
    pub(crate) write: fn(Step<'_>, &Scene<'_>, &mut Counters, &mut Writer<'_>),
    /// How many times the end of a stream, and a whole reply, goes through all blocks.
    pub(crate) lists: [u8; 2],
    /// What keeps a connection open between two events.
    pub(crate) keep_alive: &'static str,
    pub(crate) ids: IdRule,
    pub(crate) requires_ids: bool,
    /// Where in its entry a block's text stands, from that entry and the mark of the decoding rules.
    pub(crate) place: fn(Raw<'_>, u8) -> u8,
    /// The name of a dialect whose calls' signatures it has a place of its own for.
    pub(crate) call_signer: Option<&'static str>,
    /// The namespace and the name under which a tool set declares a block that the client runs.
    pub(crate) action: for<'a> fn(Raw<'a>) -> [Raw<'a>; 2],
    /// It refuses a text block that is only white space.
    pub(crate) refuses_blank: bool,
    /// It can write a text block's entry without any text.
    pub(crate) takes_bare_entry: bool,
    /// Text keeps its place among calls.
    pub(crate) keeps_order: bool,
    pub(crate) counts_cache_writes: bool,
    pub(crate) has_namespaces: bool,
}

/// The next thing to write.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    /// The start of a stream.
    Begin,
    /// A streamed block starts. Of text and reasoning, only `key`, `label` and `opening` are known.
    Open(&'a Piece<'a>),
    /// Text, reasoning or all the arguments, and whether they are the block's first.
    Delta(&'a Piece<'a>, Text<'a>, bool),
    /// A streamed block ends. It comes again for as long as it leaves [`Counters::place`] set.
    Close(&'a Piece<'a>),
    /// What stands before this list, or after the last.
    Seam(u8, &'a End<'a>),
    /// One block, offered to this list.
    List(u8, &'a Piece<'a>),
    /// The reply has failed, and nothing follows.
    Error(&'a Fault<'a>),
}

/// What holds for all steps of a reply.
pub(crate) struct Scene<'a> {
    pub(crate) id: Text<'a>,
    pub(crate) model: Text<'a>,
    /// In seconds since 1970.
    pub(crate) created: u64,
    /// As far as it is known.
    pub(crate) usage: &'a Option<Usage>,
    /// One body is written, and no events.
    pub(crate) is_whole: bool,
    /// The reply came in this dialect, so its entries are the provider's own JSON.
    pub(crate) is_native: bool,
}

impl Scene<'_> {
    /// The id or the model, if neither the source nor the host gives one.
    pub(crate) const NAMELESS: Text<'static> = Text(b"unknown");
}

/// What a dialect counts while it writes. A step that must run again finds them as they were.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counters {
    /// The client has had an event.
    pub(crate) has_begun: bool,
    /// How many blocks have been closed.
    pub(crate) blocks: u64,
    /// How many blocks the present list holds. Each seam resets it.
    pub(crate) listed: u64,
    /// The number of the next event.
    pub(crate) sequence: u64,
    /// The lengths of lists that a client gathers from the events.
    pub(crate) gathered: [u32; 4],
    /// How far the closing of a block has come in its entry.
    pub(crate) place: usize,
}

impl Counters {
    pub(crate) const START: Self =
        Self { has_begun: false, blocks: 0, listed: 0, sequence: 0, gathered: [0; 4], place: 0 };

    /// Adds to the present list, and gives what stands before the new element.
    pub(crate) fn comma(&mut self) -> &'static str {
        self.listed += 1;
        if self.listed == 1 { "" } else { "," }
    }
}

/// One block of the output. A source's block makes several if others interrupt it.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub(crate) kind: Kind,
    /// It has text, though `text` may hold only what is not yet written.
    pub(crate) has_text: bool,
    /// An earlier piece has the start of its block.
    pub(crate) is_sequel: bool,
    /// It is an opaque block that the client must run.
    pub(crate) is_action: bool,
    /// What [`Spelling::place`] said of it.
    pub(crate) place: u8,
    /// The `id` of its entry as a JSON string, or else hexadecimal digits that no other piece has.
    pub(crate) key: Raw<'a>,
    /// The `type` of its opening.
    pub(crate) label: Raw<'a>,
    /// Its entry as that stood when it opened. Only a native reply has one.
    pub(crate) opening: Raw<'a>,
    pub(crate) id: Text<'a>,
    pub(crate) name: Text<'a>,
    pub(crate) namespace: Text<'a>,
    /// Its text, or the JSON of its arguments or of an opaque block.
    pub(crate) text: Text<'a>,
    /// In a native reply, its replay entry. In any other, a JSON string: the envelope on
    /// reasoning, or the adopted signature on a call.
    pub(crate) entry: Raw<'a>,
}

impl<'a> Piece<'a> {
    pub(crate) const fn new(kind: Kind) -> Self {
        let (none, empty) = (Raw::NONE, Text::EMPTY);
        Self {
            kind,
            has_text: false,
            is_sequel: false,
            is_action: false,
            place: 0,
            key: none,
            label: none,
            opening: none,
            id: empty,
            name: empty,
            namespace: empty,
            text: empty,
            entry: none,
        }
    }

    /// The arguments, or the opaque block.
    pub(crate) fn json(&self) -> Raw<'a> {
        Raw(self.text.0.trim_ascii())
    }
}

/// Why a reply that has not failed ends. The last two are only for a native reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Stop,
    Calls,
    Limit,
    Filtered,
    Paused,
    ActionRequired,
}

pub(crate) struct End<'a> {
    pub(crate) ending: Ending,
    /// The `response` of a native reply's replay state.
    pub(crate) response: Raw<'a>,
}

impl<'a> End<'a> {
    /// The provider's own reason, if it is one of these.
    pub(crate) fn reason_among(&self, reasons: &[&str]) -> Option<Raw<'a>> {
        Some(self.response.get("stopReason")).filter(|reason| reason.is_any(reasons))
    }
}

/// The sorts of error that clients tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Rate,
    Quota,
    Overflow,
    Invalid,
    Server,
}

impl Class {
    pub(crate) fn of(code: Code<'_>) -> Self {
        match code {
            Code::RATE_LIMIT => Self::Rate,
            Code::QUOTA => Self::Quota,
            Code::CONTEXT_WINDOW_EXCEEDED => Self::Overflow,
            Code::INVALID_REQUEST => Self::Invalid,
            _ => Self::Server,
        }
    }

    pub(crate) fn status(self) -> u16 {
        match self {
            Self::Rate | Self::Quota => 429,
            Self::Overflow | Self::Invalid => 400,
            Self::Server => 500,
        }
    }
}

pub(crate) struct Fault<'a> {
    pub(crate) class: Class,
    pub(crate) message: Text<'a>,
    /// The error's `type`, `code` and `status` as the provider of a native reply sent them.
    pub(crate) own: [Raw<'a>; 3],
}

/// All input, cache reads and writes included.
pub(crate) fn all_input(usage: &Usage) -> u64 {
    let cached = [usage.cache_read_tokens, usage.cache_write_tokens];
    cached.into_iter().flatten().fold(usage.input_tokens, u64::saturating_add)
}
