//! An event that repeats an earlier one is read by comparing the two, which must change nothing.

use chunkfold::{Decoder, Format};

use crate::drive::visit;

/// Each `@` is the event's number, so that the decoder learns where events differ.
const EVENTS: [(Format, &str); 5] = [
    (
        Format::OpenAiChat,
        r#"{"n":@,"choices":[{"index":0,"delta":{"content":"a\"@"}}],"pad":"x@"}"#,
    ),
    (
        Format::OpenAiChat,
        r#"{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"@"}}]}}]}"#,
    ),
    (Format::Anthropic, r#"{"type":"content_block_delta","index":0,"delta":{"text":"@"} }"#),
    (
        Format::OpenAiResponses,
        r#"{"n":@,"type":"response.output_text.delta","output_index":0,"delta":"@"}"#,
    ),
    (
        Format::Gemini,
        r#"{"candidates":[{"content":{"parts":[{"text":"@"}]}}],"usageMetadata":{"promptTokenCount":@}}"#,
    ),
];

fn chunks(format: Format, body: &str, piece_len: usize) -> Vec<String> {
    let (mut decoder, mut all) = (Decoder::new(format, [0; 8192]), Vec::new());
    visit(&mut decoder, body.as_bytes().chunks(piece_len), |chunk| all.push(format!("{chunk:?}")));
    all
}

#[test]
fn stray_text_before_a_repeated_event_is_no_part_of_a_later_error() {
    for (format, event) in EVENTS {
        let framed = format!("stray\n\ndata: {}\n\n", event.replace('@', "1"));
        let body = framed.repeat(5) + "error: overloaded\n\n";

        let last = chunks(format, &body, body.len()).pop().unwrap();
        assert!(last.contains("overloaded") && !last.contains("stray"), "{last}");
    }
}

/// Only an event that lies whole in one piece is compared, so short pieces are the reference.
#[test]
fn any_change_to_a_repeated_event_is_seen() {
    for (format, event) in EVENTS {
        let framed = |number: u32| format!("data: {}\n\n", event.replace('@', &number.to_string()));
        let (before, changed, after) = ([8, 9, 10].map(framed).concat(), framed(1), framed(2));
        for at in 0..changed.len() {
            for (removed, put) in
                [(1, ""), (1, "0"), (0, "\""), (0, "\\"), (0, " "), (0, "\n"), (1, "é")]
            {
                let body =
                    [&before, &changed[..at], put, &changed[at + removed..], &after].concat();

                assert_eq!(chunks(format, &body, body.len()), chunks(format, &body, 50), "{body}");
            }
        }
    }
}
