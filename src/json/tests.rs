//! The scanner against serde_json.
//!
//! The intended differences from `serde_json::Value`, each pinned below:
//! - a lone escaped surrogate is valid, as RFC 8259's grammar has it;
//! - a number too large for a float is valid;
//! - 128 levels of nesting are valid, where serde_json stops at 127.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::*;

const SCALARS: &[&str] = &[
    "0",
    "-0",
    "12.50",
    "-1e+9",
    "3E2",
    "true",
    "false",
    "null",
    r#""""#,
    r#""a longer é text with 😀 in it!#[]""#,
    r#""\"\\\/\b\f\n\r\t""#,
    r#""x\ud83d\ude00\uD83D\uDE00\u00e9\ud7ff""#,
];
const NOISE: &[&str] = &[
    "", "{", "}", "[", "]", ",", ":", "\"", "\\", "u", "0", "1", "-", "+", ".", "e", "t", " ",
    "\n", "\r", "\t", "\u{0}", "\u{1f}", "\u{7f}", "\u{c}", "é", "\u{feff}",
];

fn valid() -> impl Strategy<Value = String> {
    let values = select(SCALARS).prop_map(String::from).prop_recursive(5, 30, 4, |inner| {
        let items = prop::collection::vec(inner, 0..4);
        (items, any::<bool>(), select(&["", " ", "\r\n\t"][..])).prop_map(|(items, object, gap)| {
            let keys = ["a", r"\u0062", "a key of some length", ""];
            let keyed = items.iter().zip(keys).map(|(item, key)| format!("\"{key}\"{gap}:{item}"));
            let comma = format!("{gap},{gap}");
            match object {
                true => format!("{{{gap}{}}}{gap}", keyed.collect::<Vec<_>>().join(&comma)),
                false => format!("{gap}[{}{gap}]", items.join(&comma)),
            }
        })
    });
    values.boxed()
}

fn damaged() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..2usize, select(NOISE)), 0..3);
    (valid(), edits).prop_map(|(text, edits)| {
        let mut chars: Vec<char> = text.chars().collect();
        for (at, removed, noise) in edits {
            let at = at.index(chars.len() + 1);
            chars.splice(at..chars.len().min(at + removed), noise.chars());
        }
        chars.into_iter().collect()
    })
}

fn fed(pieces: &[&str]) -> Validator {
    let mut validator = Validator::new();
    pieces.iter().for_each(|piece| validator.feed(piece));
    validator
}

fn preview(validator: &Validator, text: &str) -> String {
    let (taken, closers) = validator.preview();
    format!("{}{}", &text[..taken], closers.as_str())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn validity_agrees_with_serde_json_at_any_split(text in damaged()) {
        let valid = serde_json::from_str::<IgnoredAny>(&text).is_ok();
        let whole = fed(&[&text]);
        prop_assert_eq!(is_value(&text), valid);
        prop_assert_eq!(is_object(&text), valid && text.trim_start().starts_with('{'));
        prop_assert!(serde_json::from_str::<IgnoredAny>(&preview(&whole, &text)).is_ok());
        let listed = format!("{{\"a\":{text}}}");
        let wanted = serde_json::from_str::<IgnoredAny>(&listed).is_ok();
        for (at, _) in listed.char_indices() {
            let split = fed(&[&listed[..at], &listed[at..]]);
            prop_assert_eq!(split.shape() == Shape::Object, wanted);
            prop_assert_eq!(preview(&split, &listed), preview(&fed(&[&listed]), &listed));
        }
    }

    #[test]
    fn every_preview_is_valid_json_of_whole_characters(text in valid()) {
        let mut validator = Validator::new();
        for character in text.chars() {
            validator.feed(character.encode_utf8(&mut [0; 4]));
            let shown = preview(&validator, &text);
            prop_assert!(serde_json::from_str::<Value>(&shown).is_ok(), "{}", shown);
        }
    }

    #[test]
    fn walking_finds_what_serde_json_finds(text in valid()) {
        let parse = |raw: &str| serde_json::from_str::<Value>(raw).unwrap();
        let value = parse(&text);
        let found: Vec<Value> = elements(&text).map(parse).collect();
        prop_assert_eq!(found, value.as_array().cloned().unwrap_or_default());
        for key in ["a", "b", "", "missing"] {
            prop_assert_eq!(member(&text, key).map(parse), value.get(key).cloned());
        }
    }
}

#[test]
fn the_intended_differences_from_serde_json() {
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    for text in [r#""\ud83d""#, r#""\ude00x""#, "1e999", &nested(128)] {
        assert!(is_value(text) && serde_json::from_str::<Value>(text).is_err(), "{text}");
    }
    assert_eq!(fed(&[&nested(129)]).shape(), Shape::TooDeep);
    assert_eq!(preview(&fed(&[&nested(129)]), &nested(129)), nested(128));
}

#[test]
fn previews_show_all_that_is_settled() {
    for (text, wanted) in [
        ("", "{}"),
        ("oops", "{}"),
        (r#"{"pa"#, "{}"),
        (r#"{"a":[1,2"#, r#"{"a":[1]}"#),
        (r#"{"a":"x","b":"he"#, r#"{"a":"x","b":"he"}"#),
        (r#"{"a":"x\u00"#, r#"{"a":"x"}"#),
        (r#"{"a":"x\ud83d\ude0"#, r#"{"a":"x"}"#),
        ("{\"a\":\"x\ny\"}", r#"{"a":"x"}"#),
        (r#"{"a":1}{"b":2}"#, r#"{"a":1}"#),
    ] {
        assert_eq!(preview(&fed(&[text]), text), wanted);
    }
}

#[test]
fn shapes_tell_empty_from_blank_and_one_object_from_two() {
    let cases = [vec![""], vec![" "], vec!["x"], vec!["{}", "\n"], vec!["{}", "{}"], vec!["[]"]];
    let wanted =
        [Shape::Empty, Shape::Other, Shape::Other, Shape::Object, Shape::Other, Shape::Other];
    assert_eq!(cases.map(|pieces| fed(&pieces).shape()), wanted);
    assert!(size_of::<Validator>() <= 40);
}

#[test]
fn the_last_duplicate_key_wins() {
    assert_eq!(member(r#"{"a":1,"\u0061" : [2] }"#, "a"), Some("[2]"));
}

#[test]
fn replay_state_counts_its_entries() {
    let entries = |json| crate::ReplayState::new(json).map(|state| state.entries()).ok();
    assert_eq!(entries(r#"{"blocks":[null,{"a":[1,2]}]}"#), Some(Some(2)));
    assert_eq!(entries(r#"{"blocks":{}}"#), Some(Some(usize::MAX)));
    assert_eq!([entries(r#"{"blocks":null}"#), entries("7")], [Some(None); 2]);
    assert_eq!(entries("{"), None);
}
