//! Seeded choices.

pub struct Dice(pub u64);

impl Dice {
    /// SplitMix64, for which any seed is good.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound.max(1) as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn among<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let items = Vec::from_iter(items);
        let chosen = self.below(items.len());
        items.into_iter().nth(chosen)
    }
}
