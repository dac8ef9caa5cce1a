//! What can go wrong with a world: the errors of its parts, as one.

use std::sync::Arc;
use thiserror::Error;
use tilecraft_brush::BrushError;
use tilecraft_codec::file::FileError;
use tilecraft_document::{Conflict, DocumentError, TextError};
use tilecraft_grid::{EditError, KindError};
use tilecraft_morsels::{BufferError, StoreError};
use tilecraft_store::{ApplyError, CellError, Needs, OpenError, SaveError};
use tilecraft_tileset::{TilesetError, text};

/// A failed operation on a [`World`](crate::World). The world is as it was before.
///
/// A cause that has a variant of its own, such as [`File`](Self::File), always comes as that.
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
    Text(#[from] TextError),
    /// The file changed on disk, in ways that conflict with the unsaved edits.
    #[error("{file} changed on disk, and conflicts with the edits:{}", .conflicts.iter().map(|conflict| format!("\n{conflict}")).collect::<String>())]
    Conflicts {
        /// The file's name.
        file: String,
        /// The edits are ours, and what is on disk is theirs.
        conflicts: Vec<Conflict>,
    },
    /// The tileset could not be read.
    #[error(transparent)]
    Tileset(#[from] TilesetError),
    /// No kind has this name.
    #[error("there is no kind named `{name}`{}", text::hint(.suggestion))]
    UnknownKind {
        /// The name asked for.
        name: String,
        /// A name that there is and that is much like it.
        suggestion: Option<String>,
    },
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
    /// The tile in a cell is no block, or has no micro-tile in that place.
    #[error("there is no micro-tile at {:?} in the {} of cell {}", .0.pos.to_array(), .0.slot, .0.cell)]
    NoMicroTile(crate::MicroTile),
    /// A tile does not fit where it was to go.
    #[error("there is no room for `{kind}`: `{other}` at {at} is in the way")]
    NoRoom {
        /// The name of its kind.
        kind: String,
        /// That of what is in the way.
        other: String,
        /// The cell that holds that.
        at: tilecraft_grid::CellPos,
    },
    /// An edit changes too much to be shown beforehand.
    #[error("a preview covers about a million columns and writes 4 million cells at most")]
    TooLargeToPreview,
    /// An appearance is too high.
    #[error("an appearance is from 0 to 15, not {0}")]
    Appearance(u8),
    /// A shape, a place or a movement makes no sense.
    #[error(transparent)]
    Shape(#[from] crate::ShapeError),
    /// Cells could not be read or written.
    #[error(transparent)]
    Cells(CellError),
    /// A world could not be made or opened.
    #[error(transparent)]
    Open(OpenError),
    /// A world could not be saved.
    #[error(transparent)]
    Save(SaveError),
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

impl From<EditError> for WorldError {
    fn from(error: EditError) -> Self {
        Self::Cells(error.into())
    }
}

impl From<KindError> for WorldError {
    fn from(error: KindError) -> Self {
        Self::Cells(error.into())
    }
}

impl From<CellError> for WorldError {
    fn from(error: CellError) -> Self {
        match error {
            CellError::NotLoaded(needs) => Self::NotLoaded(needs),
            CellError::File(error) => Self::File(error),
            error => Self::Cells(error),
        }
    }
}

impl From<ApplyError> for WorldError {
    fn from(error: ApplyError) -> Self {
        match error {
            ApplyError::Cells(error) => error.into(),
            ApplyError::Objects(error) => Self::Objects(error),
            ApplyError::Outdated(what) => Self::Outdated(what),
            ApplyError::Brush(error) => Self::Brush(error),
        }
    }
}

impl From<OpenError> for WorldError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::File(error) => Self::File(error),
            OpenError::Tileset(error) => Self::Tileset(error),
            OpenError::Contents(error) => error.into(),
            error => Self::Open(error),
        }
    }
}

impl From<SaveError> for WorldError {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Cells(error) => error.into(),
            SaveError::Tileset(error) => Self::Tileset(error),
            SaveError::Buffer(error) => Self::Buffer(error),
            error => Self::Save(error),
        }
    }
}

impl From<DocumentError> for WorldError {
    fn from(error: DocumentError) -> Self {
        match error {
            DocumentError::File(error) => Self::File(error),
            DocumentError::Text(error) => Self::Text(error),
            DocumentError::Conflicts { file, conflicts } => Self::Conflicts { file, conflicts },
            DocumentError::Open(error) => error.into(),
            DocumentError::Save(error) => error.into(),
        }
    }
}
