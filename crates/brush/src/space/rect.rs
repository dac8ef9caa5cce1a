//! Rectangles of columns.

use crate::{Column, MAX_COORDINATE};
use tilecraft_grid::{CellBox, ChunkSize, StackKey};

/// A rectangle of columns with both corners included, or nothing.
///
/// Collecting rectangles gives the smallest one around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    min: Column,
    max: Column,
}

impl Rect {
    /// No columns.
    pub const EMPTY: Self =
        Self { min: Column::new(i32::MAX, i32::MAX), max: Column::new(i32::MIN, i32::MIN) };
    /// Every column there is.
    pub const EVERYWHERE: Self = Self { min: Self::EMPTY.max, max: Self::EMPTY.min };
    /// Where nodes and areas may lie.
    pub(crate) const ALLOWED: Self = Self {
        min: Column::new(-MAX_COORDINATE, -MAX_COORDINATE),
        max: Column::new(MAX_COORDINATE, MAX_COORDINATE),
    };

    /// The rectangle with these two opposite corners, in any order.
    #[inline]
    pub fn new(a: impl Into<Column>, b: impl Into<Column>) -> Self {
        Self::single(a.into()).union(Self::single(b.into()))
    }

    /// One column.
    #[inline]
    pub const fn single(column: Column) -> Self {
        Self { min: column, max: column }
    }

    /// The low corner.
    pub const fn min(self) -> Column {
        self.min
    }

    /// The high corner, which is inside.
    pub const fn max(self) -> Column {
        self.max
    }

    /// Whether it has no columns.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    /// Whether the column is inside.
    #[inline]
    pub const fn contains(self, column: Column) -> bool {
        self.min.x <= column.x && column.x <= self.max.x && self.min.z <= column.z && column.z <= self.max.z
    }

    /// Whether they have a column in common.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    /// The columns in both.
    #[inline]
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        let min = Column::new(self.min.x.max(other.min.x), self.min.z.max(other.min.z));
        let max = Column::new(self.max.x.min(other.max.x), self.max.z.min(other.max.z));
        if min.x <= max.x && min.z <= max.z { Self { min, max } } else { Self::EMPTY }
    }

    /// The smallest rectangle around both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: Column::new(self.min.x.min(other.min.x), self.min.z.min(other.min.z)),
            max: Column::new(self.max.x.max(other.max.x), self.max.z.max(other.max.z)),
        }
    }

    /// Widened on every side, stopping at the ends of `i32`. Nothing stays nothing.
    #[inline]
    #[must_use]
    pub fn grown(self, by: u32) -> Self {
        self.stretched([by; 2])
    }

    /// [`grown`](Self::grown) by one distance along X and another along Z.
    #[inline]
    pub(crate) fn stretched(self, [x, z]: [u32; 2]) -> Self {
        if self.is_empty() {
            return self;
        }
        Self {
            min: Column::new(self.min.x.saturating_sub_unsigned(x), self.min.z.saturating_sub_unsigned(z)),
            max: Column::new(self.max.x.saturating_add_unsigned(x), self.max.z.saturating_add_unsigned(z)),
        }
    }

    /// How many steps along X and along Z lead from it to `other`. Neither may be empty.
    #[inline]
    pub(crate) fn gap_to(self, other: Self) -> [u32; 2] {
        let own = self.clamp(other.min);
        let nearest = other.clamp(own);
        [own.x.abs_diff(nearest.x), own.z.abs_diff(nearest.z)]
    }

    /// How many columns it has along X and along Z.
    #[inline]
    pub fn size(self) -> [u64; 2] {
        let side = |min: i32, max: i32| (i64::from(max) - i64::from(min) + 1).max(0) as u64;
        [side(self.min.x, self.max.x), side(self.min.z, self.max.z)]
    }

    /// Every column; X runs fastest.
    #[inline]
    pub fn columns(self) -> impl Iterator<Item = Column> + Clone {
        std::iter::successors((!self.is_empty()).then_some(self.min), move |&Column { x, z }| {
            if x < self.max.x {
                Some(Column::new(x + 1, z))
            } else {
                (z < self.max.z).then(|| Column::new(self.min.x, z + 1))
            }
        })
    }

    /// The columns of a stack of chunks.
    pub fn of_stack(stack: StackKey, size: ChunkSize) -> Self {
        size.chunk_box(stack.at(0)).map_or(Self::EMPTY, Self::from)
    }

    /// The stacks of chunks that it touches; X runs fastest.
    pub fn stacks(self, size: ChunkSize) -> impl Iterator<Item = StackKey> + Clone {
        let (min, max) = (self.min.stack(size), self.max.stack(size));
        let keys = if self.is_empty() { self } else { Self::new([min.x, min.z], [max.x, max.z]) };
        keys.columns().map(|Column { x, z }| StackKey { x, z })
    }

    /// Its cells at every height.
    pub fn cells(self) -> Option<CellBox> {
        (!self.is_empty()).then(|| CellBox::new(self.min.at(i32::MIN), self.max.at(i32::MAX)))
    }

    #[inline]
    pub(crate) fn area(self) -> u128 {
        let [x, z] = self.size();
        u128::from(x) * u128::from(z)
    }

    #[inline]
    pub(crate) fn encloses(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub(crate) fn centre(self) -> Column {
        let middle = |min: i32, max: i32| ((i64::from(min) + i64::from(max)) >> 1) as i32;
        Column::new(middle(self.min.x, self.max.x), middle(self.min.z, self.max.z))
    }

    /// Its column nearest to `column`.
    #[inline]
    pub(crate) fn clamp(self, column: Column) -> Column {
        Column::new(column.x.max(self.min.x).min(self.max.x), column.z.max(self.min.z).min(self.max.z))
    }

    /// Where a column inside it comes in [`columns`](Self::columns).
    #[inline]
    pub(crate) fn index_of(self, column: Column) -> usize {
        (column.z - self.min.z) as usize * ((self.max.x - self.min.x) as usize + 1)
            + (column.x - self.min.x) as usize
    }

    /// Up to four rectangles that make up what lies outside `hole`.
    pub(crate) fn without(self, hole: Self) -> impl Iterator<Item = Self> {
        let Self { min, max } = self.intersection(hole);
        let parts = if min.x > max.x {
            [(!self.is_empty()).then_some(self), None, None, None]
        } else {
            [
                (self.min.z < min.z).then(|| Self::new(self.min, [self.max.x, min.z - 1])),
                (max.z < self.max.z).then(|| Self::new([self.min.x, max.z + 1], self.max)),
                (self.min.x < min.x).then(|| Self::new([self.min.x, min.z], [min.x - 1, max.z])),
                (max.x < self.max.x).then(|| Self::new([max.x + 1, min.z], [self.max.x, max.z])),
            ]
        };
        parts.into_iter().flatten()
    }
}

impl From<CellBox> for Rect {
    fn from(cells: CellBox) -> Self {
        Self::new(cells.min(), cells.max())
    }
}

impl FromIterator<Rect> for Rect {
    fn from_iter<I: IntoIterator<Item = Self>>(rects: I) -> Self {
        rects.into_iter().fold(Self::EMPTY, Self::union)
    }
}
