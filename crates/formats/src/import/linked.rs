//! The other files that a file names.

use std::fmt;
use std::io::{self, ErrorKind};
use std::sync::Arc;

type Read = dyn Fn(&str, u64) -> io::Result<Vec<u8>> + Send + Sync;
type List = dyn Fn(&str) -> io::Result<Vec<String>> + Send + Sync;

/// Reads the files that an imported file names, such as a Tiled map's tilesets, templates and images.
/// The default finds none.
#[derive(Clone, Default)]
pub struct Linked {
    read: Option<Arc<Read>>,
    list: Option<Arc<List>>,
}

impl Linked {
    /// `read(path, limit)` gives a file's bytes, and should fail rather than read more than `limit`.
    ///
    /// The path leads from the imported file's folder, with `/` between its parts. It is the file's
    /// author who chose it: it may begin with `..`, or be absolute.
    pub fn new(read: impl Fn(&str, u64) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { read: Some(Arc::new(read)), list: None }
    }

    /// `list(folder)` gives the names of the files in a folder, whose path is as for a file, and empty for the imported
    /// file's own. Without it a Tiled world's patterns match nothing, and no Tiled project is found.
    #[must_use]
    pub fn with_listing(
        self,
        list: impl Fn(&str) -> io::Result<Vec<String>> + Send + Sync + 'static,
    ) -> Self {
        Self { list: Some(Arc::new(list)), ..self }
    }

    /// Reads ordinary files of this computer, starting from the folder of `file`. Devices, pipes and
    /// network shares are refused.
    #[cfg(feature = "fs")]
    pub fn beside(file: impl AsRef<std::path::Path>) -> Self {
        let folder = file.as_ref().parent().map(ToOwned::to_owned).unwrap_or_default();
        let listed = std::path::Path::new(".").join(&folder);
        let list = move |path: &str| {
            let entries = std::fs::read_dir(listed.join(on_this_computer(path)?))?;
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        };
        Self::new(move |path, limit| {
            let path = folder.join(on_this_computer(path)?);
            // Opening a pipe would wait for ever, so look first.
            let metadata = std::fs::metadata(&path)?;
            if !metadata.is_file() {
                return Err(io::Error::other("it is not an ordinary file"));
            } else if metadata.len() > limit {
                return Err(ErrorKind::FileTooLarge.into());
            }
            let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            bytes.try_reserve_exact(metadata.len() as usize)?;
            io::Read::read_to_end(&mut io::Read::take(file, metadata.len()), &mut bytes)?;
            Ok(bytes)
        })
        .with_listing(list)
    }

    /// The bytes of the file at `path` from the imported file's folder.
    ///
    /// # Errors
    /// If it cannot be read, only stands for the file, or is longer than `limit`.
    pub fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = self.read.as_ref().ok_or(ErrorKind::NotFound)?(path, limit)?;
        tilecraft::codec::LfsPointer::refuse(&bytes).map_err(io::Error::other)?;
        if bytes.len() as u64 > limit { Err(ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }

    /// The names in the folder at `path` from the imported file's own, sorted.
    ///
    /// # Errors
    /// If it cannot be listed.
    pub fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names = self.list.as_ref().ok_or(ErrorKind::NotFound)?(path)?;
        names.sort_unstable();
        Ok(names)
    }
}

#[cfg(feature = "fs")]
fn on_this_computer(path: &str) -> io::Result<&str> {
    if path.starts_with("//") { Err(io::Error::other("it is on another computer")) } else { Ok(path) }
}

impl fmt::Debug for Linked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Linked").finish_non_exhaustive()
    }
}
