//! Damage to the bytes of one event, which any dialect reveals.

use super::Damage;
use super::dice::Dice;
use super::sound::{Sound, join};

pub const KINDS: &[(&str, Damage)] = &[
    ("a prefix", |sound, dice| {
        spoil(sound, dice, |line, dice| insert(line, 0, dice.pick(PREFIXES)))
    }),
    ("a progress meter", |sound, dice| {
        spoil(sound, dice, |line, dice| interrupt(line, dice, METER))
    }),
    ("a chunk size", |sound, dice| {
        spoil(sound, dice, |line, dice| interrupt(line, dice, "\r\n1f3\r\n"))
    }),
    ("a misspelt field", |sound, dice| spoil(sound, dice, misspell)),
    ("a lost start of a line", |sound, dice| spoil(sound, dice, lose_start)),
    ("a lost end of a line", |sound, dice| spoil(sound, dice, lose_end)),
    ("a lost quote", |sound, dice| spoil(sound, dice, lose_quote)),
    ("wrapped data", |sound, dice| spoil(sound, dice, wrap)),
    ("lost line ends", glue),
    ("a cut", cut),
];

const FIELD: usize = "data: ".len();
const METER: &str =
    "\r100  4096    0  4096    0     0   9102      0 --:--:-- --:--:-- --:--:--  9102";
const PREFIXES: &[&str] = &[
    METER,
    "12:00:01 INFO ",
    "[proxy] ",
    "\u{feff}",
    "1f3",
    "< ",
    ": ",
    "id: ",
    "b'",
    "\0",
    "web-1 | ",
    "data: ",
];

/// Rewrites the `data:` line of one event.
fn spoil(sound: &Sound, dice: &mut Dice, edit: fn(&mut Vec<u8>, &mut Dice)) -> Option<Vec<u8>> {
    let at = sound.victim(dice);
    let mut line = format!("data: {}", sound.events[at].data.trim_end()).into_bytes();
    edit(&mut line, dice);
    let before = join(&sound.events[..at]) + &sound.events[at].head;
    Some([before.as_bytes(), &line, b"\n\n", join(&sound.events[at + 1..]).as_bytes()].concat())
}

fn insert(line: &mut Vec<u8>, at: usize, junk: &str) {
    line.splice(at..at, junk.bytes());
}

/// The field's name is short, so it gets more than its share.
fn place(line: &[u8], dice: &mut Dice) -> usize {
    let bound = dice.pick(&[FIELD + 2, line.len() + 1]);
    dice.below(bound)
}

fn interrupt(line: &mut Vec<u8>, dice: &mut Dice, junk: &str) {
    insert(line, place(line, dice), junk);
}

fn misspell(line: &mut Vec<u8>, dice: &mut Dice) {
    line.splice(
        ..FIELD,
        dice.pick(&["Data: ", "data : ", "dat: ", "data ", "data; ", "daata: "]).bytes(),
    );
}

fn lose_start(line: &mut Vec<u8>, dice: &mut Dice) {
    line.drain(..place(line, dice).min(line.len() - 1));
    // Nothing tells the rest from a comment.
    if line.trim_ascii_start().starts_with(b":") {
        line.insert(0, b'"');
    }
}

fn lose_end(line: &mut Vec<u8>, dice: &mut Dice) {
    line.truncate(FIELD + 1 + dice.below(line.len() - FIELD - 1));
}

fn lose_quote(line: &mut Vec<u8>, dice: &mut Dice) {
    let is_quote = |&at: &usize| line[at] == b'"' && line[at - 1] != b'\\';
    if let Some(at) = dice.among((1..line.len()).filter(is_quote)) {
        line.remove(at);
    }
}

fn wrap(line: &mut Vec<u8>, dice: &mut Dice) {
    let data = String::from_utf8(line.split_off(FIELD)).unwrap();
    let wrapped = match dice.below(3) {
        0 => format!("[{data}]"),
        1 => format!("[ {data} ]"),
        _ => serde_json::Value::String(data).to_string(),
    };
    line.extend(wrapped.bytes());
}

/// An event runs into the one before, or into a line that is skipped.
fn glue(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let (before, after) = sound.events.split_at(sound.victim(dice));
    let (before, after) = (
        join(before) + dice.pick(&["", ": keep-alive", "event: delta", "event: ping\ndata: {}"]),
        join(after),
    );
    let after = if dice.below(2) == 0 { after } else { after.replacen("\ndata:", "data:", 1) };
    Some([before.trim_end(), dice.pick(&["", "\n"]), &after].concat().into())
}

fn cut(sound: &Sound, dice: &mut Dice) -> Option<Vec<u8>> {
    let mut body = join(&sound.events).into_bytes();
    let between = join(&sound.events[..dice.below(sound.events.len())]).len();
    let anywhere = dice.below(body.len());
    body.truncate(dice.pick(&[between, anywhere]));
    Some(body)
}
