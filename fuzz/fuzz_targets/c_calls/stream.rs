//! A stream in C, beside its twin in Rust.

use std::ptr::{null, null_mut};

use chunkfold::*;
use chunkfold_ffi::*;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

use crate::caller::*;

const MISUSE: Failure<'_> = Failure::unchecked(Code::INVARIANT, "misuse");
const OUTCOMES: [&str; 6] =
    ["completed", "tool-calls", "truncated", "interrupted", "failed", "other"];

pub struct Pair {
    config: chunkfold_config,
    handle: Handle<chunkfold_stream>,
    twin: ByteStream<Growing, Growing>,
}

impl Pair {
    pub unsafe fn new(config: chunkfold_config, format: Format) -> Self {
        let handle = Handle::new(&config, chunkfold_stream_size, chunkfold_stream_init);
        let storage = Growing::new(config.max_bytes, config.max_blocks);
        Self {
            config,
            handle,
            twin: ByteStream::new(format, storage, Growing::new(config.max_scratch, 0)),
        }
    }

    pub unsafe fn feed(&mut self, calls: &mut Unstructured<'_>, rest: &mut &[u8]) -> Result<()> {
        let piece = rest[..rest.len().min(*calls.choose(&[200, 0, 1, 50, 2000])?)].to_vec();
        let (at, bytes, mut taken) = (self.handle.at, piece.as_ptr().cast(), usize::MAX);
        let (status, wanted) = if calls.arbitrary()? {
            let mut chunk = blank();
            let status = chunkfold_stream_step(at, bytes, piece.len(), &mut taken, &mut chunk);
            let wanted = match self.twin.step(&piece).1 {
                Step::Chunk { chunk: wanted, reply, .. } => {
                    assert_same_chunk(&chunk, &reply.complete(wanted));
                    CHUNKFOLD_OK
                }
                Step::NeedsInput => CHUNKFOLD_NEEDS_INPUT,
                Step::Full(limit) => status_of(limit),
                _ => CHUNKFOLD_ENDED,
            };
            (status, wanted)
        } else {
            let wanted =
                self.twin.feed(&piece).map_or_else(|it| status_of(it.limit), |()| CHUNKFOLD_OK);
            (chunkfold_stream_feed(at, bytes, piece.len(), &mut taken), wanted)
        };
        assert!(status == wanted && taken <= piece.len(), "{status}, not {wanted}");
        *rest = &rest[taken..];
        Ok(())
    }

    pub unsafe fn push(&mut self, calls: &mut Unstructured<'_>, chunk: Chunk<'_>) -> Result<()> {
        let wanted = match self.twin.push(&as_c_says_it(chunk)) {
            Ok(_) => CHUNKFOLD_OK,
            Err(Refused::Full(limit)) => status_of(limit),
            Err(_) => CHUNKFOLD_ENDED,
        };
        let (at, typed) = (self.handle.at, calls.arbitrary::<bool>()?);
        let status =
            with_chunk(chunk, |it| match (it.chunk_type, it.low_surrogate | it.high_surrogate) {
                (CHUNKFOLD_CHUNK_TEXT_DELTA, 0) if typed => {
                    chunkfold_stream_push_text_delta(at, it.index, it.text)
                }
                (CHUNKFOLD_CHUNK_TOOL_CALL_DELTA, 0) if typed => {
                    chunkfold_stream_push_tool_call_delta(at, it.index, it.id, it.name, it.text)
                }
                _ => chunkfold_stream_push(at, &it),
            });
        assert_eq!(status, wanted, "{chunk:?}");
        Ok(())
    }

