//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use chunkfold::{Format, Growing, Guard, Level, Markup, Rule};
use clap::builder::TypedValueParser;
use clap::{Args, Parser};

use crate::choice::{format_where, one_of};
use crate::input::{Limits, Reading};

const EXIT_CODES: &str = "\
Exit status:
  0  all is well
  1  an outcome is failed or interrupted, check found a violation, or fuzz has findings
  2  wrong usage, or a file or an adapter that cannot be used";

/// Checks and assembles a language model's streamed reply
#[derive(Debug, Parser)]
#[command(name = "chunkfold", version, after_help = EXIT_CODES)]
pub enum Command {
    /// Show a stream's text as it arrives, then its tool calls, usage and outcome
    Assemble(Assemble),
    /// Report each rule of the protocol that a stream breaks
    Check(Check),
    /// Turn a stream into chunk JSON, one chunk a line, as it arrives
    Decode(Decode),
    /// Print a reply, and its tools' results, as the items to append to the next request
    Turn(Turn),
    /// Write a reply as another dialect's stream, or as a strict one of its own
    Translate(Translate),
    /// Copy a reply's bytes, and hold its tool calls back until their verdict
    Relay(Relay),
    /// Give the failure code for a provider's error, and say whether it is retried
    Classify(Classify),
    /// Find the faults of an adapter, which turns a provider's stream into chunks
    #[cfg(unix)]
    Fuzz(crate::fuzz::Fuzz),
    #[cfg(unix)]
    #[command(name = crate::fuzz::RUNNER_COMMAND, hide = true)]
    Runner { adapter: OsString },
    /// List the rules of the protocol
    Rules,
}

#[derive(Debug, Args)]
pub struct Assemble {
    /// What the input is
    #[arg(long, value_name = "FORMAT", default_value = "auto", value_parser = readings())]
    pub from: Reading,
    /// Print one line of JSON for each stream
    #[arg(long)]
    pub json: bool,
    /// Whether a grammar violation is only reported, or ends the stream as failed
    #[arg(long, default_value = "observe", value_parser = guards())]
    pub guard: Guard,
    /// Judge the calls against the tools in this JSON: a request, its tools, or a list of names
    #[arg(long, value_name = "FILE")]
    pub tools: Vec<PathBuf>,
    #[command(flatten)]
    pub markup: MarkupArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// The files to read; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Check {
    /// What the input is
    #[arg(long, value_name = "FORMAT", default_value = "auto", value_parser = readings())]
    pub from: Reading,
    /// Print one line of JSON for each stream
    #[arg(long)]
    pub json: bool,
    /// Check the grammar alone, or the contract too
    #[arg(long, default_value = "contract", value_parser = levels())]
    pub level: Level,
    /// Do not report this rule; `chunkfold rules` lists them
    #[arg(long, value_name = "RULE", value_parser = rules(), hide_possible_values = true)]
    pub allow: Vec<Rule>,
    /// Begin a new stream after each finish
    #[arg(long)]
    pub split: bool,
    #[command(flatten)]
    pub markup: MarkupArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// The files to read; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Decode {
    /// What the input is
    #[arg(long, value_name = "FORMAT", default_value = "auto", value_parser = readings())]
    pub from: Reading,
    #[command(flatten)]
    pub markup: TypedMarkupArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// The file to read; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
}

#[derive(Debug, Args)]
pub struct Turn {
    /// What the input is; `chunks` takes a stored reply or message too
    #[arg(long, value_name = "FORMAT", default_value = "auto", value_parser = readings())]
    pub from: Reading,
    /// The dialect of the next request [default: the reply's own]
    #[arg(long, value_name = "DIALECT", value_parser = format_where(Format::has_turn))]
    pub to: Option<Format>,
    /// Answer the calls with these results: {"id":…,"output":…} or {"id":…,"error":…} for each
    #[arg(long, value_name = "FILE")]
    pub results: Option<PathBuf>,
    #[command(flatten)]
    pub markup: TypedMarkupArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// The file to read; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
}

