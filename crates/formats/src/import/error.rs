//! Why an import fails.

use super::output::{MAX_CHUNKS, MAX_WHOLE};
use tilecraft::WorldError;
use tilecraft::grid::{EditError, KindError};

/// Why a file could not be imported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// It is in no format that was compiled in or added.
    #[error(
        "{} not {}",
        if *.empty { "it is empty, so it is" } else { "its first bytes show that it is" },
        any_of(.formats)
    )]
    Unrecognised {
        /// Whether it has no bytes at all.
        empty: bool,
        /// The formats that were tried, as their importers describe them.
        formats: Vec<String>,
    },
    /// It is in a format that is known and not read.
    #[error(transparent)]
    Unread(#[from] crate::UnreadFormat),
    /// It only stands for the file.
    #[error(transparent)]
    LfsPointer(#[from] tilecraft::codec::LfsPointer),
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is longer than any file of its format that is read.
    #[error("a file of its format may have {} MiB at most", .limit >> 20)]
    FileTooLarge {
        /// In bytes.
        limit: u64,
    },
    /// Its cells are spread over too many chunks.
    #[error("its cells would take more than {MAX_CHUNKS} chunks; a larger chunk size needs fewer")]
    TooManyChunks,
    /// It is too large for [`import`](crate::import), which holds all of it at once.
    #[error("its cells would take more than {} MiB at once; import it into a world instead", MAX_WHOLE >> 20)]
    TooLargeToHold,
    /// A bad `.vox` file.
    #[cfg(feature = "vox")]
    #[error(transparent)]
    Vox(#[from] crate::vox::VoxError),
    /// A bad heightmap.
    #[cfg(feature = "heightmap")]
    #[error(transparent)]
    Heightmap(#[from] crate::heightmap::HeightmapError),
    /// A bad Tiled map, tileset or template.
    #[cfg(feature = "tiled")]
    #[error(transparent)]
    Tiled(#[from] crate::tiled::TiledError),
    /// A bad schematic.
    #[cfg(feature = "schem")]
    #[error(transparent)]
    Schem(#[from] crate::schem::SchemError),
    /// A bad KoGaMa model.
    #[cfg(feature = "kogama")]
    #[error(transparent)]
    Kogama(#[from] tilecraft::cubegroup::kogama::ReadError),
    /// A bad file in a format of your own.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
    /// The world refused its tiles or objects.
    #[error(transparent)]
    World(#[from] WorldError),
}

impl ImportError {
    /// The error of an [`Importer`](crate::Importer) of your own, from text or from any other error.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }
}

fn any_of(formats: &[String]) -> String {
    match formats {
        [] => "in any format that this program reads".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

impl From<KindError> for ImportError {
    fn from(error: KindError) -> Self {
        Self::World(error.into())
    }
}

impl From<EditError> for ImportError {
    fn from(error: EditError) -> Self {
        Self::World(error.into())
    }
}
