//! Each rule, broken and kept.

use chunkfold::*;

use crate::shorthand::*;

fn check(chunks: &[Chunk]) -> Vec<Violation> {
    let mut checker = Checker::new(Inline::<0, 8>::new());
    let mut found: Vec<_> = chunks.iter().flat_map(|chunk| checker.push(chunk).unwrap()).collect();
    found.extend(checker.end());
    assert!(checker.end().is_empty());
    assert_eq!(found, feed(&mut Stream::new(Growing::default()), chunks));
    found
}

/// Each case is a stream that breaks only its rule, at one chunk.
macro_rules! cases {
    ($($test:ident: $rule:ident $([$($chunk:expr),*] => ($at:expr, $index:expr))+;)*) => {
        $(#[test] fn $test() {
            assert_eq!(Rule::$rule.as_str(), stringify!($test).replace('_', "-"));
            $(
                let found = check(&[$($chunk),*]);
                let found: Vec<_> = found.iter().map(|found| (found.rule, found.chunk, found.index)).collect();
                assert_eq!(found, [(Rule::$rule, $at, $index)], "{}", stringify!($($chunk),*));
            )+
        })*

        #[test]
        fn every_rule_has_a_case() {
            assert_eq!(Rule::ALL, [$(Rule::$rule),*]);
        }
    };
}

