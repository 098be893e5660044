//! Turns a provider's error into a failure.

use core::ffi::c_char;

use chunkfold::{Classifier, retry_after_ms};

use crate::args::{Args, with_args};
use crate::growable::{Growable, size_through};
use crate::status::*;
use crate::types::*;

/// A buffer of this size has room for any code that `chunkfold_classify` gives.
pub const CHUNKFOLD_CLASSIFIED_CODE_SIZE: usize = 64;

/// What a provider said about an error. Any field may be empty or 0. Its text may be any bytes,
/// but for `request_id`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_provider_error {
    /// `sizeof` this struct.
    pub size: usize,
    /// The HTTP status.
    pub status: u16,
    /// The response's body: a JSON error of any common shape, or plain wording. A host that has
    /// parsed it may give the next five fields instead.
    pub body: chunkfold_str,
    /// The error's `message`.
    pub message: chunkfold_str,
    /// The error's `code`.
    pub code: chunkfold_str,
    /// The error's `type`, or Google's `status`.
    pub error_type: chunkfold_str,
    /// Google's `details[].violations[].quotaId`; if there are several, with spaces between.
    pub quota_id: chunkfold_str,
    /// Google's `details[].retryDelay`, such as `26s`.
    pub retry_delay: chunkfold_str,
    /// The provider's id for the request.
    pub request_id: chunkfold_str,
    /// The `Retry-After` header. One that cannot be read counts as absent.
    pub retry_after: chunkfold_str,
    /// The present time in milliseconds since 1970, without which a date there cannot be read.
    pub now_unix_ms: u64,
    /// The `retry-after-ms` header, which overrules `retry_after` if it can be read.
    pub retry_after_ms_header: chunkfold_str,
    /// The `x-should-retry` header.
    pub should_retry_header: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_provider_error {
    const FIRST_SIZE: usize = size_through!(now_unix_ms);
}

impl chunkfold_provider_error {
    fn classifier(&self, args: &Args) -> Result<Classifier> {
        type Add = fn(&mut Classifier, &str);
        let texts: [(_, Add); 6] = [
            (self.body, Classifier::add_body),
            (self.message, Classifier::add_message),
            (self.code, Classifier::add_code),
            (self.error_type, Classifier::add_code),
            (self.quota_id, Classifier::add_quota_id),
            (self.retry_delay, Classifier::add_retry_delay),
        ];
        let mut classifier = Classifier::new();
        for (text, add) in texts {
            args.bytes(text)?.utf8_chunks().for_each(|run| add(&mut classifier, run.valid()));
        }
        classifier.add_status(self.status);
        let delay = read_retry_after(args.bytes(self.retry_after)?, self.now_unix_ms);
        let headers = chunkfold_response {
            retry_after_ms: delay.unwrap_or(0),
            retry_after_ms_header: self.retry_after_ms_header,
            should_retry_header: self.should_retry_header,
            ..chunkfold_response::BLANK
        };
        let response = headers.get(args)?;
        classifier.add_retry_after_ms(response.retry_after_ms.unwrap_or(0));
        if let Some(should_retry) = response.should_retry {
            classifier.add_should_retry(should_retry);
        }
        Ok(classifier)
    }

    fn wording<'a>(&self, args: &Args) -> Result<&'a str> {
        let text = if self.message.len > 0 { self.message } else { self.body };
        Ok(args.bytes(text)?.utf8_chunks().next().map_or("", |run| run.valid()))
    }
}

fn read_retry_after(header: &[u8], now_unix_ms: u64) -> Option<u64> {
    retry_after_ms(core::str::from_utf8(header).ok()?, Some(now_unix_ms).filter(|&now| now > 0))
}

/// Classifies a provider's error as a valid failure, whose code is written to `buffer`. Its message
/// is the error's `message`, or else its `body`, as far as that is UTF-8, or else a fixed sentence.
/// Its views last as long as the buffer and the error's text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_classify(
    error: *const chunkfold_provider_error,
    buffer: *mut c_char,
    capacity: usize,
    failure: *mut chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|mut args| {
            let (buffer, out) = (args.buffer(buffer, capacity)?, args.out_struct(failure)?);
            let error = args.read(error)?;
            let classified = error.classifier(&args)?.classify();
            let mut failure = classified.failure(error.wording(&args)?);
            failure.request_id = args.optional_text(error.request_id)?;

            let code = failure.code.as_str();
            let copy = buffer.open().get_mut(..code.len()).ok_or(CHUNKFOLD_BUFFER_TOO_SMALL)?;
            copy.iter_mut().zip(code.bytes()).for_each(|(place, byte)| *place = byte);
            out.put(chunkfold_failure { code: (&*copy).into(), ..failure.into() });
            Ok(())
        })
    }
}

/// Reads a `Retry-After` header, of seconds or an HTTP date, as a delay. A date needs the present
/// time in milliseconds since 1970, which is 0 if unknown. A header that cannot be read, or asks
/// for no wait, gives `CHUNKFOLD_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_retry_after_ms(
    header: chunkfold_str,
    now_unix_ms: u64,
    delay_ms: *mut u64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|args| {
            args.out(delay_ms)?.offer(read_retry_after(args.bytes(header)?, now_unix_ms))
        })
    }
}
