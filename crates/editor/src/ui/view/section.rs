//! What a side view cuts through. Cubes have no faces inside the ground, so the cut is painted over the picture.

use super::gizmos::Canvas;
use crate::editor::Editor;
use crate::space::{Slice, cell_at, corners};
use eframe::egui::{Color32, Mesh, Rect, Stroke};
use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;
use tilecraft::CellBox;
use tilecraft::grid::Fill;

/// In points. Smaller cells get no grid.
const LEAST_CELL: f32 = 7.0;

#[derive(Default)]
pub(super) struct Section {
    is_of: Option<(CellBox, [u64; 3])>,
    cubes: Vec<([DVec3; 2], Color32)>,
}

/// The runs of cubes in a box, each with its colour.
fn cubes(editor: &Editor, area: CellBox) -> Vec<([DVec3; 2], Color32)> {
    let (world, mut colours, mut cubes) = (editor.world(), FxHashMap::default(), Vec::new());
    editor.shown.for_each_body(area, |span, tile| {
        let Some(kind) = world.kinds().get(tile.kind()).filter(|kind| kind.is_voxel()) else { return };
        let [red, green, blue, alpha] = *colours.entry(tile).or_insert_with(|| world.colour(tile));
        let [low, mut high] = corners(span);
        if kind.is_smooth() {
            high.y -= 1.0 - f64::from(tile.fill().steps()) / f64::from(Fill::STEPS);
        }
        let [red, green, blue] = [red, green, blue].map(|part| (f32::from(part) * 0.78) as u8);
        cubes.push(([low, high], Color32::from_rgba_unmultiplied(red, green, blue, alpha.max(215))));
    });
    cubes
}

impl Section {
    pub(super) fn paint(&mut self, canvas: &Canvas, editor: &Editor) {
        let lens = canvas.lens;
        let Some(slice @ Slice { axis, .. }) = lens.slice() else { return };
        let ends = [Vec2::ZERO, lens.size].map(|pixel| slice.sheet().meet(lens.ray(pixel)));
        let [Some((a, _)), Some((b, _))] = ends else { return };
        let (view, cut) = (CellBox::new(a, b), editor.level.cut().unwrap_or(i32::MAX));
        let Some(area) = view.intersection(CellBox::new([i32::MIN; 3], [i32::MAX, cut, i32::MAX])) else {
            return;
        };
        let key = Some((area, [editor.epoch, editor.shown.revision, editor.art]));
        if std::mem::replace(&mut self.is_of, key) != key {
            self.cubes = cubes(editor, area);
        }
        let on_screen = |mut point: DVec3| {
            point[axis] = f64::from(slice.layer) + 0.5;
            canvas.project(point)
        };
        let mut mesh = Mesh::default();
        for (ends, colour) in &self.cubes {
            if let [Some(a), Some(b)] = ends.map(on_screen) {
                mesh.add_colored_rect(Rect::from_two_pos(a, b), *colour);
            }
        }
        canvas.painter.add(mesh);

        let ([low, high], rect) = (corners(view), canvas.painter.clip_rect());
        for (along, points) in [(2 - axis, lens.size.x), (1, lens.size.y)] {
            let count = high[along] - low[along];
            for step in (0..count as u32).take_while(|_| points / count as f32 >= LEAST_CELL) {
                let point = low + f64::from(step);
                let is_eighth = cell_at(point).to_array()[along] % 8 == 0;
                let stroke = Stroke::new(1.0, Color32::from_black_alpha(if is_eighth { 44 } else { 18 }));
                match on_screen(point) {
                    Some(at) if along == 1 => _ = canvas.painter.hline(rect.x_range(), at.y, stroke),
                    Some(at) => _ = canvas.painter.vline(at.x, rect.y_range(), stroke),
                    None => {}
                }
            }
        }
    }
}
