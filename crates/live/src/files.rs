//! A tileset's models and textures on their way to a client. They go as one run of bytes, of which a client asks for a
//! piece at a time. So a client never names a file, and can get none but those that the hub was given.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, OnceLock};
use tilecraft_codec::{Bytes, ReadError, Reader, Writer};
use tilecraft_stream::asset::{AssetPath, AssetSource};

/// The most that one message carries.
pub(crate) const PIECE: usize = 1 << 20;
/// The most that all the files may come to.
pub(crate) const MAX_BYTES: usize = 1 << 30;

pub(crate) fn encode(files: &BTreeMap<AssetPath, Bytes>) -> Bytes {
    let mut writer = Writer::new();
    for (path, bytes) in files {
        writer.text(path.as_str());
        writer.buffer(bytes);
    }
    writer.into_vec().into()
}

fn decode(bytes: Bytes) -> Result<BTreeMap<AssetPath, Bytes>, ReadError> {
    let (mut reader, mut files) = (Reader::new(bytes), BTreeMap::new());
    while !reader.is_empty() {
        let path = AssetPath::new(reader.text()?).map_err(|error| reader.invalid(error.to_string()))?;
        files.insert(path, reader.buffer()?);
    }
    Ok(files)
}

/// The source of a replica's tileset, which is empty until all the files have come.
#[derive(Debug, Default)]
pub(crate) struct Received(OnceLock<BTreeMap<AssetPath, Bytes>>);

impl AssetSource for Received {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        let file = self.0.get().and_then(|files| files.get(path).cloned());
        file.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the server has not sent it"))
    }

    fn list(&self) -> Vec<AssetPath> {
        self.0.get().into_iter().flat_map(BTreeMap::keys).cloned().collect()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Download {
    pub(crate) source: Arc<Received>,
    /// `None` unless it is under way.
    so_far: Option<Vec<u8>>,
    total: u64,
    is_asked: bool,
}

impl Download {
    pub(crate) fn start(&mut self) {
        if self.source.0.get().is_none() {
            self.so_far.get_or_insert_default();
        }
    }

    /// For a new connection, whose hub may have other files.
    pub(crate) fn restart(&mut self) {
        self.so_far.iter_mut().for_each(Vec::clear);
        self.is_asked = false;
    }

    pub(crate) fn progress(&self) -> Option<(u64, u64)> {
        self.so_far.as_ref().map(|bytes| (bytes.len() as u64, self.total))
    }

    /// Where the piece begins that is to be asked for now, if any is.
    pub(crate) fn next(&mut self) -> Option<u64> {
        let (offset, _) = self.progress()?;
        (!std::mem::replace(&mut self.is_asked, true)).then_some(offset)
    }

    pub(crate) fn take(&mut self, total: u64, piece: &[u8]) -> Result<(), ReadError> {
        let is_asked = std::mem::take(&mut self.is_asked);
        let bytes = self
            .so_far
            .as_mut()
            .filter(|_| is_asked)
            .ok_or_else(|| ReadError::invalid(0, "nobody asked for these files"))?;
        let length = (bytes.len() + piece.len()) as u64;
        if total > MAX_BYTES as u64 || length > total || piece.is_empty() && length < total {
            return Err(ReadError::invalid(0, "the piece does not fit the length of the files"));
        }
        bytes.extend_from_slice(piece);
        self.total = total;
        if length == total {
            _ = self.source.0.set(decode(self.so_far.take().unwrap_or_default().into())?);
        }
        Ok(())
    }
}
