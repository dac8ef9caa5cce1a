//! What the brushes do in one block of columns, and its chunks as they are seen.

use crate::ComposedChunk;
use crate::chunk::BaseChunk;
use crate::collide::{LastGround, Shapes};
use crate::memo::{Memo, MemoKey};
use std::sync::{Arc, OnceLock};
use tilecraft_brush::{Overlay, Rect};
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize, StackKey};

/// Brushes read a margin around what they paint, so narrow chunks are evaluated several stacks at a time.
const LEAST_WIDTH: u32 = 32;

/// How columns are cut into patches. A patch is a block of whole stacks, and its key counts patches as a
/// [`StackKey`] counts stacks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchGrid {
    /// A patch's columns, as a chunk size one cell tall.
    pub(crate) size: ChunkSize,
    /// Its stacks along x and z.
    stacks: [i32; 2],
}

impl PatchGrid {
    pub(super) fn new(chunk_size: ChunkSize) -> Self {
        let stacks = [chunk_size.x(), chunk_size.z()].map(|side| LEAST_WIDTH.div_ceil(side));
        let size = ChunkSize::new(stacks[0] * chunk_size.x(), 1, stacks[1] * chunk_size.z());
        Self {
            size: size.expect("a world's chunks are far below the largest size"),
            stacks: stacks.map(|count| count as i32),
        }
    }

    #[inline(always)]
    pub(crate) fn key_of(&self, chunk: ChunkKey) -> StackKey {
        match self.stacks {
            [1, 1] => chunk.into(),
            [x, z] => StackKey::new(chunk.x.div_euclid(x), chunk.z.div_euclid(z)),
        }
    }

    pub(crate) fn columns(&self, patch: StackKey) -> Rect {
        Rect::of_stack(patch, self.size)
    }

    /// The patches that `columns` touches, unless they are more than `most`.
    pub(crate) fn few_in(
        &self,
        columns: Rect,
        most: usize,
    ) -> Option<impl Iterator<Item = StackKey> + use<>> {
        let flat = || CellBox::new(columns.min().at(0), columns.max().at(0));
        (columns.is_empty() || self.size.count_keys_in(flat()) <= most as u128)
            .then(|| columns.stacks(self.size))
    }
}

/// A chunk as it is seen, with what has been worked out from that.
#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub(crate) tiles: ComposedChunk,
    pub(crate) shapes: OnceLock<Shapes>,
    pub(crate) ground: LastGround,
    /// What takes several cells.
    pub(crate) large: OnceLock<Vec<(tilecraft_grid::LocalPos, crate::Occupant)>>,
}

impl MemoKey for ChunkKey {
    #[inline(always)]
    fn root(self) -> usize {
        self.y.wrapping_add(self.x.wrapping_mul(2)).wrapping_add(self.z.wrapping_mul(4)) as usize
    }
}

/// One patch, over one state of its base chunks. Whoever changes or frees one of those must [forget](Self::forget) it.
#[derive(Clone)]
pub(crate) struct Patch {
    pub(crate) overlay: Arc<Overlay>,
    chunks: Memo<ChunkKey, OnceLock<Seen>, 8>,
    /// The chunks in which brushes have come to do something else since `World::changed_chunks` last said so.
    pub(super) unreported: Vec<ChunkKey>,
}

impl Patch {
    pub(crate) fn new(overlay: Arc<Overlay>) -> Self {
        Self { overlay, chunks: Memo::default(), unreported: Vec::new() }
    }

    /// With the columns that `newer` has taken from that.
    pub(super) fn spliced(&self, newer: &Overlay) -> Self {
        let mut patch = self.clone();
        for key in Arc::make_mut(&mut patch.overlay).splice(newer) {
            patch.forget(key);
            if !patch.unreported.contains(&key) {
                patch.unreported.push(key);
            }
        }
        patch
    }

    /// One of its chunks, if that has been put together.
    #[inline(always)]
    pub(crate) fn known(&self, key: ChunkKey) -> Option<&Seen> {
        self.chunks.find(key)?.get()
    }

    /// One of its chunks, whose base tiles are `base`.
    pub(crate) fn seen(&self, key: ChunkKey, base: &BaseChunk) -> &Seen {
        self.chunks.entry(key).get_or_init(|| Seen {
            tiles: base.painted(key, &self.overlay),
            shapes: OnceLock::new(),
            ground: LastGround::default(),
            large: OnceLock::new(),
        })
    }

    pub(super) fn forget(&mut self, key: ChunkKey) {
        self.chunks.find_mut(key).map(OnceLock::take);
    }

    pub(super) fn forget_all(&mut self) {
        self.chunks = Memo::default();
    }
}
