//! The controls for single keys: numbers, switches, choices, tags, and lists and tables of those.

use super::form::{Form, SMALL_BUTTON, name_of, small_button, under};
use super::picker::{self, Offer};
use crate::styles::Change;
use crate::styles::keys::{Control, Key};
use crate::ui::{theme, widgets};
use eframe::egui::{
    Align, Button, Checkbox, DragValue, Label, Layout, Popup, PopupCloseBehavior, RichText, Ui, vec2,
};
use lucide_icons::Icon;
use tilecraft::brush::Style;
use toml::Value;
use toml_edit::Array;

const AUTOMATIC: &str = "automatic";

fn words(value: Option<&Value>) -> Vec<&str> {
    value.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
}

fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// As a person would write it: `2` and `0.45`.
fn number(value: f64) -> toml_edit::Value {
    let value = (value * 1000.0).round() / 1000.0;
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}

/// A number to drag or type. Returns it when it changes.
fn drag(ui: &mut Ui, name: &str, control: Control, old: f64) -> Option<f64> {
    let mut value = old;
    let drag = match control {
        Control::Whole(least, most) => {
            DragValue::new(&mut value).range(least..=most).speed(0.08).max_decimals(0)
        }
        Control::Real(least, most) => DragValue::new(&mut value)
            .range(least..=most)
            .speed(((most - least) / 250.0).min(0.25))
            .max_decimals(3),
        _ => return None,
    };
    let drag = drag.custom_formatter(|value, _| number(value).to_string());
    let is_changed = ui.add(drag.clamp_existing_to_range(false)).accessible_name(name).changed();
    let value = if let Control::Whole(..) = control { value.round() } else { value };
    (is_changed && value != old).then_some(value)
}

/// What a number is when it is first given.
fn first_number(control: Control) -> f64 {
    match control {
        Control::Whole(1, _) => 3.0,
        Control::Whole(least, most) => 0.clamp(least, most) as f64,
        Control::Real(least, most) => least.midpoint(most),
        _ => 0.0,
    }
}

/// A word that a click takes out of its list.
fn chip(ui: &mut Ui, word: &str, name: &str) -> bool {
    let button = Button::new((RichText::new(word).size(12.5), theme::icon(Icon::X).size(11.0))).truncate();
    ui.add(button).accessible_name(format!("Remove {word} from {name}")).clicked()
}

