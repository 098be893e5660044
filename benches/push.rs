//! The cost of one push, and how the cost grows with the size of a reply.

use std::hint::black_box;

use chunkfold::{Block, BlockType, Borrowed, Chunk, FinishKind, Growing, Index, Outcome, Slot};
use chunkfold::{Storage, Stream};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

const WORDS: [&str; 8] = ["The", " quick", " brown", " fox", " jumps", ",", " and", " ünïcödé"];
const ID: &str = "call_1";
const NAME: &str = "write";

fn words(count: usize) -> impl Iterator<Item = &'static str> {
    WORDS.into_iter().cycle().take(count)
}

fn finish(stream: &mut Stream<impl Storage>, blocks: usize, block_type: BlockType<'_>) {
    for index in 0..blocks as Index {
        stream.push(&Chunk::block_end(index, block_type)).unwrap();
    }
    stream.push(&Chunk::finish(FinishKind::STOP)).unwrap();
    assert!(matches!(stream.outcome(), Outcome::Completed | Outcome::ToolCalls(_)));
    assert_eq!(stream.violation_count(), 0);
}

/// A whole reply whose deltas go round its blocks.
fn text_reply(stream: &mut Stream<impl Storage>, blocks: usize, deltas: usize) {
    stream.reset();
    for index in 0..blocks as Index {
        stream.push(&Chunk::block_start(index, BlockType::TEXT)).unwrap();
    }
    for (word, index) in words(deltas).zip((0..blocks as Index).cycle()) {
        stream.push(&Chunk::text_delta(index, word)).unwrap();
    }
    finish(stream, blocks, BlockType::TEXT);
}

/// One call with a long string in its arguments, previewed after each delta.
fn call_reply(stream: &mut Stream<impl Storage>, deltas: usize) {
    stream.reset();
    stream.push(&Chunk::block_start(0, BlockType::TOOL_CALL)).unwrap();
    for piece in ["{\"text\":\""].into_iter().chain(words(deltas)).chain(["\"}"]) {
        stream.push(&Chunk::tool_call_delta(0, ID, Some(NAME), piece)).unwrap();
        black_box(stream.reply().preview(0));
    }
    finish(stream, 1, BlockType::TOOL_CALL);
}

fn one_push(criterion: &mut Criterion) {
    const DELTAS: usize = 10_000;
    let pieces: Vec<&str> = words(DELTAS).collect();
    let chunks: Vec<Chunk<'_>> = pieces.iter().map(|&word| Chunk::text_delta(0, word)).collect();
    let mut group = criterion.benchmark_group("push");
    group.throughput(Throughput::Elements(DELTAS as u64));

    let mut text = String::new();
    let mut push_str = || {
        text.clear();
        black_box(&pieces).iter().for_each(|word| text.push_str(word));
    };
    push_str();
    group.bench_function("String::push_str", |bencher| bencher.iter(&mut push_str));

    let mut stream = Stream::new(Growing::default());
    let mut push = || {
        stream.reset();
        stream.push(&Chunk::block_start(0, BlockType::TEXT)).unwrap();
        for chunk in black_box(&chunks) {
            stream.push(chunk).unwrap();
        }
        finish(&mut stream, 1, BlockType::TEXT);
    };
    push();
    group.bench_function("Stream::push", |bencher| bencher.iter(&mut push));
    assert_eq!(stream.reply().block(0), Some(Block::Text(&text)));
}

/// Runs `reply` at a size and at ten times that size, in growing storage and in storage that
/// the reply fills to the last byte.
macro_rules! scale {
    ($group:ident, $name:literal, $size:expr, |$stream:ident, $n:ident| $reply:expr) => {
        for $n in [$size, $size * 10] {
            let $stream = &mut Stream::new(Growing::new(usize::MAX, usize::MAX));
            $reply;
            let mut bytes = vec![0; $stream.reply().content_len()];
            let mut slots = vec![Slot::EMPTY; $stream.reply().seen_count()];
            let id = BenchmarkId::new(concat!($name, ", roomy"), $n);
            $group.bench_function(id, |bencher| bencher.iter(|| $reply));

            let $stream = &mut Stream::new(Borrowed::new(&mut bytes, &mut slots));
            let id = BenchmarkId::new(concat!($name, ", full"), $n);
            $group.bench_function(id, |bencher| bencher.iter(|| $reply));
        }
    };
}

fn scaling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scaling");
    group.sample_size(10);
    scale!(group, "deltas in 2 blocks", 50_000, |stream, n| text_reply(stream, 2, n));
    scale!(group, "deltas in 500 blocks", 50_000, |stream, n| text_reply(stream, 500, n));
    scale!(group, "blocks of 50 deltas", 400, |stream, n| text_reply(stream, n, n * 50));
    scale!(group, "argument deltas", 50_000, |stream, n| call_reply(stream, n));
}

criterion_group!(benches, one_push, scaling);
criterion_main!(benches);
