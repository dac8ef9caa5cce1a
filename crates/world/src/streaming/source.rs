//! A world as the source of a streamer's chunks. Each goes through up to three kinds of job: loading base
//! chunks, evaluating brushes, and making the content.

use super::content::{ChunkContent, Drawn, Ingredients, Recipe, StreamOptions};
use super::loads::{Loads, failure};
use super::maps::{MapSource, placements_in};
use super::meshed::Meshed;
use super::outlines::Outlines;
use super::painting::Paintings;
use crate::chunk::BaseChunk;
use crate::compose::Patch;
use crate::placed::Placed;
use crate::{World, WorldError};
use rustc_hash::{FxHashMap, FxHashSet};
use std::any::Any;
use std::sync::Arc;
use std::task::{Poll, ready};
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, ChunkKey, Face, MaterialId, StackKey};
use tilecraft_store::{MapRef, Need};
use tilecraft_stream::{Budget, ChunkSource, Event, Listing, Streamer, Task, Viewer, Workers};

/// How many chunks may be on their way at once. More would only make a teleport waste more.
const MOST_PENDING: usize = 192;

/// What a stream's last step returned. Its type is hidden here, so that streaming is compiled once.
pub(super) type Finished = Box<dyn Any + Send>;

pub(super) type Finish = Arc<dyn Fn(ChunkContent) -> Finished + Send + Sync>;

type Made = Option<(Finished, Sent)>;

/// What is remembered of a chunk that the host has.
struct Sent {
    drawn: Option<Drawn>,
    meshed: Option<Arc<Meshed>>,
    materials: Vec<MaterialId>,
    is_smooth: bool,
    has_bends: bool,
}

enum Stage {
    Asked,
    Loading(Need),
    Painting(StackKey),
    Making(Task<Result<Made, WorldError>>),
}

struct Request {
    /// The [time](Paintings::time) when it was first asked for.
    since: u64,
    needs: Vec<Need>,
    /// Whether the chunk has turned out to have smooth ground.
    is_smooth: bool,
    stage: Stage,
}

/// The work that a stream has under way.
pub(super) struct Pipeline {
    pub(super) workers: Workers,
    pub(super) options: Arc<StreamOptions>,
    pub(super) finish: Finish,
    pub(super) loads: Loads,
    pub(super) painting: Paintings,
    pub(super) outlines: Outlines,
    requests: FxHashMap<ChunkKey, Request>,
    sent: FxHashMap<ChunkKey, Sent>,
    /// The chunks whose wanted maps were read with a prefab standing in them.
    pub(super) under_prefabs: FxHashSet<ChunkKey>,
}

impl Pipeline {
    pub(super) fn new(workers: Workers, options: StreamOptions, finish: Finish) -> Self {
        let (loads, painting, outlines, requests, sent, under_prefabs) = Default::default();
        Self {
            workers,
            options: Arc::new(options),
            finish,
            loads,
            painting,
            outlines,
            requests,
            sent,
            under_prefabs,
        }
    }

    /// Drops all work.
    pub(super) fn reset(&mut self) {
        (self.loads, self.painting, self.outlines, self.requests, self.sent, self.under_prefabs) =
            Default::default();
    }

    /// The base chunks that work is waiting to read.
    pub(super) fn needs(&self) -> impl Iterator<Item = Need> {
        self.requests.values().flat_map(|request| &request.needs).copied().chain(self.painting.needs())
    }

    /// The chunks that have been sent with one of these materials, and those being made, which may have any.
    /// Each comes with those that it has.
    pub(super) fn using(&self, materials: &[MaterialId]) -> Vec<(ChunkKey, Vec<MaterialId>)> {
        let among = |sent: &Sent| {
            Vec::from_iter(sent.materials.iter().copied().filter(|own| materials.contains(own)))
        };
        let sent = self.sent.iter().map(|(key, sent)| (*key, among(sent))).filter(|own| !own.1.is_empty());
        let being_made =
            self.requests.iter().filter(|(_, request)| matches!(request.stage, Stage::Making(_)));
        sent.chain(being_made.map(|(key, _)| (*key, materials.to_vec()))).collect()
    }

    /// Whether a chunk has been sent with smooth ground, or is being made with it.
    pub(super) fn is_smooth(&self, key: ChunkKey) -> bool {
        self.sent.get(&key).is_some_and(|own| own.is_smooth)
            || self.requests.get(&key).is_some_and(|own| own.is_smooth)
    }

    /// The chunks that have been sent with bent instances, and those being made, which may have some.
    pub(super) fn with_bends(&self) -> Vec<ChunkKey> {
        let being_made =
            self.requests.iter().filter(|(_, request)| matches!(request.stage, Stage::Making(_)));
        self.sent
            .iter()
            .filter(|own| own.1.has_bends)
            .map(|own| *own.0)
            .chain(being_made.map(|own| *own.0))
            .collect()
    }

    pub(super) fn poll_patch(
        &mut self,
        world: &mut World,
        patch: StackKey,
        since: u64,
    ) -> Poll<Result<Arc<Patch>, WorldError>> {
        self.painting.poll(world, (&mut self.loads, &self.workers), patch, since)
    }
}

