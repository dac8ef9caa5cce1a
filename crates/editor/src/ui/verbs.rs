//! A window for scripts of verbs.

use super::{theme, widgets};
use crate::editor::Editor;
use crate::selection::Selection;
use eframe::egui::{
    Align, Align2, Button, Context, Key, Layout, Modifiers, Rect, RichText, ScrollArea, TextEdit, Ui, Window,
    vec2,
};

#[derive(Default)]
pub(crate) struct VerbsWindow {
    is_open: bool,
    /// Whether the text has yet to take the keyboard.
    is_new: bool,
    script: String,
    /// Why the last run failed.
    failure: Option<String>,
}

/// The selection, as a verb takes it.
fn words_for(editor: &Editor) -> Option<String> {
    match editor.selection {
        Selection::Cell { cell, .. } => Some(cell.to_string()),
        Selection::Box(area) => Some(format!("{} {}", area.min(), area.max())),
        _ => None,
    }
}

impl VerbsWindow {
    pub(super) fn toggle(&mut self) {
        (self.is_open, self.is_new) = (!self.is_open, true);
    }

    pub(super) fn show(&mut self, context: &Context, editor: &mut Editor, view: Rect) {
        let mut is_open = self.is_open;
        let window = Window::new("Verbs").open(&mut is_open).collapsible(false).resizable(false);
        let window = window.pivot(Align2::LEFT_BOTTOM).default_pos(view.left_bottom() + vec2(10.0, -10.0));
        window.frame(theme::card()).default_width(440.0).show(context, |ui| self.contents(ui, editor));
        self.is_open = is_open;
    }

    fn contents(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let id = ui.scope_id().with("script");
        let is_entered = ui.memory(|memory| memory.has_focus(id))
            && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Enter));
        ScrollArea::vertical().id_salt("text").max_height(160.0).show(ui, |ui| {
            let text = TextEdit::multiline(&mut self.script).id(id).code_editor().desired_rows(4);
            let text = text.hint_text("fill 0,0,0 9,0,9 grass").desired_width(f32::INFINITY);
            let text = ui.add(text).accessible_name("Script");
            if text.changed() {
                self.failure = None;
            }
            if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
                text.request_focus();
            }
        });
        if let Some(failure) = &self.failure {
            ui.colored_label(theme::DANGER, failure);
        }
        ui.horizontal(|ui| {
            let words = words_for(editor);
            let insert = ui.add_enabled(words.is_some(), Button::new("Add the selection's cells"));
            if insert.on_disabled_hover_text("Select a tile or a box first").clicked() {
                self.script = format!("{} {} ", self.script.trim_end_matches(' '), words.unwrap_or_default());
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Run").on_hover_text("As one undo step   Ctrl+Enter").clicked() || is_entered {
                    self.failure = editor.run_script(&self.script).err().map(|error| format!("{error:#}"));
                }
            });
        });
        self.usage(ui, editor);
    }

    /// The verbs that begin as the last line does. A click writes one's name.
    fn usage(&mut self, ui: &mut Ui, editor: &Editor) {
        let start = self.script.rfind('\n').map_or(0, |end| end + 1);
        let typed = self.script[start..].split_whitespace().next().unwrap_or_default().to_owned();
        let mut usage = editor.studio.verbs().usage();
        usage.retain(|line| line.starts_with(&typed));
        usage.sort();
        ui.separator();
        ScrollArea::vertical().id_salt("usage").max_height(110.0).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for line in &usage {
                let name = line.split(' ').next().unwrap_or_default();
                let text = RichText::new(line).monospace().size(11.5).color(theme::FAINT);
                if widgets::line(ui, false, text, "").on_hover_text(line).clicked() {
                    let end = start + self.script[start..].find(&typed).unwrap_or_default() + typed.len();
                    let rest = self.script[end..].trim_start();
                    self.script = format!("{}{name} {rest}", &self.script[..start]);
                }
            }
        });
    }
}
