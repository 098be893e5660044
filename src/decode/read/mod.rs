//! From bytes to the records of one event: framing, then projection onto a table of paths.

mod frame;
mod key;
mod paths;
mod project;
mod record;
mod template;

pub(super) use frame::{Framer, Signal};
pub(super) use paths::{
    CODE, DETAIL, ERROR, ERROR_BODY, EVENT_TYPE, Field, MESSAGE, Need, OTHER, Row, TYPE, fields,
};
pub(super) use project::{Plan, Projector};
pub(super) use record::{Event, Group, Record, Source};
pub(super) use template::Template;
