//! What a game adds to a world, and the crates know nothing of: maps of its own, and objects.

use tilecraft::grid::{PackedChunk, SparseChunk};
use tilecraft::morsels::{Change, NAME, Object, ObjectId, Value};
use tilecraft::{MapId, Tile, World, script};

pub(crate) fn heat(world: &mut World) -> MapId<SparseChunk<u16>> {
    world.open_map("heat").unwrap()
}

pub(crate) fn decals(world: &mut World) -> MapId<PackedChunk<Tile>> {
    world.open_map("decals").unwrap()
}

#[track_caller]
pub(crate) fn run(world: &mut World, lines: &str) {
    script::run_blocking(world, lines).unwrap_or_else(|error| panic!("{error}"));
}

pub(crate) fn id(number: u64) -> ObjectId {
    ObjectId::from_bits(number)
}

pub(crate) fn object<const N: usize>(type_name: &str, name: &str, properties: [(&str, Value); N]) -> Object {
    Object::from_properties(type_name, properties.map(|(name, value)| (name.into(), value))).with(NAME, name)
}

/// Makes each object what is given, or with `None` deletes it, in one transaction.
#[track_caller]
pub(crate) fn put(world: &mut World, objects: impl IntoIterator<Item = (ObjectId, Option<Object>)>) {
    let mut changes = Vec::new();
    for (object, new) in objects {
        changes.extend(
            world.objects().object(object).map(|old| Change::Delete { object, data: old.data().clone() }),
        );
        changes.extend(new.map(|data| Change::Create { object, data }));
    }
    world.apply(&tilecraft::morsels::Transaction::from(changes).into()).unwrap();
}

/// An object with one property changed.
pub(crate) fn changed(
    world: &World,
    id: ObjectId,
    property: &str,
    value: Option<Value>,
) -> (ObjectId, Option<Object>) {
    let mut object = world.objects().object(id).unwrap().data().clone();
    object.set_value(property, value);
    (id, Some(object))
}

#[track_caller]
pub(crate) fn set(world: &mut World, id: ObjectId, property: &str, value: impl Into<Value>) {
    put(world, [changed(world, id, property, Some(value.into()))]);
}
