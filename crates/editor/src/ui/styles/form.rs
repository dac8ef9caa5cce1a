//! The layout of a style's form: its groups, rows, tables and rules.

use crate::styles::keys::{Control, Group, Key, TYPES};
use crate::styles::{Change, Path, Sheet, at};
use crate::ui::thumbnails::Thumbnails;
use crate::ui::{theme, widgets};
use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{
    Align, Atom, AtomExt, Button, Checkbox, Color32, Frame, Label, Layout, Popup, RichText, Sense, Stroke,
    Ui, vec2,
};
use lucide_icons::Icon;
use tilecraft::World;
use toml::Value;

const LABEL_WIDTH: f32 = 72.0;
pub(super) const SMALL_BUTTON: f32 = 20.0;

/// One frame of the form.
pub(super) struct Form<'a> {
    pub(super) world: &'a World,
    pub(super) thumbnails: &'a mut Thumbnails,
    pub(super) is_locked: bool,
    pub(super) changes: Vec<Change>,
    pub(super) help: Option<&'static str>,
    /// Why something that was asked for was not done.
    pub(super) remark: Option<String>,
    sheet: &'a Sheet,
    problem: &'a str,
}

pub(super) fn under(path: &[String], key: impl ToString) -> Path {
    path.iter().cloned().chain([key.to_string()]).collect()
}

/// What tests and screen readers call a control: `along 1 every`, with rules counted from 1.
pub(super) fn name_of(path: &[String]) -> String {
    let word = |key: &String| key.parse::<usize>().map_or(key.clone(), |place| (place + 1).to_string());
    Vec::from_iter(path.iter().map(word)).join(" ")
}

fn title_of(key: &str) -> String {
    let mut title = match key {
        "along" => "Things along it".into(),
        "ground" => "Lowest storey".into(),
        "key" => "Letters".into(),
        _ => key.replace('_', " "),
    };
    title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    title
}

pub(super) fn small_button(ui: &mut Ui, icon: Icon, name: &str, tip: &str) -> eframe::egui::Response {
    widgets::icon_toggle(ui, icon, name, false, SMALL_BUTTON).on_hover_text(tip)
}

/// A heading that folds away what is under it. `extra` adds buttons from the right.
fn fold(ui: &mut Ui, state: &mut CollapsingState, title: RichText, name: &str, extra: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            extra(ui);
            let icon = theme::icon(if state.is_open() { Icon::ChevronDown } else { Icon::ChevronRight });
            // Left to itself, a button would shorten its first text, which is the icon.
            let button =
                Button::new((icon, title.atom_shrink(true), Atom::grow())).frame(false).truncate().gap(3.0);
            let size = vec2(ui.available_width(), SMALL_BUTTON);
            if ui.add(button.min_size(size)).accessible_name(name).clicked() {
                state.toggle(ui);
            }
        });
    });
    state.store(ui.ctx());
}

/// What tells a rule from the others.
fn summary(rule: &Value) -> String {
    let things = ["kinds", "prefabs", "put"].into_iter().filter_map(|key| rule.get(key));
    let names = Vec::from_iter(things.flat_map(super::pieces::read).map(|piece| piece.kind));
    let nothing = if rule.get("layers").is_some() { "Puts nothing" } else { "Nothing chosen" };
    if names.is_empty() { nothing.into() } else { names.join(", ") }
}

impl<'a> Form<'a> {
    pub(super) fn new(
        world: &'a World,
        thumbnails: &'a mut Thumbnails,
        sheet: &'a Sheet,
        problem: &'a str,
    ) -> Self {
        Self {
            world,
            thumbnails,
            sheet,
            problem,
            is_locked: false,
            changes: Vec::new(),
            help: None,
            remark: None,
        }
    }

