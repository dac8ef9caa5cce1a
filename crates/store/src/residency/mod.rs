//! Which chunks are in memory: loading them, and freeing them again.

mod jobs;
mod ledger;
mod lookup;
mod memory;
mod origins;
mod regions;
mod scratch;
mod sources;

pub use jobs::{Load, Loaded, Spill, Spilt};
pub use memory::MemoryUse;
pub use origins::Remote;
pub use scratch::Scratch;

pub(crate) use ledger::Ledger;
pub(crate) use lookup::RegionIndex;
pub(crate) use memory::Memory;
pub(crate) use origins::{CellValue, Found, Origin, Stored, Wanted};
pub(crate) use regions::{Present, Regions, with_regions};
pub(crate) use scratch::Spilled;
pub(crate) use sources::{Hold, RegionSource, StoredRegions};

use crate::maps::Arrival;
use crate::{ApplyError, CellError, MapRef, Need, Needs, Store};
use tilecraft_codec::Bytes;
use tilecraft_grid::ChunkKey;

impl Store {
    /// How many chunks are in memory, over all maps.
    pub fn loaded_chunks(&self) -> usize {
        self.ledgers.values().map(|ledger| ledger.resident().len()).sum()
    }

    /// The chunks in memory, with the generated ones that proved empty and those of [`MapRef::Brushes`].
    pub fn resident(&self) -> impl Iterator<Item = Need> {
        let ledgers = self.ledgers.iter().chain([(MapRef::Brushes, &self.ledgers[MapRef::Brushes])]);
        ledgers.flat_map(|(map, ledger)| ledger.resident().keys().map(move |key| (map, *key)))
    }

    /// Reads and decodes the chunks that a call said it lacked, in parallel.
    ///
    /// # Errors
    /// For the first that cannot be read. The others are loaded all the same.
    pub fn load_blocking(&mut self, needs: &Needs) -> Result<(), CellError> {
        let needs = needs.as_slice();
        for group in needs.chunk_by(|a, b| a.0 == b.0) {
            self.contents.maps.has(group[0].0).then_some(()).ok_or(CellError::ForeignMap)?;
            let loaded =
                self.begin_load(group[0].0, &Vec::from_iter(group.iter().map(|need| need.1))).run(true);
            self.finish_load(loaded);
        }
        let failure = needs.iter().find_map(|&(map, key)| self.contents.map_index(map).failure(key));
        failure.cloned().map_or(Ok(()), Err)?;
        // Those that a remote origin has only been asked for are still lacking.
        self.contents.require(needs.iter().copied())
    }

    /// Runs `call`, loading what it says it lacks, until it lacks nothing.
    pub(crate) fn blocking<T, E: Into<ApplyError>>(
        &mut self,
        mut call: impl FnMut(&mut Self) -> Result<T, E>,
    ) -> Result<T, ApplyError> {
        loop {
            match call(self).map_err(Into::into) {
                Err(ApplyError::Cells(CellError::NotLoaded(needs))) => self.load_blocking(&needs)?,
                Err(ApplyError::Cells(CellError::MapNotOpen(map))) => drop(self.open_raw_map(&map)?),
                result => return result,
            }
        }
    }

    /// Takes in a chunk of its file that the host fetched itself. One that is already in memory or is not in the
    /// file is ignored, and so is any under a savegame or in a part of the index that has not been read.
    ///
    /// # Errors
    /// If the bytes are not such a chunk.
    pub fn supply(&mut self, map: &str, key: ChunkKey, bytes: Bytes) -> Result<(), CellError> {
        let waits = |&map: &_| {
            let index = self.contents.map_index(map);
            index.lacks(key) && !index.is_unread(key) && !self.ledgers[map].spilled.contains_key(&key)
        };
        let (Some(map), Origin::File(file)) =
            (self.contents.maps.find(map).filter(waits), self.storage.origin())
        else {
            return Ok(());
        };
        let chunk = self.contents.maps.any(map).decode(&file, key, bytes);
        self.take_in((map, key), chunk);
        self.contents.require([(map, key)])
    }

