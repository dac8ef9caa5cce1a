//! An object type, as code describes it.

use super::{plain, put, table};
use serde::{Deserialize, Serialize};
use tilecraft_grid::PropertyValue;
use toml::{Table, Value};

/// How a property leads to other objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// To one that lives apart.
    Reference,
    /// To a set of those.
    References,
    /// To one that it owns.
    Child,
    /// To a set of those.
    Children,
}

/// A type of the game's objects, for a [`TilesetBuilder`](crate::TilesetBuilder).
#[derive(Clone, Debug)]
#[must_use]
pub struct ObjectDef(pub(super) Table);

impl ObjectDef {
    /// With a position, a rotation and a scale.
    pub fn placed() -> Self {
        Self(Table::new())
    }

    /// With no place of its own.
    pub fn unplaced() -> Self {
        Self(table([("placed", false.into())]))
    }

    /// With a property, whose default also gives its type.
    pub fn property(mut self, name: &str, default: impl Into<PropertyValue>) -> Self {
        put(&mut self.0, "properties", name, plain(default.into()));
        self
    }

    /// With a property that leads to other objects.
    pub fn link(mut self, name: &str, link: Link) -> Self {
        put(&mut self.0, "links", name, Value::try_from(link).expect("a link is written as its name"));
        self
    }
}
