//! What only some dialects ask of the builder. A build with none of those leaves its code out.

use super::steps::Op;

#[derive(Clone, Copy)]
pub(crate) struct Uses(pub(crate) u16);

impl Uses {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const TYPE_BY_KEY: Self = Self(1);
    pub(crate) const MORE_NAME: Self = Self(1 << 1);
    pub(crate) const NAMESPACE: Self = Self(1 << 2);
    pub(crate) const DEFAULT: Self = Self(1 << 3);
    /// A [snapshot](Op::Snapshot) may follow a call's deltas, and even its end.
    pub(crate) const SNAPSHOT: Self = Self(1 << 4);
    /// [`Op::ArgumentAt`] and [`Op::EndArguments`].
    pub(crate) const PATHS: Self = Self(1 << 5);
    pub(crate) const ENTRY: Self = Self(1 << 6);
    pub(crate) const WITHDRAW_ALL: Self = Self(1 << 7);
    pub(crate) const TOP_USAGE: Self = Self(1 << 8);
    /// [`UsageUpdate::Merge`](super::UsageUpdate::Merge).
    pub(crate) const MERGED_USAGE: Self = Self(1 << 9);
    /// [`Join::Json`](super::Join::Json).
    pub(crate) const JSON_IN_STRINGS: Self = Self(1 << 10);

    /// What the rules that ask for the op must have declared.
    pub(crate) fn of(op: Op) -> Self {
        match op {
            Op::TypeByKey(..) => Self::TYPE_BY_KEY,
            Op::MoreName(..) => Self::MORE_NAME,
            Op::Namespace(..) => Self::NAMESPACE,
            Op::Default(..) => Self::DEFAULT,
            Op::Snapshot(..) => Self::SNAPSHOT,
            Op::ArgumentAt(..) | Op::EndArguments(_) => Self::PATHS,
            Op::Entry(..) => Self::ENTRY,
            Op::WithdrawAll => Self::WITHDRAW_ALL,
            Op::TopUsage => Self::TOP_USAGE,
            _ => Self::NONE,
        }
    }

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    #[inline(always)]
    pub(crate) const fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}
