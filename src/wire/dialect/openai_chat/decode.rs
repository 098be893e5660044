//! The rules for reading.

use super::calls::{self, Account};
use super::reasoning;
use super::schema::{self, Choice, Chunk, Delta, Part, brought};
use crate::block::Kind;
use crate::usage::Usage;
use crate::wire::event::{Count, Event, Key, Need, Sight, Tag, Value};
use crate::wire::op::{Blocks, Counts, Flags, Flow, Op, Ops, Reason, Rules, Steps, Uses};

pub(crate) static RULES: Rules = Rules {
    read_lists: |event, steps| {
        event.root::<Chunk<'_>>().choices().last().map_or(Ok(()), |it| read_choice(steps, it))
    },
    need,
    usage,
    members: schema::MEMBERS,
    facts: schema::FACTS,
    literals: schema::LITERALS,
    ends_at_done: true,
    uses: Uses::MORE_NAME.and(Uses::SNAPSHOT).and(Uses::ENTRY),
    ..Rules::new::<Chunk<'_>>(read)
};

const REASONS: &[(&str, Reason)] = &[
    ("stop", Reason::Normal),
    ("tool_calls", Reason::Normal),
    ("function_call", Reason::Normal),
    ("eos", Reason::Normal),
    ("end", Reason::Normal),
    ("end_turn", Reason::Normal),
    ("eos_token", Reason::Normal),
    ("stop_sequence", Reason::Normal),
    ("tool_use", Reason::Normal),
    ("length", Reason::Limit),
    ("model_length", Reason::Limit),
    ("max_tokens", Reason::Limit),
    ("max_output_tokens", Reason::Limit),
    ("content_filter", Reason::Filtered),
    ("refusal", Reason::Filtered),
    ("sensitive", Reason::Filtered),
    ("insufficient_system_resource", Reason::Overloaded),
];
const NATIVE_ERRORS: &[(&str, ())] = &[("error", ()), ("network_error", ())];

/// An event has had a delta, and was not a whole reply.
const STREAMED: Flags = Flags::own(8);
/// The last two events had one id, and the last event had a role.
const STEADY_ID: Flags = Flags::own(9);
const HAD_ROLE: Flags = Flags::own(10);
const ID_HAS_CHANGED: Flags = Flags::own(13);

fn read<'e>(event: &'e Event<'e>, steps: &mut Steps<'_>) -> Flow {
    let chunk: Chunk<'e> = event.root();
    let mut choices = chunk.choices();
    let choice = choices.next();
    steps.step(|blocks, ops| {
        let usage = chunk.usage().or(chunk.groq_usage()).or(choices
            .clone()
            .last()
            .or(choice)
            .and_then(|it| it.usage()));
        ops.identity(blocks, chunk.id(), chunk.model());
        ops.add(Op::Usage(usage.map_or(Value::NONE, |usage| usage.value())));
        ops.add(Op::Fact(schema::CITATIONS, chunk.citations()));
        ops.add(Op::Fact(schema::SEARCH_RESULTS, chunk.search_results()));
        ops.add_if(chunk.status_code().number().is_some_and(|it| it.whole != 0), Op::IsError(true));
        ops.raise(
            Flags::RECOGNISED.when(choice.is_some() || event.has_other_choice())
                | Flags::OTHER_CHOICE_FINISHED.when(event.other_choice_has(Tag::REASON)),
        );
        if let Some(delta) = choice.and_then(|it| it.delta()) {
            watch_id(blocks, ops, chunk.id().key(), delta.role().is_some());
        }
    })?;
    for choice in choice.into_iter().chain(choices) {
        read_choice(steps, choice)?;
        read_ending(steps, choice, event.is_bare)?;
    }
    Ok(())
}

fn read_ending(steps: &mut Steps<'_>, choice: Choice<'_>, is_bare: bool) -> Flow {
    steps.step(|blocks, ops| {
        let has_message = choice.messages().next().is_some();
        let is_reply = has_message && (choice.delta().is_none() || choice.reason().is_some());
        ops.raise(
            Flags::MARKER.when(is_reply && is_bare && !blocks.is(STREAMED))
                | STREAMED.when(!is_reply && choice.delta().is_some()),
        );
        ops.stop(choice.reason(), REASONS);
        ops.add_if(choice.native_reason().among(NATIVE_ERRORS).is_some(), Op::IsError(true));
    })
}

/// An id that was steady, and changes where the role is said anew, may begin the reply again.
/// Where every chunk says the role, only an id that had never changed is a sign.
fn watch_id(blocks: &Blocks<'_>, ops: &mut Ops, id: Key, has_role: bool) {
    let (is_same, is_other) =
        (id.is_some() && id == blocks.remembered(), id.differs(blocks.remembered()));
    let is_sign = is_other && has_role && blocks.is(STEADY_ID) && blocks.is(Flags::HAD_CALL);
    let is_fresh = is_sign && !blocks.is(HAD_ROLE);
    ops.add_if(id.is_some() && !is_same, Op::Remember(id));
    ops.add(Op::Flag(
        STEADY_ID.when(is_same)
            | ID_HAS_CHANGED.when(is_other)
            | HAD_ROLE.when(has_role)
            | calls::MAY_HAVE_RESTARTED.when(is_fresh || (is_sign && !blocks.is(ID_HAS_CHANGED)))
            | calls::ROLE_WAS_FRESH.when(is_fresh),
        STEADY_ID.when(is_other) | HAD_ROLE,
    ));
}

