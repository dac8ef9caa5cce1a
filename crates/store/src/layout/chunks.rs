//! Going through the chunks of a file.

use super::{MICRO_PREFIX, Numbering, USER_MAP_PREFIX, damaged};
use crate::{LooseChunk, MicroChunk, TileChunk, parallel};
use tilecraft_codec::chunk::{self, RawChunk};
use tilecraft_codec::file::{FileError, FileReader};
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, LooseCell};

/// Chunks read at a time, which bounds the memory that a check takes.
const BATCH: usize = 1024;

/// Hands `visit` the verified bytes of each chunk of a map, on rayon's threads, and gathers what it
/// returns. Chunks whose checksums fail are passed over.
///
/// # Errors
/// If the index or the file cannot be read.
pub fn each_chunk<T: Send>(
    reader: &FileReader,
    map: &str,
    visit: impl Fn(ChunkKey, Bytes) -> Option<T> + Sync + Send,
) -> Result<Vec<T>, FileError> {
    let mut results = Vec::new();
    for keys in reader.keys(map)?.chunks(BATCH) {
        let whole: Vec<_> = keys
            .iter()
            .zip(reader.chunks(map, keys)?)
            .filter_map(|(key, bytes)| Some((*key, bytes.ok()??)))
            .collect();
        results
            .extend(parallel::map(&whole, |(key, bytes)| visit(*key, bytes.clone())).into_iter().flatten());
    }
    Ok(results)
}

/// Decodes a chunk of one of a world's maps, as far as that can be done without a game's types.
///
/// # Errors
/// If it is damaged, or is of a later version.
pub fn verify(
    map: &str,
    key: ChunkKey,
    bytes: Bytes,
    size: ChunkSize,
    numbering: &Numbering,
) -> Result<(), FileError> {
    let decode = || {
        let bounds = if map.starts_with(USER_MAP_PREFIX) {
            RawChunk::decode(bytes, size)?.cells.bounds()
        } else if map.starts_with(MICRO_PREFIX) {
            chunk::decode::<MicroChunk>(bytes, size)?.bounds()
        } else if map == LooseCell::MAP {
            chunk::decode::<LooseChunk>(bytes, size)?.bounds()
        } else {
            let mut tiles: TileChunk = chunk::decode(bytes, size)?;
            numbering.to_memory(&mut tiles)?;
            tiles.bounds()
        };
        let fits = bounds
            .is_none_or(|bounds| size.join(key, bounds.min()).and(size.join(key, bounds.max())).is_some());
        fits.then_some(())
            .ok_or_else(|| ReadError::invalid(0, "it has cells beyond the range of coordinates"))
    };
    decode().map_err(|error| damaged(map, key, error))
}
