//! A tile that is not bound to the grid.

use super::{Bend, Tile};
use crate::{Face, Orientation};

/// A loose instance: a tile that belongs to a cell, with a small offset, a free turn and a scale.
///
/// A cell may have any number of them beside its slots. The tile takes its own orientation first. It is then
/// scaled and turned about the middle of the cell's bottom face, and moved by the offset. One with a [bend](Self::bend) is
/// swept along that instead.
///
/// ```
/// use tilecraft_grid::{KindId, Loose, Tile};
///
/// let tile = Tile::new(KindId::from_index(0).unwrap());
/// // A quarter of a cell towards +X, facing +X, and half as large again.
/// let lamp = Loose::new(tile).with_offset([32, 0, 0]).with_turn(64).with_scale(96);
/// assert_eq!(lamp.matrix(), [[0.0, 0.0, 1.5, 0.75], [0.0, 1.5, 0.0, 0.0], [-1.5, 0.0, 0.0, 0.5]]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loose {
    offset: [i8; 3],
    turn: u8,
    scale: u8,
    tile: Tile,
    bend: Option<Bend>,
}

impl Loose {
    /// The length of a cell, in the units of an [offset](Self::offset).
    pub const CELL: i32 = 128;
    /// The [turn](Self::turn) that takes +Z to +X.
    pub const QUARTER_TURN: u8 = 64;
    /// The [scale](Self::scale) at which a tile has its own size.
    pub const FULL_SIZE: u8 = 64;

    /// An instance that stands just as the tile would.
    #[inline]
    pub const fn new(tile: Tile) -> Self {
        Self { offset: [0; 3], turn: 0, scale: Self::FULL_SIZE, tile, bend: None }
    }

    /// What it shows.
    #[inline]
    pub const fn tile(self) -> Tile {
        self.tile
    }

    /// From the middle of its cell's bottom face, in 128ths of a cell: -127 to 127.
    #[inline]
    pub const fn offset(self) -> [i8; 3] {
        self.offset
    }

    /// About +Y, in 256ths of a full turn.
    #[inline]
    pub const fn turn(self) -> u8 {
        self.turn
    }

    /// In 64ths. It is never 0.
    #[inline]
    pub const fn scale(self) -> u8 {
        self.scale
    }

    /// The stretch of a curve that it is bent along, if any. Its offset is then only the middle of that.
    #[inline]
    pub const fn bend(self) -> Option<Bend> {
        self.bend
    }

    /// A tile that is [bent](Self::bend). Once it has its own orientation, its model runs along Z.
    pub fn bent(tile: Tile, bend: Bend) -> Self {
        let [from, to] = bend.0.map(|end| end.at.map(i32::from));
        let middle =
            [0, 1, 2].map(|i| ((from[i] + to[i]) * Self::CELL / (2 * Bend::CELL)).clamp(-127, 127) as i8);
        Self { offset: middle, bend: Some(bend), ..Self::new(tile) }
    }

    /// With another tile.
    #[inline]
    #[must_use]
    pub const fn with_tile(self, tile: Tile) -> Self {
        Self { tile, ..self }
    }

    /// With another [offset](Self::offset). -128 has no mirror image, and becomes -127.
    #[inline]
    #[must_use]
    pub fn with_offset(self, offset: [i8; 3]) -> Self {
        Self { offset: offset.map(|v| v.max(-i8::MAX)), ..self }
    }

    /// With another [turn](Self::turn).
    #[inline]
    #[must_use]
    pub const fn with_turn(self, turn: u8) -> Self {
        Self { turn, ..self }
    }

