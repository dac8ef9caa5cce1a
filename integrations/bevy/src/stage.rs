//! A world's stream, and the entities that mirror it.

use crate::art::{Art, Painter, Stores};
use crate::chunk::ChunkView;
use crate::cubes::{self, CubeMesh};
use crate::host::{budget, workers};
use crate::placed::{Makers, Objects};
use crate::pool::{self, Pooled};
use crate::scenes::{SceneFiles, SceneStores, Scenes};
use crate::solids::{ChunkSolids, Shapes};
use crate::{ChunkChange, ChunkEvent, TileSettings, TileViewer, TileWorld, WorldChange, WorldEvent, origin};
use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use std::sync::{Arc, OnceLock};
use tilecraft::cubegroup::MeshOptions;
use tilecraft::stream::asset::AssetEvent;
use tilecraft::stream::{Event, Origin, Pools, Viewer};
use tilecraft::{ChunkContent, ChunkKey, Stream, StreamOptions};

/// How many parked entities of each kind are kept once nothing is streaming.
const SPARE: usize = 256;

/// All that the workers make of a chunk.
pub(crate) struct Built {
    pub(crate) content: Arc<ChunkContent>,
    pub(crate) cubes: Vec<CubeMesh>,
    pub(crate) solids: ChunkSolids,
}

/// What the workers need, and is known only once the tileset's files have loaded.
struct Workshop {
    draws: bool,
    shapes: Shapes,
}

pub(crate) struct Stage {
    pub(crate) stream: Stream<Built>,
    pub(crate) is_settled: bool,
    pub(crate) chunks: HashMap<ChunkKey, ChunkView>,
    pub(crate) pools: Pools<Pooled>,
    pub(crate) objects: Objects,
    settings: TileSettings,
    workshop: Arc<OnceLock<Workshop>>,
    art: Art,
    scenes: Scenes,
    /// The parent of all that is spawned, once streaming has begun.
    root: Option<Entity>,
    /// What the children of `root` are placed by.
    origin: Origin,
}

/// What it takes to spawn part of a world.
pub(crate) struct Crew<'a, 'w, 's> {
    pub(crate) commands: Commands<'w, 's>,
    pub(crate) world: &'a tilecraft::World,
    pub(crate) painter: Painter<'a>,
    pub(crate) scenes: &'a Scenes,
    pub(crate) root: Entity,
    pub(crate) origin: Origin,
    pub(crate) cell_size: Vec3,
}

impl Stage {
    pub(crate) fn new(world: &mut tilecraft::World, settings: TileSettings, origin: Origin) -> Self {
        let pooled = pool::kinds(world, &settings.pooled);
        let files = SceneFiles::of(world, &pooled);
        let options = StreamOptions::default()
            .with_meshes(Some(MeshOptions::GREEDY.with_ambient_occlusion(settings.occlusion)))
            .with_colliders(settings.colliders_to)
            .with_pooled(pooled);
        let workshop = Arc::new(OnceLock::<Workshop>::new());
        let shared = workshop.clone();
        let stream = Stream::with_finish(world, workers(), options, move |content| {
            let Workshop { draws, shapes } =
                shared.get().expect("streaming begins after the files have loaded");
            let cubes = if *draws { cubes::meshes(&content) } else { Vec::new() };
            Built { cubes, solids: shapes.of_chunk(&content), content: Arc::new(content) }
        });
        let (chunks, pools, objects, art) = Default::default();
        let scenes = Scenes::new(files);
        Self {
            stream,
            is_settled: false,
            chunks,
            pools,
            objects,
            settings,
            workshop,
            art,
            scenes,
            root: None,
            origin,
        }
    }

    /// Takes in the tileset's files, and says whether all are in. Chunks wait for that, so that none is
    /// meshed twice and no stand-in flashes up.
    fn load(
        &mut self,
        world: &mut tilecraft::World,
        stores: &SceneStores,
        mut report: impl FnMut(WorldChange),
    ) -> bool {
        if let Some(decoder) = self.scenes.take_decoder() {
            world.preload_assets(workers(), decoder);
        }
        for event in world.update_assets(budget(self.settings.time)) {
            if let AssetEvent::Failed(error) = event {
                report(WorldChange::AssetFailed(Arc::new(error)));
            }
        }
        world.asset_progress().is_done() && self.scenes.load(stores, report)
    }
}

/// Whether a chunk's tiles have changed. One that only recedes leaves the bodies on it asleep, lest they fall.
#[cfg(feature = "avian")]
fn is_edit(
    event: &Event<Built, tilecraft::WorldError>,
    view: &ChunkView,
    stream: &Stream<Built>,
    world: &tilecraft::World,
) -> bool {
    match event {
        Event::Changed { chunk, .. } => view.level == Some(chunk.content.level),
        Event::Left { key } => world
            .chunk_size()
            .chunk_box(*key)
            .is_some_and(|cells| stream.readiness(cells) != tilecraft::stream::Readiness::OutOfView),
        _ => false,
    }
}

