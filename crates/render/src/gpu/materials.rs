//! The materials of cubes, as a table that the vertex shader reads and an atlas of their textures.

use super::context::Context;
use super::textures::upload;
use crate::light::natural_materials;
use tilecraft::grid::{KindTable, Material};
use tilecraft::{AtlasChange, CubeAtlas, Swatch};

/// Materials in a row of the table, as the shader has it. 2,048 such rows hold all that there can be.
const ROW: usize = 1024;

pub(super) struct Materials {
    source: Vec<Material>,
    natural: Vec<bool>,
    /// For each: colour, corner in the atlas, size there, and whether it is natural.
    pub(super) table: wgpu::TextureView,
    pub(super) atlas: CubeAtlas,
    pub(super) picture: wgpu::TextureView,
}

impl Materials {
    /// It keeps the picture of `old` if that has the same textures.
    pub(super) fn new(gpu: &Context, kinds: &KindTable, old: Option<&Self>) -> Self {
        let (source, natural) = (kinds.materials().to_vec(), natural_materials(kinds));
        let mut atlas =
            old.map_or_else(|| CubeAtlas::new(kinds, gpu.largest_texture), |old| old.atlas.clone());
        let is_same = atlas.update(kinds) < AtlasChange::Picture;
        let kept = old.filter(|_| is_same).map(|old| old.picture.clone());
        let picture = kept.unwrap_or_else(|| upload(gpu, "the cubes' textures", atlas.levels()));
        let entry = |(swatch, &natural): (&Swatch, &bool)| {
            let [corner, size] = [swatch.corner, swatch.size].map(|[x, y]| x | y << 16);
            [u32::from_le_bytes(swatch.colour), corner, size, natural.into()]
        };
        let mut entries: Vec<_> = atlas.swatches().iter().zip(&natural).map(entry).collect();
        let size =
            [entries.len().clamp(1, ROW), entries.len().div_ceil(ROW).clamp(1, gpu.largest_texture as usize)];
        entries.resize(size[0] * size[1], [u32::MAX, 0, 0, 0]);
        let size = size.map(|side| side as u32);
        let table = gpu.texture("materials", size, 1, wgpu::TextureFormat::Rgba32Uint);
        gpu.write_pixels(&table, 0, [0; 2], size, bytemuck::cast_slice(&entries));
        Self { source, natural, table: table.create_view(&Default::default()), atlas, picture }
    }

    pub(super) fn are_those_of(&self, kinds: &KindTable) -> bool {
        self.source == kinds.materials() && self.natural == natural_materials(kinds)
    }
}
