//! The commands for views, selections, layers and prefabs, and the cards over the view that show their state.

use super::commands::Command;
use super::{Desk, theme, widgets};
use crate::editor::Editor;
use crate::views::Side;
use crate::workshop::Workshop;
use crate::{padlocks, selection};
use eframe::egui::{Align2, Area, Button, Id, Label, Order, Rect, Ui};
use lucide_icons::Icon;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrange {
    View(Side),
    FreeView,
    Opposite,
    Orthographic,
    SelectAll,
    Duplicate,
    Solo,
    Lock,
    Pins,
    EditPrefab,
}

impl Arrange {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::View(side) => {
                ["Top view", "Front view", "Right view", "Back view", "Left view"][side as usize]
            }
            Self::FreeView => "Perspective view",
            Self::Opposite => "Look from behind",
            Self::Orthographic => "Orthographic",
            Self::SelectAll => "Select all in view",
            Self::Duplicate => "Duplicate the selection",
            Self::Solo => "Solo the active layer",
            Self::Lock => "Lock the active layer",
            Self::Pins => "Show pins",
            Self::EditPrefab => "Edit the prefab in place",
        }
    }

    pub(super) fn is_on(self, editor: &Editor) -> Option<bool> {
        match self {
            Self::Orthographic => Some(editor.rig.camera.orthographic.is_some()),
            Self::Solo => Some(editor.soloed().is_some()),
            Self::Lock => Some(padlocks::is_locked(editor.document.world(), editor.arrangement.active)),
            Self::Pins => Some(editor.arrangement.shows_pins),
            Self::EditPrefab => Some(Workshop::of(editor.document.world()).is_some()),
            _ => None,
        }
    }

    pub(super) fn run(self, editor: &mut Editor) {
        if editor.is_pressed() {
            return editor.notices.note("Let go of the mouse button first.");
        }
        let mut result = Ok(());
        match self {
            Self::View(side) => editor.look_from(side),
            Self::FreeView => editor.look_freely(),
            Self::Opposite => editor.look_from_behind(),
            Self::Orthographic => editor.toggle_perspective(),
            Self::SelectAll => result = editor.select_all_in_view(),
            Self::Duplicate => result = editor.duplicate(),
            Self::Solo => editor.toggle_solo(),
            Self::Lock => editor.toggle_padlock(editor.arrangement.active),
            Self::Pins => editor.arrangement.shows_pins ^= true,
            Self::EditPrefab => result = editor.toggle_prefab(),
        }
        editor.notices.check(result);
    }
}

fn views(ui: &mut Ui, desk: &mut Desk) {
    let side = desk.editor.side();
    let [front, right] = [(Side::Front, Side::Back), (Side::Right, Side::Left)]
        .map(|(usual, other)| if side == Some(other) { other } else { usual });
    ui.spacing_mut().item_spacing.x = 1.0;
    for own in [None, Some(Side::Top), Some(front), Some(right)] {
        let command = Command::Arrange(own.map_or(Arrange::FreeView, Arrange::View));
        let text = own.map_or("3D", |_| command.name().trim_end_matches(" view"));
        let button = ui.add(Button::selectable(own == side, text)).accessible_name(command.name());
        if button.on_hover_text(format!("{}   {}", command.name(), command.keys(ui.ctx()))).clicked() {
            // A second click on a side shows the other one, as on Blender's gizmo.
            let is_again = own == side && own.is_some();
            if is_again { Command::Arrange(Arrange::Opposite) } else { command }.run(ui.ctx(), desk);
        }
    }
}

/// A line that says what mode the editor is in, with the button that ends it.
fn banner(ui: &mut Ui, desk: &mut Desk, (icon, text): (Icon, &str), (button, command): (&str, Arrange)) {
    theme::card().show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(theme::icon(icon).color(theme::ACCENT));
            if widgets::labelled_button(ui, Icon::Check, button).clicked() {
                command.run(&mut desk.editor);
            }
            ui.add(Label::new(text).wrap());
        })
    });
}

pub(super) fn show_cards(ui: &Ui, desk: &mut Desk, view: Rect) {
    let area = Area::new(Id::unique("views")).order(Order::Middle).pivot(Align2::LEFT_TOP).fade_in(false);
    area.fixed_pos(view.shrink(8.0).left_top()).show(ui.ctx(), |ui| {
        theme::card().inner_margin(2).show(ui, |ui| ui.horizontal(|ui| views(ui, desk)));
    });
    let world = desk.editor.document.world();
    let open = Workshop::of(world)
        .map(|own| format!("What you change in the blue box changes every “{}”.", own.name));
    let solo =
        desk.editor.soloed().map(|[active, _]| match active.and_then(|id| selection::brush(world, id)) {
            Some(layer) => format!("Only “{}” and the base are shown.", layer.name()),
            None => "Only the base is shown.".into(),
        });
    if open.is_some() || solo.is_some() {
        let area = Area::new(Id::unique("modes")).order(Order::Middle).fade_in(false);
        area.fixed_pos(view.left_top() + [8.0, 42.0].into()).show(ui.ctx(), |ui| {
            ui.set_max_width(view.width() - 36.0);
            open.iter()
                .for_each(|text| banner(ui, desk, (Icon::PackageOpen, text), ("Done", Arrange::EditPrefab)));
            solo.iter().for_each(|text| banner(ui, desk, (Icon::Focus, text), ("End solo", Arrange::Solo)));
        });
    }
}
