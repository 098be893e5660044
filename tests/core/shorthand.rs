//! Short ways to write chunks and to run them.

use chunkfold::*;

pub const USAGE: Chunk = Chunk::Usage(Usage::new(9, 4));

pub fn start(index: Index, block_type: &str) -> Chunk<'_> {
    Chunk::block_start(index, BlockType::new(block_type))
}

pub fn text(index: Index, text: &str) -> Chunk<'_> {
    Chunk::text_delta(index, text)
}

pub fn call<'a>(index: Index, id: &'a str, name: &'a str, arguments: &'a str) -> Chunk<'a> {
    Chunk::tool_call_delta(index, id, Some(name), arguments)
}

pub fn end(index: Index, block_type: &str) -> Chunk<'_> {
    Chunk::block_end(index, BlockType::new(block_type))
}

pub fn end_text(index: Index, text: &str) -> Chunk<'_> {
    Chunk::block_end(index, Block::Text(text))
}

pub fn end_call<'a>(index: Index, id: &'a str, name: &'a str, arguments: &'a str) -> Chunk<'a> {
    Chunk::block_end(index, tool_call(id, name, arguments))
}

pub fn tool_call<'a>(id: &'a str, name: &'a str, arguments: &'a str) -> Block<'a> {
    Block::ToolCall(ToolCall::new(id, name, arguments))
}

pub fn image() -> Block<'static> {
    Block::Opaque(Opaque::new(BlockType::new("image"), r#"{"type":"image","width":2}"#).unwrap())
}

pub fn finish(kind: &str) -> Chunk<'_> {
    Chunk::finish(FinishKind::new(kind))
}

pub fn finish_with<'a>(kind: &'a str, replay_state: &'a str) -> Chunk<'a> {
    Chunk::Finish {
        reason: FinishKind::new(kind).into(),
        replay_state: Some(ReplayState::new(replay_state).unwrap()),
    }
}

pub fn error<'a>(code: &'a str, message: &'a str) -> Chunk<'a> {
    Chunk::finish(Finish::error(Failure::unchecked(Code::new(code), message)))
}

/// Pushes every chunk whatever the answer, as a careless host would, and ends the input.
pub fn feed(stream: &mut Stream<impl Storage>, chunks: &[Chunk]) -> Vec<Violation> {
    let mut violations: Vec<_> =
        chunks.iter().filter_map(|chunk| stream.push(chunk).ok()).flatten().collect();
    violations.extend(stream.end());
    violations
}

pub fn run(chunks: &[Chunk]) -> Stream<Growing> {
    let mut stream = Stream::new(Growing::default());
    feed(&mut stream, chunks);
    stream
}

pub fn blocks(stream: &Stream<impl Storage>) -> Vec<Block<'_>> {
    stream.reply().blocks().collect()
}

/// Such as "completed" or "failed STREAM_CLOSED".
pub fn outcome(stream: &Stream<impl Storage>) -> String {
    let outcome = stream.outcome();
    outcome
        .failure()
        .map_or(outcome.name().into(), |failure| format!("{} {}", outcome.name(), failure.code))
}

pub fn message(stream: &Stream<impl Storage>) -> &str {
    stream.outcome().failure().unwrap().message
}
