//! The textures of all cubes in one picture, so that a renderer draws a chunk with one call.

use glam::Vec3;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use tilecraft_cubegroup::Triangles;
use tilecraft_grid::{KindTable, Material, Texture};
use tilecraft_tileset::ModelMaterial;

const WHITE: [u8; 4] = [u8::MAX; 4];

/// How one material is drawn from a [`CubeAtlas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Swatch {
    /// What the atlas's pixel is multiplied by: red, green and blue in sRGB, then opacity.
    pub colour: [u8; 4],
    /// The top left pixel of its texture in the atlas. For a material of one colour, that of a white patch.
    pub corner: [u32; 2],
    /// The pixels of its texture across and down; 0 for a material of one colour.
    pub size: [u32; 2],
}

/// Every texture of a table's materials in one square picture, and a [`Swatch`] for each material.
///
/// A mesh needs only material ids, which packed quads have, and UVs in cells. So it stays valid when a texture
/// arrives and the atlas is laid out again. With the `rect` that [`rect`](Self::rect) gives, a shader repeats a texture
/// over a merged quad like this, with a sampler whose `min` and `mag` filters are nearest:
///
/// ```wgsl
/// let across = clamp(dpdx(uv), vec2f(-1), vec2f(1)) * rect.zw;
/// let down = clamp(dpdy(uv), vec2f(-1), vec2f(1)) * rect.zw;
/// let pixel = colour * textureSampleGrad(atlas, nearest, rect.xy + fract(uv) * rect.zw, across, down);
/// ```
///
/// Textures keep their own sizes, and equal ones are stored once. Each has a square whose side is a power of two, in
/// the same place at every level, so none bleeds into another.
#[derive(Clone, Debug)]
pub struct CubeAtlas {
    largest: u32,
    levels: Vec<Texture>,
    /// The corner and the size of each texture; `None` if there was no room for it.
    places: FxHashMap<Texture, Option<[[u32; 2]; 2]>>,
    blank: [u32; 2],
    materials: Vec<Material>,
    swatches: Vec<Swatch>,
}

/// What [`CubeAtlas::update`] changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AtlasChange {
    /// Nothing.
    None,
    /// Only the swatches.
    Swatches,
    /// The swatches and the picture, whose size may be another.
    Picture,
}

impl CubeAtlas {
    /// For the materials of `kinds`, and no wider than `largest`, the device's limit in pixels. If the textures do not
    /// fit in that, the largest are halved until they do.
    pub fn new(kinds: &KindTable, largest: u32) -> Self {
        let (largest, places) = (1 << largest.clamp(1, Texture::MAX_SIDE).ilog2(), FxHashMap::default());
        let (levels, materials, swatches) = (Vec::new(), Vec::new(), Vec::new());
        let mut atlas = Self { largest, levels, places, blank: [0; 2], materials, swatches };
        atlas.update(kinds);
        atlas
    }

    /// Catches up with `kinds`, and says what to upload again. It can be called in every frame: with no change, it
    /// only compares the materials.
    pub fn update(&mut self, kinds: &KindTable) -> AtlasChange {
        // By address, since comparing equal pictures would read all their pixels.
        let look = |own: &Material| (own.colour, own.texture.as_ref().map(|own| own.pixels().as_ptr()));
        if self.materials.iter().map(look).eq(kinds.materials().iter().map(look)) && !self.levels.is_empty() {
            return AtlasChange::None;
        }
        self.materials = kinds.materials().to_vec();
        let mut known = rustc_hash::FxHashSet::default();
        let all = kinds.materials().iter().filter_map(|own| own.texture.as_ref());
        let textures = Vec::from_iter(all.filter(|own| known.insert(*own)));
        let is_same = !self.levels.is_empty()
            && textures.len() == self.places.len()
            && textures.iter().all(|own| self.places.contains_key(own));
        if !is_same {
            self.lay_out(textures);
        }
        let swatch = |material: &Material| match material.texture.as_ref().and_then(|own| self.places[own]) {
            Some([corner, size]) => Swatch { colour: ModelMaterial::from(material).colour, corner, size },
            None => Swatch { colour: material.colour, corner: self.blank, size: [0; 2] },
        };
        self.swatches = self.materials.iter().map(swatch).collect();
        if is_same { AtlasChange::Swatches } else { AtlasChange::Picture }
    }

