//! Walks the grammar over text that comes in pieces.
//!
//! It decides nothing before the text forces it, so any split finds the same. It never goes back
//! over a call that did not fit: that is text, with whatever tags its values hold.

use core::ops::{ControlFlow, Range};

use super::flags::{pack, unpack};
use super::grammar::{Effect, Holds, Part, Place, Quoted, Row};
use super::quote::Quote;
use super::token::{Hit, Miss, Scan, Text};
use crate::block::Kind;
use crate::markup::Markup;

/// What some of the text has turned out to be.
pub(crate) enum Found {
    Prose(Kind, Range<usize>),
    EndOfThought,
    /// A part of what may become a call, and the call if it is whole with that.
    Piece(Option<(Part, Range<usize>)>, Option<Call>),
}

/// A whole call.
pub(crate) struct Call {
    range: Range<usize>,
    begins_at: Place,
}

impl Call {
    /// A matcher that finds its parts again in the text up to this length.
    pub(crate) fn again(&self) -> (Matcher, usize) {
        let Range { start, end } = self.range;
        (Matcher { place: self.begins_at, from: start, at: start, ..Matcher::start() }, end)
    }
}

/// It goes on, or stops with a find or for want of text.
type Step = ControlFlow<Option<Found>>;
const GOES_ON: Step = ControlFlow::Continue(());
const WAITS: Step = ControlFlow::Break(None);

#[derive(Clone, Copy)]
pub(crate) struct Matcher {
    place: Place,
    /// The place at which what is held began.
    begins_at: Place,
    /// The text before `from` is done with, and that up to `at` is held.
    from: usize,
    at: usize,
    scan: Scan,
    quote: Quote,
    /// The quotation as it stands further on, while a tag waits to see whether that ends.
    ahead: Quote,
    seen: Seen,
    call: Begun,
}

/// What is known of the reply.
#[derive(Clone, Copy, Default)]
struct Seen {
    tag: bool,
    call: bool,
    /// The last `<think>` has been closed.
    end_of_thought: bool,
    /// A wrapper that made no call, so a call with no wrapper may be a part of that.
    broken_call: bool,
    /// A quotation that the reply never closes. No other is followed to its end, which would take
    /// quadratic time.
    endless_quote: bool,
    /// A message has ended inside a quotation, so what follows may be quoted too.
    doubtful_end: bool,
    cut: bool,
    doubt: bool,
}

/// What is known of the call or the header that is held.
#[derive(Clone, Copy, Default)]
struct Begun {
    is_unwrapped: bool,
    is_analysis: bool,
    has_recipient: bool,
    is_function: bool,
}

impl Matcher {
    pub(crate) const WORDS: usize = 4 + 2 * Quote::WORDS;

    pub(crate) fn start() -> Self {
        let (place, (scan, quote, seen, call)) = (Place::Start, Default::default());
        Self { place, begins_at: place, from: 0, at: 0, scan, quote, ahead: quote, seen, call }
    }

    /// The next find in the text, which is what the last call was given, and maybe more.
    pub(crate) fn next(&mut self, formats: Markup, bytes: &[u8], is_whole: bool) -> Option<Found> {
        let text = Text { bytes, is_whole };
        loop {
            let step = match self.place.holds() {
                Holds::Prose(kind, quoted) => self.read_prose(formats, text, kind, quoted),
                holds => self.read_tags(formats, text, holds),
            };
            if let ControlFlow::Break(found) = step {
                return found;
            }
        }
    }

    /// How many bytes are done with. From now on, the text must begin after them.
    pub(crate) fn let_go(&mut self) -> usize {
        self.at -= self.from;
        core::mem::take(&mut self.from)
    }

    /// Whether it is done with all of a text of this length.
    pub(crate) fn is_idle(&self, len: usize) -> bool {
        self.from == len
    }

    /// Whether a call has begun, and has not ended.
    pub(crate) fn is_in_call(&self) -> bool {
        match self.place.holds() {
            Holds::Call | Holds::Value => true,
            Holds::Edge => !self.call.is_unwrapped,
            Holds::Opening => self.call.has_recipient && self.place != Place::Header,
            Holds::Prose(..) | Holds::Gap => false,
        }
    }

    /// Whether the text has ended inside a call.
    pub(crate) fn was_cut(&self) -> bool {
        self.seen.cut
    }

    /// Whether a call that was found may have been a thought or a quotation.
    pub(crate) fn has_doubt(&self) -> bool {
        self.seen.doubt
    }

