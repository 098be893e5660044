//! Listens to the scanner, and writes the records.

use super::key::SplitKey;
use super::place::{
    BYTES, Frame, Gathering, Kept, Leaf, NO_ROW, Need, Place, Plan, RECORDS, Sight, record_count,
};
use crate::classify::Role;
use crate::invariant::{Bug, OrBug, bug};
use crate::json::{Number, Sink};
use crate::keep::Keep;
use crate::wire::event::print::{Fold, Key};
use crate::wire::event::record::{Record, Stored, Tag};
use crate::wire::event::table::{Capture as How, ERROR_BODY, Found, MOST_DEPTH, Row, Table};
use crate::wire::event::view::Event;
use crate::wire::scratch::{Scratch, Span};

/// The most bytes that one character of a string takes.
const ESCAPED: u32 = 6;
const PRESENCE_BYTES: u32 = Record::PRESENCE_BYTES;
const WORD_BYTES: u32 = 48 * ESCAPED;
const NAME_BYTES: u32 = 4097 * ESCAPED;
/// How much of an error is captured: the values, and the bytes of each.
const EVIDENCE_COUNT: u8 = 32;
const EVIDENCE_BYTES: u32 = 4096;
const METER_MESSAGE_BYTES: u32 = 288;
const METER_EVIDENCE_BYTES: u32 = 80;
/// A meter reads a list's elements early once the event has this many records.
const SPILL_RECORDS: u32 = 8;

/// Listens to the scanner for the length of one piece.
pub(super) struct Capture<'a, 'b> {
    place: &'a mut Place,
    scratch: &'a mut Scratch<'b>,
    plan: &'a Plan<'a>,
    piece: &'a [u8],
    /// The row of each frame.
    path: [&'static Row; MOST_DEPTH],
    key_from: usize,
    /// The bytes before this place have been captured or passed over.
    copied: usize,
    /// The scanner takes no error from its listener, so the first waits here.
    broken: Result<(), Bug>,
}

impl<'a, 'b> Capture<'a, 'b> {
    #[inline]
    pub(super) fn resume(
        place: &'a mut Place,
        scratch: &'a mut Scratch<'b>,
        plan: &'a Plan<'a>,
        piece: &'a [u8],
        from: usize,
    ) -> Result<Self, Bug> {
        let (mut path, mut table) = ([plan.root; MOST_DEPTH], plan.root.table().or_bug()?);
        for (frame, row) in place.frames.iter().zip(&mut path).take(place.depth.into()).skip(1) {
            *row = table.row(frame.row).or_bug()?;
            table = if frame.is_list { table } else { row.table().or_bug()? };
        }
        Ok(Self { place, scratch, plan, piece, path, key_from: from, copied: from, broken: Ok(()) })
    }

    #[inline]
    pub(super) fn suspend(&mut self, at: usize) -> Result<(), Bug> {
        if let Gathering::Key(key) = &mut self.place.gathering {
            key.extend(self.piece.get(self.key_from..at).or_bug()?);
        }
        self.broken.and(self.flush(at))
    }

    fn is_meter(&self) -> bool {
        self.plan.keep == Keep::NOTHING
    }

    /// The room for more of the event. Only a meter can run out, and it then captures less.
    fn room(&self) -> u32 {
        let taken = self.scratch.len(RECORDS) + self.scratch.len(BYTES);
        if self.is_meter() { self.plan.meter_bytes.saturating_sub(taken) } else { u32::MAX }
    }

    /// The table of the innermost object.
    fn table(&self) -> Option<&'static Table> {
        let depth = usize::from(self.place.depth) - usize::from(self.place.innermost()?.is_list);
        self.path.get(depth.checked_sub(1)?)?.table()
    }

