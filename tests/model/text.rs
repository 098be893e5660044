//! A block's text, kept as it was sent and decoded by the standard library.

use chunkfold::Delta;

#[derive(Clone, Debug)]
enum Run {
    Bytes(Vec<u8>),
    Units(Vec<u16>),
}

#[derive(Clone, Debug, Default)]
pub struct Text(Vec<Run>);

impl Text {
    pub fn whole(text: &str) -> Self {
        let mut whole = Self::default();
        whole.add(&text.into());
        whole
    }

    pub fn add(&mut self, delta: &Delta) {
        let (low, high) = delta.surrogates();
        self.add_unit(low);
        match (self.0.last_mut(), delta.as_bytes()) {
            (_, []) => {}
            (Some(Run::Bytes(bytes)), more) => bytes.extend(more),
            (_, more) => self.0.push(Run::Bytes(more.to_vec())),
        }
        self.add_unit(high);
    }

    /// Gives up on an unfinished character.
    pub fn flush(&mut self) {
        *self = Self::whole(&self.lossy());
    }

    /// The text, less a character that may still complete.
    pub fn shown(&self) -> String {
        let mut text = self.lossy();
        if self.is_unfinished() {
            text.pop();
        }
        text
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add_unit(&mut self, unit: Option<u16>) {
        match (self.0.last_mut(), unit) {
            (_, None) => {}
            (Some(Run::Units(units)), Some(unit)) => units.push(unit),
            (_, Some(unit)) => self.0.push(Run::Units(vec![unit])),
        }
    }

    fn lossy(&self) -> String {
        let decode = |run: &Run| match run {
            Run::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            Run::Units(units) => String::from_utf16_lossy(units),
        };
        self.0.iter().map(decode).collect()
    }

    fn is_unfinished(&self) -> bool {
        match self.0.last() {
            None => false,
            Some(Run::Units(units)) => units.last().is_some_and(|&unit| unit < 0xdc00),
            Some(Run::Bytes(bytes)) => bytes.utf8_chunks().last().is_some_and(|last| {
                std::str::from_utf8(last.invalid()).is_err_and(|error| error.error_len().is_none())
            }),
        }
    }
}
