//! What there is to build with: tiles, styles, prefabs, types of object, and the user's own maps.

use super::thumbnails::{Subject, Thumbnails};
use super::{Desk, styles, theme, widgets};
use crate::editor::Editor;
use crate::maps::{self, ValueType};
use crate::session::Dialog;
use crate::swatch::Swatch;
use crate::tools::{MapInk, Stamped, ToolKind};
use eframe::egui::{
    Align, Align2, FontId, Layout, Rect, Response, Role, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui,
    WidgetInfo, pos2, vec2,
};
use lucide_icons::Icon;
use tilecraft::brush::Style;
use tilecraft::grid::{Kind, KindId};
use tilecraft::morsels::Value;
use tilecraft::{Tile, Tileset, World};

const CARD_WIDTH: f32 = 74.0;
const CARD_HEIGHT: f32 = 80.0;
const GAP: f32 = 4.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    Tiles,
    #[default]
    Brushes,
    Prefabs,
    Objects,
    Maps,
}

#[derive(Default)]
pub(super) struct Palette {
    tab: Tab,
    search: String,
    /// The tool of the last frame. Another brings up its own tab.
    tool: Option<ToolKind>,
}

pub(super) enum Picture {
    Tile(Tile),
    Scene(Swatch),
    Icon(Icon),
}

pub(super) fn tile_picture(world: &World, tile: Tile) -> Picture {
    let is_invisible = world.tileset().is_invisible(&world.kinds()[tile.kind()].look);
    if is_invisible { Picture::Icon(Icon::EyeOff) } else { Picture::Tile(tile) }
}

pub(super) fn swatch_picture(world: &World, swatch: &Swatch) -> Picture {
    let style = Some(swatch.name()).filter(|_| !matches!(swatch, Swatch::Prefab(_)));
    match style {
        Some("") => Picture::Icon(Icon::SquareDashed),
        // This editor lacks the code that paints it.
        Some(style) if world.brushes().rules().lacking_type(style).is_some() => Picture::Icon(Icon::Puzzle),
        _ => Picture::Scene(swatch.clone()),
    }
}

pub(super) fn paint(ui: &Ui, thumbnails: &mut Thumbnails, square: Rect, picture: Picture) {
    match picture {
        Picture::Tile(tile) => thumbnails.paint(ui, square, Subject::Tile(tile)),
        Picture::Scene(swatch) => thumbnails.paint(ui, square, Subject::Scene(swatch)),
        Picture::Icon(icon) => {
            let font = theme::icon_font((square.width() * 0.47).round().max(14.0));
            ui.painter().text(square.center(), Align2::CENTER_CENTER, icon.unicode(), font, theme::LINK);
        }
    }
}

/// The kinds that match a search by their name or tags. A tileset's own come before the starter's.
pub(super) fn kinds<'a>(world: &'a World, search: &str) -> Vec<(KindId, &'a Kind)> {
    let found = world.kinds().iter().filter(|(_, kind)| !kind.is_unseen()).filter(|(_, kind)| {
        let tags = kind.tags.iter().map(String::as_str);
        matches(search, [kind.name.as_str()].into_iter().chain(tags))
    });
    let (mut found, starter) = (Vec::from_iter(found), Tileset::starter());
    found.sort_by_cached_key(|(id, kind)| {
        id.index() >= world.tileset().kinds().len() || starter.kinds().get(*id) == Some(kind)
    });
    found
}

/// Whether every word of the search is in one of the texts.
pub(super) fn matches<'a>(search: &str, texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut words = search.split_whitespace().map(str::to_lowercase);
    words.all(|word| texts.clone().any(|text| text.to_lowercase().contains(&word)))
}

/// A name, then ever less of it. The middle goes, as a kit's names often differ only at their ends.
fn shortened(name: &str) -> impl Iterator<Item = String> {
    let letters: Vec<char> = name.chars().collect();
    let kept = (2..letters.len().min(20)).rev().map(move |count| {
        let (head, tail) = (&letters[..count / 2], &letters[letters.len() - count.div_ceil(2)..]);
        head.iter().chain(&['…']).chain(tail).collect()
    });
    std::iter::once(name.to_owned()).chain(kept)
}

