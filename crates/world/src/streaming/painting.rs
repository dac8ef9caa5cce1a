//! The patches that one stream has sent chunks of, and having them painted on workers while the world goes on being
//! edited.
//!
//! A stream makes chunks only from the overlays that it keeps here. So comparing each with the next finds exactly
//! the chunks to send again, whatever other readers have painted in between.

use super::differences::differences;
use super::loads::{Loads, failure};
use crate::compose::{Painting, Patch, PatchGrid, sorted};
use crate::{MapRef, World, WorldError};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use std::task::Poll;
use tilecraft_brush::{Overlay, Rect};
use tilecraft_grid::{CellBox, ChunkKey, StackKey};
use tilecraft_store::Need;
use tilecraft_stream::{Budget, Task, Workers};

/// A patch as the stream knows it. Times count the updates in which the world had changed.
#[derive(Default)]
struct Known {
    /// `None` until the first evaluation arrives.
    overlay: Option<Arc<Overlay>>,
    /// The time of the world that it is of.
    as_of: u64,
    /// When an edit last reached the patch.
    outdated_at: u64,
}

enum Work {
    Loading {
        needs: Vec<Need>,
        awaited: Need,
    },
    /// In the job with this number.
    Running(u64),
}

struct Job {
    patches: Vec<StackKey>,
    as_of: u64,
    task: Task<Vec<Arc<Overlay>>>,
}

#[derive(Default)]
pub(super) struct Paintings {
    time: u64,
    known: FxHashMap<StackKey, Known>,
    /// Those that have an overlay which is out of date.
    stale: FxHashSet<StackKey>,
    work: FxHashMap<StackKey, Work>,
    jobs: FxHashMap<u64, Job>,
    jobs_begun: u64,
    failed: FxHashMap<StackKey, WorldError>,
    /// For each patch, the stacks whose generated brushes it is painted with.
    brushes: FxHashMap<StackKey, Vec<StackKey>>,
    /// The chunks in which brushes now do something else, each with the cells on its border where a cube has come,
    /// gone or changed.
    pub(super) differing: Vec<(ChunkKey, Vec<CellBox>)>,
}

impl Paintings {
    pub(super) fn is_idle(&self) -> bool {
        self.work.is_empty() && self.stale.is_empty() && self.differing.is_empty()
    }

    pub(super) fn time(&self) -> u64 {
        self.time
    }

    /// Notes that the world has changed since the last update.
    pub(super) fn tick(&mut self) {
        self.time += 1;
    }

    /// Notes that brushes may paint something else in `columns`.
    pub(super) fn outdate(&mut self, grid: PatchGrid, columns: Rect) {
        let near =
            || self.known.keys().copied().filter(|patch| grid.columns(*patch).intersects(columns)).collect();
        for patch in grid.few_in(columns, self.known.len()).map_or_else(near, Vec::from_iter) {
            if let Some(known) = self.known.get_mut(&patch) {
                known.outdated_at = self.time;
                self.stale.extend(known.overlay.is_some().then_some(patch));
            }
        }
    }

