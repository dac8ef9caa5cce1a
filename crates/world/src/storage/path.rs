//! Opening and saving a world by its path.

use crate::{Saved, Tileset, TilesetError, World, WorldError};
use std::path::Path;
use tilecraft_codec::file::{FileReader, FileStorage, IfExists, WorldFile};

impl World {
    /// Opens a world to edit and save, and holds its one writer's lock until the world is dropped. It
    /// reads the index, the kinds and the objects, and no chunk.
    ///
    /// # Errors
    /// If the file or its tileset cannot be read, or another writer has it open.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        Self::from_file(WorldFile::open_path(&path)?, beside(path.as_ref()))
    }

    /// Like [`open`](Self::open), beside any writer. The world stays as it was last saved, whatever the
    /// writer does later. It can be edited, and saved only under another name.
    ///
    /// # Errors
    /// If the file or its tileset cannot be read.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        Self::from_reader(FileReader::open_path(&path)?, beside(path.as_ref()))
    }

    /// Writes the whole world to a new file in one step, and saves to that from now on. Whatever the old
    /// file held that this version does not understand comes along. The tileset's path stays as it is.
    ///
    /// # Errors
    /// If the file cannot be written, or exists and must not be replaced. Nothing is left behind.
    pub fn save_as(&mut self, path: impl AsRef<Path>, if_exists: IfExists) -> Result<Saved, WorldError> {
        self.save_to(FileStorage::create(path, if_exists)?)
    }
}

/// Finds tilesets from the folder of the world file, or of what it links to.
fn beside(world: &Path) -> impl FnOnce(&str) -> Result<Tileset, TilesetError> {
    |tileset| Tileset::open(world.canonicalize().map_err(TilesetError::new)?.with_file_name("").join(tileset))
}
