//! Worlds on a web server.

use crate::{Tileset, TilesetError, World, WorldError};
use std::io;
use std::ops::Range;
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{FileError, FileErrorKind, FileReader, Source};
use tilecraft_store::{Opening, Store};
use tilecraft_stream::Url;
use tilecraft_stream::http::{HttpOptions, RemoteFile};

/// Fetching this many bytes too many takes less time than another request.
const JOIN_GAP: u64 = 32 * 1024;

/// A world file on a web server, as bytes to read by range.
#[derive(Debug)]
pub struct RemoteSource(RemoteFile);

impl RemoteSource {
    /// Finds the file's size and version, in one request. From a server that gives no ranges, it fetches all of it.
    ///
    /// # Errors
    /// If the server cannot be reached or lacks the file.
    pub fn open(url: &str, options: HttpOptions) -> Result<Self, FileError> {
        let failed = |error| FileError::from(FileErrorKind::Io { action: "fetch", error });
        RemoteFile::open(url, options).map(Self).map_err(|error| failed(error).in_file(Url::new(url)))
    }
}

impl Source for RemoteSource {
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
    /// If the server cannot be reached, or the file or its tileset cannot be read.
    pub fn open_url(url: &str, options: HttpOptions) -> Result<Self, WorldError> {
        Self::fetch(url, options, Opening::Whole)
    }

    /// [`open_url`](Self::open_url), [by place](Self::from_reader_by_place).
    ///
    /// # Errors
    /// As for `open_url`.
    pub fn open_url_by_place(url: &str, options: HttpOptions) -> Result<Self, WorldError> {
        Self::fetch(url, options, Opening::ByPlace)
    }

    fn fetch(url: &str, options: HttpOptions, opening: Opening) -> Result<Self, WorldError> {
        let source = RemoteSource::open(url, options)?;
        let home = source.0.folder();
        let tileset = |path: &str| {
            let (folder, name) = home.beside(path).map_err(TilesetError::new)?;
            Tileset::open_in(folder, &name)
        };
        Ok(Store::from_reader(FileReader::open(source)?, opening, tileset)?.into())
    }
}
