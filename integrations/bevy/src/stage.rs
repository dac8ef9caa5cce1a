//! A world's stream, and the entities that mirror it.

use crate::art::{Art, Painter, Stores};
use crate::cubes::{self, CubeMesh};
use crate::host::{budget, workers};
use crate::mirror::Mirror;
use crate::placed::Makers;
use crate::pool;
use crate::scenes::{SceneFiles, SceneStores, Scenes};
use crate::solids::{ChunkSolids, Shapes};
use crate::{ChunkEvent, TileSettings, TileViewer, TileWorld, WorldChange, WorldEvent, origin};
use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use std::sync::{Arc, OnceLock};
use tilecraft::cubegroup::MeshOptions;
use tilecraft::stream::asset::AssetEvent;
use tilecraft::stream::{Origin, Viewer};
use tilecraft::{ChunkContent, Stream, StreamOptions};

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
    pub(crate) mirror: Mirror,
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
    /// A cell's shorter horizontal side, in global space.
    pub(crate) cell_width: f32,
    /// How many more entities this frame may spawn, move or despawn.
    pub(crate) room: usize,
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
        let (mirror, art) = Default::default();
        let scenes = Scenes::new(files);
        Self { stream, is_settled: false, mirror, settings, workshop, art, scenes, root: None, origin }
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

impl Crew<'_, '_, '_> {
    /// Counts entities that were spawned, moved or despawned.
    pub(crate) fn spend(&mut self, entities: usize) {
        self.room = self.room.saturating_sub(entities);
    }

    pub(crate) fn despawn(&mut self, entity: Entity) {
        self.commands.entity(entity).try_despawn();
        self.spend(1);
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
        let Stage { stream, mirror, settings, art, scenes, .. } = stage;
        if mirror.waiting() == 0 {
            mirror.backlog.extend(stream.update(
                world,
                &viewers,
                budget(settings.time).and_count(settings.chunks),
            ));
        }
        let (had_news, cell_size) = (mirror.waiting() > 0, Vec3::from(world.cell_size()));
        let mut crew = Crew {
            commands: commands.reborrow(),
            world,
            painter: stores.painter(art),
            scenes,
            root,
            origin: new,
            cell_size,
            cell_width: pose.transform_vector3(Vec3::X).length() * cell_size.x.min(cell_size.z),
            room: settings.entities.max(1),
        };
        let report = |key, change| _ = chunk_events.write(ChunkEvent { world: entity, key, change });
        mirror.advance((stream, settings, &makers), &mut crew, report);
        let is_settled = mirror.waiting() == 0 && stream.is_settled(crew.world, &viewers);
        mirror.objects.sweep(stream, is_settled, &mut crew);
        if is_settled && (had_news || !stage.is_settled) {
            mirror.pools.shrink(SPARE).into_iter().for_each(|spare| crew.despawn(spare.entity));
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
