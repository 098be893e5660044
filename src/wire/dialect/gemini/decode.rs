//! The rules for reading.

use super::schema::{self, Call, Candidate, Part, PartialArg, Response};
use crate::block::Kind;
use crate::keep::Keep;
use crate::wire::event::{Event, Key, Need, Sight, Value, Word};
use crate::wire::op::{
    Block, Blocks, Counts, Doubt, Fact, Flags, Flow, Marks, Op, Ops, Reason, Rules, Steps, Target,
    UsageUpdate, Uses,
};

pub(crate) static RULES: Rules = Rules {
    read_lists: |event, steps| {
        event.root::<Response<'_>>().candidates().last().map_or(Ok(()), |it| read_parts(steps, it))
    },
    wind_up,
    need,
    usage: Counts::with_parts_added,
    usage_update: UsageUpdate::Replace,
    members: schema::MEMBERS,
    type_key: "thought",
    facts: schema::FACTS,
    literals: schema::LITERALS,
    uses: Uses::TYPE_BY_KEY.and(Uses::DEFAULT).and(Uses::PATHS).and(Uses::ENTRY),
    ..Rules::new::<Response<'_>>(read)
};

const REASONS: &[(&str, Reason)] = &[
    ("STOP", Reason::Normal),
    ("MAX_TOKENS", Reason::Limit),
    ("CONTINUATION", Reason::Limit),
    ("SAFETY", Reason::Filtered),
    ("RECITATION", Reason::Filtered),
    ("BLOCKLIST", Reason::Filtered),
    ("PROHIBITED_CONTENT", Reason::Filtered),
    ("SPII", Reason::Filtered),
    ("MODEL_ARMOR", Reason::Filtered),
    ("ESCALATION", Reason::Filtered),
    ("IMAGE_SAFETY", Reason::Filtered),
    ("IMAGE_PROHIBITED_CONTENT", Reason::Filtered),
    ("IMAGE_RECITATION", Reason::Filtered),
];
const NO_REASONS: &[(&str, ())] = &[
    ("FINISH_REASON_UNSPECIFIED", ()),
    ("BLOCK_REASON_UNSPECIFIED", ()),
    ("BLOCKED_REASON_UNSPECIFIED", ()),
];

/// An event before this one has had a block.
const HAD_CONTENT: Flags = Flags::own(0);
/// The call's arguments came whole, and not by path.
const HAS_ARGS: Marks = 1;

fn read<'e>(event: &'e Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let response: Response<'e> = event.root();
    let (candidate, usage) = (response.candidates().last(), response.usage());
    steps.step(|blocks, ops| {
        let id = response.id().key();
        ops.add_if(
            id.differs(blocks.remembered()) && blocks.is(HAD_CONTENT),
            Op::Fail(Doubt::BeganAgain),
        );
        ops.add_if(id.is_some(), Op::Remember(id));
        ops.identity(blocks, response.id(), response.model());
        ops.add(Op::Usage(usage.map_or(Value::NONE, |usage| usage.value())));
    })?;
    response.candidates().try_for_each(|candidate| read_parts(steps, candidate))?;
    steps.step(|blocks, ops| {
        let is_reason = |word: Word<'_>| word.is_some() && word.among(NO_REASONS).is_none();
        let blocked = response.block_reason();
        let is_own = candidate.is_some() || usage.is_some() || blocked.is_some();
        ops.raise(Flags::RECOGNISED.when(is_own) | HAD_CONTENT.when(blocks.is(Flags::HAS_BLOCK)));
        ops.add_if(is_reason(blocked), Op::Reason(Reason::Filtered, blocked.value));
        let Some(candidate) = candidate else { return };
        ops.add(Op::Fact(schema::CONTINUATION, candidate.continuation()));
        if is_reason(candidate.reason()) {
            ops.stop(candidate.reason(), REASONS);
            ops.add(Op::Fact(Fact::MESSAGE, candidate.message().value));
        }
    })
}

fn read_parts(steps: &mut Steps<'_>, candidate: Candidate<'_>) -> Flow {
    for part in candidate.parts() {
        let (text, call) = (part.text(), part.call());
        let unknown = part.others().first().when(!text.is_string() && call.is_none());
        let data = part.answer().map_or(part.data().or(unknown), |answer| answer.value());
        let is_prose = call.is_none() && !data.is_some();
        if text.text().is_some() || (is_prose && part.signature().is_some()) {
            steps.step(|blocks, ops| read_prose(blocks, ops, part, is_prose))?;
        }
        if let Some(call) = call {
            read_call(steps, part, call)?;
        } else if data.is_some() {
            steps.step(|blocks, ops| {
                ops.close_prose(blocks);
                part.answer().into_iter().for_each(|answer| ops.answer(blocks, answer.id()));
                let at = ops.open(blocks, Kind::Opaque, Key::NONE).at;
                ops.add(Op::TypeByKey(at, part.value(), data));
                ops.add(Op::Whole(at, part.value()));
                ops.add(Op::Close(at));
            })?;
        }
    }
    Ok(())
}

