//! Objects turned inside out: each names its owner, and no owner lists its parts. Adding a part then
//! changes one record, in text and in a merge.

use std::collections::BTreeMap;
use tilecraft_morsels::{IdSet, NAME, Name, Object, ObjectId, Snapshot, Value};

/// The property of another object that holds a part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Owner {
    pub(super) id: ObjectId,
    pub(super) property: Name,
    /// Whether it holds a set of parts rather than one.
    pub(super) is_set: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Record {
    /// Of its parts it lists only those that are missing.
    pub(super) object: Object,
    pub(super) owner: Option<Owner>,
}

pub(super) type Records = BTreeMap<ObjectId, Record>;

impl Record {
    pub(super) fn type_name(&self) -> &str {
        self.object.type_name()
    }

    pub(super) fn text(&self, property: &str) -> Option<&str> {
        match self.object.value(property)? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.text(NAME.name())
    }

    pub(super) fn owner_id(&self) -> Option<ObjectId> {
        self.owner.as_ref().map(|owner| owner.id)
    }

    /// The objects that it refers to.
    pub(super) fn targets(&self) -> impl Iterator<Item = ObjectId> {
        self.object.properties().flat_map(|(_, value)| value.targets())
    }
}

pub(super) fn from_objects(objects: &Snapshot) -> Records {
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
pub(super) enum Misfit {
    NoOwner,
    /// The owner's property holds something else.
    Taken,
}

/// Fails with the first record that does not fit. Cycles of owners are left to the store to refuse.
pub(super) fn to_objects(records: &Records) -> Result<BTreeMap<ObjectId, Object>, (ObjectId, Misfit)> {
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
pub(super) fn parts(records: &Records) -> BTreeMap<Option<ObjectId>, Vec<ObjectId>> {
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    records.iter().for_each(|(id, record)| parts.entry(record.owner_id()).or_default().push(*id));
    parts
}
