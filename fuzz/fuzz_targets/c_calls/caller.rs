//! What a C caller does: owns memory, fills structs and reads views.

use std::alloc::{Layout, alloc, dealloc};
use std::ffi::{c_char, c_void};
use std::ptr;

use chunkfold::{Block, BlockEnd, Chunk, Failure, Limit};
use chunkfold_ffi::*;

/// A zeroed struct with its size set.
pub unsafe fn blank<T>() -> T {
    let mut value: T = std::mem::zeroed();
    (&raw mut value).cast::<usize>().write(size_of::<T>());
    value
}

pub fn view(bytes: &(impl AsRef<[u8]> + ?Sized)) -> chunkfold_str {
    chunkfold_str { ptr: bytes.as_ref().as_ptr().cast(), len: bytes.as_ref().len() }
}

/// Reads a view that the library gave, which must be UTF-8, and NULL exactly if it is empty.
pub unsafe fn text<'a>(view: chunkfold_str) -> &'a str {
    assert_eq!(view.ptr.is_null(), view.len == 0);
    if view.len == 0 {
        return "";
    }
    std::str::from_utf8(std::slice::from_raw_parts(view.ptr.cast(), view.len)).unwrap()
}

/// What a function writes into a buffer of this size, or its status.
pub fn written(
    capacity: usize,
    write: impl FnOnce(*mut c_char, usize, *mut usize) -> chunkfold_status,
) -> Result<String, chunkfold_status> {
    let (mut buffer, mut len) = (vec![0xff_u8; capacity], usize::MAX);
    match write(buffer.as_mut_ptr().cast(), capacity, &mut len) {
        CHUNKFOLD_OK => Ok(String::from_utf8(buffer[..len].to_vec()).unwrap()),
        status => Err(status),
    }
}

pub fn status_of(limit: Limit) -> chunkfold_status {
    match limit {
        Limit::Bytes => CHUNKFOLD_FULL_BYTES,
        Limit::Blocks => CHUNKFOLD_FULL_BLOCKS,
        _ => CHUNKFOLD_FULL_SCRATCH,
    }
}

type Size = unsafe extern "C" fn(*const chunkfold_config, *mut usize) -> chunkfold_status;
type Init<T> = unsafe extern "C" fn(
    *mut c_void,
    usize,
    u32,
    *const chunkfold_config,
    *mut *mut T,
) -> chunkfold_status;

/// A handle in uninitialised memory of just its size.
pub struct Handle<T> {
    pub at: *mut T,
    pub layout: Layout,
}

impl<T> Handle<T> {
    pub unsafe fn new(config: &chunkfold_config, size: Size, init: Init<T>) -> Self {
        let (mut len, mut at) = (0, ptr::null_mut());
        assert_eq!(size(config, &mut len), CHUNKFOLD_OK);
        let layout = Layout::from_size_align(len, chunkfold_alignment()).unwrap();
        let memory = alloc(layout).cast();
        assert_eq!(init(memory, len - 1, CHUNKFOLD_VERSION, config, &mut at), CHUNKFOLD_ERR_SIZE);
        assert_eq!(init(memory, len, CHUNKFOLD_VERSION, config, &mut at), CHUNKFOLD_OK);
        Self { at, layout }
    }

    /// Moves it as `realloc` would.
    pub unsafe fn relocate(&mut self) {
        let memory = alloc(self.layout);
        memory.copy_from_nonoverlapping(self.at.cast(), self.layout.size());
        *self = Self { at: memory.cast(), layout: self.layout };
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: a handle lies at the start of the memory that was allocated with this layout.
        unsafe { dealloc(self.at.cast(), self.layout) }
    }
}

pub unsafe fn failure(failure: Failure<'_>) -> chunkfold_failure {
    let (code, message) = (view(failure.code.as_str()), view(failure.message));
    chunkfold_failure { code, message, status: failure.status.unwrap_or(0), ..blank() }
}

