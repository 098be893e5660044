//! A signed replay entry in disguise, so that it can travel through another dialect: base64 of
//! `{"chunkfold":1,"dialect":…,"entry":…}`.

use crate::wire::dialect::Format;

/// The envelope as a JSON string, and the length of that.
pub(crate) fn seal(dialect: Format, entry: &[u8]) -> (impl Iterator<Item = u8>, usize) {
    let name = dialect.as_str().as_bytes();
    let parts = [br#"{"chunkfold":1,"dialect":""#, name, br#"","entry":"#, entry, b"}"];
    let len = parts.iter().map(|part| part.len()).fold(0, usize::saturating_add);
    let mut bytes = parts.into_iter().flatten().copied();
    let groups =
        core::iter::from_fn(move || Some(base64(bytes.next()?, bytes.next(), bytes.next())));
    let quoted = [b'"'].into_iter().chain(groups.flatten()).chain([b'"']);
    (quoted, len.div_ceil(3).saturating_mul(4).saturating_add(2))
}

// The crates for this link panic paths.
fn base64(first: u8, second: Option<u8>, third: Option<u8>) -> [u8; 4] {
    let bits = u32::from_be_bytes([0, first, second.unwrap_or(0), third.unwrap_or(0)]);
    let digit = |shift: u32| match (bits >> shift & 63) as u8 {
        six @ ..26 => b'A' + six,
        six @ ..52 => b'a' - 26 + six,
        six @ ..62 => six - 52 + b'0',
        62 => b'+',
        _ => b'/',
    };
    [digit(18), digit(12), second.map_or(b'=', |_| digit(6)), third.map_or(b'=', |_| digit(0))]
}
