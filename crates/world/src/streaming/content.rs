//! What a stream makes of one chunk, and the making of it, which runs on a worker.

use super::maps::{MapChunks, WantedMap};
use super::meshed::{Cubes, Makings, Meshed};
use crate::ComposedChunk;
use crate::chunk::BaseChunk;
use crate::collide::{Collider, Meshes};
use crate::compose::Patch;
use crate::placed::Placed;
use crate::{MapId, MapRef, WorldChunk};
use std::cell::RefCell;
use std::sync::Arc;
use tilecraft_cubegroup::{MeshOptions, Mesher, Neighbourhood, Quads};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, KindId, KindTable, SharedChunk, Slot, Tile};
use tilecraft_store::{MicroChunk, MicroState};
use tilecraft_stream::{Batches, Place, PlacedTile};
use tilecraft_tileset::Model;

/// What a [`Stream`](super::Stream) makes of each chunk. By default: greedy meshes, batches, and colliders
/// at level 0.
#[derive(Clone, Debug, PartialEq)]
pub struct StreamOptions {
    pub(super) mesh: Option<MeshOptions>,
    pub(super) occlusion: bool,
    pub(super) batches: bool,
    colliders_to: Option<u8>,
    pooled: Vec<KindId>,
    pub(super) maps: Vec<WantedMap>,
}

impl StreamOptions {
    /// Only tiles and placed objects.
    pub const TILES: Self = Self {
        mesh: None,
        occlusion: false,
        batches: false,
        colliders_to: None,
        pooled: Vec::new(),
        maps: Vec::new(),
    };

    /// How to mesh cubes, if at all. Each chunk's level of detail takes the place of the options' own.
    #[must_use]
    pub fn with_meshes(self, mesh: Option<MeshOptions>) -> Self {
        let occlusion = mesh.is_some_and(|mesh| mesh != mesh.with_ambient_occlusion(false));
        Self { mesh, occlusion, ..self }
    }

    /// Whether to make instance batches.
    #[must_use]
    pub fn with_batches(self, batches: bool) -> Self {
        Self { batches, ..self }
    }

    /// The coarsest level of detail that has colliders, if any does.
    #[must_use]
    pub fn with_colliders(self, up_to_level: Option<u8>) -> Self {
        Self { colliders_to: up_to_level, ..self }
    }

    /// The kinds that get an object for each tile. They come as [`ChunkContent::pooled`], and in no batch. Loose
    /// instances are never pooled.
    #[must_use]
    pub fn with_pooled(self, kinds: impl IntoIterator<Item = KindId>) -> Self {
        let mut pooled = Vec::from_iter(kinds);
        pooled.sort_unstable();
        Self { pooled, ..self }
    }

    /// Also sends a map of your own, as [`ChunkContent::map`]. A chunk then comes even if it has nothing else, and
    /// comes again whenever its cells in that map change. If the map is not open in the world, chunks fail.
    #[must_use]
    pub fn with_map<C: WorldChunk>(mut self, map: MapId<C>) -> Self {
        self.maps.push(WantedMap::new(map));
        self
    }

    pub(super) fn wants(&self, map: MapRef) -> bool {
        self.maps.iter().any(|own| own.map() == map)
    }

    fn has_colliders(&self, level: u8) -> bool {
        self.colliders_to.is_some_and(|coarsest| level <= coarsest)
    }

    /// Whether the surface of smooth ground is needed.
    pub(super) fn has_ground(&self, level: u8) -> bool {
        self.mesh.is_some() || self.has_colliders(level)
    }

    fn is_pooled(&self, tile: Tile) -> bool {
        self.pooled.binary_search(&tile.kind()).is_ok()
    }
}

impl Default for StreamOptions {
    fn default() -> Self {
        Self::TILES.with_meshes(Some(MeshOptions::GREEDY)).with_batches(true).with_colliders(Some(0))
    }
}

/// All that an engine needs of one chunk. Meshes, instances and colliders are in cells from its low corner.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChunkContent {
    /// Which chunk. For a [far](tilecraft_stream::Event::FarShown) one, that at its low corner.
    pub key: ChunkKey,
    /// Its level of detail; 0 is the finest.
    pub level: u8,
    /// What the kind and material ids here refer to.
    pub kinds: Arc<KindTable>,
    /// Its tiles as they are seen.
    pub tiles: ComposedChunk,
    /// The faces of its cubes that its neighbours do not hide, and the surface of its smooth ground.
    pub quads: Quads,
    /// Its bent instances, such as curved roads, as one model. It comes with the batches. A far chunk has all its
    /// ground, water, roads and buildings here, and nothing else but batches.
    pub bent: Arc<Model>,
    /// Its other tiles, and its loose instances. From one event for this chunk to the next, a batch keeps its revision unless its
    /// instances changed.
    pub batches: Arc<Batches>,
    /// Its tiles of [pooled](StreamOptions::with_pooled) kinds, for [`Pools`](tilecraft_stream::Pools).
    pub pooled: Vec<PlacedTile>,
    /// What is solid in it.
    pub colliders: Vec<Collider>,
    /// The placed objects that lie in it, in order of id.
    pub objects: Vec<Placed>,
    maps: MapChunks,
}

