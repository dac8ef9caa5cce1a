//! Making and changing prefabs.

use super::BrushEdit;
use crate::prefab::things::{parts, position, text, with_pose};
use crate::prefab::{Cells, Flat, Flats, Flaw, Things, cell_key, instance_id, read_cells};
use crate::{BrushError, Content, Group, Pose, schema};
use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft_grid::{CellPos, Orientation};
use tilecraft_morsels::{Change, IdSet, NAME, Name, Object, ObjectId, ObjectRef, Query, Value};

impl From<Flaw> for BrushError {
    fn from(flaw: Flaw) -> Self {
        match flaw {
            Flaw::Cycle(chain) => Self::PrefabCycle(chain),
            Flaw::Other(cause) => Self::BadPrefab(cause),
        }
    }
}

impl BrushEdit<'_> {
    /// Makes the prefab `name` of a group's objects and of cells in its box, each with its map. If there is
    /// such a prefab, this replaces what it holds, and every placement follows.
    ///
    /// An object of the same type and name as one that it held, or with no name in the same position, takes
    /// that one's place, so that placements go on overriding it.
    ///
    /// # Errors
    /// If the name is unusable, or the prefab would be too large or contain itself.
    pub fn set_prefab<'m>(
        &mut self,
        name: &str,
        group: &Group,
        cells: impl IntoIterator<Item = (&'m str, CellPos, Content)>,
    ) -> Result<ObjectId, BrushError> {
        self.write_prefab(name, group, &mut cells.into_iter())
    }

    fn write_prefab(
        &mut self,
        name: &str,
        group: &Group,
        cells: &mut dyn Iterator<Item = (&str, CellPos, Content)>,
    ) -> Result<ObjectId, BrushError> {
        check_name(name)?;
        let (pose, mut local) = (Pose::of(group.area, [0; 3], Orientation::IDENTITY), Cells::default());
        let too_large = || BrushError::OutOfRange(format!("the far corner of prefab `{name}`"));
        for (count, (map, cell, content)) in (1..).zip(cells) {
            Flat::check_size(name, count, 0).map_err(BrushError::BadPrefab)?;
            local.insert(map, pose.cell(cell).ok_or_else(too_large)?, content);
        }
        let size = pose.cell(group.area.max()).and_then(|far| far.offset([1; 3])).ok_or_else(too_large)?;
        let mut things = self.posed(&group.things, pose)?;
        things.unbind_from_placements();
        self.add_things(Things::default(), &group.needs)?;

        let id = self.prefab(name).map(ObjectRef::id).or_else(|_| self.edit.new_id())?;
        let (old, salt) = (Things::under(&self.edit, [id]), self.edit.new_id()?);
        let heirs = heirs(&old, id, &things);
        let mut new = things.renamed(&|own| heirs.get(&own).copied().unwrap_or(instance_id(salt, own)));
        let parts: IdSet = new.roots().into_iter().collect();
        let stays = |target| !old.0.contains_key(&target) && self.edit.contains(target) || target == id;
        let own = new.clone();
        new.relink(|target| (own.0.contains_key(&target) || stays(target)).then_some(target));

        // Properties that are not cells stay, whoever set them.
        let before = old.0.get(&id).cloned().unwrap_or(Object::new(schema::PREFAB));
        let old_cells = read_cells(&before).unwrap_or_default();
        let mut properties: BTreeMap<_, _> =
            before.properties().map(|(key, value)| (key.clone(), value.clone())).collect();
        old_cells.iter().for_each(|(map, cell, _)| drop(properties.remove(&cell_key(map, cell))));
        properties.extend(local.iter().map(|(map, cell, content)| (cell_key(map, cell), content.to_value())));
        let prefab = Object::from_properties(schema::PREFAB, properties).with(NAME, name);
        new.0.insert(id, prefab.with(schema::SIZE, schema::cell_name(size)).with(schema::PARTS, parts));
        self.replace_things(&old, &new)?;
        self.flat(id).map(|_| id)
    }

    /// Changes one cell of a prefab, counted from its low corner. `None` lets what lies beneath show.
    ///
    /// # Errors
    /// If there is no such prefab, or the cell is outside it.
    pub fn set_prefab_cell(
        &mut self,
        name: &str,
        map: &str,
        cell: impl Into<CellPos>,
        content: Option<Content>,
    ) -> Result<(), BrushError> {
        let cell = cell.into();
        let prefab = self.prefab(name)?;
        self.depend_on(Query::Property(prefab.id(), schema::SIZE.into()));
        let area = Flat::area_of(prefab).map_err(BrushError::BadPrefab)?;
        if content.is_some() && !Pose::extent(map, area).0.contains(cell) {
            let corner = schema::cell_name(area.max());
            return Err(BrushError::BadPrefab(format!(
                "prefab `{name}` reaches from 0,0,0 to {corner}, and {cell} is outside"
            )));
        }
        self.write_loose(prefab.id(), cell_key(map, cell), content.as_ref().map(Content::to_value))
    }

    /// Whether a prefab empties its box of the tiles beneath, as a room in rock must. The walls that it
    /// shares with its neighbours stay. The default is not to.
    ///
    /// # Errors
    /// If there is no such prefab, or it would be too large.
    pub fn set_prefab_clears(&mut self, name: &str, clears: bool) -> Result<(), BrushError> {
        let prefab = self.prefab(name)?.id();
        self.edit.set_value(prefab, schema::CLEARS, clears.then_some(Value::Bool(true)))?;
        self.flat(prefab).map(drop)
    }

    /// Places `prefab` inside the prefab `outer`, as [`place`](Self::place) does in the world.
    ///
    /// # Errors
    /// As for [`place`](Self::place), or if `outer` is unknown, or would be too large or contain itself.
    pub fn nest(
        &mut self,
        outer: &str,
        name: &str,
        prefab: &str,
        at: impl Into<CellPos>,
        turn: Orientation,
    ) -> Result<ObjectId, BrushError> {
        let at = at.into();
        check_name(name)?;
        let (outer, prefab) = (self.prefab(outer)?.id(), self.prefab(prefab)?.id());
        let pose = Pose::of(self.flat(prefab)?.area, at, turn);
        let id = match self.nested(outer, name) {
            Some(id) => id,
            None => {
                self.edit.create_in(outer, schema::PARTS, Object::new(schema::PLACEMENT).with(NAME, name))?
            }
        };
        self.write_placement(id, prefab, pose)?;
        self.flat(outer).map(|_| id)
    }

    /// Takes the placement `name` out of the prefab `outer`.
    ///
    /// # Errors
    /// If there is no such prefab, or no such placement in it.
    pub fn unnest(&mut self, outer: &str, name: &str) -> Result<(), BrushError> {
        let nested = self.nested(self.prefab(outer)?.id(), name);
        Ok(self
            .edit
            .delete_and_unlink(nested.ok_or_else(|| BrushError::NoSuchBrush(format!("{outer}/{name}")))?)?)
    }

    /// Deletes a prefab, unless it is placed.
    ///
    /// # Errors
    /// If there is no such prefab, or it is placed.
    pub fn remove_prefab(&mut self, name: &str) -> Result<(), BrushError> {
        let prefab = self.prefab(name)?.id();
        self.depend_on(Query::Referrers(prefab));
        let users = self.edit.referrers(prefab).filter(|link| self.edit.root_of(link.from) != prefab);
        match users
            .filter_map(|link| self.edit.object(self.edit.root_of(link.from)))
            .map(|user| user.get(NAME))
            .min()
        {
            Some(user) => Err(BrushError::PrefabInUse { name: name.to_owned(), user: user.to_owned() }),
            None => Ok(self.edit.delete_and_unlink(prefab)?),
        }
    }

    fn nested(&self, outer: ObjectId, name: &str) -> Option<ObjectId> {
        let is_meant = |own: &ObjectRef<'_>| {
            *own.type_name() == schema::PLACEMENT
                && self.edit.owner(own.id()).is_some_and(|link| link.from == outer)
        };
        self.depend_on(Query::Named(name.into()));
        self.edit.named(name).find(is_meant).map(ObjectRef::id)
    }

    pub(super) fn prefab(&self, name: &str) -> Result<ObjectRef<'_>, BrushError> {
        self.depend_on(Query::Named(name.into()));
        let found = self.edit.named(name).find(|object| *object.type_name() == schema::PREFAB);
        found.ok_or_else(|| BrushError::NoSuchPrefab(name.to_owned()))
    }

    /// The prefabs as they are in the draft.
    pub(super) fn flats(&self) -> Flats {
        let known = &self.scene.placements;
        if self.edit.ptr_eq(&known.stored) { known.flats.clone() } else { Flats::default() }
    }

    pub(super) fn flat(&self, prefab: ObjectId) -> Result<Arc<Flat>, BrushError> {
        self.depend_on(Query::Dependencies(prefab));
        Ok(self.flats().get(&self.edit, &self.scene.rules, prefab)?)
    }

    pub(super) fn write_placement(
        &mut self,
        id: ObjectId,
        prefab: ObjectId,
        pose: Pose,
    ) -> Result<(), BrushError> {
        let old = Things::under(&self.edit, [id]);
        let posed = old.0.get(&id).and_then(|own| with_pose(own.clone().with(schema::SOURCE, prefab), pose));
        let mut new = old.clone();
        new.0.insert(
            id,
            posed.ok_or_else(|| match pose.is_upright() {
                true => BrushError::OutOfRange("the placement".into()),
                false => BrushError::Tipped,
            })?,
        );
        self.replace_things(&old, &new)
    }

    /// Sets a property that no type can declare, since its name says where it is.
    pub(super) fn write_loose(
        &mut self,
        object: ObjectId,
        property: Name,
        new: Option<Value>,
    ) -> Result<(), BrushError> {
        let old = self.edit.object(object).and_then(|object| object.data().value(&property)).cloned();
        if old == new {
            self.depend_on(Query::Property(object, property.clone()));
        }
        Ok(self.edit.apply((old != new).then_some(Change::Set { object, property, old, new }))?)
    }
}

