//! Finds what a ray hits: a hierarchy of placed meshes, each a hierarchy of triangles.

use super::hierarchy::{Hierarchy, Ray};
use super::paint::Paint;
use super::split::Aabb;
use crate::light::{opacity, tinted};
use glam::{DVec3, IVec3, Mat3A, Vec3A};
use std::ops::ControlFlow;
use tilecraft::ModelMaterial;

#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    /// In sRGB, with opacity.
    pub(super) colour: [u8; 4],
    /// Ground, whose colour varies a little from cell to cell.
    pub(super) natural: bool,
}

#[derive(Clone, Copy, Debug)]
struct Triangle {
    corner: Vec3A,
    edges: [Vec3A; 2],
    surface: Surface,
    /// Its place among its mesh's paints, or past them if it has none.
    paint: u32,
    /// The same among its mesh's normals.
    normals: u32,
    has_back: bool,
    casts_shadow: bool,
}

/// Triangles are this much wider than they are, so that no ray slips between two that share an edge.
const OVERLAP: f32 = 2e-5;

impl Triangle {
    fn bounds(&self) -> Aabb {
        let [b, c] = self.edges.map(|edge| self.corner + edge);
        Aabb::new(self.corner.min(b).min(c) - 1e-3, self.corner.max(b).max(c) + 1e-3)
    }

    /// Whether a ray comes at a side that is drawn. Either side casts a shadow.
    #[inline(always)]
    fn shows_to(&self, ray: &Ray) -> bool {
        self.has_back || self.edges[0].cross(self.edges[1]).dot(ray.direction) < 0.0
    }

    /// The distance to it, or infinity, and how far along each edge that is. This is
    /// Möller and Trumbore's test, from either side.
    #[inline(always)]
    fn distance(&self, ray: &Ray) -> (f32, [f32; 2]) {
        let (across, from) = (ray.direction.cross(self.edges[1]), ray.origin - self.corner);
        let (scale, up) = (1.0 / self.edges[0].dot(across), from.cross(self.edges[0]));
        let (u, v, t) =
            (from.dot(across) * scale, ray.direction.dot(up) * scale, self.edges[1].dot(up) * scale);
        let inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP) & (t > 0.0);
        (if inside { t } else { f32::INFINITY }, [u, v])
    }
}

#[derive(Default)]
pub(crate) struct MeshBuilder {
    triangles: Vec<Triangle>,
    paints: Vec<Paint>,
    normals: Vec<[[f32; 3]; 3]>,
}

impl MeshBuilder {
    /// Adds a triangle whose vertices have the colours `tints`. `natural` is as for a [`Surface`].
    pub(crate) fn add(
        &mut self,
        [a, b, c]: [Vec3A; 3],
        uvs: [[f32; 2]; 3],
        material: &ModelMaterial,
        tints: [[u8; 4]; 3],
        natural: bool,
    ) {
        let tints = tints.map(|tint| tinted(material.colour, tint));
        let (mut colour, mut paint) = (tints[0], u32::MAX);
        match Paint::new(material, uvs, tints) {
            Some(own) => {
                paint = self.paints.len() as u32;
                self.paints.push(own);
            }
            None => colour[3] = opacity(material.alpha, colour[3]),
        }
        self.triangles.push(Triangle {
            corner: a,
            edges: [b - a, c - a],
            surface: Surface { colour, natural },
            paint,
            normals: u32::MAX,
            has_back: material.double_sided,
            casts_shadow: true,
        });
    }

    /// Shades the last triangle by the normals of its corners.
    pub(crate) fn round(&mut self, normals: [[f32; 3]; 3]) {
        if let Some(last) = self.triangles.last_mut() {
            last.normals = self.normals.len() as u32;
            self.normals.push(normals);
        }
    }

    /// Lets light through the last triangle.
    pub(crate) fn cast_no_shadow(&mut self) {
        self.triangles.last_mut().into_iter().for_each(|last| last.casts_shadow = false);
    }

    /// `None` if there are no triangles.
    pub(crate) fn finish(self) -> Option<Mesh> {
        Some(Mesh {
            triangles: Hierarchy::new(&self.triangles, 4, Triangle::bounds)?,
            paints: self.paints,
            normals: self.normals,
        })
    }
}

pub(crate) struct Mesh {
    triangles: Hierarchy<Triangle>,
    paints: Vec<Paint>,
    normals: Vec<[[f32; 3]; 3]>,
}

impl Mesh {
    fn surface(&self, triangle: &Triangle, at: [f32; 2]) -> Surface {
        let Surface { colour, natural } = triangle.surface;
        let paint = self.paints.get(triangle.paint as usize);
        Surface { colour: paint.map_or(colour, |paint| paint.colour(at)), natural }
    }

