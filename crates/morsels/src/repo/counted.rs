//! A repo that counts its ids up.

use super::pages::Pages;
use super::{Entity, Id};
use std::fmt;
use std::ops::{Index, IndexMut};

/// Why a [`Repo`] refused a value. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RepoError {
    /// The id is in use.
    #[error("id {0} is in use")]
    Duplicate(u32),
    /// Every id has been handed out. [`Repo::renumber`] frees those of deleted entities.
    #[error("the repo has run out of ids")]
    OutOfIds,
}

/// Entities under ids that count up from 0 and are never handed out twice. Iteration is in order of
/// id, and lookup is O(1) with no hashing.
///
/// To save one, write [`next_id`](Self::next_id) with the entities. To load it, start from
/// [`with_next_id`](Self::with_next_id) and [`add`](Self::add) them.
///
/// ```
/// let mut monsters = tilecraft_morsels::Repo::new();
/// let rat = monsters.create("rat")?;
/// assert!(monsters.delete(rat));
/// assert_ne!(monsters.create("bat")?, rat);
/// assert_eq!(monsters.get(rat), None);
/// # Ok::<(), tilecraft_morsels::RepoError>(())
/// ```
#[derive(Clone)]
pub struct Repo<T> {
    pages: Pages<T>,
    next_id: u64,
}

impl<T> Repo<T> {
    /// An empty repo.
    pub const fn new() -> Self {
        Self::with_next_id(0)
    }

    /// An empty repo that hands out no id below `next_id`.
    pub const fn with_next_id(next_id: u64) -> Self {
        Self { pages: Pages::new(), next_id }
    }

    /// The number that the next new entity gets; above `u32::MAX` once the ids have run out.
    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    /// Stores `value` under a new id.
    pub fn create(&mut self, value: T) -> Result<Id<T>, RepoError> {
        self.create_with(|_| value)
    }

    /// Stores a value that is told its new id.
    pub fn create_with(&mut self, make: impl FnOnce(Id<T>) -> T) -> Result<Id<T>, RepoError> {
        let id = Id::from_raw(u32::try_from(self.next_id).map_err(|_| RepoError::OutOfIds)?);
        self.set(id, make(id));
        Ok(id)
    }

    /// Stores `value` under an id that it already has, as from a save.
    pub fn add(&mut self, id: Id<T>, value: T) -> Result<(), RepoError> {
        if self.contains(id) {
            return Err(RepoError::Duplicate(id.to_raw()));
        }
        self.set(id, value);
        Ok(())
    }

    /// Adds all of `entities`, or none if an id is in use or comes twice.
    pub fn add_many(&mut self, entities: impl IntoIterator<Item = (Id<T>, T)>) -> Result<(), RepoError> {
        let mut entities: Vec<_> = entities.into_iter().collect();
        entities.sort_by_key(|(id, _)| *id);
        let ids = || entities.iter().map(|(id, _)| *id);
        let twice = ids().zip(ids().skip(1)).find(|(a, b)| a == b).map(|(id, _)| id);
        if let Some(id) = twice.or_else(|| ids().find(|id| self.contains(*id))) {
            return Err(RepoError::Duplicate(id.to_raw()));
        }
        entities.into_iter().for_each(|(id, value)| drop(self.set(id, value)));
        Ok(())
    }

    /// Inserts or replaces, and returns the value replaced.
    pub fn set(&mut self, id: Id<T>, value: T) -> Option<T> {
        self.next_id = self.next_id.max(u64::from(id.to_raw()) + 1);
        self.pages.insert(id.to_raw(), value)
    }

    /// The value under `id`.
    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.pages.get(id.to_raw())
    }

    /// The value under `id`, to change.
    #[inline]
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.pages.get_mut(id.to_raw())
    }

    /// The value under `id`, together with that id.
    pub fn entity(&self, id: Id<T>) -> Option<Entity<'_, Id<T>, T>> {
        self.get(id).map(|value| Entity { id, value })
    }

    /// Whether `id` is in use.
    pub fn contains(&self, id: Id<T>) -> bool {
        self.get(id).is_some()
    }

    /// Drops the value under `id`, and says whether there was one.
    pub fn delete(&mut self, id: Id<T>) -> bool {
        self.take(id).is_some()
    }

    /// Removes the value under `id` and returns it.
    pub fn take(&mut self, id: Id<T>) -> Option<T> {
        self.pages.remove(id.to_raw())
    }

    /// The number of entities.
    pub fn len(&self) -> usize {
        self.pages.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entities in order of id.
    pub fn iter(&self) -> impl Iterator<Item = Entity<'_, Id<T>, T>> {
        self.pages.iter().map(|(id, value)| Entity { id: Id::from_raw(id), value })
    }

    /// The ids and their values, to change, in order of id.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        self.pages.iter_mut().map(|(id, value)| (Id::from_raw(id), value))
    }

    /// The values in order of id.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.pages.values()
    }

    /// Gives the entities the ids from 0 up, in their present order, and counts on from there.
    /// Every id kept elsewhere, or inside a value, must be passed through the result.
    pub fn renumber(&mut self) -> Renumbering<T> {
        let entries = std::mem::take(self).pages.into_entries();
        let old = entries.enumerate().map(|(new, (old, value))| {
            self.set(Id::from_raw(new as u32), value);
            Id::from_raw(old)
        });
        Renumbering { old: old.collect() }
    }
}

impl<T> Default for Repo<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: PartialEq> PartialEq for Repo<T> {
    fn eq(&self, other: &Self) -> bool {
        self.next_id == other.next_id && self.iter().eq(other.iter())
    }
}

impl<T: Eq> Eq for Repo<T> {}

impl<T> Index<Id<T>> for Repo<T> {
    type Output = T;

    /// Panics if `id` is not in use.
    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        self.get(id).unwrap_or_else(|| panic!("no entity has id {id}"))
    }
}

impl<T> IndexMut<Id<T>> for Repo<T> {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.get_mut(id).unwrap_or_else(|| panic!("no entity has id {id}"))
    }
}

impl<T: fmt::Debug> fmt::Debug for Repo<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.pages.iter()).finish()
    }
}

/// The ids before and after [`Repo::renumber`].
pub struct Renumbering<T> {
    /// Ascending; the position is the new id.
    old: Vec<Id<T>>,
}

impl<T> Renumbering<T> {
    /// The new id of the entity that had `old`.
    pub fn get(&self, old: Id<T>) -> Option<Id<T>> {
        self.old.binary_search(&old).ok().map(|new| Id::from_raw(new as u32))
    }

    /// Every `(old, new)` pair, in ascending order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id<T>, Id<T>)> {
        self.old.iter().enumerate().map(|(new, old)| (*old, Id::from_raw(new as u32)))
    }
}

impl<T> fmt::Debug for Renumbering<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
