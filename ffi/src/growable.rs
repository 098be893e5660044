//! C structs that gain fields, and the shorter forms that older programs still pass.

use core::mem::MaybeUninit;

/// A C struct that may gain fields. A new one goes at the end, beyond any padding there, and its
/// zero means what the struct meant without it.
///
/// # Safety
///
/// Its first field is `size: usize`, and any bits are a valid value of it.
pub(crate) unsafe trait Growable: Copy {
    /// Its size in the first header that had it.
    const FIRST_SIZE: usize;

    /// Zero but for its size.
    const BLANK: Self = {
        let mut blank = MaybeUninit::<Self>::zeroed();
        // SAFETY: that of the trait.
        unsafe {
            blank.as_mut_ptr().cast::<usize>().write(size_of::<Self>());
            blank.assume_init()
        }
    };
}

/// The size of `Self` up to the end of this field.
macro_rules! size_through {
    ($field:ident) => {
        core::mem::offset_of!(Self, $field) + size_of_val(&Self::BLANK.$field)
    };
}
pub(crate) use size_through;
