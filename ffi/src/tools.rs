//! The tools that a request declared, and verdicts against them.

use core::ffi::{c_char, c_void};

use chunkfold::{Buffer, ToolSet, ToolSetError};

use crate::handle::{self, State, chunkfold_config};
use crate::status::*;
use crate::stream::{chunkfold_stream, chunkfold_verdict, verdict_after};
use crate::trailing::Trailing;
use crate::types::*;

/// The tools that a request declared, to judge calls by. It uses `max_bytes` alone. No stream
/// stores it, and judging does not change it. Its functions need the feature `tools`.
pub struct chunkfold_tools {
    pub(crate) set: ToolSet<Room>,
    error: Option<ToolSetError>,
}

pub(crate) struct Room(Trailing);

impl AsRef<[u8]> for Room {
    fn as_ref(&self) -> &[u8] {
        self.0.bytes()
    }
}

impl AsMut<[u8]> for Room {
    fn as_mut(&mut self) -> &mut [u8] {
        self.0.grow_bytes(usize::MAX);
        self.0.bytes_mut()
    }
}

impl State for chunkfold_tools {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfTLS");

    #[inline(always)]
    fn blank() -> Self {
        // `CHUNKFOLD_TOOLS_SIZE` promises this much, with the handle's header.
        const { assert!(size_of::<Self>() + 16 <= 1024) };
        Self { set: ToolSet::new(Room(Trailing::new())), error: None }
    }

    fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
        (0, [config.max_bytes, 0])
    }

    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result {
        // SAFETY: passed on to the caller.
        unsafe { self.set.memory().0.place(address, 0, config.max_bytes) };
        Ok(())
    }
}

impl chunkfold_tools {
    /// Keeps the error of a change, and gives its status. Not inlined, so that its copy is off the
    /// stack while the change is made.
    #[inline(never)]
    fn note(&mut self, changed: &core::result::Result<(), ToolSetError>) -> Result {
        self.error = changed.clone().err();
        match &self.error {
            None => Ok(()),
            Some(error) if error.is_full() => Err(CHUNKFOLD_FULL_BYTES),
            Some(_) => Err(CHUNKFOLD_ERR_FIELD),
        }
    }
}

/// Gives the bytes of memory that a tool set needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_tools>(config, size) }
}

/// Makes an empty tool set in `memory`, which stays the caller's to free. `version` is
/// `CHUNKFOLD_VERSION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    tools: *mut *mut chunkfold_tools,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe { handle::init(memory, memory_len, version, config, tools) })
}

/// Forgets all tools.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_reset(tools: *mut chunkfold_tools) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::tell(tools, |this| {
            this.set.reset();
            this.error = None;
        })
    }
}

/// Makes `tools` a copy of `from`, to go on with more room. `from` is unchanged, and the caller
/// may then free it. If `tools` is too small, it keeps the tools that it had.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_resume_from(
    tools: *mut chunkfold_tools,
    from: *const chunkfold_tools,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe {
        handle::copy(tools, from, |this, from| {
            let changed = this.set.resume_from(&from.set);
            this.note(&changed)
        })
    })
}

/// Copies in the tools of a whole request, of its `tools` or of one tool, in any dialect's
/// spelling. A list may also hold bare names. Of two schemas for one tool, the later counts.
/// Nothing is added on `CHUNKFOLD_FULL_BYTES`, or on `CHUNKFOLD_ERR_FIELD` for malformed JSON or a
/// malformed schema; `chunkfold_tools_error` then says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_add(
    tools: *mut chunkfold_tools,
    json: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(tools, |this, args| {
            this.error = None;
            let changed = this.set.add(args.text(json)?);
            this.note(&changed)
        })
    }
}

/// Adds a tool that takes any arguments, unless the set has a schema for it. `tool_namespace` is
/// empty if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_add_name(
    tools: *mut chunkfold_tools,
    tool_namespace: chunkfold_str,
    name: chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(tools, |this, args| {
            this.error = None;
            let (namespace, name) = (args.optional_text(tool_namespace)?, args.text(name)?);
            let changed = this.set.add_name(namespace, name);
            this.note(&changed)
        })
    }
}

/// Gives why the set refused its last change, with the tool and the place in its schema, or
/// `CHUNKFOLD_NONE`. The view lasts until the set next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_error(
    tools: *const chunkfold_tools,
    message: *mut chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(tools, |this, args| {
            args.out(message)?.offer(this.error.as_ref().map(ToolSetError::message))
        })
    }
}

/// Writes a sentence on the keyword at `position`, from 0, among those that are not checked, such
/// as `pattern`; or gives `CHUNKFOLD_NONE` past the last. Each call reads the set up to there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_tools_write_unchecked(
    tools: *const chunkfold_tools,
    position: usize,
    buffer: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(tools, |this, mut args| {
            let (buffer, len) = (args.buffer(buffer, capacity)?, args.out(len)?);
            len.put(buffer.display(&this.set.unchecked().nth(position).ok_or(CHUNKFOLD_NONE)?)?);
            Ok(())
        })
    }
}

/// As `chunkfold_stream_next_verdict`, with the call also held against the declared tools. An
/// undeclared tool is `UNKNOWN_TOOL`, and arguments that break its schema or hold a key twice are
/// `INVALID_ARGS`. A call that needs too much time or a larger buffer is `LIMIT_EXCEEDED`.
///
/// The work is done in `buffer`, and the verdict's `answer` lasts only as long as that is
/// untouched. 2 KiB serve a call with 50 values or so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_next_verdict_against(
    stream: *const chunkfold_stream,
    tools: *const chunkfold_tools,
    cursor: *mut usize,
    buffer: *mut c_char,
    capacity: usize,
    verdict: *mut chunkfold_verdict,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read_both(stream, tools, |stream, tools, [mut args, mut beside_tools]| {
            // Its size must not be read from either handle.
            args.out(verdict.cast::<usize>())?;
            beside_tools.buffer(buffer, capacity)?;
            beside_tools.out(cursor).and(beside_tools.out_struct(verdict))?;
            let buffer = args.buffer(buffer, capacity)?;
            let ((passed, cursor), out) = (args.in_out(cursor)?, args.out_struct(verdict)?);
            let (verdict, passed) = verdict_after(stream, passed)?;
            let workspace = buffer.at_most(verdict.workspace_len()).open();
            out.put(verdict.against(&tools.set, workspace).into());
            cursor.put(passed);
            Ok(())
        })
    }
}

/// Gives a capacity with which `chunkfold_stream_next_verdict_against` has room for each of the
/// stream's calls, whatever the schemas: 25 KiB, and 40 bytes for each value in the largest call.
/// It is 0 if there is no verdict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_stream_workspace_len(
    stream: *const chunkfold_stream,
    len: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |stream, args| {
            let (len, mut passed, mut most) = (args.out(len)?, 0, 0);
            while let Ok((verdict, after)) = verdict_after(stream, passed) {
                (most, passed) = (most.max(verdict.workspace_len()), after);
            }
            len.put(most);
            Ok(())
        })
    }
}