    /// Captures the bytes up to `to` that belong to an open leaf or a whole container.
    #[inline]
    fn flush(&mut self, to: usize) -> Result<(), Bug> {
        let from = core::mem::replace(&mut self.copied, to);
        if self.place.wholes > 0 || self.place.leaf.is_some() {
            self.capture(from, to)
        } else {
            Ok(())
        }
    }

    fn capture(&mut self, from: usize, to: usize) -> Result<(), Bug> {
        let (mut bytes, room) = (self.piece.get(from..to).or_bug()?, self.room());
        if let Some(leaf) = &mut self.place.leaf {
            if let Gathering::Print(fold) = &mut self.place.gathering {
                fold.feed(bytes);
            }
            let fits = leaf.room.min(room) as usize;
            leaf.is_cut |= fits < bytes.len();
            bytes = bytes.get(..fits).unwrap_or(bytes);
            leaf.room -= bytes.len() as u32;
        }
        // The piece was cut to fit.
        self.scratch.push(BYTES, bytes).map_err(|_| bug())
    }

    /// Adds a record, and says whether there was room for it.
    fn add(&mut self, row: &Row, first: u8, flags: u8, inside: u32) -> Result<bool, Bug> {
        // The last of a meter's room is for what ends the reply.
        let spared =
            if matches!(row.tag, Tag::ERROR | Tag::REASON) { 0 } else { 2 * Record::BYTES };
        if self.room() < Record::BYTES + PRESENCE_BYTES + spared {
            return Ok(false);
        }
        let record = Record { inside, ..row.record(first, flags, self.scratch.len(BYTES), 0) };
        self.scratch.push(RECORDS, &record.store()).map_err(|_| bug())?;
        Ok(true)
    }

    fn stored(&mut self, position: u32) -> Result<&mut Stored, Bug> {
        let span = Span::new(RECORDS, position * Record::BYTES, Record::BYTES);
        self.scratch.get_mut(span)?.first_chunk_mut().or_bug()
    }

    /// The innermost recorded object among the first frames, and its depth.
    fn object(&self, frames: u8) -> Option<(u8, Frame)> {
        let open = (1..=frames).zip(self.place.frames.iter().copied());
        open.filter(|(_, frame)| frame.kept != Kept::Nothing && !frame.is_list)
            .fold(None, |_, it| Some(it))
    }

    /// What is needed of a value that lies inside this many frames. Its own values begin at `own`.
    fn need(&self, row: &Row, frames: u8, own: u32) -> Result<Need, Bug> {
        let mut need = Need::AsListed;
        if self.place.is_first_choice == Some(false) {
            return Ok(Need::For(Keep::NOTHING));
        }
        if row.question != 0 {
            let (records, bytes) =
                (self.scratch.lane(RECORDS)?.as_chunks().0, self.scratch.lane(BYTES)?);
            let event = Event {
                records,
                bytes,
                literals: &[],
                dropped_tags: 0,
                is_bare: false,
                frame_type: None,
            };
            let around = self.object(frames).map_or(0, |(_, frame)| frame.first + 1);
            need =
                (self.plan.need)(self.scratch, &Sight { event: &event, own, around }, row.question);
        }
        Ok(if need == Need::AsListed { Need::For(row.keep) } else { need })
    }

    fn is_kept(&self, need: Need) -> bool {
        matches!(need, Need::For(keep) if self.plan.keep.any_of(keep))
    }

    /// Captures less of the innermost object, if what it holds has shown that less is needed.
    fn reconsider(&mut self) -> Result<(), Bug> {
        let Some((depth, frame)) = self.object(self.place.depth) else { return Ok(()) };
        let row = *self.path.get(usize::from(depth - 1)).or_bug()?;
        let need = self.need(row, depth - 1, frame.first + 1)?;
        if need == Need::Nothing {
            self.place.unwanted = depth;
        }
        if !self.is_kept(need) {
            self.place
                .frames
                .iter_mut()
                .for_each(|frame| frame.kept = frame.kept.min(Kept::Record));
            self.place.wholes = 0;
        }
        Ok(())
    }

