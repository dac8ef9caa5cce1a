//! An engine's axes and units, and the way between them and a world's.

use glam::{DVec3, Vec3};
use tilecraft::Orientation;
use tilecraft::placed::Transform;

/// How an engine measures and draws.
///
/// | hand | up | a world's `x, y, z` becomes |
/// |---|---|---|
/// | right | Y | `x, y, z` |
/// | left | Y | `-x, y, z` |
/// | right | Z | `x, -z, y` |
/// | left | Z | `x, z, y` |
///
/// The world looks the same in each, and none shows its mirror image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conventions {
    /// The engine's units in one of the world's.
    pub scale: f64,
    /// Whether its axes are left-handed.
    pub left_handed: bool,
    /// Whether Z is up, and not Y.
    pub z_up: bool,
    /// Whether a triangle's corners go clockwise on the screen when its front shows.
    pub clockwise: bool,
    /// Whether a matrix is three rows of four floats, and not four columns of four.
    pub matrix_rows: bool,
}

impl Conventions {
    /// A world's own, which are also those of glTF, Bevy and three.js.
    pub const GLTF: Self =
        Self { scale: 1.0, left_handed: false, z_up: false, clockwise: false, matrix_rows: false };
}

/// A scale at which floats could not hold a chunk.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("a scale must be from 1e-6 to 1e6, not {0}")]
pub struct BadScale(f64);

/// Converts between one world and one engine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    conventions: Conventions,
    axes: Orientation,
    /// A cell's sides in the engine's units, along the world's axes.
    cell: DVec3,
}

impl Space {
    /// For a world with cells of this size.
    ///
    /// # Errors
    /// If the scale is out of range.
    pub fn new(conventions: Conventions, cell_size: [f32; 3]) -> Result<Self, BadScale> {
        let Conventions { scale, left_handed, z_up, .. } = conventions;
        let axes = match (left_handed, z_up) {
            (false, false) => Orientation::IDENTITY,
            (true, false) => Orientation::MIRROR_X,
            (false, true) => Orientation::turn_x(1),
            (true, true) => Orientation::turn_x(1).then(Orientation::MIRROR_Y),
        };
        let space = Self { conventions, axes, cell: Vec3::from(cell_size).as_dvec3() * scale };
        (1e-6..=1e6).contains(&scale).then_some(space).ok_or(BadScale(scale))
    }

    /// What it was made with.
    pub fn conventions(&self) -> Conventions {
        self.conventions
    }

    /// A point or a movement in the world's units, as the engine has it.
    pub fn point(&self, point: [f64; 3]) -> [f64; 3] {
        self.direction(point.map(|part| self.length(part)))
    }

    /// The other way from [`point`](Self::point).
    pub fn world_point(&self, point: [f64; 3]) -> [f64; 3] {
        self.world_direction(point).map(|part| self.world_length(part))
    }

    /// A direction in the world, as the engine has it. It keeps its length.
    pub fn direction(&self, direction: [f64; 3]) -> [f64; 3] {
        // Adding 0 takes the sign off a zero.
        self.axes.apply(direction).map(|part| part + 0.0)
    }

    /// The other way from [`direction`](Self::direction).
    pub fn world_direction(&self, direction: [f64; 3]) -> [f64; 3] {
        self.axes.inverse().apply(direction)
    }

    /// A length in the world's units, in the engine's.
    pub fn length(&self, length: f64) -> f64 {
        length * self.conventions.scale
    }

    /// The other way from [`length`](Self::length).
    pub fn world_length(&self, length: f64) -> f64 {
        length / self.conventions.scale
    }

    /// The sides of one of the engine's boxes, in the world's axes and units.
    pub fn world_size(&self, size: [f64; 3]) -> [f64; 3] {
        self.axes.inverse().apply_size(size).map(|side| self.world_length(side))
    }

    /// A point in cells, as the engine has it. The middle of cell 0 is 0.5.
    pub fn from_cells(&self, point: [f64; 3]) -> [f64; 3] {
        self.direction((DVec3::from(point) * self.cell).into())
    }

