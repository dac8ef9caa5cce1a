//! The verb that places the game's own objects.

use crate::VerbError;
use crate::words::Words;
use std::f64::consts::FRAC_1_SQRT_2;
use tilecraft_morsels::{Change, Edit, NAME, Object, ObjectId, ObjectType, PropertyKind, Query, Value};
use tilecraft_store::Contents;
use tilecraft_tileset::placed::{Transform, common_types};
use tilecraft_tileset::text::{hint, mistyped};
use tilecraft_world::{Transaction, World, WorldError};

/// An edit, and the contents that it began with.
type Draft<'a, 'b> = (&'a Edit<'b>, &'a Contents);

/// The object of this name that is no brush and no part of anything.
fn named(
    (edit, contents): Draft<'_, '_>,
    words: &Words<'_>,
    name: &str,
) -> Result<Option<ObjectId>, VerbError> {
    contents.require_named(name).map_err(WorldError::from)?;
    edit.depend_on(Query::Named(name.to_owned().into()));
    let all = edit
        .named(name)
        .filter(|own| !own.type_name().starts_with("brush.") && edit.owner(own.id()).is_none());
    match Vec::from_iter(all.map(|own| own.id()))[..] {
        [] => Ok(None),
        [id] => Ok(Some(id)),
        ref several => Err(words.mistake(format_args!("{} objects are named `{name}`", several.len()))),
    }
}

/// A whole X or Z means the middle of that cell.
fn position(words: &mut Words<'_>) -> Result<[f64; 3], VerbError> {
    let word = words.word("X,Y,Z")?;
    let number = |(part, middle): (&str, f64)| {
        let exact = || part.parse().ok().filter(|own: &f64| own.abs() < i32::MAX.into());
        part.parse::<i32>().map_or_else(|_| exact(), |cell| Some(f64::from(cell) + middle))
    };
    let parts: Option<Vec<_>> = word.split(',').zip([0.5, 0.0, 0.5, 0.0]).map(number).collect();
    parts
        .and_then(|parts| parts.try_into().ok())
        .ok_or_else(|| words.mistake(format_args!("`{word}` is not a place; write three numbers as X,Y,Z")))
}

/// The kind of a value that nothing declares. Digits that a number would not keep, as in `007`, are text.
fn kind_of(text: &str) -> PropertyKind {
    let is_whole = |text: &str| text.parse::<i64>().is_ok_and(|own| own.to_string() == text);
    match text.split_once('.') {
        _ if text == "true" || text == "false" => PropertyKind::Bool,
        _ if is_whole(text) => PropertyKind::Integer,
        Some((whole, part)) if (is_whole(whole) || whole == "-0") && part.parse::<u64>().is_ok() => {
            PropertyKind::Float
        }
        _ => PropertyKind::String,
    }
}

fn value(
    draft: Draft<'_, '_>,
    words: &Words<'_>,
    [key, text]: [&str; 2],
    kind: PropertyKind,
) -> Result<Value, VerbError> {
    let wrong = |sort: &str| words.mistake(format_args!("`{key}` must be {sort}, not `{text}`"));
    let target = |name: &str| {
        named(draft, words, name)?.ok_or_else(|| words.mistake(format_args!("there is no object `{name}`")))
    };
    match kind {
        PropertyKind::Bool => text.parse().map(Value::Bool).map_err(|_| wrong("true or false")),
        PropertyKind::Integer => text.parse().map(Value::Integer).map_err(|_| wrong("a whole number")),
        PropertyKind::Float => text
            .parse()
            .ok()
            .filter(|own: &f64| own.is_finite())
            .map(Value::Float)
            .ok_or_else(|| wrong("a number")),
        PropertyKind::String => Ok(text.to_owned().into()),
        PropertyKind::Reference => target(text).map(Value::Reference),
        PropertyKind::ReferenceSet => {
            text.split(',').map(target).collect::<Result<_, _>>().map(Value::ReferenceSet)
        }
        _ => Err(words
            .mistake(format_args!("`{key}` holds bytes or objects of its own, which a script cannot give"))),
    }
}

/// Reads the options and the properties into `data`.
fn settings(
    draft: Draft<'_, '_>,
    words: &mut Words<'_>,
    declared: Option<&ObjectType>,
    data: &mut Object,
) -> Result<(), VerbError> {
    while words.peek().is_some() {
        let word = words.word("KEY=VALUE")?;
        if word == "--turn" {
            let turns = [[0.0, 1.0], [FRAC_1_SQRT_2; 2], [1.0, 0.0], [-FRAC_1_SQRT_2, FRAC_1_SQRT_2]];
            let [y, w] =
                turns[crate::brushes::number::<i32>(words, "N", " of quarter turns")?.rem_euclid(4) as usize];
            let turned = Transform::of(data).map(|own| Transform { rotation: [0.0, y, 0.0, w], ..own });
            turned
                .into_iter()
                .flat_map(Transform::properties)
                .for_each(|(name, value)| data.set_value(name, value));
            continue;
        }
        let Some((key, text)) = word.split_once('=').filter(|(key, _)| !key.is_empty()) else {
            return Err(words.mistake(format_args!("`{word}` is not KEY=VALUE")));
        };
        if ["name", "x", "y", "z"].contains(&key) {
            return Err(words.mistake(format_args!("`{key}` is given before the properties")));
        }
        let known =
            declared.and_then(|own| Some(own.property(key)?.kind())).or(data.value(key).map(Value::kind));
        let names = declared.into_iter().flat_map(ObjectType::properties).map(|own| own.name().as_str());
        if let near @ Some(_) = mistyped(key, names).filter(|_| known.is_none()) {
            return Err(words.mistake(format_args!(
                "a `{}` has no `{key}`{}",
                data.type_name(),
                hint(&near)
            )));
        }
        let is_transform = key.starts_with("rotation.") || key.starts_with("scale.");
        let kind = known.unwrap_or(if is_transform { PropertyKind::Float } else { kind_of(text) });
        let is_unset = text.is_empty() && known != Some(PropertyKind::String);
        data.set_value(
            key.to_owned(),
            (!is_unset).then(|| value(draft, words, [key, text], kind)).transpose()?,
        );
    }
    Ok(())
}

fn has_any(world: &World, type_name: &str) -> Result<bool, WorldError> {
    Ok(world.objects().of_type(type_name).next().is_some() || !world.objects_of_type(type_name)?.is_empty())
}

pub(crate) fn object(world: &mut World, words: &mut Words<'_>) -> Result<Transaction, VerbError> {
    let (name, type_name, position) = (words.word("NAME")?, words.word("TYPE")?, position(words)?);
    let types = Vec::from_iter(world.objects().types().cloned().chain(common_types()));
    let declared = types.iter().find(|own| own.name() == type_name);
    let is_common = world.tileset().object_types().iter().all(|own| own.name() != type_name)
        && common_types().iter().any(|own| own.name() == type_name);

    let near = mistyped(type_name, types.iter().map(|own| own.name().as_str()));
    match declared {
        _ if name.is_empty() || type_name.is_empty() => {
            return Err(words.mistake("an object needs a name and a type"));
        }
        _ if type_name.starts_with("brush.") || declared.is_some_and(|own| own.property("x").is_none()) => {
            return Err(words.mistake(format_args!("a `{type_name}` has no place of its own")));
        }
        None if near.is_some() && !has_any(world, type_name)? => {
            return Err(words.mistake(format_args!("there is no type `{type_name}`{}", hint(&near))));
        }
        _ => {}
    }
    let (contents, mut edit) = (world.store().contents().clone(), world.object_edit());
    let old =
        named((&edit, &contents), words, name)?.and_then(|id| Some((id, edit.object(id)?.data().clone())));
    let mut data = match &old {
        Some((_, old)) if old.type_name() != type_name => {
            return Err(words.mistake(format_args!("`{name}` is a `{}`; remove it first", old.type_name())));
        }
        Some((_, old)) => old.clone(),
        None => declared
            .filter(|_| is_common)
            .map_or_else(|| Object::new(type_name.to_owned()), tilecraft_tileset::placed::with_defaults),
    };
    data = Transform { position, ..Transform::of(&data).unwrap_or(Transform::at(position)) }
        .on(data.with(NAME, name.to_owned()));
    settings((&edit, &contents), words, declared, &mut data)?;
    let changes = match old {
        None => vec![Change::Create { object: edit.new_id().map_err(WorldError::from)?, data }],
        Some((object, old)) => {
            edit.depend_on(Query::Object(object));
            let added = data.properties().filter(|(key, _)| old.value(key).is_none());
            let change = |(key, _): (&tilecraft_morsels::Name, _)| {
                let [old, new] = [&old, &data].map(|own| own.value(key).cloned());
                (old != new).then(|| Change::replacing(object, key.clone(), old, new))
            };
            old.properties().chain(added).filter_map(change).collect()
        }
    };
    edit.apply(changes).map_err(WorldError::from)?;
    Ok(edit.finish().into())
}

/// Deletes the object of a name, if there is one.
pub(crate) fn removing(
    world: &mut World,
    words: &Words<'_>,
    name: &str,
) -> Result<Option<Transaction>, VerbError> {
    let (contents, mut edit) = (world.store().contents().clone(), world.object_edit());
    let Some(id) = named((&edit, &contents), words, name)? else { return Ok(None) };
    edit.delete_and_unlink(id).map_err(WorldError::from)?;
    Ok(Some(edit.finish().into()))
}
