//! Moving boxes. What was last pasted, imported or moved stays loose: it comes up again without what it was put
//! among, and what it covered comes back.

use crate::document::Document;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tilecraft::brush::{Form, Pose, Rect};
use tilecraft::placed::Transform;
use tilecraft::{
    CellBox, CellPos, Clipboard, Orientation, Paste, Premise, Slot, Transaction, World, WorldError,
};
use tilecraft_formats::Imported;

/// The longest side of a box that is painted to see which brushes it cuts through.
const MOST_PAINTED: u64 = 128;

/// Where something that is put down comes from.
#[derive(Clone)]
pub(crate) enum Source {
    Clipboard,
    /// A box of this world, whose objects keep their ids.
    Box,
    /// A file. It may have objects that lie nowhere, and so are in no copy.
    Import(Arc<Imported>),
}

/// What was put down, and how to take it up again.
#[derive(Clone)]
pub(crate) struct Loose {
    pub(crate) copy: Arc<Clipboard>,
    source: Source,
    pub(crate) turn: Orientation,
    /// Where it lies.
    area: CellBox,
    lift: Transaction,
}

/// An empty world like this one, to try things in.
pub(crate) fn empty_like(world: &World) -> Result<World, WorldError> {
    let mut empty = World::with_settings(world.settings().clone(), world.tileset().clone())?;
    crate::host::seed_ids(&mut empty);
    Ok(empty)
}

fn holding(mut empty: World, imported: &Imported) -> Result<World, WorldError> {
    let all = imported.clone().into_transaction(&mut empty, [0; 3])?;
    empty.apply(&all).map(|_| empty)
}

/// The tiles and the placed objects of an import, for a world like `empty`.
pub(crate) fn copy_of_import(empty: World, imported: &Imported) -> Result<Clipboard> {
    let places = imported.objects.objects().filter_map(|object| Transform::of(object.data()));
    let objects = places.map(|place| CellBox::single(crate::space::cell_at(place.position.into())));
    let area = objects.chain(imported.fragment.cells.bounds()).reduce(CellBox::union);
    Ok(holding(empty, imported)?.copy(area.context("the file has no tiles and places no objects")?)?)
}

/// Turns an import in a world of its own, and brings over all that this then holds.
fn importing(
    world: &mut World,
    imported: &Imported,
    from: CellBox,
    paste: Paste,
) -> Result<Transaction, WorldError> {
    let mut alone = holding(empty_like(world)?, imported)?;
    let moving = alone.moving(from, paste)?;
    alone.apply(&moving)?;
    let mut edit = world.object_edit();
    edit.clone_from_snapshot(
        alone.objects(),
        &Vec::from_iter(alone.objects().objects().map(|own| own.id())),
    )?;
    let body = Slot::Body.name();
    Ok(Transaction::from(edit.finish()).write_raw(body, alone.read_raw(body, CellBox::EVERYWHERE)?))
}

/// The names of the brushes that paint in the box of a copy and are not in it. In a large box, any in its columns count.
fn cut_through(world: &World, copy: &Clipboard) -> Result<BTreeSet<String>, WorldError> {
    let (area, taken, brushes) = (copy.area(), copy.objects(), world.brushes());
    let columns = Rect::from(area);
    let near = brushes.parts(columns).filter_map(|part| part.brush());
    let left = near.filter(|brush| {
        brush.form() != Form::Strokes && world.objects().contains(brush.id()) && !taken.contains(&brush.id())
    });
    let mut left = BTreeMap::from_iter(left.map(|brush| (brush.name().to_owned(), brush)));
    if !left.is_empty() && columns.size().iter().all(|side| *side <= MOST_PAINTED) {
        world.require_columns(&[columns])?;
        left.retain(|_, brush| {
            let output = brushes.whole_output_of(brush.id(), columns, world.contents());
            let mut cells =
                output.tiles.iter().map(|put| put.cell).chain(output.loose.iter().map(|own| own.0));
            cells.any(|cell| area.contains(cell))
                || brush.placed().is_some_and(|(own, _)| own.intersection(area).is_some())
        });
    }
    Ok(left.into_keys().collect())
}

