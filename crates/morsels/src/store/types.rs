//! Object types: which properties an object is expected to have, and their defaults.

use super::{Buffer, Name, Property, PropertyKind, PropertyType, Value};

/// One property of an [`ObjectType`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PropertyDef {
    name: Name,
    kind: PropertyKind,
    default: Option<Value>,
}

impl PropertyDef {
    /// A property whose default is false, zero, empty or nothing.
    pub fn new(name: impl Into<Name>, kind: PropertyKind) -> Self {
        let default = match kind {
            PropertyKind::Bool => Some(Value::Bool(false)),
            PropertyKind::Integer => Some(Value::Integer(0)),
            PropertyKind::Float => Some(Value::Float(0.0)),
            PropertyKind::String => Some(Value::String(Name::default())),
            PropertyKind::Buffer => Some(Value::Buffer(Buffer::default())),
            _ => None,
        };
        Self { name: name.into(), kind, default }
    }

    /// A property of the kind of `default`. A link's default is always nothing, because a type
    /// outlives the objects of any one store: only the kind of such a value is used.
    pub fn with_default(name: impl Into<Name>, default: Value) -> Self {
        let zero = Self::new(name, default.kind());
        Self { default: zero.default.and(Some(default)), ..zero }
    }

    /// The property's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The kind of its values.
    pub fn kind(&self) -> PropertyKind {
        self.kind
    }

    /// What it reads as while unset; `None` for the four kinds of link.
    pub fn default_value(&self) -> Option<&Value> {
        self.default.as_ref()
    }
}

/// A named list of properties.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectType {
    name: Name,
    properties: indexmap::IndexMap<Name, PropertyDef>,
}

impl ObjectType {
    /// A type with no properties yet.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), properties: indexmap::IndexMap::new() }
    }

    /// Declares a property and its default.
    #[must_use]
    pub fn with<T: PropertyType>(self, property: Property<T>, default: impl Into<T::Write>) -> Self {
        match T::write(default.into()) {
            Some(default) => self.with_property(PropertyDef::with_default(property, default)),
            None => self.with_link(property),
        }
    }

    /// Declares a reference, a sub-object or a set of either. These start out empty.
    #[must_use]
    pub fn with_link<T: PropertyType>(self, property: Property<T>) -> Self {
        self.with_property(PropertyDef::new(property, T::KIND))
    }

    /// Declares a property known only at run time, in place of any of the same name.
    #[must_use]
    pub fn with_property(mut self, property: PropertyDef) -> Self {
        self.properties.insert(property.name.clone(), property);
        self
    }

    /// The type's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The properties in the order of declaration.
    pub fn properties(&self) -> impl ExactSizeIterator<Item = &PropertyDef> {
        self.properties.values()
    }

    /// The property called `name`.
    pub fn property(&self, name: &str) -> Option<&PropertyDef> {
        self.properties.get(name)
    }
}
