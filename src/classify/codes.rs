//! The codes in the providers' SDKs that their wording alone does not explain.

use super::clue::{Clue, Clues};
use super::wording::{self, Field};

/// Whole codes, in any case. A `*` at either end stands for any text.
const CODES: [(Clue, &str); 8] = [
    (Clue::Filtered, "refusal *_policy *_policy_violation"),
    (
        Clue::BadInput,
        "invalid_prompt invalid_image* invalid_base64_image image_too_* image_file_* \
         image_parse_error image_not_found image_download_failed failed_to_download_* \
         empty_image_file unsupported_image_* data_residency_mismatch string_too_long",
    ),
    (
        Clue::BadRequest,
        "invalid_request max_tokens_exceeded max_output_tokens out_of_range failed_precondition \
         *precondition_failed executor_version_incompatible active_turn_not_steerable",
    ),
    (Clue::BadCredential, "authentication"),
    (Clue::ServerFault, "server sandbox_error"),
    (Clue::Disconnected, "connection_failed"),
    (Clue::NotFound, "not_found not_found_error resource_not_found"),
    (Clue::Conflict, "*conflict_error *precondition_failed_error"),
];

/// The commonest codes, for a classifier that reads no wording. Any other finds these by theirs.
const COMMONEST: [(Clue, &str); 7] = [
    (Clue::Overflow, "context_length_exceeded"),
    (Clue::Quota, "insufficient_quota"),
    (Clue::Throttled, "rate_limit_*"),
    (Clue::Filtered, "content_filter"),
    (Clue::BadCredential, "invalid_api_key authentication_error"),
    (Clue::Overloaded, "overloaded_error"),
    (Clue::ServerFault, "server_error api_error"),
];

pub(super) fn clues(code: &str) -> Clues {
    listed(&CODES, code).and(wording::clues(code, Field::Code))
}

pub(super) fn commonest_clues(code: &str) -> Clues {
    listed(&COMMONEST, code)
}

fn listed(table: &[(Clue, &str)], code: &str) -> Clues {
    table.iter().fold(Clues::NONE, |clues, &(clue, patterns)| {
        let mut patterns = patterns.split_ascii_whitespace();
        clues.with(clue, patterns.any(|pattern| fits(pattern.as_bytes(), code.as_bytes())))
    })
}

fn fits(pattern: &[u8], code: &[u8]) -> bool {
    let (wanted, part) = match pattern {
        [b'*', end @ ..] => (end, code.get(code.len().saturating_sub(end.len())..)),
        [start @ .., b'*'] => (start, code.get(..start.len())),
        whole => (whole, Some(code)),
    };
    part.is_some_and(|part| part.eq_ignore_ascii_case(wanted))
}
