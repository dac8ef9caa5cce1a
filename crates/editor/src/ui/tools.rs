//! The strip of tools, and the bar with the options of the one in hand.

use super::Desk;
use super::brush_options::{self, amount};
use super::commands::Command;
use super::widgets::{self, ROW_HEIGHT};
use crate::editor::Editor;
use crate::selection::Tweak;
use crate::tools::{Sculpting, Stamped, ToolKind};
use crate::{maps, objects};
use eframe::egui::{Align, Key, Layout, ScrollArea, Ui};
use lucide_icons::Icon;
use tilecraft::brush::Form;

pub(super) const STRIP_WIDTH: f32 = 46.0;

pub(super) struct About {
    pub(super) kind: ToolKind,
    pub(super) name: &'static str,
    pub(super) key: Key,
    pub(super) hint: &'static str,
    icon: Icon,
}

const fn about(kind: ToolKind, name: &'static str, icon: Icon, key: Key, hint: &'static str) -> About {
    About { kind, name, key, hint, icon }
}

#[rustfmt::skip]
const GROUPS: [&[About]; 4] = [
    &[
        about(ToolKind::Move, "Move", Icon::MousePointer2, Key::V, "Drag a road's node or edge, or an area's border. Click a tile to see why it is there. Drag from elsewhere, or Shift+click, to select several."),
        about(ToolKind::Select, "Select", Icon::SquareDashed, Key::M, "Drag a box, then move it, copy it or make it a prefab. A click selects one tile."),
    ],
    &[
        about(ToolKind::Path, "Path", Icon::Spline, Key::P, "Click out a road, a river or a corridor. Begin or end on one to join it."),
        about(ToolKind::Area, "Area", Icon::LandPlot, Key::Z, "Drag out a forest, a lake or a room."),
        about(ToolKind::Sculpt, "Sculpt", Icon::Mountain, Key::T, "Hold the button on the ground to shape it. Ctrl goes the other way, and Shift smooths."),
    ],
    &[
        about(ToolKind::Draw, "Draw", Icon::Pencil, Key::B, "Draw with the palette's tile. Ctrl erases."),
        about(ToolKind::Erase, "Erase", Icon::Eraser, Key::X, "Erase tiles. One that a brush made is pinned empty, so the brush stays editable."),
        about(ToolKind::Line, "Line", Icon::Slash, Key::L, "Drag a line of tiles. Ctrl erases."),
        about(ToolKind::Rectangle, "Rectangle", Icon::Square, Key::U, "Drag a rectangle of tiles; walls go around it. Ctrl erases."),
        about(ToolKind::Flood, "Flood", Icon::PaintBucket, Key::G, "Click to replace all that is alike and joined, or to fill a hollow. Ctrl erases."),
        about(ToolKind::Pick, "Pick", Icon::Pipette, Key::I, "Click a tile to draw with it."),
    ],
    &[
        about(ToolKind::Object, "Object", Icon::MapPin, Key::O, "Click to place an object. Shift leaves the grid."),
        about(ToolKind::Link, "Link", Icon::Link, Key::K, "Drag from one object to another."),
        about(ToolKind::Stamp, "Stamp", Icon::Stamp, Key::J, "Click to put down the copy or the prefab. {Turn} turns it, {Flip} flips it, and Ctrl sinks it by a cell."),
        about(ToolKind::Route, "Route", Icon::Footprints, Key::N, "Click two places to see the way between them. It follows your edits until you clear it."),
    ],
];

pub(super) fn all() -> impl Iterator<Item = &'static About> {
    GROUPS.into_iter().flatten()
}

pub(super) fn of(kind: ToolKind) -> &'static About {
    all().find(|tool| tool.kind == kind).expect("the table has every tool")
}

pub(super) fn show_strip(ui: &mut Ui, desk: &mut Desk) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ScrollArea::vertical().show(ui, |ui| {
        for (index, group) in GROUPS.into_iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            group.iter().for_each(|tool| {
                Command::Tool(tool.kind).icon_button(ui, desk, tool.icon, STRIP_WIDTH - 10.0)
            });
        }
    });
}

