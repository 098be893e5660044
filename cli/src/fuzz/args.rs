//! The command line of `chunkfold fuzz`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use chunkfold::Format;
use clap::Args;

use super::dialect::Dialect;
use super::grade::Grade;
use super::kind::Kind;
use crate::choice::{format_where, one_of};

pub const DEFAULT_TIMEOUT: &str = "10";

#[derive(Debug, Args)]
pub struct Fuzz {
    /// Run with `sh -c` for each case: a provider's body in, chunk JSON Lines out
    #[arg(long, value_name = "COMMAND", required_unless_present = "export")]
    pub adapter: Option<OsString>,
    /// The dialect that the adapter reads
    #[arg(long, value_name = "DIALECT", value_parser = format_where(|it| Dialect::of(it).is_ok()))]
    pub from: Format,
    /// Serve each body on a loopback port, named in CHUNKFOLD_URL, and not on standard input
    #[arg(long)]
    pub http: bool,
    /// Start the adapter once, and tell it of each case in a line on its standard input
    #[arg(long)]
    pub resident: bool,
    /// How many cases to run [default: 300, or 3 for each stream if that is more]
    #[arg(long, value_name = "N")]
    pub runs: Option<NonZeroUsize>,
    /// What the random changes are drawn from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// A folder of response bodies, to use beside the built-in ones
    #[arg(long, value_name = "DIR")]
    pub corpus: Vec<PathBuf>,
    /// Do not report this kind of finding
    #[arg(long, value_name = "KIND", value_parser = one_of(Kind::all().map(|kind| (kind.name(), kind))))]
    pub allow: Vec<Kind>,
    /// The mildest grade of finding that fails the run
    #[arg(long, value_name = "GRADE", default_value = "quirk")]
    pub fail_on: Grade,
    /// A file of known findings, which are not reported
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write this run's findings to the baseline, in place of those of the same dialect
    #[arg(long, requires = "baseline", conflicts_with = "replay")]
    pub update_baseline: bool,
    /// The time limit for one case
    #[arg(long, value_name = "SECONDS", default_value = DEFAULT_TIMEOUT, value_parser = seconds)]
    pub timeout: Duration,
    /// How many cases to run at once [default: one for each processor, at most 8; 1 if resident]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The folder in which findings are saved
    #[arg(long, value_name = "DIR", default_value = "chunkfold-findings")]
    pub out: PathBuf,
    /// Run only the finding that is saved in this folder, or the findings in its folders
    #[arg(long, value_name = "DIR", conflicts_with_all = ["runs", "seed", "corpus", "out"])]
    pub replay: Option<PathBuf>,
    /// Run nothing, and write each case to this folder as a body and its right results
    #[arg(long, value_name = "DIR", conflicts_with_all = ["adapter", "baseline", "out"])]
    pub export: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
