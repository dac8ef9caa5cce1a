//! What a property can hold.

use super::tree::Tree;
use super::{Buffer, Name, ObjectId};

use std::fmt;

/// The nine kinds of property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PropertyKind {
    /// True or false.
    Bool,
    /// An `i64`.
    Integer,
    /// An `f64`.
    Float,
    /// Text.
    String,
    /// Opaque bytes.
    Buffer,
    /// A link to an object that lives on its own.
    Reference,
    /// A link to an object that is cloned and deleted with this one.
    SubObject,
    /// Any number of references.
    ReferenceSet,
    /// Any number of sub-objects.
    SubObjectSet,
}

impl PropertyKind {
    /// Whether the objects that it links to belong to the one that holds it.
    pub const fn owns(self) -> bool {
        matches!(self, Self::SubObject | Self::SubObjectSet)
    }
}

impl fmt::Display for PropertyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::String => "string",
            Self::Buffer => "buffer",
            Self::Reference => "reference",
            Self::SubObject => "sub-object",
            Self::ReferenceSet => "set of references",
            Self::SubObjectSet => "set of sub-objects",
        })
    }
}

/// A property's value. It knows its kind, so data needs no registered type to be kept, cloned or
/// checked. Cloning is O(1).
///
/// A link to nothing and an empty set are not values: the property is then unset. Floats compare by
/// their bits, so NaN equals itself and 0.0 differs from -0.0.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the variants are those of `PropertyKind`")]
pub enum Value {
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(Name),
    Buffer(Buffer),
    Reference(ObjectId),
    SubObject(ObjectId),
    ReferenceSet(IdSet),
    SubObjectSet(IdSet),
}

impl Value {
    /// Which kind of value this is.
    pub const fn kind(&self) -> PropertyKind {
        match self {
            Self::Bool(_) => PropertyKind::Bool,
            Self::Integer(_) => PropertyKind::Integer,
            Self::Float(_) => PropertyKind::Float,
            Self::String(_) => PropertyKind::String,
            Self::Buffer(_) => PropertyKind::Buffer,
            Self::Reference(_) => PropertyKind::Reference,
            Self::SubObject(_) => PropertyKind::SubObject,
            Self::ReferenceSet(_) => PropertyKind::ReferenceSet,
            Self::SubObjectSet(_) => PropertyKind::SubObjectSet,
        }
    }

    /// The objects that it links to, in order of id.
    pub fn targets(&self) -> impl Iterator<Item = ObjectId> {
        let single = match self {
            Self::Reference(id) | Self::SubObject(id) => Some(*id),
            _ => None,
        };
        single.into_iter().chain(self.as_set().into_iter().flat_map(IdSet::iter))
    }

    /// The members, if this is either kind of set.
    pub const fn as_set(&self) -> Option<&IdSet> {
        match self {
            Self::ReferenceSet(set) | Self::SubObjectSet(set) => Some(set),
            _ => None,
        }
    }

    /// The same value with every link led through `map`.
    #[must_use]
    pub fn map_targets(&self, mut map: impl FnMut(ObjectId) -> ObjectId) -> Self {
        match self {
            Self::Reference(id) => Self::Reference(map(*id)),
            Self::SubObject(id) => Self::SubObject(map(*id)),
            Self::ReferenceSet(set) => Self::ReferenceSet(set.iter().map(map).collect()),
            Self::SubObjectSet(set) => Self::SubObjectSet(set.iter().map(map).collect()),
            plain => plain.clone(),
        }
    }

    /// A set of the same kind as this one; `None` if `members` is empty.
    pub(super) fn with_members(&self, members: IdSet) -> Option<Self> {
        let make = if self.kind().owns() { Self::SubObjectSet } else { Self::ReferenceSet };
        make(members).unless_empty()
    }

    pub(super) fn unless_empty(self) -> Option<Self> {
        (!self.as_set().is_some_and(IdSet::is_empty)).then_some(self)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Buffer(a), Self::Buffer(b)) => a == b,
            (Self::Reference(a), Self::Reference(b)) | (Self::SubObject(a), Self::SubObject(b)) => a == b,
            (Self::ReferenceSet(a), Self::ReferenceSet(b))
            | (Self::SubObjectSet(a), Self::SubObjectSet(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(bool => Bool, i64 => Integer, f64 => Float, &str => String, String => String, Buffer => Buffer);

/// A set of ids in ascending order. Cloning is O(1), and changing a clone O(log n).
#[derive(Clone, Default, PartialEq, Eq)]
pub struct IdSet(Tree<ObjectId>);

impl IdSet {
    /// An empty set.
    pub const fn new() -> Self {
        Self(Tree::new())
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `id` is a member.
    pub fn contains(&self, id: ObjectId) -> bool {
        self.0.contains(&id)
    }

    /// Adds `id`, and says whether it is new.
    pub fn insert(&mut self, id: ObjectId) -> bool {
        self.0.insert(id, ())
    }

    /// Takes `id` out, and says whether it was there.
    pub fn remove(&mut self, id: ObjectId) -> bool {
        self.0.remove(&id)
    }

    /// The members in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = ObjectId> {
        self.0.iter().map(|(id, ())| *id)
    }

    pub(super) fn without(&self, other: &Self) -> Self {
        self.0.keys_not_in(&other.0).into_iter().collect()
    }
}

impl FromIterator<ObjectId> for IdSet {
    fn from_iter<I: IntoIterator<Item = ObjectId>>(ids: I) -> Self {
        Self(ids.into_iter().collect())
    }
}

impl<const N: usize> From<[ObjectId; N]> for IdSet {
    fn from(ids: [ObjectId; N]) -> Self {
        ids.into_iter().collect()
    }
}

impl fmt::Debug for IdSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
