//! Placing prefabs, overriding them in places, and unpacking them.

use super::BrushEdit;
use crate::eval::Square;
use crate::prefab::flat::{nested, prefab_of};
use crate::prefab::things::pose_of;
use crate::prefab::{Cells, Flat, ObjectKey, Rooms, Stamp, Things, cell_key, instance_id};
use crate::{BrushError, Content, Doorway, Pose, schema};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_grid::{CellPos, LooseCell, Orientation, Slot};
use tilecraft_morsels::{NAME, Name, Object, ObjectId, ObjectRef, Query, Value};

impl BrushEdit<'_> {
    /// Places a prefab as the brush `name`, turned or mirrored but upright, with its low corner at `at`.
    /// If there is such a placement, it moves there and keeps its overrides.
    ///
    /// # Errors
    /// If the name is unusable or that of another form of brush, the prefab is unknown or faulty, or it would
    /// be tipped over or out of range.
    pub fn place(
        &mut self,
        name: &str,
        prefab: &str,
        at: impl Into<CellPos>,
        turn: Orientation,
    ) -> Result<ObjectId, BrushError> {
        let prefab = self.prefab(prefab)?.id();
        self.place_posed(name, prefab, Pose::of(self.flat(prefab)?.area, at, turn))
    }

    /// Places a prefab so that a doorway of its own meets `to`, turned as that takes and in a mirror if
    /// asked. `doorway` says which, counted from 0; `None` takes the first with which it overlaps no room.
    ///
    /// # Errors
    /// As for [`place`](Self::place), or if the prefab lacks such a doorway or another room is in the way.
    pub fn snap(
        &mut self,
        name: &str,
        prefab: &str,
        to: Doorway,
        doorway: Option<usize>,
        mirrored: bool,
    ) -> Result<ObjectId, BrushError> {
        let (id, moving) = (self.prefab(prefab)?.id(), self.brush(name).ok().map(ObjectRef::id));
        let mirror = if mirrored { Orientation::MIRROR_X } else { Orientation::IDENTITY };
        let joins = self.rooms().joins(&*self.flat(id)?, to, mirror, moving);
        let refuse = |cause: String| BrushError::CannotSnap { prefab: prefab.to_owned(), at: to.cell, cause };
        let pose = match doorway {
            _ if joins.is_empty() => return Err(refuse("it has no doorway".into())),
            Some(own) => {
                *joins.get(own).ok_or_else(|| refuse(format!("it has only {} doorway(s)", joins.len())))?
            }
            None => joins.into_iter().flatten().next(),
        };
        self.place_posed(name, id, pose.ok_or_else(|| refuse("another room is in the way".into()))?)
    }

    /// Like [`Evaluator::doorways`](crate::Evaluator::doorways), with the changes so far.
    ///
    /// # Errors
    /// If there is no such placement, or its prefab is faulty.
    pub fn doorways(&self, name: &str) -> Result<Vec<Doorway>, BrushError> {
        let placement = self.stamp(name)?.id;
        Ok(self.rooms().doorways(placement))
    }

    /// Gives one placement its own content in a cell of the world, or with `None` the prefab's again. The
    /// override moves and turns with the placement. One of the body takes the place of the loose instances too.
    ///
    /// # Errors
    /// If there is no such placement, or the cell is outside it.
    pub fn override_cell(
        &mut self,
        name: &str,
        map: &str,
        cell: impl Into<CellPos>,
        content: Option<Content>,
    ) -> Result<(), BrushError> {
        let cell = cell.into();
        let stamp = self.stamp(name)?;
        let (local, back, turn) = stamp.pose.inverse().map(map);
        let is_inside = |own: &CellPos| {
            Pose::extent(&local, stamp.flat.area).0.contains(*own) || stamp.local(&local, *own).is_some()
        };
        let outside = || {
            BrushError::BadPrefab(format!(
                "placement `{name}` reaches from {} to {}, and {cell} is outside",
                stamp.area.min(),
                stamp.area.max()
            ))
        };
        let own = back.cell(cell).filter(is_inside).ok_or_else(outside)?;
        if map == Slot::Body.name() && stamp.flat.cells.get(LooseCell::MAP, own).is_some() {
            let loose = content.as_ref().map(|_| Content::Empty.to_value());
            self.write_loose(stamp.id, cell_key(LooseCell::MAP, own), loose)?;
        }
        self.write_loose(
            stamp.id,
            cell_key(&local, own),
            content.map(|content| content.turned(map, turn).to_value()),
        )
    }

    /// Changes an object that a placement [shows](crate::Evaluator::objects), or with `None` hides it. Only
    /// the properties that differ are overridden, and the others go on following the prefab. What an
    /// object owns cannot be overridden as a list, but each sub-object can.
    ///
    /// # Errors
    /// If there is no such placement, or it does not show that object.
    pub fn override_object(
        &mut self,
        name: &str,
        id: ObjectId,
        object: Option<Object>,
    ) -> Result<(), BrushError> {
        let stamp = self.stamp(name)?;
        let inner: BTreeMap<_, _> =
            stamp.flat.things.0.keys().map(|own| (instance_id(stamp.id, *own), *own)).collect();
        let wrong = || BrushError::WrongObject { id, expected: "one that the placement shows" };
        let own = *inner.get(&id).ok_or_else(wrong)?;
        let Some(object) = object else {
            return self.write_loose(stamp.id, ObjectKey::Hide(own).to_string().into(), Some(true.into()));
        };
        let before = stamp.instances(&self.scene.rules).map_err(BrushError::BadPrefab)?;
        let mut after = before.clone();
        after.0.insert(id, object).ok_or_else(wrong)?;
        let [before, after] = [before, after].map(|things| {
            let local = self.posed(&things, stamp.pose.inverse())?.renamed(&|id| inner[&id]);
            Ok::<_, BrushError>(local.0[&own].clone())
        });
        let (before, after, original) = (before?, after?, &stamp.flat.things.0[&own]);
        let names: BTreeSet<&Name> =
            before.properties().chain(after.properties()).map(|(name, _)| name).collect();
        for property in names.into_iter().filter(|name| before.value(name) != after.value(name)) {
            let value = after.value(property);
            if value.into_iter().chain(before.value(property)).any(|value| value.kind().owns()) {
                return Err(BrushError::BadPrefab(format!(
                    "`{property}` holds sub-objects, and cannot be overridden"
                )));
            }
            let differs = value != original.value(property);
            let unset = (differs && value.is_none()).then_some(Value::Bool(true));
            self.write_loose(
                stamp.id,
                ObjectKey::Set(own, property).to_string().into(),
                value.filter(|_| differs).cloned(),
            )?;
            self.write_loose(stamp.id, ObjectKey::Unset(own, property).to_string().into(), unset)?;
        }
        Ok(())
    }

    /// Drops all of a placement's overrides.
    ///
    /// # Errors
    /// If there is no such placement, or its prefab is faulty.
    pub fn revert(&mut self, name: &str) -> Result<(), BrushError> {
        let stamp = self.stamp(name)?;
        let objects =
            stamp.placement.properties().map(|(key, _)| key).filter(|key| ObjectKey::parse(key).is_some());
        let mut keys =
            stamp.overrides.iter().map(|(map, cell, _)| cell_key(map, cell)).chain(objects.cloned());
        keys.try_for_each(|key| self.write_loose(stamp.id, key, None))
    }

    /// Ends a placement's link to its prefab. Its objects are stored under the ids that they were shown
    /// with, and its cells are returned, each with its map, to be written to the base. The prefabs inside
    /// it become placements of their own, named `OUTER/INNER`, unless `whole` unpacks those too.
    ///
    /// # Errors
    /// If there is no such placement, it is switched off, or its prefab is faulty.
    pub fn unpack(&mut self, name: &str, whole: bool) -> Result<Vec<(Name, CellPos, Content)>, BrushError> {
        let (stamp, rules, mut cells) = (self.stamp(name)?, &self.scene.rules, Cells::default());
        let placement = self.brush(name)?;
        if schema::stored(placement, schema::ENABLED) == Some(false) {
            return Err(BrushError::CannotBake { name: name.to_owned(), cause: "it is switched off" });
        }
        let draft = self.draft().clone();
        let prefab = prefab_of(placement).ok().and_then(|id| draft.object(id)).filter(|_| !whole);
        let own =
            prefab.map(|prefab| Flat::own(&draft, prefab)).transpose().map_err(BrushError::BadPrefab)?;
        let own = own.as_ref().unwrap_or(&stamp.flat);
        cells.overlay(&own.cells, stamp.pose);
        cells.overlay(&stamp.overrides, stamp.pose);
        let mut things = stamp.instantiate(own.things.clone(), rules).map_err(BrushError::BadPrefab)?;
        let inner: Vec<_> =
            prefab.into_iter().flat_map(|prefab| nested(&draft, prefab)).map(ObjectRef::id).collect();
        for object in things.0.values_mut().filter(|object| *object.type_name() == schema::PLACEMENT) {
            for property in [schema::MASK.name(), schema::MASK_INVERTED.name(), schema::RANK.name()] {
                stamp
                    .placement
                    .value(property)
                    .into_iter()
                    .for_each(|own| object.set_value(property, Some(own.clone())));
            }
        }
        let brush = self.scene.brushes.get(&stamp.id);
        let shown =
            cells.iter().filter(|(_, cell, _)| brush.is_none_or(|brush| brush.allows((*cell).into())));
        let cells = shown.map(|(map, cell, content)| (map.clone(), cell, content.clone())).collect();

        // A pin of the world lay over the prefab's own.
        things.0.retain(|_, own| *own.type_name() != schema::PIN || self.marks_like(None, own).is_empty());
        // The placement's pins pass to the brushes that it showed.
        let mut heirs = things.roots();
        heirs.retain(|id| schema::BRUSHES.contains(&things.0[id].type_name().as_str()));
        self.add_things(things, &Things::default())?;
        for pin in self.pins_of(stamp.id) {
            heirs.iter().try_for_each(|heir| self.edit.add(pin, schema::OVERRIDES, *heir).map(drop))?;
        }
        self.remove(name)?;
        inner.into_iter().try_for_each(|inner| self.hand_down(&stamp, inner))?;
        Ok(cells)
    }

    /// Passes an unpacked placement's overrides on to one that was `nested` in its prefab.
    fn hand_down(&mut self, outer: &Stamp, nested: ObjectId) -> Result<(), BrushError> {
        let Some(name) = self.edit.object(instance_id(outer.id, nested)).map(|own| own.get(NAME).to_owned())
        else {
            return Ok(());
        };
        let (inner, mut cells) = (self.stamp(&name)?, Cells::default());
        cells.overlay(&outer.overrides, outer.pose);
        for (map, cell, content) in cells.iter().filter(|(map, cell, _)| inner.content(map, *cell).is_some())
        {
            self.override_cell(&name, map, cell, Some(content.clone()))?;
        }
        let overridden: BTreeSet<_> = outer
            .placement
            .properties()
            .filter_map(|(key, _)| ObjectKey::parse(key))
            .map(ObjectKey::object)
            .collect();
        let ids =
            inner.flat.things.0.keys().map(|own| (instance_id(nested, *own), instance_id(inner.id, *own)));
        let heirs: BTreeMap<_, _> = ids.clone().map(|(old, new)| (instance_id(outer.id, old), new)).collect();
        let mut shown = outer.instances(&self.scene.rules).map_err(BrushError::BadPrefab)?;
        shown.relink(|id| Some(heirs.get(&id).copied().unwrap_or(id)));
        for (old, new) in ids.filter(|(old, _)| overridden.contains(old)) {
            self.override_object(&name, new, shown.0.get(&instance_id(outer.id, old)).cloned())?;
        }
        Ok(())
    }

    /// Moves a placement by a pose of the world.
    pub(super) fn move_placement(&mut self, id: ObjectId, by: Pose) -> Result<(), BrushError> {
        self.depend_on(Query::Object(id));
        let own = self.edit.object(id).and_then(|own| prefab_of(own).ok().zip(pose_of(own.data())));
        let (prefab, pose) =
            own.ok_or(BrushError::WrongObject { id, expected: "a well-formed placement" })?;
        self.write_placement(id, prefab, pose.then(by))
    }

    fn place_posed(&mut self, name: &str, prefab: ObjectId, pose: Pose) -> Result<ObjectId, BrushError> {
        let id = self.find_or_create(name, schema::PLACEMENT)?;
        self.write_placement(id, prefab, pose)?;
        self.stamp(name).map(|_| id)
    }

    fn stamp(&self, name: &str) -> Result<Stamp, BrushError> {
        let placement = self.brush_of_type(name, schema::PLACEMENT)?;
        self.depend_on(Query::Dependencies(placement.id()));
        Ok(self.flats().stamp(&self.edit, &self.scene.rules, placement)?)
    }

    fn rooms(&self) -> Rooms<'_> {
        // The scene's index knows nothing of what this edit has moved, nor of the prefabs that it has changed.
        let changed = self.edit.changed_since(&self.scene.placements.stored);
        let mut moved = BTreeSet::from_iter(changed.into_iter().map(|id| self.edit.root_of(id)));
        if moved.iter().any(|id| schema::typed(&self.edit, *id, schema::PREFAB).is_some()) {
            self.depend_on(Query::OfType(schema::PLACEMENT.into()));
            moved.extend(self.edit.of_type(schema::PLACEMENT).map(ObjectRef::id));
        }
        let placements = move |columns| {
            for square in Square::around(columns) {
                self.edit.depend_on_answer(square.query(), square.answer(self.scene));
            }
            let others = self.scene.placements_in(columns).into_iter().filter(|id| !moved.contains(id));
            others.chain(moved.iter().copied()).collect()
        };
        let (rules, flats) = (&self.scene.rules, self.flats().into());
        Rooms { snapshot: &self.edit, rules, flats, placements: Box::new(placements) }
    }
}
