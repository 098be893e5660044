//! Flags as the bits of a word, as state that lies in the scratch is made of words.

pub(crate) fn pack<const N: usize>(flags: [&mut bool; N]) -> u32 {
    flags.iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(**flag))
}

pub(crate) fn unpack<const N: usize>(mut bits: u32, flags: [&mut bool; N]) {
    for flag in flags {
        (*flag, bits) = (bits & 1 == 1, bits >> 1);
    }
}
