//! A game's own maps, filled by a generator.

use crate::edit::{decode_chunk, encode_chunk};
use crate::maps::name_in_file;
use crate::residency::CellValue;
use crate::{CellError, Store, Transaction, WorldChunk, parallel};
use std::any::Any;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use tilecraft_codec::chunk::Mode;
use tilecraft_codec::{Bytes, WriteError};
use tilecraft_grid::{ChunkKey, ChunkSize, EditError, Map, PackedChunk};

/// A map of a game's own that a [`Generator`](crate::Generator) fills, such as one of biomes or of ore. Open
/// it by its name as usual. Its chunks are made, freed, edited and saved like those of the ground.
#[derive(Clone)]
pub struct GeneratedMap {
    name: String,
    pub(super) heights: Option<RangeInclusive<i32>>,
    source: Arc<dyn Source>,
}

impl GeneratedMap {
    /// `generate` makes one chunk, on any thread and the same every time. It is asked for the chunks within the
    /// generator's [`heights`](crate::Generator::heights) and [`columns`](crate::Generator::columns).
    pub fn new<C: WorldChunk>(
        name: impl Into<String>,
        generate: impl Fn(ChunkKey, ChunkSize) -> C + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), heights: None, source: Arc::new(Typed(Box::new(generate))) }
    }

    /// With these heights in place of the generator's, as for a flat map at y = 0.
    #[must_use]
    pub fn with_heights(self, heights: RangeInclusive<i32>) -> Self {
        Self { heights: Some(heights), ..self }
    }

    pub(super) fn name_in_file(&self) -> Result<String, CellError> {
        self.source.name_in_file(&self.name)
    }

    /// One chunk, for a map that was opened with any type or with none.
    pub(super) fn read<V: CellValue>(
        &self,
        key: ChunkKey,
        size: ChunkSize,
    ) -> Result<PackedChunk<V>, CellError> {
        let chunk = self.source.generate(key, size)?;
        if (&*chunk as &dyn Any).is::<PackedChunk<V>>() {
            return Ok(*(chunk as Box<dyn Any>).downcast().expect("it has that type"));
        }
        let mistyped = |cause: String| CellError::MapValue { map: self.name.clone(), cause };
        let bytes = chunk.encode().map_err(|error| mistyped(error.to_string()))?;
        decode_chunk(bytes, size).map_err(|error| mistyped(error.to_string()))
    }

    /// The transaction that writes some of its chunks into a store, which this opens the map in.
    pub(super) fn writing(&self, store: &mut Store, keys: &[ChunkKey]) -> Result<Transaction, CellError> {
        self.source.writing(store, &self.name, keys)
    }
}

impl fmt::Debug for GeneratedMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GeneratedMap").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A [`PackedChunk`] of any values.
trait Packed: Any {
    fn encode(&self) -> Result<Bytes, WriteError>;
}

impl<V: CellValue> Packed for PackedChunk<V> {
    fn encode(&self) -> Result<Bytes, WriteError> {
        encode_chunk(self, Mode::Fast)
    }
}

/// A [`Typed`] of any chunk kind.
trait Source: Send + Sync {
    fn name_in_file(&self, name: &str) -> Result<String, CellError>;
    fn generate(&self, key: ChunkKey, size: ChunkSize) -> Result<Box<dyn Packed>, EditError>;
    fn writing(&self, store: &mut Store, name: &str, keys: &[ChunkKey]) -> Result<Transaction, CellError>;
}

struct Typed<C>(Box<dyn Fn(ChunkKey, ChunkSize) -> C + Send + Sync>);

impl<C: WorldChunk> Source for Typed<C> {
    fn name_in_file(&self, name: &str) -> Result<String, CellError> {
        name_in_file::<C>(name)
    }

    fn generate(&self, key: ChunkKey, size: ChunkSize) -> Result<Box<dyn Packed>, EditError> {
        let chunk = self.0(key, size);
        if chunk.size() != size {
            return Err(EditError::ChunkSize { expected: size, found: chunk.size() });
        }
        Ok(Box::new(chunk.to_packed().into_owned()))
    }

    fn writing(&self, store: &mut Store, name: &str, keys: &[ChunkKey]) -> Result<Transaction, CellError> {
        let (map, size) = (store.open_map::<C>(name)?, store.contents().chunk_size());
        let mut cells = Map::<C::Value, C>::new(size);
        for (key, chunk) in parallel::map(keys, |&key| (key, self.0(key, size))) {
            cells.insert_chunk(key, chunk)?;
        }
        Ok(Transaction::new().overlay(map, cells))
    }
}
