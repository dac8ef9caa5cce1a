//! What differs between two sets of objects.

use super::Difference;
use crate::labels::{self, is_mark};
use crate::records::{self, Record, Records};
use std::collections::BTreeMap;
use tilecraft_morsels::{NAME, Name, ObjectId, Snapshot, Value};

/// How many properties of an object that comes or goes are told.
const MOST_PROPERTIES: usize = 6;

pub(super) fn compare(old: &Snapshot, new: &Snapshot, found: &mut Vec<Difference>) {
    let changed = new.changed_since(old);
    if changed.is_empty() {
        return;
    }
    let (old, new) = (records::from_objects(old), records::from_objects(new));
    let first = found.len();
    let mut tell = |records, id, change: String| {
        found.push(Difference { object: Some(id), ..Difference::new(labels::object(records, id), change) });
    };
    let counterpart = |records: &'_ Records, id: &ObjectId, of: &Record| {
        records.get(id).is_some_and(|other| other.type_name() == of.type_name())
    };
    for (own, other, verb) in [(&old, &new, "removed"), (&new, &old, "added")] {
        let parts = records::parts(own);
        let is_alone = |id: &ObjectId| own.get(id).is_some_and(|record| !counterpart(other, id, record));
        for id in changed.iter().filter(|id| is_alone(id)) {
            if !own[id].owner_id().as_ref().is_some_and(is_alone) {
                let parts = parts.get(&Some(*id)).into_iter().flatten().map(|part| &own[part]);
                tell(own, *id, format!("{verb}{}", summary(own, &own[id], parts)));
            }
        }
    }
    for (id, before) in old.iter().filter(|(id, record)| counterpart(&new, id, record) && new[id] != **record)
    {
        for change in changes((&old, before), (&new, &new[id])) {
            tell(&old, *id, change);
        }
    }
    found[first..].sort_by(|a, b| a.place.cmp(&b.place));
}

/// What an object is, in brackets.
fn summary<'a>(records: &Records, record: &Record, parts: impl Iterator<Item = &'a Record>) -> String {
    if is_mark(record) {
        return format!(" ({})", labels::mark(record));
    }
    let told_already = matches!(record.type_name(), "brush.node" | "brush.edge");
    let (cells, properties): (Vec<_>, Vec<_>) = (record.object.properties())
        .filter(|(name, _)| **name != NAME.name() && !told_already)
        .partition(|(name, _)| labels::is_cell(record, name));
    let fact = |(name, value): &(&Name, &Value)| match labels::value(records, Some(value)) {
        value if value.starts_with(&format!("{name} ")) => value,
        value => format!("{name} {value}"),
    };
    let mut facts: Vec<_> = properties.iter().take(MOST_PROPERTIES).map(fact).collect();
    facts.extend(
        (properties.len() > facts.len()).then(|| format!("and {} more", properties.len() - facts.len())),
    );
    facts.extend((!cells.is_empty()).then(|| labels::count(cells.len() as u128, "cell")));
    let mut counts: BTreeMap<_, u128> = BTreeMap::new();
    parts.for_each(|part| *counts.entry(labels::noun(part)).or_default() += 1);
    facts.extend(counts.into_iter().map(|(noun, count)| labels::count(count, noun)));
    if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) }
}

fn changes((old, before): (&Records, &Record), (new, after): (&Records, &Record)) -> Vec<String> {
    let mut changes = Vec::new();
    if before.owner != after.owner {
        let owner = after.owner_id().map_or("nothing".into(), |owner| labels::object(new, owner));
        changes.push(format!("now belongs to {owner}"));
    }
    let mut names = labels::properties([before, after]);
    if is_mark(before) && labels::mark(before) != labels::mark(after) {
        changes.push(format!("{} became {}", labels::mark(before), labels::mark(after)));
        names.retain(|name| {
            !["kind", "orientation", "appearance", "grounded", "over"].contains(&name.as_str())
        });
    }
    let is_brush = before.type_name().starts_with("brush.");
    for name in names {
        let (was, is) = (before.object.value(name), after.object.value(name));
        let said = || labels::property(if is.is_some() { new } else { old }, before, name);
        match (name.as_str(), was, is) {
            _ if was == is => {}
            _ if labels::is_cell(before, name) => {
                let cell = |value: Option<&Value>| match value {
                    Some(Value::String(tile)) => if tile.is_empty() { "empty" } else { tile }.to_owned(),
                    None if before.type_name() == "brush.placement" => "the prefab's".to_owned(),
                    None => "nothing".to_owned(),
                    data => labels::value(new, data),
                };
                changes.push(format!("in {name}, {} became {}", cell(was), cell(is)));
            }
            ("name", _, Some(Value::String(to))) if is_mark(before) => changes.push(format!("moved to {to}")),
            ("name", _, Some(Value::String(to))) => changes.push(format!("renamed to `{to}`")),
            ("at", _, Some(Value::String(to))) if is_brush => changes.push(format!("moved to {to}")),
            ("enabled", _, Some(Value::Bool(false))) if is_brush => changes.push("switched off".into()),
            ("enabled", Some(Value::Bool(false)), _) if is_brush => changes.push("switched on".into()),
            (_, Some(Value::ReferenceSet(was)), Some(Value::ReferenceSet(is))) => {
                for (records, from, to, verb) in [(old, was, is, "lost"), (new, is, was, "gained")] {
                    let members = from.iter().filter(|id| !to.contains(*id));
                    changes.extend(
                        members.map(|id| format!("{} {verb} {}", said(), labels::object(records, id))),
                    );
                }
            }
            (_, None, _) => changes.push(format!("{} set to {}", said(), labels::value(new, is))),
            (_, _, None) => changes.push(format!("{} unset (it was {})", said(), labels::value(old, was))),
            _ => {
                let (was, is) = (labels::value(old, was), labels::value(new, is));
                changes.push(format!("{} changed from {was} to {is}", said()));
            }
        }
    }
    changes
}
