//! The undo history, in which a click goes back or forward to any step.

use super::widgets::{self, ROW_HEIGHT};
use crate::editor::Editor;
use eframe::egui::{RichText, ScrollArea, Ui};

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    let (done, undone) = (editor.document.undo_labels(), editor.document.redo_labels());
    // The latest is on top.
    let steps: Vec<_> = undone.iter().rev().chain(&done).copied().chain(["The beginning"]).collect();
    let mut back = None;
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, steps.len(), |ui, rows| {
        for row in rows {
            let text = if row < undone.len() {
                RichText::new(steps[row]).weak().italics()
            } else {
                steps[row].into()
            };
            if widgets::line(ui, row == undone.len(), text, "").clicked() {
                back = Some(row as isize - undone.len() as isize);
            }
        }
    });
    back.into_iter().for_each(|steps| editor.step_back(steps));
}