impl Document {
    /// What lies loose in just this box.
    pub(crate) fn loose_in(&self, area: CellBox) -> Option<&Loose> {
        self.loose.as_ref().filter(|loose| loose.area == area)
    }

    /// Copies a box, and remarks on the brushes that are seen in it and stay behind.
    pub(crate) fn copy_of(&mut self, area: CellBox) -> Result<Clipboard> {
        let (copy, cut) = self.ask(|world| {
            let copy = world.copy(area)?;
            cut_through(world, &copy).map(|cut| (copy, cut))
        })?;
        if let Some(first) = cut.first() {
            let others =
                if cut.len() > 1 { format!(", like {} more,", cut.len() - 1) } else { String::new() };
            self.remark(format!("`{first}`{others} lies only partly in the box, and is left out. Select all of it, or bake it first."));
        }
        Ok(copy)
    }

    /// Moves and turns what a box holds, or only what lies loose in it. Returns the new box.
    pub(crate) fn move_box(
        &mut self,
        label: &str,
        area: CellBox,
        to: CellPos,
        turn: Orientation,
    ) -> Result<CellBox> {
        self.with_lifted(label, area, |document, loose| match loose {
            Some(loose) => document.put_down(label, loose.copy, loose.source, to, loose.turn.then(turn)),
            None => {
                let copy = document.copy_of(area)?;
                document.put_down(label, copy.into(), Source::Box, to, turn)
            }
        })
    }

    /// A copy of what [`move_box`](Self::move_box) would take, and the turn that makes it lie as it does now.
    pub(crate) fn copy_box(&mut self, area: CellBox) -> Result<(Arc<Clipboard>, Orientation)> {
        match self.loose_in(area) {
            Some(loose) => Ok((loose.copy.clone(), loose.turn)),
            None => Ok((self.copy_of(area)?.into(), Orientation::IDENTITY)),
        }
    }

    /// Deletes what [`move_box`](Self::move_box) would take.
    pub(crate) fn delete_box(&mut self, label: &str, area: CellBox) -> Result<()> {
        self.with_lifted(label, area, |document, loose| match loose {
            Some(Loose { source: Source::Box, copy, .. }) => {
                document.edit(label, |world| Ok(world.cutting(copy.area())?.1))
            }
            Some(_) => Ok(()),
            None => {
                document.copy_of(area).and_then(|_| document.edit(label, |world| Ok(world.cutting(area)?.1)))
            }
        })
    }

    /// Takes back the putting down of what lies loose in `area`, and goes on with `then`, all as one step.
    fn with_lifted<T>(
        &mut self,
        label: &str,
        area: CellBox,
        then: impl FnOnce(&mut Self, Option<Loose>) -> Result<T>,
    ) -> Result<T> {
        let loose = self.loose.take().filter(|loose| loose.area == area);
        self.in_one_step(|document| {
            if let Some(loose) = &loose {
                let lifted = document.apply(label, &loose.lift);
                lifted.context(
                    "it can no longer be told from what is around it; try again to take the whole box",
                )?;
            }
            then(document, loose.clone()).inspect_err(|_| document.loose = loose)
        })
    }

    /// Puts something down with its low corner at `to`, and returns its box.
    pub(crate) fn put_down(
        &mut self,
        label: &str,
        copy: Arc<Clipboard>,
        source: Source,
        to: CellPos,
        turn: Orientation,
    ) -> Result<CellBox> {
        let (from, paste) = (copy.area(), Paste::at(to).turned(turn).overlay());
        let area = Pose::of(from, to, turn).area(from).context("that lies beyond the end of the world")?;
        let putting = self.ask(|world| match &source {
            Source::Clipboard => world.pasting(&copy, paste),
            Source::Box => world.moving(from, paste),
            Source::Import(imported) => importing(world, imported, from, paste),
        })?;
        let undo = self.apply_for_undo(label, &putting)?;
        // Lifting writes over these boxes, which would lose whatever has been done there since.
        let lift = self.ask(|world| {
            let mut written = [area].into_iter().chain(matches!(source, Source::Box).then_some(from));
            written.try_fold(undo.clone(), |lift, area| Ok(lift.then(world.assuming(Premise::Copy(area))?)))
        });
        self.loose = lift.ok().map(|lift| Loose { copy, source, turn, area, lift });
        Ok(area)
    }
}
