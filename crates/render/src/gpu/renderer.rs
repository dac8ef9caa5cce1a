//! One frame, from beginning to end.

use super::art::Art;
use super::chunks::{Chunks, Look};
use super::context::{Context, texture_descriptor};
use super::loose::Loose;
use super::passes::{Attachments, Painter, begin};
use super::pipelines::{DEPTH, Pipelines, Source, Stage};
use super::records::in_cell;
use super::shapes::Shape;
use super::view::{CAMERA, CASCADES, Cascade, Globals, VIEWS, View};
use super::{Frame, FrameStats, LooseTile};
use crate::Camera;
use glam::{DVec3, Vec3};
use std::fmt;
use tilecraft::cubegroup::MeshOptions;
use tilecraft::grid::Collision;
use tilecraft::stream::Event;
use tilecraft::{ChunkContent, Orientation, Slot, StreamOptions, Tile, World, WorldError};
use wgpu::{BindGroup, BindingResource, TextureUsages, TextureView};

/// Texels along a side of each shadow map.
const SHADOW_SIDE: u32 = 2048;

/// Mirrors a [`Stream`](tilecraft::Stream)'s chunks on the GPU, and draws them. See the [module](super).
pub struct Renderer {
    gpu: Context,
    pipelines: Pipelines,
    art: Art,
    /// Whether the art has changed since the last frame. A thumbnail may have been the first to notice.
    art_changed: bool,
    chunks: Chunks,
    loose: Loose,
    /// For frames, and for thumbnails.
    attachments: [Option<Attachments>; 2],
    /// For each view, its uniforms and what binds them.
    globals: [(wgpu::Buffer, Option<BindGroup>); VIEWS],
    /// There only while shadows are asked for.
    shadows: Option<ShadowMaps>,
    /// Bound where those are not there, or are being drawn.
    no_shadows: ShadowMaps,
    shadow_sampler: wgpu::Sampler,
}

struct ShadowMaps {
    all: TextureView,
    /// Each with the box that it shows.
    layers: [(TextureView, Option<Cascade>); CASCADES],
}

