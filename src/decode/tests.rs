//! Sees that the shortcuts are taken. They change no result, so only a clock would miss them.

#![cfg(all(feature = "anthropic", feature = "openai-chat", not(chunkfold_small)))]

extern crate std;

use std::format;
use std::string::String;

use super::{Decoded, Decoder};
use crate::keep::Keep;
use crate::wire::dialect::Format;
use crate::wire::op::FINDER;

type Roomy = Decoder<[u8; 16 << 10]>;

fn roomy(format: Format) -> Roomy {
    Decoder::new(format, [0; _])
}

fn sse(json: &str) -> String {
    format!("data: {json}\n\n")
}

fn feed(decoder: &mut Roomy, json: &str) {
    let event = sse(json);
    let mut rest = event.as_bytes();
    loop {
        match decoder.decode(rest) {
            (taken, Decoded::Chunk(_)) => rest = &rest[taken..],
            (_, last) => return assert_eq!(last, Decoded::NeedsInput),
        }
    }
}

/// The text that the event gives by the template, if that takes it.
fn repeated(decoder: &mut Roomy, json: &str) -> Option<String> {
    let mut all = String::new();
    let taken = decoder.repeat(sse(json).as_bytes(), |_, _, text, _| {
        all += text;
        true
    });
    (taken == Some(sse(json).len())).then_some(all)
}

fn start(index: u32, kind: &str) -> String {
    let block = format!(r#"{{"type":"{kind}"}}"#);
    format!(r#"{{"type":"content_block_start","index":{index},"content_block":{block}}}"#)
}

/// A block's first delta changes its row.
#[test]
fn the_second_delta_of_a_block_becomes_a_template() {
    for (keep, kind, key, text) in [
        (Keep::ALL, "text", "text", "a"),
        (Keep::ALL, "tool_use", "partial_json", "a"),
        (Keep::ALL, "server_tool_use", "partial_json", ""),
        (Keep::CALLS, "text", "text", ""),
    ] {
        let delta =
            format!(r#"{{"type":"content_block_delta","index":0,"delta":{{"{key}":"a"}}}}"#);
        let mut decoder = roomy(Format::Anthropic);
        decoder.set_keep(keep);
        feed(&mut decoder, &start(0, kind));
        for wanted in [None, Some(text)] {
            feed(&mut decoder, &delta);
            assert_eq!(repeated(&mut decoder, &delta).as_deref(), wanted, "{kind}");
        }
    }
}

#[test]
fn an_id_hinders_a_template_only_while_it_is_new() {
    let fragment = |id| {
        let call = format!(r#"{{"index":0,"id":{id},"function":{{"name":"f","arguments":"a"}}}}"#);
        format!(r#"{{"choices":[{{"delta":{{"tool_calls":[{call}]}}}}]}}"#)
    };
    let mut decoder = roomy(Format::OpenAiChat);
    for (id, wanted) in [("null", None), ("\"c\"", None), ("\"c\"", Some("a"))] {
        feed(&mut decoder, &fragment(id));
        assert_eq!(repeated(&mut decoder, &fragment(id)).as_deref(), wanted, "{id}");
    }
}

#[test]
fn only_a_long_table_has_a_finder() {
    let mut decoder = roomy(Format::Anthropic);
    for index in 0..70 {
        feed(&mut decoder, &start(index, "text"));
        let wanted = if index < 32 { 0 } else { 8 * (index + 1).next_power_of_two() };
        assert_eq!(decoder.machine.lanes.len(FINDER), wanted, "{index}");
    }
    for index in 0..70 {
        feed(&mut decoder, &format!(r#"{{"type":"content_block_stop","index":{index}}}"#));
    }
    feed(&mut decoder, &start(70, "text"));
    assert_eq!(decoder.machine.lanes.len(FINDER), 0);
}
