//! Finds a chunk by its key without hashing.
//!
//! Keys are numbered along x, z and y, and the number's low bits pick a slot in a table. So any block
//! of chunks that fits the table's shape has a slot each, wherever it lies and as it slides along with
//! a viewer. The shape follows the keys. Keys that still collide go to a hash map.

use super::Revision;
use crate::{ChunkKey, SharedChunk};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub(super) struct Entry<C> {
    pub(super) key: ChunkKey,
    pub(super) chunk: SharedChunk<C>,
    /// When it last changed.
    pub(super) revision: Revision,
}

#[derive(Clone, Debug)]
pub(super) struct Directory<C> {
    slots: Vec<Option<Entry<C>>>,
    mask: u32,
    stride_y: u32,
    stride_z: u32,
    /// Only keys whose slot was taken when they came. It may have been vacated since.
    overflow: FxHashMap<ChunkKey, Entry<C>>,
    len: usize,
    collisions_since_reshape: usize,
}

impl<C> Default for Directory<C> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            mask: 0,
            stride_y: 0,
            stride_z: 0,
            overflow: FxHashMap::default(),
            len: 0,
            collisions_since_reshape: 0,
        }
    }
}

impl<C> Directory<C> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn slot(&self, key: ChunkKey) -> usize {
        let [x, y, z] = key.to_array().map(i32::cast_unsigned);
        (x.wrapping_add(z.wrapping_mul(self.stride_z)).wrapping_add(y.wrapping_mul(self.stride_y))
            & self.mask) as usize
    }

    #[inline(always)]
    pub(super) fn get(&self, key: ChunkKey) -> Option<&Entry<C>> {
        match self.slots.get(self.slot(key)) {
            Some(Some(entry)) if entry.key == key => Some(entry),
            _ if self.overflow.is_empty() => None,
            _ => self.get_overflow(key.x, key.y, key.z),
        }
    }

    /// Takes the key apart so that the caller can keep it in registers.
    #[cold]
    #[inline(never)]
    fn get_overflow(&self, x: i32, y: i32, z: i32) -> Option<&Entry<C>> {
        self.overflow.get(&ChunkKey::new(x, y, z))
    }

    /// The chunk, if it has a slot, is noted as changed at `revision`, and is not shared.
    #[inline(always)]
    pub(super) fn writable(&mut self, key: ChunkKey, revision: Revision) -> Option<&mut C> {
        let slot = self.slot(key);
        let entry = self.slots.get_mut(slot)?.as_mut()?;
        if entry.key == key && entry.revision == revision { entry.chunk.get_mut() } else { None }
    }

    pub(super) fn get_mut(&mut self, key: ChunkKey) -> Option<&mut Entry<C>> {
        let slot = self.slot(key);
        match self.slots.get_mut(slot) {
            Some(Some(entry)) if entry.key == key => Some(entry),
            _ => self.overflow.get_mut(&key),
        }
    }

    /// Adds an entry whose key is not there yet.
    pub(super) fn insert(&mut self, entry: Entry<C>) {
        self.len += 1;
        self.place(entry);
        // Waiting for a share of the entries to collide keeps reshaping linear in time overall.
        if self.collisions_since_reshape > self.len / 16 {
            self.reshape();
        }
    }

    fn place(&mut self, entry: Entry<C>) {
        let slot = self.slot(entry.key);
        if let Some(vacant @ None) = self.slots.get_mut(slot) {
            *vacant = Some(entry);
        } else {
            self.overflow.insert(entry.key, entry);
            self.collisions_since_reshape += 1;
        }
    }

    pub(super) fn remove(&mut self, key: ChunkKey) -> Option<Entry<C>> {
        let slot = self.slot(key);
        let in_slot = self.slots.get_mut(slot).and_then(|slot| slot.take_if(|entry| entry.key == key));
        let entry = in_slot.or_else(|| self.overflow.remove(&key))?;
        self.len -= 1;
        if self.len == 0 {
            *self = Self::default();
        } else if self.len < self.slots.len() / 256 {
            self.reshape();
        }
        Some(entry)
    }

    #[inline(never)]
    fn reshape(&mut self) {
        let ends = self.iter().map(|entry| (entry.key, entry.key));
        let Some((min, max)) = ends.reduce(|a, b| (a.0.min_each(b.0), a.1.max_each(b.1))) else { return };
        let (min, max) = (min.to_array(), max.to_array());
        let mut bits: [u32; 3] = std::array::from_fn(|a| u32::BITS - max[a].abs_diff(min[a]).leading_zeros());
        let most_bits = (self.len.next_power_of_two().ilog2() + 2).min(30);
        while bits.iter().sum::<u32>() > most_bits {
            *bits.iter_mut().max().expect("three axes") -= 1;
        }
        let reshaped = Self {
            slots: std::iter::repeat_with(|| None).take(1 << bits.iter().sum::<u32>()).collect(),
            mask: (1 << bits.iter().sum::<u32>()) - 1,
            stride_z: 1 << bits[0],
            stride_y: 1 << (bits[0] + bits[2]),
            len: self.len,
            ..Self::default()
        };
        let old = std::mem::replace(self, reshaped);
        old.slots.into_iter().flatten().chain(old.overflow.into_values()).for_each(|entry| self.place(entry));
        self.collisions_since_reshape = 0;
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Entry<C>> {
        self.slots.iter().flatten().chain(self.overflow.values())
    }
}
