//! Loading chunks, and freeing them again.

use super::World;
use crate::audience::Audience;
use crate::{ComposedChunk, WorldError};
use crate::{MapRef, StackKey};
use rustc_hash::FxHashSet;
use tilecraft_brush::{BrushError, Rect};
use tilecraft_codec::Bytes;
use tilecraft_grid::{CellBox, ChunkKey};
use tilecraft_store::{CellError, MemoryUse, Needs, Scratch};

impl World {
    /// Makes a blocking twin of any call: runs it, loading what it says it lacks, until it lacks nothing.
    ///
    /// ```
    /// use tilecraft::codec::file::MemoryStorage;
    /// use tilecraft::{Slot, Transaction, World, WorldError};
    ///
    /// let mut world = World::new();
    /// let sand = world.tile("sand")?;
    /// world.apply(&Transaction::new().set(Slot::Body, [1, 2, 3], sand))?;
    /// world.save_to(MemoryStorage::new())?;
    /// world.unload(|_| true);
    ///
    /// assert!(matches!(world.composed(Slot::Body, [1, 2, 3]), Err(WorldError::NotLoaded(_))));
    /// assert_eq!(world.blocking(|world| world.composed(Slot::Body, [1, 2, 3]))?, Some(sand));
    /// # Ok::<(), WorldError>(())
    /// ```
    ///
    /// # Errors
    /// The call's own, and those of [`load_blocking`](Self::load_blocking) and
    /// [`trim_blocking`](Self::trim_blocking).
    pub fn blocking<T>(
        &mut self,
        mut call: impl FnMut(&mut Self) -> Result<T, WorldError>,
    ) -> Result<T, WorldError> {
        self.trim_blocking()?;
        self.depth += 1;
        let result = loop {
            let result = self.attempt(&mut call);
            match result.as_ref().err().and_then(|error| self.load_what_lacked(error)) {
                Some(Ok(())) => {}
                Some(Err(error)) => break Err(error),
                None => break result,
            }
        };
        self.depth -= 1;
        result
    }

    /// `None` if the call failed for another cause.
    fn load_what_lacked(&mut self, error: &WorldError) -> Option<Result<(), WorldError>> {
        match error {
            WorldError::NotLoaded(needs) => Some(self.load_blocking(needs)),
            WorldError::Cells(CellError::MapNotOpen(map)) => Some(self.open_raw_map(map)),
            WorldError::Brush(BrushError::NoSuchBrush(name)) => {
                let error = self.contents().require_named(name).err()?.into();
                self.load_what_lacked(&error).or(Some(Err(error)))
            }
            _ => None,
        }
    }

    /// [`compose`](Self::compose), after loading whatever it lacks.
    ///
    /// # Errors
    /// If loading fails.
    pub fn compose_blocking(&mut self, key: ChunkKey) -> Result<ComposedChunk, WorldError> {
        self.blocking(|world| world.compose(key))
    }

    /// Reads and decodes the chunks that a call said it lacked, in parallel.
    ///
    /// # Errors
    /// For the first that cannot be read. The others are loaded all the same.
    pub fn load_blocking(&mut self, needs: &Needs) -> Result<(), WorldError> {
        Ok(self.with_store(|store| store.load_blocking(needs))?)
    }

    /// Loads the chunks of every map that touch a box, and tries damaged ones again.
    ///
    /// # Errors
    /// As for [`load_blocking`](Self::load_blocking).
    pub fn load_area_blocking(&mut self, area: CellBox) -> Result<(), WorldError> {
        self.contents().check_bounded(area)?;
        self.trim_blocking()?;
        self.load_index_blocking(area.into())?;
        self.load_blocking(&self.contents().lacking(self.contents().chunks_in(area)))
    }

    /// Takes in a chunk that the host fetched itself, through the [`Catalog`] of
    /// [`reader`](Self::reader). One that is already in memory or is not in the file is ignored, and so is
    /// any under a savegame or in a part of the index that has not been read.
    ///
    /// [`Catalog`]: tilecraft_codec::file::Catalog
    ///
    /// # Errors
    /// If the bytes are not such a chunk.
    pub fn supply(&mut self, map: &str, key: ChunkKey, bytes: Bytes) -> Result<(), WorldError> {
        Ok(self.with_store(|store| store.supply(map, key, bytes))?)
    }

