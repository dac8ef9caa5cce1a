//! Remembers which objects recent transactions touched, so that comparing a snapshot with an
//! earlier one need not visit the rest.

use super::ObjectId;
use rpds::ListSync;
use std::sync::Arc;

/// Two generations of entries, newest first. An entry is known by its address, which a snapshot
/// that holds it keeps unique.
///
/// A generation ends when it names more ids than the store has objects. Memory thus stays in
/// proportion to the store, and whoever has fallen out of the journal has missed so many changes
/// that comparing everything costs no more than they did.
#[derive(Clone, Default)]
pub(super) struct Journal {
    current: ListSync<Arc<[ObjectId]>>,
    previous: ListSync<Arc<[ObjectId]>>,
    ids_in_current: usize,
}

const SHORTEST_GENERATION: usize = 256;

impl Journal {
    pub(super) fn record(&mut self, touched: Arc<[ObjectId]>, objects: usize) {
        if self.ids_in_current > objects.max(SHORTEST_GENERATION) {
            self.previous = std::mem::take(&mut self.current);
            self.ids_in_current = 0;
        }
        self.ids_in_current += touched.len().max(1);
        self.current.push_front_mut(touched);
    }

    /// The ids touched since `earlier`, with repeats; `None` unless that is a remembered ancestor.
    pub(super) fn since(&self, earlier: &Self) -> Option<Vec<ObjectId>> {
        let mark = earlier.current.first()?;
        let mut touched = Vec::new();
        for entry in self.current.iter().chain(&self.previous) {
            if Arc::ptr_eq(entry, mark) {
                return Some(touched);
            }
            touched.extend_from_slice(entry);
        }
        None
    }
}
