//! From a provider's bytes to assembled text and calls, beside the peers.

mod lines;
mod peers;
mod streams;

use std::hint::black_box;
use std::time::Instant;

use chunkfold::{Block, ByteStream, Format, Growing, Keep};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

use crate::lines::Lines;
use crate::peers::{Reader, Reply};

const READ_BYTES: usize = 4096;
/// What the peers read. By default chunkfold also keeps opaque blocks and the replay state.
const AS_THE_PEERS: Keep = Keep::TEXT.with(Keep::REASONING).with(Keep::CALLS);

type Stream = ByteStream<Growing, Growing>;

fn stream(format: Format, keep: Keep) -> Stream {
    let mut stream = ByteStream::new(format, Growing::default(), Growing::default());
    stream.set_keep(keep);
    stream
}

fn feed(stream: &mut Stream, body: &[u8]) {
    stream.reset();
    body.chunks(READ_BYTES).for_each(|piece| stream.feed(piece).unwrap());
    stream.end();
    black_box(stream.outcome());
}

/// Finds the lines and copies each once: less than any reader must do.
fn floor(lines: &mut Lines, copy: &mut Vec<u8>, body: &[u8]) {
    copy.clear();
    for piece in body.chunks(READ_BYTES) {
        lines.data(piece, |data| copy.extend_from_slice(data));
    }
    black_box(copy);
}

fn is_same(stream: &Stream, peer: &Reply) -> bool {
    let mut ours = Reply { output_tokens: peer.output_tokens, ..Reply::default() };
    let reply = stream.reply();
    for block in (0..reply.seen_count()).filter_map(|position| reply.seen(position)?.block) {
        match block {
            Block::Text(text) => ours.text += text,
            Block::Reasoning(text) => ours.reasoning += text,
            Block::ToolCall(call) => ours.calls.push((call.name.into(), call.arguments.into())),
            _ => {}
        }
    }
    ours == *peer
}

/// The peers know fewer quirks, so a stream that one of them gets wrong is left out.
fn agreed_bodies(format: Format) -> Vec<Vec<u8>> {
    let (mut bodies, mut reader) = (streams::bodies(format), Reader::default());
    let all = bodies.len();
    bodies.retain(|body| {
        [Keep::ALL, AS_THE_PEERS].into_iter().all(|keep| {
            let mut ours = stream(format, keep);
            feed(&mut ours, body);
            [Reader::sonic, Reader::eventsource].iter().all(|read| {
                read(&mut reader, format, body, READ_BYTES);
                is_same(&ours, &reader.reply)
            })
        })
    });
    println!("{format}: all contenders agree on {} of {all} streams", bodies.len());
    assert!(bodies.len() * 4 >= all * 3, "the peers are too weak to compare with");
    bodies
}

fn dialects(criterion: &mut Criterion) {
    for &format in Format::ALL.iter().filter(|&&format| format != Format::Chunks) {
        let bodies = agreed_bodies(format);
        let mut group = criterion.benchmark_group(format.as_str());
        group.throughput(Throughput::Bytes(bodies.iter().map(|body| body.len() as u64).sum()));
        let mut measure = |name: &str, read: &mut dyn FnMut(&[u8])| {
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|passes| {
                    let mut pass = || {
                        let start = Instant::now();
                        bodies.iter().for_each(|body| read(body));
                        start.elapsed()
                    };
                    // The fastest pass is the one that no other process disturbed.
                    (0..passes).map(|_| pass()).min().unwrap_or_default() * passes as u32
                });
            });
        };
        let choices =
            [("chunkfold", Keep::ALL), ("no-replay", AS_THE_PEERS), ("meter", Keep::NOTHING)];
        for (name, keep) in choices {
            let mut ours = stream(format, keep);
            measure(name, &mut |body| feed(&mut ours, body));
        }
        let (mut reader, mut lines, mut copy) = (Reader::default(), Lines::default(), Vec::new());
        measure("sonic-rs", &mut |body| reader.sonic(format, body, READ_BYTES));
        measure("eventsource", &mut |body| reader.eventsource(format, body, READ_BYTES));
        measure("floor", &mut |body| floor(&mut lines, &mut copy, body));
    }
}

criterion_group!(benches, dialects);
criterion_main!(benches);
