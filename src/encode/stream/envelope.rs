//! A signed replay entry in disguise, so that it can travel through another dialect: base64 of
//! `{"chunkfold":1,"dialect":…,"entry":…}`.

use super::hold::{Full, Hold};
use crate::storage::{Buffer, copy};
use crate::text::BASE64_DIGITS;
use crate::wire::dialect::Format;

/// Adds the envelope, as a JSON string.
pub(super) fn seal(
    hold: &mut Hold<impl Buffer>,
    dialect: Format,
    entry: &[u8],
) -> Result<(), Full> {
    let name = dialect.as_str().as_bytes();
    let parts = [br#"{"chunkfold":1,"dialect":""#, name, br#"","entry":"#, entry, b"}"];
    let len = parts.iter().map(|part| part.len()).fold(0, usize::saturating_add);
    let groups = len.div_ceil(3);
    hold.push_with(groups.saturating_mul(4).saturating_add(2), |room| {
        let [first, digits @ .., last] = room else { return None };
        (*first, *last) = (b'"', b'"');
        // The JSON lies at the end of the room, where the digits never overtake it.
        let end = parts
            .iter()
            .try_fold(groups, |at, part| copy(digits, at, part).map(|()| at + part.len()))?;
        digits.get_mut(end..)?.fill(0);
        for group in 0..groups {
            let bytes = *digits.get(groups + 3 * group..)?.first_chunk()?;
            *digits.get_mut(4 * group..)?.first_chunk_mut()? = base64(bytes);
        }
        digits.get_mut(end..).map(|padding| padding.fill(b'='))
    })
}

#[inline]
fn base64([first, second, third]: [u8; 3]) -> [u8; 4] {
    let bits = u32::from_be_bytes([0, first, second, third]);
    let digit =
        |shift: u32| BASE64_DIGITS.get((bits >> shift & 63) as usize).map_or(b'=', |&it| it);
    [digit(18), digit(12), digit(6), digit(0)]
}