    #[inline(never)]
    fn begin_value(&mut self, at: usize, first: u8) -> Result<(), Bug> {
        let list = self.place.innermost().copied().filter(|frame| frame.is_list);
        let found = match self.table() {
            None if first == b'{' => Some((0, self.plan.root)),
            None => (first == b'"').then_some((NO_ROW, &ERROR_BODY)),
            Some(table) => {
                let position = list.map_or(self.place.row, |list| list.row);
                table.taker((position, table.row(position).or_bug()?), first, list.is_some())
            }
        };
        let Some(found @ (_, row)) = found else { return Ok(()) };
        self.flush(at)?;
        match first {
            b'[' if row.has(Row::EACH) && list.is_none() => {
                self.open(found, first, row.has(Row::APART) && self.place.wholes > 0, true)
            }
            b'{' if row.table().is_some() => {
                let need = self.need(row, self.place.depth, u32::MAX)?;
                let is_recorded = row.capture == How::Object || row.tag == Tag::ERROR;
                let is_whole = self.is_kept(need) || self.place.wholes > 0;
                if need == Need::Nothing {
                    Ok(())
                } else {
                    self.open(found, first, is_recorded, is_whole)
                }
            }
            _ => self.begin_leaf(found, first),
        }
    }

    fn begin_leaf(&mut self, (position, row): Found, first: u8) -> Result<(), Bug> {
        let in_whole = self.place.wholes > 0;
        let is_absent = row.is_absent(first, 0);
        if is_absent && !(in_whole && row.has(Row::APART)) {
            return Ok(());
        }
        let need = self.need(row, self.place.depth, u32::MAX)?;
        let is_name = matches!(row.capture, How::Name | How::Identity);
        let room = match row.capture {
            _ if matches!(need, Need::Nothing | Need::Print) => PRESENCE_BYTES,
            _ if in_whole => u32::MAX,
            How::Word => WORD_BYTES,
            How::Evidence => self.room_for_evidence(row.tag),
            _ if is_name && first != b'"' => Key::NUMBER_BYTES as u32,
            How::Identity => self.plan.identity_bytes.max(PRESENCE_BYTES),
            _ if !self.is_kept(need) => PRESENCE_BYTES,
            How::Name => NAME_BYTES,
            _ => u32::MAX,
        };
        // Until it ends, it looks absent, so that a dialect does not decide by half of it.
        let flags = if first == b'{' && !is_absent { Record::CUT } else { Record::ABSENT };
        if room == 0 || !self.add(row, first, flags, 0)? {
            return Ok(());
        }
        if need == Need::Print || (is_name && first == b'"') {
            self.place.gathering =
                Gathering::Print(if is_name { Fold::NAME } else { Fold::ARGUMENTS });
        }
        let mut leaf = Leaf { room, row: position, is_cut: false };
        if row.has(Row::STEERS) && first == b'{' {
            self.reconsider()?;
            leaf.room = if self.place.wholes > 0 { room } else { PRESENCE_BYTES };
        }
        self.place.leaf = Some(leaf);
        Ok(())
    }

    #[cold]
    fn room_for_evidence(&mut self, tag: Tag) -> u32 {
        self.place.evidence = self.place.evidence.saturating_add(1);
        let is_message = tag.role() == Some(Role::Message) && !self.place.has_message;
        self.place.has_message |= is_message;
        match self.is_meter() {
            _ if self.place.evidence > EVIDENCE_COUNT && tag != Tag::ERROR => 0,
            false => EVIDENCE_BYTES,
            true if is_message => METER_MESSAGE_BYTES,
            true => METER_EVIDENCE_BYTES,
        }
    }

