//! Making merged objects whole again. Each side's objects fit together, but two sets of changes to
//! them need not: both may take one name, or each put an object inside the other's.
//!
//! Every repair drops an object or makes it more like the winner's, so repairing comes to an end.

use super::objects::Merging;
use super::{BASE, OURS, THEIRS};
use crate::labels::{self, is_mark};
use crate::records::{self, Misfit, Record, depends_on, identity};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_morsels::{NAME, Object, ObjectId, Value};

impl Merging<'_> {
    pub(super) fn repair(mut self) -> BTreeMap<ObjectId, Object> {
        self.part_namesakes();
        loop {
            self.drop_what_dangles();
            self.drop_lone_nodes();
            let culprits = match (records::to_objects(&self.merged), self.cycle()) {
                (Ok(objects), None) => return objects,
                (_, Some(cycle)) => cycle,
                (Err((id, Misfit::NoOwner)), _) => vec![id],
                (Err((id, Misfit::Taken)), _) => self.rivals(id),
            };
            let winner = &self.all[self.referee.winner];
            let differs = |id: &ObjectId| winner.get(id) != self.merged.get(id);
            let moved = |id: &ObjectId| winner.get(id).map(|own| &own.owner) != Some(&self.merged[id].owner);
            let found =
                culprits.iter().copied().find(moved).or_else(|| culprits.iter().copied().find(differs));
            // What is all the winner's fits together, so one of them differs.
            let id = found.unwrap_or(culprits[0]);
            let mut deeds = ["put it where it cannot be beside the other's change"; 2].map(str::to_owned);
            deeds[self.referee.winner] = "changed what holds it".to_owned();
            let conflict = self.conflict(id, None, deeds);
            self.referee.conflicts.push(conflict);
            match (winner.get(&id).filter(|_| found.is_some()), self.merged.get_mut(&id)) {
                (Some(own), Some(record)) if own.owner != record.owner => record.owner.clone_from(&own.owner),
                (Some(own), Some(record)) => record.clone_from(own),
                _ => drop(self.merged.remove(&id)),
            }
        }
    }

    /// The parts that claim the same property as `id`, and then its owner.
    fn rivals(&self, id: ObjectId) -> Vec<ObjectId> {
        let claim = |record: &Record| record.owner.as_ref().map(|owner| (owner.id, owner.property.clone()));
        let own = &self.merged[&id];
        let rivals = self.merged.iter().filter(|(_, record)| claim(record) == claim(own));
        rivals.map(|(id, _)| *id).chain(own.owner_id()).collect()
    }

    /// A cycle that one side had by itself is not the merge's doing, and stays.
    fn cycle(&self) -> Option<Vec<ObjectId>> {
        let link = |record: &Record| (record.owner_id(), record.object.value("prefab").cloned());
        records::cycle(&self.merged, |cycle| {
            let had = |side: usize| {
                cycle.iter().all(|id| self.all[side].get(id).map(link) == self.merged.get(id).map(link))
            };
            !had(OURS) && !had(THEIRS)
        })
    }

    /// Where each side gave a name to an object of its own, only the winner's keeps it.
    fn part_namesakes(&mut self) {
        let (winner, loser) = (&self.all[self.referee.winner], &self.all[1 - self.referee.winner]);
        let merged = self.merged.clone();
        let has = |side: &records::Records, id: &ObjectId| {
            side.get(id).map(identity) == Some(identity(&merged[id]))
        };
        let taken: BTreeMap<_, _> = (merged.keys().filter(|id| has(winner, id) && !has(loser, id)))
            .filter_map(|id| Some((identity(&merged[id])?, *id)))
            .collect();
        let mut heirs = BTreeMap::new();
        for (&id, record) in merged.iter().filter(|(id, _)| !has(winner, id)) {
            let Some(&kept) = identity(record).and_then(|identity| taken.get(&identity)) else { continue };
            let is_whole = record.type_name() == "brush.area" || is_mark(record);
            if !is_whole || *record != merged[&kept] || self.all[BASE].contains_key(&id) {
                let deed = |record| match is_mark(record) {
                    true => format!("put {}", labels::mark(record)),
                    false => {
                        format!("gave the name to {} of its own", labels::indefinite(labels::noun(record)))
                    }
                };
                let mut deeds = [deed(record), deed(record)];
                deeds[self.referee.winner] = deed(&merged[&kept]);
                let conflict = self.conflict(kept, None, deeds);
                self.referee.conflicts.push(conflict);
            }
            match winner.get(&id).zip(self.merged.get_mut(&id)) {
                Some((own, record)) => record.object.set_value(NAME, own.object.value(NAME.name()).cloned()),
                None => {
                    self.merged.remove(&id);
                    heirs.extend((record.type_name() == merged[&kept].type_name()).then_some((id, kept)));
                }
            }
        }
        for (id, record) in self.merged.iter_mut().filter(|_| !heirs.is_empty()) {
            for (name, value) in merged[id].object.properties() {
                if !value.kind().owns() && value.targets().any(|target| heirs.contains_key(&target)) {
                    let heir = |target| heirs.get(&target).copied().unwrap_or(target);
                    record.object.set_value(name, Some(value.map_targets(heir)));
                }
            }
        }
    }

    /// Where each side deleted some of a node's edges and none is left, the node goes as it would have for either.
    fn drop_lone_nodes(&mut self) {
        let needed =
            |records: &records::Records| BTreeSet::from_iter(records.values().flat_map(Record::needs));
        let (now, ours, theirs) = (needed(&self.merged), needed(&self.all[OURS]), needed(&self.all[THEIRS]));
        self.merged.retain(|id, record| {
            record.type_name() != "brush.node"
                || now.contains(id)
                || !ours.contains(id) && !theirs.contains(id)
        });
    }

    /// Takes out the links to objects that the merge left out. Any conflicts about them are listed already.
    fn drop_what_dangles(&mut self) {
        let (known, winner) = (self.known, &self.all[self.referee.winner]);
        loop {
            let merged = &self.merged;
            let is_gone = |id: ObjectId| !merged.contains_key(&id) && known.contains(&id);
            let dangling =
                merged.iter().filter(|(_, record)| record.targets().chain(record.owner_id()).any(is_gone));
            let mended: Vec<_> =
                dangling.map(|(id, record)| (*id, mended(record, winner.get(id), is_gone))).collect();
            if mended.is_empty() {
                return;
            }
            for (id, record) in mended {
                match record {
                    Some(record) => self.merged.insert(id, record),
                    None => self.merged.remove(&id),
                };
            }
        }
    }
}

/// A record without its links to what is gone: with the winner's in their place, if those are whole.
fn mended(record: &Record, winners: Option<&Record>, is_gone: impl Fn(ObjectId) -> bool) -> Option<Record> {
    let mut mended = record.clone();
    if record.owner_id().is_some_and(&is_gone) {
        mended.owner.clone_from(&winners.filter(|own| !own.owner_id().is_some_and(&is_gone))?.owner);
    }
    for (name, value) in record.object.properties().filter(|(_, value)| value.targets().any(&is_gone)) {
        let left = || value.targets().filter(|target| !is_gone(*target)).collect();
        let own = winners.and_then(|own| own.object.value(name)).filter(|own| !own.targets().any(&is_gone));
        let value = match value {
            Value::ReferenceSet(_) if value.targets().all(&is_gone) && depends_on(record, name).is_some() => {
                return None;
            }
            Value::ReferenceSet(_) => Some(Value::ReferenceSet(left())),
            Value::SubObjectSet(_) => Some(Value::SubObjectSet(left())),
            _ if own.is_none() && depends_on(record, name).is_some() => return None,
            _ => own.cloned(),
        };
        mended.object.set_value(name, value);
    }
    Some(mended)
}