fn read_choice(steps: &mut Steps<'_>, choice: Choice<'_>) -> Flow {
    if let Some(delta) = choice.delta() {
        read_delta(steps, Account::Delta, delta)?;
    }
    let account = if choice.reason().is_some() { Account::Final } else { Account::Message };
    choice.messages().try_for_each(|message| read_delta(steps, account, message))
}

/// The order here, and not that of the keys, is the order of new blocks.
fn read_delta(steps: &mut Steps<'_>, account: Account, delta: Delta<'_>) -> Flow {
    if delta.role().is("tool") {
        return read_result(steps, delta);
    }
    reasoning::read(steps, account, delta)?;
    for text in delta.texts() {
        add_prose(steps, account, Kind::Text, text.when(text.is_string() || text.is_number()))?;
    }
    for part in delta.parts() {
        read_part(steps, account, schema::TEXT, part)?;
    }
    for image in delta.images() {
        read_part(steps, account, schema::IMAGES, image)?;
    }
    add_prose(steps, account, Kind::Text, delta.refusal().text())?;
    add_prose(steps, account, Kind::Text, delta.transcript().text())?;
    let notes = delta.annotations().map(|value| (schema::ANNOTATIONS, value));
    for (member, value) in
        notes.chain([(schema::EXTRA, delta.extra()), (schema::AUDIO_ID, delta.audio_id())])
    {
        if value.is_some() {
            steps.step(|blocks, ops| {
                if member == schema::AUDIO_ID || account.brings(blocks, ops, schema::NOTES) {
                    let at = ops.latest_or_open(blocks, Kind::Text).at;
                    ops.add_if(member == schema::AUDIO_ID, Op::Start(at));
                    ops.add(Op::Note(at, member, value));
                }
            })?;
        }
    }
    calls::read(steps, account, delta)
}

#[inline]
fn add_prose(steps: &mut Steps<'_>, account: Account, kind: Kind, text: Value) -> Flow {
    if !text.is_some() {
        return Ok(());
    }
    steps.step(|blocks, ops| {
        if account.brings(blocks, ops, schema::TEXT) {
            let at = ops.latest_or_open(blocks, kind).at;
            ops.add(Op::Text(at, text));
        }
    })
}

#[inline(never)]
fn read_part(steps: &mut Steps<'_>, account: Account, what: u8, part: Part<'_>) -> Flow {
    const PROSE: &[(&str, ())] = &[("text", ()), ("refusal", ()), ("thinking", ())];
    if part.kind().is_some() && part.kind().among(PROSE).is_none() {
        return steps.step(|blocks, ops| {
            if account.brings(blocks, ops, what) {
                let at = ops.open(blocks, Kind::Opaque, Key::NONE).at;
                ops.add(Op::Type(at, part.kind().value));
                ops.add(Op::Whole(at, part.value()));
                ops.add(Op::Close(at));
            }
        });
    }
    if what == schema::IMAGES && account != Account::Delta {
        return Ok(());
    }
    for thought in part.thinking().chain(part.thoughts()) {
        add_prose(steps, account, Kind::Reasoning, thought.text())?;
    }
    for text in part.texts() {
        add_prose(steps, account, Kind::Text, text.text())?;
    }
    steps.step(|blocks, ops| {
        if part.signature().is_some() && account.brings(blocks, ops, schema::TEXT) {
            let at = ops.latest_or_open(blocks, Kind::Reasoning).at;
            ops.add(Op::Start(at));
            ops.add(Op::Note(at, schema::SIGNATURE, part.signature()));
            ops.add(Op::Close(at));
        }
    })
}

/// A message of the role `tool` is the result of a call that the server has run.
#[cold]
fn read_result(steps: &mut Steps<'_>, message: Delta<'_>) -> Flow {
    steps.step(|blocks, ops| {
        ops.answer(blocks, message.answered_call());
        let at = ops.open(blocks, Kind::Opaque, Key::NONE).at;
        ops.add(Op::Type(at, message.role().value));
        ops.add(Op::Note(at, schema::ANSWERED_CALL, message.answered_call().value));
        ops.add(Op::Note(at, schema::RESULT, message.texts().first()));
        ops.add(Op::Close(at));
    })
}

/// Beside deltas, a `message` mostly repeats them.
fn need(blocks: &Blocks<'_>, sight: &Sight<'_>, what: u8) -> Need {
    let Some(choice) = sight.root::<Chunk<'_>>().choices().take(16).last() else {
        return Need::AsListed;
    };
    let delta = choice.delta().map_or(0, |delta| delta.value().position());
    // One of Mistral's `messages` may be a tool's result, which repeats nothing.
    let in_message = choice
        .messages()
        .take(16)
        .last()
        .is_some_and(|it| it.value().position() > delta && it.role().is("assistant"));
    match what {
        _ if !in_message || !blocks.is(brought(what)) => Need::AsListed,
        schema::CALLS if blocks.lacks_arguments() => Need::AsListed,
        schema::CALLS => Need::Print,
        _ => Need::Nothing,
    }
}

fn usage(counts: &Counts) -> Usage {
    let mut usage = counts.less_cache();
    let counted = counts.or_zero(Count::Input).saturating_add(usage.output_tokens);
    let surplus = counts.or_zero(Count::Auxiliary).saturating_sub(counted);
    // Google counts thinking in the total alone. Where there is other detail, the surplus is that.
    let is_hidden = counts.has(Count::Input)
        && ![Count::Reasoning, Count::CacheWrite, Count::Detail].iter().any(|&it| counts.has(it));
    if surplus > 0 && (is_hidden || usage.reasoning_tokens == Some(surplus)) {
        usage.output_tokens = usage.output_tokens.saturating_add(surplus);
        usage.reasoning_tokens = Some(surplus);
    }
    usage
}
