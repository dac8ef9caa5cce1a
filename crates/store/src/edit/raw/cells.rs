//! Cells of any map: a palette of raw values, and an index into it for each cell.

use super::RawValue;
use rustc_hash::FxHashMap;
use std::fmt;
use tilecraft_grid::{CellBox, CellPos, Chunk, ChunkKey, ChunkSize, EditError, Map, PackedChunk, RegionCopy};

/// The index of a cell that is to be emptied. The palette's values count from 1.
pub(in crate::edit) const EMPTY: u32 = 0;

pub(in crate::edit) type Indices = Map<u32>;

/// Cells of any map, whether or not its Rust type is at hand, with tiles' kinds by name.
///
/// Each cell is absent, holds a value, or is marked as empty. [Writing](crate::Transaction::write_raw)
/// leaves the absent cells as they are, and empties the marked ones.
///
/// ```
/// use tilecraft::grid::RegionCopy;
/// use tilecraft::{CellBox, Orientation, Slot, Transaction, World};
///
/// let (mut from, mut to) = (World::new(), World::new());
/// let area = CellBox::new([0, 0, 0], [3, 0, 1]);
/// from.apply(&Transaction::new().fill(Slot::Body, area, from.tile("sand")?))?;
///
/// let turn = Orientation::MIRROR_X;
/// let copy = from.read_raw("body", area)?.copied(RegionCopy::new(area, [10, 0, 0]).turned(turn))?;
/// to.apply(&Transaction::new().write_raw("body", copy.map_values(|value| value.turned(turn))))?;
/// assert_eq!(to.get(Slot::Body, [13, 0, 1])?, Some(&to.tile("sand")?.turned(turn)));
/// # Ok::<(), tilecraft::WorldError>(())
/// ```
#[derive(Clone)]
pub struct RawCells {
    pub(in crate::edit) palette: Palette,
    pub(in crate::edit) indices: Indices,
}

/// Distinct values. Some may be in no cell.
#[derive(Clone, Default)]
pub(in crate::edit) struct Palette {
    values: Vec<RawValue>,
    numbers: FxHashMap<RawValue, u32>,
}

impl Palette {
    pub(in crate::edit) fn index(&mut self, value: Option<&RawValue>) -> u32 {
        let Some(value) = value else { return EMPTY };
        self.numbers.get(value).copied().unwrap_or_else(|| {
            self.values.push(value.clone());
            self.numbers.insert(value.clone(), self.values.len() as u32);
            self.values.len() as u32
        })
    }

    pub(super) fn value(&self, index: u32) -> Option<&RawValue> {
        self.values.get((index as usize).checked_sub(1)?)
    }

    /// What each index stands for, from [`EMPTY`] up.
    pub(super) fn entries(&self) -> impl Iterator<Item = Option<&RawValue>> {
        std::iter::once(None).chain(self.values.iter().map(Some))
    }
}

impl RawCells {
    /// With every cell absent. Writing is fastest when `chunk_size` is the world's.
    pub fn new(chunk_size: ChunkSize) -> Self {
        Self { palette: Palette::default(), indices: Map::new(chunk_size) }
    }

    /// The size of the chunks that it keeps its cells in.
    pub fn chunk_size(&self) -> ChunkSize {
        self.indices.chunk_size()
    }

    /// How many cells are not absent.
    pub fn len(&self) -> u64 {
        self.indices.len()
    }

    /// Whether every cell is absent.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The smallest box around the cells that are not absent.
    pub fn bounds(&self) -> Option<CellBox> {
        self.indices.bounds()
    }

    /// `None` if the cell is absent, and `Some(None)` if it is marked as empty.
    pub fn get(&self, pos: impl Into<CellPos>) -> Option<Option<&RawValue>> {
        self.indices.get(pos).map(|&index| self.palette.value(index))
    }

    /// Gives a cell a value, or with `None` marks it as empty.
    pub fn set(&mut self, pos: impl Into<CellPos>, value: Option<&RawValue>) {
        self.indices.set(pos, self.palette.index(value));
    }

    /// [`set`](Self::set) for a box.
    ///
    /// # Errors
    /// If the box is too large to hold.
    pub fn fill(&mut self, area: CellBox, value: Option<&RawValue>) -> Result<(), EditError> {
        self.indices.fill(area, self.palette.index(value))
    }

    /// Makes the cells of a box absent.
    pub fn remove(&mut self, area: CellBox) {
        self.indices.erase(area);
    }