/// Mirrors one event, and says what to tell the game.
fn mirror(
    event: Event<Built, tilecraft::WorldError>,
    (chunks, pools, objects): (&mut HashMap<ChunkKey, ChunkView>, &mut Pools<Pooled>, &mut Objects),
    (settings, makers): (&TileSettings, &Makers),
    crew: &mut Crew,
) -> Option<ChunkChange> {
    match event {
        Event::Entered { key, chunk: mut built } | Event::Changed { key, chunk: mut built } => {
            let (content, is_new) = (built.content.clone(), !chunks.contains_key(&key));
            pools.set_chunk(key, content.pooled.iter().copied(), crew);
            pool::give_solids(pools, &content, &mut built.solids, crew);
            objects.set_chunk(key, &content.objects, makers, crew);
            let view = chunks.entry(key).or_insert_with(|| ChunkView::spawn(key, crew));
            view.show(built, content.level <= settings.models_to, crew);
            Some(if is_new { ChunkChange::Entered } else { ChunkChange::Changed }(view.entity, content))
        }
        Event::Left { key } => {
            pools.remove_chunk(key, crew);
            objects.set_chunk(key, &[], makers, crew);
            crew.commands.entity(chunks.remove(&key)?.entity).try_despawn();
            Some(ChunkChange::Left)
        }
        Event::Failed { key, error } => {
            error!("chunk {},{},{} cannot be shown: {error}", key.x, key.y, key.z);
            Some(ChunkChange::Failed(error))
        }
        _ => None,
    }
}

pub(crate) fn update(
    mut worlds: Query<(Entity, &mut TileWorld)>,
    (watchers, helper): (Query<(Entity, &TileViewer, Option<&Projection>)>, TransformHelper),
    (mut stores, scene_stores, makers): (Stores, SceneStores, Res<Makers>),
    #[cfg(feature = "avian")] gravity: Option<Res<avian3d::prelude::Gravity>>,
    (mut chunk_events, mut world_events): (MessageWriter<ChunkEvent>, MessageWriter<WorldEvent>),
    mut viewers: Local<Vec<Viewer>>,
    mut commands: Commands,
) {
    for (entity, mut tiles) in &mut worlds {
        let TileWorld { world, stage, origin, pose, .. } = tiles.bypass_change_detection();
        *pose = helper.compute_global_transform(entity).map_or(*pose, |own| own.affine());
        let report = |change| WorldEvent::send(&mut world_events, entity, change);
        if stage.root.is_none() && stage.load(world, &scene_stores, report) {
            let shapes = Shapes::new(world, stage.settings.colliders_to.is_some());
            #[cfg(feature = "avian")]
            let shapes = shapes.with_avian(gravity.is_some());
            stage.workshop.get_or_init(|| Workshop { draws: stores.can_draw(), shapes });
            let root = (Name::new("Tiles"), Transform::IDENTITY, Visibility::Inherited, ChildOf(entity));
            stage.root = Some(commands.spawn(root).id());
        }
        let Some(root) = stage.root else { continue };
        let (old, new) = (std::mem::replace(&mut stage.origin, *origin), *origin);
        if old != new {
            commands.queue(move |world: &mut World| origin::place_again(world, root, old, new));
        }

        viewers.clear();
        viewers.extend(watchers.iter().filter_map(|(watcher, viewer, projection)| {
            let own = pose.inverse() * helper.compute_global_transform(watcher).ok()?.affine();
            own.is_finite().then(|| viewer.at(own, projection, origin))
        }));
        let Stage { stream, chunks, pools, objects, settings, art, scenes, .. } = stage;
        let events = stream.update(world, &viewers, budget(settings.time).and_count(settings.chunks));
        let (had_news, is_settled) = (!events.is_empty(), stream.is_settled(world, &viewers));

        let (painter, cell_size) = (stores.painter(art), world.cell_size().into());
        let mut crew =
            Crew { commands: commands.reborrow(), world, painter, scenes, root, origin: new, cell_size };
        for event in events {
            let key = event.key();
            #[cfg(feature = "avian")]
            if let Some(view) = chunks.get(&key).filter(|view| is_edit(&event, view, stream, world)) {
                crew.commands.entity(view.entity).queue_silenced(crate::avian::wake_neighbours);
            }
            let change = mirror(event, (chunks, pools, objects), (settings, &makers), &mut crew);
            chunk_events.write_batch(change.map(|change| ChunkEvent { world: entity, key, change }));
        }
        objects.sweep(stream, is_settled, &mut crew);
        if is_settled && (had_news || !stage.is_settled) {
            pools.shrink(SPARE).into_iter().for_each(|spare| commands.entity(spare.entity).try_despawn());
        }
        stage.is_settled = is_settled;
    }
}

/// Takes away all that a [`TileWorld`] brought, as it is removed or replaced.
pub(crate) fn strike(mut world: DeferredWorld, context: HookContext) {
    let Some(TileWorld { stage, .. }) = world.get(context.entity) else { return };
    if let Some(registry) = world.get_resource::<EmbeddedAssetRegistry>() {
        stage.scenes.unregister(registry);
    }
    if let Some(root) = stage.root
        && let Ok(mut root) = world.commands().get_entity(root)
    {
        root.try_despawn();
    }
}
