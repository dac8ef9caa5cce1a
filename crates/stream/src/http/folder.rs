//! Assets under one URL.

use super::HttpOptions;
use super::client::{Client, finish};
use crate::asset::{AssetPath, AssetSource};
use crate::fetch::Folder;
use bytes::Bytes;
use std::io;

/// The files in and under a [folder](Folder) of a web server.
#[derive(Clone, Debug)]
pub struct RemoteFolder {
    client: Client,
    folder: Folder,
}

impl RemoteFolder {
    pub(super) fn with(client: Client, folder: Folder) -> Self {
        Self { client, folder }
    }

    /// The folder at `url`.
    pub fn new(url: &str, options: HttpOptions) -> Self {
        Self::with(Client::new(options), Folder::new(url))
    }

    /// The folder that holds the file at `url`.
    pub fn around(url: &str, options: HttpOptions) -> Self {
        Self::with(Client::new(options), Folder::around(url))
    }

    /// The folder that `path` leads to from this one, on the same host; `None` if it climbs above the
    /// host's root or is not relative.
    pub fn folder(&self, path: &str) -> Option<Self> {
        Some(Self::with(self.client.clone(), self.folder.folder(path)?))
    }

    /// The folder of the file that `path` leads to from this one, and the file's name in it.
    ///
    /// # Errors
    /// If the path leaves the host, or names no file.
    pub fn beside(&self, path: &str) -> io::Result<(Self, AssetPath)> {
        self.folder.beside(path).map(|(folder, name)| (Self::with(self.client.clone(), folder), name))
    }
}

impl AssetSource for RemoteFolder {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        finish(self.folder.read(&self.client, path))
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.folder.url(path).to_string()
    }
}
