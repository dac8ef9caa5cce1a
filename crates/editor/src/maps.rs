//! The user's own maps: data for the game, painted on cells.
//!
//! A file does not say what type a map's values have, so the editor notes it in an object of the world.

use crate::document::Document;
use crate::workshop::Workshop;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::str::FromStr;
use tilecraft::codec::Value;
use tilecraft::morsels::{Change, NAME, Object, ObjectRef, Property, Query, Snapshot};
use tilecraft::{CellBox, Premise, RawValue, World};

const PREFIX: &str = "user/";
const NOTE: &str = "editor.map";
const HOLDS: Property<String> = Property::new("holds");

/// The Rust types that can be typed in. A map of any other can still be painted with the values that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueType {
    Flag,
    U8,
    U16,
    I32,
    F32,
    Text,
}

fn parse<T: Value + FromStr>(text: &str) -> Option<RawValue> {
    RawValue::encode(&text.parse::<T>().ok()?).ok()
}

fn show<T: Value + ToString>(value: &RawValue) -> Option<String> {
    value.decode::<T>().ok().map(|value| value.to_string())
}

impl ValueType {
    pub(crate) const ALL: [Self; 6] = [Self::Flag, Self::U8, Self::U16, Self::I32, Self::F32, Self::Text];

    /// What a game opens the map with.
    pub(crate) fn rust_name(self) -> &'static str {
        ["bool", "u8", "u16", "i32", "f32", "String"][self as usize]
    }

    pub(crate) fn description(self) -> &'static str {
        ["true or false", "0 to 255", "0 to 65535", "a whole number", "any number", "text"][self as usize]
    }

    /// What a map is painted with until the user says otherwise.
    pub(crate) fn first_value(self) -> RawValue {
        self.parse(if self == Self::Flag { "true" } else { "1" }).expect("every other type reads a 1")
    }

    pub(crate) fn parse(self, text: &str) -> Result<RawValue> {
        let parse = [parse::<bool>, parse::<u8>, parse::<u16>, parse::<i32>, parse::<f32>, parse::<String>];
        parse[self as usize](text.trim())
            .with_context(|| format!("this map holds {}, and `{text}` is not that", self.description()))
    }

    /// `None` unless the value is of this type.
    fn show(self, value: &RawValue) -> Option<String> {
        [show::<bool>, show::<u8>, show::<u16>, show::<i32>, show::<f32>, show::<String>][self as usize](
            value,
        )
    }
}

/// A value as the map's type writes it, or else as bytes.
pub(crate) fn describe(value: &RawValue, holds: Option<ValueType>) -> String {
    holds.and_then(|holds| holds.show(value)).unwrap_or_else(|| match value {
        RawValue::Tile(tile) => tile.kind().to_owned(),
        RawValue::Encoded { bytes, .. } => bytes.iter().take(12).map(|byte| format!("{byte:02x}")).collect(),
        #[allow(unreachable_patterns, reason = "later versions may add forms")]
        _ => "?".into(),
    })
}

/// A map's name without `user/`.
pub(crate) fn short_name(map: &str) -> &str {
    map.strip_prefix(PREFIX).unwrap_or(map)
}

/// Whether it is a map of the user's own.
pub(crate) fn is_own(map: &str) -> bool {
    map.starts_with(PREFIX)
}

pub(crate) fn holds_tiles(map: &str) -> bool {
    short_name(map).starts_with("tiles/")
}

/// The maps that have any cells and those that the editor has noted, by their whole names.
pub(crate) fn names(world: &World) -> BTreeSet<String> {
    let noted = world.objects().of_type(NOTE).map(|note| note.get(NAME).to_owned());
    let contents = world.contents();
    let is_emptied =
        |map: &str| matches!(contents.find_map(map), Ok(Some(own)) if contents.map_index(own).is_unused());
    world
        .map_names()
        .into_iter()
        .filter(|map| !is_emptied(map))
        .chain(noted)
        .filter(|name| name.starts_with(PREFIX))
        .collect()
}

fn note<'a>(world: &'a World, map: &str) -> Option<ObjectRef<'a>> {
    world.objects().named(map).find(|object| *object.type_name() == NOTE)
}

/// The name that a map has now, if it had this one in `before`. An undo or someone else may have renamed or deleted it.
pub(crate) fn name_now(world: &World, before: &Snapshot, map: &str) -> Option<String> {
    let note = before
        .named(map)
        .find(|own| *own.type_name() == NOTE)
        .and_then(|own| world.objects().object(own.id()));
    Some(note.map_or(map, |note| note.get(NAME)).to_owned()).filter(|name| names(world).contains(name))
}

pub(crate) fn value_type(world: &World, map: &str) -> Option<ValueType> {
    let holds = note(world, map)?.get(HOLDS);
    ValueType::ALL.into_iter().find(|own| own.rust_name() == holds)
}

