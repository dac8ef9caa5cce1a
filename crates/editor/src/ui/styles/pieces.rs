//! The kinds or prefabs that fill one role of a style, as pictures.

use super::form::{Form, name_of, under};
use super::picker::{self, Offer};
use crate::styles::Change;
use crate::ui::palette::{self, Picture};
use crate::ui::{theme, widgets};
use eframe::egui::{
    Align2, DragValue, FontId, Response, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2,
};
use lucide_icons::Icon;
use tilecraft::Orientation;
use tilecraft::brush::{Piece, Pieces};
use toml::Value;
use toml_edit::{Array, InlineTable};

const SIDE: f32 = 34.0;

pub(super) fn read(value: &Value) -> Vec<Piece> {
    value.clone().try_into::<Pieces>().map_or(Vec::new(), |pieces| pieces.0)
}

/// The keys of a piece beside its name, where they are not the defaults.
fn options(piece: &Piece) -> [(&'static str, Option<i64>); 3] {
    [
        ("turn", Some(piece.turn.into()).filter(|turn| *turn != 0)),
        ("weight", Some(piece.weight.into()).filter(|weight| *weight != 1)),
        ("appearance", piece.appearance.map(i64::from)),
    ]
}

/// In its shortest form.
fn written(piece: &Piece, offer: Offer) -> toml_edit::Value {
    let mut table =
        InlineTable::from_iter([(if offer == Offer::Prefabs { "prefab" } else { "kind" }, &*piece.kind)]);
    table.extend(options(piece).into_iter().filter_map(|(key, value)| Some((key, value?))));
    if table.len() == 1 { piece.kind.as_str().into() } else { table.into() }
}

/// A square button, to paint a picture on.
pub(super) fn square(ui: &mut Ui, name: &str, side: f32, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_on, name));
    let fill = if response.hovered() || response.has_focus() { theme::HOVERED } else { theme::RAISED };
    let (fill, border) = if is_on { (theme::CHOSEN, theme::ACCENT) } else { (fill, fill) };
    ui.painter().rect(rect, 4, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    response
}

impl Form<'_> {
    pub(super) fn pieces(&mut self, ui: &mut Ui, path: &[String], offer: Offer) {
        let (pieces, name) = (self.value(path).map_or(Vec::new(), read), name_of(path));
        let total = pieces.iter().map(|piece| f64::from(piece.weight)).sum::<f64>().max(1.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            for (place, piece) in pieces.iter().enumerate() {
                let picture = match self.picture(offer, &piece.kind) {
                    Picture::Tile(tile) => {
                        let tile = tile.with_orientation(Orientation::turn_y(piece.turn.into()));
                        Picture::Tile(tile.with_appearance(piece.appearance.unwrap_or(0)))
                    }
                    other => other,
                };
                let button = square(ui, &format!("{name}: {}", piece.kind), SIDE, false);
                palette::paint(ui, self.thumbnails, button.rect.shrink(1.0), picture);
                if piece.weight != 1 {
                    let (corner, font) =
                        (button.rect.right_bottom() - vec2(2.0, 0.0), FontId::proportional(10.5));
                    ui.painter().text(
                        corner,
                        Align2::RIGHT_BOTTOM,
                        format!("×{}", piece.weight),
                        font,
                        theme::ACCENT,
                    );
                }
                let share = (100.0 * f64::from(piece.weight) / total).round();
                let tip = if pieces.len() > 1 {
                    format!("{}, {share}% of the time", piece.kind)
                } else {
                    piece.kind.clone()
                };
                picker::beside(&button.on_hover_text(tip), |ui| self.piece(ui, path, offer, &pieces, place));
            }
            let side = if pieces.is_empty() { 22.0 } else { SIDE };
            let add = widgets::icon_toggle(ui, Icon::Plus, &format!("Add to {name}"), false, side);
            let tip = if pieces.is_empty() { "Choose one" } else { "Add a variant" };
            if let Some(kind) = self.pick(&add.on_hover_text(tip), offer) {
                let change = if pieces.is_empty() { Change::Set } else { Change::Push };
                self.changes.push(change(path.to_vec(), kind.into()));
            }
        });
    }

    /// The pop-up of one piece. It returns something in order to close.
    fn piece(
        &mut self,
        ui: &mut Ui,
        path: &[String],
        offer: Offer,
        pieces: &[Piece],
        place: usize,
    ) -> Option<()> {
        let (old, mut is_removed) = (&pieces[place], false);
        let mut new = old.clone();
        ui.horizontal(|ui| {
            let turn = (theme::icon(Icon::RotateCcw), format!("{}°", u32::from(old.turn) * 90));
            if ui.button(turn).accessible_name("Turn the piece").on_hover_text("Turn it a quarter").clicked()
            {
                new.turn = (old.turn + 1) % 4;
            }
            let weight = DragValue::new(&mut new.weight).range(0..=1_000_000).speed(0.08).prefix("Weight ");
            ui.add(weight)
                .accessible_name("Weight")
                .on_hover_text("How often it is picked, against the others");
            let tile = self.world.tile(&old.kind).ok().filter(|_| offer == Offer::Kinds);
            let looks = tile.map_or(1, |tile| crate::selection::looks(self.world, tile));
            let look = old.appearance.map_or("Any model".into(), |look| format!("Model {}", look + 1));
            if looks > 1 && ui.button(look).on_hover_text("Which of the kind's models to use").clicked() {
                new.appearance = Some(old.appearance.map_or(0, |look| look + 1)).filter(|look| *look < looks);
            }
            is_removed = widgets::icon_button(ui, Icon::Trash2, "Remove the piece");
        });
        let picked = self.picker(ui, offer, &old.kind);
        if let Some(kind) = picked.clone().filter(|kind| *kind != old.kind) {
            (new.kind, new.appearance) = (kind, None);
        }
        if is_removed || new != *old {
            self.replace(path, offer, pieces, place, Some(new).filter(|_| !is_removed));
        }
        (is_removed || picked.is_some()).then_some(())
    }

    /// Changes or removes one piece, and as little else of the text as may be.
    fn replace(&mut self, path: &[String], offer: Offer, pieces: &[Piece], place: usize, new: Option<Piece>) {
        let list = self.written(path).and_then(Value::as_array);
        let own = if list.is_some() { under(path, place) } else { path.to_vec() };
        match (new, self.written(&own)) {
            (None, _) if pieces.len() == 1 => self.remove(path),
            // Lists within the list put the places out of step.
            (new, _) if list.is_some_and(|list| list.iter().any(Value::is_array)) => {
                let all = pieces[..place].iter().chain(&new).chain(&pieces[place + 1..]);
                self.set(path, Array::from_iter(all.map(|piece| written(piece, offer))));
            }
            (None, _) => self.remove(&own),
            (Some(new), Some(Value::Table(table))) if written(&new, offer).is_inline_table() => {
                if new.kind != pieces[place].kind {
                    self.set(
                        &under(&own, if table.contains_key("prefab") { "prefab" } else { "kind" }),
                        &*new.kind,
                    );
                }
                for (now, before) in options(&new).into_iter().zip(options(&pieces[place])) {
                    match now {
                        _ if now == before => {}
                        (key, Some(value)) => self.set(&under(&own, key), value),
                        (key, None) => self.remove(&under(&own, key)),
                    }
                }
            }
            (Some(new), _) => self.set(&own, written(&new, offer)),
        }
    }
}
