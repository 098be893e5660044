//! Reads a DeepSeek Harness log, whose rows hold the chunks of many streams.
//!
//! A row's values go on to the library's reader as they were written, so that a chunk means the
//! same here as in a file of chunks.

use std::io::{self, BufRead};

use chunkfold::{Chunk, Code, Decoded, Decoder, Growing, Limit};
use serde::de::Error as _;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::rows::Rows;
use super::{Flow, Limits, Sink, Unreadable, peek};

/// The types of row that hold chunks, each with the type of the deltas that it packs.
const ROW_TYPES: [(&str, Option<&str>); 4] = [
    ("assistant/chunk", None),
    ("text-chunks", Some("text-delta")),
    ("reasoning-chunks", Some("reasoning-delta")),
    ("tool-call-chunks", Some(CALL_DELTA)),
];
const CALL_DELTA: &str = "tool-call-delta";

/// Each delta of a packed row repeats these values, so their length multiplies the work.
const MOST_NAME_BYTES: usize = 4096;

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Row<'a> {
    #[serde(rename = "type")]
    row_type: Option<String>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object as `data`")]
struct Data<'a> {
    turn: Option<f64>,
    step: Option<f64>,
    #[serde(borrow)]
    chunk: Option<&'a RawValue>,
    index: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    texts: Option<&'a RawValue>,
    args: Option<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Delta<'a> {
    #[serde(rename = "type")]
    delta_type: &'a str,
    index: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
    arguments_delta: Option<&'a RawValue>,
}

/// A turn and a step.
type Step = [Option<f64>; 2];

/// The stream that is being read.
struct Open {
    /// None for broken rows between two streams.
    step: Option<Step>,
    flow: Flow,
    unreadable: Option<Unreadable>,
    last_line: u64,
}

struct Log<'a, S> {
    sink: &'a mut S,
    decoder: Decoder<Growing>,
    open: Option<Open>,
    /// The first line of the current row.
    line: u64,
}

pub fn read(bytes: &mut dyn BufRead, limits: Limits, sink: &mut impl Sink) -> io::Result<()> {
    let mut rows = Rows::new(bytes, limits.row_bytes());
    let mut log = Log { sink, decoder: limits.decoder(), open: None, line: 1 };
    loop {
        log.sink.flush()?;
        match rows.advance() {
            Ok(Some(line)) => log.line = line,
            Ok(None) => break,
            Err(error) => {
                log.line = rows.line;
                log.spoil(Unreadable::malformed(log.line, error))?;
                break;
            }
        }
        match rows.whole_text() {
            Some(text) => log.take_row(&text)?,
            None => log.take_long_row(&rows.text, limits.row_bytes())?,
        }
    }
    log.close()
}

