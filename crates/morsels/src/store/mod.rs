//! The object store: one model for all editor data.

mod apply;
mod buffer;
mod bulk;
mod change;
mod diff;
mod digest;
mod edit;
mod error;
mod id;
mod journal;
mod name;
mod object;
mod premise;
mod property;
mod query;
mod shared;
mod snapshot;
mod tree;
mod types;
mod value;

pub use buffer::{Buffer, BufferError};
pub use change::{Change, Transaction};
pub use digest::Digest;
pub use edit::Edit;
pub use error::StoreError;
pub use id::{IdSource, ObjectId, ParseIdError, SeededIds};
pub use name::Name;
pub use object::{Object, ObjectRef};
pub use premise::Query;
pub use property::{NAME, Property, PropertyType, Reference, ReferenceSet, SetType, SubObject, SubObjectSet};
pub use query::Link;
pub use shared::Store;
pub use snapshot::Snapshot;
pub use types::{ObjectType, PropertyDef};
pub use value::{IdSet, PropertyKind, Value};
