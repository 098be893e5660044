//! The one JSON scanner, and what stands on it.
