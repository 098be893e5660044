//! One body, run through the adapter and judged.

use std::path::PathBuf;

use anyhow::{Context, bail};

use super::args::Fuzz;
use super::body::Body;
use super::case::Original;
use super::fold::Folded;
use super::judge::{Finding, Signature, judge};
use super::runner::{self, Job, Run};

pub struct Trial {
    pub body: Body,
    pub run: Run,
    pub ours: Folded,
    pub theirs: Folded,
    /// Those that are not muted.
    pub findings: Vec<Finding>,
}

impl Trial {
    pub fn finding(&self, signature: Signature) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.signature == signature)
    }

    fn died_at_once(&self) -> bool {
        self.run.status.is_some_and(|status| status != 0) && self.run.stdout.is_empty()
    }
}

pub struct Adapter<'a> {
    pub args: &'a Fuzz,
    pub http: bool,
    own_program: PathBuf,
}

impl<'a> Adapter<'a> {
    pub fn new(args: &'a Fuzz, http: bool) -> anyhow::Result<Self> {
        let own_program = std::env::current_exe().context("cannot find chunkfold's own program")?;
        Ok(Self { args, http, own_program })
    }

    pub fn attempt(&self, body: Body) -> anyhow::Result<Trial> {
        let bytes = body.bytes();
        let edges = [vec![0], body.splits(), vec![bytes.len()]].concat();
        let pieces = edges.windows(2).map(|edge| bytes[edge[0]..edge[1]].to_vec()).collect();
        let job = Job { pieces, http: self.http, timeout: self.args.timeout };
        let run = runner::delegate(&self.own_program, &self.args.adapter, &job)
            .context("the adapter could not be run")?;

        let ours = Folded::of_body(&bytes, self.args.from)?;
        let theirs = Folded::of_output(&run.stdout, run.status)?;
        let mut findings = judge(&run, &theirs, &ours, body.damaged);
        findings.retain(|finding| !self.args.allow.contains(&finding.signature.kind));
        Ok(Trial { body, run, ours, theirs, findings })
    }

    /// Runs the first case. An adapter that dies without a word on it, and on every plain stream
    /// too, has not begun to work, and would seem to pass each case that calls for a failure.
    pub fn attempt_first(&self, body: Body, plain: &[Original]) -> anyhow::Result<Trial> {
        let first = self.attempt(body)?;
        for original in plain {
            if !first.died_at_once() || !self.attempt(original.body.clone())?.died_at_once() {
                return Ok(first);
            }
        }
        let (status, stderr) = (first.run.status.unwrap_or_default(), first.run.stderr);
        bail!(
            "the adapter could not be run: it exits with status {status}, and prints no chunk\n{stderr}"
        )
    }
}
