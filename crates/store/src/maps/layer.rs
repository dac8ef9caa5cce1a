//! One map of a world: its chunks in memory, and the index of all.

use super::id::stamp_of;
use super::{MapIndex, WorldChunk};
use crate::edit::RawLayer;
use crate::layout::damaged;
use crate::residency::{Origin, Spilled, Stored, Wanted};
use crate::storage::{Snapshot, Unsaved};
use crate::{Atlas, CellError};
use std::any::Any;
use std::sync::Arc;
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_grid::{CellBox, CellPos, Chunk, ChunkKey, LocalBox, Map, PackedChunk, SharedChunk};

type Cells<C> = Map<<C as Chunk>::Value, C>;

/// A clone shares all its memory.
#[derive(Clone)]
pub(crate) struct Layer<C> {
    pub(crate) chunks: Atlas<ChunkKey, SharedChunk<C>>,
    pub(crate) index: MapIndex,
    /// That of its [`MapId`](super::MapId).
    pub(super) stamp: u64,
}

impl<C: WorldChunk> Layer<C> {
    pub(crate) fn new(index: MapIndex) -> Self {
        Self { chunks: Atlas::default(), stamp: stamp_of(index.name()), index }
    }

    /// What memory has in a cell.
    pub(crate) fn get(&self, pos: CellPos) -> Option<&C::Value> {
        let (key, local) = self.index.chunk_size().split(pos);
        self.chunks.get(key)?.get(local)
    }

    /// The chunks in memory that touch `area`, each with its part of that.
    pub(crate) fn chunks_in(
        &self,
        area: CellBox,
    ) -> impl Iterator<Item = (ChunkKey, &SharedChunk<C>, LocalBox)> {
        let size = self.index.chunk_size();
        self.index
            .keys_in(area)
            .filter_map(move |key| Some((key, self.chunks.get(key)?, size.clip(key, area)?)))
    }

    /// Some of the chunks in memory, as a map that shares them.
    #[inline(never)]
    pub(crate) fn to_map(&self, keys: &mut dyn Iterator<Item = ChunkKey>) -> Map<C::Value, C> {
        let mut map = Map::new(self.index.chunk_size());
        for (key, chunk) in keys.filter_map(|key| Some((key, self.chunks.get(key)?))) {
            map.insert_chunk(key, chunk.clone()).expect("it fits this map");
        }
        map.forget_changes(map.revision());
        map
    }

    /// Runs an edit, which reads no other chunks than `keys`, and returns the keys of those that it changed,
    /// sorted. The index is left to the caller.
    pub(crate) fn edit(&mut self, keys: &[ChunkKey], edit: &mut dyn FnMut(&mut Cells<C>)) -> Vec<ChunkKey> {
        let mut map = self.to_map(&mut keys.iter().copied());
        // A chunk that only the edit holds is written in place.
        keys.iter().for_each(|&key| drop(self.chunks.put(key, None)));
        let before = map.revision();
        edit(&mut map);
        map.chunks().for_each(|(key, chunk)| drop(self.chunks.put(key, Some(chunk.clone()))));
        map.changed_since(before)
    }

    fn read(
        origin: &Origin,
        wanted: Wanted<'_>,
        spilled: &[(ChunkKey, Spilled)],
    ) -> Vec<(ChunkKey, Arrival)> {
        let stored = wanted.keys.iter().copied().zip(origin.read::<C::Value>(wanted));
        let spilled = spilled.iter().map(|(key, spilled)| {
            (*key, spilled.decode(wanted.map, wanted.size, *key).map(Some).map_err(CellError::from))
        });
        let arrival = |packed: Option<PackedChunk<C::Value>>| -> Box<dyn Any + Send> {
            Box::new(
                packed
                    .filter(|packed| !packed.is_empty())
                    .map(|packed| SharedChunk::new(C::from_packed(packed))),
            )
        };
        stored.chain(spilled).map(|(key, found)| (key, found.map(arrival))).collect()
    }
}

/// A loaded `Option<SharedChunk<C>>`.
pub(crate) type Arrival = Result<Box<dyn Any + Send>, CellError>;

/// Reads stored chunks, and then spilled ones, as one chunk kind.
pub(crate) type ReadChunks = fn(&Origin, Wanted<'_>, &[(ChunkKey, Spilled)]) -> Vec<(ChunkKey, Arrival)>;

/// A [`Layer`] of any chunk kind.
pub(crate) trait AnyLayer: RawLayer + Any + Send + Sync {
    fn index(&self) -> &MapIndex;
    fn index_mut(&mut self) -> &mut MapIndex;
    fn boxed_clone(&self) -> Box<dyn AnyLayer>;
    /// What a chunk takes, if it is in memory.
    fn bytes_of(&self, key: ChunkKey) -> Option<usize>;
    fn reader(&self) -> ReadChunks;
    /// Decodes a chunk of the world's own file.
    fn decode(&self, file: &Stored, key: ChunkKey, bytes: Bytes) -> Arrival;
    /// Takes in what was loaded, unless that was done before the map was given its type.
    fn insert(&mut self, key: ChunkKey, chunk: Box<dyn Any + Send>) -> Result<bool, CellError>;
    fn remove(&mut self, key: ChunkKey);
    /// Forgets every chunk, for a new index.
    fn reset(&mut self, index: MapIndex);
    /// A chunk that is not lacking, or is `spilled`, as it is now.
    fn snapshot(&self, key: ChunkKey, spilled: Option<&Spilled>) -> Arc<dyn Unsaved>;
}

impl<C: WorldChunk> AnyLayer for Layer<C> {
    fn index(&self) -> &MapIndex {
        &self.index
    }

    fn index_mut(&mut self) -> &mut MapIndex {
        &mut self.index
    }

    #[inline(never)]
    fn boxed_clone(&self) -> Box<dyn AnyLayer> {
        Box::new(self.clone())
    }

    #[inline(never)]
    fn bytes_of(&self, key: ChunkKey) -> Option<usize> {
        self.chunks.get(key).map(|chunk| size_of::<C>() + chunk.heap_bytes())
    }

    #[inline(never)]
    fn reader(&self) -> ReadChunks {
        Self::read
    }

    #[inline(never)]
    fn decode(&self, file: &Stored, key: ChunkKey, bytes: Bytes) -> Arrival {
        let packed = file.decode::<C::Value>(self.index.name(), self.index.chunk_size(), key, bytes)?;
        Ok(Box::new(packed.map(|packed| SharedChunk::new(C::from_packed(packed)))))
    }

    #[inline(never)]
    fn insert(&mut self, key: ChunkKey, chunk: Box<dyn Any + Send>) -> Result<bool, CellError> {
        let Ok(chunk) = chunk.downcast::<Option<SharedChunk<C>>>() else { return Ok(false) };
        let mut fitting = Map::new(self.index.chunk_size());
        chunk
            .map(|chunk| fitting.insert_chunk(key, chunk))
            .transpose()
            .map_err(|error| damaged(self.index.name(), key, ReadError::invalid(0, error.to_string())))?;
        self.chunks.put(key, fitting.remove_chunk(key));
        Ok(true)
    }

    #[inline(never)]
    fn remove(&mut self, key: ChunkKey) {
        self.chunks.put(key, None);
    }

    #[inline(never)]
    fn reset(&mut self, index: MapIndex) {
        *self = Self::new(index);
    }

    #[inline(never)]
    fn snapshot(&self, key: ChunkKey, spilled: Option<&Spilled>) -> Arc<dyn Unsaved> {
        Arc::new(Snapshot::of(self, key, spilled))
    }
}
