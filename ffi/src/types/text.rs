//! Text as a pointer and a length.

use core::ffi::c_char;
use core::ptr;

/// UTF-8 as a pointer and a length, with no terminator. Empty text is NULL with length 0, and
/// counts as absent where a value is optional.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_str {
    /// The first byte.
    pub ptr: *const c_char,
    /// The number of bytes.
    pub len: usize,
}

impl chunkfold_str {
    pub(crate) const EMPTY: Self = Self { ptr: ptr::null(), len: 0 };
}

impl From<&[u8]> for chunkfold_str {
    fn from(bytes: &[u8]) -> Self {
        // Rust's empty slice points at address 1, which Go's collector takes for corruption.
        let ptr = if bytes.is_empty() { ptr::null() } else { bytes.as_ptr().cast() };
        Self { ptr, len: bytes.len() }
    }
}

impl From<&str> for chunkfold_str {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}
