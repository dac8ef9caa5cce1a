//! What can go wrong with a document.

use crate::{Conflict, TextError};
use std::sync::Arc;
use thiserror::Error;
use tilecraft_codec::file::FileError;
use tilecraft_grid::KindError;
use tilecraft_morsels::StoreError;
use tilecraft_store::{CellError, OpenError, SaveError};

/// Why a document could not be read, merged or written.
#[derive(Clone, Debug, Error)]
pub enum DocumentError {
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
    /// It is no world that can be opened.
    #[error(transparent)]
    Open(OpenError),
    /// It could not be written.
    #[error(transparent)]
    Save(SaveError),
}

impl From<FileError> for DocumentError {
    fn from(error: FileError) -> Self {
        Self::File(Arc::new(error))
    }
}

impl From<KindError> for DocumentError {
    fn from(error: KindError) -> Self {
        Self::Open(error.into())
    }
}

impl From<StoreError> for DocumentError {
    fn from(error: StoreError) -> Self {
        Self::Open(error.into())
    }
}

impl From<OpenError> for DocumentError {
    fn from(error: OpenError) -> Self {
        if let OpenError::File(error) = error { Self::File(error) } else { Self::Open(error) }
    }
}

impl From<SaveError> for DocumentError {
    fn from(error: SaveError) -> Self {
        if let SaveError::Cells(CellError::File(error)) = error {
            Self::File(error)
        } else {
            Self::Save(error)
        }
    }
}

impl From<tilecraft_morsels::BufferError> for DocumentError {
    fn from(error: tilecraft_morsels::BufferError) -> Self {
        Self::Save(error.into())
    }
}
