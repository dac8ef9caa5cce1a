//! The verbs that make, place and unpack prefabs.

use crate::VerbError;
use crate::brushes::{edit, number};
use crate::cells::{tile_in, turn};
use crate::words::Words;
use std::num::NonZeroUsize;
use tilecraft_brush::{BrushError, Content, Doorway, Group};
use tilecraft_grid::{CellBox, CellPos, Orientation, Slot};
use tilecraft_morsels::Snapshot;
use tilecraft_world::{Transaction, World, WorldError};

type Described = Result<Transaction, VerbError>;

/// What `KIND|empty` and its options stand for in a cell.
fn contents(
    world: &World,
    words: &mut Words<'_>,
    cell: CellPos,
) -> Result<Vec<(Slot, CellPos, Content)>, VerbError> {
    let (tile, places) = tile_in(world, words, CellBox::single(cell), true)?;
    let content = tile.map_or(Content::Empty, |tile| Content::Tile {
        kind: world.kinds()[tile.kind()].name.as_str().into(),
        orientation: tile.orientation(),
        appearance: tile.appearance(),
    });
    Ok(places.into_iter().map(|(slot, area)| (slot, area.min(), content.clone())).collect())
}

pub(crate) fn prefab(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    let copy = match words.peek() {
        Some("--tile") => {
            let origin = words.word("--tile").map(|_| CellPos::new(0, 0, 0))?;
            let (cells, group) =
                (contents(world, words, origin)?, Group::in_area(&Snapshot::new(), CellBox::single(origin)));
            let cells = cells.into_iter().map(|(slot, cell, content)| (slot.name(), cell, content));
            return edit(world, |edit| edit.set_prefab(name, &group, cells));
        }
        Some("--clipboard") => {
            words.word("--clipboard").and(world.clipboard().cloned().ok_or(VerbError::NothingCopied))?
        }
        _ => {
            let area = words.corners()?;
            return Ok(world.blocking(|world| world.making_prefab_of(name, area))?);
        }
    };
    Ok(world.blocking(|world| world.making_prefab(name, &copy))?)
}

pub(crate) fn prefab_set(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, cell) = (words.word("PREFAB")?, words.cell("X,Y,Z")?);
    let cells = contents(world, words, cell)?;
    edit(world, |edit| {
        cells.into_iter().try_for_each(|(slot, cell, content)| {
            if slot == Slot::Body {
                edit.set_prefab_cell(name, tilecraft_grid::LooseCell::MAP, cell, None)?;
            }
            edit.set_prefab_cell(
                name,
                slot.name(),
                cell,
                Some(content).filter(|content| *content != Content::Empty),
            )
        })
    })
}

pub(crate) fn prefab_clears(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, clears) = (words.word("PREFAB")?, words.choice("on|off", &[("on", true), ("off", false)])?);
    edit(world, |edit| edit.set_prefab_clears(name, clears))
}

pub(crate) fn remove_prefab(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("PREFAB")?;
    edit(world, |edit| edit.remove_prefab(name))
}

pub(crate) fn place(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, prefab, at, mut outer) =
        (words.word("NAME")?, words.word("PREFAB")?, words.cell("X,Y,Z")?, None);
    let turn = turn(words, |option, words| {
        outer = if option == "--in" { Some(words.word("OUTER")?) } else { return Ok(false) };
        Ok(true)
    })?;
    edit(world, |edit| match outer {
        Some(outer) => edit.nest(outer, name, prefab, at, turn),
        None => edit.place(name, prefab, at, turn),
    })
}

pub(crate) fn unnest(world: &mut World, words: &mut Words<'_>) -> Described {
    let (outer, name) = (words.word("OUTER")?, words.word("NAME")?);
    edit(world, |edit| edit.unnest(outer, name))
}

/// Takes the free doorway that is nearest to `--near`, or else the first at which the prefab fits.
pub(crate) fn snap(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, prefab, to) = (words.word("NAME")?, words.word("PREFAB")?, words.word("TO")?);
    let (mut near, mut own) = (None, None);
    let mirror = turn(words, |option, words| {
        match option {
            "--near" => near = Some(words.cell("X,Y,Z")?),
            "--doorway" => own = Some(number::<NonZeroUsize>(words, "N", " from 1 up")?.get() - 1),
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    if mirror != Orientation::IDENTITY && !mirror.is_mirrored() {
        return Err(words.mistake("the doorways decide the turn"));
    }
    let mut edit = world.brush_edit();
    // A placement that is snapped again is in nobody's way.
    let _ = edit.set_enabled(name, false);
    let mut doorways = edit.doorways(to).map_err(WorldError::from)?;
    drop(edit);
    doorways.retain(|doorway| doorway.is_free);
    if let Some(near) = near {
        let distance = |doorway: &Doorway| -> u128 {
            let (cell, side, near) = (doorway.cell.to_array(), doorway.face.normal(), near.to_array());
            let along =
                |axis: usize| 2 * (i64::from(cell[axis]) - i64::from(near[axis])) + i64::from(side[axis]);
            (0..3).map(|axis| u128::from(along(axis).unsigned_abs()).pow(2)).sum()
        };
        doorways = doorways.into_iter().min_by_key(distance).into_iter().collect();
    }
    let mut result = Err(WorldError::from(BrushError::NoFreeDoorway(to.to_owned())).into());
    for doorway in doorways {
        result = result.or_else(|_| {
            self::edit(world, |edit| edit.snap(name, prefab, doorway, own, mirror.is_mirrored()))
        });
    }
    result
}

pub(crate) fn override_cell(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, cell) = (words.word("NAME")?, words.cell("X,Y,Z")?);
    let cells = contents(world, words, cell)?;
    edit(world, |edit| {
        cells
            .into_iter()
            .try_for_each(|(slot, cell, content)| edit.override_cell(name, slot.name(), cell, Some(content)))
    })
}

pub(crate) fn revert(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    edit(world, |edit| edit.revert(name))
}

pub(crate) fn unpack(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    Ok(world.blocking(|world| world.unpacking(name))?)
}
