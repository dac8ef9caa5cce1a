//! What the drawing tools put in cells, and the tool that picks it up from one.

use super::eraser::{erase_from_base, erase_on_layer};
use super::{Bench, Kit, Tool, ToolKind};
use crate::aim::{Aim, Spot};
use crate::maps;
use crate::preview::{Mark, Preview, Tone};
use anyhow::{Context, Result, ensure};
use tilecraft::brush::Effect;
use tilecraft::{
    CellBox, CellPos, Loose, NamedTile, Orientation, Premise, RawCells, RawValue, Slot, Tile, Transaction,
    World, WorldError,
};

/// Each stroke of a layer is an object, so large fills belong in the base.
pub(super) const MOST_STROKES: u128 = 1 << 14;

/// Cells of one slot. For a map of the user's own, the slot does not count.
pub(super) type Dab = (Slot, CellBox);

/// Up to this many cells are looked at one by one, and pinned where a brush decides them.
const MOST_PINS: u128 = 256;

pub(super) fn volume(dabs: &[Dab]) -> u128 {
    dabs.iter().map(|dab| dab.1.volume()).sum()
}

/// How a tool came to its dabs.
#[derive(Default)]
pub(super) struct How {
    /// Whether they take the place of what is seen there, whoever made that.
    pub(super) replaces: bool,
    /// What they were worked out from.
    pub(super) read: Option<Premise>,
}

#[derive(Clone, Debug)]
pub(super) enum Ink {
    Tile(Tile, Slot),
    /// Empties the slot of each dab.
    Eraser,
    Value(String, Option<RawValue>),
}

pub(super) fn is_wall(slot: Slot) -> bool {
    matches!(slot, Slot::WallX | Slot::WallZ)
}

/// A wall that was made for one wall slot, as it stands in another.
fn standing(tile: Tile, own: Slot, slot: Slot) -> Tile {
    tile.turned(Orientation::turn_y(i32::from(slot == Slot::WallX) - i32::from(own == Slot::WallX)))
}

/// Whether a brush or a pin decides what a slot shows, so that the base does not.
fn is_painted(world: &World, cell: CellPos, slot: Slot) -> Result<bool, WorldError> {
    let decides = |effect: &Effect| match effect {
        Effect::Wrote { slot: own, .. } => *own == slot,
        Effect::Failed(_) => slot == Slot::Body,
        _ => false,
    };
    Ok(world.explain(cell)?.reasons.iter().any(|reason| decides(&reason.effect)))
}

/// Makes a slot show `tile`: by a pin where a brush decides, so that the brush stays editable, and else in the base.
pub(crate) fn setting_seen(
    world: &mut World,
    cell: CellPos,
    slot: Slot,
    tile: Option<Tile>,
) -> Result<Transaction, WorldError> {
    let seen = world.assuming(Premise::Seen(cell))?;
    if !is_painted(world, cell, slot)? {
        return Ok(seen.put(slot, [(cell, tile)]));
    }
    let mut edit = world.brush_edit();
    edit.pin(cell, slot, tile)?;
    Ok(seen.change_objects(edit.finish()))
}

pub(crate) fn erasing_seen(world: &mut World, places: &[(CellPos, Slot)]) -> Result<Transaction, WorldError> {
    places.iter().try_fold(Transaction::new(), |all, &(cell, slot)| match world.composed(slot, cell)? {
        Some(_) => Ok(all.then(setting_seen(world, cell, slot, None)?)),
        None => Ok(all),
    })
}

/// Erases loose instances in the cells of `dabs`: all of them, but in the cell of `only` just that one.
pub(super) fn erase_loose(
    bench: &mut Bench<'_>,
    label: &str,
    dabs: &[Dab],
    only: Option<(CellPos, Loose)>,
) -> Result<()> {
    ensure!(volume(dabs) <= MOST_STROKES, "loose instances are erased in {MOST_STROKES} cells at a time");
    bench.document.edit(label, |world| {
        dabs.iter().flat_map(|dab| dab.1.iter()).try_fold(Transaction::new(), |all, cell| {
            let mut loose = world.loose(cell)?;
            loose.retain(|own| only.is_none_or(|only| only.0 != cell || only.1 == *own));
            Ok(if loose.is_empty() { all } else { all.then(world.erasing_loose(cell, &loose)?) })
        })
    })
}

