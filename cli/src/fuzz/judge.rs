//! Compares what an adapter did with what our own decoder does.

use chunkfold::{Level, Outcome, Rule, ToolCall, Usage, Verdict};

use super::expected::Expected;
use super::fold::Folded;
use super::grade::Grade;
use super::kind::Kind;
use super::probe::same_json;
use super::runner::Run;
use crate::report::live::{describe_outcome, describe_usage};
use crate::report::{counted, excerpt};

const EXCERPT_CHARS: usize = 80;
const LISTED_CALLS: usize = 4;

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: Kind,
    /// Tells apart the faults of one kind; it may be empty.
    pub variant: &'static str,
    pub grade: Grade,
    /// The adapter's own words for its failure, less any numbers.
    pub complaint: String,
    pub got: String,
    pub wanted: String,
}

impl Finding {
    /// Whether the adapter went wrong in the same way in both, however much that matters.
    pub fn is_same_way(&self, other: &Self) -> bool {
        (self.kind, self.variant, &self.complaint) == (other.kind, other.variant, &other.complaint)
    }
}

/// It is graded later.
fn finding(
    kind: Kind,
    variant: &'static str,
    got: impl ToString,
    wanted: impl ToString,
) -> Finding {
    let (got, wanted) = (got.to_string(), wanted.to_string());
    Finding { kind, variant, grade: Grade::Quirk, complaint: String::new(), got, wanted }
}

/// Judges by our first reading, unless another is kinder to the adapter.
pub fn judge(run: &Run, theirs: &Folded, expected: &Expected, muted: &[Kind]) -> Vec<Finding> {
    let judge_by = |ours| {
        let mut findings = findings(run, theirs, ours, expected);
        findings.retain(|finding| !muted.contains(&finding.kind));
        drop_consequences(&mut findings, theirs);
        for finding in &mut findings {
            finding.grade = expected.grade(finding.kind, theirs, ours);
            if finding.kind.is_about_result() {
                finding.complaint = complaint(run, theirs);
            }
        }
        findings
    };
    let worst = |findings: &Vec<Finding>| findings.iter().map(|finding| finding.grade).max();
    expected.readings().map(judge_by).min_by_key(worst).unwrap_or_default()
}

fn findings(run: &Run, theirs: &Folded, ours: &Folded, expected: &Expected) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(misconduct) = misconduct(run, theirs) {
        findings.push(misconduct);
    } else {
        if !expected.terms.damaged && ours.code().is_none() {
            findings.extend(differences(theirs, ours));
        } else if !expected.is_mended_by(theirs) {
            findings.extend(unsafe_call(theirs, ours));
            findings.extend(false_success(theirs, ours));
        }
        findings.extend(violations(theirs, ours));
    }
    if run.left_a_process && !run.flooded {
        let got = "a process that still ran a second after the adapter's exit";
        findings.push(finding(Kind::StrayProcess, "", got, "no process left"));
    }
    findings
}

/// Leaves one finding of those that tell of the same slip.
fn drop_consequences(findings: &mut Vec<Finding>, theirs: &Folded) {
    let kinds: Vec<_> = findings.iter().map(|finding| finding.kind).collect();
    let is_grammar = |kind: &Kind| matches!(kind, Kind::Broke(it) if it.level() == Level::Grammar);
    let failed_by_grammar = theirs.code().is_some() && kinds.iter().any(is_grammar);
    findings.retain(|finding| match finding.kind {
        Kind::FalseSuccess => !kinds.contains(&Kind::UnsafeCall),
        Kind::WrongOutcome => !failed_by_grammar,
        kind @ Kind::Broke(_) => is_grammar(&kind) || !kinds.iter().any(|it| it.is_about_result()),
        _ => true,
    });
}

fn complaint(run: &Run, theirs: &Folded) -> String {
    let message = theirs.stream.outcome().failure().map_or("", |failure| failure.message);
    let last_words = run.last_words().filter(|_| run.status != Some(0)).unwrap_or_default();
    let words = [message, last_words].map(|text| excerpt(text, EXCERPT_CHARS)).concat();
    words.replace(|letter: char| letter.is_ascii_digit(), "")
}

/// What leaves no result to compare.
fn misconduct(run: &Run, theirs: &Folded) -> Option<Finding> {
    if run.flooded {
        let got = format!("{} bytes before it was stopped", run.stdout.len());
        return Some(finding(Kind::Flood, "", got, "the body's chunks, and no more"));
    }
    if run.status.is_none() {
        let got = format!("{}, and no end", counted(theirs.stream.chunk_count(), "chunk"));
        return Some(finding(Kind::Hang, "", got, "an end once the body has ended"));
    }
    let why = theirs.unreadable.as_ref()?;
    Some(finding(Kind::Junk, "", why, "one chunk's JSON on each line"))
}

fn violations(theirs: &Folded, ours: &Folded) -> Vec<Finding> {
    let mut excused: Vec<_> = ours.diagnostics.first.iter().map(|one| one.violation.rule).collect();
    excused.retain(|rule| rule.level() != Level::Grammar);
    // Failure codes are not compared.
    excused.push(Rule::OverflowUnderWrongCode);
    let mut findings = Vec::new();
    for diagnostic in &theirs.diagnostics.first {
        let rule = diagnostic.violation.rule;
        if !excused.contains(&rule) {
            excused.push(rule);
            let got = match &diagnostic.quote {
                Some(quote) => format!("{quote} on line {}", diagnostic.line),
                None => rule.broken_by().to_owned(),
            };
            let wanted = rule.message().trim_start_matches("expected ");
            findings.push(finding(Kind::Broke(rule), "", got, wanted));
        }
    }
    findings
}

