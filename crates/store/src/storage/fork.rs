//! Opening the last save again with the unsaved edits: as a copy, or with another tileset.

use super::Storage;
use crate::layout::{Numbering, StoredKind};
use crate::{OpenError, Store};
use std::sync::Arc;
use tilecraft_codec::file::FileError;
use tilecraft_codec::to_bytes;
use tilecraft_grid::KindTable;
use tilecraft_tileset::Tileset;

impl Store {
    /// An independent copy, unsaved edits included, that has no file to write to. It reads the same save
    /// as this world, so it costs the index, the objects and the unsaved edits. Use it to export or check
    /// on another thread while editing goes on.
    ///
    /// Its maps of your own are not open. The copy of a live replica has
    /// only the chunks that the replica had.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn fork_blocking(&mut self) -> Result<Self, OpenError> {
        self.reopened(self.contents.tileset().clone(), self.contents.kinds.clone(), self.storage.read_only())
    }

    /// Carries on with another tileset, as when its file has changed. Kinds are matched by name, and unsaved
    /// edits stay unsaved.
    ///
    /// The next save leads to this tileset: by its path if it was [read from a file](Tileset::open), and
    /// else by [holding](Self::holds_tileset) it. A pack stays a pack, and a path that you chose, or that your
    /// own code looks up for [`from_reader`](Self::from_reader), stays as it is.
    ///
    /// Tiles, kind ids and map ids from before mean nothing afterwards.
    ///
    /// # Errors
    /// If the file cannot be read, a save is under way, or the world is generated, a game in progress or a
    /// live replica. It is then as it was.
    pub fn set_tileset_blocking(&mut self, tileset: Tileset) -> Result<(), OpenError> {
        if self.storage.remote.is_some() {
            return Err(OpenError::LiveTileset);
        }
        if self.storage.level.is_some() {
            return Err(OpenError::Savegame(
                "a generated world or a game in progress keeps the tileset that it began with".into(),
            ));
        }
        self.idle_writer().map_err(|_| OpenError::SaveUnderWay)?;
        let tileset = tileset.with_brush_types_of(self.contents.tileset())?;
        #[cfg(feature = "fs")]
        let (tileset, path) = self.path_for(tileset)?;
        #[cfg(not(feature = "fs"))]
        let path = self.contents.settings.tileset.clone();

        let (mut kinds, mut storage) = (KindTable::clone(tileset.kinds()), self.storage.read_only());
        storage.numbering = Arc::new(Numbering::read(self.storage.numbering.stored.clone(), &mut kinds)?);
        // One of the world's own kinds may be in a pin or a prefab, and in no cell.
        for (id, _) in self.contents.kinds.iter().skip(self.contents.tileset().kinds().len()) {
            StoredKind::with_look(&self.contents.kinds, id).define(&mut kinds)?;
        }
        let mut next = self.reopened(tileset, Arc::new(kinds), storage)?;
        next.contents_mut().settings.tileset = path;
        next.storage.take_file_of(&mut self.storage);
        next.memory = std::mem::take(&mut self.memory);
        *self = next;
        Ok(())
    }

    /// Changes the tileset's path from the world's folder, from the next save on, as when the tileset is
    /// to move. The tileset in use stays. A file that held it for want of a path stops holding it.
    ///
    /// # Errors
    /// If the path is too long for the format, or is a URL with a password or a query.
    pub fn set_tileset_path(&mut self, path: impl Into<String>) -> Result<(), OpenError> {
        let settings = self.contents.settings().clone().with_tileset(path);
        settings.check_public()?;
        to_bytes(&settings).map_err(FileError::from)?;
        self.contents_mut().settings = settings;
        self.storage.is_tileset_path_chosen = true;
        Ok(())
    }

    /// `storage` reads the last save, and `kinds` has the ids that it gives.
    fn reopened(
        &mut self,
        tileset: Tileset,
        kinds: Arc<KindTable>,
        storage: Storage,
    ) -> Result<Self, OpenError> {
        let saved = self.storage.saved_objects.objects().map(|own| (own.id(), own.data().clone())).collect();
        let mut copy = Self::assemble(self.contents.settings.clone(), tileset, kinds, saved, storage)?;
        let from_tileset = self.contents.tileset().object_types();
        for own in self
            .contents
            .objects
            .types()
            .filter(|own| from_tileset.iter().all(|other| other.name() != own.name()))
        {
            if copy.contents.objects.object_type(own.name()).is_none() {
                copy.register_type(own.clone());
            }
        }
        copy.storage.saved_objects = copy.contents.objects.clone();
        if self.has_unsaved_contents() || !self.storage.has_origin() {
            let edits = self.blocking(|store| store.unsaved_edits())?;
            let edits = edits.whole().exact(None);
            copy.blocking(|copy| copy.apply(&edits))?;
        }
        Ok(copy)
    }
}
