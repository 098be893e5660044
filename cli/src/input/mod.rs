//! Turns a file of any format into streams of chunks.

mod body;
mod detect;
pub mod file;
mod head;
mod http;
mod limits;
mod log;
mod peek;
mod results;
mod rows;
mod sink;
mod unreadable;
mod verbose;
mod whole;

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, ensure};
use chunkfold::{Decoder, Format, Growing};

pub use self::detect::Reading;
use self::head::Head;
pub use self::http::Headers;
pub use self::limits::Limits;
pub use self::results::{ToolResult, read_results};
pub use self::sink::{Flow, HeapStream, Sink, StreamSink};
use self::unreadable::Unreadable;
use self::verbose::WithoutNotes;
use self::whole::Whole;

const READ_BYTES: usize = 64 << 10;
const IS_LOG: &str = "is a log, which may hold many replies; give one";

/// An open file whose format is known.
pub struct Input<'a> {
    bytes: Box<dyn BufRead + 'a>,
    /// A log has none.
    format: Option<Format>,
    headers: Option<Headers>,
    /// Whether `auto` found the file empty, and so could only guess that it is a provider's body.
    pub is_blank: bool,
}

impl<'a> Input<'a> {
    /// Reads no more of `file` than it takes to know the format. Any format may be in zstd.
    pub fn open(file: impl Read + 'a, reading: Reading) -> anyhow::Result<Self> {
        let (headers, mut head) = unwrap(file)?;
        ensure!(
            !detect::is_har(&mut head),
            "is a HAR file, a browser's record of many requests; \
             give one entry's response.content.text instead"
        );
        let is_auto = matches!(reading, Reading::Auto | Reading::AutoOrStored);
        let is_error = headers.as_ref().is_some_and(Headers::is_error);
        let reading =
            if is_auto { detect::reading(&mut head, reading, is_error) } else { Ok(reading) };
        let is_blank = is_auto && !is_error && head.saw_only_blanks();
        // Blank lines stand in for the headers, so that each line keeps its number. Binary frames
        // have no lines, and are known by their first byte.
        let has_lines = !(head.starts_with(&[0]) || head.starts_with(&[1]));
        let lines = headers.as_ref().filter(|_| has_lines).map_or(0, |headers| headers.lines);
        let blanks = io::repeat(b'\n').take(lines);
        let bytes =
            Box::new(BufReader::new(blanks).chain(head.rewind().context("cannot be read")?));
        let format = if let Reading::Body(format) = reading? { Some(format) } else { None };
        Ok(Self { bytes, format, headers, is_blank })
    }

    /// Bytes that are known to be in this format, and not compressed.
    pub fn plain(bytes: &'a [u8], format: Format) -> Self {
        Self { bytes: Box::new(bytes), format: Some(format), headers: None, is_blank: false }
    }

    /// A log, which holds any number of streams, has none.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// The file's one reply, which may be a stored one or a message, as `stream` reads it.
    pub fn into_reply(mut self, limits: Limits, stream: HeapStream) -> anyhow::Result<HeapStream> {
        let format = self.format.context(IS_LOG)?;
        let mut whole = Whole(stream);
        if format == Format::Chunks && !self.headers.as_ref().is_some_and(Headers::is_error) {
            // A limit fails the outcome too.
            let _ = whole.0.load(&file::read_all(&mut self.bytes, limits.into())?);
        } else {
            self.assemble(limits, &mut whole)?;
        }
        Ok(whole.0)
    }

    /// The format, the headers and the bytes of the file's one body.
    pub fn into_body(self) -> anyhow::Result<(Format, Option<Headers>, Box<dyn BufRead + 'a>)> {
        let format = self.format.context(IS_LOG)?;
        Ok((format, self.headers, self.bytes))
    }

    /// Like [`read`](Self::read), but a provider's body is decoded by the sink's own stream.
    pub fn assemble(mut self, limits: Limits, sink: &mut impl StreamSink) -> io::Result<()> {
        let Some(dialect) = self.format.filter(|&format| format != Format::Chunks) else {
            sink.stream().set_format(Format::Chunks);
            return self.read(limits, sink);
        };
        sink.stream().set_format(dialect);
        self.headers.iter().for_each(|headers| sink.stream().set_response(&headers.response()));
        body::assemble(&mut self.bytes, sink)
    }

    /// Hands every stream to `sink`. Input that cannot be read is no error: it fails its stream.
    pub fn read(self, limits: Limits, sink: &mut impl Sink) -> io::Result<()> {
        self.read_with(&mut limits.decoder(), limits, sink)
    }

    /// As [`read`](Self::read), with the settings of this decoder for a body.
    pub fn read_with(
        mut self,
        decoder: &mut Decoder<Growing>,
        limits: Limits,
        sink: &mut impl Sink,
    ) -> io::Result<()> {
        let Some(format) = self.format else { return log::read(&mut self.bytes, limits, sink) };
        decoder.reset();
        decoder.set_format(format);
        self.headers.iter().for_each(|headers| decoder.set_response(&headers.response()));
        body::read(&mut self.bytes, decoder, sink)
    }
}

/// A file's body, and its headers if it was saved with them.
pub fn split<'a>(file: impl Read + 'a) -> anyhow::Result<(Option<Headers>, impl Read + 'a)> {
    let (headers, head) = unwrap(file)?;
    Ok((headers, head.rewind().context("cannot be read")?))
}

type Body<'a> = Head<Box<dyn BufRead + 'a>>;

fn unwrap<'a>(file: impl Read + 'a) -> anyhow::Result<(Option<Headers>, Body<'a>)> {
    let mut head = Head::new(buffered(file));
    if is_zstd(&mut head) {
        head = Head::new(buffered(zstd::Decoder::with_buffer(head.rewind()?)?));
    }
    let headers = Headers::take(&mut head)?;
    if let Some(headers) = headers.as_ref().filter(|headers| headers.is_verbose) {
        head = Head::new(Box::new(WithoutNotes::new(head.rewind()?, !headers.is_error())));
    }
    Ok((headers, head))
}

/// The first frame may be a skippable one, as pzstd writes (RFC 8878, section 3.1.2).
fn is_zstd(head: &mut Body<'_>) -> bool {
    head.starts_with(b"\x28\xb5\x2f\xfd")
        || (0x50..=0x5f).any(|first| head.starts_with(&[first, 0x2a, 0x4d, 0x18]))
}

fn buffered<'a>(file: impl Read + 'a) -> Box<dyn BufRead + 'a> {
    Box::new(BufReader::with_capacity(READ_BYTES, file))
}