pub(super) fn check_name(name: &str) -> Result<(), BrushError> {
    if name.is_empty() || name.chars().any(char::is_control) {
        Err(BrushError::BadName(name.to_owned()))
    } else {
        Ok(())
    }
}

/// For objects of `new`, the part of `prefab` in `old` whose place each takes, and likewise for their parts.
fn heirs(old: &Things, prefab: ObjectId, new: &Things) -> BTreeMap<ObjectId, ObjectId> {
    let likeness = |things: &Things, id: ObjectId| {
        let object = things.0.get(&id)?;
        // An unpacked brush has its placement's name before its own.
        let name = text(object, NAME).and_then(|name| name.rsplit('/').next()).map(str::to_owned);
        let at = position(object).filter(|_| name.is_none()).map(|at| at.map(f64::to_bits));
        let ends = [schema::FROM, schema::TO].into_iter().filter_map(|end| object.value(end.name()));
        let nodes = ends.flat_map(Value::targets).chain([id]).filter_map(|id| things.0.get(&id));
        let nodes =
            nodes.filter(|node| *node.type_name() == schema::NODE).filter_map(|node| text(node, schema::AT));
        let places: Vec<_> = nodes.chain(text(object, schema::SLOT)).map(str::to_owned).collect();
        Some((object.type_name().clone(), name, at, places))
    };
    let parts_of = |things: &Things, id| things.0.get(&id).into_iter().flat_map(parts).collect::<Vec<_>>();
    let (mut heirs, mut waiting) = (BTreeMap::new(), vec![(new.roots(), prefab)]);
    while let Some((come, owner)) = waiting.pop() {
        let mut places: BTreeMap<_, _> =
            parts_of(old, owner).into_iter().filter_map(|id| Some((likeness(old, id)?, id))).collect();
        for (id, place) in come.into_iter().filter_map(|id| Some((id, places.remove(&likeness(new, id)?)?))) {
            heirs.insert(id, place);
            waiting.push((parts_of(new, id), place));
        }
    }
    heirs
}
