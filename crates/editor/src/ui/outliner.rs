//! The panel that lists what the world holds: its layers, everything by name, or its pins.

use super::widgets::{self, ROW_HEIGHT};
use super::{Desk, layers, theme};
use crate::editor::Editor;
use crate::outline::{Entry, Outline, Sort, detail};
use crate::selection::Selection;
use crate::several::{Several, Thing};
use crate::tools::Stamped;
use crate::{objects, pins};
use eframe::egui::{Align, AtomExt, Button, Layout, Response, RichText, ScrollArea, TextEdit, Ui, vec2};
use lucide_icons::Icon;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Layers,
    Outliner,
    Pins,
}

#[derive(Default)]
pub(super) struct Outliner {
    tab: Tab,
    search: String,
    outline: Outline,
}

fn is_selected(editor: &Editor, Entry { sort, id }: Entry) -> bool {
    let world = editor.document.world();
    match editor.selection {
        Selection::Cell { cell, .. } => sort == Sort::Pin && pins::cell(world.objects(), id) == Some(cell),
        Selection::Several => Thing::of(world, id).is_some_and(|own| editor.document.several.holds(own)),
        own => own == Selection::Object(id) || own.brush() == Some(id),
    }
}

fn row(ui: &mut Ui, editor: &Editor, entry: Entry) -> Response {
    let world = editor.document.world();
    let icons = [
        Icon::Spline,
        Icon::LandPlot,
        Icon::Brush,
        Icon::Package,
        Icon::Stamp,
        Icon::MapPin,
        Icon::Braces,
        Icon::Pin,
    ];
    let name = objects::find(world, entry.id).map_or("", objects::title);
    let within = if world.objects().contains(entry.id) { "" } else { ", in a prefab" };
    let detail =
        objects::find(world, entry.id).map_or("", |own| detail(world.brushes().objects(), own, entry.sort));
    let detail = format!("{detail}{within}");
    let line = Button::selectable(
        is_selected(editor, entry),
        (theme::icon(icons[entry.sort as usize]).weak(), name.atom_shrink(true)),
    );
    let line = line.right_text(RichText::new(&detail).weak().small()).truncate();
    ui.add(line.min_size(vec2(ui.available_width(), ROW_HEIGHT)))
        .accessible_name(format!("{name} ({detail})"))
}

/// A click selects, with Shift or Ctrl it adds, and a double click goes there.
fn choose(editor: &mut Editor, Entry { sort, id }: Entry, adds: bool, frames: bool) {
    let world = editor.document.world();
    match (sort, Thing::of(world, id)) {
        (_, Some(thing)) if adds => editor.toggle_selected(thing),
        (_, Some(Thing::Brush(_))) => editor.activate(Some(id)),
        (Sort::Pin, _) => editor.selection = pins::selection(&mut editor.document, id).unwrap_or_default(),
        (Sort::Prefab, _) => {
            let name = objects::find(world, id).map_or("", objects::title).to_owned();
            return editor.take_stamp(Stamped::Prefab(name));
        }
        _ if adds => {
            return editor.notices.note("That has no place of its own, so it is selected only alone.");
        }
        _ => editor.selection = Selection::Object(id),
    }
    if frames && sort != Sort::Data {
        editor.frame_selection();
    }
}

fn select_all(editor: &mut Editor, found: &[Entry]) {
    let things: Several = found.iter().filter_map(|own| Thing::of(editor.document.world(), own.id)).collect();
    if let left @ 1.. = found.len() - things.len() {
        editor.notices.note(format!("{left} of them have no place of their own, and were left out."));
    }
    editor.selection = editor.document.select(things);
}

impl Outliner {
    fn list(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let is_pins = self.tab == Tab::Pins;
        let hint = if is_pins { "Search by cell, tile or layer" } else { "Search by name, type or style" };
        let search = TextEdit::singleline(&mut self.search).hint_text(hint).desired_width(f32::INFINITY);
        ui.add(search.margin(vec2(6.0, 4.0))).accessible_name("Search the world");
        let found = self.outline.find(editor.document.world(), &self.search, is_pins);
        if found.is_empty() {
            return widgets::hint(
                ui,
                match (self.search.trim().is_empty(), is_pins) {
                    (false, _) => "Nothing has all of those words.",
                    (true, true) => {
                        "There are no pins. Erasing or changing a tile that a brush made leaves one."
                    }
                    (true, false) => "There are no layers, prefabs or objects yet.",
                },
            );
        }
        let mut removed = Vec::new();
        ui.spacing_mut().item_spacing = vec2(2.0, 1.0);
        ui.horizontal(|ui| {
            ui.weak(format!("{} found", widgets::count(found.len())));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if is_pins && ui.small_button("Remove these").clicked() {
                    removed.extend(found.iter().map(|own| own.id));
                } else if !is_pins && ui.small_button("Select these").clicked() {
                    select_all(editor, found);
                }
            });
        });
        ScrollArea::vertical().id_salt(is_pins).auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            found.len(),
            |ui, rows| {
                for &entry in &found[rows] {
                    ui.horizontal(|ui| {
                        if let Some(cell) = pins::cell(editor.document.world().objects(), entry.id)
                            && widgets::icon_button(ui, Icon::PinOff, &format!("Remove the pin at {cell}"))
                        {
                            removed.push(entry.id);
                        }
                        let line = row(ui, editor, entry);
                        if line.clicked() {
                            let adds = ui.input(|input| input.modifiers.command || input.modifiers.shift);
                            choose(editor, entry, adds, line.double_clicked());
                        }
                    });
                }
            },
        );
        if !removed.is_empty() {
            editor.attempt(|document| pins::remove(document, &removed));
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let before = self.tab;
        ui.horizontal_top(|ui| {
            let tabs = [(Tab::Layers, "Layers"), (Tab::Outliner, "Outliner"), (Tab::Pins, "Pins")];
            ui.allocate_ui(vec2(ui.available_width() - 64.0, ROW_HEIGHT), |ui| {
                widgets::tabs(ui, &mut self.tab, &tabs)
            });
            if self.tab == Tab::Layers {
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| layers::buttons(ui, desk));
            }
        });
        if self.tab != before {
            self.search.clear();
        }
        desk.editor.arrangement.lists_pins = self.tab == Tab::Pins;
        match self.tab {
            Tab::Layers => layers::show(ui, &mut desk.editor),
            Tab::Outliner | Tab::Pins => self.list(ui, &mut desk.editor),
        }
        // A short list must not shrink the panel.
        ui.take_available_space();
    }
}
