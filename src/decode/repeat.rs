//! The way of an event that is the last one over again: its text goes straight from the input to
//! whoever takes it.

use super::machine::{CARRY, Machine, Phase};
use crate::block::Kind;
use crate::chunk::Index;
use crate::invariant::Bug;
use crate::json::{plain_end, unescape};
use crate::wire::scratch::{Lane, Scratch};

/// The longest delta with escapes that takes this way.
const ESCAPED_BYTES: usize = 64;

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
    /// how many bytes they had. It is not asked about a block that is not kept.
    #[inline(always)]
    pub(super) fn repeat(
        &mut self,
        bytes: &mut [u8],
        input: &[u8],
        mut take: impl FnMut(Index, Kind, &str, u64) -> bool,
    ) -> Result<usize, Bug> {
        let Some(memo) =
            self.memo.filter(|_| self.lanes.len(Lane::CACHE) > 0 && !self.stops_at_events)
        else {
            return Ok(0);
        };
        let (mut rest, mut room) = (input, [0; ESCAPED_BYTES]);
        while !rest.is_empty() {
            let cache = self.lanes.get(bytes, self.lanes.all(Lane::CACHE))?;
            let Ok(fit) = self.template.fit(cache, rest) else { break };
            if !fit.follows(self.ledger.progress.sequence) {
                break;
            }
            if let Some(number) = memo.repeat.number {
                let text = match fit.delta.plain {
                    "" => rest
                        .get(fit.delta.start + 1..fit.delta.end - 1)
                        .and_then(|raw| spell(raw, &mut room)),
                    plain => Some(plain),
                };
                let line = self.framer.line() + u64::from(memo.head.lines);
                let Some(text) =
                    text.filter(|text| take(number.into(), memo.repeat.kind, text, line))
                else {
                    break;
                };
                memo.repeat.follow(&mut Scratch::new(bytes, &mut self.lanes), text)?;
            }
            self.ledger.progress.sequence = fit.sequence;
            self.framer.pass(memo.head);
            rest = rest.get(fit.len..).unwrap_or_default();
        }
        Ok(input.len() - rest.len())
    }
}

/// The text of the inside of a string, if that is whole and valid, and fits.
#[inline(never)]
fn spell<'a>(raw: &'a [u8], room: &'a mut [u8; ESCAPED_BYTES]) -> Option<&'a str> {
    if plain_end(raw, 0) == raw.len() {
        return str::from_utf8(raw).ok();
    }
    let text = room.get_mut(..raw.len())?;
    crate::storage::copy(text, 0, raw)?;
    match unescape(text) {
        (len, 0) => crate::json::text_within(room, 0, len),
        _ => None,
    }
}
