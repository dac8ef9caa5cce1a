//! Reading chunks from wherever they are kept. Nothing here touches a world, so it runs on any thread.

use super::scratch::Spilled;
use crate::edit::decode_chunk;
use crate::layer::{as_tiles, check_kind, kinds_in};
use crate::storage::{Level, Numbering, savegame};
use crate::{WorldError, parallel};
use std::any::Any;
use std::sync::Arc;
use tilecraft_codec::file::{FileError, FileReader, Place};
use tilecraft_codec::{Bytes, ReadError};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, EditError, PackedChunk, Slot};

/// What a world's cells can hold.
pub(crate) trait CellValue: tilecraft_grid::Value + tilecraft_codec::Value {}

impl<V: tilecraft_grid::Value + tilecraft_codec::Value> CellValue for V {}

/// A chunk that was looked for; `None` if there is none.
pub(crate) type Found<V> = Result<Option<PackedChunk<V>>, WorldError>;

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
    fn each<T: Sync, U: Send>(self, items: &[T], work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
        if self.in_parallel { parallel::map(items, work) } else { items.iter().map(work).collect() }
    }
}

pub(crate) fn damaged(map: &str, key: ChunkKey, error: ReadError) -> FileError {
    FileError::damaged(Place::Chunk { map: map.to_owned(), key }, error)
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
            Ok(read) => read.into_iter().map(|bytes| bytes.map_err(WorldError::from)).collect(),
            Err(error) => vec![Err(error.into()); wanted.keys.len()],
        };
        wanted.each(&Vec::from_iter(wanted.keys.iter().zip(read)), |(key, bytes)| {
            bytes.clone()?.map_or(Ok(None), |bytes| self.decode(wanted.map, wanted.size, **key, bytes))
        })
    }
}

impl Level {
    pub(crate) fn read<V: CellValue>(&self, wanted: Wanted<'_>) -> Vec<Found<V>> {
        let (slot, size) = (Slot::from_name(wanted.map), wanted.size);
        match (&self.file, slot.and_then(|slot| Some((slot, self.generator_of(slot)?)))) {
            (Some(file), _) => file.read(wanted),
            (None, Some((slot, generator))) => wanted.each(wanted.keys, |&key| {
                let columns =
                    tilecraft_brush::Rect::of_stack(key.into(), size).intersection(generator.columns());
                let bottom = size.origin(key)[1];
                let reaches = |heights: std::ops::RangeInclusive<i32>| {
                    i64::from(*heights.end()) >= bottom
                        && i64::from(*heights.start()) < bottom + i64::from(size.y())
                };
                if columns.is_empty() || !generator.heights(columns).is_some_and(reaches) {
                    return Ok(None);
                }
                let tiles = generator.generate(slot, key, size);
                if tiles.size() != size {
                    return Err(EditError::ChunkSize { expected: size, found: tiles.size() }.into());
                }
                kinds_in(&tiles).into_iter().try_for_each(|kind| check_kind(&self.kinds, kind))?;
                Ok((&mut Some(tiles) as &mut dyn Any).downcast_mut().and_then(Option::take))
            }),
            (None, None) => wanted.keys.iter().map(|_| Ok(None)).collect(),
        }
    }
}

/// Everything outside memory that a world's saved chunks come from.
#[derive(Clone, Debug)]
pub(crate) struct Origins {
    /// The world's own file. Over a level, that is a savegame.
    pub(crate) file: Option<Stored>,
    pub(crate) level: Option<Arc<Level>>,
}

impl Origins {
    pub(crate) fn read<V: CellValue>(&self, wanted: Wanted<'_>) -> Vec<Found<V>> {
        match (&self.level, &self.file) {
            (Some(level), Some(changes)) => savegame::apply(level.read(wanted), changes, wanted),
            (Some(level), None) => level.read(wanted),
            (None, file) => {
                let mut read = file.iter().flat_map(|file| file.read(wanted));
                let listed = |key| {
                    let error = ReadError::invalid(0, "the index lists it and does not lead to it");
                    read.next()
                        .transpose()?
                        .flatten()
                        .map(Some)
                        .ok_or_else(|| damaged(wanted.map, key, error).into())
                };
                wanted.keys.iter().copied().map(listed).collect()
            }
        }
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
