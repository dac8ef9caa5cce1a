//! What a store holds at one moment, and every way to read it.

use crate::edit::State;
use crate::layout::holds_cells;
use crate::maps::{MOST_GENERATED, Maps};
use crate::residency::RegionIndex;
use crate::{CellError, MapId, MapIndex, MapRef, RawCells, Settings, TileChunk, WorldChunk};
use std::fmt;
use std::sync::Arc;
use tilecraft_brush::Base;
use tilecraft_grid::{
    CellBox, CellPos, ChunkKey, ChunkSize, KindTable, Loose, Map, SharedChunk, Slot, StackKey,
};
use tilecraft_morsels::Snapshot;
use tilecraft_tileset::Tileset;

/// One chunk of one map.
pub type Need = (MapRef, ChunkKey);

/// The chunks that a call lacked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs(Vec<Need>);

impl Needs {
    /// How many chunks.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether nothing is lacking.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The chunks, sorted.
    pub fn as_slice(&self) -> &[Need] {
        &self.0
    }

    /// Each chunk, as the name of its map in the file and its key.
    pub fn chunks<'a>(
        &'a self,
        world: &'a impl AsRef<Contents>,
    ) -> impl Iterator<Item = (&'a str, ChunkKey)> {
        let maps = &world.as_ref().maps;
        self.0.iter().filter(|(map, _)| maps.has(*map)).map(|&(map, key)| (maps.map_index(map).name(), key))
    }
}

/// The base cells and the objects of a [`Store`](crate::Store) at one moment. A clone shares their memory, and
/// nothing that happens to the store afterwards reaches it.
#[derive(Clone)]
pub struct Contents {
    pub(crate) settings: Settings,
    pub(crate) tileset: Tileset,
    /// The tileset's kinds, then the world's own and its placeholders.
    pub(crate) kinds: Arc<KindTable>,
    pub(crate) maps: Maps,
    /// The names of the maps of cells that were stored when it was opened.
    pub(crate) stored_maps: Arc<[String]>,
    pub(crate) is_generated: bool,
    pub(crate) objects: Snapshot,
    pub(crate) regions: RegionIndex,
    /// Changes when everything may have, and no [news](crate::News) tells of it.
    pub(crate) lineage: State,
}

impl Contents {
    /// What was fixed when the world was made.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The chunk size of all its maps.
    #[inline]
    pub fn chunk_size(&self) -> ChunkSize {
        self.settings.chunk_size
    }

    /// Its tileset.
    pub fn tileset(&self) -> &Tileset {
        &self.tileset
    }

    /// The tileset's kinds, the world's own, and a placeholder for each name in the file that neither has.
    #[inline]
    pub fn kinds(&self) -> &Arc<KindTable> {
        &self.kinds
    }

    /// Its objects, brushes included. Of those that [come and go](Self::has_regions) it has the ones in memory.
    pub fn objects(&self) -> &Snapshot {
        &self.objects
    }

    /// Stays the same through edits, loads and saves. It changes when the store takes another tileset or a
    /// savegame, and differs from store to store.
    pub fn lineage(&self) -> State {
        self.lineage
    }

    /// Whether a generator makes its base tiles.
    pub fn is_generated(&self) -> bool {
        self.is_generated
    }

    /// The value in a cell of a slot or of a map of your own.
    ///
    /// # Errors
    /// If the cell's chunk is not loaded, or is damaged. Neither is the same as empty.
    #[inline(always)]
    pub fn get<C: WorldChunk>(
        &self,
        map: impl Into<MapId<C>>,
        pos: impl Into<CellPos>,
    ) -> Result<Option<&C::Value>, CellError> {
        let (key, local) = self.settings.chunk_size.split(pos.into());
        let cell = match self.chunk(map, key)? {
            Some(chunk) => match chunk.as_packed() {
                Some(packed) => packed.cell(local),
                None => return Ok(chunk.get(local)),
            },
            None => const { &None },
        };
        Ok(cell.as_ref())
    }

    /// One chunk of a map, unless it is empty.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    #[inline(always)]
    pub fn chunk<C: WorldChunk>(
        &self,
        map: impl Into<MapId<C>>,
        key: ChunkKey,
    ) -> Result<Option<&SharedChunk<C>>, CellError> {
        let id = map.into();
        let layer = self.maps.layer(id)?;
        match layer.chunks.get(key) {
            None if !layer.index.lacks_nothing() => {
                self.require_one(id.map, key.x, key.y, key.z).map(|()| None)
            }
            chunk => Ok(chunk),
        }
    }

