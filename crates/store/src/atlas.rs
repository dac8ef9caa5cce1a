//! A map by place whose clones share their memory.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use tilecraft_grid::{ChunkKey, StackKey};

const PLACES: usize = 64;

/// A place by which an [`Atlas`] can keep values.
pub trait AtlasKey: Copy {
    /// The low corner of its region of 64 neighbouring places, and its number there.
    fn split(self) -> ([i32; 3], usize);

    /// Undoes [`split`](Self::split).
    fn join(corner: [i32; 3], place: usize) -> Self;
}

impl AtlasKey for ChunkKey {
    #[inline(always)]
    fn split(self) -> ([i32; 3], usize) {
        let Self { x, y, z } = self;
        ([x & !3, y & !3, z & !3], (x & 3 | (y & 3) << 2 | (z & 3) << 4) as usize)
    }

    fn join([x, y, z]: [i32; 3], place: usize) -> Self {
        let place = place as i32;
        Self::new(x | place & 3, y | place >> 2 & 3, z | place >> 4)
    }
}

impl AtlasKey for StackKey {
    #[inline(always)]
    fn split(self) -> ([i32; 3], usize) {
        ([self.x & !7, 0, self.z & !7], (self.x & 7 | (self.z & 7) << 3) as usize)
    }

    fn join([x, _, z]: [i32; 3], place: usize) -> Self {
        Self::new(x | place as i32 & 7, z | place as i32 >> 3)
    }
}

/// A value for some chunks or stacks. A clone costs nothing, and later changes to either do not reach the other.
///
/// Places are kept in regions of 64, so values should be about as small as a pointer. The first change after a clone
/// copies the table of regions, and the region of the change.
#[derive(Clone)]
pub struct Atlas<K, V> {
    /// An open hash table, at most a quarter full, whose length is 0 or a power of two. A region lies in the first free
    /// slot from its [`home`]. Every read of a cell comes through here, and this takes half the steps of a `HashMap`.
    slots: Arc<[Option<Region<V>>]>,
    regions: usize,
    len: usize,
    key: PhantomData<K>,
}

#[derive(Clone)]
struct Region<V> {
    corner: [i32; 3],
    /// How many of its places have a value.
    len: u32,
    places: Arc<[Option<V>; PLACES]>,
}

/// The factors are the powers of a root of `x⁴ = x + 1`, as fractions, which spread any block of regions evenly.
/// They are divided by 4, as corners are multiples of that.
#[inline(always)]
fn home([x, y, z]: [i32; 3], slots: usize) -> usize {
    let along = |part: i32, factor: u32| part.cast_unsigned().wrapping_mul(factor >> 2 | 1);
    let fraction =
        along(x, 0xD1B5_4A33).wrapping_add(along(z, 0xABC9_8389)).wrapping_add(along(y, 0x8CB9_2BA7));
    ((u64::from(fraction) * slots as u64) >> 32) as usize
}

/// The slot that has a region, or else the free one for it.
fn slot_of<V>(slots: &[Option<Region<V>>], corner: [i32; 3]) -> usize {
    let mut at = home(corner, slots.len());
    while slots[at].as_ref().is_some_and(|region| region.corner != corner) {
        at = (at + 1) & (slots.len() - 1);
    }
    at
}

impl<K: AtlasKey, V: Clone> Atlas<K, V> {
    /// How many places have a value.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether none has.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The value of a place.
    #[inline(always)]
    pub fn get(&self, key: K) -> Option<&V> {
        let ([x, y, z], place) = key.split();
        let mut at = home([x, y, z], self.slots.len());
        loop {
            let Region { corner, places, .. } = self.slots.get(at)?.as_ref()?;
            if corner[0] == x && corner[1] == y && corner[2] == z {
                return places[place].as_ref();
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// Every value, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.slots.iter().flatten().flat_map(|region| {
            let places = region.places.iter().enumerate();
            places.filter_map(|(place, value)| Some((K::join(region.corner, place), value.as_ref()?)))
        })
    }