impl Ink {
    pub(super) fn of(kit: &Kit, world: &World, erases: bool) -> Result<Self> {
        Ok(match &kit.map {
            Some(ink) if erases => Self::Value(ink.map.clone(), None),
            Some(ink) if maps::holds_tiles(&ink.map) => Self::Value(
                ink.map.clone(),
                NamedTile::new(&kit.kind, kit.orientation, kit.appearance).map(Into::into),
            ),
            Some(ink) => Self::Value(
                ink.map.clone(),
                Some(ink.value.clone().context("give a value to paint, under Maps")?),
            ),
            None if erases => Self::Eraser,
            None => {
                let tile = kit.tile(world)?;
                let slot = world.kinds()[tile.kind()].slot;
                // The side decides how a wall is turned, and only its mirror is left to choose.
                let is_mirrored = tile.orientation().is_mirrored() || tile.orientation().index() % 2 == 1;
                let mirror = if slot == Slot::WallX { Orientation::MIRROR_Z } else { Orientation::MIRROR_X };
                let wall = if is_mirrored { mirror } else { Orientation::IDENTITY };
                Self::Tile(if is_wall(slot) { tile.with_orientation(wall) } else { tile }, slot)
            }
        })
    }

    /// Where a press would put it, and in which slot.
    pub(super) fn spot(&self, kit: &Kit, aim: &Aim) -> Option<(Spot, Slot)> {
        match self {
            Self::Eraser => match aim.hits.tile {
                Some(hit) if hit.slot == Slot::Body && Some(hit) == aim.hits.surface => {
                    Some((aim.filled()?, hit.slot))
                }
                // A stroke that empties the body takes the loose instances with it.
                Some(hit) => Some((
                    Spot { cell: hit.cell, point: hit.point, face: tilecraft::grid::Face::PosY },
                    if hit.loose.is_some() { Slot::Body } else { hit.slot },
                )),
                None => Some((aim.filled()?, Slot::Body)),
            },
            Self::Tile(_, Slot::Body) if kit.replaces => Some((aim.piece().or(aim.filled())?, Slot::Body)),
            Self::Value(..) if kit.replaces => Some((aim.filled()?, Slot::Body)),
            Self::Tile(_, slot) => Some((aim.free()?, *slot)),
            Self::Value(..) => Some((aim.free()?, Slot::Body)),
        }
    }

    pub(super) fn erases(&self) -> bool {
        matches!(self, Self::Eraser | Self::Value(_, None))
    }

    fn tile_in(&self, slot: Slot) -> Option<Tile> {
        if let Self::Tile(tile, own) = *self { Some(standing(tile, own, slot)) } else { None }
    }

    pub(super) fn preview(&self, dabs: &[Dab], preview: &mut Preview) {
        for &(slot, area) in dabs {
            if let Some(tile) = self.tile_in(slot) {
                preview.ghost(area.iter().map(|cell| (cell, slot, tile)));
            }
        }
    }

    /// Puts it in `dabs`, as one edit.
    pub(super) fn apply(&self, bench: &mut Bench<'_>, label: &str, dabs: &[Dab], how: How) -> Result<()> {
        let layer = bench.kit.layer.clone().filter(|_| !matches!(self, Self::Value(..)));
        if let Some(name) = &layer {
            let is_off =
                bench.document.world().brushes().brush(name).is_some_and(|layer| !layer.is_enabled());
            ensure!(!is_off, "the layer `{name}` is switched off; click its eye, or draw on another");
            ensure!(
                volume(dabs) <= MOST_STROKES,
                "a layer takes {MOST_STROKES} cells at a time; draw this on the base"
            );
        }
        let read =
            bench.document.ask(|world| how.read.clone().map(|read| world.assuming(read)).transpose())?;
        let read = read.unwrap_or_default();
        match (self, layer.as_deref()) {
            (Self::Eraser, Some(layer)) => erase_on_layer(bench, label, layer, dabs, read),
            (Self::Eraser, None) if volume(dabs) > MOST_PINS.min(dabs.len() as u128) => {
                erase_from_base(bench, label, dabs, read)
            }
            (_, layer) => bench.document.edit(label, |world| {
                Ok(read.clone().then(self.putting(world, layer, dabs, how.replaces)?))
            }),
        }
    }

