//! Errors as an array of nodes that point to each other by position, as a foreign host has them.

use std::fmt;

use chunkfold::{Code, ErrorNode, Failure, render_chain};

#[derive(Clone, Default)]
pub struct Node<'a> {
    pub name: &'a str,
    /// `None` cannot be shown.
    pub message: Option<&'a str>,
    pub own: bool,
    pub code: Option<Code<'a>>,
    pub failure: Option<Failure<'a>>,
    pub cause: Option<usize>,
    pub members: Vec<usize>,
}

pub fn node(message: &str, cause: impl Into<Option<usize>>) -> Node<'_> {
    Node { name: "Error", message: Some(message), cause: cause.into(), ..Node::default() }
}

pub fn aggregate<'a>(message: &'a str, members: &[usize]) -> Node<'a> {
    Node { members: members.to_vec(), ..node(message, None) }
}

#[derive(Clone, Copy)]
pub struct At<'a>(&'a [Node<'a>], usize);

pub fn first<'a>(nodes: &'a [Node<'a>]) -> At<'a> {
    At(nodes, 0)
}

pub fn render(nodes: &[Node<'_>]) -> String {
    render_chain(first(nodes), &mut [0; 4096]).to_owned()
}

impl<'a> At<'a> {
    fn node(self) -> &'a Node<'a> {
        &self.0[self.1]
    }
}

impl<'a> ErrorNode<'a> for At<'a> {
    fn name(self) -> &'a str {
        self.node().name
    }

    fn write_message(self, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.node().message {
            Some(message) => out.write_str(message),
            None => out.write_str("half a mess").and(Err(fmt::Error)),
        }
    }

    fn is_same(self, other: Self) -> bool {
        self.1 == other.1
    }

    fn is_own(self) -> bool {
        self.node().own
    }

    fn code(self) -> Option<Code<'a>> {
        self.node().code
    }

    fn failure(self) -> Option<Failure<'a>> {
        self.node().failure
    }

    fn cause(self) -> Option<Self> {
        Some(At(self.0, self.node().cause?))
    }

    fn member(self, position: usize) -> Option<Self> {
        Some(At(self.0, *self.node().members.get(position)?))
    }
}