    /// With another [scale](Self::scale). 0 becomes 1.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: u8) -> Self {
        Self { scale: if scale == 0 { 1 } else { scale }, ..self }
    }

    /// Turned about the centre of its cell, as when the region around it is turned.
    ///
    /// That is exact for the eight orientations that keep +Y up. One that lays it on its side rounds its free
    /// turn to a quarter, since that turn can only be about Y.
    #[must_use]
    pub fn turned(self, by: Orientation) -> Self {
        if let Some(bend) = self.bend {
            let tile = if by.is_mirrored() { self.tile.turned(Orientation::MIRROR_X) } else { self.tile };
            return Self::bent(tile, bend.turned(by));
        }
        let up = by.apply_face(Face::PosY);
        let (tile, turn) = if up.axis() != 1 {
            let quarters = (i32::from(self.turn) + 32) / 64;
            (self.tile.turned(Orientation::turn_y(quarters)), 0)
        } else if by.is_mirrored() == up.is_positive() {
            (self.tile, self.turn.wrapping_neg())
        } else {
            (self.tile, self.turn)
        };
        // Scaling about the bottom face lifts the tile's centre, and it is the centre that is turned.
        let lift = i32::from(self.scale) - i32::from(Self::FULL_SIZE);
        let [x, y, z] = self.offset.map(i32::from);
        let [x, y, z] = by.apply([x, y + lift, z]);
        let offset = [x, y - lift, z].map(|v| v.clamp(-127, 127) as i8);
        Self { offset, turn, scale: self.scale, tile: tile.turned(by), bend: None }
    }

    /// The transform from its model's space to cells from the low corner of its own, as three rows: a point `p`
    /// goes to `m · (p, 1)`. A model's origin is the middle of its cell's bottom face.
    pub fn matrix(self) -> [[f32; 4]; 3] {
        let scale = f32::from(self.scale) / f32::from(Self::FULL_SIZE);
        // Whole quarters go through the orientation, which keeps them exact.
        let orientation = self.tile.orientation().then(Orientation::turn_y((self.turn / 64).into()));
        let [sin, cos] = [self.turn % 64, 64 - self.turn % 64].map(|step| SINES[usize::from(step)]);
        let [x, y, z] = orientation.matrix().map(|row| row.map(|v| v as f32 * scale));
        let mix = |a: f32, b: f32| std::array::from_fn(|i| a * x[i] + b * z[i]);
        let (rows, middle) = ([mix(cos, sin), y, mix(-sin, cos)], [0.5, scale / 2.0, 0.5]);
        std::array::from_fn(|i| {
            let ([x, y, z], offset) = (rows[i], f32::from(self.offset[i]) / Self::CELL as f32);
            [x, y, z, middle[i] + offset - y / 2.0]
        })
    }
}

/// For each step of a quarter turn. Platforms disagree on the last bit of `f32::sin`, so these come from its series.
const SINES: [f32; 65] = {
    let (mut sines, mut step) = ([0.0; 65], 0);
    while step <= 64 {
        let angle = step as f64 * (std::f64::consts::TAU / 256.0);
        let (mut sum, mut term, mut power) = (0.0, angle, 1.0);
        while power < 20.0 {
            sum += term;
            term *= -angle * angle / ((power + 1.0) * (power + 2.0));
            power += 2.0;
        }
        sines[step] = sum as f32;
        step += 1;
    }
    sines
};

impl From<Tile> for Loose {
    fn from(tile: Tile) -> Self {
        Self::new(tile)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::KindId;

    /// Where a point of the model ends up, from the centre of the cell.
    fn place(loose: Loose, p: [f32; 3]) -> [f32; 3] {
        loose.matrix().map(|row| row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3] - 0.5)
    }

    #[test]
    fn turning_an_instance_turns_every_point_of_it() {
        let tile = Tile::new(KindId::from_index(3).unwrap());
        for (own, by) in Orientation::all().flat_map(|own| Orientation::all().map(move |by| (own, by))) {
            let turn = if by.apply_face(Face::PosY).axis() == 1 { 83 } else { 192 };
            let loose = Loose::new(tile.with_orientation(own))
                .with_offset([40, -7, -90])
                .with_turn(turn)
                .with_scale(80);
            let point = [0.3, 0.9, -0.2];
            let (found, expected) = (place(loose.turned(by), point), by.apply(place(loose, point)));
            assert!((0..3).all(|i| (found[i] - expected[i]).abs() < 1e-5), "{own} by {by}");
        }
    }
}
