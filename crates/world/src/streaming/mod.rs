//! A world of any size around its viewers, as events. `docs/streaming.md` has a whole frame loop.

mod content;
mod loads;
mod one_map;
mod painting;
mod source;
mod upkeep;

pub use content::{ChunkContent, StreamOptions};

use crate::{World, WorldError};
use loads::{Need, failure};
use source::{Pipeline, Source};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, KindTable, StackKey};
use tilecraft_stream::{Budget, Event, Hold, Readiness, Streamer, Viewer, Workers};
use upkeep::Upkeep;

/// How many patches of edited brushes may be under way at once.
const MOST_REPAINTS: usize = 64;

/// Keeps an engine in step with a [`World`]: it loads, composes and meshes what comes into view or is
/// edited, and frees what is left behind. A world feeds one stream, which may have many viewers.
///
/// ```
/// use tilecraft::stream::{Budget, Event, Viewer, Workers};
/// use tilecraft::{CellBox, Slot, Stream, StreamOptions, Transaction, World};
///
/// let mut world = World::new();
/// let ground = Transaction::new().fill(Slot::Body, CellBox::new([0, 0, 0], [999, 0, 999]), world.tile("grass")?);
/// world.apply(&ground)?;
///
/// let mut stream = Stream::new(&mut world, Workers::blocking(), StreamOptions::default());
/// let (viewers, mut shown) = ([Viewer::sphere([48.0, 2.0, 48.0], 20.0)], 0);
/// while !stream.is_settled(&world, &viewers) {
///     // Once a frame:
///     for event in stream.update(&mut world, &viewers, Budget::count(4)) {
///         if let Event::Entered { chunk, .. } = event {
///             shown += usize::from(!chunk.quads.is_empty());
///         }
///     }
/// }
/// assert_eq!(shown, 9);
/// # Ok::<(), tilecraft::WorldError>(())
/// ```
pub struct Stream<T = ChunkContent> {
    streamer: Streamer,
    pipeline: Pipeline<T>,
    link: Link,
    kinds: Arc<KindTable>,
}

/// What a stream knows of one world, and begins afresh for another.
struct Link {
    upkeep: Upkeep,
    /// The world gathers news for as long as this lives.
    watcher: Arc<()>,
    tileset: Arc<KindTable>,
    /// Areas that are newly held, and then those of their base chunks that have not arrived.
    new_holds: Vec<CellBox>,
    held_needs: Vec<Need>,
}

impl Link {
    /// Does all that costs as much as the world's objects, so that no update has to.
    fn new<T: Send + 'static>(
        world: &mut World,
        streamer: &mut Streamer,
        pipeline: &mut Pipeline<T>,
    ) -> Self {
        let watcher = Arc::new(());
        world.patches.watch(&watcher);
        world.placed_index().changed.clear();
        pipeline.reset();
        pipeline.painting.brushes(world);
        streamer.set_cell_size(world.cell_size());
        streamer.set_reach(world.tileset().reach());
        streamer.reload();
        let (tileset, new_holds) = (world.tileset().kinds().clone(), streamer.held().collect());
        Self { upkeep: Upkeep::default(), watcher, tileset, new_holds, held_needs: Vec::new() }
    }
}

impl Stream {
    /// With nothing in view yet.
    pub fn new(world: &mut World, workers: Workers, options: StreamOptions) -> Self {
        Self::with_finish(world, workers, options, |content| content)
    }
}

