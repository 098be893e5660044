//! What holds for every stream, however it is split, cut, damaged or kept.

use chunkfold::{
    Borrowed, ByteStream, Chunk, Decoded, Decoder, Growing, Keep, Outcome, Slot, Step,
};
use serde_json::{Value, json};

use crate::corpus::{Case, on_every_stream};
use crate::counting::allocations;
use crate::drive::{
    Heap, Random, assemble, assemble_keeping, blocks, calls, chunks, fed, heap, replay, verdict,
    visit,
};

on_every_stream!(
    any_split_gives_the_same_chunks,
    feeding_shows_and_assembles_what_stepping_does,
    a_tiny_buffer_that_grows_gives_the_same_chunks,
    a_stream_that_outgrows_all_its_memory_loses_nothing,
    a_cut_fails_or_changes_nothing,
    damage_breaks_no_rule_of_grammar,
    the_meter_agrees_with_full_decoding,
    what_is_kept_is_as_in_full_decoding,
    line_ends_and_key_order_change_nothing,
    borrowed_memory_needs_no_allocation,
);

pub fn any_split_gives_the_same_chunks(case: &Case) {
    let whole = chunks(case.format, [&case.body[..]]);
    assert_eq!(chunks(case.format, case.body.chunks(1)), whole, "{}", case.name);
    let mut random = Random(7);
    for most in [3, 40, 700] {
        assert_eq!(chunks(case.format, random.split(&case.body, most)), whole, "{}", case.name);
    }
}

/// `feed` has ways of its own for an event that repeats the last.
pub fn feeding_shows_and_assembles_what_stepping_does(case: &Case) {
    let all =
        |stream: &Heap| (verdict(stream), blocks(stream), replay(stream), stream.chunk_count());
    let (mut stepped, mut wanted, mut rest) = (heap(case.format), Vec::new(), &case.body[..]);
    while let (taken, Step::Chunk { chunk, line, .. }) = stepped.step(rest) {
        wanted.push(format!("{line} {chunk:?}"));
        rest = &rest[taken..];
    }
    stepped.end();
    for most in [300, 1 << 20] {
        let (mut quiet, mut showing, mut shown) =
            (heap(case.format), heap(case.format), Vec::new());
        for piece in Random(3).split(&case.body, most) {
            quiet.feed(piece).unwrap();
            showing
                .feed_with(piece, |it| shown.push(format!("{} {:?}", it.line, it.chunk)))
                .unwrap();
        }
        quiet.end();
        assert_eq!((all(&quiet), &shown), (all(&stepped), &wanted), "{}", case.name);
    }
}

/// Small steps make the buffer fill at nearly every place where it can.
fn larger(len: usize) -> usize {
    len + 1 + len / 64
}

pub fn a_tiny_buffer_that_grows_gives_the_same_chunks(case: &Case) {
    let mut decoder = Decoder::new(case.format, Growing::new(0, 0));
    let (mut rest, mut len, mut all) = (&case.body[..], 0, Vec::new());
    loop {
        let (taken, decoded) = decoder.decode(rest);
        rest = &rest[taken..];
        match decoded {
            Decoded::Chunk(chunk) => all.push(format!("{chunk:?}")),
            Decoded::NeedsInput => decoder.end(),
            Decoded::Full => {
                len = larger(len);
                let mut next = Decoder::new(case.format, Growing::new(len, 0));
                next.resume_from(&decoder).unwrap();
                decoder = next;
            }
            _ => break,
        }
    }
    assert_eq!(all, chunks(case.format, [&case.body[..]]), "{}", case.name);
}

fn a_stream_that_outgrows_all_its_memory_loses_nothing(case: &Case) {
    let sized =
        |len| ByteStream::new(case.format, Growing::new(len, len / 99), Growing::new(len, 0));
    let (mut stream, mut rest, mut len) = (sized(0), &case.body[..], 0);
    while !stream.is_ended() {
        match stream.feed(rest) {
            Ok(()) => (rest, ()) = (&[], stream.end_input()),
            Err(stalled) => {
                let mut ignored = stream.clone();
                ignored.end();
                assert_eq!(verdict(&ignored), "LIMIT_EXCEEDED", "{}", case.name);

                (rest, len) = (&rest[stalled.taken..], larger(len) * 9 / 8);
                let mut next = sized(len);
                next.resume_from(&stream).unwrap();
                stream = next;
            }
        }
    }
    let whole = assemble(case.format, &case.body);
    let all = |stream| (verdict(stream), blocks(stream), replay(stream));
    assert_eq!(all(&stream), all(&whole), "{}", case.name);
}

