//! Compares what an adapter did with what our own decoder does.

use chunkfold::{Code, Level, Outcome, ToolCall, Usage, Verdict};
use serde_json::Value;

use super::fold::Folded;
use super::kind::Kind;
use super::runner::Run;
use crate::report::live::{describe_outcome, describe_usage};
use crate::report::{counted, excerpt};

const EXCERPT_CHARS: usize = 80;
const LISTED_CALLS: usize = 4;

/// Two findings with one signature are taken to be one fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub kind: Kind,
    /// Tells apart the faults of one kind; it may be empty.
    pub variant: &'static str,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub signature: Signature,
    pub got: String,
    pub wanted: String,
}

fn finding(
    kind: Kind,
    variant: &'static str,
    got: impl ToString,
    wanted: impl ToString,
) -> Finding {
    Finding {
        signature: Signature { kind, variant },
        got: got.to_string(),
        wanted: wanted.to_string(),
    }
}

pub fn judge(run: &Run, theirs: &Folded, ours: &Folded, damaged: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(misconduct) = misconduct(run, theirs) {
        findings.push(misconduct);
    } else if damaged || ours.stream.outcome().failure().is_some() {
        findings.extend(unsafe_call(theirs, ours));
        findings.extend(false_success(theirs, ours));
        findings.extend(violations(theirs, ours));
    } else {
        findings.extend(differences(theirs, ours));
        findings.extend(violations(theirs, ours));
    }
    if run.left_a_process && !run.flooded {
        let got = "a process that still ran a second after the adapter's exit";
        findings.push(finding(Kind::StrayProcess, "", got, "no process left"));
    }
    findings
}

/// What leaves no result to compare.
fn misconduct(run: &Run, theirs: &Folded) -> Option<Finding> {
    if run.flooded {
        let got = format!("{} bytes before it was stopped", run.stdout.len());
        return Some(finding(Kind::Flood, "", got, "the body's chunks, and then an exit"));
    }
    if run.status.is_none() {
        let got = format!("{}, and no exit", counted(theirs.stream.chunk_count(), "chunk"));
        return Some(finding(Kind::Hang, "", got, "an exit once the body has ended"));
    }
    let why = theirs.unreadable.as_ref()?;
    Some(finding(Kind::Junk, "", why, "one chunk's JSON on each line"))
}

fn violations(theirs: &Folded, ours: &Folded) -> Vec<Finding> {
    let mut excused: Vec<_> = ours.diagnostics.first.iter().map(|one| one.violation.rule).collect();
    excused.retain(|rule| rule.level() != Level::Grammar);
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
    let (got, wanted) = (theirs.stream.outcome(), ours.stream.outcome());
    let is_success = |outcome: &_| matches!(outcome, &Outcome::Completed | &Outcome::ToolCalls(_));
    let variant = match wanted.failure().map(|failure| failure.code) {
        Some(Code::STREAM_CLOSED) => "cut",
        Some(Code::MALFORMED_RESPONSE) => "malformed",
        Some(Code::CONTENT_FILTER) => "filtered",
        Some(_) => "error",
        None => wanted.name(),
    };
    (is_success(&got) && !is_success(&wanted)).then(|| {
        finding(Kind::FalseSuccess, variant, describe_outcome(&got), describe_outcome(&wanted))
    })
}

/// How a sound reply came out differently. Beside a wrong outcome, the rest would be noise.
fn differences(theirs: &Folded, ours: &Folded) -> Vec<Finding> {
    let (got, wanted) = (theirs.stream.outcome(), ours.stream.outcome());
    if got.name() != wanted.name() {
        let descriptions = (describe_outcome(&got), describe_outcome(&wanted));
        return vec![finding(Kind::WrongOutcome, got.name(), descriptions.0, descriptions.1)];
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
    let value = |call: &ToolCall<'_>| serde_json::from_str::<Value>(call.arguments).ok();
    let same_value = value(got).is_some_and(|got| Some(got) == value(wanted));
    let differences = [
        ("name", got.name != wanted.name),
        // The reference's protocol has no namespace, so an adapter may leave it out.
        ("namespace", got.namespace.is_some() && got.namespace != wanted.namespace),
        ("arguments", got.arguments != wanted.arguments && !same_value),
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
    (got.map(counts) != wanted.map(counts))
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