fn tweaks(ui: &mut Ui, desk: &mut Desk, tweaks: &[Tweak]) {
    for tweak in tweaks {
        let icon = [Icon::RotateCcw, Icon::FlipHorizontal2, Icon::Shuffle][*tweak as usize];
        Command::Tweak(*tweak).icon_button(ui, desk, icon, ROW_HEIGHT);
    }
}

/// Where the drawing tools draw: on the base, on a layer of strokes, or on a map of the user's own.
fn target(ui: &mut Ui, editor: &mut Editor) {
    let (world, kit) = (editor.document.world(), &mut editor.kit);
    let shown =
        kit.map.as_ref().map(|ink| format!("map {}", maps::short_name(&ink.map))).or(kit.layer.clone());
    ui.weak("on");
    let chosen = widgets::choice(ui, "Draw on", shown.as_deref().unwrap_or("Base"), || {
        let layers = world.brushes().brushes().into_iter().filter(|brush| brush.form() == Form::Strokes);
        let layers = layers.map(|brush| (Some(brush.name().to_owned()), brush.name().to_owned()));
        let new = (Some(objects::fresh_name(world, "details")), "A new layer".into());
        [(None, "Base".into())].into_iter().chain(layers).chain([new])
    });
    if let Some(layer) = chosen {
        (kit.layer, kit.map) = (layer, None);
    }
}

fn options(ui: &mut Ui, desk: &mut Desk) {
    let (tool, kit) = (desk.editor.tool(), &mut desk.editor.kit);
    ui.strong(of(tool).name);
    match tool {
        ToolKind::Move | ToolKind::Select | ToolKind::Pick | ToolKind::Link => {}
        ToolKind::Path => brush_options::path(ui, &mut desk.editor),
        ToolKind::Route => brush_options::route(ui, &mut desk.editor),
        ToolKind::Area => brush_options::area(ui, &mut desk.editor),
        ToolKind::Sculpt => {
            use Sculpting::{Flatten, Lower, Raise, Smooth};
            let ways = [(Raise, "Raise"), (Lower, "Lower"), (Flatten, "Flatten"), (Smooth, "Smooth")];
            widgets::segments(ui, &mut kit.sculpting, &ways);
            amount(ui, "Radius", &mut kit.radius, 1..=48);
            amount(ui, "Speed", &mut kit.speed, 1..=10);
        }
        ToolKind::Erase => target(ui, &mut desk.editor),
        ToolKind::Draw | ToolKind::Line | ToolKind::Rectangle | ToolKind::Flood => {
            if tool == ToolKind::Flood {
                widgets::segments(ui, &mut kit.floods_hollow, &[(false, "Alike"), (true, "Hollow")]);
            } else {
                widgets::segments(ui, &mut kit.replaces, &[(false, "Add"), (true, "Replace")]);
            }
            if tool == ToolKind::Rectangle {
                amount(ui, "Thickness", &mut kit.thickness, 1..=256);
            }
            target(ui, &mut desk.editor);
            tweaks(ui, desk, &[Tweak::Turn, Tweak::Flip, Tweak::NextLook]);
        }
        ToolKind::Object => {
            ui.label(&kit.object_type);
            tweaks(ui, desk, &[Tweak::Turn]);
        }
        ToolKind::Stamp => {
            ui.label(match &kit.stamp {
                Some(Stamped::Prefab(name)) => name,
                Some(Stamped::Copy(_)) => "the copy",
                None => "nothing yet",
            });
            tweaks(ui, desk, &[Tweak::Turn, Tweak::Flip]);
        }
    }
}

pub(super) fn show_options(ui: &mut Ui, desk: &mut Desk) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            Command::CutAway.icon_button(ui, desk, Icon::Scissors, ROW_HEIGHT);
            Command::LevelUp.icon_button(ui, desk, Icon::ChevronUp, ROW_HEIGHT);
            if let Some(layer) = widgets::number(ui, "Working level", desk.editor.working_layer()) {
                desk.editor.set_working_layer(layer);
            }
            Command::LevelDown.icon_button(ui, desk, Icon::ChevronDown, ROW_HEIGHT);
            ui.weak(
                desk.editor.lens().slice().map_or("Level", |slice| ["Slice x", "", "Slice z"][slice.axis]),
            );
            ui.separator();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 6.0;
                ScrollArea::horizontal().show(ui, |ui| options(ui, desk));
            });
        });
    });
}
