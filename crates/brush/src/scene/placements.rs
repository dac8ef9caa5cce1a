//! What each placement shows, and the store with their objects added.
//!
//! The objects of a placed prefab are never stored, so no edit or merge can leave them out of date. To
//! the rest of the scene they are objects like any other.

use crate::prefab::{Flats, Flaw, Stamp, Things};
use crate::{Rect, Rules, schema};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use tilecraft_morsels::{Change, ObjectId, ObjectRef, Snapshot};

#[derive(Clone, Debug, Default)]
pub(crate) struct Placements {
    /// The store itself.
    pub(crate) stored: Snapshot,
    pub(crate) flats: Flats,
    pub(super) stamps: FxHashMap<ObjectId, Result<Arc<Stamp>, Flaw>>,
    /// Of the placements that have any.
    instances: FxHashMap<ObjectId, Things>,
}

impl super::Scene {
    /// The placements that reach into some columns, switched on or off, in order of id.
    pub(crate) fn placements_in(&self, columns: Rect) -> Vec<ObjectId> {
        let brushes = self.index.find(columns).filter_map(|entry| entry.brush);
        let mut placements = Vec::from_iter(brushes.filter(|id| self.placements.stamps.contains_key(id)));
        placements.sort_unstable();
        placements
    }
}

impl Placements {
    pub(super) fn new(rules: &Rules, stored: &Snapshot) -> Self {
        let mut placements = Self { stored: stored.clone(), ..Self::default() };
        stored
            .of_type(schema::PLACEMENT)
            .for_each(|placement| drop(placements.reload(rules, placement.id())));
        placements
    }

    pub(super) fn shows(&self, placement: ObjectId, object: ObjectId) -> bool {
        self.instances.get(&placement).is_some_and(|things| things.0.contains_key(&object))
    }

    /// The stored objects and those of every placement.
    pub(super) fn shown(&self) -> Snapshot {
        if self.instances.is_empty() {
            return self.stored.clone();
        }
        let instances = self
            .instances
            .values()
            .flat_map(|things| &things.0)
            .filter(|(id, _)| !self.stored.contains(**id));
        // Only ids that were made to collide can fail this.
        self.stored
            .with_objects(instances.map(|(id, object)| (*id, object.clone())))
            .unwrap_or_else(|_| self.stored.clone())
    }

    /// Catches up with `stored`. Returns what is shown now, the changes that lead there from `shown`, and
    /// the placements that may paint differently.
    pub(super) fn update<'a>(
        &mut self,
        rules: &Rules,
        shown: &Snapshot,
        stored: &Snapshot,
        changes: &'a [Change],
    ) -> (Snapshot, Cow<'a, [Change]>, BTreeSet<ObjectId>) {
        let before = std::mem::replace(&mut self.stored, stored.clone());
        let had_instances = !self.instances.is_empty();
        let affected = self.affected(rules, &before, changes);
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        for &id in &affected {
            let (old, new) = (self.reload(rules, id), self.instances.get(&id));
            let only_in = |own: Option<&Things>, other: Option<&Things>| -> Vec<_> {
                let differs =
                    |(id, object): &(&ObjectId, _)| other.and_then(|other| other.0.get(id)) != Some(*object);
                own.into_iter()
                    .flat_map(|own| &own.0)
                    .filter(differs)
                    .map(|(id, object)| (*id, object.clone()))
                    .collect()
            };
            gone.extend(
                only_in(old.as_ref(), new).into_iter().map(|(object, data)| Change::Delete { object, data }),
            );
            come.extend(
                only_in(new, old.as_ref()).into_iter().map(|(object, data)| Change::Create { object, data }),
            );
        }
        if !had_instances && self.instances.is_empty() {
            return (stored.clone(), changes.into(), affected);
        }
        // With no changes, it is the types that are new.
        let is_new = changes.is_empty() && !stored.ptr_eq(&before);
        let all: tilecraft_morsels::Transaction =
            gone.into_iter().chain(changes.iter().cloned()).chain(come).collect();
        match shown.applied(&all).ok().filter(|_| !is_new) {
            Some(now) => (now, all.into_iter().collect(), affected),
            None => {
                let now = self.shown();
                let changes = now.changes_since(shown).into_iter().collect();
                (now, changes, affected)
            }
        }
    }

    /// The placements that changed, and those of every prefab that did or that holds one that did.
    fn affected(&mut self, rules: &Rules, before: &Snapshot, changes: &[Change]) -> BTreeSet<ObjectId> {
        let (stored, mut seen) = (&self.stored, BTreeSet::new());
        let has_lots = rules.prefabs().next().is_some();
        if !has_lots && self.stamps.is_empty() && stored.of_type(schema::PLACEMENT).next().is_none() {
            self.flats = Flats::default();
            return seen;
        }
        let mut waiting = Vec::new();
        for change in changes {
            let values = match change {
                Change::Set { old, new, .. } => old.iter().chain(new).collect::<Vec<_>>(),
                Change::Create { data, .. } | Change::Delete { data, .. } => {
                    data.properties().map(|own| own.1).collect()
                }
            };
            // A placement that gains an owner is no longer shown by itself.
            waiting.extend(
                values.into_iter().filter(|value| value.kind().owns()).flat_map(|value| value.targets()),
            );
            waiting.push(change.object());
        }
        let mut placements = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            for snapshot in [before, stored].into_iter().filter(|_| !seen.contains(&id)) {
                match snapshot.object(id).map(|object| object.type_name().as_str()) {
                    Some(schema::PLACEMENT) => drop(placements.insert(id)),
                    Some(schema::PREFAB) => {
                        self.flats.forget(id);
                        waiting.extend(snapshot.referrers(id).map(|link| link.from));
                    }
                    _ => {}
                }
                waiting.extend(snapshot.owner(id).map(|link| link.from));
            }
            seen.insert(id);
        }
        placements
    }

    /// Works a placement out anew, and returns the objects that it had.
    fn reload(&mut self, rules: &Rules, id: ObjectId) -> Option<Things> {
        let (stored, old) = (&self.stored, self.instances.remove(&id));
        self.stamps.remove(&id);
        let is_shown = |_: &ObjectRef<'_>| stored.owner(id).is_none();
        let Some(placement) = schema::typed(stored, id, schema::PLACEMENT).filter(is_shown) else {
            return old;
        };
        let stamp = self.flats.stamp(stored, rules, placement).and_then(|stamp| {
            if schema::stored(placement, schema::ENABLED) != Some(false) && !stamp.flat.things.0.is_empty() {
                self.instances.insert(id, stamp.instances(rules)?);
            }
            Ok(Arc::new(stamp))
        });
        self.stamps.insert(id, stamp);
        old
    }
}
