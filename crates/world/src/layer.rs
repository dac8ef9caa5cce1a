//! One map of a world: its chunks in memory, and the ledger of the others.

pub(crate) use crate::residency::Ledger;

use crate::WorldError;
use crate::edit::encode_chunk;
use crate::residency::{Origins, Scratch, Spilled, Wanted, damaged};
use crate::storage::{Level, Numbering, savegame};
use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use tilecraft_codec::chunk::Mode;
use tilecraft_codec::file::FileError;
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_grid::{
    Chunk, ChunkKey, ChunkSize, KindId, KindTable, Map, PackedChunk, SharedChunk, Slot, Tile,
};

/// A chunk kind that a world can hold: any whose values can be saved.
pub trait WorldChunk: Chunk<Value: tilecraft_codec::Value> {}

impl<C: Chunk<Value: tilecraft_codec::Value>> WorldChunk for C {}

/// The chunk kind of the slots.
pub type TileChunk = PackedChunk<Tile>;

/// Names one map of a [`World`](crate::World). A [`Slot`] converts to the id of its map.
pub struct MapId<C> {
    pub(crate) index: usize,
    kind: PhantomData<fn() -> C>,
}

impl<C> MapId<C> {
    pub(crate) fn new(index: usize) -> Self {
        Self { index, kind: PhantomData }
    }
}

impl From<Slot> for MapId<TileChunk> {
    fn from(slot: Slot) -> Self {
        Self::new(slot.index())
    }
}

impl<C> Clone for MapId<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for MapId<C> {}

impl<C> fmt::Debug for MapId<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MapId").field(&self.index).finish()
    }
}

pub(crate) struct Layer<C: Chunk> {
    /// The chunks in memory.
    pub(crate) map: Map<C::Value, C>,
    pub(crate) ledger: Ledger,
}

/// The tiles of a chunk, if that is what it holds. Their kind ids must be translated in the file.
pub(crate) fn as_tiles<T: 'static>(chunk: &mut PackedChunk<T>) -> Option<&mut TileChunk> {
    (chunk as &mut dyn Any).downcast_mut()
}