    /// Whether a ray ends at this point of a triangle.
    #[inline(always)]
    fn stops(&self, triangle: &Triangle, at: [f32; 2], sees: Sees) -> bool {
        let colour = triangle.surface.colour;
        let opacity = match self.paints.get(triangle.paint as usize) {
            None => colour[3],
            Some(paint) if paint.may_let_through() => paint.colour(at)[3],
            Some(_) => u8::MAX,
        };
        match sees {
            Sees::Everything => opacity > 0,
            Sees::Opaque => opacity == u8::MAX,
            Sees::Shading => opacity == u8::MAX && triangle.casts_shadow,
        }
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangles.len())
    }
}

/// A mesh, turned and scaled about its own origin and then moved.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    mesh: &'a Mesh,
    unturn: Mat3A,
    position: Vec3A,
    /// Whether `unturn` only swaps and negates axes.
    is_square: bool,
}

impl<'a> Placed<'a> {
    /// `turn` may mirror, and scale alike on all axes.
    pub(crate) fn new(mesh: &'a Mesh, turn: Mat3A, position: Vec3A) -> Self {
        let is_square = turn.to_cols_array().iter().all(|v| *v == 0.0 || v.abs() == 1.0);
        Self { mesh, unturn: turn.transpose() / turn.x_axis.length_squared(), position, is_square }
    }

    fn bounds(&self) -> Aabb {
        let own = self.mesh.triangles.bounds;
        let turn = self.unturn.transpose() / self.unturn.x_axis.length_squared();
        let (middle, half) =
            (turn * own.min.midpoint(own.max) + self.position, turn.abs() * (own.max - own.min) / 2.0);
        Aabb::new(middle - half, middle + half)
    }

    #[inline(always)]
    fn local(&self, ray: &Ray) -> Ray {
        let (origin, direction) = (self.unturn * (ray.origin - self.position), self.unturn * ray.direction);
        let inverse =
            if self.is_square { self.unturn * ray.inverse } else { without_zeros(direction).recip() };
        Ray { origin, direction, inverse }
    }
}

/// A zero would lose its sign in turning, and its inverse would not be finite.
#[inline(always)]
fn without_zeros(direction: Vec3A) -> Vec3A {
    Vec3A::select(direction.abs().cmplt(Vec3A::splat(1e-12)), Vec3A::splat(1e-12), direction)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sees {
    Everything,
    Opaque,
    /// What keeps light away.
    Shading,
}

pub(super) struct Hit {
    pub(super) distance: f32,
    /// Of length 1, facing the ray.
    pub(super) face: Vec3A,
    /// What it is shaded by.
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
        let (origin, direction) =
            (origin * self.cells_per_unit, without_zeros(direction * self.cells_per_unit));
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
            placed.mesh.triangles.walk(&ray, reach, |triangle, reach| {
                let (distance, at) = triangle.distance(&ray);
                if distance < *reach && triangle.shows_to(&ray) && placed.mesh.stops(triangle, at, sees) {
                    (*reach, nearest) = (distance, Some((placed, triangle, at)));
                }
                ControlFlow::Continue(())
            })
        });
        let (placed, triangle, at) = nearest?;
        let outward =
            |normal: Vec3A| (placed.unturn.transpose() * normal * self.cells_per_unit).normalize_or(Vec3A::Y);
        let face = outward(triangle.edges[0].cross(triangle.edges[1]));
        let normal = placed.mesh.normals.get(triangle.normals as usize).map_or(face, |corners| {
            let [a, b, c] = corners.map(Vec3A::from);
            outward(a + (b - a) * at[0] + (c - a) * at[1])
        });
        let side = if face.dot(direction) > 0.0 { -1.0 } else { 1.0 };
        Some(Hit {
            distance: reach,
            face: face * side,
            normal: normal * side,
            surface: placed.mesh.surface(triangle, at),
        })
    }

    /// Whether nothing opaque lies along the ray.
    pub(super) fn is_clear(&self, origin: Vec3A, direction: Vec3A) -> bool {
        let (Some(all), Some(ray)) = (&self.placed, self.ray(origin, direction)) else { return true };
        let walk = all.walk(&ray, &mut { f32::MAX }, |placed, reach| {
            let ray = placed.local(&ray);
            placed.mesh.triangles.walk(&ray, reach, |triangle, reach| {
                let (distance, at) = triangle.distance(&ray);
                if distance < *reach && placed.mesh.stops(triangle, at, Sees::Shading) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
        });
        walk.is_continue()
    }
}
