//! A repo that counts its ids up.

use super::places::Places;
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

/// Entities under ids that count up from 0 and are never handed out twice. Lookup is O(1) with no
/// hashing, and the values lie in one slice.
///
/// Iteration is in order of insertion, except that the last entity takes the place of a deleted
/// one. Order does not count in comparisons.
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
    ids: Vec<u32>,
    values: Vec<T>,
    places: Places,
    next_id: u64,
}

impl<T> Repo<T> {
    /// An empty repo.
    pub const fn new() -> Self {
        Self::with_next_id(0)
    }

    /// An empty repo that hands out no id below `next_id`.
    pub const fn with_next_id(next_id: u64) -> Self {
        Self { ids: Vec::new(), values: Vec::new(), places: Places::new(), next_id }
    }

    /// The number that the next new entity gets; above `u32::MAX` once the ids have run out.
    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    /// Stores `value` under a new id.
    ///
    /// # Errors
    /// If the ids have run out.
    pub fn create(&mut self, value: T) -> Result<Id<T>, RepoError> {
        self.create_with(|_| value)
    }

    /// Stores a value that is told its new id.
    ///
    /// # Errors
    /// If the ids have run out.
    pub fn create_with(&mut self, make: impl FnOnce(Id<T>) -> T) -> Result<Id<T>, RepoError> {
        let id = Id::from_raw(u32::try_from(self.next_id).map_err(|_| RepoError::OutOfIds)?);
        self.set(id, make(id));
        Ok(id)
    }

    /// Stores `value` under an id that it already has, as from a save.
    ///
    /// # Errors
    /// If `id` is in use.
    pub fn add(&mut self, id: Id<T>, value: T) -> Result<(), RepoError> {
        if self.contains(id) {
            return Err(RepoError::Duplicate(id.to_raw()));
        }
        self.set(id, value);
        Ok(())
    }

    /// Adds all of `entities`, or none if an id is in use or comes twice.
    ///
    /// # Errors
    /// With the first such id.
    pub fn add_many(&mut self, entities: impl IntoIterator<Item = (Id<T>, T)>) -> Result<(), RepoError> {
        let (len, next_id) = (self.len(), self.next_id);
        entities.into_iter().try_for_each(|(id, value)| self.add(id, value)).inspect_err(|_| {
            while let Some(&last) = self.ids[len..].last() {
                self.delete(Id::from_raw(last));
            }
            self.next_id = next_id;
        })
    }

    /// Inserts or replaces, and returns the value replaced.
    pub fn set(&mut self, id: Id<T>, value: T) -> Option<T> {
        if let Some(old) = self.get_mut(id) {
            return Some(std::mem::replace(old, value));
        }
        self.next_id = self.next_id.max(u64::from(id.to_raw()) + 1);
        self.ids.push(id.to_raw());
        self.values.push(value);
        self.places.add_last(&self.ids);
        None
    }

    /// The value under `id`.
    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.place(id).map(|place| &self.values[place])
    }

    /// The value under `id`, to change.
    #[inline]
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.place(id).map(|place| &mut self.values[place])
    }

    #[inline]
    fn place(&self, id: Id<T>) -> Option<usize> {
        self.places.get(id.to_raw(), self.values.len())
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
        let place = self.place(id)?;
        self.places.swap_remove(self.ids.swap_remove(place), place, &self.ids);
        Some(self.values.swap_remove(place))
    }

    /// The number of entities.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entities.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entity<'_, Id<T>, T>> {
        self.ids.iter().zip(&self.values).map(|(id, value)| Entity { id: Id::from_raw(*id), value })
    }

    /// The ids and their values, to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (Id<T>, &mut T)> {
        self.ids.iter().zip(&mut self.values).map(|(id, value)| (Id::from_raw(*id), value))
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> {
        self.values.iter()
    }

    /// Gives the entities the ids from 0 up, in the order of their old ones, and counts on from there.
    /// Every id kept elsewhere, or inside a value, must be passed through the result.
    pub fn renumber(&mut self) -> Renumbering<T> {
        let Self { ids, values, .. } = std::mem::take(self);
        let mut entities: Vec<_> = ids.into_iter().map(Id::from_raw).zip(values).collect();
        entities.sort_unstable_by_key(|(id, _)| *id);
        let old = entities.into_iter().enumerate().map(|(new, (old, value))| {
            self.set(Id::from_raw(new as u32), value);
            old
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
        self.next_id == other.next_id
            && self.len() == other.len()
            && self.iter().all(|entity| other.get(entity.id()) == Some(entity.value()))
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
        f.debug_map().entries(self.ids.iter().zip(&self.values)).finish()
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