impl ChunkContent {
    pub(super) fn far(
        key: ChunkKey,
        level: u8,
        kinds: Arc<KindTable>,
        model: Model,
        batches: Batches,
    ) -> Self {
        let (tiles, quads, pooled, colliders, objects, maps) = Default::default();
        let (bent, batches) = (Arc::new(model), Arc::new(batches));
        Self { key, level, kinds, tiles, quads, bent, batches, pooled, colliders, objects, maps }
    }

    /// Its cells in a map of your own, with what placed prefabs have there. `None` if it has none, or the stream
    /// was not [asked](StreamOptions::with_map) for that map.
    pub fn map<C: WorldChunk>(&self, map: MapId<C>) -> Option<&SharedChunk<C>> {
        self.maps.get(map)
    }
}

/// The batches that the host has of a chunk, and the state of the micro-tiles that they show.
#[derive(Clone, Default)]
pub(super) struct Drawn {
    batches: Arc<Batches>,
    micro: [Option<SharedChunk<MicroChunk>>; Slot::COUNT],
}

/// A chunk's base tiles, and the patch that they are to be seen under.
pub(super) struct Ingredients {
    pub(super) key: ChunkKey,
    pub(super) base: BaseChunk,
    pub(super) patch: Arc<Patch>,
}

impl Ingredients {
    /// It is answered without putting the chunk together.
    pub(super) fn may_be_smooth(&self, kinds: &KindTable) -> bool {
        self.base.body().is_some_and(|body| tilecraft_cubegroup::has_smooth(&**body, kinds))
            || self
                .patch
                .overlay
                .changes(self.key)
                .iter()
                .any(|own| own.tile.is_some_and(|tile| kinds.is_smooth(tile)))
    }

    fn tiles(&self) -> &ComposedChunk {
        &self.patch.seen(self.key, &self.base).tiles
    }
}

/// Everything that a chunk's content is made from, apart from the world.
pub(super) struct Recipe {
    pub(super) own: Ingredients,
    pub(super) level: u8,
    pub(super) size: ChunkSize,
    pub(super) kinds: Arc<KindTable>,
    pub(super) options: Arc<StreamOptions>,
    /// Each with its offset.
    pub(super) neighbours: Vec<([i32; 3], Ingredients)>,
    pub(super) objects: Vec<Placed>,
    pub(super) drawn: Option<Drawn>,
    pub(super) meshed: Option<Arc<Meshed>>,
    pub(super) meshes: Arc<Meshes>,
    /// Whether it has smooth ground, and all its neighbours for that.
    pub(super) is_smooth: bool,
    /// Whether the host has the chunk already.
    pub(super) is_resent: bool,
}

thread_local! {
    static MESHER: RefCell<Mesher> = RefCell::new(Mesher::new());
}

impl Recipe {
    /// The quads, and what to try next time. Only a chunk that brushes or a game's maps are being edited in keeps them.
    fn quads(&self, has_maps: bool) -> (Quads, Option<Arc<Meshed>>) {
        let Self { own, level, kinds, .. } = self;
        let mesh = self.options.mesh.or(self.is_smooth.then_some(MeshOptions::GREEDY));
        let Some((mesh, body)) = mesh.zip(own.tiles().slot(Slot::Body)) else {
            return (Quads::new(), None);
        };
        let makings = (self.is_resent && !self.is_smooth && (has_maps || own.patch.overlay.alters(own.key)))
            .then(|| {
                let all = self.neighbours.iter().map(|(offset, near)| (*offset, near)).chain([([0; 3], own)]);
                let cubes = all.map(|(offset, of)| {
                    (offset, Cubes::new(kinds, of.key, of.base.body(), &of.patch.overlay))
                });
                Makings { level: *level, kinds: kinds.clone(), cubes: cubes.collect() }
            });
        if let Some((meshed, _)) =
            self.meshed.as_ref().zip(makings.as_ref()).filter(|(old, now)| old.is_of(now))
        {
            return (meshed.quads.clone(), Some(meshed.clone()));
        }
        let find = |offset| {
            let (_, near) = self.neighbours.iter().find(|(own, _)| *own == offset)?;
            near.tiles().slot(Slot::Body).map(|chunk| &**chunk)
        };
        let chunks = Neighbourhood::new(&**body, find).expect("a world's chunks have one size");
        let mut quads = Quads::new();
        MESHER
            .with_borrow_mut(|mesher| mesher.mesh_chunk(&chunks, kinds, mesh.with_level(*level), &mut quads));
        let meshed = makings.map(|makings| Arc::new(Meshed { makings, quads: quads.clone() }));
        (quads, meshed)
    }

