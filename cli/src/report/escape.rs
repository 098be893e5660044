//! Keeps a model's text from steering the terminal.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

const ARABIC_LETTER_MARK: char = '\u{61c}';

/// Whether a character moves the cursor, begins an escape sequence or reorders the line.
fn steers(character: char) -> bool {
    character != '\t'
        && (character.is_control()
            || matches!(character, ARABIC_LETTER_MARK | '\u{200e}' | '\u{200f}')
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'))
}

/// Shows a value on one line, with each character that steers spelled as an escape.
pub struct Visible<T>(pub T);

impl<T: Display> Display for Visible<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(Escaping(f), "{}", self.0)
    }
}

struct Escaping<'a, 'b>(&'a mut fmt::Formatter<'b>);

impl fmt::Write for Escaping<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut written = 0;
        for (at, found) in text.match_indices(steers) {
            write!(self.0, "{}{}", &text[written..at], found.escape_default())?;
            written = at + found.len();
        }
        self.0.write_str(&text[written..])
    }
}

/// Formats JSON on one line, through [`write_json`].
pub struct Compact;

impl serde_json::ser::Formatter for Compact {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        write_json(to, text)
    }

    fn write_raw_fragment<W: Write + ?Sized>(&mut self, to: &mut W, json: &str) -> io::Result<()> {
        write_json(to, json)
    }
}

/// Valid JSON has no raw C0 character in a string, and no other that steers outside one.
pub fn write_json(writer: &mut (impl Write + ?Sized), json: &str) -> io::Result<()> {
    // `memchr` looks for three bytes at most, and this mark begins with a fourth.
    for (at, part) in json.split(ARABIC_LETTER_MARK).enumerate() {
        writer.write_all(if at == 0 { b"" } else { br"\u061c" })?;
        write_json_part(writer, part)?;
    }
    Ok(())
}

fn write_json_part(writer: &mut (impl Write + ?Sized), json: &str) -> io::Result<()> {
    let (bytes, mut written) = (json.as_bytes(), 0);
    // These are the first bytes of DEL, of C1 and of the rest.
    for at in memchr::memchr3_iter(0x7f, 0xc2, 0xe2, bytes) {
        if let Some(found) = json[at..].chars().next().filter(|&found| steers(found)) {
            write!(writer, "{}\\u{:04x}", &json[written..at], u32::from(found))?;
            written = at + found.len_utf8();
        }
    }
    writer.write_all(&bytes[written..])
}