    /// How many chunks are in memory, over all maps.
    pub fn loaded_chunks(&self) -> usize {
        self.store.loaded_chunks()
    }

    /// Frees the chunks that `free` says yes to. Those with unsaved edits stay, unless they are spilled.
    pub fn unload(&mut self, mut free: impl FnMut(ChunkKey) -> bool) {
        self.with_store(|store| store.unload(&mut free));
    }

    /// Frees the saved chunks, and stops watching the brushes, everywhere but in `areas`.
    pub fn unload_outside(&mut self, areas: &[CellBox]) {
        let size = self.chunk_size();
        self.unload(|key| areas.iter().all(|&area| size.clip(key, area).is_none()));
        self.keep_painted(&Vec::from_iter(areas.iter().map(|&area| area.into()).chain(self.audience.near())));
    }

    /// Drops what has been painted everywhere else, and what can be read again of the index.
    pub(crate) fn keep_painted(&mut self, areas: &[Rect]) {
        let is_kept = |columns| areas.iter().any(|area| area.intersects(columns));
        self.composer.retain(&is_kept);
        self.store.free_index(&mut |columns| !is_kept(columns));
    }

    /// What its streams want kept.
    pub(crate) fn audience(&mut self) -> &mut Audience {
        &mut self.audience
    }

    /// Limits the bytes of base chunks in memory; there is no limit by default. The chunks that were used
    /// longest ago are freed first, by each [`Stream`](crate::Stream) update and at the start of each
    /// `_blocking` call, which then loads all that it needs.
    pub fn set_memory_cap(&mut self, bytes: Option<usize>) {
        self.store.set_memory_cap(bytes);
    }

    /// What [`set_memory_cap`](Self::set_memory_cap) set.
    pub fn memory_cap(&self) -> Option<usize> {
        self.store.memory_cap()
    }

    /// Gives unsaved chunks somewhere to go under the cap. Without it they stay in memory until saved.
    pub fn set_scratch(&mut self, scratch: Scratch) {
        self.store.set_scratch(scratch);
    }

    /// What its base chunks take.
    pub fn memory_use(&self) -> MemoryUse {
        self.store.memory_use()
    }

    /// Frees chunks until the [cap](Self::set_memory_cap) holds, spilling unsaved ones. Every other
    /// `_blocking` call begins with this, so it is needed only by a program that makes none.
    ///
    /// # Errors
    /// If the scratch store cannot be written. What could not be spilled is still in memory.
    pub fn trim_blocking(&mut self) -> Result<(), WorldError> {
        // An outer call has loaded what it needs, and would only load it again.
        if self.depth > 0 {
            return Ok(());
        }
        let (size, held) = (self.chunk_size(), self.audience.held());
        let (is_held, before) =
            (|key| held.iter().any(|&area| size.clip(key, area).is_some()), self.loaded_chunks());
        let trimmed = self.with_store(|store| store.trim_blocking(&is_held));
        if self.contents().has_regions() && self.loaded_chunks() < before {
            self.trim_brushes();
        }
        Ok(trimmed?)
    }

    /// Frees the regions of objects, and what was painted, of the stacks that have no chunk in memory and are in no
    /// stream's view.
    fn trim_brushes(&mut self) {
        let (size, near) = (self.chunk_size(), self.audience.near());
        let (brushes, cells): (Vec<_>, Vec<_>) =
            self.store.resident().partition(|need| need.0 == MapRef::Brushes);
        let mut in_use = self.audience.brushes();
        in_use.extend(cells.iter().map(|need| StackKey::from(need.1)));
        let is_idle = |stack: &StackKey| {
            !in_use.contains(stack) && !near.iter().any(|area| area.intersects(Rect::of_stack(*stack, size)))
        };
        let idle = Vec::from_iter(brushes.into_iter().filter(|need| is_idle(&need.1.into())));
        let stacks =
            FxHashSet::from_iter(idle.iter().filter(|need| need.1.y == 0).map(|need| StackKey::from(need.1)));
        self.composer.retain(&|columns| !columns.stacks(size).any(|stack| stacks.contains(&stack)));
        self.with_store(|store| idle.into_iter().for_each(|need| store.unload_chunk(need)));
    }
}
