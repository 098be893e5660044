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

    /// Runs `work`, which says what is malformed before it halts for that. All share this one
    /// message, as a microcontroller's stack has no room for a copy in each frame.
    #[inline(always)]
    pub(super) fn catch(work: impl FnOnce(&mut Words<'_>) -> Result<(), Halt>) -> Result<(), Self> {
        let mut error = Self { is_full: false, message: Message(heapless::String::new()) };
        let mut words = Words::new(&mut error.message);
        let Err(halt) = work(&mut words) else { return Ok(()) };
        words.say(match halt {
            Halt::Malformed => "",
            Halt::Full => "the tool set's memory is full",
            Halt::TooLong | Halt::Bug => "the tools could not be read",
        });
        error.is_full = halt == Halt::Full;
        Err(error)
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
