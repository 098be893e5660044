//! What the host knows of an HTTP response.

use super::chunkfold_str;
use crate::args::Growable;

/// What the host knows of an HTTP response. A failure carries these facts.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_response {
    /// `sizeof` this struct.
    pub size: usize,
    /// The provider's id for the request; empty if absent.
    pub request_id: chunkfold_str,
    /// The HTTP status; 0 if absent.
    pub status: u16,
    /// `Retry-After`, as `chunkfold_retry_after_ms` reads it; 0 if absent.
    pub retry_after_ms: u64,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_response {}
