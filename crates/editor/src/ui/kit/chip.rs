//! The picture of one piece, which can be dragged, and a place to drop one.

use super::{Action, Board, Held};
use crate::roles::{Piece, Seat};
use crate::ui::theme;
use crate::ui::thumbnails::Subject;
use eframe::egui::{
    Align2, Color32, CursorIcon, Id, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo,
    vec2,
};
use lucide_icons::Icon;

pub(super) const SIZE: Vec2 = vec2(54.0, 54.0);
pub(super) const GAP: f32 = 3.0;

pub(super) fn icon(ui: &Ui, rect: Rect, icon: Icon, size: f32, colour: Color32) {
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon.unicode(), theme::icon_font(size), colour);
}

pub(super) fn control(ui: &Ui, rect: Rect, id: Id, name: &str, sense: Sense) -> Response {
    let response = ui.interact(rect, id, sense);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    response
}

/// Whether a piece is being dragged over it.
pub(super) fn is_aimed_at(response: &Response) -> bool {
    response.dnd_hover_payload::<Held>().is_some()
}

/// The outline of a place that has no piece.
pub(super) fn hollow(ui: &Ui, response: &Response) {
    let (fill, line) = match is_aimed_at(response) {
        true => (theme::CHOSEN, theme::ACCENT),
        false => (theme::BAR, if response.hovered() { theme::FAINT } else { theme::HOVERED }),
    };
    ui.painter().rect(response.rect, 5, fill, Stroke::new(1.0, line), StrokeKind::Inside);
}

impl Board<'_> {
    pub(super) fn paint(&mut self, ui: &Ui, rect: Rect, piece: &Piece, is_lit: bool) {
        let (fill, line) =
            if is_lit { (theme::CHOSEN, theme::ACCENT) } else { (theme::RAISED, theme::RAISED) };
        ui.painter().rect(rect, 5, fill, Stroke::new(1.0, line), StrokeKind::Inside);
        match piece.tile(self.world) {
            Some(tile) if self.world.tileset().is_invisible(&self.world.kinds()[tile.kind()].look) => {
                icon(ui, rect, Icon::EyeOff, 22.0, theme::LINK);
            }
            Some(tile) => self.thumbnails.paint(ui, rect.shrink(1.0), Subject::Tile(tile)),
            None => icon(ui, rect, Icon::Asterisk, 22.0, theme::LINK),
        }
    }

    /// A click on it takes the piece to draw with.
    pub(super) fn chip(
        &mut self,
        ui: &Ui,
        rect: Rect,
        name: &str,
        piece: &Piece,
        seat: Option<&Seat>,
    ) -> Response {
        let response = control(
            ui,
            rect,
            ui.scope_id().with((name, seat.map(|seat| seat.part))),
            name,
            Sense::click_and_drag(),
        );
        self.paint(ui, rect, piece, response.hovered() || seat.is_some() && is_aimed_at(&response));
        response.dnd_set_drag_payload(Held(piece.clone(), seat.cloned()));
        if response.clicked() {
            self.action = Some(Action::Take(piece.clone()));
        }
        response.on_hover_cursor(CursorIcon::Grab)
    }
}
