//! The list of layers. The one that applies last is on top.

use super::arrange::Arrange;
use super::commands::Command;
use super::widgets::{self, ROW_HEIGHT};
use super::{Desk, theme};
use crate::editor::Editor;
use crate::layers::LayerEdit;
use crate::objects::fresh_name;
use crate::selection::Selection;
use crate::several::Thing;
use crate::tools::ToolKind;
use crate::{padlocks, solo};
use eframe::egui::{AtomExt, Button, Rect, RichText, ScrollArea, Sense, Stroke, Ui, vec2};
use lucide_icons::Icon;
use tilecraft::World;
use tilecraft::brush::{Brush, Form};
use tilecraft::morsels::ObjectId;

/// A layer that is being dragged, and its place in the order of applying.
struct Dragged(ObjectId, usize);

enum Asked {
    /// `None` is the base.
    Activate(Option<ObjectId>),
    Lock(Option<ObjectId>),
    Toggle(ObjectId),
    Frame(ObjectId),
    Edit(ObjectId, LayerEdit),
}

fn padlock(ui: &mut Ui, world: &World, layer: Option<ObjectId>, name: &str) -> Option<Asked> {
    let is_locked = padlocks::is_locked(world, layer);
    let padlock = ui.scope(|ui| {
        ui.set_opacity(if is_locked { 1.0 } else { 0.45 });
        let icon = if is_locked { Icon::Lock } else { Icon::LockOpen };
        widgets::icon_toggle(ui, icon, &format!("Lock {name}"), is_locked, ROW_HEIGHT)
    });
    let tip =
        if is_locked { "Locked. Click to let tools change it again." } else { "Lock it against every tool" };
    padlock.inner.on_hover_text(tip).clicked().then_some(Asked::Lock(layer))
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
        (
            is_placed,
            LayerEdit::EditPrefab,
            Icon::Pencil,
            "Edit prefab",
            "Change it here, and every placed one follows",
        ),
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

fn row(ui: &mut Ui, editor: &Editor, brushes: &[&Brush], index: usize) -> Option<Asked> {
    let (world, brush, mut asked) = (editor.document.world(), brushes[index], None);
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
    asked = padlock(ui, world, Some(id), brush.name()).or(asked);
    let is_chosen = match editor.selection {
        Selection::Several => editor.document.several.holds(Thing::Brush(id)),
        _ => editor.arrangement.active == Some(id),
    };
    let is_hidden = editor.soloed().is_some_and(|kept| solo::hides(world, kept, id));
    let name =
        if is_on && !is_hidden { RichText::new(brush.name()) } else { RichText::new(brush.name()).weak() };
    let line =
        Button::selectable(is_chosen, (theme::icon(form_icon(brush.form())).weak(), name.atom_shrink(true)));
    let line = line.right_text(RichText::new(detail(world, brush)).weak().small()).truncate();
    let line = line.min_size(vec2(ui.available_width(), ROW_HEIGHT)).sense(Sense::click_and_drag());
    let line = ui.add(line).accessible_name(format!("Layer {}", brush.name()));
    if line.double_clicked() {
        asked = Some(Asked::Frame(id));
    } else if line.clicked() && ui.input(|input| input.modifiers.command || input.modifiers.shift) {
        asked = Some(Asked::Toggle(id));
    } else if line.clicked() || line.drag_started() || line.secondary_clicked() {
        asked = Some(Asked::Activate(Some(id)));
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

fn base(ui: &mut Ui, editor: &Editor) -> Option<Asked> {
    ui.add_space(ROW_HEIGHT + 2.0);
    let asked = padlock(ui, editor.document.world(), None, "the base");
    let is_chosen = editor.arrangement.active.is_none() && editor.selection != Selection::Several;
    let base = Button::selectable(is_chosen, (theme::icon(Icon::Mountain).weak(), "Base")).right_text("");
    let base = ui.add(base.min_size(vec2(ui.available_width(), ROW_HEIGHT))).accessible_name("Base layer");
    let base = base.on_hover_text("The ground, and the tiles that are in no layer");
    asked.or(base.clicked().then_some(Asked::Activate(None)))
}

/// The buttons beside the list's title.
pub(super) fn buttons(ui: &mut Ui, desk: &mut Desk) {
    if widgets::icon_button(ui, Icon::Plus, "Draw on a new layer") {
        let editor = &mut desk.editor;
        (editor.kit.layer, editor.kit.map) = (Some(fresh_name(editor.document.world(), "details")), None);
        editor.set_tool(ToolKind::Draw);
    }
    Command::Arrange(Arrange::Solo).icon_button(ui, desk, Icon::Focus, ROW_HEIGHT);
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) {
    let (world, mut asked) = (editor.document.world(), None);
    let mut brushes = world.brushes().brushes();
    // The brushes inside a placed prefab are edited in the prefab.
    brushes.retain(|brush| world.objects().contains(brush.id()));
    ui.spacing_mut().item_spacing = vec2(2.0, 1.0);
    // A layer that is chosen in the view is brought into the list's sight.
    let (active, id) = (editor.arrangement.active, ui.make_persistent_id("active layer"));
    let was =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<Option<ObjectId>>(id), active));
    let wanted = brushes.iter().rev().position(|own| was != active && Some(own.id()) == active);
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, brushes.len() + 1, |ui, rows| {
        if let Some(row) = wanted {
            let top = ui.cursor().min + vec2(0.0, (row as f32 - rows.start as f32) * (ROW_HEIGHT + 1.0));
            ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)), None);
        }
        for index in rows.map(|row| brushes.len().checked_sub(row + 1)) {
            let own = ui.horizontal(|ui| match index {
                Some(index) => ui.push_id(brushes[index].id(), |ui| row(ui, editor, &brushes, index)).inner,
                None => base(ui, editor),
            });
            asked = own.inner.or(asked.take());
        }
    });
    match asked {
        Some(Asked::Edit(id, edit)) => editor.edit_layer(id, edit),
        Some(Asked::Activate(layer)) => editor.activate(layer),
        Some(Asked::Lock(layer)) => editor.toggle_padlock(layer),
        Some(Asked::Toggle(id)) => editor.toggle_selected(Thing::Brush(id)),
        Some(Asked::Frame(id)) => {
            editor.activate(Some(id));
            editor.frame_selection();
        }
        None => {}
    }
}
