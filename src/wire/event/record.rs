//! One value of an event. Records stand in the order in which their values began.

use crate::classify::Role;

/// A record as it lies in a list.
pub(crate) type Stored = [u8; Record::BYTES as usize];

/// A token count, under whatever name a provider gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    Input,
    Output,
    CacheRead,
    CacheWrite,
    Reasoning,
    /// One that helps to work out the others.
    Auxiliary,
    /// Any further number, of which only the presence is known.
    Detail,
}

impl Count {
    pub(crate) const ALL: usize = Self::Detail as usize + 1;
}

/// What a value means to the code that all dialects share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag(u8);

impl Tag {
    pub(crate) const NONE: Self = Self(0);
    /// Its presence makes the event an error.
    pub(crate) const ERROR: Self = Self(1);
    /// The event's type, which makes it an error if it is `error`.
    pub(crate) const TYPE: Self = Self(2);
    /// The number of an event, which counts up.
    pub(crate) const SEQUENCE: Self = Self(3);
    /// The index of a choice.
    pub(crate) const CHOICE: Self = Self(4);
    /// A choice's reason for stopping.
    pub(crate) const REASON: Self = Self(5);
    /// A part of a choice's tool call.
    pub(crate) const CALL: Self = Self(6);
    /// What shows an event to be a whole reply, from inside a list that a meter may spill.
    pub(crate) const LISTED: Self = Self(7);
    const COUNTS: u8 = 8;
    const EVIDENCE: u8 = 16;
    /// An error's `type`, `code` and `status`: codes all, which a gateway writes again.
    pub(crate) const ERROR_NAMES: [Self; 3] = [Self(24), Self(25), Self(26)];

    pub(crate) const fn count(count: Count) -> Self {
        Self(Self::COUNTS + count as u8)
    }

    /// What an error is classified by.
    pub(crate) const fn evidence(role: Role) -> Self {
        Self(Self::EVIDENCE + role as u8)
    }

    /// The place of its [`Count`] among all, if it is one.
    pub(crate) fn count_position(self) -> Option<usize> {
        (Self::COUNTS..Self::EVIDENCE).contains(&self.0).then(|| (self.0 - Self::COUNTS).into())
    }

    /// What the classifier takes the value for.
    pub(crate) fn role(self) -> Option<Role> {
        match self {
            Self::ERROR => Some(Role::Message),
            Self::TYPE | Self(24..=26) => Some(Role::Code),
            _ => Role::ALL.get(usize::from(self.0.checked_sub(Self::EVIDENCE)?)).copied(),
        }
    }

    /// Its bit in a set of tags.
    pub(crate) const fn bit(self) -> u32 {
        1 << (self.0 % 32)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    /// Which field of its object it is.
    pub(super) field: u8,
    pub(crate) tag: Tag,
    /// The first byte of its JSON.
    pub(crate) first: u8,
    pub(super) flags: u8,
    /// How many of the next records lie inside it.
    pub(crate) inside: u32,
    /// Where its JSON lies in the event's bytes. A folded record has its print in place of these.
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Record {
    pub(crate) const BYTES: u32 = 16;
    /// What is captured of a value that nobody needs: enough to tell `""` and `{}` from others.
    pub(super) const PRESENCE_BYTES: u32 = 2;

    /// The field of a value that only its tag speaks for. An object's fields are one `u32`.
    pub(super) const NO_FIELD: u8 = 31;

    /// It counts as absent, and is recorded only so that an entry can leave it out.
    pub(super) const ABSENT: u8 = 1;
    /// Only the start of its JSON was captured, if any.
    pub(super) const CUT: u8 = 2;
    /// Only a print of it was taken.
    pub(super) const FOLDED: u8 = 4;
    /// A replay entry leaves it out.
    pub(super) const APART: u8 = 8;
    /// The values inside it have records of their own.
    pub(super) const ENTERED: u8 = 16;

    /// A string that the rules can pass on, and cannot look into. Only the one-pass reader says so.
    pub(super) const UNREAD: u8 = 32;

    /// A string that no schema describes.
    pub(crate) fn string(start: u32, len: u32) -> Self {
        Self { field: 0, tag: Tag::NONE, first: b'"', flags: 0, inside: 0, start, len }
    }

    /// The same, for the classifier alone.
    #[cfg(feature = "aws-frames")]
    pub(super) fn wording(tag: Tag, start: u32, len: u32) -> Self {
        Self { field: Self::NO_FIELD, tag, ..Self::string(start, len) }
    }

    #[inline]
    pub(crate) fn load(stored: &Stored) -> Self {
        let [field, tag, first, flags, a, b, c, d, e, f, g, h, i, j, k, l] = *stored;
        let [inside, start, len] = [
            u32::from_le_bytes([a, b, c, d]),
            u32::from_le_bytes([e, f, g, h]),
            u32::from_le_bytes([i, j, k, l]),
        ];
        Self { field, tag: Tag(tag), first, flags, inside, start, len }
    }

    #[inline]
    pub(crate) fn store(self) -> Stored {
        let head = u32::from_le_bytes([self.field, self.tag.0, self.first, self.flags]);
        let low = u64::from(head) | u64::from(self.inside) << 32;
        let high = u64::from(self.start) | u64::from(self.len) << 32;
        (u128::from(low) | u128::from(high) << 64).to_le_bytes()
    }

    #[inline]
    pub(super) fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Whether all of its JSON is at hand.
    #[inline]
    pub(crate) fn is_whole(self) -> bool {
        !self.has(Self::CUT | Self::FOLDED)
    }

    /// Where it ends in an object that was captured whole.
    pub(crate) fn end(self) -> u32 {
        self.start + if self.has(Self::FOLDED) { Self::PRESENCE_BYTES } else { self.len }
    }

    pub(super) fn is_unread_text(self) -> bool {
        self.has(Self::UNREAD) && self.len > 2
    }

    pub(crate) fn is_entered(self) -> bool {
        self.has(Self::ENTERED)
    }

    pub(crate) fn is_apart(self) -> bool {
        self.has(Self::APART)
    }

    pub(crate) fn is_absent(self) -> bool {
        self.has(Self::ABSENT)
    }

    /// The print that stands for a value that was not captured.
    pub(super) fn print(self) -> Option<u32> {
        self.has(Self::FOLDED).then_some(self.len)
    }
}
