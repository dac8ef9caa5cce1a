//! Reading chunks from wherever they are kept. Nothing here touches a store, so it runs on any thread.

use super::scratch::Spilled;
use crate::edit::decode_chunk;
use crate::layout::{EMPTIED, FILLED, Numbering, damaged};
use crate::maps::as_tiles;
use crate::storage::{Level, savegame};
use crate::{CellError, parallel};
use std::sync::Arc;
use tilecraft_brush::Rect;
use tilecraft_codec::file::{FileError, FileReader};
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_grid::{CellBox, Chunk, ChunkKey, ChunkSize, PackedChunk};

/// What a world's cells can hold.
pub(crate) trait CellValue: tilecraft_grid::Value + tilecraft_codec::Value {}

impl<V: tilecraft_grid::Value + tilecraft_codec::Value> CellValue for V {}

/// A chunk that was looked for; `None` if there is none.
pub(crate) type Found<V> = Result<Option<PackedChunk<V>>, CellError>;

/// Some chunks of one map.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) map: &'a str,
    pub(crate) size: ChunkSize,
    pub(crate) keys: &'a [ChunkKey],
    /// Whether to share the work among rayon's threads. A job on a worker leaves them to other jobs.
    pub(crate) in_parallel: bool,
}

impl Wanted<'_> {
    pub(crate) fn each<T: Sync, U: Send>(self, items: &[T], work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
        if self.in_parallel { parallel::map(items, work) } else { items.iter().map(work).collect() }
    }
}

/// One save of a file, and what its kind numbers mean.
#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub(crate) reader: FileReader,
    pub(crate) numbering: Arc<Numbering>,
}

impl Stored {
    pub(crate) fn decode<V: CellValue>(
        &self,
        map: &str,
        size: ChunkSize,
        key: ChunkKey,
        bytes: Bytes,
    ) -> Found<V> {
        let decode = || {
            let mut packed = decode_chunk::<V>(bytes, size)?;
            as_tiles(&mut packed).map_or(Ok(()), |tiles| self.numbering.to_memory(tiles))?;
            Ok(Some(packed))
        };
        decode().map_err(|error| damaged(map, key, error).in_file(self.reader.source().name()).into())
    }

    pub(crate) fn read<V: CellValue>(&self, wanted: Wanted<'_>) -> Vec<Found<V>> {
        let read = match self.reader.chunks(wanted.map, wanted.keys) {
            Ok(read) => read.into_iter().map(|bytes| bytes.map_err(CellError::from)).collect(),
            Err(error) => vec![Err(error.into()); wanted.keys.len()],
        };
        wanted.each(&Vec::from_iter(wanted.keys.iter().zip(read)), |(key, bytes)| {
            bytes.clone()?.map_or(Ok(None), |bytes| self.decode(wanted.map, wanted.size, **key, bytes))
        })
    }
}

impl Level {
    pub(crate) fn read<V: CellValue>(&self, wanted: Wanted<'_>) -> Vec<Found<V>> {
        match (&self.file, &self.generated) {
            (Some(file), _) => file.read(wanted),
            (None, Some(generated)) => generated.read(wanted),
            (None, None) => wanted.keys.iter().map(|_| Ok(None)).collect(),
        }
    }
}

/// An origin of chunks that cannot be waited for, such as a live server. The chunks are handed to
/// [`Store::receive_chunk`](crate::Store::receive_chunk) when they come.
pub trait Remote: std::fmt::Debug + Send + Sync {
    /// Notes that chunks of the map with this name are wanted. It is called on any thread, and again and again
    /// until they have come.
    fn request(&self, map: &str, keys: &[ChunkKey]);
}

/// Where the chunks come from that are neither in memory nor in the scratch store.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Nowhere,
    /// On a disk, on a web server or in memory.
    File(Stored),
    /// A file or a generator, with the player's changes if they have been saved.
    Level(Arc<Level>, Option<Stored>),
    Remote(Arc<dyn Remote>),
}

impl Origin {
    /// The keys that a map has in some stacks. One may come more than once.
    pub(crate) fn keys(&self, map: &str, stacks: Rect) -> Result<Vec<ChunkKey>, FileError> {
        let (x, z) = (stacks.min().x..=stacks.max().x, stacks.min().z..=stacks.max().z);
        let each =
            self.trees(map).into_iter().map(|(file, map)| file.keys_in_columns(&map, x.clone(), z.clone()));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// A box around the keys of a map, found without reading.
    pub(crate) fn key_bounds(&self, map: &str) -> Option<CellBox> {
        let each = self.trees(map).into_iter().filter_map(|(file, map)| file.catalog().key_bounds(&map));
        each.map(|(min, max)| CellBox::new([min.x, min.y, min.z], [max.x, max.y, max.z]))
            .reduce(CellBox::union)
    }

    /// The files that a map's chunks are stored in, each with the name that it has for them.
    fn trees(&self, map: &str) -> Vec<(&FileReader, String)> {
        let (whole, changes) = match self {
            Self::File(file) => (Some(file), None),
            Self::Level(level, changes) => (level.file.as_ref(), changes.as_ref()),
            Self::Nowhere | Self::Remote(_) => (None, None),
        };
        let changes = changes
            .into_iter()
            .flat_map(|own| [FILLED, EMPTIED].map(|side| (&own.reader, format!("{side}{map}"))));
        changes.chain(whole.map(|own| (&own.reader, map.to_owned()))).collect()
    }

    /// One answer for each key, or none if they come later.
    pub(crate) fn read<V: CellValue>(&self, wanted: Wanted<'_>) -> Vec<Found<V>> {
        let mut read = match self {
            Self::Level(level, Some(changes)) => return savegame::apply(level.read(wanted), changes, wanted),
            Self::Level(level, None) => return level.read(wanted),
            Self::Remote(remote) => {
                remote.request(wanted.map, wanted.keys);
                return Vec::new();
            }
            Self::File(file) => file.read(wanted).into_iter(),
            Self::Nowhere => Vec::new().into_iter(),
        };
        let listed = |key| {
            let error = ReadError::invalid(0, "the index lists it and does not lead to it");
            read.next().transpose()?.flatten().map(Some).ok_or_else(|| damaged(wanted.map, key, error).into())
        };
        wanted.keys.iter().copied().map(listed).collect()
    }
}

impl Spilled {
    pub(crate) fn decode<V: CellValue>(
        &self,
        map: &str,
        size: ChunkSize,
        key: ChunkKey,
    ) -> Result<PackedChunk<V>, FileError> {
        if self.is_empty() {
            return Ok(PackedChunk::new(size));
        }
        decode_chunk(self.read()?, size)
            .map_err(|error| damaged(map, key, error).in_file("the scratch store"))
    }
}
