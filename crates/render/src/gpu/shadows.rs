//! The sun's shadow maps.

use super::context::{Context, texture_descriptor};
use super::pipelines::DEPTH;
use super::view::{CASCADES, Cascade};
use wgpu::{TextureUsages, TextureView};

pub(super) struct ShadowMaps {
    pub(super) all: TextureView,
    /// Each with the box that it shows.
    pub(super) layers: [(TextureView, Option<Cascade>); CASCADES],
}

impl ShadowMaps {
    pub(super) fn new(gpu: &Context, side: u32) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let mut descriptor = texture_descriptor("shadow maps", [side; 2], DEPTH, usage);
        descriptor.size.depth_or_array_layers = CASCADES as u32;
        let texture = gpu.device.create_texture(&descriptor);
        let layer = |number: usize| wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: number as u32,
            array_layer_count: Some(1),
            ..Default::default()
        };
        let layers = std::array::from_fn(|number| (texture.create_view(&layer(number)), None));
        Self { all: texture.create_view(&Default::default()), layers }
    }
}
