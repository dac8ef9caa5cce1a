//! A world of any size around its viewers, as events. `docs/streaming.md` has a whole frame loop.

mod content;
mod differences;
mod far;
mod loads;
mod maps;
mod meshed;
mod one_map;
mod outlines;
mod painting;
mod source;
mod upkeep;

pub use content::{ChunkContent, StreamOptions};

use crate::audience::Seat;
use crate::{Change, Watcher, World, WorldError};
use far::{Far, Means};
use source::{Finished, Pipeline, Source};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;
use tilecraft_brush::Rect;
use tilecraft_cubegroup::{Remesh, SmoothMesher};
use tilecraft_grid::{CellBox, ChunkKey, KindTable, MaterialId, Slot, StackKey};
use tilecraft_store::{MapRef, Need};
use tilecraft_stream::{Budget, Event, Hold, Readiness, Streamer, Viewer, Workers};
use upkeep::Upkeep;

/// How many patches of edited brushes may be under way at once.
const MOST_REPAINTS: usize = 64;

/// Keeps an engine in step with a [`World`]: it loads, composes and meshes what comes into view or is
/// edited, and frees what is left behind. A stream may have many viewers, and a world any number of streams.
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
    pipeline: Pipeline,
    far: Far,
    chunk: PhantomData<fn() -> T>,
    link: Link,
}

/// What a stream knows of one world, and begins afresh for another.
struct Link {
    upkeep: Upkeep,
    watcher: Watcher,
    seat: Seat,
    /// With the materials as they were at the last update.
    kinds: Arc<KindTable>,
    /// Areas that are newly held, and then those of their base chunks that have not arrived.
    new_holds: Vec<CellBox>,
    held_needs: Vec<Need>,
}

impl Link {
    fn new(world: &mut World, streamer: &mut Streamer) -> Self {
        streamer.set_cell_size(world.cell_size());
        streamer.set_reach(world.tileset().reach());
        streamer.reload();
        let (watcher, seat, kinds) =
            (world.watch(), world.audience().join(), world.contents().kinds().clone());
        let new_holds = streamer.held().collect();
        Self { upkeep: Upkeep::default(), watcher, seat, kinds, new_holds, held_needs: Vec::new() }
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
        let link = Link::new(world, &mut streamer);
        let pipeline = Pipeline::new(workers, options, Arc::new(move |content| Box::new(finish(content))));
        Self { streamer, pipeline, far: Far::new(world.chunk_size()), chunk: PhantomData, link }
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
        if self.is_settled(world, viewers) {
            return Vec::new();
        }
        self.read_changes(world);
        world.with_store(|store| store.next_round());
        (self.pipeline.loads.is_put_off, self.pipeline.loads.is_unanswered) = (false, false);
        self.pipeline.loads.collect(world, budget);
        self.pipeline.painting.collect(world, &self.pipeline.loads, budget);
        loop {
            self.keep_held(world);
            self.repaint(world, budget);
            if !self.pipeline.loads.start(world, &self.pipeline.workers, budget) || budget.is_late() {
                break;
            }
        }
        for (key, body) in std::mem::take(&mut self.pipeline.painting.differing) {
            self.resend(key, body);
        }
        // Freeing comes first, since loading would take all the time there is.
        self.link.upkeep.run(world, (&self.streamer, &self.far, &self.link.seat), &mut self.pipeline, budget);
        // Regions of brushes may have gone, and a patch that was painted with them must not pass for up to date.
        if world.contents().has_regions() {
            self.read_changes(world);
        }
        for area in self.pipeline.outlines.take_due(world, &self.pipeline.loads) {
            self.streamer.rescan(area);
        }
        self.far.plan(world, &mut self.streamer, viewers);
        let mut events =
            Source { world, pipeline: &mut self.pipeline, budget }.feed(&mut self.streamer, viewers);
        events
            .extend(self.pipeline.outlines.errors.drain(..).map(|(key, error)| Event::Failed { key, error }));
        let Pipeline { workers, loads, finish, options, .. } = &mut self.pipeline;
        let means =
            Means { workers, loads, finish, has_mesh: options.mesh.is_some(), has_batches: options.batches };
        self.far.update(world, (&mut self.streamer, means), budget, &mut events);
        let is_contested = world.memory_cap().is_some() && world.audience().has_several();
        self.link.seat.interest().awaited =
            if is_contested { self.pipeline.needs().collect() } else { Vec::new() };
        let typed = |chunk: Finished| *chunk.downcast().expect("the last step returns this type");
        events.into_iter().map(|event| event.map(typed)).collect()
    }

    /// Updates until everything in view has arrived, as for a loading screen or a picture.
    pub fn settle_blocking(&mut self, world: &mut World, viewers: &[Viewer]) -> Vec<Event<T, WorldError>> {
        self.settle(world, viewers, |loads| loads.is_put_off)
    }