impl<T: Send + 'static> Stream<T> {
    /// Like [`new`](Stream::new), with a last step that also runs on the workers, such as building the
    /// engine's own mesh and physics shapes.
    pub fn with_finish(
        world: &mut World,
        workers: Workers,
        options: StreamOptions,
        finish: impl Fn(ChunkContent) -> T + Send + Sync + 'static,
    ) -> Self {
        let mut streamer = Streamer::new(world.chunk_size());
        let mut pipeline = Pipeline::new(workers, options, Arc::new(finish));
        let link = Link::new(world, &mut streamer, &mut pipeline);
        Self { streamer, pipeline, link, kinds: world.kinds.clone() }
    }

    /// The call to make once a frame. It waits for nothing but [blocking](Workers::blocking) workers. With
    /// no edits, no work under way and viewers that have hardly moved, it allocates nothing.
    ///
    /// Given another world than last time, as after loading a savegame, it sends everything in view again.
    ///
    /// # Panics
    /// If that world has another chunk size, or if a generator or the last step has panicked.
    pub fn update(
        &mut self,
        world: &mut World,
        viewers: &[Viewer],
        budget: Budget,
    ) -> Vec<Event<T, WorldError>> {
        assert_eq!(world.chunk_size(), self.streamer.chunk_size(), "a stream keeps its chunk size");
        if !world.patches.watch(&self.link.watcher)
            || !Arc::ptr_eq(&self.link.tileset, world.tileset().kinds())
        {
            self.link = Link::new(world, &mut self.streamer, &mut self.pipeline);
        }
        if self.is_settled(world, viewers) {
            return Vec::new();
        }
        world.memory.round += 1;
        let old = std::mem::replace(&mut self.kinds, world.kinds.clone());
        // A texture that has just loaded may let through what its material hid.
        if !Arc::ptr_eq(&old, &self.kinds) && !self.kinds.materials().starts_with(old.materials()) {
            self.streamer.reload();
        }
        self.pipeline.loads.collect(world, budget);
        self.pipeline.painting.collect(world, &self.pipeline.loads, budget);
        loop {
            self.keep_held(world);
            self.repaint(world, budget);
            if !self.pipeline.loads.start(world, &self.pipeline.workers, budget) || budget.is_late() {
                break;
            }
        }
        self.pass_on_news(world);
        // Freeing comes first, since loading would take all the time there is.
        self.link.upkeep.run(world, &self.streamer, &mut self.pipeline, budget);
        self.streamer.update(&mut Source { world, pipeline: &mut self.pipeline, budget }, viewers, budget)
    }

    /// Updates until everything in view has arrived, as for a loading screen or a picture.
    pub fn settle_blocking(&mut self, world: &mut World, viewers: &[Viewer]) -> Vec<Event<T, WorldError>> {
        let mut events = self.update(world, viewers, Budget::UNLIMITED);
        while !self.is_settled(world, viewers) && !world.memory.has_requests() {
            if !self.pipeline.workers.is_blocking() {
                std::thread::sleep(Duration::from_micros(100));
            }
            events.extend(self.update(world, viewers, Budget::UNLIMITED));
        }
        events
    }

    /// Whether an update with these viewers would have nothing to do.
    pub fn is_settled(&self, world: &World, viewers: &[Viewer]) -> bool {
        let (patches, pipeline) = (&world.patches, &self.pipeline);
        self.streamer.is_settled(viewers)
            && Arc::ptr_eq(&self.kinds, &world.kinds)
            && (patches.news.chunks.is_empty()
                && patches.news.painted.is_empty()
                && patches.stale().is_empty())
            && world.placed_index().changed.is_empty()
            && (pipeline.loads.is_idle() && pipeline.painting.len() == 0)
            && (self.link.new_holds.is_empty()
                && self.link.held_needs.is_empty()
                && self.streamer.held().eq(world.memory.held.iter().copied()))
            && !self.link.upkeep.is_due(world, &self.streamer)
    }

    /// Evaluates again, nearest first, the patches that edits have put out of date.
    fn repaint(&mut self, world: &mut World, budget: Budget) {
        let (patch_size, size) = (world.patches.size, world.chunk_size());
        let rank = |patch: StackKey| {
            let stack = Rect::of_stack(patch, patch_size).min().stack(size);
            (!self.pipeline.painting.is_at_work_on(patch), self.streamer.distance(stack).to_bits())
        };
        let mut stale: Vec<_> = world.patches.stale().iter().map(|&patch| (rank(patch), patch)).collect();
        let is_urgent = budget.has_deadline() || !self.pipeline.workers.is_blocking();
        if is_urgent && stale.len() > MOST_REPAINTS {
            stale.select_nth_unstable(MOST_REPAINTS);
            stale.truncate(MOST_REPAINTS);
        }
        stale.sort_unstable();
        for (_, patch) in stale {
            if let std::task::Poll::Ready(Err(_)) = self.pipeline.poll_patch(world, patch, world.edits) {
                self.invalidate_patch(world, patch);
            }
            if budget.is_late() {
                break;
            }
        }
    }

    fn invalidate_patch(&mut self, world: &World, patch: StackKey) {
        if let Some(cells) = Rect::of_stack(patch, world.patches.size).cells() {
            self.streamer.reload_in(cells);
        }
    }

    fn pass_on_news(&mut self, world: &mut World) {
        let (size, news) = (world.chunk_size(), std::mem::take(&mut world.patches.news));
        for &columns in &news.painted {
            // The edit may have moved a brush off the damaged ground that it failed on.
            let patch_size = world.patches.size;
            for patch in self
                .pipeline
                .painting
                .take_failed(|patch| Rect::of_stack(patch, patch_size).intersects(columns))
            {
                self.invalidate_patch(world, patch);
            }
            columns.cells().into_iter().for_each(|cells| self.streamer.rescan(cells));
        }
        for (key, tiles) in news.chunks {
            self.streamer.invalidate([key]);
            let bordering = tiles
                .filter(|_| self.pipeline.options.mesh.is_some())
                .map(|tiles| size.keys_in(tiles.grown([1; 3])));
            self.streamer.refresh(bordering.into_iter().flatten().filter(|near| *near != key));
        }
        self.streamer.invalidate(world.placed_index().changed.drain());
    }

    /// Sees that the base chunks of held areas are in memory, even those that the cap had freed.
    fn keep_held(&mut self, world: &mut World) {
        world.memory.held.clear();
        world.memory.held.extend(self.streamer.held());
        for area in self.link.new_holds.drain(..) {
            for (index, layer) in world.layers.iter().enumerate() {
                self.link
                    .held_needs
                    .extend(layer.ledger().keys_in(world.chunk_size(), area).map(|key| (index, key)));
            }
        }
        self.link
            .held_needs
            .retain(|&need| world.layers[need.0].ledger().lacks(need.1) && failure(world, need).is_none());
        self.pipeline.loads.request(world, &self.link.held_needs);
    }

    /// Keeps an area in view at level 0 wherever the viewers go, and its base chunks of every open map in
    /// memory whatever the cap, until it is [released](Self::release).
    pub fn hold(&mut self, area: CellBox) -> Hold {
        self.link.new_holds.push(area);
        self.streamer.hold(area)
    }

    /// Lets go of an area.
    pub fn release(&mut self, hold: Hold) {
        self.streamer.release(hold);
    }

    /// Whether it is safe to put a player in `area`: every chunk of it has been sent, or is empty.
    pub fn is_ready(&self, area: CellBox) -> bool {
        self.readiness(area) == Readiness::Ready
    }

    /// Whether `area` is ready, and if not, why.
    pub fn readiness(&self, area: CellBox) -> Readiness {
        let size = self.streamer.chunk_size();
        let is_coming = self.link.held_needs.iter().any(|&(_, key)| size.clip(key, area).is_some());
        self.streamer.readiness(area).max(if is_coming { Readiness::Waiting } else { Readiness::Ready })
    }

    /// How many chunks and stacks are still to be dealt with, for a loading bar.
    pub fn waiting(&self) -> usize {
        self.streamer.waiting()
    }

    /// Tries again whatever [failed](Event::Failed), as when a connection is back.
    pub fn retry_failed(&mut self, world: &mut World) {
        let size = world.chunk_size();
        for layer in &mut world.layers {
            // Their neighbours were meshed without them.
            let failed = layer.ledger_mut().failed.drain().filter_map(|(key, _)| size.chunk_box(key));
            self.streamer.refresh(failed.flat_map(|cells| size.keys_in(cells.grown([1; 3]))));
        }
        for patch in self.pipeline.painting.take_failed(|_| true) {
            let around = Rect::of_stack(patch, world.patches.size).grown(1).cells();
            around.into_iter().for_each(|cells| self.streamer.reload_in(cells));
        }
        self.link.new_holds.extend(self.streamer.held());
        self.streamer.retry_failed();
    }

    /// Why the last spill to the scratch store failed, if it did. Nothing is lost: the chunks stay in memory,
    /// over the cap.
    pub fn scratch_error(&self) -> Option<&WorldError> {
        self.link.upkeep.scratch_error.as_ref()
    }

    /// Makes the next update ask every custom [`Area`](tilecraft_stream::Area) again.
    pub fn replan(&mut self) {
        self.streamer.replan();
    }
}

impl<T> fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("waiting", &self.streamer.waiting()).finish_non_exhaustive()
    }
}
