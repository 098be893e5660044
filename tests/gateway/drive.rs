//! Runs a body through a gateway, and reads a body back. The fuzz target shares this file.

use chunkfold::*;

pub const DIALECTS: [Format; 4] =
    [Format::OpenAiChat, Format::Anthropic, Format::OpenAiResponses, Format::Gemini];

pub type Tools = ToolSet<Vec<u8>>;
pub type Translating = Translator<Growing, Growing, Growing>;

pub fn translator(from: Format, to: Format) -> Translating {
    Translator::new(from, to, Growing::default(), Growing::default(), Growing::default())
}

pub fn relay(format: Format) -> Relay<Growing, Growing, Growing> {
    Relay::new(format, Growing::default(), Growing::default(), Growing::default())
}

pub trait Gateway {
    fn give(&mut self, tools: Option<&Tools>, input: &[u8], out: &mut [u8]) -> (usize, Written);
    fn stop(&mut self);

    /// All that a piece of input adds to the output, through a buffer of this size.
    fn pour(&mut self, tools: Option<&Tools>, mut input: &[u8], size: usize) -> Vec<u8> {
        let (mut all, mut buffer) = (Vec::new(), vec![0; size]);
        loop {
            let (taken, written) = self.give(tools, input, &mut buffer);
            all.extend(&buffer[..written.len]);
            input = &input[taken..];
            if written.is_done {
                assert!(input.is_empty(), "it is done, but left input");
                return all;
            }
            assert_eq!(written.len, size, "it stopped before the buffer was full");
        }
    }

    fn run_with(
        &mut self,
        tools: Option<&Tools>,
        body: &[u8],
        piece: usize,
        size: usize,
    ) -> Vec<u8> {
        let mut all: Vec<u8> =
            body.chunks(piece).flat_map(|it| self.pour(tools, it, size)).collect();
        self.stop();
        all.extend(self.pour(tools, &[], size));
        all
    }

    fn run(&mut self, body: impl AsRef<[u8]>) -> Vec<u8> {
        self.run_with(None, body.as_ref(), usize::MAX, 4096)
    }
}

macro_rules! gateway {
    ($type:ident) => {
        impl<S: Storage, B: Buffer, H: Buffer> Gateway for $type<S, B, H> {
            fn give(
                &mut self,
                tools: Option<&Tools>,
                input: &[u8],
                out: &mut [u8],
            ) -> (usize, Written) {
                match tools {
                    Some(tools) => self.feed_against(tools, input, out),
                    None => self.feed(input, out),
                }
            }

            fn stop(&mut self) {
                self.end();
            }
        }
    };
}
gateway!(Translator);
gateway!(Relay);

pub fn read(format: Format, body: &[u8]) -> ByteStream<Growing, Growing> {
    let mut stream = ByteStream::new(format, Growing::default(), Growing::default());
    let _ = stream.feed(body);
    stream.end();
    stream
}

pub fn runnable(stream: &Stream<Growing>) -> Vec<ToolCall<'_>> {
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { return Vec::new() };
    let calls = verdicts.filter_map(|verdict| match verdict {
        Verdict::Runnable(call) => Some(call),
        Verdict::Rejected(_) => None,
    });
    calls.collect()
}

pub fn has_rejected(stream: &Stream<Growing>) -> bool {
    matches!(stream.outcome(), Outcome::ToolCalls(all) if all.clone().count() > runnable(stream).len())
}

pub fn has_call(stream: &Stream<Growing>) -> bool {
    let mut seen = (0..stream.reply().seen_count()).filter_map(|at| stream.reply().seen(at)?.block);
    seen.any(|block| matches!(block, Block::ToolCall(_)))
}
