use crate::game::{Game, assert_near, fill, set};
use crate::kit;
use bevy::prelude::*;
use tilecraft::{Orientation, Slot};
use tilecraft_bevy::{PooledTile, Solids, TileSettings, TileWorld, WorldChange};

fn node(game: &Game, under: Entity, name: &str) -> Entity {
    let is_it = |&node: &Entity| game.app.world().get::<Name>(node).is_some_and(|own| own.as_str() == name);
    game.descendants(under).into_iter().find(is_it).unwrap()
}

#[test]
fn a_kind_that_asks_gets_its_whole_scene_even_from_a_pack() {
    let mut game = Game::new();
    let mut world = kit::world(&game, [2.0; 3]);
    let lamp = world.tile("lamp").unwrap().turned(Orientation::turn_y(1));
    set(&mut world, Slot::Body, [2, 1, 3], Some(lamp));
    kit::pack(&game, world, "packed.tcw");
    let entity = game.show(game.level("packed.tcw")).all::<PooledTile>()[0];
    assert!(matches!(game.world_events[..], [WorldChange::Opened]), "{:?}", game.world_events);
    assert_eq!((game.get::<PooledTile>(entity).tile, game.volume(entity)), (lamp, 2.0));
    assert_near(game.position(entity), [5.0, 2.0, 7.0]);
    assert_near(game.get::<GlobalTransform>(entity).scale(), [1.0; 3]);

    let (light, world) = (game.all::<PointLight>()[0], game.app.world());
    assert_near(game.position(light), [5.0, 3.5, 6.5]);
    let part = game.get::<Children>(node(&game, entity, "spare"))[0];
    let material = world
        .resource::<Assets<StandardMaterial>>()
        .get(game.get::<MeshMaterial3d<StandardMaterial>>(part))
        .unwrap();
    assert!(world.resource::<Assets<Image>>().contains(material.normal_map_texture.as_ref().unwrap()));
    assert_eq!(game.all::<Camera>(), []);
}

#[test]
fn a_mirrored_scene_with_no_indices_faces_outwards_and_leaves_out_what_its_file_hides() {
    let mut game = Game::new();
    let mut world = kit::world(&game, [1.0; 3]);
    let path = game.path("kit/lamp.gltf");
    let mut file: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    // Bevy drops the indices of a mesh that has no normals.
    file["meshes"][0]["primitives"][0]["attributes"].as_object_mut().unwrap().remove("NORMAL");
    file["nodes"][1]["extensions"] = serde_json::json!({ "KHR_node_visibility": { "visible": false } });
    std::fs::write(&path, file.to_string()).unwrap();
    let lamp = world.tile("lamp").unwrap().turned(Orientation::MIRROR_X);
    set(&mut world, Slot::Body, [2, 1, 3], Some(lamp));
    let entity = game.show(TileWorld::new(world)).all::<PooledTile>()[0];
    assert_eq!(*game.get::<Visibility>(node(&game, entity, "arm")), Visibility::Hidden);
    assert_eq!(game.volume(entity), 0.125);
}

#[test]
fn an_entity_is_used_again_and_keeps_nothing_of_its_last_tile() {
    #[derive(Component)]
    struct Lit;
    let mut game = Game::new();
    let mut world = kit::world(&game, [1.0; 3]);
    let lamp = world.tile("lamp").unwrap();
    set(&mut world, Slot::Body, [2, 1, 3], Some(lamp));
    set(&mut world, Slot::Body, [500, 1, 0], Some(lamp));
    let entity = game.show(TileWorld::new(world)).all::<PooledTile>()[0];
    let arm = node(&game, entity, "arm");
    game.app.world_mut().entity_mut(entity).insert(Lit).with_child(Lit);
    game.app.world_mut().entity_mut(arm).insert(Transform::from_xyz(0.0, 9.0, 0.0));

    // Another appearance is the same tile.
    set(game.tiles(), Slot::Body, [2, 1, 3], Some(lamp.with_appearance(1)));
    assert_eq!((game.settle().volume(entity), game.all::<Lit>().len()), (0.125, 2));
    assert_eq!(game.get::<PooledTile>(entity).tile.appearance(), 1);

    game.look_from([250.0, 0.0, 0.0]);
    assert_eq!(
        (game.all::<PooledTile>(), game.all::<Lit>(), game.triangles(entity)),
        (vec![], vec![], vec![])
    );
    assert_eq!(game.look_from([500.0, 0.0, 0.0]).all::<PooledTile>(), [entity]);
    assert_eq!((node(&game, entity, "arm"), game.volume(entity)), (arm, 0.25));
    assert_near(game.position(arm), [500.75, 1.75, 0.5]);

    game.app.world_mut().despawn(entity);
    let other = game.look_from([250.0, 0.0, 0.0]).look_from([0.0; 3]).all::<PooledTile>()[0];
    assert_eq!(game.volume(other), 0.125);
}

#[test]
fn settings_pool_a_starter_kind_and_a_pooled_mover_has_its_solids() {
    let mut game = Game::new();
    let mut world = kit::world(&game, [1.0; 3]);
    fill(&mut world, [1, 1, 1], [3, 1, 1], "stairs");
    fill(&mut world, [5, 1, 5], [5, 1, 5], "lift");
    let settings = TileSettings::default().with_pooled(["stairs", "moss", "nonsense"]);
    assert_eq!(game.show(TileWorld::with_settings(world, settings)).all::<PooledTile>().len(), 4);
    let [stairs, lift] =
        [[2, 1, 1], [5, 1, 5]].map(|cell| game.tiles().tile_entity(Slot::Body, cell).unwrap());
    assert_eq!(game.volume(stairs), 0.6);
    assert_near(game.get::<Solids>(lift).boxes[0].max.into(), [0.5, 1.0, 0.5]);
    assert!(game.app.world().get::<Solids>(stairs).is_none());
}
