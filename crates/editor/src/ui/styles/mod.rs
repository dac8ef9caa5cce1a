//! The Style tab: every key of one of the tileset's styles, which the world follows as they change.

mod fields;
mod form;
mod grid;
mod picker;
mod pieces;

use super::thumbnails::Thumbnails;
use super::{theme, widgets};
use crate::document::TilesetHome;
use crate::editor::Editor;
use crate::styles::Sheet;
use crate::styles::templates::{TEMPLATES, Template};
use crate::tools::ToolKind;
use eframe::egui::{Align, Button, Context, Label, Layout, Panel, Popup, Response, RichText, ScrollArea, Ui};
use form::Form;
use lucide_icons::Icon;

/// In seconds: the longest that a drag waits for the view to show its last change.
const PATIENCE: f64 = 0.4;

#[derive(Default)]
pub(super) struct StylePanel {
    style: String,
    /// The styles of the selected brush and of the tool in the last frame. The tab turns to one that changes.
    followed: [Option<String>; 2],
    /// With the editor's `art` and the revision of its drafts.
    sheet: Option<((String, u64, u64), Sheet)>,
    /// The line of help for the key under the pointer.
    help: Option<&'static str>,
    /// The style whose latest change waits for the view, and when the world last took one.
    put_off: Option<String>,
    changed_at: f64,
}

/// The menu of what a new style can begin as, under `button`.
pub(super) fn new_style_menu(button: &Response, editor: &mut Editor) {
    Popup::menu(button).show(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for Template { title, name, keys, .. } in TEMPLATES {
            if ui.button(*title).clicked() {
                let name = editor.new_style(name, keys);
                editor.kit.edited_style = editor.notices.check(name);
            }
        }
    });
}

/// What else can be done with a style.
pub(super) fn style_menu(ui: &mut Ui, editor: &mut Editor, style: &str) {
    if ui.button("Duplicate the style").clicked() {
        let name = editor.duplicate_style(style);
        editor.kit.edited_style = editor.notices.check(name);
    }
    let name = if editor.has_starter_style(style) { "Go back to the starter's" } else { "Delete the style" };
    if ui.button(name).clicked() {
        let result = editor.delete_style(style);
        editor.notices.check(result);
    }
}

/// Takes up the tool that draws with a style.
pub(super) fn take_up(editor: &mut Editor, style: &str) {
    let rules = editor.document.world().brushes().rules().clone();
    if rules.area_styles().any(|own| own == style) {
        style.clone_into(&mut editor.kit.area_style);
        editor.set_tool(ToolKind::Area);
    } else if rules.network_styles().any(|own| own == style) {
        style.clone_into(&mut editor.kit.path_style);
        editor.set_tool(ToolKind::Path);
    } else {
        editor.notices.note(format!("“{style}” cannot paint until it has what it needs."));
    }
}

/// A problem without the style's name, which the form shows anyway.
fn reworded(problem: &str, style: &str) -> String {
    let name = format!("style `{style}`");
    let mut text = problem.replace(&format!("{name}: "), "").replace(&name, "it");
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text + "."
}

impl StylePanel {
    /// Turns to the style that the user has just chosen. Says whether they asked for this tab.
    pub(super) fn follow(&mut self, editor: &mut Editor) -> bool {
        let world = editor.document.world();
        let selected = editor.selection.brush().and_then(|id| crate::selection::brush(world, id));
        let held = match editor.tool() {
            ToolKind::Path => Some(&*editor.kit.path_style),
            ToolKind::Area => Some(&*editor.kit.area_style),
            _ => None,
        };
        for (now, before) in [selected.map(|brush| brush.style()), held].into_iter().zip(&mut self.followed) {
            if now != before.as_deref() {
                *before = now.map(str::to_owned);
                now.filter(|style| !style.is_empty()).inspect(|style| self.style = (*style).to_owned());
            }
        }
        editor.kit.edited_style.take().map(|style| self.style = style).is_some()
    }

    /// Each change has all that is in view painted afresh, so one in every frame of a drag would never show.
    fn must_wait(&self, context: &Context, editor: &Editor) -> bool {
        let is_recent = context.input(|input| input.time) < self.changed_at + PATIENCE;
        context.dragged_id().is_some() && is_recent && !editor.shown.is_settled
    }

    /// Makes the change that has waited. Call it before the end of a drag ends the undo step.
    pub(super) fn catch_up(&mut self, context: &Context, editor: &mut Editor) {
        if self.put_off.is_some() && !self.must_wait(context, editor) {
            self.changed_at = context.input(|input| input.time);
            self.put_off.take().into_iter().for_each(|style| editor.change_style(&style, Vec::new()));
        }
    }

    fn sheet(&mut self, editor: &mut Editor) -> Option<Sheet> {
        let key = (self.style.clone(), editor.art, editor.drafts.revision);
        if self.sheet.as_ref().is_none_or(|(own, _)| *own != key) {
            self.sheet = editor.style_sheet(&self.style).ok().map(|sheet| (key, sheet));
        }
        self.sheet.as_ref().map(|(_, sheet)| sheet.clone())
    }

