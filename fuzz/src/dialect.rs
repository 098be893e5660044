//! What holds of the decoder of every provider's dialect.

use chunkfold::arbitrary::Body;
use chunkfold::*;

use crate::decoding::{AMPLE, Run, Summary};
use crate::writing::assert_stored_with_the_same_turn;
use crate::{assert_runnable_calls_are_safe, check_drawn};

/// No body begins with this byte, so it asks for one to be generated from the rest.
const GENERATE: u8 = 0xff;

/// A whole target: the input is a body as it is, or else the choices that generate one.
pub fn check(format: Format, data: &[u8]) {
    let Some(choices) = data.strip_prefix(&[GENERATE]) else { return check_body(format, data) };
    let body = Body::new(format, choices).unwrap();
    let mut stream = ByteStream::new(format, Growing::default(), Growing::default());
    body.pieces().for_each(|piece| stream.feed(piece).unwrap());
    stream.end();
    body.check(&stream).unwrap();
}

fn check_body(format: Format, body: &[u8]) {
    let status = if body.len() % 16 == 15 { 429 } else { 200 };
    let run = Run { status, ..Run::new(format, body) };
    let some = Run { keep: some_parts(body.len() / 5), ..run };
    let meter = Run { keep: Keep::NOTHING, scratch: Keep::METER_BYTES, resumes: false, ..run };
    let summary = |run: Run<'_>| Summary::of(&run.feed(AMPLE));
    check_drawn(
        body,
        &[
            &|| assert_chunks_give_the_same_reply(run),
            &|| assert_stored_with_the_same_turn(&run.feed(AMPLE), body.len()),
            &|| assert_eq!(summary(Run { largest_piece: 300, ..run }), summary(run)),
            &|| run.assert_single_bytes_give_the_same(),
            &|| run.assert_a_growing_scratch_gives_the_same(),
            &|| run.assert_limits_lose_nothing_in_silence(),
            &|| _ = well_formed(Run { scratch: body.len() * 7 % 1500, resumes: false, ..some }),
            &|| _ = well_formed(Run { end: Decoder::cancel, ..some }),
            &|| _ = well_formed(some),
            &|| some.assert_single_bytes_give_the_same(),
            &|| some.assert_a_growing_scratch_gives_the_same(),
            &|| assert_same_ending(some, &summary(run)),
            &|| assert_same_ending(meter, &summary(run)),
        ],
    );
}

fn assert_chunks_give_the_same_reply(run: Run<'_>) {
    let (pushed, fed) = (well_formed(run), run.feed(AMPLE));
    let calls = |stream: &Stream<Growing>| {
        let seen = (0..stream.reply().seen_count()).filter_map(|at| stream.reply().seen(at)?.block);
        seen.filter(|block| matches!(block, Block::ToolCall(_))).count()
    };
    if calls(&fed) == calls(&pushed) {
        assert_eq!(Summary::of(&pushed), Summary::of(&fed));
    } else {
        // Chunks cannot take back a call that the reply withdraws.
        assert!(calls(&fed) < calls(&pushed) && !matches!(pushed.outcome(), Outcome::ToolCalls(_)));
    }
}

fn some_parts(bits: usize) -> Keep {
    let parts = [Keep::TEXT, Keep::REASONING, Keep::CALLS, Keep::REPLAY, Keep::OPAQUE];
    let chosen = parts.into_iter().enumerate().filter(|(at, _)| bits >> at & 1 == 1);
    chosen.fold(Keep::NOTHING, |keep, (_, part)| keep | part)
}

/// There is no grammar violation, and exactly one finish, with any usage just before it.
fn well_formed(run: Run<'_>) -> Stream<Growing> {
    let mut stream = Stream::new(Growing::new(AMPLE, AMPLE));
    let unreadable = run.decode(|chunk| {
        assert!(stream.reply().usage().is_none() || matches!(chunk, Chunk::Finish { .. }));
        for found in stream.push(chunk).unwrap() {
            let is_ours = [
                Rule::IndexReused,
                Rule::IndexOutOfOrder,
                Rule::ReplayMisaligned,
                Rule::InvalidFailure,
            ];
            assert!(found.level() != Level::Grammar && !is_ours.contains(&found.rule), "{found}");
        }
    });
    assert_eq!((unreadable, stream.end().next()), (None, None));
    let code = |failure: Option<Failure<'_>>| failure.is_some_and(|it| it.code == Code::INVARIANT);
    let finish = stream.reply().finish().unwrap();
    assert_eq!(code(stream.outcome().failure()), code(finish.failure), "{:?}", stream.outcome());
    assert_runnable_calls_are_safe(&stream);
    stream
}

/// What is skipped still counts for the usage and the outcome.
fn assert_same_ending(run: Run<'_>, all: &Summary) {
    let got = Summary::of(&run.feed(AMPLE));
    let is_malformed = |it: &Summary| it.outcome.1.as_deref() == Some("MALFORMED_RESPONSE");
    // Junk beside events that hold nothing kept makes a body malformed, whatever else failed it.
    let is_junk = is_malformed(&got) && all.outcome.0 == "failed";
    let is_misread = run.keep == Keep::NOTHING && names_another_choice_late(run);
    // Only the latest four blocks that are not kept are followed, and a call may be left behind.
    let lost_a_call = !run.keep.contains(Keep::CALLS)
        && all.blocks > 4
        && got.in_full.contains("the stream ended inside a tool call");
    // Only what is kept can be found too deep, or to contradict itself.
    if !is_junk && !all.hit_a_limit() && !is_malformed(all) {
        assert_eq!(got.usage, all.usage);
        assert!(got.outcome == all.outcome || is_misread || lost_a_call, "{got:?}, not {all:?}");
    }
}

/// Whether an event may give an index other than 0 after a list, which a meter has read by then.
fn names_another_choice_late(run: Run<'_>) -> bool {
    let is_late = |event: &str| {
        let after_list = event.split_once(']').map_or("", |(_, rest)| rest);
        after_list.split("\"index\"").skip(1).any(|value| !value.starts_with(":0"))
    };
    matches!(run.format, Format::OpenAiChat | Format::Gemini)
        && String::from_utf8_lossy(run.body).split("\n\n").any(is_late)
}
