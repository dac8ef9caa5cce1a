//! The roles of one style, each with its pieces and room for one more.

use super::chip::{self, GAP, SIZE};
use super::{Action, Board, Held};
use crate::roles::{Change, Part, Seat};
use crate::ui::theme;
use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, vec2};
use lucide_icons::Icon;
use tilecraft_formats::kit::Role;

const TITLE_HEIGHT: f32 = 17.0;
/// Of the place for one more piece.
const MORE_WIDTH: f32 = 17.0;
const BADGE: Vec2 = vec2(18.0, 18.0);

/// The sides that a junction joins, seen from above with the front at the bottom.
fn arms(ui: &Ui, centre: Pos2, reach: f32, open: [bool; 4], colour: Color32) {
    let (sides, width) = ([Vec2::DOWN, Vec2::RIGHT, Vec2::UP, Vec2::LEFT], reach * 0.42);
    for (side, _) in sides.into_iter().zip(open).filter(|(_, is_open)| *is_open) {
        ui.painter()
            .line_segment([centre - side * width / 2.0, centre + side * reach], Stroke::new(width, colour));
    }
}

fn take_drop(board: &mut Board<'_>, target: &Response, seat: &Seat) {
    let Some(held) = target.dnd_release_payload::<Held>() else { return };
    let copies = target.ctx.input(|input| input.modifiers.command);
    board.action = Some(match &*held {
        Held(_, Some(from))
            if from.part == seat.part && (from == seat || board.roles.piece(seat).is_none()) =>
        {
            Action::Say("That piece has that role already.")
        }
        Held(_, Some(from)) if !copies => Action::Change(Change::Swap(from.clone(), seat.clone())),
        Held(piece, _) => Action::Change(Change::Put(piece.kind.clone(), seat.clone())),
    });
}

/// Small buttons on a piece that the pointer is over.
fn badges(ui: &Ui, board: &mut Board<'_>, chip: &Response, part: &Part, seat: &Seat) {
    let turn = (
        chip.rect.right_bottom() - BADGE,
        Icon::RotateCcw,
        "Turn the piece",
        Change::Turn(seat.clone(), part.turns()[0]),
    );
    let remove =
        (chip.rect.right_top() - BADGE * Vec2::X, Icon::X, "Remove the piece", Change::Remove(seat.clone()));
    for (corner, icon, name, change) in [turn, remove] {
        let rect = Rect::from_min_size(corner, BADGE);
        let badge = chip::control(ui, rect, chip.id.with(name), name, Sense::click());
        ui.painter().rect_filled(rect, 5, if badge.hovered() { theme::HOVERED } else { theme::BAR });
        chip::icon(ui, rect, icon, 12.0, theme::TEXT);
        if badge.on_hover_text(name).clicked() {
            board.action = Some(Action::Change(change));
        }
    }
}

fn show_part(ui: &mut Ui, board: &mut Board<'_>, part: &Part, first: Seat, room: f32) {
    let (count, pitch, label) = (part.pieces.len(), SIZE + Vec2::splat(GAP), part.duty.label);
    let columns = (((room - MORE_WIDTH) / pitch.x) as usize).clamp(1, count.max(1));
    let width = if count == 0 { SIZE.x } else { columns as f32 * pitch.x + MORE_WIDTH };
    let height = TITLE_HEIGHT + count.div_ceil(columns).max(1) as f32 * pitch.y - GAP;
    let (rect, _) = ui.allocate_exact_size(vec2(width, height), Sense::hover());
    let colour = if count == 0 { theme::FAINT } else { theme::TEXT };
    let title = ui.painter().text(rect.min, Align2::LEFT_TOP, label, FontId::proportional(11.5), colour);
    let corner = |place: usize| {
        rect.min + vec2(0.0, TITLE_HEIGHT) + pitch * vec2((place % columns) as f32, (place / columns) as f32)
    };

    for (place, piece) in part.pieces.iter().enumerate() {
        let seat = Seat { place, ..first.clone() };
        let name = format!("{label} piece {}", place + 1);
        let chip = board.chip(ui, Rect::from_min_size(corner(place), SIZE), &name, piece, Some(&seat));
        take_drop(board, &chip, &seat);
        if chip.contains_pointer() && ui.ctx().dragged_id().is_none() {
            badges(ui, board, &chip, part, &seat);
        }
        chip.on_hover_text(format!("{}\n{}", piece.kind, part.duty.hint));
    }

    let more = match count.checked_sub(1) {
        Some(last) => Rect::from_min_size(corner(last) + pitch * Vec2::X, vec2(MORE_WIDTH, SIZE.y)),
        None => Rect::from_min_size(corner(0), SIZE),
    };
    let more = chip::control(
        ui,
        more,
        ui.scope_id().with(("more", first.part)),
        &format!("Add to {label}"),
        Sense::click(),
    );
    chip::hollow(ui, &more);
    match part.duty.role {
        Role::Junction(open) if count == 0 => arms(ui, more.rect.center(), 17.0, open, theme::HOVERED),
        _ => chip::icon(ui, more.rect, Icon::Plus, 12.0, theme::FAINT),
    }
    if let (Role::Junction(open), 1..) = (part.duty.role, count) {
        arms(ui, title.right_center() + vec2(10.0, 1.5), 5.5, open, theme::LINK);
    }
    take_drop(board, &more, &Seat { place: count, ..first });
    let tip =
        if count == 0 { part.duty.hint } else { "A piece that is dropped here takes turns with the others." };
    if more.on_hover_text(tip).clicked() {
        board.action = Some(Action::Say("Drag one of the pieces on the right onto it."));
    }
}

pub(super) fn show(ui: &mut Ui, board: &mut Board<'_>, style: &str) {
    let Some(sheet) = board.roles.sheets.get(style) else { return };
    let room = ui.available_width();
    ui.spacing_mut().item_spacing = vec2(12.0, 6.0);
    ui.horizontal_wrapped(|ui| {
        for (index, part) in sheet.parts.iter().enumerate() {
            show_part(ui, board, part, Seat { style: style.to_owned(), part: index, place: 0 }, room);
        }
    });
}
