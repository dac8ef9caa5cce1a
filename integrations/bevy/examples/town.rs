//! A town builder. People keep walking while you draw roads and drag them, and they take a road where they can.
//!
//! `cargo run --release --example town`
//!
//! Drag over the grass to draw a street. Drag an end or a corner of one to move it. Z undoes.

mod common;

use bevy::math::DVec3;
use bevy::prelude::*;
use common::Director;
use tilecraft::brush::Column;
use tilecraft::morsels::ObjectId;
use tilecraft::nav::{NavError, Navigator, Route, Unit};
use tilecraft::{Occupant, Slot};
use tilecraft_bevy::{LoadWorld, TileSettings, TileViewer, TileWorld};

const LAND: &str = "fill 0,0,0 63,3,47 grass.smooth
    area knoll hill --circle 52,10 11 --rise 5
    area wood woods --circle 52,12 12
    path brook river.curved 30,1 34,22 28,46
    path roads street.curved 5,32 30,34 58,30";
const ERRANDS: [[f64; 3]; 4] = [[6.5, 5.0, 32.5], [57.5, 5.0, 30.5], [10.5, 5.0, 10.5], [44.5, 5.0, 42.5]];
/// In cells a second.
const PACE: f64 = 3.0;

/// The column under the mouse, and whether its button is down.
#[derive(Resource, Default)]
struct Pointer(Option<Column>, bool);

#[derive(Clone, Copy)]
enum Drag {
    From(Column),
    Node(ObjectId),
}

#[derive(Component, Default)]
struct Person {
    feet: DVec3,
    errand: usize,
    route: Option<Route>,
    /// What is left of that, last first.
    way: Vec<[f64; 3]>,
}

#[derive(Component)]
struct Ghost;

/// The mesh of a ghost, and its materials for a good and for a faulty edit.
#[derive(Resource)]
struct Ghosts(Handle<Mesh>, [Handle<StandardMaterial>; 2]);

fn main() -> Result<AppExit> {
    let mut app =
        common::app("town.tcw", |world| Ok(tilecraft::script::run_blocking(world, LAND).map(drop)?))?;
    app.init_resource::<Pointer>().add_systems(Startup, (setup, common::daylight));
    Ok(app.add_systems(Update, (point, build, walk).chain()).run())
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    let settings = TileSettings::default().with_colliders(None);
    commands.spawn(LoadWorld::new(assets.load("town.tcw")).with_settings(settings));
    let eye = Transform::from_xyz(32.0, 34.0, 62.0).looking_at(Vec3::new(32.0, 0.0, 25.0), Vec3::Y);
    commands.spawn((common::camera(), TileViewer::sphere(120.0), eye));
    let tints = [Color::srgba(1.0, 1.0, 1.0, 0.6), Color::srgba(1.0, 0.1, 0.1, 0.6)];
    commands
        .insert_resource(Ghosts(meshes.add(Cuboid::new(0.9, 0.2, 0.9)), tints.map(|own| materials.add(own))));
    let body = meshes.add(Capsule3d::new(0.25, 0.4));
    for number in 0..24 {
        let feet = DVec3::new(6.5 + 2.0 * number as f64, 5.0, 32.5);
        let coat = MeshMaterial3d(materials.add(Color::hsl(15.0 * number as f32, 0.9, 0.5)));
        commands.spawn((Person { feet, errand: number, ..default() }, Mesh3d(body.clone()), coat));
    }
}

fn point(
    (world, window): (Single<&TileWorld>, Single<&Window>),
    camera: Single<(&Camera, &GlobalTransform)>,
    (buttons, mut pointer): (Res<ButtonInput<MouseButton>>, ResMut<Pointer>),
    (mut director, mut frames): (ResMut<Director>, Local<u32>),
) {
    if !director.is_filming() {
        let ray = window.cursor_position().and_then(|at| camera.0.viewport_to_world(camera.1, at).ok());
        let hit = ray.and_then(|ray| world.cast_ray(ray, 200.0).ok()?);
        *pointer = Pointer(hit.map(|own| own.hit.cell.into()), buttons.pressed(MouseButton::Left));
    } else if director.is_running() && world.is_settled() {
        *frames += 1;
        let hand = [(18, 33, 1), (12, 10, 1), (12, 10, 0), (30, 34, 1), (33, 26, 1), (33, 26, 0)];
        let (x, z, is_down) = hand[(*frames as usize / 8).min(5)];
        *pointer = Pointer(Some(Column::new(x, z)), is_down == 1);
        match *frames {
            12 => director.picture("ghost"),
            64 => director.picture("dragged"),
            65 => director.wrap_up(),
            _ => {}
        }
    }
}

