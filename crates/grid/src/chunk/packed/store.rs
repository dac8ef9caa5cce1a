//! The bricks of one chunk, as bare palette indices.

use super::brick::{self, BRICK_CELLS, BRICK_SIDE, Cells, UNIFORM};
use crate::{ChunkSize, LocalBox, LocalPos};
use std::hint::select_unpredictable;

/// A table entry from here up is a uniform brick whose index is the low byte. Anything lower is a
/// place in `mixed`, so the bounds check on `mixed` is also the test for which of the two it is.
const UNIFORM_TAG: u32 = 0xFFFF_FF00;

/// A chunk with more bricks than this gets its table as it is built upwards, not all at once.
const EAGER_BRICKS: usize = 512;

/// A brick in `mixed` never has all its cells equal, and cells that overhang the chunk stay 0.
#[derive(Clone, Debug, Default)]
pub(super) struct BrickStore {
    /// An entry for each brick, x fastest, then z, then y. Bricks past its end are empty.
    table: Vec<u32>,
    mixed: Vec<Cells>,
    /// The table position of each brick in `mixed`.
    owners: Vec<u32>,
    per_row: u32,
    per_layer: u32,
}

/// Bricks along x, y and z.
pub(super) fn brick_counts(size: ChunkSize) -> [u32; 3] {
    size.to_array().map(|cells| cells.div_ceil(BRICK_SIDE))
}

impl BrickStore {
    pub(super) fn new(size: ChunkSize) -> Self {
        let [x, y, z] = brick_counts(size);
        let bricks = (x * y * z) as usize;
        let table = if bricks <= EAGER_BRICKS { vec![UNIFORM_TAG; bricks] } else { Vec::new() };
        Self { table, per_row: x, per_layer: x * z, ..Self::default() }
    }

    /// The number of the brick that holds `pos`.
    #[inline(always)]
    pub(super) fn number(&self, pos: LocalPos) -> usize {
        (pos.y / 8 * self.per_layer + pos.z / 8 * self.per_row + pos.x / 8) as usize
    }

    /// A brick's cells; `None` past the end of the table.
    #[inline(always)]
    pub(super) fn cells(&self, number: usize) -> Option<&Cells> {
        let entry = *self.table.get(number)?;
        let mixed = self.mixed.get(entry as usize);
        select_unpredictable(mixed.is_some(), mixed, Some(&UNIFORM[usize::from(entry as u8)]))
    }

    /// The index in all of a brick's cells, or else the cells.
    #[inline]
    pub(super) fn uniform(&self, number: usize) -> Result<u8, &Cells> {
        let entry = self.table.get(number).copied().unwrap_or(UNIFORM_TAG);
        self.mixed.get(entry as usize).map_or(Ok(entry as u8), Err)
    }

    /// Sets one cell and returns its old index.
    #[inline(always)]
    pub(super) fn set(&mut self, pos: LocalPos, index: u8) -> u8 {
        let (number, offset) = (self.number(pos), brick::offset(pos));
        let Some(cells) = self.table.get(number).and_then(|&entry| self.mixed.get_mut(entry as usize)) else {
            return self.set_in_uniform(number, offset, index);
        };
        let old = std::mem::replace(&mut cells[offset], index);
        // The next row is in the same cache line, and rules out most bricks.
        if brick::row_is_all(cells, offset ^ 8, index) {
            self.join_if_uniform(number, index);
        }
        old
    }

    #[inline(never)]
    fn set_in_uniform(&mut self, number: usize, offset: usize, index: u8) -> u8 {
        let old = self.table.get(number).map_or(0, |&entry| entry as u8);
        if old != index {
            self.split(number)[offset] = index;
        }
        old
    }

    #[inline(never)]
    fn join_if_uniform(&mut self, number: usize, index: u8) {
        if self.uniform(number).is_err_and(|cells| brick::is_all(cells, index)) {
            self.set_uniform(number, index);
        }
    }

