//! Every violation with its line, as the command reports them.

use core::ffi::c_void;

use crate::handle;
use crate::status::*;
use crate::stream::chunkfold_stream;
use crate::types::*;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Reads the violation, and calls nothing in the library.
    safe fn chunkfold_host_violation(violation: &chunkfold_violation, line: u64);
}

/// As `chunkfold_stream_feed`, and tells the host of each violation. It gives `CHUNKFOLD_ENDED`
/// once the stream has.
#[unsafe(no_mangle)]
unsafe extern "C" fn chunkfold_stream_feed_telling(
    stream: *mut chunkfold_stream,
    bytes: *const c_void,
    len: usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(stream, |chunkfold_stream { stream, .. }, args| {
            let fed = stream.feed_with(args.slice(bytes.cast(), len)?, |fed| {
                fed.violations.for_each(|found| chunkfold_host_violation(&found.into(), fed.line));
            });
            fed.map_err(|stalled| full(stalled.limit))?;
            require(!stream.is_ended(), CHUNKFOLD_ENDED)
        })
    }
}

/// Gives the line that the stream's decoder is on.
#[unsafe(no_mangle)]
unsafe extern "C" fn chunkfold_stream_line(
    stream: *const chunkfold_stream,
    line: *mut u64,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(stream, |this, args| {
            args.out(line).map(|line| line.put(this.stream.decoder().line()))
        })
    }
}
