//! Merging objects, property by property.

use super::bonds::{Bond, settled_together};
use super::{BASE, Conflict, OURS, Referee, THEIRS, moves, pick};
use crate::DocumentError;
use crate::labels;
use crate::records::{self, Record, Records};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_morsels::{IdSet, Object, ObjectId, Snapshot, Value};

/// A merge of objects under way.
pub(super) struct Merging<'a> {
    pub(super) all: &'a [Records; 3],
    /// The ids that any version came with.
    pub(super) known: &'a BTreeSet<ObjectId>,
    pub(super) merged: Records,
    pub(super) referee: &'a mut Referee,
}

pub(super) fn merge(snapshots: [&Snapshot; 3], referee: &mut Referee) -> Result<Snapshot, DocumentError> {
    if let Some(side) = pick(&snapshots) {
        return Ok(snapshots[side].clone());
    }
    let (mut all, first) = (snapshots.map(records::from_objects), referee.conflicts.len());
    let known = all.iter().flat_map(Records::keys).copied().collect();
    moves::settle(&mut all, referee);
    let mut merging = Merging { all: &all, known: &known, merged: Records::new(), referee };
    for &id in all[OURS].keys().chain(all[THEIRS].keys()).collect::<BTreeSet<_>>() {
        let record = match all.each_ref().map(|records| records.get(&id)) {
            [Some(ours), Some(theirs), base] => Some(merging.record(id, [ours, theirs], base)),
            [ours, theirs, None] => ours.or(theirs).cloned(),
            _ => None,
        };
        merging.merged.extend(record.map(|record| (id, record)));
    }
    merging.settle_deletions();
    let objects = merging.repair();
    referee.conflicts[first..].sort_by(|a, b| a.place.cmp(&b.place));
    Ok(Snapshot::new().with_objects(objects)?)
}

impl Merging<'_> {
    /// A conflict about an object, which is called as the base knew it.
    pub(super) fn conflict(&self, id: ObjectId, property: Option<&str>, deeds: [String; 2]) -> Conflict {
        let known = [BASE, OURS].into_iter().find(|&side| self.all[side].contains_key(&id)).unwrap_or(THEIRS);
        let object = labels::object(&self.all[known], id);
        let records = &self.all[known];
        let property = property
            .map(|name| records.get(&id).map_or(name.into(), |own| labels::property(records, own, name)));
        let place = property.map_or(object.clone(), |property| format!("{object}, property `{property}`"));
        Conflict { object: Some(id), ..Conflict::new(place, deeds) }
    }

    /// Which side's value to take. `deed` says what a side did, in case they disagree.
    fn choose<T: PartialEq>(
        &mut self,
        (id, property): (ObjectId, Option<&str>),
        values: &[T; 3],
        deed: impl Fn(usize) -> String,
    ) -> usize {
        pick(values).unwrap_or_else(|| {
            let conflict = self.conflict(id, property, [OURS, THEIRS].map(deed));
            self.referee.conflicts.push(conflict);
            self.referee.winner
        })
    }

    fn record(&mut self, id: ObjectId, [ours, theirs]: [&Record; 2], base: Option<&Record>) -> Record {
        let blank = Record { object: Object::new(ours.object.type_name()), owner: None };
        let (all, records) = (self.all, [ours, theirs, base.unwrap_or(&blank)]);
        if let Some(side) = pick(&[Some(ours), Some(theirs), base]) {
            return records[side].clone();
        }
        if ours.type_name() != theirs.type_name() {
            let deed = |side: usize| format!("has an object of type `{}`", records[side].type_name());
            return records[self.choose((id, None), &[Some(ours), Some(theirs), base], deed)].clone();
        }
        let owners = records.map(|record| &record.owner);
        let new_owner = |side: usize| {
            let owner =
                records[side].owner_id().map_or("nothing".into(), |id| labels::object(&all[side], id));
            format!("gave it to {owner}")
        };
        let owner = owners[self.choose((id, None), &owners, new_owner)].clone();

        let (names, mut bonds) = (labels::properties(records), BTreeMap::<_, Vec<_>>::new());
        for name in &names {
            records
                .iter()
                .find_map(|record| Bond::of(record, name))
                .into_iter()
                .for_each(|bond| bonds.entry(bond).or_default().push(*name));
        }
        let mut chosen = BTreeMap::new();
        for (bond, bound) in bonds {
            let values =
                records.map(|record| Vec::from_iter(bound.iter().map(|name| record.object.value(name))));
            let side = self.choose((id, None), &values, |side| bond.deed(&all[side], records[side]));
            chosen.extend(bound.into_iter().map(|name| (name, side)));
        }
        let (together, winner) = (settled_together(ours), self.referee.winner);
        let is_contested = |name: &&str| pick(&records.map(|record| record.object.value(name))).is_none();
        if together.iter().any(is_contested) {
            let others = names
                .iter()
                .filter(|name| together.contains(&name.as_str()) && !is_contested(&name.as_str()));
            chosen.extend(others.map(|name| (*name, winner)));
        }
        let mut properties = Vec::new();
        for name in names {
            let values = records.map(|record| record.object.value(name));
            let is_node = ours.type_name() == "brush.node" && *name == "at";
            let deed = |side: usize| match values[side] {
                None => "unset it".to_owned(),
                Some(Value::String(to)) if is_node => format!("moved it to {to}"),
                value => format!("set it to {}", labels::value(&all[side], value)),
            };
            let value = match (chosen.get(name), members(values)) {
                (Some(&side), _) => values[side].cloned(),
                (_, Some(set)) => Some(set),
                _ => values[self.choose((id, (!is_node).then_some(name)), &values, deed)].cloned(),
            };
            properties.extend(value.map(|value| (name.clone(), value)));
        }
        Record { object: Object::from_properties(ours.object.type_name(), properties), owner }
    }
}

/// Merges a set member by member; `None` unless that is what the property is.
fn members(values: [Option<&Value>; 3]) -> Option<Value> {
    let some = values.into_iter().flatten().next().filter(|value| value.as_set().is_some())?;
    if values.iter().flatten().any(|value| value.kind() != some.kind()) {
        return None;
    }
    let has = |id| values.map(|value| value.and_then(Value::as_set).is_some_and(|set| set.contains(id)));
    let stays = |id: &ObjectId| pick(&has(*id)).is_some_and(|side| has(*id)[side]);
    let set: IdSet = values.into_iter().flatten().flat_map(Value::targets).filter(stays).collect();
    Some(if some.kind().owns() { Value::SubObjectSet(set) } else { Value::ReferenceSet(set) })
}