    /// Like [`settle_blocking`](Self::settle_blocking), but it returns once a source fails with `WouldBlock`. Use it where
    /// this thread must go on for the bytes to come, as in a browser.
    pub fn try_settle_blocking(
        &mut self,
        world: &mut World,
        viewers: &[Viewer],
    ) -> Vec<Event<T, WorldError>> {
        self.settle(world, viewers, |loads| loads.is_put_off || loads.is_unanswered)
    }

    fn settle(
        &mut self,
        world: &mut World,
        viewers: &[Viewer],
        gives_up: fn(&loads::Loads) -> bool,
    ) -> Vec<Event<T, WorldError>> {
        let mut events = self.update(world, viewers, Budget::UNLIMITED);
        while !self.is_settled(world, viewers) && !gives_up(&self.pipeline.loads) {
            if !self.pipeline.workers.is_blocking() || self.pipeline.loads.is_unanswered {
                std::thread::sleep(Duration::from_micros(100));
            }
            events.extend(self.update(world, viewers, Budget::UNLIMITED));
        }
        events
    }

    /// Whether an update with these viewers would have nothing to do.
    pub fn is_settled(&self, world: &World, viewers: &[Viewer]) -> bool {
        let (link, pipeline) = (&self.link, &self.pipeline);
        self.streamer.is_settled(viewers)
            && self.far.is_settled(&self.streamer, viewers)
            && !world.has_changes(&link.watcher)
            && (pipeline.loads.is_idle() && pipeline.painting.is_idle() && pipeline.outlines.is_idle())
            && (link.new_holds.is_empty() && link.held_needs.is_empty())
            && self.streamer.held().eq(link.seat.interest().held.iter().copied())
            && !link.upkeep.is_due(world, &self.streamer)
    }

    /// Notes what has happened to the world since the last update.
    fn read_changes(&mut self, world: &mut World) {
        let (size, grid, mut materials) = (world.chunk_size(), world.scene().canvas.grid, Vec::new());
        if world.has_changes(&self.link.watcher) {
            self.pipeline.painting.tick();
        }
        for change in world.changes(&mut self.link.watcher) {
            self.far.note(change, size);
            match change {
                Change::Cells(map @ MapRef::User(_), _) if !self.pipeline.options.wants(map) => {}
                Change::Cells(map, cells) => {
                    self.resend(
                        size.key_of(cells.min()),
                        Some(cells).filter(|_| map == MapRef::Tiles(Slot::Body)),
                    );
                }
                Change::Ground(columns) => self.pipeline.painting.outdate(grid, columns),
                Change::Brushes(columns) => {
                    self.pipeline.painting.outdate(grid, columns);
                    // The edit may have moved a brush off the damaged ground that it failed on.
                    for patch in
                        self.pipeline.painting.take_failed(|patch| grid.columns(patch).intersects(columns))
                    {
                        self.reload_patch(world, patch);
                    }
                    columns.cells().into_iter().for_each(|cells| self.streamer.rescan(cells));
                    self.resend_placements(world, columns);
                }
                Change::Models => self.streamer.refresh(self.pipeline.with_bends()),
                Change::Placed(key) => self.resend(key, None),
                Change::Material(id) => materials.push(id),
                Change::Everything => {
                    self.pipeline.reset();
                    self.link = Link::new(world, &mut self.streamer);
                }
            }
        }
        if !materials.is_empty() {
            self.resend_materials(world, &materials);
        }
    }

