//! The few solids that every starter model is made of.

use crate::Model;
use std::f32::consts::TAU;
use tilecraft_grid::Orientation;

pub(super) type Colour = [u8; 4];
pub(super) type Point = [f32; 3];

/// An opaque colour from `0xRRGGBB`.
pub(super) const fn rgb(hex: u32) -> Colour {
    (hex << 8 | 0xFF).to_be_bytes()
}

/// A model in the making, as coloured polygons.
#[derive(Clone, Default)]
pub(super) struct Sculpt(Vec<(Vec<Point>, Colour)>);

impl Sculpt {
    pub(super) fn polygon(mut self, corners: &[Point], colour: Colour) -> Self {
        self.0.push((corners.to_vec(), colour));
        self
    }

    /// The solid between two rings of as many points, each anticlockwise seen from the second's side.
    pub(super) fn loft(self, from: &[Point], to: &[Point], colour: Colour) -> Self {
        let bottom: Vec<_> = from.iter().rev().copied().collect();
        self.sleeve(from, to, colour).polygon(to, colour).polygon(&bottom, colour)
    }

    fn sleeve(self, from: &[Point], to: &[Point], colour: Colour) -> Self {
        (0..from.len()).fold(self, |sculpt, i| {
            let j = (i + 1) % from.len();
            sculpt.polygon(&[from[i], from[j], to[j], to[i]], colour)
        })
    }

    /// An upright solid over an outline of `[x, z]` that is anticlockwise seen from above.
    pub(super) fn prism(self, outline: &[[f32; 2]], [low, high]: [f32; 2], colour: Colour) -> Self {
        let at = |y: f32| Vec::from_iter(outline.iter().map(|&[x, z]| [x, y, z]));
        self.loft(&at(low), &at(high), colour)
    }

    pub(super) fn block(self, [x0, y0, z0]: Point, [x1, y1, z1]: Point, colour: Colour) -> Self {
        self.prism(&[[x0, z0], [x0, z1], [x1, z1], [x1, z0]], [y0, y1], colour)
    }

    /// A square bar between two points of equal x.
    pub(super) fn bar(self, from: Point, to: Point, width: f32, colour: Colour) -> Self {
        let (dy, dz) = (to[1] - from[1], to[2] - from[2]);
        let scale = width / 2.0 / dy.hypot(dz);
        let ring = |[x, y, z]: Point| {
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
                .map(|(u, v): (f32, f32)| [x + u * width / 2.0, y - v * dz * scale, z + v * dy * scale])
        };
        self.loft(&ring(from), &ring(to), colour)
    }

    /// An upright cone or trunk on `foot`, with these radii at its bottom and top.
    pub(super) fn cone(
        self,
        foot: Point,
        height: f32,
        radii: [f32; 2],
        sides: usize,
        colour: Colour,
    ) -> Self {
        let ring = |radius: f32, rise: f32| -> Vec<Point> {
            let point = |i| (i as f32 / sides as f32 * TAU + foot[1] * 5.0).sin_cos();
            (0..sides)
                .map(point)
                .map(|(x, z)| [foot[0] + x * radius, foot[1] + rise, foot[2] + z * radius])
                .collect()
        };
        self.loft(&ring(radii[0], 0.0), &ring(radii[1], height), colour)
    }

    /// A lumpy, faceted ball. The lumps follow from where it is.
    pub(super) fn blob(mut self, centre: Point, radii: Point, colour: Colour) -> Self {
        const SIDES: usize = 7;
        let point = |level: usize, i: usize| {
            let (rise, spread) = [(-1.0, 0.0), (-0.6, 0.78), (0.05, 1.0), (0.68, 0.7), (1.0, 0.0)][level];
            let phase = centre[0] * 7.0 + centre[1] * 3.0 + centre[2] * 11.0;
            let lump = 1.0 + 0.1 * spread * ((level * 17 + i % SIDES * 29) as f32 + phase).sin();
            let (x, z) = (((i % SIDES) as f32 + level as f32 / 2.0) / SIDES as f32 * TAU + phase).sin_cos();
            std::array::from_fn(|a| centre[a] + [x * spread, rise, z * spread][a] * radii[a] * lump)
        };
        for (level, i) in (0..4).flat_map(|level| (0..SIDES).map(move |i| (level, i))) {
            self = (self.polygon(&[point(level, i), point(level, i + 1), point(level + 1, i)], colour))
                .polygon(&[point(level, i + 1), point(level + 1, i + 1), point(level + 1, i)], colour);
        }
        self
    }

    pub(super) fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Moves every point. The move must not mirror.
    pub(super) fn warped(mut self, warp: impl Fn(Point) -> Point) -> Self {
        self.0.iter_mut().flat_map(|(corners, _)| corners).for_each(|corner| *corner = warp(*corner));
        self
    }

    pub(super) fn turned(self, quarters: i32) -> Self {
        self.warped(|point| Orientation::turn_y(quarters).apply(point))
    }

    pub(super) fn scaled(self, factor: f32) -> Self {
        self.warped(|point| point.map(|v| v * factor))
    }

    /// Sheared so that it rises by one cell towards +Z, on a wedge of `bank`.
    pub(super) fn ramped(self, half_width: f32, bank: Colour) -> Self {
        let side = |x: f32| [[x, 0.0, -0.5], [x, 1.0, 0.5], [x, 0.0, 0.5]];
        self.warped(|[x, y, z]| [x, y + z + 0.5, z]).loft(&side(-half_width), &side(half_width), bank)
    }

    pub(super) fn finish(self) -> Model {
        let mut model = Model::default();
        self.0.iter().for_each(|(corners, colour)| model.add_polygon(corners, *colour));
        model
    }
}
