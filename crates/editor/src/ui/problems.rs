//! What the brushes could not build, and where.

use super::{Desk, theme, widgets};
use crate::selection::Selection;
use crate::session::Step;
use eframe::egui::text::LayoutJob;
use eframe::egui::{Button, FontId, ScrollArea, TextFormat, Ui, vec2};
use lucide_icons::Icon;
use tilecraft::brush::Diagnostic;
use tilecraft::{CellBox, Slot};

const ROW_HEIGHT: f32 = 42.0;

#[derive(Default)]
pub(super) struct Problems {
    list: Vec<Diagnostic>,
    is_of: Option<(u64, u64, u64, bool)>,
}

impl Problems {
    /// Brings the list up to date.
    pub(super) fn count(&mut self, desk: &Desk) -> usize {
        let (editor, revision) = (&desk.editor, desk.editor.document.revision());
        let checked = desk.session.checked.as_ref().filter(|(own, _)| *own == revision);
        let key = Some((editor.epoch, revision, editor.shown.revision, checked.is_some()));
        if std::mem::replace(&mut self.is_of, key) != key {
            self.list =
                checked.map_or_else(|| editor.document.world().known_diagnostics(), |(_, all)| all.clone());
        }
        self.list.len()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let is_whole = self.is_of.is_some_and(|key| key.3);
        match (is_whole, self.list.is_empty()) {
            (true, true) => widgets::hint(ui, "Every brush in the world builds."),
            (false, true) => widgets::hint(ui, "Every brush in sight builds."),
            _ => {}
        }
        if !is_whole && widgets::labelled_button(ui, Icon::Search, "Check the whole world").clicked() {
            desk.session.request(Step::Check);
        }
        ui.spacing_mut().item_spacing.y = 2.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, self.list.len(), |ui, rows| {
            for problem in &self.list[rows] {
                let is_chosen =
                    matches!(desk.editor.selection, Selection::Cell { cell, .. } if Some(cell) == problem.at);
                let place =
                    problem.at.map_or(problem.brush.clone(), |at| format!("{} at {at}", problem.brush));
                let mut text = LayoutJob::default();
                text.append(
                    &format!("{place}\n"),
                    0.0,
                    TextFormat::simple(FontId::proportional(13.5), theme::TEXT),
                );
                text.append(
                    &problem.fault.to_string(),
                    0.0,
                    TextFormat::simple(FontId::proportional(11.5), theme::FAINT),
                );
                let line = Button::selectable(
                    is_chosen,
                    (theme::icon(Icon::TriangleAlert).color(theme::ACCENT), text),
                );
                let line =
                    ui.add(line.right_text("").wrap().min_size(vec2(ui.available_width(), ROW_HEIGHT)));
                if line.accessible_name(problem.to_string()).clicked() {
                    jump(desk, problem);
                }
            }
        });
    }
}

fn jump(desk: &mut Desk, problem: &Diagnostic) {
    let editor = &mut desk.editor;
    let brush = editor.document.world().brushes().brush(&problem.brush).map(|brush| brush.id());
    if let Some(cell) = problem.at {
        editor.selection = Selection::Cell { cell, slot: Slot::Body, loose: None, brush };
        editor.level.y = if editor.level.cuts { cell.y } else { editor.level.y };
        editor.frame(CellBox::single(cell).grown([4, 0, 4]));
    } else if let Some(brush) = brush {
        editor.selection = Selection::Brush(brush);
        editor.frame_selection();
    }
}