    /// Laid largest first along a Z curve, each square is aligned to its own side.
    fn lay_out(&mut self, mut textures: Vec<&Texture>) {
        let side = |texture: &Texture, most: u32| {
            texture.width().max(texture.height()).next_power_of_two().min(most)
        };
        let area = |most| 1 + textures.iter().map(|own| u64::from(side(own, most)).pow(2)).sum::<u64>();
        let mut most = self.largest;
        while most > 1 && area(most) > u64::from(self.largest).pow(2) {
            most /= 2;
        }
        let whole = ((area(most) - 1).isqrt() as u32 + 1).next_power_of_two().min(self.largest);
        textures.sort_by_key(|own| std::cmp::Reverse(side(own, most)));
        let count = textures.first().map_or(1, |largest| side(largest, most).ilog2() + 1);
        let mut sheets =
            Vec::from_iter((0..count).map(|level| vec![WHITE; (whole as usize >> level).pow(2)]));
        let mut next = 0;
        self.places.clear();
        for texture in textures {
            let (square, corner) = (side(texture, most), [even_bits(next), even_bits(next >> 1)]);
            // The last pixel stays white.
            let has_room = next + u64::from(square).pow(2) < u64::from(whole).pow(2);
            let copies =
                Vec::from_iter(mipmaps(texture).filter(|own| has_room && side(own, u32::MAX) <= most));
            self.places
                .insert(texture.clone(), copies.first().map(|own| [corner, [own.width(), own.height()]]));
            let Some(last) = copies.last() else { continue };
            next += u64::from(square).pow(2);
            for (level, sheet) in sheets.iter_mut().enumerate() {
                let [x, y, square, whole] =
                    [corner[0], corner[1], square, whole].map(|v| (v >> level) as usize);
                let copy = copies.get(level).unwrap_or(last);
                // It repeats to fill its square, since a smaller copy may be read a little past its end.
                for (row, down) in
                    copy.pixels().chunks(copy.width() as usize).cycle().zip(y..y + square.max(1))
                {
                    let line = &mut sheet[down * whole + x..][..square.max(1)];
                    line.iter_mut().zip(row.iter().cycle()).for_each(|(pixel, own)| *pixel = *own);
                }
            }
        }
        self.blank = [whole - 1; 2];
        let level = |(pixels, level): (_, u32)| {
            Texture::new(whole >> level, whole >> level, pixels).expect("it is square")
        };
        self.levels = sheets.into_iter().zip(0..).map(level).collect();
    }

    /// The picture, and then its mipmaps. They end where the largest texture is one pixel.
    pub fn levels(&self) -> &[Texture] {
        &self.levels
    }

    /// Whether any material has a texture.
    pub fn has_textures(&self) -> bool {
        !self.places.is_empty()
    }

    /// One for each material, by [`MaterialId::index`](tilecraft_grid::MaterialId::index).
    pub fn swatches(&self) -> &[Swatch] {
        &self.swatches
    }

    /// A swatch's left, top, width and height, in shares of the picture's side. It lies a hair inside the texture, so
    /// that rounding never reads a neighbour.
    pub fn rect(&self, swatch: &Swatch) -> [f32; 4] {
        const INSET: f32 = 1.0 / 256.0;
        let [x, y] = swatch.corner.map(|pixels| pixels as f32 + INSET);
        let [width, height] = swatch.size.map(|pixels| (pixels as f32 - 2.0 * INSET).max(0.0));
        [x, y, width, height].map(|pixels| pixels / self.levels[0].width() as f32)
    }

    /// Replaces `out` with the number of the swatch for each vertex of a mesh.
    pub fn index(mesh: &Triangles, out: &mut Vec<u32>) {
        out.clear();
        out.resize(mesh.positions.len(), 0);
        for (corners, material) in mesh.indices.as_chunks::<3>().0.iter().zip(&mesh.materials) {
            corners.iter().for_each(|&vertex| out[vertex as usize] = material.0);
        }
    }
}

/// Bits 0, 2, 4 and so on, side by side.
fn even_bits(bits: u64) -> u32 {
    (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum::<u64>() as u32
}

/// A texture, and then copies of it with half the sides, down to one pixel. They are means in linear light, to which
/// holes add no colour.
pub fn mipmaps(texture: &Texture) -> impl Iterator<Item = Texture> {
    std::iter::successors(Some(texture.clone()), |own| (own.pixels().len() > 1).then(|| halved(own)))
}

fn halved(texture: &Texture) -> Texture {
    /// The light of each sRGB value.
    static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
        let of = |v: f32| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
        std::array::from_fn(|value| of(value as f32 / 255.0))
    });
    let (light, width, height) = (&*LIGHT, texture.width(), texture.height());
    let nearest = |wanted: f32| {
        let above = light.partition_point(|own| *own < wanted).clamp(1, 255);
        (above - usize::from(wanted < light[above - 1].midpoint(light[above]))) as u8
    };
    let [across, down] = [width, height].map(|side| (side / 2).max(1));
    let pixel = |index: u32| {
        let (x, y) = (index % across * 2, index / across * 2);
        let (mut sum, mut weight, mut alpha) = (Vec3::ZERO, 0.0, 2);
        for (x, y) in [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)] {
            let [colour @ .., opacity] =
                texture.pixels()[(y.min(height - 1) * width + x.min(width - 1)) as usize];
            let share = f32::from(opacity) + 0.01;
            sum += Vec3::from(colour.map(|value| light[usize::from(value)])) * share;
            (weight, alpha) = (weight + share, alpha + u32::from(opacity));
        }
        let [red, green, blue] = (sum / weight).to_array().map(nearest);
        [red, green, blue, (alpha / 4) as u8]
    };
    Texture::new(across, down, (0..across * down).map(pixel).collect()).expect("the pixels fill it")
}
