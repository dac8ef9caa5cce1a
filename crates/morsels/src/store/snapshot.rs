//! The store's contents at one moment.

use super::journal::Journal;
use super::tree::Tree;
use super::{Edit, IdSet, IdSource, Name, Object, ObjectId, ObjectRef, ObjectType};
use super::{StoreError, Transaction};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::{fmt, sync::Arc};

/// Links by their target: `(target, holder, property)`.
pub(super) type LinkIndex = Tree<(ObjectId, ObjectId, Name)>;

/// What the index of names has in place of a name, since numbers sort several times as fast.
pub(super) fn name_key(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// The objects and their indices. All are persistent trees, so a clone shares them.
#[derive(Clone, Default)]
pub(super) struct State {
    pub(super) types: Tree<Name, Arc<ObjectType>>,
    pub(super) objects: Tree<ObjectId, Object>,
    pub(super) by_type: Tree<Name, IdSet>,
    /// By [`name_key`].
    pub(super) by_name: Tree<(u64, ObjectId)>,
    pub(super) references: LinkIndex,
    pub(super) owners: LinkIndex,
    /// Targets that loaded data pointed to but did not hold. Links to them are reported rather than
    /// refused, so that such data can be edited and the edits undone.
    pub(super) absent: IdSet,
    pub(super) journal: Journal,
    pub(super) revision: u64,
}

/// Types and objects at one moment. It never changes, clones in O(1), and can be sent to other
/// threads. Snapshots share whatever they have in common.
///
/// Two are equal if they hold the same objects; types and history do not count.
#[derive(Clone, Default)]
pub struct Snapshot(pub(super) Arc<State>);

impl Snapshot {
    /// No types and no objects.
    pub fn new() -> Self {
        Self::default()
    }

    /// This snapshot with a type registered, in place of any of the same name. Objects keep all
    /// that they hold.
    #[must_use]
    pub fn with_type(mut self, object_type: ObjectType) -> Self {
        Arc::make_mut(&mut self.0).types.insert(object_type.name().clone(), Arc::new(object_type));
        self
    }

    /// This snapshot with saved objects added, of known types or not.
    ///
    /// Unlike a transaction, it accepts links to objects that are missing, perhaps because they
    /// load later; [`broken_links`](Self::broken_links) lists them.
    ///
    /// # Errors
    /// If an id is taken, an object has two owners, or owners form a cycle.
    pub fn with_objects(
        &self,
        objects: impl IntoIterator<Item = (ObjectId, Object)>,
    ) -> Result<Self, StoreError> {
        let mut state = State::clone(&self.0);
        state.load(objects.into_iter().collect())?;
        Ok(Self(Arc::new(state)))
    }

    /// This snapshot with some objects left out, as if they had not been loaded. Links to them stay.
    #[must_use]
    pub fn without_objects(&self, ids: impl IntoIterator<Item = ObjectId>) -> Self {
        let mut state = State::clone(&self.0);
        state.unload(ids.into_iter().collect());
        Self(Arc::new(state))
    }

    /// The snapshot that follows from `transaction`. Each change costs O(log n).
    ///
    /// # Errors
    /// If a change does not find what it replaces, or the result has a link that leads nowhere, an object
    /// with two owners or a cycle of owners, or if something that the transaction
    /// [depends on](Edit::depend_on) has changed.
    pub fn applied(&self, transaction: &Transaction) -> Result<Self, StoreError> {
        let mut next = self.clone();
        if !transaction.is_empty() {
            Arc::make_mut(&mut next.0).apply(transaction.changes())?;
        }
        transaction.premises.check(self)?;
        Ok(next)
    }

    /// Starts a transaction against this snapshot. New objects take their ids from `ids`.
    pub fn edit<'a>(&self, ids: &'a mut dyn IdSource) -> Edit<'a> {
        Edit::new(self.clone(), ids)
    }

    /// How many transactions and loads led here.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }

    /// Whether one is a clone of the other, in O(1).
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The registered types in order of name.
    pub fn types(&self) -> impl Iterator<Item = &ObjectType> {
        self.0.types.iter().map(|(_, object_type)| &**object_type)
    }

    /// The registered type called `name`.
    pub fn object_type(&self, name: &str) -> Option<&ObjectType> {
        self.0.types.get(name).map(Arc::as_ref)
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.0.objects.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether object `id` exists.
    pub fn contains(&self, id: ObjectId) -> bool {
        self.0.objects.contains(&id)
    }

    /// The object `id`.
    pub fn object(&self, id: ObjectId) -> Option<ObjectRef<'_>> {
        self.0.objects.get(&id).map(|data| ObjectRef { id, data, snapshot: self })
    }

    /// Every object, in order of type name and then id.
    pub fn objects(&self) -> impl Iterator<Item = ObjectRef<'_>> {
        self.0.by_type.iter().flat_map(|(_, ids)| ids.iter()).filter_map(|id| self.object(id))
    }

    /// Every object, in order of id. This is quicker than [`objects`](Self::objects).
    pub fn by_id(&self) -> impl Iterator<Item = ObjectRef<'_>> {
        self.0.objects.iter().map(|(id, data)| ObjectRef { id: *id, data, snapshot: self })
    }

    /// Every object, in no fixed order. To read the properties of many, this is the quickest, as it goes through memory in order.
    pub fn in_any_order(&self) -> impl Iterator<Item = ObjectRef<'_>> {
        let mut all = Vec::from_iter(self.0.objects.iter().map(|(id, data)| (data.address(), *id, data)));
        all.sort_unstable_by_key(|own| own.0);
        all.into_iter().map(|(_, id, data)| ObjectRef { id, data, snapshot: self })
    }

    /// The objects of one type, in order of id. Other objects cost nothing.
    pub fn of_type<'a>(&'a self, type_name: &str) -> impl Iterator<Item = ObjectRef<'a>> + use<'a> {
        self.0.by_type.get(type_name).into_iter().flat_map(IdSet::iter).filter_map(|id| self.object(id))
    }

    /// The objects whose [`NAME`](crate::NAME) has been set to `name`, in order of id. Other
    /// objects cost nothing.
    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = ObjectRef<'a>> + use<'a> {
        let (key, name) = (name_key(name), Name::from(name));
        let alike =
            self.0.by_name.iter_from(&(key, ObjectId::MIN)).take_while(move |((own, _), ())| *own == key);
        alike.filter_map(|((_, id), ())| self.object(*id)).filter(move |own| own.data.name() == Some(&name))
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.changed_since(other).is_empty()
    }
}

impl Eq for Snapshot {}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.objects()).finish()
    }
}
