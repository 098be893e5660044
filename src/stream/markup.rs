//! A stream's choice of markup.

use super::ByteStream;
use crate::markup::Markup;
use crate::storage::{Buffer, Storage};

impl<S: Storage, B: Buffer> ByteStream<S, B> {
    /// See [`Decoder::set_markup`](crate::Decoder::set_markup).
    pub fn set_markup(&mut self, markup: Markup) -> bool {
        self.decoder.set_markup(markup)
    }

    /// See [`Decoder::set_markup_tools`](crate::Decoder::set_markup_tools).
    ///
    /// # Errors
    ///
    /// If the buffer is too small.
    #[cfg(feature = "tools")]
    pub fn set_markup_tools(
        &mut self,
        tools: &crate::toolset::ToolSet<impl AsRef<[u8]>>,
    ) -> Result<(), crate::storage::Limit> {
        self.decoder.set_markup_tools(tools)
    }
}
