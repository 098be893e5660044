//! An index of a JSON text, which schemas and arguments share: one cell for each value.
//!
//! A container's children lie side by side, an object's in the order of their keys. So an item is
//! found at once, a member by halving, and a repeated key lies beside its twin. The root is last.

use super::budget::{Budget, Halt, sure};
use super::cells::{Cell, find_twin, load, search, store};
use super::spelling::order;
use crate::json::string_len;
use crate::json::types;

/// No node, and no place in a text.
pub(super) const NONE: u32 = u32::MAX;

/// One value.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// Where its key begins in the text, if it is a member.
    pub(super) key: u32,
    /// Where it begins in the text.
    pub(super) at: u32,
    /// A container's first child, or the target of a `$ref`.
    pub(super) link: u32,
    /// A container's children, or another value's bytes.
    pub(super) len: u32,
    /// One of [`types`].
    pub(super) kind: u8,
    /// In a schema: the number of the keyword whose value this is, or 0.
    pub(super) keyword: u8,
    /// In a schema: the types that a `type` names.
    pub(super) types: u8,
    /// It is a schema, and has been found as one.
    pub(super) is_schema: bool,
}

impl Node {
    #[inline]
    pub(super) fn of(cell: &Cell) -> Self {
        let [key, at, link, len, small] = load(cell);
        let [kind, keyword, types, is_schema] = small.to_ne_bytes();
        Self { key, at, link, len, kind, keyword, types, is_schema: is_schema != 0 }
    }

    pub(super) fn cell(self) -> Cell {
        let small = [self.kind, self.keyword, self.types, self.is_schema.into()];
        store([self.key, self.at, self.link, self.len, u32::from_ne_bytes(small)])
    }

    pub(super) fn is(self, types: u8) -> bool {
        self.kind & types != 0
    }

    pub(super) fn is_container(self) -> bool {
        self.is(types::ARRAY | types::OBJECT)
    }

    /// The numbers of its children.
    pub(super) fn children(self) -> core::ops::Range<u32> {
        if self.is_container() { self.link..self.link + self.len } else { 0..0 }
    }
}

/// A text and its index.
#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    pub(super) text: &'a str,
    pub(super) cells: &'a [Cell],
}

impl<'a> Tree<'a> {
    pub(super) fn root(&self) -> u32 {
        (self.cells.len() as u32).wrapping_sub(1)
    }

    #[inline]
    pub(super) fn node(&self, number: u32) -> Result<Node, Halt> {
        sure(self.cells.get(number as usize)).map(Node::of)
    }

    pub(super) fn child_cells(&self, node: Node) -> Result<&'a [Cell], Halt> {
        let children = node.children();
        sure(self.cells.get(children.start as usize..children.end as usize))
    }

    /// The text from this place on.
    #[inline]
    pub(super) fn from(&self, at: u32) -> Result<&'a str, Halt> {
        sure(self.text.get(at as usize..))
    }

    /// The text of a value that is no container.
    pub(super) fn raw(&self, node: Node) -> Result<&'a str, Halt> {
        sure(self.from(node.at)?.get(..node.len as usize))
    }

    pub(super) fn is_true(&self, node: Node) -> bool {
        self.text.as_bytes().get(node.at as usize) == Some(&b't')
    }

    /// The number of an object's member, whose key is the string that `key` begins with.
    pub(super) fn member(
        &self,
        object: Node,
        key: &str,
        budget: &Budget,
    ) -> Result<Option<u32>, Halt> {
        let mut compare = |cell: &Cell| order(self.from(Node::of(cell).key)?, key, budget);
        let found = search(self.child_cells(object)?, &mut compare)?;
        Ok(found.map(|position| object.link + position as u32))
    }
}

/// What indexing found.
pub(super) struct Indexed {
    /// The cells that were used, from the first on.
    pub(super) len: usize,
    /// A member whose key its object has twice.
    pub(super) repeated: Option<Node>,
}

/// At least as many cells as [`index`] needs for the text.
pub(super) fn cells_for(text: &str) -> usize {
    let (mut count, mut rest) = (1, text.as_bytes());
    while let Some(first) = rest.first() {
        count += usize::from(matches!(first, b',' | b'[' | b'{'));
        let len = if *first == b'"' { string_len(rest) } else { Some(1) };
        rest = len.and_then(|len| rest.get(len..)).unwrap_or_default();
    }
    count
}

