//! Listens to the scanner, and writes the records.

use super::*;

/// Listens to the scanner for the length of one piece.
pub(super) struct Capture<'a, 'b> {
    place: &'a mut Place,
    scratch: &'a mut Scratch<'b>,
    plan: &'a Plan<'a>,
    piece: &'a [u8],
    /// The row of each frame.
    path: [&'static Row; MOST_DEPTH],
    /// The row of the next value at the depth of the innermost frame.
    row: Option<&'static Row>,
    key_from: usize,
    /// The bytes before this place have been captured or passed over.
    copied: usize,
    /// Where the event would begin, if all of it lay in this piece's input.
    origin: usize,
}

impl<'a, 'b> Capture<'a, 'b> {
    #[inline]
    pub(super) fn resume(
        place: &'a mut Place,
        scratch: &'a mut Scratch<'b>,
        plan: &'a Plan<'a>,
        piece: &'a [u8],
        from: usize,
    ) -> Self {
        let mut path = [plan.root; MOST_DEPTH];
        let mut outer: Option<(&Frame, &'static Row)> = None;
        let row_in = |outer: Option<(&Frame, &'static Row)>, position: u8| match outer {
            None => Some(plan.root),
            Some((frame, row)) if frame.is_array => Some(row),
            Some((_, row)) => row.rows().get(usize::from(position)),
        };
        for (frame, row) in place.frames.iter().zip(&mut path).take(place.depth.into()) {
            *row = row_in(outer, frame.row).unwrap_or(plan.root);
            outer = Some((frame, row));
        }
        let row = row_in(outer, place.row);
        let origin = from.wrapping_sub(place.scanned.into());
        Self { place, scratch, plan, piece, path, row, key_from: from, copied: from, origin }
    }

    #[inline]
    pub(super) fn suspend(&mut self, at: usize) {
        if self.place.in_key {
            self.place.key.extend(self.piece.get(self.key_from..at).unwrap_or_default());
        }
        self.flush(at);
    }

    /// The place in the event up to which bytes have been captured or passed over.
    #[inline]
    fn source(&self) -> u16 {
        self.copied.wrapping_sub(self.origin) as u16
    }

    fn is_meter(&self) -> bool {
        self.plan.keep == Keep::NOTHING
    }

    /// The room for more of the event. Only a meter can run out, and it then captures less.
    #[inline]
    fn room(&self) -> usize {
        if self.is_meter() { self.scratch.free().saturating_sub(METER_RESERVE) } else { usize::MAX }
    }

    /// Captures the bytes up to `to` that belong to an open leaf or a whole container.
    #[inline]
    fn flush(&mut self, to: usize) {
        let from = core::mem::replace(&mut self.copied, to);
        if self.place.wholes > 0 || self.place.leaf.is_some() {
            self.capture(from, to);
        }
    }

    fn capture(&mut self, from: usize, to: usize) {
        let mut len = to - from;
        let room = self.room();
        if let Some(leaf) = &mut self.place.leaf {
            len = len.min(leaf.room as usize).min(room);
            leaf.room -= len as u32;
            leaf.cut |= len < to - from;
        }
        // Cannot fail: the piece was cut to fit.
        let _ =
            self.scratch.push(Lane::EVENT, self.piece.get(from..from + len).unwrap_or_default());
    }

    #[inline]
    fn add(&mut self, record: Record) -> bool {
        let fits = !self.is_meter() || self.scratch.free() >= METER_RESERVE / 2;
        if !record.absent {
            self.place.seen |= record.field.bit();
            self.place.seen_lately |= record.field.bit();
        }
        self.place.is_irregular |= !fits;
        fits && self.scratch.push_words(Lane::RECORDS, &record.words()).is_ok()
    }

    /// What the host must keep for the value's bytes to be captured; `None` if nobody needs it.
    /// `object` is the frame of the object that the value lies in, or is.
    #[inline]
    fn need(
        &mut self,
        row: &Row,
        field: Field,
        listed: Keep,
        object: Option<Frame>,
    ) -> Option<Keep> {
        if self.asks(row) { self.ask(field, listed, object) } else { Some(listed) }
    }

    #[inline]
    fn asks(&self, row: &Row) -> bool {
        row.has(Row::ASK) || (row.has(Row::NARROWS) && self.plan.keep != Keep::ALL)
    }

    fn ask(&mut self, field: Field, listed: Keep, object: Option<Frame>) -> Option<Keep> {
        self.place.has_asked = true;
        let object = object.map_or(self.scratch.len(Lane::RECORDS), |it| it.first + RECORD_BYTES);
        let event = Event { scratch: self.scratch, seen: self.place.seen, object };
        match (self.plan.need)(&event, field) {
            Need::AsListed => Some(listed),
            Need::For(keep) => Some(keep),
            Need::Nothing => None,
        }
    }

    /// The innermost recorded object, and how many containers are around it.
    #[inline]
    fn object(&self) -> Option<(usize, Frame)> {
        let open = self.place.frames.iter().copied().enumerate().take(self.place.depth.into());
        open.rev().find(|(_, frame)| frame.is_recorded)
    }

    /// Captures less of the innermost object, if what it holds has shown that less is needed.
    fn reconsider(&mut self) {
        let Some((depth, frame)) = self.object() else { return };
        let Some(&row) = self.path.get(depth) else { return };
        let need = self.need(row, row.container, row.whole, Some(frame));
        if need.is_none() {
            self.place.unwanted = depth as u8 + 1;
        }
        if !need.is_some_and(|keep| self.plan.keep.any_of(keep)) {
            self.place.frames.iter_mut().for_each(|frame| frame.is_whole = false);
            self.place.wholes = 0;
        }
    }

    fn begin_value(&mut self, row: &'static Row, at: usize, first: u8) {
        self.flush(at);
        if row.has(Row::STEERS) && first == b'{' && self.place.wholes > 0 {
            self.begin_leaf(row, row.container, 0, false);
            self.end_leaf(at);
        }
        match first {
            b'[' if row.has(Row::EACH) && !self.place.innermost().is_some_and(|it| it.is_array) => {
                let is_member = row.has(Row::MEMBER) && self.place.wholes > 0;
                if self.need(row, row.container, row.whole, None).is_some() {
                    self.open(row, true, is_member.then_some(Field::LIST), is_member);
                }
            }
            b'{' if !row.rows().is_empty() => self.begin_object(row),
            b'{' | b'[' if row.scalar != row.container => {}
            _ if row.scalar == Field::NONE || self.plan.known & row.scalar.bit() != 0 => {}
            _ => self.begin_plain(row, first),
        }
    }

    fn begin_object(&mut self, row: &'static Row) {
        let Some(keep) = self.need(row, row.container, row.whole, None) else { return };
        let field = Some(row.container).filter(|&field| field != Field::NONE);
        let is_whole = field.is_some() && (self.plan.keep.any_of(keep) || self.place.wholes > 0);
        self.open(row, false, field, is_whole);
    }

    /// Begins a value that is not looked into.
    #[inline]
    fn begin_plain(&mut self, row: &Row, first: u8) {
        let (field, in_whole) = (row.scalar, self.place.wholes > 0);
        let is_flag = !self.plan.exact && field != Field::ARGUMENTS;
        let absent = (first == b'n' || (first == b'f' && is_flag)) && !row.has(Row::EXACT);
        if absent && !in_whole {
            return;
        }
        let object = self.asks(row).then(|| self.object()).flatten().map(|(_, frame)| frame);
        let room = match self.need(row, field, row.keep, object) {
            Some(keep) if in_whole || self.plan.keep.any_of(keep) => u32::MAX,
            _ if field.is_evidence() => self.room_for_evidence(field),
            _ => row.few.into(),
        };
        self.place.is_irregular |= room == 0;
        if room > 0 {
            self.begin_leaf(row, field, room, absent);
        }
    }

    #[cold]
    fn room_for_evidence(&mut self, field: Field) -> u32 {
        self.place.evidence = self.place.evidence.saturating_add(1);
        let messages = Field::MESSAGE.bit() | Field::ERROR.bit();
        let is_message = field.bit() & messages != 0 && self.place.seen & Field::MESSAGE.bit() == 0;
        match self.is_meter() {
            _ if self.place.evidence > EVIDENCE_COUNT && field != Field::ERROR => 0,
            false => EVIDENCE_BYTES,
            true if is_message => METER_MESSAGE_BYTES,
            true => 80,
        }
    }

    #[inline]
    fn begin_leaf(&mut self, row: &Row, field: Field, room: u32, absent: bool) {
        let (start, steers) = (self.scratch.len(Lane::EVENT), row.has(Row::STEERS));
        let exact = self.plan.exact || row.has(Row::EXACT);
        let (source, may_vary) = (self.source(), row.few <= 2 || field.is_count());
        self.place.leaf =
            Some(Leaf { start, source, may_vary, room, field, cut: false, absent, exact, steers });
    }

    fn end_leaf(&mut self, at: usize) {
        self.flush(at);
        let Some(leaf) = self.place.leaf.take() else { return };
        let Leaf { field, cut, may_vary, .. } = leaf;
        let raw = self.scratch.since(Lane::EVENT, leaf.start);
        let absent =
            leaf.absent || (raw.len == 2 && !leaf.exact && self.scratch.get(raw) == b"\"\"");
        // That more of the same was skipped tells nothing new.
        let is_echo = cut && raw.len <= 2 && self.place.seen_lately & field.bit() != 0;
        self.place.is_irregular |= cut && (raw.len != 2 || is_echo);
        if field == Field::CHOICE_INDEX && !absent {
            let index = self.scratch.get(raw);
            let is_other = index != b"0" && Number::read(index).is_some_and(|it| it.whole != 0);
            self.place.unwanted = if is_other { self.place.depth } else { 0 };
            self.place.first_choice = !is_other;
        }
        let source = (leaf.source, self.source());
        let record = Record { field, cut, absent, may_vary, source, raw, inside: (0, 0) };
        if !((self.place.wholes > 0 || !(absent || is_echo)) && self.add(record)) {
            self.scratch.truncate(Lane::EVENT, leaf.start);
        } else if leaf.steers && !absent {
            self.reconsider();
        }
    }

    fn open(&mut self, row: &'static Row, is_array: bool, field: Option<Field>, is_whole: bool) {
        let depth = usize::from(self.place.depth);
        let first = self.scratch.len(Lane::RECORDS);
        if depth >= MOST_DEPTH {
            return;
        }
        let mut is_recorded = false;
        if let Some(field) = field {
            let raw = Span::new(Lane::EVENT, self.scratch.len(Lane::EVENT), 0);
            let (source, may_vary) = ((self.source(), 0), false);
            let record = Record {
                field,
                cut: true,
                absent: false,
                may_vary,
                source,
                raw,
                inside: (0, u32::MAX),
            };
            is_recorded = self.add(record);
            self.place.seen_lately = 0;
        }
        if let (Some(frame), Some(step)) =
            (self.place.frames.get_mut(depth), self.path.get_mut(depth))
        {
            *frame = Frame { first, row: self.place.row, is_array, is_recorded, is_whole };
            *step = row;
        }
        self.place.depth += 1;
        self.place.wholes += u8::from(is_whole);
    }

    fn close(&mut self, at: usize) {
        let Some(&frame) = self.place.innermost() else { return };
        if frame.is_recorded {
            self.flush(at);
            let mut record = Record::read(self.scratch, frame.first);
            record.raw = self.scratch.since(Lane::EVENT, record.raw.start);
            record.inside.1 = self.scratch.len(Lane::RECORDS);
            record.cut = !frame.is_whole;
            record.source.1 = self.source();
            self.scratch.set_words(Lane::RECORDS, frame.first, &record.words());
            self.place.wholes -= u8::from(frame.is_whole);
            self.place.seen_lately = 0;
        }
        let mut is_unwanted = self.place.unwanted == self.place.depth;
        self.place.depth -= 1;
        self.place.row = frame.row;
        self.row = self.path.get(usize::from(self.place.depth)).copied();
        let Some(row) = self.row.filter(|_| !frame.is_array) else { return };
        if row.has(Row::CHOICE) {
            // A choice with no index is the one to decode if none came before it.
            is_unwanted |= self.place.had_choice && !self.place.first_choice;
            (self.place.had_choice, self.place.first_choice) = (true, false);
        }
        if is_unwanted {
            drop_records(self.scratch, frame.first);
            (self.place.unwanted, self.place.seen_lately, self.place.is_irregular) = (0, 0, true);
        } else if self.is_meter() && frame.is_recorded && row.container != Field::ERROR {
            let taken = self.scratch.len(Lane::RECORDS) + self.scratch.len(Lane::EVENT);
            let in_list = self.place.innermost().is_some_and(|outer| outer.is_array);
            self.place.spill = in_list && taken > SPILL_BYTES;
        }
    }
}

impl Sink for Capture<'_, '_> {
    #[inline(always)]
    fn key_begins(&mut self, depth: u8, at: usize) {
        if depth == self.place.depth {
            self.key_from = at + 1;
            self.place.in_key = true;
        }
    }

