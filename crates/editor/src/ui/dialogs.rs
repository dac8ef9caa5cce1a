//! Questions, and the wait for a job.

use super::widgets::{self, hint, main_button};
use super::{Desk, keys, theme};
use crate::maps::{self, ValueType};
use crate::session::{Dialog, KEPT_DAYS, NewWorld, Purpose, Record, Source, Step};
use crate::tools::{MapInk, ToolKind};
use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align, Context, DragValue, Id, Layout, Modal, ProgressBar, ScrollArea, TextEdit, Ui, vec2,
};
use std::path::PathBuf;
use tilecraft::Url;
use tilecraft::document::Side;
use tilecraft_formats::heightmap::Encoding;

/// A row of buttons from the right, which ends with Cancel.
pub(super) fn buttons(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> bool) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if add(ui) | ui.button("Cancel").clicked() {
                ui.close();
            }
        });
    });
}

/// A line of text. A dialog's first has the keyboard from the start.
fn field(ui: &mut Ui, name: &str, example: &str, text: &mut String) {
    let edit =
        TextEdit::singleline(text).hint_text(example).desired_width(f32::INFINITY).margin(vec2(6.0, 5.0));
    let response = ui.add(edit).accessible_name(name);
    let is_entered = ui.input(|input| input.key_pressed(eframe::egui::Key::Enter));
    if !is_entered && ui.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
        // Typing replaces what was suggested.
        let mut state = TextEdit::load_state(ui.ctx(), response.id).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
        state.store(ui.ctx(), response.id);
    }
}

fn new_world(ui: &mut Ui, desk: &mut Desk, new: &mut NewWorld) {
    ui.heading("New world");
    widgets::form(ui, "new", |ui| {
        let side = DragValue::new(&mut new.ground).range(0..=2048).suffix(" cells wide");
        widgets::row(ui, "Ground", |ui| ui.add(side).accessible_name("Width of the ground"));
        widgets::row(ui, "", |ui| ui.checkbox(&mut new.is_smooth, "Smooth, and not of cubes"));
        if crate::host::HAS_FILES {
            let path = TextEdit::singleline(&mut new.tileset)
                .hint_text("the starter tileset, or the path of a .toml");
            widgets::row(ui, "Tileset", |ui| {
                ui.add(path.desired_width(f32::INFINITY)).accessible_name("Tileset file")
            });
        }
    });
    hint(ui, "The world has no edge: build beyond the ground at any time. For a dungeon, 0 gives none.");
    buttons(ui, |ui| {
        main_button(ui, "Create").then(|| desk.session.request(Step::New(new.clone()))).is_some()
    });
}

fn import(ui: &mut Ui, desk: &mut Desk, source: &Source, encoding: &mut Encoding) {
    ui.heading(format!("Import {}", source.name()));
    if source.name().to_lowercase().ends_with(".png") {
        hint(ui, "The picture is read as a heightmap. What do its pixels mean?");
        let all = [
            (Encoding::Grey, "Grey levels"),
            (Encoding::TerrainRgb, "Terrain-RGB"),
            (Encoding::Terrarium, "Terrarium"),
        ];
        ui.horizontal(|ui| widgets::segments(ui, encoding, &all));
    }
    hint(ui, "In this world it stands in the middle of the view, selected so that you can drag it.");
    buttons(ui, |ui| {
        let (here, is_new_world) =
            (main_button(ui, "Add to this world"), ui.button("As a new world").clicked());
        let step = Step::Import { source: source.clone(), encoding: *encoding, is_new_world };
        (here || is_new_world).then(|| desk.session.request(step)).is_some()
    });
}

fn conflicts(ui: &mut Ui, desk: &mut Desk, conflicts: &[String]) {
    ui.heading("The file has changed on disk");
    hint(
        ui,
        "Most of its changes fit with yours. These do not, so choose which side wins them. Nothing is saved yet.",
    );
    ScrollArea::vertical().max_height(180.0).show_rows(ui, 16.0, conflicts.len(), |ui, rows| {
        conflicts[rows].iter().for_each(|conflict| _ = ui.monospace(conflict));
    });
    buttons(ui, |ui| {
        let steps = [
            ("Keep mine", Step::Merge(Some(Side::Ours))),
            ("Keep the file's", Step::Merge(Some(Side::Theirs))),
            ("Save a copy…", Step::Choose(Purpose::SaveAs)),
        ];
        steps
            .into_iter()
            .filter(|(name, _)| ui.button(*name).clicked())
            .map(|(_, step)| desk.session.request(step))
            .count()
            > 0
    });
}

