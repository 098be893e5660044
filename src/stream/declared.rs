//! A verdict, held against the tools that were declared.

use super::outcome::Verdict;
use super::rejection::Rejection;
use crate::block::ToolCall;
use crate::error::Output;
use crate::toolset::{ToolSet, room_for};

/// The most bytes of an answer, which takes at most a quarter of the workspace.
const ANSWER_LEN: usize = 2048;

impl<'a> Verdict<'a> {
    /// This verdict, once the call is also held against the declared tools. An undeclared tool is
    /// `UNKNOWN_TOOL`, and arguments that break its schema or hold a key twice are `INVALID_ARGS`.
    /// A call that needs too much time or a larger workspace is `LIMIT_EXCEEDED`. A rejected call
    /// stays rejected.
    ///
    /// The work is done in `workspace`, and the answer for the model is left there. 2 KiB serve a
    /// call with 50 values or so; [`workspace_len`](Self::workspace_len) always suffices.
    pub fn against(self, tools: &ToolSet<impl AsRef<[u8]>>, workspace: &'a mut [u8]) -> Self {
        let call = match self {
            Self::Runnable(call) => call,
            // Mending its arguments would not help the model with a tool that does not exist.
            Self::Rejected(Rejection { call, .. }) if !tools.declares(&call) => call,
            Self::Rejected(_) => return self,
        };
        let answer_len = ANSWER_LEN.min(workspace.len() / 4);
        let (answer, room) = workspace.split_at_mut_checked(answer_len).unwrap_or_default();
        let mut answer = Output::new(answer);
        answer.push("Error: ");
        match tools.judge(&call, room, &mut answer) {
            Ok(()) => self,
            Err(code) => Self::Rejected(Rejection { call, code, text: answer.finish() }),
        }
    }

    /// The bytes of workspace with which [`against`](Self::against) never lacks room, whatever
    /// the schema: 25 KiB, and 40 for each value in the arguments.
    pub fn workspace_len(&self) -> usize {
        let (Self::Runnable(ToolCall { arguments, .. })
        | Self::Rejected(Rejection { call: ToolCall { arguments, .. }, .. })) = self;
        room_for(arguments).saturating_add(ANSWER_LEN)
    }
}
