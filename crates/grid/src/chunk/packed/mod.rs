//! The default chunk kind: a palette, and bricks of one-byte indices into it.

mod brick;
mod bulk;
mod store;

pub use brick::{BRICK_CELLS, BRICK_SIDE};
pub use bulk::{Brick, Bricks};

use super::{Chunk, LinearChunk, Strides, Value, convert};
use crate::{ChunkSize, LocalBox, LocalPos};
use std::hint::select_unpredictable;
use store::{BrickStore, brick_counts, for_each_part};

/// A full palette is swept of unused values. If more than this are left, the next sweep would come
/// too soon to be worth it, and the chunk changes to a value for each cell.
const CROWDED_PALETTE: usize = 240;

/// The default chunk kind, small and fast for tiles and anything else with few distinct values.
///
/// Cells are one-byte indices into a palette, in bricks of 8x8x8, and a brick whose cells are all
/// equal is stored as one index. Bricks that repeat, as flat layers of ground do, are stored once.
/// A chunk that comes to hold more than 255 distinct values (or close
/// to that many while they keep changing), or is so small or flat that bricks would waste room,
/// stores a value for each cell instead.
///
/// A value that is no longer in any cell may stay in the palette until room is needed.
#[derive(Clone, Debug)]
pub struct PackedChunk<T> {
    /// Entry 0 is `None`, and no two are equal. Empty while `direct` is in use.
    palette: Vec<Option<T>>,
    /// Palette entries 1 to 8 again, the last repeated if there are fewer, in a form that one vector
    /// compare can search. It is made when cells are set one by one, and only for small plain values.
    first_values: Option<Box<[T; 8]>>,
    /// Has no bricks while `direct` is in use, so that reads test for `direct` only on a miss.
    store: BrickStore,
    direct: Option<Box<LinearChunk<T>>>,
    size: ChunkSize,
    len: u32,
}

/// The cells of one brick, for a cursor to read directly.
#[derive(Debug)]
pub(crate) struct Window<'a, T> {
    cells: &'a brick::Cells,
    palette: &'a [Option<T>],
}

impl<'a, T> Window<'a, T> {
    pub(crate) fn empty() -> Self {
        Self { cells: &brick::UNIFORM[0], palette: &[] }
    }

    #[inline(always)]
    pub(crate) fn get_or(&self, pos: LocalPos, empty: T) -> T
    where
        T: Copy,
    {
        let index = self.cells[brick::offset(pos)];
        // Loading some value even for an empty cell leaves the compiler no load to put behind a branch.
        let Some(&Some(value)) = self.palette.get(usize::from(index.max(1))) else { return empty };
        select_unpredictable(index == 0, empty, value)
    }

    /// Each coordinate is below 8.
    #[inline(always)]
    pub(crate) fn get(&self, x: u32, y: u32, z: u32) -> Option<&'a T> {
        self.palette.get(usize::from(self.cells[((y * 8 + z) * 8 + x) as usize % BRICK_CELLS]))?.as_ref()
    }
}

impl<T: Value> PackedChunk<T> {
    /// Whether values are as cheap to compare and clone as numbers.
    const IS_SMALL: bool = !std::mem::needs_drop::<T>() && size_of::<T>() <= 8;

    /// The bytes it has allocated, not counting what the values themselves own.
    pub fn heap_bytes(&self) -> usize {
        let direct = self.direct.as_ref().map_or(0, |direct| size_of_val(direct.as_slice()));
        self.palette.capacity() * size_of::<Option<T>>() + self.store.heap_bytes() + direct
    }

