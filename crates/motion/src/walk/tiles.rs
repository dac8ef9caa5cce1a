//! The composed tiles around a walker.

use smallvec::SmallVec;
use tilecraft_grid::{CellBox, CellPos, Chunk, ChunkKey, Face, Kind, Slot, Tile};
use tilecraft_world::{ComposedChunk, World, WorldError};

/// A tile, and where it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Found {
    pub(super) cell: CellPos,
    pub(super) slot: Slot,
    pub(super) tile: Tile,
}

/// Composes each chunk once. It lasts for one decision, so it cannot go stale.
pub(super) struct Tiles<'a> {
    pub(super) world: &'a mut World,
    chunks: SmallVec<[(ChunkKey, ComposedChunk); 2]>,
    /// How many cells from its own a tile's footprint may reach.
    reach: u32,
}

impl<'a> Tiles<'a> {
    pub(super) fn new(world: &'a mut World) -> Self {
        // The kinds that imports make are all one cell.
        let longest = world.tileset().kinds().iter().flat_map(|(_, kind)| kind.footprint).max();
        Self {
            world,
            chunks: SmallVec::new(),
            reach: longest.map_or(0, |side| side.saturating_sub(1).into()),
        }
    }

    pub(super) fn kind(&self, tile: Tile) -> &Kind {
        &self.world.kinds()[tile.kind()]
    }

    /// The tiles of a slot whose footprints take in `cell`.
    pub(super) fn covering(&mut self, slot: Slot, cell: CellPos) -> Result<SmallVec<[Found; 1]>, WorldError> {
        let (size, near, mut found) =
            (self.world.chunk_size(), CellBox::single(cell).grown([self.reach; 3]), SmallVec::new());
        for key in size.keys_in(near) {
            let index = self.chunks.iter().position(|chunk| chunk.0 == key).unwrap_or(self.chunks.len());
            if index == self.chunks.len() {
                self.chunks.push((key, self.world.compose(key)?));
            }
            let (Some(tiles), Some(part)) = (self.chunks[index].1.slot(slot), size.clip(key, near)) else {
                continue;
            };
            tiles.for_each_span(part, |span, &tile| {
                let kind = self.kind(tile);
                let covers = |anchor: &CellPos| {
                    kind.cells_at(*anchor, tile.orientation()).is_some_and(|cells| cells.contains(cell))
                };
                let anchors = span.iter().filter_map(|local| size.join(key, local)).filter(covers);
                found.extend(anchors.map(|cell| Found { cell, slot, tile }));
            });
        }
        Ok(found)
    }

    /// The tiles that lie on a face of a cell. Between two levels there may be a floor and a ceiling.
    pub(super) fn on_face(&mut self, cell: CellPos, face: Face) -> Result<SmallVec<[Found; 1]>, WorldError> {
        let other_side =
            cell.neighbour(face).filter(|_| face.axis() == 1).map(|next| (next, face.opposite()));
        let mut found = SmallVec::new();
        for (owner, slot) in
            [(cell, face)].into_iter().chain(other_side).filter_map(|(cell, face)| Slot::on_face(cell, face))
        {
            found.extend(self.covering(slot, owner)?);
        }
        Ok(found)
    }
}
