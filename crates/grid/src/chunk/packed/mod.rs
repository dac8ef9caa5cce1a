//! The default chunk kind: a palette, and bricks of one-byte indices into it.

mod brick;
mod bulk;
mod few;
mod store;
mod table;

pub use brick::{BRICK_CELLS, BRICK_SIDE};
pub use bulk::{Brick, Bricks};

pub(crate) use table::Place;

use super::{Chunk, LinearChunk, Strides, Value, convert};
use crate::{CellPos, ChunkSize, LocalBox, LocalPos};
use few::FewValues;
use std::hint::select_unpredictable;
use store::{BrickStore, brick_counts, for_each_part};

/// A full palette is swept of unused values. If more than this are left, the next sweep would come
/// too soon to be worth it, and the chunk changes to a value for each cell.
const CROWDED_PALETTE: usize = 240;

/// How many writes have their values looked up before any is made, and how many of those at once.
const BATCH: usize = 256;
const GROUP: usize = 32;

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
    /// Follows `palette`, while that is short and its values are small and plain.
    few: Option<FewValues<T>>,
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
    /// Shows nothing.
    pub(crate) fn closed() -> Self {
        Self { cells: &brick::UNIFORM[0], palette: &[] }
    }

    /// Shows empty cells.
    pub(crate) fn empty() -> Self {
        Self { cells: &brick::UNIFORM[0], palette: const { &[None] } }
    }

    /// What a cell of this brick holds, unless the window is closed.
    #[inline(always)]
    pub(crate) fn get(&self, pos: CellPos) -> Option<&'a Option<T>> {
        let offset = brick::offset(LocalPos::new(pos.x as u32, pos.y as u32, pos.z as u32));
        self.palette.get(usize::from(self.cells[offset]))
    }

    /// Whether any cell of this brick is filled from one height in its chunk to another, both included.
    #[inline(always)]
    pub(crate) fn has_any_in(&self, [low, high]: [u32; 2]) -> bool {
        (low..high + 1).any(|y| !brick::layer_is_all(&self.cells.as_chunks().0[y as usize % 8], 0))
    }

    /// What a cell of this brick holds, by its place in a chunk of any size.
    #[inline(always)]
    pub(crate) fn get_local(&self, pos: LocalPos) -> Option<&'a T> {
        match self.cells[brick::offset(pos)] {
            0 => None,
            index => self.palette.get(usize::from(index))?.as_ref(),
        }
    }
}

impl<T: Value> PackedChunk<T> {
    /// The bytes it has allocated, not counting what the values themselves own.
    pub fn heap_bytes(&self) -> usize {
        let direct = self.direct.as_ref().map_or(0, |direct| size_of_val(direct.as_slice()));
        self.palette.capacity() * size_of::<Option<T>>() + self.store.heap_bytes() + direct
    }

