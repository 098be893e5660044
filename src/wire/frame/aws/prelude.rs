//! A frame's lengths.

use super::crc::crc;

pub(super) const PRELUDE_BYTES: usize = 12;
pub(super) const CRC_BYTES: usize = 4;
const MOST_HEADER_BYTES: u32 = 128 << 10;
const MOST_PAYLOAD_BYTES: u32 = 24 << 20;

pub(super) const BAD_CRC: &str = "a checksum does not match";
pub(super) const BAD_LENGTH: &str = "the lengths in a frame do not fit";

#[derive(Clone, Copy)]
pub(super) struct Lengths {
    pub(super) headers: u32,
    pub(super) payload: u32,
}

impl Lengths {
    #[inline]
    pub(super) fn read(prelude: &[u8; PRELUDE_BYTES]) -> Result<Self, &'static str> {
        let [a, b, c, d, e, f, g, h, sum @ ..] = *prelude;
        if crc(0, &[a, b, c, d, e, f, g, h]) != u32::from_be_bytes(sum) {
            return Err(BAD_CRC);
        }
        let [total, headers] = [[a, b, c, d], [e, f, g, h]].map(u32::from_be_bytes);
        let inside = total.checked_sub((PRELUDE_BYTES + CRC_BYTES) as u32);
        let payload = inside.and_then(|inside| inside.checked_sub(headers)).ok_or(BAD_LENGTH)?;
        if headers > MOST_HEADER_BYTES || payload > MOST_PAYLOAD_BYTES {
            return Err("a frame has more than 128 KiB of headers or 24 MiB of payload");
        }
        Ok(Self { headers, payload })
    }

    pub(super) fn total(self) -> usize {
        PRELUDE_BYTES + (self.headers + self.payload) as usize + CRC_BYTES
    }
}
