//! Fast reads of cells that lie close together.

use super::Map;
use crate::chunk::Window;
use crate::{BRICK_SIDE, CellPos, Chunk, ChunkKey, Face, LocalPos, PackedChunk, Value};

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
    last: Option<(ChunkKey, Option<&'a C>)>,
}

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// A reader that is faster than [`get`](Self::get) when each cell is near the last.
    #[inline]
    pub fn cursor(&self) -> Cursor<'_, T, C> {
        Cursor { map: self, corner: CellPos::ZERO, reach: 0, window: Window::empty(), last: None }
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
        let (key, local) = self.map.size.split(pos);
        let chunk = match self.last {
            Some((last, chunk)) if last == key => chunk,
            _ => self.last.insert((key, self.map.chunk(key).map(|chunk| &**chunk))).1,
        };
        let window = match chunk {
            Some(chunk) => chunk.as_packed().and_then(|packed| packed.window(local)),
            None => Some(Window::empty()),
        };
        let within = local.to_array().map(|v| v % BRICK_SIDE);
        match window {
            Some(window) if self.map.size.is_default() || self.brick_is_whole(pos, local) => {
                self.corner = CellPos::new(
                    pos.x - within[0] as i32,
                    pos.y - within[1] as i32,
                    pos.z - within[2] as i32,
                );
                (self.reach, self.window) = (BRICK_SIDE, window);
                self.window.get(within[0], within[1], within[2])
            }
            _ => chunk?.get(local),
        }
    }

    /// Whether the brick around a cell overhangs neither its chunk nor the ends of `i32`.
    #[inline(always)]
    fn brick_is_whole(&self, pos: CellPos, local: LocalPos) -> bool {
        let whole = |pos: i32, local: u32, size: u32| {
            local | (BRICK_SIDE - 1) < size && pos.unsigned_abs() < i32::MAX as u32 - BRICK_SIDE
        };
        let size = self.map.size;
        whole(pos.x, local.x, size.x()) && whole(pos.y, local.y, size.y()) && whole(pos.z, local.z, size.z())
    }
}
