//! What becomes of each block on its way from the reply's dialect to the turn's.

use core::ops::Range;

use super::error::TurnError;
use super::reply::{Ending, Reply, Standing, Walk, range_in};
use super::unseal::unseal;
use crate::block::{Block, ToolCall};
use crate::chunk::Index;
use crate::encode::id::CallId;
use crate::encode::loss::Loss;
use crate::json::member;
use crate::storage::Buffer;
use crate::text::{Numbered, is_blank};
use crate::wire::dialect::Format;
use crate::wire::event::ArgumentsPrint;
use crate::wire::turn::{Entries, Item, Spelling, given, says};

/// What the replay state says of the whole reply.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    dialect: Option<Format>,
    entries: Range<usize>,
    note: Range<usize>,
    /// Of the reply's id, so that the ids made up for two replies differ.
    salt: u32,
}

impl Origin {
    pub(super) fn of(reply: &Reply<'_>, target: &Spelling) -> Self {
        let response = member(reply.replay, "response").unwrap_or("");
        let dialect = dialect_of(response);
        let find = |object, key| {
            let value = member(object, key).filter(|_| dialect.is_some());
            range_in(reply.replay.as_bytes(), value.unwrap_or(""))
        };
        Self {
            dialect,
            entries: find(reply.replay, "blocks"),
            note: find(response, target.note),
            salt: salt(given(response, "id").unwrap_or(response)),
        }
    }
}

/// The dialect of a replay state's `response`, if one of our decoders wrote that.
pub(crate) fn dialect_of(response: &str) -> Option<Format> {
    let mut dialects = Format::ALL.iter().copied().filter(|format| format.has_turn());
    let dialect = dialects.find(|format| says(response, "dialect", format.as_str()));
    dialect.filter(|_| says(response, "kind", "chunkfold"))
}

/// An entry of the turn's dialect that came in an envelope.
#[derive(Clone, Debug)]
pub(super) struct Opened {
    /// Where it lies in the workspace.
    pub(super) entry: Range<usize>,
    /// Whether it takes the text of the block before.
    pub(super) takes_text: bool,
}

pub(super) struct Crossing<'a> {
    pub(super) reply: &'a Reply<'a>,
    pub(super) origin: &'a Origin,
    pub(super) to: Format,
    pub(super) target: &'static Spelling,
}

impl<'a> Crossing<'a> {
    pub(super) fn start(&self) -> Walk {
        Walk::start(self.reply, &self.origin.entries)
    }

    pub(super) fn is_own(&self) -> bool {
        self.origin.dialect.map(Format::content) == Some(self.to.content())
    }

