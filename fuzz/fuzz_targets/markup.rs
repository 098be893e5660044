//! The matcher of markup. The first two bytes choose the formats and the sizes of the deltas, and
//! the rest is a reply's text.
#![no_main]

use chunkfold::Markup;

#[path = "../../tests/markup/laws.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [low, high, text @ ..] = data else { return };
    let bits = u16::from_le_bytes([*low, *high]);
    let chosen = Markup::NAMED.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    let markup = chosen.fold(Markup::NONE, |all, (_, (_, one))| all | *one);
    let sizes = [2 + usize::from(high >> 1), 1 + text.len() % 7];
    laws::any_split(markup, &String::from_utf8_lossy(text), &sizes, "stop");
});
