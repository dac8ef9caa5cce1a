//! The menu bar.

use super::arrange::Arrange;
use super::commands::Command;
use super::{Desk, theme, widgets};
use crate::host;
use crate::selection::Tweak;
use crate::session::{Export, Purpose, Sample, Step};
use crate::views::Side;
use eframe::egui::{Align, Align2, Button, FontId, Layout, MenuBar, RichText, Slider, Ui};
use lucide_icons::Icon;

fn groups(ui: &mut Ui, desk: &mut Desk, groups: &[&[Command]]) {
    ui.set_min_width(230.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|command| command.menu_item(ui, desk));
    }
}

fn file(ui: &mut Ui, desk: &mut Desk) {
    groups(ui, desk, &[&[Command::New, Command::Open, Command::OpenUrl, Command::Join]]);
    for (purpose, name) in
        [(Purpose::Folder, "Open a kit's folder…"), (Purpose::Kit, "Open a kit's zip or models…")]
    {
        if ui.button(name).clicked() {
            desk.session.request(Step::Choose(purpose));
        }
    }
    if !host::HAS_FILES && ui.button("Open the last download").clicked() {
        desk.session.request(Step::LastDownload);
    }
    if ui.button("Recover unsaved work…").clicked() {
        desk.session.request(Step::FindAutosaves);
    }
    let samples = ui.menu_button("Open a sample", |ui| {
        for (sample, name) in [(Sample::Valley, "Valley"), (Sample::Dungeon, "Dungeon")] {
            if ui.button(name).clicked() {
                desk.session.request(Step::Sample(sample));
            }
        }
    });
    samples.response.accessible_name("Open a sample");
    groups(ui, desk, &[&[], &[Command::Save, Command::SaveAs], &[Command::Import]]);
    let exports = ui.menu_button("Export", |ui| {
        for export in Export::ALL {
            let button = Button::new(export.title()).shortcut_text(format!(".{}", export.extension()));
            if ui.add(button).accessible_name(export.title()).clicked() {
                desk.session.request(Step::Choose(Purpose::Export(export)));
            }
        }
    });
    exports.response.accessible_name("Export");
    if host::HAS_FILES {
        groups(ui, desk, &[&[], &[Command::Quit]]);
    }
}

fn view(ui: &mut Ui, desk: &mut Desk) {
    let sides = Side::ALL.map(Arrange::View).into_iter().chain([Arrange::Opposite, Arrange::FreeView]);
    let sides = Vec::from_iter(sides.map(Command::Arrange));
    ui.menu_button("Viewpoint", |ui| groups(ui, desk, &[&sides])).response.accessible_name("Viewpoint");
    let shown =
        [Command::Arrange(Arrange::Solo), Command::Arrange(Arrange::Pins), Command::Shadows, Command::Stats];
    let level = [Command::LevelUp, Command::LevelDown, Command::CutAway];
    groups(
        ui,
        desk,
        &[&[Command::Arrange(Arrange::Orthographic), Command::Frame, Command::Fly], &level, &shown, &[]],
    );
    let mark = theme::icon(if desk.session.shows_kit { Icon::SquareCheck } else { Icon::Square });
    desk.session.shows_kit ^= ui.button((mark, "Kit panel")).accessible_name("Kit panel").clicked();
    ui.add(Slider::new(&mut desk.editor.sight, 64.0..=1024.0).step_by(32.0).integer().text("Sight"));
    let editor = &mut desk.editor;
    ui.add(Slider::new(&mut editor.horizon, 0.0..=8192.0).step_by(512.0).integer().text("Horizon"));
    ui.set_max_width(ui.min_rect().width());
    widgets::hint(
        ui,
        match editor.world().store().can_survey() {
            false => "A live world shows nothing beyond sight.",
            true if editor.level.cuts => "Nothing beyond sight shows while the level cuts.",
            true if editor.horizon <= editor.sight => "Set the horizon beyond sight to see far land.",
            true => "In cells. Beyond sight, land is a sketch.",
        },
    );
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk) {
    let middle = ui.max_rect().center().x;
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.menu_button("File", |ui| file(ui, desk));
        ui.menu_button("Edit", |ui| {
            let tweaks = [Tweak::Turn, Tweak::Flip, Tweak::NextLook].map(Command::Tweak);
            let copying = [
                Command::Cut,
                Command::Copy,
                Command::Paste,
                Command::Arrange(Arrange::Duplicate),
                Command::Delete,
                Command::Arrange(Arrange::SelectAll),
            ];
            groups(
                ui,
                desk,
                &[
                    &[Command::Undo, Command::Redo],
                    &copying,
                    &tweaks,
                    &[
                        Command::Arrange(Arrange::Lock),
                        Command::MakePrefab,
                        Command::Arrange(Arrange::EditPrefab),
                        Command::Verbs,
                    ],
                ],
            );
        });
        ui.menu_button("View", |ui| view(ui, desk));
        ui.menu_button("Help", |ui| groups(ui, desk, &[&[Command::Help]]));
        ui.separator();
        Command::Undo.icon_button(ui, desk, Icon::Undo2, widgets::ROW_HEIGHT);
        Command::Redo.icon_button(ui, desk, Icon::Redo2, widgets::ROW_HEIGHT);

        let document = &desk.editor.document;
        let title = format!("{}{}", document.name, if desk.editor.is_unsaved() { "  •" } else { "" });
        let at = [middle, ui.min_rect().center().y].into();
        ui.painter().text(at, Align2::CENTER_CENTER, title, FontId::proportional(13.5), theme::FAINT);

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (icon, name) =
                if desk.editor.play.is_some() { (Icon::Square, "Stop") } else { (Icon::Play, "Play") };
            let text = (theme::icon(icon).color(theme::BAR), RichText::new(name).color(theme::BAR));
            ui.spacing_mut().button_padding.x = 12.0;
            let play = ui.add(Button::new(text).fill(theme::ACCENT)).accessible_name(name);
            if play.on_hover_text(format!("Walk the level   {}", Command::Play.keys(ui.ctx()))).clicked() {
                Command::Play.run(ui.ctx(), desk);
            }
            if desk.editor.play.is_some() {
                let ways = [(true, "Freely"), (false, "Cell by cell")];
                widgets::segments(ui, &mut desk.editor.kit.walks_freely, &ways);
                ui.weak(super::keys::fill(ui.ctx(), "Walk ({Walk freely})"));
            }
        });
    });
}
