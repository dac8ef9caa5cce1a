//! A world's maps: the slots, the state of their blocks, the loose instances, and a game's own.

mod id;
mod index;
mod layer;
mod open;
mod unread;

pub use id::{MapId, MapRef};
pub use index::MapIndex;

pub(crate) use id::PerMap;
pub(crate) use index::MOST_GENERATED;
pub(crate) use layer::{AnyLayer, Arrival, Layer, ReadChunks};
pub(crate) use open::name_in_file;
pub(crate) use unread::{Listing, WHOLE, block_of};

use crate::layout::{BRUSHES_MAP, MICRO_PREFIX};
use crate::{CellError, MicroChunk};
use std::any::Any;
use tilecraft_grid::{Chunk, ChunkSize, KindId, KindTable, LooseCell, PackedChunk, Slot, SparseChunk, Tile};

/// A chunk kind that a world can hold: any whose values can be saved.
pub trait WorldChunk: Chunk<Value: tilecraft_codec::Value> {}

impl<C: Chunk<Value: tilecraft_codec::Value>> WorldChunk for C {}

/// The chunk kind of the slots.
pub type TileChunk = PackedChunk<Tile>;

/// The chunk kind of the stored loose instances.
pub type LooseChunk = SparseChunk<LooseCell>;

#[derive(Clone)]
pub(crate) struct Maps {
    pub(crate) tiles: [Layer<TileChunk>; Slot::COUNT],
    pub(crate) states: [Layer<MicroChunk>; Slot::COUNT],
    pub(crate) loose: Layer<LooseChunk>,
    /// Only its index has anything.
    brushes: Layer<TileChunk>,
    pub(crate) user: Vec<UserMap>,
}

pub(crate) struct UserMap {
    pub(crate) layer: Box<dyn AnyLayer>,
    /// Whether it was opened with its Rust type, and not just by its name.
    pub(crate) is_typed: bool,
}

impl Clone for UserMap {
    fn clone(&self) -> Self {
        Self { layer: self.layer.boxed_clone(), is_typed: self.is_typed }
    }
}

impl Maps {
    /// Those that every world has, empty.
    pub(crate) fn new(size: ChunkSize) -> Self {
        let index = |name: &str| MapIndex::new(name, size, Vec::new(), None);
        Self {
            tiles: Slot::ALL.map(|slot| Layer::new(index(slot.name()))),
            states: Slot::ALL.map(|slot| Layer::new(index(&format!("{MICRO_PREFIX}{slot}")))),
            loose: Layer::new(index(LooseCell::MAP)),
            brushes: Layer::new(index(BRUSHES_MAP)),
            user: Vec::new(),
        }
    }

    pub(crate) fn refs(&self) -> impl Iterator<Item = MapRef> + Clone + use<> {
        MapRef::built_in().chain((0..self.user.len()).map(MapRef::User))
    }

    pub(crate) fn has(&self, map: MapRef) -> bool {
        !matches!(map, MapRef::User(number) if number >= self.user.len())
    }

    pub(crate) fn is_untyped(&self, map: MapRef) -> bool {
        matches!(map, MapRef::User(number) if !self.user[number].is_typed)
    }

    pub(crate) fn find(&self, name: &str) -> Option<MapRef> {
        self.refs().find(|&map| self.map_index(map).name() == name)
    }

    #[inline]
    pub(crate) fn map_index(&self, map: MapRef) -> &MapIndex {
        match map {
            MapRef::Tiles(slot) => &self.tiles[slot.index()].index,
            MapRef::States(slot) => &self.states[slot.index()].index,
            MapRef::Loose => &self.loose.index,
            MapRef::Brushes => &self.brushes.index,
            MapRef::User(number) => self.user[number].layer.index(),
        }
    }

    pub(crate) fn any(&self, map: MapRef) -> &dyn AnyLayer {
        match map {
            MapRef::Tiles(slot) => &self.tiles[slot.index()],
            MapRef::States(slot) => &self.states[slot.index()],
            MapRef::Loose => &self.loose,
            MapRef::Brushes => &self.brushes,
            MapRef::User(number) => &*self.user[number].layer,
        }
    }

    pub(crate) fn any_mut(&mut self, map: MapRef) -> &mut dyn AnyLayer {
        match map {
            MapRef::Tiles(slot) => &mut self.tiles[slot.index()],
            MapRef::States(slot) => &mut self.states[slot.index()],
            MapRef::Loose => &mut self.loose,
            MapRef::Brushes => &mut self.brushes,
            MapRef::User(number) => &mut *self.user[number].layer,
        }
    }

    /// For the maps that every world has, the types are compared when this is compiled.
    #[inline(always)]
    pub(crate) fn layer<C: WorldChunk>(&self, id: MapId<C>) -> Result<&Layer<C>, CellError> {
        let layer = match id.map {
            MapRef::Tiles(slot) => (&self.tiles[slot.index()] as &dyn Any).downcast_ref(),
            MapRef::States(slot) => (&self.states[slot.index()] as &dyn Any).downcast_ref(),
            MapRef::Loose => (&self.loose as &dyn Any).downcast_ref(),
            MapRef::Brushes => None,
            MapRef::User(number) => (self.user.get(number))
                .and_then(|own| (&*own.layer as &dyn Any).downcast_ref::<Layer<C>>())
                .filter(|layer| layer.stamp == id.stamp),
        };
        match layer {
            Some(layer) => Ok(layer),
            None => Err(CellError::ForeignMap),
        }
    }

    pub(crate) fn layer_mut<C: WorldChunk>(&mut self, id: MapId<C>) -> Result<&mut Layer<C>, CellError> {
        self.layer(id)?;
        (self.any_mut(id.map) as &mut dyn Any).downcast_mut().ok_or(CellError::ForeignMap)
    }
}

/// The tiles of a chunk, if that is what it holds. Their kind ids must be translated in the file.
pub(crate) fn as_tiles<T: 'static>(chunk: &mut PackedChunk<T>) -> Option<&mut TileChunk> {
    (chunk as &mut dyn Any).downcast_mut()
}

/// The kinds in a chunk; none unless it holds tiles.
pub fn kinds_in<C: Chunk>(chunk: &C) -> Vec<KindId> {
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

pub(crate) fn check_kind(kinds: &KindTable, kind: KindId) -> Result<(), CellError> {
    kinds.get(kind).map(drop).ok_or(CellError::ForeignKind(kind))
}
