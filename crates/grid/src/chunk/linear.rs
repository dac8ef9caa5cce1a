//! The chunk kind with a value for each cell.

use super::{Chunk, Value};
use crate::{ChunkSize, LocalBox, LocalPos};

/// A value for each cell, in XZ layers that grow up to the highest one written.
///
/// Choose it for values that mostly differ, such as distances and temperatures, or to work on a
/// chunk as a slice.
///
/// ```
/// use tilecraft_grid::{Chunk, ChunkSize, LinearChunk};
///
/// let mut chunk = LinearChunk::new(ChunkSize::new(4, 1000, 4)?);
/// chunk.set([0, 3, 0].into(), Some(0.5));
/// assert_eq!(chunk.layers(), 4);
/// assert_eq!(chunk.as_slice()[3 * 16], Some(0.5));
/// # Ok::<(), tilecraft_grid::ChunkSizeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct LinearChunk<T> {
    size: ChunkSize,
    cells: Vec<Option<T>>,
    len: usize,
}

impl<T: Value> LinearChunk<T> {
    /// The cells of the allocated layers, in the order of [`ChunkSize::index_of`].
    pub fn as_slice(&self) -> &[Option<T>] {
        &self.cells
    }

    /// How many layers are allocated. Everything above them is empty.
    pub fn layers(&self) -> u32 {
        (self.cells.len() / layer_cells(self.size)) as u32
    }

    fn grow_to(&mut self, y: u32) {
        let cells = (y as usize + 1) * layer_cells(self.size);
        if cells > self.cells.capacity() {
            // Half as much again keeps building upwards linear in time, within the chunk's height.
            let capacity = cells.max(self.cells.len() * 3 / 2).min(self.size.volume());
            self.cells.reserve_exact(capacity - self.cells.len());
        }
        if cells > self.cells.len() {
            self.cells.resize(cells, None);
        }
    }

    /// The part of `area` in the allocated layers.
    fn allocated(&self, area: LocalBox) -> Option<LocalBox> {
        let top = LocalPos { y: self.layers().checked_sub(1)?, ..self.size.local_box().max() };
        area.intersection(LocalBox::new(LocalPos::ZERO, top))
    }
}

fn layer_cells(size: ChunkSize) -> usize {
    (size.x() * size.z()) as usize
}

impl<T: Value> Chunk for LinearChunk<T> {
    type Value = T;

    fn new(size: ChunkSize) -> Self {
        Self { size, cells: Vec::new(), len: 0 }
    }

    fn size(&self) -> ChunkSize {
        self.size
    }

    fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn get(&self, pos: LocalPos) -> Option<&T> {
        self.cells.get(self.size.index_of(pos))?.as_ref()
    }

    #[inline]
    fn set(&mut self, pos: LocalPos, value: Option<T>) -> Option<T> {
        let index = self.size.index_of(pos);
        if index >= self.cells.len() {
            value.as_ref()?;
            self.grow_to(pos.y);
        }
        self.len += usize::from(value.is_some());
        let old = std::mem::replace(&mut self.cells[index], value);
        self.len -= usize::from(old.is_some());
        old
    }

    #[inline(never)]
    fn fill(&mut self, area: LocalBox, value: Option<&T>) {
        if value.is_some() {
            self.grow_to(area.max().y);
        }
        let Some(area) = self.allocated(area) else { return };
        let width = area.size()[0] as usize;
        area.for_each_row(|first| {
            let row = &mut self.cells[self.size.index_of(first)..][..width];
            self.len -= row.iter().filter(|cell| cell.is_some()).count();
            row.fill(value.cloned());
        });
        self.len += value.map_or(0, |_| area.volume());
    }

    fn for_each_span<'a>(&'a self, area: LocalBox, mut visit: impl FnMut(LocalBox, &'a T)) {
        let Some(area) = self.allocated(area) else { return };
        let width = area.size()[0] as usize;
        area.for_each_row(|mut first| {
            for run in self.cells[self.size.index_of(first)..][..width].chunk_by(|a, b| a == b) {
                let last = LocalPos { x: first.x + run.len() as u32 - 1, ..first };
                if let Some(value) = &run[0] {
                    visit(LocalBox::ordered(first, last), value);
                }
                first.x = last.x + 1;
            }
        });
    }

    fn heap_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Option<T>>()
    }

    fn fill_bytes(size: ChunkSize, area: LocalBox) -> u64 {
        (u64::from(area.max().y) + 1) * layer_cells(size) as u64 * size_of::<Option<T>>() as u64
    }
}