    /// Out of line, and with the key taken apart, so that a caller's loop can keep that in registers.
    #[inline(never)]
    fn require_one(&self, map: MapRef, x: i32, y: i32, z: i32) -> Result<(), CellError> {
        let need = (map, ChunkKey::new(x, y, z));
        if self.lacks(need) { self.check(Needs(vec![need])) } else { Ok(()) }
    }

    /// One chunk of a map, if it is in memory.
    #[inline]
    pub fn loaded_chunk<C: WorldChunk>(
        &self,
        map: impl Into<MapId<C>>,
        key: ChunkKey,
    ) -> Option<&SharedChunk<C>> {
        self.maps.layer(map.into()).ok()?.chunks.get(key)
    }

    /// The cells of a map that are in memory, as a map that shares them. It costs their chunks.
    ///
    /// # Errors
    /// If `map` comes from another world.
    pub fn loaded_map<C: WorldChunk>(&self, map: impl Into<MapId<C>>) -> Result<Map<C::Value, C>, CellError> {
        let layer = self.maps.layer(map.into())?;
        Ok(layer.to_map(&mut layer.chunks.iter().map(|(key, _)| key)))
    }

    /// The open maps.
    pub fn maps(&self) -> impl Iterator<Item = MapRef> + Clone + use<> {
        self.maps.refs()
    }

    /// The index of an open map.
    ///
    /// # Panics
    /// If there is no such map.
    #[inline]
    pub fn map_index(&self, map: MapRef) -> &MapIndex {
        self.maps.map_index(map)
    }

    /// The index of the map that an id names.
    ///
    /// # Errors
    /// If `map` comes from another world.
    pub fn index_of<C: WorldChunk>(&self, map: MapId<C>) -> Result<&MapIndex, CellError> {
        Ok(&self.maps.layer(map)?.index)
    }

    /// The indexes of the open maps that have any chunk.
    pub fn maps_in_use(&self) -> impl Iterator<Item = (MapRef, &MapIndex)> {
        self.maps().map(|map| (map, self.map_index(map))).filter(|(_, index)| !index.is_unused())
    }

    /// The chunks of every open map that touch `area` and may hold something, and its [brushes](Self::brushes_in).
    pub fn chunks_in(&self, area: CellBox) -> impl Iterator<Item = Need> {
        let cells =
            self.maps_in_use().flat_map(move |(map, index)| index.keys_in(area).map(move |key| (map, key)));
        cells.chain(self.brushes_in(area.into()))
    }

    /// A box around the chunks that have base tiles, found without loading any.
    pub fn chunk_bounds(&self) -> Option<CellBox> {
        MapRef::with_tiles().filter_map(|map| self.map_index(map).bounds()).reduce(CellBox::union)
    }

