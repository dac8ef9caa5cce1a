//! Pop-ups that choose a kind, a prefab or a tag, with a search.

use super::form::Form;
use crate::swatch::Swatch;
use crate::ui::palette::{self, Picture};
use crate::ui::widgets;
use eframe::egui::{Key, Popup, PopupCloseBehavior, RectAlign, Response, ScrollArea, TextEdit, Ui, vec2};
use std::collections::BTreeSet;
use tilecraft::World;

const WIDTH: f32 = 330.0;
const HEIGHT: f32 = 290.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Offer {
    Kinds,
    Prefabs,
}

/// Every tag of a kind, and the two that a cube with none has.
pub(super) fn tags(world: &World) -> Vec<String> {
    let tags = world.tileset().kinds().iter().flat_map(|(_, kind)| kind.tags.iter().map(String::as_str));
    BTreeSet::from_iter(tags.chain(["ground", "untagged"])).into_iter().map(str::to_owned).collect()
}

/// Opens beside a button, and stays until something is chosen or there is a click elsewhere.
pub(super) fn beside<T>(button: &Response, add: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let popup =
        Popup::from_toggle_button_response(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let places = [RectAlign::LEFT_START, RectAlign::LEFT, RectAlign::LEFT_END];
    if button.clicked() {
        button.ctx.data_mut(|data| data.remove::<String>(search_id()));
    }
    let shown = popup.align(places[0]).align_alternatives(&places).gap(6.0).show(|ui| {
        ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
        add(ui).inspect(|_| ui.close())
    });
    shown.and_then(|shown| shown.inner)
}

fn search_id() -> eframe::egui::Id {
    eframe::egui::Id::unique("search of a picker")
}

/// A field that has the keyboard from the start. Gives its text, and whether Enter was pressed in it.
pub(super) fn search(ui: &mut Ui, hint: &str) -> (String, bool) {
    let old = ui.data(|data| data.get_temp::<String>(search_id()));
    let mut text = old.clone().unwrap_or_default();
    let field =
        TextEdit::singleline(&mut text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0));
    let field = ui.add(field).accessible_name("Search the choices");
    if !ui.is_sizing_pass() {
        if old.is_none() {
            field.request_focus();
        }
        ui.data_mut(|data| data.insert_temp(search_id(), text.clone()));
    }
    (text, field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)))
}

/// Chooses one of some words that is not `taken`, or takes one that is typed.
pub(super) fn word(button: &Response, taken: &[&str], all: impl FnOnce() -> Vec<String>) -> Option<String> {
    beside(button, |ui| {
        ui.set_width(190.0);
        let (text, is_entered) = search(ui, "Search, or type another");
        let mut found = all();
        found.retain(|word| {
            !taken.contains(&word.as_str()) && palette::matches(&text, [word.as_str()].into_iter())
        });
        let list = ScrollArea::vertical().max_height(HEIGHT).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            found
                .iter()
                .filter(|word| widgets::line(ui, false, *word, "").clicked())
                .fold(None, |_, word| Some(word))
        });
        let typed = Some(text.trim()).filter(|word| is_entered && !word.is_empty() && !taken.contains(word));
        list.inner.cloned().or(typed.map(str::to_owned))
    })
}

impl Form<'_> {
    pub(super) fn picture(&self, offer: Offer, name: &str) -> Picture {
        match (offer, self.world.tile(name)) {
            (Offer::Prefabs, _) => Picture::Scene(Swatch::Prefab(name.to_owned())),
            (Offer::Kinds, Ok(tile)) => palette::tile_picture(self.world, tile),
            // A name with a `*` stands for many.
            (Offer::Kinds, Err(_)) => Picture::Icon(lucide_icons::Icon::Asterisk),
        }
    }

    /// The cards that match a search. Enter takes the one with that very name, or else the first.
    pub(super) fn cards(
        &mut self,
        ui: &mut Ui,
        offer: Offer,
        (text, is_entered): (String, bool),
        chosen: &str,
    ) -> Option<String> {
        let mut found = match offer {
            Offer::Kinds => {
                let own = palette::kinds(self.world, &text)
                    .into_iter()
                    .filter(|(id, _)| id.index() < self.world.tileset().kinds().len());
                Vec::from_iter(own.map(|(_, kind)| kind.name.clone()))
            }
            Offer::Prefabs => {
                let names = self.world.brushes().prefabs().into_iter().map(|prefab| prefab.name);
                names.filter(|name| palette::matches(&text, [name.as_str()].into_iter())).collect()
            }
        };
        // The likeliest replacements have names that begin alike.
        let shared = |name: &String| name.chars().zip(chosen.chars()).take_while(|(a, b)| a == b).count();
        found.sort_by_key(|name| std::cmp::Reverse(Some(shared(name)).filter(|count| *count > 2)));
        if found.is_empty() {
            widgets::hint(
                ui,
                match offer {
                    Offer::Kinds => "No kind has that in its name or tags.",
                    Offer::Prefabs => {
                        "There is no such prefab. To make one, select a box and choose Make prefab."
                    }
                },
            );
        }
        let mut picked =
            found.iter().find(|name| **name == text).or(found.first()).filter(|_| is_entered).cloned();
        ui.allocate_ui(vec2(WIDTH, HEIGHT), |ui| {
            ui.set_min_height(HEIGHT);
            palette::scrolling_grid(ui, &found, |ui, width, name| {
                let picture = self.picture(offer, name);
                let card = palette::card(ui, self.thumbnails, width, name, picture, name == chosen);
                if card.on_hover_text(name).clicked() {
                    picked = Some(name.clone());
                }
            });
        });
        picked
    }

    pub(super) fn picker(&mut self, ui: &mut Ui, offer: Offer, chosen: &str) -> Option<String> {
        ui.set_width(WIDTH);
        let typed = search(ui, "Search");
        self.cards(ui, offer, typed, chosen)
    }

    /// Chooses a kind or a prefab in a pop-up beside a button.
    pub(super) fn pick(&mut self, button: &Response, offer: Offer) -> Option<String> {
        beside(button, |ui| self.picker(ui, offer, ""))
    }

    /// Chooses a tag or a kind.
    pub(super) fn pick_word(&mut self, button: &Response) -> Option<String> {
        beside(button, |ui| {
            ui.set_width(WIDTH);
            let typed = search(ui, "Search tags and kinds");
            let mut tags = tags(self.world);
            tags.retain(|tag| palette::matches(&typed.0, [tag.as_str()].into_iter()));
            let row = ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
                let is_chosen = |tag: &String| {
                    ui.small_button(tag).accessible_name(format!("Tag {tag}")).clicked()
                        || typed.1 && typed.0 == *tag
                };
                tags.into_iter().filter(is_chosen).fold(None, |_, tag| Some(tag))
            });
            let kind = self.cards(ui, Offer::Kinds, typed, "");
            row.inner.or(kind)
        })
    }
}
