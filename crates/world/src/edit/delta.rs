//! What an edit really changed: the cells as they were and as they became, and the object changes.

use super::raw::{Budget, RawChange, RawEdit};
use crate::{Applied, RawCells, Transaction, World, WorldError};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use tilecraft_codec::{ReadError, Reader, WriteError, Writer};

/// Cells of any number of maps, by the maps' names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Maps(pub(crate) BTreeMap<Arc<str>, RawCells>);

impl Maps {
    /// Writes `cells`, which have the chunk size of those it holds, over them.
    fn overlay(&mut self, map: Arc<str>, cells: RawCells) {
        match self.0.entry(map) {
            Entry::Vacant(entry) => drop(entry.insert(cells)),
            Entry::Occupied(entry) => entry.into_mut().overlay(&cells).expect("the chunk sizes are equal"),
        }
    }

    /// Edits that each write cells, and have one chunk size, as one.
    pub(crate) fn merged(edits: Vec<RawEdit>) -> Self {
        let mut maps = Self::default();
        for RawEdit { map, change } in edits {
            let RawChange::Cells(cells) = change else { unreachable!("an inverse fills no box") };
            maps.overlay(map, Arc::unwrap_or_clone(cells));
        }
        maps
    }

    /// What `world` holds in the same cells.
    pub(crate) fn now_in(&self, world: &World) -> Result<Self, WorldError> {
        let now = self.0.iter().map(|(map, cells)| Ok((map.clone(), world.read_under(map, cells)?)));
        now.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.varint(self.0.len() as u64);
        self.0.iter().try_for_each(|(map, cells)| {
            writer.text(map);
            writer.value(cells)
        })
    }

    pub(crate) fn read(reader: &mut Reader, budget: &mut Budget) -> Result<Self, ReadError> {
        let maps =
            (0..reader.count()?).map(|_| Ok((reader.text()?.into(), RawCells::read_within(reader, budget)?)));
        maps.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn into_edits(self) -> Vec<RawEdit> {
        let edit = |(map, cells)| RawEdit { map, change: RawChange::Cells(Arc::new(cells)) };
        self.0.into_iter().filter(|(_, cells)| !cells.is_empty()).map(edit).collect()
    }
}

/// `before` and `after` have the same cells, unless `after` has been left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Delta {
    pub(crate) before: Maps,
    pub(crate) after: Maps,
    /// From before to after.
    pub(crate) objects: tilecraft_morsels::Transaction,
}

impl Delta {
    /// That of the transaction that `world` has just applied.
    pub(crate) fn of(world: &World, applied: &Applied) -> Result<Self, WorldError> {
        let before = Maps::merged(applied.undo.raw_edits(world)?);
        let after = before.now_in(world)?;
        let mut delta = Self { before, after, objects: applied.undo.objects.inverse() };
        delta.simplify();
        Ok(delta)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.before.0.is_empty()
    }

    /// Adds the delta that came next.
    pub(crate) fn append(&mut self, later: Self) {
        for (map, cells) in later.before.0 {
            match self.before.0.get_mut(&map) {
                Some(earlier) => earlier.underlay(cells),
                None => drop(self.before.0.insert(map, cells)),
            }
        }
        later.after.0.into_iter().for_each(|(map, cells)| self.after.overlay(map, cells));
        let size = self.objects.len();
        self.objects.extend(later.objects);
        // Only as it doubles, so that a long drag costs no more than its moves.
        if self.objects.len().checked_ilog2() > size.checked_ilog2() {
            self.objects.squash();
        }
    }

    /// Drops what ends as it began.
    pub(crate) fn simplify(&mut self) {
        self.objects.squash();
        for (before, after) in self.before.0.values_mut().zip(self.after.0.values_mut()) {
            let same = after.compare(before, true);
            before.remove_places(&same);
            after.remove_places(&same);
        }
        self.before.0.retain(|_, cells| !cells.is_empty());
        self.after.0.retain(|_, cells| !cells.is_empty());
    }

    /// Takes it back in a world that may have changed since. Where it has, the values from before win.
    pub(crate) fn into_undo(self, world: &World) -> Result<Transaction, WorldError> {
        let objects = super::rebase::overwriting(&self.objects.inverse(), world.objects())?;
        Ok(Transaction::from_raw(self.before.into_edits(), objects))
    }
}
