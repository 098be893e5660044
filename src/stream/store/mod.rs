//! Saving a whole reply, and loading it or a message.

mod ending;
mod load;
mod save;

pub use save::{Changed, Saver};
