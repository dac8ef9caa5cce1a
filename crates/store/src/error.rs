//! What can go wrong in a store, by the sort of operation. After any of these, the store is as it was.

use crate::{GeneratorId, Needs};
use std::sync::Arc;
use thiserror::Error;
use tilecraft_brush::BrushError;
use tilecraft_codec::file::{FileError, FileErrorKind};
use tilecraft_grid::{ChunkSize, EditError, KindError, KindId};
use tilecraft_morsels::{BufferError, StoreError};
use tilecraft_tileset::TilesetError;
use tilecraft_tileset::pack::PackError;

/// Why cells could not be read or written.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum CellError {
    /// The answer lies in chunks that are in the file and not in memory. Load them and ask again, or
    /// use the call's `_blocking` twin.
    #[error("{} chunk(s) must be loaded first", .0.len())]
    NotLoaded(Needs),
    /// The file has this map, and its index has not been read. Open it, or use the call's `_blocking` twin.
    #[error("map `{0}` must be opened first")]
    MapNotOpen(String),
    /// The file could not be read or written, or is damaged where it was needed.
    #[error(transparent)]
    File(Arc<FileError>),
    /// More of a generated world was asked for than can be gone through.
    #[error("that is too many generated chunks to go through; keep to a smaller box")]
    Boundless,
    /// A generator failed, or broke one of its rules.
    #[error("the generator cannot make {what}: {cause}")]
    Generator {
        /// What it was asked for, such as the brushes of a region.
        what: String,
        /// What is wrong.
        cause: String,
    },
    /// A map id comes from some other world.
    #[error("the map id belongs to another world")]
    ForeignMap,
    /// The name is neither a slot's nor that of a user's map.
    #[error("no map can be named `{0}`: a name is a slot's, or begins with `user/`")]
    NoSuchMap(String),
    /// A map was already registered under this name with another type.
    #[error("map `{0}` is already registered with another type")]
    MapType(String),
    /// A value does not suit the map that it is in, or is meant for.
    #[error("a value does not suit map `{map}`: {cause}")]
    MapValue {
        /// The map's name in the file.
        map: String,
        /// What is wrong with the value.
        cause: String,
    },
    /// A tile's kind id comes from some other table.
    #[error("kind number {} is not in this world's table", .0.index())]
    ForeignKind(KindId),
    /// A kind could not be added.
    #[error(transparent)]
    Kind(#[from] KindError),
    /// A cell edit was refused.
    #[error(transparent)]
    Edit(#[from] EditError),
}

impl CellError {
    /// The kind of the I/O error, if that is what this is.
    pub fn io_kind(&self) -> Option<std::io::ErrorKind> {
        let Self::File(error) = self else { return None };
        if let FileErrorKind::Io { error, .. } = error.kind() { Some(error.kind()) } else { None }
    }
}

/// Why a transaction was refused.
#[derive(Clone, Debug, Error)]
pub enum ApplyError {
    /// Cells could not be read or written.
    #[error(transparent)]
    Cells(#[from] CellError),
    /// An object change was refused.
    #[error(transparent)]
    Objects(Arc<StoreError>),
    /// Something that a transaction was worked out from has changed. Work it out again.
    #[error("{0} has changed since the edit was prepared")]
    Outdated(String),
    /// A brush edit was refused.
    #[error(transparent)]
    Brush(#[from] BrushError),
}

/// Settings that no world can have.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// A world's chunks are larger than it can compose.
    #[error("a world's chunks can have {max} cells at most, and {0} is more", max = crate::Settings::MAX_CHUNK_CELLS)]
    ChunkSize(ChunkSize),
    /// A cell size is not positive and finite.
    #[error("a cell's sides must be from 0.000001 to 1000000, not {}, {} and {}", .0[0], .0[1], .0[2])]
    CellSize([f32; 3]),
}

/// Why a world could not be made, opened, or opened again with another tileset or a savegame.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The file could not be read or written, or is damaged where it was needed.
    #[error(transparent)]
    File(Arc<FileError>),
    /// The tileset could not be read.
    #[error(transparent)]
    Tileset(#[from] TilesetError),
    /// A kind could not be added.
    #[error(transparent)]
    Kind(#[from] KindError),
    /// Its settings are out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// Its objects do not fit together, or its unsaved edits cannot be made again.
    #[error(transparent)]
    Contents(#[from] ApplyError),
    /// A savegame cannot be begun or laid over a level.
    #[error("{0}")]
    Savegame(String),
    /// A savegame was played on the ground of another generator, or another seed.
    #[error("{file} was played on {}, and this level has {}", GeneratorId::ground(.saved), GeneratorId::ground(.level))]
    OtherGenerator {
        /// The savegame's name.
        file: String,
        /// The one that it was played on.
        saved: Option<GeneratorId>,
        /// The level's.
        level: Option<GeneratorId>,
    },
    /// A live replica was given another tileset.
    #[error("a live world keeps the tileset that it joined with")]
    LiveTileset,
    /// An earlier save has not been finished.
    #[error("another save is still under way")]
    SaveUnderWay,
}

/// Why a world could not be saved.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum SaveError {
    /// Cells could not be read or written.
    #[error(transparent)]
    Cells(#[from] CellError),
    /// The tileset could not be read.
    #[error(transparent)]
    Tileset(#[from] TilesetError),
    /// An object's large buffer could not be loaded.
    #[error(transparent)]
    Buffer(Arc<BufferError>),
    /// There is nowhere to save to.
    #[error("the world is new or was opened read-only, so it must be saved under a name")]
    NoFile,
    /// An earlier save has not been finished.
    #[error("another save is still under way")]
    UnderWay,
    /// The outcome of a save was handed to a world that did not begin it.
    #[error("the save was begun by another world")]
    Foreign,
    /// Models or textures that a tileset names could not be loaded.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Assets(Vec<tilecraft_stream::asset::AssetError>),
    /// A savegame was to be written over its own level, which has this path.
    #[error("{} is this game's level, which its savegame needs", .0.display())]
    OverLevel(std::path::PathBuf),
}

impl From<FileError> for CellError {
    fn from(error: FileError) -> Self {
        Self::File(Arc::new(error))
    }
}

impl From<FileError> for OpenError {
    fn from(error: FileError) -> Self {
        Self::File(Arc::new(error))
    }
}

impl From<FileError> for SaveError {
    fn from(error: FileError) -> Self {
        Self::Cells(error.into())
    }
}

impl From<KindError> for SaveError {
    fn from(error: KindError) -> Self {
        Self::Cells(error.into())
    }
}

impl From<StoreError> for ApplyError {
    fn from(error: StoreError) -> Self {
        Self::Objects(Arc::new(error))
    }
}

impl From<StoreError> for OpenError {
    fn from(error: StoreError) -> Self {
        Self::Contents(error.into())
    }
}

impl From<CellError> for OpenError {
    fn from(error: CellError) -> Self {
        Self::Contents(error.into())
    }
}

impl From<BufferError> for SaveError {
    fn from(error: BufferError) -> Self {
        Self::Buffer(Arc::new(error))
    }
}

impl From<PackError> for SaveError {
    fn from(error: PackError) -> Self {
        match error {
            PackError::File(error) => error.into(),
            PackError::Tileset(error) => error.into(),
            PackError::Assets(errors) => Self::Assets(errors),
        }
    }
}

impl From<PackError> for OpenError {
    fn from(error: PackError) -> Self {
        match error {
            PackError::File(error) => error.into(),
            PackError::Tileset(error) => error.into(),
            error => TilesetError::new(error).into(),
        }
    }
}
