//! The keys of a style that tiles by corners.

use crate::Pieces;

/// Plateaus, cliffs and shores from a handful of pieces, which are chosen by which corners of a cell are land.
///
/// All four corners of an area's columns are land. So those columns get `full`, and the others lie in the
/// columns around them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct CornerStyle {
    /// Default 40.
    pub rank: i32,
    /// The pieces whose top shows.
    pub top: CornerPieces,
    /// The pieces under those. Where one is lacking, the top's serves.
    pub below: CornerPieces,
    /// The levels of an area that gives no number of its own. Default 1.
    pub storeys: u32,
    /// How many columns each level stands back from the one beneath. Default 0.
    pub inset: u32,
    /// Whether it has only its own levels, and does not reach down to the ground. Default false.
    pub floats: bool,
}

/// The pieces of one level. Each says where its land is when it is not turned.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct CornerPieces {
    /// At all four corners. Other brushes stand on it if it is ground.
    pub full: Pieces,
    /// Along +Z.
    pub edge: Pieces,
    /// At +X +Z alone.
    pub outer: Pieces,
    /// Everywhere but at -X -Z.
    pub inner: Pieces,
    /// At +X +Z and -X -Z. Without it, two `outer` pieces share the cell.
    pub diagonal: Pieces,
}

impl Default for CornerStyle {
    fn default() -> Self {
        let (top, below) = Default::default();
        Self { rank: 40, top, below, storeys: 1, inset: 0, floats: false }
    }
}
