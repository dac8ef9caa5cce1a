//! The Kit panel: the roles of a style as pictures, and the pieces to drag onto them.

mod chip;
mod sheet;
mod tray;

use super::styles::take_up;
use super::thumbnails::Thumbnails;
use super::{Desk, theme, widgets};
use crate::document::TilesetHome;
use crate::editor::Editor;
use crate::roles::{self, Change, Piece, Roles, Seat};
use crate::styles::templates::TEMPLATES;
use crate::tools::ToolKind;
use eframe::egui::style::ScrollAnimation;
use eframe::egui::{
    Area, CentralPanel, DragAndDrop, Id, Label, Order, Panel, RichText, ScrollArea, Sense, Ui, vec2,
};
use lucide_icons::Icon;

/// A piece that is being dragged, and the seat that it came from.
#[derive(Clone)]
struct Held(Piece, Option<Seat>);

/// What the user did in one frame.
enum Action {
    Change(Change),
    /// To draw with.
    Take(Piece),
    /// The style's other settings.
    Edit,
    Say(&'static str),
}

/// What the parts of the panel share in one frame.
struct Board<'a> {
    world: &'a tilecraft::World,
    roles: &'a Roles,
    thumbnails: &'a mut Thumbnails,
    action: Option<Action>,
}

#[derive(Default)]
pub(super) struct KitPanel {
    roles: Roles,
    style: String,
    /// The brush in hand in the last frame. The panel follows when another is taken up.
    brush: Option<String>,
    tray: tray::Tray,
    /// The name of the document that the tray was searched in.
    document: String,
}

fn brush_in_hand(editor: &Editor) -> Option<&String> {
    match editor.tool() {
        ToolKind::Path => Some(&editor.kit.path_style),
        ToolKind::Area => Some(&editor.kit.area_style),
        _ => None,
    }
}

/// While a piece is held, the roles scroll by the wheel, and when it is near their top or bottom.
fn scroll_under_piece(ui: &Ui) {
    const EDGE: f32 = 16.0;
    let (rect, (pointer, wheel)) =
        (ui.clip_rect(), ui.input(|input| (input.pointer.latest_pos(), input.smooth_scroll_delta.y)));
    let Some(pointer) = pointer.filter(|pointer| rect.expand2(vec2(0.0, EDGE)).contains(*pointer)) else {
        return;
    };
    let (above, below) = (rect.top() - ui.min_rect().top(), ui.min_rect().bottom() - rect.bottom());
    let push = (rect.top() + EDGE - pointer.y).max(0.0) - (pointer.y + EDGE - rect.bottom()).max(0.0);
    let step = (wheel + push * 0.4).clamp(-below.max(0.0), above.max(0.0));
    if step.abs() > 0.5 {
        ui.scroll_with_delta_animation(vec2(0.0, step), ScrollAnimation::none());
        ui.ctx().request_repaint();
    }
}

