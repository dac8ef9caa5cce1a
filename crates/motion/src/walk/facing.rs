//! The four ways to face.

use tilecraft_grid::Face;

/// A level direction. North is -Z, so it is up on a map seen from above with +X to the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Facing {
    /// -Z.
    #[default]
    North,
    /// -X.
    West,
    /// +Z.
    South,
    /// +X.
    East,
}

impl Facing {
    /// Each is a left turn from the one before.
    pub const ALL: [Self; 4] = [Self::North, Self::West, Self::South, Self::East];

    /// After this many quarter turns to the left, or to the right if negative.
    #[must_use]
    pub const fn turned(self, quarters: i32) -> Self {
        Self::ALL[((self as i32).wrapping_add(quarters) & 3) as usize]
    }

    /// The face of a cell that lies this way.
    pub const fn face(self) -> Face {
        [Face::NegZ, Face::NegX, Face::PosZ, Face::PosX][self as usize]
    }

    /// The inverse of [`face`](Self::face); `None` for the top and the bottom.
    pub fn of_face(face: Face) -> Option<Self> {
        Self::ALL.into_iter().find(|facing| facing.face() == face)
    }

    /// Radians about +Y from north, anticlockwise seen from above.
    pub const fn yaw(self) -> f64 {
        self as u8 as f64 * std::f64::consts::FRAC_PI_2
    }
}