    /// Lets `change` give a place a value, alter it or take it away.
    pub fn change<R>(&mut self, key: K, change: impl FnOnce(&mut Option<V>) -> R) -> R {
        let (corner, place) = key.split();
        let (at, region) = self.own_region(corner);
        let value = &mut Arc::make_mut(&mut region.places)[place];
        let (had, result) = (value.is_some(), change(value));
        let (has, others) = (value.is_some(), region.len - u32::from(had));
        region.len = others + u32::from(has);
        self.len = self.len - usize::from(had) + usize::from(has);
        if others == 0 && !has {
            self.remove_region(at);
        }
        result
    }

    /// Gives a place a value, or with `None` takes it away. Returns the one that it had.
    pub fn put(&mut self, key: K, value: Option<V>) -> Option<V> {
        if value.is_none() {
            self.get(key)?;
        }
        self.change(key, |own| std::mem::replace(own, value))
    }

    /// A region, which is added if need be, and its slot.
    fn own_region(&mut self, corner: [i32; 3]) -> (usize, &mut Region<V>) {
        if !(4 * self.regions + 4..=32 * self.regions + 32).contains(&self.slots.len()) {
            let mut slots = vec![None; (5 * self.regions + 8).next_power_of_two()];
            for region in self.slots.iter().flatten() {
                let free = slot_of(&slots, region.corner);
                slots[free] = Some(region.clone());
            }
            self.slots = slots.into();
        }
        let slots = Arc::make_mut(&mut self.slots);
        let at = slot_of(slots, corner);
        self.regions += usize::from(slots[at].is_none());
        (
            at,
            slots[at].get_or_insert_with(|| Region {
                corner,
                len: 0,
                places: Arc::new([const { None }; PLACES]),
            }),
        )
    }

    fn remove_region(&mut self, at: usize) {
        let slots = Arc::make_mut(&mut self.slots);
        (slots[at], self.regions) = (None, self.regions - 1);
        // Those that follow may have passed over it.
        let mut next = (at + 1) & (slots.len() - 1);
        while let Some(moved) = slots[next].take() {
            let free = slot_of(slots, moved.corner);
            (slots[free], next) = (Some(moved), (next + 1) & (slots.len() - 1));
        }
    }
}

impl<K, V> Default for Atlas<K, V> {
    fn default() -> Self {
        Self { slots: Arc::default(), regions: 0, len: 0, key: PhantomData }
    }
}

impl<K, V> fmt::Debug for Atlas<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Atlas").field("len", &self.len).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;
    use tilecraft_morsels::{IdSource, SeededIds};

    #[test]
    fn every_clone_stays_equal_to_a_plain_map() {
        let (mut random, mut clones) = (SeededIds::new(1), Vec::new());
        let (mut atlas, mut plain) = (Atlas::default(), BTreeMap::new());
        for step in 0..4000 {
            let [x, y, z, what, ..] = random.next_id().to_bits().to_le_bytes();
            let place = |byte: u8| [-5, -4, -1, 0, 1, 3, i32::MIN, i32::MAX][usize::from(byte % 8)];
            let key = ChunkKey::new(place(x), place(y), place(z));
            // It grows, and then shrinks.
            let old = if u32::from(what) < step / 14 { plain.remove(&key) } else { plain.insert(key, step) };
            assert_eq!(atlas.put(key, plain.get(&key).copied()), old);
            clones.extend((step % 100 == 0).then(|| (atlas.clone(), plain.clone())));
        }
        for (atlas, plain) in clones {
            assert_eq!(BTreeMap::from_iter(atlas.iter().map(|(key, value)| (key, *value))), plain);
            assert_eq!(atlas.len(), plain.len());
            assert!(plain.iter().all(|(key, value)| atlas.get(*key) == Some(value)));
        }
    }
}
