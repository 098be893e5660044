//! All that adding a string to a block takes, while the blocks stay as they are.

use super::ledger::{Effect, Ledger};
use super::notes::lengthen;
use crate::block::Kind;
use crate::invariant::{Bug, OrBug};
use crate::wire::event::{ArgumentsPrint, Value};
use crate::wire::op::{Flow, NOTES, Op, State, Target};
use crate::wire::scratch::Scratch;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Repeat {
    at: Target,
    member: Option<u8>,
    pub(crate) goes: Goes,
}

/// Where the string goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goes {
    Nowhere,
    /// Into a delta of the block with this number. `running` is as in the block's row.
    Delta {
        kind: Kind,
        number: u32,
        running: u32,
    },
    /// Into the note that lies here.
    Note(u32),
    /// Through the builder, which looks at it for markup.
    #[cfg(feature = "markup")]
    Sifted,
}

impl Repeat {
    /// What it takes to do again all that the present event did, if that was to add one string.
    pub(crate) fn of(ledger: &Ledger, scratch: &Scratch<'_>) -> Result<Option<Self>, Bug> {
        let Effect::Delta(at, member, _) = ledger.work.effect else { return Ok(None) };
        let block = ledger.blocks(scratch).row(at.0)?;
        let body = ledger.blocks(scratch).body(&block)?;
        let goes = match (member, body.notes.1.checked_sub(1)) {
            (Some(_), Some(last)) if block.has_json(ledger.keep) => Goes::Note(last),
            (None, _) if body.high != 0 || body.held != 0 || block.is(State::HAS_NAMESPACE) => {
                return Ok(None);
            }
            (None, _) if block.is_kept() => {
                Goes::Delta { kind: block.kind, number: body.number, running: body.running }
            }
            _ => Goes::Nowhere,
        };
        Ok(Some(Self { at, member, goes }))
    }

    /// The same, while markup is read.
    #[cfg(feature = "markup")]
    pub(crate) fn sifted(self) -> Self {
        match self.goes {
            Goes::Delta { kind: Kind::Text | Kind::ToolCall, .. } => {
                Self { goes: Goes::Sifted, ..self }
            }
            _ => self,
        }
    }

    /// The op that adds a value in the same way.
    pub(crate) fn op(&self, value: Value) -> Op {
        self.member.map_or(Op::Text(self.at, value), |member| Op::Note(self.at, member, value))
    }

    /// Takes note of text that the block has been given without the builder.
    #[inline(never)]
    pub(crate) fn follow(scratch: &mut Scratch<'_>, running: u32, text: &str) -> Result<(), Bug> {
        let place = running.checked_sub(1).or_bug()?;
        let mut print = ArgumentsPrint::from_words(scratch.words(NOTES, place)?);
        print.feed(text.as_bytes());
        scratch.set_words(NOTES, place, &print.words())
    }

    /// Adds a string to a note without the builder. If the scratch is full, nothing changes.
    #[inline(always)]
    pub(crate) fn note(scratch: &mut Scratch<'_>, note: u32, json: &[u8]) -> Flow {
        lengthen(scratch, note, json)
    }
}
