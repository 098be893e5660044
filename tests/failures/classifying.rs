//! The order in which evidence decides.

use chunkfold::{Classifier, Code};
use proptest::prelude::*;

fn classifier(status: Option<u16>, codes: &[&str], message: &str) -> Classifier {
    let mut classifier = Classifier::new();
    classifier.add_message(message);
    codes.iter().for_each(|code| classifier.add_code(code));
    status.inspect(|&status| classifier.add_status(status));
    classifier
}

#[track_caller]
fn assert_code(status: Option<u16>, codes: &[&str], message: &str, wanted: &str) {
    assert_eq!(classifier(status, codes, message).classify().code().as_str(), wanted);
}

#[test]
fn a_status_alone_decides() {
    let table: [(&[u16], &str); 9] = [
        (&[401, 403], "AUTH"),
        (&[402], "QUOTA"),
        (&[408], "TIMEOUT"),
        (&[429], "RATE_LIMIT"),
        (&[400, 413, 422], "INVALID_REQUEST"),
        (&[500, 504, 529, 599], "SERVER"),
        (&[404], "HTTP_404"),
        (&[499], "HTTP_499"),
        (&[0, 200, 302, 600], "UNKNOWN"),
    ];
    for (statuses, code) in table {
        statuses.iter().for_each(|&status| assert_code(Some(status), &[], "no", code));
    }
}

#[test]
fn an_integer_code_stands_in_for_a_status_that_shows_no_error() {
    assert_code(None, &["502"], "no", "SERVER");
    assert_code(Some(200), &["429"], "no", "RATE_LIMIT");
    assert_code(Some(401), &["429"], "no", "AUTH");
    assert_code(None, &["1261"], "no", "UNKNOWN");
    assert_eq!(classifier(Some(200), &["429"], "").classify().status(), Some(429));
}

#[test]
fn a_time_window_comes_before_a_code() {
    assert_code(Some(429), &["insufficient_quota"], "Limit: 5 requests per minute", "RATE_LIMIT");
    assert_code(Some(429), &["rate_limit_exceeded"], "Limit: 5 requests per day", "QUOTA");
    assert_code(Some(400), &[], "input exceeds the context: 9 tokens per minute", "RATE_LIMIT");
}

#[test]
fn an_empty_balance_comes_before_a_short_window() {
    assert_code(Some(429), &[], "Limit: 3 requests per minute. Insufficient balance", "QUOTA");
}

#[test]
fn a_code_comes_before_wording() {
    assert_code(Some(400), &["rate_limit_error"], "quota exceeded", "RATE_LIMIT");
    assert_code(Some(429), &["insufficient_quota"], "rate limit reached", "QUOTA");
    assert_code(
        Some(400),
        &["context_length_exceeded"],
        "quota exceeded",
        "CONTEXT_WINDOW_EXCEEDED",
    );
    assert_code(Some(400), &["content_filter"], "prompt is too long", "CONTENT_FILTER");
    assert_code(Some(400), &["invalid_api_key"], "quota exceeded", "AUTH");
    assert_code(Some(429), &["overloaded_error"], "too many requests", "SERVER");
}

#[test]
fn vague_codes_decide_nothing() {
    for code in ["invalid_request_error", "RESOURCE_EXHAUSTED"] {
        assert_code(None, &[code], "no", "UNKNOWN");
        assert_code(Some(401), &[code], "no", "AUTH");
        assert_code(Some(400), &[code], "prompt is too long", "CONTEXT_WINDOW_EXCEEDED");
    }
}

#[test]
fn a_code_that_only_names_a_class_of_status_yields_to_wording_and_status() {
    assert_code(None, &["server_error"], "no", "SERVER");
    assert_code(None, &["api_error"], "no", "SERVER");
    assert_code(None, &["INVALID_ARGUMENT"], "the download timed out", "INVALID_REQUEST");
    assert_code(Some(404), &["api_error"], "no such model", "HTTP_404");
    assert_code(Some(500), &["server_error"], "Context size exceeded", "CONTEXT_WINDOW_EXCEEDED");
}

#[test]
fn the_longest_delay_stands() {
    let mut classifier = Classifier::new();
    classifier.add_retry_delay("2.5s");
    classifier.add_retry_after("1", None);
    classifier.add_retry_delay("soon");
    assert_eq!(classifier.classify().provider_retry_after_ms(), Some(2500));
}

#[test]
fn a_classification_makes_a_failure_with_its_facts() {
    let mut classifier = classifier(Some(418), &[], "");
    classifier.add_retry_after_ms(7);
    let classified = classifier.classify();
    let failure = classified.failure("").validate().unwrap();
    assert_eq!(failure.code, Code::new("HTTP_418"));
    assert_eq!((failure.status, failure.provider_retry_after_ms), (Some(418), Some(7)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_input_gives_a_valid_failure(
        status: u16,
        now: u64,
        pieces in prop::collection::vec(
            prop_oneof![
                any::<char>().prop_map(String::from),
                prop::sample::select(vec![
                    "\\", "\\u", "d8", "{", "}", "[", "]", "\"error\":", "\"", "retryDelay", "9", ".",
                    "s", "context", " ", "超",
                ]).prop_map(String::from),
            ],
            0..24,
        ),
    ) {
        let text = pieces.concat();
        let mut classifier = classifier(Some(status), &[&text], &text);
        classifier.add_body(&text);
        classifier.add_retry_after(&text, Some(now));
        prop_assert!(classifier.classify().failure(&text).validate().is_ok());
    }
}
