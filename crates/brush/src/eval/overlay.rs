//! The difference that brushes make, and composing it with base chunks.

use super::harm::{Inspection, is_built};
use crate::paint::Canvas;
use crate::{Diagnostic, Rect};
use rustc_hash::FxHashMap;
use tilecraft_grid::{CellPos, Chunk, ChunkKey, ChunkSize, Loose, PackedChunk, SharedChunk, Slot, Tile};
use tilecraft_morsels::Buffer;

/// A tile that a brush or a pin puts in a cell, or with `None` takes out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellChange {
    /// The cell.
    pub cell: CellPos,
    /// The slot within it.
    pub slot: Slot,
    /// What the slot holds afterwards.
    pub tile: Option<Tile>,
}

impl CellChange {
    /// Orders by slot, Z, X and Y, in one comparison.
    #[inline]
    fn key(&self) -> u128 {
        let unsigned = |value: i32| u128::from(value.abs_diff(i32::MIN));
        (self.slot.index() as u128) << 96
            | unsigned(self.cell.z) << 64
            | unsigned(self.cell.x) << 32
            | unsigned(self.cell.y)
    }
}

/// The state that a placed prefab gives the block in one slot of a cell, as its [data](crate::Content::Data).
type BlockState = (Slot, CellPos, Buffer);

/// The cells of some columns that differ from the base, at every height. It is derived, and never saved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlay {
    columns: Rect,
    size: ChunkSize,
    /// Each list is sorted by `CellChange::key`, and none is empty.
    chunks: FxHashMap<ChunkKey, Vec<CellChange>>,
    /// Each list is sorted by slot and cell, and none is empty.
    states: FxHashMap<ChunkKey, Vec<BlockState>>,
    loose: Instances,
    removed: Instances,
    diagnostics: Vec<Diagnostic>,
}

impl Overlay {
    pub(super) fn empty(columns: Rect, size: ChunkSize) -> Self {
        Self {
            columns,
            size,
            chunks: FxHashMap::default(),
            states: FxHashMap::default(),
            loose: Instances::default(),
            removed: Instances::default(),
            diagnostics: Vec::new(),
        }
    }

    pub(super) fn from_canvas(inspection: Inspection<'_, '_>, columns: Rect) -> Self {
        let (canvas, size) = (&mut *inspection.canvas, inspection.size);
        let (rules, mut overlay, mut replaced) = (canvas.rules, Self::empty(columns, size), Vec::new());
        canvas.differences(columns, |change, base| {
            overlay
                .chunks
                .entry(size.key_of(change.cell))
                .or_insert_with(|| Vec::with_capacity(32))
                .push(change);
            if base.is_some_and(|base| is_built(rules, change.slot, base)) {
                replaced.push(change.cell.into());
            }
        });
        overlay.chunks.values_mut().for_each(|changes| changes.sort_by_key(|change| change.slot));
        overlay.gather_states(canvas);
        canvas.visit_loose(columns, |cell, entry| {
            let list = match (entry.is_base(), entry.is_shown()) {
                (true, false) => &mut overlay.removed,
                (false, true) => &mut overlay.loose,
                _ => return,
            };
            list.0.entry(size.key_of(cell)).or_default().push((cell, entry.loose));
        });
        let is_here = |diagnostic: &&Diagnostic| diagnostic.at.is_some_and(|at| columns.contains(at.into()));
        overlay.diagnostics = canvas.diagnostics.iter().filter(is_here).cloned().collect();
        // A fault that has been painted or pinned over is no longer one.
        let mut stands = |at: CellPos| canvas.tile(Slot::Body, at) == rules.fallback();
        overlay.diagnostics.retain(|diagnostic| diagnostic.at.is_some_and(&mut stands));
        let mut harms = inspection.run(&Vec::from_iter(overlay.chunks()), replaced);
        harms.sort_by_cached_key(ToString::to_string);
        harms.dedup();
        overlay.diagnostics.append(&mut harms);
        overlay.sort_diagnostics();
        overlay
    }

