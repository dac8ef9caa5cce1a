//! The land beyond sight. It has no tiles to edit, but the camera zooms towards it and turns about it.

use crate::space::{Ray, low_corner};
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use tilecraft::stream::FarKey;
use tilecraft::{ChunkContent, ChunkSize, Model};

struct Chunk {
    origin: DVec3,
    bounds: [DVec3; 2],
    model: Arc<Model>,
}

#[derive(Default)]
pub(super) struct FarLand(FxHashMap<FarKey, Chunk>);

/// How far along a ray it meets a triangle, from either side.
fn meets_triangle(ray: Ray, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let normal = (b - a).cross(c - a);
    let distance = (a - ray.origin).dot(normal) / ray.direction.dot(normal);
    let is_within =
        |(from, to): (DVec3, DVec3)| (to - from).cross(ray.at(distance) - from).dot(normal) >= 0.0;
    (distance >= 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_within)).then_some(distance)
}

impl FarLand {
    pub(super) fn set(&mut self, key: FarKey, chunk: Option<&ChunkContent>, size: ChunkSize) {
        let own = chunk.and_then(|chunk| {
            let origin = low_corner(size.chunk_box(chunk.key)?.min());
            let bounds = chunk.bent.bounds()?.map(|corner| origin + Vec3::from(corner).as_dvec3());
            Some(Chunk { origin, bounds: [bounds[0] - 0.5, bounds[1] + 0.5], model: chunk.bent.clone() })
        });
        match own {
            Some(own) => self.0.insert(key, own),
            None => self.0.remove(&key),
        };
    }

    pub(super) fn meet(&self, ray: Ray) -> Option<DVec3> {
        let is_passed = |own: &&Chunk| {
            ray.origin.clamp(own.bounds[0], own.bounds[1]) == ray.origin
                || ray.meets_box(own.bounds).is_some()
        };
        let parts = self
            .0
            .values()
            .filter(is_passed)
            .flat_map(|own| own.model.parts.iter().map(|part| (own.origin, part)));
        let triangles = parts.flat_map(|(origin, part)| {
            let corner = move |index: u32| origin + Vec3::from(part.positions[index as usize]).as_dvec3();
            part.indices.as_chunks::<3>().0.iter().map(move |own| own.map(corner))
        });
        triangles
            .filter_map(|own| meets_triangle(ray, own))
            .min_by(f64::total_cmp)
            .map(|distance| ray.at(distance))
    }
}
