//! Writes the JSON of arguments that Gemini streams as values at JSONPaths.
//!
//! The values come in document order, so each adds to the text written so far. One that does not
//! fit stops the writing: the arguments stay incomplete, and the call is rejected.
//!
//! [`Lane::PATHS`] holds the open call's paths, each followed by its length. A path is a run of
//! steps: `{` and a key as JSON spells it, or `[` and an index, and then a zero byte.

use super::gemini::{NULL, PATH, VALUE};
use crate::decode::read::Group;
use crate::decode::scratch::{Full, Lane, Scratch, Span};
use crate::decode::turn::{Block, Flags, Halt, Turn};
use crate::json::Number;

/// How many earlier paths are searched for a key that comes twice.
const REMEMBERED_PATHS: usize = 1024;

/// The last value is a string, to which more may be added.
const IN_STRING: Flags = Flags::own(0);
const BROKEN: Flags = Flags::own(1);

pub(super) fn add(turn: &mut Turn<'_>, call: &mut Block, partial: Group) -> Result<(), Halt> {
    if !call.is(Flags::KEPT) || call.is(BROKEN) {
        return Ok(());
    }
    let scratch = &mut turn.scratch;
    let mut values = partial;
    let value = core::iter::from_fn(|| values.next(scratch, VALUE))
        .map(|value| value.raw)
        .find(|&value| scratch.get(value) != b"null");
    if value.is_none() && !partial.has(scratch, NULL) {
        return Ok(());
    }
    if !call.is(Flags::HAS_CONTENT) {
        scratch.push_words(Lane::PATHS, &[0])?;
    }
    let old = path_before(scratch, scratch.len(Lane::PATHS));
    let given = partial.string(scratch, PATH).map_or(Span::EMPTY, |path| path.raw);
    let given = scratch.spell(Lane::OUT, given)?;
    let new = parse(scratch, given)?;

    let start = scratch.len(Lane::OUT);
    let is_string = value.is_some_and(|value| scratch.is_string(value));
    let continues = call.is(IN_STRING) && is_string && scratch.get(old) == scratch.get(new);
    if continues {
        scratch.truncate(Lane::PATHS, new.start);
    } else if let Some(shared) = fork(scratch, old, new) {
        scratch.push_words(Lane::PATHS, &[new.len])?;
        leave(scratch, call, old.skip(shared), false)?;
        enter(scratch, new.skip(shared), old.is_empty())?;
    } else {
        call.set(BROKEN, true);
        let text = turn.literal(if old.is_empty() { b"{" } else { b"" })?;
        turn.save(call)?;
        return turn.add_text(call, text);
    }
    match value {
        Some(value) if is_string => {
            scratch.copy(Lane::OUT, value.take(value.len as usize - 1).skip(continues.into()))?;
        }
        Some(value) => scratch.copy(Lane::OUT, value)?,
        None => scratch.push(Lane::OUT, b"null")?,
    }
    call.set(IN_STRING, is_string);
    turn.save(call)?;
    turn.add_text(call, turn.scratch.since(Lane::OUT, start))
}

/// Closes what is open, as the provider has ended the call.
pub(super) fn end(turn: &mut Turn<'_>, call: &mut Block) -> Result<(), Halt> {
    if !call.is(Flags::HAS_CONTENT) || call.is(BROKEN) {
        return Ok(());
    }
    let scratch = &mut turn.scratch;
    let (start, last) = (scratch.len(Lane::OUT), path_before(scratch, scratch.len(Lane::PATHS)));
    leave(scratch, call, last, true)?;
    turn.add_text(call, turn.scratch.since(Lane::OUT, start))
}

fn path_before(scratch: &Scratch<'_>, end: u32) -> Span {
    let Some(end) = end.checked_sub(4) else { return Span::EMPTY };
    let [len] = scratch.words(Lane::PATHS, end);
    Span::new(Lane::PATHS, end.saturating_sub(len), len)
}

/// `split_inclusive` would leave a panic path.
fn steps(mut path: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        let last = path.iter().position(|&byte| byte == 0).or(path.len().checked_sub(1))?;
        let step;
        (step, path) = path.split_at_checked(last + 1)?;
        Some(step)
    })
}

