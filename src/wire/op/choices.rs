//! The form of a list of choices.

use core::marker::PhantomData;

use crate::wire::event::forms::{Each, First, Form, Group, Object, Objects, Row};

/// Every element that is the first choice. A proxy that batches events can list it more than once.
pub(crate) struct Firsts<T>(PhantomData<T>);

impl<'e, T: Object<'e>> Form<'e> for Firsts<T> {
    const ROW: Row = First::<T>::ROW;
    type Out = Objects<'e, T>;

    #[inline(always)]
    fn get(group: &Group<'e>, field: u8) -> Self::Out {
        Each::<T>::get(group, field)
    }
}
