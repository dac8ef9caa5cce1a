//! Where assets' bytes come from.

use super::AssetPath;
use bytes::Bytes;
use rustc_hash::FxHashMap;
use std::fmt::Debug;
use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The most that is read of one asset from a folder or the web.
pub const MAX_ASSET_BYTES: u64 = 1 << 30;

/// Files under one root, which several threads may read at once.
pub trait AssetSource: Debug + Send + Sync {
    /// The whole of a file. This may block.
    ///
    /// # Errors
    /// Of kind `NotFound` if there is no such file, and of any other if it cannot be read.
    fn read(&self, path: &AssetPath) -> io::Result<Bytes>;

    /// What messages call the file, such as its whole path or its URL.
    fn locate(&self, path: &AssetPath) -> String {
        path.to_string()
    }

    /// A decoder tells of a file that an asset names and that it has no use for itself, such as a normal
    /// map. A source that gathers files for an engine, as packing does, keeps that one too.
    fn mention(&self, _path: &AssetPath) {}

    /// Its files, if they are a fixed set that was put together for the purpose, as a folder's are not.
    fn list(&self) -> Vec<AssetPath> {
        Vec::new()
    }

    /// Whether reading a file again costs so little that its bytes are not worth keeping, as on a local disk.
    fn is_near(&self) -> bool {
        false
    }
}

impl<S: AssetSource + ?Sized> AssetSource for Arc<S> {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        (**self).read(path)
    }

    fn locate(&self, path: &AssetPath) -> String {
        (**self).locate(path)
    }

    fn mention(&self, path: &AssetPath) {
        (**self).mention(path);
    }

    fn list(&self) -> Vec<AssetPath> {
        (**self).list()
    }

    fn is_near(&self) -> bool {
        (**self).is_near()
    }
}

/// Files in memory, such as those of `include_bytes!`.
#[derive(Clone, Debug, Default)]
pub struct Embedded(FxHashMap<AssetPath, Bytes>);

impl Embedded {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more file.
    #[must_use]
    pub fn with(mut self, path: AssetPath, bytes: impl Into<Bytes>) -> Self {
        self.0.insert(path, bytes.into());
        self
    }
}

impl AssetSource for Embedded {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.0
            .get(path)
            .cloned()
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
    }

    fn list(&self) -> Vec<AssetPath> {
        self.0.keys().cloned().collect()
    }
}

/// The files in and under a folder. A link that leads out of it is refused.
#[cfg(feature = "fs")]
#[derive(Clone, Debug)]
pub struct Folder(std::path::PathBuf);

#[cfg(feature = "fs")]
impl Folder {
    /// The empty path is the current folder.
    pub fn new(root: impl Into<std::path::PathBuf>) -> Self {
        Self(root.into())
    }
}

#[cfg(feature = "fs")]
impl AssetSource for Folder {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        let root = self.0.join(".").canonicalize()?;
        let file =
            path.as_str().split('/').fold(root.clone(), |path, part| path.join(part)).canonicalize()?;
        if !file.starts_with(root) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it links to outside the folder"));
        }
        match file.metadata()? {
            // Opening a pipe would wait for ever.
            about if !about.is_file() => Err(io::Error::other("it is not an ordinary file")),
            about if about.len() > MAX_ASSET_BYTES => Err(io::Error::other("it is larger than 1 GiB")),
            _ => std::fs::read(file).map(Bytes::from),
        }
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.0.join(path.as_str()).display().to_string()
    }

    fn is_near(&self) -> bool {
        true
    }
}

type Answer = Arc<OnceLock<io::Result<Bytes>>>;

/// Asks another source once for each file, however many threads want it, and keeps the answers. A
/// source that [is near](AssetSource::is_near) is asked each time.
#[derive(Debug)]
pub struct Cached {
    source: Box<dyn AssetSource>,
    answers: Mutex<FxHashMap<AssetPath, Answer>>,
}

impl Cached {
    /// With nothing read yet.
    pub fn new(source: impl AssetSource + 'static) -> Self {
        Self { source: Box::new(source), answers: Mutex::default() }
    }

    pub(super) fn forget(&self) {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl AssetSource for Cached {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        if self.source.is_near() {
            return self.source.read(path);
        }
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = answers.entry(path.clone()).or_default().clone();
        drop(answers);
        let read = answer.get_or_init(|| self.source.read(path));
        read.as_ref().cloned().map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.source.locate(path)
    }

    fn mention(&self, path: &AssetPath) {
        self.source.mention(path);
    }
}
