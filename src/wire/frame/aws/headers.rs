//! A frame's headers, a byte at a time. Each is a name, a type and a value.

use super::prelude::BAD_LENGTH;

pub(super) const MESSAGE_TYPE: &str = ":message-type";
pub(super) const EVENT_TYPE: &str = ":event-type";
pub(super) const EXCEPTION_TYPE: &str = ":exception-type";
pub(super) const EVENT: &str = "event";
pub(super) const EXCEPTION: &str = "exception";
/// The type of a value that is a string.
pub(super) const STRING: u8 = 7;

/// The headers that are read. Those after the first two are in the order of [`WORDINGS`].
const NAMES: &[&str] = &[MESSAGE_TYPE, EVENT_TYPE, EXCEPTION_TYPE, ":error-code", ":error-message"];
const WORDINGS: [Wording; 3] = [Wording::Exception, Wording::Code, Wording::Message];
const MESSAGE_TYPES: &[&str] = &[EVENT, EXCEPTION, "error"];
/// For each type, the length of its value, unless the value begins with that.
const VALUE_BYTES: [Option<u8>; 10] =
    [Some(0), Some(0), Some(1), Some(2), Some(4), Some(8), None, None, Some(8), Some(16)];
/// The position of a word that no list has.
const OTHER: u8 = 8;

/// What a frame says it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Message {
    /// An event, with the position of its type among those that the dialect reads.
    Event(Option<u8>),
    Error,
}

/// A header that speaks of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wording {
    Exception,
    Code,
    Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    NameLength,
    Name,
    Type,
    HighLength,
    LowLength,
    Value,
}

/// Finds a word in a list of at most eight, without keeping it.
#[derive(Clone, Copy, Debug)]
struct Finder {
    /// A bit for each word that begins with the bytes so far.
    candidates: u8,
    len: u8,
}

impl Finder {
    const START: Self = Self { candidates: u8::MAX, len: 0 };

    fn feed(&mut self, byte: u8, words: &[&str]) {
        for (bit, word) in (0..OTHER).zip(words) {
            let is_other = word.as_bytes().get(usize::from(self.len)) != Some(&byte);
            self.candidates &= !(u8::from(is_other) << bit);
        }
        self.len = self.len.saturating_add(1);
    }

    fn found(self, words: &[&str]) -> Option<u8> {
        let is_found = |&(bit, word): &(u8, &&str)| {
            self.candidates >> bit & 1 == 1 && word.len() == usize::from(self.len)
        };
        (0..OTHER).zip(words).find(is_found).map(|(bit, _)| bit)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Headers {
    next: Next,
    /// What is left of the present name or value.
    left: u16,
    finder: Finder,
    /// The position of the present header in [`NAMES`], and a bit for each that has come.
    header: u8,
    seen: u8,
    message_type: Option<u8>,
    event_type: Option<u8>,
}

impl Headers {
    pub(super) const START: Self = Self {
        next: Next::NameLength,
        left: 0,
        finder: Finder::START,
        header: OTHER,
        seen: 0,
        message_type: None,
        event_type: None,
    };

    /// Takes a byte, and says if it is a part of an error's wording.
    pub(super) fn feed(
        &mut self,
        byte: u8,
        events: &[&str],
    ) -> Result<Option<Wording>, &'static str> {
        let mut wording = None;
        (self.next, self.left) = match self.next {
            Next::NameLength => (Next::Name, byte.into()),
            Next::Type => {
                let len =
                    VALUE_BYTES.get(usize::from(byte)).ok_or("a header has an unknown type")?;
                self.header = if byte == STRING { self.header } else { OTHER };
                len.map_or((Next::HighLength, 0), |len| (Next::Value, len.into()))
            }
            Next::HighLength => (Next::LowLength, u16::from(byte) << 8),
            Next::LowLength => (Next::Value, self.left | u16::from(byte)),
            next @ (Next::Name | Next::Value) => {
                self.finder.feed(byte, self.words(events));
                let position = self.header.checked_sub(2).filter(|_| next == Next::Value);
                wording = position.and_then(|it| WORDINGS.get(usize::from(it))).copied();
                (next, self.left - 1)
            }
        };
        if self.left == 0 && matches!(self.next, Next::Name | Next::Value) {
            self.end_word(events)?;
        }
        Ok(wording)
    }

    /// What they say, once their last byte is taken.
    pub(super) fn message(&self) -> Result<Message, &'static str> {
        match self.message_type {
            _ if self.next != Next::NameLength => Err(BAD_LENGTH),
            Some(0) if self.seen & 1 << 1 != 0 => Ok(Message::Event(self.event_type)),
            Some(1..) => Ok(Message::Error),
            _ => Err("an event may have been lost: a frame does not say what it holds"),
        }
    }

    fn words<'a>(&self, events: &'a [&'a str]) -> &'a [&'a str] {
        match (self.next, self.header) {
            (Next::Name, _) => NAMES,
            (_, 0) => MESSAGE_TYPES,
            _ => events,
        }
    }

    fn end_word(&mut self, events: &[&str]) -> Result<(), &'static str> {
        let found = self.finder.found(self.words(events));
        self.finder = Finder::START;
        if self.next == Next::Name {
            (self.next, self.header) = (Next::Type, found.unwrap_or(OTHER));
            return Ok(());
        }
        self.next = Next::NameLength;
        match self.header {
            0 => self.message_type = found,
            1 => self.event_type = found,
            _ => {}
        }
        let bit = 1_u8.checked_shl(self.header.into()).unwrap_or(0);
        let is_second = self.seen & bit != 0;
        self.seen |= bit;
        if is_second { Err("a frame has a header twice") } else { Ok(()) }
    }
}