    #[inline(never)]
    fn end_leaf(&mut self, at: usize) -> Result<(), Bug> {
        self.flush(at)?;
        let leaf = self.place.leaf.take().or_bug()?;
        let print = match &self.place.gathering {
            Gathering::Print(fold) if leaf.is_cut => Some(fold.finish()),
            _ => None,
        };
        self.place.gathering = Gathering::Nothing;
        let row = self.table().map_or(Some(&ERROR_BODY), |table| table.row(leaf.row)).or_bug()?;
        let (position, in_whole) = (record_count(self.scratch) - 1, self.place.wholes > 0);
        let mut record = Record::load(self.stored(position)?);
        let captured = self.scratch.since(BYTES, record.start);
        let is_absent =
            row.is_absent(record.first, if leaf.is_cut { 0 } else { captured.len as usize });
        // That more of the same was skipped tells nothing new.
        let bit = u32::from(row.capture == How::Content) << (row.field % 32);
        let is_skipped = leaf.is_cut && print.is_none() && !is_absent;
        let is_echo = is_skipped && self.place.skipped & bit != 0 && row.has(Row::MANY);
        self.place.skipped =
            if is_skipped { self.place.skipped | bit } else { self.place.skipped & !bit };
        if (is_absent && !(in_whole && row.has(Row::APART))) || (is_echo && !in_whole) {
            self.scratch.truncate(RECORDS, position * Record::BYTES);
            self.scratch.truncate(BYTES, if in_whole { u32::MAX } else { record.start });
            return Ok(());
        }
        record = row.record(
            record.first,
            if is_absent { Record::ABSENT } else { 0 },
            record.start,
            captured.len,
        );
        if let Some(print) = print {
            // A whole object keeps the first bytes, which mark the member's place.
            self.scratch.truncate(BYTES, if in_whole { u32::MAX } else { record.start });
            (record.flags, record.len) = (record.flags | Record::FOLDED, print);
        } else if leaf.is_cut {
            record.flags |= Record::CUT;
        }
        *self.stored(position)? = record.store();
        if row.tag == Tag::CHOICE {
            let index = Number::read(self.scratch.get(captured)?);
            self.place.is_first_choice = Some(index.is_none_or(|index| index.whole == 0));
        }
        if row.has(Row::STEERS) && !is_absent { self.reconsider() } else { Ok(()) }
    }

    fn open(
        &mut self,
        (position, row): Found,
        first: u8,
        is_recorded: bool,
        is_whole: bool,
    ) -> Result<(), Bug> {
        let (depth, is_list) = (usize::from(self.place.depth), first == b'[');
        // Only an error's own nesting can go deeper than a schema.
        if depth >= MOST_DEPTH {
            return Ok(());
        }
        let kept = if is_whole { Kept::Whole } else { Kept::Record };
        let frame = Frame {
            first: record_count(self.scratch),
            row: position,
            is_list,
            kept: if is_recorded { kept } else { Kept::Nothing },
        };
        let (flags, inside) = if is_list { (Record::ABSENT, 0) } else { (0, u32::MAX) };
        if is_recorded && !self.add(row, first, flags | Record::CUT | Record::ENTERED, inside)? {
            return Ok(());
        }
        *self.place.frames.get_mut(depth).or_bug()? = frame;
        *self.path.get_mut(depth).or_bug()? = row;
        self.place.depth += 1;
        self.place.wholes += u8::from(frame.kept == Kept::Whole);
        self.place.skipped &= u32::from(is_recorded).wrapping_sub(1);
        Ok(())
    }

