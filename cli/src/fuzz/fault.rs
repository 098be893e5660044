//! Gathers the sightings that ask for the same repair.

use super::sighting::Sighting;

/// One fault of the adapter's, which is reported once.
pub struct Fault<'a> {
    /// It is made of words that are safe in a file's name, and no other fault has it.
    pub name: String,
    /// The gravest and simplest sighting.
    pub shown: Sighting<'a>,
    pub others: Vec<Sighting<'a>>,
}

#[derive(PartialEq)]
enum Cause {
    /// What the adapter does on any stream. It is a kind, and its variant.
    General(&'static str, &'static str),
    Topic(String),
}

/// Makes faults of the sightings that are wanted, the gravest first.
pub fn gather<'a>(
    sightings: &[Sighting<'a>],
    is_wanted: impl Fn(&Sighting<'a>) -> bool,
) -> Vec<Fault<'a>> {
    let mut wanted: Vec<_> = sightings.iter().filter(|sighting| is_wanted(sighting)).collect();
    wanted.sort_by_key(|it| {
        let simplicity =
            (!it.case.original.is_plain(), it.case.steps.len(), it.trial.probe.body.events.len());
        (it.gravity(), simplicity, it.number)
    });
    let mut faults: Vec<(Cause, Fault<'a>)> = Vec::new();
    for sighting in wanted {
        let cause = cause(sighting, sightings);
        match faults.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, fault)) => fault.others.push(sighting.clone()),
            None => {
                let topic = if let Cause::Topic(topic) = &cause { topic } else { "" };
                let mut words = vec![sighting.finding.kind.name(), sighting.finding.variant, topic];
                words.retain(|word| !word.is_empty());
                let (name, shown) = (words.join("-"), sighting.clone());
                faults.push((cause, Fault { name, shown, others: Vec::new() }));
            }
        }
    }
    faults.into_iter().map(|(_, fault)| fault).collect()
}

fn cause(sighting: &Sighting<'_>, all: &[Sighting<'_>]) -> Cause {
    let Sighting { case, finding, .. } = sighting;
    let shows_it_plainly = |other: &Sighting<'_>| {
        other.case.original.is_plain()
            && other.case.steps.is_empty()
            && other.finding.is_same_way(finding)
            && other.finding.grade >= finding.grade
    };
    if finding.kind.is_about_conduct()
        || (case.steps.is_empty() && all.iter().any(shows_it_plainly))
    {
        return Cause::General(finding.kind.name(), finding.variant);
    }
    let topics: Vec<_> = case.steps.iter().map(|step| step.change.topic).collect();
    Cause::Topic(if topics.is_empty() { case.original.topic.clone() } else { topics.join("-") })
}