    /// The patches that are out of date, each with whether it is being seen to.
    pub(super) fn stale(&self) -> impl Iterator<Item = (StackKey, bool)> {
        self.stale.iter().map(|patch| (*patch, self.work.contains_key(patch)))
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = Need> {
        self.work
            .values()
            .flat_map(|work| if let Work::Loading { needs, .. } = work { &needs[..] } else { &[] })
            .copied()
    }

    /// A patch's overlay, if it is up to date or at least of the time `since`.
    pub(super) fn overlay(&self, patch: StackKey, since: u64) -> Option<&Arc<Overlay>> {
        self.known.get(&patch).filter(|known| known.as_of >= since.min(known.outdated_at))?.overlay.as_ref()
    }

    /// A patch, once it is of the time `since`. If the world has the same, it is the world's own, so that each chunk
    /// is put together once for all readers.
    pub(super) fn poll(
        &mut self,
        world: &mut World,
        (loads, workers): (&mut Loads, &Workers),
        patch: StackKey,
        since: u64,
    ) -> Poll<Result<Arc<Patch>, WorldError>> {
        if self.overlay(patch, since).is_none() {
            self.start(world, (loads, workers), &[patch], Budget::UNLIMITED);
        }
        let Some(overlay) = self.overlay(patch, since) else {
            return self.failed.get(&patch).map_or(Poll::Pending, |error| Poll::Ready(Err(error.clone())));
        };
        let own = world.scene().canvas.patch(patch).filter(|own| Arc::ptr_eq(&own.overlay, overlay));
        Poll::Ready(Ok(own.cloned().unwrap_or_else(|| Arc::new(Patch::new(overlay.clone())))))
    }

    /// Takes the next step towards bringing patches up to date, for those for which any can be taken now.
    pub(super) fn start(
        &mut self,
        world: &mut World,
        (loads, workers): (&mut Loads, &Workers),
        patches: &[StackKey],
        budget: Budget,
    ) {
        let mut due = Vec::new();
        for &patch in patches {
            if let Some(overlay) = world.scene().canvas.patch(patch).map(|own| own.overlay.clone()) {
                self.take(world, patch, overlay, self.time);
                continue;
            }
            match self.work.get(&patch) {
                Some(Work::Running(job)) => self.finish(world, *job),
                Some(Work::Loading { awaited, .. }) if loads.is_coming(world, *awaited) => {}
                _ if self.failed.contains_key(&patch) => {}
                _ => due.push(patch),
            }
        }
        let mut plan = world.scene().plan(&sorted(due));
        // The first of `patches` are the most urgent.
        plan.sort_by_cached_key(|painting| patches.iter().position(|patch| painting.patches.contains(patch)));
        for painting in plan {
            self.begin(world, (loads, workers), painting);
            if budget.is_late() {
                break;
            }
        }
    }

    fn begin(&mut self, world: &mut World, (loads, workers): (&mut Loads, &Workers), painting: Painting) {
        let needs = world.scene().read_by_brushes(&painting.blocks);
        self.note_brushes(&painting.patches, &needs);
        if let Some(awaited) = loads.request(world, &needs) {
            let loading = |patch| (patch, Work::Loading { needs: needs.clone(), awaited });
            return self.work.extend(painting.patches.into_iter().map(loading));
        }
        match (needs.iter().find_map(|&need| failure(world, need)), &painting.patches[..]) {
            (None, _) => {}
            (Some(error), &[patch]) => return self.fail(patch, error.clone().into()),
            // The damage may matter to only some of them.
            (Some(_), patches) => {
                return patches
                    .iter()
                    .for_each(|patch| self.start(world, (loads, workers), &[*patch], Budget::UNLIMITED));
            }
        }
        self.jobs_begun += 1;
        for &patch in &painting.patches {
            self.known.entry(patch).or_default();
            self.work.insert(patch, Work::Running(self.jobs_begun));
        }
        let (view, patches, here) = (world.view(), painting.patches.clone(), Workers::blocking());
        let workers = if world.brushes().touches(painting.columns()) { workers } else { &here };
        let task = workers
            .spawn(move || view.scene().run(&painting).iter().map(|own| own.overlay.clone()).collect());
        self.jobs.insert(self.jobs_begun, Job { patches, as_of: self.time, task });
        self.finish(world, self.jobs_begun);
    }

    /// A painting may be of only some columns of a patch, so what was noted before still counts.
    fn note_brushes(&mut self, patches: &[StackKey], needs: &[Need]) {
        let stacks = needs.iter().filter(|need| need.0 == MapRef::Brushes).map(|need| StackKey::from(need.1));
        for patch in patches.iter().filter(|_| stacks.clone().next().is_some()) {
            let own = self.brushes.entry(*patch).or_default();
            *own = sorted(own.iter().copied().chain(stacks.clone()));
        }
    }

    /// The stacks whose generated brushes must stay in memory, lest a patch has to be painted again.
    pub(super) fn brushes(&self) -> Vec<StackKey> {
        FxHashSet::from_iter(self.brushes.values().flatten().copied()).into_iter().collect()
    }

    /// Takes in a job's overlays, if it is done.
    fn finish(&mut self, world: &World, number: u64) {
        let Some(overlays) = self.jobs.get_mut(&number).and_then(|job| job.task.take()) else { return };
        let Some(Job { patches, as_of, .. }) = self.jobs.remove(&number) else { return };
        for (patch, mut overlay) in patches.into_iter().zip(overlays) {
            if !matches!(self.work.get(&patch), Some(Work::Running(own)) if *own == number) {
                continue;
            }
            // The world may have come to keep its patches apart from the job's view.
            if self.known.get(&patch).is_some_and(|known| known.outdated_at <= as_of) {
                overlay = world.scene().canvas.finish(patch, &overlay).overlay.clone();
            }
            self.take(world, patch, overlay, as_of);
        }
    }

    fn take(&mut self, world: &World, patch: StackKey, overlay: Arc<Overlay>, as_of: u64) {
        self.work.remove(&patch);
        self.failed.remove(&patch);
        let known = self.known.entry(patch).or_default();
        if let Some(old) = known.overlay.replace(overlay.clone()) {
            self.differing.extend(differences(world.contents(), &old, &overlay));
        }
        known.as_of = as_of;
        _ = if as_of < known.outdated_at { self.stale.insert(patch) } else { self.stale.remove(&patch) };
    }

    /// Forgets a patch that cannot be painted, and counts what it had painted as changed.
    fn fail(&mut self, patch: StackKey, error: WorldError) {
        self.work.remove(&patch);
        self.stale.remove(&patch);
        self.failed.insert(patch, error);
        let overlay = self.known.remove(&patch).and_then(|known| known.overlay);
        self.differing
            .extend(overlay.iter().flat_map(|overlay| overlay.chunks()).map(|key| (key, Vec::new())));
    }

    pub(super) fn has_failed(&self, patch: StackKey) -> bool {
        self.failed.contains_key(&patch)
    }

    /// Takes in the jobs that are done, and forgets the waits that are over.
    pub(super) fn collect(&mut self, world: &World, loads: &Loads, budget: Budget) {
        self.work.retain(|_, work| !matches!(work, Work::Loading { .. }) || !loads.is_idle());
        let running = self.jobs.len();
        for number in Vec::from_iter(self.jobs.keys().copied()) {
            self.finish(world, number);
            if self.jobs.len() < running && budget.is_late() {
                break;
            }
        }
        let is_wanted =
            |number, patch| matches!(self.work.get(patch), Some(Work::Running(own)) if own == number);
        let unwanted = self
            .jobs
            .iter()
            .filter(|(number, job)| !job.patches.iter().any(|patch| is_wanted(*number, patch)));
        Vec::from_iter(unwanted.map(|(number, _)| *number))
            .iter()
            .for_each(|number| drop(self.jobs.remove(number)));
    }

    /// Forgets all about the patches that `keep` says no to.
    pub(super) fn retain(&mut self, keep: impl Fn(StackKey) -> bool) {
        self.known.retain(|patch, _| keep(*patch));
        self.stale.retain(|patch| keep(*patch));
        self.work.retain(|patch, _| keep(*patch));
        self.failed.retain(|patch, _| keep(*patch));
        self.brushes.retain(|patch, _| keep(*patch));
    }

    /// Forgets the failures that `retry` says yes to, and returns their patches.
    pub(super) fn take_failed(&mut self, retry: impl Fn(StackKey) -> bool) -> Vec<StackKey> {
        self.failed.extract_if(|patch, _| retry(*patch)).map(|(patch, _)| patch).collect()
    }
}
