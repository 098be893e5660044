/// The fixed-size record of one block.
#[derive(Clone, Copy, Debug)]
pub struct Slot;
impl Slot {
    /// A slot that is not in use.
    pub const EMPTY: Self = Self;
}
