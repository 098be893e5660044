//! The least that SSE needs: finds `data:` lines with memchr, and copies only one that is split.

#[derive(Default)]
pub struct Lines {
    partial: Vec<u8>,
}

impl Lines {
    pub fn data(&mut self, piece: &[u8], mut visit: impl FnMut(&[u8])) {
        let mut line =
            |line: &[u8]| line.strip_prefix(b"data:").map(|data| visit(data.trim_ascii()));
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', piece) {
            if self.partial.is_empty() {
                line(&piece[start..end]);
            } else {
                self.partial.extend_from_slice(&piece[..end]);
                line(&self.partial);
                self.partial.clear();
            }
            start = end + 1;
        }
        self.partial.extend_from_slice(&piece[start..]);
    }
}
