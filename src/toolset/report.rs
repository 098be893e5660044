//! The list of what is wrong with a call's arguments, for the model to read.

use super::budget::Halt;
use super::keyword::TYPES;
use super::spelling::characters;
use super::tree::{Node, Tree};
use super::words::Words;

/// The most violations that one answer lists.
const MOST_LISTED: usize = 8;

/// What is wrong with a value. JSON is given as text that begins with it.
#[derive(Clone, Copy)]
pub(super) enum Complaint<'a> {
    Plain(&'static str),
    /// It is of none of these types.
    Types(u8),
    /// The words before a keyword's JSON, that JSON, and the words after it.
    Quoting(&'static str, &'a str, &'static str),
    /// It lacks the member with this key.
    Missing(&'a str),
}

pub(super) struct Report<'a> {
    words: Words<'a>,
    count: usize,
}

impl<'a> Report<'a> {
    pub(super) fn new(words: Words<'a>) -> Self {
        Self { words, count: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Ends the answer with a reason that is no violation. It must be empty.
    pub(super) fn give_up(&mut self, why: &str) {
        self.words.say(why);
    }

    /// Adds a violation. Once the list is full, it halts the search for more.
    pub(super) fn add(
        &mut self,
        arguments: &Tree<'_>,
        value: Node,
        complaint: Complaint<'_>,
    ) -> Result<(), Halt> {
        let words = self.words.say(if self.count == 0 { "invalid arguments: " } else { "; " });
        self.count += 1;
        if self.count > MOST_LISTED {
            words.say("and more");
            return Err(Halt::TooLong);
        }
        let is_root = value.at == arguments.node(arguments.root())?.at;
        match complaint {
            Complaint::Missing(key) => {
                words.say("\"").path(arguments, value)?.say(if is_root { "" } else { "." });
                words.name(&mut characters(key)).say("\" ")
            }
            _ if is_root => words.say("the object "),
            _ => words.say("\"").path(arguments, value)?.say("\" "),
        };
        match complaint {
            Complaint::Plain(text) => words.say(text),
            Complaint::Missing(_) => words.say("is required"),
            Complaint::Quoting(before, json, after) => words.say(before).value(json).say(after),
            Complaint::Types(types) => {
                let named = TYPES.iter().filter(|(bit, ..)| types & bit != 0);
                named.enumerate().fold(words, |words, (at, (.., name))| {
                    words.say(if at == 0 { "must be " } else { " or " }).say(name)
                })
            }
        };
        Ok(())
    }
}