/// Indexes one valid JSON value. Values wait in a stack at the end of the cells, and move to the
/// front when their container closes, so no cell is needed beside the one for each value.
pub(super) fn index(text: &str, cells: &mut [Cell]) -> Result<Indexed, Halt> {
    if text.len() >= NONE as usize / 2 {
        return Err(Halt::Full);
    }
    let most = cells.len().min(NONE as usize / 2);
    let mut indexer = Indexer { text, cells, done: 0, top: most, open: NONE, repeated: None };
    let (mut at, mut key, mut wants_key) = (0, NONE, false);
    while let Some(rest @ [first, ..]) = text.as_bytes().get(at..) {
        let word = || rest.iter().take_while(|byte| !b",]} \t\r\n".contains(byte)).count();
        let (kind, len) = match first {
            b'{' => (types::OBJECT, 1),
            b'[' => (types::ARRAY, 1),
            b'"' => (types::STRING, sure(string_len(rest))?),
            b'n' => (types::NULL, word()),
            b't' | b'f' => (types::BOOLEAN, word()),
            b'-' | b'0'..=b'9' => (types::NUMBER, word()),
            _ => (0, 1),
        };
        match first {
            b'}' | b']' => indexer.close()?,
            b',' => wants_key = indexer.waiting(indexer.open)?.is(types::OBJECT),
            b'"' if wants_key => (key, wants_key) = (at as u32, false),
            _ if kind == 0 => {}
            _ => {
                let (key, link) = (core::mem::replace(&mut key, NONE), indexer.open);
                let (at, len) = (at as u32, len as u32);
                indexer.add(Node {
                    key,
                    at,
                    link,
                    len,
                    kind,
                    keyword: 0,
                    types: 0,
                    is_schema: false,
                })?;
                wants_key = kind == types::OBJECT;
            }
        }
        at += len;
    }
    indexer.settle(1)?;
    Ok(Indexed { len: indexer.done, repeated: indexer.repeated })
}

struct Indexer<'a> {
    text: &'a str,
    cells: &'a mut [Cell],
    /// The cells at the front, which are final.
    done: usize,
    /// The stack's newest cell.
    top: usize,
    /// The innermost open container. While one is open, its `link` is the one around it.
    open: u32,
    repeated: Option<Node>,
}

impl Indexer<'_> {
    fn waiting(&self, number: u32) -> Result<Node, Halt> {
        sure(self.cells.get(number as usize)).map(Node::of)
    }

    fn add(&mut self, node: Node) -> Result<(), Halt> {
        if self.top <= self.done {
            return Err(Halt::Full);
        }
        self.top -= 1;
        *sure(self.cells.get_mut(self.top))? = node.cell();
        if node.is_container() {
            self.open = self.top as u32;
        }
        Ok(())
    }

    /// Moves the newest cells of the stack to the front, in the order of the text.
    fn settle(&mut self, count: usize) -> Result<(), Halt> {
        let mut newest = sure(self.cells.get_mut(self.top..self.top + count))?;
        while let [first, between @ .., last] = newest {
            core::mem::swap(first, last);
            newest = between;
        }
        for _ in 0..count {
            let cell = *sure(self.cells.get(self.top))?;
            *sure(self.cells.get_mut(self.done))? = cell;
            (self.done, self.top) = (self.done + 1, self.top + 1);
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Halt> {
        let (container, first) = (self.waiting(self.open)?, self.done);
        let count = self.open as usize - self.top;
        self.settle(count)?;
        if container.is(types::OBJECT) {
            let (tree, budget) = (Tree { text: self.text, cells: &[] }, Budget::unlimited());
            let key = |cell: &Cell| tree.from(Node::of(cell).key);
            let members = sure(self.cells.get_mut(first..self.done))?;
            let twin =
                find_twin(members, &mut |one, other| order(key(one)?, key(other)?, &budget))?;
            self.repeated = self.repeated.or(twin.as_ref().map(Node::of));
        }
        let closed = Node { link: first as u32, len: count as u32, ..container };
        *sure(self.cells.get_mut(self.top))? = closed.cell();
        self.open = container.link;
        Ok(())
    }
}
