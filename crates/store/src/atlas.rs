//! A map by place whose clones share their memory.

use rustc_hash::FxHashMap;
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
    #[inline]
    fn split(self) -> ([i32; 3], usize) {
        let Self { x, y, z } = self;
        ([x >> 2, y >> 2, z >> 2], (x & 3 | (y & 3) << 2 | (z & 3) << 4) as usize)
    }
}

impl AtlasKey for StackKey {
    #[inline]
    fn split(self) -> ([i32; 3], usize) {
        ([self.x >> 3, 0, self.z >> 3], (self.x & 7 | (self.z & 7) << 3) as usize)
    }
}

/// A value for some chunks or stacks. A clone costs nothing, and later changes to either do not reach the other.
/// The first change after a clone copies a pointer for every 64 places, and the values near the change.
#[derive(Clone)]
pub struct Atlas<K, V> {
    regions: Arc<FxHashMap<RegionKey, Arc<Region<K, V>>>>,
    len: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct RegionKey([i32; 3]);

impl std::hash::Hash for RegionKey {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let [x, y, z] = self.0.map(|part| u64::from(part as u32));
        state.write_u64(x ^ z << 24 ^ y.rotate_left(48));
    }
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
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        let (region, place) = key.split();
        let region = self.regions.get(&RegionKey(region))?;
        region.entries.get(usize::from(region.places[place])).map(|(_, value)| value)
    }

    /// Every value, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.regions.values().flat_map(|region| &region.entries).map(|(key, value)| (*key, value))
    }

    /// Lets `change` give a place a value, alter it or take it away.
    pub fn change<R>(&mut self, key: K, change: impl FnOnce(&mut Option<V>) -> R) -> R {
        let (region_key, place) = key.split();
        let regions = Arc::make_mut(&mut self.regions);
        let empty = || Arc::new(Region { places: [NOWHERE; PLACES], entries: Vec::new() });
        let region = Arc::make_mut(regions.entry(RegionKey(region_key)).or_insert_with(empty));
        let mut value = region.take(place);
        self.len -= usize::from(value.is_some());
        let result = change(&mut value);
        if let Some(value) = value {
            region.places[place] = region.entries.len() as u8;
            region.entries.push((key, value));
            self.len += 1;
        } else if region.entries.is_empty() {
            regions.remove(&RegionKey(region_key));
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
        Self { regions: Arc::default(), len: 0 }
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
            let old = if what < 100 { plain.remove(&key) } else { plain.insert(key, step) };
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
