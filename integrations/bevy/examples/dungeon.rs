//! Walk the dungeon: find the key behind a door, and with it the gem behind the gate.
//!
//! `cargo run --release --example dungeon`, and add `-- --tour` to be shown the way.
//!
//! W, A, S and D step, and Q and E turn. Space opens a door, F picks up and G drops. Drag with the right
//! button to look around.

mod common;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use common::Director;
use tilecraft::samples::Dungeon;
use tilecraft::walk::{Action, Event, Walker};
use tilecraft_bevy::{LoadWorld, PooledTile, RegisterPlaced, TileSettings, TileViewer, TileWorld};

const KEYS: [(KeyCode, Action); 8] = [
    (KeyCode::KeyW, Action::Forward),
    (KeyCode::KeyS, Action::Back),
    (KeyCode::KeyA, Action::Left),
    (KeyCode::KeyD, Action::Right),
    (KeyCode::KeyQ, Action::TurnLeft),
    (KeyCode::KeyE, Action::TurnRight),
    (KeyCode::Space, Action::Use),
    (KeyCode::KeyF, Action::PickUp),
];

#[derive(Component)]
struct Player {
    walker: Walker,
    /// What is left of the tour, last first.
    tour: Vec<Action>,
}

/// The game's own component, filled in from a placed object's properties.
#[derive(Component, Reflect, Default)]
struct Treasure {
    item: bool,
}

fn main() -> Result<AppExit> {
    let mut app = common::app("dungeon.tcw", |world| Ok(Dungeon::build_blocking(world)?))?;
    app.insert_resource(ClearColor(Color::BLACK))
        .register_placed::<Treasure>("key")
        .register_placed::<Treasure>("gem")
        .add_observer(light_brazier)
        .add_systems(Startup, setup)
        .add_systems(Update, ((steer, walk).chain(), spin));
    Ok(app.run())
}

fn flame(intensity: f32, range: f32) -> PointLight {
    PointLight { color: Color::srgb(1.0, 0.76, 0.5), intensity, range, ..default() }
}

fn setup(mut commands: Commands, assets: Res<AssetServer>, director: Res<Director>) {
    let settings = TileSettings::default().with_pooled(["brazier"]).with_colliders(None);
    commands.spawn(LoadWorld::new(assets.load("dungeon.tcw")).with_settings(settings));
    let is_tour = director.is_filming() || std::env::args().any(|arg| arg == "--tour");
    let mut tour: Vec<_> = Dungeon::walkthrough().filter(|_| is_tour).collect();
    tour.reverse();
    commands.spawn((
        Player { walker: Dungeon::walker(), tour },
        TileViewer::sphere(32.0),
        Camera3d::default(),
        Projection::from(PerspectiveProjection { fov: 1.15, near: 0.03, ..default() }),
        Tonemapping::ReinhardLuminance,
        AmbientLight { color: Color::srgb(0.6, 0.7, 1.0), brightness: 260.0, ..default() },
        DistanceFog {
            color: Color::BLACK,
            falloff: FogFalloff::Linear { start: 3.0, end: 16.0 },
            ..default()
        },
        children![(flame(42_000.0, 9.0), Transform::from_xyz(0.08, 0.0, 0.3))],
    ));
}

/// Braziers are the only pooled kind here. The light goes when the entity returns to its pool.
fn light_brazier(tile: On<Add, PooledTile>, mut commands: Commands) {
    commands.entity(tile.entity).with_child((flame(34_000.0, 5.0), Transform::from_xyz(0.0, 1.0, 0.0)));
}

fn spin(mut treasures: Query<(&Treasure, &mut Transform)>, time: Res<Time>, director: Res<Director>) {
    let step = director.step(&time).unwrap_or_default();
    for (_, mut transform) in treasures.iter_mut().filter(|(treasure, _)| treasure.item) {
        transform.rotate_y(step.as_secs_f32());
    }
}

fn steer(
    world: Single<&TileWorld>,
    mut player: Single<&mut Player>,
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    mouse: Res<AccumulatedMouseMotion>,
) {
    for (key, action) in KEYS {
        // A key may go down and up within one frame.
        player.walker.hold(action, keys.pressed(key) || keys.just_pressed(key));
    }
    let carried = player.walker.carried(&world).next().map(|item| item.id());
    if let Some(item) = carried.filter(|_| keys.just_pressed(KeyCode::KeyG)) {
        player.walker.press(Action::Drop(item));
    }
    if buttons.pressed(MouseButton::Right) {
        let turn = mouse.delta.as_dvec2() * -0.004;
        player.walker.look_by(turn.x, turn.y);
    } else {
        player.walker.release_look();
    }
}

fn walk(
    mut world: Single<&mut TileWorld>,
    player: Single<(&mut Player, &mut Transform)>,
    time: Res<Time>,
    mut director: ResMut<Director>,
) -> Result {
    let (mut player, mut camera) = player.into_inner();
    let Player { walker, tour } = &mut *player;
    // No frame is drawn between pictures, so many steps fit in one.
    for _ in 0..if director.is_filming() { 50 } else { 1 } {
        let Some(step) = director.step(&time) else { break };
        if walker.is_idle() {
            match tour.pop() {
                Some(action) => _ = walker.press(action),
                None => director.wrap_up(),
            }
        }
        // It waits by itself for chunks that have yet to stream in.
        let events: Vec<_> = walker.update(&mut world, step)?.collect();
        for event in events {
            match event {
                Event::Opened(door) => info!("The {} opens.", world.kinds()[door.tile.kind()].name),
                Event::Locked(_) => info!("It is locked."),
                Event::PickedUp(item) => {
                    let name = world.objects().object(item).map(|item| item.type_name().to_string());
                    info!("You take the {}.", name.unwrap_or_default());
                }
                _ => continue,
            }
            director.picture(&format!("{}-steps-to-go", tour.len()));
        }
    }
    let pose = walker.pose();
    camera.translation = world.point_at(pose.eye);
    camera.rotation = Quat::from_euler(EulerRot::YXZ, pose.yaw as f32, pose.pitch as f32, 0.0);
    Ok(())
}
