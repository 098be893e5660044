//! What an event need not capture.

use super::*;

/// Most of a stream's bytes are snapshots of what its deltas have said already.
pub(super) fn need(ledger: &Ledger, event: &Event<'_, '_>, field: Field) -> Need {
    let scratch = event.scratch;
    let named = event.nearby(Field::EVENT_TYPE).get(scratch, Field::EVENT_TYPE);
    let event_type = named.and_then(|name| scratch.look_up(name.raw, TYPES));
    let kind = kind_of(scratch, event.object());
    let is_repeat =
        ledger.progress.streamed && (field == OUTPUT_ITEM || event.may_have(OUTPUT_ITEM));
    let is_wanting = |it: &Block| it.is_open() && !it.is(Flags::HAS_CONTENT);
    let wants = |kind| scratch.find_block(|it| it.kind == kind && is_wanting(it)).is_some();
    // Whether the item that the event names has had deltas that cover this field.
    let was_streamed = |kinds: &[Kind], keys: Group, covers: &dyn Fn(&Block) -> bool| {
        let names = Names::of(scratch, event.nearby(Field::INDEX).key(scratch, Field::INDEX), keys);
        let mut found = kinds.iter().filter_map(|&kind| names.find_named(ledger, scratch, kind));
        found.next().is_some_and(|block| block.is(HAD_DELTA) && covers(&block))
    };
    match (field, event_type) {
        (DELTA | FINAL, _) if named.is_none() => Need::AsListed,
        (DELTA, Some(Type::Delta(kind, _))) => Need::For(Keep::of(kind)),
        (DELTA, Some(Type::OpaqueDelta(_))) => Need::For(Keep::OPAQUE),
        (FINAL, Some(Type::Final(kind, _)))
            if !was_streamed(&[kind], event.nearby(ITEM_ID), &|_| true) =>
        {
            Need::For(Keep::of(kind))
        }
        (DELTA | FINAL, _) | (OUTPUT_ITEM, Some(Type::Progress)) => Need::Nothing,
        (OUTPUT_ITEM, _) if is_repeat => match kind {
            Some(Kind::Opaque) => Need::Nothing,
            Some(Kind::ToolCall) if !ledger.progress.has_call => Need::For(Keep::NOTHING),
            Some(kind) if !wants(kind) => Need::Nothing,
            _ => Need::For(Keep::NOTHING),
        },
        (ITEM | OUTPUT_ITEM, _) => need_whole(ledger, kind),
        _ if kind == Some(Kind::Opaque) => Need::For(Keep::NOTHING),
        (Field::ARGUMENTS, _)
            if is_repeat && ledger.progress.has_call && !wants(Kind::ToolCall) =>
        {
            Need::Nothing
        }
        (Field::TEXT | SUMMARY, _)
            if is_repeat && !wants(Kind::Text) && !wants(Kind::Reasoning) =>
        {
            Need::Nothing
        }
        _ if is_repeat => Need::AsListed,
        _ => {
            let any = [Kind::Text, Kind::Reasoning, Kind::ToolCall];
            let kinds = kind.as_ref().map_or(&any[..], core::slice::from_ref);
            // With no type yet, only the id shows that this is the item that was streamed.
            let is_certain =
                |it: &Block| kind.is_some() || Names::of(scratch, None, event.object()).fit_id(it);
            let covers =
                |it: &Block| sole_place(it) == Some(field) && it.is_open() && is_certain(it);
            match kind {
                _ if was_streamed(kinds, event.object(), &covers) => Need::Nothing,
                Some(kind) => Need::For(Keep::of(kind)),
                None => Need::AsListed,
            }
        }
    }
}
