//! Chunks on their way out of a world: to its file, its savegame or its scratch store.

use super::{Level, savegame};
use crate::CellError;
use crate::edit::encode_chunk;
use crate::layout::Numbering;
use crate::maps::{Layer, WorldChunk, as_tiles, kinds_in};
use crate::residency::{Scratch, Spilled, Wanted};
use std::borrow::Cow;
use std::sync::Arc;
use tilecraft_codec::Bytes;
use tilecraft_codec::chunk::Mode;
use tilecraft_codec::file::FileError;
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, KindId, PackedChunk, SharedChunk};

/// A chunk of any kind on its way out of the world.
pub(crate) trait Unsaved: Send + Sync {
    fn is_empty(&self) -> bool;
    fn is_spilled(&self) -> bool;
    fn kinds(&self) -> Vec<KindId>;
    fn encode(&self, numbering: &Numbering, mode: Mode) -> Result<Bytes, FileError>;
    fn spill(&self, scratch: &Scratch) -> Result<Spilled, FileError>;
    /// The cells that were filled, and those that were emptied, to get here from the level.
    fn difference(&self, level: &Level) -> Result<[Arc<dyn Unsaved>; 2], CellError>;
}

pub(crate) struct Snapshot<C> {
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
    /// A chunk that is not lacking, or is spilled, as it is now.
    pub(crate) fn of(layer: &Layer<C>, key: ChunkKey, spilled: Option<&Spilled>) -> Self {
        let cells = match (layer.chunks.get(key), spilled) {
            (Some(chunk), _) => Cells::InMemory(chunk.clone()),
            (None, Some(spilled)) if !spilled.is_empty() => Cells::Spilled(spilled.clone()),
            (None, _) => Cells::Empty,
        };
        Self { map: layer.index.shared_name(), size: layer.index.chunk_size(), key, cells }
    }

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

    #[inline(never)]
    fn kinds(&self) -> Vec<KindId> {
        match &self.cells {
            Cells::Empty => Vec::new(),
            Cells::InMemory(chunk) => kinds_in::<C>(chunk),
            Cells::Spilled(spilled) => spilled.kinds().to_vec(),
        }
    }

    #[inline(never)]
    fn encode(&self, numbering: &Numbering, mode: Mode) -> Result<Bytes, FileError> {
        let mut packed = self.packed()?.into_owned();
        if let Some(tiles) = as_tiles(&mut packed) {
            numbering.to_file(tiles);
        }
        Ok(encode_chunk(&packed, mode)?)
    }

    #[inline(never)]
    fn spill(&self, scratch: &Scratch) -> Result<Spilled, FileError> {
        let bytes = if self.is_empty() { Bytes::new() } else { encode_chunk(&*self.packed()?, Mode::Fast)? };
        scratch.put(&bytes, self.kinds())
    }

    #[inline(never)]
    fn difference(&self, level: &Level) -> Result<[Arc<dyn Unsaved>; 2], CellError> {
        let wanted = Wanted { map: &self.map, size: self.size, keys: &[self.key], in_parallel: false };
        let before = level.read(wanted).pop().transpose()?.flatten();
        let (filled, emptied) = savegame::difference(before.as_ref(), &*self.packed()?);
        Ok([self.with(filled), self.with(emptied)])
    }
}
