//! Builds a transaction step by step.

use super::premise::Premises;
use super::{
    Change, Digest, IdSet, IdSource, Link, Name, Object, ObjectId, Property, PropertyKind, PropertyType,
};
use super::{Query, SetType, Snapshot, StoreError, SubObjectSet, Transaction, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, ops::Deref};

/// A transaction in the making, from [`Snapshot::edit`]. It touches no store.
///
/// It dereferences to a [`Snapshot`] that shows its changes so far. Each step is checked against
/// the registered types and the rules for links; one that fails changes nothing, and the edit can
/// go on.
#[must_use = "an edit does nothing until its transaction is applied"]
pub struct Edit<'a> {
    draft: Snapshot,
    transaction: Transaction,
    ids: &'a mut dyn IdSource,
    /// Behind a lock, so that a lookup through `&self` can note what it read.
    premises: Mutex<Premises>,
}

impl<'a> Edit<'a> {
    pub(super) fn new(draft: Snapshot, ids: &'a mut dyn IdSource) -> Self {
        let premises = Mutex::new(Premises { base: Some(draft.clone()), ..Premises::NONE });
        Self { draft, transaction: Transaction::new(), ids, premises }
    }

    /// The changes made.
    pub fn finish(mut self) -> Transaction {
        self.transaction.premises = self.premises.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.transaction
    }

    /// Says that the changes are worked out from what `query` finds, so that they are refused where it finds
    /// something else than it did when the edit began. The edit's own steps say so of what they read.
    ///
    /// ```
    /// use tilecraft_morsels::{ObjectType, Property, Query, SeededIds, Store, StoreError};
    ///
    /// const GOLD: Property<i64> = Property::new("gold");
    /// let (store, mut ids) = (Store::new(), SeededIds::new(1));
    /// store.register(ObjectType::new("chest").with(GOLD, 10));
    /// let mut edit = store.snapshot().edit(&mut ids);
    /// let (full, spare) = (edit.create("chest")?, edit.create("chest")?);
    /// store.apply(&edit.finish())?;
    ///
    /// let mut copy = store.snapshot().edit(&mut ids);
    /// copy.depend_on(Query::Property(full, GOLD.into()));
    /// copy.set(spare, GOLD, copy.object(full).unwrap().get(GOLD) + 1)?;
    /// let copy = copy.finish();
    ///
    /// let mut theft = store.snapshot().edit(&mut ids);
    /// theft.set(full, GOLD, 0)?;
    /// store.apply(&theft.finish())?;
    /// assert!(matches!(store.apply(&copy), Err(StoreError::Outdated(_))));
    /// # Ok::<(), StoreError>(())
    /// ```
    pub fn depend_on(&self, query: Query) {
        let queries = &mut self.premises().queries;
        if queries.last() != Some(&query) {
            queries.push(query);
        }
    }

    /// [`depend_on`](Self::depend_on) for a query whose answer, when the edit began, the caller has.
    pub fn depend_on_answer(&self, query: Query, answer: Digest) {
        self.premises().stated.push((query, answer));
    }

    fn premises(&self) -> MutexGuard<'_, Premises> {
        self.premises.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds ready-made changes, which need not fit any registered type.
    ///
    /// # Errors
    /// As for [`Snapshot::applied`].
    pub fn apply(&mut self, changes: impl IntoIterator<Item = Change>) -> Result<(), StoreError> {
        let step: Transaction = changes.into_iter().collect();
        self.draft = self.draft.applied(&step)?;
        self.transaction.extend(step);
        Ok(())
    }

    /// An id that no object has, for a [`Change::Create`] of your own.
    ///
    /// # Errors
    /// If the source of ids keeps giving ones that are taken.
    pub fn new_id(&mut self) -> Result<ObjectId, StoreError> {
        self.unused_id(&FxHashSet::default())
    }

    /// Creates an object of a registered type, with every property at its default.
    ///
    /// # Errors
    /// If the type is not registered.
    pub fn create(&mut self, type_name: impl Into<Name>) -> Result<ObjectId, StoreError> {
        self.create_with(Object::new(type_name))
    }

    /// Creates an object of a registered type with some properties set.
    ///
    /// # Errors
    /// If the type is not registered, a property does not fit it, or a link leads nowhere.
    pub fn create_with(&mut self, data: Object) -> Result<ObjectId, StoreError> {
        self.check_object(&data)?;
        let object = self.unused_id(&FxHashSet::default())?;
        self.apply([Change::Create { object, data }]).map(|()| object)
    }

