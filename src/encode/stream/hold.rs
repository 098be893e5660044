//! Bytes that wait to be written, in the caller's buffer.

use core::ops::Range;

use crate::storage::{Buffer, copy, shift};

/// The hold is at its limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Full;

/// Lengths are stored in 32 bits.
const MOST_BYTES: usize = u32::MAX as usize;

#[derive(Clone, Debug)]
pub(crate) struct Hold<H> {
    buffer: H,
    len: usize,
}

impl<H: Buffer> Hold<H> {
    pub(crate) const fn new(buffer: H) -> Self {
        Self { buffer, len: 0 }
    }

    pub(crate) const fn buffer(&self) -> &H {
        &self.buffer
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        self.buffer.bytes().get(..self.len).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        self.buffer.bytes_mut().get_mut(..self.len).unwrap_or_default()
    }

    /// The bytes after those held: at least `wanted`, if the limit allows.
    #[inline]
    pub(crate) fn spare(&mut self, wanted: usize) -> &mut [u8] {
        let end = self.len.saturating_add(wanted).min(MOST_BYTES);
        if end > self.buffer.bytes().len() {
            self.buffer.grow_bytes(end);
        }
        let bytes = self.buffer.bytes_mut();
        let end = end.min(bytes.len());
        bytes.get_mut(self.len..end).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Result<Range<usize>, Full> {
        copy(self.spare(bytes.len()), 0, bytes).ok_or(Full)?;
        Ok(self.claim(bytes.len()))
    }

    /// How many more bytes the limit allows.
    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.buffer.max_bytes().min(MOST_BYTES).saturating_sub(self.len)
    }

    /// Adds the `len` bytes that `write` fills.
    pub(crate) fn push_with(
        &mut self,
        len: usize,
        write: impl FnOnce(&mut [u8]) -> Option<()>,
    ) -> Result<(), Full> {
        self.spare(len).get_mut(..len).and_then(write).ok_or(Full)?;
        self.claim(len);
        Ok(())
    }

    /// Adds a copy of some of its own bytes.
    pub(crate) fn repeat(&mut self, range: Range<usize>) -> Result<(), Full> {
        self.spare(range.len()).get(..range.len()).ok_or(Full)?;
        shift(self.buffer.bytes_mut(), range.start, self.len, range.len()).ok_or(Full)?;
        self.claim(range.len());
        Ok(())
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Takes bytes out, and moves those after them up.
    pub(crate) fn remove(&mut self, range: Range<usize>) {
        let after = self.len.saturating_sub(range.end);
        if shift(self.bytes_mut(), range.end, range.start, after).is_some() {
            self.len = range.start + after;
        }
    }

    #[inline]
    fn claim(&mut self, len: usize) -> Range<usize> {
        self.len += len;
        self.len - len..self.len
    }
}
