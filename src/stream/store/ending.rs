//! The usage and the finish of a saved reply.

use core::ops::Range;

use crate::assemble::Reply;
use crate::chunk::Finish;
use crate::json::writer::{Json, Optional, Quoted, Writer, emit};
use crate::json::{member, next_value};
use crate::usage::Usage;

/// How far they are written. The replay state goes out as it came, less the entries of withdrawn
/// calls: its head, then each entry, then its tail.
#[derive(Clone, Debug)]
pub(super) struct Ending {
    /// Where the piece of the replay state lies that is to be written next.
    piece: Range<usize>,
    /// How many pieces are done.
    done: usize,
    /// How many entries are pieces of their own: none, unless one is left out.
    entries: usize,
    has_entry: bool,
}

impl Ending {
    pub(super) fn new(reply: Reply<'_>, state: &str) -> Self {
        let count = reply.seen_count();
        let prunes = (0..count).any(|position| reply.is_withdrawn(position));
        let array = member(state, "blocks").filter(|array| prunes && array.starts_with("["));
        let bracket = array.and_then(|it| it.as_ptr().addr().checked_sub(state.as_ptr().addr()));
        let (end, entries) = bracket.map_or((state.len(), 0), |at| (at.saturating_add(1), count));
        Self { piece: 0..end, done: 0, entries, has_entry: false }
    }

    pub(super) fn write(
        &mut self,
        out: &mut Writer<'_>,
        reply: Reply<'_>,
        finish: Option<Finish<'_>>,
        state: &str,
    ) -> Option<()> {
        while self.done <= self.entries.saturating_add(1) {
            let piece = state.get(self.piece.clone()).unwrap_or("");
            let entry = self.done.checked_sub(1).filter(|&position| position < self.entries);
            let is_entry = entry.is_some_and(|position| !reply.is_withdrawn(position));
            out.step(&[piece.as_bytes()], |out| match (self.done, finish) {
                (0, _) => head(out, reply, finish, piece),
                _ if is_entry => emit!(out, if self.has_entry { "," } else { "" }, Json(piece)),
                (_, Some(_)) if entry.is_none() => emit!(out, Json(piece), "}\n"),
                _ => {}
            })?;
            // A value is found from the bracket or the comma before it.
            let from = self.piece.end.saturating_sub((self.done == 0).into());
            let next = (self.done < self.entries).then(|| next_value(state.as_bytes(), from));
            self.piece = next.flatten().unwrap_or(self.piece.end..state.len());
            (self.done, self.has_entry) = (self.done + 1, self.has_entry || is_entry);
        }
        Some(())
    }
}

fn head(out: &mut Writer<'_>, reply: Reply<'_>, finish: Option<Finish<'_>>, state: &str) {
    reply.usage().iter().for_each(|counts| usage(out, counts));
    if let Some(finish) = finish {
        reason(out, &finish);
        emit!(out, Optional("replayState", (!state.is_empty()).then_some(Json(state))));
    }
}

fn usage(out: &mut Writer<'_>, usage: &Usage) {
    emit!(out, r#"{"type":"usage","usage":{"inputTokens":"#, usage.input_tokens);
    emit!(out, r#","outputTokens":"#, usage.output_tokens);
    emit!(out, Optional("cacheReadTokens", usage.cache_read_tokens));
    emit!(out, Optional("cacheWriteTokens", usage.cache_write_tokens));
    emit!(out, Optional("reasoningTokens", usage.reasoning_tokens), "}}\n");
}

fn reason(out: &mut Writer<'_>, finish: &Finish<'_>) {
    emit!(out, r#"{"type":"finish","reason":{"kind":"#, Quoted(finish.kind.as_str()));
    if let Some(failure) = &finish.failure {
        emit!(out, r#","failure":{"message":"#, Quoted(failure.message));
        emit!(out, r#","code":"#, Quoted(failure.code.as_str()));
        emit!(out, Optional("status", failure.status.map(u64::from)));
        emit!(out, Optional("providerRetryAfterMs", failure.provider_retry_after_ms));
        emit!(out, Optional("requestId", failure.request_id.map(Quoted)));
        let should_retry = failure.should_retry.map(|it| if it { "true" } else { "false" });
        emit!(out, Optional("shouldRetry", should_retry), "}");
    }
    emit!(out, "}");
}
