//! An outcome's calls, each with what is said of it.

use chunkfold::{Code, Outcome, ToolCall, ToolSet, Verdict};

pub type Tools = ToolSet<Vec<u8>>;

/// A verdict that owns its answer.
pub struct Judged<'a> {
    pub call: ToolCall<'a>,
    /// The code and the answer for the model.
    pub rejection: Option<(Code<'static>, String)>,
}

pub fn judge<'a>(outcome: &Outcome<'a>, tools: Option<&Tools>) -> Vec<Judged<'a>> {
    let Outcome::ToolCalls(verdicts) = outcome else { return Vec::new() };
    let room = tools.and_then(|_| verdicts.clone().map(|verdict| verdict.workspace_len()).max());
    let mut workspace = vec![0; room.unwrap_or(0)];
    let judged = verdicts.clone().map(|verdict| {
        let call = match verdict {
            Verdict::Runnable(call) => call,
            Verdict::Rejected(why) => why.call,
        };
        let rejection = match tools.map_or(verdict, |tools| verdict.against(tools, &mut workspace))
        {
            Verdict::Runnable(_) => None,
            Verdict::Rejected(why) => Some((why.code, why.answer().text.to_owned())),
        };
        Judged { call, rejection }
    });
    judged.collect()
}
