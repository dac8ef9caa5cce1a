//! Which chunks are in memory: loading them, and freeing them again.

mod jobs;
mod ledger;
mod memory;
mod origins;
mod scratch;

pub use memory::MemoryUse;
pub use scratch::Scratch;

pub(crate) use jobs::{Loaded, Spilt};
pub(crate) use ledger::Ledger;
pub(crate) use memory::Memory;
pub(crate) use origins::{CellValue, Found, Origins, Stored, Wanted, damaged};
pub(crate) use scratch::Spilled;

use crate::layer::{MapId, WorldChunk};
use crate::{World, WorldError};
use tilecraft_codec::Bytes;
use tilecraft_codec::file::FileErrorKind;
use tilecraft_grid::{CellBox, CellPos, ChunkKey, Map};

/// The chunks that a call lacked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs(Vec<(usize, ChunkKey)>);

impl Needs {
    /// How many chunks.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether nothing is lacking.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each chunk, as the name of its map in the file and its key.
    pub fn chunks<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (&'a str, ChunkKey)> {
        self.0.iter().filter_map(|&(layer, key)| Some((world.layers.get(layer)?.ledger().name.as_str(), key)))
    }
}

impl World {
    /// The base value in a cell of a slot or of a map of your own. Brushes have no part in it.
    ///
    /// # Errors
    /// If the cell's chunk is not loaded, or is damaged. Neither is the same as empty.
    pub fn get<C: WorldChunk>(
        &self,
        map: impl Into<MapId<C>>,
        pos: impl Into<CellPos>,
    ) -> Result<Option<&C::Value>, WorldError> {
        let (map, pos) = (map.into(), pos.into());
        let value = self.layer(map)?.map.get(pos);
        if value.is_none() {
            self.require([(map.index, self.chunk_size().key_of(pos))])?;
        }
        Ok(value)
    }

    /// The base cells of a map that are in memory, for fast reads of an area that you have
    /// [loaded](Self::load_area_blocking).
    ///
    /// # Errors
    /// If `map` comes from another world.
    pub fn loaded_map<C: WorldChunk>(
        &self,
        map: impl Into<MapId<C>>,
    ) -> Result<&Map<C::Value, C>, WorldError> {
        Ok(&self.layer(map.into())?.map)
    }

    /// How many chunks are in memory, over all maps.
    pub fn loaded_chunks(&self) -> usize {
        self.layers.iter().map(|layer| layer.ledger().resident().len()).sum()
    }

    /// A box around the chunks that have base tiles, found without loading any. Brushes have no part in it.
    pub fn chunk_bounds(&self) -> Option<CellBox> {
        self.layers[..tilecraft_grid::Slot::COUNT]
            .iter()
            .filter_map(|layer| layer.ledger().bounds())
            .reduce(CellBox::union)
    }

    /// Reads and decodes the chunks that a call said it lacked, in parallel.
    ///
    /// # Errors
    /// For the first that cannot be read. The others are loaded all the same.
    pub fn load_blocking(&mut self, needs: &Needs) -> Result<(), WorldError> {
        for group in needs.0.chunk_by(|a, b| a.0 == b.0) {
            self.layers.get(group[0].0).ok_or(WorldError::ForeignMap)?;
            let loaded = self.begin_load(group[0].0, group.iter().map(|need| need.1)).run(true);
            self.finish_load(loaded);
        }
        let failure = needs.0.iter().find_map(|(layer, key)| self.layers[*layer].ledger().failed.get(key));
        failure.cloned().map_or(Ok(()), Err)?;
        // Those that were only requested are still lacking.
        self.require(needs.0.iter().copied())
    }

    /// Loads the chunks of every map that touch a box, and tries damaged ones again.
    ///
    /// # Errors
    /// As for [`load_blocking`](Self::load_blocking).
    pub fn load_area_blocking(&mut self, area: CellBox) -> Result<(), WorldError> {
        self.check_bounded(area)?;
        self.trim_blocking()?;
        let size = self.chunk_size();
        let layers = self.layers.iter().enumerate();
        let keys =
            layers.flat_map(|(index, layer)| layer.ledger().keys_in(size, area).map(move |key| (index, key)));
        self.load_blocking(&self.lacking(keys))
    }

