//! Turning errors into finishes.

use chunkfold::{Code, ErrorInfo, Failure, Finish, FinishKind, normalize, normalize_turn};

use crate::graph::{Node, first, node};

fn rate_limit() -> Failure<'static> {
    Failure::unchecked(Code::RATE_LIMIT, "slow down").with_provider_retry_after_ms(999_999).unwrap()
}

#[track_caller]
fn assert_failure(error: Node<'_>, wanted: Failure<'_>) {
    assert_eq!(normalize(first(&[error]), false, &mut [0; 32]), Finish::error(wanted));
}

#[test]
fn hostile_forged_rate_limit_is_not_believed() {
    for code in [None, Some(Code::new("ECONNRESET"))] {
        let forged = Node { code, failure: Some(rate_limit()), ..node("boom", None) };
        assert_failure(forged, Failure::unchecked(Code::UNKNOWN, "boom"));
    }
}

#[test]
fn a_carried_failure_is_believed_if_it_is_valid_and_has_the_errors_code() {
    let carrying = |failure| Node { code: Some(Code::RATE_LIMIT), failure, ..node("boom", None) };
    assert_failure(carrying(Some(rate_limit())), rate_limit());
    let mut invalid = rate_limit();
    invalid.status = Some(99);
    assert_failure(carrying(Some(invalid)), Failure::unchecked(Code::UNKNOWN, "boom"));
}

#[test]
fn only_our_own_error_keeps_its_code() {
    let claiming = |own, code| Node { own, code: Some(Code::new(code)), ..node("boom", None) };
    assert_failure(claiming(true, "AUTH"), Failure::unchecked(Code::AUTH, "boom"));
    for error in [claiming(false, "AUTH"), claiming(false, "ABORTED"), claiming(true, "")] {
        assert_eq!(ErrorInfo::of(first(std::slice::from_ref(&error))), None);
        assert_failure(error, Failure::unchecked(Code::UNKNOWN, "boom"));
    }
}

#[test]
fn an_error_with_no_message_gets_a_fixed_sentence() {
    for error in [node("", None), Node::default()] {
        assert_failure(error, Failure::unchecked(Code::UNKNOWN, "LLM adapter failed"));
    }
}

#[test]
fn a_ten_megabyte_message_is_cut_to_the_buffer() {
    let (message, kept) = ("x".repeat(10_000_000), "x".repeat(27) + "<cut>");
    assert_failure(node(&message, None), Failure::unchecked(Code::UNKNOWN, &kept));
}

#[test]
fn the_finish_is_aborted_if_the_host_cancelled_or_the_code_says_so() {
    let aborted = Node { own: true, code: Some(Code::ABORTED), ..node("stopped", None) };
    for (error, cancelled) in [(aborted, false), (node("boom", None), true)] {
        let nodes = [error];
        assert_eq!(normalize(first(&nodes), cancelled, &mut []).kind, FinishKind::ABORTED);
        assert_eq!(normalize_turn(first(&nodes), cancelled, &mut []).kind, FinishKind::ABORTED);
    }
}

#[test]
fn a_turn_gives_only_an_unknown_failure_the_whole_chain() {
    for (own, code, message) in [(false, Code::UNKNOWN, "outer: root"), (true, Code::AUTH, "outer")]
    {
        let nodes = [Node { own, code: Some(Code::AUTH), ..node("outer", 1) }, node("root", None)];
        let wanted = Finish::error(Failure::unchecked(code, message));
        assert_eq!(normalize_turn(first(&nodes), false, &mut [0; 32]), wanted);
    }
}