impl ShadowMaps {
    fn new(gpu: &Context, side: u32) -> Self {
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

impl Renderer {
    /// For targets of this format. Into one that is not an sRGB format, it writes sRGB-encoded values.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let (gpu, pipelines) = (Context::new(device, queue), Pipelines::new(device, format));
        let uniforms = || gpu.buffer("globals", size_of::<Globals>() as u64, wgpu::BufferUsages::UNIFORM);
        Self {
            art: Art::new(&gpu, &pipelines.picture_layout),
            art_changed: false,
            chunks: Chunks::default(),
            loose: Loose::default(),
            attachments: [None, None],
            globals: std::array::from_fn(|_| (uniforms(), None)),
            shadows: None,
            no_shadows: ShadowMaps::new(&gpu, 1),
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            pipelines,
            gpu,
        }
    }

    /// What it wants of a stream: meshes with ambient occlusion, batches, and no colliders.
    pub fn stream_options() -> StreamOptions {
        StreamOptions::TILES
            .with_meshes(Some(MeshOptions::GREEDY.with_ambient_occlusion(true)))
            .with_batches(true)
    }

    /// Mirrors one event. What it changes is uploaded by the next [`draw`](Self::draw).
    ///
    /// # Errors
    /// The event's own, if it says that a chunk failed.
    pub fn apply(&mut self, event: Event<ChunkContent, WorldError>) -> Result<(), WorldError> {
        match event {
            Event::Entered { key, chunk } | Event::Changed { key, chunk } => self.chunks.set(key, chunk),
            Event::Left { key } => self.chunks.remove(key),
            Event::Failed { error, .. } => return Err(error),
            _ => {}
        }
        Ok(())
    }

    /// Forgets every chunk, model and texture, as another world is coming.
    pub fn clear(&mut self) {
        self.art = Art::new(&self.gpu, &self.pipelines.picture_layout);
        (self.chunks, self.loose) = Default::default();
    }

    /// Encodes and submits a frame. `target` has the renderer's format, one sample and this size. If a side
    /// is 0 or beyond the device's limit, nothing is drawn.
    ///
    /// # Panics
    /// Any other target is a validation error, at which wgpu panics unless it has been told otherwise.
    pub fn draw(&mut self, world: &World, frame: &Frame, target: &TextureView, size: [u32; 2]) -> FrameStats {
        let _span = tracing::debug_span!("draw").entered();
        let mut stats = FrameStats { chunks_resident: self.chunks.len() as u32, ..FrameStats::default() };
        if !self.prepare(world, 0, size) {
            return stats;
        }
        let art_changed = std::mem::take(&mut self.art_changed);
        self.chunks.update(&self.gpu, &mut self.art, world, frame, art_changed);
        if self.loose.set(&self.gpu, &mut self.art, world, &frame.tiles, art_changed) {
            self.chunks.changed = [true; VIEWS];
        }
        let side = SHADOW_SIDE.min(self.gpu.largest_texture);
        let view = View::new(frame, world.cell_size(), size, side);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        if frame.shadows {
            if self.shadows.is_none() {
                (self.shadows, self.globals[CAMERA].1) = (Some(ShadowMaps::new(&self.gpu, side)), None);
            }
            stats.draw_calls +=
                (0..CASCADES).map(|number| self.draw_shadows(&view, number, &mut encoder)).sum::<u32>();
        } else if self.shadows.take().is_some() {
            self.globals[CAMERA].1 = None;
            (0..CASCADES).for_each(|number| _ = self.chunks.cull(number, None, &self.gpu, &mut encoder));
        }
        stats.chunks_drawn = self.chunks.cull(CAMERA, Some(&view.volume(CAMERA)), &self.gpu, &mut encoder);

        let globals = self.bind(&view, CAMERA);
        let pass = self.attachments[0].as_ref().expect("they were prepared").begin(&mut encoder, target);
        let mut painter = Painter::new(pass, &globals, &mut self.pipelines, &self.art);
        painter.loose(Stage::Opaque, &self.loose);
        painter.chunks(Stage::Opaque, &self.chunks, CAMERA, frame.markers);
        painter.backdrop(Source::Sky, Stage::Opaque, 3);
        painter.chunks(Stage::Blended, &self.chunks, CAMERA, frame.markers);
        if frame.grid.is_some() {
            painter.backdrop(Source::Grid, Stage::Blended, 6);
        }
        for stage in [Stage::Blended, Stage::GhostDepth, Stage::Ghost] {
            painter.loose(stage, &self.loose);
        }
        stats.draw_calls += painter.draw_calls;
        drop(painter);
        self.gpu.queue.submit([encoder.finish()]);

        stats.instances = frame.tiles.len() as u64;
        for (look, pool) in &self.chunks.pools {
            *if matches!(look, Look::Cubes(_)) { &mut stats.quads } else { &mut stats.instances } +=
                pool.wanted(CAMERA);
        }
        FrameStats { uploaded_bytes: self.gpu.take_uploaded(), ..stats }
    }

    /// Draws one tile alone, from a three-quarter view, as a palette's thumbnail. The rest of the target
    /// becomes transparent, and its colours are premultiplied by alpha. A ramp is seen from its foot.
    ///
    /// # Panics
    /// As [`draw`](Self::draw) does.
    pub fn draw_thumbnail(&mut self, world: &World, tile: Tile, target: &TextureView, size: [u32; 2]) {
        if !self.prepare(world, 1, size) {
            return;
        }
        let kind = world.kinds().get(tile.kind());
        let slot = kind.map_or(Slot::Body, |kind| kind.slot);
        let is_ramp = kind.is_some_and(|kind| kind.collision == Collision::Ramp);
        let tile = if is_ramp { tile.turned(Orientation::turn_y(2)) } else { tile };
        let shape = (Shape::of_tile(world, slot, tile), tile.orientation().is_mirrored());
        let parts = &self.art.mesh(&self.gpu, world, shape).model.parts;
        let (turn, cell_size) = (in_cell(tile.orientation()), Vec3::from(world.cell_size()));
        let points = parts.iter().flat_map(|part| &part.positions);
        let points: Vec<_> =
            points.map(|&own| (turn.transform_point3(own.into()) * cell_size).as_dvec3()).collect();
        let mut frame = Frame::new(portrait(&points, f64::from(size[0]) / f64::from(size[1])));
        (frame.shadows, frame.view_distance) = (false, f64::INFINITY);
        let mut loose = Loose::default();
        loose.set(&self.gpu, &mut self.art, world, &[LooseTile::new([0; 3], slot, tile)], true);

        let globals = self.bind(&View::new(&frame, world.cell_size(), size, 1), CAMERA);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let pass = self.attachments[1].as_ref().expect("they were prepared").begin(&mut encoder, target);
        let mut painter = Painter::new(pass, &globals, &mut self.pipelines, &self.art);
        [Stage::Opaque, Stage::Blended].into_iter().for_each(|stage| painter.loose(stage, &loose));
        drop(painter);
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Follows the world's art, and readies one set of attachments. Returns whether the size can be drawn.
    fn prepare(&mut self, world: &World, set: usize, size: [u32; 2]) -> bool {
        if self.attachments[set].as_ref().is_none_or(|own| own.size != size) {
            let most = self.gpu.device.limits().max_texture_dimension_2d;
            if !size.iter().all(|side| (1..=most).contains(side)) {
                return false;
            }
            self.attachments[set] = Some(Attachments::new(&self.gpu, &self.pipelines, size));
        }
        if self.art.follow(&self.gpu, world) {
            self.art_changed = true;
            self.globals.iter_mut().for_each(|(_, group)| *group = None);
        }
        true
    }

    /// Draws one shadow map, unless it is as it should be. Returns the number of draw calls.
    fn draw_shadows(&mut self, view: &View<'_>, number: usize, encoder: &mut wgpu::CommandEncoder) -> u32 {
        self.chunks.cull(number, Some(&view.volume(number)), &self.gpu, encoder);
        let Some((map, shown)) = self.shadows.as_mut().map(|maps| &mut maps.layers[number]) else { return 0 };
        let has_moved = shown.replace(view.cascade(number)) != *shown;
        if !std::mem::take(&mut self.chunks.changed[number]) && !has_moved {
            return 0;
        }
        let pass = begin(encoder, &[], map);
        let globals = self.bind(view, number);
        let mut painter = Painter::new(pass, &globals, &mut self.pipelines, &self.art);
        painter.chunks(Stage::Shadow, &self.chunks, number, false);
        painter.loose(Stage::Shadow, &self.loose);
        painter.draw_calls
    }

    /// Writes the uniforms of a view, and returns all that its shaders read.
    fn bind(&mut self, view: &View<'_>, number: usize) -> BindGroup {
        let (buffer, group) = &mut self.globals[number];
        self.gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&view.globals(number)));
        let make = || {
            let shadows = self.shadows.as_ref().filter(|_| number == CAMERA).unwrap_or(&self.no_shadows);
            let resources = [
                buffer.as_entire_binding(),
                BindingResource::TextureView(&self.art.materials.table),
                BindingResource::TextureView(&self.art.materials.atlas.view),
                BindingResource::TextureView(&shadows.all),
                BindingResource::Sampler(&self.shadow_sampler),
            ];
            let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
            let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
            let layout = &self.pipelines.globals_layout;
            self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        };
        group.get_or_insert_with(make).clone()
    }
}

/// A camera that sees a sunny side and a shady one, and whose picture these points just fill.
fn portrait(points: &[DVec3], aspect: f64) -> Camera {
    let camera = Camera { yaw: 24.0, pitch: 30.0, field_of_view: 14.0, ..Camera::default() };
    let (axes, [across, tall]) = (camera.basis(), camera.half_view(aspect));
    let seen = points.iter().map(|point| DVec3::from(axes.map(|axis| axis.dot(*point))));
    let Some((min, max)) = seen.clone().map(|own| (own, own)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    else {
        return camera;
    };
    let middle = (min + max) / 2.0;
    let needed = |own: DVec3| own.z + (own.x.abs() / across).max(own.y.abs() / tall) / 0.9;
    let target = axes[0] * middle.x + axes[1] * middle.y + axes[2] * middle.z;
    Camera {
        target: target.to_array(),
        distance: seen.map(|own| needed(own - middle)).fold(1e-3, f64::max),
        ..camera
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("chunks", &self.chunks.len()).finish_non_exhaustive()
    }
}
