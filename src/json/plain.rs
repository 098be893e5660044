//! Finds the end of the plain text in a string, many bytes at a time.

use super::vector;

/// Whether the build has the code that only buys speed. Flash matters more to a firmware.
pub(crate) const FAST_PATHS: bool = !cfg!(any(target_os = "none", chunkfold_small));

const WORD: usize = size_of::<usize>();

/// The place of the next quote, backslash or control byte, or the end.
#[inline(always)]
pub(crate) fn plain_end(piece: &[u8], at: usize) -> usize {
    let by_vector = FAST_PATHS.then(|| vector::find(piece, at, |masks| masks.special));
    by_vector.flatten().unwrap_or_else(|| plain_end_by_words(piece, at))
}

/// The bytes from the next quote, backslash or control byte on.
#[inline(always)]
pub(crate) fn after_plain(mut rest: &[u8]) -> &[u8] {
    while let Some((block, after)) = rest.split_first_chunk()
        && let Some(masks) = vector::masks(block).filter(|_| FAST_PATHS)
    {
        if let special @ 1.. = masks.special as u16 {
            return rest.get(special.trailing_zeros() as usize..).unwrap_or(after);
        }
        rest = after;
    }
    rest.get(plain_end_by_words(rest, 0)..).unwrap_or_default()
}

/// The text from `at` on, as far as it is plain and also ASCII. It may stop short of that.
#[inline(always)]
pub(crate) fn plain_ascii(piece: &[u8], at: usize) -> &str {
    vector::ascii(piece, at, true).unwrap_or("")
}

/// The bytes from `start` to `end` as text. Those around them only help to read many at a time.
#[inline(always)]
pub(crate) fn text_within(bytes: &[u8], start: usize, end: usize) -> Option<&str> {
    let near = bytes.get(..end.max(vector::WIDTH)).filter(|_| FAST_PATHS);
    let ascii = near.and_then(|near| vector::ascii(near, start, false)?.get(..end - start));
    ascii.or_else(|| core::str::from_utf8(bytes.get(start..end)?).ok())
}

#[inline(never)]
fn plain_end_by_words(piece: &[u8], at: usize) -> usize {
    const ONES: usize = usize::MAX / 255;
    let (words, tail) = piece.get(at..).unwrap_or_default().as_chunks::<WORD>();
    for (position, word) in words.iter().enumerate() {
        let word = usize::from_le_bytes(*word);
        // Flipping bit 1 moves the quote to 0x20, so one test covers it and the control bytes.
        let low = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * 0x5c)).wrapping_sub(ONES);
        let found = (low | backslash) & !word & (ONES * 0x80);
        if found != 0 {
            return at + position * WORD + found.trailing_zeros() as usize / 8;
        }
    }
    let is_plain = |byte: &&u8| **byte ^ 0x02 > 0x20 && **byte != b'\\';
    at + words.len() * WORD + tail.iter().take_while(is_plain).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_and_words_find_every_byte_at_every_place() {
        for len in [1_usize, 7, 15, 16, 17, 32, 41] {
            for (place, byte) in (0..len).flat_map(|place| (0..=255).map(move |it| (place, it))) {
                let mut bytes = [b'a'; 41];
                bytes[place] = byte;
                let bytes = &bytes[..len];
                let is_special = byte < b' ' || matches!(byte, b'"' | b'\\');
                for at in [0, place / 2, place, place + 1] {
                    let end = |stops| if stops && at <= place { place } else { len };
                    assert_eq!(plain_end(bytes, at), end(is_special));
                    assert_eq!(plain_end_by_words(bytes, at), end(is_special));
                    assert_eq!(len - after_plain(&bytes[at..]).len(), end(is_special));
                    assert!(at + plain_ascii(bytes, at).len() <= end(is_special || byte > 127));
                    assert_eq!(text_within(bytes, at, len), str::from_utf8(&bytes[at..]).ok());
                }
            }
        }
    }
}
