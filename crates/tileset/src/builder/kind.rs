//! A kind, as code describes it.

use super::{BlockDef, CubeDef, ModelDef, list, plain, put, table};
use tilecraft_grid::{Collision, PropertyValue, Slot};
use toml::{Table, Value};

/// A kind for a [`TilesetBuilder`](crate::TilesetBuilder): one look, and the keys of `docs/tilesets.md`. By
/// default it is solid, takes one cell, and goes in the body slot.
#[derive(Clone, Debug)]
#[must_use]
pub struct KindDef(pub(super) Table);

impl KindDef {
    /// Drawn as a cube.
    pub fn cube(cube: CubeDef) -> Self {
        Self(cube.0)
    }

    /// Drawn as a model: from 1 to 16 of them, one for each appearance.
    pub fn models(models: impl IntoIterator<Item = ModelDef>) -> Self {
        Self(table([("models", list(models.into_iter().map(|model| model.0)))]))
    }

    /// Drawn as micro-tiles.
    pub fn block(block: BlockDef) -> Self {
        Self(block.0)
    }

    /// Drawn as nothing.
    pub fn invisible() -> Self {
        Self(table([("invisible", true.into())]))
    }

    /// What brush rules and games match on.
    pub fn tags(self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with("tags", list(tags.into_iter().map(Into::into)))
    }

    /// Names that it used to have.
    pub fn aliases(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with("aliases", list(names.into_iter().map(Into::into)))
    }

    /// Where in a cell it goes.
    pub fn slot(self, slot: Slot) -> Self {
        self.with("slot", slot.name())
    }

    /// How many cells it takes along x, y and z.
    pub fn footprint(self, cells: [u8; 3]) -> Self {
        self.with("footprint", list(cells))
    }

    /// What it blocks.
    pub fn collision(self, collision: Collision) -> Self {
        self.with("collision", format!("{collision:?}").to_lowercase())
    }

    /// The game moves it, as it does a door.
    pub fn moves(self) -> Self {
        self.with("moves", true)
    }

    /// With one of the game's own values.
    pub fn property(mut self, name: &str, value: impl Into<PropertyValue>) -> Self {
        put(&mut self.0, "properties", name, plain(value.into()));
        self
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }
}