    /// The content unless the chunk is empty, and what to patch next time.
    pub(super) fn make(self, maps: MapChunks) -> Option<(ChunkContent, Option<Drawn>, Option<Arc<Meshed>>)> {
        let Self { own: Ingredients { key, .. }, level, size, kinds, options, .. } = &self;
        let tiles = self.own.tiles().clone();
        if tiles.is_empty() && self.objects.is_empty() && maps.is_empty() {
            return None;
        }
        let (quads, meshed) = self.quads(!maps.is_empty());
        let pooled =
            (!options.pooled.is_empty()).then(|| tiles.tiles_where(|_, tile| options.is_pooled(tile)));
        let pooled = pooled
            .into_iter()
            .flatten()
            .filter_map(|((pos, slot), tile)| Some(PlacedTile { cell: size.join(*key, pos)?, slot, tile }));
        let drawn = options.batches.then(|| {
            self.drawn.clone().unwrap_or_default().patched(&tiles, kinds, |tile| !options.is_pooled(tile))
        });
        let bent = options.batches.then(|| self.meshes.bend(kinds, tiles.loose().iter()));
        let mut colliders = Vec::new();
        if options.has_colliders(*level) {
            colliders = tiles.colliders(kinds);
            colliders.extend(Collider::of_ground(&quads));
            colliders.extend(self.meshes.bent_collider(kinds, &tiles, bent.as_ref()));
        }
        let content = ChunkContent {
            key: *key,
            level: *level,
            kinds: kinds.clone(),
            quads: if options.mesh.is_some() { quads } else { Quads::new() },
            bent: Arc::new(bent.unwrap_or_default()),
            batches: drawn.as_ref().map(|drawn| drawn.batches.clone()).unwrap_or_default(),
            pooled: pooled.collect(),
            colliders,
            objects: self.objects,
            maps,
            tiles,
        };
        Some((
            content,
            drawn.filter(|drawn| {
                drawn.batches.iter().next().is_some() || drawn.batches.tiles().next().is_some()
            }),
            meshed,
        ))
    }
}

impl Drawn {
    /// Brought in step with `chunk`, by changing only the instances that differ.
    fn patched(mut self, chunk: &ComposedChunk, kinds: &KindTable, wanted: impl Fn(Tile) -> bool) -> Self {
        let takes = |slot, tile| Batches::takes(kinds, slot, tile) && wanted(tile);
        let mut new = chunk.tiles_where(takes);
        let gone =
            |&((pos, slot), _): &(Place, Tile)| chunk.tile(slot, pos).is_none_or(|tile| !takes(slot, tile));
        let gone: Vec<_> = self.batches.tiles().filter(gone).collect();
        let mut restyled = Vec::new();
        new.retain(|&(place @ (pos, slot), tile)| {
            let is_new = self.batches.tile(place) != Some(tile);
            let old =
                self.micro[slot.index()].as_ref().filter(|_| !is_new).and_then(|states| states.get(pos));
            let (old, now) = (MicroState::of(old, kinds, tile), chunk.micro_changes(kinds, place));
            if let Some(block) = kinds.get(tile.kind()).and_then(|kind| kind.block()).filter(|_| old != now) {
                let mended =
                    old.iter().filter(|(pos, _)| now.binary_search_by_key(pos, |(own, _)| *own).is_err());
                let mended = mended
                    .filter_map(|&(pos, _)| Some((pos, block.tiles()[block.index_of(pos)?].1.appearance())));
                restyled.extend(mended.chain(now.iter().copied()).map(|(pos, look)| (place, pos, look)));
            }
            is_new
        });
        if !(gone.is_empty() && new.is_empty() && restyled.is_empty()) {
            let batches = Arc::make_mut(&mut self.batches);
            gone.into_iter().for_each(|(place, _)| _ = batches.remove(place));
            batches.spawn(kinds, new);
            batches.restyle(kinds, restyled);
        }
        if !self.batches.loose().eq(chunk.loose().iter().copied().filter(|own| own.1.bend().is_none())) {
            Arc::make_mut(&mut self.batches).set_loose(kinds, chunk.loose().iter().copied());
        }
        Self { micro: chunk.micro.clone(), ..self }
    }
}

impl ComposedChunk {
    /// Its tiles that are not cubes in the body slot and its loose instances, in batches. Blocks come as their micro-tiles, with
    /// the appearances that those have now.
    pub fn batches(&self, kinds: &KindTable) -> Batches {
        Arc::unwrap_or_clone(Drawn::default().patched(self, kinds, |_| true).batches)
    }
}
