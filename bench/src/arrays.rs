//! The peer of the rows that read cells.

use rustc_hash::FxHashMap;

/// A cell or a chunk.
pub type Pos = [i32; 3];

/// The materials of one chunk: X fastest, then Z, then Y.
pub type Cells = [u16; 32 * 32 * 32];

/// What most games write for themselves: a hash map of 32³ arrays of materials, in which 0 is empty.
#[derive(Debug, Default)]
pub struct Arrays(pub FxHashMap<Pos, Box<Cells>>);

impl Arrays {
    /// The name by which rows list it.
    pub const NAME: &str = "FxHashMap of arrays";

    /// A cell's chunk, and its place there.
    #[inline(always)]
    pub fn split([x, y, z]: Pos) -> (Pos, usize) {
        ([x >> 5, y >> 5, z >> 5], ((y & 31) << 10 | (z & 31) << 5 | x & 31) as usize)
    }

    /// A chunk, which is made if need be.
    #[inline(always)]
    pub fn chunk(&mut self, key: Pos) -> &mut Cells {
        self.0.entry(key).or_insert_with(|| vec![0; 32 * 32 * 32].try_into().expect("the right length"))
    }

    /// The material of a cell.
    #[inline(always)]
    pub fn get(&self, pos: Pos) -> u16 {
        let (key, index) = Self::split(pos);
        self.0.get(&key).map_or(0, |chunk| chunk[index])
    }

    /// Returns the old material.
    #[inline(always)]
    pub fn set(&mut self, pos: Pos, material: u16) -> u16 {
        let (key, index) = Self::split(pos);
        std::mem::replace(&mut self.chunk(key)[index], material)
    }
}
