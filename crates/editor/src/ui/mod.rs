//! The interface. It keeps no state that matters: all of that is in the editor and the session.

mod arrange;
mod brush_options;
mod commands;
mod dialogs;
mod history;
mod inspector;
mod keys;
mod kit;
mod layers;
mod maps;
mod menus;
mod offer;
mod outliner;
mod palette;
mod problems;
mod status;
mod styles;
mod theme;
mod thumbnails;
mod tools;
mod verbs;
mod view;
mod widgets;

use crate::editor::Editor;
use crate::session::Session;
use eframe::egui::{CentralPanel, Context, Panel, Popup, ScrollArea, Ui};
use eframe::egui_wgpu::RenderState;
use inspector::Inspector;
pub(crate) use keys::install as install_keys;
#[cfg(target_arch = "wasm32")]
pub(crate) use keys::takes_key;
use palette::Palette;
use problems::Problems;
#[cfg(test)]
pub(crate) use theme::colour_of;
use thumbnails::Thumbnails;
pub(crate) use view::View;

/// What commands and panels act on.
pub(crate) struct Desk {
    pub(crate) editor: Editor,
    pub(crate) session: Session,
    pub(crate) shows_stats: bool,
    pub(crate) has_shadows: bool,
    verbs: verbs::VerbsWindow,
}

impl Desk {
    pub(crate) fn new(editor: Editor, session: Session) -> Self {
        Self { editor, session, shows_stats: false, has_shadows: true, verbs: Default::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Inspector,
    Style,
    Problems,
    History,
}

pub(crate) struct Screen {
    pub(crate) view: View,
    thumbnails: Thumbnails,
    palette: Palette,
    inspector: Inspector,
    outliner: outliner::Outliner,
    styles: styles::StylePanel,
    kit: kit::KitPanel,
    problems: Problems,
    tab: Tab,
    /// Whether the last frame ended with a menu or a dialog open, or with typing under way. The key or the
    /// click that ends those is not also meant for the world.
    was_covered: bool,
    was_typing: bool,
}

impl Screen {
    pub(crate) fn new(context: &Context, gpu: RenderState, name: String) -> Self {
        theme::install(context);
        Self {
            thumbnails: Thumbnails::new(gpu.clone()),
            view: View::new(gpu, name),
            palette: Palette::default(),
            inspector: Inspector::default(),
            outliner: Default::default(),
            styles: styles::StylePanel::default(),
            kit: kit::KitPanel::default(),
            problems: Problems::default(),
            tab: Tab::Inspector,
            was_covered: false,
            was_typing: false,
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.thumbnails.is_busy()
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let context = ui.ctx().clone();
        self.styles.catch_up(&context, &mut desk.editor);
        // Dragging or typing a number in a panel is one undo step, as a drag in the view is.
        if !desk.editor.is_pressed() {
            let is_typing =
                context.text_edit_focused() && !context.input(|input| input.pointer.any_pressed());
            if is_typing || context.dragged_id().is_some() && !self.view.is_dragged() {
                desk.editor.document.begin_gesture();
            } else {
                desk.editor.attempt(|document| document.end_gesture());
            }
        }
        self.thumbnails.begin(&desk.editor);

        Panel::top("menus").frame(theme::bar()).show(ui, |ui| menus::show(ui, desk));
        Panel::bottom("status").frame(theme::bar()).show(ui, |ui| status::show(ui, desk, &self.view));
        if desk.editor.play.is_none() {
            self.show_panels(ui, desk);
        }
        let is_covered =
            self.was_covered || desk.session.dialog.is_some() || desk.session.blocker().is_some();
        let has_keys = !is_covered && !self.was_typing && !context.text_edit_focused();
        if !is_covered {
            view::take_lock_keys(&context, &mut desk.editor);
            commands::take_shortcuts(&context, desk, has_keys);
        }
        CentralPanel::no_frame().show(ui, |ui| self.view.show(ui, desk, !is_covered, has_keys));
        self.thumbnails.draw(&mut desk.editor, &mut self.view);
        if desk.editor.play.is_none() {
            desk.verbs.show(&context, &mut desk.editor, self.view.rect());
        }
        if desk.editor.play.is_none() {
            arrange::show_cards(ui, desk, self.view.rect());
        }
        status::show_notices(&context, &mut desk.editor, self.view.rect());
        let has_dialog = dialogs::show(&context, desk);
        (self.was_covered, self.was_typing) =
            (has_dialog || Popup::is_any_open(&context), context.text_edit_focused());
    }

    fn show_panels(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let strip = Panel::left("tools").resizable(false).exact_size(tools::STRIP_WIDTH);
        strip.frame(theme::strip()).show(ui, |ui| tools::show_strip(ui, desk));
        // It lies above the side panels, so that it fits a narrow window.
        Panel::top("options")
            .frame(theme::panel().inner_margin(6))
            .show(ui, |ui| tools::show_options(ui, desk));
        let right = Panel::right("details").default_size(288.0).size_range(250.0..=520.0);
        right.frame(theme::panel().inner_margin(0)).show(ui, |ui| {
            // A style's form is long, so the layers have a smaller panel while it shows.
            let (id, size) = if self.tab == Tab::Style { ("few layers", 130.0) } else { ("layers", 250.0) };
            let layers = Panel::top(id).resizable(true).default_size(size).size_range(110.0..=600.0);
            layers.frame(theme::panel()).show(ui, |ui| self.outliner.show(ui, desk));
            CentralPanel::no_frame().frame(theme::panel()).show(ui, |ui| self.show_details(ui, desk));
        });
        if desk.session.shows_kit {
            let kit = Panel::bottom("kit").resizable(true).default_size(216.0).size_range(130.0..=520.0);
            kit.frame(theme::panel().inner_margin(0))
                .show(ui, |ui| self.kit.show(ui, desk, &mut self.thumbnails));
        }
        let palette = Panel::left("palette").default_size(262.0).size_range(200.0..=520.0);
        palette.frame(theme::panel()).show(ui, |ui| self.palette.show(ui, desk, &mut self.thumbnails));
    }

    fn show_details(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let problems = match self.problems.count(desk) {
            0 => "Problems".into(),
            count => format!("Problems ({count})"),
        };
        let tabs = [
            (Tab::Inspector, "Inspector"),
            (Tab::Style, "Style"),
            (Tab::Problems, &problems),
            (Tab::History, "History"),
        ];
        if self.styles.follow(&mut desk.editor) {
            self.tab = Tab::Style;
        }
        widgets::tabs(ui, &mut self.tab, &tabs);
        match self.tab {
            Tab::Inspector => {
                let scroll = ScrollArea::vertical().auto_shrink(false);
                scroll.show(ui, |ui| self.inspector.show(ui, desk, &mut self.thumbnails));
            }
            Tab::Style => self.styles.show(ui, &mut desk.editor, &mut self.thumbnails),
            Tab::Problems => self.problems.show(ui, desk),
            Tab::History => history::show(ui, &mut desk.editor),
        }
    }
}