    /// How to read the reply's entries, if they are another dialect's.
    pub(super) fn foreign(&self) -> Option<&'static Entries> {
        self.source().filter(|_| !self.is_own())
    }

    fn source(&self) -> Option<&'static Entries> {
        Some(&self.origin.dialect?.turn()?.entries)
    }

    /// Opens the envelope that belongs to this block. A call's is on the reasoning before it.
    pub(super) fn open(
        &self,
        walk: &Walk,
        workspace: &mut dyn Buffer,
        start: usize,
    ) -> Result<Option<Opened>, TurnError> {
        let Some(source) = self.foreign() else { return Ok(None) };
        let signature = |entry| (source.signature)(self.reply.cut(entry));
        let before = self.reply.block(walk.position.wrapping_sub(1));
        let follows_reasoning = matches!(before, Some(Block::Reasoning(_)));
        let (carrier, is_call, takes_text) = match self.reply.block(walk.position) {
            Some(Block::ToolCall(_)) if follows_reasoning => (&walk.previous, true, false),
            Some(Block::Reasoning(text)) => {
                let is_apart = source.signs_apart && text.is_empty() && follows_reasoning;
                (&walk.entry, false, is_apart && signature(&walk.previous).is_none())
            }
            _ => return Ok(None),
        };
        let Some(signature) = signature(carrier) else { return Ok(None) };
        let opened = unseal(signature, self.to.content(), workspace, start)?;
        let opened = opened.map(|entry| Opened { entry, takes_text });
        Ok(opened.filter(|opened| {
            let entry = core::str::from_utf8(self.entry(walk, Some(opened), workspace.bytes()));
            entry.is_ok_and(|entry| (self.target.entries.is_call)(entry) == is_call)
        }))
    }

    /// The block's entry in the turn's dialect, or nothing. It takes constant time.
    pub(super) fn entry<'b>(
        &self,
        walk: &Walk,
        opened: Option<&Opened>,
        workspace: &'b [u8],
    ) -> &'b [u8]
    where
        'a: 'b,
    {
        match opened {
            Some(opened) => workspace.get(opened.entry.clone()).unwrap_or_default(),
            None if self.is_own() => self.reply.cut(&walk.entry).as_bytes(),
            None => &[],
        }
    }

    /// The block whose content the item has.
    pub(super) fn content(&self, walk: &Walk, opened: Option<&Opened>) -> Option<Block<'a>> {
        let takes_text = opened.is_some_and(|opened| opened.takes_text);
        self.reply.block(walk.position.wrapping_sub(takes_text.into()))
    }

    /// The block as an item, or else what is lost with it. `id` is room for a new id.
    pub(super) fn item<'b>(
        &self,
        walk: &Walk,
        opened: Option<&Opened>,
        workspace: &'b [u8],
        id: &'b mut Option<CallId>,
    ) -> Result<Item<'b>, Option<Loss>>
    where
        'a: 'b,
    {
        let entry = core::str::from_utf8(self.entry(walk, opened, workspace)).or(Err(None))?;
        let absent =
            if self.reply.blocks.is_withdrawn(walk.position) { Loss::Call } else { Loss::Opaque };
        let mut item = Item {
            block: self.content(walk, opened).ok_or(absent)?,
            entry: if entry == "null" { "" } else { entry },
            lent_signature: None,
            note: if self.is_own() { self.reply.cut(&self.origin.note) } else { "" },
            is_own: self.is_own(),
            has_id: true,
            is_first_call: false,
            is_first_in_section: false,
            is_silent: false,
            is_truncated: self.reply.ending == Ending::Truncated,
            is_last: walk.position + 1 == self.reply.len,
        };
        let is_interrupted = self.reply.ending == Ending::Interrupted;
        let (is_fit, loss) = match item.block {
            Block::Text(text) if is_interrupted && is_blank(text) => return Err(None),
            Block::Text("") if (self.target.entries.signature)(entry).is_none() => {
                return Err(None);
            }
            Block::Reasoning("") if item.entry.is_empty() => return Err(None),
            Block::Text(_) => (true, Loss::BlankText),
            Block::Reasoning(_) => (item.is_own || opened.is_some(), Loss::Reasoning),
            Block::Opaque(opaque) => {
                (item.is_own && opaque.block_type().as_str() != "unknown", Loss::Opaque)
            }
            Block::ToolCall(call) => {
                (self.fit_call(walk, call, &mut item, id).is_some(), Loss::Call)
            }
        };
        if is_fit && (self.target.admits)(&item) { Ok(item) } else { Err(Some(loss)) }
    }

    fn fit_call<'b>(
        &self,
        walk: &Walk,
        mut call: ToolCall<'b>,
        item: &mut Item<'b>,
        id: &'b mut Option<CallId>,
    ) -> Option<()>
    where
        'a: 'b,
    {
        let (index, _) = self.reply.blocks.get(walk.position)?;
        match self.reply.blocks.standing(walk.position) {
            Standing::Dropped => return None,
            Standing::Sound if !call.arguments.is_empty() => {}
            _ => call.arguments = "{}",
        }
        let entry = self.reply.cut(&walk.entry);
        item.has_id = !is_stand_in(call.id, index)
            || self.source().is_some_and(|source| (source.has_id)(entry));
        *id = match item.has_id {
            true => self.translate_id(call.id),
            false => Some(CallId::hashed(&(self.origin.salt, index, call.name, call.arguments))),
        };
        call.id = id.as_ref().map_or(call.id, CallId::as_str);
        let keeps_namespace = self.target.has_namespaces && self.foreign().is_none();
        call.namespace = call.namespace.filter(|_| keeps_namespace);
        let lender = self.foreign().filter(|source| source.call_signer == Some(self.to.as_str()));
        item.lent_signature = lender.and_then(|source| (source.signature)(entry));
        item.block = Block::ToolCall(call);
        Some(())
    }

    fn translate_id(&self, id: &str) -> Option<CallId> {
        (!self.is_own()).then_some(())?;
        let fit = |id: &str| CallId::fit(id, self.target.ids);
        CallId::restore(id).filter(|restored| fit(restored.as_str()).is_none()).or_else(|| fit(id))
    }
}

/// Whether the id is none, or the one that the assembler gives every reply's call of this index.
fn is_stand_in(id: &str, index: Index) -> bool {
    id.is_empty() || id == Numbered::call_id(index.unsigned_abs()).as_str()
}

/// It is the same however the JSON was spaced or escaped on its way through storage.
fn salt(json: &str) -> u32 {
    let mut print = ArgumentsPrint::START;
    print.feed(json.as_bytes());
    print.finish()
}