/// The whole name for a new map, if it can have this short one.
fn new_name(world: &World, name: &str, is_of_tiles: bool) -> Result<String> {
    let (name, taken) = (name.trim(), names(world));
    let map = format!("{PREFIX}{name}");
    ensure!((1..=200).contains(&name.len()), "a map's name takes 1 to 200 bytes");
    ensure!(!name.contains(char::is_control), "a map's name cannot hold a line break or a tab");
    ensure!(
        holds_tiles(&map) == is_of_tiles,
        "a map of tiles, and no other, has a name that begins with `tiles/`"
    );
    ensure!(!taken.contains(&map), "there is a map named `{name}` already; choose another name");
    Ok(map)
}

/// Makes a map with this short name, and returns its whole name.
pub(crate) fn create(document: &mut Document, name: &str, holds: ValueType) -> Result<String> {
    let map = new_name(document.world(), name, false)?;
    declare(document, "New map", &map, holds).map(|()| map)
}

/// Gives a map another short name, and returns its whole name.
pub(crate) fn rename(document: &mut Document, map: &str, name: &str) -> Result<String> {
    let new = new_name(document.world(), name, holds_tiles(map))?;
    hand_over(document, "Rename map", map, Some(&new)).map(|()| new)
}

pub(crate) fn delete(document: &mut Document, map: &str) -> Result<()> {
    hand_over(document, "Delete map", map, None)
}

/// Empties a map, in the base and in every prefab, and gives all that it held to another if there is one.
fn hand_over(document: &mut Document, label: &str, map: &str, to: Option<&str>) -> Result<()> {
    ensure!(Workshop::of(document.world()).is_none(), "a prefab is open; click Done first");
    document.edit(label, |world| {
        [map].into_iter().chain(to).try_for_each(|own| world.open_raw_map(own))?;
        let cells = world.read_raw(map, CellBox::EVERYWHERE)?;
        // In a live world, what someone else paints meanwhile must not be lost or left behind.
        let read = [map].into_iter().chain(to).map(|own| Premise::Cells(own.into(), CellBox::EVERYWHERE));
        let mut all = world.assuming_all(read)?;
        if let Some(bounds) = cells.bounds() {
            all = to
                .into_iter()
                .fold(all.fill_raw(map, bounds, None), |all, to| all.write_raw(to, cells.clone()));
        }
        let (objects, mut changes) = (world.objects().clone(), Vec::new());
        for own in objects.of_type("brush.prefab").chain(objects.of_type("brush.placement")) {
            for (key, value) in own.data().properties() {
                let Some((_, cell)) = key.rsplit_once(' ').filter(|own| own.0 == map && own.1.contains(','))
                else {
                    continue;
                };
                changes.push(Change::replacing(own.id(), key.clone(), Some(value.clone()), None));
                let key = to.map(|to| format!("{to} {cell}").into());
                changes.extend(key.map(|key| Change::replacing(own.id(), key, None, Some(value.clone()))));
            }
        }
        let mut edit = world.object_edit();
        [map].into_iter().chain(to).for_each(|own| edit.depend_on(Query::Named(own.into())));
        edit.apply(changes)?;
        for own in objects.named(map).filter(|own| *own.type_name() == NOTE) {
            match to {
                Some(to) => {
                    edit.apply([Change::replacing(own.id(), NAME.into(), Some(map.into()), Some(to.into()))])?
                }
                None => edit.delete_and_unlink(own.id())?,
            }
        }
        Ok(all.change_objects(edit.finish()))
    })
}

/// Notes what a map of unknown type holds, if that fits the values that it has.
pub(crate) fn declare(document: &mut Document, label: &str, map: &str, holds: ValueType) -> Result<()> {
    let (cells, mut fits) = (document.ask(|world| world.read_raw(map, CellBox::EVERYWHERE))?, true);
    cells.for_each_span(|_, value| fits &= value.is_none_or(|value| holds.show(value).is_some()));
    ensure!(fits, "map `{}` holds values that are not `{}`", short_name(map), holds.rust_name());
    document.edit(label, |world| {
        let old = note(world, map).map(ObjectRef::id);
        let mut edit = world.object_edit();
        edit.depend_on(Query::Named(map.into()));
        old.into_iter().try_for_each(|old| edit.delete_and_unlink(old))?;
        let (object, data) =
            (edit.new_id()?, Object::new(NOTE).with(NAME, map).with(HOLDS, holds.rust_name()));
        edit.apply([Change::Create { object, data }])?;
        Ok(edit.finish().into())
    })
}

/// The runs of equal values that a map has in `area`, each with its value in words.
pub(crate) fn patches(document: &mut Document, map: &str, area: CellBox) -> Result<Vec<(CellBox, String)>> {
    let cells = document.ask(|world| world.open_raw_map(map).and_then(|()| world.read_raw(map, area)))?;
    let (holds, mut patches) = (value_type(document.world(), map), Vec::new());
    cells.for_each_span(|span, value| patches.extend(value.map(|value| (span, describe(value, holds)))));
    Ok(patches)
}
