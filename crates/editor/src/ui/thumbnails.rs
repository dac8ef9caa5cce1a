//! Small pictures of tiles, styles and prefabs, drawn by the view's renderer a few in each frame.

use super::view::{Target, View};
use crate::editor::Editor;
use crate::preview::{Ghost, MOST_GHOSTS};
use crate::rig::Rig;
use crate::space::shifted;
use crate::swatch::{Diorama, Swatch};
use eframe::egui::{Image, Rect, Ui};
use eframe::egui_wgpu::RenderState;
use rustc_hash::FxHashMap;
use tilecraft::stream::Event;
use tilecraft::{CellBox, CellPos, Tile, World};
use tilecraft_render::gpu::{Frame, LooseTile, Renderer};

const PIXELS: u32 = 128;
/// How many tiles are drawn in a frame. A scene counts as several.
const A_FRAME: usize = 9;
const A_SCENE: usize = 3;
/// Beyond this many, all are dropped, and those in sight are drawn again.
const MOST: usize = 1024;
/// Scenes are drawn this far above the camera, where the renderer holds nothing of the world.
const ALOFT: i32 = 1 << 14;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Tile(Tile),
    Scene(Swatch),
}

/// The editor's `art`, and for a prefab the document's revision.
type Version = [u64; 2];

pub(super) struct Thumbnails {
    gpu: RenderState,
    /// An old picture stands in until there is a new one.
    drawn: FxHashMap<Subject, (Target, Version)>,
    wanted: Vec<Subject>,
    epoch: u64,
    now: Version,
    is_busy: bool,
}

fn framing(world: &World, area: CellBox) -> Frame {
    let mut camera = Rig::default().camera;
    (camera.yaw, camera.pitch, camera.field_of_view) = (28.0, 42.0, 20.0);
    let mut frame = Frame::new(camera.framing(area, world.cell_size(), 1.0));
    frame.camera.distance *= 0.74;
    (frame.view_distance, frame.shadows) = (frame.camera.distance * 4.0, false);
    frame
}

fn frame_of(world: &World, scene: &Ghost, aloft: [i32; 3]) -> Option<Frame> {
    let mut frame = framing(world, scene.area.offset(aloft)?);
    let tiles = scene.tiles.iter().take(MOST_GHOSTS);
    frame.tiles.extend(tiles.map(|&(cell, slot, tile)| LooseTile::new(shifted(cell, aloft), slot, tile)));
    Some(frame)
}

/// Lends the renderer a diorama's chunks for one picture.
fn draw_diorama(renderer: &mut Renderer, world: &World, diorama: Diorama, aloft: [i32; 3], target: &Target) {
    let size = world.chunk_size();
    let chunks_up = size.key_of(CellPos::from(aloft)).y - size.key_of(diorama.area.min()).y;
    let up = chunks_up.wrapping_mul(size.y() as i32);
    let Some(area) = diorama.area.offset([0, up, 0]) else { return };
    let mut keys = Vec::new();
    for mut chunk in diorama.chunks {
        chunk.key.y += chunks_up;
        keys.push(chunk.key);
        _ = renderer.apply(Event::Entered { key: chunk.key, chunk });
    }
    let mut frame = framing(world, area);
    frame.cut_above = diorama.cut.map(|y| y + up);
    renderer.draw(world, &frame, &target.view, target.size);
    keys.into_iter().for_each(|key| _ = renderer.apply(Event::Left { key }));
}

impl Thumbnails {
    pub(super) fn new(gpu: RenderState) -> Self {
        Self { gpu, drawn: FxHashMap::default(), wanted: Vec::new(), epoch: 0, now: [0; 2], is_busy: false }
    }

    /// Call it before anything is shown in a frame.
    pub(super) fn begin(&mut self, editor: &Editor) {
        if self.epoch != editor.epoch || self.drawn.len() > MOST {
            self.drawn.clear();
        }
        if !editor.document.is_in_gesture() {
            self.now = [editor.art, editor.document.revision()];
        }
        self.epoch = editor.epoch;
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_busy
    }

    fn version(&self, subject: &Subject) -> Version {
        if let Subject::Scene(Swatch::Prefab(_)) = subject { self.now } else { [self.now[0], 0] }
    }

    pub(super) fn paint(&mut self, ui: &Ui, rect: Rect, subject: Subject) {
        let drawn = self.drawn.get(&subject);
        if let Some((target, _)) = drawn {
            Image::new((target.id, rect.size())).corner_radius(4).paint_at(ui, rect);
        }
        let is_stale = drawn.is_none_or(|(_, version)| *version != self.version(&subject));
        if is_stale && ui.is_rect_visible(rect) && !self.wanted.contains(&subject) {
            self.wanted.push(subject);
        }
    }

    /// Draws some of those that this frame lacked.
    pub(super) fn draw(&mut self, editor: &mut Editor, view: &mut View) {
        let (wanted, aloft) =
            (std::mem::take(&mut self.wanted), [0, editor.focus().y.wrapping_add(ALOFT), 0]);
        self.is_busy = !wanted.is_empty();
        // A tile from before a change of world may be of no kind.
        if self.epoch != editor.epoch {
            return;
        }
        let world = editor.document.world_mut();
        // While models are still coming, a scene would be drawn again for each.
        let (is_loading, mut spent) = (!world.asset_progress().is_done(), 0);
        for subject in wanted.into_iter().filter(|subject| !is_loading || matches!(subject, Subject::Tile(_)))
        {
            spent += if let Subject::Tile(_) = subject { 1 } else { A_SCENE };
            if spent > A_FRAME {
                break;
            }
            let version = self.version(&subject);
            let drawn = self
                .drawn
                .entry(subject.clone())
                .or_insert_with(|| (Target::new(&self.gpu, [PIXELS; 2]), version));
            drawn.1 = version;
            let (renderer, Target { view: texture, size, .. }) = (view.renderer(), &drawn.0);
            match subject {
                Subject::Tile(tile) => renderer.draw_thumbnail(world, tile, texture, *size),
                Subject::Scene(swatch) => {
                    if let Some(frame) = swatch.scene(world).and_then(|scene| frame_of(world, &scene, aloft))
                    {
                        renderer.draw(world, &frame, texture, *size);
                    } else if let Some(diorama) = swatch.diorama(world) {
                        draw_diorama(renderer, world, diorama, aloft, &drawn.0);
                    }
                }
            }
        }
    }
}
