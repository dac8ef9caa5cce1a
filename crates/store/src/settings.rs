//! What is fixed when a world is made.

use crate::SettingsError;
use tilecraft_grid::ChunkSize;
use tilecraft_stream::Url;
use tilecraft_tileset::TilesetError;

/// A world's chunk size, cell size and tileset.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Shared by all its maps.
    pub chunk_size: ChunkSize,
    /// A cell's sides along x, y and z, in the game's units.
    pub cell_size: [f32; 3],
    /// The tileset's path from the folder of the world file, with `/` between its parts; `None` for
    /// the starter tileset, and for one that only the world's file [holds](crate::Store::holds_tileset).
    pub tileset: Option<String>,
}

impl Settings {
    /// The most cells that a world's chunk may have.
    pub const MAX_CHUNK_CELLS: usize = 1 << 24;

    /// With another chunk size.
    #[must_use]
    pub fn with_chunk_size(self, chunk_size: ChunkSize) -> Self {
        Self { chunk_size, ..self }
    }

    /// With another cell size.
    #[must_use]
    pub fn with_cell_size(self, cell_size: [f32; 3]) -> Self {
        Self { cell_size, ..self }
    }

    /// With a tileset file.
    #[must_use]
    pub fn with_tileset(self, path: impl Into<String>) -> Self {
        Self { tileset: Some(path.into()), ..self }
    }

    /// Fails if a file that held these would hold a secret.
    ///
    /// # Errors
    /// If the tileset's path is a URL with a password or a query.
    pub fn check_public(&self) -> Result<(), TilesetError> {
        match self.tileset.as_deref().and_then(Url::recognise).filter(Url::has_secrets) {
            Some(url) => Err(TilesetError::new(format!(
                "a world stores its tileset's path, so {url} must come without a password or a query"
            ))),
            None => Ok(()),
        }
    }

    /// Fails if no world can have these.
    ///
    /// # Errors
    /// If the chunk size or the cell size is out of range.
    pub fn check(&self) -> Result<(), SettingsError> {
        if self.chunk_size.volume() > Self::MAX_CHUNK_CELLS {
            return Err(SettingsError::ChunkSize(self.chunk_size));
        }
        if !self.cell_size.iter().all(|side| (1e-6..=1e6).contains(side)) {
            return Err(SettingsError::CellSize(self.cell_size));
        }
        Ok(())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { chunk_size: ChunkSize::DEFAULT, cell_size: [1.0; 3], tileset: None }
    }
}

tilecraft_codec::impl_value!(Settings { chunk_size, cell_size, tileset });