    fn read_prose(&mut self, formats: Markup, text: Text<'_>, kind: Kind, quoted: Quoted) -> Step {
        for &byte in text.from(self.at) {
            self.quote.look_at(byte);
            if byte == b'<' && !self.is_surely_quoted(quoted) {
                match self.choose(formats, text) {
                    Err(Miss::Short) if !text.is_whole => break,
                    Err(_) => {}
                    Ok(_) if self.from < self.at => break,
                    Ok((row, hit)) => match self.is_quoted(row, text) {
                        Some(false) => return self.take(row, hit, text),
                        Some(true) => {}
                        None => return WAITS,
                    },
                }
            }
            if quoted != Quoted::None {
                self.quote.feed(byte);
            }
            self.at += 1;
        }
        self.release(kind).map_or(WAITS, |found| ControlFlow::Break(Some(found)))
    }

    fn is_surely_quoted(&self, quoted: Quoted) -> bool {
        let is_sure = quoted == Quoted::Openers && !self.quote.may_be_stray();
        self.quote.is_open() && (is_sure || self.quote.will_close || self.seen.endless_quote)
    }

    /// Whether the tag is in a quotation that ends further on. None while that cannot be told.
    fn is_quoted(&mut self, row: &Row, text: Text<'_>) -> Option<bool> {
        if !self.quote.is_open() || row.effect == Effect::Answer {
            return Some(false);
        }
        if self.scan.len == 0 {
            self.ahead = self.quote;
        }
        let last = text.is_whole.then_some(&b'\n');
        for &byte in text.from(self.at + self.scan.len).iter().chain(last) {
            self.ahead.look_at(byte);
            let ends_at_tag = byte == b'<' && !self.ahead.is_open();
            self.ahead.feed(byte);
            self.scan.len += 1;
            if ends_at_tag || self.ahead.has_closed() {
                (self.scan.len, self.quote.will_close) = (0, true);
                return Some(true);
            }
        }
        text.is_whole.then_some(())?;
        self.scan.len = 0;
        (self.seen.endless_quote, self.seen.broken_call) = (true, true);
        self.seen.doubtful_end |= self.place == Place::Said && self.quote.is_fence();
        self.quote.close();
        Some(false)
    }

    fn read_tags(&mut self, formats: Markup, text: Text<'_>, holds: Holds) -> Step {
        if holds != Holds::Value {
            self.at = text.bytes.len() - text.from(self.at).trim_ascii_start().len();
        }
        if self.at == text.bytes.len() {
            if text.is_whole && holds == Holds::Gap && self.seen.tag {
                self.from = self.at;
            }
            if !text.is_whole || self.from == self.at {
                return WAITS;
            }
        }
        match self.choose(formats, text) {
            Ok((row, hit)) => return self.take(row, hit, text),
            Err(Miss::Short) if !text.is_whole => return WAITS,
            Err(Miss::Short) => {
                self.seen.cut |= self.is_in_call();
                self.at = text.bytes.len();
            }
            Err(Miss::No) => self.at += self.misfit_len(formats, text),
        }
        self.seen.broken_call |= self.is_in_call();
        self.pass_quote(self.from..self.at, text);
        (self.place, self.scan, self.call) = (Place::Prose, Scan::default(), Begun::default());
        GOES_ON
    }

    /// How much was read of a row whose JSON turned out not to fit.
    fn misfit_len(&self, formats: Markup, text: Text<'_>) -> usize {
        let is_begun = |row: &&Row| {
            self.admits(formats, row) && text.from(self.at).starts_with(row.open.as_bytes())
        };
        let begun = self.place.rows().find(is_begun).filter(|_| self.scan.len > 0);
        begun.map_or(0, |row| row.open.len() + self.scan.len)
    }

    /// The first row that fits, unless one before it still may.
    fn choose(&mut self, formats: Markup, text: Text<'_>) -> Result<(&'static Row, Hit), Miss> {
        let mut miss = Miss::No;
        for row in self.place.rows() {
            if !self.admits(formats, row) {
                continue;
            }
            match text.row(row, self.at, &mut self.scan) {
                Ok(hit) => return Ok((row, hit)),
                Err(Miss::Short) if !text.is_whole => return Err(Miss::Short),
                Err(Miss::Short) => miss = Miss::Short,
                Err(Miss::No) => {}
            }
        }
        Err(miss)
    }

