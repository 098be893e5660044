//! The keywords that a tool set does not check.

use core::fmt;

use super::budget::Halt;
use super::keyword::Keyword;
use super::record::{Record, text};
use super::spelling::characters;
use super::tree::{Node, Tree};
use super::words::Words;

/// A keyword that asserts something which is not checked, such as `pattern`. It never causes a
/// rejection. `Display` names the tool, the keyword and its place.
#[derive(Clone, Copy)]
pub struct Unchecked<'a> {
    record: Record<'a>,
    schema: Tree<'a>,
    node: Node,
}

impl<'a> Unchecked<'a> {
    pub(super) fn all_of(record: Record<'a>) -> impl Iterator<Item = Self> {
        record.schema().into_iter().flatten().flat_map(move |schema| {
            let nodes =
                schema.cells.iter().map(Node::of).filter(|&node| Keyword::is_unchecked(node));
            nodes.map(move |node| Self { record, schema, node })
        })
    }

    fn write(&self, words: &mut Words<'_>) -> Result<(), Halt> {
        words.say("tool ").tool(text(self.record.namespace)?, text(self.record.name)?).say(": \"");
        words.name(&mut characters(self.schema.from(self.node.key)?)).say("\" is not checked at ");
        words.pointer(&self.schema, self.node).map(drop)
    }
}

impl fmt::Display for Unchecked<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Words::new(f);
        self.write(&mut words).or(Err(fmt::Error))?;
        words.result
    }
}

impl fmt::Debug for Unchecked<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
