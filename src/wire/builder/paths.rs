//! Writes the JSON of arguments that come as values at JSONPaths.
//!
//! The values come in document order, so each adds to the text written so far. One that does not
//! fit stops the writing: the arguments stay incomplete, and the call is rejected.
//!
//! [`PATHS`] holds the open call's paths, each followed by its length. A path is a run of steps: `{`
//! and a key in one spelling of JSON, or `[` and an index, and then a zero byte.

use core::ops::Range;

use super::ledger::{Builder, OUT, PATHS};
use crate::invariant::{Bug, OrBug};
use crate::json::{Number, unescape};
use crate::wire::event::Value;
use crate::wire::op::{Doubt, Flow, State};
use crate::wire::scratch::{Halt, Scratch, Span};

/// How many earlier paths are searched for a key that comes twice.
const REMEMBERED_PATHS: usize = 1024;

/// How a path stands to those before it.
enum Fork {
    /// It follows the last, and shares this many bytes with it.
    At(usize),
    Repeated,
    OutOfOrder,
}

impl Builder<'_> {
    /// With no value, it only ends or continues the open string.
    #[inline(never)]
    pub(super) fn add_at_path(&mut self, path: Value, value: Value, goes_on: bool) -> Flow {
        let in_string = self.block.is(State::IN_STRING);
        if !(value.is_some() || in_string) || self.block.is(State::OUT_OF_ORDER) {
            return Ok(());
        }
        let is_first = self.begin_content()?;
        if !self.block.is(State::KEPT) {
            return Ok(());
        }
        self.body.held = 0;
        self.suspect_twin();
        if is_first {
            self.scratch.push_words(PATHS, &[0])?;
        }
        let old = path_before(&self.scratch, self.scratch.len(PATHS))?;
        let (given, start) =
            (if path.is_string() { self.json(path)? } else { b"" }, self.scratch.len(OUT));
        let given = self.scratch.push_text(OUT, given)?;
        let new = parse(&mut self.scratch, given)?;
        self.scratch.truncate(OUT, start);

        let json = if value.is_some() { self.json(value)? } else { b"\"\"" };
        let is_string = json.starts_with(b"\"");
        if in_string {
            if !is_string || self.scratch.get(old)? != self.scratch.get(new)? {
                return Err(self.fail(Doubt::StringLeftOpen));
            }
            self.scratch.truncate(PATHS, new.start);
        } else {
            match fork(&self.scratch, old, new)? {
                Fork::At(shared) => {
                    self.scratch.push_words(PATHS, &[new.len])?;
                    leave(&mut self.scratch, old.skip(shared), false)?;
                    enter(&mut self.scratch, new.skip(shared), old.is_empty())?;
                }
                Fork::Repeated => return Err(self.fail(Doubt::TwoValues)),
                Fork::OutOfOrder => {
                    self.block.set(State::OUT_OF_ORDER, true);
                    let text = self.out(if old.is_empty() { b"{" } else { b"" })?;
                    return self.emit(text);
                }
            }
        }
        let stays_open = is_string && goes_on;
        self.block.set(State::IN_STRING, stays_open);
        self.scratch.push_valid(
            OUT,
            json.get(in_string.into()..json.len() - usize::from(stays_open)).or_bug()?,
        )?;
        self.emit(self.scratch.since(OUT, start))
    }

    pub(super) fn end_paths(&mut self) -> Flow {
        if !self.block.is(State::KEPT)
            || !self.block.has_content()
            || self.block.is(State::OUT_OF_ORDER)
        {
            return Ok(());
        }
        if self.block.is(State::IN_STRING) {
            self.suspect(Doubt::StringLeftOpen);
            return Ok(());
        }
        let (start, last) =
            (self.scratch.len(OUT), path_before(&self.scratch, self.scratch.len(PATHS))?);
        leave(&mut self.scratch, last, true)?;
        self.emit(self.scratch.since(OUT, start))
    }
}

fn path_before(scratch: &Scratch<'_>, end: u32) -> Result<Span, Bug> {
    let end = end.checked_sub(4).or_bug()?;
    let [len] = scratch.words(PATHS, end)?;
    Ok(Span::new(PATHS, end.checked_sub(len).or_bug()?, len))
}

/// `split_inclusive` would leave a panic path.
fn steps(mut path: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        let step;
        (step, path) = path.split_at_checked(path.iter().position(|&byte| byte == 0)? + 1)?;
        Some(step)
    })
}

