//! The one place that converts between cells, chunk keys and positions inside a chunk.

use super::{CellBox, CellPos, ChunkKey, LocalBox, LocalPos};
use crate::ChunkSizeError;
use std::fmt;

/// How many cells a chunk spans along x, y and z.
///
/// Any size from 2x1x2 works. Powers of two split positions by shifting rather than dividing, and
/// [`DEFAULT`](Self::DEFAULT) is the fastest of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkSize {
    cells: [u32; 3],
    split: Split,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Split {
    Default,
    Shift([u8; 3]),
    Divide,
}

impl ChunkSize {
    /// 32x32x32.
    pub const DEFAULT: Self = Self { cells: [32; 3], split: Split::Default };

    /// The most cells that one chunk may have.
    pub const MAX_CELLS: usize = 1 << 30;

    /// A size of `x` by `y` by `z` cells.
    ///
    /// # Errors
    /// If `x` or `z` is below 2, `y` is 0, or there are more than [`MAX_CELLS`](Self::MAX_CELLS) cells.
    pub fn new(x: u32, y: u32, z: u32) -> Result<Self, ChunkSizeError> {
        let cells = [x, y, z];
        if x < 2 || y < 1 || z < 2 {
            return Err(ChunkSizeError::TooSmall(cells));
        }
        if cells.into_iter().map(u128::from).product::<u128>() > Self::MAX_CELLS as u128 {
            return Err(ChunkSizeError::TooLarge(cells));
        }
        let split = if cells == Self::DEFAULT.cells {
            Split::Default
        } else if cells.iter().all(|v| v.is_power_of_two()) {
            Split::Shift(cells.map(|v| v.trailing_zeros() as u8))
        } else {
            Split::Divide
        };
        Ok(Self { cells, split })
    }

    /// Cells along x.
    #[inline]
    pub const fn x(self) -> u32 {
        self.cells[0]
    }

    /// Cells along y.
    #[inline]
    pub const fn y(self) -> u32 {
        self.cells[1]
    }

    /// Cells along z.
    #[inline]
    pub const fn z(self) -> u32 {
        self.cells[2]
    }

