//! A chunk's cubes, smooth ground and bent instances as Bevy meshes. This runs on the workers.

use crate::art::linear;
use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use std::collections::BTreeMap;
use tilecraft::cubegroup::{Pass, Triangles};
use tilecraft::grid::MaterialId;
use tilecraft::{Alpha, ChunkContent, ModelMaterial, Part};

/// The light that is left at each degree of occlusion.
const SHADES: [f32; 4] = [1.0, 0.72, 0.56, 0.42];

/// The faces that one draw call can draw.
pub(crate) struct CubeMesh {
    pub(crate) material: ModelMaterial,
    pub(crate) mesh: Mesh,
    pub(crate) bounds: Aabb,
}

/// One mesh for each texture, and one in each pass for all the plain colours.
pub(crate) fn meshes(content: &ChunkContent) -> Vec<CubeMesh> {
    let (materials, mut triangles, mut meshes) = (content.kinds.materials(), Triangles::new(), Vec::new());
    for pass in Pass::ALL {
        content.quads.triangulate(pass, materials, &mut triangles);
        let is_textured =
            |id: &MaterialId| materials.get(id.index()).is_some_and(|own| own.texture.is_some());
        let mut groups = BTreeMap::<_, Vec<u32>>::new();
        for (corners, id) in triangles.indices.chunks(3).zip(&triangles.materials) {
            groups.entry(is_textured(id).then(|| id.index())).or_default().extend_from_slice(corners);
        }
        // No vertex belongs to two materials, so one table of new numbers serves all groups.
        let mut numbers = vec![u32::MAX; triangles.positions.len()];
        meshes.extend(groups.into_iter().map(|(texture, indices)| {
            let material = texture.map_or_else(|| plain(pass), |index| (&materials[index]).into());
            part(&triangles, indices, &mut numbers, material)
        }));
    }
    meshes.extend(content.bent.parts.iter().filter(|part| !part.indices.is_empty()).map(bent));
    meshes
}

fn bent(part: &Part) -> CubeMesh {
    let bounds = Aabb::enclosing(part.positions.iter().copied().map(Vec3::from)).unwrap_or_default();
    CubeMesh { material: part.material.clone(), mesh: crate::art::mesh(part, false), bounds }
}

fn plain(pass: Pass) -> ModelMaterial {
    let mut material = ModelMaterial::default();
    if pass == Pass::Transparent {
        (material.alpha, material.roughness) = (Alpha::Blend, 0.3);
    }
    material
}

fn part(all: &Triangles, mut indices: Vec<u32>, numbers: &mut [u32], material: ModelMaterial) -> CubeMesh {
    let mut vertices = Vec::new();
    for index in &mut indices {
        let number = &mut numbers[*index as usize];
        if *number == u32::MAX {
            *number = vertices.len() as u32;
            vertices.push(*index as usize);
        }
        *index = *number;
    }
    fn pick<T: Copy>(all: &[T], vertices: &[usize]) -> Vec<T> {
        vertices.iter().map(|&vertex| all[vertex]).collect()
    }
    let is_textured = material.texture.is_some();
    let colour = |&vertex: &usize| {
        let [r, g, b, a] = if is_textured { [1.0; 4] } else { linear(all.colours[vertex]) };
        let shade = SHADES[usize::from(all.occlusion[vertex])];
        [r * shade, g * shade, b * shade, a]
    };
    let positions = pick(&all.positions, &vertices);
    let bounds = Aabb::enclosing(positions.iter().copied().map(Vec3::from)).unwrap_or_default();
    // Only the GPU keeps it: rays and physics use the world's own shapes.
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, pick(&all.normals, &vertices))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, Vec::from_iter(vertices.iter().map(colour)))
        .with_inserted_indices(Indices::U32(indices));
    if is_textured {
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, pick(&all.uvs, &vertices));
    }
    CubeMesh { material, mesh, bounds }
}
