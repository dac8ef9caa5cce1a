//! One chunk as it is seen.

use crate::TileChunk;
use crate::{RawValue, WorldError};
use std::sync::Arc;
use tilecraft_brush::{BrushError, Overlay};
use tilecraft_grid::{
    Block, Chunk, ChunkKey, Kind, KindTable, LocalBox, LocalPos, Loose, MaterialId, MicroPos, SharedChunk,
    Slot, Tile,
};
use tilecraft_morsels::Buffer;
use tilecraft_store::{Contents, LooseChunk, MapId, MicroChunk, MicroState};
use tilecraft_stream::Place;

/// The tiles of one chunk as they are seen: the base, with what brushes and pins make of it. Cloning
/// is cheap, and a slot that no brush touches shares the base's memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ComposedChunk {
    slots: [Option<SharedChunk<TileChunk>>; Slot::COUNT],
    pub(crate) micro: [Option<SharedChunk<MicroChunk>>; Slot::COUNT],
    /// Sorted, and not empty.
    loose: Option<Arc<[(LocalPos, Loose)]>>,
}

/// What is in memory of one chunk's base.
pub(crate) struct BaseChunk {
    /// Without the loose instances.
    tiles: ComposedChunk,
    /// Their kinds go by name, and are looked up only when the chunk is put together.
    loose: Option<(SharedChunk<LooseChunk>, Arc<KindTable>)>,
}

impl BaseChunk {
    pub(crate) fn new(contents: &Contents, key: ChunkKey) -> Self {
        let tiles = ComposedChunk {
            slots: Slot::ALL.map(|slot| contents.loaded_chunk(slot, key).cloned()),
            micro: Slot::ALL.map(|slot| contents.loaded_chunk(MapId::states_of(slot), key).cloned()),
            loose: None,
        };
        let loose = contents.loaded_chunk(MapId::LOOSE, key);
        Self { tiles, loose: loose.map(|chunk| (chunk.clone(), contents.kinds().clone())) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tiles.is_empty() && self.loose.is_none()
    }

    pub(crate) fn body(&self) -> Option<&SharedChunk<TileChunk>> {
        self.tiles.slot(Slot::Body)
    }

    fn instances(&self) -> Vec<(LocalPos, Loose)> {
        let mut found = Vec::new();
        if let Some((chunk, kinds)) = &self.loose {
            chunk.for_each_span(chunk.size().local_box(), |span, cell| {
                found
                    .extend(cell.instances(kinds).flat_map(|loose| span.iter().map(move |pos| (pos, loose))));
            });
        }
        found
    }

    /// As it is seen where there are no brushes.
    pub(crate) fn unpainted(self) -> ComposedChunk {
        ComposedChunk { loose: listed(self.instances()), ..self.tiles }
    }

    /// With what brushes make of it, as chunk `key`.
    pub(crate) fn painted(&self, key: ChunkKey, overlay: &Overlay) -> ComposedChunk {
        let local = |&(cell, loose): &(_, Loose)| (overlay.chunk_size().split(cell).1, loose);
        let removed = rustc_hash::FxHashSet::from_iter(overlay.removed_loose(key).iter().map(local));
        let mut loose = self.instances();
        loose.retain(|own| !removed.contains(own));
        loose.extend(overlay.loose(key).iter().map(local));
        ComposedChunk { loose: listed(loose), ..self.tiles.painted(key, overlay) }
    }
}

fn listed(mut loose: Vec<(LocalPos, Loose)>) -> Option<Arc<[(LocalPos, Loose)]>> {
    loose.sort_unstable();
    loose.dedup();
    (!loose.is_empty()).then(|| loose.into())
}

impl ComposedChunk {
    /// Its loose instances, each with its cell, sorted.
    #[inline]
    pub fn loose(&self) -> &[(LocalPos, Loose)] {
        self.loose.as_deref().unwrap_or_default()
    }

    /// The loose instances of one cell, sorted.
    pub fn loose_at(&self, pos: LocalPos) -> impl Iterator<Item = Loose> {
        let from = self.loose().partition_point(|own| own.0 < pos);
        self.loose()[from..].iter().take_while(move |own| own.0 == pos).map(|own| own.1)
    }

    /// The tiles of one slot, unless it has none.
    #[inline(always)]
    pub fn slot(&self, slot: Slot) -> Option<&SharedChunk<TileChunk>> {
        self.slots[slot.index()].as_ref()
    }

    /// The tile in one slot of one cell.
    #[inline(always)]
    pub fn tile(&self, slot: Slot, pos: LocalPos) -> Option<Tile> {
        *self.slot(slot)?.cell(pos)
    }

