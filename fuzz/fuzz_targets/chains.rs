//! Any graph of errors, rendered and normalised into a buffer of any size.
#![no_main]

use chunkfold::*;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/failures/graph.rs"]
mod graph;
use graph::{Node, first};

const LARGE: usize = 4096;
const CUT: &str = "<cut>";

libfuzzer_sys::fuzz_target!(|data: &[u8]| run(&mut Unstructured::new(data)).unwrap_or(()));

fn run(data: &mut Unstructured<'_>) -> Result<()> {
    let mut buffer = vec![0; data.int_in_range(0..=255)?];
    let count = data.int_in_range(1..=80)?;
    let nodes: Vec<_> = (0..count).map(|at| node(data, at, count)).collect::<Result<_>>()?;
    let error = first(&nodes);

    let mut budget = LARGE;
    let wanted = plainly(&nodes, 0, &mut Vec::new(), &mut budget);
    let large = render_chain(error, &mut [0; LARGE]).to_owned();
    if budget > 0 {
        assert_eq!(large, wanted);
    }
    let room = buffer.len();
    let small = render_chain(error, &mut buffer);
    let is_marked = small.ends_with(CUT) || (room < CUT.len() && CUT.starts_with(small));
    assert!(small == large || is_marked, "{small} is an unmarked part of {large}");

    let believed =
        nodes[0].failure.filter(|it| it.validate().is_ok() && nodes[0].code == Some(it.code));
    for finish in [normalize(error, false, &mut buffer), normalize_turn(error, false, &mut [0; 64])]
    {
        let failure = finish.failure.unwrap().validate().unwrap();
        assert_eq!(finish.kind == FinishKind::ABORTED, failure.code == Code::ABORTED);
        assert!(believed.is_some() || nodes[0].own || failure.code == Code::UNKNOWN);
        assert_eq!(
            failure.provider_retry_after_ms,
            believed.and_then(|it| it.provider_retry_after_ms)
        );
    }
    let answer = ToolFailure::new("id", error, &mut buffer);
    assert!(room < 16 || answer.text.starts_with("Error: "));
    assert!(nodes[0].own || answer.info.is_none());
    Ok(())
}

fn node<'a>(data: &mut Unstructured<'a>, at: usize, count: usize) -> Result<Node<'a>> {
    let codes = [Code::RATE_LIMIT, Code::ABORTED, Code::UNKNOWN, Code::new("")];
    let messages = ["a", "b", "a: b", "a [b]", "", "流式", "Error", "<circular cause>"];
    let mut node = Node {
        name: data.choose(&["Error", ""])?,
        message: match data.int_in_range(0..=3)? {
            0 | 1 => Some(data.choose(&messages)?),
            2 => Some(data.arbitrary()?),
            _ => None,
        },
        cause: Some((at + 1 + data.choose_index(count + 1)?) % (count + 1))
            .filter(|&it| it < count),
        ..Node::default()
    };
    for _ in 0..*data.choose(&[0, 0, 0, 1, 2, 5])? {
        node.members.push(data.choose_index(count)?);
    }
    if at == 0 {
        let mut failure = Failure::unchecked(*data.choose(&codes)?, data.choose(&messages)?);
        failure.provider_retry_after_ms = data.arbitrary::<Option<u8>>()?.map(u64::from);
        node.failure = data.arbitrary::<bool>()?.then_some(failure);
        node.code = data.arbitrary::<bool>()?.then_some(*data.choose(&codes)?);
        node.own = data.arbitrary()?;
    }
    Ok(node)
}

/// The rendering by recursion. It is worthless once it has used up `budget`.
fn plainly(nodes: &[Node<'_>], at: usize, path: &mut Vec<usize>, budget: &mut usize) -> String {
    let node = &nodes[at];
    let message = node.message.map(|message| if message.is_empty() { node.name } else { message });
    let mut text = message.unwrap_or("<unrenderable value>").to_owned();
    *budget = budget.saturating_sub(text.len() + "<circular cause> []: ".len());
    if path.contains(&at) {
        return "<circular cause>".into();
    }
    if path.len() == 64 || *budget == 0 {
        return CUT.into();
    }
    path.push(at);
    let members: Vec<_> = node.members.iter().map(|&it| plainly(nodes, it, path, budget)).collect();
    if !members.is_empty() {
        text += &format!(" [{}]", members.join("; "));
    }
    let cause = node.cause.map(|cause| plainly(nodes, cause, path, budget));
    if let Some(cause) = cause.filter(|cause| !cause.is_empty() && Some(&**cause) != message) {
        text += &format!(": {cause}");
    }
    path.pop();
    text
}
