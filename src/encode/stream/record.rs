//! A piece as it lies in the hold: a header, then its fields one after another.
//!
//! The text and the entry come last, so that the last record can grow.

use super::hold::{Full, Hold};
use crate::block::Kind;
use crate::storage::{Buffer, copy};
use crate::wire::spelling::{Piece, Raw, Text};

const FIELDS: usize = 8;
const HEADER_BYTES: usize = 4 + 4 * FIELDS;

/// The two fields that can change.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Text = 6,
    Entry = 7,
}

const HAS_TEXT: u8 = 1;
const IS_SEQUEL: u8 = 2;

/// Adds a record, and gives its place.
pub(super) fn push(hold: &mut Hold<impl Buffer>, piece: &Piece<'_>) -> Result<usize, Full> {
    let Piece { key, label, opening, id, name, namespace, text, entry, .. } = *piece;
    let fields = [key.0, label.0, opening.0, id.0, name.0, namespace.0, text.0, entry.0];
    let flags = (u8::from(piece.has_text) * HAS_TEXT) | (u8::from(piece.is_sequel) * IS_SEQUEL);
    let at = hold.len();
    let mut add = |bytes: &[u8]| hold.push(bytes).map(drop);
    let added = add(&[piece.kind as u8, flags, piece.place, piece.is_action.into()])
        .and_then(|()| fields.iter().try_for_each(|it| add(&(it.len() as u32).to_le_bytes())))
        .and_then(|()| fields.iter().try_for_each(|field| add(field)));
    added.map(|()| at).inspect_err(|_| hold.truncate(at))
}

/// The record at `at`, and the place of the next.
#[inline]
pub(super) fn read(bytes: &[u8], at: usize) -> Option<(Piece<'_>, usize)> {
    let (header, mut rest) = bytes.get(at..)?.split_first_chunk::<HEADER_BYTES>()?;
    let ([[kind, flags, place, is_action], lens @ ..], _) = header.as_chunks() else { return None };
    let mut fields = [&[][..]; FIELDS];
    for (field, len) in fields.iter_mut().zip(lens) {
        (*field, rest) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
    }
    let [key, label, opening, id, name, namespace, text, entry] = fields;
    let kinds = [Kind::Text, Kind::Reasoning, Kind::ToolCall, Kind::Opaque];
    let piece = Piece {
        kind: *kinds.get(usize::from(*kind))?,
        has_text: flags & HAS_TEXT != 0,
        is_sequel: flags & IS_SEQUEL != 0,
        is_action: *is_action != 0,
        place: *place,
        key: Raw(key),
        label: Raw(label),
        opening: Raw(opening),
        id: Text(id),
        name: Text(name),
        namespace: Text(namespace),
        text: Text(text),
        entry: Raw(entry),
    };
    Some((piece, bytes.len() - rest.len()))
}

/// Changes the length that the record at `at` gives a field.
#[inline]
pub(super) fn resize(
    bytes: &mut [u8],
    at: usize,
    field: Field,
    change: impl FnOnce(u32) -> u32,
) -> Option<()> {
    let place = at + 4 + 4 * field as usize;
    let len = u32::from_le_bytes(*bytes.get(place..)?.first_chunk()?);
    copy(bytes, place, &change(len).to_le_bytes())
}
