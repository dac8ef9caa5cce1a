//! Typed handles to properties.

use super::{Buffer, IdSet, Name, ObjectId, PropertyKind, Value};
use std::{fmt, marker::PhantomData, sync::LazyLock};

/// The name by which [`Snapshot::named`](crate::Snapshot::named) and paths find an object. Declare
/// it in each type that should have one.
pub const NAME: Property<String> = Property::new("name");

/// A property's name together with its Rust type, usually a `const`.
///
/// `T` is `bool`, `i64`, `f64`, `String`, [`Buffer`], [`Reference`], [`SubObject`],
/// [`ReferenceSet`] or [`SubObjectSet`].
pub struct Property<T> {
    name: &'static str,
    kind: PhantomData<fn() -> T>,
}

impl<T> Property<T> {
    /// A handle to the property `name` of any type that has it.
    pub const fn new(name: &'static str) -> Self {
        Self { name, kind: PhantomData }
    }

    /// The property's name.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

impl<T> Clone for Property<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Property<T> {}

impl<T> fmt::Debug for Property<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Property({:?})", self.name)
    }
}

impl<T> From<Property<T>> for Name {
    fn from(property: Property<T>) -> Self {
        Self::from_static(property.name)
    }
}

/// Marks a [`Property`] that refers to at most one object. It reads as `Option<ObjectId>`.
#[derive(Debug)]
pub enum Reference {}

/// Marks a [`Property`] that owns at most one object. It reads as `Option<ObjectId>`.
#[derive(Debug)]
pub enum SubObject {}

/// Marks a [`Property`] that refers to a set of objects. It reads as `&IdSet`.
#[derive(Debug)]
pub enum ReferenceSet {}

/// Marks a [`Property`] that owns a set of objects. It reads as `&IdSet`.
#[derive(Debug)]
pub enum SubObjectSet {}

mod sealed {
    pub trait Sealed {}
}

/// The Rust types that stand for the nine [`PropertyKind`]s. Sealed.
pub trait PropertyType: sealed::Sealed {
    /// The kind that it stands for.
    const KIND: PropertyKind;
    /// What reading gives.
    type Read<'a>;
    /// What writing takes.
    type Write;

    /// Unwraps a value. Anything but a value of this kind reads as zero, empty or nothing.
    fn read(value: Option<&Value>) -> Self::Read<'_>;

    /// Wraps a value; `None` for a link to nothing.
    fn write(value: Self::Write) -> Option<Value>;
}

/// [`ReferenceSet`] and [`SubObjectSet`].
pub trait SetType: PropertyType<Write = IdSet> {}

impl SetType for ReferenceSet {}
impl SetType for SubObjectSet {}

static NO_BYTES: LazyLock<Buffer> = LazyLock::new(Buffer::default);
static NO_IDS: IdSet = IdSet::new();

macro_rules! property_types {
    ($($rust:ty: $kind:ident, $write:ty => $wrap:expr, $read:ty = |$v:ident| $unwrap:expr, $zero:expr;)*) => {$(
        impl sealed::Sealed for $rust {}

        impl PropertyType for $rust {
            const KIND: PropertyKind = PropertyKind::$kind;
            type Read<'a> = $read;
            type Write = $write;

            #[inline]
            fn read(value: Option<&Value>) -> Self::Read<'_> {
                match value {
                    Some(Value::$kind($v)) => $unwrap,
                    _ => $zero,
                }
            }

            fn write(value: $write) -> Option<Value> {
                $wrap(value).map(Value::$kind).and_then(Value::unless_empty)
            }
        }
    )*};
}

property_types! {
    bool: Bool, bool => Some, bool = |v| *v, false;
    i64: Integer, i64 => Some, i64 = |v| *v, 0;
    f64: Float, f64 => Some, f64 = |v| *v, 0.0;
    String: String, Name => Some, &'a str = |v| v, "";
    Buffer: Buffer, Buffer => Some, &'a Buffer = |v| v, &NO_BYTES;
    Reference: Reference, Option<ObjectId> => Option::from, Option<ObjectId> = |v| Some(*v), None;
    SubObject: SubObject, Option<ObjectId> => Option::from, Option<ObjectId> = |v| Some(*v), None;
    ReferenceSet: ReferenceSet, IdSet => Some, &'a IdSet = |v| v, &NO_IDS;
    SubObjectSet: SubObjectSet, IdSet => Some, &'a IdSet = |v| v, &NO_IDS;
}
