//! Choices drawn from a fuzzer's bytes. Once those run out, every choice is the plainest.

use alloc::string::String;
use alloc::vec::Vec;

use ::arbitrary::Unstructured;
use serde_json::{Value, json};

/// Text that trips up framing, escaping, trimming or the joining of characters.
const AWKWARD: [&str; 14] = [
    "Hello",
    " ",
    "\n\n",
    "\r\n",
    "\"\\",
    "é",
    "流式",
    "😀",
    "\u{feff}\u{85}\u{2028}",
    "\u{0}\u{1b}",
    "data: [DONE]",
    "{\"error\":1}",
    "\\u0041",
    "a run of words that is long enough to cross a small buffer's end more than once",
];

pub(super) struct Dice<'a, 'u>(pub(super) &'u mut Unstructured<'a>);

impl Dice<'_, '_> {
    pub(super) fn up_to(&mut self, most: usize) -> usize {
        self.0.int_in_range(0..=most).unwrap_or(0)
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.up_to(count - 1) == count - 1
    }

    pub(super) fn pick<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        #[expect(clippy::indexing_slicing, reason = "no choice is among nothing")]
        items[self.up_to(N - 1)]
    }

    pub(super) fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(2).then(|| make(self))
    }

    pub(super) fn several<T>(
        &mut self,
        most: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.up_to(most)).map(|_| make(self)).collect()
    }

    /// A count of tokens above 0.
    pub(super) fn count(&mut self) -> u64 {
        (1 + self.up_to(255) as u64) * self.pick([1, 1, 1000, 1 << 32])
    }

    pub(super) fn bytes(&mut self) -> Vec<u8> {
        self.several(8, |dice| dice.up_to(255) as u8)
    }

    /// Text that is not empty.
    pub(super) fn text(&mut self) -> String {
        let word = |dice: &mut Self| match dice.one_in(4) {
            true => String::from_utf8_lossy(&dice.bytes()).into_owned(),
            false => dice.pick(AWKWARD).into(),
        };
        String::from(self.pick(AWKWARD)) + &self.several(3, word).concat()
    }

    /// A tool's arguments: a JSON object.
    pub(super) fn arguments(&mut self) -> Value {
        let members = self.several(3, |dice| {
            let key = dice.pick(["path", "type", "error", "arguments", "a b", "é\""]);
            let value = match dice.up_to(4) {
                0 => json!(dice.text()),
                1 => json!(dice.count()),
                2 => json!([true, null, -1, dice.text()]),
                3 => json!({"text": dice.text(), "deeper": {"list": [{"n": 1}]}}),
                _ => json!(false),
            };
            (key.into(), value)
        });
        Value::Object(members.into_iter().collect())
    }

    /// Cuts `items` into at most nine pieces, which may be empty.
    pub(super) fn cut<'t, T>(&mut self, mut items: &'t [T]) -> Vec<&'t [T]> {
        let mut pieces =
            self.several(8, |dice| items.split_off(..dice.up_to(items.len())).unwrap_or_default());
        pieces.push(items);
        pieces
    }

    /// As [`cut`](Self::cut), between characters.
    pub(super) fn cut_text(&mut self, text: &str) -> Vec<String> {
        let characters: Vec<char> = text.chars().collect();
        self.cut(&characters).into_iter().map(String::from_iter).collect()
    }
}
