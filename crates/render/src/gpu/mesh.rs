//! A model on the GPU, in as few parts as its materials allow.

use super::context::Context;
use super::pipelines::Cover;
use super::textures::{Pictures, Sampled};
use crate::light::{opacity, tinted};
use glam::Vec3;
use rustc_hash::FxHashMap;
use tilecraft::grid::Opacity;
use tilecraft::{Alpha, Model, ModelMaterial, Part};
use wgpu::{Buffer, BufferUsages};

/// Position, normal, texture coordinates, colour, and the least opacity that is solid.
pub(super) type Vertex = [u32; 8];

/// From this opacity up, a blended surface counts as solid.
pub(super) const NEARLY_OPAQUE: u8 = 240;

/// What one draw call draws.
pub(super) struct MeshPart {
    pub(super) vertices: Buffer,
    pub(super) indices: Buffer,
    pub(super) count: u32,
    pub(super) cover: Cover,
    pub(super) casts_shadow: bool,
    pub(super) picture: Option<wgpu::BindGroup>,
}

pub(super) struct Mesh {
    /// What it was made of, to tell when that changes.
    pub(super) model: Model,
    pub(super) parts: Vec<MeshPart>,
    /// How far it reaches from its centre along any axis, in cells.
    pub(super) reach: f32,
}

struct Group {
    look: (Cover, Option<Sampled>),
    casts_shadow: bool,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

/// How a triangle whose least and greatest opacity are these is drawn, if at all.
fn cover(material: &ModelMaterial, [least, most]: [u8; 2]) -> Option<Cover> {
    let has_holes = material.texture.as_ref().is_some_and(|texture| texture.opacity() != Opacity::Opaque);
    match [if has_holes { 0 } else { least }, most].map(|value| opacity(material.alpha, value)) {
        [_, 0] => None,
        [u8::MAX, _] => Some(Cover::Solid),
        _ if material.alpha != Alpha::Blend => Some(Cover::Holed),
        [_, u8::MAX] => Some(Cover::Mixed),
        _ => Some(Cover::Clear),
    }
}

fn colour(part: &Part, index: u32) -> [u8; 4] {
    tinted(part.material.colour, part.colours.get(index as usize).copied().unwrap_or([u8::MAX; 4]))
}

fn vertex(part: &Part, index: u32, is_back: bool) -> Vertex {
    let position = part.positions[index as usize];
    let normal = Vec3::from(part.normals[index as usize]) * if is_back { -1.0 } else { 1.0 };
    let normal = normal.extend(0.0).to_array().map(|v| (v * 127.0).round() as i8 as u8);
    let [x, y, z] = position.map(f32::to_bits);
    let [u, v] = part.uvs.get(index as usize).copied().unwrap_or_default().map(f32::to_bits);
    let solid_from = match part.material.alpha {
        Alpha::Opaque => 0,
        Alpha::Cutout(least) => least,
        Alpha::Blend => NEARLY_OPAQUE,
    };
    let [normal, colour] = [normal, colour(part, index)].map(u32::from_le_bytes);
    [x, y, z, normal, u, v, colour, ((f32::from(solid_from) - 0.5) / 255.0).to_bits()]
}

impl Mesh {
    /// A mesh for `mirrored` instances winds the other way.
    pub(super) fn new(gpu: &Context, pictures: &mut Pictures, model: Model, mirrored: bool) -> Self {
        let most_indices = gpu.largest_buffer as usize / size_of::<Vertex>();
        let mut groups: Vec<Group> = Vec::new();
        for (part, casts_shadow) in model.parts.iter().zip(crate::outline::casts_shadows(&model)) {
            let (mut places, sampled) = (FxHashMap::default(), Sampled::of(&part.material));
            for &[a, b, c] in part.indices.as_chunks().0 {
                let [p, q, r] = [a, b, c].map(|index| colour(part, index)[3]);
                let Some(cover) = cover(&part.material, [p.min(q).min(r), p.max(q).max(r)]) else { continue };
                let suits = |group: &Group| {
                    group.look.0 == cover
                        && group.look.1 == sampled
                        && group.casts_shadow == casts_shadow
                        && group.indices.len() + 6 <= most_indices
                };
                let number = groups.iter().rposition(suits).unwrap_or_else(|| {
                    groups.push(Group {
                        look: (cover, sampled.clone()),
                        casts_shadow,
                        vertices: Vec::new(),
                        indices: Vec::new(),
                    });
                    groups.len() - 1
                });
                let Group { vertices, indices, .. } = &mut groups[number];
                for is_back in [false, true].into_iter().take(1 + usize::from(part.material.double_sided)) {
                    for index in if is_back == mirrored { [a, b, c] } else { [a, c, b] } {
                        indices.push(*places.entry((number, index, is_back)).or_insert_with(|| {
                            vertices.push(vertex(part, index, is_back));
                            vertices.len() as u32 - 1
                        }));
                    }
                }
            }
        }
        let upload = |Group { look: (cover, sampled), casts_shadow, vertices, indices }| MeshPart {
            vertices: gpu.buffer_of("vertices", vertices.as_flattened(), BufferUsages::VERTEX),
            indices: gpu.buffer_of("indices", &indices, BufferUsages::INDEX),
            count: indices.len() as u32,
            cover,
            casts_shadow,
            picture: sampled.map(|sampled| pictures.bind(gpu, sampled)),
        };
        let corners = model.bounds().unwrap_or_default();
        let reach = corners.as_flattened().iter().fold(0.0, |most, v| v.abs().max(most));
        Self { parts: groups.into_iter().map(upload).collect(), reach, model }
    }
}
