//! A pattern rule, drawn on small grids: one for each height, seen from above.

use super::form::{Form, name_of, small_button};
use crate::styles::pattern::{ANY, Ink, MOST_REACH, Pattern};
use crate::ui::palette;
use crate::ui::{theme, widgets};
use eframe::egui::{
    Align2, Color32, FontId, Id, PointerButton, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2,
};
use lucide_icons::Icon;
use std::collections::BTreeMap;
use toml::Value;

const INK_SIDE: f32 = 28.0;
const CAPTION: f32 = 15.0;
const GAP: f32 = 6.0;

type Letters = BTreeMap<char, String>;

/// What the grids remember from frame to frame.
#[derive(Clone)]
struct Hand {
    ink: Ink,
    /// What the drag under way draws.
    stroke: Option<Ink>,
}

fn describe(ink: &Ink) -> String {
    match ink {
        Ink::Any => "anything".into(),
        Ink::Empty => "empty".into(),
        Ink::Filled => "not empty".into(),
        Ink::Words(words) => Vec::from_iter(words.split_whitespace()).join(", ").replace('!', "not "),
    }
}

fn caption(y: i32) -> String {
    match y {
        0 => "Level".into(),
        1 => "Above".into(),
        -1 => "Below".into(),
        2.. => format!("{y} above"),
        _ => format!("{} below", -y),
    }
}

