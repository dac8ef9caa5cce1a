//! Keeps a canvas in step with a store, and logs what may look different.

use super::Canvas;
use crate::changes::{Change, ChangeLog};
use rustc_hash::FxHashSet;
use std::sync::{Arc, PoisonError};
use tilecraft_brush::{Evaluator, Part, Rect, Region};
use tilecraft_grid::{ChunkKey, StackKey};
use tilecraft_morsels::Snapshot;
use tilecraft_store::edit::State;
use tilecraft_store::{Contents, MapRef, News};
use tilecraft_tileset::Models;

/// How many earlier copies of the brushes are kept for reuse.
const MOST_SPARES: usize = 3;
/// Taking in this many objects costs about as much as making the rules for a new composer.
const MOST_CAUGHT_UP: usize = 4096;

pub(super) type Spares = Vec<(Arc<Evaluator>, Snapshot)>;

pub(crate) struct Composer {
    /// Shared with the views that have been taken since it last changed.
    canvas: Arc<Canvas>,
    lineage: State,
    /// The objects and the number of kinds that the canvas's brushes have.
    objects: Snapshot,
    kinds: usize,
    /// Brushes that a view held when they had to change, each with its objects. Once the view is gone one catches up
    /// at the cost of what changed, so that taking a view before each edit does not copy every brush each time.
    spares: Spares,
    pub(crate) log: ChangeLog,
    /// For `World::changed_chunks`: the patches that have been out of date, and the chunks that were written to.
    outdated: FxHashSet<StackKey>,
    written: FxHashSet<ChunkKey>,
}

fn evaluator(contents: &Contents, objects: &Snapshot) -> Evaluator {
    let rules =
        contents.tileset().rules(contents.kinds()).expect("a tileset's styles suit its kinds and any more");
    Evaluator::new(rules, contents.chunk_size(), objects)
}

fn is_only_loading(news: &News) -> bool {
    news.objects_loaded > 0 && news.objects_loaded == news.objects.len()
}

impl Composer {
    pub(crate) fn new(contents: &Contents, models: Models) -> Self {
        Self::over(contents, Arc::new(Canvas::new(contents, evaluator(contents, contents.objects()), models)))
    }

    fn over(contents: &Contents, canvas: Arc<Canvas>) -> Self {
        let (spares, log, outdated, written) = Default::default();
        let (lineage, objects, kinds) =
            (contents.lineage(), contents.objects().clone(), contents.kinds().len());
        Self { canvas, lineage, objects, kinds, spares, log, outdated, written }
    }

    /// A copy of the canvas of some contents that has followed them to others, and what that may have changed.
    pub(crate) fn trial(
        canvas: &Canvas,
        [old, new]: [&Contents; 2],
        news: &News,
    ) -> (Arc<Canvas>, Vec<Change>) {
        let tried = || canvas.tried.lock().unwrap_or_else(PoisonError::into_inner);
        let mut trial =
            Self { spares: std::mem::take(&mut tried()), ..Self::over(old, Arc::new(canvas.clone())) };
        let mut watcher = trial.log.watch();
        trial.follow(new, news);
        if Arc::ptr_eq(&trial.canvas.tried, &canvas.tried) {
            trial.spares.push((trial.canvas.brushes.clone(), trial.objects));
            trial.spares.retain(|(spare, _)| !Arc::ptr_eq(spare, &canvas.brushes));
            *tried() = trial.spares;
        }
        (trial.canvas, trial.log.read(&mut watcher))
    }

    #[inline(always)]
    pub(crate) fn canvas(&self) -> &Arc<Canvas> {
        &self.canvas
    }

    /// Whether [`follow`](Self::follow) can lead to these contents.
    pub(crate) fn is_for(&self, contents: &Contents) -> bool {
        self.lineage == contents.lineage()
    }

    /// Whether so many objects have been loaded that a new composer costs less, and nobody would notice one.
    pub(crate) fn is_quicker_anew(&self, news: &News) -> bool {
        news.objects_loaded > self.objects.len().max(MOST_CAUGHT_UP)
            && self.canvas.is_blank()
            && !self.log.is_watched()
    }

