//! What the smooth mesher knows of a cell.

use tilecraft_grid::Fill;

/// One cell, for [`SmoothMesher::mesh`](crate::SmoothMesher::mesh).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct SmoothCell(pub(super) u16);

/// The steps of its fill take the lowest four bits, so this one says that it is more than half full.
pub(super) const SOLID: u32 = 3;
pub(super) const SMOOTH: u32 = 4;
/// Its corners stay where a cube has them.
pub(super) const SQUARE: u32 = 5;
/// It makes a smooth cell beneath it square.
pub(super) const STANDS: u32 = 6;
/// It holds something that is not smooth.
pub(super) const OTHER: u32 = 7;
pub(super) const WATER: u32 = 8;
const MATERIAL: u32 = 9;

impl SmoothCell {
    /// How many materials there are.
    pub const MATERIALS: u8 = 128;
    /// Nothing.
    pub const EMPTY: Self = Self(0);
    /// A cube that is meshed elsewhere. The surface meets its corners.
    pub const CUBE: Self = Self(Fill::STEPS as u16 | 1 << SQUARE | 1 << STANDS | 1 << OTHER);
    /// A model. Ground in the cell beneath it rises to carry it.
    pub const MODEL: Self = Self(1 << STANDS | 1 << OTHER);
    /// Something that is not drawn. Ground beneath it keeps its detail at every level.
    pub(super) const UNSEEN: Self = Self(1 << OTHER);

    /// Smooth ground. Its `material`, which counts modulo [`MATERIALS`](Self::MATERIALS), comes out as the
    /// `MaterialId` of that number.
    #[inline]
    pub fn new(material: u8, fill: Fill) -> Self {
        let square = u16::from(fill == Fill::SQUARE) << SQUARE;
        Self(u16::from(fill.steps()) | 1 << SMOOTH | square | u16::from(material) << MATERIAL)
    }

    pub(super) fn water(material: u8) -> Self {
        Self(1 << WATER | 1 << OTHER | u16::from(material) << MATERIAL)
    }

    /// The fill of the cell that has these bits.
    #[inline(always)]
    pub(super) fn steps_of(bits: u32) -> i32 {
        (bits & 15) as i32
    }

    /// A number for its material that is not 0, or `other` if it is not smooth.
    #[inline(always)]
    pub(super) fn skin_of(bits: u32, other: u32) -> u32 {
        if bits & 1 << SMOOTH == 0 { other } else { bits & (u32::MAX << MATERIAL | 1 << SMOOTH) }
    }

    #[inline(always)]
    pub(super) fn has(self, bit: u32) -> bool {
        self.0 >> bit & 1 != 0
    }

    #[inline(always)]
    pub(super) fn material(self) -> usize {
        (self.0 >> MATERIAL).into()
    }
}
