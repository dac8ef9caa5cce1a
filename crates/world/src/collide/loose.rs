//! The solids of loose instances: those of the plain tile, put through the instance's transform.

use super::shapes::affine;
use super::{Solid, Standing};
use glam::{DAffine3, DVec3, Vec3};
use tilecraft_grid::{KindTable, LocalPos, Loose, Orientation};

/// One loose instance in its place.
pub(super) struct Posed<'a> {
    /// Its tile unturned, in the cell at the origin.
    pub(super) upright: Standing<'a>,
    /// From there to its place in its chunk.
    pub(super) transform: DAffine3,
    is_along_axes: bool,
}

impl<'a> Posed<'a> {
    /// `None` if nothing collides with it, or it is bent.
    pub(super) fn new(kinds: &'a KindTable, pos: LocalPos, loose: Loose) -> Option<Self> {
        let tile = loose.bend().is_none().then(|| loose.tile().with_orientation(Orientation::IDENTITY))?;
        let upright = Standing::new(kinds, (LocalPos::new(0, 0, 0), kinds.get(tile.kind())?.slot), tile)?;
        let transform = DAffine3::from_translation(pos.to_array().map(f64::from).into())
            * affine(&loose.matrix())
            * DAffine3::from_translation(DVec3::new(-0.5, 0.0, -0.5));
        Some(Self { upright, transform, is_along_axes: loose.turn().is_multiple_of(Loose::QUARTER_TURN) })
    }

    fn point(&self, point: [f32; 3]) -> [f32; 3] {
        self.transform.transform_point3(Vec3::from(point).as_dvec3()).as_vec3().into()
    }

    /// Hands `add` a solid of the upright tile in the instance's place. A box that no longer lies along the axes
    /// comes as its two halves.
    pub(super) fn place(&self, solid: Solid, mut add: impl FnMut(Solid)) {
        match solid {
            Solid::Box { min, max } if self.is_along_axes => {
                let [a, b] = [min, max].map(|corner| Vec3::from(self.point(corner)));
                add(Solid::Box { min: a.min(b).into(), max: a.max(b).into() });
            }
            Solid::Box { min, max } => {
                for ([x, y, z], [far_x, far_y, far_z]) in [(min, max), (max, min)] {
                    let side = |x| [[x, y, z], [x, y, far_z], [x, far_y, far_z]];
                    let corners = [side(x), side(far_x)];
                    add(Solid::Wedge(std::array::from_fn(|i| self.point(corners[i / 3][i % 3]))));
                }
            }
            Solid::Surface(_) => {}
            Solid::Wedge(corners) => add(Solid::Wedge(corners.map(|corner| self.point(corner)))),
            Solid::Mesh { tile, transform } => {
                let columns = (self.transform * affine(&transform)).to_cols_array_2d();
                add(Solid::Mesh { tile, transform: [0, 1, 2].map(|row| columns.map(|own| own[row] as f32)) });
            }
        }
    }
}
