use crate::game::{Game, fill, meadow, set, settings};
use avian3d::prelude::*;
use bevy::prelude::*;
use tilecraft::{CellBox, Slot, Tileset, Transaction};
use tilecraft_bevy::{FloatingOrigin, TileViewer, TileWorld};

const RADIUS: f32 = 0.2;

fn game() -> Game {
    Game::server(|app| _ = app.add_plugins(PhysicsPlugins::default()))
}

fn ball(game: &mut Game, at: Vec3) -> Entity {
    let body = (RigidBody::Dynamic, Collider::sphere(RADIUS), Transform::from_translation(at));
    game.app.world_mut().spawn((body, TileViewer::sphere(12.0))).id()
}

/// A road along z = 4 climbs a step at x = 10, and crosses a chasm from x = 20 to 23.
fn crossing() -> tilecraft::World {
    let mut world = tilecraft::World::with_settings(settings(), Tileset::starter()).unwrap();
    fill(&mut world, [0, -6, 0], [35, 0, 8], "grass");
    fill(&mut world, [10, 1, 0], [35, 1, 8], "grass");
    world.apply(&Transaction::new().erase(Slot::Body, CellBox::new([20, -5, 0], [23, 1, 8]))).unwrap();
    world.edit_brushes(|edit| edit.add_path("main", "road", &[[1, 4], [34, 4]])).unwrap();
    world
}

/// Pushes a ball along +X, and gives the cell that it is in at each step.
fn roll(game: &mut Game, z: f64) -> Vec<[i32; 3]> {
    let start = game.tiles().point_at([2.5, 1.5, z]);
    let ball = ball(game, start);
    game.app.world_mut().entity_mut(game.root).insert(FloatingOrigin::following(ball, 7.0));
    let mut cells = Vec::new();
    for _ in 0..700 {
        let mut velocity = game.app.world_mut().get_mut::<LinearVelocity>(ball).unwrap();
        (velocity.x, velocity.z) = (3.0, 0.0);
        let position = game.settle().position(ball);
        cells.push(game.tiles().cell_at(position).unwrap().to_array());
    }
    game.app.world_mut().despawn(ball);
    cells.dedup();
    cells
}

#[test]
fn a_ball_rolls_up_a_ramp_and_over_a_bridge_while_the_origin_moves() {
    let mut game = game();
    game.show(TileWorld::new(crossing()));
    let cells = roll(&mut game, 4.5);
    let mut kinds: Vec<_> = (cells.iter().filter(|cell| cell[0] <= 30))
        .filter_map(|&cell| {
            game.tiles()
                .composed(Slot::Body, cell)
                .unwrap()
                .map(|tile| game.tiles().kinds()[tile.kind()].name.clone())
        })
        .collect();
    kinds.dedup();
    assert_eq!(
        kinds,
        ["road.straight", "road.ramp", "road.straight", "road.bridge", "road.straight"],
        "{cells:?}"
    );
    assert!(cells.contains(&[30, 2, 4]) && game.tiles().origin().x > 20, "{cells:?}");

    // Beside the road there is no ramp, and the step stops it.
    assert_eq!(roll(&mut game, 1.5).last(), Some(&[9, 1, 1]));
}

#[test]
fn a_resting_ball_falls_when_its_ground_is_dug_away() {
    let (mut game, mut world) = (game(), meadow());
    fill(&mut world, [4, 1, 4], [4, 2, 4], "stone");
    let ball = ball(game.show(TileWorld::new(world)), Vec3::new(4.5, 3.5, 4.5));
    game.until(|game| game.app.world().get::<Sleeping>(ball).is_some());
    assert!((game.position(ball).y - 3.0 - RADIUS).abs() < 0.02);
    set(game.tiles(), Slot::Body, [4, 2, 4], None);
    game.settle();
    (0..120).for_each(|_| game.frame());
    assert!((game.position(ball).y - 2.0 - RADIUS).abs() < 0.02, "{}", game.position(ball));

    // It stays where it sleeps while its chunk is out of view, and falls when that is emptied.
    game.until(|game| game.app.world().get::<Sleeping>(ball).is_some());
    game.app.world_mut().entity_mut(ball).remove::<TileViewer>();
    game.look_from([500.0; 3]);
    (0..60).for_each(|_| game.frame());
    assert!(game.all::<Collider>() == [ball] && game.position(ball).y > 2.0);
    game.look_from([8.0; 3]);
    (0..10).for_each(|_| game.frame());
    game.tiles().apply(&Transaction::new().erase_tiles(CellBox::new([0; 3], [7; 3]))).unwrap();
    game.settle();
    (0..60).for_each(|_| game.frame());
    assert!(game.position(ball).y < 0.0, "{}", game.position(ball));
}

#[test]
fn a_moving_tile_carries_a_ball_and_leaves_no_collider_behind() {
    let mut game = game();
    let mut world = crate::kit::world(&game, [1.0; 3]);
    fill(&mut world, [4, 1, 4], [4, 1, 4], "lift");
    let lift = game.show(TileWorld::new(world)).tiles().tile_entity(Slot::Body, [4, 1, 4]).unwrap();
    let ball = ball(&mut game, Vec3::new(4.5, 2.3, 4.5));
    game.app.world_mut().entity_mut(lift).insert(LinearVelocity(Vec3::Y));
    (0..128).for_each(|_| game.frame());
    assert!((game.position(ball).y - 4.0 - RADIUS).abs() < 0.05, "{}", game.position(ball));

    set(game.tiles(), Slot::Body, [4, 1, 4], None);
    game.settle();
    (0..200).for_each(|_| game.frame());
    assert!((game.position(ball).y - 1.0 - RADIUS).abs() < 0.02, "{}", game.position(ball));

    fill(game.tiles(), [1, 1, 1], [1, 1, 1], "lift");
    assert_eq!(game.settle().tiles().tile_entity(Slot::Body, [1, 1, 1]), Some(lift));
    (0..10).for_each(|_| game.frame());
    crate::game::assert_near(game.position(lift), [1.5, 1.0, 1.5]);
}

#[test]
fn a_ball_rolls_along_a_curve_without_a_jolt() {
    let (mut game, world) = (game(), crate::game::hillside());
    let line = world.trace("main").unwrap().remove(0).into_iter();
    let line = Vec::from_iter(line.map(|point| Vec3::from(point.map(|part| part as f32))));
    let ball = ball(game.show(TileWorld::new(world)), line[2] + Vec3::Y * (RADIUS + 0.07));
    for _ in 0..2000 {
        let at = game.settle().position(ball);
        let gap = |i: &usize| line[*i].xz().distance(at.xz());
        let nearest = (0..line.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap();
        assert!((0.0..0.15).contains(&(at.y - RADIUS - line[nearest].y)), "{at} against {}", line[nearest]);
        let Some(ahead) = line.get(nearest + 3) else { return };
        let way = (*ahead - at).xz().normalize() * 3.0;
        let mut velocity = game.app.world_mut().get_mut::<LinearVelocity>(ball).unwrap();
        (velocity.x, velocity.z) = (way.x, way.y);
    }
    panic!("it never came to the end");
}
