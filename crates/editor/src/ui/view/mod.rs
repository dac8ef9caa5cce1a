//! The view of the world: its picture, what is drawn over that, and what the mouse and the keys do in it.

mod gizmos;
mod input;
mod overlays;
mod scene;
mod section;

pub(super) use input::take_lock_keys;
pub(super) use scene::Target;

use super::Desk;
use crate::aim::Aim;
use crate::host;
use eframe::egui::{Color32, CursorIcon, Rect, Sense, Ui, pos2};
use eframe::egui_wgpu::RenderState;
use glam::{DVec3, Vec2};
use overlays::Patches;
use scene::Scene;
use tilecraft::live::Presence;
use tilecraft_render::gpu::Renderer;
use web_time::{Duration, Instant};

pub(crate) struct View {
    scene: Scene,
    patches: Patches,
    section: section::Section,
    rect: Rect,
    /// The button that is moving the camera.
    steering: Option<eframe::egui::PointerButton>,
    /// What others see in a live world, and the epoch in which it was sent.
    presence: (Presence, u64),
    /// What the last frame that drew the world took on the CPU, streaming and the tool included.
    frame_time: Duration,
    /// For the status bar: what is under the pointer, and what a press would do.
    pub(super) pointed: Option<String>,
    pub(super) hint: Option<&'static str>,
}

impl View {
    pub(super) fn new(gpu: RenderState, name: String) -> Self {
        Self {
            scene: Scene::new(gpu),
            patches: Patches::default(),
            section: Default::default(),
            rect: Rect::ZERO,
            steering: None,
            presence: (Presence::new(&name, None), 0),
            frame_time: Duration::ZERO,
            pointed: None,
            hint: None,
        }
    }

    pub(crate) fn rect(&self) -> Rect {
        self.rect
    }

    pub(super) fn is_dragged(&self) -> bool {
        self.steering.is_some()
    }

    pub(super) fn renderer(&mut self) -> &mut Renderer {
        &mut self.scene.renderer
    }

    /// `has_pointer` and `has_keys` say whether the mouse and the keyboard are meant for it.
    pub(super) fn show(&mut self, ui: &mut Ui, desk: &mut Desk, has_pointer: bool, has_keys: bool) {
        let (started, editor) = (Instant::now(), &mut desk.editor);
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.accessible_name("The world");
        (self.rect, editor.size) = (rect, Vec2::new(rect.width(), rect.height()).max(Vec2::ONE));
        let seconds = ui.input(|input| input.stable_dt).clamp(0.0, 0.5);
        let pointer = self.take_pointer(ui, editor, has_pointer);
        input::take_keys(ui, editor, has_keys, seconds.min(0.2).into());
        if !desk.session.is_fetching() {
            // Where drawing is slow, a short share would make loading take many of those slow frames.
            let time = Duration::from_secs_f32(seconds);
            editor.update(time, host::budget(time / 2));
        }

        let aim = pointer.filter(|_| editor.play.is_none()).map(|pointer| editor.aim(pointer));
        let preview = editor.preview(aim.as_ref());
        let pixels = rect.size() * ui.pixels_per_point();
        let (picture, is_new) = self.scene.draw(editor, &preview, desk.has_shadows, [pixels.x, pixels.y]);
        let painter = ui.painter_at(rect);
        painter.image(picture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        let canvas = gizmos::Canvas { painter, lens: editor.lens(), origin: rect.min };
        self.section.paint(&canvas, editor);
        self.patches.paint(&canvas, editor);
        canvas.paint(&preview.marks);
        overlays::peers(&canvas, editor);
        overlays::compass(&canvas);
        if is_new {
            self.frame_time = started.elapsed();
        }
        if desk.shows_stats {
            overlays::stats(ui, rect, self.scene.stats, self.frame_time);
        }
        overlays::play(ui, rect, editor);
        overlays::drop_hint(ui, &canvas);

        if preview.can_grab {
            ui.ctx().set_cursor_icon(if editor.is_pressed() {
                CursorIcon::Grabbing
            } else {
                CursorIcon::Grab
            });
        }
        let told = (aim.and_then(|aim| pointed(desk, &aim)), preview.hint);
        if (&told.0, told.1) != (&self.pointed, self.hint) {
            (self.pointed, self.hint) = told;
            ui.ctx().request_repaint();
        }
        self.tell_peers(desk, aim.and_then(|aim| aim.filled()).map(|spot| spot.point));
    }

    fn tell_peers(&mut self, desk: &mut Desk, cursor: Option<DVec3>) {
        let presence = (Presence::new(self.presence.0.name(), cursor.map(Into::into)), desk.editor.epoch);
        if let Some(replica) = desk.editor.document.replica_mut().filter(|_| presence != self.presence) {
            replica.set_presence(presence.0.clone());
            self.presence = presence;
        }
    }
}

fn pointed(desk: &Desk, aim: &Aim) -> Option<String> {
    let hit =
        aim.hits.tile.and_then(|hit| Some((hit.cell, desk.editor.world().kinds().get(hit.tile.kind())?)));
    hit.map(|(cell, kind)| format!("{}   {cell}", kind.name)).or_else(|| Some(aim.free()?.cell.to_string()))
}
