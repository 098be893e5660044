//! The tools that a request declared: their names, and as much of JSON Schema as their
//! parameters need.
//!
//! `request` finds the declarations and `record` stores them. A schema is indexed once (`tree`)
//! and annotated (`prepare`). A call's arguments are indexed the same way, and `walk` then
//! applies one tree to the other.

// The error holds its message, as there is no heap to put it on.
#![allow(clippy::result_large_err)]

mod assertion;
mod budget;
mod cells;
mod compare;
mod decimal;
mod error;
mod frame;
mod judge;
mod keyword;
#[cfg(feature = "markup")]
mod parameters;
mod pointer;
mod prepare;
mod record;
mod report;
mod request;
mod spelling;
mod tree;
mod unchecked;
mod walk;
mod words;

use core::fmt;

pub use error::ToolSetError;
pub(crate) use judge::room_for;
pub use unchecked::Unchecked;

use self::budget::{Halt, sure};
use self::record::{Record, Scope, records};
use self::spelling::characters;
use self::words::Words;
use crate::block::ToolCall;
use crate::failure::Code;

/// The tools that a request declared, copied into memory such as `[u8; N]` or `&mut [u8]`.
/// [`Verdict::against`](crate::Verdict::against) judges a call by them.
///
/// Judging does not change the set, so many streams and threads can share one.
#[derive(Clone)]
pub struct ToolSet<M> {
    memory: M,
    /// The bytes at the start of the memory that hold records.
    len: usize,
    /// Makes the memory larger, if it can.
    grow: Option<fn(&mut M) -> bool>,
}

#[cfg(feature = "alloc")]
impl ToolSet<alloc::vec::Vec<u8>> {
    /// An empty set on the heap, which grows up to 256 MiB.
    pub const fn growing() -> Self {
        fn double(memory: &mut alloc::vec::Vec<u8>) -> bool {
            let more = memory.len().max(4096);
            let grows = memory.len() + more <= 256 << 20 && memory.try_reserve_exact(more).is_ok();
            memory.resize(memory.len() + if grows { more } else { 0 }, 0);
            grows
        }
        Self { memory: alloc::vec::Vec::new(), len: 0, grow: Some(double) }
    }
}

impl<M> ToolSet<M> {
    /// An empty set, whose limit is the length of the memory.
    #[inline(always)]
    pub const fn new(memory: M) -> Self {
        Self { memory, len: 0, grow: None }
    }

    /// The memory that it was given.
    pub const fn memory(&self) -> &M {
        &self.memory
    }

    /// Whether it declares no tool, so that every call is rejected.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets all tools.
    pub fn reset(&mut self) {
        self.len = 0;
    }
}

impl<M: AsMut<[u8]>> ToolSet<M> {
    /// Adds the tools of a whole request, of its `tools` or of one tool, in any dialect's
    /// spelling. A list may also hold bare names. Of two schemas for one tool, the later counts.
    ///
    /// # Errors
    ///
    /// If the JSON or a schema is malformed, or the memory is full. Nothing is added then.
    pub fn add(&mut self, json: &str) -> Result<(), ToolSetError> {
        self.append(&|free, words| {
            let mut len = 0;
            request::read(json, words, &mut |tool, words| {
                let [mut namespace, mut name] =
                    [tool.namespace, tool.name].map(|raw| characters(raw).utf8());
                let schema = tool.schema.map(|schema| (schema, tool.gemini));
                let free = sure(free.get_mut(len..))?;
                len += record::write(free, [&mut namespace, &mut name], tool.scope, schema, words)?;
                Ok(())
            })?;
            Ok(len)
        })
    }

    /// Adds a tool that takes any arguments, unless the set has a schema for it.
    ///
    /// # Errors
    ///
    /// If the memory is full.
    pub fn add_name(&mut self, namespace: Option<&str>, name: &str) -> Result<(), ToolSetError> {
        let namespace = namespace.unwrap_or("");
        self.append(&|free, words| {
            record::write(
                free,
                [&mut namespace.bytes(), &mut name.bytes()],
                Scope::Tool,
                None,
                words,
            )
        })
    }

