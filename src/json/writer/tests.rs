use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::*;

/// One step through buffers of `size` bytes, and how often it ran.
fn run(size: usize, source: &str, step: impl Fn(&mut Writer<'_>)) -> (String, usize) {
    let (mut cursor, mut buffer, mut all) = (Cursor::START, vec![0; size], Vec::new());
    let (mut is_taken, mut runs) = (false, 0);
    loop {
        let mut out = Writer::new(&mut cursor, &mut buffer);
        let counted = |out: &mut Writer<'_>| {
            runs += 1;
            step(out);
        };
        is_taken = is_taken || out.step(&[b"other", source.as_bytes()], counted).is_some();
        let written = out.written(is_taken);
        assert!(written.is_done || written.len == size);
        all.extend(&buffer[..written.len]);
        if written.is_done {
            return (String::from_utf8(all).unwrap(), runs);
        }
    }
}

#[test]
fn every_character_reads_back_and_none_ends_a_line() {
    let text: String = ('\0'..='\u{3000}').chain(['\u{ffff}', '😀']).collect();
    let (json, _) = run(4096, &text, |out| emit!(out, Quoted(&text)));
    assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    assert!(!json.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')));
    assert!(json.contains("¡¢£") && json.contains('—'));
}

#[test]
fn json_goes_on_one_line_with_its_strings_unchanged() {
    let json = "{\r\n\"a\\n\": \"\\u0041\\/\u{2028}é\"\n}";
    let (line, _) = run(64, json, |out| emit!(out, Json(json)));
    assert_eq!(line, r#"{  "a\n": "\u0041\/\u2028é" }"#);
}

#[test]
fn any_size_of_buffer_gives_the_same_bytes() {
    let (text, elsewhere) = ("a\"\u{1}é\u{2028}😀".repeat(40), "\n".repeat(300));
    let step = |out: &mut Writer<'_>| {
        emit!(out, "{\"a\":", Quoted(&text), Optional("b", Some(u64::MAX)), "");
        emit!(out, Optional("c", None::<u64>), Optional("d", Some(Quoted(&elsewhere))), "}");
    };
    let (a, d) = (r#"a\"\u0001é\u2028😀"#.repeat(40), r"\n".repeat(300));
    let wanted = format!(r#"{{"a":"{a}","b":18446744073709551615,"d":"{d}"}}"#);
    for size in (1..200).chain([wanted.len() - 1, wanted.len(), 1 << 16]) {
        assert_eq!(run(size, &text, step).0, wanted, "{size}");
    }
}

#[test]
fn a_long_piece_does_not_run_its_step_again() {
    let text = "line\n".repeat(20_000);
    let (json, runs) = run(1, &text, |out| emit!(out, "[", Quoted(&text), ",", Quoted(&text), "]"));
    assert_eq!(json.len(), 2 * 120_002 + 3);
    assert!(runs <= 5, "{runs}");
}
