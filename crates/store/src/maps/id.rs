//! Naming one of a world's maps, with its type or without.

use super::{LooseChunk, TileChunk};
use crate::MicroChunk;
use crate::layout::USER_MAP_PREFIX;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use tilecraft_grid::Slot;
use tilecraft_morsels::Digest;

/// One of a store's open maps, whatever its chunk kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MapRef {
    /// The tiles in a slot.
    Tiles(Slot),
    /// The state of the blocks in a slot.
    States(Slot),
    /// The stored loose instances.
    Loose,
    /// A game's own. They are numbered as they are opened.
    User(usize),
    /// No map of cells, and not among a store's [`maps`](crate::Contents::maps). Its chunks stand for objects that
    /// [come and go by region](crate::Contents::has_regions), which are loaded and freed as those are. One at y = 0 has all
    /// that can matter to its stack. The others have no place: each has one stored region, or a table that leads to some.
    Brushes,
}

impl MapRef {
    /// Those that make up what is seen, which every world has.
    pub fn built_in() -> impl Iterator<Item = Self> + Clone {
        Slot::ALL.map(Self::Tiles).into_iter().chain(Slot::ALL.map(Self::States)).chain([Self::Loose])
    }

    /// The slots and the loose instances, which are what brushes read.
    pub fn with_tiles() -> impl Iterator<Item = Self> + Clone {
        Self::built_in().filter(|map| map.has_tiles())
    }

    /// Whether it is one of [`with_tiles`](Self::with_tiles).
    pub fn has_tiles(self) -> bool {
        matches!(self, Self::Tiles(_) | Self::Loose)
    }
}

/// A value for each open map.
#[derive(Debug, Default)]
pub(crate) struct PerMap<T> {
    tiles: [T; Slot::COUNT],
    states: [T; Slot::COUNT],
    loose: T,
    /// It is left out of every iteration.
    brushes: T,
    pub(crate) user: Vec<T>,
}

impl<T> PerMap<T> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (MapRef, &T)> {
        MapRef::built_in().chain((0..self.user.len()).map(MapRef::User)).map(|map| (map, &self[map]))
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.tiles.iter().chain(&self.states).chain([&self.loose]).chain(&self.user)
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.tiles.iter_mut().chain(&mut self.states).chain([&mut self.loose]).chain(&mut self.user)
    }
}

impl<T> Index<MapRef> for PerMap<T> {
    type Output = T;

    fn index(&self, map: MapRef) -> &T {
        match map {
            MapRef::Tiles(slot) => &self.tiles[slot.index()],
            MapRef::States(slot) => &self.states[slot.index()],
            MapRef::Loose => &self.loose,
            MapRef::Brushes => &self.brushes,
            MapRef::User(number) => &self.user[number],
        }
    }
}

impl<T> IndexMut<MapRef> for PerMap<T> {
    fn index_mut(&mut self, map: MapRef) -> &mut T {
        match map {
            MapRef::Tiles(slot) => &mut self.tiles[slot.index()],
            MapRef::States(slot) => &mut self.states[slot.index()],
            MapRef::Loose => &mut self.loose,
            MapRef::Brushes => &mut self.brushes,
            MapRef::User(number) => &mut self.user[number],
        }
    }
}

/// Names one map of a world. A [`Slot`] converts to the id of its map.
///
/// It never names another map: a world that does not have the map under this id answers
/// [`ForeignMap`](crate::CellError::ForeignMap).
pub struct MapId<C> {
    pub(crate) map: MapRef,
    /// The [stamp](stamp_of) of the map's name.
    pub(super) stamp: u64,
    kind: PhantomData<fn() -> C>,
}

/// Tells the maps that may have one place in different worlds apart. Those that every world has need no stamp.
pub(super) fn stamp_of(name: &str) -> u64 {
    if name.starts_with(USER_MAP_PREFIX) { Digest::default().bytes(name).to_bits() } else { 0 }
}

impl<C> MapId<C> {
    pub(crate) fn new(map: MapRef, name: &str) -> Self {
        Self { map, stamp: stamp_of(name), kind: PhantomData }
    }
}

/// For comparing with the map that a change or a need names.
impl<C> From<MapId<C>> for MapRef {
    fn from(id: MapId<C>) -> Self {
        id.map
    }
}

impl From<Slot> for MapId<TileChunk> {
    #[inline]
    fn from(slot: Slot) -> Self {
        Self { map: MapRef::Tiles(slot), stamp: 0, kind: PhantomData }
    }
}

impl MapId<MicroChunk> {
    /// The id of the map that holds the state of the blocks in a slot.
    #[inline]
    pub fn states_of(slot: Slot) -> Self {
        Self { map: MapRef::States(slot), stamp: 0, kind: PhantomData }
    }
}

impl MapId<LooseChunk> {
    /// The id of the map that holds the stored loose instances.
    pub const LOOSE: Self = Self { map: MapRef::Loose, stamp: 0, kind: PhantomData };
}

impl<C> Clone for MapId<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for MapId<C> {}

impl<C> PartialEq for MapId<C> {
    fn eq(&self, other: &Self) -> bool {
        (self.map, self.stamp) == (other.map, other.stamp)
    }
}

impl<C> Eq for MapId<C> {}

impl<C> std::hash::Hash for MapId<C> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.map.hash(state);
    }
}

impl<C> fmt::Debug for MapId<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MapId").field(&self.map).finish()
    }
}
