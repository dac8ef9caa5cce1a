//! Worlds on a web server.

use crate::{Tileset, TilesetError, World, WorldError};
use std::io;
use std::ops::Range;
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{FileError, FileErrorKind, FileReader, Source};
use tilecraft_stream::asset::AssetPath;
use tilecraft_stream::http::{HttpOptions, RemoteFile, RemoteFolder};

/// Fetching this many bytes too many takes less time than another request.
const JOIN_GAP: u64 = 32 * 1024;

#[derive(Debug)]
struct Remote(RemoteFile);

impl Source for Remote {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.size())
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        self.0.read(range)
    }

    fn name(&self) -> String {
        self.0.name()
    }

    fn join_gap(&self) -> u64 {
        JOIN_GAP
    }
}

impl World {
    /// Opens a `.tcw` on any static web host or object store, read-only. This fetches the index, the kinds
    /// and the objects; chunks come by range requests as they are needed.
    ///
    /// # Errors
    /// If the server cannot be reached or ignores ranges, or the file or its tileset cannot be read.
    pub fn open_url(url: &str, options: HttpOptions) -> Result<Self, WorldError> {
        let file = RemoteFile::open(url, options).map_err(|error| {
            FileError::from(FileErrorKind::Io { action: "fetch", error }).in_file(RemoteFile::name_of(url))
        })?;
        Self::from_reader(FileReader::open(Remote(file))?, |path| {
            tileset(&RemoteFolder::around(url, options), path)
        })
    }
}

/// The tileset at `path` from the world's folder, which may climb but not leave the host.
fn tileset(world_folder: &RemoteFolder, path: &str) -> Result<Tileset, TilesetError> {
    let (folder, name) =
        path.rsplit_once('/').map_or((".", path), |(folder, name)| (&path[..=folder.len()], name));
    let folder = world_folder.folder(folder);
    let folder =
        folder.ok_or_else(|| TilesetError::new(format!("the path {path:?} leaves the world's host")))?;
    let name = AssetPath::new(name).map_err(TilesetError::new)?;
    Tileset::open_in(folder, &name)
}
