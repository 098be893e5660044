//! The choice of markup, and of the types of its values.

use super::Decoder;
use super::machine::Machine;
use crate::invariant::bug;
use crate::keep::Keep;
use crate::markup::Markup;
use crate::storage::Buffer;
use crate::wire::builder::{Sifting, forget_types, has_types, recover_types};
use crate::wire::op::Flags;
use crate::wire::scratch::Scratch;

impl Machine {
    /// A meter sees no text, as it could not hold a call and be never full.
    #[inline]
    pub(super) fn sifting(&self) -> Sifting {
        let formats = if self.keep == Keep::NOTHING { Markup::NONE } else { self.markup };
        Sifting { formats, keep: self.keep }
    }

    /// Follows a change of the settings.
    pub(super) fn make_way_for_markup(&mut self) {
        if self.sifting().is_on() {
            self.ledger.keep |= Keep::TEXT;
        } else if self.keep == Keep::NOTHING {
            forget_types(&mut self.lanes);
        }
    }

    /// Whether text or calls may be held, which must come out before the finish.
    pub(super) fn may_hold_markup(&self) -> bool {
        self.sifting().is_on() && self.ledger.progress.is(Flags::HAS_BLOCK)
    }
}

impl<B: Buffer> Decoder<B> {
    /// Chooses the markup that is read in a dialect's text, and says whether it was in time: once
    /// input has been taken, this does nothing until a reset. Chunk JSON and a meter read none.
    ///
    /// ```
    /// use chunkfold::{Chunk, Decoded, Decoder, Format, Markup};
    ///
    /// let mut decoder = Decoder::new(Format::OpenAiChat, [0; 2048]);
    /// decoder.set_markup(Markup::THINK | Markup::HERMES);
    /// decoder.decode(br#"{"choices":[{"delta":{"content":"<think>Hm.</thi"}}]}"#);
    /// assert_eq!(decoder.decode(&[]).1, Decoded::Chunk(Chunk::reasoning_delta(0, "Hm.")));
    /// ```
    pub fn set_markup(&mut self, markup: Markup) -> bool {
        if self.is_untouched() {
            self.machine.markup = markup;
        }
        self.machine.configure(self.machine.format, self.machine.keep)
    }

    #[cfg(all(feature = "translate", feature = "tools"))]
    pub(crate) fn markup(&self) -> Markup {
        self.machine.markup
    }

    /// Has the schemas of these tools decide whether a value that markup writes bare is a string.
    /// It judges no call. It copies 9 bytes to the buffer for each tool and each parameter, which
    /// last as long as markup is read. Once input has been taken, and in a meter, it does nothing.
    ///
    /// # Errors
    ///
    /// If the buffer is too small. The decoder then knows no tool.
    #[cfg(feature = "tools")]
    pub fn set_markup_tools(
        &mut self,
        tools: &crate::toolset::ToolSet<impl AsRef<[u8]>>,
    ) -> Result<(), crate::storage::Limit> {
        use crate::wire::scratch::Halt;

        while self.is_untouched() && self.machine.keep != Keep::NOTHING {
            let mut scratch = Scratch::new(self.buffer.bytes_mut(), &mut self.machine.lanes);
            let set = crate::wire::builder::set_types(&mut scratch, |add| {
                tools.each_parameter(add, Halt::Bug)
            });
            match set {
                Ok(()) => break,
                Err(Halt::Full) if self.double() => {}
                Err(Halt::Full) => return Err(crate::storage::Limit::Scratch),
                Err(_) => {
                    self.abandon();
                    break;
                }
            }
        }
        Ok(())
    }

    /// Reads no markup, and knows no tool.
    #[cfg(feature = "translate")]
    pub(crate) fn forget_markup(&mut self) {
        forget_types(&mut self.machine.lanes);
        self.set_markup(Markup::NONE);
    }

    pub(super) fn has_types(&self) -> bool {
        self.machine.sifting().is_on() && has_types(&self.machine.lanes)
    }

    /// Follows a reset.
    pub(super) fn recover_types(&mut self) {
        let mut scratch = Scratch::new(self.buffer.bytes_mut(), &mut self.machine.lanes);
        if recover_types(&mut scratch).is_err() {
            bug();
            self.abandon();
        }
    }
}