fn age(record: &Record) -> String {
    match record.age.as_secs() / 60 {
        0..=1 => "a moment ago".into(),
        minutes @ 2..120 => format!("{minutes} minutes ago"),
        minutes @ 120..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

fn recover(ui: &mut Ui, desk: &mut Desk, records: &mut Vec<Record>) {
    ui.heading("Unsaved work was found");
    hint(ui, "The editor ended before these were saved. Recovering leaves the file as it is until you save.");
    records.retain(|record| {
        let row = ui.horizontal(|ui| {
            ui.strong(&record.name);
            ui.weak(format!("{}{}", age(record), if record.is_discarded { ", discarded" } else { "" }));
            let buttons = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Recover").clicked() {
                    match record.lacks {
                        Some(_) => desk.session.dialog = Some(Dialog::Address(record.clone(), String::new())),
                        None => desk.session.request(Step::Recover(record.key.clone(), None)),
                    }
                    ui.close();
                }
                let discards = !record.is_discarded && ui.button("Discard").clicked();
                discards.then(|| desk.session.request(Step::DiscardAutosave(record.key.clone())))
            });
            buttons.inner.is_none()
        });
        row.inner
    });
    hint(ui, &format!("What you discard stays for {KEPT_DAYS} days, under File > Recover unsaved work."));
    let is_all_discarded = records.iter().all(|record| record.is_discarded);
    if ui.button(if is_all_discarded { "Close" } else { "Ask again next time" }).clicked()
        || records.is_empty()
    {
        ui.close();
    }
}

/// An autosave holds no token, password or signature.
fn address(ui: &mut Ui, desk: &mut Desk, record: &Record, typed: &mut String) {
    let known = record.lacks.clone().unwrap_or_default();
    ui.heading(format!("Recover {}", record.name));
    let (why, with, without) = match known.is_websocket() {
        true => {
            ("To send these edits to the server, give its address with its token.", "Send", "Open a copy")
        }
        false => ("Give the URL again, with its password or its query.", "Recover", "Try without"),
    };
    hint(ui, why);
    field(ui, "URL", &known.to_string(), typed);
    buttons(ui, |ui| {
        let url = (main_button(ui, with) && !typed.trim().is_empty()).then(|| Url::new(typed.trim()));
        let is_answered = ui.button(without).clicked() || url.is_some();
        is_answered.then(|| desk.session.request(Step::Recover(record.key.clone(), url))).is_some()
    });
}

fn rejoin(ui: &mut Ui, desk: &mut Desk, typed: &mut String) {
    ui.heading("Join the server again");
    let waiting = match desk.editor.document.replica().map_or(0, |replica| replica.pending_edits()) {
        0 => String::new(),
        1 => " Your waiting edit is sent then.".into(),
        edits => format!(" Your {edits} waiting edits are sent then."),
    };
    hint(
        ui,
        &format!(
            "A server that starts again may have a new token. Give the address that it printed.{waiting}"
        ),
    );
    field(ui, "URL", "ws://127.0.0.1:7420/?token=TOKEN", typed);
    buttons(ui, |ui| {
        let is_given = main_button(ui, "Join") && !typed.trim().is_empty();
        is_given.then(|| desk.session.request(Step::Rejoin(Url::new(typed.trim())))).is_some()
    });
}

