//! Small pictures of tiles, drawn by the view's renderer a few in each frame.

use super::view::{Target, View};
use crate::editor::Editor;
use crate::swatch::Swatch;
use eframe::egui::{Color32, Rect, Ui, pos2};
use eframe::egui_wgpu::RenderState;
use rustc_hash::FxHashMap;
use tilecraft::{Tile, World};

const PIXELS: u32 = 128;
const A_FRAME: usize = 8;
/// Beyond this many, all are dropped, and those in sight are drawn again.
const MOST: usize = 1024;

pub(super) struct Thumbnails {
    gpu: RenderState,
    /// Each with the editor's `art` that it shows. An old picture stands in until there is a new one.
    drawn: FxHashMap<Tile, (Target, u64)>,
    wanted: Vec<Tile>,
    swatches: FxHashMap<Swatch, Option<Tile>>,
    epoch: u64,
    art: u64,
    undone: usize,
}

impl Thumbnails {
    pub(super) fn new(gpu: RenderState) -> Self {
        let (drawn, wanted, swatches) = Default::default();
        Self { gpu, drawn, wanted, swatches, epoch: 0, art: 0, undone: 0 }
    }

    /// Call it before anything is shown in a frame.
    pub(super) fn begin(&mut self, editor: &Editor) {
        if self.epoch != editor.epoch || self.drawn.len() > MOST {
            self.drawn.clear();
            self.swatches.clear();
        }
        (self.epoch, self.art) = (editor.epoch, editor.art);
    }

    pub(super) fn is_busy(&self) -> bool {
        self.undone > 0
    }

    pub(super) fn swatch(&mut self, world: &mut World, swatch: &Swatch) -> Option<Tile> {
        *self.swatches.entry(swatch.clone()).or_insert_with(|| swatch.tile(world))
    }

    pub(super) fn paint(&mut self, ui: &Ui, rect: Rect, tile: Tile) {
        let drawn = self.drawn.get(&tile);
        if drawn.is_none_or(|(_, art)| *art != self.art)
            && ui.is_rect_visible(rect)
            && !self.wanted.contains(&tile)
        {
            self.wanted.push(tile);
        }
        if let Some((target, _)) = drawn {
            ui.painter().image(
                target.id,
                rect,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
    }

    /// Draws some of those that this frame lacked.
    pub(super) fn draw(&mut self, editor: &Editor, view: &mut View) {
        self.undone = self.wanted.len();
        // A tile from before a change of world may be of no kind.
        for tile in self.wanted.drain(..).take(A_FRAME).filter(|_| self.epoch == editor.epoch) {
            let (target, art) =
                self.drawn.entry(tile).or_insert_with(|| (Target::new(&self.gpu, [PIXELS; 2]), 0));
            view.renderer().draw_thumbnail(editor.world(), tile, &target.view, target.size);
            *art = self.art;
        }
    }
}
