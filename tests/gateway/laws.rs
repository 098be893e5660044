//! What holds of every reply that passes a gateway. The fuzz target shares this file.

use chunkfold::*;

use crate::drive::*;

/// A reply's text and reasoning, in the order in which its chunks brought them.
#[derive(Debug, Default, PartialEq)]
struct Prose {
    text: String,
    reasoning: String,
    /// A block's end replaced what its deltas had said.
    is_taken_back: bool,
}

fn prose_of(block: Option<Block<'_>>) -> Option<(bool, &str)> {
    match block? {
        Block::Text(text) => Some((true, text)),
        Block::Reasoning(text) => Some((false, text)),
        _ => None,
    }
}

impl Prose {
    fn of(reply: Reply<'_>) -> Self {
        let mut prose = Self::default();
        reply.blocks().filter_map(|it| prose_of(Some(it))).for_each(|it| prose.add(it));
        prose
    }

    fn add(&mut self, (is_text, more): (bool, &str)) {
        *(if is_text { &mut self.text } else { &mut self.reasoning }) += more;
    }

    /// Pushes a chunk, and notes how each block changed.
    fn follow(&mut self, stream: &mut Stream<Growing>, chunk: &Chunk<'_>) {
        let before = stream.clone();
        let _ = stream.push(chunk);
        let all = (0..stream.reply().seen_count()).filter_map(|at| stream.reply().seen(at));
        for seen in all.filter(|seen| chunk.index().is_none_or(|index| index == seen.index)) {
            let old = prose_of(before.reply().block(seen.index)).filter(|(_, it)| !it.is_empty());
            match (old, prose_of(seen.block)) {
                (None, new) => new.into_iter().for_each(|new| self.add(new)),
                (Some(old), Some(new)) if old.0 == new.0 && new.1.starts_with(old.1) => {
                    self.add((new.0, &new.1[old.1.len()..]));
                }
                _ => self.is_taken_back = true,
            }
        }
    }
}

