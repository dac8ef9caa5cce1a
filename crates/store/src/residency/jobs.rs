//! Loads and spills as work that leaves the store, runs on any thread, and comes back.
//!
//! The store goes on changing meanwhile, so what comes back counts only if it is still the truth: a load
//! by its ticket, and a spill by the number of the chunk's last edit.

use super::origins::{Origin, Wanted};
use super::regions::Laying;
use super::scratch::{Scratch, Spilled};
use crate::edit::State;
use crate::maps::{Arrival, Listing, ReadChunks};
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
    /// Those that may not be stored, in parts of the index that have not been read.
    unlisted: Vec<ChunkKey>,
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
    listing: Option<Listing>,
    /// Those that the listing has shown not to be stored.
    absent: Vec<ChunkKey>,
    laying: Option<Laying>,
}

impl Load {
    /// Reads and decodes the chunks. `in_parallel` shares that among rayon's threads.
    pub fn run(mut self, in_parallel: bool) -> Loaded {
        let _span = tracing::debug_span!("load", chunks = self.claim.tickets.len()).entered();
        let (mut chunks, mut absent, mut listing) = (Vec::new(), Vec::new(), None);
        match (!self.unlisted.is_empty()).then(|| Listing::read(&self.origin, &self.name, &self.unlisted)) {
            Some(Ok(read)) => {
                for key in self.unlisted {
                    if read.keys.contains(&key) { &mut self.stored } else { &mut absent }.push(key);
                }
                listing = Some(read);
            }
            Some(Err(error)) => {
                let error = CellError::from(error);
                chunks.extend(self.unlisted.iter().map(|key| (*key, Err(error.clone()))));
            }
            None => {}
        }
        let wanted = Wanted { map: &self.name, size: self.size, keys: &self.stored, in_parallel };
        chunks.extend(match &mut self.laying {
            Some(laying) => laying.run(&self.stored, in_parallel),
            None => (self.read)(&self.origin, wanted, &self.spilled),
        });
        Loaded { chunks, listing, absent, claim: self.claim, laying: self.laying }
    }
}

impl Loaded {
    /// Whether some chunks were only asked of a [`Remote`](super::Remote), so that waiting will not bring them.
    pub fn is_put_off(&self) -> bool {
        self.chunks.len() + self.absent.len() < self.claim.tickets.len()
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
            if !self.contents.lacks((map, key)) || tickets.contains_key(&key) {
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
        let unlisted = stored.extract_if(.., |key| self.contents.map_index(map).is_unread(*key)).collect();
        let laying = if map == MapRef::Brushes { self.laying(&stored) } else { None };
        let (layer, size) = (self.contents.maps.any(map), self.contents.chunk_size());
        let (claim, name) =
            (Claim { lineage: self.contents.lineage, map, tickets }, layer.index().name().to_owned());
        Load {
            claim,
            name,
            size,
            stored,
            unlisted,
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
    pub fn finish_load(&mut self, Loaded { claim, mut chunks, listing, absent, laying }: Loaded) {
        if claim.lineage != self.contents.lineage || !self.contents.maps.has(claim.map) {
            return;
        }
        let map = claim.map;
        if let Some(listing) = listing {
            self.contents_mut().maps.any_mut(map).index_mut().take_listing(listing);
        }
        let loading = &mut self.ledgers[map].loading;
        for key in absent {
            if loading.get(&key) == claim.tickets.get(&key) {
                loading.remove(&key);
            }
        }
        chunks.retain(|(key, _)| loading.get(key) == claim.tickets.get(key));
        if let Some(laying) = &laying {
            // If they do not fit together, each is tried alone below.
            _ = self.take_regions(
                &Vec::from_iter(chunks.iter().filter(|own| own.1.is_ok()).map(|own| own.0)),
                laying,
            );
        }
        for (key, chunk) in chunks {
            let chunk = match &laying {
                Some(laying) => chunk.and_then(|chunk| self.hold_regions(key, laying).map(|()| chunk)),
                None => chunk,
            };
            self.take_in((map, key), chunk);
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
