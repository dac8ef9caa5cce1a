//! What differs between two snapshots.

use super::{Change, Name, Object, ObjectId, Snapshot, Transaction};
use std::collections::BTreeSet;

impl Snapshot {
    /// The objects created, deleted or altered since `earlier`, in order of id. A change that was
    /// taken back does not count.
    ///
    /// An observer keeps the snapshot that it last saw and passes it here. That costs what has
    /// changed since, and allocates nothing if nothing has. Any other snapshot works too, in O(n).
    pub fn changed_since(&self, earlier: &Self) -> Vec<ObjectId> {
        if self.ptr_eq(earlier) {
            return Vec::new();
        }
        let (now, then) = (&self.0.objects, &earlier.0.objects);
        let remembered = self.0.journal.since(&earlier.0.journal);
        let mut ids =
            remembered.unwrap_or_else(|| now.iter().chain(then.iter()).map(|(id, _)| *id).collect());
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| now.get(id) != then.get(id));
        ids
    }

    /// The shortest transaction that turns `earlier` into this snapshot. It costs as much as
    /// [`changed_since`](Self::changed_since), plus the size of each set that changed.
    pub fn changes_since(&self, earlier: &Self) -> Transaction {
        let mut changes = Transaction::new();
        for object in self.changed_since(earlier) {
            match (earlier.0.objects.get(&object), self.0.objects.get(&object)) {
                (Some(old), Some(new)) if old.type_name() == new.type_name() => {
                    changes.extend(property_changes(object, old, new));
                }
                (old, new) => {
                    changes.extend(old.cloned().map(|data| Change::Delete { object, data }));
                    changes.extend(new.cloned().map(|data| Change::Create { object, data }));
                }
            }
        }
        changes
    }
}

fn property_changes<'a>(id: ObjectId, old: &'a Object, new: &'a Object) -> impl Iterator<Item = Change> {
    let names: BTreeSet<&Name> = old.properties().chain(new.properties()).map(|(name, _)| name).collect();
    names.into_iter().filter_map(move |name| Change::between(id, name, old.value(name), new.value(name)))
}
