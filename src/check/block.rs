//! The contract rules that concern one block. They follow the block as an assembler would build it.

use core::hash::Hasher;

use super::marks::mark;
use super::rule::{Rule, Rules};
use crate::block::Kind;
use crate::chunk::{BlockEnd, Chunk};
use crate::delta::Delta;
use crate::digest::Digest;
use crate::json::Validator;
use crate::storage::{Checked, Mark};

/// Follows a chunk of the given kind for a block that is not closed.
pub(super) fn follow(block: &mut Checked, chunk: &Chunk<'_>, kind: Kind, broken: &mut Rules) {
    let shows = block.kind.get_or_insert(kind).shows(kind);
    match chunk {
        Chunk::TextDelta { text, .. } | Chunk::ReasoningDelta { text, .. } if shows => {
            add_delta(block, text);
        }
        Chunk::ToolCallDelta { id, name, arguments, .. } if shows => {
            identify(block, id, *name, broken);
            add_delta(block, arguments);
        }
        Chunk::BlockEnd { block: end, .. } => close(block, end, kind, shows, broken),
        _ => {}
    }
}

/// Gives up on a character that never completed, as an assembler does.
pub(super) fn flush(block: &mut Checked) {
    let mut joiner = block.joiner;
    joiner.flush(&mut |text| add_text(block, text));
    block.joiner = joiner;
}

pub(super) fn add_text(block: &mut Checked, text: &str) {
    block.body.write(text.as_bytes());
    if block.kind == Some(Kind::ToolCall) {
        block.arguments.feed(text);
    }
}

fn add_delta(block: &mut Checked, delta: &Delta<'_>) {
    let mut joiner = block.joiner;
    joiner.join(delta, &mut |text| add_text(block, text));
    block.joiner = joiner;
    block.had_delta = true;
}

fn identify(block: &mut Checked, id: &str, name: Option<&str>, broken: &mut Rules) {
    let (id, name) = (mark(id), name.map_or(block.name, mark));
    let changed = |old: Option<Mark>, new| old.is_some() && old != new;
    broken.add_if(changed(block.id, id) || changed(block.name, name), Rule::ToolCallIdentity);
    block.id = id;
    block.name = name.or(block.name);
}

fn close(block: &mut Checked, end: &BlockEnd<'_>, kind: Kind, shows: bool, broken: &mut Rules) {
    flush(block);
    if let BlockEnd::Whole(whole) = end {
        let [id, name, body] = whole.parts();
        broken.add_if(
            block.had_delta && (!shows || block.body != Digest::of(body)),
            Rule::EndDiffersFromDeltas,
        );
        block.kind = Some(kind);
        if kind == Kind::ToolCall {
            identify(block, id, Some(name), broken);
            block.name = mark(name);
            block.arguments = Validator::new();
            block.arguments.feed(body);
        }
    }
    let nameless = block.id.is_none() || block.name.is_none();
    broken.add_if(block.kind == Some(Kind::ToolCall) && nameless, Rule::ToolCallIdentity);
}
