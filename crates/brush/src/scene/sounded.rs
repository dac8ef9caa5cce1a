//! Keeps the columns that decide the heights of some spans, which every patch along them asks for.

use crate::Rect;
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};
use tilecraft_morsels::ObjectId;

/// With this many it begins again.
const MOST: usize = 1024;

/// An edge, and the numbers of its spans.
type Key = (ObjectId, RangeInclusive<i64>);

/// It holds for one state of the scene, so a clone is empty.
#[derive(Debug, Default)]
pub(crate) struct Sounded(Mutex<FxHashMap<Key, Arc<[Rect]>>>);

impl Clone for Sounded {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Sounded {
    pub(super) fn get_or_make(&self, key: Key, make: impl FnOnce() -> Vec<Rect>) -> Arc<[Rect]> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&key).cloned();
        known.unwrap_or_else(|| {
            let (rects, mut all) = (Arc::<[Rect]>::from(make()), all());
            if all.len() == MOST {
                all.clear();
            }
            all.insert(key, rects.clone());
            rects
        })
    }
}
