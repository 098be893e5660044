//! Ways to put a body through a decoder or a stream.

use chunkfold::{
    Block, Buffer, ByteStream, Chunk, Decoded, Decoder, Format, Growing, Keep, Level, Outcome,
    Step, Verdict,
};
use serde_json::{Value, json};

use crate::corpus::Case;
use crate::promises;

pub type Heap = ByteStream<Growing, Growing>;

/// A seeded xorshift generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound.max(1) as u64) as usize
    }

    pub fn split<'a>(&mut self, mut body: &'a [u8], most: usize) -> Vec<&'a [u8]> {
        let mut pieces = Vec::new();
        while !body.is_empty() {
            pieces.push(body.split_off(..=self.below(most.min(body.len()))).unwrap());
        }
        pieces
    }
}

/// Decodes to the end, showing each chunk. The buffer must be large enough.
pub fn visit<'a, B: Buffer>(
    decoder: &mut Decoder<B>,
    pieces: impl IntoIterator<Item = &'a [u8]>,
    mut show: impl FnMut(Chunk<'_>),
) {
    for piece in pieces.into_iter().map(Some).chain([None]) {
        let mut rest = piece.unwrap_or_else(|| {
            decoder.end();
            &[]
        });
        loop {
            let (taken, decoded) = decoder.decode(rest);
            rest = &rest[taken..];
            match decoded {
                Decoded::Chunk(chunk) => show(chunk),
                Decoded::NeedsInput if piece.is_some() => break assert!(rest.is_empty()),
                Decoded::Done => break,
                other => panic!("{other:?}"),
            }
        }
    }
}

pub fn chunks<'a>(format: Format, pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
    let mut all = Vec::new();
    let mut decoder = Decoder::new(format, Growing::default());
    visit(&mut decoder, pieces, |chunk| all.push(format!("{chunk:?}")));
    all
}

pub fn heap(format: Format) -> Heap {
    ByteStream::new(format, Growing::default(), Growing::default())
}

/// Feeds a body, and checks what holds for any bytes at all.
pub fn fed(mut stream: Heap, body: &[u8]) -> Heap {
    let (mut rest, mut order) = (body, String::new());
    loop {
        let (taken, step) = stream.step(rest);
        rest = &rest[taken..];
        match step {
            Step::Chunk { chunk, mut violations, .. } => {
                let broken = violations.find(|found| found.rule.level() == Level::Grammar);
                assert_eq!(broken, None, "{}", String::from_utf8_lossy(body));
                order.push(match chunk {
                    Chunk::Usage(_) => 'u',
                    Chunk::Finish { .. } => 'f',
                    _ => '.',
                });
            }
            Step::NeedsInput => stream.end_input(),
            Step::Ended => break,
            other => panic!("{other:?}"),
        }
    }
    assert!(matches!(order.trim_start_matches('.'), "f" | "uf"), "{order}");
    assert_eq!(stream.end().count(), 0);
    stream
}

pub fn assemble(format: Format, body: impl AsRef<[u8]>) -> Heap {
    fed(heap(format), body.as_ref())
}

pub fn assemble_keeping(format: Format, keep: Keep, body: impl AsRef<[u8]>) -> Heap {
    let mut stream = heap(format);
    stream.set_keep(keep);
    fed(stream, body.as_ref())
}

/// The outcome's name, or its failure's code, or the kind of another finish.
pub fn verdict(stream: &Heap) -> String {
    match stream.outcome() {
        Outcome::Other(kind) => kind.to_string(),
        outcome => outcome.failure().map_or(outcome.name().into(), |it| it.code.to_string()),
    }
}

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

/// The runnable or the rejected calls, each as `[id, name, arguments]`.
pub fn calls(stream: &Heap, runnable: bool) -> Value {
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { return json!([]) };
    let picked = verdicts.filter_map(|verdict| match verdict {
        Verdict::Runnable(call) => runnable.then_some(call),
        Verdict::Rejected(rejection) => (!runnable).then_some(rejection.call),
    });
    picked.map(|call| json!([call.id, call.name, call.arguments])).collect()
}

/// The blocks in short: text as a string, the others as `{"reasoning":…}`, `[id, name, arguments]`
/// and their JSON.
pub fn blocks(stream: &Heap) -> Value {
    let short = |block| match block {
        Block::Text(text) => json!(text),
        Block::Reasoning(text) => json!({ "reasoning": text }),
        Block::ToolCall(call) => json!([call.id, call.name, call.arguments]),
        Block::Opaque(opaque) => {
            chunkfold::Opaque::new(opaque.block_type(), opaque.json()).unwrap();
            parse(opaque.json())
        }
        other => panic!("{other:?}"),
    };
    stream.reply().blocks().map(short).collect()
}

pub fn replay(stream: &Heap) -> Value {
    stream.reply().replay_state().map_or(Value::Null, |state| parse(&state.to_string()))
}

/// Assembles a body, and holds it to the promises that do not need a label.
pub fn checked(format: Format, body: impl AsRef<[u8]>) -> Heap {
    let body = body.as_ref().to_vec();
    let name = String::from_utf8_lossy(&body[..body.len().min(900)]).into();
    let case = Case { name, format, body, label: Value::Null };
    promises::any_split_gives_the_same_chunks(&case);
    promises::a_tiny_buffer_that_grows_gives_the_same_chunks(&case);
    promises::the_meter_agrees_with_full_decoding(&case);
    assemble(format, &case.body)
}

/// The verdict and the blocks.
pub fn result(format: Format, body: impl AsRef<[u8]>) -> Value {
    let stream = checked(format, body);
    json!([verdict(&stream), blocks(&stream)])
}
