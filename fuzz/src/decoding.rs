//! What holds of every decoder, whatever its format.

use chunkfold::*;

use crate::{assert_runnable_calls_are_safe, pieces};

/// A scratch that no input of a fuzzer's fills.
pub const AMPLE: usize = 1 << 26;

/// How a decoder is set up, and what it is fed.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub format: Format,
    pub keep: Keep,
    pub status: u16,
    pub body: &'a [u8],
    pub largest_piece: usize,
    pub scratch: usize,
    /// Whether a full scratch is replaced by a larger one. If not, the host gives up.
    pub resumes: bool,
    /// How the host ends the input.
    pub end: fn(&mut Decoder<Growing>),
}

impl<'a> Run<'a> {
    pub fn new(format: Format, body: &'a [u8]) -> Self {
        let (keep, largest_piece, scratch) = (Keep::ALL, usize::MAX, AMPLE);
        Self {
            format,
            keep,
            status: 0,
            body,
            largest_piece,
            scratch,
            resumes: true,
            end: Decoder::end,
        }
    }

    /// Visits the chunks. Gives the code under which the rest could not be read, if it could not.
    pub fn decode(mut self, mut visit: impl FnMut(&Chunk<'_>)) -> Option<String> {
        let mut decoder = Decoder::new(self.format, Growing::new(self.scratch, 0));
        decoder.set_keep(self.keep);
        decoder.set_response(&chunkfold::Response::new(self.status));
        let mut pieces = pieces(self.body, self.largest_piece);
        let (mut piece, mut ended, mut gave_up) = (&[][..], false, false);
        loop {
            let (taken, decoded) = decoder.decode(piece);
            piece = &piece[taken..];
            match decoded {
                Decoded::Chunk(chunk) => visit(&chunk),
                Decoded::NeedsInput => {
                    assert!(piece.is_empty() && !ended, "the decoder makes no progress");
                    piece = pieces.next().unwrap_or_default();
                    if piece.is_empty() {
                        (self.end)(&mut decoder);
                        ended = true;
                    }
                }
                Decoded::Full if self.resumes => {
                    assert!(self.scratch < AMPLE, "no scratch is large enough");
                    self.scratch += 7 + self.scratch / 4;
                    let mut larger = Decoder::new(self.format, Growing::new(self.scratch, 0));
                    larger.resume_from(&decoder).unwrap();
                    decoder = larger;
                }
                Decoded::Full => {
                    assert!(!gave_up, "giving up needs room");
                    decoder.end();
                    (piece, ended, gave_up) = (&[], true, true);
                }
                Decoded::Unreadable(failure) => {
                    return Some(failure.validate().unwrap().code.to_string());
                }
                Decoded::Done => return None,
                other => panic!("{other:?}"),
            }
        }
    }

    /// All that the decoder gives, as text to compare.
    pub fn trace(self) -> Vec<String> {
        let mut trace = Vec::new();
        let unreadable = self.decode(|chunk| trace.push(format!("{chunk:?}")));
        trace.extend(unreadable);
        trace
    }

    /// A byte at a time gives the same chunks.
    pub fn assert_single_bytes_give_the_same(self) {
        assert_eq!(Self { largest_piece: 1, ..self }.trace(), self.trace());
    }

    /// So do short pieces, into a scratch that starts small.
    pub fn assert_a_growing_scratch_gives_the_same(self) {
        let small = Self { largest_piece: 40, scratch: self.body.len() % 64, ..self };
        assert_eq!(small.trace(), self.trace());
    }

    /// Feeds a [`ByteStream`] that starts with this much content, and this scratch.
    pub fn feed(mut self, mut bytes: usize) -> ByteStream<Growing, Growing> {
        let mut blocks = bytes / 16;
        let new = |bytes, blocks, scratch| {
            ByteStream::new(self.format, Growing::new(bytes, blocks), Growing::new(scratch, 0))
        };
        let mut stream = new(bytes, blocks, self.scratch);
        stream.set_keep(self.keep);
        stream.set_response(&chunkfold::Response::new(self.status));
        for mut piece in pieces(self.body, self.largest_piece).chain([&[][..]]) {
            if piece.is_empty() {
                stream.end_input();
            }
            while let Err(stalled) = stream.feed(piece) {
                assert_eq!(stream.outcome().failure().unwrap().code, Code::LIMIT_EXCEEDED);
                if !self.resumes {
                    break;
                }
                let room = match stalled.limit {
                    Limit::Bytes => &mut bytes,
                    Limit::Blocks => &mut blocks,
                    Limit::Scratch => &mut self.scratch,
                    other => panic!("{other}"),
                };
                assert!(*room < AMPLE, "no room is large enough");
                *room += 3 + *room / 2;
                let mut larger = new(bytes, blocks, self.scratch);
                larger.resume_from(&stream).unwrap();
                (stream, piece) = (larger, &piece[stalled.taken..]);
            }
        }
        stream.end();
        assert_runnable_calls_are_safe(&stream);
        stream
    }

    /// Small memory gives the same reply if the host enlarges it, and else no other success.
    pub fn assert_limits_lose_nothing_in_silence(self) {
        let wanted = Summary::of(&self.feed(AMPLE));
        let len = self.body.len();
        let small = Self { largest_piece: 90, scratch: len * 7 % 1500, ..self };
        let resumed = Summary::of(&small.feed(len % 200));
        let ignored = Summary::of(&Self { resumes: false, ..small }.feed(len % 200));
        // Chunk JSON that fails may owe a U+FFFD at its very end, which is dropped if it has no room.
        let may_owe = self.format == Format::Chunks && wanted.in_full.contains('\u{fffd}');
        if may_owe && wanted.outcome.0 == "failed" {
            assert_eq!([resumed.outcome.0, ignored.outcome.0], ["failed"; 2]);
        } else {
            assert_eq!(resumed, wanted);
            assert!(ignored.hit_a_limit() || ignored == wanted, "{ignored:?}, not {wanted:?}");
        }
    }
}

/// What a host can read of a stream, owned, to compare.
#[derive(Debug, PartialEq)]
pub struct Summary {
    /// The name, and any code.
    pub outcome: (&'static str, Option<String>),
    pub usage: Option<Usage>,
    pub blocks: usize,
    pub in_full: String,
}

impl Summary {
    pub fn of(stream: &Stream<Growing>) -> Self {
        let (outcome, reply) = (stream.outcome(), stream.reply());
        Self {
            outcome: (outcome.name(), outcome.failure().map(|failure| failure.code.to_string())),
            usage: reply.usage(),
            blocks: reply.seen_count(),
            in_full: format!("{outcome:?} {reply:?}"),
        }
    }

    pub fn hit_a_limit(&self) -> bool {
        self.outcome.1.as_deref() == Some(Code::LIMIT_EXCEEDED.as_str())
    }
}
