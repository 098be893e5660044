//! Snapshots of items.

use super::*;

/// One snapshot of an item.
pub(super) struct Item {
    record: Record,
    keys: Group,
    kind: Kind,
    names: Names,
}

impl Item {
    pub(super) fn new(
        scratch: &Scratch<'_>,
        record: Record,
        event: Group,
        index: Option<u64>,
    ) -> Self {
        let keys = event.inside(record);
        let kind = kind_of(scratch, keys).unwrap_or(Kind::Opaque);
        Self { record, keys, kind, names: Names::of(scratch, index, keys) }
    }

    pub(super) fn add(&self, turn: &mut Turn<'_>) -> Result<(), Halt> {
        let is_this = |it: &Block| it.is_open() && (it.id_key | it.other_key == 0 || self.is(it));
        let found = self.names.find_named(turn.ledger, &turn.scratch, self.kind).filter(is_this);
        let mut block = self.describe(turn, found)?;
        if self.kind == Kind::ToolCall {
            turn.note_snapshot(&mut block, self.keys.get(&turn.scratch, Field::ARGUMENTS))?;
        }
        self.note(turn, &mut block)
    }

    /// Notes the item, less the content that its block holds.
    fn note(&self, turn: &mut Turn<'_>, block: &mut Block) -> Result<(), Halt> {
        if self.kind == Kind::Opaque {
            return turn.note_opaque(block, self.record, self.keys);
        }
        let has_content = block.is(Flags::HAS_CONTENT) || self.kind == Kind::ToolCall;
        let held = sole_place(block).filter(|_| has_content);
        turn.note_base(block, self.record, held.map_or(0, Field::bit))
    }

    pub(super) fn finish(&self, turn: &mut Turn<'_>) -> Result<(), Halt> {
        let found = self.names.find(turn, self.kind);
        let is_nameless = self.names.item_id | self.names.call_id == 0;
        match found {
            Some(block) if !block.is_open() && (is_nameless || self.is(&block)) => Ok(()),
            _ => self.close(turn, found.filter(|it| it.is_open() && !self.renames(turn, it))),
        }
    }

    /// Whether the ids are the block's. Two calls with one item id are still two.
    fn is(&self, block: &Block) -> bool {
        let call_id = self.names.call_id;
        self.names.fit_id(block) && (call_id == 0 || block.id_key == 0 || call_id == block.id_key)
    }

    fn has_arguments(&self, turn: &Turn<'_>) -> bool {
        self.keys.has(&turn.scratch, Field::ARGUMENTS)
    }

    /// Whether this is a call to another tool than the block's.
    fn renames(&self, turn: &Turn<'_>, block: &Block) -> bool {
        let name = self.keys.get(&turn.scratch, Field::NAME);
        self.kind == Kind::ToolCall && name.is_some_and(|name| turn.has_other_name(block, name))
    }

    fn close(&self, turn: &mut Turn<'_>, found: Option<Block>) -> Result<(), Halt> {
        let mut block = self.describe(turn, found)?;
        let places: &[Field] = match self.kind {
            Kind::Text | Kind::Reasoning => &[SUMMARY, Field::TEXT],
            Kind::ToolCall => &[Field::ARGUMENTS],
            Kind::Opaque => &[],
        };
        let takes_snapshot = !block.is(Flags::HAS_CONTENT);
        for &place in places {
            let (mut rest, mut is_later) = (self.keys, false);
            while let Some(value) = rest.next(&turn.scratch, place) {
                if takes_snapshot
                    && (self.kind == Kind::ToolCall || turn.scratch.is_string(value.raw))
                {
                    add_part(turn, &mut block, place, is_later)?;
                    turn.add(&mut block, value)?;
                }
                block.set(IN_SEVERAL, block.is(IN_SEVERAL) || is_later);
                is_later = true;
            }
        }
        self.note(turn, &mut block)?;
        let is_incomplete = self.keys.is(&turn.scratch, ITEM_STATUS, "incomplete");
        let progress = &mut turn.ledger.progress;
        progress.abandoned_call |= is_incomplete && self.kind == Kind::ToolCall;
        progress.needs_action |= block.is(RUN_BY_CLIENT);
        turn.close(&mut block)
    }

    /// Opens the item's block unless it is open, and takes in what the snapshot says of it.
    fn describe(&self, turn: &mut Turn<'_>, found: Option<Block>) -> Result<Block, Halt> {
        let (keys, name) = (self.keys, self.keys.get(&turn.scratch, Field::TYPE));
        let mut block = match found {
            Some(block) => block,
            None if self.kind != Kind::Opaque => turn.open(self.kind, self.names.index)?,
            None => turn.open_opaque(self.names.index, name.map(|name| name.raw))?,
        };
        if block.other_key == 0 {
            block.other_key = self.names.item_id;
        }
        let scratch = &turn.scratch;
        let runs = keys.look_up(scratch, Field::TYPE, CLIENT_RUN);
        let is_run_by_client = match runs {
            Some(Runs::WithoutContainer) => !keys.has(scratch, CONTAINER),
            Some(Runs::IfItSaysSo) => keys.is(scratch, EXECUTION, "client"),
            runs => runs.is_some(),
        };
        block.set(RUN_BY_CLIENT, is_run_by_client);
        turn.ledger.progress.needs_action |= runs == Some(Runs::Always);
        match self.kind {
            Kind::ToolCall => {
                let (id, name) =
                    (keys.with_key(scratch, Field::ID), keys.get(scratch, Field::NAME));
                turn.identify(&mut block, id, name)?;
            }
            // A message with no text is no reply.
            Kind::Text => {}
            Kind::Reasoning | Kind::Opaque => turn.start(&mut block)?,
        }
        turn.save(&block)?;
        Ok(block)
    }
}

/// The final snapshot counts only for what the events before it left out.
pub(super) fn read_output(turn: &mut Turn<'_>, event: Group) -> Result<(), Halt> {
    let (before, mut rest) = (turn.ledger.progress, event);
    while let Some(record) = rest.next(&turn.scratch, OUTPUT_ITEM) {
        let item = Item::new(&turn.scratch, record, event, None);
        if !before.streamed || (item.kind == Kind::ToolCall && !before.has_call) {
            item.close(turn, None)?;
            continue;
        }
        let is_wanting = |it: &Block| it.is_open() && !it.is(Flags::HAS_CONTENT);
        let found = item.names.find_named(turn.ledger, &turn.scratch, item.kind);
        if found.is_some_and(|it| is_wanting(&it)) && item.kind != Kind::Opaque {
            item.close(turn, found)?;
        } else if found.is_none() && item.kind == Kind::ToolCall && item.has_arguments(turn) {
            // Ids that change leave no way to tell whose arguments these are.
            let is_in_doubt = |it: &Block| it.is_bare_call() && !item.renames(turn, it);
            turn.ledger.progress.unfinished_call |= turn.find(is_in_doubt).is_some();
        }
    }
    Ok(())
}