impl Form<'_> {
    pub(super) fn control(&mut self, ui: &mut Ui, path: &[String], control: Control) {
        let (name, value) = (name_of(path), self.value(path));
        let add = |ui: &mut Ui| small_button(ui, Icon::Plus, &format!("Add to {name}"), "Add one");
        match control {
            Control::Whole(..) | Control::Real(..) => {
                let new = match value.and_then(as_number) {
                    Some(old) => drag(ui, &name, control, old),
                    None => {
                        let button =
                            ui.button(RichText::new("not set").weak()).accessible_name(format!("Set {name}"));
                        button.clicked().then(|| first_number(control))
                    }
                };
                new.into_iter().for_each(|new| self.set(path, number(new)));
            }
            Control::Numbers(parts, control) => {
                let old = Vec::from_iter(
                    value.and_then(Value::as_array).into_iter().flatten().filter_map(as_number),
                );
                let row = ui.horizontal(|ui| {
                    let new = |(part, old): (_, &f64)| {
                        drag(ui, &format!("{name} {part}"), *control, *old).unwrap_or(*old)
                    };
                    Vec::from_iter(parts.iter().zip(&old).map(new))
                });
                if row.inner != old {
                    self.set(path, Array::from_iter(row.inner.into_iter().map(number)));
                }
            }
            Control::Switch => {
                let old = value.and_then(Value::as_bool);
                let mut is_on = old == Some(true);
                let switch = Checkbox::new(&mut is_on, if old.is_none() { AUTOMATIC } else { "" });
                if ui.add(switch.indeterminate(old.is_none())).accessible_name(name).changed() {
                    self.set(path, is_on);
                }
            }
            Control::Choice(all) => {
                let shown = value.and_then(Value::as_str).unwrap_or(AUTOMATIC);
                let chosen =
                    widgets::choice(ui, &name, shown, || all.iter().map(|word| (*word, (*word).to_owned())));
                chosen.into_iter().for_each(|word| self.set(path, word));
            }
            Control::Choices(all) => self.choices(ui, path, all),
            Control::Text => {
                let typed = widgets::text(ui, &name, value.and_then(Value::as_str).unwrap_or_default());
                typed.into_iter().for_each(|text| self.set(path, text));
            }
            Control::Pieces => self.pieces(ui, path, Offer::Kinds),
            Control::Prefabs => self.pieces(ui, path, Offer::Prefabs),
            Control::Tags => {
                let (old, mut new) = (words(value), None);
                ui.horizontal_wrapped(|ui| {
                    let kept = Vec::from_iter(old.iter().copied().filter(|tag| !chip(ui, tag, &name)));
                    let added = picker::word(&add(ui), &old, || picker::tags(self.world));
                    if kept.len() < old.len() || added.is_some() {
                        new = Some(Array::from_iter(kept.into_iter().chain(added.as_deref())));
                    }
                });
                new.into_iter().for_each(|tags| self.set(path, tags));
            }
            Control::List(inner) => {
                let count = value.and_then(Value::as_array).map_or(0, Vec::len);
                (0..count).for_each(|place| self.entry(ui, &under(path, place), *inner, None));
                let button = add(ui);
                let new = match inner {
                    Control::Pieces => self.pick(&button, Offer::Kinds).map(Into::into),
                    _ => button.clicked().then(|| number(count as f64)),
                };
                self.changes.extend(new.map(|new| Change::Push(path.to_vec(), new)));
            }
            Control::ByTag(inner) => self.entries(ui, path, *inner, picker::tags),
            Control::ByPathStyle(inner) => self.entries(ui, path, *inner, |world| {
                let styles = world.tileset().styles().iter();
                styles
                    .filter(|(_, style)| matches!(style, Style::Path(_)))
                    .map(|(name, _)| name.clone())
                    .collect()
            }),
            Control::Letters => {
                let letters = value.and_then(Value::as_table).into_iter().flat_map(|table| table.keys());
                letters.for_each(|letter| self.entry(ui, &under(path, letter), Control::Text, Some(letter)));
                ui.label(RichText::new("Drawing a tag or a kind adds its letter.").weak().small());
            }
            Control::Table(_) | Control::Optional(_) | Control::Rules(..) | Control::Pattern => {}
        }
    }

    fn choices(&mut self, ui: &mut Ui, path: &[String], all: &[&str]) {
        let mut chosen = words(self.value(path));
        let shown = if chosen.is_empty() { AUTOMATIC.into() } else { chosen.join(", ") };
        let button = ui.add(Button::new(shown).truncate()).accessible_name(name_of(path));
        Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for word in all {
                let mut is_on = chosen.contains(word);
                if ui.checkbox(&mut is_on, *word).changed() {
                    chosen.retain(|own| own != word);
                    chosen.extend(is_on.then_some(*word));
                    match chosen[..] {
                        [] => self.remove(path),
                        [only] => self.set(path, only),
                        _ => self.set(path, Array::from_iter(chosen.iter().copied())),
                    }
                }
            }
        });
    }

    /// One value of a list or a table, which can be taken out.
    fn entry(&mut self, ui: &mut Ui, path: &[String], control: Control, label: Option<&str>) {
        ui.push_id(path, |ui| {
            ui.horizontal_top(|ui| {
                if let Some(label) = label {
                    let width = if label.chars().count() == 1 { 12.0 } else { 48.0 };
                    ui.allocate_ui_with_layout(
                        vec2(width, 22.0),
                        Layout::left_to_right(Align::Center),
                        |ui| {
                            ui.set_min_width(width);
                            ui.add(Label::new(RichText::new(label).size(12.5)).truncate());
                        },
                    );
                }
                let room = vec2((ui.available_width() - SMALL_BUTTON - 4.0).max(30.0), 22.0);
                ui.allocate_ui_with_layout(room, Layout::top_down(Align::Min), |ui| {
                    self.control(ui, path, control)
                });
                if small_button(ui, Icon::X, &format!("Remove {}", name_of(path)), "Remove it").clicked() {
                    self.remove(path);
                }
            });
        });
    }

    fn entries(
        &mut self,
        ui: &mut Ui,
        path: &[String],
        control: Control,
        offer: fn(&tilecraft::World) -> Vec<String>,
    ) {
        let table = self.value(path).and_then(Value::as_table);
        let keys = Vec::from_iter(table.into_iter().flat_map(|table| table.keys().map(String::as_str)));
        keys.iter().for_each(|key| self.entry(ui, &under(path, key), control, Some(key)));
        let button = small_button(ui, Icon::Plus, &format!("Add to {}", name_of(path)), "Add one");
        if let Some(key) = picker::word(&button, &keys, || offer(self.world)) {
            self.set(
                &under(path, key),
                if let Control::Pieces = control { Array::new().into() } else { number(1.0) },
            );
        }
    }

    /// The keys that only a custom style's brush type knows, as TOML.
    pub(super) fn own_keys(&mut self, ui: &mut Ui, known: &[Key]) {
        let all = self.written(&[]).and_then(Value::as_table).into_iter().flatten();
        let mut typed = None;
        for (key, value) in all.filter(|(key, _)| *key != "type" && known.iter().all(|own| own.name != *key))
        {
            self.row(ui, std::slice::from_ref(key), |_, ui| {
                typed = typed
                    .take()
                    .or(widgets::text(ui, key, &value.to_string()).map(|text| (key.clone(), text)));
            });
        }
        widgets::hint(ui, "Add a key of the brush type's own, as name = value:");
        if let Some(line) = widgets::text(ui, "New key", "") {
            let (key, value) = line.split_once('=').unwrap_or((&line, ""));
            typed = Some((key.trim().to_owned(), value.to_owned()));
        }
        if let Some((key, text)) = typed {
            match text.trim().parse::<toml_edit::Value>() {
                Ok(value) => self.set(&[key], value),
                Err(_) => self.remark = Some(format!("“{key}” needs a value such as 3, true or \"stone\".")),
            }
        }
    }
}
