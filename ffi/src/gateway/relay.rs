//! Passing a reply on as it is.

use core::ffi::{c_char, c_void};

use chunkfold::{Format, Relay};

use super::pass::{self, Feed, dialect};
use super::summary::chunkfold_summary;
use crate::handle::{self, State, chunkfold_config};
use crate::status::*;
use crate::stream::MISUSE;
use crate::trailing::Trailing;
use crate::types::*;

/// Copies a response body event by event, and holds it from the first part of a call until the
/// verdict. A good body comes out identical. A failure, a cut, a rejected call or a limit ends in
/// the dialect's error, with no part of a call. Its functions need the feature `relay`.
pub struct chunkfold_relay {
    relay: Relay<Trailing, Trailing, Trailing>,
}

impl State for chunkfold_relay {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfREL");

    #[inline(always)]
    fn blank() -> Self {
        let room = Trailing::new;
        Self { relay: Relay::new(Format::Chunks, room(), room(), room()) }
    }

    fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
        pass::room(config)
    }

    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result {
        self.relay.reset(dialect(config.format)?);
        // SAFETY: passed on to the caller.
        unsafe { pass::place(self.relay.memory(), config, address) };
        Ok(())
    }

    fn spoil(&mut self) {
        self.relay.fail(&MISUSE);
    }
}

impl chunkfold_relay {
    fn has_room(&self) -> Result {
        self.relay.stalled().map_or(Ok(()), |limit| Err(full(limit)))
    }
}

/// Gives the bytes of memory that a relay needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_relay>(config, size) }
}

/// Makes a relay of the config's format, which must be a dialect, in `memory`. That stays the
/// caller's to free, and is touched only as it is needed. `version` is `CHUNKFOLD_VERSION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    relay: *mut *mut chunkfold_relay,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe { handle::init(memory, memory_len, version, config, relay) })
}

/// Says that the client expects one JSON body, as it does with an error status. Nothing is then
/// written before the verdict, and an error is a JSON body too. Call it before any input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_set_whole(
    relay: *mut chunkfold_relay,
    is_whole: u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(relay, |this| this.relay.set_whole(is_whole != 0)) }
}

/// As `chunkfold_stream_set_response`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_set_response(
    relay: *mut chunkfold_relay,
    response: *const chunkfold_response,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(relay, |this, args| {
            args.read(response)?.get(&args).map(|response| this.relay.set_response(&response))
        })
    }
}

/// Chooses what a limit does. By default it ends the reply in an error. If the relay `stalls`, a
/// feed stops short, and the next gives a `CHUNKFOLD_FULL_` status and does nothing. Then go on
/// in more memory with `chunkfold_relay_resume_from`, or set this to 0 and feed again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_set_stalls(
    relay: *mut chunkfold_relay,
    stalls: u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(relay, |this| this.relay.set_stalls(stalls != 0)) }
}

/// Makes `relay` a copy of `from`, settings included, to go on under its own larger limits. `from`
/// is unchanged, and the caller may then free it. If `relay` is too small, nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_resume_from(
    relay: *mut chunkfold_relay,
    from: *const chunkfold_relay,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe {
        handle::copy(relay, from, |this, from| this.relay.resume_from(&from.relay).map_err(full))
    })
}

/// As `chunkfold_translator_feed`. If the relay stalls, it may also give a `CHUNKFOLD_FULL_` status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_feed(
    relay: *mut chunkfold_relay,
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
        handle::give(relay, |this, args| {
            this.has_room()?;
            feed.run([args; 2], &mut |bytes, out| this.relay.feed(bytes, out))
        })
    }
}

/// As `chunkfold_translator_feed_against`. Needs the feature `tools`.
#[cfg(feature = "tools")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_feed_against(
    relay: *mut chunkfold_relay,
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
        handle::give_and_read(relay, tools, |this, tools, args| {
            this.has_room()?;
            feed.run(args, &mut |bytes, out| this.relay.feed_against(&tools.set, bytes, out))
        })
    }
}

/// As `chunkfold_translator_end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_end(relay: *mut chunkfold_relay) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(relay, |this| this.relay.end()) }
}

/// As `chunkfold_translator_fail`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_fail(
    relay: *mut chunkfold_relay,
    failure: *const chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(relay, |this, args| {
            args.read(failure)?.get_valid(&args).map(|failure| this.relay.fail(&failure))
        })
    }
}

/// As `chunkfold_translator_keep_alive`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_keep_alive(
    relay: *mut chunkfold_relay,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(relay, |this| this.relay.keep_alive()) }
}

/// Gives 1 while events wait for the verdict, and else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_is_holding(
    relay: *const chunkfold_relay,
    is_holding: *mut u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(relay, |this, args| {
            args.out(is_holding).map(|out| out.put(this.relay.is_holding().into()))
        })
    }
}

/// Gives `CHUNKFOLD_NEEDS_INPUT` until the reply has ended in an error, or its input has ended and
/// been judged. Then it gives the HTTP status that suits a whole reply, which is 200 unless an error
/// was written, and why the reply ended in an error or a filter's finish; if it did not, the
/// failure is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_ending(
    relay: *const chunkfold_relay,
    http_status: *mut u16,
    failure: *mut chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(relay, |chunkfold_relay { relay: this }, args| {
            let ended = this.is_ended().then(|| (this.status(), this.failure()));
            pass::ending(&args, ended, http_status, failure)
        })
    }
}

/// As `chunkfold_translator_usage`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_usage(
    relay: *const chunkfold_relay,
    usage: *mut chunkfold_usage,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::read(relay, |this, args| args.out_struct(usage)?.offer(this.relay.usage())) }
}

/// As `chunkfold_translator_summary`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_relay_summary(
    relay: *const chunkfold_relay,
    summary: *mut chunkfold_summary,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(relay, |this, args| {
            args.out_struct(summary).map(|out| out.put(this.relay.summary().into()))
        })
    }
}
