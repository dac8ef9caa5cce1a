//! The textures of models.

use super::context::Context;
use rustc_hash::FxHashMap;
use tilecraft::grid::Texture;
use tilecraft::{ModelMaterial, Wrap, mipmaps};
use wgpu::{AddressMode, BindGroup, BindingResource, FilterMode};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

/// A texture that has these levels, the largest first.
pub(super) fn upload(gpu: &Context, label: &str, levels: &[Texture]) -> wgpu::TextureView {
    let size = |level: &Texture| [level.width(), level.height()];
    let made = gpu.texture(label, size(&levels[0]), levels.len() as u32, FORMAT);
    for (level, number) in levels.iter().zip(0..) {
        gpu.write_pixels(&made, number, [0; 2], size(level), level.pixels().as_flattened());
    }
    made.create_view(&Default::default())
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
                let fits = |level: &Texture| level.width().max(level.height()) <= gpu.largest_texture;
                upload(gpu, "a model's texture", &Vec::from_iter(mipmaps(texture).filter(fits)))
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
