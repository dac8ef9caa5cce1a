//! An object's stored data, and a view of it that knows the defaults.

use super::{IdSet, Name, ObjectId, ObjectType, Property, PropertyType, Snapshot, Value};
use std::{collections::BTreeMap, fmt, sync::Arc};

/// An object as it is stored and saved: the name of its type and the properties that have been set,
/// whether or not this program knows them. Cloning is O(1).
#[derive(Clone, PartialEq, Eq)]
pub struct Object(Arc<Data>);

#[derive(Clone, PartialEq, Eq)]
struct Data {
    type_name: Name,
    /// Sorted by name.
    properties: Vec<(Name, Value)>,
}

impl Object {
    /// An object with nothing set.
    pub fn new(type_name: impl Into<Name>) -> Self {
        Self(Arc::new(Data { type_name: type_name.into(), properties: Vec::new() }))
    }

    /// An object with these properties. Of two with one name the later counts.
    pub fn from_properties(
        type_name: impl Into<Name>,
        properties: impl IntoIterator<Item = (Name, Value)>,
    ) -> Self {
        Self::from_unsorted(type_name.into(), Vec::from_iter(properties))
    }

    fn from_unsorted(type_name: Name, mut properties: Vec<(Name, Value)>) -> Self {
        // Saved objects have them in order.
        if !properties.is_sorted_by(|a, b| a.0.as_bytes().iter().lt(b.0.as_bytes())) {
            properties = BTreeMap::from_iter(properties).into_iter().collect();
        }
        properties.retain(|(_, value)| !value.as_set().is_some_and(IdSet::is_empty));
        Self(Arc::new(Data { type_name, properties }))
    }

    /// Sets a property.
    #[must_use]
    pub fn with<T: PropertyType>(mut self, property: Property<T>, value: impl Into<T::Write>) -> Self {
        self.set_value(property, T::write(value.into()));
        self
    }

    /// Sets a property known only at run time, or with `None` unsets it.
    pub fn set_value(&mut self, property: impl Into<Name>, value: Option<Value>) {
        let property = property.into();
        let place = self.search(&property);
        let properties = &mut Arc::make_mut(&mut self.0).properties;
        match (place, value.and_then(Value::unless_empty)) {
            (Ok(i), Some(value)) => properties[i].1 = value,
            (Ok(i), None) => drop(properties.remove(i)),
            (Err(i), Some(value)) => properties.insert(i, (property, value)),
            (Err(_), None) => {}
        }
    }

    /// The name of its type.
    pub fn type_name(&self) -> &Name {
        &self.0.type_name
    }

    /// The value of `property`, if it has been set.
    pub fn value(&self, property: &str) -> Option<&Value> {
        self.search(property).ok().map(|i| &self.0.properties[i].1)
    }

    /// Its [`NAME`](crate::NAME), if that has been set.
    pub fn name(&self) -> Option<&Name> {
        self.0.properties.iter().find_map(|(property, value)| match value {
            Value::String(name) if *property == super::NAME.name() => Some(name),
            _ => None,
        })
    }

    /// The properties that have been set, in order of name.
    pub fn properties(&self) -> impl ExactSizeIterator<Item = (&Name, &Value)> {
        self.0.properties.iter().map(|(name, value)| (name, value))
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn search(&self, property: &str) -> Result<usize, usize> {
        self.0.properties.binary_search_by(|(name, _)| name.as_str().cmp(property))
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.type_name())?;
        f.debug_map().entries(self.properties()).finish()
    }
}

/// An object in a [`Snapshot`]. Properties that are unset read as their type's default.
#[derive(Clone, Copy)]
pub struct ObjectRef<'a> {
    pub(super) id: ObjectId,
    pub(super) data: &'a Object,
    pub(super) snapshot: &'a Snapshot,
}

impl<'a> ObjectRef<'a> {
    /// Its id.
    pub fn id(self) -> ObjectId {
        self.id
    }

    /// The name of its type.
    pub fn type_name(self) -> &'a Name {
        self.data.type_name()
    }

    /// Its type, if that is registered.
    pub fn object_type(self) -> Option<&'a ObjectType> {
        self.snapshot.object_type(self.type_name())
    }

    /// What is stored, without defaults.
    pub fn data(self) -> &'a Object {
        self.data
    }

    /// Reads a property. A stored value of another kind, as another version of the program may have
    /// written, counts as unset. A property that the type lacks reads as zero, empty or nothing.
    pub fn get<T: PropertyType>(self, property: Property<T>) -> T::Read<'a> {
        let stored = self.data.value(property.name()).filter(|value| value.kind() == T::KIND);
        T::read(stored.or_else(|| self.default(property.name())))
    }

    /// Reads a property known only at run time: its stored value, or else its default.
    pub fn value(self, property: &str) -> Option<&'a Value> {
        self.data.value(property).or_else(|| self.default(property))
    }

    fn default(self, property: &str) -> Option<&'a Value> {
        self.object_type()?.property(property)?.default_value()
    }
}

impl fmt::Debug for ObjectRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.id, self.data)
    }
}
