//! `reasoning_details`: reasoning with signatures.

use super::*;

/// Each detail is a block of its own, so that each keeps its signature.
/// `plain` is the same text under another key, which takes the place of the details' own.
#[inline(never)]
pub(super) fn read_details(
    turn: &mut Turn<'_>,
    delta: Group,
    plain: &mut Option<Record>,
) -> Result<(), Halt> {
    let (mut rest, has_plain) = (delta, plain.is_some());
    while let Some(record) = rest.next(&turn.scratch, REASONING_DETAIL) {
        let detail = delta.inside(record);
        let has_text = detail.string(&turn.scratch, THINKING).is_some();
        if !has_text && !is_sealed(turn, detail) {
            continue;
        }
        if let Some(text) = plain.take_if(|_| !has_text) {
            turn.add_prose(Kind::Reasoning, text)?;
        }
        if is_another_detail(turn, detail) {
            turn.close_latest(Kind::Reasoning)?;
        }
        describe_reasoning(turn, record, detail)?;
        let text = if has_plain { plain.take() } else { detail.get(&turn.scratch, THINKING) };
        if let Some(text) = text {
            turn.add_prose(Kind::Reasoning, text)?;
        }
        if detail.has(&turn.scratch, ENCRYPTED) {
            turn.close_latest(Kind::Reasoning)?;
        }
    }
    Ok(())
}

fn is_sealed(turn: &Turn<'_>, detail: Group) -> bool {
    detail.has(&turn.scratch, Field::SIGNATURE) || detail.has(&turn.scratch, ENCRYPTED)
}

fn detail_keys(turn: &Turn<'_>, detail: Group) -> (u64, u64) {
    let key = |field| detail.key(&turn.scratch, field).unwrap_or(0);
    (key(Field::INDEX), key(Field::TYPE))
}

/// Whether the detail cannot continue the open reasoning block.
#[inline(never)]
fn is_another_detail(turn: &Turn<'_>, detail: Group) -> bool {
    turn.latest(Kind::Reasoning).is_some_and(|block| {
        let is_other = (block.id_key, block.other_key) != detail_keys(turn, detail);
        (block.is(DESCRIBED) && is_other)
            || block.is(SEALED)
            || detail.has(&turn.scratch, ENCRYPTED)
    })
}

#[inline(never)]
fn describe_reasoning(turn: &mut Turn<'_>, record: Record, detail: Group) -> Result<(), Halt> {
    let mut block = turn.latest_or_open(Kind::Reasoning)?;
    turn.start(&mut block)?;
    if !block.is(DESCRIBED) {
        turn.note_base(&mut block, record, THINKING.bit())?;
    }
    turn.note_value(&mut block, Note::Signature, detail.get(&turn.scratch, Field::SIGNATURE))?;
    (block.id_key, block.other_key) = detail_keys(turn, detail);
    block.set(DESCRIBED, true);
    block.set(SEALED, is_sealed(turn, detail));
    turn.save(&block)
}
