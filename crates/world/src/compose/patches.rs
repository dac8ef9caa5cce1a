//! What the brushes were last found to do, kept for the places that someone has looked at.

use rustc_hash::{FxHashMap, FxHashSet};
use tilecraft_brush::{Evaluator, Overlay, Rect, Region, StackKey};
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize};

/// Brushes read a margin around what they paint, so narrow chunks are evaluated several stacks at a time.
const LEAST_WIDTH: u32 = 32;

struct Patch {
    overlay: Overlay,
    /// The columns in which `overlay` may be out of date.
    stale: Rect,
}

/// A patch is a block of whole stacks. Its key counts patches as a [`StackKey`] counts stacks.
pub(crate) struct Patches {
    chunk_size: ChunkSize,
    /// A patch's columns, as a chunk size one cell tall.
    pub(super) size: ChunkSize,
    patches: FxHashMap<StackKey, Patch>,
    stale: FxHashSet<StackKey>,
    /// Chunks of `patches` that have changed and have not been reported.
    changed: FxHashSet<ChunkKey>,
    /// Whether anything has been edited since the streamer was last told.
    pub(super) edited: bool,
}

impl Patches {
    pub(crate) fn new(chunk_size: ChunkSize) -> Self {
        let [x, z] = [chunk_size.x(), chunk_size.z()].map(|side| LEAST_WIDTH.next_multiple_of(side));
        let size = ChunkSize::new(x, 1, z).expect("a world's chunks are far below the largest size");
        let (patches, stale, changed) = Default::default();
        Self { chunk_size, size, patches, stale, changed, edited: false }
    }

    pub(super) fn key_of(&self, chunk: ChunkKey) -> StackKey {
        let stacks = |patch: u32, chunk: u32| (patch / chunk) as i32;
        let (x, z) = (stacks(self.size.x(), self.chunk_size.x()), stacks(self.size.z(), self.chunk_size.z()));
        ChunkKey::new(chunk.x.div_euclid(x), 0, chunk.z.div_euclid(z)).into()
    }

    /// How many patches `columns` touches.
    pub(super) fn count_in(&self, columns: Rect) -> u128 {
        let flat = |column: tilecraft_brush::Column| column.at(0);
        if columns.is_empty() {
            0
        } else {
            self.size.count_keys_in(CellBox::new(flat(columns.min()), flat(columns.max())))
        }
    }

    /// Notes that brushes may now paint something else in `region`.
    pub(crate) fn outdate(&mut self, region: &Region) {
        for &rect in region.rects() {
            self.edited = true;
            let keys: Vec<_> = if self.count_in(rect) <= self.patches.len() as u128 {
                rect.stacks(self.size).collect()
            } else {
                self.patches.keys().copied().filter(|key| key.columns(self.size).intersects(rect)).collect()
            };
            for key in keys {
                if let Some(patch) = self.patches.get_mut(&key) {
                    patch.stale = patch.stale.union(rect.intersection(key.columns(self.size)));
                    self.stale.insert(key);
                }
            }
        }
    }

    /// Notes that base cells have changed inside one chunk.
    pub(crate) fn base_changed(&mut self, cells: CellBox, brushes: &Evaluator) {
        self.edited = true;
        if self.patches.is_empty() {
            return;
        }
        let chunk = self.chunk_size.key_of(cells.min());
        if self.patches.contains_key(&self.key_of(chunk)) {
            self.changed.insert(chunk);
        }
        self.outdate(&brushes.base_changed(cells));
    }

    /// The columns to evaluate before the patch can be used; `None` if it is up to date.
    pub(super) fn work_for(&self, key: StackKey) -> Option<Rect> {
        Some(self.patches.get(&key).map_or(key.columns(self.size), |patch| patch.stale))
            .filter(|rect| !rect.is_empty())
    }

    /// Takes the evaluation of what [`work_for`](Self::work_for) said.
    pub(super) fn update(&mut self, key: StackKey, overlay: Overlay) {
        match self.patches.get_mut(&key) {
            Some(patch) => {
                self.changed.extend(patch.overlay.splice(&overlay));
                patch.stale = Rect::EMPTY;
                self.stale.remove(&key);
            }
            None => drop(self.patches.insert(key, Patch { overlay, stale: Rect::EMPTY })),
        }
    }

    /// The patch's overlay, if it is up to date.
    pub(super) fn overlay(&self, key: StackKey) -> Option<&Overlay> {
        self.patches.get(&key).filter(|patch| patch.stale.is_empty()).map(|patch| &patch.overlay)
    }

    pub(super) fn stale(&self) -> Vec<StackKey> {
        self.stale.iter().copied().collect()
    }

    /// Forgets a patch that could not be evaluated, and counts what it painted as changed.
    pub(super) fn discard(&mut self, key: StackKey) {
        self.stale.remove(&key);
        self.changed.extend(self.patches.remove(&key).iter().flat_map(|patch| patch.overlay.chunks()));
    }

    pub(super) fn take_changed(&mut self) -> Vec<ChunkKey> {
        let mut changed: Vec<_> = self.changed.drain().collect();
        changed.sort_unstable();
        changed
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Rect) -> bool) {
        self.patches.retain(|key, _| keep(key.columns(self.size)));
        self.stale.retain(|key| self.patches.contains_key(key));
    }
}