pub(super) struct Source<'a> {
    pub(super) world: &'a mut World,
    pub(super) pipeline: &'a mut Pipeline,
    pub(super) budget: Budget,
}

impl Source<'_> {
    pub(super) fn feed(
        mut self,
        streamer: &mut Streamer,
        viewers: &[Viewer],
    ) -> Vec<Event<Finished, WorldError>> {
        let budget = self.budget;
        streamer.update(&mut self, viewers, budget)
    }

    /// Where the neighbours are that a mesh at this level depends on.
    fn neighbours(&self, level: u8, is_smooth: bool) -> Vec<[i32; 3]> {
        let options = &self.pipeline.options;
        if is_smooth || options.occlusion && level == 0 {
            let all = CellBox::new([-1; 3], [1; 3]).iter().map(|pos| pos.to_array());
            return all.filter(|offset| *offset != [0; 3]).collect();
        }
        options.mesh.map_or(Vec::new(), |_| Face::ALL.map(Face::normal).into())
    }

    /// Moves a request on as far as it goes without waiting.
    fn advance(&mut self, key: ChunkKey, level: u8, request: &mut Request) -> Poll<Result<Made, WorldError>> {
        match &mut request.stage {
            Stage::Making(task) => return task.take().map_or(Poll::Pending, Poll::Ready),
            Stage::Loading(need) if self.pipeline.loads.is_coming(self.world, *need) => return Poll::Pending,
            Stage::Painting(patch) => {
                drop(ready!(self.pipeline.poll_patch(self.world, *patch, request.since)))
            }
            Stage::Asked | Stage::Loading(_) => {}
        }
        let around: Vec<_> = self
            .neighbours(level, request.is_smooth)
            .into_iter()
            .filter_map(|by| Some((by, key.offset(by)?)))
            .collect();
        let Self { world, pipeline, budget } = self;
        let in_use = Vec::from_iter(world.contents().maps_in_use().map(|(map, _)| map));
        let seen =
            |near| in_use.iter().filter(|map| !matches!(map, MapRef::User(_))).map(move |map| (*map, near));
        request.needs = in_use.iter().map(|map| (*map, key)).collect();
        request.needs.extend(around.iter().flat_map(|(_, near)| seen(*near)));
        request.needs.extend(world.contents().brushes_in(Rect::of_stack(key.into(), world.chunk_size())));
        let mut stage = pipeline.loads.request(world, &request.needs).map(Stage::Loading);

        let mut patches = Vec::new();
        for near in [key].into_iter().chain(around.iter().map(|(_, near)| *near)) {
            let patch = world.scene().canvas.grid.key_of(near);
            let is_work =
                pipeline.workers.is_blocking() && pipeline.painting.overlay(patch, request.since).is_none();
            match pipeline.poll_patch(world, patch, request.since) {
                Poll::Ready(patch) => patches.push(patch),
                Poll::Pending => stage = stage.or(Some(Stage::Painting(patch))),
            }
            if is_work && budget.is_late() {
                stage = stage.or(Some(Stage::Asked));
                break;
            }
        }
        if let Some(stage) = stage {
            request.stage = stage;
            return Poll::Pending;
        }
        if let Some(error) = request.needs[..in_use.len()].iter().find_map(|&need| failure(world, need)) {
            return Poll::Ready(Err(error.clone().into()));
        }
        let mut patches = patches.into_iter();
        let of = |key, patch| Ingredients { key, base: BaseChunk::new(world.contents(), key), patch };
        let own = of(key, patches.next().expect("its own patch comes first")?);
        if !request.is_smooth && pipeline.options.has_ground(level) && own.may_be_smooth(world.kinds()) {
            (request.is_smooth, request.stage) = (true, Stage::Asked);
            return self.advance(key, level, request);
        }
        // A neighbour that failed hides nothing.
        let neighbours = around.into_iter().zip(patches).filter_map(|((offset, near), patch)| {
            let is_whole = !seen(near).any(|need| world.contents().lacks(need));
            Some((offset, of(near, patch.ok().filter(|_| is_whole)?)))
        });
        let objects: Vec<Placed> =
            world.chunk_size().chunk_box(key).map_or(Vec::new(), |cells| world.placed_in(cells));
        let maps = MapSource::new(world, &pipeline.options.maps, key)?;
        pipeline.under_prefabs.extend(matches!(maps, MapSource::Placed(..)).then_some(key));
        let recipe = Recipe {
            own,
            level,
            size: world.chunk_size(),
            kinds: world.contents().kinds().clone(),
            options: pipeline.options.clone(),
            neighbours: neighbours.collect(),
            drawn: pipeline.sent.get(&key).and_then(|sent| sent.drawn.clone()),
            meshed: pipeline.sent.get(&key).and_then(|sent| sent.meshed.clone()),
            meshes: world.scene().canvas.meshes.clone(),
            is_smooth: request.is_smooth,
            is_resent: pipeline.sent.contains_key(&key),
            objects,
        };
        let has_tiles = !recipe.own.base.is_empty() || recipe.own.patch.overlay.alters(key);
        if !has_tiles && recipe.objects.is_empty() && maps.is_empty() {
            return Poll::Ready(Ok(None));
        }
        let (finish, is_smooth) = (pipeline.finish.clone(), request.is_smooth);
        let task = pipeline.workers.spawn(move || {
            let maps = maps.read(&recipe.options.maps, key)?;
            let Some((content, drawn, meshed)) = recipe.make(maps) else { return Ok(None) };
            let has_bends = content.tiles.loose().iter().any(|own| own.1.bend().is_some());
            let sent = Sent {
                drawn,
                meshed,
                materials: content.tiles.materials(&content.kinds),
                is_smooth,
                has_bends,
            };
            Ok(Some((finish(content), sent)))
        });
        (request.needs, request.stage) = (Vec::new(), Stage::Making(task));
        self.advance(key, level, request)
    }
}

