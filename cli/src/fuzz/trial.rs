//! One body, run through the adapter and judged.

use std::ffi::OsStr;
use std::num::NonZeroUsize;

use anyhow::{Context, bail};

use super::args::Fuzz;
use super::case::{Case, Cases};
use super::dialect::{Dialect, Framing};
use super::expected::Expected;
use super::fold::Folded;
use super::judge::{Finding, judge};
use super::probe::Probe;
use super::runner::{Job, Response, Run, Runners};

pub struct Trial {
    pub probe: Probe,
    pub run: Run,
    pub expected: Expected,
    pub theirs: Folded,
    /// Those that are not muted.
    pub findings: Vec<Finding>,
}

impl Trial {
    fn died_at_once(&self) -> bool {
        self.run.status.is_some_and(|status| status != 0) && self.run.stdout.is_empty()
    }
}

pub struct Adapter<'a> {
    pub args: &'a Fuzz,
    pub dialect: &'static Dialect,
    pub command: &'a OsStr,
    http: bool,
    runners: Runners<'a>,
}

impl<'a> Adapter<'a> {
    pub fn new(args: &'a Fuzz, http: bool) -> anyhow::Result<Self> {
        let command = args.adapter.as_deref().context("--adapter is needed")?;
        let (dialect, runners) = (Dialect::of(args.from)?, Runners::new(command)?);
        Ok(Self { args, dialect, command, http, runners })
    }

    /// A resident adapter is started once, unless more are asked for.
    pub fn jobs(&self) -> Option<NonZeroUsize> {
        self.args.jobs.or(self.args.resident.then_some(NonZeroUsize::MIN))
    }

    pub fn attempt(&self, probe: Probe) -> anyhow::Result<Trial> {
        let run = self.runners.run(&self.job(&probe)).context("the adapter could not be run")?;
        let expected = Expected::of(&probe, self.args.from)?;
        let theirs = Folded::of_output(&run.stdout, run.status)?;
        let findings = judge(&run, &theirs, &expected, &self.args.allow);
        Ok(Trial { probe, run, expected, theirs, findings })
    }

    /// Runs the first case. An adapter that dies without a word on it, and on every plain stream
    /// too, has not begun to work, and would seem to pass each case that calls for a failure.
    pub fn attempt_first(&self, probe: Probe, cases: &Cases) -> anyhow::Result<Trial> {
        let first = self.attempt(probe)?;
        for original in cases.plain() {
            let plain = Case { original, steps: Vec::new() }.probe(self.dialect);
            if !first.died_at_once() || !self.attempt(plain)?.died_at_once() {
                return Ok(first);
            }
        }
        let (status, stderr) = (first.run.status.unwrap_or_default(), first.run.stderr);
        bail!(
            "the adapter could not be run: it exits with status {status}, and prints no chunk\n{stderr}"
        )
    }

    fn job(&self, Probe { body, terms, .. }: &Probe) -> Job {
        let bytes = body.bytes();
        let edges = [vec![0], body.splits(), vec![bytes.len()]].concat();
        let pieces = edges.windows(2).map(|edge| bytes[edge[0]..edge[1]].to_vec()).collect();
        let content_type = match bytes.trim_ascii_start().first() {
            Some(b'<') => "text/html",
            _ if terms.status < 300 && self.dialect.framing == Framing::JsonLines => {
                "application/x-ndjson"
            }
            Some(b'{' | b'[') => "application/json",
            _ => "text/event-stream",
        };
        Job {
            response: Response {
                status: terms.status,
                content_type: content_type.to_owned(),
                pieces,
            },
            dialect: self.dialect.format.to_owned(),
            tools: terms.tools.clone(),
            http: self.http,
            resident: self.args.resident,
            timeout: self.args.timeout,
        }
    }
}
