//! Soft shade in corners and under things, for models, which have none of their own as cubes do.
//!
//! WebGL2 cannot read a multisampled depth, so what is near is drawn once more, as depth at half the size.

use super::context::{Context, texture_descriptor};
use super::pipelines::{DEPTH, group_layout, texture_binding};
use super::view::Lens;
use crate::Camera;
use wgpu::{BindingResource, BindingType, ShaderStages, TextureSampleType, TextureUsages, TextureView};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// The pictures that go with a target of one size.
pub(super) struct Occlusion {
    pub(super) depth: TextureView,
    /// The estimate, and then its smoothing: what each writes, and what it reads.
    steps: [(TextureView, wgpu::BindGroup); 2],
    /// What they were last drawn from.
    pub(super) shown: Option<(Camera, Lens)>,
}

/// What makes them.
pub(super) struct Occluder {
    layout: wgpu::BindGroupLayout,
    steps: [wgpu::RenderPipeline; 2],
    lens: wgpu::Buffer,
    sampler: wgpu::Sampler,
}

impl Occlusion {
    pub(super) fn result(&self) -> &TextureView {
        &self.steps[1].0
    }
}

impl Occluder {
    pub(super) fn new(gpu: &Context) -> Self {
        let (device, flat) = (&gpu.device, wgpu::TextureViewDimension::D2);
        let bindings = [
            super::pipelines::UNIFORM,
            texture_binding(TextureSampleType::Float { filterable: false }, flat),
            BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
            texture_binding(TextureSampleType::Uint, flat),
        ];
        let layout = group_layout(device, &bindings.map(|binding| (ShaderStages::FRAGMENT, binding)));
        let groups = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let module = &device.create_shader_module(wgpu::include_wgsl!("occlusion.wgsl"));
        let step = |entry| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry),
                layout: Some(&groups),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("whole"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &[Some(FORMAT.into())],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            steps: ["estimate", "smoothed"].map(step),
            lens: gpu.buffer("lens", size_of::<Lens>() as u64, wgpu::BufferUsages::UNIFORM),
            sampler: device.create_sampler(&Default::default()),
            layout,
        }
    }

    pub(super) fn pictures(&self, gpu: &Context, target_size: [u32; 2]) -> Occlusion {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let [depth, noisy, smooth] = [DEPTH, FORMAT, FORMAT].map(|format| {
            let descriptor =
                texture_descriptor("occlusion", target_size.map(|v| v.div_ceil(2)), format, usage);
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        });
        let step = |(written, read): (&TextureView, &TextureView)| {
            let resources = [
                self.lens.as_entire_binding(),
                BindingResource::TextureView(&depth),
                BindingResource::Sampler(&self.sampler),
                BindingResource::TextureView(read),
            ];
            (written.clone(), gpu.group(&self.layout, resources))
        };
        Occlusion { steps: [(&noisy, &smooth), (&smooth, &noisy)].map(step), depth, shown: None }
    }

    /// From the depth to the result. Returns the number of draw calls.
    pub(super) fn run(
        &self,
        gpu: &Context,
        pictures: &Occlusion,
        lens: Lens,
        encoder: &mut wgpu::CommandEncoder,
    ) -> u32 {
        gpu.queue.write_buffer(&self.lens, 0, bytemuck::cast_slice(&lens));
        for (pipeline, (view, group)) in self.steps.iter().zip(&pictures.steps) {
            let ops = Default::default();
            let target =
                wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("tilecraft occlusion"),
                color_attachments: &[Some(target)],
                ..Default::default()
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
        self.steps.len() as u32
    }
}
