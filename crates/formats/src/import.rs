//! Recognises a file and turns it into tiles.

use tilecraft::{ChunkSize, Fragment, WorldError};

/// How to import.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Make it the world's, so that pasting need not cut the chunks again.
    pub chunk_size: ChunkSize,
    /// The file's extension, without the dot. It decides where the first bytes show no format.
    pub extension: Option<String>,
    /// What a heightmap's pixels mean.
    #[cfg(feature = "heightmap")]
    pub heightmap: crate::heightmap::HeightmapOptions,
}

/// What a file held.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Its tiles and their kinds.
    pub fragment: Fragment,
    /// What was left out or assumed, in words for the user.
    pub notes: Vec<String>,
}

/// Why a file could not be imported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// It is in no format that was compiled in.
    #[error("{} not a MagicaVoxel .vox file, a PNG heightmap or a KoGaMa model (whose own format must be named .bin)", if *.empty { "it is empty, so it is" } else { "its first bytes show that it is" })]
    Unrecognised {
        /// Whether it has no bytes at all.
        empty: bool,
    },
    /// A bad `.vox` file.
    #[cfg(feature = "vox")]
    #[error(transparent)]
    Vox(#[from] crate::vox::VoxError),
    /// A bad heightmap.
    #[cfg(feature = "heightmap")]
    #[error(transparent)]
    Heightmap(#[from] crate::heightmap::HeightmapError),
    /// A bad KoGaMa model.
    #[cfg(feature = "kogama")]
    #[error(transparent)]
    Kogama(#[from] tilecraft::cubegroup::kogama::ReadError),
    /// Its tiles are more than a world can take.
    #[error(transparent)]
    World(#[from] WorldError),
}

/// Imports a file in whichever format its first bytes show. `progress` hears how much is done, and
/// of how much.
///
/// # Errors
/// If the format is unknown, or the file is bad.
pub fn import(
    bytes: &[u8],
    options: &ImportOptions,
    progress: impl FnMut(u64, u64),
) -> Result<Imported, ImportError> {
    #[cfg(feature = "vox")]
    if crate::vox::recognises(bytes) {
        let scene = crate::vox::read(bytes, options.chunk_size, progress)?;
        return Ok(Imported { fragment: scene.to_fragment()?, notes: scene.notes });
    }
    #[cfg(feature = "heightmap")]
    if crate::heightmap::recognises(bytes) {
        let (terrain, notes) = crate::heightmap::read(bytes, options.heightmap.encoding)?
            .to_terrain(options.heightmap.vertical_scale)?;
        return Ok(Imported { fragment: terrain.to_fragment(options.chunk_size, progress)?, notes });
    }
    #[cfg(feature = "kogama")]
    if let Some(format) = crate::kogama::recognise(bytes, options.extension.as_deref()) {
        return crate::kogama::read(format, bytes, options.chunk_size, progress);
    }
    let _ = (options, progress);
    Err(ImportError::Unrecognised { empty: bytes.is_empty() })
}
