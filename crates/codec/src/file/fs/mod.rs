//! World files on the local file system.

mod draft;
mod new_file;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use new_file::NewFile;

use super::{FileError, FileErrorKind, Source, Storage};
use bytes::Bytes;
use draft::Draft;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// What creating a file does if there is one at its path already.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IfExists {
    /// Fail with [`FileErrorKind::Exists`].
    Refuse,
    /// Replace it in one step, unless a writer has it open.
    Replace,
}

/// A file opened for reading. It takes no lock.
#[derive(Debug)]
pub struct FileSource {
    file: File,
    name: PathBuf,
}

impl FileSource {
    /// Opens the file at `path`.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let file = File::open(path).or_else(|error| match error.kind() {
            ErrorKind::NotFound => {
                let aside = destination(path).ok().and_then(|path| draft::moved_aside(&path));
                // The writer may finish at any moment.
                aside.and_then(|aside| File::open(aside).ok()).map_or_else(|| File::open(path), Ok)
            }
            _ => Err(error),
        });
        let file = file.map_err(failed("open", path))?;
        Ok(Self { file, name: path.to_owned() })
    }
}

impl Source for FileSource {
    fn size(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let len = range.end.saturating_sub(range.start).try_into().map_err(io::Error::other)?;
        let mut bytes = vec![0; len];
        platform::read_exact_at(&self.file, &mut bytes, range.start)?;
        Ok(bytes.into())
    }

    fn name(&self) -> String {
        self.name.display().to_string()
    }

    fn is_near(&self) -> bool {
        true
    }
}

/// A file opened for writing, under a lock that the system drops when the process ends.
#[derive(Debug)]
pub struct FileStorage {
    file: Locked,
    source: Arc<FileSource>,
    /// Absolute and with links followed, so that compaction replaces the file and not a link to it.
    path: PathBuf,
    draft: Option<Draft>,
    /// False at first for an existing file too: its last writer may have died just after a rename.
    name_is_durable: bool,
}

#[derive(Debug)]
struct Locked(File);

impl Drop for Locked {
    fn drop(&mut self) {
        platform::unlock(&self.0);
    }
}

/// Locks the ordinary file at `path`.
fn lock(path: &Path) -> Result<Locked, FileError> {
    let open = FileError::io("open");
    if !path.metadata().map_err(&open)?.is_file() {
        return Err(open(io::Error::other("it is not an ordinary file")));
    }
    // A writer that compacts lets go of the old file, so a lock counts only if the path still
    // leads to the locked file.
    for _ in 0..8 {
        let Some(file) = platform::open_locked(path).map_err(&open)? else { break };
        let file = Locked(file);
        if is_at(&file.0, path).map_err(&open)? {
            return Ok(file);
        }
    }
    Err(FileErrorKind::Locked.into())
}

fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    platform::is_at(file, path)
        .or_else(|error| (error.kind() == ErrorKind::NotFound).then_some(false).ok_or(error))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Names the file in an error. Of a URL that was taken for a path, only the start is sure to be no secret.
fn named(path: &Path) -> impl Fn(FileError) -> FileError {
    move |error| {
        let name = path.to_string_lossy();
        let query = name.rfind('=').and_then(|at| name[..at].find('?')).filter(|_| !name.starts_with(r"\\?"));
        match name.find("://").into_iter().chain(query).min() {
            Some(end) if !path.exists() => {
                error.in_file(format_args!("{}… (a URL, and not a file's path)", &name[..end]))
            }
            _ => error.in_file(name),
        }
    }
}

fn failed(action: &'static str, path: &Path) -> impl Fn(io::Error) -> FileError {
    move |error| named(path)(FileError::io(action)(error))
}

/// The absolute path of the file that writing to `path` makes or replaces. Links are followed, even one that
/// leads to no file yet.
///
/// # Errors
/// If its folder is not there or is closed, or the links go round in a circle.
pub fn destination(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        // Asking the system first lets it refuse a link that it would not follow itself.
        match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            found => return found.and_then(|_| path.canonicalize()),
        }
        let name = path.file_name().ok_or(ErrorKind::NotFound)?;
        let folder = folder_of(&path).canonicalize()?;
        let Ok(target) = path.read_link() else { return Ok(folder.join(name)) };
        path = folder.join(target);
    }
    Err(io::Error::other("it leads through too many links"))
}

/// The [`destination`] of `name`. A file that a crash left aside is put back there.
fn settled_destination(name: &Path, action: &'static str) -> Result<PathBuf, FileError> {
    let path = destination(name).map_err(FileError::io(action))?;
    if !path.exists()
        && let Some(aside) = draft::moved_aside(&path)
    {
        let _held = lock(&aside)?;
        fs::rename(&aside, &path).map_err(FileError::io(action))?;
    }
    Ok(path)
}

impl FileStorage {
    /// Opens and locks the existing file at `path`.
    ///
    /// # Errors
    /// If it cannot be opened, or another writer has it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let name = path.as_ref();
        let open = || {
            let path = settled_destination(name, "open")?;
            let file = lock(&path)?;
            let reader = platform::reader_of(&file.0, &path).map_err(FileError::io("open"))?;
            Ok(Self::new((None, file, reader), path, name))
        };
        open().map_err(named(name))
    }

    /// Starts a hidden draft, which takes the name `path` when it is published. A link is written through.
    /// A file that is replaced keeps its permissions, and its owner as far as the system allows.
    ///
    /// # Errors
    /// If the folder cannot be written to, or there is a file that `if_exists`, its permissions or its lock
    /// protects.
    pub fn create(path: impl AsRef<Path>, if_exists: IfExists) -> Result<Self, FileError> {
        let name = path.as_ref();
        let create = || {
            let path = settled_destination(name, "create")?;
            let replaced = match (path.exists(), if_exists) {
                (true, IfExists::Refuse) => return Err(FileErrorKind::Exists.into()),
                (true, IfExists::Replace) => Some(lock(&path)?),
                (false, _) => None,
            };
            let (draft, file, reader) =
                Draft::start(&path, if_exists, replaced, None).map_err(FileError::io("create"))?;
            Ok(Self::new((Some(draft), file, reader), path, name))
        };
        create().map_err(named(name))
    }

    fn new((draft, file, reader): (Option<Draft>, Locked, File), path: PathBuf, name: &Path) -> Self {
        let source = Arc::new(FileSource { file: reader, name: name.into() });
        Self { file, source, path, draft, name_is_durable: false }
    }
}

impl Storage for FileStorage {
    fn source(&self) -> Arc<dyn Source> {
        self.source.clone()
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.0.seek(SeekFrom::Start(address))?;
        self.file.0.write_all(bytes)
    }

    fn truncate(&mut self, len: u64) -> io::Result<()> {
        self.file.0.set_len(len)
    }

    fn sync(&mut self) -> io::Result<()> {
        platform::sync(&self.file.0, File::sync_data)?;
        if self.draft.is_none() && !self.name_is_durable {
            platform::sync_folder(folder_of(&self.path))?;
            self.name_is_durable = true;
        }
        Ok(())
    }

    fn draft(&self) -> io::Result<Box<dyn Storage>> {
        let (draft, file, reader) = Draft::start(&self.path, IfExists::Replace, None, Some(&self.file.0))?;
        Ok(Box::new(Self::new((Some(draft), file, reader), self.path.clone(), &self.source.name)))
    }

    fn publish(&mut self) -> io::Result<()> {
        self.draft.take().map_or(Ok(()), |draft| draft.publish(&self.file.0, &self.path))
    }

    fn is_current(&self) -> io::Result<bool> {
        is_at(&self.file.0, &self.path)
    }
}
