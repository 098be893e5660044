//! Every row of the outcome table, in its order, and the verdicts.

use chunkfold::*;

use crate::shorthand::*;

const DROPPED: Failure = Failure::unchecked(Code::TRANSPORT, "connection reset");

fn good_call() -> Vec<Chunk<'static>> {
    vec![start(0, "tool-call"), call(0, "a", "ls", "{}"), end(0, "tool-call")]
}

/// The outcome of a runnable call followed by `more`.
fn after_a_call(more: &[Chunk]) -> String {
    outcome(&run(&[&good_call(), more].concat()))
}

fn verdicts(chunks: &[Chunk]) -> Vec<String> {
    let stream = run(&[chunks, &[finish("tool-calls")]].concat());
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!("{:?}", stream.outcome()) };
    let show = |verdict| match verdict {
        Verdict::Runnable(call) => format!("run {} {}", call.id, call.arguments),
        Verdict::Rejected(rejection) => format!("{} {}", rejection.code, rejection.call.id),
    };
    verdicts.map(show).collect()
}

#[test]
fn the_hosts_first_failure_overrules_everything() {
    let mut stream = Stream::new(Growing::new(2, 1));
    feed(&mut stream, &[text(-1, "a"), text(0, "too long")]);
    stream.fail(&DROPPED);
    stream.fail(&Failure::new(Code::TIMEOUT, "later").unwrap());
    stream.cancel();
    assert_eq!(stream.outcome().failure(), Some(DROPPED));
    assert_eq!(outcome(&stream), "failed TRANSPORT");
}

#[test]
fn a_host_failure_ends_the_stream_and_keeps_its_text() {
    let mut stream = Stream::new(Growing::default());
    stream.push(&text(0, "Hi")).unwrap();
    assert!(!stream.is_ended());
    stream.fail(&DROPPED);
    assert!(stream.is_ended());
    assert_eq!(stream.push(&text(0, "!")).unwrap_err(), Refused::Ended);
    assert_eq!(blocks(&stream), [Block::Text("Hi")]);
}

#[test]
fn a_limit_overrules_doubt_and_is_named() {
    let deep = "[".repeat(200_000);
    let cases = [
        (
            text(0, "too long"),
            Growing::new(4, 9),
            "chunk 2: the limit on content bytes was exceeded",
        ),
        (text(1, "a"), Growing::new(99, 1), "chunk 2: the limit on blocks was exceeded"),
        (
            call(1, "a", "ls", &deep),
            Growing::default(),
            "chunk 2: the limit on JSON depth (128) was exceeded",
        ),
    ];
    for (chunk, storage, wanted) in cases {
        let mut stream = Stream::new(storage);
        feed(&mut stream, &[text(-1, "a"), text(0, "Hi"), chunk, finish("stop")]);
        assert_eq!(
            (outcome(&stream).as_str(), message(&stream)),
            ("failed LIMIT_EXCEEDED", wanted)
        );
        assert_eq!(blocks(&stream)[0], Block::Text("Hi"));
    }
}

#[test]
#[cfg(feature = "chunks")]
fn input_that_is_not_chunks_is_malformed() {
    let mut stream = ByteStream::new(Format::Chunks, Growing::default(), Growing::default());
    let _ = stream
        .feed(b"{\"type\":\"text-delta\",\"index\":0,\"text\":\"Hi\"}\n{\"type\":\"shout\"}\n");
    let _ = stream.end();
    assert_eq!(outcome(&stream), "failed MALFORMED_RESPONSE");
    assert_eq!(blocks(&stream), [Block::Text("Hi")]);
}

#[test]
fn enforce_ends_at_the_first_grammar_violation_and_leaves_its_chunk_out() {
    let mut stream = Stream::new(Growing::default());
    stream.set_guard(Guard::Enforce);
    let found =
        feed(&mut stream, &[start(5, "text"), text(5, "Hi"), text(6, "lost"), text(5, "!")]);
    let rules: Vec<_> = found.iter().map(|found| found.rule).collect();
    assert_eq!(rules, [Rule::IndexOutOfOrder, Rule::DeltaWithoutOpenBlock]);
    assert_eq!(outcome(&stream), "failed INVARIANT");
    assert_eq!(message(&stream), "chunk 2 breaks the rule delta-without-open-block");
    assert_eq!((blocks(&stream), stream.chunk_count()), (vec![Block::Text("Hi")], 3));
}

#[test]
fn enforce_calls_a_missing_finish_a_closed_stream() {
    let mut stream = Stream::new(Growing::default());
    stream.set_guard(Guard::Enforce);
    feed(&mut stream, &good_call());
    assert_eq!(outcome(&stream), "failed STREAM_CLOSED");
}

