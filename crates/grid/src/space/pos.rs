//! The three kinds of position. [`ChunkSize`](crate::ChunkSize) converts between them.

use super::Face;
use crate::ParseCellError;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

macro_rules! position {
    ($(#[$doc:meta])* $name:ident, $int:ty) => {
        $(#[$doc])*
        ///
        /// Ordered by z, then y, then x.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name {
            /// To the right.
            pub x: $int,
            /// Up.
            pub y: $int,
            /// Towards the viewer.
            pub z: $int,
        }

        impl $name {
            /// All zeros.
            pub const ZERO: Self = Self::new(0, 0, 0);

            /// From its coordinates.
            #[inline]
            pub const fn new(x: $int, y: $int, z: $int) -> Self {
                Self { x, y, z }
            }

            /// `[x, y, z]`.
            #[inline]
            pub const fn to_array(self) -> [$int; 3] {
                [self.x, self.y, self.z]
            }

            /// The lower of each coordinate.
            #[inline]
            #[must_use]
            pub fn min_each(self, other: Self) -> Self {
                Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
            }

            /// The higher of each coordinate.
            #[inline]
            #[must_use]
            pub fn max_each(self, other: Self) -> Self {
                Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
            }
        }

        impl From<[$int; 3]> for $name {
            #[inline]
            fn from([x, y, z]: [$int; 3]) -> Self {
                Self { x, y, z }
            }
        }

        impl From<($int, $int, $int)> for $name {
            #[inline]
            fn from((x, y, z): ($int, $int, $int)) -> Self {
                Self { x, y, z }
            }
        }

        impl From<$name> for [$int; 3] {
            #[inline]
            fn from(pos: $name) -> Self {
                pos.to_array()
            }
        }

        impl Hash for $name {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                state.write_u64(u64::from(self.x as u32) << 32 | u64::from(self.z as u32));
                state.write_u32(self.y as u32);
            }
        }

        impl Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> Ordering {
                (self.z, self.y, self.x).cmp(&(other.z, other.y, other.x))
            }
        }

        impl PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{},{},{}", self.x, self.y, self.z)
            }
        }
    };
}

macro_rules! steps {
    ($name:ident) => {
        impl $name {
            /// Moved by `[dx, dy, dz]`, or `None` past the ends of `i32`.
            #[inline]
            pub fn offset(self, [dx, dy, dz]: [i32; 3]) -> Option<Self> {
                Some(Self::new(self.x.checked_add(dx)?, self.y.checked_add(dy)?, self.z.checked_add(dz)?))
            }

            /// The neighbour across `face`, or `None` past the ends of `i32`.
            #[inline]
            pub fn neighbour(self, face: Face) -> Option<Self> {
                self.offset(face.normal())
            }

            /// The six neighbours, less those past the ends of `i32`.
            pub fn neighbours(self) -> impl Iterator<Item = Self> {
                Face::ALL.into_iter().filter_map(move |face| self.neighbour(face))
            }
        }
    };
}

position! {
    /// A cell. It covers `[x, x + 1)` on each axis.
    CellPos, i32
}
position! {
    /// A chunk's place among chunks: cell coordinates divided by the chunk size, rounded down.
    ChunkKey, i32
}
position! {
    /// A cell's place inside its chunk, from the chunk's low corner.
    LocalPos, u32
}
steps!(CellPos);
steps!(ChunkKey);

impl CellPos {
    /// The cell that covers a point given in cell units, so -0.25 is in cell -1. `None` if the point
    /// is NaN or lies outside every cell.
    pub fn containing(point: [f64; 3]) -> Option<Self> {
        let floor = |v: f64| {
            (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&v.floor()).then(|| v.floor() as i32)
        };
        Some(Self::new(floor(point[0])?, floor(point[1])?, floor(point[2])?))
    }

    /// The middle of the cell, in cell units.
    pub fn centre(self) -> [f64; 3] {
        self.to_array().map(|v| f64::from(v) + 0.5)
    }
}

/// Reads `x,y,z`, as [`Display`](fmt::Display) writes it.
impl FromStr for CellPos {
    type Err = ParseCellError;

    fn from_str(text: &str) -> Result<Self, ParseCellError> {
        let mut parts = text.split(',').map(|part| part.trim().parse());
        match std::array::from_fn(|_| parts.next()) {
            [Some(Ok(x)), Some(Ok(y)), Some(Ok(z)), None] => Ok(Self { x, y, z }),
            _ => Err(ParseCellError(text.to_owned())),
        }
    }
}
