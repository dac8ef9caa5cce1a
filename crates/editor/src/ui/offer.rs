//! The question of what to do with a folder, a zip or several files.

use super::Desk;
use super::dialogs::buttons;
use super::widgets::{self, hint, main_button};
use crate::document::TilesetHome;
use crate::session::{Offer, Step};
use eframe::egui::{ScrollArea, Ui};

fn about_kit(offer: &Offer) -> String {
    let count = match offer.models.len() {
        0 => "It has a tileset.".into(),
        1 => "It has one model.".into(),
        count => format!("It is a kit of {count} models."),
    };
    let then = match (&offer.tileset, &offer.bundle.folder) {
        (Some(path), _) => format!("A new world builds with its {path}."),
        (None, Some(_)) => {
            "For a new world, their roles are guessed and kept in a new tileset.toml in the folder.".into()
        }
        (None, None) => {
            "For a new world, their roles are guessed, and the world's own file holds the kit.".into()
        }
    };
    format!("{count} {then}")
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, offer: &Offer) {
    ui.heading(&offer.bundle.name);
    if offer.has_kit() {
        hint(ui, &about_kit(offer));
    }
    if !offer.levels.is_empty() {
        hint(
            ui,
            if offer.has_kit() {
                "Or choose one of these files in it."
            } else {
                "Which of its files do you want?"
            },
        );
        ScrollArea::vertical().max_height(240.0).show_rows(
            ui,
            widgets::ROW_HEIGHT,
            offer.levels.len(),
            |ui, rows| {
                for path in &offer.levels[rows] {
                    let source = offer.source(path);
                    if widgets::line(
                        ui,
                        false,
                        path.as_str(),
                        if source.is_world() { "open" } else { "import" },
                    )
                    .clicked()
                    {
                        desk.session.take_file(source);
                        ui.close();
                    }
                }
            },
        );
    }
    let can_add =
        !offer.models.is_empty() && !matches!(desk.editor.document.tileset_home(), TilesetHome::Locked(_));
    buttons(ui, |ui| {
        let is_new_world = offer.has_kit() && main_button(ui, "New world");
        let adds = can_add && ui.button("Add to this world's tileset").clicked();
        (is_new_world || adds)
            .then(|| desk.session.request(Step::Kit { offer: offer.clone(), is_new_world }))
            .is_some()
    });
}