/// How many bytes the paths share, if `new` can follow `old` in a document.
fn fork(scratch: &Scratch<'_>, old: Span, new: Span) -> Option<usize> {
    let (before, after) = (scratch.get(old), scratch.get(new));
    let same = steps(before).zip(steps(after)).take_while(|(before, after)| before == after);
    let shared = same.map(|(step, _)| step.len()).sum();
    let mut fresh = steps(after.get(shared..)?);
    let step = fresh.next()?;
    let index = |step: &[u8]| Number::read(step.get(1..)?)?.count();
    let follows = match (steps(before.get(shared..)?).next(), step) {
        (None, [b'{', ..]) => old.is_empty(),
        (Some(last @ [b'[', ..]), [b'[', ..]) => index(last)?.checked_add(1) == index(step),
        (Some([b'{', ..]), [b'{', ..]) => {
            let earlier =
                core::iter::successors(Some(old), |it| Some(path_before(scratch, it.start)));
            let (parent, member) = (after.get(..shared)?, after.get(..shared + step.len())?);
            let earlier = earlier.take(REMEMBERED_PATHS).map(|path| scratch.get(path));
            let mut siblings = earlier.take_while(|it| !it.is_empty() && it.starts_with(parent));
            !siblings.any(|path| path.starts_with(member))
        }
        _ => false,
    };
    (follows && fresh.all(|step| step.starts_with(b"{") || step == b"[0\0")).then_some(shared)
}

/// Closes the last value, and the container of each step but the first, or of all.
fn leave(scratch: &mut Scratch<'_>, call: &Block, mut path: Span, all: bool) -> Result<(), Full> {
    if call.is(IN_STRING) {
        scratch.push(Lane::OUT, b"\"")?;
    }
    while let Some((_, rest)) = scratch.get(path).split_last() {
        let start = rest.iter().rposition(|&byte| byte == 0).map_or(0, |zero| zero + 1);
        let closer = if rest.get(start) == Some(&b'{') { b"}" } else { b"]" };
        scratch.push(Lane::OUT, if start > 0 || all { closer } else { b"," })?;
        path = path.take(start);
    }
    Ok(())
}

/// Opens the container of each step but the first, or of all, and writes the keys.
fn enter(scratch: &mut Scratch<'_>, mut path: Span, mut opens: bool) -> Result<(), Full> {
    while let Some(len) = scratch.get(path).iter().position(|&byte| byte == 0) {
        if opens {
            scratch.push_span(Lane::OUT, path.take(1))?;
        }
        if scratch.get(path).starts_with(b"{") {
            scratch.push(Lane::OUT, b"\"")?;
            scratch.push_span(Lane::OUT, path.take(len).skip(1))?;
            scratch.push(Lane::OUT, b"\":")?;
        }
        (path, opens) = (path.skip(len + 1), true);
    }
    Ok(())
}

/// Appends the steps of a JSONPath (RFC 9535) that names one place. Any other has none.
fn parse(scratch: &mut Scratch<'_>, path: Span) -> Result<Span, Full> {
    let start = scratch.len(Lane::PATHS);
    let mut rest = path.skip(scratch.get(path).starts_with(b"$").into());
    while !rest.is_empty() {
        let Some((bracket, name, len)) = first_step(scratch.get(rest)) else {
            return Ok(Span::new(Lane::PATHS, start, 0));
        };
        scratch.push(Lane::PATHS, &[bracket])?;
        // In quotes, the escapes are JSON's, and `\'`.
        let (is_quoted, mut name) = (name.start == 2, rest.take(name.end).skip(name.start));
        while let bytes @ &[first, ..] = scratch.get(name) {
            let hex = |digit: u8| if digit < 10 { b'0' + digit } else { b'a' + digit - 10 };
            let control = [b'\\', b'u', b'0', b'0', hex(first >> 4), hex(first & 15)];
            let pair = [first, bytes.get(1).copied().unwrap_or(b' ')];
            let (spelled, taken): (&[u8], _) = match pair {
                [b'\\', b'\''] if is_quoted => (b"'", 2),
                [b'\\', b' '..=u8::MAX] if is_quoted => (&pair, 2),
                [b'"' | b'\\', _] => (&[b'\\', first], 1),
                [0..b' ', _] => (&control, 1),
                _ => (&[first], 1),
            };
            scratch.push(Lane::PATHS, spelled)?;
            name = name.skip(taken);
        }
        scratch.push(Lane::PATHS, &[0])?;
        rest = rest.skip(len);
    }
    Ok(scratch.since(Lane::PATHS, start))
}

/// The container's bracket, where the key or index lies, and the length of the step.
fn first_step(path: &[u8]) -> Option<(u8, core::ops::Range<usize>, usize)> {
    match path {
        [b'.', name @ ..] => {
            let end = 1 + name.iter().take_while(|byte| !matches!(byte, b'.' | b'[')).count();
            (end > 1).then_some((b'{', 1..end, end))
        }
        [b'[', quote @ (b'\'' | b'"'), ..] => {
            let mut end = 2;
            while path.get(end)? != quote {
                end += if path.get(end) == Some(&b'\\') { 2 } else { 1 };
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