    #[inline(never)]
    fn close(&mut self, at: usize) -> Result<(), Bug> {
        let (frame, count) = (*self.place.innermost().or_bug()?, record_count(self.scratch));
        if frame.kept != Kept::Nothing {
            self.flush(at)?;
            let mut record = Record::load(self.stored(frame.first)?);
            record.len = self.scratch.len(BYTES) - record.start;
            record.inside = if frame.is_list { 0 } else { count - frame.first - 1 };
            record.flags &= if frame.kept == Kept::Whole { !Record::CUT } else { u8::MAX };
            *self.stored(frame.first)? = record.store();
            self.place.wholes -= u8::from(frame.kept == Kept::Whole);
            self.place.skipped = 0;
        }
        let is_unwanted = self.place.unwanted == self.place.depth;
        self.place.depth -= 1;
        let row = *self.path.get(usize::from(self.place.depth)).or_bug()?;
        if frame.is_list {
            return Ok(());
        }
        if row.has(Row::CHOICE) {
            // A choice with no index is the one to decode if none came before it.
            let had_choice = core::mem::replace(&mut self.place.had_choice, true);
            if !self.place.is_first_choice.take().unwrap_or(!had_choice) {
                self.place.dropped_tags |= drop_records(self.scratch, frame.first)?;
            }
        } else if is_unwanted {
            drop_records(self.scratch, frame.first)?;
            self.place.unwanted = 0;
        } else if self.is_meter() && row.has(Row::SPILLS) && count >= SPILL_RECORDS {
            let in_list = self.place.innermost().is_some_and(|outer| outer.is_list);
            if in_list && self.place.is_first_choice == Some(false) {
                self.place.dropped_tags |= drop_records(self.scratch, frame.first)?;
            } else {
                self.place.spills = in_list;
            }
        }
        Ok(())
    }

    fn note(&mut self, result: Result<(), Bug>) {
        self.broken = self.broken.and(result);
    }
}

/// Drops the records from a position on, and gives their tags.
pub(super) fn drop_records(scratch: &mut Scratch<'_>, first: u32) -> Result<u32, Bug> {
    let (dropped, _) = scratch.get(scratch.since(RECORDS, first * Record::BYTES))?.as_chunks();
    let tags = dropped.iter().fold(0, |tags, stored| tags | Record::load(stored).tag.bit());
    let start = dropped.first().map_or(u32::MAX, |stored| Record::load(stored).start);
    scratch.truncate(BYTES, start);
    scratch.truncate(RECORDS, first * Record::BYTES);
    Ok(tags)
}

impl Sink for Capture<'_, '_> {
    #[inline]
    fn key_begins(&mut self, depth: u8, at: usize) {
        if depth == self.place.depth {
            self.key_from = at + 1;
            self.place.gathering = Gathering::Key(SplitKey::EMPTY);
        }
    }

    #[inline]
    fn key_ends(&mut self, depth: u8, at: usize, escaped: bool) {
        if depth != self.place.depth {
            return;
        }
        let table = self.table().filter(|_| self.place.unwanted == 0);
        let mut key = self.piece.get(self.key_from..at.wrapping_sub(1)).unwrap_or_default();
        if let Gathering::Key(start) = &mut self.place.gathering
            && (escaped || !start.is_empty())
        {
            start.extend(key);
            key = start.get();
        }
        if let (1, None, Some(sign)) = (depth, self.place.sign, self.plan.sign) {
            self.place.sign = sign(key);
        }
        self.place.row =
            table.and_then(|table| table.find_any(key)).map_or(NO_ROW, |(position, _)| position);
        self.place.gathering = Gathering::Nothing;
    }

    #[inline]
    fn value_begins(&mut self, depth: u8, at: usize, first: u8) {
        let has_row =
            || self.place.innermost().is_none_or(|frame| frame.is_list || self.place.row != NO_ROW);
        if depth == self.place.depth && has_row() {
            let result = self.begin_value(at, first);
            self.note(result);
        }
    }

    #[inline]
    fn value_ends(&mut self, depth: u8, at: usize) {
        if depth < self.place.depth {
            let result = self.close(at);
            self.note(result);
        } else if depth == self.place.depth && self.place.leaf.is_some() {
            let result = self.end_leaf(at);
            self.note(result);
        }
    }

    #[inline]
    fn wants_pause(&self) -> bool {
        self.place.spills
    }
}
