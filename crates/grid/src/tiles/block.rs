//! Kinds that are made of smaller tiles.

use super::Tile;
use crate::KindError;

/// A micro-tile's place in its [`Block`], unturned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MicroPos(u16);

impl MicroPos {
    /// How many places there are.
    pub const COUNT: usize = 512;

    /// `None` unless each of x, y and z is below 8.
    pub const fn new([x, y, z]: [u8; 3]) -> Option<Self> {
        if x | y | z < Block::MAX_SIDE {
            Some(Self(x as u16 | (z as u16) << 3 | (y as u16) << 6))
        } else {
            None
        }
    }

    /// The inverse of [`index`](Self::index).
    pub const fn from_index(index: usize) -> Option<Self> {
        if index < Self::COUNT { Some(Self(index as u16)) } else { None }
    }

    /// `x + 8 z + 64 y`, whatever the block's size.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Its x, y and z.
    pub const fn to_array(self) -> [u8; 3] {
        [self.0 as u8 & 7, (self.0 >> 6) as u8, (self.0 >> 3) as u8 & 7]
    }
}

/// What all placements of a block share: a lattice over its footprint, and the micro-tiles in it.
///
/// A micro-tile is an ordinary [`Tile`] of another kind, shrunk to its place. Its appearance here is the
/// one that it starts with.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    size: [u8; 3],
    offset: [f32; 3],
    /// Sorted by place, each once.
    tiles: Vec<(MicroPos, Tile)>,
    /// For each place, one more than its index in `tiles`, or 0.
    numbers: Box<[u16; MicroPos::COUNT]>,
}

impl Block {
    /// The most micro-tiles along one side.
    pub const MAX_SIDE: u8 = 8;

    /// The appearance of a micro-tile that is neither drawn nor solid.
    pub const GONE: u8 = Tile::APPEARANCES - 1;

    /// A lattice of `size` places along x, y and z. Of two tiles for one place, the later counts.
    ///
    /// # Errors
    /// If a side is not from 1 to 8, or a tile lies outside the lattice.
    pub fn new(size: [u8; 3], tiles: impl IntoIterator<Item = ([u8; 3], Tile)>) -> Result<Self, KindError> {
        if !size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(KindError::BlockSize(size));
        }
        let mut places = std::collections::BTreeMap::new();
        for (at, tile) in tiles {
            let pos = MicroPos::new(at).filter(|_| (0..3).all(|axis| at[axis] < size[axis]));
            places.insert(pos.ok_or(KindError::OutsideBlock { at, size })?, tile);
        }
        let mut numbers = Box::new([0; MicroPos::COUNT]);
        places.keys().zip(1..).for_each(|(pos, number)| numbers[pos.index()] = number);
        Ok(Self { size, offset: [0.0; 3], tiles: places.into_iter().collect(), numbers })
    }

    /// With the whole lattice moved, in cells, as a wall is to straddle its cell's border.
    #[must_use]
    pub fn with_offset(self, offset: [f32; 3]) -> Self {
        Self { offset, ..self }
    }

    /// Its places along x, y and z.
    pub fn size(&self) -> [u8; 3] {
        self.size
    }

    /// How far the lattice is moved, in cells.
    pub fn offset(&self) -> [f32; 3] {
        self.offset
    }

    /// Its micro-tiles, by place.
    pub fn tiles(&self) -> &[(MicroPos, Tile)] {
        &self.tiles
    }

    /// Where in [`tiles`](Self::tiles) the micro-tile at `pos` is, if there is one.
    #[inline]
    pub fn index_of(&self, pos: MicroPos) -> Option<usize> {
        usize::from(self.numbers[pos.index() % MicroPos::COUNT]).checked_sub(1)
    }

    /// A place's sides, in cells, in a kind with this footprint.
    pub fn step(&self, footprint: [u8; 3]) -> [f32; 3] {
        std::array::from_fn(|axis| f32::from(footprint[axis]) / f32::from(self.size[axis]))
    }

    /// A place's centre, in cells from the centre of the block's own cell, unturned.
    pub fn centre(&self, pos: MicroPos, footprint: [u8; 3]) -> [f32; 3] {
        let (at, step) = (pos.to_array(), self.step(footprint));
        std::array::from_fn(|axis| (f32::from(at[axis]) + 0.5) * step[axis] - 0.5 + self.offset[axis])
    }
}
