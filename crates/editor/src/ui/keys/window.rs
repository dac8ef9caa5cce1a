//! The window that lists the keys, in which a click changes one.

use super::{Action, Keymap, When, change};
use crate::notices::Notices;
use crate::ui::palette::matches;
use crate::ui::{theme, widgets};
use eframe::egui::{
    Align, Button, Event, Key, KeyboardShortcut, Label, Layout, Modifiers, RichText, ScrollArea, TextEdit,
    Ui, vec2,
};
use lucide_icons::Icon;

const NAME_WIDTH: f32 = 150.0;
const LINE: f32 = 22.0;

const MOUSE: [(&str, &str); 3] = [
    ("Orbit, or look around", "Right drag, or Alt+drag"),
    ("Pan", "Middle drag, or Shift+right drag"),
    ("Zoom", "Wheel"),
];

/// The titles in each column.
const GROUPS: [&[&str]; 2] = [&["Tools", "Edit", "File"], &["Camera", "View", "Play"]];

#[derive(Clone, Default)]
struct State {
    search: String,
    was_searching: bool,
    /// The action that the next key goes to, and which of its keys that replaces.
    listening: Option<(Action, usize)>,
    remark: &'static str,
}

fn group(action: Action) -> &'static str {
    match (action, action.when()) {
        (Action::Command(command), _) => command.group(),
        (Action::Held(_), When::Playing) => "Play",
        (Action::Held(_), When::Dragging) => "Edit",
        (Action::Held(_), _) => "Camera",
    }
}

fn is_modifier(key: Key) -> bool {
    ["Shift", "Control", "Alt", "Super"].iter().any(|name| key.name().starts_with(name))
}

/// What is asked of the keymap in one frame.
type Changes = Vec<(Action, Vec<KeyboardShortcut>)>;

impl State {
    /// Takes the keyboard for itself while it waits for a key.
    fn listen(&mut self, ui: &Ui, keymap: &Keymap, changes: &mut Changes) {
        let Some((action, place)) = self.listening else { return };
        let is_typed = |event: &mut Event| {
            matches!(event, Event::Key { .. } | Event::Text(_) | Event::Copy | Event::Cut | Event::Paste(_))
        };
        let events = ui.input_mut(|input| Vec::from_iter(input.events.extract_if(.., is_typed)));
        for event in events {
            let (key, held) = match event {
                Event::Key { key, pressed: true, modifiers, .. } if !is_modifier(key) => (key, modifiers),
                Event::Key { .. } | Event::Text(_) => continue,
                _ => return self.remark = "The keys for cut, copy and paste are the system's.",
            };
            let modifiers =
                Modifiers { alt: held.alt, shift: held.shift, command: held.command, ..Modifiers::NONE };
            if key == Key::Tab || held.ctrl && !held.command {
                return self.remark = "That key is the system's.";
            } else if matches!(action, Action::Held(_)) && !modifiers.is_none() {
                return self.remark = "This one takes a single key, with no Ctrl, Alt or Shift.";
            } else if key != Key::Escape {
                let (mut keys, new) = (keymap.keys(action), KeyboardShortcut::new(modifiers, key));
                keys.splice(place.min(keys.len())..keys.len().min(place + 1), []);
                keys.retain(|own| *own != new);
                keys.insert(place.min(keys.len()), new);
                changes.push((action, keys));
            }
            return (self.listening, self.remark) = (None, "");
        }
    }

    fn row(&mut self, ui: &mut Ui, keymap: &Keymap, action: Action, changes: &mut Changes) {
        let (name, keys) = (action.name(), keymap.keys(action));
        // The defaults have no clashes.
        let clashes = |key| if keymap.changed.is_empty() { Vec::new() } else { keymap.clashes(action, key) };
        ui.horizontal_wrapped(|ui| {
            label(
                ui,
                RichText::new(name).color(if keymap.is_changed(action) {
                    theme::ACCENT
                } else {
                    theme::FAINT
                }),
            );
            for place in 0..=keys.len() {
                let (key, is_listening) = (keys.get(place), self.listening == Some((action, place)));
                let button = match key {
                    _ if is_listening => Button::new("Press a key…").selected(true),
                    Some(key) => {
                        let colour = if clashes(*key).is_empty() { theme::TEXT } else { theme::DANGER };
                        Button::new(RichText::new(ui.ctx().format_shortcut(key)).color(colour))
                    }
                    None if action.is_fixed() => break,
                    None => Button::new(theme::icon(Icon::Plus).size(12.0).color(theme::FAINT))
                        .frame_when_inactive(false),
                };
                let title = if key.is_some() {
                    format!("Key {} of {name}", place + 1)
                } else {
                    format!("Add a key to {name}")
                };
                let button = ui.add_enabled(!action.is_fixed(), button).accessible_name(title);
                if button.clicked() {
                    button.surrender_focus();
                    (self.listening, self.remark) = (Some((action, place)).filter(|_| !is_listening), "");
                }
                let remove =
                    |ui: &mut Ui| widgets::icon_toggle(ui, Icon::Trash2, "Remove the key", false, LINE);
                if is_listening && key.is_some() && remove(ui).on_hover_text("Remove the key").clicked() {
                    changes.push((action, keys.iter().filter(|own| Some(*own) != key).copied().collect()));
                    self.listening = None;
                }
            }
            let reset =
                |ui: &mut Ui| widgets::icon_toggle(ui, Icon::Undo2, &format!("Reset {name}"), false, LINE);
            if keymap.is_changed(action) && reset(ui).on_hover_text("Back to the default").clicked() {
                changes.push((action, action.defaults()));
            }
        });
        for (other, theirs) in keys.iter().flat_map(|key| clashes(*key)) {
            ui.horizontal_wrapped(|ui| {
                let text = format!("{} is also “{}”.", ui.ctx().format_shortcut(&theirs), other.name());
                ui.label(RichText::new(text).small().color(theme::DANGER));
                let keep = |ui: &mut Ui| {
                    ui.small_button("Use it only here").accessible_name(format!("Use it only for {name}"))
                };
                if !other.is_fixed() && keep(ui).clicked() {
                    changes
                        .push((other, keymap.keys(other).into_iter().filter(|own| *own != theirs).collect()));
                }
            });
        }
    }

