//! Streams [Tilecraft](tilecraft) worlds into Bevy, and lets systems edit them.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use tilecraft_bevy::{LoadWorld, TileViewer, TilecraftPlugin};
//!
//! fn main() {
//!     App::new().add_plugins((DefaultPlugins, TilecraftPlugin)).add_systems(Startup, setup).run();
//! }
//!
//! fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(LoadWorld::new(assets.load("valley.tcw")));
//!     commands.spawn((Camera3d::default(), TileViewer::sphere(200.0), Transform::from_xyz(276.0, 30.0, 468.0)));
//! }
//! ```
//!
//! An entity with [`LoadWorld`] gains a [`TileWorld`], which systems edit. Under it, whatever is near a
//! [`TileViewer`] appears as [`Chunk`]s, [`MovingTile`]s, [`PooledTile`]s and [`PlacedObject`]s. Loading,
//! brushes, meshes and colliders are worked out on Bevy's `AsyncComputeTaskPool`.
//!
//! Cameras, lights and input are left to the game. `docs/bevy.md` is the manual.
//!
//! # Features
//! - `avian`: [`Solids`] also become Avian colliders, if the app has Avian's plugins.

#![cfg_attr(target_arch = "wasm32", deny(clippy::disallowed_methods))]

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;

mod art;
#[cfg(feature = "avian")]
mod avian;
mod chunk;
mod cubes;
mod event;
mod host;
mod instances;
mod level;
mod mirror;
mod open;
mod origin;
mod placed;
mod pool;
mod saving;
mod scenes;
mod settings;
mod solids;
mod sources;
mod space;
mod stage;
mod viewer;
mod world;

pub use tilecraft;

pub use chunk::{Chunk, FarChunk, MovingTile};
pub use event::{ChunkChange, ChunkEvent, Problem, WorldChange, WorldEvent};
pub use level::{Level, LevelSettings};
pub use open::LoadWorld;
pub use origin::{FloatingOrigin, IgnoresOrigin};
pub use placed::{PlacedObject, RegisterPlaced};
pub use pool::PooledTile;
pub use settings::TileSettings;
pub use solids::Solids;
pub use viewer::TileViewer;
pub use world::{RayHit, TileWorld};

use bevy::app::SceneSpawnerSystems;
use bevy::prelude::*;

/// Add it after `DefaultPlugins`.
///
/// A server needs only `MinimalPlugins`, `TransformPlugin` and `AssetPlugin`. Without `Assets<Mesh>`,
/// `Assets<Image>` and `Assets<StandardMaterial>`, nothing is made to be drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct TilecraftPlugin;

/// The plugin's systems. They run in `SpawnScene`, so what they spawn is drawn in the same frame, and
/// what they report is read in the next `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TilecraftSystems;

impl Plugin for TilecraftPlugin {
    fn build(&self, app: &mut App) {
        let systems = (open::reload, open::advance, origin::follow, stage::update, saving::update);
        app.init_asset::<Level>()
            .init_asset_loader::<level::LevelLoader>()
            .init_resource::<placed::Makers>()
            .add_message::<ChunkEvent>()
            .add_message::<WorldEvent>()
            .add_observer(open::begin)
            .add_observer(scenes::dress)
            .configure_sets(SpawnScene, TilecraftSystems.before(SceneSpawnerSystems::WorldInstanceSpawn))
            .add_systems(SpawnScene, systems.chain().in_set(TilecraftSystems));
    }
}
