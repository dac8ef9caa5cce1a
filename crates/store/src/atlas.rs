//! A map by place whose clones share their memory.

use std::fmt;
use std::sync::Arc;
use tilecraft_grid::{ChunkKey, StackKey};

const PLACES: usize = 64;
const NOWHERE: u8 = u8::MAX;

/// A place by which an [`Atlas`] can keep values.
pub trait AtlasKey: Copy {
    /// Its region of 64 neighbouring places, and its number there.
    fn split(self) -> ([i32; 3], usize);
}

impl AtlasKey for ChunkKey {
    #[inline(always)]
    fn split(self) -> ([i32; 3], usize) {
        let Self { x, y, z } = self;
        ([x >> 2, y >> 2, z >> 2], (x & 3 | (y & 3) << 2 | (z & 3) << 4) as usize)
    }
}

impl AtlasKey for StackKey {
    #[inline(always)]
    fn split(self) -> ([i32; 3], usize) {
        ([self.x >> 3, 0, self.z >> 3], (self.x & 7 | (self.z & 7) << 3) as usize)
    }
}

/// A value for some chunks or stacks. A clone costs nothing, and later changes to either do not reach the other.
/// The first change after a clone copies a table of its regions, of 64 places each, and the values near the change.
#[derive(Clone)]
pub struct Atlas<K, V> {
    /// An open hash table, at most a quarter full, whose length is 0 or a power of two. A region lies in the first free
    /// slot from its [`home`]. Every read of a cell comes through here, and this takes half the steps of a
    /// `HashMap`.
    slots: Arc<[Slot<K, V>]>,
    regions: usize,
    len: usize,
}

type Slot<K, V> = Option<([i32; 3], Arc<Region<K, V>>)>;

/// The factors are the powers of a root of `x⁴ = x + 1`, as fractions, which spread any block of regions evenly.
#[inline(always)]
fn home([x, y, z]: [i32; 3], slots: usize) -> usize {
    let along = |part: i32, factor: u32| part.cast_unsigned().wrapping_mul(factor);
    let fraction =
        along(x, 0xD1B5_4A33).wrapping_add(along(z, 0xABC9_8389)).wrapping_add(along(y, 0x8CB9_2BA7));
    ((u64::from(fraction) * slots as u64) >> 32) as usize
}

/// The slot that has a region, or else the free one for it.
fn slot_of<K, V>(slots: &[Slot<K, V>], region: [i32; 3]) -> usize {
    let mut at = home(region, slots.len());
    while slots[at].as_ref().is_some_and(|(own, _)| *own != region) {
        at = (at + 1) & (slots.len() - 1);
    }
    at
}

#[derive(Clone)]
struct Region<K, V> {
    /// For each place, where its entry is, or [`NOWHERE`].
    places: [u8; PLACES],
    entries: Vec<(K, V)>,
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
            let (own, region) = self.slots.get(at)?.as_ref()?;
            if (own[0] ^ x) | (own[1] ^ y) | (own[2] ^ z) == 0 {
                return region.entries.get(usize::from(region.places[place])).map(|(_, value)| value);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// Every value, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.slots.iter().flatten().flat_map(|(_, region)| &region.entries).map(|(key, value)| (*key, value))
    }

    /// Lets `change` give a place a value, alter it or take it away.
    pub fn change<R>(&mut self, key: K, change: impl FnOnce(&mut Option<V>) -> R) -> R {
        let (region_key, place) = key.split();
        if !(4 * self.regions + 4..=32 * self.regions + 32).contains(&self.slots.len()) {
            self.resize((8 * self.regions + 4).next_power_of_two());
        }
        let slots = Arc::make_mut(&mut self.slots);
        let at = slot_of(slots, region_key);
        self.regions += usize::from(slots[at].is_none());
        let empty = || (region_key, Arc::new(Region { places: [NOWHERE; PLACES], entries: Vec::new() }));
        let region = Arc::make_mut(&mut slots[at].get_or_insert_with(empty).1);
        let mut value = region.take(place);
        self.len -= usize::from(value.is_some());
        let result = change(&mut value);
        if let Some(value) = value {
            region.places[place] = region.entries.len() as u8;
            region.entries.push((key, value));
            self.len += 1;
        } else if region.entries.is_empty() {
            (slots[at], self.regions) = (None, self.regions - 1);
            // Those that follow may have passed over it.
            let mut next = (at + 1) & (slots.len() - 1);
            while let Some(moved) = slots[next].take() {
                let free = slot_of(slots, moved.0);
                (slots[free], next) = (Some(moved), (next + 1) & (slots.len() - 1));
            }
        }
        result
    }

    fn resize(&mut self, len: usize) {
        let mut slots = vec![None; len];
        for region in self.slots.iter().flatten() {
            let free = slot_of(&slots, region.0);
            slots[free] = Some(region.clone());
        }
        self.slots = slots.into();
    }

    /// Gives a place a value, or with `None` takes it away. Returns the one that it had.
    pub fn put(&mut self, key: K, value: Option<V>) -> Option<V> {
        if value.is_none() {
            self.get(key)?;
        }
        self.change(key, |own| std::mem::replace(own, value))
    }
}

impl<K: AtlasKey, V> Region<K, V> {
    fn take(&mut self, place: usize) -> Option<V> {
        let at = Some(std::mem::replace(&mut self.places[place], NOWHERE)).filter(|at| *at != NOWHERE)?;
        let (_, value) = self.entries.swap_remove(at.into());
        if let Some((moved, _)) = self.entries.get(usize::from(at)) {
            self.places[moved.split().1] = at;
        }
        Some(value)
    }
}

impl<K, V> Default for Atlas<K, V> {
    fn default() -> Self {
        Self { slots: Arc::default(), regions: 0, len: 0 }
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
