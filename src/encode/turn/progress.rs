//! Writes a planned turn step by step: a pass over the blocks for each section, and one for results.

use core::ops::Range;

use super::crossing::{Crossing, Opened};
use super::error::TurnError;
use super::plan::Plan;
use super::reply::{Standing, Walk, range_in};
use super::results::Results;
use crate::block::Block;
use crate::json::next_value;
use crate::json::writer::{Writer, emit};
use crate::storage::Buffer;
use crate::wire::turn::{Answer, Element, Item, Section};

/// All that stays the same while a turn is written.
pub(super) struct Job<'a> {
    pub(super) crossing: Crossing<'a>,
    pub(super) plan: &'a Plan,
    pub(super) results: Option<&'a Results>,
}

/// The next step.
#[derive(Clone, Debug)]
enum Next {
    Opening,
    /// Find out whether this pass takes the block.
    Block,
    /// The item, from its start or from the end of the list of this number.
    Item(u8),
    Element(Listing),
    /// The end of a pass.
    Seam,
    Done,
}

/// Ranges are in the block's entry.
#[derive(Clone, Debug)]
struct Listing {
    number: u8,
    element: Range<usize>,
    end: usize,
    is_first: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Progress {
    next: Next,
    pass: usize,
    /// Whether this pass has written no item yet.
    is_first: bool,
    walk: Walk,
    opened: Option<Opened>,
}

impl Progress {
    pub(super) const START: Self =
        Self { next: Next::Opening, pass: 0, is_first: true, walk: Walk::NOWHERE, opened: None };

    /// Writes until the buffer is full, and says whether the last step has been taken.
    pub(super) fn run(
        &mut self,
        job: &Job<'_>,
        workspace: &mut dyn Buffer,
        out: &mut Writer<'_>,
    ) -> Result<bool, TurnError> {
        let target = job.crossing.target;
        let [reply_start, reply_end] = if job.plan.len > 0 { target.reply } else { [""; 2] };
        loop {
            let section = target.sections.get(self.pass);
            let next = match (self.next.clone(), section) {
                (Next::Done, _) => return Ok(true),
                (Next::Opening, _) => {
                    out.step(&[], |out| emit!(out, "[", reply_start)).map(|()| self.begin(job, 0))
                }
                (Next::Block, _) => Some(self.choose(job, workspace)?),
                (Next::Item(after), Some(section)) => {
                    self.item(job, section, after, workspace.bytes(), out).transpose()?
                }
                (Next::Element(list), Some(section)) => {
                    self.element(job, section, list, workspace.bytes(), out).transpose()?
                }
                (Next::Item(_) | Next::Element(_), None) => {
                    self.result(job, workspace.bytes(), out).transpose()?
                }
                (Next::Seam, Some(Section { around: [.., end], .. })) => {
                    let is_last = self.pass + 1 == target.sections.len();
                    let ends = [when(!self.is_first, end), when(is_last, reply_end)];
                    let taken = out.step(&[], |out| ends.iter().for_each(|&end| emit!(out, end)));
                    taken.map(|()| self.begin(job, self.pass + 1))
                }
                (Next::Seam, None) => {
                    let [_, end] = target.results;
                    let taken = out.step(&[], |out| emit!(out, when(!self.is_first, end), "]"));
                    taken.map(|()| Next::Done)
                }
            };
            let Some(next) = next else { return Ok(false) };
            self.next = next;
        }
    }

    fn begin(&mut self, job: &Job<'_>, pass: usize) -> Next {
        (self.pass, self.is_first, self.walk) = (pass, true, job.crossing.start());
        let is_wanted = pass < job.crossing.target.sections.len() || job.results.is_some();
        if is_wanted { Next::Block } else { Next::Seam }
    }

    fn choose(&mut self, job: &Job<'_>, workspace: &mut dyn Buffer) -> Result<Next, TurnError> {
        let section = job.crossing.target.sections.get(self.pass);
        let takes = |item: &Item<'_>| match section {
            Some(section) => (section.takes)(item),
            None => matches!(item.block, Block::ToolCall(_)),
        };
        while self.walk.position < job.plan.len {
            let start = job.results.map_or(0, |results| results.len);
            self.opened = job.crossing.open(&self.walk, workspace, start)?;
            if self.with_item(job, workspace.bytes(), takes) == Some(true) {
                return Ok(Next::Item(0));
            }
            self.walk.advance(job.crossing.reply);
        }
        Ok(Next::Seam)
    }

