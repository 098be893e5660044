//! Why tools could not be added to a set.

use core::fmt;

use super::budget::Halt;
use super::words::Words;

/// Why tools could not be added to a set. `Display` names the tool and the place in its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolSetError {
    is_full: bool,
    message: Message,
}

impl ToolSetError {
    /// Whether the only trouble so far is that the set's memory is too small.
    pub const fn is_full(&self) -> bool {
        self.is_full
    }

    /// What is wrong, cut to about 250 bytes.
    pub fn message(&self) -> &str {
        &self.message.0
    }

    pub(super) fn written(write: impl FnOnce(&mut Words<'_>)) -> Self {
        let mut message = Message(heapless::String::new());
        write(&mut Words::new(&mut message));
        Self { is_full: false, message }
    }

    pub(super) fn saying(text: &str) -> Self {
        Self::written(|words| {
            words.say(text);
        })
    }
}

impl From<Halt> for ToolSetError {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Full => Self { is_full: true, ..Self::saying("the tool set's memory is full") },
            Halt::TooLong | Halt::Bug => Self::saying("the tools could not be read"),
        }
    }
}

impl fmt::Display for ToolSetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for ToolSetError {}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Message(heapless::String<250, u8>);

impl fmt::Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|character| self.0.push(character)).or(Err(fmt::Error))
    }
}
