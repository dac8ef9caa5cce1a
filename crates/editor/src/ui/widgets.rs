//! Small controls that several panels use. Each has a name, by which tests and scripts find it.

use super::theme;
use eframe::egui::emath::Numeric;
use eframe::egui::{
    Align2, Atom, Button, Color32, ComboBox, DragValue, Grid, Key, Label, Response, RichText, Role, Sense,
    Stroke, TextEdit, Ui, WidgetInfo, vec2,
};
use lucide_icons::Icon;

pub(super) const ROW_HEIGHT: f32 = 24.0;

/// A square button with an icon, which is lit if `is_on`.
pub(super) fn icon_toggle(ui: &mut Ui, icon: Icon, name: &str, is_on: bool, side: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_on, name));
    let (fill, colour) = match (is_on, response.hovered() || response.has_focus()) {
        (true, _) => (theme::CHOSEN, theme::ACCENT),
        (false, true) => (theme::HOVERED, Color32::WHITE),
        (false, false) => (Color32::TRANSPARENT, theme::TEXT),
    };
    ui.painter().rect_filled(rect, 5, fill);
    let font = theme::icon_font((side * 0.56).max(15.0).round());
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon.unicode(), font, colour);
    response
}

pub(super) fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> bool {
    icon_toggle(ui, icon, name, false, ROW_HEIGHT).on_hover_text(name).clicked()
}

pub(super) fn labelled_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    ui.button((theme::icon(icon), name)).accessible_name(name)
}

/// The answer that Enter gives.
pub(super) fn main_button(ui: &mut Ui, name: &str) -> bool {
    let text = (Atom::grow(), RichText::new(name).color(theme::BAR), Atom::grow());
    let button = Button::new(text).fill(theme::ACCENT).min_size(vec2(72.0, 0.0));
    let is_entered =
        ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|memory| memory.focused().is_none());
    ui.add(button).clicked() || is_entered
}

pub(super) fn tabs<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, tabs: &[(T, &str)]) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 9.0;
        for &(tab, name) in tabs {
            let text = RichText::new(name).color(if tab == *chosen { Color32::WHITE } else { theme::FAINT });
            let response = ui.add(Button::new(text).frame(false));
            if response.clicked() {
                *chosen = tab;
            }
            if tab == *chosen || response.hovered() {
                let colour = if tab == *chosen { theme::ACCENT } else { theme::HOVERED };
                ui.painter().hline(response.rect.x_range(), response.rect.bottom(), Stroke::new(2.0, colour));
            }
        }
    });
    ui.add_space(4.0);
}

/// Buttons side by side, of which one is chosen.
pub(super) fn segments<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, all: &[(T, &str)]) {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 1.0);
    for &(value, name) in all {
        if ui.add(Button::new(name).selected(value == *chosen)).clicked() {
            *chosen = value;
        }
    }
    ui.spacing_mut().item_spacing.x = spacing;
    ui.add_space(spacing);
}

/// A drop-down list. Its entries are only made while it is open. Returns the one that was just chosen.
pub(super) fn choice<T, I: IntoIterator<Item = (T, String)>>(
    ui: &mut Ui,
    name: &str,
    shown: &str,
    entries: impl FnOnce() -> I,
) -> Option<T> {
    let width = ui.available_width().clamp(80.0, 130.0);
    let list = ComboBox::from_id_salt(name).selected_text(shown).width(width).truncate().show_ui(ui, |ui| {
        let clicked =
            entries().into_iter().filter(|(_, text)| ui.selectable_label(text == shown, text).clicked());
        clicked.fold(None, |_, (value, _)| Some(value))
    });
    list.response.accessible_name(name);
    list.inner.flatten()
}

/// A number to drag or type. Returns it at every change, so that nothing typed is ever pending.
pub(super) fn number<T: Numeric>(ui: &mut Ui, name: &str, mut value: T) -> Option<T> {
    let old = value;
    let drag = DragValue::new(&mut value).speed(if T::INTEGRAL { 0.1 } else { 0.02 });
    let response = ui.add(drag).accessible_name(name);
    // A drag goes by way of a float, which would round a large integer that nobody has touched.
    (response.changed() && value != old).then_some(value)
}

/// Numbers side by side, named `name x` and so on.
pub(super) fn numbers<T: Numeric>(ui: &mut Ui, name: &str, values: [T; 3]) -> Option<[T; 3]> {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        [0, 1, 2].map(|axis| {
            number(ui, &format!("{name} {}", ["x", "y", "z"][axis]), values[axis]).unwrap_or(values[axis])
        })
    });
    Some(row.inner).filter(|new| *new != values)
}

/// A line of text. Returns it once, when the typing ends by anything but Escape.
pub(super) fn text(ui: &mut Ui, name: &str, value: &str) -> Option<String> {
    let id = ui.make_persistent_id(("text", name));
    let mut draft = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| value.to_owned());
    let response = ui
        .add(TextEdit::singleline(&mut draft).id(id).desired_width(ui.available_width()))
        .accessible_name(name);
    // A press elsewhere may change the selection, and with it take this field away before it loses the focus.
    let (is_left, is_dropped) = ui.input(|input| {
        let is_saving = input.modifiers.command && input.key_pressed(Key::S);
        (
            is_saving || input.pointer.any_pressed() && !response.contains_pointer(),
            input.key_pressed(Key::Escape),
        )
    });
    if response.has_focus() && !is_left {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    response.surrender_focus();
    ui.data_mut(|data| data.remove::<String>(id));
    (draft != value && !is_dropped).then_some(draft)
}

/// Rows of a name and a control.
pub(super) fn form(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).min_col_width(62.0).spacing([8.0, 6.0]).show(ui, rows);
}

pub(super) fn row<T>(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    ui.weak(name);
    let result = control(ui);
    ui.end_row();
    result
}

pub(super) fn fact(ui: &mut Ui, name: &str, value: impl ToString) {
    row(ui, name, |ui| ui.add(Label::new(value.to_string()).truncate()));
}

pub(super) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.separator();
    ui.strong(title);
}

pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// A line of a list, as wide as the panel.
pub(super) fn line(ui: &mut Ui, is_chosen: bool, text: impl Into<RichText>, right: &str) -> Response {
    let text = text.into();
    let name = text.text().to_owned();
    let button =
        Button::selectable(is_chosen, text).right_text(RichText::new(right).weak().small()).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), ROW_HEIGHT))).accessible_name(name)
}

/// A count with commas.
pub(super) fn count(count: impl ToString) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
