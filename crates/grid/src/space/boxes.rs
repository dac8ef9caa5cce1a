//! Boxes of cells. Both corners are inclusive, so a box is never empty and can reach `i32::MAX`.

use super::{CellPos, LocalPos};
use std::fmt;
use std::ops::Range;

macro_rules! inclusive_box {
    ($(#[$doc:meta])* $name:ident, $pos:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            min: $pos,
            max: $pos,
        }

        impl $name {
            /// The box with these two opposite corners, both included, in any order.
            #[inline]
            pub fn new(a: impl Into<$pos>, b: impl Into<$pos>) -> Self {
                let (a, b) = (a.into(), b.into());
                Self { min: a.min_each(b), max: a.max_each(b) }
            }

            /// The box of one cell.
            #[inline]
            pub fn single(pos: impl Into<$pos>) -> Self {
                let pos = pos.into();
                Self { min: pos, max: pos }
            }

            /// For corners already known to be in order.
            #[inline]
            pub(crate) const fn ordered(min: $pos, max: $pos) -> Self {
                Self { min, max }
            }

            /// The low corner.
            #[inline]
            pub const fn min(self) -> $pos {
                self.min
            }

            /// The high corner, which is inside the box.
            #[inline]
            pub const fn max(self) -> $pos {
                self.max
            }

            /// Whether the cell is inside.
            #[inline]
            pub fn contains(self, pos: impl Into<$pos>) -> bool {
                let pos = pos.into();
                pos.max_each(self.min).min_each(self.max) == pos
            }

            /// Whether all of `other` is inside.
            #[inline]
            pub fn encloses(self, other: Self) -> bool {
                self.union(other) == self
            }

            /// The cells in both boxes, if any.
            #[inline]
            pub fn intersection(self, other: Self) -> Option<Self> {
                let (min, max) = (self.min.max_each(other.min), self.max.min_each(other.max));
                (min.min_each(max) == min).then_some(Self { min, max })
            }

            /// The smallest box around both.
            #[inline]
            #[must_use]
            pub fn union(self, other: Self) -> Self {
                Self { min: self.min.min_each(other.min), max: self.max.max_each(other.max) }
            }

            /// Every cell: x runs fastest, then z, then y.
            pub fn iter(self) -> impl Iterator<Item = $pos> + Clone {
                let Self { min, max } = self;
                (min.y..=max.y).flat_map(move |y| {
                    (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| $pos::new(x, y, z)))
                })
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} to {}", self.min, self.max)
            }
        }
    };
}

inclusive_box! {
    /// A box of cells, with both corners included. It is never empty.
    CellBox, CellPos
}
inclusive_box! {
    /// A box of cells inside one chunk, with both corners included. It is never empty.
    LocalBox, LocalPos
}

impl CellBox {
    /// Every cell there is.
    pub const EVERYWHERE: Self =
        Self::ordered(CellPos::new(i32::MIN, i32::MIN, i32::MIN), CellPos::new(i32::MAX, i32::MAX, i32::MAX));

    /// Cells along x, y and z.
    #[inline]
    pub fn size(self) -> [u64; 3] {
        let (min, max) = (self.min.to_array(), self.max.to_array());
        std::array::from_fn(|a| u64::from(max[a].abs_diff(min[a])) + 1)
    }

    /// The number of cells.
    pub fn volume(self) -> u128 {
        self.size().into_iter().map(u128::from).product()
    }

    /// Widened on both sides of each axis, stopping at the ends of `i32`.
    #[must_use]
    pub fn grown(self, by: [u32; 3]) -> Self {
        let (min, max) = (self.min.to_array(), self.max.to_array());
        Self::new(
            std::array::from_fn(|a| min[a].saturating_sub_unsigned(by[a])),
            std::array::from_fn(|a| max[a].saturating_add_unsigned(by[a])),
        )
    }

    /// Moved by `[dx, dy, dz]`, or `None` past the ends of `i32`.
    pub fn offset(self, by: [i32; 3]) -> Option<Self> {
        Some(Self { min: self.min.offset(by)?, max: self.max.offset(by)? })
    }
}

impl LocalBox {
    /// Cells along x, y and z.
    #[inline]
    pub fn size(self) -> [u32; 3] {
        [self.max.x - self.min.x + 1, self.max.y - self.min.y + 1, self.max.z - self.min.z + 1]
    }

    /// The number of cells.
    #[inline]
    pub fn volume(self) -> usize {
        self.size().into_iter().map(|v| v as usize).product()
    }

    /// The coordinates covered along x, y and z.
    #[inline]
    pub fn ranges(self) -> [Range<u32>; 3] {
        [self.min.x..self.max.x + 1, self.min.y..self.max.y + 1, self.min.z..self.max.z + 1]
    }

    /// Calls `visit` with the first cell of each row along x.
    #[inline]
    pub(crate) fn for_each_row(self, mut visit: impl FnMut(LocalPos)) {
        let [_, ys, zs] = self.ranges();
        for y in ys {
            for z in zs.clone() {
                visit(LocalPos::new(self.min.x, y, z));
            }
        }
    }
}
