//! What the brushes were last found to do, kept for the places that someone has looked at.

use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Weak};
use tilecraft_brush::{CellChange, Evaluator, Overlay, Rect, Region};
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize, StackKey};

/// Brushes read a margin around what they paint, so narrow chunks are evaluated several stacks at a time.
const LEAST_WIDTH: u32 = 32;

struct Patch {
    /// `None` until the first evaluation arrives.
    overlay: Option<Arc<Overlay>>,
    /// The columns in which `overlay` may be out of date.
    stale: Rect,
    /// The number of an edit that `overlay` takes account of, with all before it.
    as_of: u64,
    /// The evaluation that is under way: its ticket, and the columns that have gone stale since it began.
    running: Option<(u64, Rect)>,
}

/// What has changed since a stream last looked.
#[derive(Debug, Default)]
pub(crate) struct News {
    /// For each chunk, a box around the tiles that changed; `None` if only other maps did.
    pub(crate) chunks: FxHashMap<ChunkKey, Option<CellBox>>,
    /// Where brushes may have begun to paint.
    pub(crate) painted: Vec<Rect>,
}

impl News {
    fn add(&mut self, key: ChunkKey, tiles: Option<CellBox>) {
        let own = self.chunks.entry(key).or_default();
        *own = own.iter().copied().chain(tiles).reduce(CellBox::union);
    }
}

/// A patch is a block of whole stacks. Its key counts patches as a [`StackKey`] counts stacks.
pub(crate) struct Patches {
    chunk_size: ChunkSize,
    /// A patch's columns, as a chunk size one cell tall.
    pub(crate) size: ChunkSize,
    patches: FxHashMap<StackKey, Patch>,
    /// Those that have an overlay which is out of date.
    stale: FxHashSet<StackKey>,
    /// Chunks of `patches` that have changed and have not been reported.
    changed: FxHashSet<ChunkKey>,
    /// The stream that wants `news`, while it lives.
    watcher: Weak<()>,
    pub(crate) news: News,
    tickets: u64,
}

impl Patches {
    pub(crate) fn new(chunk_size: ChunkSize) -> Self {
        let [x, z] = [chunk_size.x(), chunk_size.z()].map(|side| LEAST_WIDTH.next_multiple_of(side));
        let size = ChunkSize::new(x, 1, z).expect("a world's chunks are far below the largest size");
        let (patches, stale, changed, watcher, news) = Default::default();
        Self { chunk_size, size, patches, stale, changed, watcher, news, tickets: 0 }
    }

    /// Gathers news for `watcher` from now on, and says whether that was so already.
    pub(crate) fn watch(&mut self, watcher: &Arc<()>) -> bool {
        let was = self.watcher.as_ptr() == Arc::as_ptr(watcher);
        if !was {
            (self.watcher, self.news) = (Arc::downgrade(watcher), News::default());
        }
        was
    }

    /// The latest evaluation of each patch.
    pub(crate) fn overlays(&self) -> impl Iterator<Item = &Overlay> {
        self.patches.values().filter_map(|patch| patch.overlay.as_deref())
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.watcher.strong_count() > 0
    }

