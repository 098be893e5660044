//! Refusals, and going on in larger storage.

use chunkfold::*;

use crate::shorthand::*;

#[test]
fn a_refused_chunk_changes_nothing_and_the_refusal_sticks() {
    let mut stream = Stream::new(Inline::<8, 4>::new());
    stream.push(&text(0, "Hello")).unwrap();
    for chunk in [call(1, "a", "ls", "{}"), text(0, "!"), finish("stop")] {
        assert_eq!(stream.push(&chunk).unwrap_err(), Refused::Full(Limit::Bytes));
    }
    assert!(stream.end().is_empty());
    assert_eq!((blocks(&stream), stream.chunk_count()), (vec![Block::Text("Hello")], 1));
    assert_eq!(outcome(&stream), "failed LIMIT_EXCEEDED");
}

#[test]
fn larger_storage_lifts_nothing_until_the_refused_chunk_comes_again() {
    let mut small = Stream::new(Inline::<4, 1>::new());
    small.set_guard(Guard::Enforce);
    small.push(&start(0, "text")).unwrap();
    small.push(&text(0, "Hello")).unwrap_err();
    let mut large = Stream::new(Growing::default());
    large.resume_from(&small).unwrap();
    for other in [text(0, "Jello"), finish("stop")] {
        assert_eq!(large.push(&other).unwrap_err(), Refused::Full(Limit::Bytes));
    }
    assert_eq!(outcome(&large), "failed LIMIT_EXCEEDED");
    feed(&mut large, &[text(0, "Hello"), end(0, "text"), finish("stop")]);
    assert_eq!(outcome(&large), "completed");
}

#[test]
fn storage_that_is_too_small_to_resume_in_is_left_as_it_was() {
    let from = run(&[text(0, "Hello"), text(1, ""), finish_with("stop", "[1]")]);
    for (storage, limit) in
        [(Growing::new(7, 2), Limit::Bytes), (Growing::new(4000, 1), Limit::Blocks)]
    {
        let mut stream = Stream::new(storage);
        feed(&mut stream, &[text(0, "own"), finish_with("stop", "[2]")]);
        assert_eq!(stream.resume_from(&from), Err(limit));
        assert_eq!(blocks(&stream), [Block::Text("own")]);
        assert_eq!(stream.reply().replay_state().unwrap().to_string(), "[2]");
    }
}

#[test]
fn each_stage_alone_refuses_and_resumes() {
    let (mut checker, mut assembler) =
        (Checker::new(Inline::<0, 1>::new()), Assembler::new(Inline::<9, 1>::new()));
    let answers = [text(0, "a"), text(1, "b"), text(0, "c")]
        .map(|chunk| (checker.push(&chunk).err(), assembler.push(&chunk).err()));
    let full = (Some(Limit::Blocks), Some(Limit::Blocks));
    assert_eq!(answers, [(None, None), full, full]);
    assert!(checker.end().is_empty());
    assert_eq!(assembler.end(), Err(Limit::Blocks));

    let (mut more_checker, mut more_assembler) =
        (Checker::new(Growing::default()), Assembler::new(Growing::default()));
    more_checker.resume_from(&checker).unwrap();
    more_assembler.resume_from(&assembler).unwrap();
    assert_eq!(more_checker.push(&text(1, "b")).unwrap().next().unwrap().chunk, 1);
    more_assembler.push(&text(1, "b")).unwrap();
    assert!(more_assembler.reply().blocks().eq([Block::Text("a"), Block::Text("b")]));
}

#[test]
fn a_failure_needs_no_room_and_is_cut_between_characters() {
    let long = "流".repeat(100_000);
    let failure = Failure::new(Code::SERVER, &long).unwrap().with_request_id("req_1").unwrap();
    let mut stream = Stream::new(Inline::<0, 0>::new());
    feed(&mut stream, &[Chunk::finish(Finish::error(failure))]);
    let kept = stream.outcome().failure().unwrap();
    assert_eq!(
        (kept.code, kept.request_id, kept.message),
        (Code::SERVER, Some("req_1"), &long[..501])
    );
}

