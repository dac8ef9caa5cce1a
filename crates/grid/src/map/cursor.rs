//! Fast reads of cells that lie close together.

use super::Map;
use crate::chunk::Window;
use crate::{
    BRICK_SIDE, CellBox, CellPos, Chunk, ChunkSize, Face, LocalPos, PackedChunk, SharedChunk, Value,
};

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
    /// The low corner of `window`.
    corner: CellPos,
    /// How far `window` reaches from its corner: a brick's side, or 0 when it shows nothing.
    reach: u32,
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
        Cursor { map: self, corner: CellPos::ZERO, reach: 0, window: Window::empty(), plain: None }
    }
}

impl<'a, T: Value, C: Chunk<Value = T>> Cursor<'a, T, C> {
    /// The value in a cell, anywhere in the map.
    #[inline(always)]
    pub fn get(&mut self, pos: impl Into<CellPos>) -> Option<&'a T> {
        let pos = pos.into();
        let x = pos.x.wrapping_sub(self.corner.x) as u32;
        let y = pos.y.wrapping_sub(self.corner.y) as u32;
        let z = pos.z.wrapping_sub(self.corner.z) as u32;
        if x | y | z < self.reach { self.window.get(x, y, z) } else { self.move_to(pos) }
    }

    /// The value in the cell across `face` from `pos`; `None` also past the ends of `i32`.
    #[inline]
    pub fn neighbour(&mut self, pos: CellPos, face: Face) -> Option<&'a T> {
        self.get(pos.neighbour(face)?)
    }

    #[inline(always)]
    fn move_to(&mut self, pos: CellPos) -> Option<&'a T> {
        if let Some(plain) = self.plain.as_ref().filter(|plain| plain.cells.contains(pos)) {
            return plain.get(pos);
        }
        if self.map.size.is_default() {
            let (key, local) = ChunkSize::DEFAULT.split(pos);
            let window = |chunk: &'a SharedChunk<C>| chunk.as_packed()?.window(local);
            if let Some(window) = self.map.chunk(key).map_or(Some(Window::empty()), window) {
                let [x, y, z] = local.to_array().map(|v| v % BRICK_SIDE);
                self.corner = CellPos::new(pos.x - x as i32, pos.y - y as i32, pos.z - z as i32);
                (self.reach, self.window) = (BRICK_SIDE, window);
                return self.window.get(x, y, z);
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
