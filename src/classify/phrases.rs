//! The wording matcher: one pass, in time linear in the text.
//!
//! A table gives *terms*, each with the words that spell it, and *rules*, which make a term out
//! of two others that stand close together. Matching yields the set of terms that occur.

use super::letters::Letters;

/// Words are grouped by their first letter, so that each word of a text is tried against few.
const GROUPS: usize = 32;
const MOST_TERMS: usize = u64::BITS as usize;

/// Defines the enum `Term` and the table `PHRASES`.
///
/// - `Name = "a|b c|d*";` spells a term. Words are in lower case and match whole words, except
///   that `*` allows any ending. A space matches any separators, or none.
/// - `A, 12, B => C;` finds `C` where `B` begins at most 12 characters after `A` ends. A rule sees
///   what the rules above it found at the same word.
/// - A rule under `instead` finds `C` in place of `B`.
macro_rules! phrases {
    (
        words { $($spelled:ident = $words:expr;)* }
        derived { $($derived:ident),* }
        instead { $($instead:tt)* }
        rules { $($rules:tt)* }
    ) => {
        #[derive(Clone, Copy)]
        enum Term { $($spelled,)* $($derived,)* }

        impl Term {
            const fn bit(self) -> u64 {
                1 << self as u8
            }
        }

        static PHRASES: $crate::classify::phrases::Phrases = {
            use $crate::classify::phrases::{Packed, Phrases, packed_len, phrases};
            const WORDS: &[&str] = &[$($words),*];
            static PACKED: Packed<{ packed_len(WORDS) }> = Packed::new(WORDS);
            const _: u64 = 0 $(| Term::$derived.bit())*; // Too many terms would overflow here.
            Phrases::new(&PACKED, phrases!(@rules $($instead)*), phrases!(@rules $($rules)*))
        };
    };
    (@rules $($first:ident, $gap:literal, $second:ident => $result:ident;)*) => {
        &[$($crate::classify::phrases::Rule {
            first: Term::$first as u8,
            gap: $gap,
            second: Term::$second as u8,
            result: Term::$result as u8,
        }),*]
    };
}
pub(super) use phrases;

pub(super) struct Rule {
    pub(super) first: u8,
    pub(super) gap: u8,
    pub(super) second: u8,
    pub(super) result: u8,
}

pub(super) struct Phrases {
    words: &'static str,
    group_starts: &'static [u16; GROUPS + 1],
    instead: &'static [Rule],
    rules: &'static [Rule],
}

impl Phrases {
    /// The terms that occur in `text`, a bit for each.
    pub(super) fn find(&self, text: &str) -> u64 {
        let mut found = 0;
        let mut latest_ends = [0; MOST_TERMS];
        let mut letters = Letters::new(text);
        while let Some(letter) = letters.next() {
            if !letter.starts_word {
                continue;
            }
            let mut group = self.group(letter.lowercase);
            while let Some((term, word)) = take_entry(&mut group) {
                let Some(end) = end_of_match(word, letter.lowercase, &letters) else { continue };
                let here = self.apply_rules(term, letters.position - 1, &latest_ends);
                found |= here;
                let mut left = here;
                while let Some(latest) = latest_ends.get_mut(left.trailing_zeros() as usize) {
                    *latest = end;
                    left &= left - 1;
                }
            }
        }
        found
    }

    fn group(&self, first_letter: char) -> &'static str {
        match self.group_starts.get(group_of(first_letter as u32)..) {
            Some(&[start, end, ..]) => self.words.get(start.into()..end.into()).unwrap_or(""),
            _ => "",
        }
    }

    /// `term`, which begins at `start`, and all that it completes. An end of 0 means never seen.
    fn apply_rules(&self, term: u8, start: usize, latest_ends: &[usize; MOST_TERMS]) -> u64 {
        let is_near = |rule: &Rule| match latest_ends.get(usize::from(rule.first)) {
            Some(&end @ 1..) => start.wrapping_sub(end) <= rule.gap.into(),
            _ => false,
        };
        let instead = self.instead.iter().find(|rule| rule.second == term && is_near(rule));
        let mut here = 1 << instead.map_or(term, |rule| rule.result);
        for rule in self.rules {
            if here & (1 << rule.second) != 0 && is_near(rule) {
                here |= 1 << rule.result;
            }
        }
        here
    }
}

