//! The picture of the world. It is drawn again only when it would differ.

use crate::editor::Editor;
use crate::preview::Preview;
use crate::space::cell_at;
use crate::tools::ToolKind;
use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use glam::{Affine3A, DVec3, Mat4, Vec3};
use tilecraft::{Orientation, Slot};
use tilecraft_render::gpu::{Frame, FrameStats, LooseTile, Renderer};

/// egui wants sRGB values in a texture that does not decode them.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const GHOST: [f32; 4] = [1.15, 1.15, 1.15, 0.72];
const RED: [f32; 4] = [5.0, 0.02, 0.25, 0.6];
/// In cells. Half of it lies above the ground, so that it also shows on a gentle slope.
const PLATE: f64 = 0.3;

/// A texture to draw into, which egui can show.
pub(in crate::ui) struct Target {
    gpu: RenderState,
    pub(in crate::ui) id: TextureId,
    pub(in crate::ui) view: wgpu::TextureView,
    pub(in crate::ui) size: [u32; 2],
}

fn texture(gpu: &RenderState, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("editor picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

impl Target {
    pub(in crate::ui) fn new(gpu: &RenderState, size: [u32; 2]) -> Self {
        let view = texture(gpu, size);
        let id = gpu.renderer.write().register_native_texture(&gpu.device, &view, wgpu::FilterMode::Linear);
        Self { gpu: gpu.clone(), id, view, size }
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        self.gpu.renderer.write().free_texture(&self.id);
    }
}

pub(super) struct Scene {
    pub(super) renderer: Renderer,
    pub(super) stats: FrameStats,
    target: Target,
    epoch: u64,
    /// What the target shows: the frame, and the revisions of the chunks and of the art.
    drawn: Option<(Frame, u64, u64)>,
}

fn frame(editor: &Editor, preview: &Preview, has_shadows: bool) -> Frame {
    let mut frame = Frame::new(editor.lens().camera);
    // A cut hides far chunks.
    let far = editor.far_radius().filter(|_| editor.play.is_some() || editor.level.cut().is_none());
    (frame.view_distance, frame.shadows) =
        (frame.camera.distance + far.unwrap_or(editor.radius()) * 0.9, has_shadows);
    if frame.camera.orthographic.is_some() && frame.camera.pitch == 90.0 {
        // A plan has no distance to fade into.
        frame.view_distance = frame.camera.distance + 4096.0 * editor.lens().cell.y;
    }
    if let Some(play) = &editor.play {
        let cell = play.walker.cell();
        let mut above = (0..8).filter_map(|up| cell.offset([0, up, 0]));
        frame.lamp = above.any(|cell| {
            [Slot::Ceiling, Slot::Body].iter().any(|slot| {
                let tile =
                    editor.shown.tile(*slot, cell).and_then(|tile| editor.world().kinds().get(tile.kind()));
                tile.is_some_and(|kind| *slot == Slot::Ceiling || kind.is_voxel())
            })
        });
        frame.markers = false;
        return frame;
    }
    let builds =
        !matches!(editor.tool(), ToolKind::Move | ToolKind::Sculpt | ToolKind::Link | ToolKind::Route);
    frame.cut_above = editor.level.cut();
    frame.grid = (editor.level.cuts || builds || editor.shown.is_empty()).then_some(editor.level.y);
    frame.tiles.extend(preview.ghosts.iter().map(|&(cell, slot, tile)| {
        let mut ghost = LooseTile::new(cell, slot, tile);
        ghost.tint = GHOST;
        ghost
    }));
    frame.tiles.extend(preview.loose.iter().map(|&(cell, loose)| {
        let slot = editor.world().kinds().get(loose.tile().kind()).map_or(Slot::Body, |kind| kind.slot);
        let mut ghost = LooseTile::new(cell, slot, loose.tile().with_orientation(Orientation::IDENTITY));
        let rows = loose.matrix();
        let placed = Affine3A::from_cols_array_2d(&std::array::from_fn(|column| rows.map(|row| row[column])));
        let transform = Mat4::from(placed * Affine3A::from_translation(Vec3::new(-0.5, 0.0, -0.5)));
        (ghost.transform, ghost.tint) = (transform.to_cols_array_2d(), GHOST);
        ghost
    }));
    if let Some((cube, quads)) = &preview.plates {
        frame.tiles.extend(quads.iter().map(|[low, _, high, _]| {
            let mut plate = LooseTile::new(cell_at(*low), Slot::Body, *cube);
            let (size, place) = ((high - low).with_y(PLATE), (low - low.floor()) - DVec3::Y * PLATE / 2.0);
            plate.transform = (Mat4::from_translation(place.as_vec3()) * Mat4::from_scale(size.as_vec3()))
                .to_cols_array_2d();
            plate.tint = RED;
            plate
        }));
    }
    frame
}

impl Scene {
    pub(super) fn new(gpu: RenderState) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, FORMAT);
        Self {
            renderer,
            stats: FrameStats::default(),
            target: Target::new(&gpu, [1; 2]),
            epoch: 0,
            drawn: None,
        }
    }

    /// Gives the picture, and says whether it is new.
    pub(super) fn draw(
        &mut self,
        editor: &mut Editor,
        preview: &Preview,
        has_shadows: bool,
        pixels: [f32; 2],
    ) -> (TextureId, bool) {
        if std::mem::replace(&mut self.epoch, editor.epoch) != editor.epoch {
            self.renderer.clear();
            self.drawn = None;
        }
        // The editor has taken the failures out.
        editor.shown.events.drain(..).for_each(|event| _ = self.renderer.apply(event));
        let shrink = (self.target.gpu.device.limits().max_texture_dimension_2d as f32
            / pixels[0].max(pixels[1]))
        .min(1.0);
        let size = pixels.map(|side| ((side * shrink).round() as u32).max(1));
        if self.target.size != size {
            (self.target, self.drawn) = (Target::new(&self.target.gpu, size), None);
        }
        let wanted = (frame(editor, preview, has_shadows), editor.shown.revision, editor.art);
        let is_new = self.drawn.as_ref() != Some(&wanted);
        if is_new {
            self.stats = self.renderer.draw(editor.world(), &wanted.0, &self.target.view, size);
            self.drawn = Some(wanted);
        }
        (self.target.id, is_new)
    }
}
