//! The keywords of JSON Schema that assert something. Any other is an annotation.

use super::budget::{Budget, Halt, sure};
use super::tree::{Node, Tree};
use crate::json::Number;
use crate::json::types::{ANY, ARRAY, BOOLEAN, INTEGER, NULL, NUMBER, OBJECT, STRING};

/// What a keyword's value must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Anything,
    Types,
    List,
    Strings,
    Boolean,
    Number,
    /// A number, or as in OpenAPI 3.0 a boolean that makes the bound beside it exclusive.
    ExclusiveBound,
    Divisor,
    Count,
    Reference,
    Schema,
    Schemas,
    SchemasByName,
}

macro_rules! keywords {
    ($($keyword:ident $form:ident $concerns:ident [$($name:literal),*] [$($gemini:literal),*],)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Keyword {
            $($keyword,)*
        }

        /// Each keyword with its form, the types that it concerns, its names, and the further
        /// names that it has in Gemini's own schemas.
        const TABLE: &[(Keyword, Form, u8, &[&str], &[&str])] =
            &[$((Keyword::$keyword, Form::$form, $concerns, &[$($name),*], &[$($gemini),*]),)*];
    };
}

keywords! {
    Annotation Anything ANY [] [],
    Type Types ANY ["type"] [],
    Nullable Boolean ANY ["nullable"] [],
    Const Anything ANY ["const"] [],
    Enum List ANY ["enum"] [],
    // Gemini lists the numbers of an `enum` as strings.
    QuotedEnum List ANY [] ["enum"],
    Minimum Number NUMBER ["minimum"] [],
    Maximum Number NUMBER ["maximum"] [],
    ExclusiveMinimum ExclusiveBound NUMBER ["exclusiveMinimum"] [],
    ExclusiveMaximum ExclusiveBound NUMBER ["exclusiveMaximum"] [],
    MultipleOf Divisor NUMBER ["multipleOf"] [],
    MinLength Count STRING ["minLength"] ["min_length"],
    MaxLength Count STRING ["maxLength"] ["max_length"],
    MinItems Count ARRAY ["minItems"] ["min_items"],
    MaxItems Count ARRAY ["maxItems"] ["max_items"],
    UniqueItems Boolean ARRAY ["uniqueItems"] [],
    MinProperties Count OBJECT ["minProperties"] ["min_properties"],
    MaxProperties Count OBJECT ["maxProperties"] ["max_properties"],
    Required Strings OBJECT ["required"] [],
    Properties SchemasByName OBJECT ["properties"] [],
    AdditionalProperties Schema OBJECT ["additionalProperties"] ["additional_properties"],
    PrefixItems Schemas ARRAY ["prefixItems"] [],
    Items Schema ARRAY ["items"] [],
    // Draft 7's name for `items`, beside an `items` that is a list.
    AdditionalItems Schema ARRAY ["additionalItems"] [],
    AllOf Schemas ANY ["allOf"] [],
    AnyOf Schemas ANY ["anyOf"] ["any_of"],
    OneOf Schemas ANY ["oneOf"] [],
    Not Schema ANY ["not"] [],
    Ref Reference ANY ["$ref"] ["ref"],
    Definitions SchemasByName ANY ["$defs", "definitions"] ["defs"],
    // From here on, they are not checked.
    Unchecked Anything ANY ["if", "$dynamicRef", "$recursiveRef"] [],
    UncheckedOfNumbers Anything NUMBER [] [],
    UncheckedOfStrings Anything STRING ["pattern"] [],
    UncheckedOfArrays Anything ARRAY ["contains", "unevaluatedItems"] [],
    UncheckedOfObjects Anything OBJECT
        ["propertyNames", "dependentRequired", "dependentSchemas", "dependencies", "unevaluatedProperties"] [],
    PatternProperties Anything OBJECT ["patternProperties"] [],
}

impl Keyword {
    /// The keyword that has a name for which `is_name` holds.
    pub(super) fn named(is_name: &dyn Fn(&str) -> bool, gemini: bool) -> Self {
        // From the end, so that Gemini's `enum` comes before the usual one.
        let found = TABLE.iter().rev().find(|(.., names, more)| {
            names.iter().chain(more.iter().filter(|_| gemini)).any(|name| is_name(name))
        });
        found.map_or(Self::Annotation, |row| row.0)
    }

    /// The keyword whose value the node is, with the types that it concerns.
    #[inline]
    pub(super) fn of(node: Node) -> Result<(Self, u8), Halt> {
        sure(TABLE.get(usize::from(node.keyword))).map(|row| (row.0, row.2))
    }

    pub(super) fn form(self) -> Result<Form, Halt> {
        sure(TABLE.get(self as usize)).map(|row| row.1)
    }

    pub(super) fn is_unchecked(node: Node) -> bool {
        node.keyword >= Self::Unchecked as u8
    }

    /// Its value in a schema.
    pub(super) fn find(
        self,
        tree: &Tree<'_>,
        schema: Node,
        budget: &Budget,
    ) -> Result<Option<Node>, Halt> {
        let members = tree.child_cells(schema)?;
        budget.read(members.len())?;
        Ok(members.iter().map(Node::of).find(|member| member.keyword == self as u8))
    }
}

/// Each type's bit, its name, and how an answer calls a value of it.
pub(super) const TYPES: [(u8, &str, &str); 7] = [
    (STRING, "string", "a string"),
    (NUMBER, "number", "a number"),
    (INTEGER, "integer", "an integer"),
    (BOOLEAN, "boolean", "a boolean"),
    (ARRAY, "array", "an array"),
    (OBJECT, "object", "an object"),
    (NULL, "null", "null"),
];

/// The value of a [`Form::Count`], which Gemini may put in quotes.
pub(super) fn count(raw: &str) -> Option<u64> {
    let digits = match raw.as_bytes() {
        [b'"', digits @ .., b'"'] if digits.iter().all(u8::is_ascii_digit) => digits,
        number => number,
    };
    Number::read(digits)?.count()
}
