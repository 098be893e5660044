//! The types that a tool's schema allows for each of its parameters, for markup that has none.

use super::budget::{Budget, Halt};
use super::keyword::Keyword;
use super::record::{Scope, records};
use super::spelling::characters;
use super::tree::{Node, Tree};
use crate::json::types::{ANY, NULL, OBJECT};

/// How many subschemas are looked at for one value. It ends a cycle of references.
const MOST_BRANCHES: usize = 64;

/// Takes a tool's name, a key, and the types. With no key, they are those of all other keys.
pub(crate) type Visit<'a, E> =
    dyn FnMut(&[u8], Option<&mut dyn Iterator<Item = u8>>, u8) -> Result<(), E> + 'a;

/// Gives each tool's types with no key first. A key comes once for each branch that has it.
pub(super) fn each<E: Copy>(used: &[u8], visit: &mut Visit<'_, E>, bug: E) -> Result<(), E> {
    for tool in records(used).filter(|it| it.is(Scope::Tool) && it.namespace.is_empty()) {
        let Some(tree) = tool.schema().map_err(|_| bug)? else { continue };
        let mut refusal = None;
        let visited = each_of_tool(&tree, &mut |key, types| {
            let mut key = key.map(|key| characters(key).utf8());
            visit(tool.name, key.as_mut().map(|it| it as _), types).map_err(|error| {
                refusal = Some(error);
                Halt::Full
            })
        });
        visited.map_err(|_| refusal.unwrap_or(bug))?;
    }
    Ok(())
}

fn each_of_tool(
    tree: &Tree<'_>,
    visit: &mut impl FnMut(Option<&str>, u8) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let (root, mut others) = (tree.node(tree.root())?, 0);
    each_branch(tree, root, &mut |schema| {
        let rule = find(tree, schema, Keyword::AdditionalProperties)?.filter(|it| it.is(OBJECT));
        others |= rule.map_or(Ok(0), |rule| types_of(tree, rule))?;
        Ok(true)
    })?;
    visit(None, if others == 0 { ANY } else { others })?;
    each_branch(tree, root, &mut |schema| {
        if let Some(properties) = find(tree, schema, Keyword::Properties)? {
            for property in tree.child_cells(properties)?.iter().map(Node::of) {
                visit(Some(tree.from(property.key)?), types_of(tree, property)?)?;
            }
        }
        Ok(true)
    })
}

/// All the types that the schema or its branches name; any, if they name none.
fn types_of(tree: &Tree<'_>, schema: Node) -> Result<u8, Halt> {
    let (mut all, mut null) = (0, 0);
    each_branch(tree, schema, &mut |schema| {
        let (mut named, mut listed) = (0, 0);
        for rule in tree.child_cells(schema)?.iter().map(Node::of) {
            match Keyword::of(rule)?.0 {
                Keyword::Type => named = rule.types,
                Keyword::Const => listed |= rule.kind,
                Keyword::Enum | Keyword::QuotedEnum => {
                    tree.child_cells(rule)?.iter().for_each(|it| listed |= Node::of(it).kind);
                }
                Keyword::Nullable if tree.is_true(rule) => null = NULL,
                _ => {}
            }
        }
        let own = if named == 0 { listed } else { named };
        all |= own;
        Ok(own == 0)
    })?;
    Ok(if all == 0 { ANY } else { all | null })
}

/// Shows a schema, and for as long as `visit` wants them, those that it refers to or combines.
fn each_branch(
    tree: &Tree<'_>,
    schema: Node,
    visit: &mut dyn FnMut(Node) -> Result<bool, Halt>,
) -> Result<(), Halt> {
    let (mut found, mut next) = (heapless::Vec::<u32, MOST_BRANCHES, u8>::new(), 0);
    let mut schema = schema;
    loop {
        let rules = if visit(schema)? { tree.child_cells(schema)? } else { &[] };
        for rule in rules.iter().map(Node::of) {
            let branches = match Keyword::of(rule)?.0 {
                Keyword::Ref => rule.link..rule.link + 1,
                Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf => rule.children(),
                _ => 0..0,
            };
            for branch in branches.take(MOST_BRANCHES) {
                if !found.contains(&branch) {
                    // Those past the limit are left out.
                    let _ = found.push(branch);
                }
            }
        }
        let Some(&number) = found.get(next) else { return Ok(()) };
        (schema, next) = (tree.node(number)?, next + 1);
    }
}

fn find(tree: &Tree<'_>, schema: Node, keyword: Keyword) -> Result<Option<Node>, Halt> {
    keyword.find(tree, schema, &Budget::unlimited())
}
