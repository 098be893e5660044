//! Writes names, paths and values into messages. What a model wrote stays short and on one line.

use core::fmt::{self, Write};

use super::budget::{Halt, sure};
use super::spelling::characters;
use super::tree::{Node, Tree};
use crate::json::types;
use crate::text::Numbered;

/// The most characters that are shown of a name or a key.
const NAME_CHARS: usize = 64;
/// The most characters that are shown of a value in a schema.
const VALUE_CHARS: usize = 240;

/// A message being written. Once the writer has refused something, nothing more is offered.
pub(super) struct Words<'a> {
    to: &'a mut dyn Write,
    pub(super) result: fmt::Result,
}

impl<'a> Words<'a> {
    pub(super) fn new(to: &'a mut dyn Write) -> Self {
        Self { to, result: Ok(()) }
    }

    pub(super) fn say(&mut self, text: &str) -> &mut Self {
        self.result = self.result.and_then(|()| self.to.write_str(text));
        self
    }

    fn character(&mut self, character: char) -> &mut Self {
        // Marks of direction and separators of lines are no control characters, but act as such.
        let hidden = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if !character.is_control() && !hidden {
            return self.say(character.encode_utf8(&mut [0; 4]));
        }
        self.say("\\u");
        for shift in [12, 8, 4, 0] {
            let digit = (u32::from(character) >> shift & 15) as usize;
            self.say("0123456789abcdef".get(digit..digit + 1).unwrap_or_default());
        }
        self
    }

    /// A name, as it would stand between quotes.
    pub(super) fn name(&mut self, name: &mut dyn Iterator<Item = char>) -> &mut Self {
        for (shown, character) in name.enumerate() {
            if shown == NAME_CHARS {
                return self.say("...");
            }
            self.say(if matches!(character, '"' | '\\') { "\\" } else { "" }).character(character);
        }
        self
    }

    /// `"name"`, or `"name" in "namespace"`.
    pub(super) fn tool(&mut self, namespace: &str, name: &str) -> &mut Self {
        self.say("\"").name(&mut name.chars()).say("\"");
        if !namespace.is_empty() {
            self.say(" in \"").name(&mut namespace.chars()).say("\"");
        }
        self
    }

    /// The JSON of the value that `json` begins with, less the white space around its tokens.
    pub(super) fn value(&mut self, json: &str) -> &mut Self {
        let (mut shown, mut depth, mut in_string, mut escaped) = (0, 0, false, false);
        for character in json.chars() {
            match character {
                _ if in_string => {
                    in_string = escaped || character != '"';
                    escaped = !escaped && character == '\\';
                }
                ' ' | '\t' | '\r' | '\n' | ',' | ']' | '}' if depth == 0 => break,
                ' ' | '\t' | '\r' | '\n' => continue,
                '"' => in_string = true,
                '[' | '{' => depth += 1,
                ']' | '}' => depth -= 1,
                _ => {}
            }
            if shown == VALUE_CHARS {
                return self.say("...");
            }
            self.character(character);
            shown += 1;
        }
        self
    }

    /// The way from the root to a node of the arguments, as in `pins[2].mode`.
    pub(super) fn path(&mut self, tree: &Tree<'_>, target: Node) -> Result<&mut Self, Halt> {
        let mut dot = "";
        descend(tree, target, &mut |step| {
            match step {
                Step::Key(key) => self.say(dot).name(&mut characters(key)),
                Step::Item(position) => self.say("[").say(position).say("]"),
            };
            dot = ".";
        })?;
        Ok(self)
    }

    /// The way from the root to a node of a schema, as in `#/properties/pin`.
    pub(super) fn pointer(&mut self, tree: &Tree<'_>, target: Node) -> Result<&mut Self, Halt> {
        self.say("#");
        descend(tree, target, &mut |step| {
            match step {
                Step::Key(key) => {
                    let mut escaped = characters(key)
                        .flat_map(|character| match character {
                            '~' => [Some('~'), Some('0')],
                            '/' => [Some('~'), Some('1')],
                            _ => [Some(character), None],
                        })
                        .flatten();
                    self.say("/").name(&mut escaped)
                }
                Step::Item(position) => self.say("/").say(position),
            };
        })?;
        Ok(self)
    }
}

enum Step<'a> {
    Key(&'a str),
    Item(&'a str),
}

/// Nodes know no parent, but the child that holds the target is the last to begin before it.
fn descend(tree: &Tree<'_>, target: Node, take: &mut dyn FnMut(Step<'_>)) -> Result<(), Halt> {
    let mut node = tree.node(tree.root())?;
    while node.at != target.at {
        let children = tree.child_cells(node)?.iter().map(Node::of);
        let before = children.filter(|child| child.at <= target.at);
        let (count, holder) = before.fold((0, node), |(count, latest), child| {
            (count + 1, if child.at > latest.at { child } else { latest })
        });
        let position = sure(u64::checked_sub(count, 1))?;
        if node.is(types::OBJECT) {
            take(Step::Key(tree.from(holder.key)?));
        } else {
            take(Step::Item(Numbered::new("", position).as_str()));
        }
        node = holder;
    }
    Ok(())
}
