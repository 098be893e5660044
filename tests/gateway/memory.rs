//! What is held, and what happens when it does not fit.

use chunkfold::Format::{Anthropic, OpenAiChat, OpenAiResponses};
use chunkfold::*;
use serde_json::json;

use crate::bodies::*;
use crate::counting::allocations;
use crate::drive::*;

/// Feeds a body with no heap, and gives the length of the output.
pub fn without_heap(gateway: &mut impl Gateway, mut body: &[u8]) -> usize {
    let (mut buffer, mut len) = ([0; 100], 0);
    let count = allocations(|| {
        for _ in 0..2 {
            loop {
                let (taken, written) = gateway.give(None, body, &mut buffer);
                (body, len) = (&body[taken..], len + written.len);
                if written.is_done {
                    break;
                }
            }
            gateway.stop();
        }
    });
    assert_eq!(count, 0);
    len
}

pub fn long_text(format: Format) -> Vec<u8> {
    let chat = chat_text("Some twenty letters. ").repeat(2000) + &chat_end("stop");
    translator(OpenAiChat, format).run(chat)
}

fn small(from: Format, to: Format) -> Translator<Inline<1024, 4>, [u8; 4096], [u8; 256]> {
    Translator::new(from, to, Inline::new(), [0; 4096], [0; 256])
}

#[test]
fn text_passes_through_a_hold_of_one_event() {
    let dialects = || DIALECTS.into_iter().filter(|&format| format != OpenAiResponses);
    for (from, to) in dialects().flat_map(|from| dialects().map(move |to| (from, to))) {
        let mut translator = small(from, to);
        assert!(without_heap(&mut translator, &long_text(from)) > 42_000);
        assert_eq!(translator.failure(), None, "{from} to {to}");
    }
}

#[test]
fn so_does_text_that_alternates_with_reasoning() {
    let pair = chat_delta(json!({"reasoning_content": "Hm."})) + &chat_text("Hi.");
    let mut translator = small(OpenAiChat, Anthropic);
    without_heap(&mut translator, (pair.repeat(1000) + &chat_end("stop")).as_bytes());
    assert_eq!(translator.failure(), None);
}

#[test]
fn a_whole_reply_and_responses_are_held_within_the_limit() {
    for (to, is_whole) in [(OpenAiResponses, false), (Anthropic, true)] {
        let mut translator = small(OpenAiChat, to);
        translator.set_whole(is_whole);
        let written = translator.run(long_text(OpenAiChat));
        assert_eq!(translator.failure().unwrap().code, Code::LIMIT_EXCEEDED);
        assert_eq!(read(to, &written).outcome().failure().unwrap().code, Code::SERVER);
    }
}

#[test]
fn with_any_limit_the_output_is_all_of_the_reply_or_an_error_with_no_call() {
    let parts = json!([{"text": "Hi"}, {"functionCall": {"name": "ls"}, "thoughtSignature": "c2ln"}, {"text": "Bye"}]);
    let body = gemini(parts);
    for to in DIALECTS {
        let ample = translator(Format::Gemini, to).run(&body);
        for part in 0..3 {
            let fits = (0..1500).step_by(7).map(|bytes| {
                let [storage, scratch, hold] = [0, 1, 2]
                    .map(|it| if it == part { Growing::new(bytes, 9) } else { Growing::default() });
                let mut translator = Translator::new(Format::Gemini, to, storage, scratch, hold);
                let written = translator.run(&body);
                let Some(failure) = translator.failure() else {
                    assert_eq!(text(written), text(ample.clone()));
                    return true;
                };
                let target = read(to, &written);
                assert_eq!(failure.code, Code::LIMIT_EXCEEDED);
                assert!(
                    !has_call(&target) && target.outcome().failure().unwrap().code == Code::SERVER
                );
                false
            });
            let fits: Vec<_> = fits.collect();
            assert!(
                fits.is_sorted() && fits.contains(&false) && fits.contains(&true),
                "{to} {part}"
            );
        }
    }
}