    #[inline(always)]
    fn key_ends(&mut self, depth: u8, at: usize, escaped: bool) {
        if depth != self.place.depth {
            return;
        }
        let mut key = self.piece.get(self.key_from..at.wrapping_sub(1)).unwrap_or_default();
        if escaped || !self.place.key.is_empty() {
            self.place.key.extend(key);
            key = self.place.key.get();
        }
        let object = self.path.get(usize::from(depth).wrapping_sub(1));
        let found = object.and_then(|object| Some((object.rows(), object.find(key)?)));
        let found = found.filter(|_| self.place.unwanted == 0);
        self.row = found.and_then(|(rows, position)| rows.get(position));
        self.place.row = found.map_or(NO_ROW, |(_, position)| position as u8);
        self.place.in_key = false;
        self.place.key.clear();
    }

    #[inline(always)]
    fn value_begins(&mut self, depth: u8, at: usize, first: u8) {
        if let Some(row) = self.row.filter(|_| depth == self.place.depth) {
            self.begin_value(row, at, first);
        }
    }

    #[inline(always)]
    fn value_ends(&mut self, depth: u8, at: usize) {
        if depth < self.place.depth {
            self.close(at);
        } else if depth == self.place.depth && self.place.leaf.is_some() {
            self.end_leaf(at);
        }
    }

    #[inline(always)]
    fn wants_pause(&self) -> bool {
        self.place.spill
    }
}
