//! A boundless map of cells, and single cells and whole chunks in it.

mod changes;
mod copy;
mod cursor;
mod directory;
mod fill;
mod iter;
mod many;
mod raycast;

pub use changes::Revision;
pub use copy::RegionCopy;
pub use cursor::Cursor;
pub use iter::Cells;
pub use raycast::{RayHit, raycast_chunks};

use crate::{CellBox, CellPos, Chunk, ChunkKey, ChunkSize, EditError, PackedChunk, SharedChunk, Value};
use changes::ChangeLog;
use directory::{Directory, Entry};
use std::any::Any;
use std::marker::PhantomData;

/// A value of type `T`, or nothing, in every cell of a boundless space, stored in chunks of kind `C`.
///
/// Only chunks with something in them exist. Cloning shares the chunks; see
/// [`snapshot`](Self::snapshot).
///
/// ```
/// use tilecraft_grid::{ChunkSize, Map, SparseChunk};
///
/// let mut spawns: Map<String, SparseChunk<String>> = Map::new(ChunkSize::new(16, 256, 16)?);
/// spawns.set([-1_000_000, 64, 12], "goblin".to_owned());
/// assert_eq!(spawns.remove([-1_000_000, 64, 12]).as_deref(), Some("goblin"));
/// assert_eq!(spawns.chunk_count(), 0);
/// # Ok::<(), tilecraft_grid::ChunkSizeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Map<T, C = PackedChunk<T>> {
    size: ChunkSize,
    directory: Directory<C>,
    changes: ChangeLog,
    len: u64,
    edit_limit: u64,
    value: PhantomData<fn() -> T>,
}

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// An empty map. It allocates nothing.
    pub fn new(size: ChunkSize) -> Self {
        Self {
            size,
            directory: Directory::default(),
            changes: ChangeLog::default(),
            len: 0,
            edit_limit: fill::DEFAULT_EDIT_LIMIT,
            value: PhantomData,
        }
    }

    /// The size of its chunks.
    #[inline]
    pub fn chunk_size(&self) -> ChunkSize {
        self.size
    }

    /// How many cells are filled.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether no cell is filled.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The value in a cell. For many reads close together, a [`cursor`](Self::cursor) is faster.
    #[inline(always)]
    pub fn get(&self, pos: impl Into<CellPos>) -> Option<&T> {
        let pos = pos.into();
        if self.size.is_default() {
            self.get_as(ChunkSize::DEFAULT, pos)
        } else {
            self.get_any_size(pos.x, pos.y, pos.z)
        }
    }

    #[inline(always)]
    fn get_as(&self, size: ChunkSize, pos: CellPos) -> Option<&T> {
        let (key, local) = size.split(pos);
        self.directory.get(key)?.chunk.get(local)
    }

    /// Out of line, so that a caller's loop holds only the code and registers of the default size. It
    /// takes the position apart for the same reason.
    #[cold]
    #[inline(never)]
    fn get_any_size(&self, x: i32, y: i32, z: i32) -> Option<&T> {
        self.get_as(self.size, CellPos::new(x, y, z))
    }

    /// The value in a cell, or `empty` if it has none. Unlike `get(pos).unwrap_or(..)` it does not branch
    /// on which, so it is much faster when that is hard to predict.
    #[inline(always)]
    pub fn get_or(&self, pos: impl Into<CellPos>, empty: T) -> T
    where
        T: Copy,
    {
        let pos = pos.into();
        if !self.size.is_default() {
            return *self.get_any_size(pos.x, pos.y, pos.z).unwrap_or(&empty);
        }
        let (key, local) = ChunkSize::DEFAULT.split(pos);
        let Some(entry) = self.directory.get(key) else { return empty };
        match entry.chunk.as_packed().and_then(|packed| packed.get_or(local, empty)) {
            Some(value) => value,
            None => *self.get_any_size(pos.x, pos.y, pos.z).unwrap_or(&empty),
        }
    }

    /// Fills a cell and returns what it held. For many scattered cells, [`set_many`](Self::set_many) is faster.
    #[inline(always)]
    pub fn set(&mut self, pos: impl Into<CellPos>, value: T) -> Option<T> {
        let pos = pos.into();
        // While a write waits for its cell to arrive from memory, the processor goes on to as many of the next
        // as it has registers for. So every instruction on this path slows scattered writes.
        let (key, local) = ChunkSize::DEFAULT.split(pos);
        if self.size.is_default()
            && let Some(chunk) = self.directory.writable(key, self.changes.next())
        {
            let old = match (chunk as &mut dyn Any).downcast_mut::<PackedChunk<T>>() {
                Some(packed) => match packed.set_quickly(local, &value) {
                    Some(old) => old,
                    None => return self.set_any(pos.x, pos.y, pos.z, value),
                },
                None => chunk.set(local, Some(value)),
            };
            self.len += u64::from(old.is_none());
            return old;
        }
        self.set_any(pos.x, pos.y, pos.z, value)
    }

    /// For every case. It takes the position apart so that the caller can keep it in registers.
    #[inline(never)]
    fn set_any(&mut self, x: i32, y: i32, z: i32, value: T) -> Option<T> {
        let pos = CellPos::new(x, y, z);
        let (key, local) = self.size.split(pos);
        let Some(chunk) = self.directory.writable(key, self.changes.next()) else {
            return self.put(pos, Some(value));
        };
        let old = chunk.set(local, Some(value));
        self.len += u64::from(old.is_none());
        old
    }

    /// Empties a cell and returns what it held.
    pub fn remove(&mut self, pos: impl Into<CellPos>) -> Option<T> {
        self.put(pos.into(), None)
    }

    /// Fills or empties a cell, and returns what it held.
    pub fn put(&mut self, pos: CellPos, value: Option<T>) -> Option<T> {
        let (key, local) = self.size.split(pos);
        let old = self.chunk(key).and_then(|chunk| chunk.get(local));
        if old == value.as_ref() {
            return old.cloned();
        }
        self.write_chunk(key, |chunk| chunk.set(local, value))
    }

    /// The smallest box around the filled cells. It looks inside only the outermost chunks.
    pub fn bounds(&self) -> Option<CellBox> {
        let ends = self.directory.iter().map(|entry| (entry.key, entry.key));
        let (min, max) = ends.reduce(|a, b| (a.0.min_each(b.0), a.1.max_each(b.1)))?;
        let inner = |key: ChunkKey| {
            (0..3).all(|a| ![min, max].iter().any(|end| end.to_array()[a] == key.to_array()[a]))
        };
        self.chunks()
            .filter(|(key, _)| !inner(*key))
            .filter_map(|(key, chunk)| Some(self.size.join_stored_box(key, chunk.bounds()?)))
            .reduce(CellBox::union)
    }

    /// A copy that later edits to either map do not reach. It shares every chunk until one side writes
    /// to it, so it costs a few nanoseconds a chunk and nothing a cell.
    #[must_use]
    pub fn snapshot(&self) -> Self {
        self.clone()
    }

    /// How many chunks hold something.
    pub fn chunk_count(&self) -> usize {
        self.directory.len()
    }

    /// The chunk at `key`, unless it is empty.
    #[inline(always)]
    pub fn chunk(&self, key: ChunkKey) -> Option<&SharedChunk<C>> {
        self.directory.get(key).map(|entry| &entry.chunk)
    }

    /// Puts a whole chunk in place and returns the one that was there. An empty chunk is not kept.
    ///
    /// # Errors
    /// If the chunk's size is not the map's, or it has cells past the ends of `i32`.
    pub fn insert_chunk(
        &mut self,
        key: ChunkKey,
        chunk: impl Into<SharedChunk<C>>,
    ) -> Result<Option<SharedChunk<C>>, EditError> {
        let chunk = chunk.into();
        if chunk.size() != self.size {
            return Err(EditError::ChunkSize { expected: self.size, found: chunk.size() });
        }
        if !self.is_whole(key) && !self.fits_space(key, &chunk) {
            return Err(EditError::ChunkOutOfSpace(key));
        }
        Ok(if chunk.is_empty() { self.remove_chunk(key) } else { self.replace_chunk(key, chunk) })
    }

    /// Takes a whole chunk out.
    pub fn remove_chunk(&mut self, key: ChunkKey) -> Option<SharedChunk<C>> {
        let mut entry = self.directory.remove(key)?;
        self.changes.record(key, &mut entry.revision);
        self.len -= entry.chunk.len() as u64;
        Some(entry.chunk)
    }

    /// Lets `edit` work on a chunk directly, to use what its kind does best. The chunk is made if
    /// need be, counts as changed, and is dropped if it ends up empty.
    ///
    /// # Errors
    /// As for [`insert_chunk`](Self::insert_chunk); the edit is then discarded.
    pub fn edit_chunk<R>(&mut self, key: ChunkKey, edit: impl FnOnce(&mut C) -> R) -> Result<R, EditError> {
        if self.is_whole(key) {
            return Ok(self.write_chunk(key, edit));
        }
        let mut chunk = self.chunk(key).map_or_else(|| C::new(self.size), |chunk| C::clone(chunk));
        let result = edit(&mut chunk);
        self.insert_chunk(key, chunk).map(|_| result)
    }

    /// Whether every cell of the chunk has a position.
    fn is_whole(&self, key: ChunkKey) -> bool {
        self.size.clip(key, CellBox::EVERYWHERE) == Some(self.size.local_box())
    }

    fn fits_space(&self, key: ChunkKey, chunk: &C) -> bool {
        let space = self.size.clip(key, CellBox::EVERYWHERE);
        chunk.bounds().is_none_or(|bounds| space.is_some_and(|space| space.encloses(bounds)))
    }

    fn replace_chunk(&mut self, key: ChunkKey, chunk: SharedChunk<C>) -> Option<SharedChunk<C>> {
        self.len += chunk.len() as u64;
        if let Some(entry) = self.directory.get_mut(key) {
            self.changes.record(key, &mut entry.revision);
            self.len -= entry.chunk.len() as u64;
            return Some(std::mem::replace(&mut entry.chunk, chunk));
        }
        let mut entry = Entry { key, chunk, revision: Revision::START };
        self.changes.record(key, &mut entry.revision);
        self.directory.insert(entry);
        None
    }

    /// Runs `edit` on the chunk, new or unshared as need be, and keeps the books.
    fn write_chunk<R>(&mut self, key: ChunkKey, edit: impl FnOnce(&mut C) -> R) -> R {
        let Some(entry) = self.directory.get_mut(key) else {
            let mut chunk = C::new(self.size);
            let result = edit(&mut chunk);
            if !chunk.is_empty() {
                self.replace_chunk(key, chunk.into());
            }
            return result;
        };
        self.changes.record(key, &mut entry.revision);
        let chunk = entry.chunk.make_mut();
        let before = chunk.len();
        let result = edit(chunk);
        self.len = self.len - before as u64 + chunk.len() as u64;
        if chunk.is_empty() {
            self.directory.remove(key);
        }
        result
    }
}

impl<T: Value, C: Chunk<Value = T>> Default for Map<T, C> {
    fn default() -> Self {
        Self::new(ChunkSize::DEFAULT)
    }
}

impl<T: Value, C: Chunk<Value = T>, D: Chunk<Value = T>> PartialEq<Map<T, D>> for Map<T, C> {
    /// Whether both have the same cells, whatever their chunk kinds and sizes.
    fn eq(&self, other: &Map<T, D>) -> bool {
        let mut theirs = other.cursor();
        self.len == other.len && self.iter().all(|(pos, value)| theirs.get(pos) == Some(value))
    }
}

impl<T: Value, C: Chunk<Value = T>, P: Into<CellPos>> Extend<(P, T)> for Map<T, C> {
    fn extend<I: IntoIterator<Item = (P, T)>>(&mut self, cells: I) {
        cells.into_iter().for_each(|(pos, value)| drop(self.set(pos, value)));
    }
}

impl<T: Value, C: Chunk<Value = T>, P: Into<CellPos>> FromIterator<(P, T)> for Map<T, C> {
    /// A map with the default chunk size.
    fn from_iter<I: IntoIterator<Item = (P, T)>>(cells: I) -> Self {
        let mut map = Self::default();
        map.extend(cells);
        map
    }
}
