//! The bricks of one chunk, as bare palette indices.

use super::brick::{self, BRICK_CELLS, BRICK_SIDE, Cells, UNIFORM};
use super::table::{DEFAULT_BRICKS, Place, Table};
use crate::{ChunkSize, LocalBox, LocalPos};
use arrayvec::ArrayVec;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hint::select_unpredictable;

/// A table entry from here up is a uniform brick whose index is the low byte. Anything lower is a
/// place in `mixed`, so the bounds check on `mixed` is also the test for which of the two it is.
const UNIFORM_TAG: u32 = 0xFFFF_FF00;

/// A chunk with more bricks than this gets its table as it is built upwards, not all at once.
const EAGER_BRICKS: usize = 512;

/// Cells that overhang the chunk stay 0.
///
/// A write to one cell does not look at the rest of its brick, since that would make it wait for memory.
/// So a brick in `mixed` may have become uniform, or equal to another, until the next [`tidy`](Self::tidy).
#[derive(Clone, Debug, Default)]
pub(super) struct BrickStore {
    table: Table,
    /// First the bricks that several entries may share, which are never written to, then the others.
    mixed: Vec<Cells>,
    /// How many entries use each shared brick.
    users: Vec<u32>,
    /// The table position of each brick of `mixed` that is not shared.
    owners: Vec<u32>,
    per_row: u32,
    per_layer: u32,
}

/// Bricks along x, y and z.
#[inline]
pub(super) fn brick_counts(size: ChunkSize) -> [u32; 3] {
    size.to_array().map(|cells| cells.div_ceil(BRICK_SIDE))
}

/// Whether a cell is neither the first of its brick nor the last.
#[inline(always)]
fn is_inner(offset: usize) -> bool {
    offset.wrapping_sub(1) < BRICK_CELLS - 2
}

impl BrickStore {
    pub(super) fn new(size: ChunkSize) -> Self {
        let [x, y, z] = brick_counts(size);
        let bricks = (x * y * z) as usize;
        let table = match bricks {
            _ if size.is_default() => Table::Default([UNIFORM_TAG; DEFAULT_BRICKS]),
            ..=EAGER_BRICKS => Table::Other(vec![UNIFORM_TAG; bricks]),
            _ => Table::default(),
        };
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
        Some(self.cells_of(*self.table.get(number)?))
    }

    #[inline(always)]
    fn cells_of(&self, entry: u32) -> &Cells {
        let (mixed, uniform) = (self.mixed.get(entry as usize), &UNIFORM[usize::from(entry as u8)]);
        select_unpredictable(mixed.is_some(), mixed, Some(uniform)).unwrap_or(uniform)
    }

    /// The brick that holds `pos` and the cell's offset in it, if the chunk has the default size.
    #[inline(always)]
    pub(super) fn find_by_default(&self, pos: LocalPos) -> Option<(&Cells, usize)> {
        let Table::Default(entries) = &self.table else { return None };
        let (number, offset) = Place::of(pos).split();
        Some((self.cells_of(entries[number]), offset))
    }

    /// The index in all of a brick's cells, or else the cells.
    #[inline]
    pub(super) fn uniform(&self, number: usize) -> Result<u8, &Cells> {
        let entry = self.table.get(number).copied().unwrap_or(UNIFORM_TAG);
        self.mixed.get(entry as usize).map_or(Ok(entry as u8), Err)
    }

    /// The cells of a brick that has its own.
    #[inline(always)]
    fn own_cells(&mut self, number: usize) -> Option<&mut Cells> {
        let entry = *self.table.get(number)?;
        self.mixed.get_mut(entry as usize).filter(|_| entry as usize >= self.users.len())
    }

    /// A cell that may simply be written to, if the chunk has the default size.
    #[inline(always)]
    pub(super) fn plain_cell(&mut self, place: Place) -> Option<&mut u8> {
        let Table::Default(entries) = &self.table else { return None };
        let (number, offset) = place.split();
        if !is_inner(offset) {
            return None;
        }
        let entry = entries[number] as usize;
        let cells = self.mixed.get_mut(entry)?;
        (entry >= self.users.len()).then(|| &mut cells[offset])
    }

