//! Classifying, retrying, normalising and rendering failures.

mod wordings;
