//! Items: placed objects that can be carried.
//!
//! An object that has an owner is not placed, so to carry an item is to own it. It keeps its id, and
//! whatever refers to it still does.

use crate::placed::Placed;
use crate::{Transaction, World};
use tilecraft_grid::{CellBox, CellPos};
use tilecraft_morsels::{Change, NAME, Object, ObjectId, ObjectRef, Value};

/// The type of the object that owns what a walker carries. It has the walker's name.
const CARRIER: &str = "tilecraft.carrier";
const ITEMS: &str = "items";

fn carrier<'a>(world: &'a World, name: &str) -> Option<ObjectRef<'a>> {
    world.objects().of_type(CARRIER).find(|carrier| carrier.get(NAME) == name)
}

pub(super) fn carried<'a>(world: &'a World, name: &str) -> impl Iterator<Item = ObjectRef<'a>> + use<'a> {
    let items = carrier(world, name).and_then(|carrier| carrier.value(ITEMS));
    items.into_iter().flat_map(Value::targets).filter_map(|item| world.objects().object(item))
}

/// The item in `cell` that is nearest to a point.
pub(super) fn nearest(world: &World, cell: CellPos, to: [f64; 3]) -> Option<ObjectId> {
    let is_item = |placed: &Placed| {
        world.objects().object(placed.id).and_then(|own| own.value("item")) == Some(&Value::Bool(true))
    };
    let distance = |placed: &Placed| {
        (0..3).map(|axis| (placed.transform.position[axis] - to[axis]).powi(2)).sum::<f64>()
    };
    let items = world.placed_in(CellBox::single(cell)).into_iter().filter(is_item);
    items.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|placed| placed.id)
}

fn only(item: ObjectId) -> Option<Value> {
    Some(Value::SubObjectSet([item].into()))
}

pub(super) fn picking_up(world: &mut World, name: &str, item: ObjectId) -> Transaction {
    let change = match carrier(world, name) {
        Some(carrier) => {
            Change::Set { object: carrier.id(), property: ITEMS.into(), old: None, new: only(item) }
        }
        None => {
            let mut data = Object::new(CARRIER).with(NAME, name);
            data.set_value(ITEMS, only(item));
            Change::Create { object: world.ids.next_id(), data }
        }
    };
    tilecraft_morsels::Transaction::from_iter([change]).into()
}

/// `None` unless it is carried.
pub(super) fn dropping(world: &World, name: &str, item: ObjectId, at: [f64; 3]) -> Option<Transaction> {
    let (carrier, data) =
        (carrier(world, name)?.id(), carried(world, name).find(|own| own.id() == item)?.data());
    let moves = ["x", "y", "z"]
        .into_iter()
        .zip(at)
        .map(|(axis, to)| (axis, data.value(axis).cloned(), Some(to.into())));
    let moves = moves.filter(|(_, old, new)| old != new);
    let moves = moves.map(|(axis, old, new)| Change::Set { object: item, property: axis.into(), old, new });
    let leaves = Change::Set { object: carrier, property: ITEMS.into(), old: only(item), new: None };
    Some(moves.chain([leaves]).collect::<tilecraft_morsels::Transaction>().into())
}
