//! Saving: a snapshot of what changed is taken at once, and encoded and written on any thread.

use super::Unsaved;
use super::makeup::Makeup;
use super::savegame::{self, Level};
use crate::coarse::Seal;
use crate::layout::{
    EMPTIED, FILLED, KINDS_BLOB, Numbering, SAVEGAME_BLOB, changed_map, holds_cells, objects,
};
use crate::residency::{Ledger, Present};
use crate::{MapRef, SaveError, Store, parallel};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tilecraft_codec::chunk::{self, Mode, Outline};
use tilecraft_codec::file::{Batch, FileError, FileReader, Storage, WorldFile, new_header};
use tilecraft_codec::{Bytes, to_bytes};
use tilecraft_grid::{ChunkKey, KindTable};
use tilecraft_morsels::{ObjectId, Snapshot};

/// What a save did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// Chunks written or deleted.
    pub chunks: usize,
    /// Bytes written.
    pub bytes: u64,
    /// Why the compaction that was due afterwards failed, if it did. The save itself is safe.
    pub compaction_error: Option<SaveError>,
}

/// How many chunks are searched for their kinds together.
const AT_A_TIME: usize = 4096;

type ChangedChunk = (ChunkKey, Arc<dyn Unsaved>);
/// A map's name and its chunks.
type ChangedMap = (String, Arc<[ChangedChunk]>);

/// Everything that differs from the file, as it was at one moment.
struct Changes {
    /// The number of the last edit that they include.
    edit: u64,
    state: crate::edit::State,
    maps: Vec<ChangedMap>,
    objects: Snapshot,
    /// The regions that `objects` have.
    regions: Present,
    changed_objects: Vec<ObjectId>,
    kinds: Arc<KindTable>,
    tileset_kinds: usize,
    numbering: Arc<Numbering>,
    mode: Mode,
    level: Option<Arc<Level>>,
    attached: Vec<(&'static str, Option<Bytes>)>,
    makeup: Makeup,
    /// What the file holds, unless it is new or may have had a save that the world has not heard of.
    saved: Option<(Makeup, Snapshot)>,
}

impl Changes {
    fn chunk_count(&self) -> usize {
        self.maps.iter().map(|(_, chunks)| chunks.len()).sum()
    }

    /// The seal that a file's coarse ground should have once they are saved.
    fn seal(&self, file: &FileReader) -> Option<Seal> {
        let shown = self.maps.iter().filter(|(map, _)| !map.starts_with(crate::layout::USER_MAP_PREFIX));
        Seal::before_saving(file, shown.flat_map(|(_, chunks)| &**chunks).map(|(key, _)| (*key).into()))
    }

    /// Encodes them, and gives numbers to the kinds that are new to the file.
    fn encode(&mut self, file: Option<&FileReader>) -> Result<Batch, SaveError> {
        let mut batch = Batch::new();
        if let Some((_, saved)) = &self.saved {
            let data = |objects: &Snapshot, id| objects.object(id).map(|object| object.data().clone());
            self.changed_objects.retain(|id| data(saved, *id) != data(&self.objects, *id));
        }
        let differences = self.level.as_deref().map(|level| self.differences(level)).transpose()?;
        let maps = differences.as_ref().unwrap_or(&self.maps);
        let mut used = Vec::new();
        for some in maps.iter().flat_map(|(_, chunks)| chunks.chunks(AT_A_TIME)) {
            used.extend(parallel::map(some, |(_, chunk)| chunk.kinds()).into_iter().flatten());
        }
        // One of the world's own kinds may be in a pin or a prefab, and in no cell.
        let objects = self.changed_objects.iter().filter_map(|id| self.objects.object(*id));
        let named = objects.flat_map(|object| tilecraft_brush::kinds_named_by(object.data()));
        used.extend(
            named.filter_map(|name| self.kinds.find(&name)).filter(|id| id.index() >= self.tileset_kinds),
        );
        if let Some(numbering) = self.numbering.extended(used, &self.kinds, self.tileset_kinds)? {
            batch.put_blob(KINDS_BLOB, to_bytes(&numbering.stored).map_err(FileError::from)?);
            self.numbering = Arc::new(numbering);
        }
        for (map, chunks) in maps {
            let now = Vec::from_iter(chunks.iter().filter(|(_, chunk)| !chunk.is_spilled()));
            let encoded = parallel::map(&now, |(_, chunk)| {
                (!chunk.is_empty()).then(|| chunk.encode(&self.numbering, self.mode))
            });
            for ((key, _), bytes) in now.into_iter().zip(encoded) {
                match bytes {
                    Some(bytes) => batch.put_chunk(map, *key, bytes?),
                    None => batch.delete_chunk(map, *key),
                }
            }
            // What did not fit in memory is fetched as the file comes to it.
            let later = chunks.iter().enumerate().filter(|(_, (_, chunk))| chunk.is_spilled());
            let (chunks, numbering, mode) = (chunks.clone(), self.numbering.clone(), self.mode);
            batch.put_chunks_with(map, later.map(|(number, (key, _))| (number, *key)), move |number| {
                chunks[number].1.encode(&numbering, mode)
            });
        }
        for (name, bytes) in &self.attached {
            match bytes {
                Some(bytes) => batch.put_blob(name, bytes.clone()),
                None => batch.delete_blob(name),
            }
        }
        match &self.level {
            Some(_) if self.changed_objects.is_empty() => {}
            Some(level) => savegame::write_objects(level, &self.objects, &self.regions, &mut batch)?,
            None => {
                objects::write(&self.objects, &self.changed_objects, file, &mut batch)?;
                self.makeup.write(self.saved.as_ref().map(|(makeup, _)| makeup), file, &mut batch)?;
            }
        }
        if file.is_some_and(|file| batch.is_saved_in(file, have_same_cells)) {
            self.maps.clear();
            return Ok(Batch::new());
        }
        if let Some(level) = &self.level {
            level.write_generator(file, &mut batch)?;
        }
        Ok(batch)
    }

