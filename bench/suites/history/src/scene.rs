//! A world to edit.

use tilecraft::grid::Map;
use tilecraft::morsels::{self, Change, IdSource, Object, ObjectId, ObjectType, Property, SeededIds};
use tilecraft::{Slot, Tile, Transaction, World};
use tilecraft_bench::data::Volume;

pub(crate) const GOLD: Property<i64> = Property::new("gold");
/// One chest that every world with any has.
pub(crate) const CHEST: ObjectId = ObjectId::from_bits(0x9E37_79B9_7F4A_7C15);

pub(crate) fn chest_type() -> ObjectType {
    ObjectType::new("game.chest").with(GOLD, 0)
}

/// So many columns of `terrain`, and so many objects.
pub(crate) fn world(terrain: &Volume, [width, depth]: [i32; 2], chests: usize) -> World {
    let mut world = World::new();
    let others = world.kinds().iter().filter(|(_, kind)| kind.slot == Slot::Body && kind.name != "water");
    let tiles: Vec<_> = others.map(|(id, _)| Tile::new(id)).collect();
    let mut cells = Map::new(world.chunk_size());
    let inside = terrain.filled().filter(|([x, _, z], _)| *x < width && *z < depth);
    cells.extend(inside.map(|(pos, material)| (pos, tiles[usize::from(material)])));

    let mut ids = SeededIds::new(1);
    let ids = std::iter::once(CHEST).chain(std::iter::repeat_with(|| ids.next_id())).take(chests);
    let chests: morsels::Transaction =
        ids.map(|object| Change::Create { object, data: Object::new("game.chest").with(GOLD, 1) }).collect();
    world.register_type(chest_type());
    world.apply(&Transaction::from(chests).overlay(Slot::Body, cells)).unwrap();
    world
}