fn take_entry<'a>(group: &mut &'a str) -> Option<(u8, &'a str)> {
    let &[term, len, ..] = group.as_bytes() else { return None };
    let (word, rest) = group.get(2..)?.split_at_checked(len.into())?;
    *group = rest;
    Some((term, word))
}

/// Where `word` ends, if the text spells it with `first` and what follows.
fn end_of_match(word: &str, first: char, following: &Letters<'_>) -> Option<usize> {
    let mut letters = following.clone();
    for wanted in word.strip_prefix(first)?.chars() {
        if wanted == '*' {
            let start = letters.position;
            return Some(start + letters.take_while(|letter| !letter.starts_word).count());
        }
        letters.next().filter(|letter| letter.lowercase == wanted)?;
    }
    let end = letters.position;
    letters.next().is_none_or(|letter| letter.starts_word).then_some(end)
}

const fn group_of(letter: u32) -> usize {
    letter as usize % GROUPS
}

/// A table's words, without spaces, each behind a byte for its term and a byte for its length.
pub(super) struct Packed<const LEN: usize> {
    bytes: [u8; LEN],
    group_starts: [u16; GROUPS + 1],
}

#[expect(clippy::panic, reason = "runs only while compiling")]
impl Phrases {
    pub(super) const fn new<const LEN: usize>(
        packed: &'static Packed<LEN>,
        instead: &'static [Rule],
        rules: &'static [Rule],
    ) -> Self {
        let Ok(words) = core::str::from_utf8(&packed.bytes) else { panic!("a word is too long") };
        Self { words, group_starts: &packed.group_starts, instead, rules }
    }
}

pub(super) const fn packed_len(terms: &[&str]) -> usize {
    Packed::<0>::new(terms).group_starts[GROUPS] as usize
}

#[expect(clippy::indexing_slicing, reason = "runs only while compiling")]
impl<const LEN: usize> Packed<LEN> {
    /// With a `LEN` of 0, this only measures.
    pub(super) const fn new(terms: &[&str]) -> Self {
        let mut packed = Self { bytes: [0; LEN], group_starts: [0; GROUPS + 1] };
        let (mut group, mut len) = (0, 0);
        while group < GROUPS {
            let mut term = 0;
            while term < terms.len() {
                len = packed.add_words(len, group, term as u8, terms[term].as_bytes());
                term += 1;
            }
            group += 1;
            packed.group_starts[group] = len as u16;
        }
        packed
    }

    /// Adds at `len` those of a term's words that belong to `group`, and gives the new length.
    const fn add_words(&mut self, mut len: usize, group: usize, term: u8, words: &[u8]) -> usize {
        let mut at = 0;
        while at < words.len() {
            // The last byte of a character's UTF-8 holds the low bits that choose its group.
            let last_byte = at + (words[at].leading_ones() as usize).saturating_sub(1);
            let belongs = group_of(words[last_byte] as u32) == group;
            let mut end = len + 2;
            while at < words.len() && words[at] != b'|' {
                if belongs && words[at] != b' ' {
                    self.put(end, words[at]);
                    end += 1;
                }
                at += 1;
            }
            if belongs {
                self.put(len, term);
                self.put(len + 1, (end - len - 2) as u8);
                len = end;
            }
            at += 1;
        }
        len
    }

    const fn put(&mut self, at: usize, byte: u8) {
        if at < LEN {
            self.bytes[at] = byte;
        }
    }
}