/// The kinds in a chunk; none unless it holds tiles.
pub(crate) fn kinds_in<C: Chunk>(chunk: &C) -> Vec<KindId> {
    if std::any::TypeId::of::<C::Value>() != std::any::TypeId::of::<Tile>() {
        return Vec::new();
    }
    let packed = chunk.to_packed();
    let mut kinds: Vec<_> = packed
        .values()
        .filter_map(|value| (value as &dyn Any).downcast_ref())
        .map(|tile: &Tile| tile.kind())
        .collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

pub(crate) fn check_kind(kinds: &KindTable, kind: KindId) -> Result<(), WorldError> {
    kinds.get(kind).map(drop).ok_or(WorldError::ForeignKind(kind))
}

impl<C: WorldChunk> Layer<C> {
    pub(crate) fn new(size: ChunkSize, ledger: Ledger) -> Self {
        Self { map: Map::new(size), ledger }
    }

    /// Runs an edit, whose chunks are all in memory, and returns the keys of those that it changed.
    pub(crate) fn edit(&mut self, number: u64, edit: impl FnOnce(&mut Map<C::Value, C>)) -> Vec<ChunkKey> {
        let before = self.map.revision();
        edit(&mut self.map);
        let changed = self.map.changed_since(before);
        self.map.forget_changes(self.map.revision());
        for &key in &changed {
            self.ledger.edited(key, self.bytes_of(key), number);
        }
        changed
    }

    fn bytes_of(&self, key: ChunkKey) -> Option<usize> {
        self.map.chunk(key).map(|chunk| size_of::<C>() + chunk.heap_bytes())
    }

    fn read(
        origins: &Origins,
        wanted: Wanted<'_>,
        spilled: &[(ChunkKey, Spilled)],
    ) -> Vec<(ChunkKey, Arrival)> {
        let stored = wanted.keys.iter().copied().zip(origins.read::<C::Value>(wanted));
        let spilled = spilled.iter().map(|(key, spilled)| {
            (*key, spilled.decode(wanted.map, wanted.size, *key).map(Some).map_err(WorldError::from))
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
pub(crate) type Arrival = Result<Box<dyn Any + Send>, WorldError>;

/// Reads stored chunks, and then spilled ones, as one chunk kind.
pub(crate) type ReadChunks = fn(&Origins, Wanted<'_>, &[(ChunkKey, Spilled)]) -> Vec<(ChunkKey, Arrival)>;

/// A [`Layer`] of any chunk kind.
pub(crate) trait AnyLayer: crate::edit::RawLayer + Any + Send + Sync {
    fn ledger(&self) -> &Ledger;
    fn ledger_mut(&mut self) -> &mut Ledger;
    /// The chunks in memory, with the generated ones that proved empty.
    fn loaded(&self) -> Vec<ChunkKey> {
        self.ledger().resident().keys().copied().collect()
    }
    fn reader(&self) -> ReadChunks;
    /// Takes in what [`reader`](Self::reader) gave, or notes the failure.
    fn take_in(&mut self, key: ChunkKey, chunk: Arrival, round: u64);
    /// Decodes a chunk of the world's own file.
    fn decode(&self, file: &crate::residency::Stored, key: ChunkKey, bytes: Bytes) -> Arrival;
    /// Frees a chunk, unless memory is the only place that has it.
    fn unload(&mut self, key: ChunkKey);
    /// Forgets every chunk, for a new ledger.
    fn reset(&mut self, ledger: Ledger);
    /// A chunk that is not lacking, or is spilled, as it is now.
    fn snapshot(&self, key: ChunkKey) -> Arc<dyn Unsaved>;
}

impl<C: WorldChunk> AnyLayer for Layer<C> {
    fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn reader(&self) -> ReadChunks {
        Self::read
    }

    fn take_in(&mut self, key: ChunkKey, chunk: Arrival, round: u64) {
        self.ledger.stop_loading(key);
        let inserted = match chunk.map(|chunk| chunk.downcast::<Option<SharedChunk<C>>>()) {
            // The map has been given its type since, and the chunk must be loaded as that.
            Ok(Err(_)) => return,
            Ok(Ok(chunk)) => {
                chunk.map(|chunk| self.map.insert_chunk(key, chunk)).transpose().map_err(|error| {
                    damaged(&self.ledger.name, key, ReadError::invalid(0, error.to_string())).into()
                })
            }
            Err(error) => Err(error),
        };
        self.map.forget_changes(self.map.revision());
        match inserted {
            Ok(_) => self.ledger.arrived(key, self.bytes_of(key), round),
            Err(error) => drop(self.ledger.failed.insert(key, error)),
        }
    }

    fn decode(&self, file: &crate::residency::Stored, key: ChunkKey, bytes: Bytes) -> Arrival {
        let packed = file.decode::<C::Value>(&self.ledger.name, self.map.chunk_size(), key, bytes)?;
        Ok(Box::new(packed.map(|packed| SharedChunk::new(C::from_packed(packed)))))
    }

    fn unload(&mut self, key: ChunkKey) {
        if self.ledger.release(key) {
            self.map.remove_chunk(key);
            self.map.forget_changes(self.map.revision());
        }
    }

    fn reset(&mut self, ledger: Ledger) {
        *self = Self::new(self.map.chunk_size(), ledger);
    }

    fn snapshot(&self, key: ChunkKey) -> Arc<dyn Unsaved> {
        let cells = match (self.map.chunk(key), self.ledger.spilled.get(&key)) {
            (Some(chunk), _) => Cells::InMemory(chunk.clone()),
            (None, Some(spilled)) if !spilled.is_empty() => Cells::Spilled(spilled.clone()),
            (None, _) => Cells::Empty,
        };
        Arc::new(Snapshot { map: self.ledger.name.as_str().into(), size: self.map.chunk_size(), key, cells })
    }
}

/// A chunk of any kind on its way out of the world.
pub(crate) trait Unsaved: Send + Sync {
    fn is_empty(&self) -> bool;
    fn is_spilled(&self) -> bool;
    fn kinds(&self) -> Vec<KindId>;
    fn encode(&self, numbering: &Numbering, mode: Mode) -> Result<Bytes, FileError>;
    fn spill(&self, scratch: &Scratch) -> Result<Spilled, FileError>;
    /// The cells that were filled, and those that were emptied, to get here from the level.
    fn difference(&self, level: &Level) -> Result<[Arc<dyn Unsaved>; 2], WorldError>;
}

struct Snapshot<C> {
    map: Arc<str>,
    size: ChunkSize,
    key: ChunkKey,
    cells: Cells<C>,
}

enum Cells<C> {
    Empty,
    InMemory(SharedChunk<C>),
    Spilled(Spilled),
}

impl<C: WorldChunk> Snapshot<C> {
    fn packed(&self) -> Result<Cow<'_, PackedChunk<C::Value>>, FileError> {
        Ok(match &self.cells {
            Cells::Empty => Cow::Owned(PackedChunk::new(self.size)),
            Cells::InMemory(chunk) => chunk.to_packed(),
            Cells::Spilled(spilled) => Cow::Owned(spilled.decode(&self.map, self.size, self.key)?),
        })
    }

    fn with<D: WorldChunk>(&self, chunk: D) -> Arc<dyn Unsaved> {
        let cells = if chunk.is_empty() { Cells::Empty } else { Cells::InMemory(chunk.into()) };
        Arc::new(Snapshot { map: self.map.clone(), size: self.size, key: self.key, cells })
    }
}

impl<C: WorldChunk> Unsaved for Snapshot<C> {
    fn is_empty(&self) -> bool {
        matches!(self.cells, Cells::Empty)
    }

    fn is_spilled(&self) -> bool {
        matches!(self.cells, Cells::Spilled(_))
    }

    fn kinds(&self) -> Vec<KindId> {
        match &self.cells {
            Cells::Empty => Vec::new(),
            Cells::InMemory(chunk) => kinds_in::<C>(chunk),
            Cells::Spilled(spilled) => spilled.kinds().to_vec(),
        }
    }

    fn encode(&self, numbering: &Numbering, mode: Mode) -> Result<Bytes, FileError> {
        let mut packed = self.packed()?.into_owned();
        if let Some(tiles) = as_tiles(&mut packed) {
            numbering.to_file(tiles);
        }
        Ok(encode_chunk(&packed, mode)?)
    }

    fn spill(&self, scratch: &Scratch) -> Result<Spilled, FileError> {
        let bytes = if self.is_empty() { Bytes::new() } else { encode_chunk(&*self.packed()?, Mode::Fast)? };
        scratch.put(&bytes, self.kinds())
    }

    fn difference(&self, level: &Level) -> Result<[Arc<dyn Unsaved>; 2], WorldError> {
        let wanted = Wanted { map: &self.map, size: self.size, keys: &[self.key], in_parallel: false };
        let before = level.read(wanted).pop().transpose()?.flatten();
        let (filled, emptied) = savegame::difference(before.as_ref(), &*self.packed()?);
        Ok([self.with(filled), self.with(emptied)])
    }
}
