//! The keys of the index, and how each is written as a step from the one before.

use super::Place;
use crate::{ReadError, Reader, Writer};
use std::sync::Arc;
use tilecraft_grid::ChunkKey;

/// Blobs are indexed like a map, under a name that no map can have.
pub(super) const BLOBS: &str = "";
/// The longest name of a map or blob, in bytes.
pub(super) const MAX_NAME: usize = 255;

/// A chunk's key as `[z, x, y]`, so that sorting keeps each column together.
pub(super) type Zxy = [i32; 3];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Chunk(Zxy),
    /// Behind a thin pointer, so that chunk keys stay small.
    Blob(Arc<String>),
}

pub(super) fn chunk_key([z, x, y]: Zxy) -> ChunkKey {
    ChunkKey::new(x, y, z)
}

impl Key {
    pub(super) fn chunk(key: ChunkKey) -> Self {
        Self::Chunk([key.z, key.x, key.y])
    }

    pub(super) fn blob(name: &str) -> Self {
        Self::Blob(Arc::new(name.to_owned()))
    }

    /// Where the key is in space. Every blob is at the origin.
    pub(super) fn position(&self) -> Zxy {
        match self {
            Self::Chunk(position) => *position,
            Self::Blob(_) => [0; 3],
        }
    }

    /// What errors call the record under this key in `tree`.
    pub(super) fn place(&self, tree: &str) -> Place {
        match self {
            Self::Chunk(position) => Place::Chunk { map: tree.to_owned(), key: chunk_key(*position) },
            Self::Blob(name) => Place::Blob(name.to_string()),
        }
    }
}

/// What errors call the pages of `tree`.
pub(super) fn index_place(tree: &str) -> Place {
    if tree == BLOBS { Place::BlobIndex } else { Place::MapIndex(tree.to_owned()) }
}

/// Writes or reads a run of keys. Each starts with a varint whose low two bits give the step and
/// whose other bits are the caller's, so that the usual steps take no byte of their own.
#[derive(Debug, Default)]
pub(super) struct KeyRun {
    previous: Zxy,
    /// The y of the first key in the previous key's column.
    column_start: i32,
}

const UP: u64 = 0;
const NEXT_COLUMN: u64 = 1;
const SAME_ROW: u64 = 2;
const ANYWHERE: u64 = 3;

impl KeyRun {
    pub(super) fn write(&mut self, writer: &mut Writer, key: &Key, extra: u64) {
        let position = match key {
            Key::Chunk(position) => *position,
            Key::Blob(name) => {
                writer.varint(extra << 2);
                return writer.text(name);
            }
        };
        let delta = [0, 1, 2].map(|axis| i64::from(position[axis]) - i64::from(self.previous[axis]));
        let (step, written) = match delta {
            [0, 0, 1] => (UP, 3),
            [0, 1, _] if position[2] == self.column_start => (NEXT_COLUMN, 3),
            [0, _, _] => (SAME_ROW, 1),
            _ => (ANYWHERE, 0),
        };
        writer.varint(extra << 2 | step);
        delta[written..].iter().for_each(|delta| writer.signed_varint(*delta));
        self.advance(position);
    }

    /// Returns the key and the caller's bits.
    pub(super) fn read(&mut self, reader: &mut Reader, tree: &str) -> Result<(Key, u64), ReadError> {
        let first = reader.varint()?;
        if tree == BLOBS {
            return Ok((Key::blob(reader.text()?), first >> 2));
        }
        let [z, x, y] = self.previous;
        let position = match first & 3 {
            UP => [z, x, offset(reader, y, 1)?],
            NEXT_COLUMN => [z, offset(reader, x, 1)?, self.column_start],
            SAME_ROW => [z, read_offset(reader, x)?, read_offset(reader, y)?],
            _ => [read_offset(reader, z)?, read_offset(reader, x)?, read_offset(reader, y)?],
        };
        self.advance(position);
        Ok((Key::Chunk(position), first >> 2))
    }

    fn advance(&mut self, position: Zxy) {
        if position[..2] != self.previous[..2] {
            self.column_start = position[2];
        }
        self.previous = position;
    }
}

fn offset(reader: &Reader, from: i32, by: i64) -> Result<i32, ReadError> {
    by.saturating_add(from.into()).try_into().map_err(|_| reader.invalid("a chunk key is out of range"))
}

/// Reads a signed varint and adds it to `from`.
pub(super) fn read_offset(reader: &mut Reader, from: i32) -> Result<i32, ReadError> {
    let by = reader.signed_varint()?;
    offset(reader, from, by)
}
