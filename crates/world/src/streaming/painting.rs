//! Evaluating brushes on workers, while the world goes on being edited.

use super::loads::{Loads, Need, failure};
use crate::{TileChunk, World, WorldError};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::task::Poll;
use tilecraft_brush::{Base, Evaluator, Overlay, Rect};
use tilecraft_grid::{ChunkKey, SharedChunk, Slot, StackKey};
use tilecraft_morsels::Snapshot;
use tilecraft_stream::{Budget, Task, Workers};

/// With so many copies of the brushes in use by jobs, the next job waits for one to come free.
const MOST_COPIES: usize = 3;

/// The base chunks that one evaluation reads.
#[derive(Default)]
struct Excerpt {
    stacks: FxHashMap<StackKey, Vec<i32>>,
    chunks: FxHashMap<(Slot, ChunkKey), SharedChunk<TileChunk>>,
}

impl Base for Excerpt {
    fn stack(&self, stack: StackKey) -> Vec<i32> {
        self.stacks.get(&stack).cloned().unwrap_or_default()
    }

    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&TileChunk> {
        self.chunks.get(&(slot, key)).map(|chunk| &**chunk)
    }
}

enum Work {
    Loading { needs: Vec<Need>, awaited: Need },
    Running { task: Task<Overlay>, ticket: u64, as_of: u64 },
}

#[derive(Default)]
pub(super) struct Painting {
    /// Copies of the world's brushes for jobs to read, each with the objects that it last saw. One that no
    /// job holds catches up at the cost of what changed, so an edit never copies them all.
    copies: Vec<(Arc<Evaluator>, Snapshot)>,
    work: FxHashMap<StackKey, Work>,
    failed: FxHashMap<StackKey, WorldError>,
}

impl Painting {
    pub(super) fn len(&self) -> usize {
        self.work.len()
    }

    pub(super) fn is_at_work_on(&self, patch: StackKey) -> bool {
        self.work.contains_key(&patch)
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = Need> {
        self.work
            .values()
            .flat_map(|work| if let Work::Loading { needs, .. } = work { &needs[..] } else { &[] })
            .copied()
    }

    /// The world's brushes as they are now, unless every copy is in use.
    pub(super) fn brushes(&mut self, world: &World) -> Option<Arc<Evaluator>> {
        self.copies.retain(|(copy, _)| Arc::ptr_eq(copy.rules(), world.brushes.rules()));
        if let Some((copy, _)) = self.copies.iter().find(|(_, seen)| seen.ptr_eq(&world.objects)) {
            return Some(copy.clone());
        }
        for (copy, seen) in self.copies.iter_mut().rev() {
            if let Some(free) = Arc::get_mut(copy) {
                free.update(&world.objects, world.objects.changes_since(seen).changes());
                *seen = world.objects.clone();
                return Some(copy.clone());
            }
        }
        let has_room = self.copies.len() < MOST_COPIES;
        has_room
            .then(|| self.copies.push_mut((Arc::new(world.brushes.clone()), world.objects.clone())).0.clone())
    }

    /// A patch's overlay, once it takes account of edit `since`.
    pub(super) fn poll(
        &mut self,
        world: &mut World,
        (loads, workers): (&mut Loads, &Workers),
        patch: StackKey,
        since: u64,
    ) -> Poll<Result<Arc<Overlay>, WorldError>> {
        loop {
            if let Some(overlay) = world.patches.overlay_as_of(patch, since) {
                return Poll::Ready(Ok(overlay.clone()));
            }
            match self.work.get_mut(&patch) {
                Some(Work::Running { task, ticket, as_of }) => {
                    let Some(overlay) = task.take() else { return Poll::Pending };
                    world.patches.finish(patch, *ticket, *as_of, overlay);
                    self.work.remove(&patch);
                }
                Some(Work::Loading { awaited, .. }) if loads.is_coming(world, *awaited) => {
                    return Poll::Pending;
                }
                _ if self.failed.contains_key(&patch) => {
                    world.patches.discard(patch);
                    return Poll::Ready(Err(self.failed[&patch].clone()));
                }
                _ => {
                    if !self.begin(world, (loads, workers), patch) {
                        return Poll::Pending;
                    }
                }
            }
        }
    }

    /// Takes the next step towards evaluating a patch, if any can be taken now.
    fn begin(
        &mut self,
        world: &mut World,
        (loads, workers): (&mut Loads, &Workers),
        patch: StackKey,
    ) -> bool {
        self.work.remove(&patch);
        let columns = world.patches.work_for(patch).unwrap_or(Rect::EMPTY);
        let (stacks, mut excerpt, mut needs) = (world.brushes.needs(columns), Excerpt::default(), Vec::new());
        if stacks.is_empty() {
            let ticket = world.patches.begin(patch);
            world.patches.finish(patch, ticket, world.edits, world.brushes.overlay(columns, &excerpt));
            return true;
        }
        for (slot, ledger) in Slot::ALL.map(|slot| (slot.index(), &world.slot(slot).ledger)) {
            if !ledger.is_unused() {
                needs.extend(
                    stacks.iter().flat_map(|&stack| ledger.stack(stack).map(move |y| (slot, stack.at(y)))),
                );
            }
        }
        if let Some(awaited) = loads.request(world, &needs) {
            self.work.insert(patch, Work::Loading { needs, awaited });
            return false;
        }
        if let Some(error) = needs.iter().find_map(|&need| failure(world, need)) {
            self.failed.insert(patch, error.clone());
            return true;
        }
        let Some(brushes) = self.brushes(world) else { return false };
        for (slot, key) in needs.into_iter().map(|(layer, key)| (Slot::ALL[layer], key)) {
            if slot == Slot::Body {
                excerpt.stacks.entry(key.into()).or_default().push(key.y);
            }
            excerpt.chunks.extend(world.slot(slot).map.chunk(key).map(|chunk| ((slot, key), chunk.clone())));
        }
        let (ticket, as_of) = (world.patches.begin(patch), world.edits);
        let task = workers.spawn(move || brushes.overlay(columns, &excerpt));
        self.work.insert(patch, Work::Running { task, ticket, as_of });
        true
    }

    /// Hands the world the evaluations that are done, and forgets the waits that are over.
    pub(super) fn collect(&mut self, world: &mut World, loads: &Loads, budget: Budget) {
        let mut finished = false;
        self.work.retain(|&patch, work| match work {
            Work::Loading { awaited, .. } => {
                world.patches.work_for(patch).is_some()
                    && (loads.is_coming(world, *awaited) || !loads.is_idle())
            }
            Work::Running { .. } if finished && budget.is_late() => true,
            Work::Running { task, ticket, as_of } => {
                let overlay =
                    task.take().map(|overlay| world.patches.finish(patch, *ticket, *as_of, overlay));
                finished |= overlay.is_some();
                overlay.is_none()
            }
        });
    }

    /// Forgets the failures, and drops the work, in the patches that `keep` says no to.
    pub(super) fn retain(&mut self, keep: impl Fn(StackKey) -> bool) {
        self.work.retain(|patch, _| keep(*patch));
        self.failed.retain(|patch, _| keep(*patch));
    }

    /// Forgets the failures that `retry` says yes to, and returns their patches.
    pub(super) fn take_failed(&mut self, retry: impl Fn(StackKey) -> bool) -> Vec<StackKey> {
        self.failed.extract_if(|patch, _| retry(*patch)).map(|(patch, _)| patch).collect()
    }
}
