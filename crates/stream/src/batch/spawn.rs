//! Spawning in bulk: what a tile is made of is worked out once for all its placements.

use super::{Batch, BatchKey, Batches, FAMILY, Instance, Mover, Place, Spawned, Spot, new_revision};
use tilecraft_grid::{Chunk, Kind, KindTable, Slot, Tile};

/// One instance of a tile, from the centre of the tile's cell.
pub(super) struct Part {
    pub(super) batch: u32,
    /// Which of the tile's spots is its.
    pub(super) number: u32,
    pub(super) instance: Instance,
}

impl Batches {
    /// Whether a tile is drawn as instances. A cube or smooth ground in the body slot is meshed instead.
    pub fn takes(kinds: &KindTable, slot: Slot, tile: Tile) -> bool {
        let is_meshed = |kind: &Kind| slot == Slot::Body && kind.is_voxel() && kind.boxes().is_none();
        !kinds.get(tile.kind()).is_some_and(|kind| is_meshed(kind) || kind.is_unseen())
    }

    /// [Spawns](Self::spawn) the tiles of one slot of a chunk.
    ///
    /// ```
    /// use tilecraft_stream::Batches;
    /// use tilecraft_stream::grid::{CellBox, ChunkKey, Kind, KindTable, Look, Map, Slot, Tile};
    ///
    /// let mut kinds = KindTable::new();
    /// let post = kinds.add(Kind::new("post", Look::Model(vec!["post.glb".into()])))?;
    /// let mut map: Map<Tile> = Map::default();
    /// map.fill(CellBox::new([0, 0, 0], [4, 0, 0]), Tile::new(post))?;
    ///
    /// let mut batches = Batches::new();
    /// batches.spawn_chunk(&kinds, Slot::Body, &**map.chunk(ChunkKey::ZERO).unwrap());
    /// assert_eq!(Vec::from_iter(batches.iter().map(|batch| batch.instances().len())), [5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn_chunk(&mut self, kinds: &KindTable, slot: Slot, chunk: &impl Chunk<Value = Tile>) {
        let mut tiles = Vec::new();
        chunk.for_each_span(chunk.size().local_box(), |span, &tile| {
            if Self::takes(kinds, slot, tile) {
                tiles.extend(span.iter().map(|pos| ((pos, slot), tile)));
            }
        });
        self.spawn(kinds, tiles);
    }

    /// Adds the instances of tiles, in place of whatever those places held. Tiles that it does not
    /// [take](Self::takes) just empty their places. Give it as many at once as you can.
    pub fn spawn(&mut self, kinds: &KindTable, tiles: impl IntoIterator<Item = (Place, Tile)>) {
        let mut tiles = Vec::from_iter(tiles);
        // Of several tiles for one place, the last counts.
        tiles.reverse();
        tiles.sort_by_key(|(place, _)| *place);
        tiles.dedup_by_key(|(place, _)| *place);
        tiles.retain(|&(place, tile)| {
            self.remove(place);
            let taken = Self::takes(kinds, place.1, tile);
            let moves = taken && kinds.get(tile.kind()).is_some_and(|kind| kind.moves);
            if moves {
                let mut batches = Self::new();
                batches.spawn_alike(kinds, &[(place, tile)]);
                self.movers.insert(place, Mover { place, tile, batches });
            }
            taken && !moves
        });
        tiles.sort_by_key(|(_, tile)| tile.to_bits());
        let groups = || tiles.chunk_by(|a, b| a.1 == b.1);
        let parts: Vec<_> = groups().map(|alike| self.parts(kinds, alike[0].1)).collect();
        let mut counts = vec![0; self.batches.len()];
        for (alike, parts) in groups().zip(&parts) {
            parts.iter().for_each(|part| counts[part.batch as usize] += alike.len());
        }
        self.spawned.reserve(tiles.len());
        self.spots.reserve(counts.iter().sum());
        for (batch, count) in self.batches.iter_mut().zip(counts) {
            batch.instances.reserve(count);
            batch.owners.reserve(count);
        }
        groups().zip(&parts).for_each(|(alike, parts)| self.place(kinds, alike, parts));
    }

    fn spawn_alike(&mut self, kinds: &KindTable, alike: &[(Place, Tile)]) {
        let parts = self.parts(kinds, alike[0].1);
        self.place(kinds, alike, &parts);
    }

    fn place(&mut self, kinds: &KindTable, alike: &[(Place, Tile)], parts: &[Part]) {
        let count = parts.len() as u32;
        let (mut spare, mut end) = (self.spare.get_mut(&count), self.spots.len() as u32);
        let mut parents = Vec::with_capacity(alike.len());
        let (kind, turn) = (kinds.get(alike[0].1.kind()), alike[0].1.orientation());
        let pivots =
            Slot::ALL.map(|slot| kind.map_or([0; 3], |kind| kind.pivot(slot, turn)).map(|v| v as f32 + 0.5));
        for &(place, tile) in alike {
            let first = spare.as_mut().and_then(|spare| spare.pop()).unwrap_or_else(|| {
                end += count;
                end - count
            });
            self.spawned.insert(place, Spawned { tile, first, count });
            let (cell, pivot) = (place.0.to_array(), pivots[place.1.index()]);
            parents.push((first, [0, 1, 2].map(|axis| cell[axis] as f32 + pivot[axis])));
        }
        self.spots.resize(end as usize, Spot::default());
        let revision = new_revision();
        for parts in parts.chunk_by(|a, b| a.batch == b.batch) {
            let batch = &mut self.batches[parts[0].batch as usize];
            for &(first, centre) in &parents {
                for (part, index) in parts.iter().zip(batch.instances.len() as u32..) {
                    self.spots[(first + part.number) as usize] = Spot { batch: part.batch, index };
                }
                batch.owners.extend(parts.iter().map(|part| first + part.number));
                batch.instances.extend(parts.iter().map(|Part { instance, .. }| Instance {
                    centre: std::array::from_fn(|axis| centre[axis] + instance.centre[axis]),
                    ..*instance
                }));
            }
            batch.grew(revision);
        }
    }

    /// What a tile is made of, by batch.
    pub(super) fn parts(&mut self, kinds: &KindTable, tile: Tile) -> Vec<Part> {
        let mut last = None;
        let mut part = |number, own: Tile, micro, scale: [f32; 3], centre| {
            let (kind, mirrored) = (own.kind(), own.orientation().is_mirrored());
            let key = BatchKey { kind, appearance: 0, mirrored, micro, scale: scale.map(f32::to_bits) };
            let family =
                last.filter(|(last, _)| *last == key).map_or_else(|| self.family(key), |(_, family)| family);
            last = Some((key, family));
            let instance = Instance { centre, pose: own.orientation().index().into() };
            Part { batch: family + u32::from(own.appearance()), number, instance }
        };
        let Some((kind, block)) = kinds.get(tile.kind()).and_then(|kind| Some((kind, kind.block()?))) else {
            return vec![part(0, tile, false, [1.0; 3], [0.0; 3])];
        };
        let (turn, step) = (tile.orientation(), block.step(kind.footprint));
        let mut parts = Vec::from_iter(block.tiles().iter().zip(0..).map(|(&(pos, micro), number)| {
            let scale = micro.orientation().inverse().apply_size(step);
            part(number, micro.turned(turn), true, scale, turn.apply(block.centre(pos, kind.footprint)))
        }));
        parts.sort_by_key(|part| part.batch);
        parts
    }

    /// The first batch of the family whose first has this key.
    fn family(&mut self, key: BatchKey) -> u32 {
        *self.families.entry(key).or_insert_with(|| {
            self.batches
                .extend((0..Tile::APPEARANCES).map(|appearance| Batch::new(BatchKey { appearance, ..key })));
            (self.batches.len() - FAMILY) as u32
        })
    }
}
