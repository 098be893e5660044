//! A line of JSON, taken as a request and as a schema, and then a call's arguments.
#![no_main]

use chunkfold::*;
use chunkfold_fuzz::is_json_object;

const TOO_MUCH: Option<Code<'static>> = Some(Code::LIMIT_EXCEEDED);

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let (json, arguments) = text.split_once('\n').unwrap_or((&text, "{}"));
    let verdict = Verdict::Runnable(ToolCall::new("id", "f", arguments));
    let any_len = data.iter().map(|&byte| usize::from(byte)).sum::<usize>() % 2048;
    let judge = |json: &str| Some(judge_in_any_memory(&set_of(json, any_len)?, verdict, any_len));

    judge(json);
    let Some(plain) = judge(&declaring(json)) else { return };
    assert!(plain.is_some() || is_json_object(arguments));

    // A reference would lead elsewhere in the negation, and null there would be no schema.
    let is_movable =
        chunkfold_fuzz::is_json(json) && !json.contains("ref") && !json.contains("\\u");
    let negation = set_of(&declaring(&format!(r#"{{"not":{json}}}"#)), any_len);
    let Some(negation) = negation.filter(|_| is_movable && json.trim() != "null") else { return };
    let negated = judge_in_any_memory(&negation, verdict, any_len);
    if judge(r#"["f"]"#) == Some(None) && plain != TOO_MUCH && negated != TOO_MUCH {
        assert!(plain.is_none() || negated.is_none(), "a schema and its negation both reject");
        assert!(plain != negated || negation.unchecked().next().is_some(), "both accept");
    }
});

fn declaring(schema: &str) -> String {
    format!(r#"{{"name":"f","parameters":{schema}}}"#)
}

fn set_of(json: &str, any_len: usize) -> Option<ToolSet<Vec<u8>>> {
    let (mut tools, mut small) = (ToolSet::growing(), ToolSet::new(vec![0xff; any_len]));
    let (added, squeezed) = (tools.add(json), small.add(json));
    assert!(squeezed == added || squeezed.as_ref().is_err_and(ToolSetError::is_full));
    assert!(squeezed.is_ok() || small.is_empty());
    for report in tools.unchecked().map(|keyword| keyword.to_string()) {
        assert!(!report.contains(char::is_control), "{report}");
    }
    added.ok().map(|()| tools)
}

/// The code of the rejection, which a small workspace may only turn into a limit.
fn judge_in_any_memory(
    tools: &ToolSet<Vec<u8>>,
    verdict: Verdict<'_>,
    any_len: usize,
) -> Option<Code<'static>> {
    let [ample, small] = [verdict.workspace_len(), any_len].map(|len| {
        match verdict.against(tools, &mut vec![0xff; len]) {
            Verdict::Runnable(_) => (None, String::new()),
            Verdict::Rejected(why) => (Some(why.code), why.answer().text.to_owned()),
        }
    });
    let (code, answer) = ample;
    assert!(code != Some(Code::INVARIANT) && !answer.ends_with("too large to check"), "{answer}");
    assert!(!answer.contains(char::is_control), "{answer}");
    assert!(small.0 == code || small.0 == TOO_MUCH);
    code
}
