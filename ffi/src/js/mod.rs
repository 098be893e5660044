//! What the npm package needs beyond the C ABI. None of it is in the header, or kept from one
//! release to the next: the wasm file and its wrapper ship together.

mod storage;
mod violations;

pub(crate) use storage::Hosted;
