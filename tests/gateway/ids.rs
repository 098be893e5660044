//! Call ids across dialects.

use chunkfold::CallId;
use chunkfold::Format::{self, Anthropic, Gemini, OpenAiChat, OpenAiResponses};
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRng, TestRunner};
use serde_json::json;

use crate::bodies::*;
use crate::drive::*;

fn ids(from: Format, to: Format, body: impl AsRef<[u8]>) -> Vec<String> {
    let written = read(to, &translator(from, to).run(body));
    runnable(&written).iter().map(|call| call.id.to_owned()).collect()
}

#[test]
fn an_escaped_id_is_restored_in_the_turn_for_its_own_provider() {
    let body =
        chat_call(0, "functions.get_weather:0", "get_weather", "{}") + &chat_end("tool_calls");
    let abroad = read(Anthropic, &translator(OpenAiChat, Anthropic).run(body));
    assert_eq!(runnable(&abroad)[0].id, "cfx_functions-2Eget_weather-3A0");
    let turn = chunkfold::Turn::new(OpenAiChat, chunkfold::Growing::default()).to_json(&abroad);
    assert!(turn.unwrap().contains(r#""id":"functions.get_weather:0""#));
}

#[test]
fn any_id_is_fit_for_the_target_and_comes_back_unless_it_was_hashed() {
    let mut runner = TestRunner::new_with_rng(
        Config::with_cases(2000),
        TestRng::deterministic_rng(Default::default()),
    );
    let ids = "(cfx_){0,2}([a-c_.:é😀-]|-2E|-2e|-61){1,40}";
    let check = |id: String| {
        let escaped = CallId::escape(&id, Anthropic);
        let sent = escaped.as_ref().map_or(id.as_str(), CallId::as_str);
        prop_assert!(
            sent.len() <= 64
                && sent.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
        );
        let back = CallId::restore(sent);
        let is_hashed = escaped.is_some() && sent.starts_with("call_");
        prop_assert!(is_hashed || back.as_ref().map_or(sent, CallId::as_str) == id);
        prop_assert!(!is_hashed || id.len() > 20);
        prop_assert_eq!(CallId::escape(&id, OpenAiChat).is_some(), id.chars().count() > 40);
        prop_assert_eq!(CallId::escape(&id, Gemini), None);
        Ok(())
    };
    runner.run(&ids, check).unwrap();
}

#[test]
fn only_what_escaping_can_give_is_restored() {
    for id in
        ["call_1", "cfx_", "cfx_plain", "cfx_a-2eb", "cfx_-61-2E", "cfx_a-2", "cfx_-FF", "cfx_a.b"]
    {
        assert_eq!(CallId::restore(id), None, "{id}");
    }
}

#[test]
fn an_id_and_its_escaped_twin_stay_apart() {
    let body = chat_call(0, "a.b", "ls", "{}")
        + &chat_call(1, "cfx_a-2Eb", "ls", "{}")
        + &chat_end("stop");
    assert_eq!(ids(OpenAiChat, Anthropic, body), ["cfx_a-2Eb", "cfx_cfx_a-2D2Eb"]);
}

#[test]
fn a_long_id_is_hashed_abroad_and_kept_at_home() {
    let long = "x".repeat(70);
    let body = chat_call(0, &long, "ls", "{}") + &chat_end("stop");
    assert_eq!(ids(OpenAiChat, OpenAiResponses, &body)[0].len(), 21);
    assert_eq!(ids(OpenAiChat, OpenAiChat, &body), [long]);
}

#[test]
fn a_missing_id_differs_between_calls_and_between_replies() {
    let call = json!({"functionCall": {"name": "ls"}});
    let body = gemini(json!([call, call]));
    let mut all =
        [ids(Gemini, Anthropic, &body), ids(Gemini, Anthropic, body.replace("r1", "r2"))].concat();
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 4);
    assert!(!text(translator(Gemini, Gemini).run(&body)).contains("\"id\""));
}
