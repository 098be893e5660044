//! The two faces of a tool failure.

use chunkfold::{
    AnyError, Chunk, Code, Error, FinishKind, Inline, Outcome, Stream, ToolFailure, Verdict,
};

use crate::graph::{Node, first, node};

fn describe(failure: ToolFailure<'_>) -> String {
    let info = failure.info.map(|info| format!(" ({} {})", info.name, info.code));
    format!("{}: {}{}", failure.tool_call_id, failure.text, info.unwrap_or_default())
}

#[cfg(feature = "json")]
#[test]
fn the_model_sees_the_message_alone_and_logs_see_name_and_code() {
    use chunkfold::WriteJson;

    let secret = std::io::Error::other("token 123 was refused");
    let error = Error::invalid_args(&["\"a\" is missing", "b"]).with_cause(&secret);
    let mut buffer = [0; 64];
    let failure = ToolFailure::new("c1", AnyError::from(&error), &mut buffer);
    assert_eq!(
        failure.write_json(&mut [0; 256]).unwrap(),
        concat!(
            r#"{"type":"tool-result","toolCallId":"c1","content":[{"type":"text","#,
            r#""text":"Error: invalid arguments: \"a\" is missing; b"}],"isError":true}"#
        )
    );
    assert_eq!(
        failure.info.unwrap().write_json(&mut [0; 256]).unwrap(),
        r#"{"name":"ToolArgsError","code":"INVALID_ARGS"}"#
    );
}

#[test]
fn a_foreign_error_has_a_text_but_no_code_whatever_it_claims() {
    let table = [
        (Node { code: Some(Code::AUTH), ..node("boom", None) }, "c: Error: boom"),
        (Node { name: "IoError", ..node("", None) }, "c: Error: IoError"),
        (Node::default(), "c: Error: <unrenderable value>"),
        (node("0123456789012345678901234567890", None), "c: Error: 01234567890123456789<cut>"),
    ];
    for (error, wanted) in table {
        assert_eq!(describe(ToolFailure::new("c", first(&[error]), &mut [0; 32])), wanted);
    }
}

#[test]
fn a_rejected_call_is_answered_in_one_step() {
    let mut stream = Stream::new(Inline::<256, 4>::new());
    let calls = [("a", None, "{}"), ("b", Some("ls"), "{\"p"), ("b", Some("ls"), "{}")];
    for (index, (id, name, arguments)) in (0..).zip(calls) {
        stream.push(&Chunk::tool_call_delta(index, id, name, arguments)).unwrap();
    }
    stream.push(&Chunk::finish(FinishKind::TOOL_CALLS)).unwrap();
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!("no calls") };
    let answers = verdicts.map(|verdict| match verdict {
        Verdict::Rejected(rejection) => describe(rejection.answer()),
        Verdict::Runnable(call) => panic!("{call:?} is runnable"),
    });
    assert_eq!(
        answers.collect::<Vec<_>>(),
        [
            "a: Error: unknown tool \"\" (UnknownToolError UNKNOWN_TOOL)",
            "b: Error: invalid arguments: they must be one complete JSON object \
             (ToolArgsError INVALID_ARGS)",
            "b: Error: an earlier tool call has this id, so this one was not run \
             (ModelError INVARIANT)",
        ]
    );
}
