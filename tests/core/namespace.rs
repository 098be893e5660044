//! A call's namespace, from its block-end to its verdict and its JSON.

use chunkfold::*;

use crate::shorthand::*;

const CALL: ToolCall = ToolCall::new("a", "find", "{}").with_namespace("crm");
const END: Chunk = Chunk::BlockEnd { index: 0, block: BlockEnd::Whole(Block::ToolCall(CALL)) };

#[test]
fn a_whole_end_gives_a_streamed_call_its_namespace() {
    let streamed = [start(0, "tool-call"), call(0, "a", "find", "{}"), start(1, "text")];
    let rest = [END, text(1, "and more"), end(1, "text"), finish("tool-calls")];
    let stream = run(&[&streamed[..], &rest].concat());
    assert_eq!(stream.violations(), []);
    assert_eq!(blocks(&stream), [Block::ToolCall(CALL), Block::Text("and more")]);
    let Outcome::ToolCalls(verdicts) = stream.outcome() else { panic!() };
    assert!(verdicts.eq([Verdict::Runnable(CALL)]));
}

#[test]
fn a_namespace_counts_as_content_and_moves_to_larger_storage() {
    let len = "afind{}crm".len();
    assert_eq!(Assembler::new(Growing::new(len - 1, 1)).push(&END), Err(Limit::Bytes));
    let mut exact = Assembler::new(Growing::new(len, 1));
    exact.push(&call(0, "a", "find", "{}")).unwrap();
    exact.push(&END).unwrap();
    let mut large = Assembler::new(Growing::default());
    large.resume_from(&exact).unwrap();
    assert_eq!(large.reply().content_len(), len);
    assert_eq!(large.reply().block(0), Some(Block::ToolCall(CALL)));
}

#[test]
fn a_namespace_does_not_stand_in_for_a_name() {
    let nameless = ToolCall::new("a", "", "{}").with_namespace("crm");
    let stream = run(&[Chunk::block_end(0, Block::ToolCall(nameless)), finish("tool-calls")]);
    let Outcome::ToolCalls(mut verdicts) = stream.outcome() else { panic!() };
    assert!(matches!(verdicts.next(), Some(Verdict::Rejected(why)) if why.call == nameless));
}

#[test]
fn the_key_is_written_only_for_a_call_that_has_one() {
    let plain = r#"{"type":"tool-call","id":"a","name":"find","arguments":"{}"}"#;
    let grouped = plain.replace(r#""{}""#, r#""{}","namespace":"crm""#);
    assert_eq!(Block::ToolCall(CALL.with_namespace("")).to_json().unwrap(), plain);
    assert!(END.to_json().unwrap().contains(&grouped));
    let stream = run(&[END, finish("tool-calls")]);
    let message = stream.reply().message("m", Source::model("p", "m"));
    assert!(message.to_json().unwrap().contains(&grouped));
}
