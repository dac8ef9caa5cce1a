//! One frame, from beginning to end.

use super::art::Art;
use super::chunks::{Chunks, Look};
use super::context::Context;
use super::loose::Loose;
use super::occlusion::{Occluder, Occlusion};
use super::passes::{Attachments, Painter, begin};
use super::pipelines::{Pipelines, Source, Stage};
use super::records::in_cell;
use super::shadows::ShadowMaps;
use super::shapes::Shape;
use super::view::{CAMERA, CASCADES, Globals, NEARBY, VIEWS, View};
use super::{Frame, FrameStats, LooseTile};
use crate::Camera;
use crate::name::Name;
use glam::{DVec3, Vec3};
use std::fmt;
use tilecraft::cubegroup::MeshOptions;
use tilecraft::grid::Collision;
use tilecraft::stream::Event;
use tilecraft::{ChunkContent, Orientation, Slot, StreamOptions, Tile, World, WorldError};
use wgpu::{BindGroup, BindingResource, TextureView};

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
    shade: Option<Shade>,
    /// Bound where the real maps are not there, or are being drawn.
    no_shadows: ShadowMaps,
    shadow_sampler: wgpu::Sampler,
}

/// What there is only while shadows are asked for.
struct Shade {
    maps: ShadowMaps,
    occluder: Occluder,
    occlusion: Occlusion,
    /// The target's, which `occlusion` is made for.
    size: [u32; 2],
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
            shade: None,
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
            Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                self.chunks.set(Name::Near(key), chunk)
            }
            Event::Left { key } => self.chunks.remove(Name::Near(key)),
            Event::FarShown { key, chunk } => self.chunks.set(Name::Far(key), chunk),
            Event::FarLeft { key } => self.chunks.remove(Name::Far(key)),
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
            self.prepare_shade(side, size);
            stats.draw_calls +=
                (0..CASCADES).map(|number| self.draw_shadows(&view, number, &mut encoder)).sum::<u32>();
            stats.draw_calls += self.draw_occlusion(&view, frame.camera, &mut encoder);
        } else if self.shade.take().is_some() {
            self.globals[CAMERA].1 = None;
            for number in (0..VIEWS).filter(|number| *number != CAMERA) {
                self.chunks.cull(number, None, &self.gpu, &mut encoder);
            }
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

    fn prepare_shade(&mut self, side: u32, size: [u32; 2]) {
        if self.shade.as_ref().is_none_or(|own| own.size != size) {
            let (maps, occluder) = match self.shade.take() {
                Some(old) => (old.maps, old.occluder),
                None => (ShadowMaps::new(&self.gpu, side), Occluder::new(&self.gpu)),
            };
            self.shade = Some(Shade { occlusion: occluder.pictures(&self.gpu, size), maps, occluder, size });
            self.globals[CAMERA].1 = None;
        }
    }

    /// Draws one shadow map, unless it is as it should be. Returns the number of draw calls.
    fn draw_shadows(&mut self, view: &View<'_>, number: usize, encoder: &mut wgpu::CommandEncoder) -> u32 {
        self.chunks.cull(number, Some(&view.volume(number)), &self.gpu, encoder);
        let Some((map, shown)) = self.shade.as_mut().map(|own| &mut own.maps.layers[number]) else {
            return 0;
        };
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

    /// The same for ambient occlusion.
    fn draw_occlusion(&mut self, view: &View<'_>, camera: Camera, encoder: &mut wgpu::CommandEncoder) -> u32 {
        self.chunks.cull(NEARBY, Some(&view.volume(NEARBY)), &self.gpu, encoder);
        let globals = self.bind(view, NEARBY);
        let Some(Shade { occluder, occlusion, .. }) = &mut self.shade else { return 0 };
        let has_moved = occlusion.shown.replace((camera, view.lens())) != occlusion.shown;
        if !std::mem::take(&mut self.chunks.changed[NEARBY]) && !has_moved {
            return 0;
        }
        let pass = begin(encoder, &[], &occlusion.depth);
        let mut painter = Painter::new(pass, &globals, &mut self.pipelines, &self.art);
        painter.chunks(Stage::Depth, &self.chunks, NEARBY, false);
        painter.loose(Stage::Depth, &self.loose);
        let draw_calls = painter.draw_calls;
        drop(painter);
        draw_calls + occluder.run(&self.gpu, occlusion, view.lens(), encoder)
    }

    /// Writes the uniforms of a view, and returns all that its shaders read.
    fn bind(&mut self, view: &View<'_>, number: usize) -> BindGroup {
        let (buffer, group) = &mut self.globals[number];
        self.gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&view.globals(number)));
        let make = || {
            let (shade, table) =
                (self.shade.as_ref().filter(|_| number == CAMERA), &self.art.materials.table);
            let resources = [
                buffer.as_entire_binding(),
                BindingResource::TextureView(table),
                BindingResource::TextureView(&self.art.materials.picture),
                BindingResource::TextureView(&shade.map_or(&self.no_shadows, |own| &own.maps).all),
                BindingResource::Sampler(&self.shadow_sampler),
                // Where it is not read, any texture of integers will do.
                BindingResource::TextureView(shade.map_or(table, |own| own.occlusion.result())),
            ];
            self.gpu.group(&self.pipelines.globals_layout, resources)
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
