//! Doors: tiles whose kinds name what they turn into.

use super::Facing;
use super::tiles::{Found, Tiles};
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, CellPos, Kind, PropertyValue, Slot, Tile};
use tilecraft_world::{CellError, Transaction, World, WorldError};

/// A tile whose kind has the property `opens_to` or `closes_to`, which names another kind. A door's state
/// is which of the two is in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Door {
    /// Where it is stored.
    pub cell: CellPos,
    /// In which slot.
    pub slot: Slot,
    /// What it is now.
    pub tile: Tile,
    /// Whether its kind has `closes_to`.
    pub is_open: bool,
}

/// A property of a kind, if it is text.
pub(crate) fn text_of<'a>(kind: &'a Kind, property: &str) -> Option<&'a str> {
    match kind.properties.get(property)? {
        PropertyValue::String(text) => Some(text),
        _ => None,
    }
}

fn text<'a>(world: &'a World, tile: Tile, property: &str) -> Option<&'a str> {
    text_of(world.kinds().get(tile.kind())?, property)
}

impl Door {
    pub(super) fn of(world: &World, Found { cell, slot, tile }: Found) -> Option<Self> {
        let is_open = text(world, tile, "closes_to").is_some();
        (is_open || text(world, tile, "opens_to").is_some()).then_some(Self { cell, slot, tile, is_open })
    }

    /// The door on one side of a cell, or else the one that stands in the next cell if no wall is between.
    ///
    /// # Errors
    /// If a chunk around it is not loaded or is damaged.
    pub fn beside(
        world: &mut World,
        cell: impl Into<CellPos>,
        side: Facing,
    ) -> Result<Option<Self>, WorldError> {
        let (cell, mut tiles) = (cell.into(), Tiles::new(world));
        let mut found = tiles.on_face(cell, side.face())?;
        if let (None, Some(next)) = (tiles.barrier(cell, side.face())?, cell.neighbour(side.face())) {
            found.extend(tiles.covering(Slot::Body, next)?);
            found.extend(tiles.covering(Slot::Prop, next)?);
        }
        Ok(found.into_iter().find_map(|found| Self::of(tiles.world, found)))
    }

    /// Its kind's property `key`: it opens only for a walker who carries an item with the same one.
    pub fn key<'a>(&self, world: &'a World) -> Option<&'a str> {
        text(world, self.tile, "key")
    }

    /// The transaction that opens it or closes it, locked or not. Among brushes and prefabs it is a pin,
    /// which leaves them editable. Elsewhere it writes the base.
    ///
    /// # Errors
    /// If the kind that it should become does not exist.
    pub fn toggling(&self, world: &mut World) -> Result<Transaction, WorldError> {
        let other = text(world, self.tile, if self.is_open { "closes_to" } else { "opens_to" });
        let other = other.ok_or(CellError::ForeignKind(self.tile.kind()))?;
        let tile = self.tile.with_kind(world.tile(other)?.kind());
        if !world.brushes().touches(Rect::from(CellBox::single(self.cell))) {
            return Ok(Transaction::new().set(self.slot, self.cell, tile));
        }
        let mut edit = world.brush_edit();
        edit.pin(self.cell, self.slot, Some(tile))?;
        Ok(edit.finish().into())
    }
}