impl ChunkSource for Source<'_> {
    type Chunk = Finished;
    type Error = WorldError;

    fn list(&mut self, area: CellBox, listing: &mut Listing) {
        if !self.pipeline.outlines.request(self.world, &mut self.pipeline.loads, area) {
            return;
        }
        let (world, size) = (&*self.world, self.world.chunk_size());
        let (scene, indexes) = (world.scene(), world.contents().maps_in_use());
        let painted = scene.cover_to_watch(area.into()).patches.into_iter();
        let painted = painted.flat_map(|patch| scene.canvas.grid.columns(patch).stacks(size));
        let placed = scene.canvas.placed.near(area).into_iter().map(|(key, _)| key.into());
        let stacks = indexes.flat_map(|(_, index)| index.stacks_in(area.into())).chain(painted).chain(placed);
        stacks.for_each(|stack| listing.defer(stack));
        if !self.pipeline.options.maps.is_empty() {
            let prefabs = placements_in(scene, area).into_iter();
            prefabs.flat_map(|own| Rect::from(own).stacks(size)).for_each(|stack| listing.defer(stack));
        }
    }

    fn list_stack(&mut self, stack: StackKey, listing: &mut Listing) -> Poll<()> {
        let (key, size) = (stack.at(0), self.world.chunk_size());
        let (contents, columns) = (self.world.contents(), Rect::of_stack(stack, size));
        let needs = Vec::from_iter(contents.unlisted(columns).chain(contents.brushes_in(columns)));
        // What fails to be read of the index is listed as a chunk, which then fails.
        if !needs.is_empty() && self.pipeline.loads.request(self.world, &needs).is_some() {
            return Poll::Pending;
        }
        // Once there is a patch, whatever it comes to paint is news.
        let patch =
            ready!(self.pipeline.poll_patch(self.world, self.world.scene().canvas.grid.key_of(key), 0));
        let world = &*self.world;
        let mut keys: Vec<_> = patch.iter().flat_map(|patch| patch.overlay.chunks()).collect();
        for (_, index) in world.contents().maps_in_use() {
            keys.extend(index.stack(stack).map(|y| stack.at(y)));
        }
        keys.extend(
            Rect::of_stack(stack, size)
                .cells()
                .into_iter()
                .flat_map(|cells| world.scene().canvas.placed.near(cells))
                .map(|(key, _)| key),
        );
        if let Some(cells) =
            Rect::of_stack(stack, size).cells().filter(|_| !self.pipeline.options.maps.is_empty())
        {
            keys.extend(placements_in(world.scene(), cells).into_iter().flat_map(|own| size.keys_in(own)));
        }
        // Where brushes could not be evaluated, there must be some chunk to say so of.
        if patch.is_err() && keys.is_empty() {
            keys.push(key);
        }
        keys.into_iter().for_each(|key| listing.add(key));
        Poll::Ready(())
    }

    fn load(&mut self, key: ChunkKey, level: u8) -> Poll<Result<Option<Finished>, WorldError>> {
        let new = Request {
            since: self.pipeline.painting.time(),
            needs: Vec::new(),
            is_smooth: false,
            stage: Stage::Asked,
        };
        let mut request = self.pipeline.requests.remove(&key).unwrap_or(new);
        let Poll::Ready(made) = self.advance(key, level, &mut request) else {
            self.pipeline.requests.insert(key, request);
            return Poll::Pending;
        };
        Poll::Ready(made.map(|made| {
            let (content, sent) = made.unzip();
            match sent {
                Some(sent) => self.pipeline.sent.insert(key, sent),
                None => self.pipeline.sent.remove(&key),
            };
            content
        }))
    }

    fn forget(&mut self, key: ChunkKey) {
        self.pipeline.requests.remove(&key);
        self.pipeline.sent.remove(&key);
        self.pipeline.under_prefabs.remove(&key);
    }

    fn has_room(&self, pending: usize) -> bool {
        // Over the cap, each request in flight holds chunks in memory that could otherwise go.
        pending < MOST_PENDING
            && (pending < 8 || self.world.memory_cap().is_none() || self.world.memory_use().overrun == 0)
    }

    fn flush(&mut self) -> bool {
        self.pipeline.loads.start(self.world, &self.pipeline.workers, self.budget)
    }
}
