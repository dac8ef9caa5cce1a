//! When each chunk last changed, so that a client that returns fetches only what it missed.

use crate::wire::Position;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft_grid::ChunkKey;
use tilecraft_store::edit::Delta;

/// Past this many chunks all are forgotten, and whoever returns from before then starts afresh.
const REMEMBERED: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Changes {
    pub(super) now: Position,
    /// Every change after this revision is listed.
    known_from: u64,
    chunks: BTreeMap<Arc<str>, FxHashMap<ChunkKey, u64>>,
    objects: u64,
}

impl Changes {
    pub(super) fn new(run: u64) -> Self {
        Self { now: Position { run, revision: 0 }, known_from: 0, chunks: BTreeMap::new(), objects: 0 }
    }

    pub(super) fn note(&mut self, delta: &Delta) {
        if self.chunks.values().map(FxHashMap::len).sum::<usize>() > REMEMBERED {
            (self.chunks, self.known_from) = (BTreeMap::new(), self.now.revision);
        }
        self.now.revision += 1;
        for (map, cells) in &delta.after.0 {
            self.chunks
                .entry(map.clone())
                .or_default()
                .extend(cells.keys().map(|key| (key, self.now.revision)));
        }
        if !delta.objects.is_empty() {
            self.objects = self.now.revision;
        }
    }

    pub(super) fn reach_back_to(&self, then: Position) -> bool {
        then.run == self.now.run && (self.known_from..=self.now.revision).contains(&then.revision)
    }

    pub(super) fn chunks_since(&self, revision: u64) -> Vec<(String, Vec<ChunkKey>)> {
        let later = |chunks: &FxHashMap<ChunkKey, u64>| {
            chunks.iter().filter(|(_, changed)| **changed > revision).map(|(key, _)| *key).collect()
        };
        self.chunks.iter().map(|(map, chunks)| (map.to_string(), later(chunks))).collect()
    }

    pub(super) fn objects_changed_since(&self, revision: u64) -> bool {
        self.objects > revision
    }
}
