//! One file, by range requests.

use super::client::{Client, finish};
use super::{HttpOptions, RemoteFolder};
use crate::fetch;
use bytes::Bytes;
use std::io;
use std::ops::Range;

/// How much of the file's start comes with the request that opens it.
const HEAD_BYTES: u64 = 16 * 1024;

/// One version of a file on a web server, read by byte range from any number of threads.
#[derive(Debug)]
pub struct RemoteFile {
    client: Client,
    file: fetch::File,
}

impl RemoteFile {
    /// Finds the file's size and version, in one request. Redirects are followed. From a server that gives no ranges,
    /// it fetches the whole file and keeps it in memory.
    ///
    /// # Errors
    /// If the server cannot be reached or lacks the file, or gives no ranges of a file of more than 1 GiB.
    pub fn open(url: &str, options: HttpOptions) -> io::Result<Self> {
        let client = Client::new(options);
        Ok(Self { file: finish(fetch::File::open(&client, url, HEAD_BYTES))?, client })
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        self.file.url().to_string()
    }

    /// Its length in bytes when it was opened.
    pub fn size(&self) -> u64 {
        self.file.size()
    }

    /// The folder that holds it, both where it was asked for and where a redirect found it.
    pub fn folder(&self) -> RemoteFolder {
        RemoteFolder::with(self.client.clone(), self.file.folder())
    }

    /// Exactly the bytes in `range`.
    ///
    /// # Errors
    /// If the range is past the end, the server fails, or the file is no longer the one that was opened.
    pub fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        finish(self.file.read(&self.client, range))
    }
}
