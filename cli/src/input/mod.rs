//! Turns a file of any format into streams of chunks.

mod body;
mod detect;
mod head;
mod log;
mod peek;
mod rows;

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::Context;
use chunkfold::{Chunk, Code, Decoder, Failure, Format, Growing};

use self::head::Head;

const READ_BYTES: usize = 64 << 10;
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const BOM: &[u8] = "\u{feff}".as_bytes();

/// How to read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// In the format that its first events show.
    Auto,
    /// As a DeepSeek Harness log.
    Log,
    /// As chunk JSON, or as a provider's body.
    Body(Format),
}

/// What one stream may hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: usize,
    pub blocks: usize,
}

impl Limits {
    pub const DEFAULT: Self =
        Self { bytes: Growing::DEFAULT_MAX_BYTES, blocks: Growing::DEFAULT_MAX_BLOCKS };

    pub fn storage(self) -> Growing {
        Growing::new(self.bytes, self.blocks)
    }

    fn decoder(self, format: Format) -> Decoder<Growing> {
        Decoder::new(format, Growing::new(self.event_bytes(), 0))
    }

    /// The most that one event or row may take while it is read: all the content, each byte of it
    /// spelled as `\u0000`, and a megabyte of whatever surrounds it.
    fn event_bytes(self) -> usize {
        self.bytes.saturating_mul(6).saturating_add(1 << 20)
    }
}

/// Whether a sink wants the rest of the current stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    More,
    Enough,
}

/// Takes a file's streams, one after another. Its errors are those of writing a report.
pub trait Sink {
    /// Begins a stream, other than one that [`splits`](Self::splits) asked for.
    fn begin(&mut self, _line: u64) -> io::Result<()> {
        Ok(())
    }

    /// Takes the stream's next chunk.
    fn chunk(&mut self, chunk: &Chunk<'_>) -> io::Result<Flow>;

    /// Gives the line of the chunk just taken, which a decoder cannot tell while it lends a chunk.
    fn place(&mut self, _line: u64) -> io::Result<()> {
        Ok(())
    }

    /// Ends the stream. `unreadable` says why the rest of it could not be read.
    fn end(&mut self, unreadable: Option<Failure<'_>>, line: u64) -> io::Result<()>;

    /// The reader is about to wait for input, so what has come should be shown.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Whether a finish ends the stream, so that what follows it is a new one.
    fn splits(&self) -> bool {
        false
    }
}

/// An open file whose format is known.
pub struct Input<'a> {
    bytes: Box<dyn BufRead + 'a>,
    /// A log has none.
    format: Option<Format>,
    /// Whether `auto` found the file empty, and so could only guess that it is a provider's body.
    pub is_blank: bool,
}

impl<'a> Input<'a> {
    /// Reads no more of `file` than it takes to know the format. Any format may be in zstd.
    pub fn open(file: impl Read + 'a, reading: Reading) -> anyhow::Result<Self> {
        let mut head = Head::new(buffered(file));
        if head.take_prefix(ZSTD_MAGIC) {
            head = Head::new(buffered(zstd::Decoder::with_buffer(head.rewind()?)?));
        }
        let is_auto = reading == Reading::Auto;
        let reading = if is_auto { detect::reading(&mut head) } else { Ok(reading) };
        let is_blank = is_auto && head.saw_only_blanks();
        let bytes = Box::new(head.rewind().context("cannot be read")?);
        let format = if let Reading::Body(format) = reading? { Some(format) } else { None };
        Ok(Self { bytes, format, is_blank })
    }

    /// Bytes that are known to be in this format, and not compressed.
    pub fn plain(bytes: &'a [u8], format: Format) -> Self {
        Self { bytes: Box::new(bytes), format: Some(format), is_blank: false }
    }

    /// Whether the file is a log, which holds any number of streams.
    pub fn is_log(&self) -> bool {
        self.format.is_none()
    }

    /// Hands every stream to `sink`. Input that cannot be read is no error: it fails its stream.
    pub fn read(mut self, limits: Limits, sink: &mut impl Sink) -> io::Result<()> {
        match self.format {
            Some(format) => body::read(&mut self.bytes, format, limits, sink),
            None => log::read(&mut self.bytes, limits, sink),
        }
    }
}

/// A failure's code and message.
struct Unreadable(Code<'static>, String);

impl Unreadable {
    fn malformed(line: u64, why: impl Display) -> Self {
        Self(Code::MALFORMED_RESPONSE, format!("line {line}: {why}"))
    }

    fn failure(&self) -> Failure<'_> {
        Failure::unchecked(self.0, &self.1)
    }
}

impl From<Failure<'_>> for Unreadable {
    fn from(failure: Failure<'_>) -> Self {
        let over_limit = failure.code == Code::LIMIT_EXCEEDED;
        let code = if over_limit { Code::LIMIT_EXCEEDED } else { Code::MALFORMED_RESPONSE };
        Self(code, failure.message.to_owned())
    }
}

fn buffered<'a>(file: impl Read + 'a) -> Box<dyn BufRead + 'a> {
    Box::new(BufReader::with_capacity(READ_BYTES, file))
}
