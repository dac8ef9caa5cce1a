//! A walk in the first person that digs and builds, with no physics engine.
//!
//! `cargo run --release --example dig`
//!
//! W, A, S and D walk, Space jumps, and dragging with the right button looks around. The left button digs whatever you
//! look at, and E builds against it. Z undoes.

mod common;

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use common::Director;
use tilecraft::mover::Mover;
use tilecraft::{Hull, WorldError};
use tilecraft_bevy::{LoadWorld, TileSettings, TileViewer, TileWorld};

const LAND: &str = "fill 0,0,0 47,3,47 stone
    fill 0,4,0 47,5,47 dirt
    fill 0,6,0 47,6,47 grass
    area knoll hill --circle 36,12 11 --rise 4
    area wood woods --circle 34,12 14
    area inn building --rect 14,18 20,23 --storeys 2
    path main road 24,46 24,28 4,28";
const START: [f64; 3] = [24.5, 8.0, 38.5];
/// The player's height, which fits the starter's doors, and how far they reach.
const HEIGHT: f64 = 0.7;
const REACH: f32 = 6.0;

#[derive(Component)]
struct Player(Mover);

/// What the player does in this frame.
#[derive(Resource, Default)]
struct Will {
    /// To the right and backward.
    walk: Vec2,
    yaw: f32,
    pitch: f32,
    jumps: bool,
    digs: bool,
    builds: bool,
}

fn main() -> Result<AppExit> {
    let mut app =
        common::app("dig.tcw", |world| Ok(tilecraft::script::run_blocking(world, LAND).map(drop)?))?;
    app.init_resource::<Will>().add_systems(Startup, (setup, common::daylight));
    Ok(app.add_systems(Update, (steer, act, walk).chain()).run())
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) -> Result {
    let settings = TileSettings::default().with_colliders(None);
    commands.spawn(LoadWorld::new(assets.load("dig.tcw")).with_settings(settings));
    let mut mover = Mover::new(Hull::capsule(0.3, HEIGHT)?, START)?;
    mover.gait_mut().jump = 1.2;
    let white = MeshMaterial3d(materials.add(StandardMaterial { unlit: true, ..default() }));
    commands.spawn((
        Player(mover),
        TileViewer::sphere(64.0),
        common::camera(),
        Projection::from(PerspectiveProjection { fov: 1.15, near: 0.03, ..default() }),
        children![(Mesh3d(meshes.add(Sphere::new(0.0003))), white, Transform::from_xyz(0.0, 0.0, -0.05))],
    ));
    Ok(())
}

fn steer(
    (world, mut will): (Single<&TileWorld>, ResMut<Will>),
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    mouse: Res<AccumulatedMouseMotion>,
    (mut director, mut frames): (ResMut<Director>, Local<u32>),
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let turn = if buttons.pressed(MouseButton::Right) { mouse.delta * -0.004 } else { Vec2::ZERO };
    *will = Will {
        walk: Vec2::new(axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyW, KeyCode::KeyS)),
        yaw: will.yaw + turn.x,
        pitch: (will.pitch + turn.y).clamp(-1.55, 1.55),
        jumps: keys.pressed(KeyCode::Space),
        digs: buttons.just_pressed(MouseButton::Left),
        builds: keys.just_pressed(KeyCode::KeyE),
    };
    if director.is_filming() && director.is_running() && world.is_settled() {
        *frames += 1;
        match *frames {
            3..=5 => will.walk = Vec2::NEG_Y,
            // A frame to turn, and one to act.
            6..=21 => {
                (will.yaw, will.pitch) = (0.9 - 0.12 * (*frames - 6) as f32, -0.28);
                (will.builds, will.digs) =
                    (*frames < 12 && *frames % 2 == 1, *frames > 14 && *frames % 2 == 1);
            }
            22..=25 => (will.yaw, will.pitch, will.walk, will.jumps) = (0.0, -0.15, Vec2::Y, *frames == 25),
            26 => director.picture("dug"),
            27 => director.wrap_up(),
            _ => {}
        }
    }
}

fn act(
    mut world: Single<&mut TileWorld>,
    eye: Single<&Transform, With<Player>>,
    will: Res<Will>,
    keys: Res<ButtonInput<KeyCode>>,
) -> Result {
    if keys.just_pressed(KeyCode::KeyZ) {
        world.undo_blocking()?;
    }
    let aim =
        (will.digs || will.builds).then(|| world.cast_ray(Ray3d::new(eye.translation, eye.forward()), REACH));
    let Some(Ok(Some(aim))) = aim else { return Ok(()) };
    let stone = world.tile("stone")?;
    match world
        .blocking(|world| if will.digs { world.digging(&aim.hit) } else { world.placing(&aim.hit, stone) })
    {
        Err(refusal @ WorldError::NoRoom { .. }) => info!("{refusal}"),
        edit => world.edit("Dig or build", |world| world.apply_blocking(&edit?))?,
    }
    Ok(())
}

fn walk(
    world: Single<&TileWorld>,
    player: Single<(&mut Player, &mut Transform)>,
    (will, time, director): (Res<Will>, Res<Time>, Res<Director>),
) -> Result {
    let (mut player, mut eye) = player.into_inner();
    let velocity = Vec2::from_angle(-will.yaw).rotate(will.walk.normalize_or_zero()) * 3.0;
    // It waits by itself for chunks that have yet to stream in.
    player.0.update(
        &world.view(),
        velocity.as_dvec2().into(),
        will.jumps,
        director.step(&time).unwrap_or_default(),
    )?;
    let [x, y, z] = player.0.feet();
    if y < -20.0 {
        player.0.teleport(START)?;
    }
    eye.translation = world.point_at([x, y + 0.9 * HEIGHT, z]);
    eye.rotation = Quat::from_euler(EulerRot::YXZ, will.yaw, will.pitch, 0.0);
    Ok(())
}