    /// Creates an object as a member of `owner`'s set of sub-objects.
    ///
    /// # Errors
    /// As for [`create_with`](Self::create_with) and [`add`](Self::add).
    pub fn create_in(
        &mut self,
        owner: ObjectId,
        set: Property<SubObjectSet>,
        data: Object,
    ) -> Result<ObjectId, StoreError> {
        self.check_object(&data)?;
        let object = self.unused_id(&FxHashSet::default())?;
        let join = self.joining(owner, set, object)?;
        self.apply([Change::Create { object, data }].into_iter().chain(join)).map(|()| object)
    }

    /// Sets a property. A sub-object that is replaced lives on without an owner.
    ///
    /// # Errors
    /// If there is no such object, its type has no such property of this kind, or a link would lead nowhere
    /// or give an object a second owner.
    pub fn set<T: PropertyType>(
        &mut self,
        object: ObjectId,
        property: Property<T>,
        value: impl Into<T::Write>,
    ) -> Result<(), StoreError> {
        self.check_property(self.data(object)?, property.name(), T::KIND)?;
        self.write(object, &property.into(), T::write(value.into()))
    }

    /// Sets a property known only at run time. `None` returns it to its default, and also removes
    /// a property that the type does not declare.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn set_value(
        &mut self,
        object: ObjectId,
        property: impl Into<Name>,
        value: Option<Value>,
    ) -> Result<(), StoreError> {
        let property = property.into();
        if let Some(value) = &value {
            self.check_property(self.data(object)?, &property, value.kind())?;
        }
        self.write(object, &property, value.and_then(Value::unless_empty))
    }

    /// Adds `member` to a set, and says whether it is new. O(log n) whatever the set's size.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn add<T: SetType>(
        &mut self,
        object: ObjectId,
        set: Property<T>,
        member: ObjectId,
    ) -> Result<bool, StoreError> {
        let join = self.joining(object, set, member)?;
        let is_new = join.is_some();
        self.apply(join).map(|()| is_new)
    }

    /// Takes `member` out of a set, and says whether it was there. A sub-object lives on without an
    /// owner, ready to join another; [`delete`](Self::delete) ends it.
    ///
    /// # Errors
    /// If there is no such object, or its type has no such set.
    pub fn remove<T: SetType>(
        &mut self,
        object: ObjectId,
        set: Property<T>,
        member: ObjectId,
    ) -> Result<bool, StoreError> {
        let was_there = self.members(object, set)?.is_some_and(|members| members.contains(member));
        if was_there {
            self.apply([Change::Set {
                object,
                property: set.into(),
                old: T::write([member].into()),
                new: None,
            }])?;
        } else {
            self.depend_on(Query::Property(object, set.into()));
        }
        Ok(was_there)
    }

    /// Deletes an object with all that it owns, and takes it from its owner.
    ///
    /// # Errors
    /// If there is no such object, or [`StoreError::Dangling`] while anything else refers to what would go.
    pub fn delete(&mut self, object: ObjectId) -> Result<(), StoreError> {
        self.delete_subtree(object, false)
    }

    /// Like [`delete`](Self::delete), but clears the references to what is deleted, as changes that
    /// the inverse restores.
    ///
    /// # Errors
    /// If there is no such object.
    pub fn delete_and_unlink(&mut self, object: ObjectId) -> Result<(), StoreError> {
        self.delete_subtree(object, true)
    }

    /// Copies an object with all that it owns. References within the copied objects point into the
    /// copy, and others where they did. The copy has no owner.
    ///
    /// # Errors
    /// If there is no such object.
    pub fn clone_object(&mut self, object: ObjectId) -> Result<ObjectId, StoreError> {
        self.depend_on(Query::Subtree(object));
        Ok(self.clone_from_snapshot(&self.draft.clone(), &[object])?[0])
    }

    /// Copies `roots` from any snapshot as [`clone_object`](Self::clone_object) does, unknown types
    /// included, and returns their copies in order. A reference to something neither copied nor
    /// here is [`StoreError::Dangling`]; add the [`dependencies`](Snapshot::dependencies) to `roots`
    /// to bring it along.
    ///
    /// # Errors
    /// If `source` lacks a root, or a reference would dangle.
    pub fn clone_from_snapshot(
        &mut self,
        source: &Snapshot,
        roots: &[ObjectId],
    ) -> Result<Vec<ObjectId>, StoreError> {
        if let Some(missing) = roots.iter().find(|id| !source.contains(**id)) {
            return Err(StoreError::NoSuchObject(*missing));
        }
        let originals = source.subtree(roots.iter().copied());
        let (mut copies, mut promised) = (FxHashMap::default(), FxHashSet::default());
        for original in &originals {
            let copy = self.unused_id(&promised)?;
            promised.insert(copy);
            copies.insert(*original, copy);
        }
        let redirect = |id| copies.get(&id).copied().unwrap_or(id);
        self.apply(originals.iter().filter_map(|id| source.object(*id)).map(|original| {
            let values =
                original.data().properties().map(|(name, v)| (name.clone(), v.map_targets(redirect)));
            let data = Object::from_properties(original.type_name(), values);
            Change::Create { object: redirect(original.id()), data }
        }))?;
        Ok(roots.iter().copied().map(redirect).collect())
    }

    fn delete_subtree(&mut self, root: ObjectId, unlink: bool) -> Result<(), StoreError> {
        self.data(root)?;
        let doomed = self.subtree([root]);
        let mut cut: Vec<Link<'_>> = self.owner(root).into_iter().collect();
        if unlink {
            let inside: FxHashSet<_> = doomed.iter().collect();
            cut.extend(
                doomed.iter().flat_map(|id| self.referrers(*id)).filter(|l| !inside.contains(&l.from)),
            );
        }
        let mut changes = Vec::new();
        for Link { from, property, to, .. } in cut {
            let old = match self.data(from)?.value(property) {
                Some(set) if set.as_set().is_some() => set.with_members([to].into()),
                single => {
                    self.depend_on(Query::Property(from, property.clone()));
                    single.cloned()
                }
            };
            changes.push(Change::Set { object: from, property: property.clone(), old, new: None });
        }
        for object in doomed {
            changes.push(Change::Delete { object, data: self.data(object)?.clone() });
        }
        self.apply(changes)
    }

    fn write(&mut self, object: ObjectId, property: &Name, value: Option<Value>) -> Result<(), StoreError> {
        let old = self.data(object)?.value(property);
        let change = Change::between(object, property, old, value.as_ref());
        // A write that is left out, or is cut down to the members that differ, rests on the old value.
        if change.is_none() || old.into_iter().chain(&value).any(|value| value.as_set().is_some()) {
            self.depend_on(Query::Property(object, property.clone()));
        }
        self.apply(change)
    }

    /// The change that adds `member` to a set, unless it is there.
    fn joining<T: SetType>(
        &self,
        object: ObjectId,
        set: Property<T>,
        member: ObjectId,
    ) -> Result<Option<Change>, StoreError> {
        let old = match self.members(object, set)? {
            Some(members) if members.contains(member) => {
                self.depend_on(Query::Property(object, set.into()));
                return Ok(None);
            }
            Some(_) => None,
            // A value of another kind gives way.
            None => self.data(object)?.value(set.name()).cloned(),
        };
        Ok(Some(Change::Set { object, property: set.into(), old, new: T::write([member].into()) }))
    }

    fn members<T: SetType>(&self, object: ObjectId, set: Property<T>) -> Result<Option<&IdSet>, StoreError> {
        let data = self.data(object)?;
        self.check_property(data, set.name(), T::KIND)?;
        Ok(data.value(set.name()).filter(|value| value.kind() == T::KIND).and_then(Value::as_set))
    }

    fn data(&self, object: ObjectId) -> Result<&Object, StoreError> {
        self.draft.0.objects.get(&object).ok_or(StoreError::NoSuchObject(object))
    }

    /// A seed used before replays the ids that it gave then, so there may be as many to pass over
    /// as there are objects.
    fn unused_id(&mut self, promised: &FxHashSet<ObjectId>) -> Result<ObjectId, StoreError> {
        let state = &self.draft.0;
        let tries = state.objects.len() + state.absent.len() + promised.len() + 64;
        let is_taken =
            |id| state.objects.contains(&id) || state.absent.contains(id) || promised.contains(&id);
        (0..tries).map(|_| self.ids.next_id()).find(|id| !is_taken(*id)).ok_or(StoreError::OutOfIds)
    }

    fn check_object(&self, data: &Object) -> Result<(), StoreError> {
        self.object_type(data.type_name())
            .ok_or_else(|| StoreError::UnknownType(data.type_name().clone()))?;
        data.properties().try_for_each(|(property, value)| self.check_property(data, property, value.kind()))
    }

    fn check_property(&self, data: &Object, property: &str, found: PropertyKind) -> Result<(), StoreError> {
        let type_name = data.type_name().clone();
        let Some(object_type) = self.object_type(&type_name) else {
            return Err(StoreError::UnknownType(type_name));
        };
        match object_type.property(property).map(|declared| declared.kind()) {
            Some(expected) if expected == found => Ok(()),
            Some(expected) => {
                Err(StoreError::WrongKind { type_name, property: property.into(), expected, found })
            }
            None => Err(StoreError::UnknownProperty { type_name, property: property.into() }),
        }
    }
}

impl Deref for Edit<'_> {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.draft
    }
}

impl fmt::Debug for Edit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").field("transaction", &self.transaction).finish_non_exhaustive()
    }
}
