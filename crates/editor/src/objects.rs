//! Placing, changing and linking the game's own objects.

use crate::document::Document;
use anyhow::{Context, Result, bail};
use glam::{DQuat, DVec3};
use tilecraft::World;
use tilecraft::brush::{BrushError, Form};
use tilecraft::morsels::{
    self, Change, NAME, Name, Object, ObjectId, ObjectRef, ObjectType, PropertyDef, PropertyKind, Value,
};
use tilecraft::placed::{Transform, common_types, with_defaults};

/// The type of the object at which Play begins.
pub(crate) const START: &str = "start";

/// Registers the types that every world can place, unless its tileset has others of their names.
pub(crate) fn register_own_types(world: &mut World) {
    for own in common_types() {
        if world.objects().object_type(own.name()).is_none() {
            world.register_type(own);
        }
    }
}

pub(crate) fn placeable_types(world: &World) -> impl Iterator<Item = &ObjectType> {
    world.objects().types().filter(|own| !own.name().starts_with("brush."))
}

/// A stored object, or one that a placed prefab shows.
pub(crate) fn find(world: &World, id: ObjectId) -> Option<ObjectRef<'_>> {
    world.brushes().objects().object(id)
}

/// Its name, or else its type.
pub(crate) fn title(object: ObjectRef<'_>) -> &str {
    Some(object.get(NAME)).filter(|name| !name.is_empty()).unwrap_or(object.type_name())
}

/// `stem`, or `stem 2` and so on if some object has that name.
pub(crate) fn fresh_name(world: &World, stem: &str) -> String {
    free_name(stem, ' ', |name| world.objects().named(name).next().is_some())
}

/// `stem`, or if that is taken, `stem` with `joint` and the first number from 2 that is not.
pub(crate) fn free_name(stem: &str, joint: char, is_taken: impl Fn(&String) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}{joint}{number}"));
    std::iter::once(stem.to_owned())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .expect("numbers do not run out")
}

pub(crate) fn place(document: &mut Document, type_name: &str, transform: Transform) -> Result<ObjectId> {
    let world = document.world_mut();
    let is_declared = world.tileset().object_types().iter().any(|own| *own.name() == type_name);
    let common = common_types().into_iter().find(|own| *own.name() == type_name && !is_declared);
    let data = common.as_ref().map_or_else(|| Object::new(type_name), with_defaults);
    let data = transform.on(data.with(NAME, fresh_name(world, type_name)));
    let object = world.object_edit().new_id()?;
    let create = morsels::Transaction::from(vec![Change::Create { object, data }]);
    document.apply("Place object", &create.into())?;
    Ok(object)
}

/// The name of the placed prefab that shows an object, unless that is stored.
pub(crate) fn placement_of(world: &World, id: ObjectId) -> Option<&str> {
    let at = crate::space::cell_at(
        transform(world, id).filter(|_| !world.objects().contains(id))?.position.into(),
    );
    let near = world
        .brushes()
        .brushes()
        .into_iter()
        .filter(|own| own.placed().is_some_and(|own| own.0.grown([1; 3]).contains(at)));
    let mut ids = morsels::SeededIds::new(0);
    near.map(|own| own.name())
        .find(|name| world.brushes().edit(&mut ids).override_object(name, id, None).is_ok())
}

/// Only the objects of a placed prefab can link to each other, since none of them is stored.
fn check_link(world: &World, from: ObjectId, to: ObjectId) -> Result<()> {
    let host = placement_of(world, to);
    let Some(host) = host.filter(|_| host != placement_of(world, from)) else { return Ok(()) };
    let [from, to] = [from, to].map(|id| find(world, id).map_or("", title));
    bail!("`{to}` is inside the placed prefab `{host}`, and `{from}` is not; to link to it, unpack `{host}`")
}

/// Gives an object that a placed prefab shows its own data, or with `None` hides it.
fn override_shown(document: &mut Document, label: &str, id: ObjectId, data: Option<Object>) -> Result<()> {
    let placements =
        document.world().brushes().brushes().into_iter().filter(|brush| brush.form() == Form::Placement);
    let names: Vec<_> = placements.map(|brush| brush.name().to_owned()).collect();
    document.edit_brushes(label, |edit| {
        let shows = |name: &&String| edit.override_object(name, id, data.clone()).is_ok();
        names
            .iter()
            .find(shows)
            .map(drop)
            .ok_or(BrushError::WrongObject { id, expected: "in a placed prefab" })
    })
}

/// Sets properties, declared or not. On an object of a placed prefab they become overrides.
pub(crate) fn set(
    document: &mut Document,
    label: &str,
    id: ObjectId,
    values: impl IntoIterator<Item = (impl Into<Name>, Option<Value>)>,
) -> Result<()> {
    let mut data = find(document.world(), id).context("the object is gone")?.data().clone();
    let (before, mut changes) = (data.clone(), morsels::Transaction::new());
    for (name, new) in values {
        let name: Name = name.into();
        let old = data.value(&name).cloned();
        new.iter().flat_map(Value::targets).try_for_each(|to| check_link(document.world(), id, to))?;
        data.set_value(&name, new.clone());
        // Those that stay are written too, or a crossing edit could leave half of each position.
        changes.push(Change::replacing(id, name, old, new));
    }
    if data == before {
        Ok(())
    } else if document.world().objects().contains(id) {
        document.apply(label, &changes.into())
    } else {
        override_shown(document, label, id, Some(data))
    }
}

pub(crate) fn transform(world: &World, id: ObjectId) -> Option<Transform> {
    Transform::of(find(world, id)?.data())
}

/// Degrees to the left of north.
pub(crate) fn heading(transform: Transform) -> f64 {
    let forward = DQuat::from_array(transform.rotation).normalize() * -DVec3::Z;
    (-forward.x).atan2(-forward.z).to_degrees()
}

pub(crate) fn turned(mut transform: Transform, degrees: f64) -> Transform {
    let rotation = DQuat::from_rotation_y(degrees.to_radians()) * DQuat::from_array(transform.rotation);
    transform.rotation = rotation.to_array().map(|part| (part * 1e12).round() / 1e12 + 0.0);
    transform
}

/// Points the first link of `from` at `to`, or a property `target` if its type has no link.
pub(crate) fn link(document: &mut Document, from: ObjectId, to: ObjectId) -> Result<()> {
    let object = find(document.world(), from).context("the object is gone")?;
    let is_link =
        |own: &&PropertyDef| matches!(own.kind(), PropertyKind::Reference | PropertyKind::ReferenceSet);
    let (name, value) = match object.object_type().and_then(|own| own.properties().find(is_link)) {
        Some(set) if set.kind() == PropertyKind::ReferenceSet => {
            let members = object.value(set.name()).into_iter().flat_map(Value::targets);
            (set.name().clone(), Value::ReferenceSet(members.chain([to]).collect()))
        }
        single => (single.map_or("target".into(), |own| own.name().clone()), Value::Reference(to)),
    };
    set(document, "Link objects", from, [(name, Some(value))])
}

pub(crate) fn delete(document: &mut Document, id: ObjectId) -> Result<()> {
    if !document.world().objects().contains(id) {
        return override_shown(document, "Delete object", id, None);
    }
    document.edit("Delete object", |world| {
        let mut edit = world.object_edit();
        edit.delete_and_unlink(id)?;
        Ok(edit.finish().into())
    })
}
