use crate::game::{Game, assert_near};
use crate::kit;
use bevy::prelude::*;
use tilecraft::morsels::{Object, ObjectId, Value};
use tilecraft::placed;
use tilecraft_bevy::{PlacedObject, RegisterPlaced, TileWorld};

#[derive(Component, Reflect, Default, Debug, PartialEq)]
struct Spawn {
    team: u8,
    label: String,
    speed: f32,
    visits: u32,
}

fn change(world: &mut tilecraft::World, id: ObjectId, property: &str, value: impl Into<Value>) {
    let mut edit = world.object_edit();
    edit.set_value(id, property.to_owned(), Some(value.into())).unwrap();
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();
}

#[test]
fn an_object_is_an_entity_with_the_games_components_while_it_is_in_view() {
    let mut game = Game::with(|app| _ = app.register_placed::<Spawn>("spawn"));
    let mut world = kit::world(&game, [2.0; 3]);
    let mut edit = world.object_edit();
    let place =
        placed::Transform { rotation: [0.0, 2.0, 0.0, 0.0], ..placed::Transform::at([2.5, 1.0, -3.25]) };
    let id = edit.create_with(place.on(Object::new("spawn"))).unwrap();
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();
    change(&mut world, id, "label", Value::String("north".into()));
    let entity = game.show(TileWorld::new(world)).tiles().object_entity(id).unwrap();
    assert_eq!(game.get::<Spawn>(entity), &Spawn { team: 1, label: "north".into(), speed: 1.5, visits: 0 });
    assert_near(game.position(entity), [5.0, 2.0, -6.5]);
    assert_near(*game.get::<Transform>(entity).forward(), [0.0, 0.0, 1.0]);

    // From chunk to chunk, nearer and farther, it is the same entity and keeps the game's state.
    game.app.world_mut().get_mut::<Spawn>(entity).unwrap().visits = 7;
    for (x, frames) in [(12.0, 50), (-9.0, 1), (3.0, 1), (17.0, 0), (-1.0, 2), (9.0, 0)] {
        change(game.tiles(), id, "x", x);
        (0..frames).for_each(|_| game.frame());
    }
    assert_eq!((game.settle().all::<PlacedObject>(), game.get::<Spawn>(entity).visits), (vec![entity], 7));
    assert_near(game.position(entity), [18.0, 2.0, -6.5]);

    change(game.tiles(), id, "team", Value::Integer(4));
    change(game.tiles(), id, "kind", Value::String("post".into()));
    assert_eq!((game.settle().get::<Spawn>(entity).team, game.volume(entity)), (4, 1.0));
    change(game.tiles(), id, "team", Value::Integer(-1));
    assert_eq!(game.settle().get::<Spawn>(entity).team, 0);

    change(game.tiles(), id, "x", 400.0);
    assert_eq!(game.settle().all::<PlacedObject>(), []);
    assert_eq!(game.look_from([800.0, 0.0, 0.0]).all::<Spawn>().len(), 1);
    let mut edit = game.tiles().object_edit();
    edit.delete(id).unwrap();
    let changes = edit.finish();
    game.tiles().apply(&changes.into()).unwrap();
    assert_eq!(game.settle().all::<Spawn>(), []);
}
