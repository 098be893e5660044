//! The decoder alone.

use core::ffi::c_void;

use chunkfold::{Chunk, Decoded, Decoder, Finish, Format};

use crate::handle::{self, State, chunkfold_config};
use crate::status::*;
use crate::stream::MISUSE;
use crate::trailing::TrailingScratch;
use crate::types::*;

/// Turns a response's bytes into chunks, and keeps no text. It uses `format` and `max_scratch`.
/// Keeping nothing, it is a meter: usage and finish for any stream in `CHUNKFOLD_METER_BYTES`.
pub struct chunkfold_decoder {
    pub(crate) decoder: Decoder<TrailingScratch>,
    nested: Nested,
}

impl State for chunkfold_decoder {
    const MAGIC: u64 = u64::from_le_bytes(*b"\xc7chkfDEC");

    #[inline(always)]
    fn blank() -> Self {
        Self { decoder: Decoder::new(Format::Chunks, TrailingScratch::new()), nested: Nested::NONE }
    }

    fn room(config: &chunkfold_config) -> (usize, [usize; 2]) {
        (0, [0, config.max_scratch])
    }

    unsafe fn set_up(&mut self, config: &chunkfold_config, address: usize) -> Result {
        self.decoder.set_format(format_of(config.format)?.ok_or(CHUNKFOLD_ERR_FORMAT)?);
        // SAFETY: passed on to the caller.
        unsafe { self.decoder.buffer().place_bytes(address, config.max_scratch) };
        Ok(())
    }

    fn spoil(&mut self) {
        self.decoder.fail(&MISUSE);
    }
}

/// Gives the bytes of memory that a decoder needs. The number may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_size(
    config: *const chunkfold_config,
    size: *mut usize,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::size::<chunkfold_decoder>(config, size) }
}

/// Makes a decoder in `memory`, which stays the caller's to free. `version` is `CHUNKFOLD_VERSION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_init(
    memory: *mut c_void,
    memory_len: usize,
    version: u32,
    config: *const chunkfold_config,
    decoder: *mut *mut chunkfold_decoder,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe { handle::init(memory, memory_len, version, config, decoder) })
}

/// Starts a new body with the same format and choice of what to keep. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_reset(
    decoder: *mut chunkfold_decoder,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::tell(decoder, |this| {
            this.decoder.reset();
            this.decoder.buffer().has_given_up.set(false);
        })
    }
}

/// Makes `decoder` a copy of `from`, settings included, to go on with more scratch. It ends the
/// views of `decoder`. `from` is unchanged, and the caller may then free it. If `decoder` is too
/// small, nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_resume_from(
    decoder: *mut chunkfold_decoder,
    from: *const chunkfold_decoder,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    status(unsafe {
        handle::copy(decoder, from, |this, from| {
            this.decoder.resume_from(&from.decoder).map_err(full)?;
            this.decoder.buffer().has_given_up.set(from.decoder.buffer().has_given_up.get());
            Ok(())
        })
    })
}

/// Chooses what is kept of a provider's reply. Call it before any bytes. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_set_keep(
    decoder: *mut chunkfold_decoder,
    keep: chunkfold_keep,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::change(decoder, |this, _| keep_of(keep).map(|keep| this.decoder.set_keep(keep)))
    }
}

/// As `chunkfold_decoder_set_keep`, which does nothing once bytes have come. This one then
/// gives `CHUNKFOLD_NONE`. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_try_set_keep(
    decoder: *mut chunkfold_decoder,
    keep: chunkfold_keep,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::change(decoder, |this, _| in_time(this.decoder.try_set_keep(keep_of(keep)?))) }
}

/// If `reads_on` is not 0, a meter reads on after damage or an error event, for the usage that
/// follows. Its finish is then the first failure, and comes only at the terminal marker or the end
/// of input. Call it before any bytes. It ends all views. Needs the feature `salvage`.
#[cfg(feature = "salvage")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_read_past_damage(
    decoder: *mut chunkfold_decoder,
    reads_on: u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(decoder, |this| this.decoder.read_past_damage(reads_on != 0)) }
}

/// Gives what the host knows of the HTTP response, which is copied. Call it before any bytes.
/// An error status makes the finish an error, classified with the body. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_set_response(
    decoder: *mut chunkfold_decoder,
    response: *const chunkfold_response,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(decoder, |this, args| {
            args.read(response)?.get(&args).map(|response| this.decoder.set_response(&response))
        })
    }
}

