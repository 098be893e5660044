//! What dirty streams assemble to.

use chunkfold::*;

use crate::shorthand::*;

fn replay(stream: &Stream<Growing>) -> Option<String> {
    stream.reply().replay_state().map(|state| state.to_string())
}

#[test]
fn deltas_with_no_block_start() {
    let stream = run(&[
        text(0, "Hel"),
        call(1, "a", "ls", "{"),
        text(0, "lo"),
        call(1, "a", "", "}"),
        finish("stop"),
    ]);
    assert_eq!(blocks(&stream), [Block::Text("Hello"), tool_call("a", "ls", "{}")]);
    assert_eq!(stream.violations()[0].rule, Rule::DeltaWithoutOpenBlock);
    assert_eq!(outcome(&stream), "tool-calls");
}

#[test]
fn deltas_and_a_second_close_after_block_end() {
    let mut stream = Stream::new(Inline::<5, 1>::new());
    let late = [text(0, " and more"), end_text(0, "something else"), finish("stop")];
    let found = feed(
        &mut stream,
        &[[start(0, "text"), text(0, "first"), end_text(0, "first")], late].concat(),
    );
    assert_eq!(blocks(&stream), [Block::Text("first")]);
    let rules: Vec<_> = found.iter().map(|found| found.rule).collect();
    assert_eq!(rules, [Rule::DeltaWithoutOpenBlock, Rule::EndWithoutOpenBlock]);
    assert_eq!(outcome(&stream), "completed");
}

