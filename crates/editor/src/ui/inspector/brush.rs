//! A layer, and its selected node, edge or corner.

use crate::editor::Editor;
use crate::gauges::{Gauge, find_node};
use crate::handles::{Border, outline};
use crate::layers::LayerEdit;
use crate::outlines::{reshaped, shape_of};
use crate::selection::{self, Selection, Tweak};
use crate::space::between;
use crate::spurs;
use crate::ui::commands::Command;
use crate::ui::{Desk, layers, widgets};
use eframe::egui::Ui;
use lucide_icons::Icon;
use tilecraft::World;
use tilecraft::brush::{Brush, Column, Course, Form, Node, Point, Style};
use tilecraft::morsels::{NAME, ObjectId, Value};

/// The row of a height, or of a number of storeys.
fn gauge(ui: &mut Ui, editor: &mut Editor, gauge: Gauge) {
    let controls = |ui: &mut Ui| {
        let mut is_set = gauge.is_set;
        let may_follow = !gauge.is_count();
        if may_follow
            && ui.checkbox(&mut is_set, "Fixed").on_hover_text("Otherwise it lies on the ground").changed()
        {
            return Some(is_set.then_some(gauge.value));
        }
        let name = if may_follow { "Fixed height" } else { gauge.name() };
        let typed = (is_set || !may_follow).then(|| widgets::number(ui, name, gauge.value)).flatten();
        let is_reset = is_set && !may_follow && widgets::icon_button(ui, Icon::Undo2, "As styled");
        let typed = typed.map(|typed| typed.clamp(*gauge.range().start(), *gauge.range().end()));
        typed.filter(|typed| *typed != gauge.value).map(Some).or(is_reset.then_some(None))
    };
    if let Some(value) = widgets::row(ui, gauge.name(), |ui| ui.horizontal(controls).inner) {
        editor.attempt(|document| gauge.set(document, value));
    }
}

fn gauges(ui: &mut Ui, editor: &mut Editor, selection: Selection) {
    for own in Gauge::all(editor.document.world(), selection) {
        gauge(ui, editor, own);
    }
}

/// Its place in the order of painting.
fn rank(ui: &mut Ui, editor: &mut Editor, id: ObjectId) {
    let world = editor.document.world();
    let Some((name, rank)) = selection::brush(world, id).map(|own| (own.name().to_owned(), own.rank()))
    else {
        return;
    };
    let is_set = world.objects().object(id).is_some_and(|own| own.data().value("rank").is_some());
    let controls = |ui: &mut Ui| {
        let typed = widgets::number(ui, "Rank", rank).map(Some);
        typed.or((is_set && widgets::icon_button(ui, Icon::Undo2, "The usual rank")).then_some(None))
    };
    if let Some(rank) = widgets::row(ui, "Rank", |ui| ui.horizontal(controls).inner) {
        editor.attempt(|document| document.edit_brushes("Reorder layers", |edit| edit.set_rank(&name, rank)));
    }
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
                typed
                    .or(widgets::icon_button(ui, Icon::Dices, "Next seed")
                        .then(|| brush.seed().wrapping_add(1)))
            })
        });
        edits.extend(seed.inner.map(LayerEdit::Seed));
    }
    edits.extend(mask(ui, world, brush));
    edits.pop()
}

/// Two numbers for a column. Returns it if it has changed.
fn column(ui: &mut Ui, name: &str, at: Column) -> Option<Column> {
    let typed = widgets::row(ui, "Column", |ui| {
        let part =
            |ui: &mut Ui, axis, own| widgets::number(ui, &format!("{name} {axis}"), own).unwrap_or(own);
        ui.horizontal(|ui| Column::new(part(ui, "x", at.x), part(ui, "z", at.z))).inner
    });
    Some(typed).filter(|typed| *typed != at)
}

fn node(ui: &mut Ui, editor: &mut Editor, id: ObjectId) {
    let Some(Node { at, .. }) = find_node(editor.document.world(), id) else { return };
    widgets::form(ui, "node", |ui| {
        if let Some(column) = column(ui, "Node", at.column) {
            let to = Point { column, ..at };
            editor.attempt(|document| {
                document.in_one_step(|document| {
                    document.edit_brushes("Move node", |edit| edit.move_node(id, to))?;
                    spurs::steer(document, &[id])
                })
            });
        }
        gauges(ui, editor, editor.selection);
    });
}

fn corner(ui: &mut Ui, editor: &mut Editor, area: ObjectId, index: usize) {
    let Ok(shape) = shape_of(editor.document.world(), area).cloned() else { return };
    let Some(&at) = outline(&shape).get(index) else { return };
    widgets::form(ui, "corner", |ui| {
        if let Some(to) = column(ui, "Corner", at) {
            let shape = reshaped(&shape, Border::Corner(index), at, between(at, to));
            editor.attempt(|document| {
                let name = selection::brush_name(document.world(), area)?;
                document.edit_brushes("Reshape area", |edit| edit.reshape(&name, &shape))
            });
        }
    });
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
    let world = editor.document.world();
    let Some(edge) = world.brushes().edge(id) else { return };
    let stored = |property| match world.objects().object(id)?.value(property)? {
        Value::String(text) if !text.is_empty() => Some(text.to_string()),
        _ => None,
    };
    let (course, style) = (stored("course").and_then(|text| text.parse().ok()), stored("style"));
    let course = courses.iter().find(|own| own.0 == course).map_or("", |own| own.1);
    // A curve has no course, and nor has an edge that runs along an axis.
    let [from, to] = edge.ends().map(|end| end.at.column);
    let is_curve = matches!(selection::style_of(world, edge.brush()), Some(Style::Curve(_)));
    let (has_course, styles) = (!is_curve && from.x != to.x && from.z != to.z, edge_styles(world, id));
    widgets::form(ui, "edge", |ui| {
        let all = || courses.map(|(course, name)| (course, name.to_owned()));
        if has_course
            && let Some(course) = widgets::row(ui, "Course", |ui| widgets::choice(ui, "Course", course, all))
        {
            editor.attempt(|document| {
                document.edit_brushes("Change course", |edit| edit.set_course(id, course))
            });
        }
        let shown = style.as_deref().unwrap_or("As styled");
        if styles.len() > 1
            && let Some(style) =
                widgets::row(ui, "Pieces", |ui| widgets::choice(ui, "Pieces", shown, || styles))
        {
            editor.attempt(|document| {
                document.edit_brushes("Restyle edge", |edit| edit.set_edge_style(id, style.as_deref()))
            });
        }
        gauges(ui, editor, editor.selection);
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
    let (mut edit, placed, is_area) = (None, brush.placed(), brush.shape().is_some());
    widgets::form(ui, "layer", |ui| {
        let world = editor.document.world();
        edit = selection::brush(world, id).and_then(|brush| properties(ui, world, brush));
        rank(ui, editor, id);
        if is_area {
            gauges(ui, editor, Selection::Brush(id));
        }
    });
    let Some(brush) = selection::brush(editor.document.world(), id) else { return };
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
        Selection::Corner { index, .. } => {
            widgets::section(ui, "Corner");
            corner(ui, editor, id, index);
        }
        _ => return,
    }
    Command::Delete.button(ui, desk, Icon::Trash2);
}
