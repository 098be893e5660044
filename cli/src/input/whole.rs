//! Reads a file's one reply to its end.

use std::io::{BufRead, Read};

use anyhow::{Context, ensure};
use chunkfold::{ByteStream, Format, Growing};

use super::http::Headers;
use super::limits::Limits;
use super::unreadable::Unreadable;

/// Input that cannot be read is no error: it fails the stream, and so does a limit.
pub(super) fn assemble(
    bytes: &mut dyn BufRead,
    format: Format,
    headers: Option<&Headers>,
    limits: Limits,
) -> anyhow::Result<ByteStream<Growing, Growing>> {
    let scratch = Growing::new(limits.event_bytes(), 0);
    let mut stream = ByteStream::new(format, limits.storage(), scratch);
    headers.iter().for_each(|headers| stream.set_response(&headers.response()));
    if format == Format::Chunks && !headers.is_some_and(Headers::is_error) {
        let _ = stream.load(&read_all(&mut *bytes, limits)?);
    }
    while !stream.is_ended() {
        match bytes.fill_buf() {
            Ok(piece) if !piece.is_empty() && stream.feed(piece).is_ok() => {
                let len = piece.len();
                bytes.consume(len);
            }
            Ok(_) => drop(stream.end()),
            Err(error) => {
                stream.fail(&Unreadable::malformed(stream.decoder().line(), error).failure());
            }
        }
    }
    Ok(stream)
}

pub(super) fn read_all(file: impl Read, limits: Limits) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), limits.event_bytes());
    file.take((most as u64).saturating_add(1)).read_to_end(&mut bytes).context("cannot be read")?;
    ensure!(bytes.len() <= most, "has more than {most} bytes; raise --max-bytes");
    Ok(bytes)
}