/// Spells a chunk as C does, and gives it to `call`.
pub unsafe fn with_chunk<T>(chunk: Chunk<'_>, call: impl FnOnce(chunkfold_chunk) -> T) -> T {
    let (mut block, usage): (chunkfold_block, chunkfold_usage) = (blank(), blank());
    let mut out = chunkfold_chunk { index: chunk.index().unwrap_or(0), usage: &usage, ..blank() };
    let (mut delta, carried);
    (out.chunk_type, delta) = (CHUNKFOLD_CHUNK_USAGE, None);
    match chunk {
        Chunk::BlockStart { block_type, .. } => {
            (out.chunk_type, out.block_type) =
                (CHUNKFOLD_CHUNK_BLOCK_START, view(block_type.as_str()));
        }
        Chunk::TextDelta { text, .. } => {
            (out.chunk_type, delta) = (CHUNKFOLD_CHUNK_TEXT_DELTA, Some(text))
        }
        Chunk::ReasoningDelta { text, .. } => {
            (out.chunk_type, delta) = (CHUNKFOLD_CHUNK_REASONING_DELTA, Some(text));
        }
        Chunk::ToolCallDelta { id, name, arguments, .. } => {
            (out.chunk_type, delta) = (CHUNKFOLD_CHUNK_TOOL_CALL_DELTA, Some(arguments));
            (out.id, out.name) = (view(id), view(name.unwrap_or("")));
        }
        Chunk::BlockEnd { block: end, .. } => {
            (out.chunk_type, out.block_type) =
                (CHUNKFOLD_CHUNK_BLOCK_END, view(end.block_type().as_str()));
            if let BlockEnd::Whole(whole) = end {
                let (kind, [id, name, body]) = fields(whole);
                (block.kind, block.block_type, block.id, block.name) =
                    (kind, out.block_type, view(id), view(name));
                (block.text, block.arguments, block.json) = (view(body), view(body), view(body));
                if let Block::ToolCall(call) = whole {
                    block.tool_namespace = view(call.namespace.unwrap_or(""));
                }
                out.block = &block;
            }
        }
        Chunk::Usage(_) => {}
        Chunk::Finish { reason, replay_state } => {
            (out.chunk_type, out.finish_kind) =
                (CHUNKFOLD_CHUNK_FINISH, view(reason.kind.as_str()));
            out.replay_state = view(replay_state.map_or("", |state| state.json()));
            carried = reason.failure.map(|it| failure(it));
            out.failure = carried.as_ref().map_or(ptr::null(), ptr::from_ref);
        }
    }
    if let Some(delta) = delta {
        let (low, high) = delta.surrogates();
        (out.low_surrogate, out.high_surrogate) = (low.unwrap_or(0), high.unwrap_or(0));
        out.text = view(delta.as_bytes());
    }
    call(out)
}

/// The chunk as it comes out of [`with_chunk`], which drops what C cannot say or no outcome needs.
pub fn as_c_says_it(mut chunk: Chunk<'_>) -> Chunk<'_> {
    match &mut chunk {
        Chunk::ToolCallDelta { name, .. } => *name = name.filter(|name| !name.is_empty()),
        Chunk::Usage(usage) => *usage = Default::default(),
        Chunk::Finish { reason: chunkfold::Finish { failure: Some(failure), .. }, .. } => {
            (failure.provider_retry_after_ms, failure.request_id) = (None, None);
        }
        _ => {}
    }
    chunk
}

/// The kind; and the id, the name and the body.
pub fn fields(block: Block<'_>) -> (chunkfold_block_kind, [&str; 3]) {
    match block {
        Block::Text(text) => (CHUNKFOLD_BLOCK_TEXT, ["", "", text]),
        Block::Reasoning(text) => (CHUNKFOLD_BLOCK_REASONING, ["", "", text]),
        Block::ToolCall(call) => (CHUNKFOLD_BLOCK_TOOL_CALL, [call.id, call.name, call.arguments]),
        Block::Opaque(opaque) => (CHUNKFOLD_BLOCK_OPAQUE, ["", "", opaque.json()]),
        other => panic!("{other:?}"),
    }
}

/// A chunk that the library gave is the one that Rust gave, by their JSON.
pub unsafe fn assert_same_chunk(given: &chunkfold_chunk, wanted: &Chunk<'_>) {
    let mut wanted = *wanted;
    // In C, what is empty or 0 is absent.
    match &mut wanted {
        Chunk::ToolCallDelta { name, .. } => *name = name.filter(|name| !name.is_empty()),
        Chunk::Finish { reason, .. } if reason.failure.is_some_and(|it| it.validate().is_err()) => {
            return;
        }
        _ => {}
    }
    if let Ok(json) = chunkfold::WriteJson::to_json(&wanted) {
        let write = |buffer, capacity, len| chunkfold_write_chunk(given, buffer, capacity, len);
        assert_eq!(written(json.len(), write), Ok(json));
    }
}
