//! The table of rules.

use core::fmt;

/// How grave a broken rule is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// The chunks come in an order that the protocol forbids.
    Grammar,
    /// The order is allowed, but what the chunks say does not add up.
    Contract,
}

impl Level {
    /// The name as JSON spells it.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Grammar => "grammar",
            Self::Contract => "contract",
        }
    }
}

/// Each column becomes a function of its own, so the linker drops the texts that nobody reads.
macro_rules! rules {
    ($($rule:ident $level:ident $name:literal $broken_by:literal $expected:literal $advice:literal)*) => {
        /// A rule of the protocol.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("`", $name, "`: ", $broken_by, ".")] $rule,)*
        }

        impl Rule {
            /// Every rule, in the order in which one chunk's violations are reported.
            pub const ALL: &'static [Self] = &[$(Self::$rule),*];

            /// The name as JSON spells it.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$rule => $name,)* }
            }

            /// How grave it is to break the rule.
            pub const fn level(self) -> Level {
                match self { $(Self::$rule => Level::$level,)* }
            }

            /// What breaks the rule.
            pub const fn broken_by(self) -> &'static str {
                match self { $(Self::$rule => $broken_by,)* }
            }

            /// A sentence that says what was expected.
            pub const fn message(self) -> &'static str {
                match self { $(Self::$rule => $expected,)* }
            }

            /// What the sender should do about it.
            pub const fn advice(self) -> &'static str {
                match self { $(Self::$rule => $advice,)* }
            }
        }
    };
}

rules! {
    AfterFinish Grammar "after-finish"
        "any chunk after a finish"
        "expected nothing after the finish"
        "hold the finish back until everything else, usage included, is sent"
    InvalidIndex Grammar "invalid-index"
        "an index that is negative, fractional or above 2^53-1"
        "expected a whole index from 0 to 2^53-1"
        "number the blocks yourself instead of passing on the provider's index"
    RepeatedStart Grammar "repeated-start"
        "a block-start for an index that is open"
        "expected one block-start, but the block is already open"
        "start each block once, and give a new block a new index"
    DeltaWithoutOpenBlock Grammar "delta-without-open-block"
        "a delta whose index has no open block of the delta's type"
        "expected an open block of this delta's type"
        "send a block-start of that type first, and no delta after the block-end"
    EndWithoutOpenBlock Grammar "end-without-open-block"
        "a block-end for an index that is not open"
        "expected an open block for this block-end"
        "start the block first, and end it once"
    EndTypeMismatch Grammar "end-type-mismatch"
        "a block-end of another type than was opened"
        "expected the block to end with the type that it started with"
        "end the open block, and start the other type under a new index"
    RepeatedUsage Grammar "repeated-usage"
        "a second usage"
        "expected usage at most once"
        "keep the latest counts, and send them once, just before the finish"
    FinishWithOpenBlocks Grammar "finish-with-open-blocks"
        "a finish other than error or aborted while a block is open"
        "expected a block-end before this finish"
        "end every open block before the finish"
    MissingFinish Grammar "missing-finish"
        "the end of input with no finish"
        "expected a finish before the end of input"
        "always send a finish; for a stream that was cut, the error STREAM_CLOSED"
    IndexReused Contract "index-reused"
        "a block-start for a closed index"
        "expected a new index, as the first close wins and this block is lost"
        "give every block an index of its own"
    IndexOutOfOrder Contract "index-out-of-order"
        "indexes that do not count 0, 1, 2 in first-seen order"
        "expected new indexes to count 0, 1, 2"
        "number the blocks from 0 as they start"
    EndDiffersFromDeltas Contract "end-differs-from-deltas"
        "a block that had deltas and closes with other content"
        "expected the block to end with the content of its deltas"
        "build the block-end from the deltas that were sent"
    ToolCallIdentity Contract "tool-call-identity"
        "an id or name that changes or is blanked mid-call, or is empty at its close"
        "expected the call to have one id and one name, neither empty"
        "remember the first id and name, and do not overwrite them with later fragments"
    DuplicateCallId Contract "duplicate-call-id"
        "two calls with one id"
        "expected an id that no other call has"
        "make up a unique id when the provider gives none or repeats one"
    ArgumentsNotJson Contract "arguments-not-json"
        "a stop or tool-calls finish with a call whose arguments are neither empty nor one JSON object"
        "expected the call's arguments to be empty or one JSON object"
        "keep parallel calls apart, and finish a cut call with max-tokens or an error"
    ToolCallsWithoutCall Contract "tool-calls-without-call"
        "a tool-calls finish with no call"
        "expected a tool call before a tool-calls finish"
        "check that no call was dropped, or finish with stop"
    EmptyResponse Contract "empty-response"
        "a stop finish with no block"
        "expected a block before a stop finish"
        "finish an empty reply with the error EMPTY_RESPONSE, so that it is retried"
    ReplayMisaligned Contract "replay-misaligned"
        "replay entries that do not number the blocks"
        "expected one replay entry for each block"
        "give every block an entry, null if it needs none, or leave `blocks` out"
    InvalidFailure Contract "invalid-failure"
        "an error or aborted finish whose failure is missing or invalid"
        "expected a failure with a message and a code, and any status, delay and request id valid"
        "leave out what is unknown; a status is 100 to 599, and a delay is above 0"
    OverflowUnderWrongCode Contract "overflow-under-wrong-code"
        "a context overflow's wording under a code other than CONTEXT_WINDOW_EXCEEDED"
        "expected the code CONTEXT_WINDOW_EXCEEDED for a context overflow"
        "classify the provider's error, so that the host shortens the context"
}

impl Rule {
    /// The rule with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.as_str() == name)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A set of rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rules(u32);

const _: () = assert!(Rule::ALL.len() <= u32::BITS as usize);

impl Rules {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn add_if(&mut self, broken: bool, rule: Rule) {
        self.0 |= u32::from(broken) << rule as u32;
    }

    pub(crate) fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u32 & 1 == 1
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(crate) fn first(self) -> Option<Rule> {
        Rule::ALL.get(self.0.trailing_zeros() as usize).copied()
    }

    pub(crate) fn take_first(&mut self) -> Option<Rule> {
        let first = self.first();
        self.0 &= self.0.wrapping_sub(1);
        first
    }
}