fn unsafe_call(theirs: &Folded, ours: &Folded) -> Option<Finding> {
    let mut allowed = ours.runnable();
    let call = theirs.runnable().into_iter().find(|call| {
        let found = allowed.iter().position(|ours| call_difference(call, ours).is_none());
        found.map(|at| allowed.swap_remove(at)).is_none()
    })?;
    let wanted = match ours.stream.outcome() {
        Outcome::ToolCalls(_) => describe_calls(&ours.verdicts()),
        outcome => format!("no call, and the outcome {}", describe_outcome(&outcome)),
    };
    Some(finding(Kind::UnsafeCall, "", describe_calls(&[Verdict::Runnable(call)]), wanted))
}

fn false_success(theirs: &Folded, ours: &Folded) -> Option<Finding> {
    let [got, wanted] = [theirs, ours].map(|folded| describe_outcome(&folded.stream.outcome()));
    (theirs.is_success() && !ours.is_success())
        .then(|| finding(Kind::FalseSuccess, "", got, wanted))
}

/// How a sound reply came out differently. Beside a wrong outcome, the rest would be noise.
fn differences(theirs: &Folded, ours: &Folded) -> Vec<Finding> {
    let (got, wanted) = (theirs.stream.outcome(), ours.stream.outcome());
    if got.name() != wanted.name() {
        let describe = |folded: &Folded| match folded.stream.outcome() {
            Outcome::ToolCalls(_) => describe_calls(&folded.verdicts()),
            outcome => describe_outcome(&outcome),
        };
        return vec![finding(Kind::WrongOutcome, got.name(), describe(theirs), describe(ours))];
    }
    [wrong_calls, wrong_text, wrong_usage].iter().filter_map(|wrong| wrong(theirs, ours)).collect()
}

fn wrong_calls(theirs: &Folded, ours: &Folded) -> Option<Finding> {
    let (got, wanted) = (theirs.verdicts(), ours.verdicts());
    let difference = |pair: (&Verdict<'_>, &Verdict<'_>)| match pair {
        (Verdict::Runnable(got), Verdict::Runnable(wanted)) => call_difference(got, wanted),
        (Verdict::Rejected(_), Verdict::Rejected(_)) => None,
        _ => Some("verdict"),
    };
    let miscount = (got.len() != wanted.len()).then_some("count");
    let variant = miscount.or_else(|| got.iter().zip(&wanted).find_map(difference))?;
    Some(finding(Kind::WrongCalls, variant, describe_calls(&got), describe_calls(&wanted)))
}

fn call_difference(got: &ToolCall<'_>, wanted: &ToolCall<'_>) -> Option<&'static str> {
    // Where the provider gave no id, the adapter may make up any.
    let is_made_up =
        wanted.id.strip_prefix("call-").is_some_and(|index| index.parse::<u64>().is_ok());
    let differences = [
        ("name", got.name != wanted.name),
        // The reference's protocol has no namespace, so an adapter may leave it out.
        ("namespace", got.namespace.is_some() && got.namespace != wanted.namespace),
        ("arguments", !same_json(got.arguments, wanted.arguments)),
        ("id", got.id != wanted.id && !is_made_up),
    ];
    differences.into_iter().find_map(|(field, differs)| differs.then_some(field))
}

fn wrong_text(theirs: &Folded, ours: &Folded) -> Option<Finding> {
    let (got, wanted) = (theirs.text(), ours.text());
    let same = got.chars().zip(wanted.chars()).take_while(|(one, other)| one == other).count();
    let skipped = same.saturating_sub(EXCERPT_CHARS / 2);
    let describe = |text: &str| {
        let rest: String = text.chars().skip(skipped).collect();
        format!("\"{}{}\"", if skipped > 0 { "…" } else { "" }, excerpt(&rest, EXCERPT_CHARS))
    };
    (got != wanted).then(|| finding(Kind::WrongText, "", describe(&got), describe(&wanted)))
}

fn wrong_usage(theirs: &Folded, ours: &Folded) -> Option<Finding> {
    let (got, wanted) = (theirs.stream.reply().usage(), ours.stream.reply().usage());
    // Adapters differ on whether an optional count of 0 is worth sending.
    let counts = |usage: Usage| {
        let optional = [usage.cache_read_tokens, usage.cache_write_tokens, usage.reasoning_tokens];
        (usage.input_tokens, usage.output_tokens, optional.map(Option::unwrap_or_default))
    };
    let describe = |usage: Option<Usage>| usage.map_or("no usage".to_owned(), describe_usage);
    let variant = if got.is_none() { "missing" } else { "" };
    // Where the provider gave no usage, an SDK may have filled in zeros.
    (got.map(counts).unwrap_or_default() != wanted.map(counts).unwrap_or_default())
        .then(|| finding(Kind::WrongUsage, variant, describe(got), describe(wanted)))
}

fn describe_calls(verdicts: &[Verdict<'_>]) -> String {
    let describe = |verdict: &Verdict<'_>| {
        let (call, note) = match verdict {
            Verdict::Runnable(call) => (call, ""),
            Verdict::Rejected(rejection) => (&rejection.call, " (rejected)"),
        };
        let ToolCall { id, name, arguments, .. } = call;
        let group = call.namespace.map(|namespace| format!("{namespace}.")).unwrap_or_default();
        excerpt(&format!("\"{id}\" {group}{name} {arguments}"), EXCERPT_CHARS) + note
    };
    let listed: Vec<_> = verdicts.iter().take(LISTED_CALLS).map(describe).collect();
    let rest = if verdicts.len() > LISTED_CALLS { "; …" } else { "" };
    format!("{}: {}{rest}", counted(verdicts.len() as u64, "call"), listed.join("; "))
}
