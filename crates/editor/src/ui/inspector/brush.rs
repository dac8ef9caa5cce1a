//! A layer, and its selected node or edge.

use crate::editor::Editor;
use crate::ground::Ground;
use crate::layers::LayerEdit;
use crate::selection::{self, Selection, Tweak};
use crate::ui::commands::Command;
use crate::ui::{Desk, layers, widgets};
use eframe::egui::Ui;
use lucide_icons::Icon;
use tilecraft::World;
use tilecraft::brush::{Brush, Column, Course, Form, HillStyle, Point, RoomStyle, Style};
use tilecraft::morsels::{NAME, ObjectId};

/// A height that is fixed, or follows the ground. Returns it if it has changed.
fn height(ui: &mut Ui, world: &World, column: Column, height: Option<i32>) -> Option<Option<i32>> {
    let row = widgets::row(ui, "Height", |ui| {
        ui.horizontal(|ui| {
            let mut is_fixed = height.is_some();
            if ui.checkbox(&mut is_fixed, "Fixed").on_hover_text("Otherwise it lies on the ground").changed()
            {
                return Some(
                    is_fixed
                        .then(|| Ground::new(world, None).top(column).map_or(0, |top| top.saturating_add(1))),
                );
            }
            widgets::number(ui, "Fixed height", height?).map(Some)
        })
    });
    row.inner
}

fn storeys(ui: &mut Ui, world: &World, area: &Brush) -> Option<LayerEdit> {
    let styled = match world.tileset().styles().get(area.style())? {
        Style::Room(style) => style.storeys,
        Style::Corners(style) => style.storeys,
        _ => return None,
    };
    let own = area.storeys().unwrap_or(styled);
    let typed = widgets::row(ui, "Storeys", |ui| widgets::number(ui, "Storeys", own))?;
    Some(typed.clamp(1, RoomStyle::MOST_STOREYS)).filter(|count| *count != own).map(LayerEdit::Storeys)
}

fn rise(ui: &mut Ui, world: &World, area: &Brush) -> Option<LayerEdit> {
    let Style::Hill(style) = world.tileset().styles().get(area.style())? else { return None };
    let own = area.rise().unwrap_or(style.rise);
    let typed = widgets::row(ui, "Rise", |ui| widgets::number(ui, "Rise", own))?;
    Some(typed.clamp(-HillStyle::MOST_RISE, HillStyle::MOST_RISE))
        .filter(|cells| *cells != own)
        .map(LayerEdit::Rise)
}

fn mask(ui: &mut Ui, world: &World, brush: &Brush) -> Option<LayerEdit> {
    let own = brush
        .mask()
        .and_then(|(id, inverted)| Some((selection::brush(world, id)?.name().to_owned(), inverted)));
    let areas = || {
        let areas = world
            .brushes()
            .brushes()
            .into_iter()
            .filter(|own| own.form() == Form::Area && own.id() != brush.id());
        let masks =
            areas.flat_map(|area| [false, true].map(|inverted| Some((area.name().to_owned(), inverted))));
        [None].into_iter().chain(masks).map(|mask| (mask.clone(), mask_name(mask)))
    };
    widgets::row(ui, "Mask", |ui| widgets::choice(ui, "Mask", &mask_name(own), areas)).map(LayerEdit::Mask)
}

fn mask_name(mask: Option<(String, bool)>) -> String {
    mask.map_or("none".into(), |(area, inverted)| {
        format!("{} {area}", if inverted { "outside" } else { "inside" })
    })
}

fn properties(ui: &mut Ui, world: &World, brush: &Brush) -> Option<LayerEdit> {
    let (rules, mut edits) = (world.brushes().rules(), Vec::new());
    widgets::form(ui, "layer", |ui| {
        let name = widgets::row(ui, "Name", |ui| widgets::text(ui, "Name of the layer", brush.name()));
        edits.extend(name.map(|name| LayerEdit::Rename(name.trim().into())));
        if matches!(brush.form(), Form::Network | Form::Area) {
            let styles = || {
                let styles: Vec<_> = if brush.shape().is_some() {
                    rules.area_styles().collect()
                } else {
                    rules.network_styles().collect()
                };
                styles.into_iter().map(|style| (LayerEdit::Style(style.into()), style.to_owned()))
            };
            edits.extend(widgets::row(ui, "Style", |ui| widgets::choice(ui, "Style", brush.style(), styles)));
            let seed = widgets::row(ui, "Seed", |ui| {
                ui.horizontal(|ui| {
                    let typed = widgets::number(ui, "Seed", brush.seed());
                    typed.or(widgets::icon_button(ui, Icon::Dices, "Next seed")
                        .then(|| brush.seed().wrapping_add(1)))
                })
            });
            edits.extend(seed.inner.map(LayerEdit::Seed));
        }
        edits.extend(mask(ui, world, brush));
        if let Some(shape) = brush.shape() {
            edits.extend(
                height(ui, world, selection::middle(shape.bounds()), brush.height()).map(LayerEdit::Height),
            );
            edits.extend(storeys(ui, world, brush));
            edits.extend(rise(ui, world, brush));
        }
    });
    edits.pop()
}