    /// Takes in what was loaded, or notes the failure.
    pub(crate) fn take_in(&mut self, need @ (map, key): Need, chunk: Arrival) {
        self.ledgers[map].loading.remove(&key);
        let layer = self.contents_mut().maps.any_mut(map);
        match chunk.and_then(|chunk| layer.insert(key, chunk)) {
            Ok(true) => self.note_arrived(need, self.memory.round),
            Ok(false) => {}
            Err(error) => drop(layer.index_mut().failed.put(key, Some(error.into()))),
        }
    }

    /// Notes that what memory now has of a chunk, which may be nothing, is all there is.
    pub(crate) fn note_arrived(&mut self, (map, key): Need, round: u64) {
        let layer = self.contents_mut().maps.any_mut(map);
        let (bytes, index) = (layer.bytes_of(key), layer.index_mut());
        let bytes = bytes.or(index.is_generated(key).then_some(0));
        if !index.is_generated(key) {
            index.list(key, bytes.is_some());
        }
        index.failed.put(key, None);
        index.set_resident(key, bytes.is_some());
        self.ledgers[map].loading.remove(&key);
        self.ledgers[map].set_resident(key, bytes, round);
    }

    /// Notes that the latest edit has changed a chunk.
    pub(crate) fn note_edited(&mut self, need @ (map, key): Need) {
        self.note_arrived(need, self.last_used(need).unwrap_or(0));
        self.contents_mut().maps.any_mut(map).index_mut().note_edited(key);
        self.ledgers[map].unsaved.insert(key, self.edits);
        self.ledgers[map].spilled.remove(&key);
    }

    /// Frees the chunks that `free` says yes to. Those with unsaved edits stay, unless they are spilled.
    pub fn unload(&mut self, free: &mut dyn FnMut(ChunkKey) -> bool) {
        Vec::from_iter(self.resident().filter(|need| free(need.1)))
            .into_iter()
            .for_each(|need| self.unload_chunk(need));
        let size = self.contents.chunk_size();
        self.free_index(&mut |columns| free(columns.min().stack(size).at(0)));
    }

    /// Frees a chunk, unless [only memory has it](Self::is_only_in_memory).
    pub fn unload_chunk(&mut self, need: Need) {
        if self.last_used(need).is_some() && !self.is_only_in_memory(need) {
            self.drop_chunk(need);
        }
    }

    /// Takes a chunk out of memory, whatever it holds.
    pub(crate) fn drop_chunk(&mut self, need @ (map, key): Need) {
        if map == MapRef::Brushes && self.last_used(need).is_some() {
            self.release_regions(key);
        }
        let layer = self.contents_mut().maps.any_mut(map);
        layer.remove(key);
        layer.index_mut().set_resident(key, false);
        self.ledgers[map].set_resident(key, None, 0);
        self.tell(|news| news.freed.push(need));
    }

    /// Whether a chunk has edits that are neither saved nor spilled.
    pub fn is_only_in_memory(&self, (map, key): Need) -> bool {
        self.ledgers[map].is_only_in_memory(key)
    }

    /// Forgets that the chunks which `forget` says yes to have failed to load, and returns their keys.
    pub fn forget_failures(&mut self, forget: &dyn Fn(ChunkKey) -> bool) -> Vec<ChunkKey> {
        let mut all = Vec::new();
        for map in self.contents.maps().chain([MapRef::Brushes]) {
            let failed = self.contents.map_index(map).failed.iter().map(|(key, _)| key);
            for key in Vec::from_iter(failed.filter(|key| forget(*key))) {
                self.contents_mut().maps.any_mut(map).index_mut().failed.put(key, None);
                all.push(key);
            }
        }
        all
    }
}
