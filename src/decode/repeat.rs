//! The way of an event that is the last one over again: its text goes straight from the input to
//! whoever takes it.

use super::machine::{CARRY, Machine, Phase};
use crate::block::Kind;
use crate::chunk::Index;
use crate::invariant::{Bug, OrBug, bug};
use crate::json::spell_into;
use crate::wire::builder::{Goes, Repeat};
use crate::wire::scratch::{Halt, Lane, Scratch};

/// The longest delta with escapes that takes this way.
const ESCAPED_BYTES: usize = 256;

impl Machine {
    /// Whether the next byte could begin such an event, with no chunk owed before it.
    #[inline(always)]
    pub(super) fn may_repeat(&self, given: u32) -> bool {
        self.memo.is_some()
            && self.phase == Phase::Reading
            && given >= self.released.unwrap_or(0)
            && self.lanes.len(CARRY) == 0
            && self.framer.is_between_events()
            && !self.seen.end_of_input
    }

    /// Takes such events off the start of `input`, for as long as `take` takes their text, and says
    /// how many bytes they had. It is asked only about what would be a delta.
    #[inline(always)]
    pub(super) fn repeat(
        &mut self,
        bytes: &mut [u8],
        input: &[u8],
        mut take: impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> Result<usize, Bug> {
        let Some(memo) = self.memo.filter(|_| !self.stops_at_events) else {
            return Ok(0);
        };
        let (mut rest, mut spelled) = (input, heapless::String::<ESCAPED_BYTES>::new());
        // Room for a note may be found by giving up the template.
        while !rest.is_empty() && self.lanes.len(Lane::CACHE) > 0 {
            let cache = self.lanes.get(bytes, self.lanes.all(Lane::CACHE))?;
            let fit = match self.template.fit(cache, rest) {
                Ok(fit) if fit.follows(self.ledger.progress.sequence) => fit,
                Err(Some(difference)) => match self.template.learn(cache, rest, difference) {
                    Some(()) => continue,
                    None => {
                        self.memo = None;
                        break;
                    }
                },
                _ => break,
            };
            let mut scratch = Scratch::new(bytes, &mut self.lanes);
            match memo.repeat.goes {
                Goes::Nowhere => {}
                Goes::Delta { kind, number, running } => {
                    let mut text = fit.delta.plain;
                    if text.is_empty() {
                        spelled.clear();
                        let Some(()) = spell_into(rest, fit.delta.start + 1, &mut spelled) else {
                            break;
                        };
                        text = &spelled;
                    }
                    if !take(
                        number.into(),
                        kind,
                        text,
                        self.framer.line() + u64::from(memo.head.lines),
                    ) {
                        break;
                    }
                    Repeat::follow(&mut scratch, running, text)?;
                }
                Goes::Note(note) => {
                    let json = rest.get(fit.delta.start..fit.delta.end).or_bug()?;
                    match Repeat::note(&mut scratch, note, json) {
                        Ok(()) => {}
                        Err(Halt::Full) => break,
                        Err(_) => return Err(bug()),
                    }
                }
            }
            self.ledger.progress.sequence = fit.sequence;
            self.framer.pass(memo.head);
            rest = rest.get(fit.len..).unwrap_or_default();
        }
        Ok(input.len() - rest.len())
    }
}
