//! The materials of cubes, as a table that the vertex shader reads and an atlas of their textures.

use super::context::Context;
use super::textures::{FORMAT, levels};
use crate::light::natural_materials;
use rustc_hash::FxHashMap;
use tilecraft::ModelMaterial;
use tilecraft::grid::{KindTable, Material, Texture};

/// Materials in a row of the table, as the shader has it. 2,048 such rows hold all that there can be.
const ROW: usize = 1024;

pub(super) struct Materials {
    source: Vec<Material>,
    natural: Vec<bool>,
    /// For each: colour, corner in the atlas, size there, and whether it is natural.
    pub(super) table: wgpu::TextureView,
    pub(super) atlas: Atlas,
}

/// Each texture has a square whose side is a power of two. Laid largest first along a Z curve, each is
/// aligned to its own size, so it has the same place in every smaller copy of the atlas.
#[derive(Clone)]
pub(super) struct Atlas {
    pub(super) view: wgpu::TextureView,
    /// A corner and a size, each as two halves of a word.
    places: FxHashMap<Texture, [u32; 2]>,
}

/// Bits 0, 2, 4 and so on, side by side.
fn even_bits(bits: u64) -> u32 {
    (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum::<u64>() as u32
}

impl Atlas {
    fn new(gpu: &Context, mut textures: Vec<&Texture>) -> Self {
        let side = |texture: &Texture, most: u32| {
            texture.width().max(texture.height()).next_power_of_two().min(most)
        };
        let area = |most| textures.iter().map(|own| u64::from(side(own, most)).pow(2)).sum::<u64>();
        // If they do not fit, the largest are shown smaller.
        let mut most = gpu.largest_texture;
        while most > 1 && area(most) > u64::from(gpu.largest_texture).pow(2) {
            most /= 2;
        }
        let whole = ((area(most) as f64).sqrt().ceil() as u32).next_power_of_two().min(gpu.largest_texture);
        textures.sort_by_key(|own| std::cmp::Reverse(side(own, most)));
        let count = textures.first().map_or(1, |largest| side(largest, most).ilog2() + 1);
        let mut sheets: Vec<_> =
            (0..count).map(|level| vec![[0; 4]; (whole as usize >> level).pow(2)]).collect();
        let (mut places, mut next) = (FxHashMap::default(), 0);
        for texture in textures {
            if next >= u64::from(whole).pow(2) {
                break;
            }
            let ([x, y], levels) = ([even_bits(next), even_bits(next >> 1)], levels(texture, most));
            next += u64::from(side(texture, most)).pow(2);
            places.insert(texture.clone(), [x | y << 16, levels[0].size[0] | levels[0].size[1] << 16]);
            for (number, (level, sheet)) in levels.iter().zip(&mut sheets).enumerate() {
                for (row, down) in level.pixels.chunks(level.size[0] as usize).zip(y >> number..) {
                    sheet[(down * (whole >> number) + (x >> number)) as usize..][..row.len()]
                        .copy_from_slice(row);
                }
            }
        }
        let atlas = gpu.texture("the cubes' textures", [whole; 2], count, FORMAT);
        for (sheet, level) in sheets.iter().zip(0..) {
            gpu.write_pixels(&atlas, level, [0; 2], [whole >> level; 2], sheet.as_flattened());
        }
        Self { view: atlas.create_view(&Default::default()), places }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.places.is_empty()
    }
}

impl Materials {
    /// It keeps the atlas of `old` if that has the same textures.
    pub(super) fn new(gpu: &Context, kinds: &KindTable, old: Option<&Self>) -> Self {
        let (source, natural) = (kinds.materials().to_vec(), natural_materials(kinds));
        let textures: rustc_hash::FxHashSet<_> =
            source.iter().filter_map(|own| own.texture.as_ref()).collect();
        let same = old.map(|old| &old.atlas).filter(|atlas| {
            atlas.places.len() == textures.len() && textures.iter().all(|own| atlas.places.contains_key(own))
        });
        let atlas = same.cloned().unwrap_or_else(|| Atlas::new(gpu, textures.into_iter().collect()));
        let entry = |(material, &natural): (&Material, &bool)| {
            let place = material.texture.as_ref().and_then(|texture| atlas.places.get(texture));
            let colour = if place.is_some() { ModelMaterial::from(material).colour } else { material.colour };
            let [corner, size] = place.copied().unwrap_or_default();
            [u32::from_le_bytes(colour), corner, size, natural.into()]
        };
        let mut entries: Vec<_> = source.iter().zip(&natural).map(entry).collect();
        let size =
            [entries.len().clamp(1, ROW), entries.len().div_ceil(ROW).clamp(1, gpu.largest_texture as usize)];
        entries.resize(size[0] * size[1], [u32::MAX, 0, 0, 0]);
        let size = size.map(|side| side as u32);
        let table = gpu.texture("materials", size, 1, wgpu::TextureFormat::Rgba32Uint);
        gpu.write_pixels(&table, 0, [0; 2], size, bytemuck::cast_slice(&entries));
        Self { source, natural, table: table.create_view(&Default::default()), atlas }
    }

    pub(super) fn are_those_of(&self, kinds: &KindTable) -> bool {
        self.source == kinds.materials() && self.natural == natural_materials(kinds)
    }
}
