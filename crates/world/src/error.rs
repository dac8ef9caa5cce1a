//! What can go wrong with a world.

use crate::{GeneratorId, Needs, TilesetError};
use std::sync::Arc;
use thiserror::Error;
use tilecraft_brush::BrushError;
use tilecraft_codec::file::FileError;
use tilecraft_grid::{ChunkSize, EditError, KindError, KindId};
use tilecraft_morsels::{BufferError, StoreError};

/// A failed operation on a [`World`](crate::World). The world is as it was before.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The answer lies in chunks that are in the file and not in memory. Load them and ask again, or
    /// use the call's `_blocking` twin.
    #[error("{} chunk(s) must be loaded first", .0.len())]
    NotLoaded(Needs),
    /// The file could not be read or written, or is damaged where it was needed.
    #[error(transparent)]
    File(Arc<FileError>),
    /// A world's text form could not be read.
    #[error(transparent)]
    Text(#[from] crate::document::TextError),
    /// The file changed on disk, in ways that conflict with the unsaved edits.
    #[error("{file} changed on disk, and conflicts with the edits:{}", .conflicts.iter().map(|conflict| format!("\n{conflict}")).collect::<String>())]
    Conflicts {
        /// The file's name.
        file: String,
        /// The edits are ours, and what is on disk is theirs.
        conflicts: Vec<crate::document::Conflict>,
    },
    /// The tileset could not be read.
    #[error(transparent)]
    Tileset(#[from] TilesetError),
    /// Models or textures that a tileset names could not be loaded.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Assets(Vec<tilecraft_stream::asset::AssetError>),
    /// No kind has this name.
    #[error("there is no kind named `{name}`{}", crate::text::hint(.suggestion))]
    UnknownKind {
        /// The name asked for.
        name: String,
        /// A name that there is and that is much like it.
        suggestion: Option<String>,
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
    /// An object change was refused.
    #[error(transparent)]
    Objects(Arc<StoreError>),
    /// Something that a transaction was worked out from has changed. Work it out again.
    #[error("{0} has changed since the edit was prepared")]
    Outdated(String),
    /// A brush edit was refused.
    #[error(transparent)]
    Brush(#[from] BrushError),
    /// An object's large buffer could not be loaded.
    #[error(transparent)]
    Buffer(Arc<BufferError>),
    /// A map was already registered under this name with another type.
    #[error("map `{0}` is already registered with another type")]
    MapType(String),
    /// The file has this map, and its index has not been read. Open it, or use the call's `_blocking` twin.
    #[error("map `{0}` must be opened first")]
    MapNotOpen(String),
    /// The name is neither a slot's nor that of a user's map.
    #[error("no map can be named `{0}`: a name is a slot's, or begins with `user/`")]
    NoSuchMap(String),
    /// A value does not suit the map that it is in, or is meant for.
    #[error("a value does not suit map `{map}`: {cause}")]
    MapValue {
        /// The map's name in the file.
        map: String,
        /// What is wrong with the value.
        cause: String,
    },
    /// A map id comes from some other world.
    #[error("the map id belongs to another world")]
    ForeignMap,
    /// A world's chunks are larger than it can compose.
    #[error("a world's chunks can have {max} cells at most, and {0} is more", max = crate::Settings::MAX_CHUNK_CELLS)]
    ChunkSize(ChunkSize),
    /// A cell size is not positive and finite.
    #[error("a cell's sides must be from 0.000001 to 1000000, not {}, {} and {}", .0[0], .0[1], .0[2])]
    CellSize([f32; 3]),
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
    /// More of a generated world was asked for than can be gone through.
    #[error("that is too many generated chunks to go through; keep to a smaller box")]
    Boundless,
    /// The tile in a cell is no block, or has no micro-tile in that place.
    #[error("there is no micro-tile at {:?} in the {} of cell {}", .0.pos.to_array(), .0.slot, .0.cell)]
    NoMicroTile(crate::MicroTile),
    /// An appearance is too high.
    #[error("an appearance is from 0 to 15, not {0}")]
    Appearance(u8),
    /// There is nowhere to save to.
    #[error("the world is new or was opened read-only, so it must be saved under a name")]
    NoFile,
    /// A live replica was given another tileset.
    #[error("a live world keeps the tileset that it joined with")]
    LiveTileset,
    /// An earlier save has not been finished.
    #[error("another save is still under way")]
    SaveUnderWay,
    /// The outcome of a save was handed to a world that did not begin it.
    #[error("the save was begun by another world")]
    ForeignSave,
}

impl WorldError {
    /// Whether what could not be read is whole, and needs another version of the program.
    pub fn is_unsupported(&self) -> bool {
        match self {
            Self::File(error) => error.is_unsupported(),
            Self::Text(error) => error.is_unsupported,
            _ => false,
        }
    }
}

impl From<FileError> for WorldError {
    fn from(error: FileError) -> Self {
        Self::File(Arc::new(error))
    }
}

impl From<StoreError> for WorldError {
    fn from(error: StoreError) -> Self {
        Self::Objects(Arc::new(error))
    }
}

impl From<BufferError> for WorldError {
    fn from(error: BufferError) -> Self {
        Self::Buffer(Arc::new(error))
    }
}

impl From<tilecraft_tileset::pack::PackError> for WorldError {
    fn from(error: tilecraft_tileset::pack::PackError) -> Self {
        use tilecraft_tileset::pack::PackError;
        match error {
            PackError::File(error) => error.into(),
            PackError::Tileset(error) => error.into(),
            PackError::Assets(errors) => Self::Assets(errors),
        }
    }
}