/// Encoding chunks and decoding the result gives the same reply, but for the losses reported.
pub fn chunks_survive(chunks: &[Chunk<'_>], to: Format, is_whole: bool, size: usize) {
    let (mut source, mut prose) = (Stream::new(Growing::default()), Prose::default());
    let (mut translator, mut body) = (translator(Format::Chunks, to), Vec::new());
    translator.set_whole(is_whole);
    for chunk in chunks {
        prose.follow(&mut source, chunk);
        translator.push(chunk);
        body.extend(translator.pour(None, &[], size));
    }
    source.end();
    body.extend(translator.run(""));
    compare(&source, &prose, &translator, [Format::Chunks, to], &body);
}

/// So does translating a provider's body, however it and the output are split.
pub fn a_body_survives(
    from: Format,
    body: &[u8],
    to: Format,
    is_whole: bool,
    [piece, size]: [usize; 2],
) {
    let (mut source, mut prose) = (Stream::new(Growing::default()), Prose::default());
    let mut decoder = Decoder::new(from, Growing::default());
    let mut rest = body;
    loop {
        let (taken, decoded) = decoder.decode(rest);
        rest = &rest[taken..];
        match decoded {
            Decoded::Chunk(Chunk::TextDelta { text, .. }) => {
                prose.add((true, text.as_str().unwrap()))
            }
            Decoded::Chunk(Chunk::ReasoningDelta { text, .. }) => {
                prose.add((false, text.as_str().unwrap()))
            }
            Decoded::Chunk(_) => {}
            Decoded::NeedsInput | Decoded::Full => decoder.end(),
            _ => break,
        }
    }
    source.resume_from(&read(from, body)).unwrap();
    let [mut one, mut other] = [(); 2].map(|()| translator(from, to));
    one.set_whole(is_whole);
    other.set_whole(is_whole);
    let written = one.run(body);
    let split = other.run_with(None, body, piece, size);
    assert_eq!(String::from_utf8_lossy(&split), String::from_utf8_lossy(&written), "of a split");
    assert_eq!(one.losses(), other.losses());
    compare(&source, &prose, &one, [from, to], &written);
}

/// The outcome's name, with a filter apart from other failures.
fn ending(outcome: &Outcome<'_>) -> String {
    match outcome {
        Outcome::Failed(failure) if failure.code == Code::CONTENT_FILTER => "filtered".into(),
        Outcome::Other(kind) => kind.to_string(),
        Outcome::Interrupted(_) => "failed".into(),
        outcome => outcome.name().into(),
    }
}

fn is_plain_action(block: Block<'_>) -> bool {
    const TYPES: [&str; 5] =
        ["custom", "custom_tool_call", "computer_call", "local_shell_call", "apply_patch_call"];
    TYPES.contains(&block.block_type().as_str())
}

fn compare(
    source: &Stream<Growing>,
    prose: &Prose,
    translator: &Translating,
    [from, to]: [Format; 2],
    body: &[u8],
) {
    let context =
        format!("{from} to {to}: {:?}\n{}", source.outcome(), str::from_utf8(body).unwrap());
    let (target, lost) = (read(to, body), |loss| translator.losses().count(loss) > 0);
    let (wanted, got) = (ending(&source.outcome()), ending(&target.outcome()));
    let code = target.outcome().failure().map(|failure| failure.code.to_string());
    let wanted = match wanted.as_str() {
        _ if prose.is_taken_back || has_rejected(source) => "failed",
        "paused" if from != to => "truncated",
        "action-required" if from == to && translator.failure().is_none() => "action-required",
        kind @ ("completed" | "tool-calls" | "truncated" | "filtered" | "paused") => kind,
        _ => "failed",
    };
    assert_eq!(
        translator.failure().is_some(),
        matches!(wanted, "failed" | "filtered"),
        "{context}"
    );
    if !matches!(wanted, "tool-calls" | "action-required") {
        assert!(!has_call(&target), "{context}");
    }
    if translator.failure().is_some() {
        // A message may hold words that the reader takes for a filter's.
        let is_stated = wanted == "filtered" && from != to;
        assert!(got == "filtered" || (got == "failed" && !is_stated), "{context}");
        assert!(code.is_none_or(|code| code != "STREAM_CLOSED") || from == to, "{context}");
        return;
    }
    // An argument's depth counts towards that of its event.
    if code.as_deref() == Some("LIMIT_EXCEEDED")
        && runnable(source).iter().any(|it| it.arguments.len() > 200)
    {
        return;
    }
    let is_empty = target.reply().seen_count() == 0 && code.as_deref() == Some("EMPTY_RESPONSE");
    // An item can begin as the client's to run and end as another type. Only its end is written.
    let is_retyped = wanted == "action-required" && !source.reply().blocks().any(is_plain_action);
    assert!(got == wanted || (wanted == "completed" && is_empty) || is_retyped, "{got}: {context}");
    assert_eq!(lost(Loss::Finish), from != to && ending(&source.outcome()) == "paused");

    let written = Prose::of(target.reply());
    let inked = |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control(), "");
    match lost(Loss::BlankText) {
        true => assert_eq!(inked(&written.text), inked(&prose.text), "{context}"),
        false => assert_eq!(written.text, prose.text, "{context}"),
    }
    assert_eq!(written.reasoning, prose.reasoning, "{context}");

    let (calls, sent) = (runnable(&target), runnable(source));
    assert_eq!(calls.len(), sent.len(), "{context}");
    for (call, sent) in calls.iter().zip(&sent) {
        let unspaced = |call: &ToolCall<'_>| call.arguments.replace(['\n', '\r', '\t', ' '], "");
        let parsed =
            |call: &ToolCall<'_>| serde_json::from_str::<serde_json::Value>(call.arguments).ok();
        assert_eq!((call.name, parsed(call)), (sent.name, parsed(sent)), "{context}");
        assert!(
            !call.arguments.is_ascii()
                || !sent.arguments.is_ascii()
                || sent.arguments.contains('\x7f')
                || unspaced(call) == unspaced(sent),
            "{context}"
        );
        let had_none = sent.id.is_empty() || sent.id.starts_with("call-");
        assert!(call.id == sent.id || had_none || lost(Loss::Id), "{context}");
    }
    let totals = |usage: Usage| {
        let cached = [usage.cache_read_tokens, usage.cache_write_tokens].into_iter().flatten();
        (cached.fold(usage.input_tokens, u64::saturating_add), usage.output_tokens)
    };
    let [sent, got] = [source, &target].map(|it| it.reply().usage().map_or((0, 0), totals));
    assert!(sent == got || sent.0.checked_add(sent.1).is_none(), "{sent:?} {got:?} {context}");
}
