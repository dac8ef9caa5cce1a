//! Opaque bytes, in memory or fetched when first needed.

use bytes::Bytes;
use std::fmt;
use std::sync::{Arc, OnceLock};

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// The bytes of a deferred [`Buffer`] could not be fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BufferError {
    /// The source failed.
    #[error("cannot load a buffer: {0}")]
    Source(Cause),
    /// The source gave another number of bytes than it promised.
    #[error("a buffer of {expected} bytes loaded as {found}")]
    Length {
        /// The length given to [`Buffer::deferred`].
        expected: usize,
        /// The length fetched.
        found: usize,
    },
}

/// Opaque bytes that clones share.
///
/// Buffers compare by content. Comparing two of equal length that are not clones of each other
/// therefore loads them, and one that fails to load equals only its clones.
#[derive(Clone)]
pub struct Buffer(Arc<Contents>);

struct Contents {
    len: usize,
    bytes: OnceLock<Bytes>,
    fetch: Option<Box<dyn Fn() -> Result<Bytes, Cause> + Send + Sync>>,
}

impl Buffer {
    /// A buffer of `len` bytes that stay where they are until [`load`](Self::load) calls `fetch`.
    pub fn deferred<E: Into<Cause>>(
        len: usize,
        fetch: impl Fn() -> Result<Bytes, E> + Send + Sync + 'static,
    ) -> Self {
        let fetch = Box::new(move || fetch().map_err(Into::into));
        Self(Arc::new(Contents { len, bytes: OnceLock::new(), fetch: Some(fetch) }))
    }

    /// The number of bytes, loaded or not.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// The bytes, if they are in memory.
    pub fn loaded(&self) -> Option<&Bytes> {
        self.0.bytes.get()
    }

    /// The bytes. A deferred buffer blocks to fetch them once, and tries again after a failure.
    ///
    /// # Errors
    /// If fetching fails, or gives another number of bytes than was promised.
    pub fn load(&self) -> Result<&Bytes, BufferError> {
        let fetched = match (self.loaded(), &self.0.fetch) {
            (Some(bytes), _) => return Ok(bytes),
            (None, Some(fetch)) => fetch().map_err(BufferError::Source)?,
            (None, None) => unreachable!("a buffer has bytes or a source"),
        };
        if fetched.len() != self.len() {
            return Err(BufferError::Length { expected: self.len(), found: fetched.len() });
        }
        Ok(self.0.bytes.get_or_init(|| fetched))
    }

    /// Whether one is a clone of the other. Never loads.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Default for Buffer {
    fn default() -> Self {
        Bytes::new().into()
    }
}

impl From<Bytes> for Buffer {
    fn from(bytes: Bytes) -> Self {
        Self(Arc::new(Contents { len: bytes.len(), bytes: bytes.into(), fetch: None }))
    }
}

impl From<Vec<u8>> for Buffer {
    fn from(bytes: Vec<u8>) -> Self {
        Bytes::from(bytes).into()
    }
}

impl From<&[u8]> for Buffer {
    fn from(bytes: &[u8]) -> Self {
        Bytes::copy_from_slice(bytes).into()
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        self.ptr_eq(other)
            || self.len() == other.len() && matches!((self.load(), other.load()), (Ok(a), Ok(b)) if a == b)
    }
}

impl Eq for Buffer {}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} bytes)", self.len())
    }
}