    /// A savegame's two maps for each of the world's.
    fn differences(&self, level: &Level) -> Result<Vec<ChangedMap>, SaveError> {
        let mut maps = Vec::new();
        for (map, chunks) in &self.maps {
            let difference = |(key, chunk): &ChangedChunk| {
                chunk.difference(level).map(|[filled, emptied]| ((*key, filled), (*key, emptied)))
            };
            let (filled, emptied): (Vec<_>, Vec<_>) =
                parallel::map(chunks, difference).into_iter().collect::<Result<_, crate::CellError>>()?;
            maps.extend([
                (format!("{FILLED}{map}"), filled.into()),
                (format!("{EMPTIED}{map}"), emptied.into()),
            ]);
        }
        Ok(maps)
    }
}

/// Whether two chunks whose bytes differ are the same cells in two modes.
fn have_same_cells(old: &Bytes, new: &Bytes) -> bool {
    let (Ok(was), Ok(is)) = (Outline::read(old.clone()), Outline::read(new.clone())) else { return false };
    was.mode != is.mode
        && was.values == is.values
        && chunk::recode(old.clone(), is.size, is.mode).is_ok_and(|old| old == new)
}

/// A save that has yet to be written. Send it to any thread and [`run`](Self::run) it there, while
/// editing goes on.
#[must_use = "nothing is saved until the job is run"]
pub struct SaveJob {
    changes: Changes,
    file: Arc<Mutex<WorldFile>>,
}

/// The end of a [`SaveJob`], for [`Store::finish_save`].
#[must_use = "the world counts its edits as unsaved until it is given this"]
pub struct SaveOutcome {
    job: SaveJob,
    result: Result<Saved, SaveError>,
}

/// A commit that panicked is like one that failed: the file still holds its last save.
fn lock(file: &Mutex<WorldFile>) -> MutexGuard<'_, WorldFile> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SaveJob {
    /// Encodes and writes the save, and blocks until it is durable.
    pub fn run(mut self) -> SaveOutcome {
        let _span = tracing::debug_span!("save", chunks = self.changes.chunk_count()).entered();
        let mut file = lock(&self.file);
        let result = self.changes.encode(Some(file.reader())).and_then(|batch| {
            let seal = self.changes.seal(file.reader());
            let committed = file.commit(&batch)?;
            Seal::renew(seal, &mut file);
            let compaction_error = committed.compaction.and_then(Result::err).map(Into::into);
            Ok(Saved { chunks: self.changes.chunk_count(), bytes: committed.bytes, compaction_error })
        });
        drop(file);
        SaveOutcome { job: self, result }
    }
}

impl Store {
    /// Whether it differs from its last save: whether anything was edited since and not undone, or the next
    /// save will name or hold another tileset.
    pub fn has_unsaved_edits(&self) -> bool {
        self.storage.is_in_doubt || self.has_unsaved_contents() || self.has_unsaved_makeup()
    }

