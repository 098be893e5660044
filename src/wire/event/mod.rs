//! Validates an event, and records the values that a [schema](forms::schema) lists.
//!
//! Two readers give the same records. The [`one_pass`] reader takes an event that lies whole in the
//! bytes, and gives up on anything unusual. The [`resumable`] one takes any event, in any pieces.
//! A [`Template`] recognises an event that differs from the last in its delta alone.

pub(crate) mod forms;
pub(crate) mod one_pass;
mod print;
mod record;
mod resumable;
mod table;
mod template;
mod view;

pub(crate) use print::{ArgumentsPrint, Key};
pub(crate) use record::{Count, Record, Stored, Tag};
#[cfg(feature = "aws-frames")]
pub(crate) use resumable::lengthen_wording;
pub(crate) use resumable::{BYTES, Need, Plan, RECORDS, Reader, Sight};
pub(crate) use table::{ERROR_BODY, Row};
pub(crate) use template::Template;
pub(crate) use view::{Event, Name, Object, Value, Word};
