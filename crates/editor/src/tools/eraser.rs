//! Emptying cells, so that they show nothing afterwards, whoever had filled them.

use super::Bench;
use super::ink::{Dab, MOST_STROKES, volume};
use anyhow::{Result, ensure};
use tilecraft::{CellPos, Premise, Slot, Transaction, World, WorldError};

/// Each pin is an object, and has its cell painted.
const MOST_PINS: usize = 1 << 12;

type Place = (CellPos, Slot);

fn places(dabs: &[Dab]) -> impl Iterator<Item = Place> {
    dabs.iter().flat_map(|&(slot, area)| area.iter().map(move |cell| (cell, slot)))
}

fn filled(world: &World, places: impl Iterator<Item = Place>) -> Result<Vec<Place>, WorldError> {
    let shown = |(cell, slot)| world.composed(slot, cell).map(|tile| tile.map(|_| (cell, slot))).transpose();
    places.filter_map(shown).collect()
}

/// Empties the base in `dabs`, and pins what brushes show there.
pub(super) fn erase_from_base(
    bench: &mut Bench<'_>,
    label: &str,
    dabs: &[Dab],
    read: Transaction,
) -> Result<()> {
    let (cells, boxes): (Vec<Dab>, Vec<Dab>) = dabs.iter().partition(|dab| dab.1.volume() == 1);
    let all = cells
        .chunk_by(|a, b| a.0 == b.0)
        .fold(read, |all, run| all.put(run[0].0, run.iter().map(|dab| (dab.1.min(), None))));
    let all = boxes.into_iter().fold(all, |all, (slot, area)| all.erase(slot, area));
    let is_painted = |world: &World, dab: &&Dab| world.brushes().touches(dab.1.into());
    let painted = Vec::from_iter(dabs.iter().filter(|dab| is_painted(bench.document.world(), dab)).copied());
    bench.document.apply(label, &all)?;
    if volume(&painted) > 64 * MOST_STROKES {
        bench
            .document
            .remark("Only the base was erased there. What brushes paint is erased in smaller boxes.");
        return Ok(());
    }
    pin_what_shows(bench, label, &Vec::from_iter(places(&painted)))
}

/// Takes a layer's own tiles off it. Anything else is hidden: by the layer if that lies above it, and else by a pin.
pub(super) fn erase_on_layer(
    bench: &mut Bench<'_>,
    label: &str,
    layer: &str,
    dabs: &[Dab],
    read: Transaction,
) -> Result<()> {
    let mut hidden = Vec::new();
    bench.document.edit(label, |world| {
        let shown = filled(world, places(dabs))?;
        let (changes, others) = world.describing(|edit| {
            let mut others = Vec::new();
            for &(cell, slot) in &shown {
                if !edit.unpaint_tile(layer, cell, slot)? {
                    edit.paint(layer, cell, slot, None)?;
                    others.push((cell, slot));
                }
            }
            Ok(others)
        })?;
        hidden = others;
        Ok(read.clone().then(changes))
    })?;
    pin_what_shows(bench, label, &hidden)
}

fn pin_what_shows(bench: &mut Bench<'_>, label: &str, places: &[Place]) -> Result<()> {
    let left = bench.document.ask(|world| filled(world, places.iter().copied()))?;
    if left.len() > MOST_PINS {
        bench.document.rewind()?;
    }
    ensure!(
        left.len() <= MOST_PINS,
        "brushes paint {} of those cells; mask or bake them, or erase less at a time",
        left.len()
    );
    bench.document.edit(label, |world| {
        let seen = world.assuming_all(left.iter().map(|(cell, _)| Premise::Seen(*cell)))?;
        Ok(seen.then(
            world.describing(|edit| left.iter().try_for_each(|&(cell, slot)| edit.pin(cell, slot, None)))?.0,
        ))
    })
}
