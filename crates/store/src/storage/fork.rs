//! Opening the last save again with the unsaved edits: as a copy, or with another tileset.

use super::Storage;
use crate::layout::{Numbering, StoredKind};
use crate::maps::UserMap;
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
        self.reopened(
            self.contents.tileset().clone(),
            self.contents.kinds.clone(),
            self.storage.read_only(),
            Vec::new(),
        )
    }

    /// Carries on with another tileset, as when its file has changed. Kinds are matched by name, and unsaved
    /// edits stay unsaved.
    ///
    /// The next save leads to this tileset: by its path if it was [read from a file](Tileset::open), and
    /// else by [holding](Self::holds_tileset) it. A pack stays a pack, and a path that you chose, or that your
    /// own code looks up for [`from_reader`](Self::from_reader), stays as it is.
    ///
    /// Tiles and kind ids from before mean nothing afterwards. Maps of your own stay open. A generator goes on
    /// using the ids of the first tileset, and a savegame never says which tileset it was played with.
    ///
    /// # Errors
    /// If the file cannot be read, a save is under way, or the world is a live replica. It is then as it was.
    pub fn set_tileset_blocking(&mut self, tileset: Tileset) -> Result<(), OpenError> {
        if self.storage.remote.is_some() {
            return Err(OpenError::LiveTileset);
        }

        self.idle_writer().map_err(|_| OpenError::SaveUnderWay)?;
        let tileset = tileset.with_brush_types_of(self.contents.tileset())?;
        #[cfg(feature = "fs")]
        let (tileset, path) = match self.storage.level {
            Some(_) => (tileset, self.contents.settings.tileset.clone()),
            None => self.path_for(tileset)?,
        };
        #[cfg(not(feature = "fs"))]
        let path = self.contents.settings.tileset.clone();

        let (mut kinds, mut storage) = (KindTable::clone(tileset.kinds()), self.storage.read_only());
        storage.numbering = Arc::new(Numbering::read(self.storage.numbering.stored.clone(), &mut kinds)?);
        storage.level =
            self.storage.level.as_ref().map(|own| own.under(&tileset, &mut kinds)).transpose()?.map(Arc::new);
        // One of the world's own kinds may be in a pin or a prefab, and in no cell.
        for (id, _) in self.contents.kinds.iter().skip(self.contents.tileset().kinds().len()) {
            StoredKind::with_look(&self.contents.kinds, id).define(&mut kinds)?;
        }
        let mut next = self.reopened(tileset, Arc::new(kinds), storage, self.contents.maps.user.clone())?;
        next.contents_mut().settings.tileset = path;
        if next.storage.level.is_some() {
            next.storage.saved_makeup = next.makeup();
        }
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

    /// Has its file [hold](Self::holds_tileset) the tileset from the next save on, in place of a path to it.
    pub fn hold_tileset(&mut self) {
        if !self.storage.is_pack {
            (self.contents_mut().settings.tileset, self.storage.is_tileset_path_chosen) = (None, false);
        }
    }

    /// `storage` reads the last save, and `kinds` has the ids that it gives. `maps` are to be open.
    fn reopened(
        &mut self,
        tileset: Tileset,
        kinds: Arc<KindTable>,
        storage: Storage,
        maps: Vec<UserMap>,
    ) -> Result<Self, OpenError> {
        let saved = self.saved_objects().objects().map(|own| (own.id(), own.data().clone())).collect();
        let mut copy = Self::assemble(self.contents.settings.clone(), tileset, kinds, saved, storage)?;
        if !maps.is_empty() {
            copy.ledgers.user.resize_with(maps.len(), Default::default);
            copy.contents_mut().maps.user = maps;
            copy.reopen_maps()?;
        }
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
        copy.regions.kept.clone_from(&self.regions.kept);
        copy.note_saved_objects(self.regions.present());
        if self.has_unsaved_contents() || !self.storage.has_origin() {
            let edits = self.blocking(|store| store.unsaved_edits())?;
            let edits = edits.whole().exact(None);
            copy.blocking(|copy| copy.apply(&edits))?;
        }
        copy.free_idle_regions();
        Ok(copy)
    }
}
