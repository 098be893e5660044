//! Makes an indexed schema ready for use: finds its subschemas, checks the form of each keyword,
//! and notes in the index what it means.

use super::budget::{Budget, Halt, sure};
use super::cells::{Cell, Stack, sort};
use super::compare::compare;
use super::decimal::Decimal;
use super::keyword::{Form, Keyword, TYPES, count};
use super::pointer;
use super::spelling::characters;
use super::tree::{Node, Tree};
use crate::json::types;
use crate::json::{spells, string_len};

/// Why a schema cannot be used.
pub(super) enum Flaw {
    /// What is wrong with this node.
    Malformed(Node, &'static str),
    Halted(Halt),
}

impl From<Halt> for Flaw {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

/// `cells` are the index of `text`. `gemini` admits the spellings of Gemini's own schemas.
#[inline(never)]
pub(super) fn prepare(
    text: &str,
    cells: &mut [Cell],
    spare: &mut [Cell],
    gemini: bool,
) -> Result<(), Flaw> {
    let mut preparer = Preparer { text, cells, waiting: Stack::new(spare), gemini };
    let root = preparer.tree().root();
    preparer.found(root, root)?;
    while let Some([number, base, ..]) = preparer.waiting.pop() {
        let schema = preparer.tree().node(number)?;
        let base = if pointer::is_resource(&preparer.tree(), schema)? { number } else { base };
        schema.children().try_for_each(|member| preparer.keyword(schema, member, base))?;
    }
    Ok(())
}

struct Preparer<'a> {
    text: &'a str,
    cells: &'a mut [Cell],
    /// The schemas that are found but not yet read, each with the resource that it lies in.
    waiting: Stack<'a>,
    gemini: bool,
}

impl Preparer<'_> {
    fn tree(&self) -> Tree<'_> {
        Tree { text: self.text, cells: self.cells }
    }

    fn change(&mut self, number: u32, change: impl FnOnce(&mut Node)) -> Result<(), Halt> {
        let cell = sure(self.cells.get_mut(number as usize))?;
        let mut node = Node::of(cell);
        change(&mut node);
        *cell = node.cell();
        Ok(())
    }

    fn found(&mut self, number: u32, base: u32) -> Result<(), Flaw> {
        let node = self.tree().node(number)?;
        require(node.is(types::OBJECT | types::BOOLEAN), node, "expected a schema")?;
        if !node.is_schema {
            self.change(number, |node| node.is_schema = true)?;
            self.waiting.push([number, base, 0, 0, 0])?;
        }
        Ok(())
    }

    fn keyword(&mut self, schema: Node, number: u32, base: u32) -> Result<(), Flaw> {
        let node = self.tree().node(number)?;
        let keyword = self.identify(schema, node)?;
        self.change(number, |node| node.keyword = keyword as u8)?;
        let form = keyword.form()?;
        let (fits, complaint) = self.fits(form, node)?;
        require(fits, node, complaint)?;
        match form {
            Form::Types => {
                let named = self.types(node)?;
                Ok(self.change(number, |node| node.types = named)?)
            }
            Form::List => Ok(self.sort_items(node)?),
            Form::Reference => self.resolve(number, base),
            Form::Schema => self.found(number, base),
            Form::Schemas | Form::SchemasByName => {
                node.children().try_for_each(|child| self.found(child, base))
            }
            _ => Ok(()),
        }
    }

    fn identify(&self, schema: Node, node: Node) -> Result<Keyword, Halt> {
        let (tree, budget) = (self.tree(), Budget::unlimited());
        let key = tree.from(node.key)?.as_bytes();
        let key = sure(string_len(key).and_then(|len| key.get(..len)))?;
        let keyword = Keyword::named(&|name| spells(key, name), self.gemini);
        let has_tuple = || match tree.member(schema, "\"items\"", &budget)? {
            Some(items) => tree.node(items).map(|items| items.is(types::ARRAY)),
            None => Ok(false),
        };
        Ok(match (keyword, node.kind) {
            (Keyword::Const, _) => keyword,
            // SDKs write the fields that were not set as null.
            (_, types::NULL) => Keyword::Annotation,
            (Keyword::Items, types::ARRAY) => Keyword::PrefixItems,
            (Keyword::AdditionalItems, _) if has_tuple()? => Keyword::Items,
            (Keyword::AdditionalItems, _) => Keyword::Annotation,
            (Keyword::Ref, types::STRING) if pointer::local(tree.raw(node)?).is_none() => {
                Keyword::Unchecked
            }
            (Keyword::MultipleOf, types::NUMBER) if !Decimal::new(tree.raw(node)?).is_short() => {
                Keyword::UncheckedOfNumbers
            }
            _ => keyword,
        })
    }

    /// Whether a keyword's value has its form, and what to say if not.
    fn fits(&self, form: Form, node: Node) -> Result<(bool, &'static str), Halt> {
        let tree = self.tree();
        let is_list = node.is(types::ARRAY);
        let all_strings = || {
            tree.child_cells(node)
                .map(|items| items.iter().all(|item| Node::of(item).is(types::STRING)))
        };
        let counts = if self.gemini { types::NUMBER | types::STRING } else { types::NUMBER };
        Ok(match form {
            Form::Anything | Form::Schema => (true, ""),
            Form::Types => (!is_list || node.len > 0, "expected at least one type"),
            Form::List => (is_list, "expected an array"),
            Form::Strings => (is_list && all_strings()?, "expected an array of strings"),
            Form::Boolean => (node.is(types::BOOLEAN), "expected true or false"),
            Form::Number => (node.is(types::NUMBER), "expected a number"),
            Form::ExclusiveBound => (node.is(types::NUMBER | types::BOOLEAN), "expected a number"),
            Form::Divisor => (
                node.is(types::NUMBER) && Decimal::new(tree.raw(node)?).sign.is_gt(),
                "expected a number above 0",
            ),
            Form::Count => (
                node.is(counts) && count(tree.raw(node)?).is_some(),
                "expected a whole number that is not negative",
            ),
            Form::Reference => (node.is(types::STRING), "expected a string"),
            Form::Schemas => (is_list && node.len > 0, "expected an array of one or more schemas"),
            Form::SchemasByName => (node.is(types::OBJECT), "expected an object of schemas"),
        })
    }

    fn types(&self, node: Node) -> Result<u8, Flaw> {
        let (tree, alone) = (self.tree(), [node.cell()]);
        let names = if node.is(types::ARRAY) { tree.child_cells(node)? } else { &alone };
        names.iter().map(Node::of).try_fold(0, |all, name| {
            let spelled = characters(tree.from(name.at)?).map(|letter| letter.to_ascii_lowercase());
            let known = TYPES.iter().map(|&(bit, name, _)| (bit, name));
            let found = known
                .chain([(types::ANY, "type_unspecified")])
                .find(|(_, known)| name.is(types::STRING) && spelled.clone().eq(known.chars()));
            Ok(all | found.ok_or(Flaw::Malformed(name, "expected the name of a type"))?.0)
        })
    }

    /// Sorts an `enum`, so that a value is found in it by halving.
    fn sort_items(&mut self, list: Node) -> Result<(), Halt> {
        // What the items hold lies before them.
        let (inner, rest) = sure(self.cells.split_at_mut_checked(list.link as usize))?;
        let (tree, budget) = (Tree { text: self.text, cells: inner }, Budget::unlimited());
        let spare = self.waiting.spare();
        sort(sure(rest.get_mut(..list.len as usize))?, &mut |one, other| {
            compare([&tree, &tree], [Node::of(one), Node::of(other)], spare, &budget)
        })
    }

    fn resolve(&mut self, number: u32, base: u32) -> Result<(), Flaw> {
        let tree = self.tree();
        let node = tree.node(number)?;
        let path = sure(pointer::local(tree.raw(node)?))?;
        // Some generators give subschemas an `$id`, and still point from the root.
        let found = match pointer::follow(&tree, base, path.clone())? {
            None => pointer::follow(&tree, tree.root(), path)?,
            found => found,
        };
        let [target, base] = found.ok_or(Flaw::Malformed(node, "a reference leads nowhere"))?;
        self.change(number, |node| node.link = target)?;
        self.found(target, base)
    }
}

fn require(holds: bool, node: Node, complaint: &'static str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw::Malformed(node, complaint)) }
}