pub(super) fn card(
    ui: &mut Ui,
    thumbnails: &mut Thumbnails,
    width: f32,
    name: &str,
    picture: Picture,
    is_chosen: bool,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, CARD_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_chosen, name));
    let fill = if response.hovered() || response.has_focus() { theme::HOVERED } else { theme::RAISED };
    let (fill, border) = if is_chosen { (theme::CHOSEN, theme::ACCENT) } else { (fill, fill) };
    ui.painter().rect(rect, 6, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    let square = Rect::from_center_size(pos2(rect.center().x, rect.top() + 33.0), vec2(60.0, 60.0));
    paint(ui, thumbnails, square, picture);
    let layout = |text: String| ui.painter().layout_no_wrap(text, FontId::proportional(11.5), theme::TEXT);
    let text = shortened(name)
        .map(layout)
        .find(|text| text.size().x <= width - 4.0)
        .unwrap_or_else(|| layout("…".into()));
    ui.painter().galley(pos2(rect.center().x - text.size().x / 2.0, rect.bottom() - 17.0), text, theme::TEXT);
    response
}

/// How many cards fit in a row, and how wide each is.
pub(super) fn columns(ui: &mut Ui) -> (usize, f32) {
    ui.spacing_mut().item_spacing = vec2(GAP, GAP);
    let count = ((ui.available_width() + GAP) / (CARD_WIDTH + GAP)).floor().max(1.0);
    (count as usize, ((ui.available_width() + GAP) / count - GAP).floor())
}

pub(super) fn grid<T>(ui: &mut Ui, items: &[T], mut show: impl FnMut(&mut Ui, f32, &T)) {
    let (count, width) = columns(ui);
    for row in items.chunks(count) {
        ui.horizontal(|ui| row.iter().for_each(|item| show(ui, width, item)));
    }
}

/// A [`grid`] that scrolls, and lays out only the rows in sight.
pub(super) fn scrolling_grid<T>(ui: &mut Ui, items: &[T], mut show: impl FnMut(&mut Ui, f32, &T)) {
    let (count, width) = columns(ui);
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        CARD_HEIGHT,
        items.len().div_ceil(count),
        |ui, rows| {
            for row in items.chunks(count).skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| row.iter().for_each(|item| show(ui, width, item)));
            }
        },
    );
}

fn tiles(ui: &mut Ui, editor: &mut Editor, thumbnails: &mut Thumbnails, search: &str) {
    let world = editor.document.world();
    let (found, held, mut chosen) = (kinds(world, search), editor.kit.tile(world).ok(), None);
    if found.is_empty() {
        widgets::hint(ui, "No tile has that in its name or tags.");
    }
    scrolling_grid(ui, &found, |ui, width, &(id, kind)| {
        let own = held.filter(|tile| tile.kind() == id);
        let picture = tile_picture(world, own.unwrap_or(id.into()));
        let card = card(ui, thumbnails, width, &kind.name, picture, own.is_some()).on_hover_ui(|ui| {
            ui.strong(&kind.name);
            ui.weak(Vec::from_iter([kind.slot.to_string()].into_iter().chain(kind.tags.clone())).join(", "));
        });
        chosen = chosen.or(card.clicked().then_some(own.unwrap_or(id.into())));
    });
    if let Some(tile) = chosen {
        editor.kit.set_tile(world, tile);
        take_drawing_tool(editor);
    }
}

fn take_drawing_tool(editor: &mut Editor) {
    if !editor.tool().uses_ink() || matches!(editor.tool(), ToolKind::Erase | ToolKind::Pick) {
        editor.set_tool(ToolKind::Draw);
    }
}

