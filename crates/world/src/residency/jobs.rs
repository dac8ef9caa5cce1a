//! Loads and spills as work that leaves the world, runs on any thread, and comes back.
//!
//! The world goes on changing meanwhile, so what comes back counts only if it is still the truth: a load
//! by its ticket, and a spill by the number of the chunk's last edit.

use super::origins::{Origins, Wanted};
use super::scratch::{Scratch, Spilled};
use crate::layer::{Arrival, ReadChunks};
use crate::storage::Unsaved;
use crate::{World, WorldError, parallel};
use std::sync::Arc;
use tilecraft_grid::{ChunkKey, ChunkSize};

/// Chunks of one map to read.
pub(crate) struct Load {
    layer: usize,
    ticket: u64,
    map: String,
    size: ChunkSize,
    chunks: Vec<(ChunkKey, Option<Spilled>)>,
    origins: Origins,
    read: ReadChunks,
}

pub(crate) struct Loaded {
    layer: usize,
    ticket: u64,
    chunks: Vec<(ChunkKey, Arrival)>,
}

impl Load {
    pub(crate) fn ticket(&self) -> u64 {
        self.ticket
    }

    pub(crate) fn run(self, in_parallel: bool) -> Loaded {
        let _span = tracing::debug_span!("load", chunks = self.chunks.len()).entered();
        let keys: Vec<_> =
            self.chunks.iter().filter(|(_, spilled)| spilled.is_none()).map(|(key, _)| *key).collect();
        let spilled: Vec<_> =
            self.chunks.into_iter().filter_map(|(key, spilled)| Some((key, spilled?))).collect();
        let wanted = Wanted { map: &self.map, size: self.size, keys: &keys, in_parallel };
        Loaded {
            layer: self.layer,
            ticket: self.ticket,
            chunks: (self.read)(&self.origins, wanted, &spilled),
        }
    }
}

/// Unsaved chunks to write to the scratch store, each with its layer and the number of its last edit.
pub(crate) struct Spill {
    chunks: Vec<(usize, ChunkKey, u64, Arc<dyn Unsaved>)>,
    scratch: Scratch,
}

pub(crate) struct Spilt(Vec<(usize, ChunkKey, u64, Result<Spilled, WorldError>)>);

impl Spill {
    pub(crate) fn run(self, in_parallel: bool) -> Spilt {
        let _span = tracing::debug_span!("spill", chunks = self.chunks.len()).entered();
        let spill = |(layer, key, edit, chunk): &(usize, ChunkKey, u64, Arc<dyn Unsaved>)| {
            (*layer, *key, *edit, chunk.spill(&self.scratch).map_err(WorldError::from))
        };
        Spilt(if in_parallel {
            parallel::map(&self.chunks, spill)
        } else {
            self.chunks.iter().map(spill).collect()
        })
    }
}

impl World {
    /// Begins to load those of `keys` that a layer lacks. An earlier load of any of them no longer counts.
    pub(crate) fn begin_load(&mut self, layer: usize, keys: impl IntoIterator<Item = ChunkKey>) -> Load {
        self.memory.tickets += 1;
        let (ticket, size, origins) = (self.memory.tickets, self.chunk_size(), self.storage.origins());
        let read = self.layers[layer].reader();
        let ledger = self.layers[layer].ledger_mut();
        let keys = keys.into_iter().filter(|&key| ledger.lacks(key));
        let mut chunks: Vec<_> = keys.map(|key| (key, ledger.spilled.get(&key).cloned())).collect();
        if let Some(requests) = &mut self.memory.requests {
            requests
                .extend(chunks.extract_if(.., |(_, spilled)| spilled.is_none()).map(|(key, _)| (layer, key)));
        }
        for (key, _) in &chunks {
            ledger.loading.insert(*key, ticket);
            ledger.failed.remove(key);
        }
        Load { layer, ticket, map: ledger.name.clone(), size, chunks, origins, read }
    }

    /// The ticket of the load that a chunk is waiting for.
    pub(crate) fn load_ticket(&self, layer: usize, key: ChunkKey) -> Option<u64> {
        self.layers[layer].ledger().loading.get(&key).copied()
    }

    /// Forgets a load whose result will never come.
    pub(crate) fn abandon_load(&mut self, ticket: u64, chunks: &[(usize, ChunkKey)]) {
        for &(layer, key) in chunks {
            if self.load_ticket(layer, key) == Some(ticket) {
                self.layers[layer].ledger_mut().stop_loading(key);
            }
        }
    }

    /// Takes in what was loaded. A chunk that failed is noted with its error.
    pub(crate) fn finish_load(&mut self, loaded: Loaded) {
        let Some(layer) = self.layers.get_mut(loaded.layer) else { return };
        for (key, chunk) in loaded.chunks {
            if layer.ledger().loading.get(&key) == Some(&loaded.ticket) {
                layer.take_in(key, chunk, self.memory.round);
            }
        }
    }

    /// `None` if there is no scratch store, or none of `chunks` needs one.
    pub(crate) fn begin_spill(&self, chunks: &[(usize, ChunkKey)]) -> Option<Spill> {
        let scratch = self.memory.scratch.clone()?;
        let snapshot = |&(index, key): &(usize, ChunkKey)| {
            let layer = &self.layers[index];
            let edit = *layer.ledger().unsaved.get(&key).filter(|_| layer.ledger().is_only_in_memory(key))?;
            Some((index, key, edit, layer.snapshot(key)))
        };
        let chunks: Vec<_> = chunks.iter().filter_map(snapshot).collect();
        (!chunks.is_empty()).then_some(Spill { chunks, scratch })
    }

    /// Notes what was spilled, which makes it free to leave memory.
    ///
    /// # Errors
    /// For the first chunk that could not be written. It stays in memory.
    pub(crate) fn finish_spill(&mut self, Spilt(chunks): Spilt) -> Result<(), WorldError> {
        let mut failure = None;
        for (layer, key, edit, spilled) in chunks {
            let ledger = self.layers[layer].ledger_mut();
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
