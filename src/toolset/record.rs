//! A set's memory: one record after another, each a cell of lengths, a namespace, a name, and a
//! schema's text and index.

use super::budget::{Halt, sure};
use super::cells::{CELL_LEN, load, store};
use super::prepare::{Flaw, prepare};
use super::tree::{Tree, index};
use super::words::Words;

/// What a record declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Tool,
    /// Every name in the namespace.
    AllMembers,
    /// That this name is not among those.
    Disabled,
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub(super) namespace: &'a [u8],
    pub(super) name: &'a [u8],
    scope: u32,
    text: &'a [u8],
    index: &'a [u8],
}

impl<'a> Record<'a> {
    pub(super) fn is(&self, scope: Scope) -> bool {
        self.scope == scope as u32
    }

    pub(super) fn has_schema(&self) -> bool {
        !self.text.is_empty()
    }

    pub(super) fn schema(&self) -> Result<Option<Tree<'a>>, Halt> {
        let tree = Tree { text: text(self.text)?, cells: self.index.as_chunks().0 };
        Ok(self.has_schema().then_some(tree))
    }
}

pub(super) fn text(bytes: &[u8]) -> Result<&str, Halt> {
    sure(core::str::from_utf8(bytes).ok())
}

pub(super) fn records(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> + Clone {
    core::iter::from_fn(move || {
        let (header, mut rest) = bytes.split_first_chunk()?;
        let [scope, namespace, name, text, index] = load(header);
        let mut take = |len: u32| rest.split_off(..len as usize);
        let (namespace, name, text, index) =
            (take(namespace)?, take(name)?, take(text)?, take(index)?);
        bytes = rest;
        Some(Record { namespace, name, scope, text, index })
    })
}

/// Writes a record at the start of `free`, and gives its length. The rest serves as scratch.
/// A schema comes with whether it is in Gemini's own form.
pub(super) fn write(
    free: &mut [u8],
    [namespace, name]: [&mut dyn Iterator<Item = u8>; 2],
    scope: Scope,
    schema: Option<(&str, bool)>,
    words: &mut Words<'_>,
) -> Result<usize, Halt> {
    // Lengths are stored in 32 bits.
    let free = free.chunks_mut(i32::MAX as usize).next().unwrap_or_default();
    let (header, mut rest) = free.split_first_chunk_mut().ok_or(Halt::Full)?;
    let (namespace, name) = (put(&mut rest, namespace)?, put(&mut rest, name)?);
    let (mut text_len, mut index_len) = (0, 0);
    if let Some((schema, gemini)) = schema {
        text_len = put(&mut rest, &mut schema.bytes())?.len();
        let (cells, _) = rest.as_chunks_mut();
        let indexed = index(schema, cells)?;
        let (cells, spare) = sure(cells.split_at_mut_checked(indexed.len))?;
        let prepared = match indexed.repeated {
            Some(member) => Err(Flaw::Malformed(member, "a key is given twice")),
            None => prepare(schema, cells, spare, gemini),
        };
        let (namespace, name, tree) = (text(namespace)?, text(name)?, Tree { text: schema, cells });
        prepared.map_err(|flaw| match flaw {
            Flaw::Halted(halt) => halt,
            Flaw::Malformed(node, complaint) => {
                words.say("tool ").tool(namespace, name).say(": ").say(complaint).say(" at ");
                // It is an error already.
                let _ = words.pointer(&tree, node);
                Halt::Malformed
            }
        })?;
        index_len = indexed.len * CELL_LEN;
    }
    let lengths = [scope as usize, namespace.len(), name.len(), text_len, index_len];
    *header = store(lengths.map(|len| len as u32));
    Ok(CELL_LEN + namespace.len() + name.len() + text_len + index_len)
}

/// Fills the start of `free`, and splits that off.
fn put<'a>(free: &mut &'a mut [u8], bytes: &mut dyn Iterator<Item = u8>) -> Result<&'a [u8], Halt> {
    let mut len = 0;
    for byte in bytes {
        *free.get_mut(len).ok_or(Halt::Full)? = byte;
        len += 1;
    }
    Ok(sure(free.split_off_mut(..len))?)
}