    /// Brings cells into the cache. With so few instructions to each, many are on their way at once.
    #[inline(always)]
    pub(super) fn fetch(&self, places: impl Iterator<Item = Place>) {
        let Table::Default(entries) = &self.table else { return };
        let read = |(number, offset): (usize, usize)| {
            self.mixed.get(entries[number] as usize).map_or(0, |cells| cells[offset])
        };
        std::hint::black_box(places.map(Place::split).map(read).fold(0, |any, index| any | index));
    }

    /// Sets [plain cells](Self::plain_cell), until one is not plain or its index is 0. Returns how many it set, and how
    /// many of those were empty.
    #[inline(always)]
    pub(super) fn set_plain_cells<'a>(
        &mut self,
        writes: impl Iterator<Item = (Place, &'a u8)>,
    ) -> (usize, u32) {
        let Table::Default(entries) = &self.table else { return (0, 0) };
        let (shared, mut written, mut were_empty) = (self.users.len(), 0, 0);
        let own = &mut self.mixed[shared..];
        for (place, &index) in writes {
            let (number, offset) = place.split();
            let Some(cells) = own.get_mut((entries[number] as usize).wrapping_sub(shared)) else { break };
            if index == 0 || !is_inner(offset) {
                break;
            }
            were_empty += u32::from(std::mem::replace(&mut cells[offset], index) == 0);
            written += 1;
        }
        (written, were_empty)
    }

    /// Sets one cell and returns its old index.
    #[inline]
    pub(super) fn set(&mut self, pos: LocalPos, index: u8) -> u8 {
        let (number, offset) = (self.number(pos), brick::offset(pos));
        match self.own_cells(number) {
            Some(cells) if is_inner(offset) => std::mem::replace(&mut cells[offset], index),
            _ => self.set_with_care(number, offset, index),
        }
    }

    /// For a brick with no cells of its own, and for a brick's first and last cell, which is where
    /// writing all of them in order ends.
    #[inline(never)]
    fn set_with_care(&mut self, number: usize, offset: usize, index: u8) -> u8 {
        let old = self.cells(number).map_or(0, |cells| cells[offset]);
        if old != index {
            let cells = self.make_own(number);
            cells[offset] = index;
            if brick::is_all(cells, index) {
                self.set_uniform(number, index);
            }
        }
        old
    }

    /// Sets a box and returns how many of its cells were empty.
    ///
    /// Along a side of the box every brick is cut in the same way, so those that were equal stay equal. They are
    /// filled once and stored once.
    pub(super) fn fill(&mut self, area: LocalBox, index: u8) -> usize {
        let (min, max) = (area.min(), area.max());
        if self.number(min) == self.number(max) {
            return self.fill_equal(&[self.number(min)], area, index);
        }
        let (mut were_empty, mut equal) = (0, ArrayVec::<usize, DEFAULT_BRICKS>::new());
        self.reach(self.number(max));
        for (y0, y1) in stretches(min.y, max.y) {
            for (z0, z1) in stretches(min.z, max.z) {
                for (x0, x1) in stretches(min.x, max.x) {
                    let first = LocalPos::new(x0, y0, z0);
                    let part = LocalBox::ordered(
                        first,
                        LocalPos::new(x1.min(x0 | 7), y1.min(y0 | 7), z1.min(z0 | 7)),
                    );
                    for y in y0 / 8..y1 / 8 + 1 {
                        for z in z0 / 8..z1 / 8 + 1 {
                            for x in x0 / 8..x1 / 8 + 1 {
                                let number = (y * self.per_layer + z * self.per_row + x) as usize;
                                if equal.first().is_some_and(|&first| self.table[first] != self.table[number])
                                    || equal.is_full()
                                {
                                    were_empty += self.fill_equal(&equal, part, index);
                                    equal.clear();
                                }
                                equal.push(number);
                            }
                        }
                    }
                    were_empty += self.fill_equal(&equal, part, index);
                    equal.clear();
                }
            }
        }
        were_empty
    }

