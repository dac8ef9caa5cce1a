//! An app with an assets folder of its own, and a viewer.

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use tempfile::TempDir;
use tilecraft::codec::file::IfExists;
use tilecraft::{CellBox, ChunkSize, Settings, Slot, Tile, Tileset, Transaction};
use tilecraft_bevy::{
    ChunkEvent, LoadWorld, TileViewer, TileWorld, TilecraftPlugin, WorldChange, WorldEvent,
};

pub(crate) struct Game {
    pub(crate) app: App,
    /// Has the world.
    pub(crate) root: Entity,
    pub(crate) viewer: Entity,
    /// All that were sent.
    pub(crate) chunk_events: Vec<ChunkEvent>,
    pub(crate) world_events: Vec<WorldChange>,
    folder: TempDir,
}

/// Small chunks keep unoptimised tests quick, and put seams everywhere.
pub(crate) fn settings() -> Settings {
    Settings::default().with_chunk_size(ChunkSize::new(8, 8, 8).unwrap())
}

/// Grass at y = 0, from 0,0 to 15,15.
pub(crate) fn meadow() -> tilecraft::World {
    let mut world = tilecraft::World::with_settings(settings(), Tileset::starter()).unwrap();
    fill(&mut world, [0, 0, 0], [15, 0, 15], "grass");
    world
}

/// A curved road over a smooth hill.
pub(crate) fn hillside() -> tilecraft::World {
    let mut world = tilecraft::World::with_settings(settings(), Tileset::starter()).unwrap();
    let script = "fill 0,0,0 31,2,23 grass.smooth\narea knoll hill --circle 16,12 11 --rise 2\npath main road.curved 2,6 16,14 29,8";
    tilecraft::script::run_blocking(&mut world, script).unwrap();
    world
}

pub(crate) fn fill(world: &mut tilecraft::World, low: [i32; 3], high: [i32; 3], kind: &str) {
    let fill = Transaction::new().fill(Slot::Body, CellBox::new(low, high), world.tile(kind).unwrap());
    world.apply_blocking(&fill).unwrap();
}

pub(crate) fn set(world: &mut tilecraft::World, slot: Slot, cell: [i32; 3], tile: Option<Tile>) {
    world.apply_blocking(&Transaction::new().put(slot, [(cell.into(), tile)])).unwrap();
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}

impl Game {
    /// With all of Bevy but a window and a GPU.
    pub(crate) fn new() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn with(prepare: impl FnOnce(&mut App)) -> Self {
        Self::start(|app, assets| {
            let render_creation = WgpuSettings { backends: None, ..default() }.into();
            let plugins = DefaultPlugins.set(assets).set(RenderPlugin { render_creation, ..default() });
            app.add_plugins(plugins.disable::<WinitPlugin>().disable::<LogPlugin>());
            // With no GPU, Bevy leaves this out and then needs it to despawn a light.
            prepare(app.add_plugins(bevy::render::sync_world::SyncWorldPlugin));
        })
    }

    /// With nothing that draws.
    pub(crate) fn server(prepare: impl FnOnce(&mut App)) -> Self {
        Self::start(|app, assets| prepare(app.add_plugins((MinimalPlugins, TransformPlugin, assets))))
    }

    fn start(plugins: impl FnOnce(&mut App, AssetPlugin)) -> Self {
        let (folder, mut app) = (TempDir::new().unwrap(), App::new());
        let file_path = folder.path().join("assets").to_str().unwrap().to_owned();
        std::fs::create_dir(&file_path).unwrap();
        plugins(&mut app, AssetPlugin { file_path, ..default() });
        app.add_plugins(TilecraftPlugin).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.finish();
        app.cleanup();
        let root = app.world_mut().spawn_empty().id();
        let viewer =
            app.world_mut().spawn((TileViewer::sphere(40.0), Transform::from_xyz(8.0, 4.0, 8.0))).id();
        Self { app, root, viewer, chunk_events: Vec::new(), world_events: Vec::new(), folder }
    }