    pub(crate) fn key_of(&self, chunk: ChunkKey) -> StackKey {
        let stacks = |patch: u32, chunk: u32| (patch / chunk) as i32;
        let (x, z) = (stacks(self.size.x(), self.chunk_size.x()), stacks(self.size.z(), self.chunk_size.z()));
        StackKey::new(chunk.x.div_euclid(x), chunk.z.div_euclid(z))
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

    /// Notes that brushes have changed, and may now paint something else in `region`.
    pub(crate) fn outdate(&mut self, region: &Region) {
        if self.is_watched() {
            self.news.painted.extend(region.rects());
        }
        self.mark_stale(region);
    }

    fn mark_stale(&mut self, region: &Region) {
        for &rect in region.rects() {
            let keys: Vec<_> = if self.count_in(rect) <= self.patches.len() as u128 {
                rect.stacks(self.size).collect()
            } else {
                self.patches
                    .keys()
                    .copied()
                    .filter(|&key| Rect::of_stack(key, self.size).intersects(rect))
                    .collect()
            };
            for key in keys {
                if let Some(patch) = self.patches.get_mut(&key) {
                    let part = rect.intersection(Rect::of_stack(key, self.size));
                    patch.stale = patch.stale.union(part);
                    patch.running.iter_mut().for_each(|(_, since)| *since = since.union(part));
                    self.stale.extend(patch.overlay.is_some().then_some(key));
                }
            }
        }
    }

    /// Notes that base tiles have changed inside one chunk.
    pub(crate) fn base_changed(&mut self, cells: CellBox, brushes: &Evaluator) {
        let chunk = self.chunk_size.key_of(cells.min());
        self.note(chunk, Some(cells));
        if !self.patches.is_empty() {
            self.mark_stale(&brushes.base_changed(cells));
        }
    }

    /// Notes that a chunk must be composed again. `tiles` is around those of its tiles that differ, if any do.
    pub(crate) fn note(&mut self, chunk: ChunkKey, tiles: Option<CellBox>) {
        if self.patches.contains_key(&self.key_of(chunk)) {
            self.changed.insert(chunk);
        }
        if self.is_watched() {
            self.news.add(chunk, tiles);
        }
    }

    /// The columns to evaluate before the patch can be used; `None` if it is up to date.
    pub(crate) fn work_for(&self, key: StackKey) -> Option<Rect> {
        Some(self.patches.get(&key).map_or(Rect::of_stack(key, self.size), |patch| patch.stale))
            .filter(|rect| !rect.is_empty())
    }

    /// Notes that an evaluation of what [`work_for`](Self::work_for) says begins, and gives its ticket. An
    /// earlier one no longer counts.
    pub(crate) fn begin(&mut self, key: StackKey) -> u64 {
        self.tickets += 1;
        let new = || Patch { overlay: None, stale: Rect::of_stack(key, self.size), as_of: 0, running: None };
        self.patches.entry(key).or_insert_with(new).running = Some((self.tickets, Rect::EMPTY));
        self.tickets
    }

    /// Takes an evaluation that began after edit `as_of`.
    pub(crate) fn finish(&mut self, key: StackKey, ticket: u64, as_of: u64, overlay: Overlay) {
        let Some(patch) = self.patches.get_mut(&key) else { return };
        let Some((_, since)) = patch.running.take_if(|(own, _)| *own == ticket) else { return };
        (patch.stale, patch.as_of) = (since, as_of);
        if since.is_empty() {
            self.stale.remove(&key);
        } else {
            self.stale.insert(key);
        }
        let Some(own) = &mut patch.overlay else { return patch.overlay = Some(Arc::new(overlay)) };
        let (old, mut changes) = (own.clone(), Vec::new());
        for chunk in Arc::make_mut(own).splice(&overlay) {
            changes.push((chunk, around_difference(old.changes(chunk), own.changes(chunk))));
        }
        changes.into_iter().for_each(|(chunk, tiles)| self.note(chunk, tiles));
    }

    /// The patch's overlay, if it is up to date or at least takes account of edit `number`.
    pub(crate) fn overlay_as_of(&self, key: StackKey, number: u64) -> Option<&Arc<Overlay>> {
        self.patches
            .get(&key)
            .filter(|patch| patch.stale.is_empty() || patch.as_of >= number)?
            .overlay
            .as_ref()
    }

    /// The patch's overlay, if it is up to date.
    pub(super) fn overlay(&self, key: StackKey) -> Option<&Overlay> {
        self.overlay_as_of(key, u64::MAX).map(Arc::as_ref)
    }

    pub(crate) fn stale(&self) -> &FxHashSet<StackKey> {
        &self.stale
    }

    /// Forgets a patch that could not be evaluated, and counts what it painted as changed.
    pub(crate) fn discard(&mut self, key: StackKey) {
        self.stale.remove(&key);
        let overlay = self.patches.get_mut(&key).and_then(|patch| patch.overlay.take());
        overlay.iter().flat_map(|overlay| overlay.chunks()).for_each(|chunk| self.note(chunk, None));
        self.patches.remove(&key);
    }

    pub(super) fn take_changed(&mut self) -> Vec<ChunkKey> {
        let mut changed: Vec<_> = self.changed.drain().collect();
        changed.sort_unstable();
        changed
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(Rect) -> bool) {
        self.patches.retain(|&key, _| keep(Rect::of_stack(key, self.size)));
        self.stale.retain(|key| self.patches.contains_key(key));
        self.changed.retain(|key| keep(Rect::of_stack((*key).into(), self.chunk_size)));
    }
}

/// A box around the cells in which two lists of one chunk's placements differ.
fn around_difference(old: &[CellChange], new: &[CellChange]) -> Option<CellBox> {
    let mut unmatched: FxHashSet<_> = old.iter().map(|p| (p.cell, p.slot, p.tile)).collect();
    let added =
        new.iter().filter(|p| !unmatched.remove(&(p.cell, p.slot, p.tile))).map(|p| CellBox::single(p.cell));
    let added = added.reduce(CellBox::union);
    unmatched.into_iter().map(|(cell, ..)| CellBox::single(cell)).chain(added).reduce(CellBox::union)
}
