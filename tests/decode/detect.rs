//! Telling a body's format.

use chunkfold::{Detected, Format};

use crate::corpus::{Case, on_every_stream};
use crate::drive::checked;

/// Also shows that no start of the body gives another answer.
fn detect(body: &[u8]) -> Detected {
    let whole = Format::detect(body, true);
    for len in 0..body.len().min(1500) {
        let early = Format::detect(&body[..len], false);
        let start = String::from_utf8_lossy(&body[..len]);
        assert!(early == whole || early == Detected::NeedsInput, "{early:?} for {start}");
    }
    whole
}

fn a_stream_shows_its_own_dialect(case: &Case) {
    match detect(&case.body) {
        Detected::NoReply => assert_eq!(case.label["finish"], "error", "{}", case.name),
        // Without its frames, it is Anthropic's own.
        Detected::Format(Format::Anthropic) if case.name == "bedrock-anthropic/whole" => {}
        detected => assert_eq!(detected, Detected::Format(case.format), "{}", case.name),
    }
}

on_every_stream!(a_stream_shows_its_own_dialect);

#[test]
fn only_the_top_of_an_event_counts_however_it_is_spelled() {
    let of = Detected::Format;
    let bodies = [
        (r#"{"\u0074ype":"\u0072esponse.created"}"#, of(Format::OpenAiResponses)),
        ("\u{feff}[\r\n {\r\n  \"candidates\": []", of(Format::Gemini)),
        ("data: {\"error\":null,\r\ndata: \"choices\":[]}", of(Format::OpenAiChat)),
        ("data: {\"type\":\"ping\"}\n\ndata:[DONE]", of(Format::OpenAiChat)),
        ("{\"ind\n{\"type\":\"usage\"}", of(Format::Chunks)),
        ("{\"error\":1}\ndata: {\"choices\":[]}", of(Format::OpenAiChat)),
        (r#"{"a":{"choices":[],"type":"message"},"type":["message"]}"#, Detected::Unknown),
        (r#"{"type":"messages","text":"choices"}"#, Detected::Unknown),
        ("Dear diary", Detected::Unknown),
        (" <html>", Detected::NoReply),
        ("", Detected::NoReply),
        ("data: {\"id\":\"c", Detected::NoReply),
        (r#"{"error":{"message":"no"}}"#, Detected::NoReply),
    ];
    for (body, wanted) in bodies {
        assert_eq!(detect(body.as_bytes()), wanted, "{body}");
    }
}

#[test]
fn an_open_connection_is_not_waited_for_without_end() {
    assert_eq!(Format::detect(b"data: {\"error\":{}}", false), Detected::NoReply);
    assert_eq!(Format::detect(&b": ping\n".repeat(1 << 20), false), Detected::Unknown);
    assert_eq!(Detected::NoReply.format(), Some(Format::OpenAiChat));
}

#[test]
fn another_format_is_named_though_its_event_has_something_to_read() {
    for (events, other) in [
        (&[r#"{"usage":{"output_tokens":9} , "done":true}"#][..], "ollama"),
        (&[r#"{"usage":{}}"#, r#"{"type":"response.created","usage":{}}"#], "openai-responses"),
    ] {
        let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
        let stream = checked(Format::Anthropic, body);
        let wanted = format!("the response is in the format {other}, not in anthropic");
        assert_eq!(stream.outcome().failure().unwrap().message, wanted);
    }
}
