//! Flies over the valley while a corner of its road is dragged into the forest. The tiles follow, and the
//! trees make way. Then the drag is undone, and it begins again.
//!
//! `cargo run --release --example valley`

mod common;

use bevy::math::DVec3;
use bevy::prelude::*;
use common::{Director, SKY};
use std::f64::consts::TAU;
use tilecraft::Transaction;
use tilecraft::samples::{Countryside, smooth_valley};
use tilecraft_bevy::{FloatingOrigin, LoadWorld, TileSettings, TileViewer, TileWorld};

const SIGHT: f32 = 230.0;

/// The columns that the corner is dragged from and to, and in how many moves.
const CORNER: [Vec2; 2] = [Vec2::new(292.0, 444.0), Vec2::new(279.0, 429.0)];
const MOVES: u32 = 12;
/// A move takes one beat, and a round this many.
const ROUND: u32 = 32;
const BEATS_A_SECOND: f64 = 4.0;

fn main() -> Result<AppExit> {
    let mut app = common::app("valley.tcw", |world| {
        let ground = smooth_valley().to_fragment(world.chunk_size(), |_, _| {})?;
        world.apply(&Transaction::new().paste(ground, [0; 3]))?;
        world.edit_brushes(|edit| Countryside::IN_VALLEY.curved().lay(edit))?;
        Ok(())
    })?;
    app.init_resource::<Seconds>().add_systems(Startup, (setup, common::daylight));
    Ok(app.add_systems(Update, (fly, reroute).chain()).run())
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let camera = commands.spawn((
        common::camera(),
        TileViewer::frustum(SIGHT).with_levels([160.0]),
        DistanceFog { color: SKY, falloff: FogFalloff::Linear { start: 70.0, end: SIGHT }, ..default() },
    ));
    let origin = FloatingOrigin::following(camera.id(), 1024.0);
    let settings = TileSettings::default().with_models(0).with_colliders(None);
    commands.spawn((LoadWorld::new(assets.load("valley.tcw")).with_settings(settings), origin));
}

/// Since the world opened.
#[derive(Resource, Default)]
struct Seconds(f64);

fn fly(
    world: Single<&TileWorld>,
    mut camera: Single<&mut Transform, With<Camera>>,
    mut seconds: ResMut<Seconds>,
    (time, director): (Res<Time>, Res<Director>),
) {
    seconds.0 += director.step(&time).unwrap_or_default().as_secs_f64();
    let (sin, cos) = (seconds.0 * TAU / 60.0).sin_cos();
    let eye = world.point_at(DVec3::new(276.0 + 16.0 * sin, 33.0, 458.0 + 12.0 * cos));
    **camera = Transform::from_translation(eye).looking_at(world.point_at([275.0, 16.0, 424.0]), Vec3::Y);
}

fn reroute(
    mut world: Single<&mut TileWorld>,
    seconds: Res<Seconds>,
    mut director: ResMut<Director>,
    mut beats: Local<u32>,
) -> Result {
    if f64::from(*beats) >= seconds.0 * BEATS_A_SECOND {
        return Ok(());
    }
    let beat = *beats % ROUND;
    *beats += 1;
    let column =
        |moves: u32| CORNER[0].lerp(CORNER[1], moves as f32 / MOVES as f32).round().as_ivec2().to_array();
    match beat {
        0 => {
            world.world_and_history().1.begin("Drag the corner");
            director.picture("before");
        }
        1..=MOVES => world.edit("Move", |world| {
            world.edit_brushes(|edit| edit.move_node(edit.node_at("main", column(beat - 1))?, column(beat)))
        })?,
        13 => {
            let (world, history) = world.world_and_history();
            history.end(world)?;
            director.picture("after");
            director.wrap_up();
        }
        26 => _ = world.undo_blocking()?,
        _ => {}
    }
    Ok(())
}
