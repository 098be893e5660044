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
    /// The `retry-after-ms` header, which overrules `retry_after_ms` if it can be read.
    pub retry_after_ms_header: chunkfold_str,
    /// The `x-should-retry` header.
    pub should_retry_header: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_response {
    const FIRST_SIZE: usize = size_through!(retry_after_ms);
}

impl chunkfold_response {
    pub(crate) fn get<'a>(&self, args: &Args) -> Result<Response<'a>> {
        let text = |view| args.bytes(view).map(|bytes| core::str::from_utf8(bytes).ok());
        let (delay, advice) = (text(self.retry_after_ms_header)?, text(self.should_retry_header)?);
        let mut response = Response::from_headers(self.status, None, |name| match name {
            "retry-after-ms" => delay,
            "x-should-retry" => advice,
            _ => None,
        });
        let in_seconds = Some(self.retry_after_ms).filter(|&ms| ms != 0);
        response.retry_after_ms = response.retry_after_ms.or(in_seconds);
        response.request_id = text(self.request_id)?;
        Ok(response)
    }
}
