//! The edits since the last save as a thing of their own, and making them again after a crash.

use crate::edit::overwriting_what_fits;
use crate::{RawCells, Tileset, Transaction, World, WorldError};
use std::fmt;
use tilecraft_codec::file::FileReader;
use tilecraft_grid::ChunkKey;

/// What [`World::unsaved_edits`] took. It can go to another thread.
pub struct UnsavedEdits {
    save: Option<(FileReader, Tileset)>,
    /// Of each map, the chunks that were edited, whole.
    maps: Vec<(String, RawCells)>,
    objects: tilecraft_morsels::Transaction,
}

/// What [`World::restoring`] can bring back.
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

    /// The transaction that writes each cell and property that differs from the last save, which this reads.
    /// It goes by names, so [any world](Transaction::to_bytes) can encode it.
    ///
    /// # Errors
    /// If the last save cannot be read.
    pub fn into_transaction_blocking(mut self) -> Result<Transaction, WorldError> {
        if let Some((reader, tileset)) = self.save.take().filter(|_| !self.maps.is_empty()) {
            let mut saved = World::from_reader(reader, |_| Ok(tileset))?;
            for (map, cells) in &mut self.maps {
                saved.open_raw_map(map)?;
                let before = saved.blocking(|saved| saved.read_under(map, cells))?;
                cells.remove_places(&cells.compare(&before, true));
            }
        }
        self.maps.retain(|(_, cells)| !cells.is_empty());
        Ok(self.whole())
    }
}

impl fmt::Debug for UnsavedEdits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnsavedEdits").finish_non_exhaustive()
    }
}

impl World {
    /// Takes the edits since the last save, with no I/O, to keep as an autosave. For a world that was never
    /// saved, they are all that is in memory.
    ///
    /// ```
    /// use tilecraft::codec::file::{FileReader, MemoryStorage, Storage};
    /// use tilecraft::{Slot, Tileset, Transaction, World};
    ///
    /// let (mut world, file) = (World::new(), MemoryStorage::new());
    /// world.save_to(file.clone())?;
    /// world.apply(&Transaction::new().set(Slot::Body, [1, 2, 3], world.tile("stone")?))?;
    /// let autosave = world.unsaved_edits()?.into_transaction_blocking()?.to_bytes(&world)?;
    ///
    /// // After a crash:
    /// let mut world = World::from_reader(FileReader::open_shared(file.source())?, |_| Ok(Tileset::starter()))?;
    /// let restored = world.restoring(&Transaction::from_bytes(autosave)?)?;
    /// world.apply_blocking(&restored.transaction)?;
    /// assert_eq!(world.get(Slot::Body, [1, 2, 3])?, Some(&world.tile("stone")?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If an edited chunk has been spilled, which [`blocking`](Self::blocking) sees to.
    pub fn unsaved_edits(&self) -> Result<UnsavedEdits, WorldError> {
        let (mut layers, mut maps, size) = (Vec::new(), Vec::new(), self.chunk_size());
        for (index, layer) in self.layers.iter().enumerate() {
            let keys: Vec<ChunkKey> = match self.reader() {
                Some(_) => layer.ledger().unsaved.keys().copied().collect(),
                None => layer.loaded().into_iter().chain(layer.ledger().spilled.keys().copied()).collect(),
            };
            layers.extend((!keys.is_empty()).then_some((index, keys)));
        }
        self.require(layers.iter().flat_map(|(index, keys)| keys.iter().map(|key| (*index, *key))))?;
        for (index, keys) in layers {
            let (layer, mut cells) = (&self.layers[index], RawCells::new(size));
            for area in keys.into_iter().filter_map(|key| size.chunk_box(key)) {
                cells.fill(area, None)?;
                cells.overlay(&layer.read_raw(self, area)?)?;
            }
            maps.push((layer.ledger().name.clone(), cells));
        }
        let save = self.reader().map(|reader| (reader.clone(), self.tileset().clone()));
        Ok(UnsavedEdits { save, maps, objects: self.objects.changes_since(&self.storage.saved_objects) })
    }

    /// Fits [unsaved edits](Self::unsaved_edits) to this world. If its file has changed since they were taken,
    /// their cells and properties win, and the rest stays as it is now.
    ///
    /// # Errors
    /// If `edits` has tiles or maps of another world, and does not go by names.
    pub fn restoring(&self, edits: &Transaction) -> Result<Restored, WorldError> {
        let (objects, left_out) = overwriting_what_fits(edits.object_changes(), &self.objects);
        Ok(Restored {
            transaction: Transaction::from_raw(edits.raw_edits(self)?, objects).exact(None),
            left_out,
        })
    }
}