    /// The micro-tiles of the block in a place that no longer look as they began, by place.
    pub fn micro_changes(&self, kinds: &KindTable, (pos, slot): Place) -> &[(MicroPos, u8)] {
        let state = self.micro[slot.index()].as_ref().and_then(|states| states.get(pos));
        state.and_then(|_| self.tile(slot, pos)).map_or(&[], |tile| MicroState::of(state, kinds, tile))
    }

    /// Its tiles that pass a test. A slot that has none of them costs only its palette.
    pub(crate) fn tiles_where(&self, test: impl Fn(Slot, Tile) -> bool) -> Vec<(Place, Tile)> {
        let mut found = Vec::new();
        for (slot, tiles) in Slot::ALL.into_iter().filter_map(|slot| Some((slot, self.slot(slot)?))) {
            // A palette may list tiles that are gone, but it is far quicker to go through than the bricks.
            let may_pass = match tiles.bricks() {
                Some(bricks) => bricks.palette().iter().flatten().any(|&tile| test(slot, tile)),
                None => tiles.values().any(|&tile| test(slot, tile)),
            };
            if may_pass {
                tiles.for_each_span(tiles.size().local_box(), |span, &tile| {
                    if test(slot, tile) {
                        found.extend(span.iter().map(|pos| ((pos, slot), tile)));
                    }
                });
            }
        }
        found
    }

    /// These base tiles of chunk `key`, with what brushes make of them.
    fn painted(&self, key: ChunkKey, overlay: &Overlay) -> Self {
        let mut micro = self.micro.clone();
        // A state in the base, such as one that a game has given the block since, lies over the prefab's.
        for states in overlay.block_states(key).chunk_by(|a, b| a.0 == b.0) {
            let (own, size) = (&mut micro[states[0].0.index()], overlay.chunk_size());
            let mut chunk = own.as_deref().cloned().unwrap_or_else(|| MicroChunk::new(size));
            for (local, data) in states.iter().map(|(_, cell, data)| (size.split(*cell).1, data)) {
                if chunk.get(local).is_none() {
                    chunk.set(local, raw_data(data).ok().and_then(|value| value.decode().ok()));
                }
            }
            *own = (!chunk.is_empty()).then(|| chunk.into());
        }
        Self { slots: Slot::ALL.map(|slot| overlay.compose(key, slot, self.slot(slot))), micro, loose: None }
    }

    /// Only its tiles and loose instances in `area`.
    #[must_use]
    pub fn cut_to(&self, area: LocalBox) -> Self {
        let cut = |tiles: &SharedChunk<TileChunk>| {
            if area.encloses(tiles.size().local_box()) {
                return Some(tiles.clone());
            }
            let mut part = TileChunk::new(tiles.size());
            tiles.for_each_span(area.intersection(tiles.size().local_box())?, |span, tile| {
                part.fill(span, Some(tile))
            });
            (!part.is_empty()).then(|| part.into())
        };
        Self {
            slots: self.slots.each_ref().map(|tiles| tiles.as_ref().and_then(cut)),
            micro: self.micro.clone(),
            loose: listed(self.loose().iter().copied().filter(|own| area.contains(own.0)).collect()),
        }
    }

    /// The materials of its cubes, those in blocks too, sorted.
    pub fn materials(&self, kinds: &KindTable) -> Vec<MaterialId> {
        let kind = |tile: &Tile| kinds.get(tile.kind());
        let slots = Slot::ALL.into_iter().filter_map(|slot| self.slot(slot));
        let mut ids = Vec::from_iter(slots.flat_map(|tiles| tiles.values()).map(|tile| tile.kind()));
        ids.extend(self.loose().iter().map(|(_, loose)| loose.tile().kind()));
        ids.sort_unstable();
        ids.dedup();
        let own = ids.into_iter().filter_map(|id| kinds.get(id));
        let micro =
            own.clone().filter_map(Kind::block).flat_map(Block::tiles).filter_map(|(_, tile)| kind(tile));
        let mut materials = Vec::from_iter(own.chain(micro).flat_map(Kind::materials).copied());
        materials.sort_unstable();
        materials.dedup();
        materials
    }

    /// Whether it may have smooth ground.
    pub fn has_smooth(&self, kinds: &KindTable) -> bool {
        self.slot(Slot::Body).is_some_and(|body| tilecraft_cubegroup::has_smooth(&**body, kinds))
    }

    /// Whether no slot has a tile, and there is no loose instance.
    pub fn is_empty(&self) -> bool {
        self.slots.iter().all(Option::is_none) && self.loose.is_none()
    }
}

/// A prefab's [data](tilecraft_brush::Content::Data) as a value.
pub(crate) fn raw_data(data: &Buffer) -> Result<RawValue, WorldError> {
    let bytes = data.load()?;
    let version = bytes.first_chunk().ok_or(BrushError::BadPrefab("a cell's data has no version".into()))?;
    Ok(RawValue::Encoded { version: u16::from_be_bytes(*version), bytes: bytes.slice(2..) })
}
