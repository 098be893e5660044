//! The short wait between two looks at an adapter, or two pieces for it.

use std::time::Duration;

pub const PAUSE: Duration = Duration::from_millis(1);
