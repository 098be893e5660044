//! The checker alone.

use core::ffi::c_void;

use chunkfold::Checker;

use crate::handle::{self, State, chunkfold_config};
use crate::status::*;
use crate::trailing::Trailing;
use crate::types::*;

/// Checks chunks against the rules, and keeps no content. It uses `max_blocks` alone.
pub struct chunkfold_checker {
    checker: Checker<Trailing>,
    latest: Latest,
}

impl State for chunkfold_checker {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfCHK");

    #[inline(always)]
    fn blank() -> Self {
        Self { checker: Checker::new(Trailing::new()), latest: Latest(None) }
    }

    fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
        (config.max_blocks, [0, 0])
    }

    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result {
        // SAFETY: passed on to the caller.
        unsafe { self.checker.storage().place(address, config.max_blocks, 0) };
        Ok(())
    }
}

/// Gives the bytes of memory that a checker needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_checker>(config, size) }
}

/// Makes a checker in `memory`, which stays the caller's to free. `version` is `CHUNKFOLD_VERSION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    checker: *mut *mut chunkfold_checker,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe { handle::init(memory, memory_len, version, config, checker) })
}

/// Starts a new stream, with the same limit and the same rules allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_reset(
    checker: *mut chunkfold_checker,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::tell(checker, |this| {
            this.checker.reset();
            this.latest = Latest(None);
        })
    }
}

/// Makes `checker` a copy of `from`, to go on with more blocks. `from` is unchanged, and the
/// caller may then free it. If `checker` is too small, nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_resume_from(
    checker: *mut chunkfold_checker,
    from: *const chunkfold_checker,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe {
        handle::copy(checker, from, |this, from| {
            this.checker.resume_from(&from.checker).map_err(full)?;
            this.latest = from.latest.clone();
            Ok(())
        })
    })
}

/// Switches off the reports of the rule with this name, which is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_allow(
    checker: *mut chunkfold_checker,
    rule: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(checker, |this, args| {
            rule_named(&args, rule).map(|rule| this.checker.allow(rule))
        })
    }
}

/// Checks the next chunk, and keeps nothing that it points to. A broken rule is no error: read it
/// with `chunkfold_checker_latest_violation`. After `CHUNKFOLD_FULL_BLOCKS` every other chunk is
/// refused too, until this one is pushed again into a larger checker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_push(
    checker: *mut chunkfold_checker,
    chunk: *const chunkfold_chunk,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(checker, |this, args| {
            let chunk = args.read(chunk).and_then(|chunk| chunk.get(&args));
            this.latest.keep(chunk.and_then(|chunk| this.checker.push(&chunk).map_err(full)))
        })
    }
}

/// Checks the end of input. Read what it finds with `chunkfold_checker_latest_violation`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_end(
    checker: *mut chunkfold_checker,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::change(checker, |this, _| this.latest.keep(Ok(this.checker.end()))) }
}

/// Gives the violation at `position`, from 0, among those of the last push or end, or
/// `CHUNKFOLD_NONE` past the last. Its strings are static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_checker_latest_violation(
    checker: *const chunkfold_checker,
    position: usize,
    violation: *mut chunkfold_violation,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(checker, |this, args| {
            args.out_struct(violation)?.offer(this.latest.get(position))
        })
    }
}
