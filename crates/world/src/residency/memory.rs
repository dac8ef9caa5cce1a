//! Keeping the chunks in memory under a cap.

use super::Scratch;
use crate::{World, WorldError};
use std::collections::BTreeSet;
use tilecraft_grid::ChunkKey;

/// How many chunks a blocking call spills at a time.
const SPILL_GROUP: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Memory {
    cap: Option<usize>,
    pub(crate) scratch: Option<Scratch>,
    /// Counts blocking calls and streaming updates. What was used in the current one stays in memory.
    pub(crate) round: u64,
    /// The areas that a stream holds, which are never freed.
    pub(crate) held: Vec<tilecraft_grid::CellBox>,
    pub(super) tickets: u64,
    /// How many blocking calls are under way, one inside another.
    pub(super) depth: u32,
    /// In a world whose chunks someone else fetches, as a live replica does: those that loads have wanted,
    /// each with its layer.
    pub(crate) requests: Option<BTreeSet<(usize, ChunkKey)>>,
}

impl Memory {
    /// Whether a load is waiting for someone else, so that waiting for it here would never end.
    pub(crate) fn has_requests(&self) -> bool {
        self.requests.as_ref().is_some_and(|requests| !requests.is_empty())
    }
}

/// What a world's base chunks take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The bytes of the chunks in memory.
    pub bytes: usize,
    /// How far that is above the cap. It stays above 0 while the chunks that must stay are too many: those
    /// in use, those of held areas, and unsaved ones if there is no scratch store.
    pub overrun: usize,
    /// How many unsaved chunks the scratch store has.
    pub spilled_chunks: usize,
}

impl World {
    /// Limits the bytes of base chunks in memory; there is no limit by default. The chunks that were used
    /// longest ago are freed first, by each [`Stream`](crate::Stream) update and at the start of each
    /// `_blocking` call, which then loads all that it needs.
    pub fn set_memory_cap(&mut self, bytes: Option<usize>) {
        self.memory.cap = bytes;
    }

    /// What [`set_memory_cap`](Self::set_memory_cap) set.
    pub fn memory_cap(&self) -> Option<usize> {
        self.memory.cap
    }

    /// Gives unsaved chunks somewhere to go under the cap. Without it they stay in memory until saved.
    pub fn set_scratch(&mut self, scratch: Scratch) {
        self.memory.scratch = Some(scratch);
    }

    /// What its base chunks take.
    pub fn memory_use(&self) -> MemoryUse {
        let ledgers = || self.layers.iter().map(|layer| layer.ledger());
        let bytes = ledgers().map(|ledger| ledger.bytes()).sum::<usize>();
        MemoryUse {
            bytes,
            overrun: bytes.saturating_sub(self.memory.cap.unwrap_or(usize::MAX)),
            spilled_chunks: ledgers().map(|ledger| ledger.spilled.len()).sum(),
        }
    }

    /// The chunks to free to get well under the cap, so that this is seldom needed; none if the cap holds.
    pub(crate) fn over_cap(&self, is_held: impl Fn(ChunkKey) -> bool) -> Vec<(usize, ChunkKey)> {
        let (Some(cap), used @ MemoryUse { overrun: 1.., .. }) = (self.memory.cap, self.memory_use()) else {
            return Vec::new();
        };
        let mut idle = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            let chunks = layer.ledger().resident().iter().filter(|&(&key, resident)| {
                resident.used < self.memory.round
                    && (self.memory.scratch.is_some() || !layer.ledger().is_only_in_memory(key))
                    && !is_held(key)
            });
            idle.extend(chunks.map(|(&key, resident)| (resident.used, index, key, resident.bytes)));
        }
        idle.sort_unstable_by_key(|&(used, ..)| used);
        let mut excess = used.bytes - (cap - cap / 8);
        let needed = idle.into_iter().take_while(|&(.., bytes)| {
            let before = excess;
            excess = excess.saturating_sub(bytes);
            before > 0
        });
        needed.map(|(_, layer, key, _)| (layer, key)).collect()
    }

    /// Frees chunks until the [cap](Self::set_memory_cap) holds, spilling unsaved ones. Every other
    /// `_blocking` call begins with this, so it is needed only by a program that makes none.
    ///
    /// # Errors
    /// If the scratch store cannot be written. What could not be spilled is still in memory.
    pub fn trim_blocking(&mut self) -> Result<(), WorldError> {
        // An outer call has loaded what it needs, and would only load it again.
        if self.memory.depth > 0 {
            return Ok(());
        }
        self.memory.round += 1;
        // Holds end with their stream.
        let held = if self.patches.is_watched() { self.memory.held.clone() } else { Vec::new() };
        let size = self.chunk_size();
        for group in
            self.over_cap(|key| held.iter().any(|&area| size.clip(key, area).is_some())).chunks(SPILL_GROUP)
        {
            let spilt = self.begin_spill(group).map_or(Ok(()), |spill| self.finish_spill(spill.run(true)));
            group.iter().for_each(|&(layer, key)| self.layers[layer].unload(key));
            spilt?;
        }
        Ok(())
    }
}
