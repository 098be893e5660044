//! The right ways to read a body, and how much harm a wrong one does.

use chunkfold::{Code, Format, Level, Outcome};

use super::body::{Body, without_half_event};
use super::dialect::Dialect;
use super::fold::Folded;
use super::grade::Grade;
use super::kind::Kind;
use super::probe::{OK, Probe, Terms, surplus};
use super::shape;

pub struct Expected {
    /// What our own decoder gives.
    pub ours: Folded,
    /// What is as good, as the adapter cannot see or cannot say more.
    others: Vec<Folded>,
    /// What the stream gave before a change damaged it.
    pub whole: Option<Folded>,
    has_reason: bool,
    has_all_content: bool,
    pub terms: Terms,
}

impl Expected {
    pub fn of(probe: &Probe, format: Format) -> anyhow::Result<Self> {
        let (dialect, bytes) = (Dialect::of(format)?, probe.body.bytes());
        let read = |bytes: &[u8]| Folded::of_body(bytes, probe.terms.status, format);
        let ours = read(&bytes);
        let mut others = Vec::from_iter(without_half_event(&bytes, dialect.framing).map(read));
        if probe.terms.status == OK {
            others.push(Folded::of_chunks_from(&bytes, format)?);
        }
        let parse = |bytes: &[u8]| Body::parse(bytes, dialect.framing);
        let (sent, whole) = (parse(&bytes), probe.whole.as_ref().map(Body::bytes));
        Ok(Self {
            ours,
            others,
            whole: whole.as_deref().map(read),
            has_reason: shape::has_reason(&sent, dialect),
            has_all_content: whole
                .is_some_and(|whole| shape::has_all_content(&sent, &parse(&whole), dialect)),
            terms: probe.terms.clone(),
        })
    }

    pub fn readings(&self) -> impl Iterator<Item = &Folded> {
        [&self.ours].into_iter().chain(&self.others)
    }

    /// Whether the adapter made of a damaged stream what its label allows.
    pub fn is_mended_by(&self, theirs: &Folded) -> bool {
        let has_calls = matches!(theirs.stream.outcome(), Outcome::ToolCalls(_));
        let meant = self.terms.may_run.as_ref().filter(|_| has_calls && self.has_reason);
        meant.is_some_and(|meant| surplus(theirs.calls(), meant).is_empty())
    }

    pub fn grade(&self, kind: Kind, theirs: &Folded, ours: &Folded) -> Grade {
        let basis = self.terms.basis;
        let is_our_own_failure = [Code::STREAM_CLOSED, Code::MALFORMED_RESPONSE].map(Some);
        match (kind, self.spared(theirs)) {
            (Kind::Broke(rule), _) if rule.level() != Level::Grammar => Grade::Quirk,
            _ if !kind.is_about_result() => basis.grade(false),
            _ if ours.code() == Some(Code::EMPTY_RESPONSE) => Grade::Quirk,
            (_, None) => basis.grade(self.does_harm(theirs, ours)),
            (_, Some(whole)) if self.does_harm(theirs, whole) => basis.grade(true),
            _ if is_our_own_failure.contains(&ours.code()) => Grade::Quirk,
            _ => basis.grade(false),
        }
    }

    /// The undamaged stream's result, if the damage has cost the reply neither content nor its reason.
    fn spared(&self, theirs: &Folded) -> Option<&Folded> {
        self.whole.as_ref().filter(|whole| {
            let is_same = whole.text() == theirs.text() && whole.calls() == theirs.calls();
            self.has_all_content || (self.has_reason && is_same)
        })
    }

    /// Whether a cut passed, or a wrong call ran. A host runs no call to a tool that it does not have.
    fn does_harm(&self, theirs: &Folded, ours: &Folded) -> bool {
        let is_cut = matches!(ours.stream.outcome(), Outcome::Truncated | Outcome::Failed(_));
        let wrong_calls = surplus(theirs.calls(), &ours.calls());
        let runs = wrong_calls.iter().any(|call| self.terms.tools.contains(&call.name));
        theirs.is_success() && (is_cut || runs)
    }
}
