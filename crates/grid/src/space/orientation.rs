//! The 48 ways to turn and mirror a cube onto itself.

use super::Face;
use std::fmt;

/// One of the 48 symmetries of a cube: 24 rotations, each with or without a mirror.
///
/// The [`index`](Self::index) is part of the file format. It is `24 * m + 4 * u + t`, applied in this
/// order: mirror x if `m` is 1; make `t` quarter turns about +Y; tip the top over to face `u` of
/// +Y, -Y, +X, -X, +Z, -Z (about Z for the first four, about X for the last two). So 0 is the
/// identity, 0 to 3 are the upright turns, and 24 and above are mirrors.
///
/// ```
/// use tilecraft_grid::{Face, Orientation};
///
/// let quarter = Orientation::turn_y(1);
/// assert_eq!(quarter.apply_face(Face::PosZ), Face::PosX);
/// assert_eq!(quarter.then(quarter), Orientation::turn_y(2));
/// assert!(quarter.then(Orientation::MIRROR_X).is_mirrored());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Orientation(u8);

/// Where +X, +Y and +Z go.
type Axes = [Face; 3];

const fn map_face(axes: Axes, face: Face) -> Face {
    if face.is_positive() { axes[face.axis()] } else { axes[face.axis()].opposite() }
}

const fn compose(first: Axes, second: Axes) -> Axes {
    [map_face(second, first[0]), map_face(second, first[1]), map_face(second, first[2])]
}

const fn code(axes: Axes) -> usize {
    (axes[0].index() * 6 + axes[1].index()) * 6 + axes[2].index()
}

const AXES: [Axes; 48] = {
    use Face::{NegX, NegY, NegZ, PosX, PosY, PosZ};
    let tips = [
        [PosX, PosY, PosZ],
        [NegX, NegY, PosZ],
        [NegY, PosX, PosZ],
        [PosY, NegX, PosZ],
        [PosX, PosZ, NegY],
        [PosX, NegZ, PosY],
    ];
    let turns = [[PosX, PosY, PosZ], [NegZ, PosY, PosX], [NegX, PosY, NegZ], [PosZ, PosY, NegX]];
    let mirrors = [[PosX, PosY, PosZ], [NegX, PosY, PosZ]];
    let mut table = [tips[0]; 48];
    let mut i = 0;
    while i < 48 {
        table[i] = compose(compose(mirrors[i / 24], turns[i % 4]), tips[i / 4 % 6]);
        i += 1;
    }
    table
};

/// The index of each [`code`]; `u8::MAX` where two axes coincide.
const INDEX: [u8; 216] = {
    let mut table = [u8::MAX; 216];
    let mut i = 0;
    while i < 48 {
        table[code(AXES[i])] = i as u8;
        i += 1;
    }
    table
};

impl Orientation {
    /// Changes nothing.
    pub const IDENTITY: Self = Self(0);
    /// Negates x.
    pub const MIRROR_X: Self = Self::of([Face::NegX, Face::PosY, Face::PosZ]);
    /// Negates y.
    pub const MIRROR_Y: Self = Self::of([Face::PosX, Face::NegY, Face::PosZ]);
    /// Negates z.
    pub const MIRROR_Z: Self = Self::of([Face::PosX, Face::PosY, Face::NegZ]);

    const fn of(axes: Axes) -> Self {
        Self(INDEX[code(axes)])
    }

    const fn axes(self) -> Axes {
        AXES[self.0 as usize]
    }

    /// All 48, by index.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..48).map(Self)
    }

    /// The orientation with this index; `None` from 48 up.
    #[inline]
    pub const fn from_index(index: u8) -> Option<Self> {
        if index < 48 { Some(Self(index)) } else { None }
    }

    /// From 0 to 47.
    #[inline]
    pub const fn index(self) -> u8 {
        self.0
    }

    /// Quarter turns about +X: one takes +Y to +Z.
    pub const fn turn_x(quarters: i32) -> Self {
        Self::of([Face::PosX, Face::PosZ, Face::NegY]).repeated(quarters)
    }

    /// Quarter turns about +Y, anticlockwise seen from above: one takes +Z to +X.
    #[inline]
    pub const fn turn_y(quarters: i32) -> Self {
        Self((quarters & 3) as u8)
    }

    /// Quarter turns about +Z: one takes +X to +Y.
    pub const fn turn_z(quarters: i32) -> Self {
        Self::of([Face::PosY, Face::NegX, Face::PosZ]).repeated(quarters)
    }

    const fn repeated(self, quarters: i32) -> Self {
        [Self::IDENTITY, self, self.then(self), self.inverse()][(quarters & 3) as usize]
    }

    /// This orientation followed by `next`.
    #[inline]
    #[must_use]
    pub const fn then(self, next: Self) -> Self {
        Self::of(compose(self.axes(), next.axes()))
    }

    /// The orientation that undoes this one.
    #[must_use]
    pub const fn inverse(self) -> Self {
        let (axes, mut inverse) = (self.axes(), self.axes());
        let mut a = 0;
        while a < 3 {
            inverse[axes[a].axis()] = Face::on_axis(a, axes[a].is_positive());
            a += 1;
        }
        Self::of(inverse)
    }

    /// Whether it swaps handedness, so that a mesh needs its winding reversed.
    #[inline]
    pub const fn is_mirrored(self) -> bool {
        self.0 >= 24
    }

    /// Where a face ends up.
    #[inline]
    pub const fn apply_face(self, face: Face) -> Face {
        map_face(self.axes(), face)
    }

    /// Turns a vector about the origin. An integer component must be one that can be negated.
    #[inline]
    pub fn apply<N: Copy + std::ops::Neg<Output = N>>(self, vector: [N; 3]) -> [N; 3] {
        let mut turned = vector;
        for (to, v) in self.axes().into_iter().zip(vector) {
            turned[to.axis()] = if to.is_positive() { v } else { -v };
        }
        turned
    }

    /// The size that a box has after turning.
    #[inline]
    pub fn apply_size<N: Copy>(self, size: [N; 3]) -> [N; 3] {
        self.inverse().axes().map(|from| size[from.axis()])
    }

    /// The matrix `m[row][column]` that multiplies column vectors.
    pub fn matrix(self) -> [[i32; 3]; 3] {
        self.inverse().axes().map(Face::normal)
    }

    /// The inverse of [`matrix`](Self::matrix); `None` unless it is a signed permutation.
    pub fn from_matrix(rows: [[i32; 3]; 3]) -> Option<Self> {
        let face = |row: [i32; 3]| Face::ALL.into_iter().find(|face| face.normal() == row);
        Self::from_index(INDEX[code([face(rows[0])?, face(rows[1])?, face(rows[2])?])]).map(Self::inverse)
    }
}

impl fmt::Display for Orientation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
