use chunkfold::*;

pub type Tools = ToolSet<Vec<u8>>;

pub fn tools(json: &str) -> Tools {
    let mut tools = ToolSet::growing();
    tools.add(json).unwrap_or_else(|error| panic!("{error}: {json}"));
    tools
}

/// The declaration of a tool named `f`.
pub fn declaring(schema: &str) -> String {
    format!(r#"[{{"name":"f","input_schema":{schema}}}]"#)
}

/// The code and the answer, if the call is rejected.
pub fn judge(tools: &Tools, call: ToolCall) -> Option<(String, String)> {
    let verdict = Verdict::Runnable(call);
    match verdict.against(tools, &mut vec![0; verdict.workspace_len()]) {
        Verdict::Runnable(same) => {
            assert_eq!(same, call);
            None
        }
        Verdict::Rejected(why) => Some((why.code.as_str().into(), why.answer().text.into())),
    }
}

/// `ok`, or the code of the rejection.
pub fn code(tools: &Tools, call: ToolCall) -> String {
    judge(tools, call).map_or("ok".into(), |(code, _)| code)
}

pub fn f(arguments: &str) -> ToolCall<'_> {
    ToolCall::new("id", "f", arguments)
}
