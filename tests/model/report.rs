//! All that can be read from a stream, owned, so that two of them can be compared.

use chunkfold::{Block, Finish, Outcome, Reply, Storage, Stream, Usage, Verdict, Violation};
use serde_json::Value;

/// Type, id, name and body.
pub type PlainBlock = [String; 4];
/// Rule, chunk and index.
pub type PlainViolation = (&'static str, u64, Option<i64>);

#[derive(Clone, Debug, PartialEq)]
pub struct Assembled {
    pub blocks: Vec<PlainBlock>,
    pub interrupted_blocks: Vec<PlainBlock>,
    pub usage: Option<Usage>,
    /// The kind, and the failure's code.
    pub finish: Option<(String, Option<String>)>,
    pub replay_state: Option<Value>,
    pub content_len: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub assembled: Assembled,
    pub violations: Vec<PlainViolation>,
    /// The outcome's name, and its failure's code.
    pub outcome: (&'static str, Option<String>),
    /// Each call, and the code that rejects it.
    pub verdicts: Vec<(PlainBlock, Option<&'static str>)>,
}

pub fn plain_block(block: Block) -> PlainBlock {
    let [id, name, body] = match block {
        Block::Text(text) | Block::Reasoning(text) => ["", "", text],
        Block::ToolCall(call) => [call.id, call.name, call.arguments],
        Block::Opaque(opaque) => ["", "", opaque.json()],
        _ => panic!("a block that the model does not know"),
    };
    [block.block_type().as_str(), id, name, body].map(String::from)
}

pub fn plain_finish(finish: Finish) -> (String, Option<String>) {
    (finish.kind.to_string(), finish.failure.map(|failure| failure.code.to_string()))
}

pub fn plain_violation(violation: Violation) -> PlainViolation {
    (violation.rule.as_str(), violation.chunk, violation.index)
}

impl Assembled {
    pub fn of(reply: Reply) -> Self {
        Self {
            blocks: reply.blocks().map(plain_block).collect(),
            interrupted_blocks: reply.interrupted_blocks().map(plain_block).collect(),
            usage: reply.usage(),
            finish: reply.finish().map(plain_finish),
            replay_state: reply
                .replay_state()
                .map(|state| serde_json::from_str(&state.to_string()).unwrap()),
            content_len: reply.content_len(),
        }
    }
}

impl Report {
    /// `violations` are all those that pushing and ending gave.
    pub fn of(stream: &Stream<impl Storage>, violations: &[Violation]) -> Self {
        assert_eq!(stream.violation_count(), violations.len() as u64);
        assert_eq!(stream.violations(), &violations[..violations.len().min(8)]);
        let outcome = stream.outcome();
        let verdict = |verdict| match verdict {
            Verdict::Runnable(call) => (plain_block(Block::ToolCall(call)), None),
            Verdict::Rejected(rejection) => {
                (plain_block(Block::ToolCall(rejection.call)), Some(rejection.code.as_str()))
            }
        };
        Self {
            assembled: Assembled::of(stream.reply()),
            violations: violations.iter().copied().map(plain_violation).collect(),
            outcome: (outcome.name(), outcome.failure().map(|failure| failure.code.to_string())),
            verdicts: match outcome {
                Outcome::ToolCalls(verdicts) => verdicts.map(verdict).collect(),
                _ => Vec::new(),
            },
        }
    }
}