    /// Sets the same part of some bricks that have one table entry, and returns how many cells were empty.
    fn fill_equal(&mut self, numbers: &[usize], part: LocalBox, index: u8) -> usize {
        let (first, volume) = (numbers[0], part.volume());
        let (were_empty, is_uniform) = match self.uniform(first) {
            Ok(old) if old == index => return if old == 0 { volume * numbers.len() } else { 0 },
            Ok(old) if volume == BRICK_CELLS => (if old == 0 { volume } else { 0 }, true),
            Err(cells) if volume == BRICK_CELLS => (BRICK_CELLS - brick::count_filled(cells), true),
            _ => {
                let cells = if numbers.len() == 1 { self.make_own(first) } else { self.make_common(numbers) };
                (brick::fill(cells, part, index), brick::is_all(cells, index))
            }
        };
        if is_uniform {
            numbers.iter().for_each(|&number| self.set_uniform(number, index));
        }
        were_empty * numbers.len()
    }

    /// The cells of some bricks that have one table entry, for writing to them all and to no other.
    fn make_common(&mut self, numbers: &[usize]) -> &mut Cells {
        let (old, users) = (self.table[numbers[0]], numbers.len() as u32);
        if self.users.get(old as usize) == Some(&users) {
            return &mut self.mixed[old as usize];
        }
        self.users.get_mut(old as usize).into_iter().for_each(|left| *left -= users);
        if self.mixed.len() == self.mixed.capacity() {
            self.reserve(1 + self.mixed.len() / 16);
        }
        let (at, last) = (self.users.len(), self.mixed.len());
        self.mixed.push(*self.cells_of(old));
        self.users.push(users);
        // The first brick that is not shared makes way.
        if let Some(&moved) = self.owners.first() {
            self.mixed.swap(at, last);
            self.owners.rotate_left(1);
            self.table[moved as usize] = last as u32;
        }
        numbers.iter().for_each(|&number| self.table[number] = at as u32);
        &mut self.mixed[at]
    }

    /// Gives cells of its own to a brick that is uniform.
    #[inline]
    pub(super) fn set_mixed(&mut self, number: usize, cells: &Cells) {
        self.reach(number);
        self.table[number] = self.mixed.len() as u32;
        self.owners.push(number as u32);
        self.mixed.extend_from_slice(std::slice::from_ref(cells));
    }

    /// A brick's cells, for writing. One that has none of its own gets them.
    #[inline]
    fn make_own(&mut self, number: usize) -> &mut Cells {
        if self.own_cells(number).is_none() {
            self.add_own(number);
        }
        &mut self.mixed[self.table[number] as usize]
    }

    #[inline(never)]
    fn add_own(&mut self, number: usize) {
        self.reach(number);
        if self.mixed.len() == self.mixed.capacity() {
            // Tidying when a shared brick is written to could share it again at once, over and over.
            if self.table[number] >= UNIFORM_TAG {
                self.tidy();
            }
            self.reserve(1 + self.mixed.len() / 16);
        }
        let cells = *self.cells(number).expect("the table reaches it");
        let old = std::mem::replace(&mut self.table[number], self.mixed.len() as u32);
        self.owners.push(number as u32);
        self.mixed.push(cells);
        if old < UNIFORM_TAG {
            self.release(old);
        }
    }

