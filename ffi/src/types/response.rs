//! What the host knows of an HTTP response.

use chunkfold::Response;

use super::chunkfold_str;
use crate::args::Args;
use crate::growable::{Growable, size_through};
use crate::status::Result;

/// What the host knows of an HTTP response. A failure carries these facts.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_response {
    /// `sizeof` this struct.
    pub size: usize,
    /// The provider's id for the request. It is left out if it is empty or not UTF-8.
    pub request_id: chunkfold_str,
    /// The HTTP status; 0 if absent.
    pub status: u16,
    /// `Retry-After`, as `chunkfold_retry_after_ms` reads it; 0 if absent.
    pub retry_after_ms: u64,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_response {
    const FIRST_SIZE: usize = size_through!(retry_after_ms);
}

impl chunkfold_response {
    pub(crate) fn get<'a>(&self, args: &Args) -> Result<Response<'a>> {
        let mut response = Response::new(self.status);
        response.retry_after_ms = Some(self.retry_after_ms).filter(|&ms| ms != 0);
        response.request_id = core::str::from_utf8(args.bytes(self.request_id)?).ok();
        Ok(response)
    }
}