    fn end_item(&mut self, job: &Job<'_>) -> Next {
        self.is_first = false;
        self.walk.advance(job.crossing.reply);
        Next::Block
    }

    fn with_item<T>(
        &self,
        job: &Job<'_>,
        workspace: &[u8],
        take: impl FnOnce(&Item<'_>) -> T,
    ) -> Option<T> {
        let mut id = None;
        let mut item =
            job.crossing.item(&self.walk, self.opened.as_ref(), workspace, &mut id).ok()?;
        item.is_first_call = job.plan.first_call == Some(self.walk.position);
        item.is_silent = job.plan.is_silent;
        item.is_first_in_section = self.is_first;
        Some(take(&item))
    }

    /// The texts that a step's long pieces are cut from.
    fn sources<'a>(&self, job: &Job<'a>, workspace: &'a [u8]) -> [&'a [u8]; 6] {
        let block = job.crossing.content(&self.walk, self.opened.as_ref());
        let [id, name, body] = block.map_or([""; 3], |block| block.parts()).map(str::as_bytes);
        let namespace = block.and_then(|block| block.namespace()).unwrap_or("").as_bytes();
        [id, name, body, namespace, job.crossing.reply.replay.as_bytes(), workspace]
    }

    // These three give nothing while the buffer is full. An item that was chosen and is now gone
    // shows that the stream has changed.

    fn item(
        &mut self,
        job: &Job<'_>,
        section: &Section,
        after: u8,
        workspace: &[u8],
        out: &mut Writer<'_>,
    ) -> Option<Result<Next, TurnError>> {
        let entry = job.crossing.entry(&self.walk, self.opened.as_ref(), workspace);
        let list = out.step(&self.sources(job, workspace), |out| {
            let [start, between, _] = section.around;
            emit!(out, when(after == 0, if self.is_first { start } else { between }));
            self.with_item(job, workspace, |item| {
                let list = (section.write)(out, item, after)?;
                Some((list.number, range_in(entry, list.array)))
            })
        })?;
        Some(list.ok_or(TurnError::Changed).map(|list| match list {
            Some((number, Range { start, end })) => {
                Listing { number, element: start..start, end, is_first: true }.next(entry)
            }
            None => self.end_item(job),
        }))
    }

    fn element(
        &mut self,
        job: &Job<'_>,
        section: &Section,
        list: Listing,
        workspace: &[u8],
        out: &mut Writer<'_>,
    ) -> Option<Result<Next, TurnError>> {
        let entry = job.crossing.entry(&self.walk, self.opened.as_ref(), workspace);
        let taken = out.step(&self.sources(job, workspace), |out| {
            let [.., text] = job.crossing.content(&self.walk, self.opened.as_ref())?.parts();
            let json = core::str::from_utf8(entry.get(list.element.clone())?).ok()?;
            emit!(out, when(!list.is_first, ","));
            (section.element)(out, &Element { json, list: list.number, text });
            Some(())
        })?;
        let rest = Listing { is_first: false, ..list };
        Some(taken.ok_or(TurnError::Changed).map(|()| rest.next(entry)))
    }

    fn result(
        &mut self,
        job: &Job<'_>,
        workspace: &[u8],
        out: &mut Writer<'_>,
    ) -> Option<Result<Next, TurnError>> {
        let (target, position) = (job.crossing.target, self.walk.position);
        let taken = out.step(&self.sources(job, workspace), |out| {
            let given = job.results?.get(workspace, position);
            let (text, is_error) = match (given, job.crossing.reply.blocks.standing(position)) {
                (Some((text, is_error)), _) => (core::str::from_utf8(text).ok()?, is_error),
                (None, Standing::Rejected(answer)) => (answer, true),
                (None, _) => return None,
            };
            let [start, _] = target.results;
            emit!(out, ",", when(self.is_first, start));
            self.with_item(job, workspace, |item| {
                let Block::ToolCall(call) = item.block else { return None };
                (target.result)(out, &Answer { item, call, text, is_error });
                Some(())
            })?
        })?;
        Some(taken.ok_or(TurnError::Changed).map(|()| self.end_item(job)))
    }
}

impl Listing {
    fn next(self, entry: &[u8]) -> Next {
        match entry.get(..self.end).and_then(|array| next_value(array, self.element.end)) {
            Some(element) => Next::Element(Self { element, ..self }),
            None => Next::Item(self.number),
        }
    }
}

fn when(is_wanted: bool, text: &'static str) -> &'static str {
    if is_wanted { text } else { "" }
}
