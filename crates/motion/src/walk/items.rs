//! Items: placed objects that can be carried.
//!
//! An object that has an owner is not placed, so to carry an item is to own it. It keeps its id, and
//! whatever refers to it still does.

use std::collections::BTreeMap;
use tilecraft_brush::BrushError;
use tilecraft_grid::{CellBox, CellPos};
use tilecraft_morsels::{Change, NAME, Object, ObjectId, ObjectRef, Value};
use tilecraft_world::placed::Placed;
use tilecraft_world::{Transaction, World, WorldError};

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
        world.brushes().objects().object(placed.id).and_then(|own| own.value("item"))
            == Some(&Value::Bool(true))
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

/// Hides an object that a prefab shows, and stores a copy of it and of what it owns. Gives the copy's id.
fn taking_from_prefab(world: &mut World, item: ObjectId) -> Result<(Transaction, ObjectId), WorldError> {
    let shown = world.brushes().objects().clone();
    let copies: BTreeMap<_, _> = shown.subtree([item]).into_iter().map(|id| (id, world.new_id())).collect();
    let create = |original: ObjectRef<'_>| {
        // What is stored cannot refer to the prefab's other objects, which are not.
        let can_link = |id| copies.contains_key(&id) || world.objects().contains(id);
        let kept = original.data().properties().filter(|(_, value)| value.targets().all(can_link));
        let values = kept.map(|(name, value)| {
            (name.clone(), value.map_targets(|id| copies.get(&id).copied().unwrap_or(id)))
        });
        Change::Create {
            object: copies[&original.id()],
            data: Object::from_properties(original.type_name(), values),
        }
    };
    let creates = copies.keys().filter_map(|&id| shown.object(id)).map(create).collect();
    let brushes: Vec<_> = world.brushes().brushes().iter().map(|brush| brush.name().to_owned()).collect();
    let (hide, _) = world.describing(|edit| {
        let shows = |name: &&String| edit.override_object(name, item, None).is_ok();
        brushes
            .iter()
            .find(shows)
            .ok_or(BrushError::WrongObject { id: item, expected: "one that a placement shows" })
    })?;
    Ok((hide.change_objects(creates), copies[&item]))
}

/// Also gives the id that the item will be carried under.
pub(super) fn picking_up(
    world: &mut World,
    name: &str,
    item: ObjectId,
) -> Result<(Transaction, ObjectId), WorldError> {
    let (taking, item) = if world.objects().contains(item) {
        (Transaction::new(), item)
    } else {
        taking_from_prefab(world, item)?
    };
    let change = match carrier(world, name) {
        Some(carrier) => {
            Change::Set { object: carrier.id(), property: ITEMS.into(), old: None, new: only(item) }
        }
        None => {
            let mut data = Object::new(CARRIER).with(NAME, name);
            data.set_value(ITEMS, only(item));
            Change::Create { object: world.new_id(), data }
        }
    };
    Ok((taking.change_objects([change].into_iter().collect()), item))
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
