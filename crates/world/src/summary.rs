//! Totals over a whole world.

use crate::{ComposedChunk, TileChunk, View, World, WorldError};
use std::collections::BTreeSet;
use tilecraft_grid::{CellBox, Chunk, ChunkKey, Slot};
use tilecraft_store::kinds_in;
use tilecraft_store::parallel;

/// Totals over the tiles of every slot, and the loose instances.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Tiles. A cell with a floor and a wall counts twice.
    pub cells: u64,
    /// Loose instances.
    pub loose: u64,
    /// The smallest box around the cells of both.
    pub bounds: Option<CellBox>,
    /// The names of their kinds.
    pub kinds: BTreeSet<String>,
    /// Chunks that have any.
    pub chunks: u64,
}

impl World {
    /// Goes through the whole world, a slab at a time. `progress` hears how many slabs are done, and of
    /// how many.
    ///
    /// # Errors
    /// If a chunk cannot be loaded.
    pub fn summary_blocking(
        &mut self,
        view: View,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Summary, WorldError> {
        self.summarise(view, &mut progress)
    }

    fn summarise(&mut self, view: View, progress: &mut dyn FnMut(u64, u64)) -> Result<Summary, WorldError> {
        let (size, mut summary, mut kinds) = (self.chunk_size(), Summary::default(), BTreeSet::new());
        let measure = |(key, chunk): &(ChunkKey, ComposedChunk)| {
            let measure = |tiles: &TileChunk| {
                let bounds = tiles.bounds()?;
                Some((
                    tiles.len(),
                    CellBox::new(size.join(*key, bounds.min())?, size.join(*key, bounds.max())?),
                    kinds_in(tiles),
                ))
            };
            Vec::from_iter(Slot::ALL.into_iter().filter_map(|slot| measure(chunk.slot(slot)?)))
        };
        self.scan_chunks_blocking(CellBox::EVERYWHERE, view, progress, |_, chunks| {
            summary.chunks += chunks.len() as u64;
            for (cells, bounds, used) in parallel::map(chunks, measure).into_iter().flatten() {
                summary.cells += cells as u64;
                summary.bounds = Some(summary.bounds.map_or(bounds, |all| all.union(bounds)));
                kinds.extend(used);
            }
            for (key, chunk) in chunks {
                let cells = chunk.loose().iter().filter_map(|(pos, _)| size.join(*key, *pos));
                summary.loose += chunk.loose().len() as u64;
                summary.bounds = cells.map(CellBox::single).chain(summary.bounds).reduce(CellBox::union);
                kinds.extend(chunk.loose().iter().map(|(_, loose)| loose.tile().kind()));
            }
            Ok::<_, WorldError>(())
        })?;
        Ok(Summary {
            kinds: kinds.into_iter().map(|kind| self.kinds()[kind].name.clone()).collect(),
            ..summary
        })
    }
}
