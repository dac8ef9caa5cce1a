//! A repo whose keys the caller gives.

use super::Entity;
use indexmap::IndexMap;
use std::ops::{Index, IndexMut};
use std::{borrow::Borrow, hash::Hash};

/// A [`KeyedRepo`] already has this key. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("key {0:?} is in use")]
pub struct DuplicateKey<K>(pub K);

/// Entities under keys of any hashable type.
///
/// Iteration is in order of insertion, except that the last entity takes the place of a deleted
/// one. It never depends on hashes, so it is the same on every run.
///
/// ```
/// let mut prices = tilecraft_morsels::KeyedRepo::new();
/// prices.add("sword", 30)?;
/// assert!(prices.add("sword", 45).is_err());
/// assert_eq!(prices.set("sword", 45), Some(30));
/// # Ok::<(), tilecraft_morsels::DuplicateKey<&str>>(())
/// ```
#[derive(Clone, Debug)]
pub struct KeyedRepo<K, T>(IndexMap<K, T>);

impl<K, T> KeyedRepo<K, T> {
    /// An empty repo.
    pub fn new() -> Self {
        Self(IndexMap::new())
    }

    /// The number of entities.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The entities.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entity<'_, &K, T>> {
        self.0.iter().map(|(id, value)| Entity { id, value })
    }

    /// The keys and their values, to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&K, &mut T)> {
        self.0.iter_mut()
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.values()
    }
}

impl<K: Hash + Eq, T> KeyedRepo<K, T> {
    /// Stores a new entity.
    ///
    /// # Errors
    /// If `key` is in use.
    pub fn add(&mut self, key: K, value: T) -> Result<(), DuplicateKey<K>> {
        if self.0.contains_key(&key) {
            return Err(DuplicateKey(key));
        }
        self.0.insert(key, value);
        Ok(())
    }

    /// Stores a new entity whose value is made from its key.
    ///
    /// # Errors
    /// If `key` is in use.
    pub fn create(&mut self, key: K, make: impl FnOnce(&K) -> T) -> Result<&mut T, DuplicateKey<K>> {
        if self.0.contains_key(&key) {
            return Err(DuplicateKey(key));
        }
        Ok(self.0.entry(key).or_insert_with_key(make))
    }

    /// Adds all of `entities`, or none if a key is in use or comes twice.
    ///
    /// # Errors
    /// With the first such key.
    pub fn add_many(&mut self, entities: impl IntoIterator<Item = (K, T)>) -> Result<(), DuplicateKey<K>> {
        let before = self.len();
        let added = entities.into_iter().try_for_each(|(key, value)| self.add(key, value));
        added.inspect_err(|_| self.0.truncate(before))
    }

    /// Inserts or replaces, and returns the value replaced.
    pub fn set(&mut self, key: K, value: T) -> Option<T> {
        self.0.insert(key, value)
    }

    /// The value under `key`.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&T>
    where
        K: Borrow<Q>,
    {
        self.0.get(key)
    }

    /// The value under `key`, to change.
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut T>
    where
        K: Borrow<Q>,
    {
        self.0.get_mut(key)
    }

    /// The value under `key`, together with that key.
    pub fn entity<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Entity<'_, &K, T>>
    where
        K: Borrow<Q>,
    {
        self.0.get_key_value(key).map(|(id, value)| Entity { id, value })
    }

    /// Whether `key` is in use.
    pub fn contains<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.0.contains_key(key)
    }

    /// Drops the value under `key`, and says whether there was one.
    pub fn delete<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.take(key).is_some()
    }

    /// Removes the value under `key` and returns it.
    pub fn take<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<T>
    where
        K: Borrow<Q>,
    {
        self.0.swap_remove(key)
    }
}

impl<K, T> Default for KeyedRepo<K, T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Order does not count.
impl<K: Hash + Eq, T: PartialEq> PartialEq for KeyedRepo<K, T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K: Hash + Eq, T: Eq> Eq for KeyedRepo<K, T> {}

impl<K: Hash + Eq + Borrow<Q>, Q: Hash + Eq + ?Sized, T> Index<&Q> for KeyedRepo<K, T> {
    type Output = T;

    /// Panics if `key` is not in use.
    fn index(&self, key: &Q) -> &T {
        self.get(key).expect("no entity has this key")
    }
}

impl<K: Hash + Eq + Borrow<Q>, Q: Hash + Eq + ?Sized, T> IndexMut<&Q> for KeyedRepo<K, T> {
    fn index_mut(&mut self, key: &Q) -> &mut T {
        self.get_mut(key).expect("no entity has this key")
    }
}
