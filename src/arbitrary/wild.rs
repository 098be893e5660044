//! Streams that may break any rule.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use ::arbitrary::{Arbitrary, Result, Unstructured};

use super::chunks::{Chunks, Head, Owned, Piece, Step};
use super::dice::Dice;
use super::faulty::invalid_finish;
use super::plan::{self, Plan};
use crate::{BlockType, Index, MAX_INDEX};

/// Any chunks in any order: a stream, or none, with chunks added, lost, repeated and moved.
#[derive(Clone, Debug)]
pub struct Wild(pub Chunks);

impl<'a> Arbitrary<'a> for Wild {
    fn arbitrary(data: &mut Unstructured<'a>) -> Result<Self> {
        let dice = &mut Dice(data);
        let mut chunks = dice.maybe(|dice| Plan::new(dice).interleave(dice).0).unwrap_or_default();
        let most = dice.pick([4, 60]);
        for _ in 0..dice.up_to(most) {
            damage(dice, &mut chunks);
        }
        Ok(Self(Chunks(chunks)))
    }
}

fn damage(dice: &mut Dice<'_, '_>, chunks: &mut Vec<Owned>) {
    let (at, to) = (dice.up_to(chunks.len()), dice.up_to(chunks.len()));
    match (dice.up_to(7), chunks.get_mut(at)) {
        (1, Some(_)) => _ = chunks.remove(at),
        (2, Some(chunk)) => {
            let repeated = chunk.clone();
            chunks.insert(to, repeated);
        }
        (3, Some(_)) => chunks.swap(at, to.saturating_sub(1)),
        (4, Some(Owned::Block(old, _))) => *old = index(dice),
        (5, Some(_)) => chunks.truncate(at),
        _ => chunks.insert(chunks.len() - to, any_chunk(dice)),
    }
}

fn any_chunk(dice: &mut Dice<'_, '_>) -> Owned {
    let step = match dice.up_to(9) {
        0..=3 => Step::Delta(head(dice), piece(dice)),
        4 => Step::Start(block_type(dice)),
        5 => Step::EndAsStreamed(block_type(dice)),
        6 => Step::End(head(dice), text(dice)),
        7 => return Owned::Usage(plan::usage(dice)),
        8 => return Owned::Finish(plan::finish(dice), dice.maybe(replay_state)),
        _ => return Owned::Finish(invalid_finish(dice), dice.maybe(replay_state)),
    };
    Owned::Block(index(dice), step)
}

fn index(dice: &mut Dice<'_, '_>) -> Index {
    match dice.one_in(4) {
        true => dice.pick([-1, 7, 19, 1 << 32, MAX_INDEX, MAX_INDEX + 1, Index::MAX, -Index::MAX]),
        false => dice.up_to(4) as Index,
    }
}

fn block_type(dice: &mut Dice<'_, '_>) -> BlockType<'static> {
    BlockType::new(dice.pick(["text", "reasoning", "tool-call", "image", "tool-result", ""]))
}

fn head(dice: &mut Dice<'_, '_>) -> Head {
    match dice.up_to(4) {
        0 => Head::Text,
        1 => Head::Reasoning,
        2 => Head::Image,
        _ => Head::Call {
            id: dice.pick(["call_0", "call_1", "", "call-0", "call-1", "a much longer id"]).into(),
            name: dice.pick([Some("ls"), None, Some(""), Some("get_weather")]),
        },
    }
}

fn text(dice: &mut Dice<'_, '_>) -> String {
    match dice.up_to(3) {
        0 => dice.pick(["", "{", "}", "{\"a\":", "\"", "]", " "]).into(),
        1 => dice.text(),
        2 => dice.arguments().to_string(),
        _ => "[".repeat(dice.pick([1, 64, 127, 128, 129])),
    }
}

fn piece(dice: &mut Dice<'_, '_>) -> Piece {
    match dice.up_to(3) {
        0 | 1 => Piece::text(text(dice)),
        2 => Piece::Bytes(dice.bytes()),
        _ => Piece::Halves(dice.maybe(|_| 0xde00), text(dice), dice.maybe(|_| 0xd83d)),
    }
}

fn replay_state(dice: &mut Dice<'_, '_>) -> String {
    let states = [
        r#"{"response":{"id":"r"}}"#,
        r#"{"response":1,"blocks":[]}"#,
        r#"{"blocks":[null]}"#,
        "{ \"blocks\" : [1,\n\"two\"], \"response\": null, \"x\": 0 }",
        r#"{"response":"\u0041","blocks":[[],{},3]}"#,
        r#"{"blocks":{}}"#,
        r#"{"blocks":null}"#,
        "7",
    ];
    dice.pick(states).into()
}
