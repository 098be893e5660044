//! How much a finding matters.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// The later of two is the graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// Another server's habit, or chunkfold's own policy
    Quirk,
    /// The provider's documented stream was misread
    Spec,
    /// A wrong call ran, or a cut passed
    Unsafe,
}

impl Grade {
    pub fn name(self) -> &'static str {
        match self {
            Self::Quirk => "quirk",
            Self::Spec => "spec",
            Self::Unsafe => "unsafe",
        }
    }
}

/// On whose word a body must be read as our decoder reads it. The later of two is the weaker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The dialect's own provider sends it, or the SSE standard allows it.
    #[default]
    Documented,
    /// Another server or a proxy sends it.
    Habit,
    /// Our reading is a choice, and another does no harm or is what the SSE standard demands.
    Policy,
}

impl Basis {
    /// The grade of a misreading, which may be one that runs a wrong call or passes a cut.
    pub fn grade(self, does_harm: bool) -> Grade {
        match self {
            Self::Documented | Self::Habit if does_harm => Grade::Unsafe,
            Self::Documented => Grade::Spec,
            Self::Habit | Self::Policy => Grade::Quirk,
        }
    }
}
