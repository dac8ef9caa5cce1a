//! Loading chunks from the file, and freeing them again.

use crate::layer::{MapId, WorldChunk};
use crate::{World, WorldError};
use tilecraft_codec::Bytes;
use tilecraft_codec::ReadError;
use tilecraft_codec::file::{FileError, Place};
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
        self.layers.iter().map(|layer| layer.loaded().len()).sum()
    }

    /// Reads and decodes the chunks that a call said it lacked, in parallel.
    ///
    /// # Errors
    /// For the first that cannot be read. The others are loaded all the same.
    pub fn load_blocking(&mut self, needs: &Needs) -> Result<(), WorldError> {
        let _span = tracing::debug_span!("load", chunks = needs.len()).entered();
        let Some(reader) = self.storage.reader.clone() else { return Ok(()) };
        for group in needs.0.chunk_by(|a, b| a.0 == b.0) {
            let layer = self.layers.get_mut(group[0].0).ok_or(WorldError::ForeignMap)?;
            let ledger = layer.ledger();
            let keys: Vec<_> =
                group.iter().map(|need| need.1).filter(|key| ledger.unloaded.contains(key)).collect();
            let unlisted = |key| {
                let place = Place::Chunk { map: ledger.name.clone(), key };
                FileError::damaged(place, ReadError::invalid(0, "the index lists it and does not lead to it"))
            };
            let read = keys.iter().zip(reader.chunks(&ledger.name, &keys)?);
            let chunks = read.map(|(&key, bytes)| {
                (key, bytes.and_then(|bytes| bytes.ok_or_else(|| unlisted(key))).map_err(Into::into))
            });
            let chunks = chunks.collect();
            layer.load(chunks, &self.storage.numbering, &reader.source().name());
        }
        self.require(needs.0.iter().copied())
    }

    /// Loads the chunks of every map that touch a box, and tries damaged ones again.
    ///
    /// # Errors
    /// As for [`load_blocking`](Self::load_blocking).
    pub fn load_area_blocking(&mut self, area: CellBox) -> Result<(), WorldError> {
        let size = self.chunk_size();
        let layers = self.layers.iter().enumerate();
        let keys =
            layers.flat_map(|(index, layer)| layer.ledger().keys_in(size, area).map(move |key| (index, key)));
        self.load_blocking(&self.lacking(keys))
    }

    /// Takes in a chunk that the host fetched itself, through the [`Catalog`] of
    /// [`reader`](Self::reader). One that is already in memory, or is not in the file, is ignored.
    ///
    /// [`Catalog`]: tilecraft_codec::file::Catalog
    ///
    /// # Errors
    /// If the bytes are not such a chunk.
    pub fn supply(&mut self, map: &str, key: ChunkKey, bytes: Bytes) -> Result<(), WorldError> {
        let waits = |ledger: &crate::layer::Ledger| ledger.name == map && ledger.unloaded.contains(&key);
        let Some(index) = self.layers.iter().position(|layer| waits(layer.ledger())) else { return Ok(()) };
        let file = self.reader().map(|reader| reader.source().name()).unwrap_or_default();
        self.layers[index].load(vec![(key, Ok(bytes))], &self.storage.numbering, &file);
        self.require([(index, key)])
    }

    /// Frees the chunks that `free` says yes to. Those with unsaved edits always stay.
    pub fn unload(&mut self, mut free: impl FnMut(ChunkKey) -> bool) {
        for layer in &mut self.layers {
            layer.loaded().into_iter().filter(|&key| free(key)).for_each(|key| layer.unload(key));
        }
    }

    /// Those of `chunks`, each a layer and a key, that are only in the file.
    pub(crate) fn lacking(&self, chunks: impl IntoIterator<Item = (usize, ChunkKey)>) -> Needs {
        let unloaded = |(layer, key): &(usize, ChunkKey)| self.layers[*layer].ledger().unloaded.contains(key);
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
        match needs.0.iter().find_map(|(layer, key)| self.layers[*layer].ledger().damaged.get(key)) {
            Some(error) => Err(error.clone()),
            None if needs.is_empty() => Ok(()),
            None => Err(WorldError::NotLoaded(needs)),
        }
    }

    /// Makes a blocking twin of any call: runs it, loading what it says it lacks, until it lacks nothing.
    ///
    /// # Errors
    /// The call's own, and those of [`load_blocking`](Self::load_blocking).
    pub fn blocking<T>(
        &mut self,
        mut call: impl FnMut(&mut Self) -> Result<T, WorldError>,
    ) -> Result<T, WorldError> {
        loop {
            match call(self) {
                Err(WorldError::NotLoaded(needs)) => self.load_blocking(&needs)?,
                Err(WorldError::MapNotOpen(map)) => self.open_raw_map(&map)?,
                result => return result,
            }
        }
    }
}
