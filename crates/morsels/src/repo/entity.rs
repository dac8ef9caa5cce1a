//! Identity, and a value seen together with it.

use std::hash::{Hash, Hasher};
use std::{cmp::Ordering, fmt, marker::PhantomData, ops::Deref};

/// The id of a `T` in a [`Repo`](crate::Repo).
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The id with this number, as read from a save.
    pub const fn from_raw(number: u32) -> Self {
        Self(number, PhantomData)
    }

    /// The number.
    pub const fn to_raw(self) -> u32 {
        self.0
    }
}

// Deriving these would ask the same of `T`.
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Id({})", self.0)
    }
}

impl<T> fmt::Display for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A value in a repo that knows its identity: an [`Id`], or a reference to its key.
///
/// It dereferences to the value. Only a repo makes one, so the identity is always the true one.
#[derive(Debug, PartialEq, Eq)]
pub struct Entity<'a, I, T> {
    pub(super) id: I,
    pub(super) value: &'a T,
}

impl<'a, I: Copy, T> Entity<'a, I, T> {
    /// Its id or key.
    pub fn id(&self) -> I {
        self.id
    }

    /// The value, for as long as the repo is borrowed.
    pub fn value(&self) -> &'a T {
        self.value
    }
}

impl<I: Copy, T> Clone for Entity<'_, I, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: Copy, T> Copy for Entity<'_, I, T> {}

impl<I, T> Deref for Entity<'_, I, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
    }
}
