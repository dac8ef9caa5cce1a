//! Locked layers. Every edit passes [`check`], so a lock holds whichever tool or panel the edit comes from.
//!
//! A lock is an object of its own. So it is saved, undone and shared in a live world, and a copy of the layer has none.

use crate::document::Document;
use crate::pins;
use anyhow::{Result, bail};
use tilecraft::morsels::{Change, NAME, Object, ObjectId, ObjectRef, Value};
use tilecraft::{Transaction, World};

pub(crate) const ADVICE: &str = "click its padlock under Layers to change it";
const LOCK: &str = "editor.lock";
/// A lock refers to its layer by this, or has `base = true`.
const LAYER: &str = "layer";
const BASE: &str = "base";

/// The locks of a layer, or with `None` of the base. A merge can leave more than one.
fn locks(world: &World, layer: Option<ObjectId>) -> Vec<ObjectId> {
    let objects = world.objects();
    let Some(layer) = layer else {
        return objects.of_type(LOCK).filter(|own| own.value(BASE).is_some()).map(ObjectRef::id).collect();
    };
    let referrers = objects.referrers(layer).filter(|link| *link.property == LAYER);
    let referrers = referrers.filter_map(|link| objects.object(link.from));
    referrers.filter(|own| *own.type_name() == LOCK).map(ObjectRef::id).collect()
}

/// `None` is the base.
pub(crate) fn is_locked(world: &World, layer: Option<ObjectId>) -> bool {
    !locks(world, layer).is_empty()
}

pub(crate) fn toggle(document: &mut Document, layer: Option<ObjectId>) -> Result<()> {
    let old = locks(document.world(), layer);
    document.edit(if old.is_empty() { "Lock layer" } else { "Unlock layer" }, |world| {
        let mut edit = world.object_edit();
        old.iter().try_for_each(|lock| edit.delete_and_unlink(*lock))?;
        if old.is_empty() {
            let mut data = Object::new(LOCK).with(NAME, LOCK);
            let (property, value) = layer.map_or((BASE, true.into()), |id| (LAYER, Value::Reference(id)));
            data.set_value(property, Some(value));
            let object = edit.new_id()?;
            edit.apply([Change::Create { object, data }])?;
        }
        Ok(edit.finish().into())
    })
}

/// The layers that a change alters: the one that its object is part of, or those whose tiles it pins.
fn altered(world: &World, change: &Change) -> Vec<ObjectId> {
    let objects = world.objects();
    let targets = |value: Option<&Value>| Vec::from_iter(value.into_iter().flat_map(Value::targets));
    match change {
        Change::Create { data, .. } | Change::Delete { data, .. } if *data.type_name() == pins::PIN => {
            targets(data.value(pins::BRUSHES))
        }
        Change::Set { property, old, new, .. } if *property == pins::BRUSHES => {
            [targets(old.as_ref()), targets(new.as_ref())].concat()
        }
        Change::Set { object, .. } if pins::is_pin(objects, *object) => {
            objects.links(*object).map(|link| link.to).collect()
        }
        // A locked layer can still be switched, reordered and renamed.
        Change::Set { object, property, .. }
            if objects.owner(*object).is_none()
                && ["enabled", "rank", "name"].contains(&property.as_str()) =>
        {
            Vec::new()
        }
        _ => vec![objects.root_of(change.object())],
    }
}

pub(crate) fn check_layer(world: &World, id: ObjectId) -> Result<()> {
    if let Some(layer) = world.objects().object(id).filter(|_| is_locked(world, Some(id))) {
        bail!("the layer `{}` is locked; {ADVICE}", layer.get(NAME));
    }
    Ok(())
}

/// Fails if a transaction would change what is locked.
pub(crate) fn check(world: &World, transaction: &Transaction) -> Result<()> {
    if world.objects().of_type(LOCK).next().is_none() {
        return Ok(());
    }
    let mut layers =
        Vec::from_iter(transaction.object_changes().changes().iter().flat_map(|own| altered(world, own)));
    layers.dedup();
    layers.into_iter().try_for_each(|id| check_layer(world, id))?;
    if is_locked(world, None)
        && transaction.raw_edits(world.contents())?.iter().any(|edit| !crate::maps::is_own(&edit.map))
    {
        bail!("the base is locked; {ADVICE}");
    }
    Ok(())
}