fn swatches(
    ui: &mut Ui,
    editor: &mut Editor,
    thumbnails: &mut Thumbnails,
    search: &str,
    mut all: Vec<Swatch>,
) {
    all.retain(|swatch| matches(search, [swatch.name()].into_iter()));
    if all.is_empty() && !search.trim().is_empty() {
        widgets::hint(ui, "None has that in its name.");
    }
    grid(ui, &all, |ui, width, swatch| {
        let (kit, tool) = (&editor.kit, editor.tool());
        let is_chosen = match swatch {
            Swatch::Path(style) => tool == ToolKind::Path && kit.path_style == *style,
            Swatch::Area(style) => tool == ToolKind::Area && kit.area_style == *style,
            Swatch::Prefab(name) => {
                tool == ToolKind::Stamp && matches!(&kit.stamp, Some(Stamped::Prefab(own)) if own == name)
            }
        };
        let picture = swatch_picture(editor.document.world(), swatch);
        let name = if swatch.name().is_empty() { "mask" } else { swatch.name() };
        let sort = match swatch {
            Swatch::Path(_) => "path",
            Swatch::Area(_) => "area",
            Swatch::Prefab(_) => "prefab",
        };
        let card =
            card(ui, thumbnails, width, name, picture, is_chosen).accessible_name(format!("{name} {sort}"));
        if let Swatch::Path(style) | Swatch::Area(style) = swatch
            && !style.is_empty()
        {
            let mut is_edited = card.double_clicked();
            card.clone().on_hover_text(format!("{style}\nDouble-click to edit the style")).context_menu(
                |ui| {
                    is_edited |= ui.button("Edit the style").clicked();
                    styles::style_menu(ui, editor, style);
                },
            );
            if is_edited {
                editor.kit.edited_style = Some(style.clone());
            }
        }
        match swatch.clone() {
            Swatch::Prefab(name) => {
                card.context_menu(|ui| {
                    if ui.button("Delete the prefab").clicked() {
                        editor.attempt(|document| {
                            document.edit_brushes("Delete prefab", |edit| edit.remove_prefab(&name))
                        });
                    }
                });
                if card.clicked() {
                    editor.take_stamp(Stamped::Prefab(name));
                }
            }
            _ if !card.clicked() => {}
            Swatch::Path(style) => {
                editor.kit.path_style = style;
                editor.set_tool(ToolKind::Path);
            }
            Swatch::Area(style) => {
                editor.kit.area_style = style;
                editor.set_tool(ToolKind::Area);
            }
        }
    });
}

fn brushes(ui: &mut Ui, editor: &mut Editor, thumbnails: &mut Thumbnails, search: &str) {
    let rules = editor.document.world().brushes().rules().clone();
    ui.horizontal(|ui| {
        ui.weak("Paths");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            styles::new_style_menu(&widgets::labelled_button(ui, Icon::Plus, "New style…"), editor);
        });
    });
    let styles = editor.document.world().tileset().styles();
    let (corridors, paths): (Vec<_>, Vec<_>) =
        (rules.network_styles().map(|style| Swatch::Path(style.into())))
            .partition(|own| matches!(styles.get(own.name()), Some(Style::Room(_))));
    swatches(ui, editor, thumbnails, search, paths);
    ui.weak("Areas");
    let areas = rules.area_styles().chain([""]).map(|style| Swatch::Area(style.into()));
    swatches(ui, editor, thumbnails, search, areas.collect());
    if !corridors.is_empty() {
        ui.weak("Corridors");
        swatches(ui, editor, thumbnails, search, corridors);
    }
}

fn prefabs(ui: &mut Ui, editor: &mut Editor, thumbnails: &mut Thumbnails, search: &str) {
    let all =
        editor.document.world().brushes().prefabs().into_iter().map(|prefab| Swatch::Prefab(prefab.name));
    swatches(ui, editor, thumbnails, search, all.collect());
    widgets::hint(
        ui,
        "To make a prefab, select a building or a box and choose Make prefab. To change one, select a placed one and choose Edit prefab.",
    );
}

fn object_picture(world: &World, name: &str) -> Picture {
    match world.objects().object_type(name).and_then(|own| own.property("kind")?.default_value()) {
        Some(Value::String(kind)) if let Ok(tile) = world.tile(kind) => tile_picture(world, tile),
        _ => Picture::Icon(if name == crate::objects::START { Icon::Flag } else { Icon::MapPin }),
    }
}

fn objects(ui: &mut Ui, editor: &mut Editor, thumbnails: &mut Thumbnails, search: &str) {
    let types = crate::objects::placeable_types(editor.document.world()).map(|own| own.name().to_string());
    let types: Vec<_> = types.filter(|name| matches(search, [name.as_str()].into_iter())).collect();
    grid(ui, &types, |ui, width, name| {
        let is_chosen = editor.tool() == ToolKind::Object && editor.kit.object_type == *name;
        if card(ui, thumbnails, width, name, object_picture(editor.document.world(), name), is_chosen)
            .clicked()
        {
            editor.kit.object_type.clone_from(name);
            editor.set_tool(ToolKind::Object);
        }
    });
    widgets::hint(ui, "Play begins at the start. A tileset adds the game's own types.");
}

