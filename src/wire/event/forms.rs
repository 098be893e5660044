//! The language in which a dialect lists the values that it reads.

use core::marker::PhantomData;

pub(crate) use super::record::{Count, Tag};
use super::table::Capture;
pub(crate) use super::table::{ERROR_KEYS, Row, Table};
pub(crate) use super::view::{Group, Object, Value, Values};
use super::{print, view};
pub(crate) use crate::keep::Keep;

/// Declares objects, each with a method for each of its fields.
///
/// ```text
/// schema! {
///     Message {
///         MESSAGE and ERROR_KEYS {
///             kind: Word = "type";
///             blocks: Each<Block> = "content" | "parts", kept(Keep::REPLAY);
///             _details: In = "details", to(&DETAILS);
///         }
///         DETAILS { reason: Word = "reason"; }
///     }
/// }
/// ```
///
/// A field has a [form](Form), its keys, and any of [`Row`]'s further words. The key `""` stands
/// for any other. The first table has the object's own keys; the others have those of objects
/// [`In`] it. `null`, `false` and `""` are absent unless a field says otherwise.
macro_rules! schema {
    ($($(#[$doc:meta])* $object:ident {$(
        $table:ident $(and $next:ident)? {$(
            $(#[$field_doc:meta])*
            $field:ident: $form:ident $(<$inner:ident>)?
                = $($key:literal)|+ $(, $word:ident($($argument:expr)?))*;
        )*}
    )+})*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(super) struct $object<'e>(#[allow(dead_code)] Group<'e>);

        #[allow(non_camel_case_types, non_upper_case_globals, dead_code)]
        const _: () = {
            enum Field { $($($field,)*)+ }

            $(static $table: Table = {
                $(const $field: Row = <schema!(@form 'static $form $(<$inner>)?) as Form<'static>>::ROW
                    .field(Field::$field as u8)$(.$word($($argument)?))*;)*
                Table::new(&[$($($field.key($key),)+)*], schema!(@next $($next)?))
            };)+

            impl<'e> $object<'e> {
                $($(
                    $(#[$field_doc])*
                    #[inline]
                    pub(super) fn $field(&self) -> <schema!(@form 'e $form $(<$inner>)?) as Form<'e>>::Out {
                        <schema!(@form 'e $form $(<$inner>)?) as Form<'e>>::get(&self.0, Field::$field as u8)
                    }
                )*)+

                /// The object itself.
                pub(super) fn value(&self) -> Value {
                    self.0.value()
                }
            }

            impl<'e> Object<'e> for $object<'e> {
                const TABLE: &'static Table = schema!(@first $($table)+);

                #[inline]
                fn new(group: Group<'e>) -> Self {
                    Self(group)
                }
            }
        };
    )*};
    (@form $life:lifetime $form:ident) => { $form };
    (@form $life:lifetime $form:ident<$inner:ident>) => { $form<$inner<$life>> };
    (@next) => { None };
    (@next $next:ident) => { Some(&$next) };
    (@first $first:ident $($other:ident)*) => { &$first };
}
pub(crate) use schema;

/// Makes a list, and a constant for each item's position in it.
macro_rules! numbered {
    ($list:ident: [$item:ty], $name_type:ty = $wrap:expr; $($name:ident = $value:expr,)*) => {
        pub(super) const $list: &[$item] = &[$($value),*];
        numbered!(@from 0, $name_type, $wrap; $($name)*);
    };
    (@from $position:expr, $name_type:ty, $wrap:expr; $name:ident $($later:ident)*) => {
        pub(super) const $name: $name_type = $wrap($position);
        numbered!(@from $position + 1, $name_type, $wrap; $($later)*);
    };
    (@from $position:expr, $name_type:ty, $wrap:expr;) => {};
}

/// Names what a block's notes can be.
macro_rules! members {
    ($list:ident: $($items:tt)*) => { numbered!($list: [Member], u8 = core::convert::identity; $($items)*); };
}

/// Names the keys that the replay state has beside those of all dialects.
macro_rules! facts {
    ($list:ident: $($items:tt)*) => { numbered!($list: [&str], Fact = Fact::own; $($items)*); };
}

/// Names JSON that the rules can pass as if an event held it.
macro_rules! literals {
    ($list:ident: $($items:tt)*) => { numbered!($list: [&str], Value = Value::literal; $($items)*); };
}
pub(crate) use {facts, literals, members, numbered};

/// How a field is read, and what the rules get of it.
pub(crate) trait Form<'e> {
    const ROW: Row;
    type Out;

    fn get(group: &Group<'e>, field: u8) -> Self::Out;
}

macro_rules! forms {
    ($(
        $(#[$doc:meta])*
        $form:ident $(<$object:ident>)?: $out:ty = $row:expr, |$group:pat_param, $field:pat_param| $get:expr;
    )*) => {$(
        $(#[$doc])*
        pub(crate) struct $form$(<$object>(PhantomData<$object>))?;

        impl<'e, $($object: Object<'e>)?> Form<'e> for $form$(<$object>)? {
            const ROW: Row = $row;
            type Out = $out;

            #[inline]
            fn get($group: &Group<'e>, $field: u8) -> $out {
                $get
            }
        }
    )*};
}

const CONTENT: Row = Row::new(Capture::Content, Row::ANY);
const TEXT: Row = Row::new(Capture::Content, Row::SCALAR);
const WORD: Row = Row::new(Capture::Word, Row::SCALAR);
const OBJECT: Row = Row::new(Capture::Object, Row::OBJECT);

forms! {
    /// A string, number or flag. The rules can pass it on, and cannot look into it.
    Text: Value = TEXT, |group, field| group.last(field);
    /// Like [`Text`], for a value of any type.
    Json: Value = CONTENT, |group, field| group.last(field);
    /// Like [`Json`], always captured, and absent only if it is `null`.
    Exact: Value = CONTENT.kept(Keep::ALL).or_false().or_empty(), |group, field| group.last(field);
    /// All values of a field of [`Text`].
    Texts: view::Values<'e> = TEXT.with(Row::MANY), |group, field| group.all(field);
    /// All values of a field of [`Json`].
    Jsons: view::Values<'e> = CONTENT.with(Row::MANY), |group, field| group.all(field);
    /// A short value that the rules decide by.
    Word: view::Word<'e> = WORD, |group, field| group.word(field);
    /// What a provider numbers a block by.
    Index: print::Key = WORD, |group, field| group.word(field).key();
    /// A call's id or name.
    Name: view::Name<'e> = Row::new(Capture::Name, Row::SCALAR), |group, field| group.name(field);
    /// The reply's id or model.
    Identity: view::Name<'e> = Row::new(Capture::Identity, Row::SCALAR), |group, field| group.name(field);
    /// A token count, which the builder finds by its [tag](Row::tag).
    Tokens: bool = WORD.with(Row::MANY), |group, field| group.has(field);
    /// Any number, of which only the presence counts.
    Number: bool = Row::new(Capture::Content, Row::NUMBER).with(Row::MANY).tag(Tag::count(Count::Detail)),
        |group, field| group.has(field);
    /// An error in a place of the dialect's own.
    Error: () = Row::evidence(Tag::ERROR), |_, _| ();
    /// What an error is classified by, in a place of the dialect's own. Its tag says as what.
    Wording: () = Row::evidence(Tag::NONE), |_, _| ();
    /// An object whose values belong to the one around it.
    In: () = Row::new(Capture::Path, Row::OBJECT).with(Row::MANY), |_, _| ();
    One<T>: Option<T> = OBJECT.to(T::TABLE), |group, field| group.object(group.last(field)).map(T::new);
    /// A list of objects.
    Each<T>: Objects<'e, T> = OBJECT.to(T::TABLE).with(Row::EACH | Row::MANY),
        |group, field| Objects(group.all(field), PhantomData);
    /// The first of a list of choices.
    First<T>: Option<T> = OBJECT.to(T::TABLE).with(Row::EACH | Row::CHOICE),
        |group, field| group.object(group.last(field)).map(T::new);
}

/// The objects of a list.
#[derive(Clone)]
pub(crate) struct Objects<'e, T>(view::Values<'e>, PhantomData<T>);

impl<'e, T: Object<'e>> Iterator for Objects<'e, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let value = self.0.next()?;
        self.0.event().group(value, usize::MAX).map(T::new)
    }
}
