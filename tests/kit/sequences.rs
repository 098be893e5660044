//! The three kinds of chunk sequence.

use std::collections::HashSet;

use arbitrary::Unstructured;
use chunkfold::arbitrary::{Chunks, Faulty, WellFormed, Wild};
use chunkfold::{Growing, Rule, Stream};

use crate::inputs;

/// The rules broken, and the outcome's name.
fn run(chunks: &Chunks) -> (HashSet<Rule>, &'static str) {
    let mut stream = Stream::new(Growing::default());
    let mut found: Vec<_> = chunks.iter().flat_map(|chunk| stream.push(&chunk).unwrap()).collect();
    found.extend(stream.end());
    (found.iter().map(|violation| violation.rule).collect(), stream.outcome().name())
}

#[test]
fn well_formed_streams_break_no_rule_and_reach_every_outcome() {
    let mut outcomes = HashSet::new();
    for input in inputs(300) {
        let WellFormed(chunks) = Unstructured::new(&input).arbitrary().unwrap();
        let (rules, outcome) = run(&chunks);
        assert_eq!(rules, HashSet::new(), "{chunks:#?}");
        outcomes.insert(outcome);
    }
    assert_eq!(outcomes.len(), 6, "{outcomes:?}");
}

#[test]
fn a_faulty_stream_breaks_its_rule_and_no_other() {
    for &rule in Rule::ALL {
        for input in inputs(60) {
            let faulty = Faulty::breaking(rule, &mut Unstructured::new(&input));
            assert_eq!(run(&faulty.chunks).0, [rule].into(), "{faulty:#?}");
        }
    }
}

#[test]
fn wild_streams_break_every_grammar_rule() {
    let wild = |input: Vec<u8>| Unstructured::new(&input).arbitrary::<Wild>().unwrap();
    let broken: HashSet<_> = inputs(300).flat_map(|input| run(&wild(input).0).0).collect();
    for rule in Rule::ALL.iter().filter(|rule| rule.level() == chunkfold::Level::Grammar) {
        assert!(broken.contains(rule), "{rule}");
    }
}