    /// The brick that holds `pos` in a chunk of the default size, unless there is none to show.
    #[inline(always)]
    pub(crate) fn window(&self, pos: LocalPos) -> Option<Window<'_, T>> {
        debug_assert!(self.size.is_default());
        let number = (pos.y & 24) << 1 | (pos.z & 24) >> 1 | pos.x >> 3;
        Some(Window { cells: self.store.cells(number as usize)?, palette: &self.palette })
    }

    fn suits_bricks(size: ChunkSize) -> bool {
        let bricks: u64 = brick_counts(size).into_iter().map(u64::from).product();
        bricks * BRICK_CELLS as u64 <= size.volume() as u64 * size_of::<Option<T>>() as u64
    }

    fn with_bricks(size: ChunkSize, palette: Vec<Option<T>>) -> Self {
        Self { palette, first_values: None, store: BrickStore::new(size), direct: None, size, len: 0 }
    }

    fn with_direct(direct: LinearChunk<T>) -> Self {
        let size = direct.size();
        Self {
            palette: Vec::new(),
            first_values: None,
            store: BrickStore::default(),
            direct: Some(Box::new(direct)),
            size,
            len: 0,
        }
    }

    /// The index of a value that is among the first of the palette. Searching them in turn would be a
    /// mispredicted branch on most writes.
    #[inline(always)]
    fn find_quickly(&self, value: &T) -> Option<u8> {
        let values = self.first_values.as_deref()?;
        let matches = u64::from_le_bytes(values.each_ref().map(|own| u8::from(own == value).wrapping_neg()));
        (matches != 0).then(|| (matches.trailing_zeros() / 8) as u8 + 1)
    }

    /// The index of a value, which is added if need be; or the cells, if there is no palette.
    fn index_of(&mut self, value: Option<&T>) -> Result<u8, &mut LinearChunk<T>> {
        if let Some(index) = self.palette.iter().position(|entry| entry.as_ref() == value) {
            return Ok(index as u8);
        }
        self.first_values = None;
        if self.palette.len() == 256 {
            self.sweep();
            if self.palette.len() > CROWDED_PALETTE + 1 {
                *self = Self::with_direct(convert(self));
            }
        }
        if let Some(direct) = &mut self.direct {
            return Err(direct);
        }
        self.palette.push(value.cloned());
        Ok((self.palette.len() - 1) as u8)
    }

    #[inline(always)]
    fn set_index(&mut self, pos: LocalPos, index: u8) -> Option<T> {
        let old = self.store.set(pos, index);
        self.len = self.len + u32::from(index != 0) - u32::from(old != 0);
        match self.palette.get(usize::from(old.max(1))) {
            // As in `Window::get_or`: whether the cell was empty is not known until it arrives from memory.
            Some(Some(value)) if Self::IS_SMALL => select_unpredictable(old == 0, None, Some(value.clone())),
            _ => self.palette[usize::from(old)].clone(),
        }
    }

    /// Takes the position apart so that the caller can keep it in registers.
    #[inline(never)]
    fn set_slowly(&mut self, x: u32, y: u32, z: u32, value: Option<T>) -> Option<T> {
        let pos = LocalPos::new(x, y, z);
        let index = match self.index_of(value.as_ref()) {
            Ok(index) => index,
            Err(direct) => return direct.set(pos, value),
        };
        if self.first_values.is_none() && Self::IS_SMALL {
            let values: Vec<_> =
                (1..=8).filter_map(|i| self.palette[i.min(self.palette.len() - 1)].clone()).collect();
            self.first_values = values.try_into().ok();
        }
        self.set_index(pos, index)
    }

    #[inline(never)]
    fn get_direct(&self, x: u32, y: u32, z: u32) -> Option<&T> {
        self.direct.as_ref()?.get(LocalPos::new(x, y, z))
    }

    fn sweep(&mut self) {
        let (used, mut new) = (self.store.used(), [0; 256]);
        let old = std::mem::replace(&mut self.palette, vec![None]);
        for (index, value) in old.into_iter().enumerate().skip(1).filter(|(index, _)| used[*index]) {
            new[index] = self.palette.len() as u8;
            self.palette.push(value);
        }
        self.store.renumber(&new);
    }

    /// The part of `area` that has bricks.
    fn with_table(&self, area: LocalBox) -> Option<LocalBox> {
        area.intersection(LocalBox::new(LocalPos::ZERO, LocalPos { y: self.store.top()?, ..area.max() }))
    }
}

impl<T: Value> Chunk for PackedChunk<T> {
    type Value = T;

    fn new(size: ChunkSize) -> Self {
        if Self::suits_bricks(size) {
            Self::with_bricks(size, vec![None])
        } else {
            Self::with_direct(LinearChunk::new(size))
        }
    }

    #[inline]
    fn size(&self) -> ChunkSize {
        self.size
    }

    #[inline]
    fn len(&self) -> usize {
        self.direct.as_ref().map_or(self.len as usize, |direct| direct.len())
    }

    #[inline(always)]
    fn get(&self, pos: LocalPos) -> Option<&T> {
        match self.store.cells(self.store.number(pos)) {
            Some(cells) => self.palette[usize::from(cells[brick::offset(pos)])].as_ref(),
            None => self.get_direct(pos.x, pos.y, pos.z),
        }
    }

