//! Relaying beside plain decoding, and translating beside a peer. Speeds count the input's bytes.

#[path = "../decode/lines.rs"]
mod lines;
mod peer;
#[path = "../decode/peers.rs"]
#[expect(dead_code, reason = "only one of its readers has a writer")]
mod peers;
#[path = "../decode/streams.rs"]
mod streams;

use std::hint::black_box;
use std::time::Instant;

use chunkfold::{Block, ByteStream, Format, Growing, Relay, Translator};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

use crate::peers::{Reader, Reply};

const READ_BYTES: usize = 4096;
const ROUTES: [[Format; 2]; 4] = [
    [Format::OpenAiChat, Format::Anthropic],
    [Format::Anthropic, Format::OpenAiChat],
    [Format::OpenAiResponses, Format::OpenAiChat],
    [Format::Gemini, Format::OpenAiChat],
];

/// Feeds a body in reads, and gives the length of the output, for which `out` must have room.
macro_rules! pass_on {
    ($gateway:expr, $body:expr, $out:expr) => {{
        let mut len = 0;
        for piece in $body.chunks(READ_BYTES) {
            len += $gateway.feed(piece, &mut $out[len..]).1.len;
        }
        $gateway.end();
        let (_, written) = $gateway.feed(&[], &mut $out[len..]);
        assert!(written.is_done);
        black_box(len + written.len)
    }};
}

fn decode(stream: &mut ByteStream<Growing, Growing>, body: &[u8]) {
    stream.reset();
    body.chunks(READ_BYTES).for_each(|piece| stream.feed(piece).unwrap());
    stream.end();
    black_box(stream.outcome());
}

/// What a client gets of a body.
fn read(format: Format, body: &[u8]) -> Reply {
    let (mut stream, mut reply) = (ByteStream::growing(format), Reply::default());
    decode(&mut stream, body);
    for block in stream.reply().blocks() {
        match block {
            Block::Text(text) => reply.text.extend(text.split_whitespace()),
            Block::Reasoning(text) => reply.reasoning += text,
            Block::ToolCall(call) => reply.calls.push((call.name.into(), call.arguments.into())),
            _ => {}
        }
    }
    reply
}

type Contender<'a> = (&'a str, &'a mut dyn FnMut(&[u8]));

fn compare(
    criterion: &mut Criterion,
    title: String,
    bodies: &[Vec<u8>],
    contenders: [Contender<'_>; 2],
) {
    let mut group = criterion.benchmark_group(title);
    group.throughput(Throughput::Bytes(bodies.iter().map(|body| body.len() as u64).sum()));
    for (name, run) in contenders {
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|passes| {
                let mut pass = || {
                    let start = Instant::now();
                    bodies.iter().for_each(|body| run(body));
                    start.elapsed()
                };
                // The fastest pass is the one that no other process disturbed.
                (0..passes).map(|_| pass()).min().unwrap_or_default() * passes as u32
            });
        });
    }
}

fn relaying(criterion: &mut Criterion) {
    for [format, _] in ROUTES {
        let room = Growing::default;
        let (mut relay, mut out) = (Relay::new(format, room(), room(), room()), vec![0; 16 << 20]);
        let mut pass = |body: &[u8], out: &mut [u8]| {
            relay.reset(format);
            pass_on!(relay, body, out)
        };
        let mut bodies = streams::bodies(format);
        let all = bodies.len();
        // One that ends in an error would not be read to its end.
        bodies.retain(|body| pass(body, &mut out) == body.len() && out.starts_with(body));
        println!("{format}: {} of {all} streams are good", bodies.len());
        let mut stream = ByteStream::growing(format);
        compare(
            criterion,
            format!("{format}-relayed"),
            &bodies,
            [
                ("relay", &mut |body| _ = pass(body, &mut out)),
                ("decode", &mut |body| decode(&mut stream, body)),
            ],
        );
    }
}

fn translating(criterion: &mut Criterion) {
    for route @ [from, to] in ROUTES {
        let room = Growing::default;
        let (mut translator, mut ours) =
            (Translator::new(from, to, room(), room(), room()), vec![0; 16 << 20]);
        let mut translate = |body: &[u8], out: &mut [u8]| {
            translator.reset(from, to);
            pass_on!(translator, body, out)
        };
        let (mut reader, mut theirs) = (Reader::default(), Vec::new());
        let mut bodies = streams::bodies(from);
        let all = bodies.len();
        bodies.retain(|body| {
            let len = translate(body, &mut ours);
            peer::translate(&mut reader, route, body.chunks(READ_BYTES), &mut theirs);
            read(to, &ours[..len]) == read(to, &theirs)
        });
        println!("{from} to {to}: both agree on {} of {all} streams", bodies.len());
        assert!(bodies.len() * 4 >= all * 3, "the peer is too weak to compare with");
        compare(
            criterion,
            format!("{from}-to-{to}"),
            &bodies,
            [
                ("translate", &mut |body| _ = translate(body, &mut ours)),
                ("peer", &mut |body| {
                    peer::translate(
                        &mut reader,
                        route,
                        body.chunks(READ_BYTES),
                        black_box(&mut theirs),
                    )
                }),
            ],
        );
    }
}

criterion_group!(benches, relaying, translating);
criterion_main!(benches);
