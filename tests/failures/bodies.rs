//! Error bodies, in each vendor's shape.

use chunkfold::Classifier;
use serde_json::{Value, json};

use crate::wordings::code_of;

fn google_429(quota_ids: &[&str]) -> Value {
    let violations: Vec<_> = quota_ids.iter().map(|id| json!({"quotaId": id})).collect();
    json!({"error": {
        "code": 429,
        "message": "You exceeded your current quota, please check your plan and billing details.",
        "status": "RESOURCE_EXHAUSTED",
        "details": [
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": violations},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "26s"},
        ],
    }})
}

const PER_MINUTE: &str = "GenerateContentInputTokensPerModelPerMinute-FreeTier";
const PER_DAY: &str = "GenerateRequestsPerDayPerProjectPerModel-FreeTier";

#[test]
fn google_names_its_window_and_delay_only_in_details() {
    let body = google_429(&[PER_MINUTE]);
    let forms = [
        body.to_string(),
        format!("\u{feff}{:#}\n", json!([body])).replace('\n', "\r\n"),
        json!({"error": {"message": "Provider returned error", "metadata": {"raw": format!("{body:#}")}}})
            .to_string(),
    ];
    for form in forms {
        let mut classifier = Classifier::new();
        classifier.add_body(&form);
        let classified = classifier.classify();
        assert_eq!(classified.code().as_str(), "RATE_LIMIT", "{form}");
        assert_eq!(classified.provider_retry_after_ms(), Some(26_000), "{form}");
    }
}

#[test]
fn a_daily_cap_wins_beside_a_per_minute_one() {
    for ids in [&[PER_MINUTE, PER_DAY][..], &[PER_DAY, PER_MINUTE], &[]] {
        assert_eq!(code_of(None, &google_429(ids).to_string()), "QUOTA", "{ids:?}");
    }
}

#[test]
fn each_shape_is_read() {
    let table = [
        (
            json!({"error": {"message": "no", "type": "tokens", "code": "rate_limit_exceeded"}}),
            "RATE_LIMIT",
        ),
        (
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "no"}}),
            "SERVER",
        ),
        (json!({"error": "prompt too long"}), "CONTEXT_WINDOW_EXCEEDED"),
        (json!({"detail": "Invalid API key"}), "AUTH"),
        (
            json!({"detail": [{"loc": ["body"], "msg": "Input is too long"}]}),
            "CONTEXT_WINDOW_EXCEEDED",
        ),
        (json!({"__type": "ThrottlingException", "message": "no"}), "RATE_LIMIT"),
        (json!({"Message": "Input is too long for requested model."}), "CONTEXT_WINDOW_EXCEEDED"),
        (json!({"object": "error", "message": "no", "code": 400}), "INVALID_REQUEST"),
        (json!({"error": {"message": "no", "code": "503", "type": null}}), "SERVER"),
        (
            json!({"error": {"innererror": {"code": "ResponsibleAIPolicyViolation"}}}),
            "CONTENT_FILTER",
        ),
        (json!({"errors": [{"message": "Capacity exceeded", "code": 3040}]}), "RATE_LIMIT"),
        (
            json!({"base_resp": {"status_code": 1008, "status_msg": "insufficient balance"}}),
            "QUOTA",
        ),
        (json!({"response": {"status": "failed", "error": {"code": "server_error"}}}), "SERVER"),
        (json!({"some_new_key": "out of credits"}), "QUOTA"),
        (json!("out of credits"), "QUOTA"),
    ];
    for (body, code) in table {
        assert_eq!(code_of(None, &body.to_string()), code, "{body}");
    }
}

#[test]
fn text_that_the_body_only_echoes_decides_nothing() {
    let body = json!({"error": {"message": "Bad call", "failed_generation": "out of credits"}});
    assert_eq!(code_of(Some(400), &body.to_string()), "INVALID_REQUEST");
}

#[test]
fn a_cut_body_is_read_as_wording() {
    assert_eq!(
        code_of(Some(400), r#"{"error":{"message":"prompt is too long: 2"#),
        "CONTEXT_WINDOW_EXCEEDED"
    );
}

#[test]
fn any_depth_is_safe() {
    for depth in [20, 100_000] {
        let body = r#"{"error":"#.repeat(depth) + r#""out of credits""# + &"}".repeat(depth);
        assert_eq!(code_of(None, &body), "QUOTA");
    }
}
