//! A game's own maps in the chunks that a stream sends.

use crate::compose::Scene;
use crate::{MapId, MapRef, WorldChunk, WorldError, WorldView};
use std::any::Any;
use std::fmt;
use std::sync::Arc;
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, ChunkKey, SharedChunk};
use tilecraft_store::Contents;

/// A `SharedChunk` of any kind.
type AnyChunk = Arc<dyn Any + Send + Sync>;

/// A [`MapId`] of any chunk kind.
trait AnyMap: Any + Send + Sync + fmt::Debug {
    fn map(&self) -> MapRef;
    fn base(&self, contents: &Contents, key: ChunkKey) -> Result<Option<AnyChunk>, WorldError>;
    /// With what placed prefabs have in some boxes of the chunk.
    fn seen(
        &self,
        scene: Scene<'_>,
        key: ChunkKey,
        placed: &[CellBox],
    ) -> Result<Option<AnyChunk>, WorldError>;
    fn is(&self, other: &dyn Any) -> bool;
}

impl<C: WorldChunk> AnyMap for MapId<C> {
    fn map(&self) -> MapRef {
        (*self).into()
    }

    fn base(&self, contents: &Contents, key: ChunkKey) -> Result<Option<AnyChunk>, WorldError> {
        Ok(contents.chunk(*self, key)?.map(|chunk| Arc::new(chunk.clone()) as _))
    }

    fn seen(
        &self,
        scene: Scene<'_>,
        key: ChunkKey,
        placed: &[CellBox],
    ) -> Result<Option<AnyChunk>, WorldError> {
        let (size, name) = (scene.contents.chunk_size(), scene.contents.index_of(*self)?.name());
        let mut chunk = scene.contents.chunk(*self, key)?.map_or_else(|| C::new(size), |base| C::clone(base));
        let cells = placed.iter().flat_map(|area| area.iter());
        for cell in cells.filter(|cell| scene.brushes().placed_content(name, *cell).is_some()) {
            chunk.set(size.split(cell).1, scene.composed_value(*self, cell)?);
        }
        Ok((!chunk.is_empty()).then(|| Arc::new(SharedChunk::new(chunk)) as _))
    }

    fn is(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A map that a stream sends.
#[derive(Clone, Debug)]
pub(super) struct WantedMap(Arc<dyn AnyMap>);

impl WantedMap {
    pub(super) fn new<C: WorldChunk>(map: MapId<C>) -> Self {
        Self(Arc::new(map))
    }

    pub(super) fn map(&self) -> MapRef {
        self.0.map()
    }
}

impl PartialEq for WantedMap {
    fn eq(&self, other: &Self) -> bool {
        self.0.is(&*other.0)
    }
}

/// One chunk of each wanted map that has any.
#[derive(Clone, Debug, Default)]
pub(super) struct MapChunks(Vec<(WantedMap, AnyChunk)>);

impl MapChunks {
    fn gather(
        maps: &[WantedMap],
        chunk: impl Fn(&dyn AnyMap) -> Result<Option<AnyChunk>, WorldError>,
    ) -> Result<Self, WorldError> {
        let found =
            maps.iter().filter_map(|map| Some(chunk(&*map.0).transpose()?.map(|own| (map.clone(), own))));
        found.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get<C: WorldChunk>(&self, map: MapId<C>) -> Option<&SharedChunk<C>> {
        self.0.iter().find(|(own, _)| own.0.is(&map))?.1.downcast_ref()
    }
}

/// What a worker gets the [`MapChunks`] from.
pub(super) enum MapSource {
    Base(MapChunks),
    /// Prefabs stand in these boxes of the chunk, and may have values of their own.
    Placed(WorldView, Vec<CellBox>),
}

impl MapSource {
    pub(super) fn new(world: &crate::World, maps: &[WantedMap], key: ChunkKey) -> Result<Self, WorldError> {
        let cells = world.chunk_size().chunk_box(key).filter(|_| !maps.is_empty());
        let placed = cells.map_or(Vec::new(), |cells| placements_in(world.scene(), cells));
        match placed.is_empty() {
            true => MapChunks::gather(maps, |map| map.base(world.contents(), key)).map(Self::Base),
            false => Ok(Self::Placed(world.view(), placed)),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Base(chunks) if chunks.is_empty())
    }

    pub(super) fn read(self, maps: &[WantedMap], key: ChunkKey) -> Result<MapChunks, WorldError> {
        match self {
            Self::Base(chunks) => Ok(chunks),
            Self::Placed(view, placed) => MapChunks::gather(maps, |map| map.seen(view.scene(), key, &placed)),
        }
    }
}

/// The part in `area` of each placed prefab.
pub(super) fn placements_in(scene: Scene<'_>, area: CellBox) -> Vec<CellBox> {
    let placed = scene.brushes().parts(Rect::from(area)).filter_map(|part| part.brush()?.placed());
    placed.filter_map(|(own, _)| own.intersection(area)).collect()
}
