//! All about the selection.

mod brush;
mod cell;
mod object;
mod several;

use super::commands::Command;
use super::thumbnails::Thumbnails;
use super::{Desk, theme, widgets};
use crate::editor::Editor;
use crate::selection::{Selection, Tweak};
use eframe::egui::{Label, RichText, Ui};
use lucide_icons::Icon;
use tilecraft::CellBox;

#[derive(Default)]
pub(super) struct Inspector {
    why: Option<cell::Why>,
}

fn title(ui: &mut Ui, icon: Icon, text: &str) {
    ui.horizontal(|ui| {
        ui.label(theme::icon(icon).color(theme::ACCENT));
        ui.add(Label::new(RichText::new(text).heading()).truncate());
    });
}

fn world(ui: &mut Ui, editor: &Editor) {
    let world = editor.document.world();
    title(ui, Icon::Map, &editor.document.name);
    widgets::form(ui, "world", |ui| {
        let [x, y, z] = world.cell_size();
        let path = world.settings().tileset.as_deref().unwrap_or("starter");
        widgets::fact(ui, "Tileset", if world.holds_tileset() { "in the world's file" } else { path });
        widgets::fact(ui, "Kinds", widgets::count(world.kinds().len()));
        widgets::fact(ui, "Cell", format!("{x} × {y} × {z}"));
        widgets::fact(ui, "Chunk", world.chunk_size());
    });
    ui.separator();
    widgets::hint(
        ui,
        match world.objects().is_empty() {
            true => "Choose a brush in the palette, and click out a path or drag out an area.",
            false => "Drag a white node, and the tiles follow: the road, its bridge and the trees around it.",
        },
    );
    widgets::hint(
        ui,
        &super::keys::fill(
            ui.ctx(),
            "Drag with the right button to orbit and the middle one to pan. The wheel zooms, and {Keys and mouse} lists the keys.",
        ),
    );
}

fn boxed(ui: &mut Ui, desk: &mut Desk, area: CellBox) {
    let [x, y, z] = area.size();
    title(ui, Icon::SquareDashed, &format!("{x} × {y} × {z} cells"));
    widgets::form(ui, "box", |ui| {
        let (low, high) = (area.min().to_array(), area.max().to_array());
        let from = widgets::row(ui, "From", |ui| widgets::numbers(ui, "From", low));
        let to = widgets::row(ui, "To", |ui| widgets::numbers(ui, "To", high));
        // Half a typed number may lie beyond the other corner.
        let (from, to) = (from.unwrap_or(low), to.unwrap_or(high));
        if (0..3).all(|axis| from[axis] <= to[axis]) {
            desk.editor.selection = Selection::Box(CellBox::new(from, to));
        }
    });
    ui.horizontal_wrapped(|ui| {
        Command::Copy.button(ui, desk, Icon::Copy);
        Command::Cut.button(ui, desk, Icon::Scissors);
        Command::Delete.button(ui, desk, Icon::Trash2);
        tweaks(ui, &mut desk.editor, &[Tweak::Turn, Tweak::Flip]);
        Command::MakePrefab.button(ui, desk, Icon::Package);
    });
}

/// Buttons that act on the selection, whichever tool is in hand.
fn tweaks(ui: &mut Ui, editor: &mut Editor, tweaks: &[Tweak]) {
    for &tweak in tweaks {
        let icon = [Icon::RotateCcw, Icon::FlipHorizontal2, Icon::Shuffle][tweak as usize];
        if widgets::labelled_button(ui, icon, tweak.label()).clicked() {
            editor.notices.check(editor.selection.tweak(&mut editor.document, tweak));
        }
    }
}

impl Inspector {
    pub(super) fn show(&mut self, ui: &mut Ui, desk: &mut Desk, thumbnails: &mut Thumbnails) {
        match desk.editor.selection {
            Selection::Nothing => world(ui, &desk.editor),
            Selection::Box(area) => boxed(ui, desk, area),
            Selection::Several => several::show(ui, desk),
            Selection::Cell { cell, slot, .. } => {
                cell::show(ui, &mut desk.editor, thumbnails, &mut self.why, (cell, slot))
            }
            Selection::Object(id) => _ = ui.push_id(id, |ui| object::show(ui, desk, id)),
            Selection::Brush(id)
            | Selection::Node { brush: id, .. }
            | Selection::Edge { brush: id, .. }
            | Selection::Corner { brush: id, .. } => {
                ui.push_id(id, |ui| brush::show(ui, desk, id));
            }
        }
    }
}