    /// Becomes a copy of `other`, to go on in larger memory.
    ///
    /// # Errors
    ///
    /// If this memory is too small for what `other` holds. Nothing has changed then.
    pub fn resume_from<N: AsRef<[u8]>>(&mut self, other: &ToolSet<N>) -> Result<(), ToolSetError> {
        let (from, before) = (other.used(), core::mem::take(&mut self.len));
        let copied = self.append(&|free, _| {
            let to = free.get_mut(..from.len()).ok_or(Halt::Full)?;
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
            Ok(from.len())
        });
        copied.inspect_err(|_| self.len = before)
    }

    /// `write` fills the start of the free memory, and gives the length of that.
    #[inline(always)]
    fn append(&mut self, write: &Fill<'_>) -> Result<(), ToolSetError> {
        ToolSetError::catch(|words| {
            loop {
                match write(sure(self.memory.as_mut().get_mut(self.len..))?, words) {
                    Err(Halt::Full) if self.grow.is_some_and(|grow| grow(&mut self.memory)) => {}
                    written => return written.map(|len| self.len += len),
                }
            }
        })
    }
}

type Fill<'a> = dyn Fn(&mut [u8], &mut Words<'_>) -> Result<usize, Halt> + 'a;

impl<M: AsRef<[u8]>> ToolSet<M> {
    /// The keywords in its schemas that assert something which is not checked.
    pub fn unchecked(&self) -> impl Iterator<Item = Unchecked<'_>> {
        records(self.used()).flat_map(Unchecked::all_of)
    }

    /// Whether the call's namespace and name are those of a tool in the set.
    pub fn declares(&self, call: &ToolCall<'_>) -> bool {
        find(self.used(), call).is_some()
    }

    /// Shows the types that each parameter may have. `bug` is the error for a broken invariant.
    #[cfg(feature = "markup")]
    pub(crate) fn each_parameter<E: Copy>(
        &self,
        visit: &mut parameters::Visit<'_, E>,
        bug: E,
    ) -> Result<(), E> {
        parameters::each(self.used(), visit, bug)
    }

    /// Gives the code of a rejection, and writes its reason.
    pub(crate) fn judge(
        &self,
        call: &ToolCall<'_>,
        room: &mut [u8],
        reason: &mut dyn fmt::Write,
    ) -> Result<(), Code<'static>> {
        let mut words = Words::new(reason);
        let Some(record) = find(self.used(), call) else {
            words.say("unknown tool ").tool(call.namespace.unwrap_or(""), call.name);
            return Err(Code::UNKNOWN_TOOL);
        };
        judge::judge(record.schema(), call.arguments, room, words)
    }

    /// If the memory has shrunk, the set is empty, and so rejects every call.
    fn used(&self) -> &[u8] {
        sure(self.memory.as_ref().get(..self.len)).unwrap_or_default()
    }
}

impl<M: AsRef<[u8]>> fmt::Debug for ToolSet<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(records(self.used()).flat_map(|tool| record::text(tool.name)))
            .finish()
    }
}

fn find<'a>(used: &'a [u8], call: &ToolCall<'_>) -> Option<Record<'a>> {
    let (name, mut namespace) = (call.name.as_bytes(), call.namespace.unwrap_or("").as_bytes());
    // Responses puts a function that it loaded late in a namespace of that function's own name.
    if namespace == name && !records(used).any(|record| record.namespace == namespace) {
        namespace = b"";
    }
    let (mut tool, mut toolset) = (None::<Record<'a>>, None);
    for record in records(used).filter(|record| record.namespace == namespace) {
        if record.is(Scope::AllMembers) {
            toolset = Some(record);
        } else if record.name == name && record.is(Scope::Disabled) {
            toolset = None;
        } else if record.name == name && (record.has_schema() || tool.is_none()) {
            tool = Some(record);
        }
    }
    tool.or(toolset)
}

#[cfg(test)]
mod tests {
    /// Filling so much through `add` would take many seconds.
    #[test]
    #[cfg(feature = "alloc")]
    fn a_set_on_the_heap_grows_no_further_than_its_limit() {
        let len = 256 << 20;
        let mut tools =
            super::ToolSet { memory: alloc::vec![0; len], len, ..super::ToolSet::growing() };
        assert!(tools.add_name(None, "f").unwrap_err().is_full());
        assert_eq!(tools.memory().len(), len);
    }
}
