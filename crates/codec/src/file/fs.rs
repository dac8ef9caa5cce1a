//! World files on the local file system.

use super::{FileError, FileErrorKind, Source, Storage};
use bytes::Bytes;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempPath;

const DRAFT_SUFFIX: &str = ".draft";
const DRAFT_RANDOM_LEN: usize = 8;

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
        let file = File::open(path).map_err(|error| FileError::io("open")(error).in_file(path.display()))?;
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
}

/// A file opened for writing, under a lock that the system drops when the process ends.
#[derive(Debug)]
pub struct FileStorage {
    file: Locked,
    /// A second handle, so that readers do not keep the lock alive.
    source: Arc<FileSource>,
    /// Absolute and with links followed, so that compaction replaces the file and not a link to it.
    path: PathBuf,
    draft: Option<Draft>,
    /// False at first for an existing file too: its last writer may have died just after a rename.
    name_is_durable: bool,
}

#[derive(Debug)]
struct Draft {
    path: TempPath,
    if_exists: IfExists,
    /// Keeps writers off the file that is about to be replaced.
    _replaced: Option<Locked>,
}

#[derive(Debug)]
struct Locked(File);

impl Drop for Locked {
    fn drop(&mut self) {
        // A child process between fork and exec shares the handle, so closing is not enough.
        let _ = self.0.unlock();
    }
}

fn lock(path: &Path) -> Result<Locked, FileError> {
    // A writer that compacts lets go of the old file, so a lock counts only if the path still
    // leads to the locked file.
    for _ in 0..8 {
        let Some(file) = platform::open_locked(path, false).map_err(FileError::io("open"))? else { break };
        let file = Locked(file);
        if platform::is_at(&file.0, path).map_err(FileError::io("open"))? {
            return Ok(file);
        }
    }
    Err(FileErrorKind::Locked.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl FileStorage {
    /// Opens and locks the existing file at `path`.
    ///
    /// # Errors
    /// If it cannot be opened, or another writer has it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let name = path.as_ref();
        let open = || {
            let path = name.canonicalize().map_err(FileError::io("open"))?;
            let file = lock(&path)?;
            let source =
                FileSource { file: File::open(&path).map_err(FileError::io("open"))?, name: name.into() };
            Ok(Self { file, source: Arc::new(source), path, draft: None, name_is_durable: false })
        };
        open().map_err(|error: FileError| error.in_file(name.display()))
    }

    /// Starts a hidden draft beside `path`, which takes that name when it is published.
    ///
    /// # Errors
    /// If the folder cannot be written to, or there is a file that `if_exists` or its lock protects.
    pub fn create(path: impl AsRef<Path>, if_exists: IfExists) -> Result<Self, FileError> {
        let name = path.as_ref();
        let create = || {
            if if_exists == IfExists::Refuse && name.symlink_metadata().is_ok() {
                return Err(FileErrorKind::Exists.into());
            }
            let (path, replaced) = match name.canonicalize() {
                Ok(path) => (path.clone(), Some(lock(&path)?)),
                Err(_) => (std::path::absolute(name).map_err(FileError::io("create"))?, None),
            };
            Self::new_draft(path, name, if_exists, replaced).map_err(FileError::io("create"))
        };
        create().map_err(|error: FileError| error.in_file(name.display()))
    }

    fn new_draft(
        path: PathBuf,
        name: &Path,
        if_exists: IfExists,
        replaced: Option<Locked>,
    ) -> io::Result<Self> {
        let stem: String = path.file_name().unwrap_or_default().to_string_lossy().chars().take(48).collect();
        let prefix = format!(".{stem}.");
        remove_abandoned_drafts(folder_of(&path), &prefix);
        let (file, draft) = tempfile::Builder::new()
            .prefix(&prefix)
            .rand_bytes(DRAFT_RANDOM_LEN)
            .suffix(DRAFT_SUFFIX)
            .make_in(folder_of(&path), |path| {
                platform::open_locked(path, true)?.ok_or(io::ErrorKind::AlreadyExists.into())
            })?
            .into_parts();
        if let Ok(old) = path.metadata() {
            // Some file systems have no permissions, which is no reason not to save.
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Self {
            file: Locked(file),
            source: Arc::new(FileSource { file: File::open(&draft)?, name: name.into() }),
            path,
            draft: Some(Draft { path: draft, if_exists, _replaced: replaced }),
            name_is_durable: false,
        })
    }
}

/// Removes the drafts of writers that were killed. A draft in use is locked, and stays.
fn remove_abandoned_drafts(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(prefix)?.strip_suffix(DRAFT_SUFFIX));
        if random.is_some_and(|r| r.len() == DRAFT_RANDOM_LEN && r.bytes().all(|b| b.is_ascii_alphanumeric()))
            && let Ok(_held) = lock(&entry.path())
        {
            let _ = fs::remove_file(entry.path());
        }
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
        self.file.0.sync_data()?;
        if self.draft.is_none() && !self.name_is_durable {
            platform::sync_folder(folder_of(&self.path))?;
            self.name_is_durable = true;
        }
        Ok(())
    }

    fn draft(&self) -> io::Result<Box<dyn Storage>> {
        Ok(Box::new(Self::new_draft(self.path.clone(), &self.source.name, IfExists::Replace, None)?))
    }

    fn publish(&mut self) -> io::Result<()> {
        let Some(mut draft) = self.draft.take() else { return Ok(()) };
        match draft.if_exists {
            IfExists::Refuse => Ok(draft.path.persist_noclobber(&self.path)?),
            IfExists::Replace => {
                fs::rename(&draft.path, &self.path).map(|()| draft.path.disable_cleanup(true))
            }
        }
    }

    fn is_current(&self) -> io::Result<bool> {
        platform::is_at(&self.file.0, &self.path)
    }
}

