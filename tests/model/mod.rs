//! A plain, allocating model of a stream under the guard `observe`, to compare the library with.
//! It searches lists, compares whole strings, and has no limits but the depth of arguments.

mod answer;
mod report;
mod text;

use std::collections::BTreeMap;

use chunkfold::{BlockEnd, Chunk, Classifier, Code, Delta, Finish, MAX_INDEX, Rule, Usage};
pub use report::{Assembled, PlainViolation, Report, plain_violation};
use report::{plain_block, plain_finish};
use serde_json::Value;
use text::Text;

#[derive(Clone, Debug, Default)]
struct Part {
    index: i64,
    block_type: String,
    /// None until a delta or a block-end gives one.
    id: Option<String>,
    name: String,
    body: Text,
    had_delta: bool,
    closed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    parts: Vec<Part>,
    open: BTreeMap<i64, String>,
    final_ids: Vec<String>,
    usage: Option<Usage>,
    finish: Option<(String, Option<String>)>,
    replay_json: Option<String>,
    chunks: u64,
    violations: Vec<PlainViolation>,
    in_doubt: bool,
    too_deep: bool,
}

fn is_prose(block_type: &str) -> bool {
    matches!(block_type, "text" | "reasoning")
}

impl Part {
    fn is_call(&self) -> bool {
        self.block_type == "tool-call"
    }

    fn is_opaque(&self) -> bool {
        !self.is_call() && !is_prose(&self.block_type)
    }

    fn shows(&self, block_type: &str) -> bool {
        match block_type {
            "text" | "reasoning" => is_prose(&self.block_type),
            "tool-call" => self.is_call(),
            _ => self.is_opaque(),
        }
    }

    fn id(&self) -> &str {
        self.id.as_deref().unwrap_or("")
    }

    fn changes_identity(&self, id: &str, name: Option<&str>) -> bool {
        (!self.id().is_empty() && id != self.id())
            || (!self.name.is_empty() && name.is_some_and(|name| name != self.name))
    }
}

impl Model {
    /// The model after all of `chunks` and the end of input.
    pub fn run(chunks: &[Chunk]) -> Self {
        let mut model = Self::default();
        chunks.iter().for_each(|chunk| model.push(chunk));
        model.end();
        model
    }

    pub fn push(&mut self, chunk: &Chunk) {
        let before = self.violations.len();
        let finished = self.finish.is_some();
        self.report_if(finished, "after-finish", chunk.index().filter(is_valid));
        self.in_doubt |= finished && !matches!(chunk, Chunk::Usage(_));
        match *chunk {
            Chunk::Usage(usage) => {
                self.report_if(self.usage.is_some(), "repeated-usage", None);
                self.usage = Some(usage);
            }
            Chunk::Finish { reason, replay_state } => {
                self.finish(reason, replay_state.map(|state| state.json()))
            }
            _ if !chunk.index().as_ref().is_some_and(is_valid) => {
                self.report_if(true, "invalid-index", None);
                self.in_doubt = true;
            }
            Chunk::BlockStart { index, block_type } => self.start(index, block_type.as_str()),
            Chunk::TextDelta { index, text } => self.delta(index, "text", None, &text),
            Chunk::ReasoningDelta { index, text } => self.delta(index, "reasoning", None, &text),
            Chunk::ToolCallDelta { index, id, name, arguments } => {
                self.delta(index, "tool-call", Some((id, name)), &arguments);
            }
            Chunk::BlockEnd { index, block } => self.close(index, block),
        }
        self.too_deep |=
            self.parts.iter().any(|part| part.is_call() && answer::is_too_deep(&part.body.shown()));
        self.violations[before..]
            .sort_by_key(|(name, ..)| Rule::ALL.iter().position(|rule| rule.as_str() == *name));
        self.chunks += 1;
    }

    pub fn end(&mut self) {
        if self.finish.is_none() {
            self.report_if(true, "missing-finish", None);
            self.review_open_calls();
        }
        self.parts.iter_mut().for_each(|part| part.body.flush());
    }

    fn report_if(&mut self, broken: bool, rule: &'static str, index: Option<i64>) {
        let known = self.violations.iter().any(|found| (found.0, found.1) == (rule, self.chunks));
        if broken && !known {
            self.violations.push((rule, self.chunks, index));
        }
    }

    fn position(&mut self, index: i64, block_type: &str) -> usize {
        self.parts.iter().position(|part| part.index == index).unwrap_or_else(|| {
            self.report_if(index != self.parts.len() as i64, "index-out-of-order", Some(index));
            self.parts.push(Part { index, block_type: block_type.into(), ..Part::default() });
            self.parts.len() - 1
        })
    }

    fn start(&mut self, index: i64, block_type: &str) {
        let at = self.position(index, block_type);
        let part = &self.parts[at];
        let has_content = !(part.body.is_empty() && part.id().is_empty() && part.name.is_empty());
        let (repeated, closed) = (self.open.contains_key(&index), part.closed);
        self.report_if(repeated, "repeated-start", Some(index));
        self.report_if(!repeated && closed, "index-reused", Some(index));
        self.in_doubt |= closed || (repeated && has_content);
        self.open.entry(index).or_insert(block_type.into());
    }