    /// Whether its cells or objects do.
    pub(super) fn has_unsaved_contents(&self) -> bool {
        if self.states.is_back_at_save() {
            return false;
        }
        !self.storage.unsaved_objects.is_empty() || self.unsaved_chunks() > 0
    }

    /// Chooses how later saves encode chunks: fast, which is the default, or small.
    pub fn set_save_mode(&mut self, mode: Mode) {
        self.storage.mode = mode;
    }

    /// What [`set_save_mode`](Self::set_save_mode) chose.
    pub fn save_mode(&self) -> Mode {
        self.storage.mode
    }

    /// Writes what changed since the last save, and blocks until it is durable. If the world is as the file
    /// has it, no byte changes.
    ///
    /// # Errors
    /// As for [`begin_save`](Self::begin_save) and [`finish_save`](Self::finish_save).
    pub fn save(&mut self) -> Result<Saved, SaveError> {
        let outcome = self.begin_save()?.run();
        self.finish_save(outcome)
    }

    /// Takes a snapshot of what changed, without I/O, to be saved in the background.
    ///
    /// # Errors
    /// If the world has no file to write to, or an earlier job or its outcome still exists.
    pub fn begin_save(&mut self) -> Result<SaveJob, SaveError> {
        let file = self.idle_writer()?.ok_or(SaveError::NoFile)?.clone();
        let changes = self.changes();
        self.storage.is_in_doubt = self.has_unsaved_edits();
        Ok(SaveJob { changes, file })
    }

    /// Counts the edits that a job wrote as saved. Those made since it began stay unsaved.
    ///
    /// # Errors
    /// If the job failed, as on a full disk. The file then holds the save before, every edit is still
    /// unsaved, and saving can be tried again.
    pub fn finish_save(&mut self, SaveOutcome { job, result }: SaveOutcome) -> Result<Saved, SaveError> {
        if !self.storage.writer.as_ref().is_some_and(|own| Arc::ptr_eq(own, &job.file)) {
            return Err(SaveError::Foreign);
        }
        self.storage.is_in_doubt = job.changes.saved.is_none();
        let saved = result?;
        self.note_saved(job.changes, lock(&job.file).reader());
        Ok(saved)
    }

    /// Writes the whole world to an empty storage in one step, and saves to that from now on.
    ///
    /// # Errors
    /// If the storage fails, or a background save is under way.
    pub fn save_to(&mut self, storage: impl Storage + 'static) -> Result<Saved, SaveError> {
        self.save_with(storage, Batch::new(), None)
    }

    /// Like [`save_to`](Self::save_to), and the file also holds `tileset` and every file that this names, so that it
    /// opens with no other. That is the store's own tileset, perhaps with models left out.
    ///
    /// # Errors
    /// If a model or a texture cannot be read or decoded, and as for `save_to`. Nothing is written then.
    pub fn save_pack_of(
        &mut self,
        tileset: &tilecraft_tileset::Tileset,
        storage: impl Storage + 'static,
        decode: impl tilecraft_tileset::DecodeAsset,
    ) -> Result<Saved, SaveError> {
        let mut extra = Batch::new();
        if self.contents.settings().tileset.is_some() || self.holds_tileset() {
            extra = tilecraft_tileset::pack::gather_blocking(tileset, self.reader(), decode)?;
        }
        let seal = self.pack_coarse_ground(&mut extra)?;
        let saved = self.save_with(storage, extra, seal)?;
        self.storage.is_pack = self.contents.settings().tileset.is_some();
        self.storage.saved_makeup = self.makeup();
        Ok(saved)
    }

    /// [`save_to`](Self::save_to), with `extra` in the file too, and the seal of any coarse ground in that.
    fn save_with(
        &mut self,
        storage: impl Storage + 'static,
        extra: Batch,
        seal: Option<Seal>,
    ) -> Result<Saved, SaveError> {
        let _span = tracing::debug_span!("save").entered();
        self.idle_writer()?;
        let mut changes = self.changes();
        let mut batch = changes.encode(self.reader())?;
        if self.storage.level.is_none() && changes.changed_objects.is_empty() && self.reader().is_some() {
            objects::upgrade(&changes.objects, self.reader(), &mut batch)?;
        }
        batch.append(extra);
        let seal = seal.or_else(|| changes.seal(self.reader()?));
        let mut file = match self.reader() {
            Some(original) => WorldFile::create_copy(storage, original, &batch)?,
            None => {
                if self.storage.level.is_some() {
                    batch.put_blob(
                        SAVEGAME_BLOB,
                        to_bytes(&self.contents.chunk_size()).map_err(FileError::from)?,
                    );
                }
                WorldFile::create(storage, &new_header(), &batch)?
            }
        };
        Seal::renew(seal, &mut file);
        let saved = Saved {
            chunks: changes.chunk_count(),
            bytes: file.reader().catalog().size(),
            compaction_error: None,
        };
        self.note_saved(changes, file.reader());
        self.take_file(file);
        Ok(saved)
    }

