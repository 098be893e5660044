//! The same events, with other escapes in their keys and strings.

use chunkfold::{Block, ByteStream, Format, Growing, Keep};
use serde_json::{Value, json};

use super::dice::Dice;
use super::sound::{Event, join, runnable, split, value};

/// Says whether the body was one that can be respelled: server-sent events of JSON.
pub fn assert_spelling_changes_nothing(format: Format, body: &[u8], dice: &mut Dice) -> bool {
    let Some(events) = split(body) else { return false };
    let (rarity, keep) = (dice.pick(&[1, 2, 20]), dice.pick(&[Keep::ALL, Keep::ALL, Keep::CALLS]));
    let respell = |it: &Event| Event { data: respell(&it.data, rarity, dice), ..it.clone() };
    let respelled = join(&Vec::from_iter(events.iter().map(respell)));
    assert_eq!(
        facts(format, keep, &respelled),
        facts(format, keep, &join(&events)),
        "{keep:?}\n{respelled}"
    );
    true
}

/// One character in `rarity` becomes an escape.
fn respell(mut json: &str, rarity: usize, dice: &mut Dice) -> String {
    let mut out = String::new();
    while let Some(start) = json.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
        let text = strings.next().unwrap().unwrap();
        out += &json[..=start];
        text.chars().for_each(|character| out += &spell(character, dice.below(rarity) == 0, dice));
        out.push('"');
        json = &json[start + strings.byte_offset()..];
    }
    out + json
}

fn spell(character: char, is_escaped: bool, dice: &mut Dice) -> String {
    let units = character.encode_utf16(&mut [0; 2]).to_vec();
    match (character, dice.below(2)) {
        _ if !is_escaped => {
            let quoted = json!(character).to_string();
            quoted[1..quoted.len() - 1].into()
        }
        ('/', 0) => r"\/".into(),
        (_, 0) => units.iter().map(|unit| format!(r"\u{unit:04x}")).collect(),
        _ => units.iter().map(|unit| format!(r"\u{unit:04X}")).collect(),
    }
}

/// JSON that is handed on keeps its spelling, so it is compared by value.
fn facts(format: Format, keep: Keep, body: &str) -> Value {
    let mut stream: ByteStream<Growing, Growing> = ByteStream::growing(format);
    stream.set_keep(keep);
    stream.feed(body.as_bytes()).unwrap();
    stream.end();
    let (reply, outcome) = (stream.reply(), stream.outcome());
    let block = |block| match block {
        // Half of Gemini's arguments have no value.
        Block::ToolCall(call) if format == Format::Gemini => json!([call.id, call.name]),
        Block::ToolCall(call) => json!([call.id, call.name, value(call.arguments)]),
        Block::Opaque(opaque) => value(opaque.json()),
        prose => json!(format!("{prose:?}")),
    };
    json!({
        "outcome": format!("{} {:?} {:?}", outcome.name(), outcome.failure(), reply.usage()),
        "blocks": Vec::from_iter(reply.blocks().map(block)),
        "calls": runnable(&stream),
        "replay": reply.replay_state().map(|state| value(&state.to_string())),
    })
}
