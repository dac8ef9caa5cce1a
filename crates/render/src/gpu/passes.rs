//! Render passes, and the draw calls in them.

use super::art::{Art, MeshKey};
use super::chunks::{Chunks, Look};
use super::context::{Context, texture_descriptor};
use super::loose::Loose;
use super::pipelines::{Cover, DEPTH, Key, Pipelines, Source, Stage};
use super::shapes::Shape;
use tilecraft::cubegroup::Pass;
use wgpu::{BufferSlice, LoadOp, Operations, StoreOp, TextureUsages, TextureView};

/// The buffers that go with a target of one size.
pub(super) struct Attachments {
    pub(super) size: [u32; 2],
    depth: TextureView,
    samples: Option<TextureView>,
}

impl Attachments {
    pub(super) fn new(gpu: &Context, pipelines: &Pipelines, size: [u32; 2]) -> Self {
        let make = |label, format| {
            let plain = texture_descriptor(label, size, format, TextureUsages::RENDER_ATTACHMENT);
            let texture = gpu
                .device
                .create_texture(&wgpu::TextureDescriptor { sample_count: pipelines.samples, ..plain });
            texture.create_view(&Default::default())
        };
        let samples = (pipelines.samples > 1).then(|| make("samples", pipelines.format));
        Self { size, depth: make("depth", DEPTH), samples }
    }

    /// A pass that begins transparent and ends in `target`.
    pub(super) fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        target: &TextureView,
    ) -> wgpu::RenderPass<'a> {
        let store = if self.samples.is_some() { StoreOp::Discard } else { StoreOp::Store };
        let colour = wgpu::RenderPassColorAttachment {
            view: self.samples.as_ref().unwrap_or(target),
            depth_slice: None,
            resolve_target: self.samples.as_ref().map(|_| target),
            ops: Operations { load: LoadOp::Clear(wgpu::Color::TRANSPARENT), store },
        };
        begin(encoder, &[Some(colour)], &self.depth)
    }
}

/// The depth is kept only if there is no colour.
pub(super) fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colours: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth: &TextureView,
) -> wgpu::RenderPass<'a> {
    let store = if colours.is_empty() { StoreOp::Store } else { StoreOp::Discard };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(if colours.is_empty() { "tilecraft depth" } else { "tilecraft" }),
        color_attachments: colours,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(Operations { load: LoadOp::Clear(0.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Records the draw calls of one pass.
pub(super) struct Painter<'a> {
    pass: wgpu::RenderPass<'a>,
    pipelines: &'a mut Pipelines,
    art: &'a Art,
    current: Option<Key>,
    pub(super) draw_calls: u32,
}

impl<'a> Painter<'a> {
    pub(super) fn new(
        mut pass: wgpu::RenderPass<'a>,
        globals: &wgpu::BindGroup,
        pipelines: &'a mut Pipelines,
        art: &'a Art,
    ) -> Self {
        pass.set_bind_group(0, globals, &[]);
        pass.set_bind_group(1, &art.white, &[]);
        Self { pass, pipelines, art, current: None, draw_calls: 0 }
    }

    /// Readies one draw call.
    fn switch(&mut self, key: Key) {
        if self.current.replace(key) != Some(key) {
            self.pass.set_pipeline(self.pipelines.get(key));
        }
        self.draw_calls += 1;
    }

    fn mesh(
        &mut self,
        source: Source,
        stage: Stage,
        mesh: MeshKey,
        (records, count): (BufferSlice<'_>, u32),
    ) {
        let art = self.art;
        for part in art.meshes[&mesh].parts.iter().filter(|part| part.casts_shadow || stage != Stage::Shadow)
        {
            let Some(key) = Key::new(source, stage, part.cover, part.picture.is_some()) else { continue };
            self.switch(key);
            if key.is_textured {
                self.pass.set_bind_group(1, part.picture.as_ref().unwrap_or(&art.white), &[]);
            }
            self.pass.set_vertex_buffer(0, records);
            self.pass.set_vertex_buffer(1, part.vertices.slice(..));
            self.pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
            self.pass.draw_indexed(0..part.count, 0, 0..count);
        }
    }

    fn cubes(&mut self, stage: Stage, pass: Pass, (records, count): (BufferSlice<'_>, u32)) {
        let is_textured = self.art.materials.atlas.has_textures();
        let cover = match pass {
            Pass::Opaque => Cover::Solid,
            Pass::Transparent if is_textured => Cover::Mixed,
            Pass::Transparent => Cover::Clear,
        };
        if let Some(key) = Key::new(Source::Cubes, stage, cover, is_textured) {
            self.switch(key);
            self.pass.set_vertex_buffer(0, records);
            self.pass.draw(0..6, 0..count);
        }
    }

    pub(super) fn chunks(&mut self, stage: Stage, chunks: &Chunks, view: usize, markers: bool) {
        for (&look, pool) in &chunks.pools {
            for run in pool.runs(view) {
                match look {
                    Look::Objects((Shape::Marker, _)) if !markers => {}
                    Look::Objects(mesh) => self.mesh(Source::Objects, stage, mesh, run),
                    Look::Tiles(mesh) => self.mesh(Source::Tiles, stage, mesh, run),
                    Look::Cubes(pass) => self.cubes(stage, pass, run),
                }
            }
        }
    }

    pub(super) fn loose(&mut self, stage: Stage, loose: &Loose) {
        let ghosts = matches!(stage, Stage::GhostDepth | Stage::Ghost);
        for run in loose.runs.iter().filter(|run| run.is_ghost == ghosts) {
            self.mesh(Source::Loose, stage, run.mesh, (loose.records(run), run.count));
        }
    }

    /// The sky or the grid, which the shader makes from nothing.
    pub(super) fn backdrop(&mut self, source: Source, stage: Stage, vertices: u32) {
        self.switch(Key { source, stage, is_textured: false, has_holes: false });
        self.pass.draw(0..vertices, 0..1);
    }
}
