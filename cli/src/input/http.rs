//! Takes the status and the headers off a response that `curl -i` or `curl -v` printed.

use std::io::BufRead;
use std::time::SystemTime;

use anyhow::{bail, ensure};
use chunkfold::{Response, retry_after_ms};

use super::head::{BOM, Head};

/// The most that may stand before the body.
const MOST_BYTES: usize = 1 << 20;

const STATUS_LINE: &str = "HTTP/";
/// How a line of curl's own may begin.
const CURL_LINES: [&str; 8] = ["* ", "> ", "< ", "{ [", "} [", "Note: ", "Warning: ", "curl: ("];
const METER: &str = "% Total";

/// The last response of a file: those before it were interim, redirects, or a proxy's.
#[derive(Debug, Default)]
pub struct Headers {
    pub status: u16,
    /// With names in lower case.
    fields: Vec<(String, String)>,
    /// How many lines came before the body.
    pub lines: u64,
    /// Whether curl's notes came too, so that more may stand in the body.
    pub is_verbose: bool,
    /// The blank line that ends the headers has not come.
    is_open: bool,
}

impl Headers {
    /// Leaves `head` at the body. A file with no headers is left as it is.
    pub fn take(head: &mut Head<impl BufRead>) -> anyhow::Result<Option<Self>> {
        let Some(mut at) = head.first_mark(MOST_BYTES) else { return Ok(None) };
        let mut openings =
            [STATUS_LINE, METER, "* ", "> ", "< HTTP/", "Note: ", "Warning: ", "curl: ("].iter();
        if !openings.any(|opening| head.has_at(at, opening.as_bytes())) {
            return Ok(None);
        }
        let mut headers = Self::default();
        while !headers.body_begins(head, at) {
            let end = head.find(at, MOST_BYTES, |byte| byte == b'\n');
            let end = end.map_or(head.seen().len(), |end| end + 1);
            ensure!(end < MOST_BYTES, "has more than {MOST_BYTES} bytes of headers");
            let line = String::from_utf8_lossy(&head.seen()[at..end]);
            ensure!(
                !line.trim_start().starts_with(METER),
                "holds curl's progress meter, which can break into any line; give curl -s"
            );
            if end == at || !headers.take_line(line.trim_end()) {
                break;
            }
            at = end;
        }
        if headers.status == 0 {
            let error =
                head.seen().split(|&byte| byte == b'\n').find(|it| it.starts_with(b"curl: "));
            let Some(error) = error else { return Ok(None) };
            bail!("holds no response, as {}", String::from_utf8_lossy(error).trim());
        }
        headers.lines = memchr::memchr_iter(b'\n', &head.seen()[..at]).count() as u64;
        let bom = if head.has_at(at, BOM) { BOM.len() } else { 0 };
        head.discard(at + bom);
        Ok(Some(headers))
    }

    pub fn is_error(&self) -> bool {
        self.status >= 400
    }

    /// A date to retry at counts from the response's own, as the file may be old.
    pub fn response(&self) -> Response<'_> {
        let header = |name: &str| Some(self.fields.iter().find(|it| it.0 == name)?.1.as_str());
        let clock = || Some(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_millis() as u64);
        let sent = header("date").and_then(|date| retry_after_ms(date, Some(0)));
        Response::from_headers(self.status, sent.or_else(clock), header)
    }

    /// It looks no further than it must, so that a live body is not held up.
    fn body_begins(&self, head: &mut Head<impl BufRead>, at: usize) -> bool {
        let curl_s = CURL_LINES.iter().filter(|_| self.is_verbose);
        let mut others = [STATUS_LINE, "\r\n", "\n"].iter().chain(curl_s);
        self.status != 0 && !self.is_open && !others.any(|start| head.has_at(at, start.as_bytes()))
    }

    /// Says whether the line comes before the body.
    fn take_line(&mut self, line: &str) -> bool {
        let received =
            line.strip_prefix("< ").or(line.strip_prefix('<').filter(|it| it.is_empty()));
        let is_note = CURL_LINES.iter().any(|start| line.starts_with(start));
        self.is_verbose |= self.status == 0 && is_note;
        let text = received.filter(|_| self.is_verbose).unwrap_or(line);
        if let Some(status) = status_of(text) {
            (self.status, self.is_open) = (status, true);
            self.fields.clear();
        } else if text.is_empty() {
            self.is_open = false;
        } else if let Some((name, value)) = field_of(text).filter(|_| self.is_open) {
            self.fields.push((name.to_ascii_lowercase(), value.to_owned()));
        } else {
            return self.is_verbose && (is_note || self.status == 0 || line == ">");
        }
        true
    }
}

fn status_of(line: &str) -> Option<u16> {
    let status = line.strip_prefix(STATUS_LINE)?.split_ascii_whitespace().nth(1)?;
    status.parse().ok().filter(|status| (100..=599).contains(status))
}

/// An event's line is no header, even if the blank line before it was lost.
fn field_of(line: &str) -> Option<(&str, &str)> {
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    line.split_once(':').filter(|(name, _)| {
        !["", "data", "event", "error"].contains(name) && name.bytes().all(is_token)
    })
}
