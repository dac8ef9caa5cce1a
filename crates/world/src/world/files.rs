//! Opening and saving a world.

use super::World;
use crate::WorldError;
use tilecraft_codec::chunk::Mode;
use tilecraft_codec::file::{FileReader, Source, Storage, WorldFile};
use tilecraft_document::{self as document, Salvaged};
use tilecraft_store::{
    Generator, GeneratorId, News, OpenError, Opening, Restored, SaveJob, SaveOutcome, Saved, Settings, Store,
    Transaction, UnsavedEdits,
};
use tilecraft_tileset::{DecodeAsset, Tileset, TilesetError};
#[cfg(feature = "fs")]
use {std::path::Path, tilecraft_codec::file::IfExists, tilecraft_document::Side};

impl World {
    /// Opens a world of either [form](document::Form) to edit and save, and holds its one writer's lock until the
    /// world is dropped. Of the binary form it reads the index, the kinds and the objects, and no chunk.
    ///
    /// # Errors
    /// If the file or its tileset cannot be read, or another writer has it open.
    #[cfg(feature = "fs")]
    pub fn open(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        Ok(document::open_store(path.as_ref(), Opening::Whole)?.into())
    }

    /// Like [`open`](Self::open), beside any writer. The world stays as it was last saved, whatever the
    /// writer does later. It can be edited, and saved only under another name.
    ///
    /// # Errors
    /// If the file or its tileset cannot be read.
    #[cfg(feature = "fs")]
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        Ok(document::open_store_read_only(path.as_ref(), Opening::Whole)?.into())
    }

    /// [`from_reader`](Self::from_reader), for a world that saves back to `file`.
    ///
    /// # Errors
    /// As for [`from_reader`](Self::from_reader).
    pub fn from_file(
        file: WorldFile,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Result<Self, WorldError> {
        Ok(Store::from_file(file, Opening::Whole, tileset)?.into())
    }

    /// Opens a world from any source of bytes. If it names a tileset and does not
    /// [hold](Self::holds_tileset) it, `tileset` is asked for it.
    ///
    /// # Errors
    /// If the index, the kinds, the objects or the tileset cannot be read.
    pub fn from_reader(
        reader: FileReader,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Result<Self, WorldError> {
        Ok(Store::from_reader(reader, Opening::Whole, tileset)?.into())
    }

    /// The last save, unless the world is new.
    pub fn reader(&self) -> Option<&FileReader> {
        self.store.reader()
    }

    /// A world whose base tiles and brushes come from a generator as they are needed. Saving it writes a savegame, as
    /// after [`new_game`](Self::new_game).
    ///
    /// # Errors
    /// If the chunk size, the cell size or the side of a region is out of range, or the generator cannot make its
    /// prefabs.
    pub fn generated(
        settings: Settings,
        tileset: Tileset,
        generator: impl Generator,
    ) -> Result<Self, WorldError> {
        Ok(Store::generated(settings, tileset, generator)?.into())
    }

    /// The generator of a [generated](Self::generated) world, or the last that
    /// [wrote into](Self::generate_blocking) this one or its level. For one that gives no
    /// [id](Generator::id), the first call generates a few chunks.
    pub fn generator_id_blocking(&self) -> Option<&GeneratorId> {
        self.store.generator_id_blocking()
    }

    /// Makes this world a level that is never written to. Saving from now on needs a new name, and writes
    /// a *savegame*: only the cells and properties that differ from the level.
    ///
    /// # Errors
    /// If it has unsaved edits, or already has a savegame.
    pub fn new_game(self) -> Result<Self, WorldError> {
        self.converted(Store::new_game)
    }

    /// Lays a savegame over this level, and saves to it from now on.
    ///
    /// The level may have been patched since. The player's cells and properties win, and everything else
    /// is as the level now has it. Changes to an object that the level no longer has are dropped.
    ///
    /// # Errors
    /// As for [`new_game`](Self::new_game), or if the file is not a savegame, is damaged, or is for another
    /// chunk size; [`OpenError::OtherGenerator`](crate::OpenError::OtherGenerator) if it was played on the ground of another generator or seed.
    pub fn resume(self, savegame: WorldFile) -> Result<Self, WorldError> {
        self.converted(|store| store.resume(savegame))
    }

    /// Like [`resume`](Self::resume), whichever generator the savegame was played on. The next save that
    /// changes anything ties it to this level's.
    ///
    /// # Errors
    /// As for [`resume`](Self::resume), but for the generator.
    pub fn resume_on_any_generator(self, savegame: WorldFile) -> Result<Self, WorldError> {
        self.converted(|store| store.resume_on_any_generator(savegame))
    }

    /// Like [`resume`](Self::resume), from any source of bytes. Saving needs a new name.
    ///
    /// # Errors
    /// As for [`resume`](Self::resume).
    pub fn resume_read_only(self, savegame: FileReader) -> Result<Self, WorldError> {
        self.converted(|store| store.resume_read_only(savegame))
    }

    fn converted(self, convert: impl FnOnce(Store) -> Result<Store, OpenError>) -> Result<Self, WorldError> {
        let mut world = Self { store: convert(self.store)?, ..self };
        world.follow(&News::default());
        Ok(world)
    }

    /// Whether it differs from its last save: whether anything was edited since and not undone, or the next
    /// save will name or hold another tileset.
    pub fn has_unsaved_edits(&self) -> bool {
        self.store.has_unsaved_edits()
    }

    /// Chooses how later saves encode chunks: fast, which is the default, or small.
    pub fn set_save_mode(&mut self, mode: Mode) {
        self.store.set_save_mode(mode);
    }

    /// Writes what changed since the last save, and blocks until it is durable. If the world is as the file
    /// has it, no byte changes.
    ///
    /// # Errors
    /// As for [`begin_save`](Self::begin_save) and [`finish_save`](Self::finish_save).
    pub fn save(&mut self) -> Result<Saved, WorldError> {
        Ok(self.store.save()?)
    }

    /// Takes a snapshot of what changed, without I/O, to be saved in the background.
    ///
    /// ```no_run
    /// # fn edit(_: &mut tilecraft::World) {}
    /// # let mut world = tilecraft::World::new();
    /// let job = world.begin_save()?;
    /// let saving = std::thread::spawn(|| job.run());
    /// while !saving.is_finished() {
    ///     edit(&mut world);
    /// }
    /// world.finish_save(saving.join().unwrap())?;
    /// # Ok::<(), tilecraft::WorldError>(())
    /// ```
    ///
    /// # Errors
    /// If the world has no file to write to, or an earlier job or its outcome still exists.
    pub fn begin_save(&mut self) -> Result<SaveJob, WorldError> {
        Ok(self.store.begin_save()?)
    }

    /// Counts the edits that a job wrote as saved. Those made since it began stay unsaved.
    ///
    /// # Errors
    /// If the job failed, as on a full disk. The file then holds the save before, every edit is still
    /// unsaved, and saving can be tried again.
    pub fn finish_save(&mut self, outcome: SaveOutcome) -> Result<Saved, WorldError> {
        Ok(self.store.finish_save(outcome)?)
    }

    /// Writes the whole world to a new file in one step, and saves to that from now on: as text if its name
    /// ends in `.tct`, and else as binary. Whatever the old file held that this version does not understand
    /// comes along.
    ///
    /// If its tileset was [read from a file](Tileset::open), the new file has the path to that from its own
    /// folder. A path that you gave to [`with_settings`](Self::with_settings) or
    /// [`set_tileset_path`](Self::set_tileset_path) is kept as it is, until a save has found that file by it.
    ///
    /// # Errors
    /// If the file cannot be written, or exists and must not be replaced. Nothing is left behind.
    #[cfg(feature = "fs")]
    pub fn save_as(&mut self, path: impl AsRef<Path>, if_exists: IfExists) -> Result<Saved, WorldError> {
        Ok(document::save_store_as(&mut self.store, path.as_ref(), if_exists)?)
    }

    /// Like `save_as`, to any empty storage.
    ///
    /// # Errors
    /// If the storage fails, or a background save is under way.
    pub fn save_to(&mut self, storage: impl Storage + 'static) -> Result<Saved, WorldError> {
        Ok(self.store.save_to(storage)?)
    }

    /// Like [`save_to`](Self::save_to), and the file also holds the tileset and every file that this
    /// names, so that it opens with no other. Each is a blob of its own, and is read only when wanted.
    ///
    /// # Errors
    /// If a model or a texture cannot be read or decoded, and as for `save_to`. Nothing is written then.
    pub fn save_pack_to(
        &mut self,
        storage: impl Storage + 'static,
        decode: impl DecodeAsset,
    ) -> Result<Saved, WorldError> {
        Ok(self.store.save_pack_of(&self.tileset().clone(), storage, decode)?)
    }

    /// [`save`](Self::save), unless that refuses because the file changed on disk, as after `git pull`.
    /// The unsaved edits, which are *ours*, are then [merged](document::merge) into the file as it is now,
    /// and the result is opened and returned: carry on with that world, since this one has no file any more.
    ///
    /// # Errors
    /// [`WorldError::Conflicts`], unless a side is preferred. A binary file that was overwritten in place
    /// cannot be merged, because the save that the edits were made to is gone. After any error the file is
    /// as it was and the edits are still here, for [`save_as`](Self::save_as).
    #[cfg(feature = "fs")]
    pub fn save_merging(&mut self, prefer: Option<Side>) -> Result<Option<Self>, WorldError> {
        Ok(document::save_merging(&mut self.store, prefer)?.map(Self::from))
    }

    /// Rewrites the file without dead space, in one step, with every chunk encoded again if a mode is
    /// given. Unsaved edits stay unsaved.
    ///
    /// # Errors
    /// If there is no file to write to, a save is under way, or the file is damaged or cannot be
    /// written. It is then as it was.
    pub fn compact(&mut self, mode: Option<Mode>) -> Result<(), WorldError> {
        Ok(self.store.compact(mode)?)
    }

    /// Takes the edits since the last save, with no I/O, to keep as an autosave. For a game that was never
    /// saved, they are those made to its level, and for any other such world all that is in memory.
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
        Ok(self.store.unsaved_edits()?)
    }

    /// Fits [unsaved edits](Self::unsaved_edits) to this world. If its file has changed since they were taken,
    /// their cells and properties win, and the rest stays as it is now.
    ///
    /// # Errors
    /// If `edits` has tiles or maps of another world, and does not go by names, or changes objects
    /// that are not loaded, which [`blocking`](Self::blocking) sees to.
    pub fn restoring(&self, edits: &Transaction) -> Result<Restored, WorldError> {
        Ok(self.store.restoring(edits)?)
    }

    /// An independent copy, unsaved edits included, that has no file to write to. It reads the same save
    /// as this world, so it costs the index, the objects and the unsaved edits. Use it to export or check
    /// on another thread while editing goes on.
    ///
    /// Its assets are not loaded, and its maps of your own are not open. The copy of a live replica has
    /// only the chunks that the replica had.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn fork_blocking(&mut self) -> Result<Self, WorldError> {
        Ok(self.with_store(Store::fork_blocking)?.into())
    }

    /// Carries on with another tileset, as when its file has changed. Kinds are matched by name, and unsaved
    /// edits stay unsaved. A [`History`](crate::History) and a [`Stream`](crate::Stream) go on working.
    ///
    /// The next save leads to this tileset: by its path if it was [read from a file](Tileset::open), and
    /// else by [holding](Self::holds_tileset) it. A pack stays a pack, and a path that you chose, or that your
    /// own code looks up for [`from_reader`](Self::from_reader), stays as it is.
    ///
    /// Tiles and kind ids from before mean nothing afterwards. Assets need loading again, unless the tileset is the
    /// old one [with another text](Tileset::with_text) that names no new file. Brush types and maps
    /// of your own stay. A generator goes on using the ids of the first tileset, and a savegame never says which
    /// tileset it was played with.
    ///
    /// # Errors
    /// If the file cannot be read, a style does not suit its brush type, a save is under way, or the world is a
    /// live replica. It is then as it was.
    pub fn set_tileset_blocking(&mut self, tileset: Tileset) -> Result<(), WorldError> {
        self.store.set_tileset_blocking(tileset)?;
        let kept = self.assets.carry_to(self.store.contents().tileset());
        self.follow(&News::default());
        if !kept.is_empty() {
            self.take_in_assets(&kept);
        }
        Ok(())
    }

    /// Has its file [hold](Self::holds_tileset) the tileset from the next save on, in place of a path to it.
    pub fn hold_tileset(&mut self) {
        self.store.hold_tileset();
    }

    /// Changes the tileset's path from the world's folder, from the next save on, as when the tileset is
    /// to move. The tileset in use stays. A file that held it for want of a path stops holding it.
    ///
    /// # Errors
    /// If the path is too long for the format, or is a URL with a password or a query.
    pub fn set_tileset_path(&mut self, path: impl Into<String>) -> Result<(), WorldError> {
        Ok(self.store.set_tileset_path(path)?)
    }

    /// Whether its file holds its tileset, from the next save on if not yet. A [pack](Self::save_pack_to)
    /// does, and so does a world whose tileset has no path and is not the starter.
    pub fn holds_tileset(&self) -> bool {
        self.store.holds_tileset()
    }

    /// Writes all that can be rescued of a damaged world, pack or savegame, in either form, to the empty storage
    /// `new`, in the binary form.
    ///
    /// A flipped bit is put right by its checksum. After worse damage, or a merge by lines, the new file still
    /// opens, and its objects fit together. What a newer version wrote stays as it is.
    ///
    /// # Errors
    /// If `damaged` is no world file or is of a later format, or a storage fails.
    pub fn salvage(
        damaged: impl Source + 'static,
        new: impl Storage + 'static,
    ) -> Result<Salvaged, WorldError> {
        Ok(document::salvage(damaged, new)?)
    }

    /// [`salvage`](Self::salvage) to a file: as text if its name ends in `.tct`, and else as binary. If `damaged`
    /// is a file too, the new one has the path to the tileset from its own folder.
    ///
    /// # Errors
    /// As for [`salvage`](Self::salvage) and [`save_as`](Self::save_as).
    #[cfg(feature = "fs")]
    pub fn salvage_as(
        damaged: impl Source + 'static,
        path: impl AsRef<Path>,
        if_exists: IfExists,
    ) -> Result<Salvaged, WorldError> {
        Ok(document::salvage_as(damaged, path, if_exists)?)
    }
}