impl<S: Sink> Log<'_, S> {
    fn take_long_row(&mut self, start: &[u8], most: usize) -> io::Result<()> {
        let holds_chunks = |name: &str| ROW_TYPES.iter().any(|(row_type, _)| *row_type == name);
        if peek::members(start, |_, name| name.map(holds_chunks)) == Some(false) {
            return Ok(());
        }
        self.exceed("a row's bytes", most)
    }

    fn exceed(&mut self, what: &str, most: usize) -> io::Result<()> {
        let message = format!("line {}: the limit on {what} ({most}) was exceeded", self.line);
        self.spoil(Unreadable(Code::LIMIT_EXCEEDED, message))
    }

    fn take_row(&mut self, text: &str) -> io::Result<()> {
        let (delta_type, data) = match parse(text) {
            Ok(Some(row)) => row,
            Ok(None) => return Ok(()),
            Err(error) => return self.spoil(self.broken(&error)),
        };
        self.enter(Some([data.turn, data.step]))?;
        let Some(delta_type) = delta_type else {
            return self.take_chunk(data.chunk.map_or("null", RawValue::get));
        };
        let Data { index, id, name, texts, args, .. } = data;
        let is_call = delta_type == CALL_DELTA;
        let (key, pieces) = if is_call { ("args", args) } else { ("texts", texts) };
        let Some(pieces) = pieces.and_then(elements) else {
            let why = format!("the row's `{key}` must be an array");
            return self.spoil(Unreadable::malformed(self.line, why));
        };
        let (id, name) = if is_call { (id, name) } else { (None, None) };
        if [index, id, name].into_iter().flatten().any(|value| text_len(value) > MOST_NAME_BYTES) {
            return self.exceed("the bytes of an id, a name or an index", MOST_NAME_BYTES);
        }
        for piece in pieces {
            if self.open.as_ref().is_some_and(|open| open.flow == Flow::Enough) {
                break;
            }
            let piece = Some(piece?);
            let (text, arguments_delta) = if is_call { (None, piece) } else { (piece, None) };
            let delta = Delta { delta_type, index, id, name, text, arguments_delta };
            self.take_chunk(&serde_json::to_string(&delta)?)?;
        }
        Ok(())
    }

    fn take_chunk(&mut self, json: &str) -> io::Result<()> {
        let Some(open) = &mut self.open else { return Ok(()) };
        let chunk = match self.decoder.decode(json.as_bytes()) {
            (_, Decoded::Chunk(chunk)) if json.starts_with('{') => chunk,
            (_, decoded) => {
                let unreadable = unreadable_chunk(decoded, self.line);
                self.decoder.reset();
                return self.spoil(unreadable);
            }
        };
        if open.flow == Flow::More {
            open.flow = self.sink.chunk(&chunk)?;
            open.last_line = self.line;
            self.sink.place(self.line)?;
        }
        if matches!(chunk, Chunk::Finish { .. }) { self.close() } else { Ok(()) }
    }

    fn enter(&mut self, step: Option<Step>) -> io::Result<()> {
        if self.open.as_ref().is_some_and(|open| open.step == step) {
            return Ok(());
        }
        self.close()?;
        self.open = Some(Open { step, flow: Flow::More, unreadable: None, last_line: self.line });
        self.sink.begin(self.line)
    }

    /// Fails the open stream. Broken rows between two streams count as a stream of their own, as
    /// they may have held one.
    fn spoil(&mut self, unreadable: Unreadable) -> io::Result<()> {
        if self.open.is_none() {
            self.enter(None)?;
        }
        if let Some(open) = self.open.as_mut().filter(|open| open.flow == Flow::More) {
            open.flow = Flow::Enough;
            open.unreadable = Some(unreadable);
            open.last_line = self.line;
        }
        Ok(())
    }

    fn close(&mut self) -> io::Result<()> {
        let Some(open) = self.open.take() else { return Ok(()) };
        self.sink.end(open.unreadable.as_ref().map(Unreadable::failure), open.last_line)
    }

    fn broken(&self, error: &serde_json::Error) -> Unreadable {
        // The error's own place counts from the start of the row, or of one of its values.
        let error = error.to_string();
        let why = error.rsplit_once(" at line ").map_or(error.as_str(), |(why, _)| why);
        Unreadable::malformed(self.line, format_args!("the row cannot be read: {why}"))
    }
}

/// The type of the deltas that a row packs, and its data; nothing for a row that is skipped.
fn parse(text: &str) -> serde_json::Result<Option<(Option<&'static str>, Data<'_>)>> {
    let row: Row<'_> = serde_json::from_str(text)?;
    let known = ROW_TYPES.iter().find(|(name, _)| Some(*name) == row.row_type.as_deref());
    let Some(&(_, delta_type)) = known else { return Ok(None) };
    let data = row.data.ok_or_else(|| serde_json::Error::missing_field("data"))?;
    Ok(Some((delta_type, serde_json::from_str(data.get())?)))
}

/// One at a time, as a list of them could take many times the row's own bytes.
fn elements(array: &RawValue) -> Option<impl Iterator<Item = serde_json::Result<&RawValue>>> {
    let mut rest = array.get().strip_prefix('[')?.strip_suffix(']')?;
    Some(std::iter::from_fn(move || {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let value = values.next()?;
        rest = rest[values.byte_offset()..].trim_ascii_start().trim_start_matches(',');
        Some(value)
    }))
}

/// The length of a string's text, or else of the value as it is spelled.
fn text_len(value: &RawValue) -> usize {
    serde_json::from_str::<String>(value.get()).map_or(value.get().len(), |text| text.len())
}

/// Says why a row's chunk was not read, with the log's line in place of the decoder's.
fn unreadable_chunk(decoded: Decoded<'_>, line: u64) -> Unreadable {
    match decoded {
        Decoded::Unreadable(failure) => {
            let why = failure.message.split_once(": ").map_or(failure.message, |(_, why)| why);
            Unreadable(Unreadable::from(failure).0, format!("line {line}: {why}"))
        }
        Decoded::Full => {
            Unreadable(Code::LIMIT_EXCEEDED, format!("line {line}: {}", Limit::Scratch))
        }
        _ => Unreadable::malformed(line, "the row's `chunk` must be an object"),
    }
}
