//! A quick hash that is the same however its input is split. It finds accidents, not forgeries,
//! so nothing that makes a call runnable rests on it alone.

use core::hash::{Hash, Hasher};

pub(crate) const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(4))] // It would pad a meter past its 2 KB.
pub(crate) struct Digest {
    words: u64,
    /// The bytes after the last whole word.
    tail: u64,
    len: u64,
}

impl Digest {
    pub(crate) const EMPTY: Self = Self { words: 0, tail: 0, len: 0 };

    pub(crate) fn of(text: &str) -> Self {
        let mut digest = Self::EMPTY;
        digest.write(text.as_bytes());
        digest
    }

    pub(crate) fn fingerprint(value: &impl Hash) -> u64 {
        let mut digest = Self::EMPTY;
        value.hash(&mut digest);
        digest.finish()
    }

    fn write_byte(&mut self, byte: u8) {
        self.tail = self.tail << 8 | u64::from(byte);
        self.len = self.len.wrapping_add(1);
        if self.len.is_multiple_of(8) {
            (self.words, self.tail) = (mix(self.words, self.tail), 0);
        }
    }
}

impl Hasher for Digest {
    fn write(&mut self, mut bytes: &[u8]) {
        // Whole words only buy speed.
        if cfg!(target_os = "none") {
            return bytes.iter().for_each(|&byte| self.write_byte(byte));
        }
        while let [byte, rest @ ..] = bytes
            && !self.len.is_multiple_of(8)
        {
            self.write_byte(*byte);
            bytes = rest;
        }
        let (words, tail) = bytes.as_chunks();
        self.words = words.iter().fold(self.words, |it, word| mix(it, u64::from_be_bytes(*word)));
        self.tail = tail.iter().fold(self.tail, |it, &byte| it << 8 | u64::from(byte));
        self.len = self.len.wrapping_add(bytes.len() as u64);
    }

    fn finish(&self) -> u64 {
        mix(mix(self.words, self.tail), self.len)
    }

    // Ids are made from digests, so lengths and discriminants count alike at any pointer width.
    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    fn write_isize(&mut self, value: isize) {
        self.write_i64(value as i64);
    }
}

fn mix(state: u64, word: u64) -> u64 {
    let product = (state ^ word).wrapping_mul(ODD_MULTIPLIER);
    product ^ product >> 29
}