fn build(
    mut world: Single<&mut TileWorld>,
    (pointer, keys): (Res<Pointer>, Res<ButtonInput<KeyCode>>),
    (ghosts, shown, mut commands): (Res<Ghosts>, Query<Entity, With<Ghost>>, Commands),
    (mut drag, mut last): (Local<Option<Drag>>, Local<Option<Column>>),
) -> Result {
    if keys.just_pressed(KeyCode::KeyZ) && drag.is_none() {
        world.undo_blocking()?;
    }
    let Some(at) = pointer.0.or(*last) else { return Ok(()) };
    if last.replace(at) == Some(at) && pointer.1 == drag.is_some() {
        return Ok(());
    }
    shown.iter().for_each(|ghost| commands.entity(ghost).despawn());
    let roads = world.brushes().brush("roads").map(|brush| brush.id());
    match (*drag, pointer.1) {
        (None, true) => {
            let node = world.brushes().node_near(at, 2).filter(|own| Some(own.1) == roads);
            *drag = Some(node.map_or(Drag::From(at), |own| Drag::Node(own.0.id)));
            world.world_and_history().1.begin("Road");
        }
        (Some(Drag::Node(node)), true) => {
            world.edit("Move", |world| world.edit_brushes(|edit| edit.move_node(node, at)))?
        }
        (Some(Drag::From(from)), is_down) if from != at => {
            let (road, _) = world.describing(|edit| edit.add_path("roads", "street.curved", &[from, at]))?;
            let preview = world.blocking(|world| world.preview(&road))?;
            let tint = &ghosts.1[usize::from(!preview.diagnostics.is_empty())];
            for (cell, occupant) in preview.added.iter().filter(|_| is_down) {
                if matches!(occupant, Occupant::Tile(Slot::Body, tile) if !world.kinds().is_smooth(*tile)) {
                    let place = Transform::from_translation(world.point_at(cell.centre()));
                    commands.spawn((Ghost, Mesh3d(ghosts.0.clone()), MeshMaterial3d(tint.clone()), place));
                }
            }
            if !is_down && preview.diagnostics.is_empty() {
                world.edit("Draw", |world| world.apply_blocking(&road))?;
            }
        }
        _ => {}
    }
    if drag.take_if(|_| !pointer.1).is_some() {
        let (world, history) = world.world_and_history();
        history.end(world)?;
    }
    Ok(())
}

fn walk(
    mut world: Single<&mut TileWorld>,
    mut people: Query<(&mut Person, &mut Transform)>,
    mut navigator: Local<Option<Navigator>>,
    (time, director): (Res<Time>, Res<Director>),
) -> Result {
    let navigator = match &mut *navigator {
        Some(navigator) => navigator,
        none => none.insert(Navigator::new(&mut world, Unit::new(0.5, 0.8).with_cost("road", 0.3))?),
    };
    navigator.update(&mut world);
    for (mut person, mut transform) in &mut people {
        let Person { feet, errand, route, way } = &mut *person;
        if way.is_empty() || !route.as_ref().is_some_and(|route| navigator.is_current(route)) {
            *errand += usize::from(way.is_empty());
            *route = match navigator.route(feet.to_array(), ERRANDS[*errand % ERRANDS.len()]) {
                Err(NavError::NotLoaded(_)) => continue,
                // Where a house has come to stand on an errand's end, there is the next.
                found => found.ok().flatten(),
            };
            *way = route.iter().flat_map(|route| route.smoothed().into_iter().skip(1).rev()).collect();
        }
        if let Some(next) = way.last().copied().map(DVec3::from) {
            *feet = feet.move_towards(next, PACE * director.step(&time).unwrap_or_default().as_secs_f64());
            way.pop_if(|_| *feet == next);
        }
        transform.translation = world.point_at(*feet) + Vec3::Y * 0.45;
    }
    Ok(())
}
