//! The list of layers. The one that applies last is on top.

use super::theme;
use super::widgets::{self, ROW_HEIGHT};
use crate::editor::Editor;
use crate::layers::LayerEdit;
use crate::objects::fresh_name;
use crate::selection::Selection;
use crate::tools::ToolKind;
use eframe::egui::{Align, Button, Layout, RichText, ScrollArea, Sense, Stroke, Ui, vec2};
use lucide_icons::Icon;
use tilecraft::World;
use tilecraft::brush::{Brush, Form};
use tilecraft::morsels::ObjectId;

/// A layer that is being dragged, and its place in the order of applying.
struct Dragged(ObjectId, usize);

enum Asked {
    Select(ObjectId),
    Frame(ObjectId),
    Edit(ObjectId, LayerEdit),
}

pub(super) fn form_icon(form: Form) -> Icon {
    match form {
        Form::Network => Icon::Spline,
        Form::Area => Icon::LandPlot,
        Form::Placement => Icon::Package,
        _ => Icon::Brush,
    }
}

/// What a layer's menu and its inspector both offer.
pub(super) fn actions(ui: &mut Ui, brush: &Brush) -> Option<LayerEdit> {
    let is_placed = brush.form() == Form::Placement;
    let actions = [
        (true, LayerEdit::Duplicate, Icon::Copy, "Duplicate", "Make a second layer like it"),
        (is_placed, LayerEdit::Revert, Icon::Undo2, "Revert", "Drop what differs from the prefab"),
        (is_placed, LayerEdit::Unpack, Icon::PackageOpen, "Unpack", "End its link to the prefab"),
        (true, LayerEdit::Bake, Icon::Flame, "Bake", "Turn what it paints into plain tiles of the base"),
        (true, LayerEdit::Delete, Icon::Trash2, "Remove", "Delete the layer"),
    ];
    let clicked = actions.into_iter().filter(|(is_offered, _, icon, name, tip)| {
        *is_offered && widgets::labelled_button(ui, *icon, name).on_hover_text(*tip).clicked()
    });
    clicked.fold(None, |_, action| Some(action.1))
}

fn detail(world: &World, brush: &Brush) -> String {
    let mask = brush.mask().and_then(|(id, _)| crate::selection::brush(world, id));
    let style = Some(brush.style()).filter(|style| !brush.name().starts_with(style)).unwrap_or_default();
    mask.map_or(style.into(), |_| format!("{style} (masked)"))
}

fn row(ui: &mut Ui, world: &World, brushes: &[&Brush], index: usize, is_chosen: bool) -> Option<Asked> {
    let (brush, mut asked) = (brushes[index], None);
    let (id, is_on) = (brush.id(), brush.is_enabled());
    let eye = widgets::icon_toggle(
        ui,
        if is_on { Icon::Eye } else { Icon::EyeOff },
        &format!("Show {}", brush.name()),
        false,
        ROW_HEIGHT,
    );
    if eye.clicked() {
        asked = Some(Asked::Edit(id, LayerEdit::Switch(!is_on)));
    }
    let name = if is_on { RichText::new(brush.name()) } else { RichText::new(brush.name()).weak() };
    let line = Button::selectable(is_chosen, (theme::icon(form_icon(brush.form())).weak(), name));
    let line = line.right_text(RichText::new(detail(world, brush)).weak().small()).truncate();
    let line = line.min_size(vec2(ui.available_width(), ROW_HEIGHT)).sense(Sense::click_and_drag());
    let line = ui.add(line).accessible_name(format!("Layer {}", brush.name()));
    if line.double_clicked() {
        asked = Some(Asked::Frame(id));
    } else if line.clicked() || line.drag_started() || line.secondary_clicked() {
        asked = Some(Asked::Select(id));
    }
    line.dnd_set_drag_payload(Dragged(id, index));
    if let Some((dragged, pointer)) = line.dnd_hover_payload::<Dragged>().zip(ui.ctx().pointer_interact_pos())
    {
        let is_above = pointer.y < line.rect.center().y;
        let y = if is_above { line.rect.top() } else { line.rect.bottom() };
        ui.painter().hline(line.rect.x_range(), y, Stroke::new(2.0, theme::ACCENT));
        if line.dnd_release_payload::<Dragged>().is_some() {
            let place = index + usize::from(is_above);
            asked = Some(Asked::Edit(dragged.0, LayerEdit::Reorder(place - usize::from(dragged.1 < place))));
        }
    }
    line.context_menu(|ui| {
        let moves = [
            ("Move up", Some(index + 1).filter(|to| *to < brushes.len())),
            ("Move down", index.checked_sub(1)),
        ];
        for (name, to) in moves {
            if ui.add_enabled(to.is_some(), Button::new(name)).clicked() {
                asked = to.map(|to| Asked::Edit(id, LayerEdit::Reorder(to)));
            }
        }
        ui.separator();
        asked = actions(ui, brush).map(|edit| Asked::Edit(id, edit)).or(asked.take());
    });
    asked
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal(|ui| {
        ui.strong("Layers");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if widgets::icon_button(ui, Icon::Plus, "Draw on a new layer") {
                (editor.kit.layer, editor.kit.map) =
                    (Some(fresh_name(editor.document.world(), "details")), None);
                editor.set_tool(ToolKind::Draw);
            }
        });
    });
    let world = editor.document.world();
    let (brushes, mut asked, mut wants_base) = (world.brushes().brushes(), None, false);
    ui.spacing_mut().item_spacing = vec2(2.0, 1.0);
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, brushes.len() + 1, |ui, rows| {
        for index in rows.map(|row| brushes.len().checked_sub(row + 1)) {
            ui.horizontal(|ui| match index {
                Some(index) => {
                    let is_chosen = editor.selection.brush() == Some(brushes[index].id());
                    let own =
                        ui.push_id(brushes[index].id(), |ui| row(ui, world, &brushes, index, is_chosen));
                    asked = own.inner.or(asked.take());
                }
                None => {
                    ui.add_space(ROW_HEIGHT + 2.0);
                    let base = Button::selectable(false, (theme::icon(Icon::Mountain).weak(), "Base"))
                        .right_text("");
                    let base = ui
                        .add(base.min_size(vec2(ui.available_width(), ROW_HEIGHT)))
                        .accessible_name("Base layer");
                    wants_base =
                        base.on_hover_text("The ground, and the tiles that are in no layer").clicked();
                }
            });
        }
    });
    match asked {
        Some(Asked::Edit(id, edit)) => editor.edit_layer(id, edit),
        Some(Asked::Select(id) | Asked::Frame(id)) => {
            let strokes = crate::selection::brush(world, id).filter(|brush| brush.form() == Form::Strokes);
            (editor.kit.layer, editor.selection) =
                (strokes.map(|brush| brush.name().to_owned()), Selection::Brush(id));
            if matches!(asked, Some(Asked::Frame(_))) {
                editor.frame_selection();
            }
        }
        None if wants_base => (editor.kit.layer, editor.selection) = (None, Selection::Nothing),
        None => {}
    }
}
