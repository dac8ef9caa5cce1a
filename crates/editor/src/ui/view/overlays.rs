//! What lies over the view besides the tools' marks.

use super::gizmos::Canvas;
use crate::editor::Editor;
use crate::maps;
use crate::space::corners;
use crate::ui::{theme, widgets};
use eframe::egui::{
    Align2, Area, Color32, FontId, Grid, Id, Order, Pos2, Rect, RichText, Shape, Stroke, Ui, vec2,
};
use glam::DVec3;
use std::time::Duration;
use tilecraft::{CellBox, Slot};
use tilecraft_render::gpu::FrameStats;

/// In cells around the camera's target.
const MAP_REACH: u32 = 64;
const MOST_PATCHES: usize = 6000;

/// The values of the user's map that is being painted.
#[derive(Default)]
pub(super) struct Patches {
    is_of: Option<(String, CellBox, [u64; 2])>,
    list: Vec<(CellBox, String)>,
}

impl Patches {
    pub(super) fn paint(&mut self, canvas: &Canvas, editor: &mut Editor) {
        let Some(map) = editor.kit.map.as_ref().filter(|_| editor.play.is_none()).map(|ink| ink.map.clone())
        else {
            return;
        };
        let area = CellBox::single(editor.focus().to_array().map(|part| part & !15)).grown([MAP_REACH; 3]);
        let key = Some((map.clone(), area, [editor.epoch, editor.document.revision()]));
        if self.is_of != key {
            // What is still loading is asked for again in the next frame.
            let patches = maps::patches(&mut editor.document, &map, area).ok();
            (self.is_of, self.list) = (key.filter(|_| patches.is_some()), patches.unwrap_or_default());
        }
        let cut = editor.level.cut().unwrap_or(i32::MAX);
        for (span, value) in self.list.iter().filter(|(span, _)| span.min().y <= cut).take(MOST_PATCHES) {
            let [low, high] = corners(*span);
            let y = if editor.shown.tile(Slot::Body, span.max()).is_some() { high.y } else { low.y };
            let quad = [[low.x, low.z], [high.x, low.z], [high.x, high.z], [low.x, high.z]];
            let quad: Option<Vec<Pos2>> =
                quad.into_iter().map(|[x, z]| canvas.project(DVec3::new(x, y, z))).collect();
            let Some(quad) = quad else { continue };
            let (bounds, colour) = (Rect::from_points(&quad), theme::colour_of(value));
            let depth = (quad[0].distance(quad[3])).min(quad[0].distance(quad[1]));
            canvas.painter.add(Shape::convex_polygon(quad, colour.gamma_multiply(0.5), Stroke::NONE));
            if depth > 13.0 {
                canvas.painter.text(
                    bounds.center(),
                    Align2::CENTER_CENTER,
                    value,
                    FontId::proportional(11.5),
                    Color32::WHITE,
                );
            }
        }
    }
}

/// The others' cursors in a live world.
pub(super) fn peers(canvas: &Canvas, editor: &Editor) {
    for (_, peer) in editor.document.replica().into_iter().flat_map(|replica| replica.peers()) {
        if let Some(at) = peer.cursor().and_then(|cursor| canvas.project(cursor.into())) {
            canvas.dot(at, 6.0, theme::colour_of(peer.name()));
            canvas.label(at, peer.name(), theme::colour_of(peer.name()));
        }
    }
}

/// Which way the axes run.
pub(super) fn compass(canvas: &Canvas) {
    let (middle, [right, up, _]) =
        (canvas.painter.clip_rect().right_bottom() - vec2(42.0, 42.0), canvas.lens.camera.axes());
    canvas.painter.circle_filled(middle, 32.0, Color32::from_black_alpha(90));
    for (axis, (name, colour)) in
        [("x", theme::DANGER), ("y", theme::GOOD), ("z", theme::LINK)].into_iter().enumerate()
    {
        let way = vec2(right[axis] as f32, -up[axis] as f32);
        canvas.painter.line_segment([middle, middle + way * 17.0], Stroke::new(2.0, colour));
        canvas.painter.text(
            middle + way * 24.0,
            Align2::CENTER_CENTER,
            name,
            FontId::proportional(12.0),
            Color32::WHITE,
        );
    }
}

fn float(ui: &Ui, name: &str, view: Rect, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let area =
        Area::new(Id::unique(name)).order(Order::Middle).pivot(corner).interactable(false).fade_in(false);
    area.fixed_pos(corner.pos_in_rect(&view.shrink(12.0))).show(ui.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
        theme::card().show(ui, contents)
    });
}

pub(super) fn stats(ui: &Ui, view: Rect, stats: FrameStats, time: Duration) {
    float(ui, "statistics", view, Align2::RIGHT_TOP, |ui| {
        Grid::new("statistics").min_row_height(15.0).spacing([12.0, 2.0]).show(ui, |ui| {
            for (name, value) in [
                ("Frame, on the CPU", format!("{:.1} ms", time.as_secs_f64() * 1e3)),
                ("Draw calls", widgets::count(stats.draw_calls)),
                ("Instances", widgets::count(stats.instances)),
                ("Quads", widgets::count(stats.quads)),
                ("Chunks drawn", widgets::count(stats.chunks_drawn)),
                ("Chunks resident", widgets::count(stats.chunks_resident)),
                ("Uploaded", format!("{} kB", widgets::count(stats.uploaded_bytes.div_ceil(1000)))),
            ] {
                widgets::row(ui, name, |ui| ui.monospace(format!("{value:>10}")));
            }
        });
    });
}

/// What the walker carries, and what last happened to it.
pub(super) fn play(ui: &Ui, view: Rect, editor: &Editor) {
    let Some(play) = &editor.play else { return };
    let carried = play.carried(editor.document.world());
    float(ui, "walker", view, Align2::LEFT_TOP, |ui| {
        ui.label(format!(
            "At {}, facing {}",
            play.walker.cell(),
            format!("{:?}", play.walker.facing()).to_lowercase()
        ));
        if !carried.is_empty() {
            ui.colored_label(theme::ACCENT, format!("Carrying: {}", carried.join(", ")));
        }
    });
    if let Some(message) = &play.message {
        float(ui, "happening", view.shrink(48.0), Align2::CENTER_BOTTOM, |ui| {
            _ = ui.label(RichText::new(message).heading())
        });
    }
}

pub(super) fn drop_hint(ui: &Ui, canvas: &Canvas) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (rect, font) = (canvas.painter.clip_rect(), FontId::proportional(20.0));
        canvas.painter.rect_filled(rect, 0, Color32::from_black_alpha(150));
        canvas.painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            "Drop it to open or import it",
            font,
            Color32::WHITE,
        );
    }
}
