//! A place for unsaved chunks that do not fit in memory.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::fmt;
use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{FileError, FileErrorKind};
use tilecraft_grid::KindId;

trait Store: Read + Write + Seek + Send {}

impl<T: Read + Write + Seek + Send> Store for T {}

/// Where a world keeps unsaved chunks that are over its [memory cap](crate::Store::set_memory_cap).
///
/// It is not a save. What it holds stays unsaved, and is gone when the world is.
#[derive(Clone)]
pub struct Scratch(Arc<Shared>);

struct Shared {
    store: Mutex<Box<dyn Store>>,
    /// Locked apart from `store`, so that giving space back never waits for I/O.
    space: Mutex<Space>,
}

#[derive(Default)]
struct Space {
    end: u64,
    /// The addresses of the free places of each size.
    free: FxHashMap<u64, Vec<u64>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Places come in few sizes, at most a quarter too large, so that freed ones are used again.
fn place_for(len: usize) -> u64 {
    let len = (len as u64).max(64);
    len.next_multiple_of(1 << (len.ilog2() - 2))
}

fn failure(action: &'static str) -> impl Fn(io::Error) -> FileError {
    move |error| FileError::from(FileErrorKind::Io { action, error }).in_file("the scratch store")
}

impl Scratch {
    /// In any store, which it overwrites from the start.
    pub fn new(store: impl Read + Write + Seek + Send + 'static) -> Self {
        Self(Arc::new(Shared { store: Mutex::new(Box::new(store)), space: Mutex::default() }))
    }

    /// In a file in `folder` that has no name, and goes even if the program crashes. Choose a folder on a
    /// disk: the system's temporary one may itself be memory.
    ///
    /// # Errors
    /// If no file can be made there.
    #[cfg(feature = "fs")]
    pub fn in_folder(folder: impl AsRef<std::path::Path>) -> io::Result<Self> {
        tempfile::tempfile_in(folder).map(Self::new)
    }

    /// Writes a chunk to a place that nothing else is using.
    pub(crate) fn put(&self, bytes: &[u8], kinds: Vec<KindId>) -> Result<Spilled, FileError> {
        let (mut space, size) = (lock(&self.0.space), place_for(bytes.len()));
        let address = space.free.get_mut(&size).and_then(Vec::pop).unwrap_or_else(|| {
            space.end += size;
            space.end - size
        });
        drop(space);
        let checksum = FxBuildHasher.hash_one(bytes);
        let place =
            Place { scratch: self.clone(), address, len: bytes.len(), checksum, kinds: kinds[..].into() };
        let mut store = lock(&self.0.store);
        let written = store.seek(SeekFrom::Start(address)).and_then(|_| store.write_all(bytes));
        written.and_then(|()| store.flush()).map_err(failure("write"))?;
        Ok(Spilled(Arc::new(place)))
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("bytes", &lock(&self.0.space).end).finish()
    }
}

/// One version of one chunk in a scratch store. Its place is not written again while a clone of this
/// lives, so a load or a save that holds one always reads what was put.
#[derive(Clone, Debug)]
pub(crate) struct Spilled(Arc<Place>);

#[derive(Debug)]
struct Place {
    scratch: Scratch,
    address: u64,
    len: usize,
    checksum: u64,
    kinds: SmallVec<[KindId; 4]>,
}

impl Spilled {
    /// The encoded chunk, whose kinds have the world's own ids.
    pub(crate) fn read(&self) -> Result<Bytes, FileError> {
        let (place, mut bytes) = (&*self.0, vec![0; self.0.len]);
        let mut store = lock(&place.scratch.0.store);
        let read = store.seek(SeekFrom::Start(place.address)).and_then(|_| store.read_exact(&mut bytes));
        read.map_err(failure("read"))?;
        if FxBuildHasher.hash_one(&bytes[..]) != place.checksum {
            return Err(failure("read")(io::Error::other("a chunk is not as it was written")));
        }
        Ok(bytes.into())
    }

    /// Whether the chunk had no cells, and so has no bytes.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    pub(crate) fn kinds(&self) -> &[KindId] {
        &self.0.kinds
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.scratch.0.space).free.entry(place_for(self.len)).or_default().push(self.address);
    }
}