/// Small streams are cut at every byte; large ones at random, and all along their ends.
fn a_cut_fails_or_changes_nothing(case: &Case) {
    let whole = assemble(case.format, &case.body);
    let (len, mut random) = (case.body.len(), Random(11));
    let mut places: Vec<_> =
        (len.saturating_sub(if len < 6000 { len } else { 400 })..len).collect();
    places.extend((0..100).map(|_| random.below(len)));
    places.sort_unstable();
    let has_call = whole.reply().blocks().any(|block| block.block_type().as_str() == "tool-call");

    let (mut stream, mut taken) = (heap(case.format), 0);
    for place in places {
        stream.feed(&case.body[taken..place]).unwrap();
        taken = place;
        let mut cut = stream.clone();
        cut.end();
        assert!(cut.violations().iter().all(|it| it.rule.level() != chunkfold::Level::Grammar));
        assert!(cut.reply().finish().is_some());
        let is_same = verdict(&cut) == verdict(&whole) && calls(&cut, true) == calls(&whole, true);
        let is_safe = match cut.outcome() {
            Outcome::Failed(_) => true,
            Outcome::ToolCalls(_) => is_same,
            _ => is_same || !has_call,
        };
        assert!(is_safe, "{} cut at {place} is {}", case.name, verdict(&cut));
    }
}

fn damage(body: &[u8], random: &mut Random) -> Vec<u8> {
    const BYTES: &[u8] = b"\"\\{}[],:\n\r 019-nd\xff\xe4";
    let mut lines: Vec<_> = body.split_inclusive(|&byte| byte == b'\n').collect();
    let (from, to) = (random.below(lines.len()), random.below(lines.len()));
    let mut body = body.to_vec();
    let at = random.below(body.len());
    match random.below(6) {
        _ if body.is_empty() => body.push(b'{'),
        0 => body[at] = BYTES[random.below(BYTES.len())],
        1 => drop(body.drain(at..body.len().min(at + random.below(40)))),
        step => {
            match step {
                2 => lines.swap(from, to),
                3 => drop(lines.remove(from)),
                _ => drop(lines.splice(to..to, [b"\n", lines[from], b"\n"])),
            }
            body = lines.concat();
        }
    }
    body
}

fn damage_breaks_no_rule_of_grammar(case: &Case) {
    let mut random = Random(13);
    for _ in 0..(200_000 / (case.body.len() + 1)).clamp(2, 60) {
        let body = damage(&damage(&case.body, &mut random), &mut random);
        let stream = fed(heap(case.format), &body);
        // Both parse the JSON that the decoder wrote.
        drop((blocks(&stream), replay(&stream)));
        let split = chunks(case.format, random.split(&body, 30));
        assert_eq!(split, chunks(case.format, [&body[..]]), "{}", String::from_utf8_lossy(&body));
    }
}

/// A meter hands out no call, and keeps too little of one to see these.
const ARGUMENT_DOUBTS: [&str; 5] = [
    "two accounts of a tool call's arguments differ",
    "a tool call changed its namespace",
    "one argument has two values",
    "a string in a tool call's arguments was left open",
    "an argument has a value of an unknown kind",
];

pub fn the_meter_agrees_with_full_decoding(case: &Case) {
    fn ending(chunk: Chunk<'_>) -> Option<String> {
        match chunk {
            Chunk::Usage(usage) => Some(format!("{usage:?}")),
            Chunk::Finish { reason, .. } => {
                let failure =
                    reason.failure.map(|it| (it.code, it.status, it.provider_retry_after_ms));
                Some(format!("{} {failure:?}", reason.kind))
            }
            _ => None,
        }
    }
    let (mut full, mut metered) = (Vec::new(), Vec::new());
    let mut decoder = Decoder::new(case.format, Growing::default());
    let mut rests_on_arguments = false;
    visit(&mut decoder, [&case.body[..]], |chunk| {
        if let Chunk::Finish { reason, .. } = chunk
            && let Some(failure) = reason.failure
        {
            rests_on_arguments = ARGUMENT_DOUBTS.contains(&failure.message);
        }
        full.extend(ending(chunk));
    });
    if rests_on_arguments {
        return;
    }

    let mut meter = Decoder::new(case.format, [0; Keep::METER_BYTES]);
    meter.set_keep(Keep::NOTHING);
    assert!(size_of_val(&meter) <= 2048, "a meter takes {} bytes", size_of_val(&meter));
    for piece_len in [4096, 7] {
        visit(&mut meter, case.body.chunks(piece_len), |chunk| {
            metered.push(ending(chunk).unwrap())
        });
        assert_eq!(metered, full, "{}", case.name);
        metered.clear();
        meter.reset();
    }
    // With room to spare, it joins the events that a piece ends in.
    for (spare, piece_len) in [(40, 7), (300, 190), (1024, 1), (1024, 1000)] {
        let mut meter = Decoder::new(case.format, Growing::new(Keep::METER_BYTES + spare, 0));
        meter.set_keep(Keep::NOTHING);
        visit(&mut meter, case.body.chunks(piece_len), |chunk| {
            metered.push(ending(chunk).unwrap())
        });
        assert_eq!(metered, full, "{}", case.name);
        metered.clear();
    }
}