    pub unsafe fn manage(&mut self, calls: &mut Unstructured<'_>) -> Result<()> {
        let (at, twin) = (self.handle.at, &mut self.twin);
        let dropped = Failure::unchecked(Code::TRANSPORT, "dropped");
        let (status, ()) = match calls.int_in_range(0..=15)? {
            0 => (chunkfold_stream_reset(at), twin.reset()),
            1 => (chunkfold_stream_cancel(at), twin.cancel()),
            2 => (chunkfold_stream_fail(at, &failure(dropped)), twin.fail(&dropped)),
            3 => (chunkfold_stream_end_input(at), twin.end_input()),
            4 => (CHUNKFOLD_OK, self.end()),
            5 => (
                chunkfold_stream_set_guard(at, CHUNKFOLD_GUARD_ENFORCE),
                twin.set_guard(Guard::Enforce),
            ),
            6 => (chunkfold_stream_set_keep(at, CHUNKFOLD_KEEP_CALLS), twin.set_keep(Keep::CALLS)),
            7 => {
                let response = chunkfold_response { status: 503, ..blank() };
                (
                    chunkfold_stream_set_response(at, &response),
                    twin.set_response(&chunkfold::Response::new(503)),
                )
            }
            8..=10 => (CHUNKFOLD_OK, self.handle.relocate()),
            _ => return self.resize(calls),
        };
        assert_eq!(status, CHUNKFOLD_OK);
        Ok(())
    }

    pub unsafe fn end(&mut self) {
        assert_eq!(chunkfold_stream_end(self.handle.at), CHUNKFOLD_OK);
        self.twin.end();
        self.assert_same_outcome();
    }

    /// Moves to another size, which may be too small.
    unsafe fn resize(&mut self, calls: &mut Unstructured<'_>) -> Result<()> {
        let mut config = self.config;
        for limit in [&mut config.max_bytes, &mut config.max_blocks, &mut config.max_scratch] {
            *limit = (*calls.choose(&[*limit * 2 + 9, *limit, *limit / 2])?).min(10_000);
        }
        config.max_blocks = config.max_blocks.min(64);
        let mut other = Self::new(config, self.twin.decoder().format());
        let wanted = other.twin.resume_from(&self.twin).map_or_else(status_of, |()| CHUNKFOLD_OK);
        assert_eq!(chunkfold_stream_resume_from(other.handle.at, self.handle.at), wanted);
        if wanted == CHUNKFOLD_OK {
            *self = other;
        }
        Ok(())
    }

    /// Each mistake gives its status, and one that loses input fails the stream.
    pub unsafe fn misuse(
        &mut self,
        calls: &mut Unstructured<'_>,
        other: &mut Handle<chunkfold_checker>,
    ) -> Result<()> {
        let at = self.handle.at;
        let good = chunkfold_chunk { chunk_type: CHUNKFOLD_CHUNK_TOOL_CALL_DELTA, ..blank() };
        let push = |chunk| chunkfold_stream_push(at, &chunk);
        let inside = at.cast::<i8>().add(calls.choose_index(self.handle.layout.size())?);
        let spanning = |ptr: *const i8, len| chunkfold_chunk {
            text: chunkfold_str { ptr: ptr.cast(), len },
            ..good
        };
        let (status, wanted) = match calls.int_in_range(0..=12)? {
            0 => (chunkfold_stream_push(null_mut(), &good), CHUNKFOLD_ERR_NULL),
            1 => (chunkfold_stream_push(other.at.cast(), &good), CHUNKFOLD_ERR_HANDLE),
            2 => (chunkfold_stream_end(at.byte_add(1)), CHUNKFOLD_ERR_MISALIGNED),
            3 => (chunkfold_stream_resume_from(at, at), CHUNKFOLD_ERR_OVERLAP),
            losing => {
                self.twin.fail(&MISUSE);
                match losing {
                    4 => (chunkfold_stream_push(at, null()), CHUNKFOLD_ERR_NULL),
                    5 => (
                        push(chunkfold_chunk { size: calls.int_in_range(0..=16)?, ..good }),
                        CHUNKFOLD_ERR_SIZE,
                    ),
                    6 => (
                        push(chunkfold_chunk {
                            chunk_type: calls.int_in_range(8..=u32::MAX)?,
                            ..good
                        }),
                        CHUNKFOLD_ERR_ENUM,
                    ),
                    7 => (push(chunkfold_chunk { id: view(b"\xff"), ..good }), CHUNKFOLD_ERR_UTF8),
                    8 => (push(spanning(null(), 1)), CHUNKFOLD_ERR_NULL),
                    9 => (push(spanning(c"a".as_ptr().cast(), usize::MAX)), CHUNKFOLD_ERR_SIZE),
                    10 => (push(spanning(inside, 1)), CHUNKFOLD_ERR_OVERLAP),
                    11 => (
                        chunkfold_stream_feed(at, inside.cast(), 1, null_mut()),
                        CHUNKFOLD_ERR_OVERLAP,
                    ),
                    _ => (chunkfold_stream_fail(at, &blank()), CHUNKFOLD_ERR_FIELD),
                }
            }
        };
        assert_eq!(status, wanted);
        Ok(())
    }

