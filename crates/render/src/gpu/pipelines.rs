//! The pipelines, each made when it is first needed.

use super::mesh::{NEARLY_OPAQUE, Vertex};
use super::records::{Long, Short};
use crate::light;
use rustc_hash::FxHashMap;
use wgpu::{
    BindingType, RenderPipeline, ShaderStages, TextureFormat, TextureSampleType, VertexStepMode,
    vertex_attr_array,
};

pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// How much of what lies behind a surface hides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cover {
    Solid,
    /// Solid but for holes.
    Holed,
    /// Solid in places and blended in others, so it is drawn twice.
    Mixed,
    /// Blended all over.
    Clear,
}

/// Where the vertices come from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Cubes,
    Tiles,
    Objects,
    Loose,
    Sky,
    Grid,
}

/// What a draw is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    Shadow,
    /// What the camera sees, for ambient occlusion.
    Depth,
    Opaque,
    Blended,
    /// Ghosts lay down their depth first, so that only their nearest surface shows.
    GhostDepth,
    Ghost,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) source: Source,
    pub(super) stage: Stage,
    pub(super) is_textured: bool,
    pub(super) has_holes: bool,
}

impl Key {
    /// `None` if such a surface takes no part in the stage.
    pub(super) fn new(source: Source, stage: Stage, cover: Cover, is_textured: bool) -> Option<Self> {
        let (is_textured, has_holes) = match (stage, cover) {
            (Stage::Shadow | Stage::Depth | Stage::Opaque, Cover::Clear)
            | (Stage::Blended, Cover::Solid | Cover::Holed) => {
                return None;
            }
            (Stage::Shadow | Stage::Depth, Cover::Solid) => (false, false),
            (Stage::Opaque, Cover::Solid) | (Stage::Blended, _) => (is_textured, false),
            _ => (true, true),
        };
        Some(Self { source, stage, is_textured, has_holes })
    }

    fn fragment(self) -> Option<String> {
        let paint = match (self.source, self.is_textured) {
            (Source::Sky, _) => return Some("sky_colour".into()),
            (Source::Grid, _) => return Some("grid_colour".into()),
            (Source::Cubes, false) => "cube",
            (Source::Cubes, true) => "atlas",
            (_, false) => "plain",
            (_, true) => "picture",
        };
        let job = match (self.stage, self.has_holes) {
            (Stage::Shadow | Stage::Depth, false) => return None,
            (Stage::Shadow | Stage::Depth, true) => "depth",
            (Stage::Opaque, false) => "solid",
            (Stage::Opaque, true) => "holed",
            (Stage::Blended, _) => "blended",
            (Stage::GhostDepth | Stage::Ghost, _) => "ghost",
        };
        Some(format!("{paint}_{job}"))
    }
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    pub(super) format: TextureFormat,
    pub(super) samples: u32,
    pub(super) globals_layout: wgpu::BindGroupLayout,
    pub(super) picture_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    shader: wgpu::ShaderModule,
    made: FxHashMap<Key, RenderPipeline>,
}

fn source(format: TextureFormat) -> String {
    use light::{GROUNDLIGHT, HORIZON, SKYLIGHT, SUN, ZENITH};
    let colours = [
        ("SUN", SUN),
        ("SKYLIGHT", SKYLIGHT),
        ("GROUNDLIGHT", GROUNDLIGHT),
        ("HORIZON", HORIZON),
        ("ZENITH", ZENITH),
    ];
    let colours =
        colours.map(|(name, own)| format!("const {name} = vec3f({:?}, {:?}, {:?});\n", own.x, own.y, own.z));
    let (encodes, solid_from) = (!format.is_srgb(), (f32::from(NEARLY_OPAQUE) - 0.5) / 255.0);
    let shaders = [include_str!("common.wgsl"), include_str!("vertex.wgsl"), include_str!("fragment.wgsl")];
    format!(
        "{}const ENCODES = {encodes};\nconst NEARLY_OPAQUE = {solid_from:?};\n{}",
        colours.concat(),
        shaders.concat()
    )
}

pub(super) const UNIFORM: BindingType = BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

