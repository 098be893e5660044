//! Which markup a decoder reads in a reply's text.

use core::ops::{BitOr, BitOrAssign};

/// The formats in which a model may have left its reasoning and its calls in the text, joined
/// with `|`. See [`Decoder::set_markup`](crate::Decoder::set_markup).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Markup(u16);

impl Markup {
    /// Text is only text, which is the default.
    pub const NONE: Self = Self(0);
    /// Reasoning between `<think>` and `</think>`, at the start of the reply.
    pub const THINK: Self = Self(1);
    /// Reasoning up to `</think>`, as the prompt held the opener.
    pub const THINK_OPEN: Self = Self(1 << 1);
    /// The calls of Hermes and Qwen3: JSON in `<tool_call>`.
    pub const HERMES: Self = Self(1 << 2);
    /// The calls of Qwen3-Coder: `<function=…>` in `<tool_call>`.
    pub const QWEN_XML: Self = Self(1 << 3);
    /// The calls of DeepSeek V3.2 and V4.
    pub const DSML: Self = Self(1 << 4);
    /// The calls of GLM: a name and `<arg_key>`s in `<tool_call>`.
    pub const GLM: Self = Self(1 << 5);
    /// The calls of Kimi K2.
    pub const KIMI: Self = Self(1 << 6);
    /// The calls of MiniMax-M2.
    pub const MINIMAX: Self = Self(1 << 7);
    /// The channels and calls of gpt-oss.
    pub const HARMONY: Self = Self(1 << 8);

    /// Each format with its name. Later releases add to the end.
    pub const NAMED: &'static [(&'static str, Self)] = &[
        ("think", Self::THINK),
        ("think-open", Self::THINK_OPEN),
        ("hermes", Self::HERMES),
        ("qwen-xml", Self::QWEN_XML),
        ("dsml", Self::DSML),
        ("glm", Self::GLM),
        ("kimi", Self::KIMI),
        ("minimax", Self::MINIMAX),
        ("harmony", Self::HARMONY),
    ];

    /// The format of this name, such as `qwen-xml`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, markup)| markup)
    }

    /// `|`, for constants.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `other` is read.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) const fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Markup {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Markup {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.with(other);
    }
}
