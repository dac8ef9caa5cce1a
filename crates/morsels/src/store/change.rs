//! Changes as plain values.

use super::premise::Premises;
use super::{Digest, Name, Object, ObjectId, Query, Value};
use rustc_hash::FxHashMap;
use std::fmt;

/// One change to a store. It carries what it replaces, so it can be inverted alone, and is refused
/// by a store that holds something else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// An object comes into being.
    Create {
        /// Its id.
        object: ObjectId,
        /// What it holds.
        data: Object,
    },
    /// An object ends. Its sub-objects need changes of their own.
    Delete {
        /// Its id.
        object: ObjectId,
        /// What it held.
        data: Object,
    },
    /// A property goes from `old` to `new`; `None` is unset.
    ///
    /// For a set, `old` holds only the members that leave and `new` those that join. The change is
    /// thus as small as the edit, and changes to different members do not conflict.
    Set {
        /// The object that has the property.
        object: ObjectId,
        /// The property's name.
        property: Name,
        /// What goes.
        old: Option<Value>,
        /// What comes.
        new: Option<Value>,
    },
}

impl Change {
    /// The change that takes a property from one whole value to another. For a set of references, it names only the
    /// members that leave and those that join.
    pub fn replacing(object: ObjectId, property: Name, old: Option<Value>, new: Option<Value>) -> Self {
        let without = |own: &Option<Value>, other: &Option<Value>| match (
            own,
            other.as_ref().and_then(Value::as_set),
        ) {
            (Some(Value::ReferenceSet(ids)), Some(others)) => {
                Value::ReferenceSet(ids.iter().filter(|id| !others.contains(*id)).collect()).unless_empty()
            }
            _ => own.clone(),
        };
        Self::Set { object, property, old: without(&old, &new), new: without(&new, &old) }
    }

    /// The object that it changes.
    pub fn object(&self) -> ObjectId {
        let (Self::Create { object, .. } | Self::Delete { object, .. } | Self::Set { object, .. }) = self;
        *object
    }

    /// The change that takes this one back.
    #[must_use]
    pub fn inverse(&self) -> Self {
        match self.clone() {
            Self::Create { object, data } => Self::Delete { object, data },
            Self::Delete { object, data } => Self::Create { object, data },
            Self::Set { object, property, old, new } => Self::Set { object, property, old: new, new: old },
        }
    }

    /// The change that takes a property from one whole value to another, unless they are equal.
    pub(super) fn between(
        object: ObjectId,
        property: &Name,
        old: Option<&Value>,
        new: Option<&Value>,
    ) -> Option<Self> {
        if old == new {
            return None;
        }
        let (old, new) = match old.zip(new).map(|(a, b)| (a, b, a.as_set().zip(b.as_set()))) {
            Some((a, b, Some((before, after)))) if a.kind() == b.kind() => {
                (a.with_members(before.without(after)), b.with_members(after.without(before)))
            }
            _ => (old.cloned(), new.cloned()),
        };
        Some(Self::Set { object, property: property.clone(), old, new })
    }
}

/// Changes that apply in order, and whole or not at all.
///
/// Links are checked once all of them are made, so an object may point to one that is created later
/// in the same transaction. [`Edit`](crate::Edit) is the usual way to make one.
///
/// It may also have premises: what was [read](crate::Edit::depend_on) to work the changes out. They are no
/// part of its inverse, of its saved form, or of whether two transactions are equal.
#[derive(Clone, Default)]
pub struct Transaction {
    changes: Vec<Change>,
    pub(super) premises: Premises,
}

impl Transaction {
    /// A transaction that changes nothing.
    pub const fn new() -> Self {
        Self { changes: Vec::new(), premises: Premises::NONE }
    }

    /// The changes in order.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The number of changes.
    pub fn len(&self) -> usize {
        self.changes.len()
    }

    /// Whether there are no changes.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Appends a change.
    pub fn push(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Appends the changes of another transaction, and takes on its premises.
    pub fn append(&mut self, mut later: Self) {
        self.changes.append(&mut later.changes);
        self.premises.append(later.premises);
    }

    /// Takes on the premises of another transaction, and none of its changes.
    pub fn share_premises(&mut self, other: &Self) {
        self.premises.append(other.premises.clone());
    }

    /// Each query that it depends on, with the answer that it needs. This costs as much as reading them.
    pub fn premises(&self) -> impl Iterator<Item = (Query, Digest)> {
        self.premises.answered()
    }

    /// The queries of its [premises](Self::premises), at no cost. One may come several times.
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.premises.queries.iter().chain(self.premises.stated.iter().map(|(query, _)| query))
    }

    /// Those of its [premises](Self::premises) that came with their answers, as every [`Query::Indexed`] does.
    pub fn stated_premises(&self) -> &[(Query, Digest)] {
        &self.premises.stated
    }

    /// The transaction that takes this one back.
    #[must_use]
    pub fn inverse(&self) -> Self {
        self.changes.iter().rev().map(Change::inverse).collect()
    }

    /// Joins repeated writes to one property, as a drag makes, and drops those that end where they
    /// began. Where the transaction applied before, it still does, with the same result.
    pub fn squash(&mut self) {
        let mut kept: Vec<Change> = Vec::new();
        let mut last_write: FxHashMap<ObjectId, FxHashMap<Name, usize>> = FxHashMap::default();
        for change in self.changes.drain(..) {
            match &change {
                Change::Set { object, property, old, new } => {
                    let writes = last_write.entry(*object).or_default();
                    if old.iter().chain(new).any(|value| value.as_set().is_some()) {
                        writes.remove(property);
                    } else if let Some(&i) = writes.get(property)
                        && let Change::Set { new: earlier, .. } = &mut kept[i]
                        && earlier == old
                    {
                        earlier.clone_from(new);
                        continue;
                    } else {
                        writes.insert(property.clone(), kept.len());
                    }
                }
                _ => drop(last_write.remove(&change.object())),
            }
            kept.push(change);
        }
        kept.retain(|change| !matches!(change, Change::Set { old, new, .. } if old == new));
        self.changes = kept;
    }
}

impl PartialEq for Transaction {
    fn eq(&self, other: &Self) -> bool {
        self.changes == other.changes
    }
}

impl Eq for Transaction {}

impl fmt::Debug for Transaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("changes", &self.changes).finish_non_exhaustive()
    }
}

impl From<Vec<Change>> for Transaction {
    fn from(changes: Vec<Change>) -> Self {
        Self { changes, premises: Premises::NONE }
    }
}

impl FromIterator<Change> for Transaction {
    fn from_iter<I: IntoIterator<Item = Change>>(changes: I) -> Self {
        Vec::from_iter(changes).into()
    }
}

impl Extend<Change> for Transaction {
    fn extend<I: IntoIterator<Item = Change>>(&mut self, changes: I) {
        self.changes.extend(changes);
    }
}

impl IntoIterator for Transaction {
    type Item = Change;
    type IntoIter = std::vec::IntoIter<Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.changes.into_iter()
    }
}