    /// The value that counts, which may be a default.
    pub(super) fn value(&self, path: &[impl AsRef<str>]) -> Option<&'a Value> {
        at(&self.sheet.full, path)
    }

    pub(super) fn written(&self, path: &[String]) -> Option<&'a Value> {
        at(&self.sheet.written, path)
    }

    pub(super) fn set(&mut self, path: &[String], value: impl Into<toml_edit::Value>) {
        self.changes.push(Change::Set(path.to_vec(), value.into()));
    }

    pub(super) fn remove(&mut self, path: &[String]) {
        self.changes.push(Change::Remove(path.to_vec()));
    }

    /// Whether the draft's problem is about this key, as far as its words tell.
    fn is_blamed(&self, path: &[String]) -> bool {
        let Some(key) = path.last().filter(|key| self.problem.contains(&format!("`{key}`"))) else {
            return false;
        };
        !self.problem.contains(&format!("needs `{key}`")) || self.written(path).is_none()
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        ui.spacing_mut().interact_size.y = 22.0;
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        ui.set_max_width(ui.available_width() - 6.0);
        let sort = self.value(&["type"]).and_then(Value::as_str);
        let Some((sort, groups)) = TYPES.iter().find(|(name, _)| Some(*name) == sort) else { return };
        self.groups(ui, &[], groups);
        if *sort == "custom" {
            self.own_keys(ui, groups[0].1);
        }
    }

    fn groups(&mut self, ui: &mut Ui, path: &[String], groups: &[Group]) {
        for (index, &(title, keys)) in groups.iter().enumerate() {
            if !title.is_empty() {
                let name = name_of(&under(path, title));
                let mut state =
                    CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with(&name), index == 0);
                if keys.iter().any(|key| self.is_blamed(&under(path, key.name))) {
                    state.set_open(true);
                }
                let text =
                    if path.is_empty() { RichText::new(title).strong() } else { RichText::new(title).weak() };
                fold(ui, &mut state, text, &name, |_| {});
                if !state.is_open() {
                    continue;
                }
            }
            keys.iter().for_each(|key| self.key(ui, &under(path, key.name), key));
        }
    }

    fn key(&mut self, ui: &mut Ui, path: &[String], key: &Key) {
        let before = self.help.take();
        let shown = ui.push_id(key.name, |ui| match key.control {
            Control::Table(groups) => self.table(ui, path, groups, false),
            Control::Optional(groups) => self.table(ui, path, groups, true),
            Control::Rules(groups, starts) => self.rules(ui, path, groups, starts),
            Control::Pattern => self.editable(ui, |form, ui| form.pattern(ui, path)),
            control => self.row(ui, path, |form, ui| form.control(ui, path, control)),
        });
        // The innermost key speaks.
        self.help =
            self.help.or(ui.rect_contains_pointer(shown.response.rect).then_some(key.help)).or(before);
    }

    fn editable(&mut self, ui: &mut Ui, add: impl FnOnce(&mut Self, &mut Ui)) {
        ui.add_enabled_ui(!self.is_locked, |ui| add(self, ui));
    }

    /// A key's name, its control, and a button that takes it out of the text.
    pub(super) fn row(&mut self, ui: &mut Ui, path: &[String], control: impl FnOnce(&mut Self, &mut Ui)) {
        let (is_written, key) = (self.written(path).is_some(), path.last().map_or("", |key| key));
        let colour = match (self.is_blamed(path), is_written) {
            (true, _) => theme::ACCENT,
            (false, true) => theme::TEXT,
            (false, false) => theme::FAINT,
        };
        ui.horizontal_top(|ui| {
            let line = Layout::left_to_right(Align::Center);
            ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 22.0), line, |ui| {
                ui.set_min_size(vec2(LABEL_WIDTH, 22.0));
                ui.add(Label::new(RichText::new(title_of(key)).color(colour).size(12.5)).truncate());
            });
            let width = (ui.available_width() - SMALL_BUTTON - 4.0).max(40.0);
            self.editable(ui, |form, ui| {
                ui.allocate_ui_with_layout(vec2(width, 22.0), Layout::top_down(Align::Min), |ui| {
                    ui.set_width(width);
                    control(form, ui);
                });
                let name = format!("Reset {}", name_of(path));
                if is_written
                    && small_button(ui, Icon::Undo2, &name, "Leave it out, and use the default").clicked()
                {
                    form.remove(path);
                }
            });
        });
    }

    fn table(&mut self, ui: &mut Ui, path: &[String], groups: &[Group], is_optional: bool) {
        let (name, was_on) = (name_of(path), self.written(path).is_some());
        let mut state =
            CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id(), was_on || path == ["top"]);
        let (title, mut is_on) = (title_of(path.last().map_or("", |key| key)), was_on);
        let was_open = state.is_open() && (was_on || !is_optional);
        state.set_open(was_open);
        fold(ui, &mut state, RichText::new(title).strong(), &name, |ui| {
            if is_optional {
                ui.add_enabled(!self.is_locked, Checkbox::without_text(&mut is_on))
                    .accessible_name(format!("Use {name}"));
            }
        });
        // To open one that is off is to want it.
        is_on |= is_optional && !was_on && state.is_open() && !self.is_locked;
        if is_on && !was_on {
            self.set(path, toml_edit::InlineTable::new());
            state.set_open(true);
            state.store(ui.ctx());
        } else if was_on && !is_on {
            self.remove(path);
        } else if state.is_open() {
            self.boxed(ui, |form, ui| form.groups(ui, path, groups));
        }
    }

    fn boxed(&mut self, ui: &mut Ui, add: impl FnOnce(&mut Self, &mut Ui)) {
        let frame = Frame::new().stroke(Stroke::new(1.0, theme::RAISED)).corner_radius(5).inner_margin(4);
        frame.fill(Color32::from_black_alpha(28)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            add(self, ui);
        });
    }

    fn rules(&mut self, ui: &mut Ui, path: &[String], groups: &[Group], starts: &[(&str, &str)]) {
        let rules = self.value(path).and_then(Value::as_array).map_or(&[][..], |rules| rules);
        let (name, id) = (name_of(path), ui.scope_id());
        let mut state = CollapsingState::load_with_default_open(ui.ctx(), id, true);
        let rule_state = |ui: &Ui, place: usize| {
            CollapsingState::load_with_default_open(ui.ctx(), id.with(place), rules.len() == 1)
        };
        let open = |ui: &Ui, place, is_open| {
            let mut state = rule_state(ui, place);
            state.set_open(is_open);
            state.store(ui.ctx());
        };
        let mut new = None;
        fold(ui, &mut state, RichText::new(title_of(&name)).strong(), &name, |ui| {
            self.editable(ui, |_, ui| {
                Popup::menu(&small_button(ui, Icon::Plus, &format!("Add to {name}"), "Add a rule")).show(
                    |ui| {
                        let clicked = starts.iter().filter(|(title, _)| ui.button(*title).clicked());
                        new = clicked.fold(None, |_, (_, keys)| keys.parse().ok());
                    },
                );
            });
        });
        for (place, rule) in rules.iter().enumerate().filter(|_| state.is_open()) {
            let (own, mut state) = (under(path, place), rule_state(ui, place));
            let name = name_of(&own);
            self.boxed(ui, |form, ui| {
                fold(ui, &mut state, summary(rule).into(), &name, |ui| {
                    form.editable(ui, |form, ui| {
                        let more = small_button(
                            ui,
                            Icon::EllipsisVertical,
                            &format!("More for {name}"),
                            "Move, copy or delete",
                        );
                        Popup::menu(&more).show(|ui| {
                            let moves = [
                                ("Move up", place.checked_sub(1)),
                                ("Move down", Some(place).filter(|_| place + 1 < rules.len())),
                            ];
                            for (title, first) in moves {
                                if ui.add_enabled(first.is_some(), Button::new(title)).clicked()
                                    && let Some(first) = first
                                {
                                    form.changes.push(Change::Swap(path.to_vec(), first));
                                    let was_open =
                                        [first, first + 1].map(|place| rule_state(ui, place).is_open());
                                    open(ui, first, was_open[1]);
                                    open(ui, first + 1, was_open[0]);
                                }
                            }
                            if ui.button("Duplicate the rule").clicked() {
                                new = form.written(&own).and_then(|rule| rule.to_string().parse().ok());
                            }
                            if ui.button("Delete the rule").clicked() {
                                form.remove(if rules.len() == 1 { path } else { &own });
                            }
                        });
                    });
                });
                if state.is_open() {
                    ui.push_id(place, |ui| form.groups(ui, &own, groups));
                }
            });
        }
        let is_new = ui.data_mut(|data| data.remove_temp::<bool>(id.with("new"))).is_some();
        if is_new {
            let end = ui.allocate_response(vec2(0.0, 0.0), Sense::hover());
            end.scroll_to_me(None);
        }
        if let Some(rule) = new {
            self.changes.push(Change::Push(path.to_vec(), rule));
            (0..=rules.len()).for_each(|place| open(ui, place, place == rules.len()));
            state.set_open(true);
            state.store(ui.ctx());
            ui.data_mut(|data| data.insert_temp(id.with("new"), true));
        }
    }
}
