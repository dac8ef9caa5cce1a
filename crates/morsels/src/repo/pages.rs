//! A map from `u32` to values, for keys that are mostly consecutive.
//!
//! Each page covers a run of keys and keeps its values packed in key order, with a bit for each key
//! that is present. A lookup touches a small directory and the value; iteration walks slices.

use std::collections::BTreeMap;

const WORDS: usize = 8;
const PAGE_KEYS: usize = 64 * WORDS;

#[derive(Clone)]
struct Page<T> {
    values: Vec<T>,
    present: [u64; WORDS],
    /// How many keys are present before each word.
    before: [u16; WORDS],
}

impl<T> Page<T> {
    const fn new() -> Self {
        Self { values: Vec::new(), present: [0; WORDS], before: [0; WORDS] }
    }

    /// Where the value of `key` is, or else where it would go.
    #[inline]
    fn search(&self, key: u32) -> Result<usize, usize> {
        let slot = key as usize % PAGE_KEYS;
        if self.values.len() == PAGE_KEYS {
            return Ok(slot);
        }
        let (word, bit) = (self.present[slot / 64], 1 << (slot % 64));
        let rank = usize::from(self.before[slot / 64]) + (word & (bit - 1)).count_ones() as usize;
        if word & bit != 0 { Ok(rank) } else { Err(rank) }
    }

    fn toggle(&mut self, key: u32, count_change: i16) {
        let slot = key as usize % PAGE_KEYS;
        self.present[slot / 64] ^= 1 << (slot % 64);
        for count in &mut self.before[slot / 64 + 1..] {
            *count = count.wrapping_add_signed(count_change);
        }
    }
}

/// Pairs a page's values with their keys.
struct Keyed<I> {
    values: I,
    present: [u64; WORDS],
    word: usize,
    bits: u64,
    first_key: u32,
}

impl<I> Keyed<I> {
    fn new(number: usize, present: [u64; WORDS], values: I) -> Self {
        Self { values, present, word: 0, bits: present[0], first_key: (number * PAGE_KEYS) as u32 }
    }
}

impl<I: Iterator> Iterator for Keyed<I> {
    type Item = (u32, I::Item);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let value = self.values.next()?;
        while self.bits == 0 {
            self.word += 1;
            self.bits = self.present[self.word];
        }
        let key = self.first_key + self.word as u32 * 64 + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some((key, value))
    }
}

#[derive(Clone)]
pub(super) struct Pages<T> {
    /// Pages from number 0 on. It grows only in proportion to `len`, so that one huge key from a
    /// save cannot claim memory for all the keys below it.
    near: Vec<Page<T>>,
    /// The pages beyond `near` that hold anything.
    far: BTreeMap<usize, Page<T>>,
    len: usize,
}

impl<T> Pages<T> {
    pub(super) const fn new() -> Self {
        Self { near: Vec::new(), far: BTreeMap::new(), len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self, key: u32) -> Option<&T> {
        let number = key as usize / PAGE_KEYS;
        let page = self.near.get(number).or_else(|| self.far_page(number))?;
        page.values.get(page.search(key).ok()?)
    }

    #[cold]
    fn far_page(&self, number: usize) -> Option<&Page<T>> {
        self.far.get(&number)
    }

    #[inline]
    fn page_mut(&mut self, number: usize) -> Option<&mut Page<T>> {
        self.near.get_mut(number).or_else(|| self.far.get_mut(&number))
    }

    #[inline]
    pub(super) fn get_mut(&mut self, key: u32) -> Option<&mut T> {
        let page = self.page_mut(key as usize / PAGE_KEYS)?;
        let rank = page.search(key).ok()?;
        page.values.get_mut(rank)
    }

    pub(super) fn insert(&mut self, key: u32, value: T) -> Option<T> {
        let number = key as usize / PAGE_KEYS;
        if number <= self.len {
            while self.near.len() <= number {
                self.near.push(self.far.remove(&self.near.len()).unwrap_or(Page::new()));
            }
        }
        let page = self.near.get_mut(number).unwrap_or_else(|| self.far.entry(number).or_insert(Page::new()));
        match page.search(key) {
            Ok(rank) => return Some(std::mem::replace(&mut page.values[rank], value)),
            Err(rank) => page.values.insert(rank, value),
        }
        page.toggle(key, 1);
        self.len += 1;
        None
    }

    pub(super) fn remove(&mut self, key: u32) -> Option<T> {
        let number = key as usize / PAGE_KEYS;
        let page = self.page_mut(number)?;
        let value = page.values.remove(page.search(key).ok()?);
        page.toggle(key, -1);
        if page.values.len() <= page.values.capacity() / 4 {
            page.values.shrink_to(page.values.len() * 2);
        }
        if page.values.is_empty() {
            self.far.remove(&number);
        }
        self.len -= 1;
        Some(value)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> {
        self.near.iter().chain(self.far.values()).flat_map(|page| &page.values)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let pages = self.near.iter().enumerate().chain(self.far.iter().map(|(n, page)| (*n, page)));
        pages.flat_map(|(number, page)| Keyed::new(number, page.present, page.values.iter()))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        let pages = self.near.iter_mut().enumerate().chain(self.far.iter_mut().map(|(n, page)| (*n, page)));
        pages.flat_map(|(number, page)| Keyed::new(number, page.present, page.values.iter_mut()))
    }

    pub(super) fn into_entries(self) -> impl Iterator<Item = (u32, T)> {
        let pages = self.near.into_iter().enumerate().chain(self.far);
        pages.flat_map(|(number, page)| Keyed::new(number, page.present, page.values.into_iter()))
    }
}