    /// The other way from [`from_cells`](Self::from_cells).
    pub fn to_cells(&self, point: [f64; 3]) -> [f64; 3] {
        (DVec3::from(self.world_direction(point)) / self.cell).into()
    }

    /// A placed object's transform, as the engine has it.
    pub fn transform(&self, transform: Transform) -> Transform {
        turned(self.axes, transform, self.from_cells(transform.position))
    }

    /// The other way from [`transform`](Self::transform).
    pub fn world_transform(&self, transform: Transform) -> Transform {
        turned(self.axes.inverse(), transform, self.to_cells(transform.position))
    }

    pub(crate) fn local(&self) -> Local {
        let along = self.axes.apply([1_i8, 2, 3]);
        let picks = along.map(|axis| usize::from(axis.unsigned_abs()) - 1);
        let signs = Vec3::from(along.map(|axis| f32::from(axis.signum())));
        let sides = Vec3::from(picks.map(|axis| self.cell[axis] as f32));
        let is_cube = sides == Vec3::splat(sides.x);
        Local { picks, factors: signs * sides, signs, is_cube, conventions: self.conventions }
    }
}

fn turned(axes: Orientation, Transform { rotation, scale, .. }: Transform, position: [f64; 3]) -> Transform {
    // In a mirror, a turn goes the other way round.
    let ([x, y, z, w], sign) = (rotation, if axes.is_mirrored() { -1.0 } else { 1.0 });
    let [x, y, z] = axes.apply([x, y, z]).map(|part| part * sign + 0.0);
    Transform { position, rotation: [x, y, z, w], scale: axes.apply_size(scale) }
}

/// A [`Space`] for what is measured in cells from a chunk's corner or a model's origin.
#[derive(Clone, Copy)]
pub(crate) struct Local {
    /// The world's axis for each of the engine's.
    picks: [usize; 3],
    signs: Vec3,
    factors: Vec3,
    is_cube: bool,
    conventions: Conventions,
}

impl Local {
    #[inline]
    fn pick(&self, vector: [f32; 3]) -> Vec3 {
        let [x, y, z] = self.picks;
        Vec3::new(vector[x], vector[y], vector[z])
    }

    #[inline]
    pub(crate) fn point(&self, point: [f32; 3]) -> [f32; 3] {
        (self.pick(point) * self.factors).into()
    }

    #[inline]
    pub(crate) fn normal(&self, normal: [f32; 3]) -> [f32; 3] {
        let normal = self.pick(normal);
        if self.is_cube { normal * self.signs } else { (normal / self.factors).normalize_or_zero() }.into()
    }

    /// The corners of a triangle that were anticlockwise.
    #[inline]
    pub(crate) fn wound(&self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        if self.conventions.clockwise { [a, c, b] } else { [a, b, c] }
    }

    /// A distance on the level. The world's X is every engine's.
    pub(crate) fn level_length(&self, cells: f32) -> f32 {
        cells * self.factors.x.abs()
    }

    pub(crate) fn matrix_length(&self) -> usize {
        if self.conventions.matrix_rows { 12 } else { 16 }
    }

    /// Adds a transform that was from cells to cells. It is then from a model that has been converted too.
    #[inline]
    pub(crate) fn push_matrix(&self, rows: &[[f32; 4]; 3], out: &mut Vec<f32>) {
        let row = |axis: usize| {
            let ([x, y, z, shift], factor) = (rows[self.picks[axis]], self.factors[axis]);
            (self.pick([x, y, z]) * (factor / self.factors)).extend(shift * factor).to_array()
        };
        let [a, b, c] = [row(0), row(1), row(2)];
        if self.conventions.matrix_rows {
            out.extend_from_slice([a, b, c].as_flattened());
        } else {
            let column = |index: usize, last| [a[index], b[index], c[index], last];
            out.extend_from_slice(
                [column(0, 0.0), column(1, 0.0), column(2, 0.0), column(3, 1.0)].as_flattened(),
            );
        }
    }
}
