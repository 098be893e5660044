//! A whole reply as compact chunk JSON.

use core::fmt;

use super::ending::Ending;
use crate::assemble::{Reply, SeenBlock};
use crate::block::Block;
use crate::chunk::Finish;
use crate::json::writer::{Cursor, Json, Optional, Quoted, Writer, Written, emit};
use crate::storage::Storage;
use crate::stream::stamp::Stamp;
use crate::stream::state::Phase;
use crate::stream::{Outcome, Stream};

/// The stream changed while it was being written. Discard the output, and begin again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Changed;

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the stream changed while it was being written")
    }
}

impl core::error::Error for Changed {}

/// Writes a reply so that [`ByteStream::load`](crate::ByteStream::load) gives back its blocks,
/// usage, replay state and outcome. It needs no heap, and a buffer of any size will do.
///
/// ```
/// use chunkfold::{Chunk, Inline, Saver, Stream};
///
/// let mut stream = Stream::new(Inline::<64, 4>::new());
/// stream.push(&Chunk::text_delta(0, "Hi"))?;
///
/// let (mut saver, mut buffer, mut file) = (Saver::new(), [0; 16], Vec::new());
/// loop {
///     let written = saver.write(&stream, &mut buffer)?;
///     file.extend(&buffer[..written.len]);
///     if written.is_done {
///         break;
///     }
/// }
/// assert!(file.ends_with(b"\"text\":\"Hi\"}\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Saver {
    cursor: Cursor,
    stamp: Stamp,
    /// The position of the next block.
    next: usize,
    ending: Option<Ending>,
}

impl Saver {
    /// A saver for one reply.
    pub const fn new() -> Self {
        Self { cursor: Cursor::START, stamp: Stamp::NONE, next: 0, ending: None }
    }

    /// Writes the next bytes at the start of `buffer`.
    ///
    /// # Errors
    ///
    /// If the stream is not as it was at the first call.
    pub fn write<S: Storage>(
        &mut self,
        stream: &Stream<S>,
        buffer: &mut [u8],
    ) -> Result<Written, Changed> {
        self.stamp.fits(stream).then_some(()).ok_or(Changed)?;
        Ok(self.write_reply(stream.reply(), finish(stream), buffer))
    }

    fn write_reply(
        &mut self,
        reply: Reply<'_>,
        finish: Option<Finish<'_>>,
        buffer: &mut [u8],
    ) -> Written {
        let mut out = Writer::new(&mut self.cursor, buffer);
        let state = reply.replay_state().map_or("", |state| state.as_given());
        let has_all = write_blocks(&mut out, reply, &mut self.next)
            .and_then(|()| {
                let ending = self.ending.get_or_insert_with(|| Ending::new(reply, state));
                ending.write(&mut out, reply, finish, state)
            })
            .is_some();
        out.written(has_all)
    }
}

impl Default for Saver {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "alloc")]
impl<S: Storage> Stream<S> {
    /// All that a [`Saver`] writes, on the heap.
    pub fn save(&self) -> alloc::string::String {
        let (mut saver, finish) = (Saver::new(), finish(self));
        let write = |buffer: &mut [u8]| Ok(saver.write_reply(self.reply(), finish, buffer));
        let Ok::<_, core::convert::Infallible>(saved) = crate::json::writer::collect(write);
        saved
    }
}

/// What overruled the stream's own finish is not in its blocks, so it becomes the finish.
fn finish<S: Storage>(stream: &Stream<S>) -> Option<Finish<'_>> {
    match (stream.state.faults.failure(), stream.outcome()) {
        (Some(fault), _) => Some(Finish::error(fault)),
        (None, Outcome::Interrupted(why)) if stream.state.phase == Phase::Cancelled => {
            Some(Finish::aborted(why))
        }
        (None, _) => stream.reply().finish(),
    }
}

/// A call that was withdrawn is left out, so that no reader can take it for one to run.
fn write_blocks(out: &mut Writer<'_>, reply: Reply<'_>, next: &mut usize) -> Option<()> {
    while let Some(seen) = reply.seen(*next) {
        if !reply.is_withdrawn(*next) {
            let [id, name, body] = seen.block.map_or([""; 3], |block| block.parts());
            let namespace = seen.block.and_then(|block| block.namespace()).unwrap_or("");
            out.step(&[id, name, body, namespace].map(str::as_bytes), |out| block(out, &seen))?;
        }
        *next += 1;
    }
    Some(())
}

fn block(out: &mut Writer<'_>, seen: &SeenBlock<'_>) {
    let index = seen.index.unsigned_abs();
    // An opaque block that never closed has kept nothing, not even its type.
    let block_type = Quoted(seen.block.map_or("unknown", |block| block.block_type().as_str()));
    emit!(out, r#"{"type":"block-start","index":"#, index, r#","blockType":"#, block_type, "}\n");
    let Some(block) = seen.block else { return };
    if seen.closed {
        emit!(out, r#"{"type":"block-end","index":"#, index, r#","block":"#);
        match block {
            Block::Opaque(opaque) => emit!(out, Json(opaque.json())),
            _ => {
                emit!(out, r#"{"type":"#, block_type);
                content(out, &block, r#","arguments":"#);
            }
        }
        emit!(out, "}\n");
    } else {
        let delta_type = match block {
            Block::ToolCall(_) => "tool-call-delta",
            Block::Reasoning(_) => "reasoning-delta",
            _ => "text-delta",
        };
        emit!(out, r#"{"type":""#, delta_type, r#"","index":"#, index);
        content(out, &block, r#","argumentsDelta":"#);
        emit!(out, "\n");
    }
}

/// The last members of a whole block or of a delta.
fn content(out: &mut Writer<'_>, block: &Block<'_>, arguments_key: &'static str) {
    let [id, name, body] = block.parts().map(Quoted);
    match block {
        Block::ToolCall(_) => emit!(out, r#","id":"#, id, r#","name":"#, name, arguments_key),
        _ => emit!(out, r#","text":"#),
    }
    emit!(out, body, Optional("namespace", block.namespace().map(Quoted)), "}");
}
