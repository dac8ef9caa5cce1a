//! Edit against delete.
//!
//! What one side deleted stands or falls in groups, joined by ownership and references: if a dragged
//! node comes back, so do its edges and its road.

use super::objects::Merging;
use super::{BASE, OURS, THEIRS};
use crate::labels;
use crate::records::{Record, Records, groups};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_morsels::{ObjectId, Value};

impl Merging<'_> {
    /// Lists each deletion that the other side has a stake in, and takes it back if that side wins.
    pub(super) fn settle_deletions(&mut self) {
        for (deleter, keeper) in [(OURS, THEIRS), (THEIRS, OURS)] {
            let (base, kept) = (&self.all[BASE], &self.all[keeper]);
            let is_deleted = |id: &ObjectId| base.contains_key(id) && !self.all[deleter].contains_key(id);
            let deleted: BTreeSet<_> = kept.keys().copied().filter(is_deleted).collect();
            let stakes = stakes(base, kept, &deleted);
            for group in groups(&deleted, kept) {
                let Some((edited, deed)) = group.iter().filter_map(|id| Some((*id, stakes.get(id)?))).min()
                else {
                    continue;
                };
                let owners = std::iter::successors(Some(edited), |id| {
                    kept[id].owner_id().filter(|id| deleted.contains(id))
                });
                let top = owners.last().unwrap_or(edited);
                let mut deeds = [String::new(), String::new()];
                deeds[deleter] = "deleted it".to_owned();
                deeds[keeper] = if top == edited { deed.clone() } else { "changed it".to_owned() };
                let conflict = self.conflict(top, None, deeds);
                self.referee.conflicts.push(conflict);
                if self.referee.winner == keeper {
                    self.merged.extend(group.into_iter().map(|id| (id, kept[&id].clone())));
                }
            }
        }
    }
}

/// What the side that has `kept` did with each of `deleted`, if anything.
fn stakes(base: &Records, kept: &Records, deleted: &BTreeSet<ObjectId>) -> BTreeMap<ObjectId, String> {
    let mut stakes = BTreeMap::new();
    for (id, record) in kept.iter().filter(|(id, record)| base.get(id) != Some(record)) {
        let old = base.get(id).into_iter().flat_map(Record::needs);
        // A pin does not keep the brush that it overrides from being deleted.
        let overridden = record.object.value("brushes").filter(|_| labels::is_mark(record));
        let old: BTreeSet<_> = old.chain(overridden.into_iter().flat_map(Value::targets)).collect();
        for needed in record.needs().filter(|needed| deleted.contains(needed) && !old.contains(needed)) {
            stakes.entry(needed).or_insert_with(|| match record.owner_id() {
                Some(owner) if owner == needed => "changed it".to_owned(),
                _ => format!("used it in {}", labels::object(kept, *id)),
            });
        }
        stakes.extend(deleted.contains(id).then(|| (*id, "changed it".to_owned())));
    }
    let lost_parts =
        base.iter().filter(|(id, _)| !kept.contains_key(id)).filter_map(|(_, part)| part.owner_id());
    stakes.extend(
        lost_parts.filter(|owner| deleted.contains(owner)).map(|owner| (owner, "changed it".to_owned())),
    );
    stakes
}
