//! A stream's life: its memory, its settings and its end.

mod bytes;
#[cfg(feature = "json")]
mod json;
mod outcome;
mod push;
mod reply;

use core::ffi::c_void;

use chunkfold::{ByteStream, Code, Failure, Format, Guard};

pub use bytes::*;
#[cfg(feature = "json")]
pub use json::*;
pub use outcome::*;
pub use push::*;
pub use reply::*;

use crate::handle::{self, State, chunkfold_config};
use crate::status::*;
use crate::trailing::Trailing;
use crate::types::*;

/// What a stream does about a grammar violation.
pub type chunkfold_guard = u32;
/// Report it and go on; the default. Content that is lost or in doubt still fails the outcome.
pub const CHUNKFOLD_GUARD_OBSERVE: chunkfold_guard = 0;
/// Report it, leave its chunk out, and end the stream as failed.
pub const CHUNKFOLD_GUARD_ENFORCE: chunkfold_guard = 1;

/// A decoder, a checker and an assembler together: push chunks or feed bytes, end it, and read
/// the outcome.
pub struct chunkfold_stream {
    pub(crate) stream: ByteStream<Trailing, Trailing>,
    has_format: bool,
    latest: Latest,
    nested: Nested,
}

/// The failure of a handle that refused input for its caller's mistake.
pub(crate) const MISUSE: Failure<'static> =
    Failure::unchecked(Code::INVARIANT, "input was lost to a call with a bad argument");

impl State for chunkfold_stream {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfSTR");

    #[inline(always)]
    fn blank() -> Self {
        Self::around(ByteStream::new(Format::Chunks, Trailing::new(), Trailing::new()))
    }

    fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
        (config.max_blocks, [config.max_bytes, config.max_scratch])
    }

    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result {
        if let Some(format) = format_of(config.format)? {
            self.stream.set_format(format);
            self.has_format = true;
        }
        // SAFETY: passed on to the caller.
        unsafe {
            let rest = self.stream.storage().place(address, config.max_blocks, config.max_bytes);
            self.stream.buffer().place(rest, 0, config.max_scratch);
        }
        Ok(())
    }

    fn spoil(&mut self) {
        self.stream.fail(&MISUSE);
    }
}

impl chunkfold_stream {
    #[inline(always)]
    fn around(stream: ByteStream<Trailing, Trailing>) -> Self {
        Self { stream, has_format: false, latest: Latest(None), nested: Nested::NONE }
    }

    #[inline(always)]
    fn lean() -> Self {
        Self::around(ByteStream::lean(Format::Chunks, Trailing::new(), Trailing::new()))
    }

    #[cfg(feature = "store")]
    pub(crate) fn load(&mut self, stored: &[u8]) -> Result {
        (self.has_format, self.latest) = (true, Latest(None));
        self.stream.load(stored).map_err(full)
    }
}

/// Gives the bytes of memory that a stream needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_stream>(config, size) }
}

/// Makes a stream in `memory`, which stays the caller's to free and need not be cleared.
/// `version` is `CHUNKFOLD_VERSION`. The config is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    stream: *mut *mut chunkfold_stream,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe { handle::init(memory, memory_len, version, config, stream) })
}

/// As `chunkfold_stream_init`, for a program that is short of flash. The stream gives the same
/// verdicts and the same kind of outcome. It checks no contract rule but `index-reused`, keeps no
/// replay state of a dialect, and classifies an error by its status and a few common codes, never
/// by its wording. The linker drops that code if the program makes only such streams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_init_lean(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    stream: *mut *mut chunkfold_stream,
) -> chunkfold_status {
    let (blank, adjust) = (chunkfold_stream::lean, |_: &mut _, _: &_| Ok(()));
    // SAFETY: the header's conventions.
    status(unsafe { handle::init_with(memory, memory_len, version, config, stream, blank, adjust) })
}

/// Starts a new reply with the same limits, format, guard, allowed rules and choice of what to
/// keep. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_reset(stream: *mut chunkfold_stream) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::tell(stream, |this| {
            this.stream.reset();
            this.latest = Latest(None);
        })
    }
}

/// Makes `stream` a copy of `from`, settings included, to go on under its own larger limits after
/// a `CHUNKFOLD_FULL_` status. It ends the views of `stream`. `from` is unchanged, and the caller
/// may then free it. If `stream` is too small, nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_resume_from(
    stream: *mut chunkfold_stream,
    from: *const chunkfold_stream,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe {
        handle::copy(stream, from, |this, from| {
            this.stream.resume_from(&from.stream).map_err(full)?;
            (this.has_format, this.latest) = (from.has_format, from.latest.clone());
            Ok(())
        })
    })
}

/// Chooses the guard for the chunks to come. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_set_guard(
    stream: *mut chunkfold_stream,
    guard: chunkfold_guard,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(stream, |this, _| {
            this.stream.set_guard(match guard {
                CHUNKFOLD_GUARD_OBSERVE => Guard::Observe,
                CHUNKFOLD_GUARD_ENFORCE => Guard::Enforce,
                _ => return Err(CHUNKFOLD_ERR_ENUM),
            });
            Ok(())
        })
    }
}

/// Switches off the reports of the rule with this name, which never changes an outcome.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_allow(
    stream: *mut chunkfold_stream,
    rule: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(stream, |this, args| {
            rule_named(&args, rule).map(|rule| this.stream.allow(rule))
        })
    }
}

/// Marks the end of input. Call it before acting on the outcome. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_end(stream: *mut chunkfold_stream) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::change(stream, |this, _| this.latest.keep(Ok(this.stream.end()))) }
}

/// Ends the stream because the host no longer wants the reply. In the middle of an event, it keeps
/// as much of that as fits, and hits no limit. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_cancel(
    stream: *mut chunkfold_stream,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(stream, |this| this.stream.cancel()) }
}

/// Ends the stream with a copy of the host's own failure, such as a dropped connection. The first
/// one stands. An invalid one gives `CHUNKFOLD_ERR_FIELD`, and fails the stream as `INVARIANT`.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_fail(
    stream: *mut chunkfold_stream,
    failure: *const chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(stream, |this, args| {
            args.read(failure)?.get_valid(&args).map(|failure| this.stream.fail(&failure))
        })
    }
}
