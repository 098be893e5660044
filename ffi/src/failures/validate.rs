//! Names the field that makes a value invalid.

use chunkfold::InvalidField;

use crate::args::{OutStruct, with_args};
use crate::growable::{Growable, size_through};
use crate::status::*;
use crate::types::*;

/// Why a value is invalid. Its strings are static.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct chunkfold_invalid_field {
    /// `sizeof` this struct.
    pub size: usize,
    /// The field's name as JSON spells it, such as `status` or `maxDelayMs`.
    pub field: chunkfold_str,
    /// What it must be, such as `must not be empty`.
    pub requirement: chunkfold_str,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for chunkfold_invalid_field {
    const FIRST_SIZE: usize = size_through!(requirement);
}

pub(super) fn name_field(
    out: &OutStruct<chunkfold_invalid_field>,
    why: InvalidField,
) -> chunkfold_status {
    out.put(chunkfold_invalid_field {
        field: why.field().into(),
        requirement: why.requirement().into(),
        ..chunkfold_invalid_field::BLANK
    });
    bad_field(why)
}

/// Gives `CHUNKFOLD_OK` if a failure is valid, or else `CHUNKFOLD_ERR_FIELD`. Only then is
/// `invalid` written, with static strings. It may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chunkfold_validate_failure(
    failure: *const chunkfold_failure,
    invalid: *mut chunkfold_invalid_field,
) -> chunkfold_status {
    // SAFETY: the header's conventions.
    unsafe {
        with_args(|args| {
            let invalid = args.out_struct_optional(invalid)?;
            let failure = args.read(failure)?.get(&args)?;
            failure.validate().map(drop).map_err(|why| name_field(&invalid, why))
        })
    }
}