    /// Stores uniform bricks as one index, and equal bricks once.
    pub(super) fn tidy(&mut self) {
        // A tall chunk's table can be far longer than its bricks, and would make building it quadratic.
        if self.mixed.len() < 2 || self.table.len() > EAGER_BRICKS.max(self.mixed.len() * 8) {
            return;
        }
        let mut users = vec![0u32; self.mixed.len()];
        let mut first = FxHashMap::with_capacity_and_hasher(self.mixed.len(), FxBuildHasher);
        let same: Vec<u32> = ((0..).zip(&self.mixed))
            .map(|(at, cells)| {
                if brick::is_all(cells, cells[0]) {
                    UNIFORM_TAG | u32::from(cells[0])
                } else {
                    *first.entry(cells).or_insert(at)
                }
            })
            .collect();
        let same_as = |entry: u32| same.get(entry as usize).copied().unwrap_or(entry);
        self.table.iter().for_each(|&entry| {
            users.get_mut(same_as(entry) as usize).into_iter().for_each(|users| *users += 1)
        });
        if !users.contains(&0) {
            return;
        }
        let (mut mixed, mut places) =
            (Vec::with_capacity(users.iter().filter(|&&users| users > 0).count()), vec![0; users.len()]);
        for share in [true, false] {
            for at in (0..users.len()).filter(|&at| users[at] > 0 && (users[at] > 1) == share) {
                places[at] = mixed.len() as u32;
                mixed.push(self.mixed[at]);
            }
        }
        self.users = users.into_iter().filter(|&users| users > 1).collect();
        self.owners = vec![0; mixed.len() - self.users.len()];
        let shared = self.users.len() as u32;
        for (number, entry) in (0..).zip(self.table.iter_mut()) {
            *entry = places.get(same_as(*entry) as usize).copied().unwrap_or(same_as(*entry));
            if let Some(owner) = entry.checked_sub(shared).and_then(|own| self.owners.get_mut(own as usize)) {
                *owner = number;
            }
        }
        self.mixed = mixed;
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

    /// Notes that a table entry no longer uses the brick at this place in `mixed`.
    #[inline(never)]
    fn release(&mut self, at: u32) {
        if let Some(users) = self.users.get_mut(at as usize) {
            *users -= 1;
            if *users > 0 {
                return;
            }
            self.users.remove(at as usize);
            self.mixed.remove(at as usize);
            self.table.iter_mut().for_each(|entry| *entry -= u32::from((at..UNIFORM_TAG).contains(entry)));
        } else {
            let own = at as usize - self.users.len();
            self.mixed.swap_remove(at as usize);
            self.owners.swap_remove(own);
            if let Some(&moved) = self.owners.get(own) {
                self.table[moved as usize] = at;
            }
        }
        let len = self.mixed.len();
        if self.mixed.capacity() > len + len / 8 + 1 {
            self.shrink();
        }
    }

    pub(super) fn shrink(&mut self) {
        self.mixed.shrink_to_fit();
        self.owners.shrink_to_fit();
    }

    #[inline]
    fn reach(&mut self, number: usize) {
        if let Table::Other(entries) = &mut self.table
            && number >= entries.len()
        {
            entries.resize(number + 1, UNIFORM_TAG);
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
        for number in 0..self.table.len() {
            match self.uniform(number) {
                Ok(index) => used[usize::from(index)] = true,
                Err(cells) => {
                    for layer in cells.as_chunks::<64>().0 {
                        let cells = if brick::layer_is_all(layer, layer[0]) { &layer[..1] } else { layer };
                        cells.iter().for_each(|&index| used[usize::from(index)] = true);
                    }
                }
            }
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
        self.table.heap_bytes()
            + (self.users.capacity() + self.owners.capacity()) * size_of::<u32>()
            + self.mixed.capacity() * BRICK_CELLS
    }
}

/// Cuts an inclusive range of coordinates at the borders between bricks.
#[inline(always)]
pub(super) fn cut(min: u32, max: u32) -> impl Iterator<Item = (u32, u32)> {
    (min / 8..max / 8 + 1).map(move |brick| (min.max(brick * 8), max.min(brick * 8 + 7)))
}

/// Cuts an inclusive range of coordinates into the end of a brick, whole bricks and the start of one, as far as it has those.
#[inline(always)]
fn stretches(min: u32, max: u32) -> impl Iterator<Item = (u32, u32)> {
    let whole = min.next_multiple_of(8).min(max + 1);
    let rest = ((max + 1) / 8 * 8).max(whole);
    [(min, whole), (whole, rest), (rest, max + 1)]
        .into_iter()
        .filter(|(from, to)| from < to)
        .map(|(from, to)| (from, to - 1))
}

/// Cuts a box at the borders between bricks.
#[inline]
pub(super) fn for_each_part(area: LocalBox, mut visit: impl FnMut(LocalBox)) {
    let (min, max) = (area.min(), area.max());
    for (y0, y1) in cut(min.y, max.y) {
        for (z0, z1) in cut(min.z, max.z) {
            for (x0, x1) in cut(min.x, max.x) {
                visit(LocalBox::ordered(LocalPos::new(x0, y0, z0), LocalPos::new(x1, y1, z1)));
            }
        }
    }
}
