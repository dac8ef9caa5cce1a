//! Several things that are selected together.

use crate::selection::Tweak;
use crate::several::Thing;
use crate::ui::arrange::Arrange;
use crate::ui::commands::Command;
use crate::ui::{Desk, widgets};
use eframe::egui::Ui;
use lucide_icons::Icon;

pub(super) fn show(ui: &mut Ui, desk: &mut Desk) {
    let editor = &mut desk.editor;
    let several = &editor.document.several;
    super::title(ui, Icon::Group, &format!("{} things", widgets::count(several.len())));
    let mut counts = [("Layers", 0), ("Nodes", 0), ("Objects", 0)];
    for thing in several.iter() {
        counts
            [usize::from(matches!(thing, Thing::Node { .. })) + 2 * usize::from(thing.brush().is_none())]
        .1 += 1;
    }
    let mut by = [0; 3];
    widgets::form(ui, "several", |ui| {
        counts.iter().filter(|own| own.1 > 0).for_each(|own| widgets::fact(ui, own.0, widgets::count(own.1)));
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            widgets::row(ui, &format!("Move in {name}"), |ui| {
                ui.horizontal(|ui| {
                    let less = widgets::icon_button(ui, Icon::Minus, &format!("One cell towards -{name}"));
                    let more = widgets::icon_button(ui, Icon::Plus, &format!("One cell towards +{name}"));
                    by[axis] = i32::from(more) - i32::from(less);
                })
            });
        }
    });
    if by != [0; 3] {
        let steps = editor.document.undo_labels().len();
        let moved = editor.attempt(|document| document.several.clone().shift(document, by));
        if moved.is_some() && by[1] != 0 && editor.document.undo_labels().len() == steps {
            editor.notices.note("What lies on the ground stays on it. Give it a fixed height first.");
        }
    }
    ui.horizontal_wrapped(|ui| {
        Command::Copy.button(ui, desk, Icon::Copy);
        Command::Cut.button(ui, desk, Icon::Scissors);
        Command::Delete.button(ui, desk, Icon::Trash2);
        super::tweaks(ui, &mut desk.editor, &[Tweak::Turn, Tweak::Flip]);
        Command::Arrange(Arrange::Duplicate).button(ui, desk, Icon::CopyPlus);
    });
    widgets::hint(ui, "With Move, drag one of them to move them all. Shift+click adds one or takes it out.");
}