    fn admits(&self, formats: Markup, row: &Row) -> bool {
        formats.any_of(row.formats)
            && match row.effect {
                Effect::HoldUnwrapped => !self.seen.broken_call && !self.quote.is_open(),
                Effect::Recipient { .. } => !self.call.has_recipient,
                Effect::Answer => self.quote.is_open() && !self.quote.is_fence(),
                _ => true,
            }
    }

    fn take(&mut self, row: &Row, hit: Hit, text: Text<'_>) -> Step {
        if matches!(self.place.holds(), Holds::Prose(..) | Holds::Gap) {
            self.begins_at = self.place;
        }
        (self.place, self.at, self.scan) = (row.to, hit.end, Scan::default());
        let mut call = None;
        match row.effect {
            Effect::Hold => {}
            Effect::HoldUnwrapped => self.call.is_unwrapped = true,
            Effect::Rewind => self.at = self.from,
            Effect::Drop => self.drop_held(),
            Effect::EndThought | Effect::Answer => {
                self.seen.end_of_thought = true;
                self.seen.doubtful_end |= row.effect == Effect::Answer;
                self.drop_held();
                return ControlFlow::Break(Some(Found::EndOfThought));
            }
            Effect::Call => {
                call = Some(Call { range: self.from..self.at, begins_at: self.begins_at });
                self.seen.doubt |= self.seen.doubtful_end;
                (self.seen.call, self.seen.broken_call) = (true, false);
                self.drop_held();
            }
            Effect::Mention { thinks } => {
                self.seen.doubt |= !thinks && !self.seen.end_of_thought && self.seen.call;
                self.seen.end_of_thought = !thinks;
                self.pass_quote(self.from..self.at, text);
            }
            Effect::Analysis => self.call.is_analysis = true,
            Effect::Recipient { is_function } => {
                (self.call.has_recipient, self.call.is_function) = (true, is_function);
            }
            Effect::Message if self.call.has_recipient => {
                self.place = if self.call.is_function { Place::Arguments } else { Place::Input };
            }
            Effect::Message => {
                self.place = if self.call.is_analysis { Place::Analysis } else { Place::Said };
                self.drop_held();
            }
        }
        ControlFlow::Break(Some(Found::Piece(row.part.map(|part| (part, hit.token)), call)))
    }

    fn drop_held(&mut self) {
        (self.from, self.seen.tag) = (self.at, true);
        (self.quote, self.call) = Default::default();
    }

    fn pass_quote(&mut self, prose: Range<usize>, text: Text<'_>) {
        text.bytes.get(prose).into_iter().flatten().for_each(|&byte| self.quote.feed(byte));
    }

    fn release(&mut self, kind: Kind) -> Option<Found> {
        let from = core::mem::replace(&mut self.from, self.at);
        (from < self.at).then_some(Found::Prose(kind, from..self.at))
    }

    fn flags(&mut self) -> [&mut bool; 14] {
        let Self { scan, seen, call, .. } = self;
        [
            &mut scan.in_string,
            &mut scan.in_escape,
            &mut seen.tag,
            &mut seen.call,
            &mut seen.end_of_thought,
            &mut seen.broken_call,
            &mut seen.endless_quote,
            &mut seen.doubtful_end,
            &mut seen.cut,
            &mut seen.doubt,
            &mut call.is_unwrapped,
            &mut call.is_analysis,
            &mut call.has_recipient,
            &mut call.is_function,
        ]
    }

    pub(crate) fn words(mut self) -> [u32; Self::WORDS] {
        let head = self.place as u32 | (self.begins_at as u32) << 8 | pack(self.flags()) << 16;
        let ([a, b, c], [d, e, f]) = (self.quote.words(), self.ahead.words());
        [head, self.from as u32, self.at as u32, self.scan.len as u32, a, b, c, d, e, f]
    }

    pub(crate) fn from_words(words: [u32; Self::WORDS]) -> Option<Self> {
        let [head, from, at, len, a, b, c, d, e, f] = words;
        let place = |number: u32| Place::ALL.get(number as u8 as usize).copied();
        let mut matcher = Self {
            place: place(head)?,
            begins_at: place(head >> 8)?,
            from: from as usize,
            at: at as usize,
            scan: Scan { len: len as usize, ..Scan::default() },
            quote: Quote::from_words([a, b, c]),
            ahead: Quote::from_words([d, e, f]),
            ..Self::start()
        };
        unpack(head >> 16, matcher.flags());
        Some(matcher)
    }
}
