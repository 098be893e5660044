//! Renders a cause chain for people.
//!
//! The work is bounded by the buffer: every member adds bytes, and between two members lie at
//! most `MOST_DEPTH` causes.

use super::ErrorNode;
use super::output::{CUT_MARK, Output};

const MOST_DEPTH: usize = 64;
const BEFORE_CAUSE: &str = ": ";

/// Renders an error and its causes as `outer: cause: root`, for people only.
///
/// - Members of an aggregate follow its message: `message [a; b]`.
/// - An empty message shows the error's name.
/// - A cause that renders exactly as its wrapper's message is skipped.
/// - A cycle is `<circular cause>`. A cause that two branches share is shown in both.
/// - A message that cannot be shown is `<unrenderable value>`, and the rest still renders.
/// - `<cut>` stands for what lies more than 64 errors deep, or does not fit in `buffer`.
///
/// ```
/// use chunkfold::{AnyError, Code, Error, Failure, render_chain};
///
/// let refused = std::io::Error::other("connection refused");
/// let error = Error::new(Failure::new(Code::TRANSPORT, "no reply")?)?.with_cause(&refused);
/// let error = AnyError::from(&error);
/// assert_eq!(render_chain(error, &mut [0; 256]), "no reply: connection refused");
/// assert_eq!(render_chain(error, &mut [0; 20]), "no reply: conne<cut>");
/// # Ok::<(), chunkfold::InvalidField>(())
/// ```
pub fn render_chain<'a, 'b>(error: impl ErrorNode<'a>, buffer: &'b mut [u8]) -> &'b str {
    let mut renderer = Renderer { out: Output::new(buffer), path: heapless::Vec::new() };
    renderer.enter(error);
    while !renderer.out.is_full() && renderer.step().is_some() {}
    renderer.out.finish()
}

struct Renderer<'b, N> {
    out: Output<'b>,
    /// From the outermost error to the one being rendered.
    path: heapless::Vec<Visit<N>, MOST_DEPTH, u8>,
}

struct Visit<N> {
    node: N,
    /// Where its message lies in the output. A placeholder is no message, and has the length 0.
    message_start: usize,
    message_len: usize,
    next: Step,
}

#[derive(Clone, Copy)]
enum Step {
    Member(usize),
    /// Its cause was rendered from this place on.
    Leave(usize),
}

impl<'a, N: ErrorNode<'a>> Renderer<'_, N> {
    /// Writes a node's own text, and puts it on the path unless it ends there.
    fn enter(&mut self, node: N) {
        if self.path.iter().any(|visit| visit.node.is_same(node)) {
            return self.out.push("<circular cause>");
        }
        if self.path.is_full() {
            return self.out.push(CUT_MARK);
        }
        let message_start = self.out.len();
        let message_len = self.out.push_label(node);
        _ = self.path.push(Visit { node, message_start, message_len, next: Step::Member(0) });
    }

    /// Takes the innermost node one step on. `None` when all is rendered.
    fn step(&mut self) -> Option<()> {
        let visit = self.path.last_mut()?;
        match visit.next {
            Step::Member(position) => match visit.node.member(position) {
                Some(member) => {
                    visit.next = Step::Member(position + 1);
                    self.out.push(if position == 0 { " [" } else { "; " });
                    self.enter(member);
                }
                None => {
                    self.out.push(if position == 0 { "" } else { "]" });
                    visit.next = Step::Leave(self.out.len());
                    if let Some(cause) = visit.node.cause() {
                        self.out.push(BEFORE_CAUSE);
                        self.enter(cause);
                    }
                }
            },
            Step::Leave(before_cause) => {
                let start = visit.message_start;
                let message = self.out.get(start..start + visit.message_len);
                let cause = self.out.get(before_cause + BEFORE_CAUSE.len()..self.out.len());
                if cause == message || cause.is_some_and(<[u8]>::is_empty) {
                    self.out.rewind(before_cause);
                }
                self.path.pop();
            }
        }
        Some(())
    }
}
