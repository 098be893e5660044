//! What holds for any text at all. The fuzz target shares this file.

use chunkfold::*;
use serde_json::{Value, json};

pub type Heap = ByteStream<Growing, Growing>;

pub fn event(delta: Value) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "delta": delta }] }))
}

pub fn finish(reason: &str) -> String {
    let choice = json!({ "delta": {}, "finish_reason": reason });
    format!("data: {}\n\ndata: [DONE]\n\n", json!({ "choices": [choice] }))
}

pub fn content(text: &str) -> String {
    event(json!({ "content": text }))
}

/// A chat reply whose deltas have these numbers of characters.
pub fn body(text: &str, sizes: impl IntoIterator<Item = usize>, reason: &str) -> String {
    let mut chars = text.chars();
    let deltas = sizes.into_iter().map(|size| String::from_iter(chars.by_ref().take(size.max(1))));
    let events = deltas.take_while(|delta| !delta.is_empty()).map(|delta| content(&delta));
    events.collect::<String>() + &finish(reason)
}

pub fn heap(format: Format, markup: Markup) -> Heap {
    let mut stream = ByteStream::growing(format);
    assert!(stream.set_markup(markup));
    stream
}

pub fn fed(mut stream: Heap, body: &str) -> Heap {
    stream.feed(body.as_bytes()).unwrap();
    stream.end();
    let broken = stream.violations().iter().find(|it| it.rule.level() == Level::Grammar);
    assert_eq!(broken, None, "{body}");
    assert_ne!(verdict(&stream), "INVARIANT", "{body}");
    if let Some(entries) = stream.reply().replay_state().and_then(|it| it.entries()) {
        assert_eq!(entries.count(), stream.reply().blocks().count(), "{body}");
    }
    stream
}

/// The outcome's name, or its failure's code, or the kind of another finish.
pub fn verdict(stream: &Heap) -> String {
    match stream.outcome() {
        Outcome::Other(kind) => kind.to_string(),
        outcome => outcome.failure().map_or(outcome.name().into(), |it| it.code.to_string()),
    }
}

/// The verdict, and then the blocks: text as a string, the others as `{"reasoning":…}`,
/// `[name, arguments]` and their JSON.
pub fn summary(stream: &Heap) -> Value {
    let parse = |json: &str| serde_json::from_str(json).unwrap_or(json!(json));
    let short = |block| match block {
        Block::Text(text) => json!(text),
        Block::Reasoning(text) => json!({ "reasoning": text }),
        Block::ToolCall(call) => json!([call.name, parse(call.arguments)]),
        Block::Opaque(opaque) => serde_json::from_str(opaque.json()).unwrap(),
        other => panic!("{other:?}"),
    };
    [json!(verdict(stream))].into_iter().chain(stream.reply().blocks().map(short)).collect()
}

/// Assembles a body, which must give the same in a scratch that is full again and again, and the
/// same verdict whatever is kept.
pub fn checked(format: Format, markup: Markup, body: &str) -> Heap {
    let whole = fed(heap(format, markup), body);
    let sized = |len| ByteStream::new(format, Growing::default(), Growing::new(len, 0));
    let (mut stream, mut rest, mut len) = (sized(0), body.as_bytes(), 0);
    stream.set_markup(markup);
    while !stream.is_ended() {
        match stream.feed(rest) {
            Ok(()) => (rest, ()) = (&[], stream.end_input()),
            Err(stalled) => {
                (rest, len) = (&rest[stalled.taken..], len + 7 + len / 64);
                let mut next = sized(len);
                next.resume_from(&stream).unwrap();
                stream = next;
            }
        }
    }
    let all = |it: &Heap| (summary(it), it.reply().replay_state().map(|it| it.to_string()));
    assert_eq!(all(&stream), all(&whole), "in a tight scratch: {body}");

    for keep in [Keep::TEXT, Keep::CALLS, Keep::REASONING | Keep::REPLAY] {
        let mut stream = heap(format, markup);
        stream.set_keep(keep);
        let stream = fed(stream, body);
        let is_kept = |block: &Block<'_>| match block {
            Block::Text(_) => keep.contains(Keep::TEXT),
            Block::Reasoning(_) => keep.contains(Keep::REASONING),
            Block::ToolCall(_) => keep.contains(Keep::CALLS),
            _ => false,
        };
        assert_eq!(verdict(&stream), verdict(&whole), "{keep:?}: {body}");
        assert!(stream.reply().blocks().all(|it| is_kept(&it)), "{keep:?}: {body}");
        // Text that is empty is there only for its replay entry.
        let kept =
            whole.reply().blocks().filter(|it| is_kept(it) && *it != Block::Text("")).count();
        assert_eq!(stream.reply().blocks().count(), kept, "{keep:?}: {body}");
    }
    whole
}

/// The summary of a text, which must be the same whole, a character at a time, and in deltas of
/// these sizes.
pub fn any_split(markup: Markup, text: &str, sizes: &[usize], reason: &str) -> Value {
    let chat = Format::OpenAiChat;
    let stream = checked(chat, markup, &body(text, sizes.iter().copied().cycle(), reason));
    for size in [1, usize::MAX] {
        let other = fed(heap(chat, markup), &body(text, std::iter::repeat(size), reason));
        let (one, other) = (stream.reply().blocks(), other.reply().blocks());
        assert_eq!(Vec::from_iter(one), Vec::from_iter(other), "{markup:?}, by {size}: {text:?}");
    }
    let whole = fed(heap(chat, markup), &body(text, [usize::MAX], reason));
    assert_eq!(verdict(&whole), verdict(&stream), "{markup:?}: {text:?}");
    if let Outcome::ToolCalls(verdicts) = stream.outcome() {
        // Only harmony's calls can be whole and yet unsound, and only Kimi's can share an id.
        let may_reject = markup.contains(Markup::HARMONY) || markup.contains(Markup::KIMI);
        for verdict in verdicts {
            if let Verdict::Rejected(why) = verdict {
                assert!(may_reject || why.code == Code::UNKNOWN_TOOL, "{why:?}");
            }
        }
    }
    summary(&stream)
}