#[test]
fn half_a_tool_call_under_max_tokens_goes_with_its_replay_entry() {
    let state = r#"{"response": {"id": 1}, "blocks": ["one", {"half": true}, [ 3 ]]}"#;
    let stream = run(&[
        text(0, "a"),
        call(1, "a", "rm", "{\"path\":\"/"),
        text(2, "b"),
        finish_with("max-tokens", state),
    ]);
    assert_eq!(blocks(&stream), [Block::Text("a"), Block::Text("b")]);
    assert_eq!(replay(&stream).unwrap(), r#"{"response":{"id": 1},"blocks":["one",[ 3 ]]}"#);
    assert_eq!(outcome(&stream), "truncated");
}

#[test]
fn replay_state_is_kept_byte_for_byte_or_voided_whole() {
    let after_a_call =
        |kind, state| replay(&run(&[call(0, "a", "ls", ""), finish_with(kind, state)]));
    for (kind, state) in
        [("stop", "{ \"blocks\":[1.0e0],\"x\":\"\\u0041\"}"), ("max-tokens", "{\"response\": 1}")]
    {
        assert_eq!(after_a_call(kind, state).as_deref(), Some(state));
    }
    assert_eq!(after_a_call("stop", r#"{"response":1,"blocks":[1,2]}"#), None);
    assert_eq!(after_a_call("max-tokens", r#"{"blocks":[1]}"#).unwrap(), r#"{"blocks":[]}"#);
}

#[test]
fn an_opaque_block_that_never_closed_is_left_out_with_its_entry() {
    let state = r#"{"response":0,"blocks":[1,2]}"#;
    let stream =
        run(&[start(0, "audio"), Chunk::block_end(1, image()), finish_with("paused", state)]);
    assert_eq!(blocks(&stream), [image()]);
    assert_eq!(replay(&stream).unwrap(), r#"{"response":0,"blocks":[2]}"#);
}

#[test]
fn a_block_end_replaces_what_was_streamed_type_included() {
    let stream = run(&[
        text(0, "draft"),
        end_call(0, "a", "ls", "{}"),
        call(1, "b", "rm", "{"),
        end_text(1, "x"),
    ]);
    assert_eq!(blocks(&stream), [tool_call("a", "ls", "{}"), Block::Text("x")]);
    assert_eq!(blocks(&run(&[text(0, "Hm"), end(0, "reasoning")])), [Block::Reasoning("Hm")]);
}

#[test]
fn a_delta_sets_even_an_empty_id_but_never_an_empty_name() {
    let stream = run(&[call(0, "a", "ls", ""), call(0, "", "", ""), start(1 << 40, "tool-call")]);
    assert_eq!(blocks(&stream), [tool_call("", "ls", ""), tool_call("call-1099511627776", "", "")]);
}

#[test]
fn the_last_usage_and_the_last_finish_win() {
    let stream =
        run(&[USAGE, finish_with("stop", "{}"), Chunk::Usage(Usage::new(1, 2)), finish("paused")]);
    assert_eq!(stream.reply().usage(), Some(Usage::new(1, 2)));
    assert_eq!(stream.reply().finish(), Some(FinishKind::PAUSED.into()));
    assert_eq!(replay(&stream), None);
}

#[test]
fn interrupted_blocks_are_the_prose_that_is_not_blank() {
    let blank = " \t\n\u{a0}\u{feff}\u{2028}\u{3000}";
    let stream = run(&[
        text(0, blank),
        text(1, "\u{85}"),
        call(2, "a", "ls", ""),
        Chunk::reasoning_delta(3, "Hm"),
    ]);
    assert!(
        stream.reply().interrupted_blocks().eq([Block::Text("\u{85}"), Block::Reasoning("Hm")])
    );
}

#[test]
fn characters_split_over_interleaved_deltas_are_rejoined() {
    let whole = "é流😀";
    let bytes = whole.as_bytes().chunks(1).map(Delta::from_bytes);
    let mut chunks = vec![start(0, "text"), start(1, "text")];
    chunks.push(Chunk::text_delta(1, Delta::with_surrogates(None, "a", Some(0xd83d))));
    chunks.extend(bytes.map(|byte| Chunk::text_delta(0, byte)));
    chunks.extend([
        text(1, ""),
        Chunk::text_delta(1, Delta::with_surrogates(Some(0xde00), "b", None)),
    ]);
    chunks.extend([end_text(0, whole), end_text(1, "a😀b"), finish("stop")]);
    assert_eq!(run(&chunks).violations(), []);
    assert_eq!(
        blocks(&run(&chunks[..chunks.len() - 3])),
        [Block::Text(whole), Block::Text("a😀b")]
    );
}

#[test]
fn a_character_that_never_completes_waits_and_then_becomes_a_replacement() {
    let mut assembler = Assembler::new(Inline::<4, 1>::new());
    let cut = Delta::from_bytes(b"a\xf0\x9f");
    assembler.push(&Chunk::text_delta(0, cut)).unwrap();
    assert_eq!(assembler.reply().block(0), Some(Block::Text("a")));
    assembler.end().unwrap();
    assert_eq!(assembler.reply().block(0), Some(Block::Text("a\u{fffd}")));
    assert_eq!(cut.to_string(), "a\u{fffd}");
    assembler.reset();
    assert_eq!(assembler.reply().seen_count(), 0);
}

#[test]
fn an_open_call_has_a_preview_after_every_delta() {
    let mut stream = Stream::new(Growing::default());
    stream.push(&text(0, "Hi")).unwrap();
    let steps = [
        ("", "{}"),
        ("{\"pa", "{}"),
        ("th\":[\"no", "{\"path\":[\"no\"]}"),
        ("te\"]}", "{\"path\":[\"note\"]}"),
    ];
    for (delta, wanted) in steps {
        stream.push(&call(1, "a", "ls", delta)).unwrap();
        let preview = stream.reply().preview(1).unwrap();
        assert_eq!(preview.to_string(), wanted);
        assert_eq!([preview.arguments(), preview.closers()].concat(), wanted);
    }
    assert!(stream.reply().preview(0).is_none() && stream.reply().preview(2).is_none());
}

#[test]
fn every_seen_block_can_be_polled_by_position() {
    let stream = run(&[start(7, "image"), end_call(3, "a", "ls", ""), finish("max-tokens")]);
    let seen = |at| stream.reply().seen(at).map(|seen| (seen.index, seen.block, seen.closed));
    assert_eq!(stream.reply().seen_count(), 2);
    assert_eq!(
        [0, 1, 2].map(seen),
        [Some((7, None, false)), Some((3, Some(tool_call("a", "ls", "")), true)), None]
    );
}

#[test]
fn views_show_their_content_when_debugged() {
    let stream = run(&[call(0, "a", "ls", ""), finish_with("stop", "[7]")]);
    let call = r#"ToolCall { id: "a", name: "ls", arguments: "#;
    let reply = format!("{:?}", stream.reply());
    assert!(reply.contains(call) && reply.ends_with("replay_state: Some([7]) }"), "{reply}");
    assert!(format!("{:?}", stream.outcome()).contains(call));
}

#[test]
fn any_bytes_split_anywhere_read_as_lossy_utf_8() {
    const BYTES: [u8; 8] = [0, 0x80, 0x9f, 0xbf, 0xc3, 0xe0, 0xed, 0xf0];
    for choice in 0..8_usize.pow(4) {
        let bytes = [0, 3, 6, 9].map(|shift| BYTES[choice >> shift & 7]);
        for cut in 0..4 {
            let mut assembler = Assembler::new(Inline::<16, 1>::new());
            for piece in [&bytes[..cut], &bytes[cut..]] {
                assembler.push(&Chunk::text_delta(0, Delta::from_bytes(piece))).unwrap();
            }
            assembler.push(&end(0, "text")).unwrap();
            let wanted = String::from_utf8_lossy(&bytes);
            assert_eq!(assembler.reply().block(0), Some(Block::Text(&wanted)), "{bytes:x?} {cut}");
        }
    }
}
