//! The least that framing needs: finds lines with memchr, or frames by their length, and copies only
//! one that is split.

#[derive(Default)]
pub struct Lines {
    partial: Vec<u8>,
}

impl Lines {
    pub fn data(&mut self, piece: &[u8], mut visit: impl FnMut(&[u8])) {
        self.each(piece, |line| {
            line.strip_prefix(b"data:").into_iter().for_each(|data| visit(data.trim_ascii()))
        });
    }

    pub fn each(&mut self, piece: &[u8], mut visit: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', piece) {
            if self.partial.is_empty() {
                visit(&piece[start..end]);
            } else {
                self.partial.extend_from_slice(&piece[..end]);
                visit(&self.partial);
                self.partial.clear();
            }
            start = end + 1;
        }
        self.partial.extend_from_slice(&piece[start..]);
    }

    /// Shows the event type and the payload of each of AWS's frames, once its checksums match.
    pub fn frames(&mut self, mut piece: &[u8], mut visit: impl FnMut(&[u8], &[u8])) {
        let len =
            |start: &[u8]| start.first_chunk().map_or(4, |it| u32::from_be_bytes(*it) as usize);
        while !piece.is_empty() {
            if self.partial.is_empty() && len(piece) <= piece.len() {
                open(piece.split_off(..len(piece)).unwrap(), &mut visit);
                continue;
            }
            let lacking = len(&self.partial) - self.partial.len();
            self.partial.extend_from_slice(piece.split_off(..lacking.min(piece.len())).unwrap());
            if self.partial.len() == len(&self.partial) {
                open(&self.partial, &mut visit);
                self.partial.clear();
            }
        }
    }
}

fn open(frame: &[u8], visit: &mut impl FnMut(&[u8], &[u8])) {
    let (word, end) =
        (|at: usize| u32::from_be_bytes(*frame[at..].first_chunk().unwrap()), frame.len() - 4);
    assert!(crc32fast::hash(&frame[..8]) == word(8) && crc32fast::hash(&frame[..end]) == word(end));
    let (mut headers, payload) = frame[12..end].split_at(word(4) as usize);
    while let [len, rest @ ..] = headers {
        let (name, rest) = rest.split_at((*len).into());
        let value;
        (value, headers) = rest[3..].split_at(u16::from_be_bytes([rest[1], rest[2]]).into());
        if name == b":event-type" {
            return visit(value, payload);
        }
    }
}