    /// What keeps the erasures of format 1.0 from hiding the ink.
    fn uncovering(&self, world: &mut World, dabs: &[Dab]) -> Result<Transaction, WorldError> {
        dabs.iter().try_fold(Transaction::new(), |all, &(slot, area)| match self.tile_in(slot) {
            Some(tile) => Ok(all.then(world.renewing_pins(slot, area, tile)?)),
            None => Ok(all),
        })
    }

    fn putting(
        &self,
        world: &mut World,
        layer: Option<&str>,
        dabs: &[Dab],
        replaces: bool,
    ) -> Result<Transaction, WorldError> {
        let places = || dabs.iter().flat_map(|&(slot, area)| area.iter().map(move |cell| (cell, slot)));
        let is_few = volume(dabs) <= MOST_PINS;
        match (self, layer) {
            (Self::Value(map, value), _) => {
                let mut cells = RawCells::new(world.chunk_size());
                dabs.iter().try_for_each(|dab| cells.fill(dab.1, value.as_ref()))?;
                world.open_raw_map(map).map(|()| Transaction::new().write_raw(map, cells))
            }
            (_, Some(layer)) => {
                let uncovered = self.uncovering(world, dabs)?;
                let mut edit = world.brush_edit();
                places().try_for_each(|(cell, slot)| edit.paint(layer, cell, slot, self.tile_in(slot)))?;
                Ok(uncovered.change_objects(edit.finish()))
            }
            (Self::Eraser, None) => erasing_seen(world, &places().collect::<Vec<_>>()),
            // A door drawn in a room's wall must win over the brush that made the wall.
            (Self::Tile(_, own), None) if is_few && (replaces || *own != Slot::Body) => places()
                .try_fold(Transaction::new(), |all, (cell, slot)| {
                    Ok(all.then(setting_seen(world, cell, slot, self.tile_in(slot))?))
                }),
            (_, None) => {
                let (cells, boxes): (Vec<Dab>, Vec<Dab>) = dabs.iter().partition(|dab| dab.1.volume() == 1);
                let cells =
                    cells.chunk_by(|a, b| a.0 == b.0).fold(self.uncovering(world, dabs)?, |all, run| {
                        all.put(run[0].0, run.iter().map(|(slot, area)| (area.min(), self.tile_in(*slot))))
                    });
                Ok(boxes.into_iter().fold(cells, |all, (slot, area)| {
                    self.tile_in(slot).into_iter().fold(all, |all, tile| all.fill(slot, area, tile))
                }))
            }
        }
    }
}

/// Takes the tile or the value under the pointer into the palette.
pub(super) struct Pick;

impl Tool for Pick {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        if let Some(ink) = bench.kit.map.as_mut().filter(|ink| !maps::holds_tiles(&ink.map)) {
            for cell in [aim.free(), aim.filled()].into_iter().flatten().map(|spot| spot.cell) {
                let cells = bench.document.ask(|world| world.read_raw(&ink.map, CellBox::single(cell)))?;
                if let Some(value) = cells.get(cell).flatten() {
                    (ink.value, *bench.next_tool) = (Some(value.clone()), Some(ToolKind::Draw));
                    break;
                }
            }
        } else if let Some(hit) = aim.hits.tile {
            let world = bench.document.world();
            let Some(kind) = world.kinds().get(hit.tile.kind()) else { return Ok(()) };
            bench.kit.set_tile(
                world,
                if is_wall(kind.slot) { standing(hit.tile, hit.slot, kind.slot) } else { hit.tile },
            );
            *bench.next_tool = Some(ToolKind::Draw);
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let world = bench.document.world();
        let Some((hit, kind)) =
            aim.hits.tile.and_then(|hit| Some((hit, world.kinds().get(hit.tile.kind())?)))
        else {
            return;
        };
        let [low, high] = bench.shown.hit_bounds(world, hit);
        preview.mark(Tone::Hovered, Mark::Box([low, high]));
        preview.mark(Tone::Hovered, Mark::Label(low.midpoint(high).with_y(high.y), kind.name.clone()));
    }
}