fn fork(scratch: &Scratch<'_>, old: Span, new: Span) -> Result<Fork, Bug> {
    let (before, after) = (scratch.get(old)?, scratch.get(new)?);
    let same = steps(before).zip(steps(after)).take_while(|(before, after)| before == after);
    let shared = same.map(|(step, _)| step.len()).sum();
    let mut fresh = steps(after.get(shared..).or_bug()?);
    let Some(step) = fresh.next() else {
        return Ok(if !new.is_empty() && before == after {
            Fork::Repeated
        } else {
            Fork::OutOfOrder
        });
    };
    let index = |step: &[u8]| Number::read(step.get(1..step.len() - 1)?)?.count();
    let mut follows = match (steps(before.get(shared..).or_bug()?).next(), step) {
        (None, [b'{', ..]) => old.is_empty(),
        (Some(last @ [b'[', ..]), [b'[', ..]) => {
            index(last).and_then(|it| it.checked_add(1)) == index(step)
        }
        (Some([b'{', ..]), [b'{', ..]) => true,
        _ => false,
    };
    let (parent, member) =
        (after.get(..shared).or_bug()?, after.get(..shared + step.len()).or_bug()?);
    let mut earlier = old;
    for _ in 0..if follows && step.starts_with(b"[") { 0 } else { REMEMBERED_PATHS } {
        let path = scratch.get(earlier)?;
        if path.is_empty() || !path.starts_with(parent) {
            break;
        }
        if path == after {
            return Ok(Fork::Repeated);
        }
        follows &= !path.starts_with(member);
        earlier = path_before(scratch, earlier.start)?;
    }
    let opens_well = fresh.all(|step| step.starts_with(b"{") || step == b"[0\0");
    Ok(if follows && opens_well { Fork::At(shared) } else { Fork::OutOfOrder })
}

/// Closes the container of each step but the first, or of all.
fn leave(scratch: &mut Scratch<'_>, mut path: Span, all: bool) -> Flow {
    while let Some((_, rest)) = scratch.get(path)?.split_last() {
        let start = rest.iter().rposition(|&byte| byte == 0).map_or(0, |zero| zero + 1);
        let closer = if rest.get(start) == Some(&b'{') { b"}" } else { b"]" };
        scratch.push(OUT, if start > 0 || all { closer } else { b"," })?;
        path = path.take(start);
    }
    Ok(())
}

/// Opens the container of each step but the first, or of all, and writes the keys.
fn enter(scratch: &mut Scratch<'_>, mut path: Span, mut opens: bool) -> Flow {
    while let Some(len) = scratch.get(path)?.iter().position(|&byte| byte == 0) {
        if opens {
            scratch.push_span(OUT, path.take(1))?;
        }
        if scratch.get(path)?.starts_with(b"{") {
            scratch.push(OUT, b"\"")?;
            scratch.push_span(OUT, path.take(len).skip(1))?;
            scratch.push(OUT, b"\":")?;
        }
        (path, opens) = (path.skip(len + 1), true);
    }
    Ok(())
}

/// Appends the steps of a JSONPath (RFC 9535) that names one place. Any other has none.
/// It spoils the path's text.
fn parse(scratch: &mut Scratch<'_>, path: Span) -> Result<Span, Halt> {
    let start = scratch.len(PATHS);
    let mut rest = path.skip(scratch.get(path)?.starts_with(b"$").into());
    while !rest.is_empty() {
        let Some((bracket, name, len)) = first_step(scratch.get(rest)?) else {
            return Ok(Span::new(PATHS, start, 0));
        };
        // In quotes, the escapes are JSON's, and `\'`.
        let (is_quoted, mut name) = (name.start == 2, rest.take(name.end).skip(name.start));
        if is_quoted {
            name = name.take(unescape(scratch.get_mut(name)?).0);
        }
        scratch.push(PATHS, &[bracket])?;
        scratch.push_escaped(PATHS, name)?;
        scratch.push(PATHS, &[0])?;
        rest = rest.skip(len);
    }
    Ok(scratch.since(PATHS, start))
}

/// The container's bracket, where the key or index lies, and the length of the step.
fn first_step(path: &[u8]) -> Option<(u8, Range<usize>, usize)> {
    match path {
        [b'.', name @ ..] => {
            let end = 1 + name.iter().take_while(|byte| !matches!(byte, b'.' | b'[')).count();
            (end > 1).then_some((b'{', 1..end, end))
        }
        [b'[', quote @ (b'\'' | b'"'), ..] => {
            let mut end = 2;
            while path.get(end)? != quote {
                end += match path.get(end..)? {
                    [b'\\', b'\'' | b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => {
                        2
                    }
                    [b'\\', b'u', digits @ ..]
                        if digits.get(..4)?.iter().all(u8::is_ascii_hexdigit) =>
                    {
                        6
                    }
                    [b'\\' | ..b' ', ..] => return None,
                    _ => 1,
                };
            }
            (path.get(end + 1)? == &b']').then_some((b'{', 2..end, end + 2))
        }
        [b'[', digits @ ..] => {
            let end = 1 + digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
            (end > 1 && path.get(end)? == &b']').then_some((b'[', 1..end, end + 1))
        }
        _ => None,
    }
}
