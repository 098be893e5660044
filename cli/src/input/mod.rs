//! Turns a file of any format into streams of chunks.

mod body;
mod detect;
mod head;
mod limits;
mod log;
mod peek;
mod results;
mod rows;
mod sink;
mod unreadable;
mod whole;

use std::io::{self, BufRead, BufReader, Read};

use anyhow::Context;
use chunkfold::{ByteStream, Format, Growing};

pub use self::detect::Reading;
use self::head::Head;
pub use self::limits::Limits;
pub use self::results::{ToolResult, read_results};
pub use self::sink::{Flow, Sink};
use self::unreadable::Unreadable;

const READ_BYTES: usize = 64 << 10;
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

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
        if head.starts_with(ZSTD_MAGIC) {
            head = Head::new(buffered(zstd::Decoder::with_buffer(head.rewind()?)?));
        }
        let is_auto = matches!(reading, Reading::Auto | Reading::AutoOrStored);
        let reading = if is_auto { detect::reading(&mut head, reading) } else { Ok(reading) };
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

    /// The file's one reply, which may be a stored one or a message.
    pub fn assemble(mut self, limits: Limits) -> anyhow::Result<ByteStream<Growing, Growing>> {
        let format = self.format.context("is a log, which may hold many replies; give one")?;
        whole::assemble(&mut self.bytes, format, limits)
    }

    /// The format and the bytes of the file's one body.
    pub fn into_body(self) -> anyhow::Result<(Format, Box<dyn BufRead + 'a>)> {
        let format = self.format.context("is a log, which may hold many replies; give one")?;
        Ok((format, self.bytes))
    }

    /// Hands every stream to `sink`. Input that cannot be read is no error: it fails its stream.
    pub fn read(mut self, limits: Limits, sink: &mut impl Sink) -> io::Result<()> {
        match self.format {
            Some(format) => body::read(&mut self.bytes, format, limits, sink),
            None => log::read(&mut self.bytes, limits, sink),
        }
    }
}

fn buffered<'a>(file: impl Read + 'a) -> Box<dyn BufRead + 'a> {
    Box::new(BufReader::with_capacity(READ_BYTES, file))
}
