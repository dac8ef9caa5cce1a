//! The schedule: which keys are in view, and which to load next.

use crate::{Budget, ChunkSource, Viewer};
use rustc_hash::{FxHashMap, FxHashSet};
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize};

/// Something that the host should mirror.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<C, E> {
    /// A chunk came into view, or one in view is no longer empty.
    Entered {
        /// Which.
        key: ChunkKey,
        /// Its contents.
        chunk: C,
    },
    /// A chunk that the host has was edited.
    Changed {
        /// Which.
        key: ChunkKey,
        /// Its new contents.
        chunk: C,
    },
    /// A chunk that the host has went out of view, or became empty.
    Left {
        /// Which.
        key: ChunkKey,
    },
    /// A chunk in view could not be made, which is not the same as its being empty. It is tried again
    /// when it is invalidated or comes back into view.
    Failed {
        /// Which.
        key: ChunkKey,
        /// Why.
        error: E,
    },
}

/// Keeps a host's chunks in step with its viewers.
///
/// A chunk stays in view until it is a chunk's width beyond every viewer's area, so that moving to and
/// fro across a border loads nothing.
#[derive(Debug)]
pub struct Streamer {
    size: ChunkSize,
    viewers: Vec<Viewer>,
    /// The chunks that were loaded and are still in view, and whether the host has each.
    loaded: FxHashMap<ChunkKey, bool>,
    /// The chunks to load, nearest last.
    queue: Vec<ChunkKey>,
    /// Invalidated since they were last loaded.
    stale: FxHashSet<ChunkKey>,
    needs_plan: bool,
}

impl Streamer {
    /// With nothing in view yet.
    pub fn new(size: ChunkSize) -> Self {
        Self {
            size,
            viewers: Vec::new(),
            loaded: FxHashMap::default(),
            queue: Vec::new(),
            stale: FxHashSet::default(),
            needs_plan: false,
        }
    }

    /// Notes that these chunks changed at the source. Those in view are loaded again, and no others.
    pub fn invalidate(&mut self, keys: impl IntoIterator<Item = ChunkKey>) {
        for key in keys {
            if self.loaded.contains_key(&key)
                || self.viewers.iter().any(|viewer| viewer.sees(self.size, key, 0))
            {
                self.stale.insert(key);
                self.needs_plan = true;
            }
        }
    }

    /// Makes the next update ask the source for its keys again, as it may have new ones.
    pub fn rescan(&mut self) {
        self.needs_plan = true;
    }

    /// Boxes that together hold every chunk that is in view or waiting.
    pub fn extent(&self) -> impl Iterator<Item = CellBox> {
        self.viewers.iter().map(|viewer| viewer.bounds().grown([self.margin(); 3]))
    }

    fn margin(&self) -> u32 {
        self.size.x().max(self.size.z())
    }

    /// Whether an update with these viewers would have nothing to do.
    pub fn is_settled(&self, viewers: &[Viewer]) -> bool {
        self.queue.is_empty() && !self.needs_plan && self.viewers == viewers
    }

    /// How many chunks the last update left waiting.
    pub fn waiting(&self) -> usize {
        self.queue.len()
    }

    /// Drops what went out of view and loads what is waiting, nearest first. When the streamer
    /// [is settled](Self::is_settled) this does no work and allocates nothing.
    pub fn update<S: ChunkSource>(
        &mut self,
        source: &mut S,
        viewers: &[Viewer],
        budget: Budget,
    ) -> Vec<Event<S::Chunk, S::Error>> {
        let mut events = Vec::new();
        if self.is_settled(viewers) {
            return events;
        }
        let _span = tracing::debug_span!("stream").entered();
        if self.viewers != viewers {
            viewers.clone_into(&mut self.viewers);
            self.drop_distant(&mut events);
            self.needs_plan = true;
        }
        if std::mem::take(&mut self.needs_plan) {
            self.plan(source);
        }
        let mut keys = self.queue.split_off(self.queue.len().saturating_sub(budget.count));
        keys.reverse();
        for (&key, result) in keys.iter().zip(source.load(&keys)) {
            self.stale.remove(&key);
            let shown = self.loaded.entry(key).or_insert(false);
            events.extend(match result {
                Ok(Some(chunk)) if std::mem::replace(shown, true) => Some(Event::Changed { key, chunk }),
                Ok(Some(chunk)) => Some(Event::Entered { key, chunk }),
                Ok(None) => std::mem::take(shown).then_some(Event::Left { key }),
                Err(error) => Some(Event::Failed { key, error }),
            });
        }
        events
    }

    fn drop_distant<C, E>(&mut self, events: &mut Vec<Event<C, E>>) {
        let margin = self.margin();
        let near = |key: &ChunkKey| self.viewers.iter().any(|viewer| viewer.sees(self.size, *key, margin));
        let mut gone: Vec<_> = self.loaded.extract_if(|key, _| !near(key)).collect();
        gone.sort_unstable();
        self.stale.retain(near);
        events.extend(gone.iter().filter(|(_, shown)| *shown).map(|&(key, _)| Event::Left { key }));
    }

    fn plan(&mut self, source: &mut impl ChunkSource) {
        let Self { size, viewers, loaded, queue, stale, .. } = self;
        queue.clear();
        for viewer in &*viewers {
            source.keys_in(viewer.bounds(), queue);
        }
        queue.retain(|key| {
            !loaded.contains_key(key) && viewers.iter().any(|viewer| viewer.sees(*size, *key, 0))
        });
        queue.extend(stale.iter());
        // Distances are never negative, so their bits are in the same order.
        let distance = |key| viewers.iter().map(|viewer| viewer.distance(*size, key).to_bits()).min();
        queue.sort_by_cached_key(|&key| std::cmp::Reverse((distance(key), key)));
        queue.dedup();
    }
}
