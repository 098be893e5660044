//! The rules for reading. Text and reasoning stay open to the end, as citations may follow them.

use super::schema::{self, Citation, Content, Event};
use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::{self, Key, Name, Need, Value};
use crate::wire::op::{
    Block, Blocks, Counts, Doubt, Flags, Flow, Label, Marks, Op, Ops, Reason, Rules, Steps,
};

pub(crate) static RULES: Rules = Rules {
    read_lists: |event, steps| read_whole_message(steps, event.root()),
    wind_up: |steps| steps.distrust_bare_calls(),
    need: |blocks, _, _| if blocks.keeps(Keep::REPLAY) { Need::AsListed } else { Need::Nothing },
    usage: Counts::less_cache,
    members: schema::MEMBERS,
    // The type is what tells a plan from thinking.
    type_key: "",
    literals: schema::LITERALS,
    ..Rules::new::<Event<'_>>(read)
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Start,
    /// Text, thinking, the plan or a citation.
    Prose,
    CallStart,
    CallDelta,
    CallEnd,
    End,
    /// It says nothing that counts.
    Idle,
    Whole,
}

const TYPES: &[(&str, Type)] = &[
    ("content-delta", Type::Prose),
    ("tool-plan-delta", Type::Prose),
    ("tool-call-delta", Type::CallDelta),
    ("content-start", Type::Prose),
    ("content-end", Type::Idle),
    ("citation-start", Type::Prose),
    ("citation-end", Type::Idle),
    ("tool-call-start", Type::CallStart),
    ("tool-call-end", Type::CallEnd),
    ("message-start", Type::Start),
    ("message-end", Type::End),
];
const REASONS: &[(&str, Reason)] = &[
    ("COMPLETE", Reason::Normal),
    ("STOP_SEQUENCE", Reason::Normal),
    ("TOOL_CALL", Reason::Normal),
    ("MAX_TOKENS", Reason::Limit),
    ("TIMEOUT", Reason::TimedOut),
];

/// The reasoning is the plan for the calls.
const PLAN: Marks = 1;
/// An event before this one has had a block.
const HAD_CONTENT: Flags = Flags::own(0);

fn read<'e>(event: &'e event::Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let event: Event<'e> = event.root();
    let is_whole = !event.kind().is_some() && event.reason().is_some();
    let Some(kind) = event.kind().among(TYPES).or(is_whole.then_some(Type::Whole)) else {
        return Ok(());
    };
    let index = event.index();
    match kind {
        Type::Prose => read_prose(steps, event, |_| index)?,
        Type::CallStart | Type::CallDelta => event.calls().try_for_each(|call| {
            let (names, arguments) = ([call.id(), call.name()], call.arguments());
            steps.step(|blocks, ops| {
                if kind == Type::CallDelta {
                    return ops.continue_call(blocks, index, names, arguments);
                }
                let at = ops.begin_call(blocks, index, names);
                ops.add(Op::Text(at, arguments));
            })
        })?,
        Type::CallEnd => steps.step(|blocks, ops| end_call(blocks, ops, index))?,
        Type::Start | Type::Whole => {
            steps.step(|blocks, ops| {
                ops.add_if(blocks.is(HAD_CONTENT), Op::Fail(Doubt::BeganAgain));
                ops.identity(blocks, event.id(), Name::NONE);
            })?;
            read_whole_message(steps, event)?;
        }
        Type::End | Type::Idle => {}
    }
    steps.step(|blocks, ops| {
        // A delta for a call is also a chunk of our own format.
        let is_own = Flags::RECOGNISED.when(kind != Type::CallDelta);
        ops.raise(is_own | HAD_CONTENT.when(blocks.is(Flags::HAS_BLOCK)));
        if matches!(kind, Type::End | Type::Whole) {
            ops.raise(Flags::MARKER);
            ops.add(Op::Usage(event.usage().map_or(Value::NONE, |usage| usage.value())));
            ops.stop(event.reason(), REASONS);
        }
    })
}

fn read_whole_message(steps: &mut Steps<'_>, event: Event<'_>) -> Flow {
    read_prose(steps, event, Key::of_index)?;
    event.calls().try_for_each(|call| {
        steps.step(|blocks, ops| {
            ops.whole_call(blocks, [call.id(), call.name()], call.arguments());
        })
    })
}

/// `index` gives that of the content at a position in the event's list.
fn read_prose(steps: &mut Steps<'_>, event: Event<'_>, index: impl Fn(i32) -> Key) -> Flow {
    for (position, content) in (0..).zip(event.content()) {
        read_content(steps, content, index(position))?;
    }
    if event.plan().text().is_some() {
        steps.step(|blocks, ops| {
            let at = plan(blocks).map(|block| block.at).unwrap_or_else(|| {
                let block = ops.open(blocks, Kind::Reasoning, Key::NONE);
                ops.mark(&block, PLAN, PLAN);
                ops.add(Op::Note(block.at, schema::TYPE, schema::TOOL_PLAN));
                block.at
            });
            ops.add(Op::Text(at, event.plan().text()));
        })?;
    }
    event.citations().try_for_each(|it| steps.step(|blocks, ops| cite(blocks, ops, it)))
}

fn read_content(steps: &mut Steps<'_>, content: Content<'_>, index: Key) -> Flow {
    for (kind, text) in [(Kind::Reasoning, content.thinking()), (Kind::Text, content.text())] {
        if text.text().is_some() {
            steps.step(|blocks, ops| {
                let is_own = |it: &Block| it.is_open() && it.kind == kind && !it.is_marked(PLAN);
                let block = blocks.with(Label::Index, index, is_own);
                let at = block.unwrap_or_else(|| ops.open(blocks, kind, index)).at;
                ops.add(Op::Text(at, text));
            })?;
        }
    }
    Ok(())
}

fn plan(blocks: &Blocks<'_>) -> Option<Block> {
    blocks.with(Label::Index, Key::NONE, |it| it.is_open() && it.is_marked(PLAN))
}

/// A citation goes to the block at its index, or else to the latest of its type.
fn cite(blocks: &Blocks<'_>, ops: &mut Ops, citation: Citation<'_>) {
    if !blocks.keeps(Keep::REPLAY) {
        return;
    }
    let kind = if citation.kind().is("THINKING_CONTENT") { Kind::Reasoning } else { Kind::Text };
    let index = citation.content_index();
    let is_content = |it: &Block| it.is_open() && it.kind.is_prose() && index.is_some();
    let block = citation.kind().is("PLAN").then(|| plan(blocks)).flatten();
    let block = block.or_else(|| blocks.with(Label::Index, index, is_content));
    let at = block.unwrap_or_else(|| ops.latest_or_open(blocks, kind)).at;
    ops.add(Op::Note(at, schema::CITATIONS, citation.value()));
}

/// The end of a call that never began shows that one was lost.
fn end_call(blocks: &Blocks<'_>, ops: &mut Ops, index: Key) {
    match blocks.with(Label::Index, index, |it| it.kind == Kind::ToolCall) {
        Some(call) => ops.add(Op::Close(call.at)),
        None => {
            ops.add(Op::Mention);
            ops.add_if(!blocks.is(Flags::FORGOT_CALL), Op::Suspect(Doubt::OutOfSequence));
        }
    }
}