    /// Covers the cells that are not absent, each once, with boxes of one value, in any order.
    pub fn for_each_span<'a>(&'a self, mut visit: impl FnMut(CellBox, Option<&'a RawValue>)) {
        self.indices
            .for_each_span(CellBox::EVERYWHERE, |span, &index| visit(span, self.palette.value(index)));
    }

    /// The cells of a region, moved and turned. To turn the tiles as well, follow it with
    /// [`map_values`](Self::map_values) and [`RawValue::turned`].
    ///
    /// # Errors
    /// If the copy would reach past the ends of `i32`, or is too large to hold.
    pub fn copied(&self, copy: RegionCopy) -> Result<Self, EditError> {
        self.copied_into(self.chunk_size(), copy)
    }

    /// [`copied`](Self::copied) into chunks of any size.
    ///
    /// # Errors
    /// As for `copied`.
    pub fn copied_into(&self, size: ChunkSize, copy: RegionCopy) -> Result<Self, EditError> {
        let mut indices = Map::new(size);
        indices.copy_from(&self.indices, copy, |&index| index)?;
        Ok(Self { palette: self.palette.clone(), indices })
    }

    /// The same cells with other values. `replace` is called about once for each distinct value.
    #[must_use]
    pub fn map_values(&self, mut replace: impl FnMut(&RawValue) -> RawValue) -> Self {
        let mut mapped = Self::new(self.chunk_size());
        let renumber: Vec<_> = self
            .palette
            .entries()
            .map(|value| mapped.palette.index(value.map(&mut replace).as_ref()))
            .collect();
        for (key, chunk) in self.indices.chunks() {
            mapped.put_chunk(key, PackedChunk::clone(chunk).map_values(|&index| renumber[index as usize]));
        }
        mapped
    }

    /// Writes the cells of `above` that are not absent over these.
    ///
    /// # Errors
    /// If it has another chunk size and is too large to hold in this one.
    pub fn overlay(&mut self, above: &Self) -> Result<(), EditError> {
        let from = above.indices_in(self.chunk_size())?;
        let renumber: Vec<_> = above.palette.entries().map(|value| self.palette.index(value)).collect();
        let whole = self.chunk_size().local_box();
        for (key, chunk) in from.chunks() {
            if self.indices.chunk(key).is_none() {
                self.put_chunk(key, PackedChunk::clone(chunk).map_values(|&index| renumber[index as usize]));
                continue;
            }
            self.indices.edit_chunk(key, |to| {
                chunk.for_each_span(whole, |span, &index| to.fill(span, Some(&renumber[index as usize])));
            })?;
        }
        Ok(())
    }

    /// Takes the cells of `below`, which has this chunk size, where these are absent.
    pub(crate) fn underlay(&mut self, mut below: Self) {
        for equal in [true, false] {
            below.remove_places(&below.compare(self, equal));
        }
        self.overlay(&below).expect("the chunk sizes are equal");
    }

    /// The same cells, all marked as empty.
    pub(crate) fn emptied(&self) -> Self {
        let mut emptied = Self::new(self.chunk_size());
        for (key, chunk) in self.indices.chunks() {
            emptied.put_chunk(key, PackedChunk::clone(chunk).map_values(|_| EMPTY));
        }
        emptied
    }

    /// Takes a chunk whose cells came from a map with this chunk size.
    pub(in crate::edit) fn put_chunk(&mut self, key: ChunkKey, chunk: PackedChunk<u32>) {
        self.indices.insert_chunk(key, chunk).expect("its cells have positions");
    }

    pub(super) fn indices_in(&self, size: ChunkSize) -> Result<Indices, EditError> {
        if size == self.chunk_size() {
            return Ok(self.indices.snapshot());
        }
        let mut indices = Map::new(size);
        if let Some(area) = self.bounds() {
            indices.copy_from(&self.indices, RegionCopy::new(area, area.min()).overlay(), |&index| index)?;
        }
        Ok(indices)
    }

    /// For each index, whether a cell has it.
    pub(super) fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.palette.values.len() + 1];
        for &index in self.indices.chunks().flat_map(|(_, chunk)| chunk.values()) {
            used[index as usize] = true;
        }
        used
    }
}

/// Equal if they hold the same cells, whatever their chunk sizes.
impl PartialEq for RawCells {
    fn eq(&self, other: &Self) -> bool {
        let mut equal = self.len() == other.len();
        self.for_each_span(|span, value| {
            let mut matching = 0;
            other.indices.for_each_span(span, |part, &index| {
                matching += if other.palette.value(index) == value { part.volume() } else { 0 };
            });
            equal &= matching == span.volume();
        });
        equal
    }
}

impl fmt::Debug for RawCells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawCells").field("len", &self.len()).field("bounds", &self.bounds()).finish()
    }
}
