//! What the model says of the chunks that it has seen.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::report::{Assembled, PlainBlock, Report};
use super::{Model, Part, is_prose};

/// Whether arguments are empty or one JSON object.
pub fn is_usable(arguments: &str) -> bool {
    let is_json = serde_json::from_str::<IgnoredAny>(arguments).is_ok();
    arguments.is_empty()
        || (is_json && arguments.trim_start().starts_with('{') && !is_too_deep(arguments))
}

/// Whether a 129th level opens before anything else is wrong.
pub fn is_too_deep(json: &str) -> bool {
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    let too_deep_at = json.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
        depth > 128
    });
    too_deep_at.is_some_and(|at| {
        serde_json::from_str::<IgnoredAny>(&json[..=at]).is_err_and(|error| error.is_eof())
    })
}

impl Part {
    fn block(&self) -> Option<PlainBlock> {
        let stand_in = if self.is_call() { format!("call-{}", self.index) } else { String::new() };
        let id = self.id.clone().unwrap_or(stand_in);
        let is_lost = self.is_opaque() && self.body.is_empty();
        (!is_lost).then(|| [self.block_type.clone(), id, self.name.clone(), self.body.shown()])
    }

    fn content_len(&self) -> usize {
        let type_name =
            if self.is_opaque() && !self.body.is_empty() { self.block_type.len() } else { 0 };
        self.id().len() + self.name.len() + type_name + self.body.shown().len()
    }
}

impl Model {
    pub fn content_len(&self) -> usize {
        self.parts.iter().map(Part::content_len).sum::<usize>()
            + self.replay_json.as_ref().map_or(0, String::len)
    }

    pub fn block_count(&self) -> usize {
        self.parts.len()
    }

    pub fn assembled(&self) -> Assembled {
        let is_blank = |text: &str| {
            text.chars().all(|c| (c.is_whitespace() || c == '\u{feff}') && c != '\u{85}')
        };
        let blocks = || self.parts.iter().filter_map(|part| self.kept(part));
        Assembled {
            blocks: blocks().collect(),
            interrupted_blocks: blocks()
                .filter(|[block_type, .., text]| is_prose(block_type) && !is_blank(text))
                .collect(),
            usage: self.usage,
            finish: self.finish.clone(),
            replay_state: self
                .replay()
                .filter(|state| self.numbers_blocks(state))
                .map(|state| self.pruned(state)),
            content_len: self.content_len(),
        }
    }

    pub fn report(&self) -> Report {
        let (name, code) = self.outcome();
        Report {
            assembled: self.assembled(),
            violations: self.violations.clone(),
            outcome: (name, code.map(String::from)),
            verdicts: if name == "tool-calls" { self.verdicts() } else { Vec::new() },
        }
    }

    fn kept(&self, part: &Part) -> Option<PlainBlock> {
        let truncated = self.finish.as_ref().is_some_and(|(kind, _)| kind == "max-tokens");
        part.block().filter(|_| !(truncated && part.is_call()))
    }

    fn pruned(&self, state: Value) -> Value {
        let Some(entries) = state["blocks"].as_array() else { return state };
        let kept = entries.iter().zip(&self.parts).filter(|(_, part)| self.kept(part).is_some());
        let kept: Vec<_> = kept.map(|(entry, _)| entry).collect();
        match state.get("response") {
            _ if kept.len() == entries.len() => state.clone(),
            Some(response) => json!({"response": response, "blocks": kept}),
            None => json!({"blocks": kept}),
        }
    }

    fn outcome(&self) -> (&'static str, Option<&str>) {
        let kind = self.finish.as_ref().map(|(kind, _)| kind.as_str());
        let code = self.finish.as_ref().and_then(|(_, code)| code.as_deref());
        let table = [
            (self.too_deep, "failed", Some("LIMIT_EXCEEDED")),
            (self.in_doubt, "failed", Some("INVARIANT")),
            (kind == Some("aborted"), "interrupted", code.or(Some("ABORTED"))),
            (kind == Some("error"), "failed", code.or(Some("UNKNOWN"))),
            (kind.is_none(), "failed", Some("STREAM_CLOSED")),
            (kind == Some("max-tokens"), "truncated", None),
            (!matches!(kind, Some("stop" | "tool-calls")), "other", None),
            (self.parts.iter().any(|part| part.block().is_none()), "failed", Some("INVARIANT")),
            (self.parts.is_empty(), "failed", Some("EMPTY_RESPONSE")),
            (self.parts.iter().any(Part::is_call), "tool-calls", None),
            (kind == Some("tool-calls"), "failed", Some("MALFORMED_RESPONSE")),
        ];
        table
            .into_iter()
            .find(|row| row.0)
            .map_or(("completed", None), |(_, name, code)| (name, code))
    }

    fn verdicts(&self) -> Vec<(PlainBlock, Option<&'static str>)> {
        let calls: Vec<_> =
            self.parts.iter().filter(|part| part.is_call()).filter_map(Part::block).collect();
        let verdict = |(at, call): (usize, &PlainBlock)| {
            let [block_type, id, name, arguments] = call.clone();
            let code = match () {
                () if name.is_empty() || name.contains(char::is_control) => Some("UNKNOWN_TOOL"),
                () if !is_usable(&arguments) => Some("INVALID_ARGS"),
                () if calls[..at].iter().any(|earlier| earlier[1] == id) => Some("INVARIANT"),
                () if id.contains(char::is_control) => Some("INVARIANT"),
                () => None,
            };
            let arguments =
                if code.is_none() && arguments.is_empty() { "{}".into() } else { arguments };
            ([block_type, id, name, arguments], code)
        };
        calls.iter().enumerate().map(verdict).collect()
    }
}
