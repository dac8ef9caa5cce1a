//! Renaming and deleting the user's own maps.

use super::widgets;
use crate::editor::Editor;
use crate::maps;
use eframe::egui::{Align, Layout, Ui};
use lucide_icons::Icon;

/// For the map that is being painted.
pub(super) fn manage(ui: &mut Ui, editor: &mut Editor, map: &str) {
    let (mut typed, mut deletes) = (None, false);
    widgets::form(ui, "map name", |ui| {
        widgets::row(ui, "Name", |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                deletes = widgets::icon_button(ui, Icon::Trash2, "Delete the map");
                typed = widgets::text(ui, "New name of the map", maps::short_name(map));
            })
        });
    });
    if let Some(name) = typed.filter(|name| name.trim() != maps::short_name(map))
        && let Some(new) = editor.attempt(|document| maps::rename(document, map, &name))
    {
        editor.kit.map.iter_mut().for_each(|ink| ink.map.clone_from(&new));
    } else if deletes && editor.attempt(|document| maps::delete(document, map)).is_some() {
        editor.kit.map = None;
        editor.notices.note(format!("Deleted the map “{}”. Undo brings it back.", maps::short_name(map)));
    }
}
