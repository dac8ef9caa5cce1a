//! Objects turned inside out: each names its owner, and no owner lists its parts. Adding a part then
//! changes one record, in text and in a merge.

use std::collections::{BTreeMap, BTreeSet};
use tilecraft_morsels::{IdSet, NAME, Name, Object, ObjectId, Snapshot, Value};

/// The property of another object that holds a part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub(crate) id: ObjectId,
    pub(crate) property: Name,
    /// Whether it holds a set of parts rather than one.
    pub(crate) is_set: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    /// Of its parts it lists only those that are missing.
    pub(crate) object: Object,
    pub(crate) owner: Option<Owner>,
}

pub(crate) type Records = BTreeMap<ObjectId, Record>;

impl Record {
    pub(crate) fn type_name(&self) -> &str {
        self.object.type_name()
    }

    pub(crate) fn text(&self, property: &str) -> Option<&str> {
        match self.object.value(property)? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.text(NAME.name())
    }

    pub(crate) fn owner_id(&self) -> Option<ObjectId> {
        self.owner.as_ref().map(|owner| owner.id)
    }

    /// The objects that it refers to.
    pub(crate) fn targets(&self) -> impl Iterator<Item = ObjectId> {
        self.object.properties().flat_map(|(_, value)| value.targets())
    }

    /// The objects that it cannot be whole without.
    pub(crate) fn needs(&self) -> impl Iterator<Item = ObjectId> {
        self.targets().chain(self.owner_id())
    }
}

pub(crate) fn from_objects(objects: &Snapshot) -> Records {
    let record = |id, data: &Object| {
        let mut object = data.clone();
        for (name, value) in data.properties().filter(|(_, value)| value.kind().owns()) {
            let missing: IdSet = value.targets().filter(|part| !objects.contains(*part)).collect();
            let single = missing.iter().next().map(Value::SubObject);
            object.set_value(name, value.as_set().map_or(single, |_| Some(Value::SubObjectSet(missing))));
        }
        let owner = objects.owner(id).map(|link| {
            let held = objects.object(link.from).and_then(|owner| owner.data().value(link.property));
            Owner {
                id: link.from,
                property: link.property.clone(),
                is_set: held.and_then(Value::as_set).is_some(),
            }
        });
        Record { object, owner }
    };
    objects.objects().map(|object| (object.id(), record(object.id(), object.data()))).collect()
}

/// Why a record cannot be its owner's part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misfit {
    NoOwner,
    /// The owner's property holds something else.
    Taken,
}

/// Fails with the first record that does not fit. Cycles of owners are left to the store to refuse.
pub(crate) fn to_objects(records: &Records) -> Result<BTreeMap<ObjectId, Object>, (ObjectId, Misfit)> {
    let mut objects: BTreeMap<_, _> =
        records.iter().map(|(id, record)| (*id, record.object.clone())).collect();
    for (&id, record) in records {
        let Some(Owner { id: owner, property, is_set }) = &record.owner else { continue };
        let owner = objects.get_mut(owner).ok_or((id, Misfit::NoOwner))?;
        let value = match (owner.value(property).cloned(), is_set) {
            (None, false) => Value::SubObject(id),
            (None, true) => Value::SubObjectSet([id].into()),
            (Some(Value::SubObjectSet(mut parts)), true) => {
                parts.insert(id);
                Value::SubObjectSet(parts)
            }
            _ => return Err((id, Misfit::Taken)),
        };
        owner.set_value(property, Some(value));
    }
    Ok(objects)
}

/// The parts of each object that has any, and under `None` the objects with no owner.
pub(crate) fn parts(records: &Records) -> BTreeMap<Option<ObjectId>, Vec<ObjectId>> {
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    records.iter().for_each(|(id, record)| parts.entry(record.owner_id()).or_default().push(*id));
    parts
}

/// What must be unique among objects of one owner: a brush's name, or the cell and slot of a pin.
pub(crate) fn identity(record: &Record) -> Option<(Option<ObjectId>, &str, &str, Option<&str>)> {
    let class = match record.type_name() {
        "brush.network" | "brush.area" | "brush.layer" | "brush.placement" if record.owner.is_none() => {
            "brush"
        }
        own @ ("brush.network" | "brush.area" | "brush.layer" | "brush.placement") => own,
        own @ ("brush.pin" | "brush.stroke" | "brush.prefab") => own,
        _ => return None,
    };
    Some((record.owner_id(), class, record.name()?, record.text("slot").filter(|slot| *slot != "body")))
}

/// What an object lacks once all the targets of this property are gone, if it then means nothing.
pub(crate) fn depends_on(record: &Record, property: &str) -> Option<&'static str> {
    match (record.type_name(), property) {
        ("brush.edge", "from" | "to") => Some("node"),
        ("brush.placement", "prefab") => Some("prefab"),
        ("brush.pin", "brushes") if record.text("kind").is_none_or(str::is_empty) => Some("brush"),
        _ => None,
    }
}

/// Objects that are inside each other, by ownership or as a prefab that is placed in a prefab, and that `counts`.
pub(crate) fn cycle(records: &Records, counts: impl Fn(&[ObjectId]) -> bool) -> Option<Vec<ObjectId>> {
    let mut inside: BTreeMap<ObjectId, Vec<ObjectId>> = BTreeMap::new();
    for (&id, record) in records {
        record.owner_id().into_iter().for_each(|owner| inside.entry(owner).or_default().push(id));
        let prefab = record.object.value("prefab").filter(|_| record.type_name() == "brush.placement");
        inside.entry(id).or_default().extend(prefab.into_iter().flat_map(Value::targets));
    }
    let (mut done, mut on_path) = (BTreeSet::new(), BTreeSet::new());
    for &start in records.keys() {
        let mut path = vec![start];
        while let Some(&id) = path.last() {
            on_path.insert(id);
            match inside.get_mut(&id).and_then(Vec::pop) {
                Some(next) if on_path.contains(&next) => {
                    let cycle = &path[path.iter().position(|id| *id == next)?..];
                    if counts(cycle) {
                        return Some(cycle.to_vec());
                    }
                }
                Some(next) => path.extend((!done.contains(&next)).then_some(next)),
                None => {
                    on_path.remove(&id);
                    done.extend(path.pop());
                }
            }
        }
    }
    None
}

/// Splits `ids` into those that are joined in `records`, by ownership or by references.
pub(crate) fn groups(ids: &BTreeSet<ObjectId>, records: &Records) -> Vec<Vec<ObjectId>> {
    let mut neighbours: BTreeMap<_, Vec<_>> = ids.iter().map(|id| (*id, Vec::new())).collect();
    for &id in ids {
        for other in records[&id].needs().filter(|other| ids.contains(other)) {
            neighbours.entry(id).or_default().push(other);
            neighbours.entry(other).or_default().push(id);
        }
    }
    let mut groups = Vec::new();
    while let Some((first, mut waiting)) = neighbours.pop_first() {
        let group = groups.push_mut(vec![first]);
        while let Some(id) = waiting.pop() {
            if let Some(more) = neighbours.remove(&id) {
                group.push(id);
                waiting.extend(more);
            }
        }
    }
    groups
}
