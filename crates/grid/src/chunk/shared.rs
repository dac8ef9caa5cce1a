//! A chunk that maps, snapshots and other threads can hold at once.

use std::ops::Deref;
use triomphe::Arc;

/// A reference-counted chunk. Cloning it is cheap, and writing to it copies it first if anyone else
/// still holds it.
#[derive(Debug, PartialEq)]
pub struct SharedChunk<C>(Arc<C>);

impl<C> SharedChunk<C> {
    /// Takes a chunk.
    pub fn new(chunk: C) -> Self {
        Self(Arc::new(chunk))
    }

    /// Whether both are the very same chunk, which proves that their cells are equal.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The chunk, if nobody else holds it.
    #[inline]
    pub(crate) fn get_mut(&mut self) -> Option<&mut C> {
        Arc::get_mut(&mut self.0)
    }
}

impl<C: Clone> SharedChunk<C> {
    /// The chunk, for writing; it is copied first if anyone else holds it.
    #[inline]
    pub fn make_mut(&mut self) -> &mut C {
        Arc::make_mut(&mut self.0)
    }

    /// The chunk itself, or a copy if anyone else holds it.
    pub fn into_owned(self) -> C {
        Arc::unwrap_or_clone(self.0)
    }
}

impl<C> Clone for SharedChunk<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C> Deref for SharedChunk<C> {
    type Target = C;

    #[inline]
    fn deref(&self) -> &C {
        &self.0
    }
}

impl<C> From<C> for SharedChunk<C> {
    fn from(chunk: C) -> Self {
        Self::new(chunk)
    }
}