    /// Takes the states of the blocks that placements show.
    fn gather_states(&mut self, canvas: &mut Canvas<'_>) {
        let (mut states, columns) = (std::collections::BTreeMap::new(), self.columns);
        let placements: Vec<_> =
            canvas.authors().filter_map(|brush| Some((brush.id, brush.stamp.as_ref()?))).collect();
        for (id, stamp) in placements {
            for (cell, slot, state) in
                stamp.block_states(columns).filter(|own| columns.contains(own.0.into()))
            {
                let top = canvas.deeds(cell.into()).at(slot, cell.y).next().and_then(|deed| deed.brush);
                states.extend(top.filter(|top| top.id == id).map(|_| ((slot, cell), state)));
            }
        }
        for ((slot, cell), state) in states {
            self.states.entry(self.size.key_of(cell)).or_default().push((slot, cell, state.clone()));
        }
    }

    /// The states that placed prefabs give their blocks in one chunk, sorted by slot and cell. Each is the
    /// [data](crate::Content::Data) that the prefab holds for that cell.
    pub fn block_states(&self, key: ChunkKey) -> &[(Slot, CellPos, Buffer)] {
        self.states.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Takes over the states in some columns, and returns the chunks in which that makes a difference.
    fn splice_states(&mut self, newer: &Self, shared: Rect) -> Vec<ChunkKey> {
        let is_shared = |state: &&BlockState| shared.contains(state.1.into());
        let mut keys: Vec<_> = self.states.keys().chain(newer.states.keys()).copied().collect();
        keys.retain(|key| {
            let kept = self.block_states(*key).iter().filter(|state| !is_shared(state));
            let mut joined: Vec<_> =
                kept.chain(newer.block_states(*key).iter().filter(is_shared)).cloned().collect();
            joined.sort_by_key(|(slot, cell, _)| (*slot, *cell));
            let differs = joined != self.block_states(*key);
            if joined.is_empty() {
                self.states.remove(key)
            } else {
                self.states.insert(*key, joined)
            };
            differs
        });
        keys
    }

    /// The loose instances that brushes and pins add to one chunk, each with its cell, sorted by Z, X, Y and
    /// instance.
    pub fn loose(&self, key: ChunkKey) -> &[(CellPos, Loose)] {
        self.loose.of(key)
    }

    /// The loose instances of the base that brushes and pins take out of one chunk, sorted likewise.
    pub fn removed_loose(&self, key: ChunkKey) -> &[(CellPos, Loose)] {
        self.removed.of(key)
    }

    /// Whether it changes anything in one chunk.
    pub fn alters(&self, key: ChunkKey) -> bool {
        self.chunks.contains_key(&key) || self.loose.0.contains_key(&key) || self.removed.0.contains_key(&key)
    }

    /// Whether it does the same to one chunk as `other`.
    pub fn agrees_with(&self, other: &Self, key: ChunkKey) -> bool {
        self.changes(key) == other.changes(key)
            && self.block_states(key) == other.block_states(key)
            && (self.loose(key), self.removed_loose(key)) == (other.loose(key), other.removed_loose(key))
    }

    /// The chunks to which it does something else than `other` does, each once.
    pub fn chunks_unlike(&self, other: &Self) -> impl Iterator<Item = ChunkKey> {
        let keys = self.chunks().chain(other.chunks().filter(|key| !self.alters(*key)));
        keys.filter(|key| !other.agrees_with(self, *key))
    }

    fn sort_diagnostics(&mut self) {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.at.map(|at| (at.z, at.x, at.y)));
    }

    /// The columns that it is for.
    pub fn columns(&self) -> Rect {
        self.columns
    }

    /// The size of its chunks.
    pub fn chunk_size(&self) -> ChunkSize {
        self.size
    }

