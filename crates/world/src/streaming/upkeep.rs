//! Freeing what a stream has left behind, and what is over the memory cap.

use super::far::Far;
use super::source::Pipeline;
use crate::audience::Seat;
use crate::{MapRef, World, WorldError};
use tilecraft_brush::Rect;
use tilecraft_grid::ChunkKey;
use tilecraft_store::{Need, Spilt, Store};
use tilecraft_stream::{Budget, Streamer, Task};

/// How far beyond the view chunks stay in memory, in cells, since brushes at its edge read them.
const KEPT_MARGIN: u32 = 64;
/// How many chunks are freed between looks at the clock, and spilled by one job.
const AT_ONCE: usize = 16;

/// A chunk to be freed, unless it has been used since this round.
type Doomed = (Need, u64);

#[derive(Default)]
pub(super) struct Upkeep {
    /// The columns around the view when it was last swept.
    near: Vec<Rect>,
    doomed: Vec<Doomed>,
    /// Whether `doomed` is there for the cap's sake, so that unsaved chunks among them are to be spilled.
    is_pressed: bool,
    spilling: Vec<(Task<Spilt>, Vec<Doomed>)>,
    /// How things stood when nothing more could be freed. Until they change, trying again is futile.
    stuck: Option<[usize; 5]>,
    pub(super) scratch_error: Option<WorldError>,
}

impl Upkeep {
    pub(super) fn is_idle(&self) -> bool {
        self.doomed.is_empty() && self.spilling.is_empty()
    }

    /// Whether there is anything to free or to drop.
    pub(super) fn is_due(&self, world: &World, streamer: &Streamer) -> bool {
        !self.is_idle() || self.has_moved(world, streamer) || self.is_over_cap(world, streamer)
    }

    fn around(world: &World, streamer: &Streamer) -> impl Iterator<Item = Rect> {
        let margin = KEPT_MARGIN + world.chunk_size().x().max(world.chunk_size().z());
        streamer.extent().map(move |area| Rect::from(area).grown(margin))
    }

    fn has_moved(&self, world: &World, streamer: &Streamer) -> bool {
        !Self::around(world, streamer).eq(self.near.iter().copied())
    }

    fn standing(world: &World, streamer: &Streamer) -> [usize; 5] {
        let (unsaved, has_scratch) = (world.store().unsaved_chunks(), world.store().has_scratch().into());
        [world.memory_use().overrun, unsaved, streamer.waiting(), streamer.held().count(), has_scratch]
    }

    fn is_over_cap(&self, world: &World, streamer: &Streamer) -> bool {
        world.memory_use().overrun > 0 && self.stuck != Some(Self::standing(world, streamer))
    }

    pub(super) fn run(
        &mut self,
        world: &mut World,
        (streamer, far, seat): (&Streamer, &Far, &Seat),
        pipeline: &mut Pipeline,
        budget: Budget,
    ) {
        if self.has_moved(world, streamer) {
            self.near = Self::around(world, streamer).collect();
            seat.interest().near.clone_from(&self.near);
            self.sweep(world, (far, seat), pipeline);
        }
        if self.is_idle() && self.is_over_cap(world, streamer) {
            Self::protect(world, pipeline);
            let (size, held) = (world.chunk_size(), world.audience().held());
            let over = world.store().over_cap(&|key| held.iter().any(|area| size.clip(key, *area).is_some()));
            self.doomed.extend(over.into_iter().rev().map(|need| (need, world.store().round())));
            self.stuck = Some(Self::standing(world, streamer));
            self.is_pressed = true;
        }
        while !self.doomed.is_empty() {
            let group = self.doomed.split_off(self.doomed.len().saturating_sub(AT_ONCE));
            let kept = world.with_store(|store| free(store, group));
            let needs: Vec<_> = kept.iter().filter(|_| self.is_pressed).map(|(need, _)| *need).collect();
            if let Some(spill) = world.store().begin_spill(&needs) {
                self.spilling.push((pipeline.workers.spawn(|| spill.run(false)), kept));
            }
            if budget.is_late() {
                break;
            }
        }
        self.spilling.retain_mut(|(task, chunks)| {
            let Some(spilt) = task.take() else { return true };
            self.scratch_error = world.with_store(|store| store.finish_spill(spilt)).err().map(Into::into);
            world.with_store(|store| free(store, std::mem::take(chunks)));
            false
        });
    }

    /// Keeps what any stream's work is waiting to read from being freed in this round.
    fn protect(world: &mut World, pipeline: &Pipeline) {
        let awaited = pipeline.needs().chain(world.audience().awaited());
        world.with_store(|store| awaited.for_each(|need| store.touch(need)));
    }

    /// Drops this stream's work outside its own view, and dooms what lies outside every stream's.
    fn sweep(&mut self, world: &mut World, (far, seat): (&Far, &Seat), pipeline: &mut Pipeline) {
        let (size, grid, all) = (world.chunk_size(), world.scene().canvas.grid, world.audience().near());
        let touches = |areas: &[Rect], columns: Rect| areas.iter().any(|near| near.intersects(columns));
        let is_near = |key: ChunkKey| touches(&all, Rect::of_stack(key.into(), size));
        world.keep_painted(&all);
        pipeline.painting.retain(|patch| touches(&self.near, grid.columns(patch)));
        seat.interest().brushes = pipeline.painting.brushes();
        seat.interest().brushes.extend(far.brushes().map(|need| tilecraft_grid::StackKey::from(need.1)));
        let brushes = world.audience().brushes();
        let is_kept =
            |(map, key): Need| is_near(key) || map == MapRef::Brushes && brushes.contains(&key.into());
        pipeline.loads.retain(world, is_kept);
        Self::protect(world, pipeline);
        world.with_store(|store| store.forget_failures(&|key| !is_near(key)));
        let store = world.store();
        let far = store.resident().filter(|need| !is_kept(*need) && !store.is_only_in_memory(*need));
        (self.doomed, self.is_pressed, self.stuck) =
            (far.map(|need| (need, store.round())).collect(), false, None);
    }
}

/// Frees those of `chunks` that are still unused, and returns the ones among them that only memory has.
fn free(store: &mut Store, mut chunks: Vec<Doomed>) -> Vec<Doomed> {
    chunks.retain(|&(need, round)| {
        let is_unused = store.last_used(need).is_some_and(|used| used < round);
        if is_unused {
            store.unload_chunk(need);
        }
        is_unused && store.is_only_in_memory(need)
    });
    chunks
}
