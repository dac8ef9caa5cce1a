//! The cells under the brushes.

use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use tilecraft_grid::{
    CellBox, CellPos, ChunkKey, ChunkSize, EditError, Loose, Map, PackedChunk, Slot, StackKey, Tile,
};

/// Read access to the base cells, which brushes paint over and never change.
///
/// Evaluation asks only for the stacks that [`Evaluator::needs`](crate::Evaluator::needs) lists, and
/// takes a chunk that is not there to be empty. So load them first.
pub trait Base {
    /// The key Y of every chunk in `stack` that may have a tile in the body slot, in any order.
    fn stack(&self, stack: StackKey) -> Vec<i32>;

    /// As [`stack`](Self::stack), for any slot. By default a tile is only found in the chunks of the body and
    /// those just above them.
    fn stack_of(&self, _slot: Slot, stack: StackKey) -> Vec<i32> {
        self.stack(stack).into_iter().flat_map(|y| [y, y.saturating_add(1)]).collect()
    }

    /// One chunk of one slot, unless it is empty.
    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&PackedChunk<Tile>>;

    /// Whether it may have any [loose instances](Self::loose). By default it has none.
    fn has_loose(&self) -> bool {
        false
    }

    /// The loose instances in `stack`, each with its cell, in any order.
    fn loose(&self, _stack: StackKey) -> Vec<(CellPos, Loose)> {
        Vec::new()
    }

    /// Whether some chunk of `stack` has yet to be loaded. Only [edits](crate::BrushEdit::over) ask.
    fn lacks(&self, _stack: StackKey) -> bool {
        false
    }
}

/// A [`Base`] that lies wholly in memory, for using this crate on its own.
#[derive(Debug)]
pub struct MemoryBase {
    slots: [Map<Tile>; Slot::COUNT],
    stacks: FxHashMap<StackKey, BTreeSet<i32>>,
}

impl MemoryBase {
    /// No cells.
    pub fn new(size: ChunkSize) -> Self {
        Self { slots: std::array::from_fn(|_| Map::new(size)), stacks: FxHashMap::default() }
    }

    /// The cells of one slot.
    pub fn map(&self, slot: Slot) -> &Map<Tile> {
        &self.slots[slot.index()]
    }

    /// Fills or empties one cell.
    pub fn set(&mut self, slot: Slot, cell: impl Into<CellPos>, tile: Option<Tile>) {
        let (map, cell) = (&mut self.slots[slot.index()], cell.into());
        map.put(cell, tile);
        let key = map.chunk_size().key_of(cell);
        self.stacks.entry(key.into()).or_default().insert(key.y);
    }

    /// Fills or empties a box.
    ///
    /// # Errors
    /// If the fill is too large to hold.
    pub fn fill(&mut self, slot: Slot, cells: CellBox, tile: Option<Tile>) -> Result<(), EditError> {
        let map = &mut self.slots[slot.index()];
        let Some(tile) = tile else {
            map.erase(cells);
            return Ok(());
        };
        map.fill(cells, tile)?;
        for key in map.chunk_size().keys_in(cells) {
            self.stacks.entry(key.into()).or_default().insert(key.y);
        }
        Ok(())
    }
}

impl Base for MemoryBase {
    fn stack(&self, stack: StackKey) -> Vec<i32> {
        self.stacks.get(&stack).into_iter().flatten().copied().collect()
    }

    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&PackedChunk<Tile>> {
        self.map(slot).chunk(key).map(|chunk| &**chunk)
    }
}