    fn column(&mut self, ui: &mut Ui, keymap: &Keymap, titles: &[&str], changes: &mut Changes) {
        ui.spacing_mut().item_spacing = vec2(3.0, 2.0);
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding) = (LINE - 2.0, vec2(6.0, 1.0));
        for &title in titles {
            let is_found = |action: &Action| {
                let is_its_key = |key: &KeyboardShortcut| {
                    ui.ctx().format_shortcut(key).eq_ignore_ascii_case(self.search.trim())
                };
                matches(&self.search, [action.name(), title].into_iter()) && self.search.trim().len() != 1
                    || keymap.keys(*action).iter().any(is_its_key)
            };
            let actions =
                Vec::from_iter(Action::all().filter(|action| group(*action) == title).filter(is_found));
            if actions.is_empty() {
                continue;
            }
            ui.strong(title);
            for (name, how) in MOUSE.into_iter().filter(|_| title == "Camera" && self.search.is_empty()) {
                ui.horizontal(|ui| (label(ui, RichText::new(name).weak()), ui.label(how)));
            }
            actions.into_iter().for_each(|action| self.row(ui, keymap, action, changes));
            ui.add_space(8.0);
        }
    }
}

fn label(ui: &mut Ui, text: RichText) {
    ui.allocate_ui_with_layout(vec2(NAME_WIDTH, LINE), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(vec2(NAME_WIDTH, LINE));
        ui.add(Label::new(text).truncate());
    });
}

pub(in crate::ui) fn show(ui: &mut Ui, notices: &mut Notices) {
    let (id, keymap, room) =
        (ui.scope_id().with("keys"), Keymap::of(ui.ctx()), ui.ctx().content_rect().size());
    let (mut state, mut changes) =
        (ui.data_mut(|data| data.remove_temp::<State>(id)).unwrap_or_default(), Vec::new());
    state.listen(ui, &keymap, &mut changes);
    // Enter ends the search, and not the window.
    let ends_search = state.was_searching && ui.input(|input| input.key_pressed(Key::Enter));
    ui.set_width((room.x - 100.0).min(780.0));
    ui.horizontal(|ui| {
        ui.heading("Keys and mouse");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let search = TextEdit::singleline(&mut state.search).hint_text("Search for a name or a key");
            let search = ui.add(search.desired_width(200.0).margin(vec2(6.0, 4.0)));
            state.was_searching = search.accessible_name("Search the keys").has_focus();
            if state.was_searching {
                state.listening = None;
            }
        });
    });
    let height = (room.y - 210.0).max(120.0);
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(height).max_height(height).show(ui, |ui| {
        ui.columns_const(|columns: &mut [Ui; 2]| {
            columns
                .iter_mut()
                .zip(GROUPS)
                .for_each(|(ui, titles)| state.column(ui, &keymap, titles, &mut changes));
        });
    });
    let mut is_closed = false;
    ui.horizontal(|ui| {
        match (state.remark, state.listening) {
            ("", None) => ui.weak("Click a key to change it."),
            ("", Some(_)) => ui.weak("Press the new key, or Escape to leave it."),
            (remark, _) => ui.colored_label(theme::ACCENT, remark),
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            is_closed = widgets::main_button(ui, "Close") && !ends_search;
            if ui.button("Reset all keys").clicked() {
                state.listening = None;
                notices
                    .check(change(ui.ctx(), |keymap| keymap.changed.clear()))
                    .inspect(|()| state.remark = "Every key is its default.");
            }
        });
    });
    if !changes.is_empty() {
        notices.check(change(ui.ctx(), |keymap| {
            changes.iter().for_each(|(action, keys)| keymap.set(*action, keys.clone()))
        }));
        ui.ctx().request_repaint();
    }
    // A window that is closed by a click elsewhere does not go on listening when it is next opened.
    if ui.input(|input| input.pointer.any_pressed()) && !ui.rect_contains_pointer(ui.min_rect()) {
        state.listening = None;
    }
    if is_closed {
        ui.close();
    } else {
        ui.data_mut(|data| data.insert_temp(id, state));
    }
}
