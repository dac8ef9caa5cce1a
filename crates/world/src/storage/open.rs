//! Opening a world.

use super::savegame::SAVEGAME_BLOB;
use super::{
    GENERATOR_BLOB, KINDS_BLOB, Numbering, SETTINGS_BLOB, Storage, damaged_blob, objects, read_blob,
};
use crate::{Settings, Tileset, TilesetError, World, WorldError};
use std::sync::{Arc, Mutex};
use tilecraft_codec::ReadError;
use tilecraft_codec::file::{FileReader, WorldFile};
use tilecraft_grid::KindTable;

impl World {
    /// [`from_reader`](Self::from_reader), for a world that saves back to `file`.
    ///
    /// # Errors
    /// As for [`from_reader`](Self::from_reader).
    pub fn from_file(
        file: WorldFile,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Result<Self, WorldError> {
        let mut world = Self::from_reader(file.reader().clone(), tileset)?;
        world.storage.writer = Some(Arc::new(Mutex::new(file)));
        Ok(world)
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
        let _span = tracing::debug_span!("open").entered();
        let invalid = |blob, what: String| damaged_blob(&reader, blob, ReadError::invalid(0, what));
        if reader.blob(SAVEGAME_BLOB)?.is_some() {
            let name = reader.source().name();
            return Err(WorldError::Savegame(format!(
                "{name} is a savegame, which opens only over its level"
            )));
        }
        let settings: Settings = read_blob(&reader, SETTINGS_BLOB)?
            .ok_or_else(|| invalid(SETTINGS_BLOB, "it is missing".into()))?;
        settings.check().map_err(|error| invalid(SETTINGS_BLOB, error.to_string()))?;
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
        let objects = objects::read(&reader)?;
        let generator = read_blob(&reader, GENERATOR_BLOB)?.flatten();
        let storage = Storage { reader: Some(reader), numbering, is_pack, generator, ..Storage::default() };
        let mut world = Self::assemble(settings, tileset, Arc::new(kinds), objects, storage)?;
        (world.storage.saved_objects, world.storage.saved_makeup) = (world.objects.clone(), world.makeup());
        Ok(world)
    }

    /// The last save, unless the world is new.
    pub fn reader(&self) -> Option<&FileReader> {
        self.storage.reader.as_ref()
    }
}
