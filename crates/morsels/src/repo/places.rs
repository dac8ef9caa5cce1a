//! Finds an id's place in a repo's dense arrays.

use std::collections::BTreeMap;

const EMPTY: u32 = u32::MAX;

/// While the ids are one unbroken ascending run, as in a repo that has only been added to, a place
/// is a subtraction and there is no table.
///
/// After that there is a table indexed by an id's low bits. Ids count up, so those alive at one time rarely meet there.
///
/// A slot holds the id's other bits, and its place in the low ones. Exclusive-or with the id's high
/// bits then gives the place, or for an empty slot or another id a number past the last place. One
/// bounds check thus does all the checking.
#[derive(Clone)]
pub(super) struct Places {
    /// The first id of the run, while there are no slots.
    first: u32,
    /// Empty, or a power of two that exceeds the number of ids.
    slots: Vec<u32>,
    /// Ids whose slot was taken. A tree, so that no choice of ids makes it slow.
    displaced: BTreeMap<u32, u32>,
}

impl Places {
    pub(super) const fn new() -> Self {
        Self { first: 0, slots: Vec::new(), displaced: BTreeMap::new() }
    }

    #[inline]
    fn low_bits(&self) -> u32 {
        self.slots.len().wrapping_sub(1) as u32
    }

    /// The place of `id`, given that there are `len` places.
    #[inline]
    pub(super) fn get(&self, id: u32, len: usize) -> Option<usize> {
        if self.slots.is_empty() {
            return Some(id.wrapping_sub(self.first) as usize).filter(|place| *place < len);
        }
        let place = (self.slots[(id & self.low_bits()) as usize] ^ id & !self.low_bits()) as usize;
        if place < len { Some(place) } else { self.get_displaced(id).filter(|place| *place < len) }
    }

    #[cold]
    fn get_displaced(&self, id: u32) -> Option<usize> {
        self.displaced.get(&id).map(|place| *place as usize)
    }

    /// Notes the last of `ids`, which is new.
    pub(super) fn add_last(&mut self, ids: &[u32]) {
        let (place, id) = (ids.len() - 1, ids[ids.len() - 1]);
        let crowded = self.displaced.len() > ids.len() / 16 && self.slots.len() < 4 * ids.len();
        if self.slots.is_empty() && id.wrapping_sub(ids[0]) as usize == place {
            self.first = ids[0];
        } else if (ids.len() >= self.slots.len() || crowded) && self.slots.len() <= u32::MAX as usize {
            self.rebuild(ids);
        } else {
            self.set(id, place);
        }
    }

    /// Notes that `id` has left `place`, and that the last id has filled the gap in `ids`.
    pub(super) fn swap_remove(&mut self, id: u32, place: usize, ids: &[u32]) {
        match (self.slots.is_empty(), ids.get(place)) {
            (true, None) => {}
            (true, Some(_)) => self.rebuild(ids),
            (false, moved) => {
                self.remove(id);
                moved.into_iter().for_each(|moved| self.set(*moved, place));
            }
        }
    }

    fn rebuild(&mut self, ids: &[u32]) {
        let slots = (2 * self.slots.len()).max((ids.len() + 1).next_power_of_two());
        *self = Self { slots: vec![EMPTY; slots], ..Self::new() };
        ids.iter().enumerate().for_each(|(place, id)| self.set(*id, place));
    }

    /// Notes where `id` is, whether or not it was anywhere before.
    fn set(&mut self, id: u32, place: usize) {
        self.remove(id);
        let low_bits = self.low_bits();
        match &mut self.slots[(id & low_bits) as usize] {
            slot @ &mut EMPTY => *slot = id & !low_bits | place as u32,
            _ => drop(self.displaced.insert(id, place as u32)),
        }
    }

    fn remove(&mut self, id: u32) {
        let low_bits = self.low_bits();
        let slot = &mut self.slots[(id & low_bits) as usize];
        if *slot ^ id & !low_bits < low_bits {
            *slot = EMPTY;
        } else {
            self.displaced.remove(&id);
        }
    }
}
