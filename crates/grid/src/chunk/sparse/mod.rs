//! The chunk kind that stores only what was set.

mod list;
mod table;
mod values;

use super::{Chunk, Value};
use crate::{ChunkSize, LocalBox, LocalPos};
use list::List;
use std::num::{NonZeroU16, NonZeroU32};
use table::Table;

/// Stores only the cells that were set, in a list or a small hash table.
///
/// Choose it when under about one cell in twenty is filled: spawn points, lights, loot.
#[derive(Clone, Debug)]
pub struct SparseChunk<T> {
    size: ChunkSize,
    table: AnyTable<T>,
}

/// Chunks of ordinary size number their cells in 16 bits, which halves the table for small values.
#[derive(Clone, Debug)]
enum AnyTable<T> {
    /// In place of `Narrow`, until the cells are too many, in a chunk that [fits the default](fits_default).
    List(List<T>),
    Narrow(Table<NonZeroU16, T>),
    Wide(Table<NonZeroU32, T>),
}

macro_rules! with_table {
    ($table:expr, $name:ident => $body:expr) => {
        match $table {
            AnyTable::List($name) => $body,
            AnyTable::Narrow($name) => $body,
            AnyTable::Wide($name) => $body,
        }
    };
}

fn fits_default(size: ChunkSize) -> bool {
    ChunkSize::DEFAULT.local_box().encloses(size.local_box())
}

impl<T> SparseChunk<T> {
    /// The size by which cells are numbered.
    fn numbering(&self) -> ChunkSize {
        if fits_default(self.size) { ChunkSize::DEFAULT } else { self.size }
    }

    /// Takes the position apart so that the caller can keep it in registers.
    #[cold]
    #[inline(never)]
    fn get_any_size(&self, x: u32, y: u32, z: u32) -> Option<&T> {
        let index = self.numbering().index_of(LocalPos::new(x, y, z));
        with_table!(&self.table, table => table.get(index))
    }
}

impl<T: Value> Chunk for SparseChunk<T> {
    type Value = T;

    fn new(size: ChunkSize) -> Self {
        let table = if fits_default(size) {
            AnyTable::List(List::new())
        } else if size.volume() <= usize::from(u16::MAX) {
            AnyTable::Narrow(Table::with_homes(0))
        } else {
            AnyTable::Wide(Table::with_homes(0))
        };
        Self { size, table }
    }

    fn size(&self) -> ChunkSize {
        self.size
    }

    fn len(&self) -> usize {
        with_table!(&self.table, table => table.len())
    }

    #[inline(always)]
    fn get(&self, pos: LocalPos) -> Option<&T> {
        // With a constant size, the index does not wait for the chunk to arrive from memory.
        match &self.table {
            AnyTable::List(list) => list.get(ChunkSize::DEFAULT.index_of(pos)),
            AnyTable::Narrow(table) if self.size.is_default() => table.get(ChunkSize::DEFAULT.index_of(pos)),
            _ => self.get_any_size(pos.x, pos.y, pos.z),
        }
    }

    fn set(&mut self, pos: LocalPos, value: Option<T>) -> Option<T> {
        let index = self.numbering().index_of(pos);
        if let AnyTable::List(list) = &mut self.table
            && value.is_some()
            && !list.has_room_for(index)
        {
            let mut table = Table::with_homes(0);
            std::mem::replace(list, List::new())
                .take_each(|index, value| drop(table.set(index, Some(value))));
            self.table = AnyTable::Narrow(table);
        }
        with_table!(&mut self.table, table => table.set(index, value))
    }

    fn fill(&mut self, area: LocalBox, value: Option<&T>) {
        if value.is_some() {
            area.iter().for_each(|pos| drop(self.set(pos, value.cloned())));
        } else {
            let mut filled = Vec::new();
            self.for_each_span(area, |span, _| filled.push(span.min()));
            filled.into_iter().for_each(|pos| drop(self.set(pos, None)));
        }
    }

    fn for_each_span<'a>(&'a self, area: LocalBox, mut visit: impl FnMut(LocalBox, &'a T)) {
        if area.volume() < self.len() {
            area.iter().filter_map(|pos| Some((pos, self.get(pos)?))).for_each(|(pos, value)| {
                visit(LocalBox::single(pos), value);
            });
        } else {
            let numbering = self.numbering();
            with_table!(&self.table, table => table.for_each(|index, value| {
                let pos = numbering.pos_of(index);
                if area.contains(pos) {
                    visit(LocalBox::single(pos), value);
                }
            }));
        }
    }

    fn heap_bytes(&self) -> usize {
        self.len() * size_of::<(u32, T)>() * 8 / 5
    }

    fn fill_bytes(_: ChunkSize, area: LocalBox) -> u64 {
        area.volume() as u64 * size_of::<(u32, T)>() as u64 * 8 / 5
    }
}

/// Equal cells, however they came to be.
impl<T: Value> PartialEq for SparseChunk<T> {
    fn eq(&self, other: &Self) -> bool {
        let mut equal = self.size == other.size && self.len() == other.len();
        if equal {
            self.for_each_span(self.size.local_box(), |span, value| {
                equal &= span.iter().all(|pos| other.get(pos) == Some(value))
            });
        }
        equal
    }
}
