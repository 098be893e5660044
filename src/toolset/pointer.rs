//! Follows a local `$ref`: a JSON Pointer in the fragment of a URI.

use super::budget::{Budget, Halt};
use super::cells::{Cell, search};
use super::spelling::{Characters, characters};
use super::tree::{Node, Tree};
use crate::json::types;

/// What follows the `#` of a reference, if that is a pointer. Any other is remote or an anchor.
pub(super) fn local(reference: &str) -> Option<Characters<'_>> {
    let mut rest = characters(reference);
    (rest.next() == Some('#') && matches!(rest.clone().next(), None | Some('/'))).then_some(rest)
}

/// Whether the node is a schema with an `$id` of its own, at which the pointers in it begin.
pub(super) fn is_resource(tree: &Tree<'_>, node: Node) -> Result<bool, Halt> {
    if !node.is(types::OBJECT) {
        return Ok(false);
    }
    let Some(id) = tree.member(node, "\"$id\"", &Budget::unlimited())? else { return Ok(false) };
    let id = tree.node(id)?;
    Ok(id.is(types::STRING) && !matches!(characters(tree.from(id.at)?).next(), None | Some('#')))
}

/// The node that a pointer leads to from `base`, and the resource that it lies in.
pub(super) fn follow(
    tree: &Tree<'_>,
    mut base: u32,
    mut pointer: Characters<'_>,
) -> Result<Option<[u32; 2]>, Halt> {
    let mut number = base;
    let mut goes_on = pointer.next().is_some();
    while goes_on {
        let node = tree.node(number)?;
        if is_resource(tree, node)? {
            base = number;
        }
        let Some(child) = child(tree, node, &pointer)? else { return Ok(None) };
        number = node.link + child as u32;
        goes_on = pointer.any(|character| character == '/');
    }
    Ok(Some([number, base]))
}

/// The position of the child that the first token of `pointer` names.
fn child(tree: &Tree<'_>, node: Node, pointer: &Characters<'_>) -> Result<Option<usize>, Halt> {
    if node.is(types::OBJECT) {
        return search(tree.child_cells(node)?, &mut |cell: &Cell| {
            Ok(characters(tree.from(Node::of(cell).key)?).utf8().cmp(token(pointer)))
        });
    }
    // An `enum` holds no schemas, and its items are moved when they are sorted.
    let in_enum =
        tree.text.get(node.key as usize..).is_some_and(|key| characters(key).eq("enum".chars()));
    let position = token(pointer).try_fold(None, |position: Option<usize>, byte| {
        let digit = byte.is_ascii_digit().then(|| usize::from(byte - b'0'))?;
        Some(Some(position.unwrap_or(0).checked_mul(10)?.checked_add(digit)?))
    });
    Ok(position.flatten().filter(|&position| !in_enum && position < node.children().len()))
}

/// The UTF-8 of the first token, with `%41`, `~0` and `~1` undone.
fn token(pointer: &Characters<'_>) -> impl Iterator<Item = u8> {
    let mut bytes = pointer.clone().utf8().take_while(|&byte| byte != b'/');
    let mut unescaped = move || {
        let (byte, mut ahead) = (bytes.next()?, bytes.clone());
        let mut digit = || char::from(ahead.next()?).to_digit(16);
        let Some((high, low)) = (byte == b'%').then(|| digit().zip(digit())).flatten() else {
            return Some(byte);
        };
        bytes = ahead;
        Some((high << 4 | low) as u8)
    };
    core::iter::from_fn(move || match unescaped()? {
        b'~' if unescaped()? == b'1' => Some(b'/'),
        byte => Some(byte),
    })
}
