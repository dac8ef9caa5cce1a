//! All the pieces. While one is dragged out of a role, this is where it is turned or removed.

use super::chip::{self, GAP, SIZE};
use super::{Action, Board, Held};
use crate::roles::{Change, Piece, Seat};
use crate::ui::{palette, theme, widgets};
use eframe::egui::{Align, Align2, FontId, Layout, Rect, ScrollArea, Sense, TextEdit, Ui, Vec2, vec2};
use lucide_icons::Icon;
use rustc_hash::FxHashSet;
use tilecraft::grid::{Kind, Look};

#[derive(Default)]
pub(super) struct Tray {
    search: String,
    only_unused: bool,
}

/// The targets for a piece that has a role.
fn turns(ui: &mut Ui, board: &mut Board<'_>, piece: &Piece, seat: &Seat) {
    let Some(part) = board.roles.part(seat) else { return };
    widgets::hint(
        ui,
        "Drop it on the way that it should face, or on the bin. On another role, the two change places.",
    );
    let side = (ui.available_width() / 4.0 - 6.0).min(ui.available_height() - 20.0).clamp(SIZE.x, 110.0);
    ui.horizontal(|ui| {
        for quarters in part.turns().iter().copied().map(Some).chain([None]) {
            let name = ["Remove", "Turn left", "Half turn", "Turn right"][usize::from(quarters.unwrap_or(0))];
            let (rect, _) = ui.allocate_exact_size(vec2(side, side + 18.0), Sense::hover());
            let target = chip::control(
                ui,
                Rect::from_min_size(rect.min, Vec2::splat(side)),
                ui.scope_id().with(name),
                name,
                Sense::hover(),
            );
            ui.painter().text(
                rect.center_bottom(),
                Align2::CENTER_BOTTOM,
                name,
                FontId::proportional(11.5),
                theme::TEXT,
            );
            let change = match quarters {
                Some(quarters) => {
                    board.paint(ui, target.rect, &piece.turned(quarters), chip::is_aimed_at(&target));
                    Change::Turn(seat.clone(), quarters)
                }
                None => {
                    chip::hollow(ui, &target);
                    chip::icon(ui, target.rect, Icon::Trash2, 24.0, theme::DANGER);
                    Change::Remove(seat.clone())
                }
            };
            if target.dnd_release_payload::<Held>().is_some() {
                board.action = Some(Action::Change(change));
            }
        }
    });
}

impl Tray {
    /// Says whether the panel is to stay open.
    pub(super) fn show(&mut self, ui: &mut Ui, board: &mut Board<'_>, held: Option<&Held>) -> bool {
        if let Some(Held(piece, Some(seat))) = held {
            turns(ui, board, piece, seat);
            return true;
        }
        let bar = ui.horizontal(|ui| {
            let row = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let closes = widgets::icon_button(ui, Icon::X, "Close the Kit panel");
                ui.checkbox(&mut self.only_unused, "No role")
                    .on_hover_text("Show only the pieces that no style uses");
                let search = TextEdit::singleline(&mut self.search)
                    .hint_text("Search the pieces")
                    .desired_width(f32::INFINITY);
                ui.add(search.margin(vec2(6.0, 4.0))).accessible_name("Search the pieces");
                closes
            });
            row.inner
        });
        self.pieces(ui, board);
        !bar.inner
    }

    fn pieces(&self, ui: &mut Ui, board: &mut Board<'_>) {
        let tileset = board.world.tileset();
        // A model's kinds differ only in how they stand, so it has a role if any of them has.
        let identity = |kind: &'_ Kind| match &kind.look {
            Look::Model(names)
                if let Some(model) = names
                    .first()
                    .and_then(|name| tileset.model_file(name))
                    .filter(|model| model.is_whole_scene()) =>
            {
                model.file().to_string()
            }
            _ => kind.name.clone(),
        };
        let used = board
            .roles
            .all()
            .filter(|_| self.only_unused)
            .filter_map(|(.., piece)| tileset.kinds().find(&piece.kind));
        let used = FxHashSet::from_iter(used.map(|id| identity(&tileset.kinds()[id])));
        let found = Vec::from_iter(tileset.kinds().iter().map(|(_, kind)| kind).filter(|kind| {
            let texts = [kind.name.as_str()].into_iter().chain(kind.tags.iter().map(String::as_str));
            let is_shown =
                !kind.is_unseen() && !tileset.is_invisible(&kind.look) && kind.name != crate::roles::MARKER;
            is_shown
                && palette::matches(&self.search, texts)
                && (used.is_empty() || !used.contains(&identity(kind)))
        }));
        if found.is_empty() {
            widgets::hint(ui, "There is no such piece.");
        }
        ui.spacing_mut().item_spacing = Vec2::splat(GAP);
        let columns = (((ui.available_width() + GAP) / (SIZE.x + GAP)) as usize).max(1);
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            SIZE.y,
            found.len().div_ceil(columns),
            |ui, rows| {
                for row in found.chunks(columns).skip(rows.start).take(rows.len()) {
                    ui.horizontal(|ui| {
                        for kind in row {
                            let (rect, _) = ui.allocate_exact_size(SIZE, Sense::hover());
                            board
                                .chip(
                                    ui,
                                    rect,
                                    &format!("Piece {}", kind.name),
                                    &Piece::new(&kind.name),
                                    None,
                                )
                                .on_hover_text(&kind.name);
                        }
                    });
                }
            },
        );
    }
}