cases! {
    after_finish: AfterFinish
        [finish("max-tokens"), USAGE] => (1, None)
        [finish("max-tokens"), finish("max-tokens")] => (1, None);
    invalid_index: InvalidIndex
        [text(-1, "a"), finish("max-tokens")] => (0, None)
        [start(MAX_INDEX + 1, "text"), finish("max-tokens")] => (0, None);
    repeated_start: RepeatedStart
        [start(0, "text"), start(0, "text"), end_text(0, ""), finish("stop")] => (1, Some(0));
    delta_without_open_block: DeltaWithoutOpenBlock
        [text(0, "a"), finish("stop")] => (0, Some(0))
        [start(0, "reasoning"), text(0, "a"), end(0, "reasoning"), finish("stop")] => (1, Some(0))
        [start(0, "text"), end(0, "text"), text(0, "a"), finish("stop")] => (2, Some(0));
    end_without_open_block: EndWithoutOpenBlock
        [end_text(0, "a"), finish("stop")] => (0, Some(0));
    end_type_mismatch: EndTypeMismatch
        [start(0, "reasoning"), end_text(0, "a"), finish("stop")] => (1, Some(0))
        [start(0, "audio"), Chunk::block_end(0, image()), finish("stop")] => (1, Some(0));
    repeated_usage: RepeatedUsage
        [USAGE, USAGE, finish("max-tokens")] => (1, None);
    finish_with_open_blocks: FinishWithOpenBlocks
        [start(0, "text"), end(0, "text"), start(1, "text"), start(2, "text"), finish("stop")] => (4, Some(1));
    missing_finish: MissingFinish
        [] => (0, None)
        [start(0, "text"), text(0, "a"), text(0, "b")] => (3, None);
    index_reused: IndexReused
        [start(0, "text"), end(0, "text"), start(0, "text"), end(0, "text"), finish("stop")] => (2, Some(0));
    index_out_of_order: IndexOutOfOrder
        [start(MAX_INDEX, "text"), end(MAX_INDEX, "text"), finish("stop")] => (0, Some(MAX_INDEX));
    end_differs_from_deltas: EndDiffersFromDeltas
        [start(0, "text"), text(0, "a"), text(0, "b"), end_text(0, "ac"), finish("stop")] => (3, Some(0))
        [start(0, "text"), text(0, "one 2345678 a"), end_text(0, "One 2345678 a"), finish("stop")] => (2, Some(0))
        [start(0, "tool-call"), call(0, "a", "ls", "{"), end_call(0, "a", "ls", "{}"), finish("stop")] => (2, Some(0));
    tool_call_identity: ToolCallIdentity
        [start(0, "tool-call"), call(0, "a", "ls", ""), call(0, "b", "ls", ""), end(0, "tool-call"), finish("stop")] => (2, Some(0))
        [start(0, "tool-call"), call(0, "a", "ls", ""), call(0, "a", "", ""), end(0, "tool-call"), finish("stop")] => (2, Some(0))
        [start(0, "tool-call"), call(0, "a", "ls", ""), end_call(0, "a", "rm", ""), finish("stop")] => (2, Some(0))
        [start(0, "tool-call"), end_call(0, "", "ls", ""), finish("stop")] => (1, Some(0))
        [start(0, "tool-call"), call(0, "a", "", ""), end(0, "tool-call"), finish("stop")] => (2, Some(0));
    duplicate_call_id: DuplicateCallId
        [start(0, "tool-call"), end_call(0, "a", "ls", ""), start(1, "tool-call"), end_call(1, "a", "rm", ""), finish("stop")] => (3, Some(1))
        [start(0, "tool-call"), call(0, "a", "ls", ""), start(1, "tool-call"), call(1, "a", "rm", ""), error("SERVER", "x")] => (4, Some(1));
    arguments_not_json: ArgumentsNotJson
        [start(0, "tool-call"), call(0, "a", "ls", "{\"pa"), end(0, "tool-call"), finish("tool-calls")] => (3, Some(0))
        [start(0, "tool-call"), end_call(0, "a", "ls", "[]"), finish("stop")] => (2, Some(0));
    tool_calls_without_call: ToolCallsWithoutCall
        [start(0, "text"), end(0, "text"), finish("tool-calls")] => (2, None);
    empty_response: EmptyResponse
        [USAGE, finish("stop")] => (1, None);
    replay_misaligned: ReplayMisaligned
        [start(0, "text"), end(0, "text"), finish_with("stop", r#"{"response":1,"blocks":[]}"#)] => (2, None);
    invalid_failure: InvalidFailure
        [error("SERVER", "")] => (0, None)
        [finish("aborted")] => (0, None);
    overflow_under_wrong_code: OverflowUnderWrongCode
        [error("INVALID_REQUEST", "prompt is too long: 205351 tokens > 200000 maximum")] => (0, None);
}

#[test]
fn clean_streams_break_no_rule() {
    let streams: [&[Chunk]; 4] = [
        &[
            start(0, "text"),
            start(1, "tool-call"),
            text(0, "a long enough "),
            Chunk::tool_call_delta(1, "", None, "{\"a\""),
            text(0, "text to fill "),
            text(0, "some words"),
            call(1, "a", "ls", ":1"),
            Chunk::tool_call_delta(1, "a", None, "}"),
            end_call(1, "a", "ls", "{\"a\":1}"),
            end_text(0, "a long enough text to fill some words"),
            USAGE,
            finish_with("tool-calls", r#"{"response":{},"blocks":[null,{}]}"#),
        ],
        &[
            start(0, "tool-call"),
            call(0, "a", "ls", "{"),
            end(0, "tool-call"),
            finish("max-tokens"),
        ],
        &[start(0, "text"), error("CONTEXT_WINDOW_EXCEEDED", "prompt is too long")],
        &[error("RATE_LIMIT", "Request too large for model on tokens per minute (TPM)")],
    ];
    for chunks in streams {
        assert_eq!(check(chunks), []);
    }
}

#[test]
fn one_chunks_violations_come_in_the_order_of_the_table() {
    let mut checker = Checker::new(Inline::<0, 1>::new());
    checker.push(&finish("max-tokens")).unwrap();
    let found = checker.push(&text(7, "a")).unwrap();
    assert_eq!(found.len(), 3);
    let rules: Vec<_> = found.map(|found| found.rule).collect();
    assert_eq!(rules, [Rule::AfterFinish, Rule::DeltaWithoutOpenBlock, Rule::IndexOutOfOrder]);
}

#[test]
fn a_violation_says_what_was_expected_and_of_which_block() {
    let found = check(&[text(0, "a")]);
    assert_eq!(found[0].to_string(), "block 0: expected an open block of this delta's type");
    assert_eq!(found[1].to_string(), "expected a finish before the end of input");
    assert_eq!(format!("{} {}", found[1].level(), found[1].rule), "grammar missing-finish");
    assert_eq!(Rule::EmptyResponse.level().as_str(), "contract");
}

#[test]
fn a_checker_keeps_its_allowed_rules_through_a_reset() {
    let mut checker = Checker::new(Inline::<0, 1>::new());
    checker.allow(Rule::from_name("delta-without-open-block").unwrap());
    assert_eq!(checker.push(&text(1, "a")).unwrap().len(), 1);
    assert_eq!(checker.end().len(), 1);
    checker.reset();
    assert!(checker.push(&text(0, "a")).unwrap().is_empty());
    assert_eq!(checker.end().next().unwrap().chunk, 1);
    assert_eq!(Rule::from_name("no-such-rule"), None);
}

#[test]
fn the_manual_lists_every_rule_as_the_table_has_it() {
    let manual = include_str!("../../docs/rules.md");
    let rows: Vec<_> = manual.lines().filter(|line| line.starts_with("| `")).collect();
    let row = |rule: &Rule| {
        format!("| `{rule}` | {} | {} | {} |", rule.level(), rule.broken_by(), rule.advice())
    };
    assert_eq!(rows, Rule::ALL.iter().map(row).collect::<Vec<_>>());
    assert_eq!(Rule::ALL.iter().filter(|rule| rule.level() == Level::Grammar).count(), 9);
}

#[test]
fn a_delta_that_is_dropped_is_no_part_of_its_block() {
    let start = [start(0, "tool-call"), call(0, "a", "ls", "{}"), text(0, "stray")];
    let stream = run(&[&start[..], &[end_call(0, "a", "ls", "{}"), finish("stop")]].concat());
    let rules: Vec<_> = stream.violations().iter().map(|found| found.rule).collect();
    assert_eq!(rules, [Rule::DeltaWithoutOpenBlock]);
}