fn own_maps(ui: &mut Ui, desk: &mut Desk, search: &str) {
    let editor = &mut desk.editor;
    for map in maps::names(editor.document.world())
        .into_iter()
        .filter(|map| matches(search, [map.as_str()].into_iter()))
    {
        let holds = maps::value_type(editor.document.world(), &map);
        let is_chosen = editor.kit.map.as_ref().is_some_and(|ink| ink.map == map);
        if widgets::line(ui, is_chosen, maps::short_name(&map), holds.map_or("", ValueType::rust_name))
            .clicked()
        {
            editor.kit.map =
                (!is_chosen).then(|| MapInk { map: map.clone(), value: holds.map(ValueType::first_value) });
            take_drawing_tool(editor);
        }
        if editor.kit.map.as_ref().is_some_and(|ink| ink.map == map) {
            super::maps::manage(ui, editor, &map);
        }
        let Some(ink) = editor.kit.map.as_mut().filter(|ink| ink.map == map && !maps::holds_tiles(&map))
        else {
            continue;
        };
        let value = ink.value.as_ref().map_or(String::new(), |value| maps::describe(value, holds));
        widgets::form(ui, &map, |ui| match holds {
            Some(holds) => {
                let typed = widgets::row(ui, "Value", |ui| widgets::text(ui, "Value to paint", &value));
                ink.value =
                    typed.and_then(|text| editor.notices.check(holds.parse(&text))).or(ink.value.take());
            }
            None => {
                widgets::fact(ui, "Value", if value.is_empty() { "pick one from a cell" } else { &value });
                let types = || ValueType::ALL.map(|own| (own, own.rust_name().to_owned()));
                if let Some(holds) =
                    widgets::row(ui, "Holds", |ui| widgets::choice(ui, "Type of the map", "unknown", types))
                {
                    editor.notices.check(maps::declare(&mut editor.document, "Map type", &map, holds));
                }
            }
        });
    }
    if widgets::labelled_button(ui, Icon::Plus, "New map…").clicked() {
        desk.session.dialog = Some(Dialog::Map(String::new(), ValueType::U8));
    }
    widgets::hint(
        ui,
        "A map holds the game's own data in cells, such as danger or an owner. The drawing tools paint it.",
    );
}

impl Palette {
    fn follow_tool(&mut self, editor: &Editor) {
        let (tool, tab) = (editor.tool(), self.tab);
        self.tab = match tool {
            _ if self.tool.replace(tool) == Some(tool) => tab,
            ToolKind::Path | ToolKind::Area => Tab::Brushes,
            ToolKind::Object => Tab::Objects,
            ToolKind::Stamp if !matches!(editor.kit.stamp, Some(Stamped::Copy(_))) => Tab::Prefabs,
            _ if tool.uses_ink() && editor.kit.map.is_none() => Tab::Tiles,
            _ => tab,
        };
    }

    pub(super) fn show(&mut self, ui: &mut Ui, desk: &mut Desk, thumbnails: &mut Thumbnails) {
        let before = self.tab;
        self.follow_tool(&desk.editor);
        let names = ["Tiles", "Brushes", "Prefabs", "Objects", "Maps"];
        let tabs: Vec<_> = [Tab::Tiles, Tab::Brushes, Tab::Prefabs, Tab::Objects, Tab::Maps]
            .into_iter()
            .zip(names)
            .collect();
        widgets::tabs(ui, &mut self.tab, &tabs);
        if self.tab != before {
            self.search.clear();
        }
        let search = TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY);
        ui.add(search.margin(vec2(6.0, 4.0))).accessible_name("Search the palette");
        if self.tab == Tab::Tiles {
            return tiles(ui, &mut desk.editor, thumbnails, &self.search);
        }
        ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Tiles | Tab::Brushes => brushes(ui, &mut desk.editor, thumbnails, &self.search),
            Tab::Prefabs => prefabs(ui, &mut desk.editor, thumbnails, &self.search),
            Tab::Objects => objects(ui, &mut desk.editor, thumbnails, &self.search),
            Tab::Maps => own_maps(ui, desk, &self.search),
        });
    }
}