    /// Whether it changes no cell.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty() && self.loose.0.is_empty() && self.removed.0.is_empty()
    }

    /// The chunks that it changes, in no particular order. The base may have nothing in some of them.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        let removed = self.removed.0.keys().filter(|key| !self.loose.0.contains_key(key));
        let others = self.loose.0.keys().chain(removed).filter(|key| !self.chunks.contains_key(key));
        self.chunks.keys().chain(others).copied()
    }

    /// Its changes to one chunk, each slot of a cell at most once.
    pub fn changes(&self, key: ChunkKey) -> &[CellChange] {
        self.chunks.get(&key).map_or(&[], Vec::as_slice)
    }

    /// What could not be built in its columns, and each cell where a brush harms something that was
    /// placed, by Z, X and Y. [`Diagnostic::condense`] makes a shorter list for people.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// One slot of chunk `key` with the changes made, given the same of the base; `None` if it is
    /// empty. Where there are no changes, the result is `base` itself and nothing is copied.
    pub fn compose(
        &self,
        key: ChunkKey,
        slot: Slot,
        base: Option<&SharedChunk<PackedChunk<Tile>>>,
    ) -> Option<SharedChunk<PackedChunk<Tile>>> {
        let all = self.changes(key);
        let own = &all[all.partition_point(|p| p.slot < slot)..all.partition_point(|p| p.slot <= slot)];
        if own.is_empty() {
            return base.cloned();
        }
        let mut chunk = base.map_or_else(|| PackedChunk::new(self.size), |base| PackedChunk::clone(base));
        for change in own {
            chunk.set(self.size.split(change.cell).1, change.tile);
        }
        (!chunk.is_empty()).then(|| chunk.into())
    }

    /// Takes over from `newer` the columns that both have, and returns exactly the chunks in which
    /// that makes a difference, sorted. Both must come from evaluators with one chunk size.
    ///
    /// A chunk whose base has changed needs composing again as well.
    pub fn splice(&mut self, newer: &Self) -> Vec<ChunkKey> {
        let shared = self.columns.intersection(newer.columns);
        let is_shared = |change: &&CellChange| shared.contains(change.cell.into());
        let overlaps =
            |key: &ChunkKey| self.size.chunk_box(*key).is_some_and(|cells| shared.intersects(cells.into()));
        let mut changed: Vec<_> = self.chunks().chain(newer.chunks()).filter(overlaps).collect();
        changed.sort_unstable_by_key(|key| key.to_array());
        changed.dedup();
        changed.retain(|key| {
            let (old, new) = (self.changes(*key), newer.changes(*key).iter().filter(is_shared));
            if old.iter().filter(is_shared).eq(new.clone()) {
                return false;
            }
            let mut joined: Vec<_> =
                old.iter().filter(|change| !is_shared(change)).chain(new).copied().collect();
            joined.sort_by_key(CellChange::key);
            if joined.is_empty() {
                self.chunks.remove(key)
            } else {
                self.chunks.insert(*key, joined)
            };
            true
        });
        changed.extend(self.splice_states(newer, shared));
        changed.extend(self.loose.splice(&newer.loose, shared));
        changed.extend(self.removed.splice(&newer.removed, shared));
        changed.sort_unstable_by_key(|key| key.to_array());
        changed.dedup();
        let is_shared = |diagnostic: &Diagnostic| diagnostic.at.is_some_and(|at| shared.contains(at.into()));
        self.diagnostics.retain(|diagnostic| !is_shared(diagnostic));
        self.diagnostics.extend(newer.diagnostics.iter().filter(|diagnostic| is_shared(diagnostic)).cloned());
        self.sort_diagnostics();
        changed
    }
}

/// Loose instances by chunk. Each list is sorted by Z, X, Y and instance, and none is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Instances(FxHashMap<ChunkKey, Vec<(CellPos, Loose)>>);

impl Instances {
    fn of(&self, key: ChunkKey) -> &[(CellPos, Loose)] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Takes over those in some columns, and returns the chunks in which that makes a difference.
    fn splice(&mut self, newer: &Self, shared: Rect) -> Vec<ChunkKey> {
        let is_shared = |own: &&(CellPos, Loose)| shared.contains(own.0.into());
        let mut keys: Vec<_> = self.0.keys().chain(newer.0.keys()).copied().collect();
        keys.retain(|key| {
            let (old, new) = (self.of(*key), newer.of(*key).iter().filter(is_shared));
            if old.iter().filter(is_shared).eq(new.clone()) {
                return false;
            }
            let mut joined: Vec<_> = old.iter().filter(|own| !is_shared(own)).chain(new).copied().collect();
            joined.sort_by_key(|(cell, _)| (cell.z, cell.x));
            if joined.is_empty() {
                self.0.remove(key)
            } else {
                self.0.insert(*key, joined)
            };
            true
        });
        keys
    }
}