    /// Takes account of what has happened to the contents.
    pub(crate) fn follow(&mut self, contents: &Contents, news: &News) {
        if contents.kinds().len() != self.kinds {
            let brushes = evaluator(contents, &self.objects);
            // A pin or a stroke may name one of the new kinds.
            self.outdate(&[brushes.extent()].into_iter().collect(), Change::Brushes);
            (self.kinds, Arc::make_mut(&mut self.canvas).brushes) =
                (contents.kinds().len(), Arc::new(brushes));
            self.spares.clear();
            Arc::make_mut(&mut self.canvas).tried = Arc::default();
        }
        if !contents.objects().ptr_eq(&self.objects) {
            self.follow_objects(contents, news);
            let canvas = Arc::make_mut(&mut self.canvas);
            // No chunk is sent without its regions, so one that arrives changes none.
            let is_news = !is_only_loading(news);
            canvas.placed.catch_up(canvas.brushes.objects(), &mut |key| {
                if is_news {
                    self.log.push(Change::Placed(key));
                }
            });
        }
        self.log.extend(news.materials.iter().map(|id| Change::Material(*id)));
        self.log.extend(news.written.iter().map(|&(map, cells)| Change::Cells(map, cells)));
        if news.written.is_empty() && news.freed.is_empty() {
            return;
        }
        // Even an empty canvas must be its own, lest a view fill it in from the old cells.
        if Arc::make_mut(&mut self.canvas).is_blank() && !self.log.is_watched() {
            return;
        }
        let is_seen = |map: MapRef| !matches!(map, MapRef::User(_) | MapRef::Brushes);
        for &(_, key) in news.freed.iter().filter(|(map, _)| is_seen(*map)) {
            Arc::make_mut(&mut self.canvas).forget(key);
        }
        for &(map, cells) in news.written.iter().filter(|(map, _)| is_seen(*map)) {
            let key = contents.chunk_size().key_of(cells.min());
            self.written.extend(Arc::make_mut(&mut self.canvas).forget(key).then_some(key));
            if map.has_tiles() {
                self.outdate(&self.canvas.brushes.base_changed(cells), Change::Ground);
            }
        }
    }

    fn follow_objects(&mut self, contents: &Contents, news: &News) {
        let is_unseen = Arc::make_mut(&mut self.canvas).is_blank() && !self.log.is_watched();
        let brushes = self.own_brushes();
        if is_unseen {
            brushes.catch_up(contents.objects(), &news.objects);
        } else if is_only_loading(news) {
            // Nothing that a region can matter to is painted without it, so nothing is out of date.
            brushes.catch_up(contents.objects(), &news.objects);
            let parts = news.objects.iter().map(|change| brushes.parts_of(change.object()));
            let bounds = Vec::from_iter(parts.map(|parts| parts.iter().map(Part::bounds).collect::<Rect>()));
            self.log.extend(bounds.into_iter().filter(|own| !own.is_empty()).map(Change::Brushes));
        } else {
            let is_loaded = |columns: Rect| {
                let stacks = Vec::from_iter(columns.stacks(contents.chunk_size()));
                contents.require(super::scene::in_stacks(contents, &stacks)).is_ok()
            };
            // Brushes that leave memory count as removed, since later edits could not be followed through them.
            let region = match news.written.is_empty() {
                true => brushes.update_over(contents.objects(), &news.objects, contents, &is_loaded),
                false => brushes.update(contents.objects(), &news.objects),
            };
            self.outdate(&region, Change::Brushes);
        }
        self.objects = contents.objects().clone();
    }

    fn outdate(&mut self, region: &Region, why: fn(Rect) -> Change) {
        Arc::make_mut(&mut self.canvas).outdate(region, &mut |patch| _ = self.outdated.insert(patch));
        self.log.extend(region.rects().iter().copied().map(why));
    }

    /// The canvas's brushes, once no view has them.
    fn own_brushes(&mut self) -> &mut Evaluator {
        let brushes = &mut Arc::make_mut(&mut self.canvas).brushes;
        if Arc::get_mut(brushes).is_none() {
            let held = (brushes.clone(), self.objects.clone());
            if let Some(free) = self.spares.iter_mut().rposition(|(spare, _)| Arc::get_mut(spare).is_some()) {
                let (spare, seen) = self.spares.remove(free);
                *brushes = spare;
                Arc::make_mut(brushes).catch_up(&self.objects, self.objects.changes_since(&seen).changes());
            }
            self.spares.drain(..(self.spares.len() + 1).saturating_sub(MOST_SPARES));
            self.spares.push(held);
        }
        Arc::make_mut(brushes)
    }

    pub(crate) fn set_models(&mut self, models: Models) {
        Arc::make_mut(&mut self.canvas).set_models(models);
        self.log.push(Change::Models);
    }

    /// Drops what has been painted in the columns that `keep` says no to.
    pub(crate) fn retain(&mut self, keep: &dyn Fn(Rect) -> bool) {
        let grid = self.canvas.grid;
        Arc::make_mut(&mut self.canvas).retain(keep);
        self.outdated.retain(|patch| keep(grid.columns(*patch)));
        self.written.retain(|key| keep(grid.columns(grid.key_of(*key))));
    }

    /// The patches to paint before [`take_changed`](Self::take_changed).
    pub(crate) fn outdated(&self) -> Vec<StackKey> {
        super::sorted(self.outdated.iter().copied())
    }

    /// The chunks of painted patches that have changed since this was last asked, sorted.
    pub(crate) fn take_changed(&mut self) -> Vec<ChunkKey> {
        let mut changed = Vec::from_iter(self.written.drain());
        for patch in self.outdated.drain() {
            let patch = Arc::make_mut(&mut self.canvas).patch_mut(patch);
            patch.into_iter().for_each(|patch| changed.append(&mut patch.unreported));
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}
