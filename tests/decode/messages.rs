//! Responses over a WebSocket, where one message is one event.

use chunkfold::{Format, Keep};
use serde_json::{Value, json};

use crate::drive::{Heap, blocks, heap, verdict};
use crate::write::{about, completed};

fn delta(text: &str) -> String {
    about(0, "output_text.delta", json!({ "delta": text, "stream_id": "s" })).to_string()
}

fn end() -> String {
    completed(json!([])).to_string()
}

/// The same comes of messages in fragments.
fn read(messages: &[&str]) -> Heap {
    let [mut whole, mut split] = [(); 2].map(|()| heap(Format::OpenAiResponses));
    for message in messages {
        whole.feed_message(message.as_bytes()).unwrap();
        message.as_bytes().chunks(3).for_each(|fragment| split.feed(fragment).unwrap());
        split.feed_message(&[]).unwrap();
    }
    assert_eq!((verdict(&split), blocks(&split)), (verdict(&whole), blocks(&whole)));
    assert!(whole.is_ended(), "the socket stays open, so the stream must end by itself");
    whole
}

#[test]
fn a_response_ends_at_its_marker() {
    let pretty = format!("{:#}\n", about(0, "output_text.delta", json!({ "delta": "c" })));
    let stream = read(&[&delta("a"), "", &delta("b"), "[DONE]", &pretty, &end(), "{"]);
    assert_eq!((verdict(&stream), blocks(&stream)), ("completed".into(), json!(["abc"])));
}

#[test]
fn unfinished_json_is_never_joined_to_the_next_message() {
    let second = delta("b");
    for at in 1..second.len() {
        let stream = read(&[&delta("a"), &second[..at], &second[at..], &end()]);
        assert_eq!(
            (verdict(&stream), blocks(&stream)),
            ("MALFORMED_RESPONSE".into(), json!(["a"]))
        );
    }
    for text in ["hello", "data: {", "\"text\""] {
        assert_eq!(verdict(&read(&[&delta("a"), text, &end()])), "MALFORMED_RESPONSE", "{text}");
    }
}

#[test]
fn an_error_event_gives_the_status_and_the_delay() {
    let error = json!({ "message": "No.", "headers": { "retry-after": "7" } });
    let stream = read(&[&json!({ "type": "error", "status": 429, "error": error }).to_string()]);
    let failure = stream.outcome().failure().unwrap();
    assert_eq!((failure.code.as_str(), failure.message), ("RATE_LIMIT", "No."));
    assert_eq!((failure.status, failure.provider_retry_after_ms), (Some(429), Some(7000)));
}

#[test]
fn events_about_steering_and_buffers_are_skipped_even_with_an_error() {
    for name in ["response.steer.failed", "response.steer.accepted", "content_part_buffer.failed"] {
        let aside = json!({ "type": name, "error": { "code": "server_error" } }).to_string();
        assert_eq!(verdict(&read(&[&delta("a"), &aside, &end()])), "completed", "{name}");
    }
    let details: Value = json!({ "incomplete_details": { "reason": "steered" } });
    let steered = json!({ "type": "response.incomplete", "response": details }).to_string();
    assert_eq!(verdict(&read(&[&delta("a"), &steered])), "paused");
}

#[cfg(feature = "salvage")]
#[test]
fn a_meter_can_read_past_an_unfinished_message() {
    let usage =
        json!({ "type": "response.completed", "response": { "usage": { "input_tokens": 7 } } });
    let mut meter = heap(Format::OpenAiResponses);
    meter.set_keep(Keep::NOTHING);
    meter.read_past_damage(true);
    for message in [&delta("a"), "{\"type", &usage.to_string()] {
        meter.feed_message(message.as_bytes()).unwrap();
    }
    assert_eq!(verdict(&meter), "MALFORMED_RESPONSE");
    assert_eq!(meter.reply().usage().unwrap().input_tokens, 7);
}
