//! Reasoning, which has four keys, and may come with signatures.

use super::calls::Account;
use super::schema::{self, Delta, Detail};
use crate::block::Kind;
use crate::wire::event::{Key, Value};
use crate::wire::op::{Blocks, Flags, Flow, Label, Marks, Op, Ops, Steps};

/// The replay state knows which key the reasoning came in.
const KEY_IS_KNOWN: Flags = Flags::own(12);

/// The block has its signature or its encrypted data.
const SEALED: Marks = 0x10;
/// Its replay entry has its base.
const DESCRIBED: Marks = 0x20;

/// The types of detail that say nothing without text or a seal.
const PROSE: &[(&str, ())] = &[
    ("reasoning.text", ()),
    ("reasoning.summary", ()),
    ("reasoning.encrypted", ()),
    ("thinking", ()),
    ("redacted_thinking", ()),
];

#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn read(steps: &mut Steps<'_>, account: Account, delta: Delta<'_>) -> Flow {
    let keys = [
        (delta.reasoning_content(), Value::NONE),
        (delta.reasoning(), schema::IN_REASONING),
        (delta.reasoning_text(), schema::IN_REASONING_TEXT),
    ];
    let plain = keys.into_iter().find(|(text, _)| text.is_string());
    if plain.is_none() && delta.details().next().is_none() && !delta.reasoning_opaque().is_some() {
        return Ok(());
    }
    let (plain, key) = plain.unwrap_or((Value::NONE, schema::IN_DETAILS));
    read_present(steps, account, delta, plain, key)
}

/// Each detail is a block of its own, so that each keeps its signature. `plain` is the same text
/// under another key, which takes the place of the details' own.
#[inline(never)]
fn read_present(
    steps: &mut Steps<'_>,
    account: Account,
    delta: Delta<'_>,
    mut plain: Value,
    key: Value,
) -> Flow {
    let has_plain = plain.is_some();
    let mut step = |rule: &dyn Fn(&Blocks<'_>, &mut Ops), says_key: bool| {
        steps.step(|blocks, ops| {
            if account.brings(blocks, ops, schema::REASONING) {
                if says_key && !blocks.is(KEY_IS_KNOWN) {
                    ops.raise(KEY_IS_KNOWN);
                    ops.add(Op::Fact(schema::REASONING_KEY, key));
                }
                rule(blocks, ops);
            }
        })
    };
    for detail in delta.details() {
        let has_text = detail.text().is_string();
        if !has_text && !is_sealed(detail) {
            continue;
        }
        let text = if has_plain {
            core::mem::replace(&mut plain, Value::NONE)
        } else {
            detail.text().text()
        };
        if !has_text && text.is_some() {
            step(&|blocks, ops| add_text(blocks, ops, text), true)?;
        }
        step(&|blocks, ops| read_detail(blocks, ops, detail, text.when(has_text)), true)?;
    }
    if plain.is_some() {
        step(&|blocks, ops| add_text(blocks, ops, plain), true)?;
    }
    if delta.reasoning_opaque().is_some() {
        let sign = |blocks: &Blocks<'_>, ops: &mut Ops| {
            let at = ops.latest_or_open(blocks, Kind::Reasoning).at;
            ops.add(Op::Start(at));
            ops.add(Op::Note(at, schema::REASONING_OPAQUE, delta.reasoning_opaque()));
        };
        step(&sign, false)?;
    }
    Ok(())
}

fn add_text(blocks: &Blocks<'_>, ops: &mut Ops, text: Value) {
    let at = ops.latest_or_open(blocks, Kind::Reasoning).at;
    ops.add(Op::Text(at, text));
}

/// Whether it is complete as it is, as encrypted data and a server's tool call are.
fn stands_alone(detail: Detail<'_>) -> bool {
    let is_prose =
        detail.text().is_some() || detail.signature().is_some() || !detail.kind().is_some();
    detail.data().is_some() || !(is_prose || detail.kind().among(PROSE).is_some())
}

fn is_sealed(detail: Detail<'_>) -> bool {
    detail.signature().is_some() || stands_alone(detail)
}

fn read_detail(blocks: &Blocks<'_>, ops: &mut Ops, detail: Detail<'_>, text: Value) {
    let (name, is_alone) = (detail.index().and(detail.kind().key()), stands_alone(detail));
    let block = match blocks.latest(Kind::Reasoning) {
        Some(open) if !(is_alone || open.is_marked(SEALED) || open.name.differs(name)) => open,
        other => {
            other.into_iter().for_each(|other| ops.add(Op::Close(other.at)));
            ops.open(blocks, Kind::Reasoning, Key::NONE)
        }
    };
    if !block.is_marked(DESCRIBED) {
        ops.add(Op::Entry(block.at, detail.value(), Value::NONE));
        ops.add(Op::Label(block.at, Label::Name, name));
    }
    ops.add(Op::Note(block.at, schema::SIGNATURE, detail.signature()));
    ops.mark(&block, DESCRIBED | SEALED, DESCRIBED | if is_sealed(detail) { SEALED } else { 0 });
    ops.add(if text.is_some() { Op::Text(block.at, text) } else { Op::Start(block.at) });
    ops.add_if(is_alone, Op::Close(block.at));
}
