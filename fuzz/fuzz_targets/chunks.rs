//! Chunk sequences against the plain model, in storage of any size.
#![no_main]

use chunkfold::arbitrary::{Faulty, WellFormed, Wild};
use chunkfold::*;
use chunkfold_fuzz::model::{Assembled, Model, Report, plain_violation};
use chunkfold_fuzz::{assert_runnable_calls_are_safe, check_drawn, is_json, is_json_object};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

libfuzzer_sys::fuzz_target!(|data: &[u8]| run(data).unwrap_or(()));

fn run(input: &[u8]) -> Result<()> {
    let data = &mut Unstructured::new(input);
    let (bytes, blocks) = (data.int_in_range(0..=1023)?, data.int_in_range(0..=7)?);
    let step = data.int_in_range(1..=64)?;
    let (sequence, rules) = match data.int_in_range(0..=3)? {
        0 => (data.arbitrary::<WellFormed>()?.0, Some(vec![])),
        1 => data.arbitrary().map(|faulty: Faulty| (faulty.chunks, Some(vec![faulty.rule])))?,
        _ => (data.arbitrary::<Wild>()?.0, None),
    };
    let chunks: Vec<Chunk<'_>> = sequence.iter().collect();
    let wanted = Model::run(&chunks).report();

    let mut stream = Stream::new(Growing::default());
    let violations = feed(&mut stream, &chunks);
    assert_eq!(Report::of(&stream, &violations), wanted, "{sequence:#?}");
    if let Some(rules) = rules {
        let mut broken: Vec<Rule> = violations.iter().map(|violation| violation.rule).collect();
        broken.dedup();
        assert_eq!(broken, rules, "{sequence:#?}");
    }
    check_drawn(
        input,
        &[
            &|| assert_safe_to_show_and_run(&stream, &chunks),
            &|| assert_stages_agree_alone(&chunks, &wanted),
            &|| assert_enforce_stops_at_the_first(&chunks, &violations),
            &|| assert_capacity_is_exact(&chunks, bytes, blocks),
            &|| assert_eq!(report_after_moves(&chunks, step), wanted, "{sequence:#?}"),
        ],
    );
    Ok(())
}

fn feed(stream: &mut Stream<impl Storage>, chunks: &[Chunk<'_>]) -> Vec<Violation> {
    let mut violations: Vec<_> = chunks.iter().flat_map(|it| stream.push(it)).flatten().collect();
    violations.extend(stream.end());
    violations
}

fn assert_safe_to_show_and_run(stream: &Stream<Growing>, chunks: &[Chunk<'_>]) {
    for preview in chunks.iter().filter_map(|chunk| stream.reply().preview(chunk.index()?)) {
        assert!(is_json(&preview.to_string()), "{preview}");
    }
    assert_runnable_calls_are_safe(stream);
    let message = stream.reply().message("id", Source::model("provider", "model")).to_json();
    assert!(is_json_object(&message.unwrap()));
}

fn assert_stages_agree_alone(chunks: &[Chunk<'_>], wanted: &Report) {
    let mut checker = Checker::new(Inline::<0, 96>::new());
    let mut assembler = Assembler::new(Growing::default());
    let mut violations = Vec::new();
    for chunk in chunks {
        violations.extend(checker.push(chunk).unwrap().map(plain_violation));
        assembler.push(chunk).unwrap();
    }
    violations.extend(checker.end().map(plain_violation));
    assembler.end().unwrap();
    assert_eq!(violations, wanted.violations, "{chunks:#?}");
    assert_eq!(Assembled::of(assembler.reply()), wanted.assembled, "{chunks:#?}");
}

fn assert_enforce_stops_at_the_first(chunks: &[Chunk<'_>], observed: &[Violation]) {
    let ends_it = |it: &&Violation| it.level() == Level::Grammar && it.rule != Rule::MissingFinish;
    let Some(first) = observed.iter().find(ends_it) else { return };
    let mut stream = Stream::new(Growing::default());
    stream.set_guard(Guard::Enforce);
    feed(&mut stream, chunks);
    let wanted = Model::run(&chunks[..first.chunk as usize]).assembled();
    assert_eq!(Assembled::of(stream.reply()), wanted, "{chunks:#?}");
    assert!(matches!(stream.outcome(), Outcome::Failed(_)), "{chunks:#?}");
}

/// The first chunk that does not fit is refused, and so is all after it, and nothing is lost.
fn assert_capacity_is_exact(chunks: &[Chunk<'_>], max_bytes: usize, max_blocks: usize) {
    let (mut bytes, mut slots) = (vec![0xff; max_bytes], vec![Slot::EMPTY; max_blocks]);
    let mut stream = Stream::new(Borrowed::new(&mut bytes, &mut slots));
    let mut model = Model::default();
    for (at, chunk) in chunks.iter().enumerate() {
        let before = model.assembled();
        model.push(chunk);
        let fits = model.content_len() <= max_bytes && model.block_count() <= max_blocks;
        assert_eq!(stream.push(chunk).is_ok(), fits, "chunk {at} of {chunks:#?}");
        if !fits {
            assert!(chunks[at..].iter().all(|chunk| stream.push(chunk).is_err()), "{chunks:#?}");
            assert_eq!(Assembled::of(stream.reply()), before, "{chunks:#?}");
            stream.end();
            assert_eq!(stream.outcome().failure().unwrap().code, Code::LIMIT_EXCEEDED);
            return;
        }
    }
    assert_eq!(Assembled::of(stream.reply()), model.assembled(), "{chunks:#?}");
}

/// Starts with no storage, and moves to a little more at each refusal.
fn report_after_moves(chunks: &[Chunk<'_>], step: usize) -> Report {
    let moved = |from: &Stream<Growing>, bytes, blocks| {
        let mut larger = Stream::new(Growing::new(bytes, blocks));
        larger.resume_from(from).unwrap();
        larger
    };
    let (mut bytes, mut blocks) = (0, 0);
    let mut stream = Stream::new(Growing::new(bytes, blocks));
    let mut violations = Vec::new();
    for chunk in chunks {
        while let Err(refused) = stream.push(chunk).map(|found| violations.extend(found)) {
            match refused {
                Refused::Full(Limit::Bytes) => bytes += step + bytes / 8,
                Refused::Full(Limit::Blocks) => blocks += 1,
                other => panic!("{other}: {chunks:#?}"),
            }
            stream = moved(&stream, bytes, blocks);
        }
    }
    // Each block may still be owed a U+FFFD.
    stream = moved(&stream, bytes + 3 * blocks, blocks);
    violations.extend(stream.end());
    Report::of(&stream, &violations)
}
