//! One map of a world as the source of a streamer of its own.

use crate::{MapId, World, WorldChunk, WorldError};
use std::task::Poll;
use tilecraft_grid::{CellBox, ChunkKey, SharedChunk};
use tilecraft_stream::{ChunkSource, Listing};

impl World {
    /// The base chunks of one map, such as one of your own, as the source for a streamer of its own.
    /// They load as they are asked for. Tell that streamer of edits yourself, and free what it leaves
    /// behind with a [memory cap](Self::set_memory_cap) or [`unload_outside`](Self::unload_outside).
    pub fn blocking_source<C: WorldChunk>(
        &mut self,
        map: impl Into<MapId<C>>,
    ) -> impl ChunkSource<Chunk = SharedChunk<C>, Error = WorldError> {
        MapSource(self, map.into())
    }
}

struct MapSource<'a, C>(&'a mut World, MapId<C>);

impl<C: WorldChunk> ChunkSource for MapSource<'_, C> {
    type Chunk = SharedChunk<C>;
    type Error = WorldError;

    fn list(&mut self, area: CellBox, listing: &mut Listing) {
        let unlisted = self.0.contents().unlisted(area.into()).filter(|need| need.0 == self.1.into());
        // What fails is listed as a chunk, whose own load then says why.
        _ = self.0.load_blocking(&self.0.contents().lacking(unlisted));
        let index = self.0.contents().index_of(self.1);
        index.iter().flat_map(|index| index.keys_in(area)).for_each(|key| listing.add(key));
    }

    fn load(&mut self, key: ChunkKey, _: u8) -> Poll<Result<Option<SharedChunk<C>>, WorldError>> {
        let Self(world, map) = self;
        Poll::Ready(world.blocking(|world| Ok(world.contents().chunk(*map, key)?.cloned())))
    }
}