    /// A place under the assets folder, whose folder exists.
    pub(crate) fn path(&self, file: &str) -> PathBuf {
        let path = self.folder.path().join("assets").join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn store(&self, file: &str, mut world: tilecraft::World) {
        world.save_as(self.path(file), IfExists::Replace).unwrap();
    }

    pub(crate) fn level(&self, file: &str) -> LoadWorld {
        LoadWorld::new(self.app.world().resource::<AssetServer>().load(file.to_owned()))
    }

    /// Puts a `LoadWorld` or a `TileWorld` on the root, and waits for all of it.
    #[track_caller]
    pub(crate) fn show(&mut self, world: impl Bundle) -> &mut Self {
        self.app.world_mut().entity_mut(self.root).insert(world);
        self.settle()
    }

    pub(crate) fn frame(&mut self) {
        self.app.update();
        let world = self.app.world_mut();
        self.chunk_events.extend(world.resource_mut::<Messages<ChunkEvent>>().drain());
        self.world_events
            .extend(world.resource_mut::<Messages<WorldEvent>>().drain().map(|event| event.change));
    }

    /// Runs at least one frame. The deadline only turns a hang into a failure.
    #[track_caller]
    pub(crate) fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            self.frame();
            if is_done(self) {
                return self;
            }
            assert!(Instant::now() < deadline, "it never happened; the world said {:?}", self.world_events);
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[track_caller]
    pub(crate) fn settle(&mut self) -> &mut Self {
        self.until(|game| {
            assert!(
                !matches!(game.world_events.last(), Some(WorldChange::OpenFailed(_))),
                "{:?}",
                game.world_events
            );
            game.app.world().get::<TileWorld>(game.root).is_some_and(TileWorld::is_settled)
        })
    }

    pub(crate) fn tiles(&mut self) -> &mut TileWorld {
        self.app.world_mut().get_mut::<TileWorld>(self.root).unwrap().into_inner()
    }

    pub(crate) fn look_from(&mut self, point: [f32; 3]) -> &mut Self {
        self.app.world_mut().entity_mut(self.viewer).insert(Transform::from_translation(point.into()));
        self.settle()
    }

    #[track_caller]
    pub(crate) fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap_or_else(|| panic!("no {}", std::any::type_name::<C>()))
    }

    pub(crate) fn position(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    /// In order.
    pub(crate) fn all<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.app.world_mut();
        let mut entities: Vec<_> = world.query_filtered::<Entity, With<C>>().iter(world).collect();
        entities.sort();
        entities
    }

    pub(crate) fn descendants(&self, entity: Entity) -> Vec<Entity> {
        let children = self.app.world().get::<Children>(entity).into_iter().flatten();
        children.flat_map(|&child| [vec![child], self.descendants(child)].concat()).collect()
    }

    /// The triangles that would be drawn under an entity, in global space.
    pub(crate) fn triangles(&self, entity: Entity) -> Vec<[Vec3; 3]> {
        let world = self.app.world();
        let drawn = self
            .descendants(entity)
            .into_iter()
            .filter_map(|entity| Some((entity, world.get::<Mesh3d>(entity)?)));
        let drawn = drawn.filter(|(entity, _)| self.get::<InheritedVisibility>(*entity).get());
        let triangles = |(entity, mesh): (Entity, &Mesh3d)| {
            let (mesh, pose) =
                (world.resource::<Assets<Mesh>>().get(mesh).unwrap(), self.get::<GlobalTransform>(entity));
            Vec::from_iter(
                mesh.triangles().unwrap().map(|own| own.vertices.map(|corner| pose.transform_point(corner))),
            )
        };
        drawn.flat_map(triangles).collect()
    }

    /// The corners of the box around what is drawn under an entity.
    pub(crate) fn bounds(&self, entity: Entity) -> [Vec3; 2] {
        let points = self.triangles(entity).into_flattened();
        [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap())
    }

    pub(crate) fn whole_volume(&self) -> f32 {
        self.volume(self.root)
    }

    /// What the closed meshes under an entity enclose. One that is inside out counts against it.
    pub(crate) fn volume(&self, entity: Entity) -> f32 {
        let volume = |corners: [Vec3; 3]| {
            bevy::math::DMat3::from_cols_array_2d(&corners.map(|own| own.as_dvec3().into())).determinant()
                / 6.0
        };
        let volume: f64 = self.triangles(entity).into_iter().map(volume).sum();
        ((volume * 1000.0).round() / 1000.0) as f32
    }
}