#[test]
fn an_allowed_rule_is_silent_but_decides_the_same_outcome_even_after_a_reset() {
    let mut stream = Stream::new(Growing::default());
    stream.set_guard(Guard::Enforce);
    stream.allow(Rule::DeltaWithoutOpenBlock);
    feed(&mut stream, &[start(0, "text"), text(0, "old")]);
    stream.reset();
    assert_eq!(feed(&mut stream, &[text(0, "Hi"), finish("stop")]), []);
    assert_eq!((outcome(&stream).as_str(), stream.violation_count()), ("failed INVARIANT", 0));
    assert_eq!(blocks(&stream), []);
}

#[test]
fn content_lost_or_in_doubt_fails_under_observe() {
    let cases: [(&[Chunk], &str); 7] = [
        (&[text(-1, "a"), text(-2, "a")], "chunk 3 breaks the rule invalid-index"),
        (&[start(0, "text")], "chunk 3 breaks the rule index-reused"),
        (
            &[start(1, "text"), text(1, "a"), start(1, "text")],
            "chunk 5 breaks the rule repeated-start",
        ),
        (
            &[start(1, "text"), call(1, "b", "rm", "{}")],
            "chunk 4 does not fit the type of its block",
        ),
        (
            &[text(1, "a"), start(1, "tool-call"), call(1, "b", "rm", "")],
            "chunk 5 does not fit the type of its block",
        ),
        (&[text(1, "a"), end(1, "tool-call")], "chunk 4 does not fit the type of its block"),
        (&[finish("stop")], "chunk 4 breaks the rule after-finish"),
    ];
    for (damage, wanted) in cases {
        let stream = run(&[&good_call(), damage, &[finish("aborted")]].concat());
        assert_eq!((outcome(&stream).as_str(), message(&stream)), ("failed INVARIANT", wanted));
    }
}

#[test]
fn harmless_violations_leave_the_outcome_alone() {
    assert_eq!(after_a_call(&[start(1, "text"), start(1, "text"), finish("stop")]), "tool-calls");
    assert_eq!(after_a_call(&[USAGE, finish("stop"), USAGE]), "tool-calls");
}

#[test]
fn content_offered_after_the_end_of_a_finished_stream_fails_it() {
    let mut stream = run(&[text(0, "Hi"), finish("stop")]);
    assert_eq!(stream.push(&USAGE).unwrap_err(), Refused::Ended);
    assert_eq!(outcome(&stream), "completed");
    assert_eq!(stream.push(&text(0, "!")).unwrap_err(), Refused::Ended);
    assert_eq!(outcome(&stream), "failed INVARIANT");

    let mut cut = run(&[text(0, "Hi")]);
    assert_eq!(cut.push(&finish("stop")).unwrap_err(), Refused::Ended);
    assert_eq!(outcome(&cut), "failed STREAM_CLOSED");
}

#[test]
fn an_aborted_finish_is_interrupted() {
    assert_eq!(after_a_call(&[Chunk::finish(Finish::aborted(DROPPED))]), "interrupted TRANSPORT");
}

#[test]
fn cancelling_is_interrupted_whatever_the_finish() {
    for last in [USAGE, finish("stop"), error("SERVER", "x")] {
        let mut stream = Stream::new(Growing::default());
        stream.push(&text(0, "Hi")).unwrap();
        stream.push(&last).unwrap();
        stream.cancel();
        assert_eq!(feed(&mut stream, &[text(0, "!")]), []);
        assert_eq!(outcome(&stream), "interrupted ABORTED");
        assert!(stream.reply().interrupted_blocks().eq([Block::Text("Hi")]));
    }
}

#[test]
fn an_error_finish_fails_with_its_failure() {
    let failure = DROPPED.with_status(503).unwrap().with_request_id("req_1").unwrap();
    let failure = failure.with_provider_retry_after_ms(1500).unwrap();
    assert_eq!(run(&[Chunk::finish(Finish::error(failure))]).outcome().failure(), Some(failure));
    assert_eq!(after_a_call(&[finish("error")]), "failed UNKNOWN");
}

#[test]
fn no_finish_is_a_closed_stream() {
    assert_eq!(after_a_call(&[USAGE]), "failed STREAM_CLOSED");
}

#[test]
fn max_tokens_is_truncated() {
    assert_eq!(after_a_call(&[finish("max-tokens")]), "truncated");
}

#[test]
fn another_kind_is_left_to_the_host() {
    assert!(matches!(run(&[finish("paused")]).outcome(), Outcome::Other(FinishKind::PAUSED)));
    assert_eq!(after_a_call(&[finish("recess")]), "other");
}

#[test]
fn an_opaque_block_that_never_closed_fails() {
    assert_eq!(after_a_call(&[start(1, "image"), finish("stop")]), "failed INVARIANT");
    assert_eq!(
        after_a_call(&[start(1, "image"), end(1, "image"), finish("stop")]),
        "failed INVARIANT"
    );
}

#[test]
fn no_block_is_an_empty_response() {
    assert_eq!(outcome(&run(&[finish("stop")])), "failed EMPTY_RESPONSE");
    assert_eq!(outcome(&run(&[finish("tool-calls")])), "failed EMPTY_RESPONSE");
}