    /// The names of the maps that hold any cell or are open, in order: slots such as `body`, and
    /// `user/NAME` for your own, or `user/tiles/NAME` for your own of tiles.
    pub fn map_names(&self) -> Vec<String> {
        let is_listed = |map: &MapRef| {
            !(matches!(map, MapRef::States(_) | MapRef::Loose) && self.map_index(*map).is_unused())
        };
        let open = self.maps().filter(is_listed).map(|map| self.map_index(map));
        let mut names: Vec<_> =
            open.map(|index| index.name().to_owned()).chain(self.stored_maps.to_vec()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The open map with this [name](Self::map_names); `None` if the world has no such map.
    ///
    /// # Errors
    /// If the file has the map, and it has not been opened.
    pub fn find_map(&self, name: &str) -> Result<Option<MapRef>, CellError> {
        match self.maps.find(name) {
            None if self.stored_maps.iter().any(|own| own == name) => {
                Err(CellError::MapNotOpen(name.to_owned()))
            }
            found => Ok(found),
        }
    }

    pub(crate) fn note_stored_maps<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.stored_maps = names.filter(|map| holds_cells(map)).map(str::to_owned).collect();
    }

    /// The filled cells in a box of the map with this [name](Self::map_names). A map that the world lacks has none.
    ///
    /// # Errors
    /// If a chunk or the map's index is not loaded, or a chunk is damaged.
    pub fn read_raw(&self, map: &str, area: CellBox) -> Result<RawCells, CellError> {
        let Some(map) = self.find_map(map)? else { return Ok(RawCells::new(self.chunk_size())) };
        self.require(self.map_index(map).keys_in(area).map(|key| (map, key)))?;
        self.maps.any(map).read_raw(self, area)
    }

    /// What a map holds in each cell that `mask` has, which must have the world's chunk size.
    ///
    /// # Errors
    /// As for [`read_raw`](Self::read_raw).
    pub fn read_under(&self, map: &str, mask: &RawCells) -> Result<RawCells, CellError> {
        let Some(map) = self.find_map(map)? else { return Ok(mask.emptied()) };
        self.require(mask.keys().map(|key| (map, key)))?;
        self.maps.any(map).read_under(self, mask)
    }

    /// Whether a chunk may hold something and is not in memory.
    #[inline]
    pub fn lacks(&self, (map, key): Need) -> bool {
        self.map_index(map).lacks(key)
    }

    /// Those of `chunks` that it [lacks](Self::lacks).
    pub fn lacking(&self, chunks: impl IntoIterator<Item = Need>) -> Needs {
        self.lacking_of(&mut chunks.into_iter())
    }

    fn lacking_of(&self, chunks: &mut dyn Iterator<Item = Need>) -> Needs {
        let mut needs: Vec<_> = chunks.filter(|&need| self.lacks(need)).collect();
        needs.sort_unstable();
        needs.dedup();
        Needs(needs)
    }

    /// Fails unless all of `chunks` are in memory or empty.
    ///
    /// # Errors
    /// With the damage, if one is damaged, and else with those that are lacking.
    pub fn require(&self, chunks: impl IntoIterator<Item = Need>) -> Result<(), CellError> {
        self.check(self.lacking(chunks))
    }

    fn check(&self, needs: Needs) -> Result<(), CellError> {
        let mut failures = needs.0.iter().filter_map(|&(map, key)| self.map_index(map).failure(key));
        // A read that failed may well succeed next time, so such a chunk is merely not loaded.
        match failures.find(|error| error.io_kind().is_none()) {
            Some(error) => Err(error.clone()),
            None if needs.len() >= MOST_GENERATED / 2 && self.is_generated => Err(CellError::Boundless),
            None if needs.is_empty() => Ok(()),
            None => Err(CellError::NotLoaded(needs)),
        }
    }

    /// Fails if a generator would fill more of `area` than can be gone through.
    ///
    /// # Errors
    /// [`CellError::Boundless`].
    pub fn check_bounded(&self, area: CellBox) -> Result<(), CellError> {
        let most = MOST_GENERATED - 1;
        let is_endless = |(_, index): (_, &MapIndex)| {
            index.stacks_in(area.into()).nth(most).is_some() || index.keys_in(area).nth(most).is_some()
        };
        if self.is_generated && self.maps_in_use().any(is_endless) {
            Err(CellError::Boundless)
        } else {
            Ok(())
        }
    }
}

/// The tiles that are in memory.
impl Base for Contents {
    fn stack(&self, stack: StackKey) -> Vec<i32> {
        self.map_index(MapRef::Tiles(Slot::Body)).stack(stack).collect()
    }

    fn stack_of(&self, slot: Slot, stack: StackKey) -> Vec<i32> {
        self.map_index(MapRef::Tiles(slot)).stack(stack).collect()
    }

    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&TileChunk> {
        self.loaded_chunk(slot, key).map(|chunk| &**chunk)
    }

    fn has_loose(&self) -> bool {
        !self.maps.loose.index.is_unused()
    }

    fn loose(&self, stack: StackKey) -> Vec<(CellPos, Loose)> {
        let layer = &self.maps.loose;
        let cells = layer.to_map(&mut layer.index.stack(stack).map(|y| stack.at(y)));
        let each =
            cells.iter().flat_map(|(cell, own)| own.instances(&self.kinds).map(move |own| (cell, own)));
        each.collect()
    }

    fn lacks(&self, stack: StackKey) -> bool {
        let mut indexes = MapRef::with_tiles().chain([MapRef::Brushes]).map(|map| self.map_index(map));
        indexes.any(|index| index.stack(stack).any(|y| index.lacks(stack.at(y))))
    }
}

impl AsRef<Self> for Contents {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl fmt::Debug for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contents")
            .field("settings", &self.settings)
            .field("objects", &self.objects.len())
            .finish_non_exhaustive()
    }
}
