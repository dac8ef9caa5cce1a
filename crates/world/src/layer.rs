//! One map of a world, and which of its chunks are in memory, in the file, or both.

use crate::storage::Numbering;
use crate::{WorldError, parallel};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use tilecraft_brush::{Rect, StackKey};
use tilecraft_codec::chunk::Mode;
use tilecraft_codec::file::{FileError, Place};
use tilecraft_codec::{Bytes, WriteError};
use tilecraft_grid::{
    CellBox, Chunk, ChunkKey, ChunkSize, KindId, KindTable, Map, PackedChunk, SharedChunk, Slot, Tile,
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

/// What is known of a map's chunks without their cells.
#[derive(Debug, Default)]
pub(crate) struct Ledger {
    /// The map's name in the file.
    pub(crate) name: String,
    /// The key y of every chunk that holds something, in memory or not.
    stacks: FxHashMap<StackKey, SmallVec<[i32; 4]>>,
    /// Those that are only in the file.
    pub(crate) unloaded: FxHashSet<ChunkKey>,
    /// Those of `unloaded` that failed to load when last tried.
    pub(crate) damaged: FxHashMap<ChunkKey, WorldError>,
    /// Those that differ from the file, emptied ones too, each with the number of its last edit.
    pub(crate) unsaved: FxHashMap<ChunkKey, u64>,
}

impl Ledger {
    pub(crate) fn new(name: String, in_file: Vec<ChunkKey>) -> Self {
        let mut ledger = Self { name, ..Self::default() };
        in_file.iter().for_each(|&key| ledger.note(key, true));
        Self { unloaded: in_file.into_iter().collect(), ..ledger }
    }

    fn note(&mut self, key: ChunkKey, exists: bool) {
        let stack = self.stacks.entry(key.into()).or_default();
        match stack.binary_search(&key.y) {
            Err(at) if exists => stack.insert(at, key.y),
            Ok(at) if !exists => drop(stack.remove(at)),
            _ => {}
        }
        if stack.is_empty() {
            self.stacks.remove(&key.into());
        }
    }

    pub(crate) fn stack(&self, stack: StackKey) -> &[i32] {
        self.stacks.get(&stack).map_or(&[], |ys| ys)
    }

    /// The chunks that touch `area` and hold something. However large the box, it costs no more than
    /// the map.
    pub(crate) fn keys_in(&self, size: ChunkSize, area: CellBox) -> impl Iterator<Item = ChunkKey> {
        let (min, max) = (size.key_of(area.min()), size.key_of(area.max()));
        let count = (u128::from(max.x.abs_diff(min.x)) + 1) * (u128::from(max.z.abs_diff(min.z)) + 1);
        let small = count <= self.stacks.len() as u128;
        let stacks = (small.then(|| Rect::from(area).stacks(size)).into_iter().flatten())
            .chain((!small).then(|| self.stacks.keys().copied()).into_iter().flatten());
        let keys = stacks.flat_map(|stack| self.stack(stack).iter().map(move |&y| stack.at(y)));
        keys.filter(move |key| key.max_each(min).min_each(max) == *key)
    }
}

pub(crate) struct Layer<C: Chunk> {
    /// The chunks in memory.
    pub(crate) map: Map<C::Value, C>,
    pub(crate) ledger: Ledger,
}

/// The tiles of a chunk, if that is what it holds. Their kind ids must be translated in the file.
fn as_tiles<T: 'static>(chunk: &mut PackedChunk<T>) -> Option<&mut TileChunk> {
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
            self.ledger.note(key, self.map.chunk(key).is_some());
            self.ledger.unsaved.insert(key, number);
        }
        changed
    }

    fn decode(&self, bytes: &Bytes, numbering: &Numbering) -> Result<C, tilecraft_codec::ReadError> {
        let mut packed = crate::edit::decode_chunk::<C::Value>(bytes.clone(), self.map.chunk_size())?;
        if let Some(tiles) = as_tiles(&mut packed) {
            numbering.to_memory(tiles)?;
        }
        Ok(C::from_packed(packed))
    }
}

/// A [`Layer`] of any chunk kind.
pub(crate) trait AnyLayer: crate::edit::RawLayer + Any + Send + Sync {
    fn ledger(&self) -> &Ledger;
    fn ledger_mut(&mut self) -> &mut Ledger;
    fn loaded(&self) -> Vec<ChunkKey>;
    /// Decodes chunks read from `file` and takes them in. One that fails is noted as damaged.
    fn load(&mut self, chunks: Vec<(ChunkKey, Result<Bytes, WorldError>)>, numbering: &Numbering, file: &str);
    /// Frees a chunk, unless it has unsaved edits.
    fn unload(&mut self, key: ChunkKey);
    /// A chunk as it is now, for saving; `None` if it is empty.
    fn snapshot(&self, key: ChunkKey) -> Option<Box<dyn Unsaved>>;
}

impl<C: WorldChunk> AnyLayer for Layer<C> {
    fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn loaded(&self) -> Vec<ChunkKey> {
        self.map.chunks().map(|(key, _)| key).collect()
    }

    fn load(
        &mut self,
        chunks: Vec<(ChunkKey, Result<Bytes, WorldError>)>,
        numbering: &Numbering,
        file: &str,
    ) {
        let name = self.ledger.name.clone();
        let damaged = |key, error| {
            WorldError::from(FileError::damaged(Place::Chunk { map: name.clone(), key }, error).in_file(file))
        };
        let decoded = parallel::map(&chunks, |(key, bytes)| {
            self.decode(bytes.as_ref().map_err(Clone::clone)?, numbering)
                .map_err(|error| damaged(*key, error))
        });
        for ((key, _), chunk) in chunks.into_iter().zip(decoded) {
            let misplaced = |error: tilecraft_grid::EditError| {
                damaged(key, tilecraft_codec::ReadError::invalid(0, error.to_string()))
            };
            match chunk.and_then(|chunk| self.map.insert_chunk(key, chunk).map_err(misplaced)) {
                Ok(_) => {
                    self.ledger.unloaded.remove(&key);
                    self.ledger.damaged.remove(&key);
                }
                Err(error) => drop(self.ledger.damaged.insert(key, error)),
            }
        }
        self.map.forget_changes(self.map.revision());
    }

    fn unload(&mut self, key: ChunkKey) {
        if !self.ledger.unsaved.contains_key(&key) && self.map.remove_chunk(key).is_some() {
            self.ledger.unloaded.insert(key);
        }
    }

    fn snapshot(&self, key: ChunkKey) -> Option<Box<dyn Unsaved>> {
        Some(Box::new(self.map.chunk(key)?.clone()))
    }
}

/// A chunk of any kind on its way to the file.
pub(crate) trait Unsaved: Send + Sync {
    fn kinds(&self) -> Vec<KindId>;
    fn encode(&self, numbering: &Numbering, mode: Mode) -> Result<Bytes, WriteError>;
}

impl<C: WorldChunk> Unsaved for SharedChunk<C> {
    fn kinds(&self) -> Vec<KindId> {
        kinds_in::<C>(self)
    }

    fn encode(&self, numbering: &Numbering, mode: Mode) -> Result<Bytes, WriteError> {
        let mut packed = self.to_packed().into_owned();
        if let Some(tiles) = as_tiles(&mut packed) {
            numbering.to_file(tiles);
        }
        crate::edit::encode_chunk(&packed, mode)
    }
}
