//! The caller's bytes as cells of five words, with no demand on their alignment.

use core::cmp::Ordering;

use super::budget::{Halt, sure};

pub(super) const CELL_LEN: usize = 20;
pub(super) type Cell = [u8; CELL_LEN];
pub(super) type CellWords = [u32; 5];

#[inline]
pub(super) fn load(cell: &Cell) -> CellWords {
    let mut words = [0; 5];
    for (word, bytes) in words.iter_mut().zip(cell.as_chunks().0) {
        *word = u32::from_ne_bytes(*bytes);
    }
    words
}

#[inline]
pub(super) fn store(words: CellWords) -> Cell {
    let mut cell = [0; CELL_LEN];
    for (bytes, word) in cell.as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word.to_ne_bytes();
    }
    cell
}

/// What stands in for recursion.
pub(super) struct Stack<'a> {
    cells: &'a mut [Cell],
    len: usize,
}

impl<'a> Stack<'a> {
    pub(super) fn new(cells: &'a mut [Cell]) -> Self {
        Self { cells, len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn push(&mut self, words: CellWords) -> Result<(), Halt> {
        *self.cells.get_mut(self.len).ok_or(Halt::Full)? = store(words);
        self.len += 1;
        Ok(())
    }

    pub(super) fn pop(&mut self) -> Option<CellWords> {
        self.len = self.len.checked_sub(1)?;
        self.cells.get(self.len).map(load)
    }

    /// The cells above the top, to borrow for a while.
    pub(super) fn spare(&mut self) -> &mut [Cell] {
        self.cells.get_mut(self.len..).unwrap_or_default()
    }
}

pub(super) type Compare<'a> = dyn FnMut(&Cell, &Cell) -> Result<Ordering, Halt> + 'a;

/// A heapsort, as the sorts of `core` recurse, can panic and cannot give up.
pub(super) fn sort(cells: &mut [Cell], compare: &mut Compare<'_>) -> Result<(), Halt> {
    for root in (0..cells.len() / 2).rev() {
        sift(cells, root, compare)?;
    }
    let mut heap = cells;
    while let Some((last, rest)) = heap.split_last_mut() {
        let Some(greatest) = rest.first_mut() else { break };
        core::mem::swap(greatest, last);
        sift(rest, 0, compare)?;
        heap = rest;
    }
    Ok(())
}

fn sift(heap: &mut [Cell], mut place: usize, compare: &mut Compare<'_>) -> Result<(), Halt> {
    let sinking = *sure(heap.get(place))?;
    loop {
        let left = 2 * place + 1;
        let (child, &greater) = match heap.get(left..) {
            Some([first, second, ..]) if compare(first, second)?.is_lt() => (left + 1, second),
            Some([first, ..]) => (left, first),
            _ => break,
        };
        if compare(&sinking, &greater)?.is_ge() {
            break;
        }
        *sure(heap.get_mut(place))? = greater;
        place = child;
    }
    *sure(heap.get_mut(place))? = sinking;
    Ok(())
}

/// Sorts the cells, and gives one that has an equal.
pub(super) fn find_twin(
    cells: &mut [Cell],
    compare: &mut Compare<'_>,
) -> Result<Option<Cell>, Halt> {
    sort(cells, compare)?;
    for (one, next) in cells.iter().zip(cells.iter().skip(1)) {
        if compare(one, next)?.is_eq() {
            return Ok(Some(*one));
        }
    }
    Ok(None)
}

/// The position of the sorted cell that `compare` finds equal to what is sought.
pub(super) fn search(
    cells: &[Cell],
    compare: &mut dyn FnMut(&Cell) -> Result<Ordering, Halt>,
) -> Result<Option<usize>, Halt> {
    let (mut low, mut high) = (0, cells.len());
    while low < high {
        let middle = low.midpoint(high);
        match compare(sure(cells.get(middle))?)? {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            Ordering::Equal => return Ok(Some(middle)),
        }
    }
    Ok(None)
}
