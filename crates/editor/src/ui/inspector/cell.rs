//! A tile, and why it is there.

use crate::editor::Editor;
use crate::selection::{self, Selection, Tweak};
use crate::tools::ink::setting_seen;
use crate::ui::thumbnails::{Subject, Thumbnails};
use crate::ui::{theme, widgets};
use eframe::egui::{Label, RichText, Sense, Ui, vec2};
use lucide_icons::Icon;
use tilecraft::brush::{Effect, Explanation};
use tilecraft::grid::Look;
use tilecraft::{CellPos, Loose, Slot, Tile, World};

/// The last answer, and the cell, epoch and revisions that it is for.
pub(super) struct Why((CellPos, [u64; 3]), Result<Explanation, String>);

/// Another kind or another appearance for the tile.
fn restyled(ui: &mut Ui, world: &World, tile: Tile) -> Option<Tile> {
    let (kind, mut changed) = (&world.kinds()[tile.kind()], None);
    widgets::form(ui, "tile", |ui| {
        let is_cube = kind.is_voxel();
        let name = if is_cube { "Material" } else { "Kind" };
        let alike = || {
            let alike =
                world.kinds().iter().filter(|(_, own)| own.slot == kind.slot && own.is_voxel() == is_cube);
            alike.take(1000).map(|(id, own)| (tile.with_kind(id).with_appearance(0), own.name.clone()))
        };
        changed = widgets::row(ui, name, |ui| widgets::choice(ui, name, &kind.name, alike));
        if let (Look::Model(models), looks @ 2..) = (&kind.look, selection::looks(world, tile)) {
            let name = |look: u8| format!("{}: {}", look + 1, models[usize::from(look % looks)]);
            let all = || (0..looks).map(|look| (tile.with_appearance(look), name(look)));
            changed =
                widgets::row(ui, "Model", |ui| widgets::choice(ui, "Model", &name(tile.appearance()), all))
                    .or(changed);
        }
    });
    changed
}

fn reasons(
    ui: &mut Ui,
    editor: &mut Editor,
    why: &Explanation,
    (cell, slot): (CellPos, Slot),
    loose: Option<Loose>,
) {
    widgets::section(ui, "Why is this here?");
    let world = editor.document.world();
    for line in world.describe(why).lines().filter_map(|line| line.strip_prefix("  ")) {
        // A brush's name may have a colon of its own.
        let name = line.find("` (").unwrap_or(0);
        let (who, what) =
            line[name..].find(": ").map_or(("", line), |at| (&line[..name + at], &line[name + at + 2..]));
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            widgets::hint(ui, &who.replace('`', ""));
            ui.add(Label::new(what.replace('`', "")).wrap());
        });
    }
    let is_pinned = why.reasons.iter().any(|reason| {
        reason.brush.is_none()
            && matches!(reason.effect, Effect::Wrote { .. } | Effect::Added { .. } | Effect::Removed { .. })
    });
    let author = editor.selection.brush().and_then(|id| selection::brush(world, id));
    let placed = author.filter(|brush| brush.placed().is_some()).map(|brush| brush.id());
    let author = author.map(|brush| (brush.id(), format!("Select {}", brush.name())));
    ui.horizontal_wrapped(|ui| {
        let (icon, name, tip) = match is_pinned {
            true => (Icon::PinOff, "Unpin", "Give the cell back to the brushes"),
            false => (Icon::Pin, "Pin", "Keep this tile when its brush changes"),
        };
        if widgets::labelled_button(ui, icon, name).on_hover_text(tip).clicked() {
            editor.attempt(|document| {
                document.edit_brushes(name, |edit| match loose {
                    _ if is_pinned => edit.unpin(cell),
                    Some(loose) => edit.pin_loose(cell, loose),
                    None => edit.pin(cell, slot, why.tile(slot)),
                })
            });
        }
        if let Some(id) = placed
            && widgets::labelled_button(ui, Icon::Pencil, "Edit prefab").clicked()
        {
            editor.edit_layer(id, crate::layers::LayerEdit::EditPrefab);
        }
        if let Some((id, name)) = author
            && widgets::labelled_button(ui, Icon::Layers, &name).clicked()
        {
            editor.selection = Selection::Brush(id);
        }
    });
}

pub(super) fn show(
    ui: &mut Ui,
    editor: &mut Editor,
    thumbnails: &mut Thumbnails,
    known: &mut Option<Why>,
    place: (CellPos, Slot),
) {
    let (cell, slot) = place;
    let key = (cell, [editor.epoch, editor.document.revision(), editor.shown.revision]);
    *known = known.take().filter(|why| why.0 == key);
    let ask =
        || Why(key, editor.document.ask(|world| world.explain(cell)).map_err(|error| error.to_string()));
    let why = match &known.get_or_insert_with(ask).1 {
        Ok(why) => why,
        Err(error) => return widgets::hint(ui, error),
    };
    let loose = if let Selection::Cell { loose, .. } = editor.selection { loose } else { None };
    let (world, tile) = (editor.document.world(), loose.map_or(why.tile(slot), |loose| Some(loose.tile())));
    ui.horizontal(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(56.0, 56.0), Sense::hover());
        ui.painter().rect_filled(rect, 6, theme::RAISED);
        tile.into_iter().for_each(|tile| thumbnails.paint(ui, rect, Subject::Tile(tile)));
        ui.vertical(|ui| {
            let name = tile.map_or("Empty", |tile| &world.kinds()[tile.kind()].name);
            ui.add(Label::new(RichText::new(name).heading()).truncate());
            ui.weak(if loose.is_some() { format!("loose in {cell}") } else { format!("{slot} of {cell}") });
        });
    });
    if let Some(tile) = tile {
        if let Some(tile) = loose.is_none().then(|| restyled(ui, world, tile)).flatten() {
            editor.attempt(|document| {
                document.edit("Change tile", |world| setting_seen(world, cell, slot, Some(tile)))
            });
        }
        ui.horizontal_wrapped(|ui| {
            super::tweaks(ui, editor, &[Tweak::Turn, Tweak::Flip]);
            if widgets::labelled_button(ui, Icon::Trash2, "Delete").clicked() {
                editor.notices.check(editor.selection.delete(&mut editor.document));
            }
        });
    }
    reasons(ui, editor, why, place, loose);
}
