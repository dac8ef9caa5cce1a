//! Makes changes, keeps the indices in step and checks the links.
//!
//! A method that fails may leave the state half changed. Callers work on a clone and drop it.

use super::snapshot::{LinkIndex, State};
use super::{Change, IdSet, NAME, Name, ObjectId, StoreError, Value};
use rustc_hash::FxHashMap;

/// The holder and property of each link to `target` in `index`.
pub(super) fn links_to(index: &LinkIndex, target: ObjectId) -> impl Iterator<Item = (ObjectId, &Name)> {
    let from_target = index.range((target, ObjectId::MIN, Name::default())..);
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
        self.check_owners(changes)?;
        self.record(changes);
        Ok(())
    }

    /// Like `apply`, but notes missing targets instead of refusing them.
    pub(super) fn load(&mut self, changes: &[Change]) -> Result<(), StoreError> {
        for change in changes {
            self.make(change)?;
            self.absent.remove(change.object());
        }
        for target in changes.iter().flat_map(incoming).flat_map(Value::targets) {
            if !self.objects.contains_key(&target) {
                self.absent.insert(target);
            }
        }
        self.check_owners(changes)?;
        self.record(changes);
        Ok(())
    }

    fn record(&mut self, changes: &[Change]) {
        self.journal.record(changes.iter().map(Change::object).collect(), self.objects.size());
        self.revision += 1;
    }

    fn make(&mut self, change: &Change) -> Result<(), StoreError> {
        let id = change.object();
        match change {
            Change::Create { data, .. } => {
                if self.objects.contains_key(&id) {
                    return Err(StoreError::AlreadyExists(id));
                }
                self.objects.insert_mut(id, data.clone());
                self.by_type.insert_mut((data.type_name().clone(), id));
                data.properties().for_each(|(property, value)| self.index(id, property, value));
            }
            Change::Delete { data, .. } => {
                if self.objects.get(&id).ok_or(StoreError::NoSuchObject(id))? != data {
                    return Err(StoreError::StaleObject(id));
                }
                self.objects.remove_mut(&id);
                self.by_type.remove_mut(&(data.type_name().clone(), id));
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
            self.by_name.insert_mut((name.clone(), holder));
        }
        let links = if value.kind().owns() { &mut self.owners } else { &mut self.references };
        value.targets().for_each(|target| links.insert_mut((target, holder, property.clone())));
    }

    fn unindex(&mut self, holder: ObjectId, property: &Name, value: &Value) {
        if let Value::String(name) = value
            && *property == NAME.name()
        {
            self.by_name.remove_mut(&(name.clone(), holder));
        }
        let links = if value.kind().owns() { &mut self.owners } else { &mut self.references };
        for target in value.targets() {
            links.remove_mut(&(target, holder, property.clone()));
        }
    }

    /// A link can only have come to dangle if it is new or its target was deleted.
    fn check_targets(&self, changes: &[Change]) -> Result<(), StoreError> {
        let deleted = changes.iter().filter(|c| matches!(c, Change::Delete { .. })).map(Change::object);
        let linked = changes.iter().flat_map(incoming).flat_map(Value::targets);
        for target in deleted.chain(linked) {
            if !self.objects.contains_key(&target)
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
    fn check_owners(&self, changes: &[Change]) -> Result<(), StoreError> {
        let mut trails = FxHashMap::default();
        let owned = changes.iter().flat_map(incoming).filter(|v| v.kind().owns()).flat_map(Value::targets);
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
