//! What nobody needs takes no room, and a meter is never full.

use chunkfold::{ByteStream, Chunk, Decoded, Decoder, Format, Growing, Keep};
use serde_json::{Value, json};

use crate::corpus::{Case, DIALECTS};
use crate::drive::{Random, assemble, verdict, visit};
use crate::promises::{
    a_tiny_buffer_that_grows_gives_the_same_chunks, the_meter_agrees_with_full_decoding,
};
use crate::write::{
    added, block_delta, block_start, block_stop, chat, completed, done, events, message, parts,
    sse, stop,
};

/// Decodes in 1 KB, with each `@` standing for this many bytes, and gives the text and the finish.
fn in_a_kilobyte(format: Format, keep: Keep, body: &str, len: usize) -> String {
    static FILLER: [u8; 10_000] = [b'x'; 10_000];
    let mut decoder = Decoder::new(format, [0; 1024]);
    decoder.set_keep(keep);
    let pieces = body.split('@').enumerate().flat_map(|(position, piece)| {
        let count = if position == 0 { 0 } else { len / FILLER.len() };
        std::iter::repeat_n(&FILLER[..], count).chain([piece.as_bytes()])
    });
    let mut seen = String::new();
    visit(&mut decoder, pieces, |chunk| match chunk {
        Chunk::TextDelta { text, .. } => seen += text.as_str().unwrap(),
        Chunk::Finish { reason, .. } => seen += &format!(" {}", reason.kind),
        _ => {}
    });
    seen
}

#[test]
fn fifty_megabytes_that_nobody_needs_pass_through_one_kilobyte() {
    let body = chat(json!([{ "content": "Hi", "executed_tools": [{ "output": "@" }] }]));
    assert_eq!(in_a_kilobyte(Format::OpenAiChat, Keep::ALL, &body, 50_000_000), "Hi stop");
}

#[test]
fn what_the_host_does_not_keep_takes_no_room() {
    let call = json!({ "index": 0, "function": { "name": "f", "arguments": "@" } });
    let chat =
        chat(json!([{ "reasoning": "@", "content": "Hi", "@": 1 }, { "tool_calls": [call] }]));
    let anthropic = message(
        json!([
            block_start(0, json!({ "type": "web_fetch_tool_result", "content": { "data": "@" } })),
            block_start(1, json!({ "type": "thinking", "thinking": "@" })),
            block_delta(1, json!({ "signature": "@" })),
            block_start(2, json!({ "type": "text", "text": "Hi" })),
        ]),
        "end_turn",
    );
    let gemini = parts(
        json!([{ "inlineData": { "data": "@" } }, { "text": "Hi", "thoughtSignature": "@" }]),
        "STOP",
    );
    for (format, body, finish) in [
        (Format::OpenAiChat, chat, "tool-calls"),
        (Format::Anthropic, anthropic, "stop"),
        (Format::Gemini, gemini, "stop"),
    ] {
        assert_eq!(in_a_kilobyte(format, Keep::TEXT, &body, 20_000), format!("Hi {finish}"));
        assert_eq!(in_a_kilobyte(format, Keep::NOTHING, &body, 20_000), format!(" {finish}"));
    }
}

