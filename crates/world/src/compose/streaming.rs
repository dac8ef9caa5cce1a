//! A world as the source of a streamer's chunks.

use super::{ComposedChunk, in_slots, sort_patches};
use crate::{MapId, World, WorldChunk, WorldError, parallel};
use tilecraft_brush::StackKey;
use tilecraft_grid::{CellBox, ChunkKey, SharedChunk};
use tilecraft_stream::{Budget, ChunkSource, Event, Streamer, Viewer};

/// How far beyond the view chunks stay in memory, in cells, since brushes at its edge read them.
const KEPT_MARGIN: u32 = 64;

impl World {
    /// The call to make once a frame: loads and composes what came into view or was edited, in
    /// parallel, and frees what was left behind. A world feeds one streamer.
    ///
    /// With the same viewers as before and no edits, it does no work and allocates nothing.
    pub fn stream_blocking(
        &mut self,
        streamer: &mut Streamer,
        viewers: &[Viewer],
        budget: Budget,
    ) -> Vec<Event<ComposedChunk, WorldError>> {
        if std::mem::take(&mut self.patches.edited) {
            for (patch, _) in self.refresh_blocking(&self.patches.stale()) {
                self.patches.discard(patch);
                streamer.invalidate(
                    patch
                        .columns(self.patches.size)
                        .cells()
                        .into_iter()
                        .flat_map(|cells| self.base_keys_in(cells)),
                );
            }
            streamer.invalidate(self.patches.take_changed());
            streamer.rescan();
        }
        let events = streamer.update(&mut Source(self), viewers, budget);
        if events.iter().any(|event| matches!(event, Event::Left { .. })) {
            let kept: Vec<_> =
                streamer.extent().map(|area| area.grown([KEPT_MARGIN, u32::MAX, KEPT_MARGIN])).collect();
            self.unload_outside(&kept);
        }
        events
    }

    /// The base chunks of one map, such as one of your own, as the source for a streamer of its own.
    /// They load as they are asked for. Tell that streamer of edits yourself, and free what it leaves
    /// behind with [`unload_outside`](Self::unload_outside).
    pub fn blocking_source<C: WorldChunk>(
        &mut self,
        map: impl Into<MapId<C>>,
    ) -> impl ChunkSource<Chunk = SharedChunk<C>, Error = WorldError> {
        MapSource(self, map.into())
    }

    /// Brings as many patches up to date as can be, and returns the others.
    fn refresh_blocking(&mut self, patches: &[StackKey]) -> Vec<(StackKey, WorldError)> {
        if self.blocking(|world| world.refresh(patches)).is_ok() {
            return Vec::new();
        }
        patches
            .iter()
            .filter_map(|&patch| Some((patch, self.blocking(|world| world.refresh(&[patch])).err()?)))
            .collect()
    }
}

struct Source<'a>(&'a mut World);

impl ChunkSource for Source<'_> {
    type Chunk = ComposedChunk;
    type Error = WorldError;

    fn keys_in(&mut self, area: CellBox, keys: &mut Vec<ChunkKey>) {
        let world = &mut *self.0;
        keys.extend(world.base_keys_in(area));
        // A patch that fails here fails again, and is reported, when its base chunks are loaded.
        let patches = world.painted_patches(area);
        world.refresh_blocking(&patches);
        keys.extend(
            patches
                .into_iter()
                .filter_map(|patch| world.patches.overlay(patch))
                .flat_map(|overlay| overlay.chunks()),
        );
    }

    fn load(&mut self, keys: &[ChunkKey]) -> Vec<Result<Option<ComposedChunk>, WorldError>> {
        let world = &mut *self.0;
        let mut patches = keys.iter().map(|&key| world.patches.key_of(key)).collect();
        sort_patches(&mut patches);
        let failed = world.refresh_blocking(&patches);
        let loading = world.load_blocking(&world.lacking(keys.iter().flat_map(|&key| in_slots(key))));
        parallel::map(keys, |&key| {
            let patch = world.patches.key_of(key);
            if let Some((_, error)) = failed.iter().find(|(failed, _)| *failed == patch) {
                return Err(error.clone());
            }
            let chunk = world.compose_with(key, world.patches.overlay(patch));
            chunk
                .map(|chunk| Some(chunk).filter(|chunk| !chunk.is_empty()))
                .map_err(|error| cause_of(error, &loading))
        })
    }
}

/// A chunk that is still not loaded after `loading` failed is missing for that reason.
fn cause_of(error: WorldError, loading: &Result<(), WorldError>) -> WorldError {
    match (error, loading) {
        (WorldError::NotLoaded(_), Err(cause)) => cause.clone(),
        (error, _) => error,
    }
}

struct MapSource<'a, C>(&'a mut World, MapId<C>);

impl<C: WorldChunk> ChunkSource for MapSource<'_, C> {
    type Chunk = SharedChunk<C>;
    type Error = WorldError;

    fn keys_in(&mut self, area: CellBox, keys: &mut Vec<ChunkKey>) {
        keys.extend(
            self.0.layer(self.1).iter().flat_map(|layer| layer.ledger.keys_in(self.0.chunk_size(), area)),
        );
    }

    fn load(&mut self, keys: &[ChunkKey]) -> Vec<Result<Option<SharedChunk<C>>, WorldError>> {
        let Self(world, map) = self;
        let needs = world.layer(*map).map(|_| world.lacking(keys.iter().map(|&key| (map.index, key))));
        let loading = needs.and_then(|needs| world.load_blocking(&needs));
        let chunk = |key| {
            let chunk = world.layer(*map)?.map.chunk(key).cloned();
            world.require([(map.index, key)]).map(|()| chunk)
        };
        keys.iter().map(|&key| chunk(key).map_err(|error| cause_of(error, &loading))).collect()
    }
}
