//! A hash table of cells, by their indices.

use std::num::{NonZeroU16, NonZeroU32};

/// A cell's index plus one, which leaves zero to mark a vacant slot at no cost.
pub(super) trait Key: Copy + Eq {
    fn from_index(index: usize) -> Self;
    fn number(self) -> u32;

    fn index(self) -> usize {
        self.number() as usize - 1
    }
}

macro_rules! key {
    ($key:ty, $int:ty) => {
        impl Key for $key {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::MIN.saturating_add(index as $int)
            }

            #[inline]
            fn number(self) -> u32 {
                self.get().into()
            }
        }
    };
}
key!(NonZeroU16, u16);
key!(NonZeroU32, u32);

/// How many slots a lookup compares before its first branch. Nearly every key lies this close to its
/// home, so the branch is predictable and the processor overlaps the cache misses of several lookups.
const WINDOW: usize = 4;

/// Linear probing with entries kept in order of their home slots. Nothing wraps round: a run that
/// reaches the end lengthens the slice.
#[derive(Clone, Debug)]
pub(super) struct Table<K, T> {
    slots: Box<[Option<(K, T)>]>,
    homes: u32,
    len: u32,
}

impl<K: Key, T> Table<K, T> {
    pub(super) fn with_homes(homes: u32) -> Self {
        let slots = if homes == 0 { 0 } else { homes as usize + WINDOW - 1 };
        Self { slots: std::iter::repeat_with(|| None).take(slots).collect(), homes, len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    fn home(&self, key: K) -> usize {
        let hash = key.number().wrapping_mul(0x9E37_79B1);
        ((u64::from(hash) * u64::from(self.homes)) >> 32) as usize
    }

    #[inline]
    fn find(&self, key: K) -> Option<usize> {
        let home = self.home(key);
        let mut run = self.slots.get(home..)?.iter().map_while(Option::as_ref);
        run.position(|entry| entry.0 == key).map(|i| home + i)
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<&T> {
        let key = K::from_index(index);
        let window = self.slots.get(self.home(key)..)?.first_chunk::<WINDOW>()?;
        let is_at =
            |i: usize| usize::from(window[i].as_ref().map_or(0, |entry| entry.0.number()) == key.number());
        match &window[(1..WINDOW).map(|i| i * is_at(i)).sum::<usize>() % WINDOW] {
            Some((found, value)) if *found == key => Some(value),
            _ => self.get_beyond_window(key),
        }
    }

    #[inline(never)]
    fn get_beyond_window(&self, key: K) -> Option<&T> {
        self.slots[self.find(key)?].as_ref().map(|entry| &entry.1)
    }

    pub(super) fn set(&mut self, index: usize, value: Option<T>) -> Option<T> {
        let key = K::from_index(index);
        match (self.find(key), value) {
            (Some(at), Some(value)) => self.slots[at].replace((key, value)).map(|entry| entry.1),
            (Some(at), None) => self.remove(at),
            (None, Some(value)) => {
                if u64::from(self.len) * 5 >= u64::from(self.homes) * 4 {
                    self.resize();
                }
                self.insert(key, value);
                None
            }
            (None, None) => None,
        }
    }

    fn insert(&mut self, key: K, value: T) {
        let home = self.home(key);
        let before = |slot: &&Option<(K, T)>| slot.as_ref().is_some_and(|entry| self.home(entry.0) <= home);
        let at = home + self.slots[home..].iter().take_while(before).count();
        let vacant = at + self.slots[at..].iter().take_while(|slot| slot.is_some()).count();
        if vacant == self.slots.len() {
            self.slots = std::mem::take(&mut self.slots).into_iter().chain([None]).collect();
        }
        self.slots[at..=vacant].rotate_right(1);
        self.slots[at] = Some((key, value));
        self.len += 1;
    }

    fn remove(&mut self, mut at: usize) -> Option<T> {
        let (_, value) = self.slots[at].take()?;
        while self.slots.get(at + 1).and_then(Option::as_ref).is_some_and(|entry| self.home(entry.0) <= at) {
            self.slots.swap(at, at + 1);
            at += 1;
        }
        self.len -= 1;
        if self.len < self.homes / 4 {
            self.resize();
        }
        Some(value)
    }

    /// Makes the table about five eighths full.
    fn resize(&mut self) {
        let old = std::mem::replace(self, Self::with_homes(self.len / 5 * 8 + 8));
        for (key, value) in old.slots.into_iter().flatten() {
            self.insert(key, value);
        }
    }

    pub(super) fn for_each<'a>(&'a self, mut visit: impl FnMut(usize, &'a T)) {
        self.slots.iter().flatten().for_each(|(key, value)| visit(key.index(), value));
    }
}
