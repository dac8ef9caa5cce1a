//! Fast reads of cells that lie close together.

use super::Map;
use crate::chunk::Window;
use crate::{BRICK_SIDE, CellBox, CellPos, Chunk, ChunkSize, Face, LocalPos, PackedChunk, Value};

/// Reads a map, remembering where it last was. It borrows the map, so it cannot go stale; give each
/// thread its own.
///
/// ```
/// use tilecraft_grid::{CellPos, Map};
///
/// let map: Map<u8> = [([0, 0, 0], 1), ([0, -1, 0], 2)].into_iter().collect();
/// let mut cursor = map.cursor();
/// assert_eq!(CellPos::ZERO.neighbours().filter(|&pos| cursor.get(pos).is_some()).count(), 1);
/// ```
#[derive(Debug)]
pub struct Cursor<'a, T, C = PackedChunk<T>> {
    map: &'a Map<T, C>,
    /// A cell of the brick that `window` shows.
    last: CellPos,
    window: Window<'a, T>,
    /// The last chunk that could not be read through a window.
    plain: Option<Plain<'a, C>>,
}

#[derive(Debug)]
struct Plain<'a, C> {
    cells: CellBox,
    /// Where its low corner would be if coordinates wrapped.
    origin: CellPos,
    chunk: Option<&'a C>,
}

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// A reader that is faster than [`get`](Self::get) when each cell is near the last.
    #[inline]
    pub fn cursor(&self) -> Cursor<'_, T, C> {
        Cursor { map: self, last: CellPos::ZERO, window: Window::closed(), plain: None }
    }
}

impl<'a, T: Value, C: Chunk<Value = T>> Cursor<'a, T, C> {
    /// The value in a cell, anywhere in the map.
    #[inline(always)]
    pub fn get(&mut self, pos: impl Into<CellPos>) -> Option<&'a T> {
        let pos = pos.into();
        let differing = (pos.x ^ self.last.x) | (pos.y ^ self.last.y) | (pos.z ^ self.last.z);
        if (differing as u32) < BRICK_SIDE
            && let Some(value) = self.window.get(pos)
        {
            return value.as_ref();
        }
        self.move_to(pos)
    }

    /// The value in the cell across `face` from `pos`; `None` also past the ends of `i32`.
    #[inline]
    pub fn neighbour(&mut self, pos: CellPos, face: Face) -> Option<&'a T> {
        self.get(pos.neighbour(face)?)
    }

    #[inline(always)]
    fn move_to(&mut self, pos: CellPos) -> Option<&'a T> {
        if let Some(plain) = &self.plain {
            std::hint::cold_path();
            if plain.cells.contains(pos) {
                return plain.get(pos);
            }
        }
        if self.map.size.is_default() {
            let (key, local) = ChunkSize::DEFAULT.split(pos);
            let window = match self.map.chunk(key).map(|chunk| chunk.as_packed()) {
                Some(Some(packed)) => packed.window(local),
                Some(None) => None,
                None => Some(Window::empty()),
            };
            if let Some(window) = window {
                (self.last, self.window) = (pos, window);
                return self.window.get(pos)?.as_ref();
            }
        }
        self.plain = Plain::around(self.map, pos.x, pos.y, pos.z);
        self.plain.as_ref()?.get(pos)
    }
}

impl<'a, C: Chunk> Plain<'a, C> {
    #[cold]
    #[inline(never)]
    fn around(map: &'a Map<C::Value, C>, x: i32, y: i32, z: i32) -> Option<Self> {
        let key = map.size.key_of(CellPos::new(x, y, z));
        let origin = map.size.join_stored(key, LocalPos::ZERO);
        Some(Self { cells: map.size.chunk_box(key)?, origin, chunk: map.chunk(key).map(|chunk| &**chunk) })
    }

    #[inline(always)]
    fn get(&self, pos: CellPos) -> Option<&'a C::Value> {
        let local = |pos: i32, origin: i32| pos.wrapping_sub(origin) as u32;
        self.chunk?.get(LocalPos::new(
            local(pos.x, self.origin.x),
            local(pos.y, self.origin.y),
            local(pos.z, self.origin.z),
        ))
    }
}
