//! Opens an envelope: base64 of `{"chunkfold":1,"dialect":…,"entry":…}`.

use core::ops::Range;

use super::error::TurnError;
use super::reply::range_in;
use crate::json::{is_object, member, text_runs};
use crate::storage::Buffer;
use crate::wire::dialect::Format;
use crate::wire::turn::says;

const OPENING: &[u8; 12] = br#"{"chunkfold""#;

/// Decodes a raw string into the workspace at `start`. If it is an envelope of `dialect`, gives
/// where its entry now lies. Any other signature takes no room.
pub(super) fn unseal(
    signature: &str,
    dialect: Format,
    workspace: &mut dyn Buffer,
    start: usize,
) -> Result<Option<Range<usize>>, TurnError> {
    let mut opening = [0; OPENING.len()];
    let _ = decode(signature, &mut opening);
    if opening != *OPENING {
        return Ok(None);
    }
    workspace.grow_bytes(start.saturating_add(signature.len()));
    let bytes = workspace.bytes_mut();
    let len = match decode(signature, bytes.get_mut(start..).unwrap_or_default()) {
        Ok(len) => len,
        Err(Stop::Full) => return Err(TurnError::Full),
        Err(Stop::NotBase64) => return Ok(None),
    };
    let json = bytes.get(start..start + len).and_then(|json| core::str::from_utf8(json).ok());
    let is_ours = |json: &&str| {
        is_object(json)
            && member(json, "chunkfold") == Some("1")
            && says(json, "dialect", dialect.as_str())
    };
    let entry = json.filter(is_ours).and_then(|json| member(json, "entry"));
    Ok(entry.map(|entry| range_in(bytes, entry)))
}

enum Stop {
    Full,
    NotBase64,
}

/// Takes either alphabet, as Google's SDK changes it. The crates for this link panic paths.
fn decode(raw: &str, bytes: &mut [u8]) -> Result<usize, Stop> {
    let (mut len, mut bits, mut held) = (0, 0_u16, 0);
    text_runs(raw, &mut |run| {
        for digit in run.bytes() {
            let six = match digit {
                b'A'..=b'Z' => digit - b'A',
                b'a'..=b'z' => digit - b'a' + 26,
                b'0'..=b'9' => digit - b'0' + 52,
                b'+' | b'-' => 62,
                b'/' | b'_' => 63,
                b'=' => continue,
                _ => return Err(Stop::NotBase64),
            };
            (bits, held) = (bits << 6 | u16::from(six), held + 6);
            if held >= 8 {
                held -= 8;
                *bytes.get_mut(len).ok_or(Stop::Full)? = (bits >> held) as u8;
                len += 1;
            }
        }
        Ok(())
    })?;
    Ok(len)
}
