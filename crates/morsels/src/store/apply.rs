//! Makes changes, keeps the indices in step and checks the links.
//!
//! A method that fails may leave the state half changed. Callers work on a clone and drop it.

use super::snapshot::{LinkIndex, State, name_key};
use super::{Change, IdSet, NAME, Name, ObjectId, StoreError, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The holder and property of each link to `target` in `index`.
pub(super) fn links_to(index: &LinkIndex, target: ObjectId) -> impl Iterator<Item = (ObjectId, &Name)> {
    let from_target = index.iter_from(&(target, ObjectId::MIN, Name::default())).map(|(link, ())| link);
    from_target.take_while(move |link| link.0 == target).map(|(_, holder, property)| (*holder, property))
}

/// The values that `change` brings in.
fn incoming(change: &Change) -> impl Iterator<Item = &Value> {
    let (created, set) = match change {
        Change::Create { data, .. } => (Some(data), None),
        Change::Set { new, .. } => (None, new.as_ref()),
        Change::Delete { .. } => (None, None),
    };
    created.into_iter().flat_map(|data| data.properties().map(|(_, value)| value)).chain(set)
}

/// What a property holds after `old` gives way to `new`; `None` if `current` does not fit.
fn replaced(current: Option<&Value>, old: Option<&Value>, new: Option<&Value>) -> Option<Option<Value>> {
    let Some((set, members)) = current.and_then(|value| Some((value, value.as_set()?))) else {
        return (current == old).then(|| new.cloned());
    };
    if old.is_some_and(|old| old.kind() != set.kind()) {
        return None;
    }
    let mut members: IdSet = members.clone();
    if !old.into_iter().flat_map(Value::targets).all(|id| members.remove(id)) {
        return None;
    }
    match new {
        Some(new) if new.kind() != set.kind() => members.is_empty().then(|| Some(new.clone())),
        _ => {
            let all_new = new.into_iter().flat_map(Value::targets).all(|id| members.insert(id));
            all_new.then(|| set.with_members(members))
        }
    }
}

impl State {
    pub(super) fn apply(&mut self, changes: &[Change]) -> Result<(), StoreError> {
        changes.iter().try_for_each(|change| self.make(change))?;
        self.check_targets(changes)?;
        self.check_owners(
            changes.iter().flat_map(incoming).filter(|v| v.kind().owns()).flat_map(Value::targets),
        )?;
        self.record(changes.iter().map(Change::object).collect());
        Ok(())
    }

    pub(super) fn record(&mut self, touched: Arc<[ObjectId]>) {
        self.journal.record(touched, self.objects.len());
        self.revision += 1;
    }

    pub(super) fn make(&mut self, change: &Change) -> Result<(), StoreError> {
        let id = change.object();
        match change {
            Change::Create { data, .. } => {
                if !self.objects.insert(id, data.clone()) {
                    return Err(StoreError::AlreadyExists(id));
                }
                match self.by_type.get_mut(data.type_name()) {
                    Some(ids) => ids.insert(id),
                    None => self.by_type.insert(data.type_name().clone(), [id].into()),
                };
                data.properties().for_each(|(property, value)| self.index(id, property, value));
            }
            Change::Delete { data, .. } => {
                if self.objects.get(&id).ok_or(StoreError::NoSuchObject(id))? != data {
                    return Err(StoreError::StaleObject(id));
                }
                self.objects.remove(&id);
                if self.by_type.get_mut(data.type_name()).is_some_and(|ids| ids.remove(id) && ids.is_empty())
                {
                    self.by_type.remove(data.type_name());
                }
                data.properties().for_each(|(property, value)| self.unindex(id, property, value));
            }
            Change::Set { property, old, new, .. } => {
                let [old, new] = [old, new].map(|value| value.clone().and_then(Value::unless_empty));
                let object = self.objects.get_mut(&id).ok_or(StoreError::NoSuchObject(id))?;
                let value = replaced(object.value(property), old.as_ref(), new.as_ref())
                    .ok_or_else(|| StoreError::StaleProperty { object: id, property: property.clone() })?;
                object.set_value(property, value);
                old.iter().for_each(|value| self.unindex(id, property, value));
                new.iter().for_each(|value| self.index(id, property, value));
            }
        }
        Ok(())
    }

    fn index(&mut self, holder: ObjectId, property: &Name, value: &Value) {
        if let Value::String(name) = value
            && *property == NAME.name()
        {
            self.by_name.insert((name_key(name), holder), ());
        }
        let links = if value.kind().owns() { &mut self.owners } else { &mut self.references };
        value.targets().for_each(|target| _ = links.insert((target, holder, property.clone()), ()));
    }

    fn unindex(&mut self, holder: ObjectId, property: &Name, value: &Value) {
        if let Value::String(name) = value
            && *property == NAME.name()
        {
            self.by_name.remove(&(name_key(name), holder));
        }
        let links = if value.kind().owns() { &mut self.owners } else { &mut self.references };
        for target in value.targets() {
            links.remove(&(target, holder, property.clone()));
        }
    }

    /// A link can only have come to dangle if it is new or its target was deleted.
    fn check_targets(&self, changes: &[Change]) -> Result<(), StoreError> {
        let deleted = changes.iter().filter(|c| matches!(c, Change::Delete { .. })).map(Change::object);
        let linked = changes.iter().flat_map(incoming).flat_map(Value::targets);
        for target in deleted.chain(linked) {
            if !self.objects.contains(&target)
                && !self.absent.contains(target)
                && let Some((object, property)) =
                    links_to(&self.references, target).chain(links_to(&self.owners, target)).next()
            {
                return Err(StoreError::Dangling { object, property: property.clone(), target });
            }
        }
        Ok(())
    }

    /// Climbs from each newly owned object to its root. A climb stops where an earlier one passed,
    /// which keeps a long chain linear; meeting its own trail is a cycle.
    pub(super) fn check_owners(&self, owned: impl Iterator<Item = ObjectId>) -> Result<(), StoreError> {
        let mut trails = FxHashMap::default();

        for (climb, mut object) in owned.enumerate() {
            loop {
                match trails.insert(object, climb) {
                    Some(trail) if trail == climb => return Err(StoreError::OwnershipCycle(object)),
                    Some(_) => break,
                    None => {}
                }
                let mut owners = links_to(&self.owners, object).map(|(owner, _)| owner);
                match (owners.next(), owners.next()) {
                    (Some(first), Some(second)) => {
                        return Err(StoreError::TwoOwners { object, first, second });
                    }
                    (Some(owner), None) => object = owner,
                    (None, _) => break,
                }
            }
        }
        Ok(())
    }
}