    /// Sets a box and returns how many of its cells were empty.
    pub(super) fn fill(&mut self, area: LocalBox, index: u8) -> usize {
        let mut were_empty = 0;
        for_each_part(area, |part| {
            let (number, volume) = (self.number(part.min()), part.volume());
            were_empty += match self.uniform(number) {
                Ok(old) => {
                    if old != index && volume == BRICK_CELLS {
                        self.set_uniform(number, index);
                    } else if old != index {
                        brick::fill(self.split(number), part, index);
                    }
                    if old == 0 { volume } else { 0 }
                }
                Err(_) => {
                    let cells = &mut self.mixed[self.table[number] as usize];
                    let were_empty = brick::fill(cells, part, index);
                    if brick::is_all(cells, index) {
                        self.set_uniform(number, index);
                    }
                    were_empty
                }
            };
        });
        were_empty
    }

    /// Gives a uniform brick cells of its own, which the caller must then make unequal.
    #[inline(never)]
    pub(super) fn split(&mut self, number: usize) -> &mut Cells {
        self.reach(number);
        if self.mixed.len() == self.mixed.capacity() {
            self.reserve(1 + self.mixed.len() / 8);
        }
        let index = self.table[number] as u8;
        self.table[number] = self.mixed.len() as u32;
        self.owners.push(number as u32);
        self.mixed.push_mut([index; BRICK_CELLS])
    }

    pub(super) fn reserve(&mut self, bricks: usize) {
        self.mixed.reserve_exact(bricks);
        self.owners.reserve_exact(bricks);
    }

    #[inline]
    pub(super) fn set_uniform(&mut self, number: usize, index: u8) {
        self.reach(number);
        let entry = std::mem::replace(&mut self.table[number], UNIFORM_TAG | u32::from(index));
        if entry < UNIFORM_TAG {
            self.release(entry);
        }
    }

    #[inline(never)]
    fn release(&mut self, at: u32) {
        self.mixed.swap_remove(at as usize);
        self.owners.swap_remove(at as usize);
        if let Some(&moved) = self.owners.get(at as usize) {
            self.table[moved as usize] = at;
        }
        let len = self.mixed.len();
        if self.mixed.capacity() > len + len / 4 + 1 {
            self.mixed.shrink_to_fit();
            self.owners.shrink_to_fit();
        }
    }

    #[inline]
    fn reach(&mut self, number: usize) {
        if number >= self.table.len() {
            self.table.resize(number + 1, UNIFORM_TAG);
        }
    }

    /// The highest layer of cells that the table reaches.
    pub(super) fn top(&self) -> Option<u32> {
        let last = self.table.len().checked_sub(1)? as u32;
        Some(last / self.per_layer * BRICK_SIDE + BRICK_SIDE - 1)
    }

    /// Which indices occur.
    pub(super) fn used(&self) -> [bool; 256] {
        let mut used = [false; 256];
        self.table
            .iter()
            .filter(|&&entry| entry >= UNIFORM_TAG)
            .for_each(|&entry| used[usize::from(entry as u8)] = true);
        for layer in self.mixed.as_flattened().as_chunks::<64>().0 {
            let cells = if brick::layer_is_all(layer, layer[0]) { &layer[..1] } else { layer };
            cells.iter().for_each(|&index| used[usize::from(index)] = true);
        }
        used
    }

    /// Replaces every index. Those in use must stay distinct, and 0 must stay 0.
    pub(super) fn renumber(&mut self, new: &[u8; 256]) {
        for entry in self.table.iter_mut().filter(|entry| **entry >= UNIFORM_TAG) {
            *entry = UNIFORM_TAG | u32::from(new[usize::from(*entry as u8)]);
        }
        for index in self.mixed.as_flattened_mut() {
            *index = new[usize::from(*index)];
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        (self.table.capacity() + self.owners.capacity()) * size_of::<u32>()
            + self.mixed.capacity() * BRICK_CELLS
    }
}

/// Cuts a box at the borders between bricks.
#[inline]
pub(super) fn for_each_part(area: LocalBox, mut visit: impl FnMut(LocalBox)) {
    let (min, max) = (area.min(), area.max());
    let cut = |min: u32, max: u32| (min / 8..max / 8 + 1).map(move |b| (min.max(b * 8), max.min(b * 8 + 7)));
    for (y0, y1) in cut(min.y, max.y) {
        for (z0, z1) in cut(min.z, max.z) {
            for (x0, x1) in cut(min.x, max.x) {
                visit(LocalBox::ordered(LocalPos::new(x0, y0, z0), LocalPos::new(x1, y1, z1)));
            }
        }
    }
}
