//! Where a world file's bytes live.

use bytes::Bytes;
use std::fmt::Debug;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

/// Bytes that can be read by range, from several threads at once: a file, memory, a web server.
pub trait Source: Debug + Send + Sync {
    /// The current length in bytes.
    ///
    /// # Errors
    /// If the source fails.
    fn size(&self) -> io::Result<u64>;

    /// Exactly the bytes in `range`.
    ///
    /// # Errors
    /// If the source fails, or the range goes past the end.
    fn read(&self, range: Range<u64>) -> io::Result<Bytes>;

    /// What error messages call this source, such as its path.
    fn name(&self) -> String;

    /// Ranges at most this many bytes apart are read as one. Raise it where each read is slow to start.
    fn join_gap(&self) -> u64 {
        1024
    }

    /// Whether reading bytes again costs so little that they are not worth keeping, as on a local disk.
    fn is_near(&self) -> bool {
        false
    }
}

/// A [`Source`] that one writer can change, and replace in one step.
///
/// Until [`sync`](Self::sync) succeeds, a crash may drop, tear or reorder writes. It must not harm
/// bytes that were not being written.
pub trait Storage: Debug + Send + Sync {
    /// Reads these bytes, and goes on reading them after a draft has taken their place.
    fn source(&self) -> Arc<dyn Source>;

    /// Writes all of `bytes` at `address`, which is at most the length.
    ///
    /// # Errors
    /// If the storage fails.
    fn write(&mut self, address: u64, bytes: &[u8]) -> io::Result<()>;

    /// Drops everything from `len` on.
    ///
    /// # Errors
    /// If the storage fails.
    fn truncate(&mut self, len: u64) -> io::Result<()>;

    /// Makes all earlier writes, and an earlier [`publish`](Self::publish), survive a crash.
    ///
    /// # Errors
    /// If the storage fails.
    fn sync(&mut self) -> io::Result<()>;

    /// A new, empty storage that nobody sees until it is published, and that vanishes otherwise.
    ///
    /// # Errors
    /// If the storage fails.
    fn draft(&self) -> io::Result<Box<dyn Storage>>;

    /// Puts this draft in its place, in one step.
    ///
    /// # Errors
    /// If the storage fails. Nothing has changed then.
    fn publish(&mut self) -> io::Result<()>;

    /// Whether this is still what others find under its name.
    ///
    /// # Errors
    /// If the storage fails.
    fn is_current(&self) -> io::Result<bool>;
}

fn within(range: Range<u64>, len: usize) -> io::Result<Range<usize>> {
    let fits = range.start <= range.end && range.end <= len as u64;
    fits.then_some(range.start as usize..range.end as usize).ok_or(io::ErrorKind::UnexpectedEof.into())
}

impl<S: Source + ?Sized> Source for Arc<S> {
    fn size(&self) -> io::Result<u64> {
        (**self).size()
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        (**self).read(range)
    }

    fn name(&self) -> String {
        (**self).name()
    }

    fn join_gap(&self) -> u64 {
        (**self).join_gap()
    }

    fn is_near(&self) -> bool {
        (**self).is_near()
    }
}

/// A whole file in memory, read without copying.
impl Source for Bytes {
    fn size(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        Ok(self.slice(within(range, self.len())?))
    }

    fn name(&self) -> String {
        "memory".into()
    }

    fn is_near(&self) -> bool {
        true
    }
}

/// A [`Storage`] in memory. Clones share it, so keep one to get at the bytes later.
#[derive(Clone, Debug)]
pub struct MemoryStorage {
    published: Arc<Mutex<Arc<Buffer>>>,
    own: Arc<Buffer>,
}

#[derive(Default)]
struct Buffer(RwLock<Vec<u8>>);

impl Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.with(<[u8]>::len))
    }
}

impl Buffer {
    fn with<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        read(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }
}

impl MemoryStorage {
    /// An empty storage.
    pub fn new() -> Self {
        Vec::new().into()
    }

    /// A copy of the file as it now stands, after any compactions.
    pub fn to_vec(&self) -> Vec<u8> {
        self.published().with(<[u8]>::to_vec)
    }

    fn published(&self) -> Arc<Buffer> {
        self.published.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Default for MemoryStorage {
    fn default() -> Self {
        Self::new()
    }
}

impl From<Vec<u8>> for MemoryStorage {
    fn from(bytes: Vec<u8>) -> Self {
        let own = Arc::new(Buffer(RwLock::new(bytes)));
        Self { published: Arc::new(Mutex::new(own.clone())), own }
    }
}

impl Source for Buffer {
    fn size(&self) -> io::Result<u64> {
        Ok(self.with(<[u8]>::len) as u64)
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        self.with(|bytes| Ok(Bytes::copy_from_slice(&bytes[within(range, bytes.len())?])))
    }

    fn name(&self) -> String {
        "memory".into()
    }

    fn is_near(&self) -> bool {
        true
    }
}

impl Storage for MemoryStorage {
    fn source(&self) -> Arc<dyn Source> {
        self.own.clone()
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let mut buffer = self.own.0.write().unwrap_or_else(PoisonError::into_inner);
        let start = within(address..address, buffer.len())?.start;
        let (over, beyond) = bytes.split_at(bytes.len().min(buffer.len() - start));
        buffer[start..start + over.len()].copy_from_slice(over);
        buffer.extend_from_slice(beyond);
        Ok(())
    }

    fn truncate(&mut self, len: u64) -> io::Result<()> {
        let len = len.try_into().unwrap_or(usize::MAX);
        self.own.0.write().unwrap_or_else(PoisonError::into_inner).truncate(len);
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn draft(&self) -> io::Result<Box<dyn Storage>> {
        Ok(Box::new(Self { published: self.published.clone(), own: Arc::default() }))
    }

    fn publish(&mut self) -> io::Result<()> {
        *self.published.lock().unwrap_or_else(PoisonError::into_inner) = self.own.clone();
        Ok(())
    }

    fn is_current(&self) -> io::Result<bool> {
        Ok(Arc::ptr_eq(&self.published(), &self.own))
    }
}
