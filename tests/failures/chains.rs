//! Rendering cause chains.

use std::{error, fmt, thread};

use chunkfold::{AnyError, render_chain};

use crate::graph::{Node, aggregate, first, node, render};

/// Recursion over any of the large inputs would overflow this stack.
pub fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(64 * 1024).spawn(test).unwrap().join().unwrap();
}

fn unrenderable(cause: usize) -> Node<'static> {
    Node { message: None, ..node("", cause) }
}

#[test]
fn members_come_between_the_message_and_the_cause() {
    let top = Node { cause: Some(4), ..aggregate("all failed", &[1, 3]) };
    let nodes = [top, node("a", 2), node("b", None), node("", None), node("root", None)];
    assert_eq!(render(&nodes), "all failed [a: b; Error]: root");
}

#[test]
fn a_cause_that_renders_as_its_wrappers_message_is_skipped() {
    assert_eq!(render(&[node("a", 1), node("a", 2), node("a", None)]), "a");
    assert_eq!(render(&[node("a: b", 1), node("a", 2), node("b", None)]), "a: b");
    assert_eq!(render(&[node("a", 1), node("a", 2), node("b", None)]), "a: a: b");
}

#[test]
fn a_shared_cause_renders_in_both_branches() {
    let nodes = [aggregate("top", &[1, 2]), node("a", 3), node("b", 3), node("root", None)];
    assert_eq!(render(&nodes), "top [a: root; b: root]");
}

#[test]
fn hostile_cycle_with_an_unrenderable_node_shows_both_placeholders() {
    let nodes = [node("A", 1), unrenderable(2), node("C", 0)];
    assert_eq!(render(&nodes), "A: <unrenderable value>: C: <circular cause>");
}

#[test]
fn two_unrenderable_nodes_are_not_taken_for_a_repeat() {
    let nodes = [unrenderable(1), Node::default()];
    assert_eq!(render(&nodes), "<unrenderable value>: <unrenderable value>");
}

#[test]
fn output_is_cut_only_when_it_does_not_fit_and_between_characters() {
    let nodes = [node("ab", 1), node("流式流", None)];
    let at = |size| render_chain(first(&nodes), &mut vec![0; size]).to_owned();
    assert_eq!(
        [13, 12, 11, 5, 2, 0].map(at),
        ["ab: 流式流", "ab: 流<cut>", "ab: <cut>", "<cut>", "<c", ""]
    );
}

#[test]
fn twenty_two_nested_diamonds_fill_the_buffer_and_stop() {
    on_a_small_stack(|| {
        let diamond =
            |at: usize| [aggregate("top", &[at + 1, at + 2]), node("l", at + 3), node("r", at + 3)];
        let mut nodes: Vec<_> = (0..22).flat_map(|level| diamond(3 * level)).collect();
        nodes.push(node("root", None));
        let text = render(&nodes);
        assert!(text.starts_with(&("top [l: ".repeat(22) + "root; r: root]")), "{text}");
        assert!(text.len() == 4096 && text.ends_with("<cut>"), "{text}");
    });
}

#[test]
fn a_chain_a_million_deep_is_cut_at_64() {
    on_a_small_stack(|| {
        let nodes: Vec<_> = (1..=1_000_000).map(|next| node("e", next % 1_000_000)).collect();
        assert_eq!(render(&nodes), "e: ".repeat(64) + "<cut>");
    });
}

#[test]
fn a_ten_megabyte_message_is_cut() {
    let message = "x".repeat(10_000_000);
    assert_eq!(render(&[node(&message, 0)]), "x".repeat(4091) + "<cut>");
}

/// `None` cannot be shown.
pub struct Link(Option<&'static str>, Option<&'static Link>);

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.ok_or(fmt::Error)?)
    }
}

impl error::Error for Link {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        Some(self.1?)
    }
}

#[derive(Debug)]
pub struct Newtype<E>(pub E);

impl<E> fmt::Display for Newtype<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("wrapped")
    }
}

impl<E: error::Error + 'static> error::Error for Newtype<E> {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        Some(&self.0)
    }
}

pub static A: Link = Link(Some("A"), Some(&B));
static B: Link = Link(None, Some(&C));
static C: Link = Link(Some("C"), Some(&A));

fn render_rust(error: &(dyn error::Error + 'static)) -> String {
    render_chain(AnyError::new(error), &mut [0; 256]).to_owned()
}

#[test]
fn hostile_cycle_of_rust_errors_shows_both_placeholders() {
    assert_eq!(render_rust(&A), "A: <unrenderable value>: C: <circular cause>");
}

#[test]
fn a_newtype_at_its_sources_address_is_no_cycle() {
    let error = Newtype(Newtype(Link(Some("inner"), Some(&Link(Some(""), None)))));
    assert_eq!(render_rust(&error), "wrapped: wrapped: inner: Error");
}
