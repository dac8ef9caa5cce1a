//! A chunk's quads, kept so that an edit which moves only models does not mesh its cubes again.

use crate::TileChunk;
use std::sync::Arc;
use tilecraft_brush::{CellChange, Overlay};
use tilecraft_cubegroup::Quads;
use tilecraft_grid::{Chunk, ChunkKey, Kind, KindTable, SharedChunk, Slot, Tile};

/// All that decides the cubes of one chunk.
pub(super) struct Cubes {
    base: Option<SharedChunk<TileChunk>>,
    /// What brushes do to the body where it has a cube, before or after. Any other tile counts as none.
    changes: Vec<CellChange>,
}

impl Cubes {
    pub(super) fn new(
        kinds: &KindTable,
        key: ChunkKey,
        base: Option<&SharedChunk<TileChunk>>,
        overlay: &Overlay,
    ) -> Self {
        let is_cube = |tile: &Tile| kinds.get(tile.kind()).is_some_and(Kind::is_voxel);
        let of_cubes = |mut change: CellChange| {
            let before = base.and_then(|base| base.get(overlay.chunk_size().split(change.cell).1));
            change.tile = change.tile.filter(is_cube);
            (change.tile.is_some() || before.is_some_and(is_cube)).then_some(change)
        };
        let body = overlay.changes(key).iter().filter(|change| change.slot == Slot::Body);
        Self { base: base.cloned(), changes: body.copied().filter_map(of_cubes).collect() }
    }

    fn are(&self, other: &Self) -> bool {
        let is_same_base = match (&self.base, &other.base) {
            (Some(own), Some(other)) => own.ptr_eq(other),
            (own, other) => own.is_none() && other.is_none(),
        };
        is_same_base && self.changes == other.changes
    }
}

/// All that a chunk's quads are made from.
pub(super) struct Makings {
    pub(super) level: u8,
    pub(super) kinds: Arc<KindTable>,
    /// Of the chunk and its neighbours, each with its offset.
    pub(super) cubes: Vec<([i32; 3], Cubes)>,
}

pub(super) struct Meshed {
    pub(super) makings: Makings,
    pub(super) quads: Quads,
}

impl Meshed {
    pub(super) fn is_of(&self, other: &Makings) -> bool {
        let own = &self.makings;
        (own.level, own.cubes.len()) == (other.level, other.cubes.len())
            && Arc::ptr_eq(&own.kinds, &other.kinds)
            && own.cubes.iter().zip(&other.cubes).all(|(a, b)| a.0 == b.0 && a.1.are(&b.1))
    }
}
