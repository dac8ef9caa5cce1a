//! An engine's object for each tile, used again and again.

use rustc_hash::FxHashMap;
use tilecraft_grid::{CellPos, ChunkKey, KindId, Slot, Tile};

/// A tile in its place in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlacedTile {
    /// Its cell.
    pub cell: CellPos,
    /// Its slot.
    pub slot: Slot,
    /// What is there.
    pub tile: Tile,
}

/// What an engine does to its objects of type `T`. An object is created once, and then goes round:
/// activated, reset, parked.
pub trait Hooks<T> {
    /// Makes a parked object for a kind.
    fn create(&mut self, kind: KindId) -> T;

    /// Puts an object that is as new in a tile's place. Whatever sets this tile apart, such as a door's
    /// being open, is read from the world here.
    fn activate(&mut self, object: &mut T, at: PlacedTile);

    /// Makes an object as new, so that nothing of one tile shows on the next.
    fn reset(&mut self, object: &mut T);

    /// Hides an object that has been reset, until it is needed.
    fn park(&mut self, object: &mut T);

    /// An active object's tile has another orientation or appearance. By default it is reset and activated;
    /// a door might rather swing.
    fn change(&mut self, object: &mut T, at: PlacedTile) {
        self.reset(object);
        self.activate(object, at);
    }

    /// Whether another object may be activated now, as it always may by default. To keep to a frame's budget, say no,
    /// and give [`Pools::set_chunk`] the same tiles again in a later frame.
    fn has_room(&self) -> bool {
        true
    }
}

/// Names an object while it stands for one tile. It goes stale for good when the object is parked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    index: usize,
    serial: u64,
}

#[derive(Debug)]
struct Active<T> {
    object: T,
    at: PlacedTile,
    serial: u64,
}

/// A pool of objects for each kind, for engines that want an object for each tile.
///
/// Call [`set_chunk`](Self::set_chunk) when a chunk enters or changes, and
/// [`remove_chunk`](Self::remove_chunk) when it leaves.
#[derive(Debug)]
pub struct Pools<T> {
    active: Vec<Option<Active<T>>>,
    vacant: Vec<usize>,
    parked: FxHashMap<KindId, Vec<T>>,
    chunks: FxHashMap<ChunkKey, Vec<Handle>>,
    places: FxHashMap<(CellPos, Slot), Handle>,
    serial: u64,
}

impl<T> Pools<T> {
    /// With no objects.
    pub fn new() -> Self {
        let (active, vacant, parked, chunks, places) = Default::default();
        Self { active, vacant, parked, chunks, places, serial: 0 }
    }

    /// Creates objects of a kind until `count` are parked, so that no frame has to.
    pub fn warm(&mut self, kind: KindId, count: usize, hooks: &mut impl Hooks<T>) {
        let parked = self.parked.entry(kind).or_default();
        parked.resize_with(count.max(parked.len()), || hooks.create(kind));
    }

    /// Gives an object to each of a chunk's `tiles`, and parks the chunk's others. An object whose place
    /// still has a tile of the same kind stays, and so does its handle.
    pub fn set_chunk(
        &mut self,
        key: ChunkKey,
        tiles: impl IntoIterator<Item = PlacedTile>,
        hooks: &mut impl Hooks<T>,
    ) {
        let tiles = Vec::from_iter(tiles);
        let mut wanted: FxHashMap<_, _> = tiles.iter().map(|at| ((at.cell, at.slot), *at)).collect();
        let mut handles = self.chunks.remove(&key).unwrap_or_default();
        handles.retain(|&handle| {
            let Some(active) = &mut self.active[handle.index] else { return false };
            let place = (active.at.cell, active.at.slot);
            let Some(&at) = wanted.get(&place).filter(|at| at.tile.kind() == active.at.tile.kind()) else {
                self.retire(handle, hooks);
                return false;
            };
            if std::mem::replace(&mut active.at, at) != at {
                hooks.change(&mut active.object, at);
            }
            wanted.remove(&place);
            true
        });
        for at in tiles.iter().filter_map(|at| wanted.remove(&(at.cell, at.slot))) {
            if !hooks.has_room() {
                break;
            }
            let kind = at.tile.kind();
            let mut object =
                self.parked.get_mut(&kind).and_then(Vec::pop).unwrap_or_else(|| hooks.create(kind));
            hooks.activate(&mut object, at);
            self.serial += 1;
            let index = self.vacant.pop().unwrap_or(self.active.len());
            self.active.resize_with(self.active.len().max(index + 1), || None);
            self.active[index] = Some(Active { object, at, serial: self.serial });
            self.places.insert((at.cell, at.slot), *handles.push_mut(Handle { index, serial: self.serial }));
        }
        if !handles.is_empty() {
            self.chunks.insert(key, handles);
        }
    }

    /// Resets and parks the objects of a chunk.
    pub fn remove_chunk(&mut self, key: ChunkKey, hooks: &mut impl Hooks<T>) {
        self.chunks.remove(&key).into_iter().flatten().for_each(|handle| self.retire(handle, hooks));
    }

    fn retire(&mut self, handle: Handle, hooks: &mut impl Hooks<T>) {
        let Some(Active { mut object, at, .. }) = self.active[handle.index].take() else { return };
        hooks.reset(&mut object);
        hooks.park(&mut object);
        self.vacant.push(handle.index);
        self.places.remove(&(at.cell, at.slot));
        self.parked.entry(at.tile.kind()).or_default().push(object);
    }

    /// The handle of the object that stands for the tile in a place.
    pub fn handle(&self, cell: impl Into<CellPos>, slot: Slot) -> Option<Handle> {
        self.places.get(&(cell.into(), slot)).copied()
    }

    /// An object and its tile, unless the handle is stale.
    pub fn get(&self, handle: Handle) -> Option<(&T, PlacedTile)> {
        let active =
            self.active.get(handle.index)?.as_ref().filter(|active| active.serial == handle.serial)?;
        Some((&active.object, active.at))
    }

    /// An object, unless the handle is stale.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        let active =
            self.active.get_mut(handle.index)?.as_mut().filter(|active| active.serial == handle.serial)?;
        Some(&mut active.object)
    }

    /// Every active object, with its handle and its tile.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T, PlacedTile)> {
        let active =
            self.active.iter().enumerate().filter_map(|(index, active)| Some((index, active.as_ref()?)));
        active.map(|(index, active)| (Handle { index, serial: active.serial }, &active.object, active.at))
    }

    /// How many objects of a kind are parked.
    pub fn parked(&self, kind: KindId) -> usize {
        self.parked.get(&kind).map_or(0, Vec::len)
    }

    /// Hands back the parked objects beyond `keep` of each kind, for the engine to destroy.
    pub fn shrink(&mut self, keep: usize) -> Vec<T> {
        self.parked.values_mut().flat_map(|parked| parked.split_off(keep.min(parked.len()))).collect()
    }
}

impl<T> Default for Pools<T> {
    fn default() -> Self {
        Self::new()
    }
}