fn node(ui: &mut Ui, editor: &mut Editor, id: ObjectId) {
    let Some(at) = editor.handles().nodes().find(|(node, _)| node.id == id).map(|(node, _)| node.at) else {
        return;
    };
    let mut to = at;
    widgets::form(ui, "node", |ui| {
        widgets::row(ui, "Column", |ui| {
            ui.horizontal(|ui| {
                to.column.x = widgets::number(ui, "Node x", at.column.x).unwrap_or(at.column.x);
                to.column.z = widgets::number(ui, "Node z", at.column.z).unwrap_or(at.column.z);
            })
        });
        to = Point {
            height: height(ui, editor.document.world(), at.column, at.height).unwrap_or(at.height),
            ..to
        };
    });
    if to != at {
        editor.attempt(|document| document.edit_brushes("Move node", |edit| edit.move_node(id, to)));
    }
}

/// The styles that an edge may have, each with its label.
fn edge_styles(world: &World, edge: ObjectId) -> Vec<(Option<String>, String)> {
    let brushes = world.brushes();
    let network =
        brushes.edge(edge).and_then(|edge| brushes.brush(brushes.objects().object(edge.brush())?.get(NAME)));
    let styles = network.into_iter().flat_map(|network| brushes.rules().edge_styles(network.style()));
    [(None, "As styled".to_owned())]
        .into_iter()
        .chain(styles.map(|name| (Some(name.to_owned()), name.to_owned())))
        .collect()
}

fn edge(ui: &mut Ui, editor: &mut Editor, id: ObjectId) {
    let courses = [
        (None, "As styled"),
        (Some(Course::Stairs), "Steps"),
        (Some(Course::BendX), "X first"),
        (Some(Course::BendZ), "Z first"),
    ];
    widgets::form(ui, "edge", |ui| {
        let all = || courses.map(|(course, name)| (course, name.to_owned()));
        if let Some(course) = widgets::row(ui, "Course", |ui| widgets::choice(ui, "Course", "Change…", all))
        {
            editor.attempt(|document| {
                document.edit_brushes("Change course", |edit| edit.set_course(id, course))
            });
        }
        let styles = edge_styles(editor.document.world(), id);
        if let Some(style) =
            widgets::row(ui, "Pieces", |ui| widgets::choice(ui, "Pieces", "Change…", || styles))
        {
            editor.attempt(|document| {
                document.edit_brushes("Restyle edge", |edit| edit.set_edge_style(id, style.as_deref()))
            });
        }
        if widgets::row(ui, "Sides", |ui| ui.button("Swap left and right").clicked()) {
            editor.attempt(|document| document.edit_brushes("Reverse edge", |edit| edit.reverse_edge(id)));
        }
    });
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, id: ObjectId) {
    let editor = &mut desk.editor;
    let world = editor.document.world();
    let Some(brush) = selection::brush(world, id) else { return };
    super::title(ui, layers::form_icon(brush.form()), brush.name());
    let (edit, placed) = (properties(ui, world, brush), brush.placed());
    let edit = ui.horizontal_wrapped(|ui| layers::actions(ui, brush)).inner.or(edit);
    edit.into_iter().for_each(|edit| editor.edit_layer(id, edit));
    if let Some((area, _)) = placed {
        widgets::section(ui, "Placed prefab");
        widgets::form(ui, "placed", |ui| {
            let at = area.min().to_array();
            if let Some(to) = widgets::row(ui, "At", |ui| widgets::numbers(ui, "At", at)) {
                let by = [0, 1, 2].map(|axis| to[axis].saturating_sub(at[axis]));
                editor.attempt(|document| {
                    let name = selection::brush_name(document.world(), id)?;
                    document.edit_brushes("Move layer", |edit| edit.offset(&name, by))
                });
            }
        });
        ui.horizontal(|ui| super::tweaks(ui, editor, &[Tweak::Turn, Tweak::Flip]));
    }
    match editor.selection {
        Selection::Node { node: id, .. } => {
            widgets::section(ui, "Node");
            node(ui, editor, id);
        }
        Selection::Edge { edge: id, tile, .. } => {
            widgets::section(ui, "Edge");
            edge(ui, editor, id);
            if let Some((cell, slot)) = tile
                && widgets::labelled_button(ui, Icon::Search, "Why is this tile here?").clicked()
            {
                editor.selection = Selection::of_cell(&mut editor.document, cell, slot);
            }
        }
        _ => return,
    }
    Command::Delete.button(ui, desk, Icon::Trash2);
}
