//! Tilecraft's sources of bytes, read through Bevy's asset sources.

mod ahead;
#[cfg(not(target_arch = "wasm32"))]
mod blocking;

pub(crate) use ahead::ReadAhead;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use blocking::Ranges;

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetPath, AssetServer, AssetServerMode};
use bevy::tasks::futures_lite::AsyncReadExt;
use std::path::Path;
use std::{fmt, io};
use tilecraft::Url;
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{self, MAX_ASSET_BYTES};

async fn open<'a>(server: &'a AssetServer, path: &'a AssetPath<'_>) -> io::Result<Box<dyn Reader + 'a>> {
    let source = server.get_source(path.source().clone_owned()).map_err(io::Error::other)?;
    let reader = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other)?,
    };
    reader.read(path.path()).await.map_err(|error| match error {
        AssetReaderError::NotFound(_) => io::Error::new(io::ErrorKind::NotFound, "there is no such file"),
        error => io::Error::other(Url::hide_in(&error.to_string())),
    })
}

/// What messages call a file. With a web source, its path is a URL.
pub(crate) fn public(path: &AssetPath<'_>) -> String {
    Url::hide(&path.to_string()).into_owned()
}

/// The file at a relative path from another. A `#` in it is part of the name.
pub(crate) fn beside(file: &AssetPath<'_>, relative: &str) -> AssetPath<'static> {
    file.resolve_embed(&AssetPath::from_path(Path::new(relative)))
}

/// The files in and under the folder of a tileset.
#[derive(Clone)]
pub(crate) struct TilesetFolder {
    pub(crate) server: AssetServer,
    pub(crate) tileset: AssetPath<'static>,
}

impl fmt::Debug for TilesetFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TilesetFolder").field(&public(&self.tileset)).finish()
    }
}

impl TilesetFolder {
    async fn fetch(&self, path: &asset::AssetPath) -> io::Result<Bytes> {
        let (path, mut bytes) = (beside(&self.tileset, path.as_str()), Vec::new());
        open(&self.server, &path).await?.take(MAX_ASSET_BYTES + 1).read_to_end(&mut bytes).await?;
        if bytes.len() as u64 > MAX_ASSET_BYTES {
            return Err(io::Error::other("it is larger than 1 GiB"));
        }
        Ok(bytes.into())
    }

    fn place_of(&self, path: &asset::AssetPath) -> String {
        public(&beside(&self.tileset, path.as_str()))
    }
}
