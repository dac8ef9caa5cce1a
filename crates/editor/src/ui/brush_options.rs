//! The options of the tools for paths, areas, the ground and routes.

use super::widgets;
use crate::editor::Editor;
use crate::tools::{AreaShape, tallness};
use eframe::egui::emath::Numeric;
use eframe::egui::{Button, DragValue, Ui};
use lucide_icons::Icon;
use std::ops::RangeInclusive;
use tilecraft::brush::{HillStyle, RoomStyle};

pub(super) fn amount<T: Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: RangeInclusive<T>) -> bool {
    ui.weak(name);
    let (speed, decimals) = if T::INTEGRAL { (0.1, 0) } else { (0.02, 1) };
    ui.add(DragValue::new(value).range(range).speed(speed).fixed_decimals(decimals))
        .accessible_name(name)
        .changed()
}

/// The name of a style, and a button that opens it.
fn style(ui: &mut Ui, name: &str, edited: &mut Option<String>) {
    ui.label(if name.is_empty() { "mask" } else { name });
    if !name.is_empty() && widgets::icon_button(ui, Icon::Pencil, "Edit this style") {
        *edited = Some(name.into());
    }
}

pub(super) fn path(ui: &mut Ui, editor: &mut Editor) {
    style(ui, &editor.kit.path_style, &mut editor.kit.edited_style);
    widgets::segments(ui, &mut editor.kit.finds_way, &[(false, "Straight"), (true, "Find a way")]);
}

pub(super) fn area(ui: &mut Ui, editor: &mut Editor) {
    use AreaShape::{Circle, Lasso, Polygon, Rectangle};
    let kit = &mut editor.kit;
    style(ui, &kit.area_style, &mut kit.edited_style);
    let shapes = [(Rectangle, "Box"), (Circle, "Circle"), (Polygon, "Polygon"), (Lasso, "Lasso")];
    widgets::segments(ui, &mut kit.area_shape, &shapes);
    if let Some((name, styled)) = tallness(editor.document.world(), &kit.area_style) {
        let mut value = kit.tallness.get(&kit.area_style).copied().unwrap_or(styled);
        let range = match name {
            "Rise" => -HillStyle::MOST_RISE..=HillStyle::MOST_RISE,
            _ => 1..=RoomStyle::MOST_STOREYS as i32,
        };
        if amount(ui, &format!("{name} of the next"), &mut value, range) {
            kit.tallness.insert(kit.area_style.clone(), value);
        }
    }
}

pub(super) fn route(ui: &mut Ui, editor: &mut Editor) {
    let wish = &mut editor.kit.route;
    if ui.checkbox(&mut wish.shades, "Shade what cannot be reached").changed()
        && wish.shades
        && wish.origin(editor.document.world()).is_none()
    {
        editor.notices.note("Click the place to walk from, or place a start object.");
    }
    ui.separator();
    amount(ui, "Headroom", &mut wish.traveller.height, 0.1..=16.0);
    amount(ui, "Step", &mut wish.traveller.step, 0.0..=16.0);
    amount(ui, "Drop", &mut wish.traveller.drop, 0.0..=256.0);
    ui.checkbox(&mut wish.traveller.swims, "Swims");
    ui.separator();
    if ui.add_enabled(wish.ends[0].is_some() || wish.shades, Button::new("Clear")).clicked() {
        (wish.ends, wish.shades) = ([None; 2], false);
    }
}
