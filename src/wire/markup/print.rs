//! Tells whether a call that a server has parsed is one that it has also left in the text.

use core::hash::Hasher;

use crate::digest::Digest;
use crate::json::Unescaper;

/// A number for a call, which is blind to what a server's parser may change: spacing, escapes, the
/// order within objects, whether a value is a string, and `True` for `true`. Two calls that have
/// the same one run once.
pub(crate) struct CallPrint {
    sum: u64,
    /// The outermost key, and the text since the last bracket or comma.
    key: Digest,
    piece: Digest,
    depth: u32,
    in_key: bool,
    string: Option<Unescaper>,
}

impl CallPrint {
    pub(crate) fn new(name: &[u8]) -> Self {
        let (sum, empty) = (Digest::fingerprint(&name), Digest::EMPTY);
        Self { sum, key: empty, piece: empty, depth: 0, in_key: false, string: None }
    }

    /// Takes more of the arguments.
    pub(crate) fn feed(&mut self, json: &[u8]) {
        for &byte in json {
            match (self.string.take(), byte) {
                (Some(string), b'"') if !string.is_in_escape() => {}
                (Some(mut string), _) => {
                    string.feed(byte, &mut |text| text.iter().for_each(|&byte| self.add(byte)));
                    self.string = Some(string);
                }
                (None, b'"') => self.string = Some(Unescaper::START),
                (None, _) => self.add_outside_string(byte),
            }
        }
    }

    pub(crate) fn finish(&self) -> [u32; 2] {
        [self.sum as u32, (self.sum >> 32) as u32]
    }

    fn add_outside_string(&mut self, byte: u8) {
        self.in_key &= byte != b':';
        self.add(byte);
        match byte {
            b'{' | b'[' => self.depth = self.depth.wrapping_add(1),
            b'}' | b']' => self.depth = self.depth.wrapping_sub(1),
            _ => {}
        }
        if self.depth == 1 && matches!(byte, b'{' | b',') {
            (self.key, self.in_key) = (Digest::EMPTY, true);
        }
    }

    fn add(&mut self, byte: u8) {
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'\\' => {}
            b'{' | b'}' | b'[' | b']' | b',' if self.piece == Digest::EMPTY => {}
            b'{' | b'}' | b'[' | b']' | b',' => {
                self.piece.write_u64(self.key.finish());
                self.sum = self.sum.wrapping_add(self.piece.finish());
                self.piece = Digest::EMPTY;
            }
            _ if self.in_key => self.key.write_u8(byte),
            _ => self.piece.write_u8(byte.to_ascii_lowercase()),
        }
    }
}
