//! The kinds of finding.

use chunkfold::Rule;

macro_rules! kinds {
    ($($kind:ident $name:literal $headline:literal $advice:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($kind,)*
            Broke(Rule),
        }

        impl Kind {
            /// Every kind, the gravest first.
            pub fn all() -> impl Iterator<Item = Self> {
                [$(Self::$kind),*].into_iter().chain(Rule::ALL.iter().copied().map(Self::Broke))
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* Self::Broke(rule) => rule.as_str() }
            }

            pub fn headline(self) -> &'static str {
                match self {
                    $(Self::$kind => $headline,)*
                    Self::Broke(_) => "the adapter's chunks break a rule",
                }
            }

            pub fn advice(self) -> &'static str {
                match self { $(Self::$kind => $advice,)* Self::Broke(rule) => rule.advice() }
            }
        }
    };
}

kinds! {
    UnsafeCall "unsafe-call"
        "the adapter handed out a call that must not be run"
        "finish with an error whenever the stream is cut, broken or carries an error"
    FalseSuccess "false-success"
        "the adapter passed a broken reply as finished"
        "finish normally only once the provider has said so, and no error has come"
    WrongCalls "wrong-calls"
        "the adapter got the tool calls wrong"
        "keep each call apart, with its first id and name, and join only its own fragments"
    WrongOutcome "wrong-outcome"
        "a sound reply came out with the wrong outcome"
        "real servers send streams like this one, so read it as `chunkfold decode` does"
    WrongText "wrong-text"
        "the adapter got the text wrong"
        "pass on every piece of text once, however the bytes are framed and split"
    WrongUsage "wrong-usage"
        "the adapter got the usage wrong"
        "send the latest counts, never their sum, and leave cached tokens out of the input"
    Hang "hang"
        "the adapter did not end the case in time"
        "exit, or under --resident print the end line and flush; if it is only slow, raise --timeout"
    Flood "flood"
        "the adapter printed far more than the body can account for"
        "look for a loop that does not stop at the end of the body"
    Junk "junk"
        "the adapter printed something that is not chunk JSON"
        "print only chunks, each field of its proper type, and log to standard error"
    StrayProcess "stray-process"
        "the adapter left a process running"
        "wait for every child process, or stop it, before exiting"
}

impl Kind {
    /// Its place in [`all`](Self::all).
    pub fn rank(self) -> Option<usize> {
        Self::all().position(|kind| kind == self)
    }

    /// Whether it is about the outcome or the calls. One fault can show as any of these.
    pub fn is_about_result(self) -> bool {
        matches!(
            self,
            Self::UnsafeCall | Self::FalseSuccess | Self::WrongCalls | Self::WrongOutcome
        )
    }

    /// Whether it is about how the adapter behaves, and not about how it reads a stream.
    pub fn is_about_conduct(self) -> bool {
        !self.is_about_result() && !matches!(self, Self::WrongText | Self::WrongUsage)
    }

    pub fn is_like(self, other: Self) -> bool {
        self == other || (self.is_about_result() && other.is_about_result())
    }

    /// Whether every such finding costs a wait, so that more of them are not worth the time.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::Hang | Self::Flood | Self::StrayProcess)
    }
}