    /// Takes in a chunk that the host fetched itself, through the [`Catalog`] of
    /// [`reader`](Self::reader). One that is already in memory or is not in the file is ignored, and so is
    /// any under a savegame.
    ///
    /// [`Catalog`]: tilecraft_codec::file::Catalog
    ///
    /// # Errors
    /// If the bytes are not such a chunk.
    pub fn supply(&mut self, map: &str, key: ChunkKey, bytes: Bytes) -> Result<(), WorldError> {
        let waits =
            |ledger: &Ledger| ledger.name == map && ledger.lacks(key) && !ledger.spilled.contains_key(&key);
        let index = self.layers.iter().position(|layer| waits(layer.ledger()));
        let (Some(index), Origins { file: Some(file), level: None }) = (index, self.storage.origins()) else {
            return Ok(());
        };
        let chunk = self.layers[index].decode(&file, key, bytes);
        self.layers[index].take_in(key, chunk, self.memory.round);
        self.require([(index, key)])
    }

    /// Frees the chunks that `free` says yes to. Those with unsaved edits stay, unless they are spilled.
    pub fn unload(&mut self, mut free: impl FnMut(ChunkKey) -> bool) {
        for layer in &mut self.layers {
            layer.loaded().into_iter().filter(|&key| free(key)).for_each(|key| layer.unload(key));
        }
    }

    /// Those of `chunks`, each a layer and a key, that may hold something and are not in memory.
    pub(crate) fn lacking(&self, chunks: impl IntoIterator<Item = (usize, ChunkKey)>) -> Needs {
        let unloaded = |(layer, key): &(usize, ChunkKey)| self.layers[*layer].ledger().lacks(*key);
        let mut needs: Vec<_> = chunks.into_iter().filter(unloaded).collect();
        needs.sort_unstable();
        needs.dedup();
        Needs(needs)
    }

    /// Fails unless all of `chunks` are in memory or empty.
    pub(crate) fn require(
        &self,
        chunks: impl IntoIterator<Item = (usize, ChunkKey)>,
    ) -> Result<(), WorldError> {
        let needs = self.lacking(chunks);
        let mut failures =
            needs.0.iter().filter_map(|(layer, key)| self.layers[*layer].ledger().failed.get(key));
        // A read that failed may well succeed next time, so such a chunk is merely not loaded.
        match failures.find(|error| error.io_kind().is_none()) {
            Some(error) => Err(error.clone()),
            None if needs.len() >= ledger::MOST_GENERATED / 2 && self.is_generated() => {
                Err(WorldError::Boundless)
            }
            None if needs.is_empty() => Ok(()),
            None => Err(WorldError::NotLoaded(needs)),
        }
    }

    pub(crate) fn is_generated(&self) -> bool {
        self.storage.level.as_ref().is_some_and(|level| level.is_generated())
    }

    /// Fails if a generator would fill more of `area` than can be gone through.
    pub(crate) fn check_bounded(&self, area: CellBox) -> Result<(), WorldError> {
        let most = ledger::MOST_GENERATED - 1;
        let is_endless = |layer: &dyn crate::layer::AnyLayer| {
            layer.ledger().stacks_in(area.into()).nth(most).is_some()
                || layer.ledger().keys_in(self.chunk_size(), area).nth(most).is_some()
        };
        let endless = self.is_generated() && self.layers.iter().any(|layer| is_endless(&**layer));
        if endless { Err(WorldError::Boundless) } else { Ok(()) }
    }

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
        self.memory.depth += 1;
        let result = loop {
            let loaded = match call(self) {
                Err(WorldError::NotLoaded(needs)) => self.load_blocking(&needs),
                Err(WorldError::MapNotOpen(map)) => self.open_raw_map(&map),
                result => break result,
            };
            if let Err(error) = loaded {
                break Err(error);
            }
        };
        self.memory.depth -= 1;
        result
    }
}

impl WorldError {
    /// The kind of the I/O error, if that is what this is.
    pub(crate) fn io_kind(&self) -> Option<std::io::ErrorKind> {
        let Self::File(error) = self else { return None };
        if let FileErrorKind::Io { error, .. } = error.kind() { Some(error.kind()) } else { None }
    }
}