#[derive(Debug, Args)]
pub struct Translate {
    /// The dialect to write
    #[arg(long, value_name = "DIALECT", value_parser = format_where(Format::is_translation_target))]
    pub to: Format,
    /// The reply's id, if the source has none
    #[arg(long)]
    pub id: Option<String>,
    /// The model's name, if the source has none
    #[arg(long)]
    pub model: Option<String>,
    /// The time of the reply, in seconds since 1970
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub created: u64,
    /// Write one JSON body in place of events
    #[arg(long)]
    pub whole: bool,
    #[command(flatten)]
    pub markup: MarkupArgs,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Debug, Args)]
pub struct Relay {
    /// Write nothing before the verdict, and an error as a JSON body
    #[arg(long)]
    pub whole: bool,
    /// It is taken only to say why it is refused.
    #[arg(long, hide = true)]
    pub markup: Vec<String>,
    #[command(flatten)]
    pub source: Source,
}

/// A reply that is passed on.
#[derive(Debug, Args)]
pub struct Source {
    /// What the input is
    #[arg(long, value_name = "FORMAT", default_value = "auto", value_parser = bodies())]
    pub from: Reading,
    /// Let through only calls to the tools in this JSON: a request, its tools, or a list of names
    #[arg(long, value_name = "FILE")]
    pub tools: Vec<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// The file to read; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
}

#[derive(Debug, Args)]
pub struct Classify {
    /// The HTTP status that came with the error
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(100..=599))]
    pub status: Option<u16>,
    /// The error's wording, or its JSON body; - reads it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: OsString,
}

#[derive(Debug, Args)]
pub struct MarkupArgs {
    /// Read the reasoning or the calls that the server leaves in the text in this format; it may repeat
    #[arg(id = "markup", long, value_name = "NAME", value_parser = markups())]
    names: Vec<Markup>,
}

impl MarkupArgs {
    pub fn formats(&self) -> Markup {
        self.names.iter().copied().fold(Markup::NONE, Markup::with)
    }
}

/// For a command that judges no call.
#[derive(Debug, Args)]
pub struct TypedMarkupArgs {
    #[command(flatten)]
    pub names: MarkupArgs,
    /// Give the values in markup the types that the tools in this JSON declare
    #[arg(long, value_name = "FILE", requires = "markup")]
    pub tools: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Args)]
pub struct LimitArgs {
    /// The most bytes of content in one stream
    #[arg(long, value_name = "N", default_value_t = Growing::DEFAULT_MAX_BYTES)]
    max_bytes: usize,
    /// The most blocks in one stream
    #[arg(long, value_name = "N", default_value_t = Growing::DEFAULT_MAX_BLOCKS)]
    max_blocks: usize,
}

impl From<LimitArgs> for Limits {
    fn from(args: LimitArgs) -> Self {
        Self { bytes: args.max_bytes, blocks: args.max_blocks }
    }
}

fn readings() -> impl TypedValueParser<Value = Reading> {
    one_of(body_readings().chain([("harness-log", Reading::Log)]))
}

fn bodies() -> impl TypedValueParser<Value = Reading> {
    one_of(body_readings())
}

fn body_readings() -> impl Iterator<Item = (&'static str, Reading)> {
    let bodies = Format::ALL.iter().map(|&format| (format.as_str(), Reading::Body(format)));
    [("auto", Reading::Auto)].into_iter().chain(bodies)
}

fn markups() -> impl TypedValueParser<Value = Markup> {
    one_of(Markup::NAMED.iter().copied())
}

fn guards() -> impl TypedValueParser<Value = Guard> {
    one_of([("observe", Guard::Observe), ("enforce", Guard::Enforce)])
}

fn levels() -> impl TypedValueParser<Value = Level> {
    one_of([Level::Grammar, Level::Contract].map(|level| (level.as_str(), level)))
}

fn rules() -> impl TypedValueParser<Value = Rule> {
    one_of(Rule::ALL.iter().map(|&rule| (rule.as_str(), rule)))
}
