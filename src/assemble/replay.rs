//! The replay state that goes with the kept blocks.

use core::fmt;

use super::blocks::Blocks;
use crate::chunk::ReplayState;
use crate::json::{Elements, elements, member};

/// A reply's replay state. `Display` gives its JSON: byte for byte as it came, unless entries
/// were dropped with their blocks, and then `{"response":…,"blocks":[…]}`.
#[derive(Clone)]
pub struct Replay<'a> {
    state: ReplayState<'a>,
    blocks: Blocks<'a>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(state: ReplayState<'a>, blocks: Blocks<'a>) -> Self {
        Self { state, blocks }
    }

    /// The JSON of `response`.
    pub fn response(&self) -> Option<&'a str> {
        member(self.state.json(), "response")
    }

    /// The JSON of one entry for each kept block; none if the state has no `blocks`.
    pub fn entries(&self) -> Option<ReplayEntries<'a>> {
        self.state.entries()?;
        let entries = elements(member(self.state.json(), "blocks")?);
        Some(ReplayEntries { entries, blocks: self.blocks.clone() })
    }

    /// The JSON as it came, with an entry for each block seen.
    #[cfg(any(feature = "store", feature = "turn", feature = "translate"))]
    pub(crate) fn as_given(&self) -> &'a str {
        self.state.json()
    }

    /// The JSON as it came, if no entry was dropped.
    pub(super) fn unpruned(&self) -> Option<&'a str> {
        let all_kept = || self.blocks.clone().count() == self.blocks.seen_left();
        (self.state.entries().is_none() || all_kept()).then_some(self.state.json())
    }
}

impl fmt::Display for Replay<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut write = |pieces: &[&str]| pieces.iter().try_for_each(|piece| f.write_str(piece));
        if let Some(json) = self.unpruned() {
            return write(&[json]);
        }
        match self.response() {
            Some(response) => write(&["{\"response\":", response, ",\"blocks\":["])?,
            None => write(&["{\"blocks\":["])?,
        }
        for (at, entry) in self.entries().into_iter().flatten().enumerate() {
            write(&[if at == 0 { "" } else { "," }, entry])?;
        }
        write(&["]}"])
    }
}

impl fmt::Debug for Replay<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The replay entries of the kept blocks, each as JSON.
#[derive(Clone, Debug)]
pub struct ReplayEntries<'a> {
    entries: Elements<'a>,
    blocks: Blocks<'a>,
}

impl<'a> Iterator for ReplayEntries<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.entries.find(|_| matches!(self.blocks.step(), Some(Some(_))))
    }
}
