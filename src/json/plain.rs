//! Finds the end of the plain text in a string, many bytes at a time.

const WORD: usize = size_of::<usize>();
/// Past this many words, a string is likely to be long.
const NEAR_WORDS: usize = 5;
const BLOCK: usize = 32;

/// The place of the next quote, backslash or control byte, or the end.
#[inline(always)]
pub(crate) fn plain_end(piece: &[u8], at: usize) -> usize {
    let rest = piece.get(at..).unwrap_or_default();
    // On the small targets, one copy of the search is all that there is room for.
    let near = rest.first_chunk::<{ NEAR_WORDS * WORD }>().filter(|_| usize::BITS >= 64);
    match near.map(|near| in_words(near)) {
        Some(Some(len)) => at + len,
        Some(None) => far_plain_end(piece, at + NEAR_WORDS * WORD),
        None => far_plain_end(piece, at),
    }
}

#[inline(never)]
fn far_plain_end(piece: &[u8], mut at: usize) -> usize {
    if usize::BITS >= 64 {
        for block in piece.get(at..).unwrap_or_default().as_chunks::<BLOCK>().0 {
            // In this form, the compiler tests a whole block with a few vector instructions.
            let mut found = 0;
            for &byte in block {
                found |= u8::from(is_special(byte));
            }
            if found != 0 {
                break;
            }
            at += BLOCK;
        }
    }
    let rest = piece.get(at..).unwrap_or_default();
    let in_tail = || {
        let (_, tail) = rest.as_chunks::<WORD>();
        rest.len() - tail.iter().skip_while(|&&byte| !is_special(byte)).count()
    };
    at + in_words(rest).unwrap_or_else(in_tail)
}

/// Flipping bit 1 moves the quote to 0x20, so one test covers it and the control bytes.
#[inline(always)]
fn is_special(byte: u8) -> bool {
    (byte ^ 0x02 <= 0x20) | (byte == b'\\')
}

/// [`is_special`] for all bytes of each whole word.
#[inline(always)]
fn in_words(bytes: &[u8]) -> Option<usize> {
    const ONES: usize = usize::MAX / 255;
    for (position, word) in bytes.as_chunks().0.iter().enumerate() {
        let word = usize::from_le_bytes(*word);
        let low = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * 0x5c)).wrapping_sub(ONES);
        let found = (low | backslash) & !word & (ONES * 0x80);
        if found != 0 {
            return Some(position * WORD + found.trailing_zeros() as usize / 8);
        }
    }
    None
}
