//! Writing a reply in another dialect.

use core::ffi::{c_char, c_void};

use chunkfold::{Format, Translator};

use super::pass::{self, Feed, written_format};
use super::summary::chunkfold_summary;
use crate::handle::{self, State, chunkfold_config};
use crate::losses::give_loss;
use crate::status::*;
use crate::stream::MISUSE;
use crate::trailing::Trailing;
use crate::types::*;

/// Turns a response body, or typed chunks, into a dialect's stream or whole reply. Text goes out as
/// it comes, and calls only once all are runnable. A failure, a cut or a limit ends in the target's
/// error. Its functions need the feature `translate`.
pub struct chunkfold_translator {
    pub(crate) translator: Translator<Trailing, Trailing, Trailing>,
    has_format: bool,
}

impl State for chunkfold_translator {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfTRA");

    #[inline(always)]
    fn blank() -> Self {
        let (none, room) = (Format::Chunks, Trailing::new);
        Self { translator: Translator::new(none, none, room(), room(), room()), has_format: false }
    }

    fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
        pass::room(config)
    }

    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result {
        // SAFETY: passed on to the caller.
        unsafe { pass::place(self.translator.memory(), config, address) };
        Ok(())
    }

    fn spoil(&mut self) {
        self.translator.fail(&MISUSE);
    }
}

/// Gives the bytes of memory that a translator needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_translator>(config, size) }
}

/// Makes a translator from the config's format to the dialect `to`, in `memory`, which stays the
/// caller's to free and is touched only as it is needed. `version` is `CHUNKFOLD_VERSION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    to: chunkfold_format,
    translator: *mut *mut chunkfold_translator,
) -> chunkfold_status {
    let init = || {
        let to = written_format(to)?;
        // SAFETY: the header's conventions.
        unsafe {
            handle::init_with(
                memory,
                memory_len,
                version,
                config,
                translator,
                State::blank,
                |this, config| {
                    let from = format_of(config.format)?;
                    this.translator.reset(from.unwrap_or(Format::Chunks), to);
                    this.has_format = from.is_some();
                    Ok(())
                },
            )
        }
    };
    status(init())
}

/// Chooses one JSON body in place of events. Call it before any input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_set_whole(
    translator: *mut chunkfold_translator,
    is_whole: u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(translator, |this| this.translator.set_whole(is_whole != 0)) }
}

/// Gives the id and the model to write if the source has none, which are copied, and the time of
/// the reply in seconds since 1970. Call it before any input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_set_identity(
    translator: *mut chunkfold_translator,
    id: chunkfold_str,
    model: chunkfold_str,
    created: u64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(translator, |this, args| {
            this.translator.set_identity(args.text(id)?, args.text(model)?, created);
            Ok(())
        })
    }
}

/// As `chunkfold_stream_set_response`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_set_response(
    translator: *mut chunkfold_translator,
    response: *const chunkfold_response,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(translator, |this, args| {
            args.read(response)?.get(&args).map(|response| this.translator.set_response(&response))
        })
    }
}

/// Takes the next bytes of the body, and writes to the start of `buffer`. Until `is_done` is 1,
/// send what was written and call again with the bytes that were not taken, even if there are none.
/// A bad body or a limit is no error here: the output then ends in the target's error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_feed(
    translator: *mut chunkfold_translator,
    bytes: *const c_void,
    len: usize,
    buffer: *mut c_char,
    capacity: usize,
    taken: *mut usize,
    written: *mut usize,
    is_done: *mut u8,
) -> chunkfold_status {
    let feed = Feed { bytes: (bytes, len), buffer: (buffer, capacity), taken, written, is_done };
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(translator, |this, args| {
            require(this.has_format || len == 0, CHUNKFOLD_ERR_FORMAT)?;
            feed.run([args; 2], &mut |bytes, out| this.translator.feed(bytes, out))
        })
    }
}

/// As `chunkfold_translator_feed`, and a call that is not one of `tools`, or breaks its schema,
/// ends the reply in an error. Use it for every feed of a reply: a mix of the two fails the reply.
/// Needs the feature `tools`.
#[cfg(feature = "tools")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_feed_against(
    translator: *mut chunkfold_translator,
    tools: *const crate::tools::chunkfold_tools,
    bytes: *const c_void,
    len: usize,
    buffer: *mut c_char,
    capacity: usize,
    taken: *mut usize,
    written: *mut usize,
    is_done: *mut u8,
) -> chunkfold_status {
    let feed = Feed { bytes: (bytes, len), buffer: (buffer, capacity), taken, written, is_done };
    // SAFETY: the header's conventions.
    unsafe {
        handle::give_and_read(translator, tools, |this, tools, args| {
            require(this.has_format || len == 0, CHUNKFOLD_ERR_FORMAT)?;
            feed.run(args, &mut |bytes, out| this.translator.feed_against(&tools.set, bytes, out))
        })
    }
}

/// Takes a typed chunk, if the source's format is none or chunk JSON. Then feed no bytes, to have
/// what it added written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_push(
    translator: *mut chunkfold_translator,
    chunk: *const chunkfold_chunk,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(translator, |this, args| {
            args.read(chunk)?.get(&args).map(|chunk| this.translator.push(&chunk))
        })
    }
}

/// As `chunkfold_stream_end_message`. Then feed no bytes, to have any error written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_end_message(
    translator: *mut chunkfold_translator,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(translator, |this| this.translator.end_message()) }
}

/// Marks the end of input. Then feed no bytes, to have the rest written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_end(
    translator: *mut chunkfold_translator,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(translator, |this| this.translator.end()) }
}

/// Ends the reply with a copy of the host's own failure, such as a dropped connection, unless its
/// end is decided already. Then feed no bytes, to have the error written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_fail(
    translator: *mut chunkfold_translator,
    failure: *const chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(translator, |this, args| {
            args.read(failure)?.get_valid(&args).map(|failure| this.translator.fail(&failure))
        })
    }
}

/// Has the next feed write the dialect's keep-alive, between two events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_keep_alive(
    translator: *mut chunkfold_translator,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(translator, |this| this.translator.keep_alive()) }
}

/// Gives `CHUNKFOLD_NEEDS_INPUT` until the reply's end is decided. Then it gives the HTTP status
/// that suits a whole reply, and why the reply ended in an error or a filter's finish; if it did
/// not, the failure is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_ending(
    translator: *const chunkfold_translator,
    http_status: *mut u16,
    failure: *mut chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(translator, |chunkfold_translator { translator: this, .. }, args| {
            let ended = this.is_ended().then(|| (this.status(), this.failure()));
            pass::ending(&args, ended, http_status, failure)
        })
    }
}

/// Gives the source's usage so far, or `CHUNKFOLD_NONE`. It is final once the reply has ended with
/// no failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_usage(
    translator: *const chunkfold_translator,
    usage: *mut chunkfold_usage,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(translator, |this, args| {
            args.out_struct(usage)?.offer(this.translator.usage())
        })
    }
}

/// Gives what to log of the reply, which is final once that has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_summary(
    translator: *const chunkfold_translator,
    summary: *mut chunkfold_summary,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(translator, |this, args| {
            args.out_struct(summary).map(|out| out.put(this.translator.summary().into()))
        })
    }
}

/// Gives the kind of loss at `position`, from 0, among those that occurred, such as `signature`,
/// and its count; or `CHUNKFOLD_NONE` past the last. The name is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_translator_loss(
    translator: *const chunkfold_translator,
    position: usize,
    name: *mut chunkfold_str,
    count: *mut u64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(translator, |this, args| {
            give_loss(&args, this.translator.losses(), position, name, count)
        })
    }
}
