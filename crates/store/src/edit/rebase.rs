//! Object changes that were described against other objects than those they now meet.

use rustc_hash::FxHashMap;
use tilecraft_morsels::{Change, IdSet, Object, ObjectId, Snapshot, StoreError, Transaction, Value};

/// The objects as the changes so far have left them.
struct Draft<'a> {
    base: &'a Snapshot,
    changed: FxHashMap<ObjectId, Option<Object>>,
}

impl Draft<'_> {
    fn object(&mut self, id: ObjectId) -> &mut Option<Object> {
        self.changed.entry(id).or_insert_with(|| self.base.object(id).map(|object| object.data().clone()))
    }

    /// Makes a change, and returns the form in which it fits; `None` if nothing is left to do.
    fn overwrite(&mut self, change: &Change) -> Result<Option<Change>, StoreError> {
        let object = change.object();
        let current = self.object(object);
        match change {
            Change::Create { data, .. } => match current.replace(data.clone()) {
                Some(_) => Err(StoreError::AlreadyExists(object)),
                None => Ok(Some(change.clone())),
            },
            Change::Delete { data: expected, .. } => {
                let Some(data) = current.take() else { return Ok(None) };
                // Whatever it has come to own would be left behind with no owner.
                let known: IdSet = owned(expected).collect();
                if owned(&data).any(|part| !known.contains(part)) {
                    return Err(StoreError::StaleObject(object));
                }
                Ok(Some(Change::Delete { object, data }))
            }
            Change::Set { property, old, new, .. } => {
                let data = current.as_mut().ok_or(StoreError::NoSuchObject(object))?;
                let held = data.value(property);
                let (old, new, value) = set_members(held, old.as_ref(), new.as_ref())
                    .unwrap_or_else(|| (held.cloned(), new.clone(), new.clone()));
                data.set_value(property, value);
                Ok((old != new).then(|| Change::Set { object, property: property.clone(), old, new }))
            }
        }
    }
}

fn owned(object: &Object) -> impl Iterator<Item = ObjectId> {
    object.properties().filter(|(_, value)| value.kind().owns()).flat_map(|(_, value)| value.targets())
}

/// For a change to the members of a set: those that leave, those that join, and the set afterwards.
fn set_members(
    held: Option<&Value>,
    old: Option<&Value>,
    new: Option<&Value>,
) -> Option<(Option<Value>, Option<Value>, Option<Value>)> {
    let kind = old.or(new).filter(|value| value.as_set().is_some())?.kind();
    if [held, old, new].into_iter().flatten().any(|value| value.kind() != kind) {
        return None;
    }
    let mut members = held.and_then(Value::as_set).cloned().unwrap_or_default();
    let leaving = old.into_iter().flat_map(Value::targets).filter(|&id| members.remove(id)).collect();
    let joining = new.into_iter().flat_map(Value::targets).filter(|&id| members.insert(id)).collect();
    let make = if kind.owns() { Value::SubObjectSet } else { Value::ReferenceSet };
    let set = |ids: IdSet| (!ids.is_empty()).then(|| make(ids));
    Some((set(leaving), set(joining), set(members)))
}

/// The changes that have the same aim in `objects`: a property gets its new value whatever it held, a
/// set gains and loses the same members, and what is gone already stays gone.
///
/// # Errors
/// If an object that it creates exists, or one that it changes is gone.
pub fn overwriting(changes: &Transaction, objects: &Snapshot) -> Result<Transaction, StoreError> {
    let mut draft = Draft { base: objects, changed: FxHashMap::default() };
    changes.changes().iter().filter_map(|change| draft.overwrite(change).transpose()).collect()
}

/// Like [`overwriting`], without the changes that cannot be made, and with their number.
pub(crate) fn overwriting_what_fits(changes: &Transaction, objects: &Snapshot) -> (Transaction, usize) {
    let mut draft = Draft { base: objects, changed: FxHashMap::default() };
    let tried: Vec<_> = changes.changes().iter().map(|change| draft.overwrite(change)).collect();
    let left_out = tried.iter().filter(|tried| tried.is_err()).count();
    let fitting: Transaction = tried.into_iter().flatten().flatten().collect();
    // What is left may link to what is not.
    if objects.applied(&fitting).is_ok() { (fitting, left_out) } else { (Transaction::new(), changes.len()) }
}