    fn header(&mut self, ui: &mut Ui, editor: &mut Editor, names: &[String]) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = |ui: &mut Ui, icon, name| {
                    widgets::icon_toggle(ui, icon, name, false, widgets::ROW_HEIGHT).on_hover_text(name)
                };
                if !names.is_empty() {
                    let more = button(ui, Icon::EllipsisVertical, "More for this style");
                    Popup::menu(&more).show(|ui| style_menu(ui, editor, &self.style));
                }
                new_style_menu(&button(ui, Icon::Plus, "New style"), editor);
                if names.is_empty() {
                    return;
                }
                if button(ui, Icon::Brush, "Draw with this style").clicked() {
                    take_up(editor, &self.style);
                }
                Popup::menu(&button(ui, Icon::ChevronDown, "Choose a style")).show(|ui| {
                    ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                        ui.spacing_mut().item_spacing.y = 1.0;
                        for name in names {
                            if ui.add(Button::selectable(*name == self.style, name)).clicked() {
                                self.style.clone_from(name);
                            }
                        }
                    });
                });
                let typed = ui.push_id(&self.style, |ui| widgets::text(ui, "Name of the style", &self.style));
                if let Some(name) = typed.inner.as_deref().map(str::trim).filter(|name| *name != self.style) {
                    let result = editor.rename_style(&self.style, name);
                    editor.notices.check(result).inspect(|()| name.clone_into(&mut self.style));
                }
            });
        });
    }

    /// Says what is amiss, or what the key under the pointer does, or else where changes go.
    fn footer(&self, ui: &mut Ui, editor: &mut Editor, sheet: &Sheet, home: &TilesetHome) {
        if let Some(problem) =
            editor.drafts.problem(&self.style).map(|problem| reworded(problem, &self.style))
        {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if widgets::icon_button(ui, Icon::X, "Drop the unfinished change") {
                        editor.drafts.discard(&self.style);
                    }
                    let text = RichText::new(format!("Not applied yet. {problem}")).color(theme::ACCENT);
                    ui.with_layout(Layout::top_down(Align::Min), |ui| {
                        ui.add(Label::new(text.small()).wrap())
                    });
                });
            });
        }
        let place = match home {
            TilesetHome::File(file) => file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            _ => "this world".into(),
        };
        let text = match (self.help, home) {
            (_, TilesetHome::Locked(why)) => reworded(why, ""),
            (Some(help), _) => help.to_owned(),
            _ if sheet.is_inherited => {
                format!("This style is the starter's. A change gives {place} its own copy.")
            }
            (_, TilesetHome::File(_)) => {
                format!("Changes are written to {place} at once, for every world that uses it.")
            }
            _ => "Changes are saved with this world, which holds its tileset.".into(),
        };
        ui.scope(|ui| {
            ui.set_min_height(30.0);
            ui.add(Label::new(RichText::new(text).weak().small()).wrap());
        });
    }

    pub(super) fn show(&mut self, ui: &mut Ui, editor: &mut Editor, thumbnails: &mut Thumbnails) {
        let names = editor.style_names();
        if !names.contains(&self.style) {
            let held = Some(&editor.kit.path_style).filter(|held| names.contains(held));
            self.style = held.or(names.first()).cloned().unwrap_or_default();
        }
        self.header(ui, editor, &names);
        let Some(sheet) = self.sheet(editor) else {
            return widgets::hint(ui, "A style says what a brush builds. Press + to make one.");
        };
        let home = editor.document.tileset_home();
        let frame = theme::panel().inner_margin(eframe::egui::Margin { top: 5, ..Default::default() });
        Panel::bottom("style help")
            .frame(frame)
            .resizable(false)
            .show(ui, |ui| self.footer(ui, editor, &sheet, &home));

        let problem = editor
            .drafts
            .problem(&self.style)
            .map_or(String::new(), |problem| reworded(problem, &self.style));
        let mut form = Form::new(editor.document.world(), thumbnails, &sheet, &problem);
        form.is_locked = matches!(home, TilesetHome::Locked(_));
        ScrollArea::vertical().id_salt(&self.style).auto_shrink(false).show(ui, |ui| {
            ui.push_id(&self.style, |ui| form.show(ui));
        });
        let Form { changes, help, remark, .. } = form;
        if std::mem::replace(&mut self.help, help) != help || !changes.is_empty() {
            ui.ctx().request_repaint();
        }
        remark.into_iter().for_each(|remark| editor.notices.note(remark));
        if changes.is_empty() {
            return;
        }
        if self.must_wait(ui.ctx(), editor) {
            editor.put_off(&self.style, changes);
            self.put_off = Some(self.style.clone());
        } else {
            (self.put_off, self.changed_at) = (None, ui.input(|input| input.time));
            editor.change_style(&self.style, changes);
        }
    }
}
