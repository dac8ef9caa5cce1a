//! Several named, typed maps over one space.

use crate::{CellBox, Chunk, ChunkSize, GridError, Map, PackedChunk, Value};
use std::any::{Any, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Named maps of different types that share one chunk size, so that a chunk key means the same place
/// in all of them. A map that was never written to has allocated nothing. Cloning a grid takes a
/// [`snapshot`](Map::snapshot) of every map.
///
/// ```
/// use tilecraft_grid::{ChunkSize, Grid, LinearChunk, SparseChunk};
///
/// let mut grid = Grid::new(ChunkSize::DEFAULT);
/// let spawns = grid.add::<SparseChunk<bool>>("spawns")?;
/// let costs = grid.add::<LinearChunk<f32>>("path costs")?;
///
/// grid[spawns].set([4, 0, 4], true);
/// grid[costs].set([4, 0, 5], 2.5);
/// assert_eq!(grid[grid.find::<LinearChunk<f32>>("path costs")?].get([4, 0, 5]), Some(&2.5));
/// # Ok::<(), tilecraft_grid::GridError>(())
/// ```
#[derive(Default)]
pub struct Grid {
    size: ChunkSize,
    maps: Vec<(String, Box<dyn AnyMap>)>,
}

/// Names a map of chunk kind `C` in the [`Grid`] that returned it, and in that grid's clones.
pub struct GridMapId<C> {
    index: usize,
    kind: PhantomData<fn() -> C>,
}

/// What a grid can do with a map whose type it does not know.
trait AnyMap: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn snapshot(&self) -> Box<dyn AnyMap>;
    fn bounds(&self) -> Option<CellBox>;
    fn erase(&mut self, area: CellBox) -> u64;
}

impl<T: Value, C: Chunk<Value = T>> AnyMap for Map<T, C> {
    fn type_name(&self) -> &'static str {
        type_name::<C>()
    }

    fn snapshot(&self) -> Box<dyn AnyMap> {
        Box::new(self.clone())
    }

    fn bounds(&self) -> Option<CellBox> {
        Map::bounds(self)
    }

    fn erase(&mut self, area: CellBox) -> u64 {
        Map::erase(self, area)
    }
}

impl Grid {
    /// A grid with no maps.
    pub fn new(size: ChunkSize) -> Self {
        Self { size, maps: Vec::new() }
    }

    /// The chunk size of all its maps.
    pub fn chunk_size(&self) -> ChunkSize {
        self.size
    }

    /// Adds an empty map with chunks of kind `C`.
    ///
    /// # Errors
    /// If the name is taken.
    pub fn add<C: Chunk>(&mut self, name: impl Into<String>) -> Result<GridMapId<C>, GridError> {
        let name = name.into();
        if self.names().any(|taken| taken == name) {
            return Err(GridError::Duplicate(name));
        }
        self.maps.push((name, Box::new(Map::<C::Value, C>::new(self.size))));
        Ok(GridMapId { index: self.maps.len() - 1, kind: PhantomData })
    }

    /// Adds an empty map of `T` with the default chunk kind.
    ///
    /// # Errors
    /// If the name is taken.
    pub fn add_packed<T: Value>(
        &mut self,
        name: impl Into<String>,
    ) -> Result<GridMapId<PackedChunk<T>>, GridError> {
        self.add(name)
    }

    /// The map with this name.
    ///
    /// # Errors
    /// If there is none, or its chunk kind is not `C`.
    pub fn find<C: Chunk>(&self, name: &str) -> Result<GridMapId<C>, GridError> {
        let index =
            self.names().position(|own| own == name).ok_or_else(|| GridError::Missing(name.to_owned()))?;
        let id = GridMapId { index, kind: PhantomData };
        self.get(id).map(|_| id).ok_or_else(|| GridError::WrongType {
            name: name.to_owned(),
            found: self.maps[index].1.type_name(),
            wanted: type_name::<C>(),
        })
    }

    /// The map, or `None` if `id` comes from an unrelated grid and does not fit this one.
    pub fn get<C: Chunk>(&self, id: GridMapId<C>) -> Option<&Map<C::Value, C>> {
        (&*self.maps.get(id.index)?.1 as &dyn Any).downcast_ref()
    }

    /// Like [`get`](Self::get), for writing.
    pub fn get_mut<C: Chunk>(&mut self, id: GridMapId<C>) -> Option<&mut Map<C::Value, C>> {
        (&mut *self.maps.get_mut(id.index)?.1 as &mut dyn Any).downcast_mut()
    }

    /// The names of the maps, in the order they were added.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.maps.iter().map(|(name, _)| name.as_str())
    }

    /// The smallest box around the filled cells of every map.
    pub fn bounds(&self) -> Option<CellBox> {
        self.maps.iter().filter_map(|(_, map)| map.bounds()).reduce(CellBox::union)
    }

    /// Empties a box in every map, and returns how many values that removed.
    pub fn erase(&mut self, area: CellBox) -> u64 {
        self.maps.iter_mut().map(|(_, map)| map.erase(area)).sum()
    }
}

const FOREIGN_ID: &str = "the map id belongs to another grid";

impl<C: Chunk> Index<GridMapId<C>> for Grid {
    type Output = Map<C::Value, C>;

    fn index(&self, id: GridMapId<C>) -> &Self::Output {
        self.get(id).expect(FOREIGN_ID)
    }
}

impl<C: Chunk> IndexMut<GridMapId<C>> for Grid {
    fn index_mut(&mut self, id: GridMapId<C>) -> &mut Self::Output {
        self.get_mut(id).expect(FOREIGN_ID)
    }
}

impl Clone for Grid {
    fn clone(&self) -> Self {
        Self {
            size: self.size,
            maps: self.maps.iter().map(|(name, map)| (name.clone(), map.snapshot())).collect(),
        }
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.maps.iter().map(|(name, map)| (name, map.type_name()))).finish()
    }
}

impl<C> Clone for GridMapId<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for GridMapId<C> {}

impl<C> PartialEq for GridMapId<C> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<C> Eq for GridMapId<C> {}

impl<C> std::hash::Hash for GridMapId<C> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<C> fmt::Debug for GridMapId<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GridMapId").field(&self.index).finish()
    }
}
