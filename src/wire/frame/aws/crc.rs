//! CRC-32, as in gzip. The crates for this link panic paths, unless they take a byte at a time.

use crate::json::FAST_PATHS;

/// How many bytes are taken at a time. Each costs a kilobyte, which a firmware cannot spare.
const WIDTH: usize = if FAST_PATHS { 16 } else { 1 };

/// What a byte adds to the CRC, for each number of bytes that follow it in a step.
#[allow(clippy::indexing_slicing)] // It runs when compiling.
static TABLES: [[u32; 256]; WIDTH] = {
    let (mut tables, mut byte) = ([[0; 256]; WIDTH], 0);
    while byte < 256 {
        let (mut sum, mut bit) = (byte as u32, 0);
        while bit < 8 * WIDTH {
            sum = (sum >> 1) ^ ((sum & 1) * 0xedb8_8320);
            tables[bit / 8][byte] = sum;
            bit += 1;
        }
        byte += 1;
    }
    tables
};

/// The CRC of some bytes that follow those whose CRC is `so_far`. That of none is 0.
#[inline]
pub(super) fn crc(so_far: u32, bytes: &[u8]) -> u32 {
    let (sum, rest) = steps::<16>(!so_far, bytes);
    let (sum, rest) = steps::<8>(sum, rest);
    let (sum, rest) = steps::<4>(sum, rest);
    !steps::<1>(sum, rest).0
}

/// Takes `N` bytes at a time, if there are tables for that, and gives those that are left.
#[inline(always)]
fn steps<const N: usize>(sum: u32, bytes: &[u8]) -> (u32, &[u8]) {
    let Some(tables) = TABLES.first_chunk::<N>() else { return (sum, bytes) };
    let (blocks, rest) = bytes.as_chunks::<N>();
    let step = |sum: u32, block: &[u8; N]| {
        let mut block = *block;
        block.iter_mut().zip(sum.to_le_bytes()).for_each(|(byte, part)| *byte ^= part);
        // The bytes that the sum does not touch come first, so that few must wait for it.
        let parts = tables.iter().zip(block.into_iter().rev());
        let parts = parts.filter_map(|(table, byte)| table.get(usize::from(byte)));
        parts.fold(sum.checked_shr(8 * N as u32).unwrap_or(0), |sum, part| sum ^ part)
    };
    (blocks.iter().fold(sum, step), rest)
}