/// Takes bytes until it has a chunk, and gives it. It ends all views, and the chunk's views last
/// until the decoder next changes. Chunk JSON that cannot be read gives an error finish.
///
/// `taken` is written on every status but a mistake. Call again with the rest, even if that is
/// nothing, until `CHUNKFOLD_NEEDS_INPUT` or `CHUNKFOLD_ENDED`. After `CHUNKFOLD_FULL_SCRATCH`,
/// move to a larger decoder, or give up with `chunkfold_decoder_end`: the finish is then
/// `LIMIT_EXCEEDED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_decode(
    decoder: *mut chunkfold_decoder,
    bytes: *const c_void,
    len: usize,
    taken: *mut usize,
    chunk: *mut chunkfold_chunk,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(decoder, |this, args| {
            let bytes = args.slice(bytes.cast(), len)?;
            let (taken, out) = (args.out(taken)?, args.out_struct(chunk)?);
            let has_given_up = this.decoder.buffer().has_given_up.get();
            let (count, decoded) = this.decoder.decode(bytes);
            taken.put(count);
            let gives_up = matches!(decoded, Decoded::Unreadable(_));
            let chunk = match decoded {
                Decoded::Chunk(chunk) => chunk,
                Decoded::Unreadable(failure) if !has_given_up => {
                    Chunk::finish(Finish::error(failure))
                }
                Decoded::NeedsInput => return Err(CHUNKFOLD_NEEDS_INPUT),
                Decoded::Full => return Err(CHUNKFOLD_FULL_SCRATCH),
                _ => return Err(CHUNKFOLD_ENDED),
            };
            out.put(chunkfold_chunk::of(&chunk, &mut this.nested, out.size()));
            this.decoder.buffer().has_given_up.set(gives_up);
            Ok(())
        })
    }
}

/// As `chunkfold_stream_end_message`. Decode with no bytes for any last chunks. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_end_message(
    decoder: *mut chunkfold_decoder,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(decoder, |this| this.decoder.end_message()) }
}

/// Marks the end of the body. Decode with no bytes for the last chunks. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_end(
    decoder: *mut chunkfold_decoder,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(decoder, |this| this.decoder.end()) }
}

/// Ends the body because the host no longer wants the reply. Decode with no bytes for the last
/// chunks. It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_cancel(
    decoder: *mut chunkfold_decoder,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe { handle::tell(decoder, |this| this.decoder.cancel()) }
}

/// Ends the body with a copy of the host's own failure. An invalid one gives
/// `CHUNKFOLD_ERR_FIELD`, and the finish is `INVARIANT`. Decode with no bytes for the last chunks.
/// It ends all views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_fail(
    decoder: *mut chunkfold_decoder,
    failure: *const chunkfold_failure,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::give(decoder, |this, args| {
            args.read(failure)?.get_valid(&args).map(|failure| this.decoder.fail(&failure))
        })
    }
}

/// Gives the usage so far, or `CHUNKFOLD_NONE`. It holds no view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_usage(
    decoder: *const chunkfold_decoder,
    usage: *mut chunkfold_usage,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(decoder, |this, args| args.out_struct(usage)?.offer(this.decoder.usage()))
    }
}

/// Gives the reply's id and model, each empty until an event has given it. A meter keeps none of
/// over 94 bytes. The views last until the decoder next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_identity(
    decoder: *const chunkfold_decoder,
    id: *mut chunkfold_str,
    model: *mut chunkfold_str,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(decoder, |this, args| {
            let (id, model) = (args.out(id)?, args.out(model)?);
            id.put(this.decoder.id().unwrap_or_default().into());
            model.put(this.decoder.model().unwrap_or_default().into());
            Ok(())
        })
    }
}

/// Gives the line that the decoder is on, from 1, and whether the provider's terminal marker has
/// come. It holds no view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_decoder_position(
    decoder: *const chunkfold_decoder,
    line: *mut u64,
    marker_seen: *mut u8,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        handle::read(decoder, |this, args| {
            let (line, marker_seen) = (args.out(line)?, args.out(marker_seen)?);
            line.put(this.decoder.line());
            marker_seen.put(this.decoder.marker_seen().into());
            Ok(())
        })
    }
}
