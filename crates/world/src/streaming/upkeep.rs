//! Freeing what a stream has left behind, and what is over the memory cap.

use super::loads::Need;
use super::source::Pipeline;
use crate::residency::Spilt;
use crate::{World, WorldError};
use tilecraft_brush::Rect;
use tilecraft_grid::ChunkKey;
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
        let unsaved = world.layers.iter().map(|layer| layer.ledger().unsaved.len()).sum();
        let has_scratch = world.memory.scratch.is_some().into();
        [world.memory_use().overrun, unsaved, streamer.waiting(), streamer.held().count(), has_scratch]
    }

    fn is_over_cap(&self, world: &World, streamer: &Streamer) -> bool {
        world.memory_use().overrun > 0 && self.stuck != Some(Self::standing(world, streamer))
    }

    pub(super) fn run<T>(
        &mut self,
        world: &mut World,
        streamer: &Streamer,
        pipeline: &mut Pipeline<T>,
        budget: Budget,
    ) {
        if self.has_moved(world, streamer) {
            self.near = Self::around(world, streamer).collect();
            self.sweep(world, pipeline);
        }
        if self.is_idle() && self.is_over_cap(world, streamer) {
            Self::protect(world, pipeline);
            let size = world.chunk_size();
            let over = world.over_cap(|key| streamer.held().any(|area| size.clip(key, area).is_some()));
            self.doomed.extend(over.into_iter().rev().map(|need| (need, world.memory.round)));
            self.stuck = Some(Self::standing(world, streamer));
            self.is_pressed = true;
        }
        while !self.doomed.is_empty() {
            let group = self.doomed.split_off(self.doomed.len().saturating_sub(AT_ONCE));
            let kept = free(world, group);
            let needs: Vec<_> = kept.iter().filter(|_| self.is_pressed).map(|(need, _)| *need).collect();
            if let Some(spill) = world.begin_spill(&needs) {
                self.spilling.push((pipeline.workers.spawn(|| spill.run(false)), kept));
            }
            if budget.is_late() {
                break;
            }
        }
        self.spilling.retain_mut(|(task, chunks)| {
            let Some(spilt) = task.take() else { return true };
            self.scratch_error = world.finish_spill(spilt).err();
            free(world, std::mem::take(chunks));
            false
        });
    }

    /// Keeps what work is waiting to read from being freed in this round.
    fn protect<T>(world: &mut World, pipeline: &Pipeline<T>) {
        pipeline
            .needs()
            .for_each(|(layer, key)| world.layers[layer].ledger_mut().touch(key, world.memory.round));
    }

    fn sweep<T>(&mut self, world: &mut World, pipeline: &mut Pipeline<T>) {
        let (size, patch_size, round) = (world.chunk_size(), world.patches.size, world.memory.round);
        let touches = |columns: Rect| self.near.iter().any(|near| near.intersects(columns));
        let is_near = |key: ChunkKey| touches(Rect::of_stack(key.into(), size));
        world.patches.retain(touches);
        pipeline.painting.retain(|patch| touches(Rect::of_stack(patch, patch_size)));
        pipeline.loads.retain(world, is_near);
        Self::protect(world, pipeline);
        (self.is_pressed, self.stuck) = (false, None);
        self.doomed.clear();
        for (index, layer) in world.layers.iter_mut().enumerate() {
            layer.ledger_mut().failed.retain(|key, _| is_near(*key));
            let far = layer
                .ledger()
                .resident()
                .keys()
                .filter(|key| !is_near(**key) && !layer.ledger().is_only_in_memory(**key));
            self.doomed.extend(far.map(|&key| ((index, key), round)));
        }
    }
}

/// Frees those of `chunks` that are still unused, and returns the ones among them that only memory has.
fn free(world: &mut World, mut chunks: Vec<Doomed>) -> Vec<Doomed> {
    chunks.retain(|&((layer, key), round)| {
        let layer = &mut world.layers[layer];
        let is_unused = layer.ledger().resident().get(&key).is_some_and(|resident| resident.used < round);
        if is_unused {
            layer.unload(key);
        }
        is_unused && layer.ledger().is_only_in_memory(key)
    });
    chunks
}