/// `is_own` is false where the part's other members belong to a call or to data.
fn read_prose(blocks: &Blocks<'_>, ops: &mut Ops, part: Part<'_>, is_own: bool) {
    let kind = if part.thought().is_true() { Kind::Reasoning } else { Kind::Text };
    let at = blocks.latest(kind).map(|block| block.at).unwrap_or_else(|| {
        ops.close_prose(blocks);
        ops.open(blocks, kind, Key::NONE).at
    });
    ops.add(Op::Text(at, part.text().text()));
    let is_signed = part.signature().is_some();
    if is_own && (is_signed || part.others().first().is_some()) {
        ops.add(Op::Start(at));
        ops.add(Op::Entry(at, part.value(), Value::NONE));
    }
    // The next part opens a block of its own, so that no signature overwrites this one.
    ops.add_if(is_signed, Op::Close(at));
}

fn read_call(steps: &mut Steps<'_>, part: Part<'_>, call: Call<'_>) -> Flow {
    steps.step(|blocks, ops| match find_call(blocks, ops, part, call) {
        Some(block) => {
            let args = call.args();
            ops.add(Op::Focus(block.at));
            ops.add(Op::Identify(block.at, call.id().value, call.name().value));
            if args.is_empty() {
                ops.add(Op::Default(block.at, args));
            } else if args.is_some() {
                ops.add_if(block.has_content(), Op::Fail(Doubt::OtherArguments));
                ops.add(Op::Text(block.at, args));
                ops.mark(&block, HAS_ARGS, HAS_ARGS);
            }
        }
        None => ops.add(Op::Focus(Target::NONE)),
    })?;
    for partial in call.partial_args() {
        steps.step(|blocks, ops| {
            blocks.focus().into_iter().for_each(|call| read_partial(ops, &call, partial))
        })?;
    }
    steps.step(|blocks, ops| {
        if let Some(block) = blocks.focus().filter(|_| !call.will_continue().is_some()) {
            ops.add_if(!block.is_marked(HAS_ARGS), Op::EndArguments(block.at));
            ops.add(Op::Close(block.at));
        }
    })
}

/// The open call, or a new one. An empty `functionCall` opens none.
fn find_call(blocks: &Blocks<'_>, ops: &mut Ops, part: Part<'_>, call: Call<'_>) -> Option<Block> {
    let (id, name) = (call.id(), call.name());
    let Some(open) = blocks.latest(Kind::ToolCall) else {
        let says_something =
            name.is_some() || call.args().is_some() || call.partial_args().next().is_some();
        return says_something.then(|| {
            ops.close_prose(blocks);
            let block = ops.open(blocks, Kind::ToolCall, Key::NONE);
            ops.add(Op::Entry(block.at, part.value().when(!part.data().is_some()), Value::NONE));
            block
        });
    };
    let is_same_id = id.is_some() && open.id.is_some() && !blocks.has_other_id(&open, id);
    if blocks.has_other_id(&open, id) || (name.is_some() && !is_same_id) {
        ops.add(Op::Fail(Doubt::Overlap));
    }
    ops.add_if(blocks.has_other_name(&open, name), Op::Fail(Doubt::OtherName));
    ops.add(Op::Note(open.at, schema::SIGNATURE, part.signature().when(!part.data().is_some())));
    Some(open)
}

fn read_partial(ops: &mut Ops, call: &Block, partial: PartialArg<'_>) {
    let mut values = partial.values();
    let value = values.next().unwrap_or(schema::NULL.when(partial.null().is_some()));
    // A call that is not kept has left too little of its values to judge them by.
    if call.is_kept() {
        let is_null_too = partial.values().first().is_some() && partial.null().is("NULL_VALUE");
        ops.add_if(values.next().is_some() || is_null_too, Op::Fail(Doubt::TwoValues));
        ops.add_if(
            !value.is_some() && partial.others().first().is_some(),
            Op::Fail(Doubt::UnknownValue),
        );
    }
    if call.is_marked(HAS_ARGS) {
        return ops.add(Op::Fail(Doubt::OtherArguments));
    }
    ops.add(Op::ArgumentAt(call.at, partial.will_continue().is_some(), partial.path(), value));
}

fn wind_up(steps: &mut Steps<'_>) -> Flow {
    steps.step(|blocks, ops| {
        ops.raise(Flags::UNFINISHED_CALL.when(blocks.open_count(Kind::ToolCall) > 0))
    })
}

fn need(blocks: &Blocks<'_>, sight: &Sight<'_>, question: u8) -> Need {
    match question {
        schema::PART if sight.own::<Part<'_>>().data().is_some() => Need::For(Keep::OPAQUE),
        schema::TEXT if sight.around::<Part<'_>>().thought().is_true() => {
            Need::For(Keep::REASONING)
        }
        schema::PARTIAL_ARG if !blocks.keeps(Keep::CALLS) => {
            let has_value =
                |it: PartialArg<'_>| it.values().first().is_some() || it.null().is_some();
            if sight.around::<Call<'_>>().partial_args().take(16).any(has_value) {
                Need::Nothing
            } else {
                Need::AsListed
            }
        }
        _ => Need::AsListed,
    }
}