#[test]
fn an_events_type_shows_what_it_does_not_need() {
    let item = r#"{"type":"message","id":"m","content":[{"type":"output_text","text":"@"}]}"#;
    let image = r#"{"type":"image_generation_call","id":"i","result":"@"}"#;
    let all = [
        r#"{"type":"response.output_item.added","output_index":0,"item":{"type":"message","id":"m"}}"#.into(),
        r#"{"type":"response.output_text.delta","output_index":0,"delta":"Hi"}"#.into(),
        r#"{"type":"response.audio.delta","delta":"@"}"#.into(),
        r#"{"type":"response.output_text.done","output_index":0,"text":"@"}"#.into(),
        format!(r#"{{"type":"response.output_item.done","item":{item},"output_index":0}}"#),
        format!(r#"{{"type":"response.output_item.done","item":{image},"output_index":1}}"#),
        format!(r#"{{"type":"response.completed","response":{{"output":[{}]}}}}"#, [item, image].repeat(40).join(",")),
    ];
    let body = sse(all.map(Value::String));
    assert_eq!(
        in_a_kilobyte(Format::OpenAiResponses, Keep::TEXT | Keep::REPLAY, &body, 20_000),
        "Hi stop"
    );
}

/// Streams with a thousand calls, in one event and in many.
fn crowded() -> Vec<(Format, String)> {
    let many = |make: &dyn Fn(u32) -> Value| (0..1000).map(make).collect::<Value>();
    let id = |number| format!("{}{number}", "call_".repeat(9));
    let fragment =
        |n| json!({ "index": n, "id": id(n), "function": { "name": "f", "arguments": "{}" } });
    let tool_use = |n| json!({ "type": "tool_use", "id": id(n), "name": "f", "input": {} });
    let item =
        |n| json!({ "type": "function_call", "call_id": id(n), "name": "f", "arguments": "{}" });
    let part = |n| json!({ "functionCall": { "id": id(n), "name": "f", "args": {} } });
    let usage = json!({ "input_tokens": 3, "output_tokens": 4 });
    let message_body = json!({ "type": "message", "content": many(&tool_use), "stop_reason": "tool_use", "usage": usage });
    let candidate = json!({ "content": { "parts": many(&part) }, "finishReason": "STOP" });
    let last = sse([completed(json!([]))]);
    vec![
        (Format::OpenAiChat, chat(json!([{ "tool_calls": many(&fragment) }]))),
        (Format::OpenAiChat, chat(many(&|n| json!({ "tool_calls": [fragment(n)] })))),
        (Format::Anthropic, message_body.to_string()),
        (Format::Anthropic, message(many(&|n| block_start(n, tool_use(n))), "tool_use")),
        (Format::OpenAiResponses, sse([completed(many(&item))])),
        (Format::OpenAiResponses, events(many(&|n| added(n, &item(n)))) + &last),
        (Format::OpenAiResponses, events(many(&|n| done(n, &item(n)))) + &last),
        (
            Format::Gemini,
            sse([json!({ "candidates": [candidate], "usageMetadata": { "promptTokenCount": 3 } })]),
        ),
    ]
}

#[test]
fn a_thousand_calls_are_decoded_and_metered() {
    for (number, (format, body)) in crowded().into_iter().enumerate() {
        let stream = assemble(format, &body);
        assert_eq!((verdict(&stream), stream.reply().seen_count()), ("tool-calls".into(), 1000));
        let case = Case { name: number.to_string(), format, body: body.into(), label: Value::Null };
        the_meter_agrees_with_full_decoding(&case);
    }
}

#[test]
fn a_meter_survives_events_made_to_fill_it() {
    let long = "x".repeat(3000);
    let keys = ["type", "code", "message", "status", "index", "id", "item_id", "stop_reason"];
    let repeated = keys.map(|key| format!(r#""{key}":"{long}""#)).join(",") + ",";
    let body = format!("data: {{{}\"error\":{}}}\n\n", repeated.repeat(9), json!(vec![&long; 99]));
    for format in DIALECTS {
        assert_eq!(in_a_kilobyte(format, Keep::NOTHING, &body, 0), " error");
    }
}

#[test]
fn a_meter_in_too_small_a_buffer_says_so() {
    let mut decoder = Decoder::new(Format::OpenAiChat, [0; Keep::METER_BYTES - 1]);
    decoder.set_keep(Keep::NOTHING);
    assert_eq!(decoder.decode(b"data: {}").1, Decoded::Full);
}

#[test]
fn ending_a_full_decoder_gives_limit_exceeded_and_keeps_the_usage() {
    let usage = sse([json!({ "usage": { "prompt_tokens": 3, "completion_tokens": 4 } })]);
    let body = usage + &chat(json!([{ "content": "x".repeat(2000) }]));
    let mut stream = ByteStream::new(Format::OpenAiChat, Growing::default(), [0; 1024]);
    assert_eq!(stream.feed(body.as_bytes()).unwrap_err().limit, chunkfold::Limit::Scratch);
    assert_eq!(stream.feed(b"data: [DONE]\n\n").unwrap_err().taken, 0);
    let mut cancelled = stream.clone();
    cancelled.cancel();
    stream.end();
    for stream in [stream, cancelled] {
        assert_eq!(stream.outcome().failure().unwrap().code, chunkfold::Code::LIMIT_EXCEEDED);
        assert_eq!(stream.reply().usage(), Some(chunkfold::Usage::new(3, 4)));
    }
}

#[test]
fn too_many_open_calls_are_refused() {
    let call = |number| json!({ "index": number, "function": { "name": "f" } });
    for (count, finish) in [(4096, "tool-calls"), (4097, "LIMIT_EXCEEDED")] {
        let body = chat(json!([{ "tool_calls": (0..count).map(call).collect::<Value>() }]));
        assert_eq!(
            finish_within(1 << 24, Format::OpenAiChat, Keep::CALLS, body.as_bytes()),
            finish
        );
    }
}

/// The finish of a body that comes in small pieces, through a scratch of this length.
fn finish_within(len: usize, format: Format, keep: Keep, body: &[u8]) -> String {
    let (mut decoder, mut finish) = (Decoder::new(format, Growing::new(len, 0)), String::new());
    decoder.set_keep(keep);
    visit(&mut decoder, body.chunks(40), |chunk| {
        if let Chunk::Finish { reason, .. } = chunk {
            finish = reason.failure.map_or(reason.kind.to_string(), |it| it.code.to_string());
        }
    });
    finish
}

#[test]
fn the_room_that_is_needed_does_not_grow_with_the_events() {
    let call = |n| [block_start(n, json!({ "type": "tool_use", "name": "f" })), block_stop(n)];
    let long = block_delta(0, json!({ "text": "x".repeat(1000) }));
    for (keep, inner, finish) in [
        (Keep::CALLS, (0..100).flat_map(call).collect(), "tool-calls"),
        // A delta with no escape is not copied.
        (Keep::TEXT, vec![long], "stop"),
    ] {
        let body = message(inner.into(), "end_turn");
        assert_eq!(finish_within(1400, Format::Anthropic, keep, body.as_bytes()), finish);
    }
}

#[test]
#[cfg_attr(chunkfold_small, ignore = "a firmware gives each delta a note")]
fn the_deltas_of_an_opaque_block_take_only_their_bytes() {
    let byte = block_delta(0, json!({ "content": "x" }));
    let inner = [vec![block_start(0, json!({ "type": "x" }))], vec![byte; 150]].concat();
    let body = message(inner.into(), "end_turn");
    assert_eq!(finish_within(1400, Format::Anthropic, Keep::OPAQUE, body.as_bytes()), "stop");
}

#[test]
fn a_meter_has_room_for_its_facts_its_blocks_and_a_full_event() {
    let mut random = Random(5);
    for _ in 0..300 {
        // Each `~` becomes an invalid byte, whose replacement is three times as long.
        let mut word = |most| ["x", "x", "~"][random.below(3)].repeat(1 + random.below(most));
        let call = json!({ "functionCall": { "name": "f" } });
        let mut event = |calls: usize| {
            let candidate = json!({
                "content": { "parts": vec![&call; calls] },
                "finishReason": word(70),
                "finishMessage": word(250),
            });
            json!({ "responseId": word(94), "modelVersion": word(94), "candidates": [candidate] })
        };
        let mut all = [event(8), event(1), event(2)];
        let id = all[0]["responseId"].clone();
        all.iter_mut().for_each(|event| event["responseId"] = id.clone());
        let body = Vec::from_iter(sse(all).bytes().map(|it| if it == b'~' { 0xff } else { it }));
        let finish = finish_within(Keep::METER_BYTES, Format::Gemini, Keep::NOTHING, &body);
        assert!(finish != "INVARIANT" && finish != "LIMIT_EXCEEDED", "{finish}");
    }
}

#[test]
fn a_meter_keeps_the_longest_id_model_and_reason_together() {
    let (name, reason) = ("x".repeat(94), "X".repeat(61));
    let body = sse([json!({ "id": name }), json!({ "model": name }), stop(&reason)]);
    for piece_len in [7, body.len()] {
        let mut meter =
            ByteStream::new(Format::OpenAiChat, Growing::default(), [0; Keep::METER_BYTES]);
        meter.set_keep(Keep::NOTHING);
        body.as_bytes().chunks(piece_len).for_each(|piece| meter.feed(piece).unwrap());
        meter.end();
        assert_eq!([meter.decoder().id(), meter.decoder().model()], [Some(&*name); 2]);
        assert_eq!(meter.outcome().failure().unwrap().code.as_str(), reason);
    }
}

#[test]
fn the_longest_facts_leave_a_meter_room_for_an_errors_message() {
    let (name, message) = ("x".repeat(94), "x".repeat(260) + " context length exceeded");
    let body = sse([
        json!({ "id": name, "model": name }),
        stop(&"x".repeat(61)),
        json!({ "error": message }),
    ]);
    let finish =
        finish_within(Keep::METER_BYTES, Format::OpenAiChat, Keep::NOTHING, body.as_bytes());
    assert_eq!(finish, "CONTEXT_WINDOW_EXCEEDED");
}

#[test]
#[cfg_attr(chunkfold_small, ignore = "slow with no finder")]
fn one_event_may_fill_the_table_of_blocks_and_no_more() {
    for (count, finish) in [(8191, "tool-calls"), (8192, "LIMIT_EXCEEDED")] {
        let calls = vec![r#"{"function":{"name":"f"}}"#; count].join(",");
        let body = format!(r#"{{"message":{{"tool_calls":[{calls}]}},"done":true}}"#);
        assert_eq!(finish_within(1 << 24, Format::Ollama, Keep::CALLS, body.as_bytes()), finish);
    }
}

#[test]
fn running_out_of_room_while_the_last_blocks_close_changes_nothing() {
    // Closing the first brings a doubt to light.
    let nameless = json!({ "type": "tool_use", "id": "a", "input": { "pin": 4 } });
    let named = json!({ "type": "tool_use", "id": "b", "name": "uptime", "input": {} });
    let body = message(json!([block_start(0, nameless), block_start(1, named)]), "tool_use");
    assert_eq!(verdict(&assemble(Format::Anthropic, &body)), "MALFORMED_RESPONSE");
    a_tiny_buffer_that_grows_gives_the_same_chunks(&Case {
        name: body.clone(),
        format: Format::Anthropic,
        body: body.into(),
        label: Value::Null,
    });
}
