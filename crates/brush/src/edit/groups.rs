//! Pasting, moving and deleting the objects of a selection.

use super::BrushEdit;
use crate::prefab::things::text;
use crate::prefab::{Things, instance_id};
use crate::{BrushError, Group, Pose, schema};
use std::collections::BTreeSet;
use tilecraft_morsels::{Change, NAME, Object, ObjectId, Query, Snapshot, Value};

/// Beyond this many changes, objects are replaced whole.
const MOST_SMALL_CHANGES: usize = 1024;

impl BrushEdit<'_> {
    /// Makes copies of a group's objects in a pose, and returns them in the order of [`Group::roots`].
    ///
    /// References among them lead to the copies. Others stay if their target is here or came with the
    /// group, and are dropped if not. A brush whose name is taken gets `.2`, `.3` and so on after it.
    ///
    /// # Errors
    /// If the pose tips a path, an area or a placement over, or takes anything out of range.
    pub fn paste(&mut self, group: &Group, pose: Pose) -> Result<Vec<ObjectId>, BrushError> {
        let (salt, things) = (self.edit.new_id()?, self.posed(&group.things, pose)?);
        self.add_things(things.renamed(&|id| instance_id(salt, id)), &group.needs)?;
        Ok(group.roots().into_iter().map(|id| instance_id(salt, id)).collect())
    }

    /// Deletes the objects that a group was lifted from. References to them are cleared.
    ///
    /// # Errors
    /// If one of them is gone already.
    pub fn delete(&mut self, group: &Group) -> Result<(), BrushError> {
        // Pins go first, or a brush would take its erasures away from under this.
        let is_pin = |id: &ObjectId| *group.things.0[id].type_name() == schema::PIN;
        let (pins, others): (Vec<_>, Vec<_>) = self.lifted(group).into_iter().partition(is_pin);
        pins.into_iter().chain(others).try_for_each(|id| self.delete_with_erasures(id))
    }

    /// Moves the objects that a group was lifted from. They keep their ids, and so every reference to them.
    ///
    /// # Errors
    /// As for [`paste`](Self::paste).
    pub fn shift(&mut self, group: &Group, pose: Pose) -> Result<(), BrushError> {
        let now = Things::under(&self.edit, self.lifted(group));
        // The group has its pins where they are seen.
        let mut seen = now.clone();
        for (id, pin) in seen.0.iter_mut().filter(|(_, object)| *object.type_name() == schema::PIN) {
            group.things.0.get(id).into_iter().for_each(|lifted| pin.clone_from(lifted));
        }
        let posed = self.posed(&seen, pose)?;
        self.make_way_for_marks(&posed)?;
        self.replace_things(&now, &posed)
    }

    /// A group's roots, with the strokes in place of a layer that it has only a part of.
    fn lifted(&self, group: &Group) -> Vec<ObjectId> {
        let strokes = |layer: &Object| {
            layer.value(schema::STROKES.name()).into_iter().flat_map(Value::targets).collect::<Vec<_>>()
        };
        let layers = group.things.0.iter().filter(|(_, own)| *own.type_name() == schema::LAYER);
        layers.for_each(|(id, _)| self.depend_on(Query::Object(*id)));
        let lifted = |id| match (schema::typed(&self.edit, id, schema::LAYER), strokes(&group.things.0[&id]))
        {
            (Some(layer), own) if own != strokes(layer.data()) => own,
            _ => vec![id],
        };
        group.roots().into_iter().flat_map(lifted).collect()
    }

    pub(super) fn posed(&self, things: &Things, pose: Pose) -> Result<Things, BrushError> {
        things.posed(pose, &self.scene.rules).ok_or_else(|| match pose.is_upright() {
            true => BrushError::OutOfRange("a brush of the selection".into()),
            false => BrushError::Tipped,
        })
    }

    /// Turns stored objects into others, with as few changes as that takes.
    pub(super) fn replace_things(&mut self, old: &Things, new: &Things) -> Result<(), BrushError> {
        old.0.keys().for_each(|id| self.depend_on(Query::Object(*id)));
        let [old, new] = [old, new].map(|things| Snapshot::new().with_objects(things.0.clone()));
        let (old, new) = (old?, new?);
        let mut changes = new.changes_since(&old);
        // Adding a property costs as much as its object has, which for a large prefab would be quadratic.
        if changes.len() > MOST_SMALL_CHANGES {
            let ids = new.changed_since(&old);
            let data = |snapshot: &Snapshot, id: &ObjectId| Some((*id, snapshot.object(*id)?.data().clone()));
            let gone = ids
                .iter()
                .filter_map(|id| data(&old, id))
                .map(|(object, data)| Change::Delete { object, data });
            let come = ids
                .iter()
                .filter_map(|id| data(&new, id))
                .map(|(object, data)| Change::Create { object, data });
            changes = gone.chain(come).collect();
        }
        self.moved_edges.extend(changes.changes().iter().flat_map(|change| {
            let users = self.edit.referrers(change.object()).map(|link| link.from);
            users.chain([change.object()]).collect::<Vec<_>>()
        }));
        Ok(self.edit.apply(changes)?)
    }

    /// Stores objects that have no owner, and those of `needs` that the store lacks.
    pub(super) fn add_things(&mut self, mut things: Things, needs: &Things) -> Result<(), BrushError> {
        self.make_way_for_marks(&things)?;
        things.0.extend(self.lacking(needs).0);
        self.make_fit(&mut things);
        self.moved_edges.extend(things.0.keys());
        Ok(self.edit.apply(things.0.into_iter().map(|(object, data)| Change::Create { object, data }))?)
    }

    /// Those of `needs` that the store lacks. They keep their ids, so that a second paste finds them.
    pub(super) fn lacking(&self, needs: &Things) -> Things {
        let mut lacking = needs.clone();
        // What is here now is not brought along, so it must still be here when the edit applies.
        let name = |id| Query::Property(id, NAME.into());
        needs.roots().into_iter().for_each(|id| self.depend_on(name(id)));
        needs
            .roots()
            .into_iter()
            .filter(|id| self.edit.contains(*id))
            .for_each(|id| drop(lacking.remove(id)));
        lacking
    }

    /// Drops the links that would dangle, and numbers the names that are taken.
    pub(super) fn make_fit(&self, things: &mut Things) {
        let own: BTreeSet<_> = things.0.keys().copied().collect();
        things.relink(|id| (own.contains(&id) || self.edit.contains(id)).then_some(id));
        let mut given = BTreeSet::new();
        let roots = things.roots();
        for (_, object) in things.0.iter_mut().filter(|(id, _)| roots.binary_search(id).is_ok()) {
            let is_prefab = *object.type_name() == schema::PREFAB;
            if is_prefab || schema::BRUSHES.contains(&object.type_name().as_str()) {
                let name = text(object, NAME).unwrap_or_default().to_owned();
                let free = numbered(&name, &|name| {
                    let is_stored =
                        if is_prefab { self.prefab(name).is_ok() } else { self.brush(name).is_ok() };
                    is_stored || given.contains(&(is_prefab, name.to_owned()))
                });
                object.set_value(NAME, Some(free.as_str().into()));
                given.insert((is_prefab, free));
            }
        }
    }

    /// Deletes the pins that are where `things` has its own, and likewise the strokes of a stored layer.
    fn make_way_for_marks(&mut self, things: &Things) -> Result<(), BrushError> {
        let mut old = BTreeSet::new();
        for (id, mark) in &things.0 {
            let layer = schema::owner(&self.edit, *id, schema::LAYER).map(|layer| layer.id());
            if layer.is_some() || *mark.type_name() == schema::PIN {
                old.extend(self.marks_like(layer, mark));
            }
        }
        Ok(old
            .into_iter()
            .filter(|id| !things.0.contains_key(id))
            .try_for_each(|id| self.edit.delete_and_unlink(id))?)
    }
}

/// `name`, or else the first of `name.2`, `name.3` and so on that is free. Beyond the first few it takes ever longer strides, so
/// a thousand copies cost no thousand looks each, and a gap in their numbers may be passed over.
fn numbered(name: &str, is_taken: &dyn Fn(&str) -> bool) -> String {
    const ONE_BY_ONE: u64 = 16;
    const LONGEST_STRIDE: u64 = 1 << 20;
    let nth = |number: u64| if number == 1 { name.to_owned() } else { format!("{name}.{number}") };
    let (mut taken, mut free) = (0, 1);
    while is_taken(&nth(free)) {
        (taken, free) = (free, free + if free < ONE_BY_ONE { 1 } else { free.min(LONGEST_STRIDE) });
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        *(if is_taken(&nth(middle)) { &mut taken } else { &mut free }) = middle;
    }
    nth(free)
}