fn ask(ui: &mut Ui, desk: &mut Desk, dialog: &mut Dialog) {
    let Desk { editor, session, .. } = desk;
    match dialog {
        Dialog::Unsaved(step) if editor.document.replica().is_some() => {
            ui.heading("Some edits have not reached the server");
            hint(ui, "They are sent as soon as it can be reached. If you leave now, they are lost.");
            let step = Step::Discarding(Box::new(step.clone()));
            buttons(ui, |ui| {
                let (copies, leaves) = (main_button(ui, "Save a copy…"), ui.button("Leave anyway").clicked());
                let next = if copies { Step::Choose(Purpose::SaveAs) } else { step };
                (copies || leaves).then(|| session.request(next)).is_some()
            });
        }
        Dialog::Unsaved(step) => {
            ui.heading(format!("Save your changes to {}?", editor.document.name));
            hint(ui, "If you do not, they are lost.");
            buttons(ui, |ui| {
                let (saves, discards) = (main_button(ui, "Save"), ui.button("Don't save").clicked());
                session.after_save = saves.then(|| step.clone());
                let next = if saves { Step::Save } else { Step::Discarding(Box::new(step.clone())) };
                (saves || discards).then(|| session.request(next)).is_some()
            });
        }
        Dialog::Url(url) => {
            ui.heading("Open a URL");
            field(ui, "URL", "https://example.com/level.tcw", url);
            hint(ui, "Only the parts in sight are fetched.");
            let step = Step::Open(Source::Url(Url::new(url.trim())));
            buttons(ui, |ui| {
                (main_button(ui, "Open") && !url.trim().is_empty()).then(|| session.request(step)).is_some()
            });
        }
        Dialog::Join(url) => {
            ui.heading("Join a live world");
            field(ui, "URL", "ws://127.0.0.1:7420/?token=TOKEN", url);
            hint(
                ui,
                "This is the address that tilecraft serve prints. The tileset and its art come from there.",
            );
            let step = Step::Join { url: Url::new(url.trim()), tileset: String::new() };
            buttons(ui, |ui| {
                (main_button(ui, "Join") && !url.trim().is_empty()).then(|| session.request(step)).is_some()
            });
        }
        Dialog::Path(purpose, text) => {
            ui.heading(purpose.title());
            field(
                ui,
                "Path",
                if *purpose == Purpose::Folder { "the path of a folder" } else { "the path of a file" },
                text,
            );
            let (purpose, path) = (*purpose, PathBuf::from(text.trim()));
            buttons(ui, |ui| {
                let is_given = main_button(ui, "OK") && !text.trim().is_empty();
                is_given.then(|| session.take_path(purpose, path, false)).is_some()
            });
        }
        Dialog::Replace(purpose, path) => {
            ui.heading("Replace the file?");
            hint(ui, &format!("{} exists already.", path.display()));
            buttons(ui, |ui| {
                ui.button("Replace").clicked().then(|| session.write_to(*purpose, path.clone())).is_some()
            });
        }
        Dialog::Prefab(area, name) => {
            ui.heading("Make a prefab");
            field(ui, "Name of the prefab", "a name", name);
            if editor.document.world().brushes().prefabs().iter().any(|prefab| prefab.name == name.trim()) {
                ui.colored_label(theme::ACCENT, "That prefab gets these contents, wherever it is placed.");
            }
            buttons(ui, |ui| {
                let made = main_button(ui, "Make").then(|| editor.make_prefab(*area, name.trim()));
                made.map(|result| editor.notices.check(result)).is_some()
            });
        }
        Dialog::Map(name, holds) => {
            ui.heading("New map");
            field(ui, "Name of the map", "a name, such as danger", name);
            ui.horizontal(|ui| {
                widgets::segments(ui, holds, &ValueType::ALL.map(|own| (own, own.rust_name())))
            });
            hint(
                ui,
                &format!(
                    "A cell holds {}. The game opens the map with the same name and type.",
                    holds.description()
                ),
            );
            buttons(ui, |ui| {
                let made =
                    main_button(ui, "Create").then(|| maps::create(&mut editor.document, name, *holds));
                let Some(map) = made.and_then(|result| editor.notices.check(result)) else { return false };
                editor.kit.map = Some(MapInk { map, value: Some(holds.first_value()) });
                editor.set_tool(ToolKind::Draw);
                true
            });
        }
        Dialog::New(new) => new_world(ui, desk, new),
        Dialog::Import(source, encoding) => import(ui, desk, source, encoding),
        Dialog::Offer(offer) => super::offer::show(ui, desk, offer),
        Dialog::Conflicts(list) => conflicts(ui, desk, list),
        Dialog::Recover(records) => recover(ui, desk, records),
        Dialog::Address(record, typed) => address(ui, desk, record, typed),
        Dialog::Rejoin(typed) => rejoin(ui, desk, typed),
        Dialog::Help => keys::show(ui, &mut editor.notices),
    }
}

/// Says whether anything covers the window.
pub(super) fn show(context: &Context, desk: &mut Desk) -> bool {
    let modal = |id: Id| {
        Modal::new(id).frame(theme::panel().inner_margin(18).corner_radius(8).stroke((1.0, theme::HOVERED)))
    };
    if let Some((label, fraction)) = desk.session.blocker() {
        let waiting = modal(Id::unique("waiting")).show(context, |ui| {
            ui.set_width(320.0);
            ui.heading(label);
            ui.add(ProgressBar::new(fraction.unwrap_or(0.0)).desired_height(6.0).fill(theme::ACCENT));
            buttons(ui, |_| false);
        });
        if waiting.response.should_close() {
            desk.session.cancel();
        }
        return true;
    }
    let Some(mut dialog) = desk.session.dialog.take() else { return false };
    let steps = desk.session.step_count();
    let asked = modal(Id::unique(std::mem::discriminant(&dialog))).show(context, |ui| {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing.y = 9.0;
        ask(ui, desk, &mut dialog);
    });
    if !asked.should_close() {
        desk.session.dialog.get_or_insert(dialog);
    } else if desk.session.step_count() == steps && desk.session.dialog.is_none() {
        // Nothing came of the question, so nothing follows from it.
        desk.session.after_save = None;
    }
    true
}
