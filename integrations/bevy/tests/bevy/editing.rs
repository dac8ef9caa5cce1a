use crate::game::{Game, assert_near, meadow, set};
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use tilecraft::{CellPos, ChunkKey, Slot, Transaction};
use tilecraft_bevy::{ChunkChange, TileWorld, WorldChange};

fn is_filled(game: &mut Game, cell: [i32; 3]) -> bool {
    game.tiles().blocking(|world| world.composed(Slot::Body, cell)).unwrap().is_some()
}

#[test]
fn a_system_digs_where_a_ray_hits_and_undoes_it() {
    fn dig(mut world: Single<&mut TileWorld>) -> Result<CellPos> {
        let found =
            world.cast_ray(Ray3d::new(Vec3::new(3.5, 9.0, 4.5), Dir3::NEG_Y), 20.0)?.ok_or("a miss")?;
        world.edit("Dig", |world| {
            world.apply(&Transaction::new().put(found.hit.slot, [(found.hit.cell, None)]))
        })?;
        Ok(found.hit.cell)
    }
    let mut game = Game::new();
    game.store("a.tcw", meadow());
    game.show(game.level("a.tcw")).chunk_events.clear();
    let dug: CellPos = game.app.world_mut().run_system_once(dig).unwrap();
    assert_eq!((dug.to_array(), game.settle().whole_volume()), ([3, 0, 4], 255.0));
    let [event] = &game.chunk_events[..] else { panic!("{:?}", game.chunk_events) };
    assert!(event.key == ChunkKey::new(0, 0, 0) && matches!(event.change, ChunkChange::Changed(..)));

    assert_eq!(game.look_from([900.0; 3]).tiles().undo_blocking().unwrap().as_deref(), Some("Dig"));
    assert_eq!(game.look_from([8.0; 3]).whole_volume(), 256.0);
    game.tiles().redo_blocking().unwrap();
    assert_eq!(game.settle().whole_volume(), 255.0);
}

#[test]
fn a_rerouted_road_looks_as_if_it_had_been_laid_there() {
    let lay = |end: [i32; 2]| {
        let mut world = meadow();
        let woods = tilecraft::brush::Shape::circle([8, 8], 7);
        world
            .edit_brushes(|edit| {
                edit.set_area("woods", "forest", &woods).and(edit.add_path("main", "road", &[[1, 2], end]))
            })
            .unwrap();
        TileWorld::new(world)
    };
    let look = |game: &mut Game| {
        game.settle();
        let mut corners: Vec<_> = game
            .triangles(game.root)
            .iter()
            .map(|own| own.map(|own| own.to_array().map(f32::to_bits)))
            .collect();
        corners.sort_unstable();
        corners
    };
    let mut game = Game::new();
    let expected = look(game.show(lay([12, 13])));
    let before = look(game.show(lay([12, 2])));
    let drag = |world: &mut tilecraft::World| {
        world.edit_brushes(|edit| edit.move_node(edit.node_at("main", [12, 2])?, [12, 13]))
    };
    game.tiles().edit("Drag", drag).unwrap();
    assert!(look(&mut game) == expected && expected != before);
    game.tiles().undo_blocking().unwrap();
    assert!(look(&mut game) == before);
}

#[test]
fn rays_and_points_follow_the_worlds_transform() {
    let mut game = Game::server(|_| {});
    let pose = Transform::from_xyz(5.0, 1.0, 0.0)
        .with_scale(Vec3::splat(2.0))
        .with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let tiles = game.show((TileWorld::new(meadow()), pose)).tiles();
    let ray = Ray3d::new(Vec3::new(-7.0, 8.0, 9.0), Dir3::X);
    let found = tiles.cast_ray(ray, 10.5).unwrap().unwrap();
    assert_near(found.point, [3.0, 8.0, 9.0]);
    assert_near(found.normal, [-1.0, 0.0, 0.0]);
    assert_near(tiles.point_at(found.hit.cell.centre()), [4.0, 8.0, 9.0]);
    assert_eq!(tiles.cell_at(found.point + found.normal * 0.5), Some([3, 1, 4].into()));
    assert!(tiles.cast_ray(ray, 9.5).unwrap().is_none());
}

#[test]
fn a_players_changes_are_saved_apart_from_the_level() {
    let mut game = Game::server(|_| {});
    game.store("a.tcw", meadow());
    let level = std::fs::read(game.path("a.tcw")).unwrap();
    let slot = game.level("a.tcw").with_savegame(game.path("../saves/slot1.save"));
    set(game.show(slot.clone()).tiles(), Slot::Body, [1, 0, 1], None);
    game.tiles().save_in_background();
    game.until(|game| !game.tiles().is_saving());
    assert!(
        matches!(game.world_events[..], [WorldChange::Opened, WorldChange::Saved])
            && !game.tiles().has_unsaved_edits()
    );

    // One save is under way and another has only been asked for when the world is closed.
    for (cell, frames) in [([2, 0, 2], 1), ([3, 0, 3], 0)] {
        set(game.tiles(), Slot::Body, cell, None);
        game.tiles().save_in_background();
        (0..frames).for_each(|_| game.frame());
    }
    set(game.show(slot.clone()).tiles(), Slot::Body, [4, 0, 4], None);
    game.app.world_mut().entity_mut(game.root).insert(slot.clone());
    game.frame();
    game.show(slot);
    assert_eq!([1, 2, 3, 4].map(|at| is_filled(&mut game, [at, 0, at])), [false, false, false, true]);
    assert_eq!(std::fs::read(game.path("a.tcw")).unwrap(), level);

    assert!(is_filled(game.show(game.level("a.tcw")), [1, 0, 1]));
    game.tiles().save_in_background();
    game.frame();
    assert!(matches!(game.world_events.last(), Some(WorldChange::SaveFailed(_))));
}

#[test]
fn a_walker_opens_the_dungeons_door_and_takes_the_key() {
    use tilecraft::samples::Dungeon;
    let (mut game, mut world, mut walker) = (Game::new(), tilecraft::World::new(), Dungeon::walker());
    Dungeon::build_blocking(&mut world).unwrap();
    game.store("dungeon.tcw", world);
    let items = |game: &mut Game| {
        let entities = game.settle().all::<tilecraft_bevy::PlacedObject>().into_iter();
        let drawn = entities.filter(|&entity| !game.triangles(entity).is_empty());
        Vec::from_iter(drawn.map(|entity| game.get::<Name>(entity).to_string()))
    };
    let mut seen = vec![items(game.show(game.level("dungeon.tcw")))];
    for action in Dungeon::walkthrough() {
        walker.press(action);
        walker.update(game.tiles(), std::time::Duration::from_secs(1)).unwrap();
        seen.push(items(&mut game));
    }
    seen.dedup();
    seen[0].sort();
    assert_eq!(seen, [&["gem", "key"][..], &["gem"], &[]]);
}
