//! The edits since the last save as a thing of their own, and making them again after a crash.

use super::Storage;
use crate::edit::overwriting_what_fits;
use crate::{CellError, NamedTile, OpenError, RawCells, Settings, Store, Transaction};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use tilecraft_brush::kinds_named_by;
use tilecraft_grid::{CellBox, ChunkKey, KindId, KindTable, Slot};
use tilecraft_morsels::{Change, Snapshot};
use tilecraft_tileset::Tileset;

/// What [`Store::unsaved_edits`] took. It can go to another thread.
pub struct UnsavedEdits {
    settings: Settings,
    tileset: Tileset,
    is_tileset_unsaved: bool,
    kinds: Arc<KindTable>,
    /// What the edits were made to.
    origin: Option<Storage>,
    /// Of each map, the chunks that were edited, whole.
    maps: Vec<(String, RawCells)>,
    objects: tilecraft_morsels::Transaction,
    /// The objects that those changes lead to.
    now: Snapshot,
}

/// What [`Store::restoring`] can bring back.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored {
    /// Apply it to make the edits again.
    pub transaction: Transaction,
    /// How many changes to objects it lacks, because what they changed is gone.
    pub left_out: usize,
}

impl UnsavedEdits {
    pub(super) fn whole(self) -> Transaction {
        let objects = Transaction::from(self.objects);
        self.maps.into_iter().fold(objects, |all, (map, cells)| all.write_raw(&map, cells))
    }

    /// The tileset and its path, if the last save names or holds another. No transaction changes those, so
    /// keep them beside it, for [`Store::set_tileset_blocking`] and [`Store::set_tileset_path`].
    pub fn tileset(&self) -> Option<(&Tileset, Option<&str>)> {
        self.is_tileset_unsaved.then_some((&self.tileset, self.settings.tileset.as_deref()))
    }

    /// The transaction that writes each cell and property that differs from the last save, which this reads.
    /// It goes by names, so [any world](Transaction::to_bytes) can encode it.
    ///
    /// # Errors
    /// If the last save cannot be read.
    pub fn into_transaction_blocking(mut self) -> Result<Transaction, OpenError> {
        let (lacking, mut first) = (self.kinds_for_objects(), Transaction::new());
        // With no origin, an empty world stands in for it.
        let origin = self.origin.take().or_else(|| (!lacking.is_empty()).then(Storage::default));
        if let Some(origin) = origin.filter(|_| !self.maps.is_empty() || !lacking.is_empty()) {
            let (settings, tileset) = (self.settings.clone(), self.tileset.clone());
            let mut saved = Store::assemble(settings, tileset, self.kinds.clone(), Vec::new(), origin)?;
            for (map, cells) in &mut self.maps {
                saved.open_raw_map(map)?;
                let before = saved.blocking(|saved| saved.contents.read_under(map, cells))?;
                cells.remove_places(&cells.compare(&before, true));
            }
            if !lacking.is_empty() {
                // A kind travels only with a cell, so each is put for a moment in one that nobody else will write to.
                let (body, cell) = (Slot::Body.name(), CellBox::single([i32::MIN; 3]));
                let old = saved
                    .blocking(|saved| saved.contents.read_raw(body, cell))?
                    .get(cell.min())
                    .flatten()
                    .cloned();
                for kind in lacking {
                    let tile = NamedTile::of(kind.into(), &self.kinds, self.tileset.kinds().len())?;
                    first = first.fill_raw(body, cell, Some(tile.into()));
                }
                first = first.fill_raw(body, cell, old);
            }
        }
        self.maps.retain(|(_, cells)| !cells.is_empty());
        Ok(first.then(self.whole()))
    }

    /// The world's own kinds that the file lacks and the changed objects name, as a pin or a prefab may.
    fn kinds_for_objects(&self) -> BTreeSet<KindId> {
        let is_unsaved = |kind: &KindId| {
            kind.index() >= self.tileset.kinds().len()
                && !self.origin.as_ref().is_some_and(|origin| origin.numbering.lists(*kind))
        };
        let changed: BTreeSet<_> = self.objects.changes().iter().map(Change::object).collect();
        let named = changed
            .into_iter()
            .filter_map(|id| self.now.object(id))
            .flat_map(|object| kinds_named_by(object.data()));
        named.filter_map(|name| self.kinds.find(&name)).filter(is_unsaved).collect()
    }
}

impl fmt::Debug for UnsavedEdits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnsavedEdits").finish_non_exhaustive()
    }
}

impl Store {
    /// Takes the edits since the last save, with no I/O, to keep as an autosave. For a game that was never
    /// saved, they are those made to its level, and for any other such world all that is in memory.
    ///
    /// # Errors
    /// If an edited chunk has been spilled.
    pub fn unsaved_edits(&self) -> Result<UnsavedEdits, CellError> {
        let (contents, size) = (&*self.contents, self.contents.chunk_size());
        let edited = |(map, ledger): (_, &crate::residency::Ledger)| {
            let keys: Vec<ChunkKey> = match self.storage.has_origin() {
                true => ledger.unsaved.keys().copied().collect(),
                false => ledger.resident().keys().chain(ledger.spilled.keys()).copied().collect(),
            };
            (!keys.is_empty()).then_some((map, keys))
        };
        let (edited, mut maps) = (Vec::from_iter(self.ledgers.iter().filter_map(edited)), Vec::new());
        contents.require(edited.iter().flat_map(|(map, keys)| keys.iter().map(|key| (*map, *key))))?;
        for (map, keys) in edited {
            let (layer, mut cells) = (contents.maps.any(map), RawCells::new(size));
            for area in keys.into_iter().filter_map(|key| size.chunk_box(key)) {
                cells.fill(area, None)?;
                cells.overlay(&layer.read_raw(contents, area)?)?;
            }
            maps.push((layer.index().name().to_owned(), cells));
        }
        Ok(UnsavedEdits {
            settings: self.contents.settings.clone(),
            tileset: self.contents.tileset().clone(),
            is_tileset_unsaved: self.has_unsaved_tileset(),
            kinds: self.contents.kinds.clone(),
            origin: self.storage.has_origin().then(|| self.storage.read_only()),
            maps,
            now: self.contents.objects.clone(),
            objects: self.contents.objects.changes_since(&self.saved_objects()),
        })
    }

    /// Fits [unsaved edits](Self::unsaved_edits) to this world. If its file has changed since they were taken,
    /// their cells and properties win, and the rest stays as it is now.
    ///
    /// # Errors
    /// If `edits` has tiles or maps of another world, and does not go by names, or changes objects that
    /// are not loaded.
    pub fn restoring(&self, edits: &Transaction) -> Result<Restored, CellError> {
        self.contents.require_objects(edits.object_changes())?;
        let (objects, left_out) = overwriting_what_fits(edits.object_changes(), &self.contents.objects);
        Ok(Restored {
            transaction: Transaction::from_raw(edits.raw_edits(&self.contents)?, objects).exact(None),
            left_out,
        })
    }
}