fn what_is_kept_is_as_in_full_decoding(case: &Case) {
    let whole = assemble(case.format, &case.body);
    let kind = |block: &Value| match block {
        Value::String(_) => Keep::TEXT,
        Value::Array(_) => Keep::CALLS,
        _ if block.get("type").is_none() => Keep::REASONING,
        _ => Keep::OPAQUE,
    };
    // An id that was made up holds the block's index, which counts only the blocks that are kept.
    let unnumbered = |mut block: Value| {
        if block[0].as_str().is_some_and(|id| id.starts_with("call-")) {
            block[0].take();
        }
        block
    };
    let pairs = |stream, keep: Keep| {
        let (blocks, replay) = (blocks(stream), replay(stream));
        let entry = |at| replay["blocks"].get(at).filter(|_| keep.contains(Keep::REPLAY)).cloned();
        let all = blocks.as_array().unwrap().iter().cloned().enumerate();
        all.map(|(at, block)| (unnumbered(block), entry(at))).collect::<Vec<_>>()
    };
    let parts = [Keep::TEXT, Keep::REASONING, Keep::CALLS, Keep::OPAQUE];
    let choices = parts.into_iter().flat_map(|part| [part, part | Keep::REPLAY]);
    let choices: Vec<_> = choices.chain([Keep::NOTHING, Keep::REPLAY]).collect();
    let streams: Vec<_> =
        choices.iter().map(|&keep| assemble_keeping(case.format, keep, &case.body)).collect();
    for (stream, keep) in streams.iter().zip(choices) {
        let mut want = pairs(&whole, keep);
        want.retain(|(block, _)| keep.contains(kind(block)));
        assert_eq!(pairs(stream, keep), want, "{} keeping {keep:?}", case.name);
        let message = whole.outcome().failure().map_or("", |it| it.message);
        if keep.contains(Keep::CALLS) || !ARGUMENT_DOUBTS.contains(&message) {
            assert_eq!(verdict(stream), verdict(&whole), "{} keeping {keep:?}", case.name);
        }
        assert_eq!(stream.reply().usage(), whole.reply().usage());
        let response = if keep.contains(Keep::REPLAY) { replay(&whole) } else { json!({}) };
        assert_eq!(replay(stream)["response"], response["response"], "{}", case.name);
    }
}

/// Writes an object's members in reverse order, with some letters of their keys escaped.
fn reversed(raw: &str, gap: &str) -> String {
    type Raw<'a> = &'a serde_json::value::RawValue;
    if let Ok(elements) = serde_json::from_str::<Vec<Raw<'_>>>(raw) {
        let elements: Vec<_> = elements.iter().map(|it| reversed(it.get(), gap)).collect();
        return format!("[{gap}{}]", elements.join(" ,"));
    }
    let Ok(members) = serde_json::from_str::<std::collections::BTreeMap<String, Raw<'_>>>(raw)
    else {
        return raw.into();
    };
    let member = |(key, value): (&String, &Raw<'_>)| {
        format!(
            "{} : {}",
            json!(key).to_string().replace('e', r"\u0065"),
            reversed(value.get(), gap)
        )
    };
    format!(
        "{{{}{gap}}}",
        members.iter().rev().map(member).collect::<Vec<_>>().join(&format!(",{gap}"))
    )
}

fn line_ends_and_key_order_change_nothing(case: &Case) {
    let all = |body: &str| {
        let stream = assemble(case.format, body);
        let mut blocks = blocks(&stream);
        for call in blocks.as_array_mut().unwrap().iter_mut().filter(|block| block.is_array()) {
            call[2] = serde_json::from_str(call[2].as_str().unwrap()).unwrap_or(call[2].clone());
        }
        (verdict(&stream), blocks, replay(&stream), stream.reply().usage())
    };
    if case.body.starts_with(&[0]) {
        // Binary frames have no lines.
        return;
    }
    let body = String::from_utf8_lossy(&case.body).replace("\r\n", "\n");
    let rewritten = |gap| {
        let line = |line: &str| match line.strip_prefix("data:") {
            Some(json) => format!("data:{}\n", reversed(json, gap)),
            None if line.starts_with('{') && line.ends_with('}') => {
                reversed(line, gap.trim_end_matches("data: ")) + "\n"
            }
            None => format!("{line}\n"),
        };
        body.lines().map(line).collect::<String>()
    };
    let variants = [
        format!("\u{feff}{}", body.replace('\n', "\r\n")),
        body.replace('\n', "\r"),
        body.replace("\n\n", "\n\n\n: keep-alive\n\n"),
        rewritten(""),
        rewritten("\ndata: "),
    ];
    for (number, variant) in variants.iter().enumerate() {
        assert_eq!(all(variant), all(&body), "{}, variant {number}", case.name);
    }
}

fn borrowed_memory_needs_no_allocation(case: &Case) {
    let (mut bytes, mut scratch) = (vec![0; 1 << 18], vec![0; 1 << 19]);
    let mut slots = vec![Slot::EMPTY; 64];
    let want = assemble(case.format, &case.body).outcome().name();
    let count = allocations(|| {
        let storage = Borrowed::new(&mut bytes, &mut slots);
        let mut stream = ByteStream::new(case.format, storage, &mut scratch[..]);
        case.body.chunks(4096).for_each(|piece| stream.feed(piece).unwrap());
        stream.end();
        assert_eq!(stream.outcome().name(), want);
    });
    assert_eq!(count, 0, "{}", case.name);
}