    /// `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [u32; 3] {
        self.cells
    }

    /// Cells in a chunk.
    #[inline]
    pub const fn volume(self) -> usize {
        (self.x() * self.y() * self.z()) as usize
    }

    #[inline]
    pub(crate) fn is_default(&self) -> bool {
        matches!(self.split, Split::Default)
    }

    /// All of a chunk.
    #[inline]
    pub const fn local_box(self) -> LocalBox {
        LocalBox::ordered(LocalPos::ZERO, LocalPos::new(self.x() - 1, self.y() - 1, self.z() - 1))
    }

    /// The chunk that holds a cell, and the cell's place in it. Cell -1 is the last of chunk -1.
    #[inline(always)]
    pub fn split(&self, pos: CellPos) -> (ChunkKey, LocalPos) {
        let shift = |[sx, sy, sz]: [u8; 3], [x, y, z]: [u32; 3]| {
            let key = ChunkKey::new(pos.x >> sx, pos.y >> sy, pos.z >> sz);
            (key, LocalPos::new(pos.x as u32 & (x - 1), pos.y as u32 & (y - 1), pos.z as u32 & (z - 1)))
        };
        match self.split {
            Split::Default => shift([5; 3], Self::DEFAULT.cells),
            Split::Shift(bits) => shift(bits, self.cells),
            Split::Divide => {
                // So that a caller's loop keeps its registers for the usual sizes.
                std::hint::cold_path();
                let [x, y, z] = self.cells.map(|v| v as i32);
                let key = ChunkKey::new(pos.x.div_euclid(x), pos.y.div_euclid(y), pos.z.div_euclid(z));
                (key, self.local_in(key, pos))
            }
        }
    }

    /// The chunk that holds a cell.
    #[inline]
    pub fn key_of(self, pos: CellPos) -> ChunkKey {
        self.split(pos).0
    }

    /// The cell at `local` in chunk `key`, or `None` past the ends of `i32`.
    #[inline]
    pub fn join(self, key: ChunkKey, local: LocalPos) -> Option<CellPos> {
        let (origin, local) = (self.origin(key), local.to_array());
        let axis = |a: usize| i32::try_from(origin[a] + i64::from(local[a])).ok();
        Some(CellPos::new(axis(0)?, axis(1)?, axis(2)?))
    }

    /// [`join`](Self::join) for a cell known to exist. The chunk's corner may not, hence the wrapping.
    #[inline]
    pub(crate) fn join_stored(self, key: ChunkKey, local: LocalPos) -> CellPos {
        let axis = |key: i32, size: u32, local: u32| key.wrapping_mul(size as i32).wrapping_add(local as i32);
        CellPos::new(
            axis(key.x, self.x(), local.x),
            axis(key.y, self.y(), local.y),
            axis(key.z, self.z(), local.z),
        )
    }

    #[inline]
    pub(crate) fn join_stored_box(self, key: ChunkKey, area: LocalBox) -> CellBox {
        CellBox::ordered(self.join_stored(key, area.min()), self.join_stored(key, area.max()))
    }

    #[inline]
    fn local_in(self, key: ChunkKey, pos: CellPos) -> LocalPos {
        let corner = self.join_stored(key, LocalPos::ZERO);
        let axis = |pos: i32, corner: i32| pos.wrapping_sub(corner) as u32;
        LocalPos::new(axis(pos.x, corner.x), axis(pos.y, corner.y), axis(pos.z, corner.z))
    }

    /// The low corner of a chunk. It is wide because, unless the size is a power of two, the first
    /// chunk begins below `i32::MIN`.
    #[inline]
    pub fn origin(self, key: ChunkKey) -> [i64; 3] {
        let key = key.to_array();
        std::array::from_fn(|a| i64::from(key[a]) * i64::from(self.cells[a]))
    }

    /// The cells of a chunk, cut off at the ends of `i32`; `None` if it lies wholly beyond them.
    pub fn chunk_box(self, key: ChunkKey) -> Option<CellBox> {
        let origin = self.origin(key);
        let low = |a: usize| i32::try_from(origin[a].max(i32::MIN.into())).ok();
        let high =
            |a: usize| i32::try_from((origin[a] + i64::from(self.cells[a]) - 1).min(i32::MAX.into())).ok();
        Some(CellBox::new([low(0)?, low(1)?, low(2)?], [high(0)?, high(1)?, high(2)?]))
    }

    /// The part of `area` that lies in chunk `key`, if any.
    #[inline]
    pub fn clip(self, key: ChunkKey, area: CellBox) -> Option<LocalBox> {
        let part = self.chunk_box(key)?.intersection(area)?;
        Some(LocalBox::ordered(self.local_in(key, part.min()), self.local_in(key, part.max())))
    }

    /// The keys of the chunks that `area` touches: x runs fastest, then z, then y.
    pub fn keys_in(self, area: CellBox) -> impl Iterator<Item = ChunkKey> + Clone {
        self.key_box(area).iter().map(|key| key.to_array().into())
    }

    /// How many chunks `area` touches.
    pub fn count_keys_in(self, area: CellBox) -> u128 {
        self.key_box(area).volume()
    }

    fn key_box(self, area: CellBox) -> CellBox {
        CellBox::new(self.key_of(area.min()).to_array(), self.key_of(area.max()).to_array())
    }

    /// A cell's number within its chunk: x runs fastest, then z, then y.
    #[inline]
    pub const fn index_of(self, pos: LocalPos) -> usize {
        ((pos.y * self.z() + pos.z) * self.x() + pos.x) as usize
    }

    /// The inverse of [`index_of`](Self::index_of).
    #[inline]
    pub const fn pos_of(self, index: usize) -> LocalPos {
        let row = index as u32 / self.x();
        LocalPos::new(index as u32 % self.x(), row / self.z(), row % self.z())
    }
}

impl Default for ChunkSize {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl TryFrom<[u32; 3]> for ChunkSize {
    type Error = ChunkSizeError;

    fn try_from([x, y, z]: [u32; 3]) -> Result<Self, ChunkSizeError> {
        Self::new(x, y, z)
    }
}

impl fmt::Display for ChunkSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}x{}", self.x(), self.y(), self.z())
    }
}
