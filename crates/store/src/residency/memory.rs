//! Keeping the chunks in memory under a cap.

use super::Scratch;
use crate::{CellError, Need, Store};
use tilecraft_grid::ChunkKey;

/// How many chunks a blocking call spills at a time.
const SPILL_GROUP: usize = 256;

/// What it takes to keep track of a spilled chunk, and then to save it. That comes out of the cap, up to seven eighths of it.
const BYTES_PER_SPILLED: usize = 650;

#[derive(Debug, Default)]
pub(crate) struct Memory {
    cap: Option<usize>,
    pub(super) scratch: Option<Scratch>,
    /// What was used in the current one stays in memory.
    pub(crate) round: u64,
    pub(super) tickets: u64,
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

impl Store {
    /// Limits the bytes of chunks in memory; there is no limit by default. Nothing is freed until someone
    /// [trims](Self::trim_blocking) the store, or frees what is [over the cap](Self::over_cap).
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

    /// Whether it has a scratch store.
    pub fn has_scratch(&self) -> bool {
        self.memory.scratch.is_some()
    }

    /// What its chunks take.
    pub fn memory_use(&self) -> MemoryUse {
        let bytes = self.ledgers.values().map(|ledger| ledger.bytes()).sum::<usize>();
        MemoryUse {
            bytes,
            overrun: bytes.saturating_sub(self.memory.cap.unwrap_or(usize::MAX)),
            spilled_chunks: self.ledgers.values().map(|ledger| ledger.spilled.len()).sum(),
        }
    }

    /// How many chunks have been edited since the last save.
    pub fn unsaved_chunks(&self) -> usize {
        self.ledgers.values().map(|ledger| ledger.unsaved.len()).sum()
    }

    /// Begins a round, such as a frame. What is loaded or [touched](Self::touch) in it is not over the cap
    /// until the next.
    pub fn next_round(&mut self) {
        self.memory.round += 1;
    }

    /// The number of the current round.
    pub fn round(&self) -> u64 {
        self.memory.round
    }

    /// Counts a chunk that is in memory as used in this round.
    pub fn touch(&mut self, (map, key): Need) {
        self.ledgers[map].touch(key, self.memory.round);
    }

    /// The round in which a chunk was last used, if it is in memory.
    pub fn last_used(&self, (map, key): Need) -> Option<u64> {
        self.ledgers[map].resident().get(&key).map(|resident| resident.used)
    }

    /// The chunks to free to get well under the cap, so that this is seldom needed; none if the cap holds.
    pub fn over_cap(&self, is_held: &dyn Fn(ChunkKey) -> bool) -> Vec<Need> {
        let used = self.memory_use();
        let room = |cap: usize| cap - (used.spilled_chunks * BYTES_PER_SPILLED).min(cap - cap / 8);
        let Some(cap) = self.memory.cap.map(room).filter(|cap| used.bytes > *cap) else { return Vec::new() };
        let mut idle = Vec::new();
        for (map, ledger) in self.ledgers.iter() {
            let chunks = ledger.resident().iter().filter(|&(&key, resident)| {
                resident.used < self.memory.round
                    && (self.memory.scratch.is_some() || !ledger.is_only_in_memory(key))
                    && !is_held(key)
            });
            idle.extend(chunks.map(|(&key, resident)| (resident.used, map, key, resident.bytes)));
        }
        idle.sort_unstable_by_key(|&(used, ..)| used);
        let mut excess = used.bytes - (cap - cap / 8);
        let needed = idle.into_iter().take_while(|&(.., bytes)| {
            let before = excess;
            excess = excess.saturating_sub(bytes);
            before > 0
        });
        needed.map(|(_, map, key, _)| (map, key)).collect()
    }

    /// Begins a round, and frees chunks until the cap holds, spilling unsaved ones.
    ///
    /// # Errors
    /// If the scratch store cannot be written. What could not be spilled is still in memory.
    pub fn trim_blocking(&mut self, is_held: &dyn Fn(ChunkKey) -> bool) -> Result<(), CellError> {
        self.next_round();
        let over = self.over_cap(is_held);
        for group in over.chunks(SPILL_GROUP) {
            let spilt = self.begin_spill(group).map_or(Ok(()), |spill| self.finish_spill(spill.run(true)));
            group.iter().for_each(|&need| self.unload_chunk(need));
            spilt?;
        }
        if !over.is_empty() {
            self.free_index(&mut |_| true);
        }
        Ok(())
    }
}
