//! The matcher of markup. The first two bytes choose the formats and the sizes of the deltas, and
//! the rest is a reply's text.
#![no_main]

use chunkfold::{Format, Markup};
use chunkfold_fuzz::drawn;

#[path = "../../tests/markup/laws.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [low, high, text @ ..] = data else { return };
    let bits = u16::from_le_bytes([*low, *high]);
    let chosen = Markup::NAMED.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    let markup = chosen.fold(Markup::NONE, |all, (_, (_, one))| all | *one);
    let sizes = [2 + usize::from(high >> 1), 1 + text.len() % 7];
    let text = String::from_utf8_lossy(text);
    // All the laws together decode a reply eight times, so most draws compare just one split.
    for draw in drawn(data, 0..16) {
        match draw {
            0 => _ = laws::any_split(markup, &text, &sizes, "stop"),
            size => assert_deltas_give_the_same(markup, &text, [sizes[0], size]),
        }
    }
});

fn assert_deltas_give_the_same(markup: Markup, text: &str, sizes: [usize; 2]) {
    let [split, whole] = [sizes, [usize::MAX; 2]].map(|sizes| {
        let body = laws::body(text, sizes.into_iter().cycle(), "stop");
        laws::fed(laws::heap(Format::OpenAiChat, markup), &body)
    });
    let [got, wanted] =
        [&split, &whole].map(|it| (laws::verdict(it), Vec::from_iter(it.reply().blocks())));
    assert_eq!(got, wanted, "{markup:?}, by {sizes:?}: {text:?}");
}