#[test]
fn growing_storage_stays_near_its_content_and_within_its_limit() {
    let mut storage = Growing::new(1000, 3);
    assert_eq!(storage.bytes().len(), 0);
    let lengths = [1, 256, 257, 5000].map(|wanted| {
        storage.grow_bytes(wanted);
        storage.bytes().len()
    });
    assert_eq!(lengths, [256, 256, 512, 1000]);
    assert_eq!((Growing::default().max_bytes(), Growing::DEFAULT_MAX_BLOCKS), (67_108_864, 4096));
}

#[test]
fn thousands_of_scattered_indexes_and_ids_are_all_told_apart() {
    let ids: Vec<_> = (0..4096).map(|n| format!("id{}", n % 4000)).collect();
    let calls =
        |arguments| ids.iter().zip(0..).map(move |(id, n)| call(n << 40, id, "ls", arguments));
    let stream = run(&calls("{").chain(calls("}")).chain([finish("stop")]).collect::<Vec<_>>());
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!() };
    let runnable: Vec<_> =
        verdicts.map(|verdict| matches!(verdict, Verdict::Runnable(_))).collect();
    assert_eq!(runnable, [vec![true; 4000], vec![false; 96]].concat());
}

#[test]
fn a_refusal_names_its_limit() {
    assert_eq!(Limit::Blocks.to_string(), "the limit on blocks was exceeded");
    assert_eq!(Refused::Full(Limit::Blocks).to_string(), Limit::Blocks.to_string());
    assert_eq!(Refused::Ended.to_string(), "the stream has ended");
}

#[test]
fn storage_grows_to_twice_its_content_once_less_than_a_third_is_free() {
    let mut stream = Stream::new(Inline::<1000, 1>::new());
    let sizes = [30, 10, 1, 1000].map(|len| {
        let _ = stream.push(&text(0, &"x".repeat(len)));
        stream.storage().bytes().len()
    });
    assert_eq!(sizes, [60, 60, 82, 82]);
}

#[test]
fn a_later_replay_state_takes_the_room_of_the_first() {
    let (mut bytes, mut slots) = ([0; 20], [Slot::EMPTY; 2]);
    let mut assembler = Assembler::new(Borrowed::new(&mut bytes, &mut slots));
    let pushed = [text(0, "a"), text(1, "b"), text(0, "c"), finish_with("stop", "1234567")];
    for chunk in pushed.into_iter().chain([finish_with("stop", "12345678901234567")]) {
        assembler.push(&chunk).unwrap();
    }
    assert_eq!(assembler.reply().replay_state().unwrap().to_string(), "12345678901234567");
    assert!(assembler.reply().blocks().eq([Block::Text("ac"), Block::Text("b")]));
}

#[test]
fn fixed_storage_can_reach_its_own_size_and_no_more() {
    assert_eq!(Borrowed::new(&mut [0; 7], &mut []).max_bytes(), 7);
}

#[test]
fn ids_that_shrink_and_grow_by_turns_are_bounded_only_in_crowded_storage() {
    let turns_taken = |bytes| {
        let mut assembler = Assembler::new(Growing::new(bytes, 2));
        let ids = [(0, "long"), (0, "a"), (1, "long"), (1, "b")].into_iter().cycle().take(1000);
        ids.take_while(|&(index, id)| assembler.push(&call(index, id, "f", "")).is_ok()).count()
    };
    assert_eq!(turns_taken(7), 4 + 2 * 64);
    assert_eq!(turns_taken(11), 1000);
}

#[test]
fn an_id_that_comes_late_or_only_once_costs_no_capacity() {
    for ids in [["", "id"], ["id", ""]] {
        let mut assembler = Assembler::new(Growing::new(200 * "idf".len(), 200));
        for (id, index) in ids.iter().flat_map(|id| (0..200).map(move |index| (id, index))) {
            assembler.push(&call(index, id, "f", "")).unwrap();
        }
    }
}
