//! The verbs that edit base cells.

use crate::VerbError;
use crate::words::Words;
use tilecraft_grid::{CellBox, EditError, Face, Orientation, Slot, Tile};
use tilecraft_world::{Paste, Transaction, World};

type Described = Result<Transaction, VerbError>;
type Places = Vec<(Slot, CellBox)>;

/// Reads `[--turn N] [--mirror x|z]`, and hands every other option to `other`, which says if it knows it.
/// The mirror comes first.
pub(crate) fn turn<'a>(
    words: &mut Words<'a>,
    mut other: impl FnMut(&'a str, &mut Words<'a>) -> Result<bool, VerbError>,
) -> Result<Orientation, VerbError> {
    let (mut mirror, mut turn) = (Orientation::IDENTITY, Orientation::IDENTITY);
    while words.peek().is_some() {
        match words.word("an option")? {
            "--turn" => turn = Orientation::turn_y(super::brushes::number(words, "N", " of quarter turns")?),
            "--mirror" => {
                mirror = words.choice("x|z", &[("x", Orientation::MIRROR_X), ("z", Orientation::MIRROR_Z)])?
            }
            option if other(option, words)? => {}
            option if option.starts_with("--") => {
                return Err(words.mistake(format_args!("there is no option `{option}`")));
            }
            word => return Err(words.mistake(format_args!("`{word}` is one word too many"))),
        }
    }
    Ok(mirror.then(turn))
}

/// Reads `KIND [--side SIDE] [--turn N] [--mirror x|z]`, or `empty` in place of a kind if that is allowed.
/// Returns the tile, and where it goes for the cells of `area`. A wall goes on that side of the whole box.
pub(crate) fn tile_in(
    world: &World,
    words: &mut Words<'_>,
    area: CellBox,
    may_be_empty: bool,
) -> Result<(Option<Tile>, Places), VerbError> {
    let (kind, mut side) = (words.word("KIND")?, None);
    let tile = (!may_be_empty || kind != "empty").then(|| world.tile(kind)).transpose()?;
    let sides = [("-x", Face::NegX), ("+x", Face::PosX), ("-z", Face::NegZ), ("+z", Face::PosZ)];
    let turn = turn(words, |option, words| {
        side = if option == "--side" { Some(words.choice("SIDE", &sides)?) } else { return Ok(false) };
        Ok(true)
    })?;
    let slot = tile.map(|tile| world.kinds()[tile.kind()].slot);
    let is_wall = |slot| matches!(slot, Slot::WallX | Slot::WallZ);
    if slot.is_some_and(is_wall) && turn.apply_face(Face::PosZ).axis() != 2 {
        return Err(words.mistake("a wall stands along its `--side`, and takes only a half turn or a mirror"));
    }
    let Some(side) = side else {
        let inside = Slot::ALL.into_iter().filter(|own| slot.map_or(!is_wall(*own), |slot| slot == *own));
        return Ok((tile.map(|tile| tile.turned(turn)), inside.map(|slot| (slot, area)).collect()));
    };
    if !slot.is_none_or(is_wall) {
        return Err(words.mistake(format_args!("`{kind}` is no wall, so it has no side")));
    }
    let (mut min, mut max) = (area.min().to_array(), area.max().to_array());
    if side.is_positive() {
        min[side.axis()] = max[side.axis()]
    } else {
        max[side.axis()] = min[side.axis()]
    }
    let owners = Slot::on_face(min.into(), side).zip(Slot::on_face(max.into(), side));
    let ((min, own), (max, _)) =
        owners.ok_or(tilecraft_world::WorldError::from(EditError::OutOfSpace { area, to: area.min() }))?;
    let quarters = i32::from(own == Slot::WallX) - i32::from(slot == Some(Slot::WallX));
    Ok((
        tile.map(|tile| tile.turned(turn.then(Orientation::turn_y(quarters)))),
        vec![(own, CellBox::new(min, max))],
    ))
}

/// Fills the kind's own slot.
pub(crate) fn fill(world: &mut World, words: &mut Words<'_>) -> Described {
    let area = words.corners()?;
    let (tile, places) = tile_in(world, words, area, false)?;
    places.into_iter().zip(tile).try_fold(Transaction::new(), |all, ((slot, area), tile)| {
        Ok(all.then(world.blocking(|world| world.renewing_pins(slot, area, tile))?).fill(slot, area, tile))
    })
}

/// Empties every slot.
pub(crate) fn erase(_: &mut World, words: &mut Words<'_>) -> Described {
    Ok(Transaction::new().erase_tiles(words.corners()?))
}

pub(crate) fn copy(world: &mut World, words: &mut Words<'_>) -> Described {
    let area = words.corners()?;
    let copy = world.copy_blocking(area)?;
    let unchanged = world.assuming_copy(&copy);
    world.set_clipboard(copy);
    Ok(unchanged)
}

pub(crate) fn cut(world: &mut World, words: &mut Words<'_>) -> Described {
    let area = words.corners()?;
    let (copy, cut) = world.cutting_blocking(area)?;
    world.set_clipboard(copy);
    Ok(cut)
}

fn how(words: &mut Words<'_>) -> Result<Paste, VerbError> {
    let mut paste = Paste::at(words.cell("X,Y,Z")?);
    let turn = turn(words, |option, _| {
        paste = if option == "--overlay" { paste.overlay() } else { return Ok(false) };
        Ok(true)
    })?;
    Ok(paste.turned(turn))
}

pub(crate) fn paste(world: &mut World, words: &mut Words<'_>) -> Described {
    let (paste, copy) = (how(words)?, world.clipboard().cloned().ok_or(VerbError::NothingCopied)?);
    Ok(world.blocking(|world| world.pasting(&copy, paste))?)
}

pub(crate) fn shift(world: &mut World, words: &mut Words<'_>) -> Described {
    let (area, paste) = (words.corners()?, how(words)?);
    Ok(world.moving_blocking(area, paste)?)
}
