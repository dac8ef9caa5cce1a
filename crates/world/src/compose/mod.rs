//! Base cells and brushes, put together a chunk at a time.

mod brushes;
mod chunk;
mod patches;
mod scan;
mod sweep;

pub use chunk::ComposedChunk;
pub use scan::View;

pub(crate) use patches::Patches;

use crate::{TileChunk, World, WorldError, parallel};
use tilecraft_brush::{Base, Overlay, Rect};
use tilecraft_grid::{CellBox, CellPos, ChunkKey, Slot, StackKey, Tile};

/// In a part of a brush that covers more patches than this, such as a forest over the whole world,
/// only the places that have base cells are searched for its tiles.
const MOST_PATCHES_SEARCHED: u128 = 1 << 16;

/// The base cells that are in memory, as brushes read them.
pub(crate) struct Loaded<'a>(pub(crate) &'a World);

impl Base for Loaded<'_> {
    fn stack(&self, stack: StackKey) -> Vec<i32> {
        self.0.slot(Slot::Body).ledger.stack(stack).collect()
    }

    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&TileChunk> {
        self.0.slot(slot).map.chunk(key).map(|chunk| &**chunk)
    }
}

/// A chunk in every slot, and the state of its blocks, as layers and keys.
fn in_slots(key: ChunkKey) -> impl Iterator<Item = (usize, ChunkKey)> {
    (0..2 * Slot::COUNT).map(move |layer| (layer, key))
}

impl World {
    /// One chunk as it is seen. What the brushes do around it is kept, so that its neighbours are
    /// cheap, and so that [`changed_chunks`](Self::changed_chunks) can tell when it changes.
    ///
    /// # Errors
    /// If it, or a chunk within the reach of a brush over it, is not loaded or is damaged.
    pub fn compose(&mut self, key: ChunkKey) -> Result<ComposedChunk, WorldError> {
        let patch = self.patches.key_of(key);
        self.refresh(&[patch])?;
        self.compose_with(key, self.patches.overlay(patch))
    }

    /// [`compose`](Self::compose), after loading whatever it lacks.
    ///
    /// # Errors
    /// If loading fails.
    pub fn compose_blocking(&mut self, key: ChunkKey) -> Result<ComposedChunk, WorldError> {
        self.blocking(|world| world.compose(key))
    }

    /// One tile as it is seen. To read many, [`compose`](Self::compose) their chunk.
    ///
    /// # Errors
    /// As for [`compose`](Self::compose).
    pub fn composed(&mut self, slot: Slot, pos: impl Into<CellPos>) -> Result<Option<Tile>, WorldError> {
        let (key, local) = self.chunk_size().split(pos.into());
        Ok(self.compose(key)?.tile(slot, local))
    }

    /// The chunks that need composing again since this was last asked, sorted: those whose base was
    /// written to, and exactly those in which brushes now do something else. Only places where
    /// something has been composed are watched.
    ///
    /// # Errors
    /// If a chunk that the brushes must read is not loaded or is damaged. Nothing is forgotten then.
    pub fn changed_chunks(&mut self) -> Result<Vec<ChunkKey>, WorldError> {
        self.refresh(&Vec::from_iter(self.patches.stale().iter().copied()))?;
        Ok(self.patches.take_changed())
    }

    /// Frees the saved chunks, and stops watching the brushes, everywhere but in `areas`.
    pub fn unload_outside(&mut self, areas: &[CellBox]) {
        let size = self.chunk_size();
        self.unload(|key| areas.iter().all(|&area| size.clip(key, area).is_none()));
        // A stream needs them to learn of changes, and frees them itself.
        if !self.patches.is_watched() {
            self.patches.retain(|columns| areas.iter().any(|&area| columns.intersects(area.into())));
        }
    }

    fn compose_with(&self, key: ChunkKey, overlay: Option<&Overlay>) -> Result<ComposedChunk, WorldError> {
        self.require(in_slots(key))?;
        let base = self.base_chunk(key);
        Ok(overlay.map_or_else(|| base.clone(), |overlay| base.painted(key, overlay)))
    }

    /// What is in memory of one chunk's base tiles.
    pub(crate) fn base_chunk(&self, key: ChunkKey) -> ComposedChunk {
        ComposedChunk {
            slots: Slot::ALL.map(|slot| self.slot(slot).map.chunk(key).cloned()),
            micro: Slot::ALL.map(|slot| self.micro(slot).map.chunk(key).cloned()),
        }
    }

    /// The base chunks that brushes read to paint `columns`.
    pub(crate) fn read_by_brushes(&self, columns: Rect) -> Vec<(usize, ChunkKey)> {
        let slots = || self.layers[..Slot::COUNT].iter().map(|layer| layer.ledger()).enumerate();
        if slots().all(|(_, ledger)| ledger.lacks_nothing()) {
            return Vec::new();
        }
        let in_stack = |stack| {
            slots().flat_map(move |(slot, ledger)| ledger.stack(stack).map(move |y| (slot, stack.at(y))))
        };
        self.brushes.needs(columns).into_iter().flat_map(in_stack).collect()
    }

    /// Runs the brushes over each of `areas`, in parallel.
    pub(crate) fn evaluate(&self, areas: &[Rect]) -> Result<Vec<Overlay>, WorldError> {
        let _span = tracing::debug_span!("evaluate", areas = areas.len()).entered();
        self.require(parallel::map(areas, |&columns| self.read_by_brushes(columns)).concat())?;
        Ok(parallel::map(areas, |&columns| self.brushes.overlay(columns, &Loaded(self))))
    }

    /// Brings patches up to date, all or none.
    fn refresh(&mut self, patches: &[StackKey]) -> Result<(), WorldError> {
        let (keys, areas): (Vec<_>, Vec<_>) =
            patches.iter().filter_map(|&key| Some((key, self.patches.work_for(key)?))).unzip();
        for (key, overlay) in keys.into_iter().zip(self.evaluate(&areas)?) {
            let ticket = self.patches.begin(key);
            self.patches.finish(key, ticket, self.edits, overlay);
        }
        Ok(())
    }

    /// The base chunks of every slot that touch `area`. One may come more than once.
    fn base_keys_in(&self, area: CellBox) -> impl Iterator<Item = ChunkKey> {
        Slot::ALL.into_iter().flat_map(move |slot| self.slot(slot).ledger.keys_in(self.chunk_size(), area))
    }

    /// The patches in which brushes may paint inside `area`, each once, by z and then x.
    pub(crate) fn painted_patches(&self, area: CellBox) -> Vec<StackKey> {
        let mut patches = Vec::new();
        for &rect in self.brushes.covered(area.into()).rects() {
            if self.patches.count_in(rect) <= MOST_PATCHES_SEARCHED {
                patches.extend(rect.stacks(self.patches.size));
            } else {
                patches.extend(
                    rect.cells()
                        .into_iter()
                        .flat_map(|cells| self.base_keys_in(cells))
                        .map(|key| self.patches.key_of(key)),
                );
            }
        }
        sort_patches(&mut patches);
        patches
    }
}

fn sort_patches(patches: &mut Vec<StackKey>) {
    patches.sort_unstable_by_key(|patch| (patch.z, patch.x));
    patches.dedup();
}
