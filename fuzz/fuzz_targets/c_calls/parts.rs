//! The decoder and the checker in C, each beside its twin in Rust.

use chunkfold::*;
use chunkfold_ffi::*;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

use crate::caller::*;

pub struct DecoderPair {
    config: chunkfold_config,
    handle: Handle<chunkfold_decoder>,
    twin: Decoder<Growing>,
    has_given_up: bool,
}

impl DecoderPair {
    pub unsafe fn new(config: chunkfold_config, format: Format) -> Self {
        let handle = Handle::new(&config, chunkfold_decoder_size, chunkfold_decoder_init);
        let twin = Decoder::new(format, Growing::new(config.max_scratch, 0));
        Self { config, handle, twin, has_given_up: false }
    }

    pub unsafe fn call(&mut self, calls: &mut Unstructured<'_>, rest: &mut &[u8]) -> Result<()> {
        let (at, twin) = (self.handle.at, &mut self.twin);
        let (status, ()) = match calls.int_in_range(0..=23)? {
            0 => {
                self.has_given_up = false;
                (chunkfold_decoder_reset(at), twin.reset())
            }
            1 => (chunkfold_decoder_cancel(at), twin.cancel()),
            2 => (chunkfold_decoder_end(at), twin.end()),
            3 => (
                chunkfold_decoder_set_keep(at, CHUNKFOLD_KEEP_NOTHING),
                twin.set_keep(Keep::NOTHING),
            ),
            4 => (CHUNKFOLD_OK, self.handle.relocate()),
            5 => {
                let config =
                    chunkfold_config { max_scratch: self.config.max_scratch + 300, ..self.config };
                let mut larger = Self::new(config, twin.format());
                larger.twin.resume_from(twin).unwrap();
                larger.has_given_up = self.has_given_up;
                (chunkfold_decoder_resume_from(larger.handle.at, at), *self = larger)
            }
            most => (CHUNKFOLD_OK, self.decode(rest, (most - 6) * 30)),
        };
        assert_eq!(status, CHUNKFOLD_OK);
        Ok(())
    }

    unsafe fn decode(&mut self, rest: &mut &[u8], most: usize) {
        let (piece, mut taken, mut chunk) = (rest[..rest.len().min(most)].to_vec(), 0, blank());
        let bytes = piece.as_ptr().cast();
        let status =
            chunkfold_decoder_decode(self.handle.at, bytes, piece.len(), &mut taken, &mut chunk);
        let (wanted_taken, decoded) = self.twin.decode(&piece);
        let wanted = match decoded {
            Decoded::Chunk(wanted) => Ok(wanted),
            Decoded::Unreadable(failure) if !std::mem::replace(&mut self.has_given_up, true) => {
                Ok(Chunk::finish(Finish::error(failure)))
            }
            Decoded::NeedsInput => Err(CHUNKFOLD_NEEDS_INPUT),
            Decoded::Full => Err(CHUNKFOLD_FULL_SCRATCH),
            _ => Err(CHUNKFOLD_ENDED),
        };
        assert_eq!((status, taken), (wanted.err().unwrap_or(CHUNKFOLD_OK), wanted_taken));
        if let Ok(wanted) = wanted {
            assert_same_chunk(&chunk, &wanted);
        }
        *rest = &rest[taken..];
    }
}

pub struct CheckerPair {
    pub handle: Handle<chunkfold_checker>,
    twin: Checker<Growing>,
}

impl CheckerPair {
    pub unsafe fn new(config: chunkfold_config) -> Self {
        let handle = Handle::new(&config, chunkfold_checker_size, chunkfold_checker_init);
        Self { handle, twin: Checker::new(Growing::new(0, config.max_blocks)) }
    }

    pub unsafe fn push(&mut self, chunk: Chunk<'_>) {
        let at = self.handle.at;
        let wanted = self.twin.push(&as_c_says_it(chunk));
        let status = with_chunk(chunk, |chunk| chunkfold_checker_push(at, &chunk));
        assert_eq!(
            status,
            wanted.as_ref().map_or_else(|&limit| status_of(limit), |_| CHUNKFOLD_OK)
        );
        let mut found: chunkfold_violation = blank();
        let rules = (0..).map_while(|position| {
            let status = chunkfold_checker_latest_violation(at, position, &mut found);
            (status == CHUNKFOLD_OK).then(|| text(found.rule))
        });
        assert!(rules.eq(wanted.into_iter().flatten().map(|it| it.rule.as_str())), "{chunk:?}");
    }
}
