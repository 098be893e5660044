//! Numbers that stand for values whose text is not kept. No spelling of escapes changes them.

use core::hash::Hasher;

use crate::digest::Digest;
use crate::json::{FAST_PATHS, Number, Unescaper, plain_end};

/// Stands for an index, an id or a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(u32);

impl Key {
    /// That of a value that is absent.
    pub(crate) const NONE: Self = Self(0);
    /// How much of a value that is no string counts.
    pub(super) const NUMBER_BYTES: usize = 32;

    /// Those of small numbers are odd, and all others even.
    pub(crate) const fn of_index(index: i32) -> Self {
        Self((index as u32) << 1 | 1)
    }

    #[inline]
    pub(crate) fn of(json: &[u8]) -> Self {
        match json {
            [] => Self::NONE,
            [digit @ b'0'..=b'9'] => Self::of_index((digit - b'0').into()),
            _ => Self::of_any(json),
        }
    }

    #[inline(never)]
    fn of_any(json: &[u8]) -> Self {
        let mut digest = Digest::EMPTY;
        match json {
            [b'"', text @ .., b'"'] if FAST_PATHS && plain_end(json, 1) > text.len() => {
                digest.write(text)
            }
            [b'"', ..] => return Self(Fold::NAME.of(json)),
            _ => {
                let json = json.get(..Self::NUMBER_BYTES).unwrap_or(json);
                match Number::read(json).map(Number::signed) {
                    Some(index @ -0x4000_0000..0x4000_0000) => return Self::of_index(index as i32),
                    _ => digest.write(json),
                }
            }
        }
        Self::of_digest(&digest)
    }

    fn of_digest(digest: &Digest) -> Self {
        Self(((digest.finish() >> 32) as u32 & !1).max(2))
    }

    /// One key for two. It is never [`NONE`](Self::NONE).
    pub(crate) fn and(self, other: Self) -> Self {
        Self(mix(mix(0, self.0), other.0) | 1)
    }

    #[inline]
    pub(crate) fn is_some(self) -> bool {
        self != Self::NONE
    }

    /// Whether both are there, and are not the same.
    pub(crate) fn differs(self, other: Self) -> bool {
        self.is_some() && other.is_some() && self != other
    }

    pub(crate) const fn from_word(word: u32) -> Self {
        Self(word)
    }

    pub(crate) const fn word(self) -> u32 {
        self.0
    }
}

#[inline]
fn mix(state: u32, word: u32) -> u32 {
    (state.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1)
}

/// A running print of a call's arguments. It is blind to spacing, to escapes, and to the order of
/// the outermost keys, all of which change when a gateway writes the JSON anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ArgumentsPrint {
    /// The sum of the outermost members so far, and the open one.
    members: u32,
    member: u32,
    /// How many bytes have come.
    pub(crate) len: u32,
    depth: u16,
    in_string: bool,
    string: Unescaper,
}

impl ArgumentsPrint {
    pub(crate) const START: Self = Self {
        members: 0,
        member: 0,
        len: 0,
        depth: 0,
        in_string: false,
        string: Unescaper::START,
    };
    /// That of no arguments: no text, `{}` or `null`.
    pub(crate) const OF_NONE: u32 = 0;
    const QUOTE: u32 = 0x100;

    /// The print of a string of JSON, or of the JSON itself.
    pub(super) fn of(json: &[u8]) -> u32 {
        Fold::ARGUMENTS.of(json)
    }

    pub(crate) fn feed(&mut self, text: &[u8]) {
        self.len = self.len.wrapping_add(text.len() as u32);
        let mut member = self.member;
        for &byte in text {
            let mut add =
                |bytes: &[u8]| member = bytes.iter().fold(member, |it, &byte| mix(it, byte.into()));
            match (byte, self.in_string) {
                (b'"', _) if !self.string.is_in_escape() => {
                    self.string.flush(&mut add);
                    (member, self.in_string) = (mix(member, Self::QUOTE), !self.in_string);
                }
                (_, true) if byte != b'\\' && self.string.is_idle() => add(&[byte]),
                (_, true) => self.string.feed(byte, &mut add),
                (b' ' | b'\t' | b'\r' | b'\n', _) => {}
                (b'{', _) if self.depth == 0 => self.depth = 1,
                (b',' | b'}', _) if self.depth == 1 => {
                    self.members = self.members.wrapping_add(mix(member, member >> 16));
                    (member, self.depth) = (0, u16::from(byte == b','));
                }
                _ => {
                    add(&[byte]);
                    let step = i16::from(matches!(byte, b'{' | b'['))
                        - i16::from(matches!(byte, b'}' | b']'));
                    self.depth = self.depth.wrapping_add_signed(step);
                }
            }
        }
        self.member = member;
    }

    /// Whether more text could make a value of what has come, or of nothing so far.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.depth != 0 || self.in_string || self.members == 0
    }

    pub(crate) fn finish(&self) -> u32 {
        let null = b"null".iter().fold(0, |it, &byte| mix(it, byte.into()));
        let member = if self.member == null { 0 } else { self.member };
        mix(mix(self.members, member), u32::from(self.depth) << 1 | u32::from(self.in_string))
    }

    pub(crate) fn from_words([members, member, len, place, units]: [u32; 5]) -> Self {
        let string = Unescaper::from_parts((place >> 24) as u8, units);
        Self { members, member, len, depth: place as u16, in_string: place >> 16 & 1 == 1, string }
    }

    pub(crate) fn words(&self) -> [u32; 5] {
        let (taken, units) = self.string.parts();
        let place =
            u32::from(self.depth) | u32::from(self.in_string) << 16 | u32::from(taken) << 24;
        [self.members, self.member, self.len, place, units]
    }
}

/// Takes the print of a JSON value that comes in pieces: of a string's text, or else of the JSON.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fold {
    sum: Sum,
    /// None until the first byte has come.
    is_string: Option<bool>,
    text: Unescaper,
}

#[derive(Clone, Copy, Debug)]
enum Sum {
    Name(Digest),
    Arguments(ArgumentsPrint),
}

impl Fold {
    pub(super) const NAME: Self = Self::new(Sum::Name(Digest::EMPTY));
    pub(super) const ARGUMENTS: Self = Self::new(Sum::Arguments(ArgumentsPrint::START));

    const fn new(sum: Sum) -> Self {
        Self { sum, is_string: None, text: Unescaper::START }
    }

    fn of(mut self, json: &[u8]) -> u32 {
        self.feed(json);
        self.finish()
    }

    pub(super) fn feed(&mut self, mut json: &[u8]) {
        let mut add = |text: &[u8]| match &mut self.sum {
            Sum::Name(digest) => digest.write(text),
            Sum::Arguments(print) => print.feed(text),
        };
        let Some(&first) = json.first() else { return };
        if !*self.is_string.get_or_insert(first == b'"') {
            return add(json);
        }
        while let Some((&byte, rest)) = json.split_first() {
            let plain = if self.text.is_idle() { plain_end(json, 0) } else { 0 };
            match json.split_at_checked(plain).filter(|_| plain > 0) {
                Some((plain, rest)) => {
                    add(plain);
                    json = rest;
                    continue;
                }
                None if byte == b'"' && !self.text.is_in_escape() => self.text.flush(&mut add),
                None => self.text.feed(byte, &mut add),
            }
            json = rest;
        }
    }

    pub(super) fn finish(&self) -> u32 {
        match &self.sum {
            Sum::Name(digest) => Key::of_digest(digest).0,
            Sum::Arguments(print) => print.finish(),
        }
    }
}
