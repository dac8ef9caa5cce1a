//! Opening a game's own maps, with their Rust types or by name alone.

use super::{AnyLayer, Layer, MapId, MapRef, TileChunk, UserMap, WorldChunk};
use crate::edit::{OpaqueChunk, RawChange};
use crate::layout::{USER_MAP_PREFIX, USER_TILES_PREFIX, holds_cells};
use crate::residency::Ledger;
use crate::{CellError, Store};
use std::any::TypeId;
use std::sync::Arc;
use tilecraft_grid::{CellBox, Tile};

/// The name in the file of a user's map.
pub(crate) fn name_in_file<C: WorldChunk>(name: &str) -> Result<String, CellError> {
    let tiles = TypeId::of::<C::Value>() == TypeId::of::<Tile>();
    let in_file = format!("{}{name}", if tiles { USER_TILES_PREFIX } else { USER_MAP_PREFIX });
    if !tiles && in_file.starts_with(USER_TILES_PREFIX) {
        let cause = "only a map of tiles can have a name that begins with `tiles/`".into();
        return Err(CellError::MapValue { map: in_file, cause });
    }
    Ok(in_file)
}

impl Store {
    /// Opens a map of your own, with chunks of any kind; it is new unless the file has one of this name.
    /// This reads the map's index. A map that is never opened stays in the file as it is.
    ///
    /// # Errors
    /// If the index cannot be read, or the map is already open with another chunk kind.
    pub fn open_map<C: WorldChunk>(&mut self, name: &str) -> Result<MapId<C>, CellError> {
        let in_file = name_in_file::<C>(name)?;
        let map = match self.contents.maps.find(&in_file) {
            Some(map) => map,
            None => self.add_map::<C>(&in_file, true)?,
        };
        self.give_type::<C>(map)?;
        let id = MapId::new(map, &in_file);
        self.contents.maps.layer(id).map(|_| id).map_err(|_| CellError::MapType(name.to_owned()))
    }

    /// Opens a map by its [name](crate::Contents::map_names) and without its type, for raw reads and edits.
    /// This reads the map's index. [`open_map`](Self::open_map) can give it a type later.
    ///
    /// # Errors
    /// If no map can have that name, or its index cannot be read.
    pub fn open_raw_map(&mut self, name: &str) -> Result<MapRef, CellError> {
        match self.contents.maps.find(name) {
            Some(map) => Ok(map),
            None if !holds_cells(name) => Err(CellError::NoSuchMap(name.to_owned())),
            None if name.starts_with(USER_TILES_PREFIX) => self.add_map::<TileChunk>(name, false),
            None => self.add_map::<OpaqueChunk>(name, false),
        }
    }

    /// The open map with this name, which is added if the world has no such map. That needs no I/O.
    ///
    /// # Errors
    /// If no map can have that name, or the file has the map and it has not been opened.
    pub fn find_or_add_map(&mut self, name: &str) -> Result<MapRef, CellError> {
        self.contents.find_map(name)?.map_or_else(|| self.open_raw_map(name), Ok)
    }

    fn add_map<C: WorldChunk>(&mut self, name: &str, is_typed: bool) -> Result<MapRef, CellError> {
        let layer = Box::new(Layer::<C>::new(self.storage.index(name, self.contents.chunk_size())?));
        self.contents_mut().maps.user.push(UserMap { layer, is_typed });
        self.ledgers.user.push(Ledger::default());
        Ok(MapRef::User(self.ledgers.user.len() - 1))
    }

    /// Gives its type to a map that was opened without one. Any other map stays as it is.
    fn give_type<C: WorldChunk>(&mut self, map: MapRef) -> Result<(), CellError> {
        let (MapRef::User(number), true) = (map, self.contents.maps.is_untyped(map)) else { return Ok(()) };
        let (old, mut kinds) = (self.contents.maps.any(map), self.contents.kinds.clone());
        let cells = RawChange::Cells(Arc::new(old.read_raw(&self.contents, CellBox::EVERYWHERE)?));
        let mut typed = Layer::<C>::new(old.index().clone());
        let (cells, mut written) = (typed.typed_cells(&cells, &mut kinds)?, Ok(()));
        typed.edit(&[], &mut |map| written = cells.write(map));
        written?;
        let (layer, contents): (Box<dyn AnyLayer>, _) = (Box::new(typed), self.contents_mut());
        (contents.maps.user[number], contents.kinds) = (UserMap { layer, is_typed: true }, kinds);
        Ok(())
    }
}
