//! From a provider's bytes to assembled text and calls, beside the peers.
//!
//! The contenders take turns on each stream, and each one's fastest turn counts, so that a busy
//! machine changes the ratios little. Arguments keep only the rows whose names hold them all.

mod lines;
mod peers;
mod streams;

use std::hint::black_box;
use std::time::{Duration, Instant};

use chunkfold::{Block, ByteStream, Format, Growing, Keep};

use crate::peers::{Reader, Reply};

const TIME_A_ROW: Duration = Duration::from_secs(2);
const LONG_EVENTS: usize = 100;
const PACKET_BYTES: usize = 1400;

type Stream = ByteStream<Growing, Growing>;
type Pieces<'a> = Vec<&'a [u8]>;

fn stream(format: Format, keep: Keep) -> Stream {
    let mut stream = ByteStream::new(format, Growing::default(), Growing::default());
    stream.set_keep(keep);
    stream
}

#[inline(never)]
fn feed(stream: &mut Stream, pieces: &[&[u8]]) {
    stream.reset();
    pieces.iter().for_each(|piece| stream.feed(piece).unwrap());
    stream.end();
    black_box(stream.outcome());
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
        let mut ours = stream(format, Keep::ALL);
        feed(&mut ours, &[body]);
        [Reader::sonic, Reader::eventsource].iter().all(|read| {
            read(&mut reader, format, &[body]);
            is_same(&ours, &reader.reply)
        })
    });
    println!("{format}: all contenders agree on {} of {all} streams", bodies.len());
    assert!(bodies.len() * 4 >= all * 3, "the peers are too weak to compare with");
    bodies
}

/// The time that each contender takes for all the streams.
fn race(format: Format, streams: &[Pieces<'_>]) -> [Duration; 4] {
    let (mut full, mut meter) = (stream(format, Keep::ALL), stream(format, Keep::NOTHING));
    let (mut sonic, mut eventsource) = (Reader::default(), Reader::default());
    type Contender<'a> = &'a mut dyn FnMut(&[&[u8]]);
    let mut contenders: [Contender<'_>; 4] = [
        &mut |pieces| feed(&mut full, pieces),
        &mut |pieces| feed(&mut meter, pieces),
        &mut |pieces| sonic.sonic(format, pieces),
        &mut |pieces| eventsource.eventsource(format, pieces),
    ];
    let mut fastest = [(); 4].map(|()| vec![Duration::MAX; streams.len()]);
    let start = Instant::now();
    while start.elapsed() < TIME_A_ROW {
        // A whole pass at a time, or the processor would learn one short stream by heart.
        for (read, fastest) in contenders.iter_mut().zip(&mut fastest) {
            for (pieces, fastest) in streams.iter().zip(fastest) {
                let start = Instant::now();
                read(pieces);
                *fastest = start.elapsed().min(*fastest);
            }
        }
    }
    fastest.map(|times| times.iter().sum())
}

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    for &format in Format::ALL.iter().filter(|&&format| format != Format::Chunks) {
        let bodies = agreed_bodies(format);
        let events = || bodies.iter().map(|body| streams::events(body));
        let rows: [(_, Vec<Pieces<'_>>); 3] = [
            ("events", events().collect()),
            ("long", events().filter(|events| events.len() >= LONG_EVENTS).collect()),
            ("packets", bodies.iter().map(|body| body.chunks(PACKET_BYTES).collect()).collect()),
        ];
        for (row, streams) in rows.iter().filter(|(_, streams)| !streams.is_empty()) {
            let name = format!("{format}/{row}");
            if !wanted.iter().all(|word| name.contains(word)) {
                continue;
            }
            let bytes: usize = streams.iter().flatten().map(|piece| piece.len()).sum();
            let [full, meter, sonic, eventsource] =
                race(format, streams).map(|time| bytes as f64 / time.as_secs_f64() / 1e6);
            println!(
                "  {row:8} {:.2} times sonic-rs, a meter {:.2}. MB/s: chunkfold {full:.0}, meter {meter:.0}, sonic-rs {sonic:.0}, eventsource {eventsource:.0}",
                full / sonic,
                meter / sonic,
            );
        }
    }
}
