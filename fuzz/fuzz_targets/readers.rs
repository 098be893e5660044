//! The command line's readers: detecting a format, zstd, logs and files of chunks.
#![no_main]

use std::io::{self, Read};

use chunkfold::{Chunk, Failure, Format};
use chunkfold_cli::input::{Flow, Input, Limits, Reading, Sink};
use chunkfold_fuzz::pieces;

/// zstd can make gigabytes of a small input.
const MOST_NOTES: usize = 10_000;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let reading = [Reading::Auto, Reading::Log, Reading::Body(Format::Chunks)][data.len() % 3];
    let splits = data.len() % 2 == 1;
    let whole = read(data, reading, splits);
    // Detecting starts again after each piece, so a long file gets longer pieces.
    let trickled = read(Trickle(pieces(data, 9.max(data.len() / 16)).collect()), reading, splits);
    // How much of a damaged zstd frame comes out depends on the reads.
    if !matches!(data, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]) {
        assert_eq!(trickled, whole);
    }
});

/// All that the readers hand on, or `None` if they do not recognise the file.
fn read(file: impl Read, reading: Reading, splits: bool) -> Option<Vec<String>> {
    let mut sink = Recorder { splits, open: false, line: 1, notes: Vec::new() };
    let limits = Limits { bytes: 1 << 16, blocks: 64 };
    let result = Input::open(file, reading).ok()?.read(limits, &mut sink);
    assert!(sink.notes.len() > MOST_NOTES || (result.is_ok() && !sink.open));
    Some(sink.notes)
}

struct Trickle<'a>(std::collections::VecDeque<&'a [u8]>);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.pop_front_if(|piece| piece.is_empty());
        self.0.front_mut().map_or(Ok(0), |piece| piece.read(buffer))
    }
}

/// Holds the readers to their order: a stream begins, has chunks, and ends, as the lines go up.
/// One that splitting makes is not announced.
struct Recorder {
    splits: bool,
    open: bool,
    line: u64,
    notes: Vec<String>,
}

impl Recorder {
    fn note(&mut self, note: String) -> io::Result<()> {
        self.notes.push(note);
        if self.notes.len() > MOST_NOTES { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }
}

impl Sink for Recorder {
    fn begin(&mut self, line: u64) -> io::Result<()> {
        assert!(!self.open && line >= 1);
        self.open = true;
        self.note("begin".into())
    }

    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow> {
        assert!(self.open || self.splits);
        self.open = true;
        self.note(format!("{chunk:?}")).map(|()| Flow::More)
    }

    fn place(&mut self, line: u64) -> io::Result<()> {
        assert!(line >= self.line);
        self.line = line;
        self.note(format!("line {line}"))
    }

    fn end(&mut self, unreadable: Option<Failure<'_>>, line: u64) -> io::Result<()> {
        assert!(
            (self.open || self.splits) && line >= self.line,
            "line {line} after {:?}",
            self.notes
        );
        self.open = false;
        self.note(format!("end {:?}", unreadable.map(|failure| failure.validate().unwrap())))
    }

    fn splits(&self) -> bool {
        self.splits
    }
}
