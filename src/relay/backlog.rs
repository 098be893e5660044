//! The bytes that the decoder has taken, and that have not been written.

use crate::encode::stream::{Full, Hold};
use crate::storage::{Buffer, copy};

const BOM: &[u8; 3] = b"\xef\xbb\xbf";

/// Offsets in the body.
#[derive(Clone, Copy, Debug)]
struct Marks {
    /// That of the first byte in the hold.
    start: u64,
    sent: u64,
    /// All before it may go out.
    cleared: u64,
    /// The last bytes that the client has had.
    tail: [u8; 3],
    /// The client has had something before the body, so a BOM would be out of place.
    drops_bom: bool,
}

impl Marks {
    const START: Self = Self { start: 0, sent: 0, cleared: 0, tail: [b'\n'; 3], drops_bom: false };
}

#[derive(Clone, Debug)]
pub(super) struct Backlog<H> {
    pub(super) hold: Hold<H>,
    marks: Marks,
}

impl<H: Buffer> Backlog<H> {
    pub(super) const fn new(hold: H) -> Self {
        Self { hold: Hold::new(hold), marks: Marks::START }
    }

    pub(super) fn reset(&mut self) {
        self.hold.truncate(0);
        self.marks = Marks::START;
    }

    pub(super) fn has_room_for(&mut self, other: &Backlog<impl Buffer>) -> bool {
        let more = other.hold.len().saturating_sub(self.hold.len());
        self.hold.spare(more).len() == more
    }

    pub(super) fn copy_from(&mut self, other: &Backlog<impl Buffer>) -> Result<(), Full> {
        self.hold.truncate(0);
        self.marks = other.marks;
        self.hold.push(other.hold.bytes()).map(drop)
    }

    /// The offset after the last byte that it has been given.
    #[inline]
    pub(super) fn end(&self) -> u64 {
        self.marks.start + self.hold.len() as u64
    }

    /// Lets all before this offset go out.
    #[inline]
    pub(super) fn clear_to(&mut self, offset: u64) {
        self.marks.cleared = offset;
    }

    #[inline]
    pub(super) fn is_flushed(&self) -> bool {
        self.marks.sent == self.marks.cleared
    }

    /// Drops all that is not cleared.
    pub(super) fn drop_rest(&mut self) {
        self.marks.cleared = self.marks.cleared.min(self.end());
        self.hold.truncate((self.marks.cleared - self.marks.start) as usize);
    }

    /// The bytes from an offset that has not been sent, of which `fresh` follows the hold.
    pub(super) fn since<'a>(&'a self, offset: u64, fresh: &'a [u8]) -> impl Iterator<Item = u8> {
        let (held, skipped) = (self.hold.bytes(), offset.saturating_sub(self.marks.start) as usize);
        let parts = [held.get(skipped..), fresh.get(skipped.saturating_sub(held.len())..)];
        parts.into_iter().flatten().flatten().copied()
    }

    /// Writes what is cleared of the hold and of `fresh`, which follows it, and holds the rest.
    /// `out` then begins after what was written.
    #[inline]
    pub(super) fn pass(&mut self, mut fresh: &[u8], out: &mut &mut [u8]) -> Result<(), Full> {
        if !self.is_flushed() {
            if core::mem::take(&mut self.marks.drops_bom)
                && self.since(0, fresh).take(BOM.len()).eq(*BOM)
            {
                self.send(&mut fresh, &mut [0; BOM.len()].as_mut_slice());
            }
            self.send(&mut fresh, out);
        }
        self.hold.push(fresh).map(drop)
    }

    /// What must stand between the bytes so far and an event of our own.
    pub(super) fn blank_line(&self) -> &'static str {
        match self.marks.tail {
            [_, b'\n', b'\n' | b'\r'] | [_, b'\r', b'\r'] | [b'\n' | b'\r', b'\r', b'\n'] => "",
            [.., b'\n'] => "\n",
            _ => "\n\n",
        }
    }

    /// What must stand between them and a line of our own.
    pub(super) fn line_end(&self) -> &'static str {
        if matches!(self.marks.tail, [.., b'\n' | b'\r']) { "" } else { "\n" }
    }

    /// The client has had an event of our own.
    pub(super) fn note_interjection(&mut self) {
        (self.marks.tail, self.marks.drops_bom) = (Marks::START.tail, self.marks.sent == 0);
    }

    fn send(&mut self, fresh: &mut &[u8], out: &mut &mut [u8]) {
        let (marks, end) = (&mut self.marks, self.hold.len());
        let from = (marks.sent - marks.start) as usize;
        let sent = from + put(marks, self.hold.bytes().get(from..).unwrap_or_default(), out);
        if sent == end {
            *fresh = fresh.get(put(marks, fresh, out)..).unwrap_or_default();
        }
        // Moving the rest up after each buffer would take quadratic time.
        if sent == end || marks.sent == marks.cleared {
            self.hold.remove(0..sent);
            marks.start = marks.sent;
        }
    }
}

/// Writes as much of the next bytes as is cleared and fits, and says how much.
#[inline]
fn put(marks: &mut Marks, bytes: &[u8], out: &mut &mut [u8]) -> usize {
    let len = (marks.cleared - marks.sent).min(bytes.len().min(out.len()) as u64) as usize;
    let (place, rest) = core::mem::take(out).split_at_mut_checked(len).unwrap_or_default();
    let bytes = bytes.get(..len).unwrap_or_default();
    copy(place, 0, bytes);
    for &byte in bytes.get(len.saturating_sub(marks.tail.len())..).unwrap_or_default() {
        marks.tail = [marks.tail[1], marks.tail[2], byte];
    }
    (*out, marks.sent) = (rest, marks.sent + len as u64);
    len
}
