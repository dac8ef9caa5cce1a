//! Finds what a ray hits: a hierarchy of placed meshes, each a hierarchy of triangles.

use super::hierarchy::{Hierarchy, Ray};
use glam::{DVec3, IVec3, Mat3A, Vec3A};
use obvhs::aabb::Aabb;
use std::ops::ControlFlow;
use tilecraft::grid::Orientation;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    /// In sRGB, with opacity.
    pub(crate) colour: [u8; 4],
    /// Ground, whose colour varies a little from cell to cell.
    pub(crate) natural: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    corner: Vec3A,
    edges: [Vec3A; 2],
    surface: Surface,
}

/// Triangles are this much wider than they are, so that no ray slips between two that share an edge.
const OVERLAP: f32 = 2e-5;

impl Triangle {
    pub(crate) fn new([a, b, c]: [Vec3A; 3], surface: Surface) -> Self {
        Self { corner: a, edges: [b - a, c - a], surface }
    }

    fn bounds(&self) -> Aabb {
        let [b, c] = self.edges.map(|edge| self.corner + edge);
        Aabb::new(self.corner.min(b).min(c) - 1e-3, self.corner.max(b).max(c) + 1e-3)
    }

    /// The distance to it, or infinity. This is Möller and Trumbore's test, from either side.
    #[inline(always)]
    fn distance(&self, ray: &Ray, sees: Sees) -> f32 {
        let (across, from) = (ray.direction.cross(self.edges[1]), ray.origin - self.corner);
        let (scale, up) = (1.0 / self.edges[0].dot(across), from.cross(self.edges[0]));
        let (u, v, t) =
            (from.dot(across) * scale, ray.direction.dot(up) * scale, self.edges[1].dot(up) * scale);
        let inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP) & (t > 0.0);
        if inside & (sees == Sees::Everything || self.surface.colour[3] == u8::MAX) {
            t
        } else {
            f32::INFINITY
        }
    }
}

pub(crate) struct Mesh(Hierarchy<Triangle>);

impl Mesh {
    /// `None` if there are no triangles.
    pub(crate) fn new(triangles: Vec<Triangle>) -> Option<Self> {
        Hierarchy::new(&triangles, 4, Triangle::bounds).map(Self)
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mesh({} triangles)", self.0.len())
    }
}

/// A mesh, turned about its own origin and then moved.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    mesh: &'a Mesh,
    unturn: Mat3A,
    position: Vec3A,
}

impl<'a> Placed<'a> {
    pub(crate) fn new(mesh: &'a Mesh, turn: Orientation, position: Vec3A) -> Self {
        // Rows read as columns are the transpose, which for an orientation is the inverse.
        Self {
            mesh,
            unturn: Mat3A::from_cols_array_2d(&turn.matrix().map(|row| row.map(|v| v as f32))),
            position,
        }
    }

    fn bounds(&self) -> Aabb {
        let own = self.mesh.0.bounds;
        let [a, b] = [own.min, own.max].map(|corner| self.unturn.transpose() * corner + self.position);
        Aabb::new(a.min(b), a.max(b))
    }

    #[inline(always)]
    fn local(&self, ray: &Ray) -> Ray {
        Ray {
            origin: self.unturn * (ray.origin - self.position),
            direction: self.unturn * ray.direction,
            inverse: self.unturn * ray.inverse,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sees {
    Everything,
    Opaque,
}

pub(super) struct Hit {
    pub(super) distance: f32,
    /// Of length 1, facing the ray.
    pub(super) normal: Vec3A,
    pub(super) surface: Surface,
}

/// Everything in the picture. Meshes are in cell units and rays in world units.
pub(crate) struct Geometry<'a> {
    placed: Option<Hierarchy<Placed<'a>>>,
    origin: IVec3,
    cells_per_unit: Vec3A,
}

impl<'a> Geometry<'a> {
    /// `origin` is the cell that the meshes were placed relative to.
    pub(crate) fn new(placed: Vec<Placed<'a>>, origin: DVec3, cell_size: DVec3) -> Self {
        Self {
            placed: Hierarchy::new(&placed, 1, Placed::bounds),
            origin: origin.as_ivec3(),
            cells_per_unit: cell_size.recip().as_vec3a(),
        }
    }

    /// The length of a cell's shortest side.
    pub(super) fn cell_length(&self) -> f32 {
        self.cells_per_unit.max_element().recip()
    }

    /// The cell just under a surface.
    pub(super) fn cell_behind(&self, point: Vec3A, normal: Vec3A) -> IVec3 {
        (point * self.cells_per_unit - normal * 0.1).floor().as_ivec3().wrapping_add(self.origin)
    }

    /// `None` if the ray is not finite, as when a camera is not.
    #[inline(always)]
    fn ray(&self, origin: Vec3A, direction: Vec3A) -> Option<Ray> {
        let (origin, direction) = (origin * self.cells_per_unit, direction * self.cells_per_unit);
        // A zero would lose its sign in turning, and its inverse would not be finite.
        let direction =
            Vec3A::select(direction.abs().cmplt(Vec3A::splat(1e-12)), Vec3A::splat(1e-12), direction);
        (origin + direction).is_finite().then(|| Ray { origin, direction, inverse: direction.recip() })
    }

    pub(super) fn first_hit(
        &self,
        origin: Vec3A,
        direction: Vec3A,
        mut reach: f32,
        sees: Sees,
    ) -> Option<Hit> {
        let (ray, mut nearest) = (self.ray(origin, direction)?, None);
        let _ = self.placed.as_ref()?.walk(&ray, &mut reach, |placed, reach| {
            let ray = placed.local(&ray);
            placed.mesh.0.walk(&ray, reach, |triangle, reach| {
                let distance = triangle.distance(&ray, sees);
                if distance < *reach {
                    (*reach, nearest) = (distance, Some((placed, triangle)));
                }
                ControlFlow::Continue(())
            })
        });
        let (placed, triangle) = nearest?;
        let normal =
            placed.unturn.transpose() * triangle.edges[0].cross(triangle.edges[1]) * self.cells_per_unit;
        let normal = normal.normalize_or(Vec3A::Y);
        Some(Hit {
            distance: reach,
            normal: if normal.dot(direction) > 0.0 { -normal } else { normal },
            surface: triangle.surface,
        })
    }

    /// Whether nothing opaque lies along the ray.
    pub(super) fn is_clear(&self, origin: Vec3A, direction: Vec3A) -> bool {
        let (Some(all), Some(ray)) = (&self.placed, self.ray(origin, direction)) else { return true };
        let walk = all.walk(&ray, &mut { f32::MAX }, |placed, reach| {
            let ray = placed.local(&ray);
            placed.mesh.0.walk(&ray, reach, |triangle, reach| {
                if triangle.distance(&ray, Sees::Opaque) < *reach {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
        });
        walk.is_continue()
    }
}
