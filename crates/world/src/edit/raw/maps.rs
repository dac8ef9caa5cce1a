//! A world's maps by name, whether or not their Rust types are at hand.

use super::opaque::OpaqueChunk;
use super::{RawCells, RawChange};
use crate::layer::{Layer, Ledger, MapId, TileChunk, WorldChunk};
use crate::storage::{USER_MAP_PREFIX, holds_cells};
use crate::{World, WorldError};
use std::any::TypeId;
use std::sync::Arc;
use tilecraft_grid::{CellBox, Tile};

/// Marks a user's map of tiles, so that a program without its type still knows to go by kinds' names.
const USER_TILES_PREFIX: &str = "user/tiles/";

/// The name in the file of a user's map.
pub(crate) fn name_in_file<C: WorldChunk>(name: &str) -> Result<String, WorldError> {
    let tiles = TypeId::of::<C::Value>() == TypeId::of::<Tile>();
    let in_file = format!("{}{name}", if tiles { USER_TILES_PREFIX } else { USER_MAP_PREFIX });
    if !tiles && in_file.starts_with(USER_TILES_PREFIX) {
        let cause = "only a map of tiles can have a name that begins with `tiles/`".into();
        return Err(WorldError::MapValue { map: in_file, cause });
    }
    Ok(in_file)
}

impl World {
    /// The names of the maps that hold any cell or are open, in order: slots such as `body`, and
    /// `user/NAME` for your own, or `user/tiles/NAME` for your own of tiles.
    pub fn map_names(&self) -> Vec<String> {
        let ledgers = self.layers.iter().map(|layer| layer.ledger());
        let open = ledgers
            .filter(|ledger| !(ledger.name.starts_with(crate::micro::MICRO_PREFIX) && ledger.is_unused()))
            .map(|ledger| ledger.name.as_str());
        let mut names: Vec<_> = open.chain(self.maps_in_file()).map(str::to_owned).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn maps_in_file(&self) -> impl Iterator<Item = &str> {
        self.storage.maps().filter(|map| holds_cells(map))
    }

    /// The filled base cells in a box of the map with this [name](Self::map_names). A map that the
    /// world lacks has none.
    ///
    /// # Errors
    /// If a chunk or the map's index is not loaded, which [`blocking`](Self::blocking) sees to, or a
    /// chunk is damaged.
    pub fn read_raw(&self, map: &str, area: CellBox) -> Result<RawCells, WorldError> {
        let Some(index) = self.find_layer(map)? else { return Ok(RawCells::new(self.chunk_size())) };
        let layer = &self.layers[index];
        self.require(layer.ledger().keys_in(self.chunk_size(), area).map(|key| (index, key)))?;
        layer.read_raw(self, area)
    }

    /// Opens a map by its [name](Self::map_names) and without its type, for [`read_raw`](Self::read_raw)
    /// and raw edits. This reads the map's index. [`open_map`](Self::open_map) can give it a type later.
    ///
    /// # Errors
    /// If no map can have that name, or its index cannot be read.
    pub fn open_raw_map(&mut self, map: &str) -> Result<(), WorldError> {
        if self.layers.iter().any(|layer| layer.ledger().name == map) {
            return Ok(());
        }
        let index = match map {
            _ if !holds_cells(map) => return Err(WorldError::NoSuchMap(map.to_owned())),
            _ if map.starts_with(USER_TILES_PREFIX) => self.add_layer::<TileChunk>(map.to_owned())?.index,
            _ => self.add_layer::<OpaqueChunk>(map.to_owned())?.index,
        };
        self.editing.untyped.push(index);
        Ok(())
    }

    /// `None` if the world has no such map.
    pub(crate) fn find_layer(&self, map: &str) -> Result<Option<usize>, WorldError> {
        match self.layers.iter().position(|layer| layer.ledger().name == map) {
            None if self.maps_in_file().any(|name| name == map) => {
                Err(WorldError::MapNotOpen(map.to_owned()))
            }
            found => Ok(found),
        }
    }

    /// The layer of a map, which is added if the world has no such map. That needs no I/O.
    pub(crate) fn find_or_add_layer(&mut self, map: &str) -> Result<usize, WorldError> {
        self.find_layer(map)?.map_or_else(|| self.open_raw_map(map).map(|()| self.layers.len() - 1), Ok)
    }

    /// Gives its type to a map that was opened without one. Any other map stays as it is.
    pub(crate) fn give_type<C: WorldChunk>(&mut self, map: MapId<C>) -> Result<(), WorldError> {
        if !self.editing.untyped.contains(&map.index) {
            return Ok(());
        }
        let old = &self.layers[map.index];
        let cells = RawChange::Cells(Arc::new(old.read_raw(self, CellBox::EVERYWHERE)?));
        let mut typed = Layer::<C>::new(
            self.chunk_size(),
            Ledger::new(old.ledger().name.clone(), self.chunk_size(), Vec::new(), None),
        );
        typed.typed_cells(&cells, &mut self.kinds)?.write(&mut typed.map)?;
        typed.map.forget_changes(typed.map.revision());
        std::mem::swap(&mut typed.ledger, self.layers[map.index].ledger_mut());
        self.layers[map.index] = Box::new(typed);
        self.editing.untyped.retain(|&index| index != map.index);
        Ok(())
    }
}
