//! The library against the plain model, on seeded random streams.

use chunkfold::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generate::chunks;
use crate::model::{Assembled, Model, Report, plain_violation};
use crate::shorthand::*;

fn report(storage: impl Storage, chunks: &[Chunk]) -> Report {
    let mut stream = Stream::new(storage);
    let violations = feed(&mut stream, chunks);
    Report::of(&stream, &violations)
}

/// The content after each chunk, and after the end of input.
fn content_lens(chunks: &[Chunk]) -> Vec<usize> {
    let mut model = Model::default();
    let mut lens: Vec<_> =
        chunks.iter().map(|chunk| (model.push(chunk), model.content_len()).1).collect();
    model.end();
    lens.push(model.content_len());
    lens
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn all_three_kinds_of_storage_agree_with_the_model(chunks in chunks()) {
        let wanted = Model::run(&chunks).report();
        prop_assert_eq!(&report(Growing::default(), &chunks), &wanted);
        prop_assert_eq!(&report(Inline::<8192, 24>::new(), &chunks), &wanted);
        prop_assert_eq!(&report(Borrowed::new(&mut [0xff; 8192], &mut [Slot::EMPTY; 24]), &chunks), &wanted);
    }

    #[test]
    fn a_lean_stream_differs_only_in_the_contract_rules(chunks in chunks(), enforces: bool) {
        let [lean, full] = [Stream::lean, Stream::new].map(|new| {
            let mut stream = new(Growing::default());
            stream.set_guard(if enforces { Guard::Enforce } else { Guard::Observe });
            stream.reset();
            let mut violations = Vec::new();
            for chunk in &chunks {
                violations.extend(stream.push(chunk).into_iter().flatten());
            }
            violations.extend(stream.end());
            (format!("{:?}", stream.outcome()), Assembled::of(stream.reply()), violations)
        });
        let (outcome, assembled, mut violations) = full;
        violations.retain(|it| it.level() == Level::Grammar || it.rule == Rule::IndexReused);
        prop_assert_eq!(lean, (outcome, assembled, violations));
    }

    #[test]
    fn each_stage_alone_agrees_with_the_model_after_every_chunk(chunks in chunks()) {
        let (mut checker, mut assembler) = (Checker::new(Growing::default()), Assembler::new(Growing::default()));
        let (mut model, mut violations) = (Model::default(), Vec::new());
        for chunk in &chunks {
            model.push(chunk);
            violations.extend(checker.push(chunk).unwrap().map(plain_violation));
            assembler.push(chunk).unwrap();
            prop_assert_eq!(Assembled::of(assembler.reply()), model.assembled());
        }
        model.end();
        violations.extend(checker.end().map(plain_violation));
        prop_assert_eq!(violations, model.report().violations);
    }

    #[test]
    fn exactly_the_capacity_fits_and_one_byte_more_is_refused(chunks in chunks()) {
        let (model, lens) = (Model::run(&chunks), content_lens(&chunks));
        let peak = *lens.iter().max().unwrap();
        let (mut bytes, mut slots) = (vec![0xff; peak], vec![Slot::EMPTY; model.block_count()]);
        prop_assert_eq!(report(Borrowed::new(&mut bytes, &mut slots), &chunks), model.report());
        prop_assert_eq!(report(Growing::new(peak, slots.len()), &chunks), model.report());

        let too_much = lens.iter().position(|&len| len == peak).unwrap();
        if peak > 0 && too_much < chunks.len() {
            let mut stream = Stream::new(Borrowed::new(&mut bytes[1..], &mut slots));
            let mut before = Model::default();
            for chunk in &chunks[..too_much] {
                before.push(chunk);
                stream.push(chunk).unwrap();
            }
            prop_assert_eq!(stream.push(&chunks[too_much]).unwrap_err(), Refused::Full(Limit::Bytes));
            prop_assert_eq!(Assembled::of(stream.reply()), before.assembled());
        }
    }

    #[test]
    fn moving_after_each_refusal_is_as_good_as_starting_large(chunks in chunks(), step in 1..40usize) {
        let (mut bytes, mut blocks) = (0, 0);
        let mut stream = Stream::new(Growing::new(bytes, blocks));
        let mut violations = Vec::new();
        for chunk in &chunks {
            while let Err(refused) = stream.push(chunk).map(|found| violations.extend(found)) {
                prop_assert_eq!(outcome(&stream), "failed LIMIT_EXCEEDED");
                if refused == Refused::Full(Limit::Bytes) { bytes += step } else { blocks += 1 }
                prop_assert!(bytes < 8192 && blocks < 24, "more room does not help");
                let mut larger = Stream::new(Growing::new(bytes, blocks));
                larger.resume_from(&stream).unwrap();
                stream = larger;
            }
        }
        let mut last = Stream::new(Inline::<8192, 24>::new());
        last.resume_from(&stream).unwrap();
        violations.extend(last.end());
        prop_assert_eq!(Report::of(&last, &violations), Model::run(&chunks).report());
        let from_the_start = run(&chunks);
        prop_assert_eq!(last.outcome().failure(), from_the_start.outcome().failure());
    }

    #[test]
    fn enforce_is_observe_up_to_the_first_grammar_violation(chunks in chunks()) {
        let observed = feed(&mut Stream::new(Growing::default()), &chunks);
        let first = observed.iter().find(|found| found.level() == Level::Grammar && found.rule != Rule::MissingFinish);
        let taken = first.map_or(chunks.len(), |first| first.chunk as usize);
        let wanted = Model::run(&chunks[..taken]).report();

        let mut stream = Stream::new(Growing::default());
        stream.set_guard(Guard::Enforce);
        let violations = feed(&mut stream, &chunks);
        let got = Report::of(&stream, &violations);
        prop_assert_eq!(got.assembled, wanted.assembled);
        prop_assert_eq!(got.outcome, first.map_or(wanted.outcome, |_| ("failed", Some("INVARIANT".into()))));
    }

    #[test]
    fn allowing_every_rule_changes_nothing_but_the_reports(chunks in chunks()) {
        let mut stream = Stream::new(Growing::default());
        Rule::ALL.iter().for_each(|&rule| stream.allow(rule));
        let violations = feed(&mut stream, &chunks);
        let wanted = Report { violations: vec![], ..Model::run(&chunks).report() };
        prop_assert_eq!(Report::of(&stream, &violations), wanted);
    }
}
