//! What to call things when telling a designer about them.

use super::records::{Record, Records};
use super::text;
use std::collections::BTreeSet;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize};
use tilecraft_morsels::{Name, ObjectId, Value};
use tilecraft_store::Settings;

/// How many owners a label names.
const MOST_OWNERS: usize = 3;

pub(crate) fn count(number: u128, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn cells(map: &str, area: CellBox) -> String {
    if area.volume() == 1 {
        format!("{map} {}", area.min())
    } else {
        format!("{map} {} to {}", area.min(), area.max())
    }
}

pub(crate) fn chunk(map: &str, key: ChunkKey, size: ChunkSize) -> String {
    size.chunk_box(key).map_or_else(|| format!("{map}, chunk {key}"), |area| cells(map, area))
}

/// Each setting's name and value.
pub(crate) fn settings(settings: &Settings) -> [(&'static str, String); 3] {
    let ([x, y, z], [width, height, depth]) = (settings.chunk_size.to_array(), settings.cell_size);
    [
        ("chunk size", format!("{x},{y},{z}")),
        ("cell size", format!("{width},{height},{depth}")),
        ("tileset", settings.tileset.as_deref().map_or("the starter".into(), text::quoted)),
    ]
}

/// What sort of thing an object is.
pub(crate) fn noun(record: &Record) -> &str {
    match record.type_name() {
        "brush.network" => "path",
        other => other.strip_prefix("brush.").unwrap_or(other),
    }
}

/// Whether it is a pin or one cell of a layer of strokes.
pub(crate) fn is_mark(record: &Record) -> bool {
    matches!(record.type_name(), "brush.pin" | "brush.stroke")
}

/// An object without its owners.
fn alone(records: &Records, id: ObjectId) -> String {
    let Some(record) = records.get(&id) else { return format!("#{id}") };
    let end = |property| records.get(&record.object.value(property)?.targets().next()?)?.text("at");
    let position = ["x", "y", "z"].map(|axis| record.object.value(axis));
    let which = match (record.type_name(), record.name(), position) {
        ("brush.node", ..) => record.text("at").map(|at| format!("at {at}")),
        ("brush.edge", ..) => end("from").zip(end("to")).map(|(from, to)| format!("from {from} to {to}")),
        (_, Some(cell), _) if is_mark(record) => {
            Some(record.text("slot").map_or(format!("at {cell}"), |slot| format!("in {slot} at {cell}")))
        }
        (_, Some(name), _) => Some(format!("`{name}`")),
        (_, _, [Some(Value::Float(x)), Some(Value::Float(y)), Some(Value::Float(z))]) => {
            Some(format!("at {x},{y},{z}"))
        }
        _ => None,
    };
    format!("{} {}", noun(record), which.unwrap_or_else(|| format!("#{id}")))
}

/// Such as "path `main`, node at 4,4".
pub(crate) fn object(records: &Records, id: ObjectId) -> String {
    // In a world that is being mended, an owner may be missing or be the object itself.
    let owner = |part: &ObjectId| {
        records.get(part)?.owner_id().filter(|owner| *owner != id && records.contains_key(owner))
    };
    let owners = std::iter::successors(Some(id), owner);
    let mut chain: Vec<_> = owners.take(MOST_OWNERS + 1).map(|id| alone(records, id)).collect();
    chain.reverse();
    chain.join(", ")
}

pub(crate) fn value(records: &Records, value: Option<&Value>) -> String {
    match value {
        None => "unset".into(),
        Some(Value::Buffer(buffer)) => count(buffer.len() as u128, "byte"),
        Some(Value::String(string)) => text::quoted(string),
        Some(Value::Bool(bool)) => bool.to_string(),
        Some(Value::Integer(integer)) => integer.to_string(),
        Some(Value::Float(float)) => text::float_word(*float),
        Some(links) => links.targets().map(|id| alone(records, id)).collect::<Vec<_>>().join(" and "),
    }
}

/// The tile of a pin or a stroke.
pub(crate) fn mark(record: &Record) -> String {
    let number = |sign, property| match record.object.value(property) {
        Some(Value::Integer(number)) if *number != 0 => format!("{sign}{number}"),
        _ => String::new(),
    };
    let kind = record.text("kind").filter(|kind| !kind.is_empty()).unwrap_or("empty");
    format!("{kind}{}{}", number('@', "orientation"), number('#', "appearance"))
}

/// Where a placement is, and how it is turned.
pub(crate) fn pose(record: &Record) -> String {
    let at = record.text("at").unwrap_or("nowhere");
    match record.object.value("orientation") {
        Some(Value::Integer(turn)) => format!("{at} in orientation {turn}"),
        _ => at.to_owned(),
    }
}

/// Whether a property is a cell of a prefab, or one that a placement overrides.
pub(crate) fn is_cell(record: &Record, property: &str) -> bool {
    matches!(record.type_name(), "brush.prefab" | "brush.placement")
        && property.rsplit_once(' ').is_some_and(|(_, cell)| cell.parse::<tilecraft_grid::CellPos>().is_ok())
}

/// The names of the properties that any of `records` has.
pub(crate) fn properties<'a>(records: impl IntoIterator<Item = &'a Record>) -> BTreeSet<&'a Name> {
    records.into_iter().flat_map(|record| record.object.properties().map(|(name, _)| name)).collect()
}

/// A cell's value, cut short if it would fill the screen.
pub(crate) fn cell(word: String) -> String {
    match word.char_indices().nth(66) {
        Some((at, _)) if word.starts_with("0x") => format!("{}…", &word[..at]),
        _ => word,
    }
}

pub(crate) fn indefinite(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}

/// An object of a prefab, by the id that a placement's override names it with.
pub(crate) fn overridden(records: &Records, id: &str) -> String {
    let known = id.parse().ok().filter(|id| records.contains_key(id));
    known.map_or("an object inside its prefab".into(), |id| alone(records, id))
}

/// A property's name. One that is a placement's override of an object says which, and not by its id.
pub(crate) fn property(records: &Records, record: &Record, name: &str) -> String {
    let mut words = name.splitn(3, ' ').filter(|_| record.type_name() == "brush.placement");
    match [words.next(), words.next(), words.next()] {
        [Some("set"), Some(id), Some(own)] => format!("{own} of {}", overridden(records, id)),
        [Some("unset"), Some(id), Some(own)] => format!("no {own} for {}", overridden(records, id)),
        [Some("hide"), Some(id), None] => format!("hiding {}", overridden(records, id)),
        _ => name.to_owned(),
    }
}
