//! The triangles of a far chunk, as they are gathered.

use super::looks::{Light, colour};
use glam::Vec3;
use tilecraft_tileset::{Alpha, Model, Part};

/// Its colours are in its vertices, so all that is solid takes one draw call, and all water another.
#[derive(Default)]
pub(super) struct Mesh {
    solid: Part,
    water: Part,
}

fn vertex(part: &mut Part, position: Vec3, normal: Vec3, colour: [u8; 4]) -> u32 {
    part.positions.push(position.into());
    part.normals.push(normal.into());
    part.colours.push(colour);
    part.positions.len() as u32 - 1
}

impl Mesh {
    pub(super) fn vertex(&mut self, position: Vec3, normal: Vec3, light: Light) -> u32 {
        vertex(&mut self.solid, position, normal, colour(light, u8::MAX))
    }

    /// A copy of a vertex that lies lower.
    pub(super) fn below(&mut self, number: u32, y: f32) -> u32 {
        let (part, number) = (&mut self.solid, number as usize);
        vertex(
            part,
            Vec3::from(part.positions[number]).with_y(y),
            part.normals[number].into(),
            part.colours[number],
        )
    }

    /// Anticlockwise. It folds between its first and third corner.
    pub(super) fn join(&mut self, [a, b, c, d]: [u32; 4]) {
        self.solid.indices.extend([a, b, c, a, c, d]);
    }

    /// With vertices of its own, as for [`join`](Self::join).
    pub(super) fn quad(&mut self, corners @ [a, b, c, d]: [Vec3; 4], light: Light, opacity: u8) {
        let Some(normal) = (c - a).cross(d - b).try_normalize() else { return };
        let part = if opacity == u8::MAX { &mut self.solid } else { &mut self.water };
        let [a, b, c, d] = corners.map(|corner| vertex(part, corner, normal, colour(light, opacity)));
        part.indices.extend([a, b, c, a, c, d]);
    }

    /// From an edge of a top, which runs anticlockwise seen from above, down to a height.
    pub(super) fn wall(&mut self, [from, to]: [Vec3; 2], bottom: f32, light: Light) {
        if bottom < from.y.max(to.y) {
            self.quad([to, from, from.with_y(bottom), to.with_y(bottom)], light, u8::MAX);
        }
    }

    pub(super) fn finish(mut self) -> Model {
        self.water.material.alpha = Alpha::Blend;
        self.water.material.roughness = 0.3;
        let mut model = Model::default();
        for mut part in [self.solid, self.water].into_iter().filter(|part| !part.indices.is_empty()) {
            part.positions.shrink_to_fit();
            part.normals.shrink_to_fit();
            part.colours.shrink_to_fit();
            part.indices.shrink_to_fit();
            model.parts.push(part);
        }
        model
    }
}

/// The corners of a square, anticlockwise seen from above, as steps along x and z. The side from each to the next
/// faces the one of [`SIDES`].
pub(super) const CORNERS: [[usize; 2]; 4] = [[0, 0], [0, 1], [1, 1], [1, 0]];
pub(super) const SIDES: [[i32; 2]; 4] = [[-1, 0], [0, 1], [1, 0], [0, -1]];
