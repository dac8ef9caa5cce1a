//! The writer's books for one map: what its chunks take, and which differ from the file.

use super::scratch::Spilled;
use rustc_hash::FxHashMap;
use tilecraft_grid::ChunkKey;

/// A chunk in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resident {
    pub(crate) bytes: usize,
    /// When it was last loaded or asked for, by the store's count of rounds.
    pub(crate) used: u64,
}

#[derive(Default)]
pub(crate) struct Ledger {
    resident: FxHashMap<ChunkKey, Resident>,
    bytes: usize,
    /// The ticket that the loads of a chunk share. Whatever brings the chunk into memory takes it away, so that
    /// a slow load cannot undo what happened in the meantime.
    pub(super) loading: FxHashMap<ChunkKey, u64>,
    /// Those that differ from the file, emptied ones too, each with the number of its last edit.
    pub(crate) unsaved: FxHashMap<ChunkKey, u64>,
    /// Those of `unsaved` that the scratch store has as they are now.
    pub(crate) spilled: FxHashMap<ChunkKey, Spilled>,
}

impl Ledger {
    /// Notes that a chunk is in memory with so many bytes of cells, or with `None` that it is not.
    pub(super) fn set_resident(&mut self, key: ChunkKey, bytes: Option<usize>, round: u64) {
        let new =
            bytes.map(|bytes| Resident { bytes: bytes + size_of::<(ChunkKey, Resident)>(), used: round });
        let old = match new {
            Some(new) => self.resident.insert(key, new),
            None => self.resident.remove(&key),
        };
        self.bytes = self.bytes + new.map_or(0, |new| new.bytes) - old.map_or(0, |old| old.bytes);
    }

    /// Whether memory is the only place that has the chunk as it is now.
    pub(crate) fn is_only_in_memory(&self, key: ChunkKey) -> bool {
        self.unsaved.contains_key(&key) && !self.spilled.contains_key(&key)
    }

    /// Notes that the edits up to `number` are in the file.
    pub(crate) fn saved(&mut self, number: u64) {
        self.unsaved.retain(|_, edit| *edit > number);
        self.spilled.retain(|key, _| self.unsaved.contains_key(key));
    }

    /// Keeps a chunk that is in memory there for the rest of this round.
    pub(crate) fn touch(&mut self, key: ChunkKey, round: u64) {
        if let Some(resident) = self.resident.get_mut(&key) {
            resident.used = round;
        }
    }

    /// The chunks that are in memory or on their way there.
    pub(crate) fn in_use(&self) -> impl Iterator<Item = ChunkKey> {
        self.resident.keys().chain(self.loading.keys()).copied()
    }

    pub(crate) fn resident(&self) -> &FxHashMap<ChunkKey, Resident> {
        &self.resident
    }

    /// The memory that its resident chunks take.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
