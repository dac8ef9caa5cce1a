//! The stretch of a curve that a model is bent along.

use crate::Orientation;

/// One end of a [`Bend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BendEnd {
    /// From the middle of the cell's bottom face, in [1,024ths](Bend::CELL) of a cell.
    pub at: [i16; 3],
    /// The way that the curve leads there, at any length.
    pub heading: [i8; 3],
}

/// A short stretch of a curve. A [loose instance](crate::Loose) that has one shows its model stretched from the first
/// end to the second, with its +Z along the curve and its +Y up.
///
/// Two that share an end meet exactly, whichever cells they belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bend(pub [BendEnd; 2]);

impl Bend {
    /// The length of a cell, in the units of an [end](BendEnd::at).
    pub const CELL: i32 = 1024;
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const BYTES: usize = 18;

    /// The point that lies a `share` of the way along, in cells from the middle of the cell's bottom face, and the way
    /// that the curve leads there, of length 1.
    pub fn point(self, share: f32) -> [[f32; 3]; 2] {
        let unit = |way: [f32; 3]| {
            let length = way.iter().map(|v| v * v).sum::<f32>().sqrt();
            if length > 0.0 { way.map(|v| v / length) } else { [0.0, 0.0, 1.0] }
        };
        let [a, b] = self.0.map(|end| end.at.map(|v| f32::from(v) / Self::CELL as f32));
        let [from, to] = self.0.map(|end| unit(end.heading.map(f32::from)));
        let chord = (0..3).map(|i| (b[i] - a[i]) * (b[i] - a[i])).sum::<f32>().sqrt();
        // A cubic that leaves each end along its heading. Its weights are exactly 0 and 1 at the ends.
        let (t, u) = (share, 1.0 - share);
        let (late, pull) = (t * t * (3.0 - 2.0 * t), chord * t * u);
        let at =
            std::array::from_fn(|i| a[i] * (1.0 - late) + b[i] * late + pull * (from[i] * u - to[i] * t));
        [at, unit(std::array::from_fn(|i| from[i] * u + to[i] * t))]
    }

    /// Turned about the centre of its cell.
    #[must_use]
    pub fn turned(self, by: Orientation) -> Self {
        Self(self.0.map(|BendEnd { at: [x, y, z], heading }| {
            let [x, y, z] = by.apply([x.into(), i32::from(y) - Self::CELL / 2, z.into()]);
            BendEnd {
                at: [x, y + Self::CELL / 2, z].map(|v: i32| v.clamp(i16::MIN.into(), i16::MAX.into()) as i16),
                heading: by.apply(heading.map(|v| v.max(-i8::MAX))),
            }
        }))
    }

    /// For each end, its place as three big-endian `i16` and its heading as three `i8`.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        std::array::from_fn(|i| match (self.0[i / 9], i % 9) {
            (end, i @ 0..6) => end.at[i / 2].to_be_bytes()[i % 2],
            (end, i) => end.heading[i - 6].cast_unsigned(),
        })
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self([0, 9].map(|first| BendEnd {
            at: [0, 2, 4].map(|i| i16::from_be_bytes([bytes[first + i], bytes[first + i + 1]])),
            heading: [6, 7, 8].map(|i| bytes[first + i].cast_signed()),
        }))
    }
}
