//! Where an event ends, and what it spoke of.

/// The end of one event of the body. See [`Decoder::stop_at_events`](crate::Decoder::stop_at_events).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct EventEnd {
    /// How many bytes of the body lie before it. The blank line after an event is part of it.
    pub offset: u64,
    /// The event speaks of a tool call, even if only in a snapshot or in another choice.
    pub mentions_call: bool,
    /// It holds a call of a choice other than the first, which is not judged.
    pub other_choice: bool,
    /// It carries a reason for stopping or the terminal marker, or it has failed the stream.
    pub ends_reply: bool,
}

impl EventEnd {
    pub(super) const NONE: Self =
        Self { offset: 0, mentions_call: false, other_choice: false, ends_reply: false };
}