    #[inline(always)]
    fn set(&mut self, pos: LocalPos, value: Option<T>) -> Option<T> {
        match value.as_ref().and_then(|value| self.find_quickly(value)) {
            Some(index) => self.set_index(pos, index),
            None => self.set_slowly(pos.x, pos.y, pos.z, value),
        }
    }

    fn fill(&mut self, area: LocalBox, value: Option<&T>) {
        if area == self.size.local_box() {
            *self = Self::new(self.size);
        }
        let index = match self.index_of(value) {
            Ok(index) => index,
            Err(direct) => return direct.fill(area, value),
        };
        if index != 0 {
            self.len += self.store.fill(area, index) as u32;
        } else if let Some(area) = self.with_table(area) {
            self.len -= (area.volume() - self.store.fill(area, 0)) as u32;
        }
    }

    #[inline]
    fn for_each_span<'a>(&'a self, area: LocalBox, mut visit: impl FnMut(LocalBox, &'a T)) {
        if let Some(direct) = &self.direct {
            return direct.for_each_span(area, visit);
        }
        let Some(area) = self.with_table(area) else { return };
        let mut visit = |span, index: u8| {
            if let Some(value) = &self.palette[usize::from(index)] {
                visit(span, value);
            }
        };
        for_each_part(area, |part| match self.store.uniform(self.store.number(part.min())) {
            Ok(index) => visit(part, index),
            Err(cells) => brick::for_each_span(cells, part, &mut visit),
        });
    }

    fn read_into<U: Copy>(
        &self,
        area: LocalBox,
        out: &mut [U],
        strides: Strides,
        empty: U,
        mut convert: impl FnMut(&T) -> U,
    ) {
        if let Some(direct) = &self.direct {
            return direct.read_into(area, out, strides, empty, convert);
        }
        let mut items = [empty; 256];
        for (item, value) in items.iter_mut().zip(&self.palette) {
            *item = value.as_ref().map_or(empty, &mut convert);
        }
        for_each_part(area, |part| {
            let width = part.size()[0] as usize;
            let start = |row| strides.offset(area.min(), row);
            match self.store.uniform(self.store.number(part.min())) {
                Ok(0) => {}
                Ok(index) if width == 8 => {
                    let items = [items[usize::from(index)]; 8];
                    part.for_each_row(|row| out[start(row)..][..8].copy_from_slice(&items));
                }
                Ok(index) => {
                    part.for_each_row(|row| out[start(row)..][..width].fill(items[usize::from(index)]))
                }
                Err(cells) if width == 8 => part.for_each_row(|row| {
                    let indices: [u8; 8] = cells.as_chunks().0[brick::offset(row) / 8];
                    out[start(row)..][..8].copy_from_slice(&indices.map(|index| items[usize::from(index)]));
                }),
                Err(cells) => part.for_each_row(|row| {
                    for (item, &index) in
                        out[start(row)..][..width].iter_mut().zip(&cells[brick::offset(row)..])
                    {
                        *item = items[usize::from(index)];
                    }
                }),
            }
        });
    }

    fn fill_bytes(size: ChunkSize, area: LocalBox) -> u64 {
        if !Self::suits_bricks(size) {
            return LinearChunk::<T>::fill_bytes(size, area);
        }
        let count = |bricks: fn(u32, u32) -> u32| -> u64 {
            area.ranges().into_iter().map(|range| u64::from(bricks(range.start, range.end))).product()
        };
        let touched = count(|start, end| end.div_ceil(8) - start / 8);
        let covered = count(|start, end| (end / 8).saturating_sub(start.div_ceil(8)));
        let table: u64 = brick_counts(size).into_iter().map(u64::from).product();
        (touched - covered) * BRICK_CELLS as u64 + table * 4
    }

    #[inline(always)]
    fn as_packed(&self) -> Option<&Self> {
        Some(self)
    }

    fn from_packed(packed: Self) -> Self {
        packed
    }
}

impl<T: Value> PartialEq for PackedChunk<T> {
    /// Whether both have the same size and cells, however they came by them.
    fn eq(&self, other: &Self) -> bool {
        let mut equal = self.size == other.size && self.len() == other.len();
        if equal {
            self.for_each_span(self.size.local_box(), |span, value| {
                equal = equal && span.iter().all(|pos| other.get(pos) == Some(value));
            });
        }
        equal
    }
}