#[test]
fn a_call_makes_any_normal_finish_tool_calls() {
    assert_eq!(after_a_call(&[finish("tool-calls")]), "tool-calls");
    assert_eq!(after_a_call(&[finish("stop")]), "tool-calls");
}

#[test]
fn tool_calls_with_no_call_is_malformed() {
    assert_eq!(outcome(&run(&[text(0, "Hi"), finish("tool-calls")])), "failed MALFORMED_RESPONSE");
}

#[test]
fn anything_else_is_completed() {
    assert_eq!(outcome(&run(&[Chunk::block_end(0, image()), finish("stop")])), "completed");
}

#[test]
fn each_call_gets_its_verdict_in_stream_order() {
    let chunks = [
        call(9, "a", "ls", " {\"b\":[1]} "),
        text(1, "between"),
        call(2, "b", "ls", ""),
        call(3, "c", "", "{"),
        call(4, "a", "rm", "{}"),
        call(5, "c", "rm", "{}"),
        start(6, "tool-call"),
        call(7, "call-6", "rm", "{}"),
    ];
    let wanted = [
        "run a  {\"b\":[1]} ",
        "run b {}",
        "UNKNOWN_TOOL c",
        "INVARIANT a",
        "INVARIANT c",
        "UNKNOWN_TOOL call-6",
        "INVARIANT call-6",
    ];
    assert_eq!(verdicts(&chunks), wanted);
}

#[test]
fn arguments_are_never_repaired() {
    for arguments in
        [" ", "{", "{\"a\":1", "{}{}", "[]", "null", "\"{}\"", "{'a':1}", "{\"a\":1,}", "{}x"]
    {
        assert_eq!(verdicts(&[call(0, "a", "ls", arguments)]), ["INVALID_ARGS a"], "{arguments}");
    }
}

#[test]
fn a_character_cut_off_after_whole_arguments_rejects_the_call() {
    let cut = Chunk::tool_call_delta(0, "a", Some("ls"), Delta::from_bytes(b"{}\xe6"));
    assert_eq!(verdicts(&[cut]), ["INVALID_ARGS a"]);
}

#[test]
fn a_number_can_stand_for_an_iterator() {
    let stream =
        run(&[text(0, "a"), call(1, "a", "ls", ""), call(2, "b", "ls", ""), finish("stop")]);
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!() };
    let mut rest = verdicts.skip_seen(1);
    assert!(rest.next().is_some() && rest.seen_left() == 1);
    assert_eq!(rest.skip_seen(9).next(), None);
    assert!(stream.reply().blocks().skip_seen(2).eq([tool_call("b", "ls", "")]));
}

#[test]
fn the_gravest_fault_is_what_lifting_a_limit_leaves() {
    let deep = format!("{{\"a\":{}", "[".repeat(200));
    let mut small = Stream::new(Growing::new(300, 1));
    for chunk in [text(-1, "lost"), call(0, "a", "ls", &deep), text(-2, "lost"), text(1, "more")] {
        let _ = small.push(&chunk);
    }
    let mut large = Stream::new(Growing::default());
    large.resume_from(&small).unwrap();
    large.push(&text(1, "more")).unwrap();
    assert_eq!(message(&large), "chunk 1: the limit on JSON depth (128) was exceeded");
}

#[test]
fn a_number_can_stand_for_a_place_among_the_verdicts() {
    let stream = run(&[text(0, ""), call(1, "a", "ls", ""), call(2, "b", "", ""), finish("stop")]);
    let Outcome::ToolCalls(mut verdicts) = stream.outcome() else { panic!() };
    assert_eq!(verdicts.seen_left(), 3);
    assert!(matches!(verdicts.clone().skip_seen(2).next(), Some(Verdict::Rejected(_))));
    verdicts.next();
    assert_eq!(verdicts.seen_left(), 1);
}

#[test]
fn each_rejection_has_its_own_answer() {
    let calls = [call(0, "a", "", ""), call(1, "b", "ls", "{"), call(2, "a", "ls", "")];
    let stream = run(&[&calls[..], &[finish("stop")]].concat());
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!() };
    let starts = ["Error: unknown tool", "Error: invalid arguments", "Error: an earlier tool call"];
    assert_eq!(verdicts.clone().count(), starts.len());
    for (verdict, start) in verdicts.zip(starts) {
        assert!(matches!(verdict, Verdict::Rejected(why) if why.answer().text.starts_with(start)));
    }
}

#[test]
fn a_control_character_in_a_name_an_id_or_a_namespace_rejects_the_call() {
    for text in ["l\0s", "ls\n", "\x1b[2J", "\x7f", "l\u{85}s"] {
        let grouped = Block::ToolCall(ToolCall::new("a", "ls", "").with_namespace(text));
        assert_eq!(verdicts(&[call(0, "a", text, "")]), ["UNKNOWN_TOOL a"]);
        assert_eq!(verdicts(&[Chunk::block_end(0, grouped)]), ["UNKNOWN_TOOL a"]);
        assert_eq!(verdicts(&[call(0, text, "ls", "")]), [format!("INVARIANT {text}")]);
    }
}