    fn delta(
        &mut self,
        index: i64,
        block_type: &str,
        identity: Option<(&str, Option<&str>)>,
        text: &Delta,
    ) {
        let is_open = self.open.get(&index).is_some_and(|open| open == block_type);
        self.report_if(!is_open, "delta-without-open-block", Some(index));
        let at = self.position(index, block_type);
        let part = &mut self.parts[at];
        if part.closed || !part.shows(block_type) {
            self.in_doubt |= !part.closed;
            return;
        }
        part.body.add(text);
        part.had_delta = true;
        if let Some((id, name)) = identity {
            let changed = part.changes_identity(id, name);
            part.id = Some(id.into());
            if let Some(name) = name.filter(|name| !name.is_empty()) {
                part.name = name.into();
            }
            self.report_if(changed, "tool-call-identity", Some(index));
        }
    }

    fn close(&mut self, index: i64, end: BlockEnd) {
        let block_type = end.block_type().as_str();
        let opened = self.open.remove(&index);
        self.report_if(opened.is_none(), "end-without-open-block", Some(index));
        self.report_if(
            opened.is_some_and(|opened| opened != block_type),
            "end-type-mismatch",
            Some(index),
        );
        let at = self.position(index, block_type);
        let mut part = self.parts[at].clone();
        if part.closed {
            return;
        }
        part.body.flush();
        part.closed = true;
        match end {
            BlockEnd::AsStreamed(_) if part.shows(block_type) => {
                part.block_type = block_type.into()
            }
            BlockEnd::AsStreamed(_) => self.in_doubt = true,
            BlockEnd::Whole(block) => {
                let [block_type, id, name, body] = plain_block(block);
                let differs = !part.shows(&block_type) || body != part.body.shown();
                self.report_if(part.had_delta && differs, "end-differs-from-deltas", Some(index));
                let changed = block_type == "tool-call" && part.changes_identity(&id, Some(&name));
                self.report_if(changed, "tool-call-identity", Some(index));
                part = Part { block_type, id: Some(id), name, body: Text::whole(&body), ..part };
            }
        }
        if part.is_call() {
            self.report_if(
                part.id().is_empty() || part.name.is_empty(),
                "tool-call-identity",
                Some(index),
            );
            self.note_final_id(&part);
        }
        self.parts[at] = part;
    }

    fn note_final_id(&mut self, call: &Part) {
        let id = call.id().to_string();
        let repeats = self.finish.is_none() && !id.is_empty() && self.final_ids.contains(&id);
        self.report_if(repeats, "duplicate-call-id", Some(call.index));
        self.final_ids.push(id);
    }

    fn review_open_calls(&mut self) {
        for call in self.parts.clone().iter().filter(|part| part.is_call() && !part.closed) {
            self.note_final_id(call);
        }
    }

    fn finish(&mut self, reason: Finish, replay_json: Option<&str>) {
        let (kind, first) = (reason.kind.as_str(), self.finish.is_none());
        let failed = matches!(kind, "error" | "aborted");
        let open =
            self.parts.iter().map(|part| part.index).find(|index| self.open.contains_key(index));
        self.report_if(
            !failed && open.is_some(),
            "finish-with-open-blocks",
            open.filter(|_| first),
        );
        if first {
            self.parts.iter_mut().for_each(|part| part.body.flush());
            self.review_open_calls();
            let bad = self
                .parts
                .iter()
                .find(|part| part.is_call() && !answer::is_usable(&part.body.shown()));
            let bad = bad.map(|part| part.index);
            self.report_if(
                matches!(kind, "stop" | "tool-calls") && bad.is_some(),
                "arguments-not-json",
                bad,
            );
            let has_call = self.parts.iter().any(Part::is_call);
            self.report_if(kind == "tool-calls" && !has_call, "tool-calls-without-call", None);
            self.report_if(kind == "stop" && self.parts.is_empty(), "empty-response", None);
        }
        self.finish = Some(plain_finish(reason));
        self.replay_json = replay_json.map(String::from);
        self.report_if(
            self.replay().is_some_and(|state| !self.numbers_blocks(&state)),
            "replay-misaligned",
            None,
        );
        let valid = reason.failure.is_some_and(|failure| failure.validate().is_ok());
        self.report_if(failed && !valid, "invalid-failure", None);
        let miscoded = reason.failure.is_some_and(|failure| {
            let mut classifier = Classifier::new();
            classifier.add_message(failure.message);
            let overflow = Code::CONTEXT_WINDOW_EXCEEDED;
            classifier.classify().code() == overflow && failure.code != overflow
        });
        self.report_if(miscoded, "overflow-under-wrong-code", None);
    }

    fn replay(&self) -> Option<Value> {
        self.replay_json.as_ref().map(|json| serde_json::from_str(json).unwrap())
    }

    fn numbers_blocks(&self, state: &Value) -> bool {
        state["blocks"].is_null()
            || state["blocks"].as_array().is_some_and(|entries| entries.len() == self.parts.len())
    }
}

fn is_valid(index: &i64) -> bool {
    (0..=MAX_INDEX).contains(index)
}
