//! Small values that many calls take or give.

use crate::status::{Failure, Outcome};
use tilecraft::grid::KindTable;
use tilecraft::{CellBox, CellPos, ShapeError, Slot, Tile};
use tilecraft_arrays::{Conventions, Space};

/// How your engine measures and draws. Every point, direction, length and array that goes in or out is then in its terms.
/// Cells, and the words of verbs, stay the world's: right-handed with Y up. Zeros give that too.
///
/// A world's `x, y, z` is `-x, y, z` if left-handed, `x, -z, y` with Z up, and `x, z, y` with both.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcSpace {
    /// Your units in one of the world's, such as 100 for centimetres. 0 stands for 1.
    pub scale: f64,
    /// Whether your axes are left-handed.
    pub left_handed: bool,
    /// Whether Z is up, and not Y.
    pub z_up: bool,
    /// Whether a triangle's corners go clockwise on the screen when its front shows.
    pub clockwise: bool,
    /// Whether a matrix is three rows of four floats, and not four columns of four.
    pub matrix_rows: bool,
}

impl TcSpace {
    pub(crate) fn of(self, cell_size: [f32; 3]) -> Outcome<Space> {
        let Self { scale, left_handed, z_up, clockwise, matrix_rows } = self;
        let scale = if scale == 0.0 { 1.0 } else { scale };
        Ok(Space::new(Conventions { scale, left_handed, z_up, clockwise, matrix_rows }, cell_size)?)
    }
}

/// A point, a direction or a size in your space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the fields are plain")]
pub struct TcPoint {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl TcPoint {
    pub(crate) fn finite(self, name: &'static str) -> Outcome<[f64; 3]> {
        Ok(ShapeError::check_finite(name, [self.x, self.y, self.z])?)
    }
}

impl From<[f64; 3]> for TcPoint {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

/// A cell, or the key of a chunk. Y is up.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are plain")]
pub struct TcCell {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

impl From<[i32; 3]> for TcCell {
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<CellPos> for TcCell {
    fn from(cell: CellPos) -> Self {
        cell.to_array().into()
    }
}

impl From<TcCell> for CellPos {
    fn from(TcCell { x, y, z }: TcCell) -> Self {
        Self::new(x, y, z)
    }
}

/// The cells between two corners, both included.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TcBox {
    /// The low corner.
    pub min: TcCell,
    /// The high corner.
    pub max: TcCell,
}

impl From<TcBox> for CellBox {
    fn from(TcBox { min, max }: TcBox) -> Self {
        Self::new(min, max)
    }
}

/// Which of a cell's six tiles. A wall belongs to the cell on its positive side.
pub type TcSlot = u32;
/// Cubes, ground, and whatever else fills the cell.
pub const TC_SLOT_BODY: TcSlot = 0;
/// Its bottom.
pub const TC_SLOT_FLOOR: TcSlot = 1;
/// Its top.
pub const TC_SLOT_CEILING: TcSlot = 2;
/// Its side towards -X.
pub const TC_SLOT_WALL_X: TcSlot = 3;
/// Its side towards -Z.
pub const TC_SLOT_WALL_Z: TcSlot = 4;
/// Something that stands in it.
pub const TC_SLOT_PROP: TcSlot = 5;

pub(crate) fn slot(slot: TcSlot) -> Outcome<Slot> {
    Slot::ALL.get(slot as usize).copied().ok_or_else(|| no_such("slot", slot))
}

pub(crate) fn no_such(what: &str, number: impl std::fmt::Display) -> Failure {
    Failure::invalid(format_args!("there is no {what} {number}"))
}

/// A kind, an orientation and an appearance; 0 is no tile. It holds for one open world, so store names and not these.
pub type TcTile = u32;

pub(crate) fn tile(kinds: &KindTable, bits: TcTile) -> Outcome<Tile> {
    Tile::from_bits(bits).filter(|own| kinds.get(own.kind()).is_some()).ok_or_else(|| no_such("tile", bits))
}

pub(crate) fn tile_or_none(kinds: &KindTable, bits: TcTile) -> Outcome<Option<Tile>> {
    (bits != 0).then(|| tile(kinds, bits)).transpose()
}
