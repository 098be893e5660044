//! Random chunk sequences: well-formed streams, then damaged.

use chunkfold::*;
use proptest::prelude::*;
use proptest::sample::{Index as Pick, select};

use crate::shorthand::*;

const PIECES: &[&[u8]] = &[
    b"",
    b" ",
    b"a",
    b"Hello, world",
    &[b'x'; 70],
    "\u{feff}\u{85}".as_bytes(),
    "流😀".as_bytes(),
    b"\xf0\x9f",
    b"\x98",
    b"\x80",
    b"\xe6\xb5",
    b"\x81b\xc3",
    b"\xff",
    b"\xed\xa0\xbd",
    b"{",
    b"}",
    b"{}",
    b"{\"a\":\"",
    b"\"}",
    b"[",
];
const REPLAY_STATES: &[&str] = &[
    r#"{"response":{"id":"r"}}"#,
    r#"{"response":1,"blocks":[]}"#,
    r#"{"blocks":[null]}"#,
    r#"{"response":1,"blocks":[1,"two"],"x":0}"#,
    r#"{"response":null,"blocks":[1,[2],{"c":3}]}"#,
];

fn delta() -> impl Strategy<Value = Delta<'static>> {
    let unit = |unit| prop::option::of(Just(unit));
    prop_oneof![
        8 => select(PIECES).prop_map(Delta::from_bytes),
        1 => (unit(0xde00), select(&["", "u"][..]), unit(0xd83d))
            .prop_map(|(low, text, high)| Delta::with_surrogates(low, text, high)),
    ]
}

fn id() -> impl Strategy<Value = &'static str> {
    select(&["", "a", "b", "c", "call-0", "a_longer_id"][..])
}

fn block() -> impl Strategy<Value = Vec<Chunk<'static>>> {
    let deltas = || prop::collection::vec(delta(), 0..6);
    let wrap = |block_type, deltas: Vec<Chunk<'static>>, last: Option<Block<'static>>| {
        let last = last.map_or(end(0, block_type), |block| Chunk::block_end(0, block));
        [vec![start(0, block_type)], deltas, vec![last]].concat()
    };
    let name = || select(&["", "ls", "ls", "get_weather"][..]);
    let whole_text = prop::option::of(select(&["", "a", "aa", "Hello, world"][..]));
    let fragment = (prop::option::weighted(0.1, id()), prop::option::of(name()), delta());
    let whole_call = prop::option::of((name(), select(&["", "{}", "{\"a\":\"a\"}", "{"][..])));
    prop_oneof![
        3 => (deltas(), whole_text).prop_map(move |(deltas, whole)| {
            wrap("text", deltas.into_iter().map(|delta| Chunk::text_delta(0, delta)).collect(), whole.map(Block::Text))
        }),
        2 => deltas().prop_map(move |deltas| {
            wrap("reasoning", deltas.into_iter().map(|delta| Chunk::reasoning_delta(0, delta)).collect(), None)
        }),
        4 => (id(), prop::collection::vec(fragment, 0..4), whole_call).prop_map(move |(id, fragments, whole)| {
            let delta = |(other, name, delta): (Option<_>, _, _)| Chunk::tool_call_delta(0, other.unwrap_or(id), name, delta);
            wrap("tool-call", fragments.into_iter().map(delta).collect(), whole.map(|(name, json)| tool_call(id, name, json)))
        }),
        1 => prop::option::weighted(0.9, Just(image())).prop_map(move |whole| wrap("image", vec![], whole)),
    ]
}

fn last_chunk() -> impl Strategy<Value = Chunk<'static>> {
    let kind = || {
        select(
            &[
                "stop",
                "stop",
                "stop",
                "tool-calls",
                "max-tokens",
                "max-tokens",
                "aborted",
                "paused",
            ][..],
        )
    };
    prop_oneof![
        4 => kind().prop_map(finish),
        4 => (kind(), select(REPLAY_STATES)).prop_map(|(kind, state)| finish_with(kind, state)),
        1 => select(&["boom", "", "prompt is too long"][..]).prop_map(|message| error("SERVER", message)),
    ]
}

fn with_index(mut chunk: Chunk<'static>, new: Index) -> Chunk<'static> {
    if let Chunk::BlockStart { index, .. }
    | Chunk::TextDelta { index, .. }
    | Chunk::ReasoningDelta { index, .. }
    | Chunk::ToolCallDelta { index, .. }
    | Chunk::BlockEnd { index, .. } = &mut chunk
    {
        *index = new;
    }
    chunk
}

fn interleave(blocks: Vec<Vec<Chunk<'static>>>, mut turns: Vec<Pick>) -> Vec<Chunk<'static>> {
    let mut queues: Vec<_> = blocks.into_iter().zip(0..).collect();
    let mut chunks = Vec::new();
    while !queues.is_empty() {
        let at = turns.pop().map_or(0, |turn| turn.index(queues.len()));
        chunks.push(with_index(queues[at].0.remove(0), queues[at].1));
        queues.retain(|(queue, _)| !queue.is_empty());
    }
    chunks
}

fn damage(chunks: &mut Vec<Chunk<'static>>, (kind, at, other): (u8, Pick, Pick)) {
    if chunks.is_empty() {
        return;
    }
    let (at, to) = (at.index(chunks.len()), other.index(chunks.len()));
    match kind {
        0 => drop(chunks.remove(at)),
        1 => chunks.insert(to, chunks[at]),
        2 => chunks.swap(at, to),
        3 => chunks.truncate(at),
        4 => chunks.retain(|chunk| !matches!(chunk, Chunk::BlockEnd { .. })),
        _ => {
            chunks[at] = with_index(
                chunks[at],
                *other.get(&[-1, 0, 0, 1, 2, 1 << 40, MAX_INDEX, MAX_INDEX + 1]),
            )
        }
    }
}

pub fn chunks() -> impl Strategy<Value = Vec<Chunk<'static>>> {
    let blocks = prop_oneof![4 => prop::collection::vec(block(), 0..4), 1 => prop::collection::vec(block(), 4..14)];
    let turns = prop::collection::vec(any::<Pick>(), 0..60);
    let damages = prop::collection::vec((0..7u8, any::<Pick>(), any::<Pick>()), 0..4);
    (blocks, turns, last_chunk(), damages).prop_map(|(blocks, turns, last, damages)| {
        let mut chunks = [interleave(blocks, turns), vec![USAGE, last]].concat();
        damages.into_iter().for_each(|harm| damage(&mut chunks, harm));
        chunks
    })
}
