//! The rules for reading.

use super::schema::Line;
use crate::block::Kind;
use crate::wire::event::{Event, Key, Name, Value};
use crate::wire::op::{Blocks, Flags, Flow, Op, Ops, Reason, Rules, Steps, UsageUpdate, Uses};

pub(crate) static RULES: Rules = Rules {
    read_lists: |event, steps| read_calls(steps, event.root()),
    usage_update: UsageUpdate::Replace,
    uses: Uses::TOP_USAGE,
    ..Rules::new::<Line<'_>>(read)
};

const REASONS: &[(&str, Reason)] = &[("stop", Reason::Normal), ("length", Reason::Limit)];

fn read<'e>(event: &'e Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let line: Line<'e> = event.root();
    steps.step(|blocks, ops| {
        ops.raise(Flags::RECOGNISED.when(line.is_done().is_some()));
        ops.identity(blocks, Name::NONE, line.model());
        add_prose(blocks, ops, Kind::Reasoning, line.thinking().text());
    })?;
    if line.text().is_some() {
        steps.step(|blocks, ops| add_prose(blocks, ops, Kind::Text, line.text()))?;
    }
    read_calls(steps, line)?;
    if !(line.is_done().is_true() || line.input() || line.output()) {
        return Ok(());
    }
    steps.step(|_, ops| {
        ops.add(Op::TopUsage);
        if line.is_done().is_true() {
            ops.raise(Flags::MARKER);
            ops.stop(line.reason(), REASONS);
        }
    })
}

fn add_prose(blocks: &Blocks<'_>, ops: &mut Ops, kind: Kind, text: Value) {
    if text.is_some() {
        let at = blocks.latest(kind).map(|block| block.at).unwrap_or_else(|| {
            ops.close_prose(blocks);
            ops.open(blocks, kind, Key::NONE).at
        });
        ops.add(Op::Text(at, text));
    }
}

/// Each is whole, whatever its index says.
fn read_calls(steps: &mut Steps<'_>, line: Line<'_>) -> Flow {
    line.calls().try_for_each(|call| {
        steps.step(|blocks, ops| {
            ops.close_prose(blocks);
            ops.whole_call(blocks, [call.id(), call.name()], call.arguments());
        })
    })
}
