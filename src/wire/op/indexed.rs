//! The rules of calls that each begin, get their arguments and end on an index.

use super::block::{Block, Label, Target};
use super::blocks::Blocks;
use super::progress::{Doubt, Flags};
use super::steps::{Flow, Op, Ops, Steps};
use crate::block::Kind;
use crate::wire::event::{Key, Name, Value};

impl Blocks<'_> {
    /// The open block of a kind on an index, or the latest if there is no index.
    #[inline]
    pub(crate) fn open_on(&self, index: Key, kind: Kind) -> Option<Block> {
        self.with(Label::Index, index, |it| it.is_open() && it.kind == kind)
    }
}

impl Ops {
    /// The open block of a kind on an index, or else a new one.
    #[inline]
    pub(crate) fn find_or_open(&mut self, blocks: &Blocks<'_>, index: Key, kind: Kind) -> Target {
        blocks.open_on(index, kind).unwrap_or_else(|| self.open(blocks, kind, index)).at
    }

    /// No block may begin on the index of an open call.
    pub(crate) fn claim_index(&mut self, blocks: &Blocks<'_>, index: Key) {
        let is_shared = index.is_some() && blocks.open_on(index, Kind::ToolCall).is_some();
        self.add_if(is_shared, Op::Fail(Doubt::SharedIndex));
    }

    /// A call that comes at once, and so has no index.
    pub(crate) fn whole_call(
        &mut self,
        blocks: &Blocks<'_>,
        names: [Name<'_>; 2],
        arguments: Value,
    ) {
        let at = self.begin_call(blocks, Key::NONE, names);
        self.add(Op::Text(at, arguments));
        self.add(Op::Close(at));
    }

    pub(crate) fn begin_call(
        &mut self,
        blocks: &Blocks<'_>,
        index: Key,
        [id, name]: [Name<'_>; 2],
    ) -> Target {
        self.claim_index(blocks, index);
        let at = self.open(blocks, Kind::ToolCall, index).at;
        self.add(Op::Identify(at, id.value, name.value));
        at
    }

    /// Adds arguments to the call on an index. An id and a name that come with them must be its.
    pub(crate) fn continue_call(
        &mut self,
        blocks: &Blocks<'_>,
        index: Key,
        [id, name]: [Name<'_>; 2],
        arguments: Value,
    ) {
        let Some(call) = blocks.open_on(index, Kind::ToolCall) else {
            let is_homeless = arguments.is_some() && !blocks.is(Flags::FORGOT_OPEN_BLOCK);
            return self.add_if(is_homeless, Op::Fail(Doubt::NotOpen));
        };
        let is_one_of_several = !index.is_some() && blocks.open_count(Kind::ToolCall) > 1;
        self.add_if(is_one_of_several, Op::Fail(Doubt::Homeless));
        self.add_if(blocks.has_other_id(&call, id), Op::Fail(Doubt::IdAgainstIndex));
        self.add_if(blocks.has_other_name(&call, name), Op::Fail(Doubt::OtherName));
        self.add_if(id.is_some() || name.is_some(), Op::Identify(call.at, id.value, name.value));
        self.add(Op::Text(call.at, arguments));
    }

    /// A reply has one start, before its content.
    pub(crate) fn begin_reply(&mut self, blocks: &Blocks<'_>) {
        self.add_if(blocks.is(Flags::HAS_BLOCK), Op::Fail(Doubt::BeganAgain));
    }
}

impl Steps<'_> {
    /// Closes all blocks on an index.
    pub(crate) fn close_index(&mut self, index: Key) -> Flow {
        self.repeat(|blocks, ops| {
            let block = blocks.with(Label::Index, index, Block::is_open);
            block.into_iter().for_each(|block| ops.add(Op::Close(block.at)));
        })
    }

    /// A call with neither arguments nor an end may have lost both.
    pub(crate) fn distrust_bare_calls(&mut self) -> Flow {
        self.step(|blocks, ops| {
            let is_bare = blocks.is(Flags::FORGOT_BARE_CALL)
                || (blocks.open_count(Kind::ToolCall) > 0
                    && blocks.all().any(|it| it.is_open() && it.is_bare_call()));
            ops.raise(Flags::UNFINISHED_CALL.when(is_bare));
        })
    }
}