pub(super) fn texture_binding(
    sample_type: TextureSampleType,
    view_dimension: wgpu::TextureViewDimension,
) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// The bindings are numbered from 0.
pub(super) fn group_layout(
    device: &wgpu::Device,
    bindings: &[(ShaderStages, BindingType)],
) -> wgpu::BindGroupLayout {
    let entry =
        |(&(visibility, ty), binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = bindings.iter().zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, format: TextureFormat) -> Self {
        let group = |bindings: &[_]| group_layout(device, bindings);
        let (flat, layered) = (wgpu::TextureViewDimension::D2, wgpu::TextureViewDimension::D2Array);
        let colours =
            (ShaderStages::FRAGMENT, texture_binding(TextureSampleType::Float { filterable: true }, flat));
        let globals_layout = group(&[
            (ShaderStages::VERTEX_FRAGMENT, UNIFORM),
            (ShaderStages::VERTEX, texture_binding(TextureSampleType::Uint, flat)),
            colours,
            (ShaderStages::FRAGMENT, texture_binding(TextureSampleType::Depth, layered)),
            (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)),
            (ShaderStages::FRAGMENT, texture_binding(TextureSampleType::Uint, flat)),
        ]);
        let picture_layout = group(&[
            colours,
            (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        ]);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&globals_layout), Some(&picture_layout)],
            immediate_size: 0,
        });
        let source = wgpu::ShaderSource::Wgsl(source(format).into());
        let shader =
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("tilecraft"), source });
        let abilities = format.guaranteed_format_features(device.features()).flags;
        let samples =
            if abilities.contains(wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE) { 4 } else { 1 };
        Self {
            device: device.clone(),
            format,
            samples,
            globals_layout,
            picture_layout,
            layout,
            shader,
            made: FxHashMap::default(),
        }
    }

    pub(super) fn get(&mut self, key: Key) -> &RenderPipeline {
        if !self.made.contains_key(&key) {
            self.made.insert(key, self.make(key));
        }
        &self.made[&key]
    }

    fn make(&self, key @ Key { source, stage, .. }: Key) -> RenderPipeline {
        let vertex =
            vertex_attr_array![5 => Float32x3, 6 => Snorm8x4, 7 => Float32x2, 8 => Unorm8x4, 9 => Float32];
        let short = vertex_attr_array![0 => Sint32x3, 1 => Uint32x2];
        let long =
            vertex_attr_array![0 => Sint32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4];
        let buffer = |stride: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
        };
        let vertex = buffer(size_of::<Vertex>(), VertexStepMode::Vertex, &vertex[..]);
        let short = buffer(size_of::<Short>(), VertexStepMode::Instance, &short[..]);
        let long = buffer(size_of::<Long>(), VertexStepMode::Instance, &long[..]);
        let (entry, buffers) = match source {
            Source::Cubes => ("cube", vec![short]),
            Source::Tiles => ("tile", vec![short, vertex]),
            Source::Objects | Source::Loose => ("free", vec![long, vertex]),
            Source::Sky => ("sky", vec![]),
            Source::Grid => ("grid", vec![]),
        };
        let is_depth_only = matches!(stage, Stage::Shadow | Stage::Depth);
        let is_blended = matches!(stage, Stage::Blended | Stage::Ghost);
        let target = [Some(wgpu::ColorTargetState {
            format: self.format,
            blend: is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: if stage == Stage::GhostDepth {
                wgpu::ColorWrites::empty()
            } else {
                wgpu::ColorWrites::ALL
            },
        })];
        let slope_scale = match (stage, source) {
            (Stage::Shadow, _) => -1.5,
            // Enough to outweigh the rounding of corners to sixteenths of a pixel. With more, a tile's hidden
            // faces would show through its own.
            (Stage::GhostDepth | Stage::Ghost, _) | (_, Source::Grid) => 0.1,
            _ => 0.0,
        };
        let has_backs = stage == Stage::Shadow || matches!(source, Source::Sky | Source::Grid);
        let (vertex_entry, fragment) = (format!("{entry}_vertex"), key.fragment());
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(&vertex_entry),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: (!has_backs).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(!is_blended),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
            }),
            multisample: wgpu::MultisampleState {
                count: if is_depth_only { 1 } else { self.samples },
                ..Default::default()
            },
            fragment: fragment.as_deref().map(|entry| wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: if is_depth_only { &[] } else { &target },
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