    /// Has a chunk sent again, and the neighbours whose meshes `body`, boxes of its tiles that differ, may affect.
    fn resend(&mut self, key: ChunkKey, body: impl IntoIterator<Item = CellBox>) {
        let (size, options) = (self.streamer.chunk_size(), &self.pipeline.options);
        // Only ambient occlusion and smooth ground look across an edge or a corner.
        let sights: &[[u32; 3]] = match options.mesh {
            None => &[],
            Some(_) if options.occlusion => &[[1; 3]],
            Some(_) => &[[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        };
        let mut neighbours = Vec::new();
        for cells in body {
            neighbours.extend(sights.iter().flat_map(|by| size.keys_in(cells.grown(*by))));
            neighbours.extend(
                size.keys_in(cells.grown(SmoothMesher::BORDER)).filter(|near| self.pipeline.is_smooth(*near)),
            );
        }
        neighbours.retain(|near| *near != key);
        neighbours.sort_unstable();
        neighbours.dedup();
        self.streamer.invalidate([key]);
        self.streamer.refresh(neighbours);
    }

    /// Has the chunks sent again in which prefabs stood or now stand, since those may have values in the wanted maps.
    fn resend_placements(&mut self, world: &World, columns: Rect) {
        let (Some(cells), [_, ..]) = (columns.cells(), &self.pipeline.options.maps[..]) else { return };
        let size = world.chunk_size();
        let mut keys =
            Vec::from_iter(self.pipeline.under_prefabs.extract_if(|key| size.clip(*key, cells).is_some()));
        for area in self.streamer.extent().filter_map(|area| area.intersection(cells)) {
            keys.extend(
                maps::placements_in(world.scene(), area).into_iter().flat_map(|own| size.keys_in(own)),
            );
        }
        self.streamer.invalidate(keys);
    }

    fn resend_materials(&mut self, world: &World, materials: &[MaterialId]) {
        let old = std::mem::replace(&mut self.link.kinds, world.contents().kinds().clone());
        for (key, changed) in self.pipeline.using(materials) {
            match Remesh::after(old.materials(), world.kinds().materials(), changed) {
                Remesh::Nothing | Remesh::Chunk => self.streamer.refresh([key]),
                Remesh::Neighbours => self.resend(key, world.chunk_size().chunk_box(key)),
            }
        }
    }

    /// Has the patches that edits have put out of date painted again, nearest first.
    fn repaint(&mut self, world: &mut World, budget: Budget) {
        let (grid, size) = (world.scene().canvas.grid, world.chunk_size());
        let rank = |(patch, is_under_way): (StackKey, bool)| {
            (!is_under_way, self.streamer.distance(grid.columns(patch).min().stack(size)).to_bits(), patch)
        };
        let mut stale: Vec<_> = self.pipeline.painting.stale().map(rank).collect();
        stale.sort_unstable();
        let Pipeline { painting, loads, workers, .. } = &mut self.pipeline;
        let is_urgent = budget.has_deadline() || !workers.is_blocking();
        let stale = Vec::from_iter(stale.into_iter().map(|(.., patch)| patch));
        for group in stale.chunks(MOST_REPAINTS).take(if is_urgent { 1 } else { usize::MAX }) {
            painting.start(world, (loads, workers), group, budget);
        }
        for patch in stale {
            if self.pipeline.painting.has_failed(patch) {
                self.reload_patch(world, patch);
            }
        }
    }

    fn reload_patch(&mut self, world: &World, patch: StackKey) {
        if let Some(cells) = world.scene().canvas.grid.columns(patch).cells() {
            self.streamer.reload_in(cells);
        }
    }

    /// Sees that the base chunks of held areas are in memory, even those that the cap had freed.
    fn keep_held(&mut self, world: &mut World) {
        let Link { seat, new_holds, held_needs, .. } = &mut self.link;
        seat.interest().held = self.streamer.held().collect();
        // Once more of the index has been read, an area turns out to have more chunks.
        new_holds.retain(|&area| {
            held_needs.extend(world.contents().chunks_in(area));
            world.contents().unlisted(area.into()).any(|need| loads::is_awaited(world, need))
        });
        held_needs.extend(new_holds.iter().flat_map(|area| world.contents().unlisted((*area).into())));
        held_needs.sort_unstable();
        held_needs.dedup();
        held_needs.retain(|&need| loads::is_awaited(world, need));
        self.pipeline.loads.request(world, held_needs);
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
        let is_coming = self.link.held_needs.iter().any(|&(_, key)| size.clip(key, area).is_some())
            || self.link.new_holds.iter().any(|own| own.intersection(area).is_some());
        let is_coming = is_coming || self.pipeline.outlines.is_awaited(area);
        self.streamer.readiness(area).max(if is_coming { Readiness::Waiting } else { Readiness::Ready })
    }

    /// How many chunks and stacks are still to be dealt with, for a loading bar.
    pub fn waiting(&self) -> usize {
        self.streamer.waiting() + self.far.waiting()
    }

    /// Tries again whatever [failed](Event::Failed), as when a connection is back.
    pub fn retry_failed(&mut self, world: &mut World) {
        let size = world.chunk_size();
        // Their neighbours were meshed without them.
        let failed = world.with_store(|store| store.forget_failures(&|_| true));
        let failed = failed.into_iter().filter_map(|key| size.chunk_box(key));
        self.streamer.refresh(failed.flat_map(|cells| size.keys_in(cells.grown([1; 3]))));
        for patch in self.pipeline.painting.take_failed(|_| true) {
            let around = world.scene().canvas.grid.columns(patch).grown(1).cells();
            around.into_iter().for_each(|cells| self.streamer.reload_in(cells));
        }
        self.link.new_holds.extend(self.streamer.held());
        self.pipeline.outlines.take_failed().into_iter().for_each(|area| self.streamer.rescan(area));
        self.streamer.retry_failed();
        self.far.retry_failed(size);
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
