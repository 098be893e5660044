//! The codes in the error types of OpenAI's, Anthropic's and OpenRouter's SDKs. What each should
//! give is model-labelled.

use serde_json::json;

use crate::wordings::code_of;

const CODES: [(&str, &str); 11] = [
    (
        "CONTENT_FILTER",
        "bio_policy cyber_policy misalignment_policy_violation image_content_policy_violation \
         content_policy_violation refusal",
    ),
    (
        "INVALID_REQUEST",
        "invalid_prompt data_residency_mismatch invalid_image invalid_image_format \
         invalid_base64_image invalid_image_url image_too_large image_too_small image_parse_error \
         invalid_image_mode image_file_too_large unsupported_image_media_type empty_image_file \
         failed_to_download_image image_file_not_found unsupported_image_format image_not_found \
         image_download_failed string_too_long invalid_request precondition_failed \
         payload_too_large unprocessable max_tokens_exceeded max_output_tokens \
         executor_version_incompatible active_turn_not_steerable",
    ),
    ("CONTEXT_WINDOW_EXCEEDED", "context_length_exceeded token_limit_exceeded"),
    (
        "QUOTA",
        "billing_error billing_not_active payment_required credit_balance_exhausted \
         session_budget_exceeded usage_limit_exceeded project_spend_limit_exceeded \
         organization_spend_limit_exceeded organization_usage_limit_exceeded",
    ),
    ("RATE_LIMIT", "rate_limit_exceeded rate_limit_error"),
    ("AUTH", "authentication authentication_error permission_error permission_denied"),
    (
        "SERVER",
        "server server_error api_error internal_error sandbox_error overloaded_error \
         server_overloaded provider_overloaded provider_unavailable flex_unavailable",
    ),
    ("TIMEOUT", "timeout timeout_error request_timeout vector_store_timeout"),
    ("TRANSPORT", "connection_failed"),
    ("HTTP_404", "not_found not_found_error resource_not_found"),
    ("HTTP_409", "conflict_error memory_path_conflict_error memory_precondition_failed_error"),
];

#[test]
fn each_code_is_known_with_no_status_and_no_wording() {
    for (wanted, codes) in CODES {
        for code in codes.split(' ') {
            for key in ["code", "type", "error_type"] {
                let body = json!({"error": {key: code, "message": "no"}}).to_string();
                assert_eq!(code_of(None, &body), wanted, "{body}");
            }
        }
    }
}

#[test]
fn a_known_error_type_outranks_the_code_wherever_it_stands() {
    let rows = [
        (json!(403), "refusal", "CONTENT_FILTER"),
        (json!(400), "provider_unavailable", "SERVER"),
        (json!(502), "invalid_request", "INVALID_REQUEST"),
        (json!("rate_limit_exceeded"), "authentication", "AUTH"),
        (json!("server_error"), "context_length_exceeded", "CONTEXT_WINDOW_EXCEEDED"),
        (json!(429), "unmapped", "RATE_LIMIT"),
    ];
    for (code, error_type, wanted) in rows {
        let bodies = [
            json!({"error": {"code": code, "error_type": error_type}}),
            json!({"error": {"code": code, "metadata": {"error_type": error_type}}}),
            json!({"response": {"error": {"code": code}, "error_type": error_type}}),
        ];
        for body in bodies {
            assert_eq!(code_of(None, &body.to_string()), wanted, "{body}");
        }
    }
}

#[test]
fn a_code_gives_way_only_to_wording_that_says_more() {
    let rows = [
        (None, "invalid_prompt", "Your prompt was flagged by our usage policy", "CONTENT_FILTER"),
        (None, "invalid_request", "The maximum context length is 8", "CONTEXT_WINDOW_EXCEEDED"),
        (Some(500), "failed_to_download_image", "It timed out: access denied", "INVALID_REQUEST"),
        (Some(401), "not_found", "no", "AUTH"),
        (None, "unknown", "a refusal by the server, under its retry_policy", "UNKNOWN"),
    ];
    for (status, code, message, wanted) in rows {
        let body = json!({"error": {"code": code, "message": message}}).to_string();
        assert_eq!(code_of(status, &body), wanted, "{body}");
    }
    assert_eq!(code_of(None, r#"{"type":"error","status":503,"error":{"code":null}}"#), "SERVER");
}
