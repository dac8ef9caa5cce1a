//! The textures of models, and smaller copies of any texture.

use super::context::Context;
use crate::light::{linear, to_srgb};
use glam::Vec3A;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use tilecraft::grid::Texture;
use tilecraft::{ModelMaterial, Wrap};
use wgpu::{AddressMode, BindGroup, BindingResource, FilterMode};

pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

/// A texture at one size.
pub(super) struct Level<'a> {
    pub(super) size: [u32; 2],
    pub(super) pixels: Cow<'a, [[u8; 4]]>,
}

impl Level<'_> {
    /// Means in linear light, to which holes add no colour.
    fn halved(&self) -> Level<'static> {
        let ([width, height], size) = (self.size, self.size.map(|side| (side / 2).max(1)));
        let pixel = |index: u32| {
            let (x, y) = (index % size[0] * 2, index / size[0] * 2);
            let (mut sum, mut weight, mut alpha) = (Vec3A::ZERO, 0.0, 2);
            for (x, y) in [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)] {
                let own = self.pixels[(y.min(height - 1) * width + x.min(width - 1)) as usize];
                let share = f32::from(own[3]) + 0.01;
                (sum, weight, alpha) = (sum + linear(own) * share, weight + share, alpha + u32::from(own[3]));
            }
            let [red, green, blue] = to_srgb(sum / weight);
            [red, green, blue, (alpha / 4) as u8]
        };
        Level { size, pixels: (0..size[0] * size[1]).map(pixel).collect() }
    }
}

/// From the largest with no side above `most`, down to one pixel.
pub(super) fn levels(texture: &Texture, most: u32) -> Vec<Level<'_>> {
    let first = Level { size: [texture.width(), texture.height()], pixels: texture.pixels().into() };
    let all = std::iter::successors(Some(first), |level| (level.size != [1, 1]).then(|| level.halved()));
    all.filter(|level| level.size.iter().all(|side| *side <= most)).collect()
}

/// A texture, and how it is read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Sampled {
    texture: Texture,
    smooth: bool,
    wrap: [Wrap; 2],
}

impl Sampled {
    pub(super) fn of(material: &ModelMaterial) -> Option<Self> {
        Some(Self { texture: material.texture.clone()?, smooth: material.smooth, wrap: material.wrap })
    }
}

/// Each texture is uploaded once, however many models show it.
pub(super) struct Pictures {
    layout: wgpu::BindGroupLayout,
    views: FxHashMap<Texture, wgpu::TextureView>,
    groups: FxHashMap<Sampled, BindGroup>,
}

impl Pictures {
    pub(super) fn new(layout: &wgpu::BindGroupLayout) -> Self {
        Self { layout: layout.clone(), views: FxHashMap::default(), groups: FxHashMap::default() }
    }

    /// For a part that has no texture.
    pub(super) fn white(&mut self, gpu: &Context) -> BindGroup {
        let texture = Texture::new(1, 1, vec![[u8::MAX; 4]]).expect("the pixel fills it");
        self.bind(gpu, Sampled { texture, smooth: false, wrap: [Wrap::Clamp; 2] })
    }

    /// Frees the textures that none of these materials has.
    pub(super) fn keep_only<'a>(&mut self, materials: impl Iterator<Item = &'a ModelMaterial>) {
        let used: rustc_hash::FxHashSet<_> = materials.filter_map(|own| own.texture.as_ref()).collect();
        self.views.retain(|texture, _| used.contains(texture));
        self.groups.retain(|sampled, _| used.contains(&sampled.texture));
    }

    pub(super) fn bind(&mut self, gpu: &Context, sampled: Sampled) -> BindGroup {
        let make = |Sampled { texture, smooth, wrap }: &Sampled| {
            let view = self.views.entry(texture.clone()).or_insert_with(|| {
                let levels = levels(texture, gpu.largest_texture);
                let made = gpu.texture("a model's texture", levels[0].size, levels.len() as u32, FORMAT);
                for (level, number) in levels.iter().zip(0..) {
                    gpu.write_pixels(&made, number, [0; 2], level.size, level.pixels.as_flattened());
                }
                made.create_view(&Default::default())
            });
            let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
                Wrap::Repeat => AddressMode::Repeat,
                Wrap::Mirror => AddressMode::MirrorRepeat,
                Wrap::Clamp => AddressMode::ClampToEdge,
            });
            let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: if *smooth { FilterMode::Linear } else { FilterMode::Nearest },
                min_filter: FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            });
            gpu.group(&self.layout, [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)])
        };
        self.groups.entry(sampled).or_insert_with_key(make).clone()
    }
}
