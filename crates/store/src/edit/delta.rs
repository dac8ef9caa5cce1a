//! What an edit really changed: the cells as they were and as they became, and the object changes.

use super::raw::{Budget, RawChange, RawEdit};
use crate::{CellError, Contents, RawCells, Transaction};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use tilecraft_codec::{ReadError, Reader, WriteError, Writer};
use tilecraft_morsels::{Snapshot, StoreError};

/// Cells of any number of maps, by the maps' names.
#[derive(Clone, Debug, Default)]
pub struct Maps(pub BTreeMap<Arc<str>, RawCells>);

impl Maps {
    /// Writes `cells` over those that it holds.
    ///
    /// # Panics
    /// If those have another chunk size, and `cells` are too large to hold in that.
    pub fn overlay(&mut self, map: Arc<str>, cells: RawCells) {
        match self.0.entry(map) {
            Entry::Vacant(entry) => drop(entry.insert(cells)),
            Entry::Occupied(entry) => entry.into_mut().overlay(&cells).expect("the chunk sizes are equal"),
        }
    }

    /// Edits that each write cells, and have one chunk size, as one.
    ///
    /// # Panics
    /// If one fills a box.
    pub fn merged(edits: Vec<RawEdit>) -> Self {
        let mut maps = Self::default();
        for RawEdit { map, change } in edits {
            let RawChange::Cells(cells) = change else { unreachable!("an inverse fills no box") };
            maps.overlay(map, Arc::unwrap_or_clone(cells));
        }
        maps
    }

    /// What `contents` hold in the same cells.
    ///
    /// # Errors
    /// If a chunk is not loaded or is damaged.
    pub fn now_in(&self, contents: &Contents) -> Result<Self, CellError> {
        let now = self.0.iter().map(|(map, cells)| Ok((map.clone(), contents.read_under(map, cells)?)));
        now.collect::<Result<_, _>>().map(Self)
    }

    /// Encodes them.
    ///
    /// # Errors
    /// If a value refuses to be written.
    pub fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.varint(self.0.len() as u64);
        self.0.iter().try_for_each(|(map, cells)| {
            writer.text(map);
            writer.value(cells)
        })
    }

    /// Decodes what [`write`](Self::write) wrote.
    ///
    /// # Errors
    /// If the bytes are not such cells, or those are over the budget.
    pub fn read(reader: &mut Reader, budget: &mut Budget) -> Result<Self, ReadError> {
        let maps =
            (0..reader.count()?).map(|_| Ok((reader.text()?.into(), RawCells::read_within(reader, budget)?)));
        maps.collect::<Result<_, _>>().map(Self)
    }

    /// An edit for each map that has any cells.
    pub fn into_edits(self) -> Vec<RawEdit> {
        let edit = |(map, cells)| RawEdit { map, change: RawChange::Cells(Arc::new(cells)) };
        self.0.into_iter().filter(|(_, cells)| !cells.is_empty()).map(edit).collect()
    }
}

/// What an edit really changed. `before` and `after` have the same cells, unless `after` has been left out.
#[derive(Clone, Debug, Default)]
pub struct Delta {
    /// The cells as they were.
    pub before: Maps,
    /// And as they became.
    pub after: Maps,
    /// From before to after.
    pub objects: tilecraft_morsels::Transaction,
}

impl Delta {
    /// That of the transaction that has just led to `contents`, and that `undo` takes back.
    ///
    /// # Errors
    /// If a value refuses to be encoded.
    pub fn of(contents: &Contents, undo: &Transaction) -> Result<Self, CellError> {
        let before = Maps::merged(undo.raw_edits(contents)?);
        let after = before.now_in(contents)?;
        let mut delta = Self { before, after, objects: undo.objects.inverse() };
        delta.simplify();
        Ok(delta)
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.before.0.is_empty()
    }

    /// Adds the delta that came next.
    pub fn append(&mut self, later: Self) {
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
    pub fn simplify(&mut self) {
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
    ///
    /// # Errors
    /// If `objects` have changed so that it cannot be done.
    pub fn into_undo(self, objects: &Snapshot) -> Result<Transaction, StoreError> {
        let objects = super::rebase::overwriting(&self.objects.inverse(), objects)?;
        Ok(Transaction::from_raw(self.before.into_edits(), objects))
    }
}