    /// The brick that holds `pos`, if the chunk has bricks and the default size.
    #[inline(always)]
    pub(crate) fn window(&self, pos: LocalPos) -> Option<Window<'_, T>> {
        Some(Window { cells: self.store.find_by_default(pos)?.0, palette: &self.palette })
    }

    pub(crate) fn has_bricks(&self) -> bool {
        self.direct.is_none()
    }

    /// The brick that holds `pos` in a chunk of any size, unless that is known to be empty.
    #[inline(always)]
    pub(crate) fn brick_at(&self, pos: LocalPos) -> Option<Window<'_, T>> {
        let cells = match self.store.uniform(self.store.number(pos)) {
            Ok(0) => return None,
            Ok(index) => &brick::UNIFORM[usize::from(index)],
            Err(cells) => cells,
        };
        Some(Window { cells, palette: &self.palette })
    }

    /// The value in a cell or else `empty`, with no branch on which, if the chunk has bricks and the
    /// default size.
    #[inline(always)]
    pub(crate) fn get_or(&self, pos: LocalPos, empty: T) -> Option<T>
    where
        T: Copy,
    {
        let (cells, offset) = self.store.find_by_default(pos)?;
        let index = cells[offset];
        if let Some(few) = &self.few {
            return Some(few.get_or(index, empty));
        }
        std::hint::cold_path();
        // Loading some value even for an empty cell leaves the compiler no load to put behind a branch.
        let Some(&Some(value)) = self.palette.get(usize::from(index.max(1))) else { return Some(empty) };
        Some(select_unpredictable(index == 0, empty, value))
    }

    /// Fills a cell and returns what it held, if that takes no search, allocation or tidying.
    #[inline(always)]
    pub(crate) fn set_quickly(&mut self, pos: LocalPos, value: &T) -> Option<Option<T>> {
        let few = self.few.as_ref()?;
        let index = few.find(value)?;
        let old = std::mem::replace(self.store.plain_cell(Place::of(pos))?, index);
        let value = few.get(old);
        self.len += u32::from(old == 0);
        Some(value)
    }

    /// Fills cells in order, in a chunk of the default size.
    ///
    /// The values' indices are found first, many at a time. That leaves so few instructions to a write that many wait
    /// for memory at once.
    pub(crate) fn set_each(&mut self, writes: &[(Place, T)]) {
        for writes in writes.chunks(BATCH) {
            self.store.fetch(writes.iter().map(|write| write.0));
            let mut indices = [0; BATCH];
            for (writes, indices) in writes.chunks(GROUP).zip(indices.as_chunks_mut().0) {
                *indices = self.find_each(writes);
            }
            let mut done = 0;
            while done < writes.len() {
                let rest = writes[done..].iter().map(|write| write.0).zip(&indices[done..]);
                let (written, were_empty) = self.store.set_plain_cells(rest);
                (done, self.len) = (done + written, self.len + were_empty);
                let Some((place, value)) = writes.get(done) else { break };
                if self.palette.len() == 256 {
                    // It may be renumbered now.
                    indices.fill(0);
                }
                self.set(place.pos(), Some(value.clone()));
                done += 1;
            }
        }
    }

    /// The indices of the values of 1 to `GROUP` writes, or 0 for those that the palette lacks.
    #[inline(always)]
    fn find_each(&self, writes: &[(Place, T)]) -> [u8; GROUP] {
        let values: [T; GROUP] = match writes.first_chunk::<GROUP>() {
            Some(writes) => std::array::from_fn(|i| writes[i].1.clone()),
            None => std::array::from_fn(|i| writes[i.min(writes.len() - 1)].1.clone()),
        };
        let mut indices = [0; GROUP];
        for (index, value) in self.palette.iter().enumerate() {
            let Some(value) = value.clone() else { continue };
            for i in 0..GROUP {
                indices[i] |= index as u8 & u8::from(values[i] == value).wrapping_neg();
            }
        }
        indices
    }

    fn suits_bricks(size: ChunkSize) -> bool {
        let bricks: u64 = brick_counts(size).into_iter().map(u64::from).product();
        bricks * BRICK_CELLS as u64 <= size.volume() as u64 * size_of::<Option<T>>() as u64
    }

    fn with_bricks(size: ChunkSize, palette: Vec<Option<T>>) -> Self {
        let few = FewValues::of(&palette);
        Self { palette, few, store: BrickStore::new(size), direct: None, size, len: 0 }
    }

    fn with_direct(direct: LinearChunk<T>) -> Self {
        let size = direct.size();
        Self {
            palette: Vec::new(),
            few: None,
            store: BrickStore::default(),
            direct: Some(Box::new(direct)),
            size,
            len: 0,
        }
    }

    /// The index of a value, which is added if need be; or the cells, if there is no palette.
    #[inline(never)]
    fn index_of(&mut self, value: Option<&T>) -> Result<u8, &mut LinearChunk<T>> {
        if let Some(index) = self.palette.iter().position(|entry| entry.as_ref() == value) {
            return Ok(index as u8);
        }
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
        self.few = FewValues::of(&self.palette);
        Ok((self.palette.len() - 1) as u8)
    }

    /// [`get`](Chunk::get), as the place where the value is kept. Copying from that takes no branch on whether the
    /// cell is empty, which is much faster when that is hard to predict.
    #[inline(always)]
    pub fn cell(&self, pos: LocalPos) -> &Option<T> {
        match self.store.find_by_default(pos) {
            Some((cells, offset)) => &self.palette[usize::from(cells[offset])],
            None => self.cell_of_any_size(pos.x, pos.y, pos.z),
        }
    }

    #[inline(never)]
    fn cell_of_any_size(&self, x: u32, y: u32, z: u32) -> &Option<T> {
        let pos = LocalPos::new(x, y, z);
        let direct = || self.direct.as_ref()?.as_slice().get(self.size.index_of(pos));
        match self.store.cells(self.store.number(pos)) {
            Some(cells) => &self.palette[usize::from(cells[brick::offset(pos)])],
            None => direct().unwrap_or(const { &None }),
        }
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
        self.cell(pos).as_ref()
    }

    #[inline]
    fn set(&mut self, pos: LocalPos, value: Option<T>) -> Option<T> {
        let index = match self.few.as_ref().zip(value.as_ref()).and_then(|(few, value)| few.find(value)) {
            Some(index) => index,
            None => match self.index_of(value.as_ref()) {
                Ok(index) => index,
                Err(direct) => return direct.set(pos, value),
            },
        };
        let old = self.store.set(pos, index);
        self.len = self.len + u32::from(index != 0) - u32::from(old != 0);
        match &self.few {
            Some(few) => few.get(old),
            None => self.palette[usize::from(old)].clone(),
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
        let table: u64 =
            if size.is_default() { 0 } else { brick_counts(size).into_iter().map(u64::from).product() };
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