impl KitPanel {
    pub(super) fn show(&mut self, ui: &mut Ui, desk: &mut Desk, thumbnails: &mut Thumbnails) {
        let editor = &mut desk.editor;
        self.roles.follow(editor.document.world().tileset());
        if self.document != editor.document.name {
            (self.document, self.tray) = (editor.document.name.clone(), tray::Tray::default());
        }
        let brush = brush_in_hand(editor).cloned();
        if std::mem::replace(&mut self.brush, brush.clone()) != brush
            || !self.roles.sheets.contains_key(&self.style)
        {
            let wishes =
                brush.iter().chain([&self.style, &editor.kit.path_style]).chain(self.roles.sheets.keys());
            let style = wishes
                .into_iter()
                .find(|name| self.roles.sheets.contains_key(*name))
                .cloned()
                .unwrap_or_default();
            self.style = style;
        }
        let was_held = DragAndDrop::payload::<Held>(ui.ctx());
        let frame = theme::panel().inner_margin(6);
        Panel::left("styles")
            .resizable(false)
            .exact_size(132.0)
            .frame(frame)
            .show(ui, |ui| self.styles(ui, editor));

        let home = editor.document.tileset_home();
        let mut board =
            Board { world: editor.document.world(), roles: &self.roles, thumbnails, action: None };
        let width = (ui.available_width() * 0.4).clamp(250.0, 520.0);
        Panel::right("pieces").resizable(false).exact_size(width).frame(frame).show(ui, |ui| {
            desk.session.shows_kit &= self.tray.show(ui, &mut board, was_held.as_deref());
        });
        CentralPanel::no_frame().frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.set_height(widgets::ROW_HEIGHT);
                ui.strong(&self.style);
                if !self.style.is_empty()
                    && widgets::icon_button(ui, Icon::Pencil, "All settings of the style")
                {
                    board.action = Some(Action::Edit);
                }
                let hint = match home {
                    TilesetHome::Locked(why) => why,
                    _ if self.style.is_empty() => {
                        "No style was guessed. Make one with New style, and drag pieces onto its roles."
                    }
                    _ => "Drag a piece onto a role. Drag it away again to turn it or to remove it.",
                };
                ui.add(Label::new(RichText::new(hint).weak()).truncate());
            });
            ScrollArea::vertical().id_salt(&self.style).auto_shrink(false).show(ui, |ui| {
                sheet::show(ui, &mut board, &self.style);
                if was_held.is_some() {
                    scroll_under_piece(ui);
                }
            });
        });
        if let Some(held) = was_held {
            board.follow_pointer(ui, &held.0);
        }
        let action = board.action;
        self.act(editor, action);
    }

    fn styles(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let new = ui.menu_button((theme::icon(Icon::Plus), "New style"), |ui| {
            for template in
                TEMPLATES.iter().filter(|template| template.has_roles && ui.button(template.title).clicked())
            {
                if let Some(name) = editor.attempt(|document| roles::add_style(document, template)) {
                    take_up(editor, &name);
                    self.roles.follow(editor.document.world().tileset());
                    self.style = name;
                }
            }
        });
        new.response.accessible_name("New style in the kit");
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for name in self.roles.sheets.keys() {
                let line = widgets::line(ui, *name == self.style, name, "")
                    .accessible_name(format!("Roles of {name}"));
                // The style that is shown stays in sight when it changes.
                let shown = ui.scope_id().with("shown");
                if *name == self.style
                    && ui.data(|data| data.get_temp::<String>(shown)).as_ref() != Some(name)
                {
                    ui.data_mut(|data| data.insert_temp(shown, name.clone()));
                    line.scroll_to_me(None);
                }
                if line.clicked() {
                    self.style.clone_from(name);
                    take_up(editor, name);
                }
            }
        });
    }

    fn act(&self, editor: &mut Editor, action: Option<Action>) {
        match action {
            Some(Action::Change(change)) => {
                // A room is drawn with its top cut away, which would hide the roof that it is being given.
                if let Change::Put(_, seat) = &change {
                    editor.level.cuts &= !self.roles.part(seat).is_some_and(|part| part.duty.is_of_roof());
                }
                editor.attempt(|document| change.apply(document));
            }
            Some(Action::Take(piece)) if let Some(tile) = piece.tile(editor.document.world()) => {
                editor.kit.set_tile(editor.document.world(), tile);
                editor.set_tool(ToolKind::Draw);
            }
            Some(Action::Take(_)) => editor.notices.note("That is a pattern, which stands for many tiles."),
            Some(Action::Edit) => editor.kit.edited_style = Some(self.style.clone()),
            Some(Action::Say(text)) => editor.notices.note(text),
            None => {}
        }
    }
}

impl Board<'_> {
    /// Shows what is being dragged, and says so if it is let go over nothing.
    fn follow_pointer(&mut self, ui: &Ui, piece: &Piece) {
        let (pointer, is_released) =
            ui.input(|input| (input.pointer.latest_pos(), input.pointer.any_released()));
        if is_released {
            self.action
                .get_or_insert(Action::Say("Nothing changed. Drop a piece on one of the style's roles."));
        } else if let Some(pointer) = pointer {
            let area =
                Area::new(Id::unique("held piece")).order(Order::Tooltip).interactable(false).fade_in(false);
            area.fixed_pos(pointer + vec2(10.0, 10.0)).show(ui.ctx(), |ui| {
                let (rect, _) = ui.allocate_exact_size(chip::SIZE, Sense::hover());
                self.paint(ui, rect, piece, true);
            });
        }
    }
}
