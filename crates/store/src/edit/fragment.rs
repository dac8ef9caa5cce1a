//! Tiles from outside a world, with the kinds that they refer to.

use crate::kinds_in;
use crate::layout::StoredKind;
use crate::{CellError, TileChunk, parallel};
use std::sync::Arc;
use tilecraft_grid::{CellBox, ChunkSize, EditError, KindError, KindTable, Map, RegionCopy, Tile};

/// Body tiles with a table of their own, such as an importer makes.
///
/// [Pasting](crate::Transaction::paste) matches kinds by name. A cube that the world lacks becomes one
/// of the world's own kinds, with its name, tags, look and textures, and is saved with it. Any other kind that
/// it lacks becomes a placeholder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fragment {
    /// What the kind ids in `cells` refer to.
    pub kinds: KindTable,
    /// The tiles.
    pub cells: Map<Tile>,
}

impl Fragment {
    /// With no kinds and no tiles. Pasting is fastest when `chunk_size` is the world's.
    pub fn new(chunk_size: ChunkSize) -> Self {
        Self { kinds: KindTable::new(), cells: Map::new(chunk_size) }
    }

    /// A plain cube of one sRGB colour, of a kind named `rgb.rrggbb` that is added if need be.
    ///
    /// # Errors
    /// If the table is full.
    pub fn colour_tile(&mut self, colour: [u8; 3]) -> Result<Tile, KindError> {
        StoredKind::Colour(colour).define(&mut self.kinds).map(Tile::new)
    }

    /// Its tiles moved by `offset`, in chunks of `size` and with ids from `kinds`, which gains the kinds
    /// that it lacked.
    pub(super) fn place(
        &self,
        kinds: &mut Arc<KindTable>,
        size: ChunkSize,
        offset: [i32; 3],
    ) -> Result<Map<Tile>, CellError> {
        let chunks: Vec<_> = self.cells.chunks().collect();
        let mut ids = vec![None; self.kinds.len()];
        for kind in parallel::map(&chunks, |(_, chunk)| kinds_in::<TileChunk>(chunk)).into_iter().flatten() {
            let name = &self.kinds.get(kind).ok_or(CellError::ForeignKind(kind))?.name;
            if ids[kind.index()].is_none() {
                let adopt = |kinds: &mut Arc<_>| {
                    StoredKind::with_look(&self.kinds, kind).define(Arc::make_mut(kinds))
                };
                ids[kind.index()] = Some(kinds.find(name).map_or_else(|| adopt(kinds), Ok)?);
            }
        }
        let translate = |tile: &Tile| {
            ids.get(tile.kind().index()).copied().flatten().map_or(*tile, |id| tile.with_kind(id))
        };

        let mut placed = Map::new(size);
        if offset == [0; 3] && size == self.cells.chunk_size() {
            for (key, chunk) in
                parallel::map(&chunks, |&(key, chunk)| (key, TileChunk::clone(chunk).map_values(translate)))
            {
                placed.insert_chunk(key, chunk)?;
            }
        } else if let Some(area) = self.cells.bounds() {
            let moved: Option<CellBox> = area.offset(offset);
            let to = moved.ok_or(EditError::OutOfSpace { area, to: offset.into() })?.min();
            placed.set_edit_limit(u64::MAX);
            placed.copy_from(&self.cells, RegionCopy::new(area, to), translate)?;
        }
        Ok(placed)
    }
}
