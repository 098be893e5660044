//! Seeded schemas and values, judged by the tool set and by the `jsonschema` crate.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Map, Value, json};

use crate::support::*;

const KEYS: [&str; 5] = ["a", "b", "ab", "é/", ""];
const STRINGS: [&str; 7] = ["", "a", "b", "ab", "é😀", "\"\\\n", "abc"];
/// Binary fractions, as the crate computes with floats.
const NUMBERS: [f64; 10] = [0.0, 1.0, 2.0, 3.0, -1.0, 0.5, -2.5, 1.25, 10.0, 300.0];
const TYPES: [&str; 7] = ["null", "boolean", "number", "integer", "string", "array", "object"];
const COUNTS: [&str; 6] =
    ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];

struct Dice {
    random: TestRng,
    /// Whether schemas have keywords that are not checked.
    unchecked: bool,
}

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    fn some<T>(&mut self, least: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..least + self.below(4 - least)).map(|_| make(self)).collect()
    }

    fn object(&mut self, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        Map::from_iter(self.some(0, |dice| (dice.pick(&KEYS).into(), make(dice)))).into()
    }

    fn distinct(&mut self, all: &[&str]) -> Value {
        let mut names = self.some(1, |dice| dice.pick(all));
        names.sort();
        names.dedup();
        names.into()
    }

    fn value(&mut self, depth: usize) -> Value {
        match self.below(if depth == 0 { 6 } else { 12 }) {
            0 => Value::Null,
            1 => self.pick(&[true, false]).into(),
            2 | 3 => self.pick(&NUMBERS).into(),
            4 | 5 => self.pick(&STRINGS).into(),
            6..9 => self.some(0, |dice| dice.value(depth - 1)).into(),
            _ => self.object(|dice| dice.value(depth - 1)),
        }
    }

    /// `targets` are what it may refer to without going into the value, so that no cycle arises.
    fn schema(&mut self, depth: usize, targets: &[&str]) -> Value {
        if self.below(12) == 0 {
            return self.pick(&[true, false]).into();
        }
        Map::from_iter(self.some(1, |dice| {
            let (name, value) = dice.keyword(depth, targets);
            (name.into(), value)
        }))
        .into()
    }

    fn keyword(&mut self, depth: usize, targets: &[&str]) -> (&'static str, Value) {
        let same = |dice: &mut Self| dice.schema(depth - 1, targets);
        let inner = |dice: &mut Self| dice.schema(depth - 1, &["#/properties/v", "#/$defs/d"]);
        match self.below(if depth == 0 { 12 } else { 24 }) {
            0 => ("type", self.pick(&TYPES).into()),
            1 => ("type", self.distinct(&TYPES)),
            2 => ("const", self.value(1)),
            3 => ("enum", self.some(1, |dice| dice.value(1)).into()),
            4 => (self.pick(&BOUNDS), self.pick(&NUMBERS).into()),
            5 => ("multipleOf", self.pick(&[0.25, 0.5, 1.0, 2.0, 3.0, 100.0]).into()),
            6 | 7 => (self.pick(&COUNTS), self.below(4).into()),
            8 => ("uniqueItems", self.pick(&[true, true, false]).into()),
            9 => ("required", self.distinct(&KEYS)),
            10 if !targets.is_empty() => ("$ref", self.pick(targets).into()),
            11 if self.unchecked => match self.below(4) {
                0 => ("pattern", "^a".into()),
                1 => ("contains", json!({"type": "string"})),
                2 => ("patternProperties", json!({"^a": {"type": "number"}})),
                _ => ("dependentRequired", json!({"a": ["b"]})),
            },
            10 | 11 => ("format", "email".into()),
            12..15 => ("properties", self.object(inner)),
            15..18 => (self.pick(&["items", "additionalProperties"]), inner(self)),
            18 => ("prefixItems", self.some(1, inner).into()),
            19 => ("not", same(self)),
            _ => (self.pick(&["allOf", "anyOf", "oneOf"]), self.some(1, same).into()),
        }
    }

    /// The value's JSON, with its keys in any order and its strings and numbers in any spelling.
    fn spell(&mut self, value: &Value) -> String {
        match value {
            Value::Number(number) if self.below(2) == 0 => {
                let number = number.as_f64().unwrap();
                [format!("{number}"), format!("{number:e}"), format!("{number:.3}")][self.below(3)]
                    .clone()
            }
            Value::String(text) if self.below(3) == 0 => {
                let units: Vec<_> =
                    text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
                format!("\"{}\"", units.concat())
            }
            Value::Array(items) => {
                format!(
                    "[{}]",
                    items.iter().map(|item| self.spell(item)).collect::<Vec<_>>().join(" , ")
                )
            }
            Value::Object(members) => {
                let mut spelled = vec![];
                for (key, value) in members {
                    let member =
                        format!("{}: {}", self.spell(&key.as_str().into()), self.spell(value));
                    spelled.insert(self.below(spelled.len() + 1), member);
                }
                format!("{{\r\n{}}}", spelled.join(","))
            }
            _ => value.to_string(),
        }
    }
}

/// Gives the counts of the calls that the crate finds invalid, and valid.
fn compare(unchecked: bool) -> [usize; 2] {
    let mut dice = Dice { random: TestRng::from_seed(RngAlgorithm::ChaCha, &[11; 32]), unchecked };
    let mut counts = [0; 2];
    for _ in 0..1000 {
        let (parameter, shared) = (dice.schema(3, &["#/$defs/d"]), dice.schema(2, &[]));
        let schema = json!({"properties": {"v": parameter}, "$defs": {"d": shared}});
        let theirs = jsonschema::draft202012::new(&schema).unwrap();
        let ours = tools(&declaring(&dice.spell(&schema)));
        let is_exact = ours.unchecked().next().is_none();
        assert!(unchecked || is_exact);
        for _ in 0..25 {
            let arguments = json!({"v": dice.value(3)});
            let (is_valid, text) = (theirs.is_valid(&arguments), dice.spell(&arguments));
            if is_valid || is_exact {
                let wanted = if is_valid { "ok" } else { "INVALID_ARGS" };
                assert_eq!(code(&ours, f(&text)), wanted, "{schema}\n{text}");
            }
            counts[usize::from(is_valid)] += 1;
        }
    }
    counts
}

#[test]
fn the_verdicts_are_the_jsonschema_crate_s() {
    assert!(compare(false).iter().all(|&count| count > 7000));
}

#[test]
fn a_keyword_that_is_not_checked_never_rejects_a_valid_call() {
    assert!(compare(true).iter().all(|&count| count > 7000));
}