    pub unsafe fn assert_same_outcome(&self) {
        let (mut kind, mut failure): (_, chunkfold_failure) = (0, blank());
        assert_eq!(chunkfold_stream_outcome(self.handle.at, &mut kind, &mut failure), CHUNKFOLD_OK);
        let wanted = self.twin.outcome();
        let code = wanted.failure().map_or("", |failure| failure.code.as_str());
        assert_eq!((OUTCOMES[kind as usize - 1], text(failure.code)), (wanted.name(), code));
        text(failure.message);
    }

    pub unsafe fn read_all(&self, calls: &mut Unstructured<'_>) -> Result<()> {
        let (at, reply) = (self.handle.at, self.twin.reply());
        let (mut cursor, mut block): (_, chunkfold_block) = (0, blank());
        for wanted in reply.blocks() {
            assert_eq!(chunkfold_stream_next_block(at, &mut cursor, &mut block), CHUNKFOLD_OK);
            let body = [block.text, block.arguments, block.json].map(|it| text(it)).concat();
            assert_eq!((block.kind, [text(block.id), text(block.name), &body]), fields(wanted));
        }
        assert_eq!(chunkfold_stream_next_block(at, &mut cursor, &mut block), CHUNKFOLD_NONE);

        let (mut cursor, mut verdict): (usize, chunkfold_verdict) =
            (*calls.choose(&[0, 0, 1, usize::MAX])?, blank());
        while chunkfold_stream_next_verdict(at, &mut cursor, &mut verdict) == CHUNKFOLD_OK {
            let is_safe =
                chunkfold_fuzz::is_json_object(text(verdict.arguments)) && verdict.name.len > 0;
            assert!(if verdict.runnable == 1 {
                is_safe
            } else {
                text(verdict.answer).starts_with("Error")
            });
        }
        let (index, mut preview): (_, chunkfold_preview) = (calls.int_in_range(-1..=3)?, blank());
        let status = chunkfold_stream_preview(at, index, &mut preview);
        let closers = std::ffi::CStr::from_ptr(preview.closers.as_ptr()).to_str().unwrap();
        let shown = (status == CHUNKFOLD_OK).then(|| [text(preview.arguments), closers].concat());
        assert_eq!(shown, reply.preview(index).map(|it| it.to_string()));

        let replay = written(reply.content_len(), |to, room, len| {
            chunkfold_stream_write_replay_state(at, to, room, len)
        });
        assert_eq!(replay, reply.replay_state().map(|it| it.to_string()).ok_or(CHUNKFOLD_NONE));
        let wanted = reply.message("", Source::model("", "")).to_json().unwrap();
        let write = |to, room, len| chunkfold_stream_write_message(at, &blank(), to, room, len);
        assert_eq!(
            written(calls.choose_index(wanted.len())?, write),
            Err(CHUNKFOLD_BUFFER_TOO_SMALL)
        );
        assert_eq!(written(wanted.len(), write), Ok(wanted));
        Ok(())
    }
}