    /// Rewrites the file without dead space, in one step, with every chunk encoded again if a mode is
    /// given. Unsaved edits stay unsaved.
    ///
    /// # Errors
    /// If there is no file to write to, a save is under way, or the file is damaged or cannot be
    /// written. It is then as it was.
    pub fn compact(&mut self, mode: Option<Mode>) -> Result<(), SaveError> {
        let writer = self.idle_writer()?.ok_or(SaveError::NoFile)?.clone();
        let (mut file, size) = (lock(&writer), self.contents.chunk_size());
        let seal = Seal::before_saving(file.reader(), std::iter::empty());
        match mode {
            None => file.compact()?,
            Some(mode) => file.compact_with(|map, key, bytes| {
                if !holds_cells(changed_map(map).unwrap_or(map)) {
                    return Ok(bytes);
                }
                let place = || tilecraft_codec::file::Place::Chunk { map: map.to_owned(), key };
                match chunk::recode(bytes.clone(), size, mode) {
                    Err(error) if error.is_unsupported() => Ok(bytes),
                    recoded => recoded.map_err(|error| FileError::damaged(place(), error)),
                }
            })?,
        }
        Seal::renew(seal, &mut file);
        self.storage.reader = Some(file.reader().clone());
        Ok(())
    }

    /// Has every save write a blob of the caller's own, or with `None` delete it, in the same commit as the edits.
    pub fn attach_blob(&mut self, name: &'static str, bytes: Option<Bytes>) {
        self.storage.attached.insert(name, bytes);
    }

    /// What a save would write.
    ///
    /// # Errors
    /// If a chunk or a buffer cannot be read, or a value refuses to be written.
    pub fn unsaved_blocking(&self) -> Result<Batch, SaveError> {
        self.changes().encode(self.reader())
    }

    pub(super) fn idle_writer(&self) -> Result<Option<&Arc<Mutex<WorldFile>>>, SaveError> {
        match &self.storage.writer {
            Some(writer) if Arc::strong_count(writer) > 1 => Err(SaveError::UnderWay),
            writer => Ok(writer.as_ref()),
        }
    }

    fn changes(&self) -> Changes {
        let is_known = self.reader().is_some() && !self.storage.is_in_doubt;
        let is_undone = is_known && self.states.is_back_at_save();
        let unsaved = |(map, ledger): (MapRef, &Ledger)| {
            let (layer, keys) = (self.contents.maps.any(map), ledger.unsaved.keys().filter(|_| !is_undone));
            let chunks = keys.map(|key| (*key, layer.snapshot(*key, ledger.spilled.get(key))));
            (layer.index().name().to_owned(), chunks.collect())
        };
        Changes {
            edit: self.edits,
            state: self.states.now,
            maps: self.ledgers.iter().map(unsaved).collect(),
            objects: self.contents.objects.clone(),
            regions: self.regions.present(),
            changed_objects: self.storage.unsaved_objects.keys().copied().collect(),
            kinds: self.contents.kinds.clone(),
            tileset_kinds: self.contents.tileset().kinds().len(),
            numbering: self.storage.numbering.clone(),
            mode: self.storage.mode,
            level: self.storage.level.clone(),
            attached: self.storage.attached.clone().into_iter().collect(),
            makeup: self.makeup(),
            saved: is_known.then(|| (self.storage.saved_makeup.clone(), self.saved_objects())),
        }
    }

    fn note_saved(&mut self, changes: Changes, reader: &FileReader) {
        self.storage.reader = Some(reader.clone());
        self.states.note_saved(changes.state, self.edits > changes.edit);
        (self.storage.numbering, self.storage.saved_objects) = (changes.numbering, changes.objects);
        self.storage.saved_regions = changes.regions;
        (self.storage.saved_makeup, self.storage.is_in_doubt) = (changes.makeup, false);
        self.mark_saved(changes.edit);
    }
}

impl fmt::Debug for SaveJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SaveJob").field("chunks", &self.changes.chunk_count()).finish_non_exhaustive()
    }
}

impl fmt::Debug for SaveOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SaveOutcome").field(&self.result).finish()
    }
}
