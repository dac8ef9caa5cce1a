//! A chunk's cubes, as greedy meshes.

use super::meshes::Primitives;
use super::{ExportError, Exporter, Window};
use tilecraft::cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads, Triangles};
use tilecraft::grid::MaterialId;
use tilecraft::{ChunkKey, ModelMaterial, Slot, TileChunk, World};

#[derive(Default)]
pub(super) struct Tools {
    pub(super) mesher: Mesher,
    pub(super) quads: Quads,
    pub(super) triangles: Triangles,
}

/// How faces of one material are written.
#[derive(Clone, Copy)]
pub(super) struct Coat {
    material: usize,
    has_uvs: bool,
    has_colours: bool,
}

/// The body tiles of a chunk and of those around it, if it has any.
pub(super) fn bodies(window: &Window, key: ChunkKey) -> Option<Neighbourhood<'_, TileChunk>> {
    let body = |key| Some(&**window.get(&key)?.slot(Slot::Body)?);
    Some(
        Neighbourhood::new(body(key)?, |offset| body(key.offset(offset)?))
            .expect("a world's chunks have one size"),
    )
}

impl Exporter<'_> {
    fn coat(&mut self, world: &World, id: MaterialId) -> Result<Coat, ExportError> {
        if let Some(coat) = self.cube_materials.get(&id) {
            return Ok(*coat);
        }
        // A voxel model's hundreds of colours would each cost a draw call as a material.
        let own = &world.kinds().materials()[id.index()];
        let has_colours = own.name.starts_with("rgb.") && own.texture.is_none() && !own.is_transparent();
        let material = if has_colours { ModelMaterial::default() } else { own.into() };
        let coat =
            Coat { material: self.meshes.material(&material)?, has_uvs: own.texture.is_some(), has_colours };
        self.cube_materials.insert(id, coat);
        Ok(coat)
    }

    pub(super) fn cubes(
        &mut self,
        world: &World,
        window: &Window,
        key: ChunkKey,
    ) -> Result<Primitives, ExportError> {
        let mut parts = Primitives::new();
        self.tools.quads.clear();
        let Some(chunks) = bodies(window, key) else { return Ok(parts) };
        self.tools.mesher.mesh_chunk(&chunks, world.kinds(), MeshOptions::GREEDY, &mut self.tools.quads);
        let (mut all, cell) =
            (std::mem::take(&mut self.tools.triangles), glam::Vec3::from(world.cell_size()));
        for pass in Pass::ALL {
            self.tools.quads.triangulate(pass, world.kinds().materials(), &mut all);
            let (mut places, mut corners) = (vec![None; all.positions.len()], all.indices.iter());
            for run in all.materials.chunk_by(|a, b| a == b) {
                let coat = self.coat(world, run[0])?;
                let part = parts.entry(coat.material).or_default();
                for old in corners.by_ref().take(3 * run.len()).map(|&old| old as usize) {
                    let new = *places[old].get_or_insert_with(|| {
                        part.positions.push((glam::Vec3::from(all.positions[old]) * cell).to_array());
                        part.normals.push((glam::Vec3::from(all.normals[old]) / cell).normalize().to_array());
                        part.uvs.extend(coat.has_uvs.then(|| all.uvs[old]));
                        part.colours.extend(coat.has_colours.then(|| all.colours[old]));
                        part.positions.len() as u32 - 1
                    });
                    part.indices.push(new);
                }
            }
        }
        self.tools.triangles = all;
        Ok(parts)
    }
}
