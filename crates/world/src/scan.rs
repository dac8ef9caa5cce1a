//! Going through a whole world, or a box of it, with only a slab of it in memory at a time.

use crate::ComposedChunk;
use crate::chunk::BaseChunk;
use crate::compose::in_slots;
use crate::sweep::Sweep;
use crate::{World, WorldError};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tilecraft_brush::{Overlay, Rect};
use tilecraft_grid::{CellBox, CellPos, Chunk, ChunkKey, Loose, Slot, StackKey, Tile};
use tilecraft_store::MapRef;
use tilecraft_store::parallel;

/// Which tiles of a world to look at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// As they are seen, with brushes and pins.
    #[default]
    Composed,
    /// Only the stored cells.
    Base,
}

/// One thing that a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Occupant {
    /// The tile in a slot.
    Tile(Slot, Tile),
    /// A loose instance.
    Loose(Loose),
}

/// Takes some of what a scan finds, and says whether to go on. It is not generic, so a scan is compiled once.
type Visit<'a, T> = dyn FnMut(&World, &[T]) -> bool + 'a;

impl World {
    /// Hands `visit` every chunk that touches `area` and has a tile, in slabs of rising z, each sorted
    /// by key. `progress` hears how many slabs are done, and of how many. What this loads, it frees again.
    ///
    /// # Errors
    /// If a chunk cannot be loaded, a brush covers more than about a billion columns of `area`, or `visit` fails.
    pub fn scan_chunks_blocking<E: From<WorldError>>(
        &mut self,
        area: CellBox,
        view: View,
        mut progress: impl FnMut(u64, u64),
        mut visit: impl FnMut(&Self, &[(ChunkKey, ComposedChunk)]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut outcome = Ok(());
        self.scan_chunks(area, view, &mut progress, &mut |world, chunks| {
            outcome = visit(world, chunks);
            outcome.is_ok()
        })?;
        outcome
    }

    fn scan_chunks(
        &mut self,
        area: CellBox,
        view: View,
        progress: &mut dyn FnMut(u64, u64),
        visit: &mut Visit<'_, (ChunkKey, ComposedChunk)>,
    ) -> Result<(), WorldError> {
        self.contents().check_bounded(area)?;
        self.load_outline_blocking(area.into())?;
        let size = self.chunk_size();
        let mut slabs: BTreeMap<i32, (Vec<ChunkKey>, Vec<StackKey>)> = BTreeMap::new();
        for key in MapRef::with_tiles().flat_map(|map| self.contents().map_index(map).keys_in(area)) {
            slabs.entry(self.scene().canvas.grid.key_of(key).z).or_default().0.push(key);
        }
        for patch in
            if view == View::Composed { self.scene().cover(area.into()).whole()? } else { Vec::new() }
        {
            slabs.entry(patch.z).or_default().1.push(patch);
        }
        let sweep = Sweep::begin(self);
        let total = slabs.len() as u64;
        for (done, (z, (mut keys, patches))) in (1..).zip(slabs) {
            let columns: Vec<_> = patches
                .iter()
                .map(|&patch| Rect::of_stack(patch, self.scene().canvas.grid.size).intersection(area.into()))
                .collect();
            let overlays: FxHashMap<_, _> =
                patches.into_iter().zip(self.blocking(|world| world.scene().evaluate(&columns))?).collect();
            keys.extend(
                overlays
                    .values()
                    .flat_map(|overlay| overlay.chunks())
                    .filter(|&key| size.clip(key, area).is_some()),
            );
            keys.sort_unstable();
            keys.dedup();
            self.load_blocking(&self.contents().lacking(keys.iter().flat_map(|&key| in_slots(key))))?;
            let mut chunks = self.composed_by(&keys, &overlays);
            chunks.retain(|(_, chunk)| !chunk.is_empty());
            if !visit(self, &chunks) {
                return Ok(());
            }
            progress(done, total);
            sweep.passed(self, z);
        }
        sweep.end(self);
        Ok(())
    }

    /// Chunks that are in memory, as they are seen under the overlays of their patches. Nothing is kept.
    fn composed_by(
        &self,
        keys: &[ChunkKey],
        overlays: &FxHashMap<StackKey, Overlay>,
    ) -> Vec<(ChunkKey, ComposedChunk)> {
        parallel::map(keys, |&key| {
            let (base, overlay) =
                (BaseChunk::new(self.contents(), key), overlays.get(&self.scene().canvas.grid.key_of(key)));
            (key, overlay.map(|overlay| base.painted(key, overlay)).unwrap_or_else(|| base.unpainted()))
        })
    }

    /// Hands `visit` the tile in every slot in `area`, sorted by z, y, x and slot. `progress` hears how many parts
    /// are done, and of how many.
    ///
    /// # Errors
    /// As for [`scan_chunks_blocking`](Self::scan_chunks_blocking).
    pub fn scan_tiles_blocking<E: From<WorldError>>(
        &mut self,
        area: CellBox,
        view: View,
        progress: impl FnMut(u64, u64),
        mut visit: impl FnMut(&Self, CellPos, Slot, Tile) -> Result<(), E>,
    ) -> Result<(), E> {
        self.scan_occupants_blocking(area, view, progress, |world, pos, occupant| match occupant {
            Occupant::Tile(slot, tile) => visit(world, pos, slot, tile),
            Occupant::Loose(_) => Ok(()),
        })
    }

    /// Like [`scan_tiles_blocking`](Self::scan_tiles_blocking), with each cell's loose instances after its tiles.
    ///
    /// # Errors
    /// As for [`scan_chunks_blocking`](Self::scan_chunks_blocking).
    pub fn scan_occupants_blocking<E: From<WorldError>>(
        &mut self,
        area: CellBox,
        view: View,
        mut progress: impl FnMut(u64, u64),
        mut visit: impl FnMut(&Self, CellPos, Occupant) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut outcome = Ok(());
        self.scan_tiles(area, view, &mut progress, &mut |world, tiles| {
            outcome = tiles.iter().try_for_each(|&(pos, occupant)| visit(world, pos, occupant));
            outcome.is_ok()
        })?;
        outcome
    }

    fn scan_tiles(
        &mut self,
        area: CellBox,
        view: View,
        progress: &mut dyn FnMut(u64, u64),
        visit: &mut Visit<'_, (CellPos, Occupant)>,
    ) -> Result<(), WorldError> {
        let (size, mut plane) = (self.chunk_size(), Vec::new());
        self.scan_chunks(area, view, progress, &mut |world, chunks| {
            // Chunks of one key z and y make a row along x. A plane of such a row is small enough to sort.
            for slab in chunks.chunk_by(|a, b| a.0.z == b.0.z) {
                let Some(depth) = size.chunk_box(slab[0].0).and_then(|cells| cells.intersection(area)) else {
                    continue;
                };
                for (z, row) in (depth.min().z..=depth.max().z)
                    .flat_map(|z| slab.chunk_by(|a, b| a.0.y == b.0.y).map(move |row| (z, row)))
                {
                    let cut = CellBox::new(CellPos { z, ..area.min() }, CellPos { z, ..area.max() });
                    for ((key, chunk), slot) in
                        row.iter().flat_map(|chunk| Slot::ALL.map(|slot| (chunk, slot)))
                    {
                        let (Some(tiles), Some(part)) = (chunk.slot(slot), size.clip(*key, cut)) else {
                            continue;
                        };
                        tiles.for_each_span(part, |span, &tile| {
                            plane.extend(span.iter().filter_map(|local| {
                                Some((size.join(*key, local)?, Occupant::Tile(slot, tile)))
                            }));
                        });
                    }
                    for (key, chunk) in row {
                        let cells =
                            chunk.loose().iter().filter_map(|&(pos, own)| Some((size.join(*key, pos)?, own)));
                        plane.extend(
                            cells
                                .filter(|own| cut.contains(own.0))
                                .map(|(pos, own)| (pos, Occupant::Loose(own))),
                        );
                    }
                    plane.sort_unstable_by(|(a, own), (b, other)| {
                        (a.y, a.x).cmp(&(b.y, b.x)).then_with(|| own.cmp(other))
                    });
                    if !visit(world, &plane) {
                        return false;
                    }
                    plane.clear();
                }
            }
            true
        })
    }
}
