//! What an event need not capture. Most of a stream's bytes are snapshots of what its deltas have
//! said already.

use super::items::has_streamed;
use super::names::{Names, sole_place};
use super::schema::{self, Event, HAD_DELTA, Item, Place, Type, streamed};
use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::{Key, Need, Sight};
use crate::wire::op::{Block, Blocks};

pub(super) fn need(blocks: &Blocks<'_>, sight: &Sight<'_>, question: u8) -> Need {
    let event: Event<'_> = sight.root();
    match (question, event.event_type()) {
        (schema::DELTA | schema::FINAL, _) if !event.kind().is_some() => Need::AsListed,
        (schema::DELTA, Some(Type::Delta(kind, _))) => Need::For(Keep::of(kind)),
        (schema::DELTA, Some(Type::OpaqueDelta(_))) => Need::For(Keep::OPAQUE),
        (schema::FINAL, Some(Type::Final(kind, _))) => {
            match streaming(blocks, Names::of_event(event), kind) {
                Some(_) if kind.is_prose() => Need::Nothing,
                Some(_) if blocks.keeps(Keep::CALLS) && !blocks.lacks_arguments() => Need::Print,
                _ => Need::For(Keep::of(kind)),
            }
        }
        (schema::DELTA | schema::FINAL, _) => Need::Nothing,
        (schema::ITEM, _) => blocks.need_whole(sight.own::<Item<'_>>().block_kind()),
        (schema::OUTPUT, kind) => {
            need_output(blocks, sight.own(), matches!(kind, Some(Type::Created | Type::Progress)))
        }
        (_, Some(Type::Created | Type::Progress)) if event.item().is_none() => Need::Nothing,
        _ => need_content(blocks, event, sight.around(), question),
    }
}

/// The open item with deltas that either of the names stands for.
fn streaming(blocks: &Blocks<'_>, names: Names<'_>, kind: Kind) -> Option<Block> {
    let is_streaming = |it: &Block| it.is_open() && it.is_marked(HAD_DELTA);
    names.find_named(blocks, kind, true).ok()?.filter(is_streaming)
}

fn need_output(blocks: &Blocks<'_>, item: Item<'_>, is_early: bool) -> Need {
    let is_repeat = |kind| blocks.is(streamed(kind)) && blocks.open_count(kind) == 0;
    match item.block_kind() {
        None | Some(Kind::ToolCall) if is_early => Need::For(Keep::NOTHING),
        Some(_) if is_early => Need::Nothing,
        Some(Kind::ToolCall) => {
            let call = blocks.with_id(item.call_id(), |it| it.kind == Kind::ToolCall);
            let is_closed = has_streamed(blocks) && call.is_some_and(|call| !call.is_open());
            if is_closed {
                Need::For(Keep::NOTHING)
            } else {
                blocks.need_whole(Some(Kind::ToolCall))
            }
        }
        Some(kind) if is_repeat(kind) && item.kind().is("function_call_output") => {
            Need::For(Keep::NOTHING)
        }
        Some(kind) if is_repeat(kind) => Need::Nothing,
        kind => blocks.need_whole(kind),
    }
}

/// An item's arguments, or a text of its own.
fn need_content(blocks: &Blocks<'_>, event: Event<'_>, item: Item<'_>, question: u8) -> Need {
    let is_done = event.item().is_some_and(|it| it.value() == item.value());
    // With no type yet, it may turn out to be an opaque item, which needs all of itself.
    let Some(kind) = item.block_kind() else { return Need::AsListed };
    let names = Names::of_item(item, if is_done { event.index() } else { Key::NONE });
    if kind == Kind::Opaque {
        return Need::For(Keep::NOTHING);
    }
    if question == schema::ARGUMENTS {
        let is_known = match event.event_type() {
            Some(Type::ItemDone) if is_done => streaming(blocks, names, Kind::ToolCall).is_some(),
            _ => !is_done && has_streamed(blocks) && names.by_id(blocks, Kind::ToolCall).is_some(),
        };
        let is_compared = is_known && blocks.keeps(Keep::CALLS) && !blocks.lacks_arguments();
        return if is_compared { Need::Print } else { Need::AsListed };
    }
    let (place, texts) = match question {
        schema::SUMMARY => (Place::Summary, item.summaries()),
        _ => (Place::Content, item.texts()),
    };
    let is_repeat =
        streaming(blocks, names, kind).is_some_and(|block| sole_place(&block) == Some(place));
    if is_repeat && !texts.first().is_some() { Need::Nothing } else { Need::For(Keep::of(kind)) }
}
