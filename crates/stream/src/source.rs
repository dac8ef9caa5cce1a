//! Where chunks come from.

use std::convert::Infallible;
use tilecraft_grid::{CellBox, Chunk, ChunkKey, Map, SharedChunk, Value};

/// Makes chunks for a [`Streamer`](crate::Streamer): from a map, a file, a generator.
pub trait ChunkSource {
    /// What the host receives for a chunk.
    type Chunk;
    /// Why a chunk could not be made.
    type Error;

    /// Adds the keys of the chunks that touch `area` and may hold something. Naming too many costs
    /// time only.
    fn keys_in(&mut self, area: CellBox, keys: &mut Vec<ChunkKey>);

    /// Makes these chunks, and gives one answer for each in the same order; `Ok(None)` for an empty one.
    fn load(&mut self, keys: &[ChunkKey]) -> Vec<Result<Option<Self::Chunk>, Self::Error>>;
}

impl<T: Value, C: Chunk<Value = T>> ChunkSource for Map<T, C> {
    type Chunk = SharedChunk<C>;
    type Error = Infallible;

    fn keys_in(&mut self, area: CellBox, keys: &mut Vec<ChunkKey>) {
        keys.extend(self.chunks_in(area).map(|(key, ..)| key));
    }

    fn load(&mut self, keys: &[ChunkKey]) -> Vec<Result<Option<Self::Chunk>, Infallible>> {
        keys.iter().map(|&key| Ok(self.chunk(key).cloned())).collect()
    }
}
