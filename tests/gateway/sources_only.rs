//! A relay's own words in the dialects that are no target of a translation.

use chunkfold::{Code, Format};

use crate::aws::{event, exception, frames};
use crate::corpus::{Case, SOURCES_ONLY, quirks};
use crate::drive::*;

fn with_calls() -> impl Iterator<Item = Case> {
    let is_wanted =
        |it: &Case| SOURCES_ONLY.contains(&it.format) && it.name.ends_with("plain-calls");
    let cases = Vec::from_iter(quirks().into_iter().filter(is_wanted));
    assert_eq!(cases.len(), SOURCES_ONLY.len());
    cases.into_iter()
}

fn holds(bytes: &[u8], word: &str) -> bool {
    bytes.windows(word.len()).any(|it| it == word.as_bytes())
}

#[test]
fn a_cut_reply_ends_in_the_dialects_own_error_and_no_call() {
    for Case { format, body, .. } in with_calls() {
        let written = relay(format).run_with(None, &body[..body.len() - 20], 100, 1);
        let stream = read(format, &written);
        let message = stream.outcome().failure().unwrap().message;
        assert_eq!(message, "the stream ended before the reply did", "{format}");
        assert!(!has_call(&stream) && stream.reply().seen_count() > 0, "{format}");
        let own = match format {
            Format::Ollama => "}\n{\"error\":\"the",
            Format::Cohere => "\"finish_reason\":\"ERROR\"",
            Format::GeminiInteractions => "event: error\ndata: {\"event_type\":\"error\"",
            _ => {
                assert!(holds(frames(&written).last().unwrap(), "internalServerException"));
                continue;
            }
        };
        assert!(holds(&written, own), "{}", String::from_utf8_lossy(&written));
    }
}

#[test]
fn keep_alives_change_nothing_for_a_client() {
    for Case { format, body, .. } in with_calls() {
        let (mut relay, mut written) = (relay(format), Vec::new());
        for piece in body.chunks(50) {
            relay.keep_alive();
            written.extend(relay.pour(None, piece, 7));
        }
        written.extend(relay.run(""));
        assert!(written.len() > body.len(), "{format}");
        let [sent, got] = [&body, &written].map(|it| read(format, it));
        assert!(sent.reply().blocks().eq(got.reply().blocks()), "{format}");
        assert_eq!(runnable(&got), runnable(&sent), "{format}");
        match format {
            // Its clients parse every line.
            Format::Ollama => {
                assert!(String::from_utf8(written).unwrap().lines().all(|it| it.contains('{')))
            }
            Format::BedrockConverse | Format::BedrockAnthropic => {
                assert!(frames(&written).len() > 50)
            }
            _ => {}
        }
    }
}

#[test]
fn an_exception_keeps_its_type_and_a_whole_reply_gets_plain_json() {
    let body =
        [event("messageStart", "{}"), exception("modelTimeoutException", r#"{"message":"x"}"#)];
    let written = relay(Format::BedrockConverse).run(body.concat());
    assert_eq!(frames(&written)[0], body[0]);
    let stream = read(Format::BedrockConverse, &written);
    assert_eq!(
        stream.outcome().failure().map(|it| (it.code, it.message)),
        Some((Code::TIMEOUT, "x"))
    );

    for format in SOURCES_ONLY {
        let mut relay = relay(format);
        relay.set_whole(true);
        let error: serde_json::Value = serde_json::from_slice(&relay.run("{\"id\":")).unwrap();
        assert!(error.to_string().contains("the stream ended") && relay.status() == 500, "{error}");
    }
}

#[test]
fn the_frames_of_the_other_dialect_are_never_passed_on() {
    for Case { format, body, .. } in with_calls().filter(|it| it.body.starts_with(&[0])) {
        let other = SOURCES_ONLY[usize::from(format == Format::BedrockConverse)];
        let mut relay = relay(other);
        assert_eq!(frames(&relay.run(&body)).len(), 1, "{format}");
        let wanted = format!("no frame holds an event of the format {other}");
        assert_eq!(relay.failure().unwrap().message, wanted);
    }
}

#[test]
fn no_frame_follows_the_end_of_the_reply() {
    for Case { format, body, .. } in with_calls().filter(|it| it.body.starts_with(&[0])) {
        assert_eq!(relay(format).run(body.repeat(2)), body, "{format}");
    }
}

#[test]
fn a_frame_whose_length_is_a_brace_is_no_json_line() {
    let padded = |len| event("messageStart", format!(r#"{{"p":"{}"}}"#, "x".repeat(len)));
    let first = (0..256).map(padded).find(|frame| frame[3] == b'{').unwrap();
    let written = relay(Format::BedrockConverse).run(first.repeat(2));
    assert_eq!(frames(&written).len(), 3);
}
