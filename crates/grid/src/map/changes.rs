//! Which chunks changed since a given revision.

use super::Map;
use crate::{Chunk, ChunkKey, Value};
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicU64, Ordering};

/// A moment in the life of one map. Later ones compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(u64);

impl Revision {
    /// Before any change.
    pub const START: Self = Self(0);
}

/// Changes share one revision until somebody asks for it, so that a chunk is logged once however
/// many of its cells are written in between.
#[derive(Debug, Default)]
pub(super) struct ChangeLog {
    /// The revision of the latest change.
    latest: Revision,
    /// The revision that the next change will have, once there has been one.
    ///
    /// An atomic in the map itself would make a loop of reads load the map's fields again for every cell.
    next: Option<Box<AtomicU64>>,
    /// In order of revision. A key may stand more than once.
    log: Vec<(Revision, ChunkKey)>,
    len_after_dedup: usize,
}

impl Clone for ChangeLog {
    fn clone(&self) -> Self {
        let next = self.next.as_ref().map(|next| Box::new(AtomicU64::new(next.load(Ordering::Relaxed))));
        Self { next, log: self.log.clone(), ..*self }
    }
}

impl ChangeLog {
    #[inline(always)]
    pub(super) fn next(&mut self) -> Revision {
        Revision(self.next.as_mut().map_or(1, |next| *next.get_mut()))
    }

    /// Notes a change to the chunk at `key`, whose own note of its last change is `noted`.
    pub(super) fn record(&mut self, key: ChunkKey, noted: &mut Revision) {
        if *noted == self.next() {
            return;
        }
        self.latest = self.next();
        *noted = self.latest;
        self.next.get_or_insert_with(|| Box::new(AtomicU64::new(1)));
        if self.log.len() >= 2 * self.len_after_dedup + 64 {
            let mut seen = FxHashSet::default();
            self.log.reverse();
            self.log.retain(|(_, key)| seen.insert(*key));
            self.log.reverse();
            self.len_after_dedup = self.log.len();
        }
        if self.log.len() == self.log.capacity() {
            self.log.reserve_exact(4 + self.log.len() / 4);
        }
        self.log.push((self.latest, key));
    }

    fn first_after(&self, revision: Revision) -> usize {
        self.log.partition_point(|(changed, _)| *changed <= revision)
    }
}

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// The present moment. It stays the same until the map changes.
    pub fn revision(&self) -> Revision {
        if let Some(next) = &self.changes.next {
            next.store(self.changes.latest.0 + 1, Ordering::Relaxed);
        }
        self.changes.latest
    }

    /// The chunks written to, added or removed after `revision`, sorted. It costs what changed, not
    /// what the map holds.
    ///
    /// Setting a cell to the value it has, and erasing empty space, are not changes.
    pub fn changed_since(&self, revision: Revision) -> Vec<ChunkKey> {
        let mut keys: Vec<_> =
            self.changes.log[self.changes.first_after(revision)..].iter().map(|c| c.1).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Frees the record of changes up to and including `revision`, which
    /// [`changed_since`](Self::changed_since) then leaves out. The record takes 24 bytes for each chunk
    /// ever changed, so a map that chunks stream through should call this now and then.
    pub fn forget_changes(&mut self, revision: Revision) {
        let changes = &mut self.changes;
        changes.log = changes.log.split_off(changes.first_after(revision));
        changes.len_after_dedup = changes.log.len();
    }
}
