//! The tool set of those who pass a stream on, whatever memory it has.

use super::outcome::Verdict;

pub(crate) trait Judge {
    /// The bytes with which [`judge`](Self::judge) never lacks room.
    fn room(&self, verdict: &Verdict<'_>) -> usize;

    fn judge<'a>(&self, verdict: Verdict<'a>, room: &'a mut [u8]) -> Verdict<'a>;

    /// Whether it has the namespace and the name of something other than a function.
    fn knows_action(&self, names: [&str; 2]) -> bool;
}

#[cfg(feature = "tools")]
impl<M: AsRef<[u8]>> Judge for crate::toolset::ToolSet<M> {
    fn room(&self, verdict: &Verdict<'_>) -> usize {
        verdict.workspace_len()
    }

    fn judge<'a>(&self, verdict: Verdict<'a>, room: &'a mut [u8]) -> Verdict<'a> {
        verdict.against(self, room)
    }

    fn knows_action(&self, [namespace, name]: [&str; 2]) -> bool {
        // The names are raw, and with an escape they would spell others than they match.
        let is_plain = !namespace.bytes().chain(name.bytes()).any(|byte| byte == b'\\');
        is_plain
            && self.declares(&crate::block::ToolCall::new("", name, "").with_namespace(namespace))
    }
}
