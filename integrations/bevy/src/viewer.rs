//! The entities that worlds stream around.

use bevy::math::Affine3A;
use bevy::prelude::*;
use tilecraft::stream::{Origin, Viewer};

/// Brings every [`TileWorld`](crate::TileWorld) into view around its entity, nearest first. Put one on the
/// camera, and a small one on each body that needs ground under it elsewhere.
///
/// Distances are in a world's own units: cells times its cell size.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct TileViewer {
    shape: Shape,
    radius: f32,
    levels: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Sphere,
    Cylinder,
    Frustum,
    Horizon(f32),
}

impl TileViewer {
    /// Sees everything within `radius`.
    pub fn sphere(radius: f32) -> Self {
        Self { shape: Shape::Sphere, radius, levels: Vec::new() }
    }

    /// Sees everything within `radius` horizontally, at any height.
    pub fn cylinder(radius: f32) -> Self {
        Self { shape: Shape::Cylinder, ..Self::sphere(radius) }
    }

    /// Sees everything within `near` as a [cylinder](Self::cylinder) does, and beyond that the ground, water, roads,
    /// buildings and woods as [`FarChunk`](crate::FarChunk)s, out to `far`. Give the camera a far plane to match.
    pub fn horizon(near: f32, far: f32) -> Self {
        Self { shape: Shape::Horizon(far), ..Self::sphere(near) }
    }

    /// Sees what is within `radius` and in the field of view of its entity's perspective `Projection`, or
    /// with no such projection, all round. What it has seen stays while it is within `radius`.
    pub fn frustum(radius: f32) -> Self {
        Self { shape: Shape::Frustum, ..Self::sphere(radius) }
    }

    /// With up to seven distances, beyond each of which cubes are drawn twice as coarse.
    #[must_use]
    pub fn with_levels(self, distances: impl IntoIterator<Item = f32>) -> Self {
        Self { levels: distances.into_iter().collect(), ..self }
    }

    /// `pose` is relative to the world's entity.
    pub(crate) fn at(&self, pose: Affine3A, projection: Option<&Projection>, origin: &Origin) -> Viewer {
        let (position, radius) = (origin.to_world(pose.translation.into()), self.radius.into());
        let towards = |own: Vec3| pose.transform_vector3(own).as_dvec3().to_array();
        let viewer = match (self.shape, projection) {
            (Shape::Frustum, Some(Projection::Perspective(lens))) => {
                let (forward, up) = (towards(Vec3::NEG_Z), towards(Vec3::Y));
                Viewer::frustum(position, forward, up, lens.fov.into(), lens.aspect_ratio.into(), radius)
            }
            (Shape::Cylinder, _) => Viewer::cylinder(position, radius),
            (Shape::Horizon(far), _) => Viewer::horizon(position, radius, far.into()),
            _ => Viewer::sphere(position, radius),
        };
        viewer.with_levels(self.levels.iter().copied().map(f64::from))
    }
}
