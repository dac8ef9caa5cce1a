//! The keys of a room style.

use crate::Pieces;

/// A room when given to an area, and a corridor one cell wide when given to a network.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct RoomStyle {
    /// Default 500. Rooms and corridors meet only within one rank.
    pub rank: i32,
    /// In the lowest cell.
    pub floor: Pieces,
    /// Stands on the -Z side of its cell.
    pub wall: Pieces,
    /// A wall with an opening. Without it, the opening is a gap.
    pub doorway: Pieces,
    /// In the highest cell.
    pub ceiling: Pieces,
    /// Rises one cell toward +Z, in a corridor.
    pub stairs: Pieces,
    /// In cells. Default 1.
    pub height: u32,
    /// For an area that gives no number of its own. Default 1.
    pub storeys: u32,
}

impl RoomStyle {
    /// The most storeys that a building can have.
    pub const MOST_STOREYS: u32 = 64;
}

impl Default for RoomStyle {
    fn default() -> Self {
        Self {
            rank: 500,
            floor: Pieces::NONE,
            wall: Pieces::NONE,
            doorway: Pieces::NONE,
            ceiling: Pieces::NONE,
            stairs: Pieces::NONE,
            height: 1,
            storeys: 1,
        }
    }
}
