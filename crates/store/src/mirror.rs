//! A store that follows another, such as a live server's, and has its chunks from there.

use crate::layout::{StoredKind, damaged};
use crate::{ApplyError, CellError, Need, RawCells, Remote, Store};
use std::sync::Arc;
use tilecraft_codec::ReadError;
use tilecraft_grid::CellBox;
use tilecraft_morsels::Snapshot;

impl Store {
    /// Makes `remote` the origin of the chunks that it lacks. The path to the tileset is taken for the other
    /// store's, so a copy that is saved here gets its own.
    pub fn follow(&mut self, remote: Arc<dyn Remote>) {
        (self.storage.remote, self.storage.is_tileset_path_chosen) = (Some(remote), false);
    }

    /// Gains those of the other store's kinds that it lacks, and if they are given takes its objects.
    ///
    /// # Errors
    /// If the table of kinds is full, or the objects do not fit together.
    pub fn mirror(&mut self, kinds: &[StoredKind], objects: Option<&Snapshot>) -> Result<(), ApplyError> {
        self.states.pass(None, true);
        let mut own = self.contents.kinds.clone();
        for kind in kinds.iter().filter(|kind| self.contents.kinds.find(&kind.name()).is_none()) {
            kind.define(Arc::make_mut(&mut own)).map_err(CellError::from)?;
        }
        self.contents_mut().kinds = own;
        if let Some(objects) = objects {
            let objects =
                self.with_types(objects.objects().map(|own| (own.id(), own.data().clone())).collect())?;
            let changes = objects.changes_since(&self.contents.objects);
            self.adopt_objects(objects, changes.changes());
        }
        Ok(())
    }

    /// Makes every chunk empty, whatever it held. This is no edit.
    pub fn forget_all_chunks(&mut self) {
        for need in Vec::from_iter(self.contents.chunks_in(CellBox::EVERYWHERE)) {
            self.forget_chunk(need);
            self.note_arrived(need, 0);
        }
    }

    /// Notes that the other store has changed a chunk, which makes it one that this store lacks.
    pub fn forget_chunk(&mut self, need @ (map, key): Need) {
        if let Some(cells) = self.contents.chunk_size().chunk_box(key) {
            self.states.pass(None, true);
            self.make_lacking(need);
            self.tell(|news| news.written.push((map, cells)));
        }
    }

    fn make_lacking(&mut self, need @ (map, key): Need) {
        self.drop_chunk(need);
        self.abandon_load(need);
        self.ledgers[map].unsaved.remove(&key);
        self.ledgers[map].spilled.remove(&key);
        let index = self.contents_mut().maps.any_mut(map).index_mut();
        index.failed.put(key, None);
        index.list(key, true);
    }

    /// Takes in a chunk as the other store has it, or notes why it cannot be had. This is a load and no edit:
    /// whatever happened to the chunk while it was lacking was noted then.
    pub fn receive_chunk(&mut self, need @ (map, key): Need, cells: Result<RawCells, String>) {
        let (mut kinds, layer) = (self.contents.kinds.clone(), self.contents.maps.any(map));
        let chunk = cells.and_then(|cells| {
            if cells.chunk_size() != self.contents.chunk_size() || cells.keys().any(|own| own != key) {
                return Err("the server sent other cells".to_owned());
            }
            layer.arrival(key, cells, &mut kinds).map_err(|error| error.to_string())
        });
        let chunk = chunk.map_err(|reason| {
            damaged(layer.index().name(), key, ReadError::invalid(0, reason))
                .in_file("the server's world")
                .into()
        });
        if chunk.is_ok() {
            self.contents_mut().kinds = kinds;
        }
        self.make_lacking(need);
        self.take_in(need, chunk);
    }

    /// Notes that the origin has the [edits](Self::edits) up to this one, so that their chunks may be freed and
    /// loaded again.
    pub fn mark_saved(&mut self, edit: u64) {
        self.ledgers.values_mut().for_each(|ledger| ledger.saved(edit));
        self.storage.unsaved_objects.retain(|_, own| *own > edit);
        self.regions.note_saved(edit, &self.contents.objects);
    }
}
