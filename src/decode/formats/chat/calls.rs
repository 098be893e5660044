//! Tool calls, which come in fragments.

use super::*;

#[inline(never)]
pub(super) fn read_call(
    turn: &mut Turn<'_>,
    record: Record,
    call: Group,
    is_whole: bool,
) -> Result<(), Halt> {
    let continued = if is_whole { None } else { continued_call(turn, call) };
    let Some(mut block) = continued.map_or_else(|| open_call(turn, call), |it| Ok(Some(it)))?
    else {
        return Ok(());
    };
    identify(turn, &mut block, call)?;
    if block.kind == Kind::Opaque {
        turn.start(&mut block)?;
        turn.note_value(&mut block, Note::CustomInput, call.get(&turn.scratch, CUSTOM_INPUT))?;
    } else if let Some(arguments) = call.get(&turn.scratch, Field::ARGUMENTS) {
        turn.add(&mut block, arguments)?;
    }
    if !block.is(DESCRIBED) && call.has(&turn.scratch, Field::OTHER) {
        block.set(DESCRIBED, true);
        let known = &[Field::INDEX, Field::ID, Field::TYPE, FUNCTION, CUSTOM];
        turn.note_base(&mut block, record, Field::set(known))?;
    }
    turn.note_value(&mut block, Note::ExtraContent, call.get(&turn.scratch, CALL_EXTRA))
}

/// An empty fragment opens no call.
#[inline(never)]
fn open_call(turn: &mut Turn<'_>, call: Group) -> Result<Option<Block>, Halt> {
    let scratch = &turn.scratch;
    let index = call.key(scratch, Field::INDEX).unwrap_or(0);
    if call.is(scratch, Field::TYPE, "custom") || call.has(scratch, CUSTOM_INPUT) {
        let name = turn.literal(b"\"custom\"")?;
        turn.ledger.progress.needs_action = true;
        return turn.open_opaque(index, Some(name)).map(Some);
    }
    let says_something =
        [Field::ID, Field::NAME, Field::ARGUMENTS].iter().any(|&it| call.has(scratch, it));
    if says_something { turn.open(Kind::ToolCall, index).map(Some) } else { Ok(None) }
}

#[inline(never)]
fn identify(turn: &mut Turn<'_>, block: &mut Block, call: Group) -> Result<(), Halt> {
    let (id, name) =
        (call.with_key(&turn.scratch, Field::ID), call.get(&turn.scratch, Field::NAME));
    if id.is_none() && name.is_none() && block.is(IS_CALL) {
        return Ok(());
    }
    block.set(IS_CALL, true);
    block.other_key = call.key(&turn.scratch, Field::NAME).unwrap_or(block.other_key);
    if block.kind == Kind::ToolCall {
        return turn.identify(block, id, name);
    }
    turn.note_value(block, Note::CustomName, name)?;
    if let Some((id, key)) = id.filter(|_| block.id_key == 0) {
        block.id_key = key;
        turn.note_value(block, Note::Id, Some(id))?;
    }
    turn.save(block)
}

/// The call that a fragment continues.
#[inline(never)]
fn continued_call(turn: &Turn<'_>, call: Group) -> Option<Block> {
    let key = |field| call.key(&turn.scratch, field).unwrap_or(0);
    let (index, id, name) = (key(Field::INDEX), key(Field::ID), key(Field::NAME));
    let find =
        |id: u64| turn.find_indexed(index, |it| it.is(IS_CALL) && (id == 0 || it.id_key == id));
    let call = find(id).or_else(|| find(0))?;
    let differs = |known: u64, given: u64| known != 0 && given != 0 && known != given;
    let is_another = differs(call.other_key, name) || (name != 0 && differs(call.id_key, id));
    (!is_another).then_some(call)
}

pub(super) fn wind_up(turn: &mut Turn<'_>) -> Result<(), Halt> {
    let has_bare_call = turn.find(Block::is_bare_call).is_some();
    let progress = &mut turn.ledger.progress;
    let is_vouched_for = progress.marker && progress.reason.is_some();
    progress.unfinished_call = (has_bare_call || progress.forgot_bare_call) && !is_vouched_for;
    turn.for_each_open(&mut |turn, block| {
        if block.kind != Kind::Opaque || !block.is(Flags::KEPT) {
            return Ok(());
        }
        let start = turn.literal(b"{\"name\":")?.start;
        let name = turn.last_note(block, Note::CustomName);
        turn.write_strings(block, Note::Snapshot, name, Lane::OUT)?;
        turn.literal(b",\"input\":")?;
        turn.write_strings(block, Note::CustomInput, None, Lane::OUT)?;
        turn.literal(b"}")?;
        turn.note(block, Note::Custom, turn.scratch.since(Lane::OUT, start))
    })
}