impl Form<'_> {
    fn paint_ink(&mut self, ui: &Ui, rect: Rect, ink: &Ink) {
        let painter = ui.painter();
        let icon = |icon: Icon, colour| {
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                icon.unicode(),
                theme::icon_font(rect.width() * 0.62),
                colour,
            );
        };
        match ink {
            Ink::Any => {}
            Ink::Empty => icon(Icon::SquareDashed, theme::LINK),
            Ink::Filled => _ = painter.rect_filled(rect.shrink(rect.width() * 0.16), 3, theme::FAINT),
            Ink::Words(words) => {
                let plain = words.split_whitespace().find(|word| !word.starts_with('!'));
                let word =
                    plain.or(words.split_whitespace().next()).unwrap_or_default().trim_start_matches('!');
                let is_barred = |name: &str| {
                    plain.is_some() && words.split_whitespace().any(|own| own.strip_prefix('!') == Some(name))
                };
                let mut tagged = self
                    .world
                    .kinds()
                    .iter()
                    .filter(|(_, kind)| kind.has_tag(word) && !is_barred(&kind.name));
                let named = self.world.tile(word).ok();
                if let Some(tile) = named.or_else(|| Some(tagged.next()?.0.into())) {
                    palette::paint(
                        ui,
                        self.thumbnails,
                        rect.shrink(1.0),
                        palette::tile_picture(self.world, tile),
                    );
                }
                // One kind stands for all that have a tag.
                if named.is_none() || words.contains(' ') {
                    let font = theme::icon_font(rect.width() * 0.42);
                    painter.text(
                        rect.right_bottom(),
                        Align2::RIGHT_BOTTOM,
                        Icon::Tag.unicode(),
                        font,
                        Color32::WHITE,
                    );
                }
                if plain.is_none() {
                    painter.rect_filled(rect, 3, Color32::from_black_alpha(110));
                    icon(Icon::X, theme::DANGER);
                }
            }
        }
    }

    /// What can be drawn: the plain inks, the style's letters, and a button for more.
    fn inks(&mut self, ui: &mut Ui, name: &str, letters: &Letters, held: &mut Ink) {
        let mut inks = vec![Ink::Any, Ink::Empty, Ink::Filled];
        for ink in letters.values().cloned().map(Ink::Words).chain([held.clone()]) {
            let is_negative = matches!(&ink, Ink::Words(words) if words.starts_with('!'));
            let ink = ink.opposite().filter(|_| is_negative).unwrap_or(ink);
            if !inks.contains(&ink) {
                inks.push(ink);
            }
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
            for ink in inks {
                let own = format!("{name} ink: {}", describe(&ink));
                let button = super::pieces::square(ui, &own, INK_SIDE, ink == *held);
                if ink == Ink::Any {
                    palette::paint(ui, self.thumbnails, button.rect, palette::Picture::Icon(Icon::Eraser));
                }
                self.paint_ink(ui, button.rect.shrink(2.0), &ink);
                if button.on_hover_text(describe(&ink)).clicked() {
                    *held = ink;
                }
            }
            let add = widgets::icon_toggle(ui, Icon::Plus, &format!("{name} ink: another"), false, INK_SIDE);
            if let Some(word) = self.pick_word(&add.on_hover_text("Draw with a tag or a kind")) {
                *held = Ink::Words(word);
            }
        });
    }

    /// Buttons that make the grids larger or smaller. Returns how far they reach across and up.
    fn size(ui: &mut Ui, name: &str, pattern: &Pattern) -> [i32; 2] {
        let ([x, y, z], id) = (pattern.reach(), ui.scope_id().with("size"));
        let shown = ui.data(|data| data.get_temp::<[i32; 2]>(id)).unwrap_or([1, 1]);
        let mut reach = [shown[0].max(x).max(z).max(1), shown[1].max(y)];
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for (axis, (title, least)) in [("across", 1), ("high", 0)].into_iter().enumerate() {
                let own = &mut reach[axis];
                for (icon, verb, step) in [(Icon::Minus, "Fewer", -1), (Icon::Plus, "More", 1)] {
                    let (can, tip) =
                        ((least..=MOST_REACH).contains(&(*own + step)), format!("{verb} cells {title}"));
                    let button =
                        ui.add_enabled_ui(can, |ui| small_button(ui, icon, &format!("{name}: {tip}"), &tip));
                    *own += if button.inner.clicked() { step } else { 0 };
                    if step < 0 {
                        ui.weak(format!("{} {title}", 2 * *own + 1));
                    }
                }
                ui.add_space(8.0);
            }
        });
        ui.data_mut(|data| data.insert_temp(id, reach));
        reach
    }

    pub(super) fn pattern(&mut self, ui: &mut Ui, path: &[String]) {
        let (name, hand_id) = (name_of(&path[..path.len() - 1]), Id::unique("hand of the patterns"));
        let key = self.value(&["key"]).and_then(Value::as_table).into_iter().flatten();
        let mut letters = Letters::from_iter(
            key.filter_map(|(letter, words)| Some((letter.parse().ok()?, words.as_str()?.to_owned()))),
        );
        let old = Pattern::read(
            self.value(path).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str),
        );
        let mut hand =
            ui.data(|data| data.get_temp(hand_id)).unwrap_or(Hand { ink: Ink::Filled, stroke: None });
        self.inks(ui, &name, &letters, &mut hand.ink);

        let grids = ui.scope_id().with("grids");
        let [across, up] = ui.data(|data| data.get_temp(grids)).unwrap_or([1, 1]);
        let cells = (2 * across + 1) as f32;
        let in_a_row = (4 - across).max(1) as f32;
        let side = (ui.available_width() - (in_a_row - 1.0) * GAP) / in_a_row / cells;
        let (side, mut pattern) = (side.floor().min(28.0), old.clone());
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(GAP, GAP);
            for y in -up..=up {
                let (whole, grid) = ui
                    .allocate_exact_size(vec2(side * cells, side * cells + CAPTION), Sense::click_and_drag());
                grid.widget_info(|| {
                    WidgetInfo::labeled(Role::Button, ui.is_enabled(), format!("{name} {}", caption(y)))
                });
                ui.painter().text(
                    whole.center_bottom(),
                    Align2::CENTER_BOTTOM,
                    caption(y),
                    FontId::proportional(11.5),
                    theme::FAINT,
                );
                let place = |x: i32, z: i32| {
                    Rect::from_min_size(
                        whole.min + side * vec2((x + across) as f32, (z + across) as f32),
                        vec2(side, side),
                    )
                };
                let mut all = (-across..=across).flat_map(|z| (-across..=across).map(move |x| [x, y, z]));
                let pointer = grid.interact_pointer_pos().or(grid.hover_pos());
                let under = all.clone().find(|&[x, _, z]| pointer.is_some_and(|at| place(x, z).contains(at)));
                if let Some(cell) = under.filter(|_| {
                    grid.is_pointer_button_down_on() || grid.clicked() || grid.secondary_clicked()
                }) {
                    let is_right = grid.secondary_clicked()
                        || ui.input(|input| input.pointer.button_down(PointerButton::Secondary));
                    self.draw(&mut pattern, cell, &mut hand, is_right, &mut letters);
                }
                for cell @ [x, _, z] in &mut all {
                    let rect = place(x, z).shrink(1.0);
                    ui.painter().rect_filled(
                        rect,
                        3,
                        if under == Some(cell) { theme::HOVERED } else { theme::RAISED },
                    );
                    self.paint_ink(ui, rect, &Ink::of(pattern.get(cell), &letters));
                    if cell == [0; 3] {
                        ui.painter().rect_stroke(
                            rect,
                            3,
                            Stroke::new(1.5, theme::ACCENT),
                            StrokeKind::Middle,
                        );
                    }
                }
                under.into_iter().for_each(|cell| {
                    _ = grid.clone().on_hover_text(describe(&Ink::of(pattern.get(cell), &letters)))
                });
            }
        });
        let reach @ [across, up] = Self::size(ui, &name, &old);
        if ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(grids, [1, 1]), reach)) != reach {
            ui.ctx().request_repaint();
        }
        let pattern = pattern.within([across, up, across]);
        if pattern != old {
            self.set(path, toml_edit::Array::from_iter(pattern.layers()));
        }
        if !ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
            hand.stroke = None;
        }
        ui.data_mut(|data| data.insert_temp(hand_id, hand));
    }

    /// Draws in one cell. A stroke that begins on its own ink rubs out instead.
    fn draw(
        &mut self,
        pattern: &mut Pattern,
        cell: [i32; 3],
        hand: &mut Hand,
        is_right: bool,
        letters: &mut Letters,
    ) {
        let Some(ink) = hand.stroke.clone().or_else(|| {
            let ink = if is_right { hand.ink.opposite()? } else { hand.ink.clone() };
            Some(if Ink::of(pattern.get(cell), letters) == ink { Ink::Any } else { ink })
        }) else {
            self.remark = Some(format!("“{}” has no opposite that one letter can say.", describe(&hand.ink)));
            return;
        };
        let letter = ink.letter(letters).unwrap_or_else(|| {
            self.remark = Some("The style has no letter left.".into());
            ANY
        });
        if let Ink::Words(words) = &ink
            && letter != ANY
            && letters.insert(letter, words.clone()).is_none()
        {
            self.set(&["key".into(), letter.into()], words);
        }
        pattern.set(cell, letter);
        hand.stroke = Some(ink);
    }
}
