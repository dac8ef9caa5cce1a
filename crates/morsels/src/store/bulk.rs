//! Takes in saved objects. Where they are many, the trees are built anew, which is several times as fast.

use super::apply::links_to;
use super::snapshot::{State, name_key};
use super::tree::Tree;
use super::{Change, Name, Object, ObjectId, StoreError, Value};
use std::collections::BTreeMap;

impl State {
    /// Like creating the objects, but notes missing targets instead of refusing them.
    pub(super) fn load(&mut self, objects: Vec<(ObjectId, Object)>) -> Result<(), StoreError> {
        let ids = objects.iter().map(|(id, _)| *id).collect();
        let (mut referred, mut owned) = (Vec::new(), Vec::new());
        if objects.len() > self.objects.len() / 4 {
            self.rebuild(objects)?;
            referred.extend(self.references.iter().map(|(link, ())| link.0));
            owned.extend(self.owners.iter().map(|(link, ())| link.0));
        } else {
            for (object, data) in objects {
                for (_, value) in data.properties() {
                    if value.kind().owns() { &mut owned } else { &mut referred }.extend(value.targets());
                }
                self.make(&Change::Create { object, data })?;
            }
        }
        self.record(ids);
        let targets = self.absent.iter().chain(referred).chain(owned.iter().copied());
        self.absent = targets.filter(|id| !self.objects.contains(id)).collect();
        self.check_owners(owned.into_iter())
    }

    /// The reverse of [`load`](Self::load).
    pub(super) fn unload(&mut self, ids: Vec<ObjectId>) {
        for &object in &ids {
            if let Some(data) = self.objects.get(&object).cloned() {
                self.make(&Change::Delete { object, data }).expect("it is what the store has");
            }
        }
        for &id in &ids {
            if links_to(&self.references, id).chain(links_to(&self.owners, id)).next().is_some() {
                self.absent.insert(id);
            }
        }
        self.record(ids.into());
    }

    fn rebuild(&mut self, mut objects: Vec<(ObjectId, Object)>) -> Result<(), StoreError> {
        objects.extend(self.objects.iter().cloned());
        let (mut names, mut references, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        let mut types = BTreeMap::<Name, Vec<ObjectId>>::new();
        // They are read in the order in which they were made, and so lie in memory.
        for alike in objects.chunk_by(|a, b| a.1.type_name() == b.1.type_name()) {
            let ids = types.entry(alike[0].1.type_name().clone()).or_default();
            for (id, object) in alike {
                ids.push(*id);
                names.extend(object.name().map(|name| (name_key(name), *id)));
                for (property, value) in object.properties() {
                    let links = match value {
                        Value::Reference(_) | Value::ReferenceSet(_) => &mut references,
                        Value::SubObject(_) | Value::SubObjectSet(_) => &mut owners,
                        _ => continue,
                    };
                    links.extend(value.targets().map(|target| (target, *id, property.clone())));
                }
            }
        }
        objects.sort_unstable_by_key(|(id, _)| *id);
        if let Some([(id, _), _]) = objects.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(StoreError::AlreadyExists(*id));
        }
        self.objects = Tree::from_sorted(objects);
        self.by_type = Tree::from_sorted(
            types.into_iter().map(|(name, ids)| (name, ids.into_iter().collect())).collect(),
        );
        self.by_name = names.into_iter().collect();
        (self.references, self.owners) = (references.into_iter().collect(), owners.into_iter().collect());
        Ok(())
    }
}
