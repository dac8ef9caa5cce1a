//! Loads and spills as work that leaves the store, runs on any thread, and comes back.
//!
//! The store goes on changing meanwhile, so what comes back counts only if it is still the truth: a load
//! by its ticket, and a spill by the number of the chunk's last edit.

use super::origins::{Origin, Wanted};
use super::regions::Laying;
use super::scratch::{Scratch, Spilled};
use crate::edit::State;
use crate::maps::{Arrival, ReadChunks};
use crate::storage::Unsaved;
use crate::{CellError, MapRef, Need, Store, parallel};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;
use tilecraft_grid::{ChunkKey, ChunkSize};

/// Chunks of one map to read, from [`Store::begin_load`].
#[must_use = "nothing is loaded until it is run"]
pub struct Load {
    claim: Claim,
    name: String,
    size: ChunkSize,
    stored: Vec<ChunkKey>,
    spilled: Vec<(ChunkKey, Spilled)>,
    origin: Origin,
    read: ReadChunks,
    /// In place of `read`, for [`MapRef::Brushes`].
    laying: Option<Laying>,
}

/// What a load must show when it comes back.
#[derive(Debug)]
struct Claim {
    lineage: State,
    map: MapRef,
    tickets: FxHashMap<ChunkKey, u64>,
}

/// The end of a [`Load`], for [`Store::finish_load`].
#[derive(Debug)]
pub struct Loaded {
    claim: Claim,
    chunks: Vec<(ChunkKey, Arrival)>,
    laying: Option<Laying>,
}

impl Load {
    /// Reads and decodes the chunks. `in_parallel` shares that among rayon's threads.
    pub fn run(self, in_parallel: bool) -> Loaded {
        let _span = tracing::debug_span!("load", chunks = self.claim.tickets.len()).entered();
        let wanted = Wanted { map: &self.name, size: self.size, keys: &self.stored, in_parallel };
        let chunks = match &self.laying {
            Some(laying) => laying.run(&self.stored, in_parallel),
            None => (self.read)(&self.origin, wanted, &self.spilled),
        };
        Loaded { chunks, claim: self.claim, laying: self.laying }
    }
}

impl Loaded {
    /// Whether some chunks were only asked of a [`Remote`](super::Remote), so that waiting will not bring them.
    pub fn is_put_off(&self) -> bool {
        self.chunks.len() < self.claim.tickets.len()
    }
}

/// Unsaved chunks to write to the scratch store, from [`Store::begin_spill`].
#[must_use = "nothing is spilled until it is run"]
pub struct Spill {
    lineage: State,
    /// Each with the number of its last edit.
    chunks: Vec<(Need, u64, Arc<dyn Unsaved>)>,
    scratch: Scratch,
}

/// The end of a [`Spill`], for [`Store::finish_spill`].
#[derive(Debug)]
pub struct Spilt {
    lineage: State,
    chunks: Vec<(Need, u64, Result<Spilled, CellError>)>,
}

impl Spill {
    /// Encodes and writes the chunks. `in_parallel` shares that among rayon's threads.
    pub fn run(self, in_parallel: bool) -> Spilt {
        let _span = tracing::debug_span!("spill", chunks = self.chunks.len()).entered();
        let spill = |(need, edit, chunk): &(Need, u64, Arc<dyn Unsaved>)| {
            (*need, *edit, chunk.spill(&self.scratch).map_err(CellError::from))
        };
        let chunks = if in_parallel {
            parallel::map(&self.chunks, spill)
        } else {
            self.chunks.iter().map(spill).collect()
        };
        Spilt { lineage: self.lineage, chunks }
    }
}

impl Store {
    /// Begins to load those of `keys` that a map lacks, with no I/O. Of several loads of one chunk, the first to
    /// finish counts.
    pub fn begin_load(&mut self, map: MapRef, keys: &[ChunkKey]) -> Load {
        self.memory.tickets += 1;
        let (mut tickets, mut stored, mut spilled) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &key in keys {
            if !self.contents.lacks((map, key)) {
                continue;
            }
            if self.contents.map_index(map).failure(key).is_some() {
                self.contents_mut().maps.any_mut(map).index_mut().failed.put(key, None);
            }
            let ledger = &mut self.ledgers[map];
            tickets.insert(key, *ledger.loading.entry(key).or_insert(self.memory.tickets));
            match ledger.spilled.get(&key) {
                Some(place) => spilled.push((key, place.clone())),
                None => stored.push(key),
            }
        }
        let laying = if map == MapRef::Brushes { self.laying(&stored) } else { None };
        let (layer, size) = (self.contents.maps.any(map), self.contents.chunk_size());
        let (claim, name) =
            (Claim { lineage: self.contents.lineage, map, tickets }, layer.index().name().to_owned());
        Load {
            claim,
            name,
            size,
            stored,
            spilled,
            origin: self.storage.origin(),
            read: layer.reader(),
            laying,
        }
    }

    /// Forgets the loads of a chunk, whose result is no longer wanted.
    pub fn abandon_load(&mut self, (map, key): Need) {
        self.ledgers[map].loading.remove(&key);
    }

    /// Takes in what was loaded. A chunk that failed is noted with its error.
    pub fn finish_load(&mut self, Loaded { claim, chunks, laying }: Loaded) {
        if claim.lineage != self.contents.lineage || !self.contents.maps.has(claim.map) {
            return;
        }
        for (key, chunk) in chunks {
            if self.ledgers[claim.map].loading.get(&key) == claim.tickets.get(&key) {
                let chunk = match &laying {
                    Some(laying) => chunk.and_then(|chunk| self.hold_regions(key, laying).map(|()| chunk)),
                    None => chunk,
                };
                self.take_in((claim.map, key), chunk);
            }
        }
    }

    /// Takes a snapshot of those of `chunks` that only memory has; `None` if there are none, or no scratch store.
    pub fn begin_spill(&self, chunks: &[Need]) -> Option<Spill> {
        let scratch = self.memory.scratch.clone()?;
        let snapshot = |&need @ (map, key): &Need| {
            let edit = *self.ledgers[map].unsaved.get(&key).filter(|_| self.is_only_in_memory(need))?;
            Some((need, edit, self.contents.maps.any(map).snapshot(key, None)))
        };
        let chunks: Vec<_> = chunks.iter().filter_map(snapshot).collect();
        (!chunks.is_empty()).then_some(Spill { lineage: self.contents.lineage, chunks, scratch })
    }

    /// Notes what was spilled, which makes it free to leave memory.
    ///
    /// # Errors
    /// For the first chunk that could not be written. It stays in memory.
    pub fn finish_spill(&mut self, Spilt { lineage, chunks }: Spilt) -> Result<(), CellError> {
        let mut failure = None;
        for ((map, key), edit, spilled) in chunks.into_iter().filter(|_| lineage == self.contents.lineage) {
            let ledger = &mut self.ledgers[map];
            match spilled {
                Ok(spilled) if ledger.unsaved.get(&key) == Some(&edit) => {
                    drop(ledger.spilled.insert(key, spilled))
                }
                Ok(_) => {}
                Err(error) => drop(failure.get_or_insert(error)),
            }
        }
        failure.map_or(Ok(()), Err)
    }
}

impl fmt::Debug for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Load").field("map", &self.name).finish_non_exhaustive()
    }
}

impl fmt::Debug for Spill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spill").field("chunks", &self.chunks.len()).finish_non_exhaustive()
    }
}
