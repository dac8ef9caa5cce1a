//! The verbs that edit pins and strokes.

use crate::VerbError;
use crate::brushes::edit;
use crate::words::Words;
use tilecraft_brush::{BrushEdit, BrushError, Effect, Explanation, Rect};
use tilecraft_grid::{CellBox, CellPos, Slot, Tile};
use tilecraft_world::{Premise, Transaction, World};

type Described = Result<Transaction, VerbError>;

/// Reads a kind with its options, and returns the tile and its place. With `empty` in their stead, it returns `None`.
fn tile(
    world: &World,
    words: &mut Words<'_>,
    cell: CellPos,
) -> Result<Option<(CellPos, Slot, Tile)>, VerbError> {
    if words.peek() == Some("empty") {
        return words.word("KIND").map(|_| None);
    }
    let (tile, places) = crate::cells::tile_in(world, words, CellBox::single(cell), false)?;
    Ok(places.first().zip(tile).map(|(&(slot, area), tile)| (area.min(), slot, tile)))
}

/// The slots that `empty` is meant for: those that show a tile, or else those that pins have erased.
fn slots_to_empty(shown: &Explanation) -> Vec<Slot> {
    let filled: Vec<_> = Slot::ALL.into_iter().filter(|slot| shown.tile(*slot).is_some()).collect();
    let pinned = shown.reasons.iter().filter_map(|reason| match reason.effect {
        Effect::Wrote { slot, .. } if reason.brush.is_none() => Some(slot),
        _ => None,
    });
    if filled.is_empty() { pinned.collect() } else { filled }
}

/// An edit of the pins in a cell, with all loaded that tells whose tile is there.
fn edit_pins(
    world: &mut World,
    cell: CellPos,
    steps: impl Fn(&mut BrushEdit<'_>) -> Result<(), BrushError>,
) -> Described {
    Ok(world.blocking(|world| {
        world.require_columns(&[Rect::single(cell.into())])?;
        Ok(world.assuming(Premise::Seen(cell))?.then(world.describing(&steps)?.0))
    })?)
}

/// A tile that stands in the cell takes the place of its loose instances, unless they share it with a body tile.
pub(crate) fn pin(world: &mut World, words: &mut Words<'_>) -> Described {
    let cell = words.cell("X,Y,Z")?;
    let Some((cell, slot, tile)) = tile(world, words, cell)? else { return pin_empty(world, words, cell) };
    let shown = world.blocking(|world| world.explain(cell))?;
    let replaces = matches!(slot, Slot::Body | Slot::Prop) && shown.tile(Slot::Body).is_none();
    let loose = if replaces { shown.loose() } else { Vec::new() };
    edit_pins(world, cell, |edit| {
        loose.iter().try_for_each(|loose| edit.erase_loose(cell, *loose))?;
        edit.pin(cell, slot, Some(tile))
    })
}

/// Erases all that a cell shows, or only one kind. In a cell that has never shown anything, it keeps brushes out.
fn pin_empty(world: &mut World, words: &mut Words<'_>, cell: CellPos) -> Described {
    let shown = world.blocking(|world| world.explain(cell))?;
    let (mut slots, mut loose) = (slots_to_empty(&shown), shown.loose());
    let is_erased =
        shown.reasons.iter().any(|own| own.brush.is_none() && matches!(own.effect, Effect::Removed { .. }));
    if words.peek() == Some("--only") {
        let name = words.word("--only").and_then(|_| words.word("KIND"))?;
        let kind = world.tile(name)?.kind();
        slots.retain(|slot| shown.tile(*slot).is_some_and(|tile| tile.kind() == kind));
        loose.retain(|loose| loose.tile().kind() == kind);
        if slots.is_empty() && loose.is_empty() {
            return Err(words.mistake(format_args!("cell {cell} shows no `{name}`")));
        }
    } else if slots.is_empty() && loose.is_empty() && !is_erased {
        slots.push(Slot::Body);
    }
    edit_pins(world, cell, |edit| {
        loose.iter().try_for_each(|loose| edit.erase_loose(cell, *loose))?;
        slots.iter().try_for_each(|slot| edit.pin(cell, *slot, None))
    })
}

pub(crate) fn unpin(world: &mut World, words: &mut Words<'_>) -> Described {
    let cell = words.cell("X,Y,Z")?;
    edit_pins(world, cell, |edit| edit.unpin(cell))
}

pub(crate) fn paint(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, cell) = (words.word("NAME")?, words.cell("X,Y,Z")?);
    if let Some((cell, slot, tile)) = tile(world, words, cell)? {
        let renewed = world.blocking(|world| world.renewing_pins(slot, CellBox::single(cell), tile))?;
        return Ok(renewed.then(edit(world, |edit| edit.paint(name, cell, slot, Some(tile)))?));
    }
    let mut slots = slots_to_empty(&world.blocking(|world| world.explain(cell))?);
    slots.extend((!slots.contains(&Slot::Body)).then_some(Slot::Body));
    let seen = world.assuming(Premise::Seen(cell))?;
    Ok(seen
        .then(edit(world, |edit| slots.into_iter().try_for_each(|slot| edit.paint(name, cell, slot, None)))?))
}
