//! A chunk's smooth ground and bent instances, as one model of its own.

use tilecraft::cubegroup::{Pass, Triangles};
use tilecraft::grid::MaterialId;
use tilecraft::{Alpha, ChunkContent, Model, ModelMaterial};

/// In cells from the chunk's low corner, without what lies above the `layer` that is cut.
pub(super) fn model(content: &ChunkContent, layer: Option<u32>) -> Model {
    let (materials, mut all, mut model) =
        (content.kinds.materials(), Triangles::new(), Model::clone(&content.bent));
    for pass in Pass::ALL {
        content.quads.smooth(pass).triangulate(materials, &mut all);
        let alpha = if pass == Pass::Opaque { Alpha::Opaque } else { Alpha::Blend };
        let textured = |id: MaterialId| materials.get(id.index()).filter(|own| own.texture.is_some());
        let (mut numbers, mut corners) = (vec![None; all.positions.len()], all.indices.iter());
        for run in all.materials.chunk_by(|a, b| a == b) {
            // Plain colours go in the vertices, and so share a draw call.
            let material = textured(run[0]).map_or(ModelMaterial::default(), ModelMaterial::from);
            let has_texture = material.texture.is_some();
            let part = model.part_mut(with_alpha(material, alpha));
            part.colours.resize(part.positions.len(), [u8::MAX; 4]);
            for old in corners.by_ref().take(3 * run.len()).map(|old| *old as usize) {
                part.indices.push(*numbers[old].get_or_insert_with(|| {
                    part.positions.push(all.positions[old]);
                    part.normals.push(all.normals[old]);
                    part.uvs.extend(has_texture.then_some(all.uvs[old]));
                    part.colours.push(if has_texture { [u8::MAX; 4] } else { all.colours[old] });
                    part.positions.len() as u32 - 1
                }));
            }
        }
    }
    for (part, top) in model.parts.iter_mut().filter_map(|part| Some((part, layer? as f32 + 1.0))) {
        let is_below = |corners: &&[u32; 3]| corners.iter().any(|i| part.positions[*i as usize][1] <= top);
        part.indices = part.indices.as_chunks().0.iter().filter(is_below).flatten().copied().collect();
    }
    model
}

fn with_alpha(mut material: ModelMaterial, alpha: Alpha) -> ModelMaterial {
    material.alpha = alpha;
    material
}