#[cfg(unix)]
mod platform {
    use std::fs::{File, TryLockError};
    use std::io::{self, ErrorKind};
    use std::os::unix::fs::{FileExt, MetadataExt};
    use std::path::Path;

    pub(super) fn read_exact_at(file: &File, bytes: &mut [u8], address: u64) -> io::Result<()> {
        file.read_exact_at(bytes, address)
    }

    /// `None` if another writer has the file.
    pub(super) fn open_locked(path: &Path, create: bool) -> io::Result<Option<File>> {
        let file = File::options().read(true).write(true).create_new(create).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(super) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
        let ours = file.metadata()?;
        match path.metadata() {
            Ok(theirs) => Ok((ours.dev(), ours.ino()) == (theirs.dev(), theirs.ino())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
        match File::open(folder)?.sync_all() {
            // Some network and virtual file systems have no such operation.
            Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
            result => result,
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::os::windows::fs::{FileExt, OpenOptionsExt};
    use std::path::Path;

    const FILE_SHARE_READ_AND_DELETE: u32 = 0x1 | 0x4;
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    pub(super) fn read_exact_at(file: &File, bytes: &mut [u8], address: u64) -> io::Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            match file.seek_read(&mut bytes[done..], address + done as u64)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                read => done += read,
            }
        }
        Ok(())
    }

    /// `None` if another writer has the file. A file lock here would shut readers out as well, so
    /// the sharing mode stands in for it.
    pub(super) fn open_locked(path: &Path, create: bool) -> io::Result<Option<File>> {
        let mut options = File::options();
        options.read(true).write(true).create_new(create).share_mode(FILE_SHARE_READ_AND_DELETE);
        match options.open(path) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
            result => result.map(Some),
        }
    }

    /// `file` shuts other writers out, so a path that can be opened for writing leads elsewhere.
    pub(super) fn is_at(_file: &File, path: &Path) -> io::Result<bool> {
        match open_locked(path, false) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            result => result.map(|other| other.is_none()),
        }
    }

    pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
        // Not every file system lets a folder be flushed; NTFS logs the rename in any case.
        let folder = File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder);
        let _ = folder.and_then(|folder| folder.sync_all());
        Ok(())
    }
}
