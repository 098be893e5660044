//! What writing a reply in another form could not keep.

use core::fmt;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal,)*) => {
        /// A kind of thing that was lost in writing.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Loss {
            $($(#[$doc])* $kind,)*
        }

        impl Loss {
            /// Every kind. Later releases add to the end.
            pub const ALL: &'static [Self] = &[$(Self::$kind),*];

            /// The kind's name, such as `blank-text`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

kinds! {
    /// A server tool's use or result, an image or another opaque block.
    Opaque = "opaque",
    /// Citations, a `phase`, a cost, a call's namespace or the like.
    Metadata = "metadata",
    /// A signature that has no place.
    Signature = "signature",
    /// The finish `paused`, which became a token limit.
    Finish = "finish",
    /// A call's id, which was rewritten.
    Id = "id",
    /// The position of text among calls.
    Order = "order",
    /// A text block of white space alone.
    BlankText = "blank-text",
    /// The count of cache writes, which was folded into input.
    CacheWrite = "cache-write",
    /// Another dialect's reasoning, in a turn.
    Reasoning = "reasoning",
    /// A call that was dropped or emptied.
    Call = "call",
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// How often each kind of [`Loss`] occurred.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Losses([u32; Loss::ALL.len()]);

impl Losses {
    pub(crate) const NONE: Self = Self([0; Loss::ALL.len()]);

    /// The count of one kind.
    pub fn count(&self, loss: Loss) -> u32 {
        self.0.get(loss as usize).copied().unwrap_or(0)
    }

    /// The kinds that occurred, each with its count.
    pub fn iter(&self) -> impl Iterator<Item = (Loss, u32)> + use<> {
        Loss::ALL.iter().copied().zip(self.0).filter(|&(_, count)| count > 0)
    }

    pub(crate) fn add_if(&mut self, is_lost: bool, loss: Loss) {
        if let Some(count) = self.0.get_mut(loss as usize) {
            *count = count.saturating_add(is_lost.into());
        }
    }
}
