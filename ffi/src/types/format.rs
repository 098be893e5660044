//! How fed bytes are read.

/// How fed bytes are read. Later releases may add formats.
pub type chunkfold_format = u32;
/// No bytes are fed: the host pushes typed chunks.
pub const CHUNKFOLD_FORMAT_NONE: chunkfold_format = 0;
