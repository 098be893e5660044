//! AWS's event-stream framing.
//!
//! A frame is a prelude (its length, its headers' length, and a CRC of the two), the headers, the
//! payload, and a CRC of all that. The [`Deframer`] reads any frame in any pieces, and [`whole`]
//! reads a usual one at one go.

mod chunk;
mod crc;
mod deframer;
mod headers;
mod prelude;
pub(crate) mod whole;
#[cfg(feature = "relay")]
pub(crate) mod write;

pub(crate) use deframer::{Deframer, Part};
pub(crate) use headers::{Message, Wording};

/// Whether a body that begins with this byte is framed. No frame is long enough for a higher one.
pub(crate) const fn begins(first: u8) -> bool {
    first <= 1
}
