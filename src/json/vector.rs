//! The library's vector instructions: SSE2 on x86-64, and simd128 on wasm32.
//!
//! Invariants:
//! - An intrinsic is compiled only where its target feature is on for the whole build, so nothing
//!   is detected at run time.
//! - A load reads one `[u8; 16]`, and needs no alignment.
//! - [`ascii`] is the one place where bytes become a `&str`, and it checks them itself.

pub(super) const WIDTH: usize = 16;

/// One bit for each byte of a block, the first byte's lowest.
#[derive(Clone, Copy)]
pub(super) struct Masks {
    /// Quotes, backslashes and control bytes.
    pub(super) special: u32,
    pub(super) not_ascii: u32,
}

/// None where the build has no vector instructions.
#[inline(always)]
#[allow(unreachable_code, unused_variables)]
pub(super) fn masks(block: &[u8; WIDTH]) -> Option<Masks> {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(chunkfold_portable)))]
    // SAFETY: the first two invariants.
    unsafe {
        use core::arch::x86_64::*;
        let bytes = _mm_loadu_si128(block.as_ptr().cast());
        // Flipping bit 1 moves the quote to 0x20, so one test covers it and the control bytes.
        let flipped = _mm_xor_si128(bytes, _mm_set1_epi8(0x02));
        let low = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(0x20)), flipped);
        let special = _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b'\\' as i8)));
        return Some(Masks {
            special: _mm_movemask_epi8(special) as u32,
            not_ascii: _mm_movemask_epi8(bytes) as u32,
        });
    }
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(chunkfold_portable)))]
    {
        use core::arch::wasm32::*;
        // SAFETY: the second invariant.
        let bytes = unsafe { v128_load(block.as_ptr().cast()) };
        let low = u8x16_le(v128_xor(bytes, u8x16_splat(0x02)), u8x16_splat(0x20));
        let special = v128_or(low, u8x16_eq(bytes, u8x16_splat(b'\\')));
        return Some(Masks {
            special: u8x16_bitmask(special).into(),
            not_ascii: u8x16_bitmask(bytes).into(),
        });
    }
    None
}

/// The place of the first byte from `at` on that `pick` has a bit for, or the end.
/// None if there are no vector instructions, or fewer bytes than one block.
#[inline(always)]
pub(super) fn find(bytes: &[u8], mut at: usize, pick: impl Fn(Masks) -> u32) -> Option<usize> {
    let last = bytes.len().checked_sub(WIDTH)?;
    while at < last {
        let found = pick(masks(bytes.get(at..)?.first_chunk()?)?);
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize);
        }
        at += WIDTH;
    }
    // The last block overlaps what has been passed, and the bit above it stands for the end.
    let found = (pick(masks(bytes.last_chunk()?)?) | 1 << WIDTH).checked_shr((at - last) as u32)?;
    (found != 0).then(|| at + found.trailing_zeros() as usize)
}

/// The ASCII from `at` on, up to the first byte that is special too, if `ends_at_special`.
#[inline(always)]
pub(super) fn ascii(bytes: &[u8], at: usize, ends_at_special: bool) -> Option<&str> {
    let pick = |it: Masks| it.not_ascii | if ends_at_special { it.special } else { 0 };
    let run = bytes.get(at..find(bytes, at, pick)?)?;
    // SAFETY: `find` stopped at the first byte that is not ASCII, if not before.
    Some(unsafe { core::str::from_utf8_unchecked(run) })
}
