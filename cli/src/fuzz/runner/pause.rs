//! The waits that a runner makes.

use std::time::Duration;

/// Between two looks at an adapter, or two pieces for it.
pub const PAUSE: Duration = Duration::from_millis(1);
/// How long the adapter's children get to follow it out, and its pipes to close.
pub const GRACE: Duration = Duration::from_secs(1);
