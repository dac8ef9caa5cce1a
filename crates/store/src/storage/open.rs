//! Opening a world.

use super::{Opening, Storage};
use crate::layout::{
    GENERATOR_BLOB, KINDS_BLOB, Numbering, SAVEGAME_BLOB, objects, read_blob, read_settings,
};
use crate::residency::StoredRegions;
use crate::{OpenError, Store};
use std::sync::{Arc, Mutex};
use tilecraft_codec::file::{FileReader, WorldFile};
use tilecraft_grid::KindTable;
use tilecraft_tileset::{Tileset, TilesetError};

impl Store {
    /// [`from_reader`](Self::from_reader), for a world that saves back to `file`.
    ///
    /// # Errors
    /// As for [`from_reader`](Self::from_reader).
    pub fn from_file(
        file: WorldFile,
        opening: Opening,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Result<Self, OpenError> {
        let mut store = Self::from_reader(file.reader().clone(), opening, tileset)?;
        store.take_file(file);
        Ok(store)
    }

    /// Saves to `file` from now on, whose last save must hold what the store's own does.
    pub fn take_file(&mut self, file: WorldFile) {
        self.storage.reader = Some(file.reader().clone());
        self.storage.writer = Some(Arc::new(Mutex::new(file)));
        #[cfg(feature = "fs")]
        self.set_home(None);
    }

    /// Gives up its file, and with it the writer's lock. It goes on reading the last save.
    pub fn release_file(&mut self) {
        self.storage.writer = None;
    }

    /// Opens a world from any source of bytes. If it names a tileset and does not
    /// [hold](Self::holds_tileset) it, `tileset` is asked for it.
    ///
    /// # Errors
    /// If the index, the kinds, the objects or the tileset cannot be read.
    pub fn from_reader(
        reader: FileReader,
        opening: Opening,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Result<Self, OpenError> {
        let _span = tracing::debug_span!("open").entered();
        if reader.blob(SAVEGAME_BLOB)?.is_some() {
            let name = reader.source().name();
            return Err(OpenError::Savegame(format!(
                "{name} is a savegame, which opens only over its level"
            )));
        }
        let settings = read_settings(&reader)?;
        let held = tilecraft_tileset::pack::stored(&reader)?;
        let is_pack = held.is_some() && settings.tileset.is_some();
        let tileset = match (held, &settings.tileset) {
            (Some(held), _) => held,
            (None, Some(path)) => tileset(path)?,
            (None, None) => Tileset::starter(),
        };
        let mut kinds = KindTable::clone(tileset.kinds());
        let numbering =
            Arc::new(Numbering::read(read_blob(&reader, KINDS_BLOB)?.unwrap_or_default(), &mut kinds)?);
        let by_place =
            (opening == Opening::ByPlace).then(|| StoredRegions::open(&reader)).transpose()?.flatten();
        let (regions, objects) = match by_place {
            Some((regions, common)) => (Some(Arc::new(regions)), common.to_vec()),
            None => (None, objects::read(&reader)?),
        };
        let generator = read_blob(&reader, GENERATOR_BLOB)?.flatten();
        let storage = Storage {
            reader: Some(reader),
            numbering,
            is_pack,
            generator,
            opening,
            regions,
            ..Storage::default()
        };
        let mut store = Self::assemble(settings, tileset, Arc::new(kinds), objects, storage)?;
        (store.storage.saved_objects, store.storage.saved_makeup) =
            (store.contents.objects.clone(), store.makeup());
        Ok(store)
    }

    /// The last save, unless the world is new.
    pub fn reader(&self) -> Option<&FileReader> {
        self.storage.reader.as_ref()
    }
}
