//! Flooding: recolouring all that is alike and joined, or filling a hollow up to its rim and walls.

use super::ink::{Dab, How, Ink, is_wall};
use super::{Bench, Tool};
use crate::aim::Aim;
use crate::preview::{Preview, Tone};
use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;
use tilecraft::grid::Face;
use tilecraft::{CellBox, CellPos, Premise, Slot, World};

/// A hollow that is larger than this is taken to be open.
const MOST_HOLLOW: usize = 1 << 16;
const MOST_ALIKE: usize = 1 << 20;

pub(super) struct Flood;

/// The cells that can be reached from `start` by `steps`; `None` if there are more than `most`.
fn spread(
    start: CellPos,
    steps: &[[i32; 3]],
    most: usize,
    mut passes: impl FnMut(CellPos, CellPos) -> Result<bool>,
) -> Result<Option<Vec<CellPos>>> {
    let (mut cells, mut seen, mut next) = (vec![start], FxHashSet::from_iter([start]), 0);
    while let Some(&from) = cells.get(next).filter(|_| cells.len() <= most) {
        for to in steps.iter().filter_map(|step| from.offset(*step)) {
            if !seen.contains(&to) && passes(from, to)? {
                seen.insert(to);
                cells.push(to);
            }
        }
        next += 1;
    }
    Ok((cells.len() <= most).then_some(cells))
}

fn hollow(bench: &Bench<'_>, start: CellPos) -> Result<Vec<CellPos>> {
    let (shown, kinds) = (&*bench.shown, bench.document.world().kinds());
    let sides = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];
    let passes = |from: CellPos, to: CellPos| {
        let side = sides.into_iter().find(|side| from.neighbour(*side) == Some(to));
        let wall =
            side.and_then(|side| Slot::on_face(from, side)).and_then(|(cell, slot)| shown.tile(slot, cell));
        let cube = shown.tile(Slot::Body, to).and_then(|tile| kinds.get(tile.kind()));
        Ok(wall.is_none() && cube.is_none_or(|kind| !kind.is_voxel()))
    };
    match spread(start, &sides.map(Face::normal), MOST_HOLLOW, passes)? {
        Some(cells) => Ok(cells),
        None => bail!("that hollow is open, so the flood would never end; close it with cubes or walls"),
    }
}

fn alike(bench: &mut Bench<'_>, start: CellPos, slot: Slot) -> Result<Vec<CellPos>> {
    // A layer lies over the base, and floods what is seen.
    let is_on_layer = bench.kit.layer.is_some();
    let tile = move |world: &World, cell| {
        if is_on_layer { world.composed(slot, cell) } else { Ok(world.get(slot, cell)?.copied()) }
    };
    let mut kind = |cell| bench.document.ask(|world| Ok(tile(world, cell)?.map(|tile| tile.kind())));
    let own = kind(start)?;
    ensure!(own.is_some(), "that tile is not in the base; flood it on a layer, or bake its brush first");
    // The skin of hilly ground is joined only along its edges.
    let sides =
        [[-1, 0], [1, 0], [0, -1], [0, 1]].into_iter().flat_map(|[x, z]| [0, -1, 1].map(|y| [x, y, z]));
    let steps: Vec<_> = sides.chain([[0, -1, 0], [0, 1, 0]]).collect();
    match spread(start, &steps, MOST_ALIKE, |_, to| Ok(kind(to)? == own))? {
        Some(cells) => Ok(cells),
        None => bail!("more than {MOST_ALIKE} cells are joined to that one; use a rectangle"),
    }
}

impl Tool for Flood {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let ink = Ink::of(bench.kit, bench.document.world(), aim.pointer.ctrl)?;
        let own = if let Ink::Tile(_, slot) = ink { Some(slot) } else { None };
        ensure!(!own.is_some_and(is_wall), "walls cannot flood; draw them as a line or a rectangle");
        let surface =
            aim.hits.surface.filter(|hit| !bench.kit.floods_hollow && own.is_none_or(|own| own == hit.slot));
        let (cells, slot) = match (surface, aim.free()) {
            (Some(hit), _) => (alike(bench, hit.cell, hit.slot)?, hit.slot),
            (None, Some(spot)) => (hollow(bench, spot.cell)?, own.unwrap_or(Slot::Body)),
            (None, None) => return Ok(()),
        };
        let dabs: Vec<Dab> = cells.into_iter().map(|cell| (slot, CellBox::single(cell))).collect();
        let around = dabs.iter().map(|dab| dab.1).reduce(CellBox::union).map(|area| area.grown([1; 3]));
        let read = around.map(|around| Premise::Cells(slot.name().into(), around));
        ink.apply(bench, "Flood", &dabs, How { replaces: false, read })
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let Some(spot) = (if bench.kit.floods_hollow { aim.free() } else { aim.filled() }) else { return };
        preview
            .outline(if aim.pointer.ctrl { Tone::Danger } else { Tone::Hovered }, CellBox::single(spot.cell));
        if let Ok(ink @ Ink::Tile(_, slot)) = Ink::of(bench.kit, bench.document.world(), aim.pointer.ctrl) {
            ink.preview(&[(slot, CellBox::single(spot.cell))], preview);
        }
    }
}
