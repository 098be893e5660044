//! The exit status.

/// How a command went. The later of two is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    /// An outcome is bad, or a rule is broken.
    Found = 1,
    /// The command could not do its job.
    Trouble = 2,
    /// What a shell reports for a process that a closed pipe killed. It is not 0, as the rest of
    /// the stream was never judged.
    PipeClosed = 141,
}
