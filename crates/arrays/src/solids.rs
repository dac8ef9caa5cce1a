//! What is solid, for any physics engine.

use crate::space::Local;
use glam::{Mat3, Vec3};
use std::sync::Arc;
use tilecraft::{Solid, Surface, Tile};

/// The colliders of one body.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Solids {
    /// Merged cubes, walls, floors and the like: the low and the high corner of each.
    pub boxes: Vec<[[f32; 3]; 2]>,
    /// Ramps, stairs and the halves of turned boxes. Each is the convex hull of its six corners.
    pub wedges: Vec<[[f32; 3]; 6]>,
    /// The vertices of one mesh: smooth ground, curves, and the models of kinds whose collision is `mesh`.
    pub positions: Vec<[f32; 3]>,
    /// Its triangles, wound as those that are drawn.
    pub triangles: Vec<[u32; 3]>,
}

impl Solids {
    /// Adds one, measured from `anchor`. `model` gives the triangles that a tile collides by.
    pub(crate) fn add(
        &mut self,
        solid: &Solid,
        anchor: [f32; 3],
        local: &Local,
        model: impl Fn(Tile) -> Arc<Shape>,
    ) {
        let point = |point: [f32; 3]| local.point((Vec3::from(point) - Vec3::from(anchor)).into());
        let first = self.positions.len() as u32;
        let mut add_triangles = |triangles: &[[u32; 3]], is_mirrored: bool| {
            self.triangles.extend(triangles.iter().map(|&[a, b, c]| {
                local.wound(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| first + corner))
            }));
        };
        match solid {
            Solid::Box { min, max } => {
                let [a, b] = [*min, *max].map(|own| Vec3::from(point(own)) + 0.0);
                self.boxes.push([a.min(b).into(), a.max(b).into()]);
            }
            Solid::Wedge(corners) => self.wedges.push(corners.map(point)),
            Solid::Mesh { tile, transform } => {
                let (shape, rows) = (model(*tile), transform.map(|[x, y, z, _]| Vec3::new(x, y, z)));
                add_triangles(
                    &shape.triangles,
                    Mat3::from_cols(rows[0], rows[1], rows[2]).determinant() < 0.0,
                );
                self.positions.extend(shape.positions.iter().map(|&own| {
                    point(std::array::from_fn(|axis| rows[axis].dot(own.into()) + transform[axis][3]))
                }));
            }
            Solid::Surface(surface) => {
                let Surface { positions, triangles, .. } = &**surface;
                add_triangles(triangles, false);
                self.positions.extend(positions.iter().copied().map(point));
            }
            _ => {}
        }
    }
}

/// The triangles that a tile collides by, in its model's space. Corners in one place are one vertex.
#[derive(Debug, Default)]
pub(crate) struct Shape {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Shape {
    pub(crate) fn new(model: &tilecraft::Model) -> Self {
        let (mut positions, mut numbers) = (Vec::new(), rustc_hash::FxHashMap::default());
        let mut number = |corner: [f32; 3]| {
            *numbers.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                positions.push(corner);
                positions.len() as u32 - 1
            })
        };
        let triangles = model.triangles().map(|corners| corners.map(&mut number)).collect();
        Self { positions, triangles }
    }
}
