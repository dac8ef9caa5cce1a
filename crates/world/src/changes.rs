//! The log of what may look different, with a cursor for each reader.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, ChunkKey, MaterialId};
use tilecraft_store::MapRef;

/// A watcher that falls further behind than this is told that everything has changed.
const MOST_KEPT: usize = 1 << 18;

/// Something that has happened to a world. See [`World::watch`](crate::World::watch).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Base cells of a map have changed inside this box, which lies in one chunk.
    Cells(MapRef, CellBox),
    /// Base tiles have changed in or near these columns, so brushes may paint something else in them.
    Ground(Rect),
    /// Brushes or pins have changed, and may paint something else in these columns.
    Brushes(Rect),
    /// A [placed](crate::placed) object of this chunk has come, gone or changed.
    Placed(ChunkKey),
    /// A material looks different, as when its texture has loaded.
    Material(MaterialId),
    /// Models have loaded.
    Models,
    /// Anything may have changed. The world has another tileset, or the watcher is another world's or has fallen
    /// more than 262,144 changes behind.
    Everything,
}

/// One reader's place in a world's changes, from [`World::watch`](crate::World::watch). The world logs changes only
/// while it has a watcher.
#[derive(Debug)]
pub struct Watcher {
    log: Weak<()>,
    /// The number of the next change to read.
    next: Arc<AtomicU64>,
}

#[derive(Debug, Default)]
pub(crate) struct ChangeLog {
    identity: Arc<()>,
    changes: VecDeque<Change>,
    /// The number of the first of `changes`.
    first: u64,
    cursors: Vec<Weak<AtomicU64>>,
}

impl ChangeLog {
    fn end(&self) -> u64 {
        self.first + self.changes.len() as u64
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.cursors.iter().any(|cursor| cursor.strong_count() > 0)
    }

    pub(crate) fn watch(&mut self) -> Watcher {
        let next = Arc::new(AtomicU64::new(self.end()));
        self.cursors.retain(|cursor| cursor.strong_count() > 0);
        self.cursors.push(Arc::downgrade(&next));
        Watcher { log: Arc::downgrade(&self.identity), next }
    }

    pub(crate) fn push(&mut self, change: Change) {
        if self.is_watched() {
            self.forget_up_to((self.end() + 1).saturating_sub(MOST_KEPT as u64));
            self.changes.push_back(change);
        }
    }

    pub(crate) fn extend(&mut self, changes: impl Iterator<Item = Change>) {
        changes.for_each(|change| self.push(change));
    }

    fn forget_up_to(&mut self, number: u64) {
        self.changes.drain(..number.saturating_sub(self.first) as usize);
        self.first = self.first.max(number);
    }

    /// Where a watcher is, unless it has lost its place.
    fn place_of(&self, watcher: &Watcher) -> Option<u64> {
        let is_own = watcher.log.as_ptr() == Arc::as_ptr(&self.identity);
        Some(watcher.next.load(Ordering::Relaxed)).filter(|next| is_own && *next >= self.first)
    }

    pub(crate) fn has_changes(&self, watcher: &Watcher) -> bool {
        self.place_of(watcher) != Some(self.end())
    }

    pub(crate) fn read(&mut self, watcher: &mut Watcher) -> Vec<Change> {
        let Some(next) = self.place_of(watcher) else {
            *watcher = self.watch();
            return vec![Change::Everything];
        };
        let changes = self.changes.range((next - self.first) as usize..).copied().collect();
        watcher.next.store(self.end(), Ordering::Relaxed);
        let places = self.cursors.iter().filter_map(Weak::upgrade).map(|next| next.load(Ordering::Relaxed));
        self.forget_up_to(places.filter(|next| *next >= self.first).min().unwrap_or(self.first));
        changes
    }
}
