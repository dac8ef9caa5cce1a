//! Where each brick of a chunk is.

use super::brick::BRICK_CELLS;
use crate::LocalPos;
use std::ops::{Deref, DerefMut};

/// Bricks in a chunk of the default size.
pub(super) const DEFAULT_BRICKS: usize = 64;

/// An entry for each brick, x fastest, then z, then y.
#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "a pointer would cost a cache miss and a page walk on each read"
)]
pub(super) enum Table {
    /// That of a chunk of the default size.
    Default([u32; DEFAULT_BRICKS]),
    /// Bricks past its end are empty.
    Other(Vec<u32>),
}

/// A cell's place is its offset in its brick, shifted up by this, and its brick's number.
const OFFSET_SHIFT: u32 = u16::BITS - BRICK_CELLS.ilog2();

/// What each coordinate along x, y and z adds to a cell's place.
static SPREAD: [[u16; 32]; 3] = {
    let mut spread = [[0; 32]; 3];
    let mut v = 0;
    while v < 32 {
        let (brick, cell) = (v as u16 / 8, (v as u16 % 8) << OFFSET_SHIFT);
        spread[0][v] = brick + cell;
        spread[1][v] = brick * 16 + cell * 64;
        spread[2][v] = brick * 4 + cell * 8;
        v += 1;
    }
    spread
};

/// A cell of a chunk of the default size.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place(u16);

impl Place {
    /// Three loads take half the instructions that shifting and masking do.
    #[inline(always)]
    pub(crate) fn of(pos: LocalPos) -> Self {
        Self(SPREAD[0][pos.x as usize % 32] | SPREAD[1][pos.y as usize % 32] | SPREAD[2][pos.z as usize % 32])
    }

    /// The number of its brick, and its offset in that.
    #[inline(always)]
    pub(super) fn split(self) -> (usize, usize) {
        (usize::from(self.0) % DEFAULT_BRICKS, usize::from(self.0) >> OFFSET_SHIFT)
    }

    #[inline]
    pub(crate) fn pos(self) -> LocalPos {
        let (number, offset) = self.split();
        let along = |axis: u32| ((number >> (2 * axis) & 3) << 3 | offset >> (3 * axis) & 7) as u32;
        LocalPos::new(along(0), along(2), along(1))
    }
}

impl Table {
    pub(super) fn heap_bytes(&self) -> usize {
        match self {
            Self::Default(_) => 0,
            Self::Other(entries) => entries.capacity() * size_of::<u32>(),
        }
    }
}

impl Default for Table {
    fn default() -> Self {
        Self::Other(Vec::new())
    }
}

impl Deref for Table {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        match self {
            Self::Default(entries) => entries,
            Self::Other(entries) => entries,
        }
    }
}

impl DerefMut for Table {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32] {
        match self {
            Self::Default(entries) => entries,
            Self::Other(entries) => entries,
        }
    }
}
