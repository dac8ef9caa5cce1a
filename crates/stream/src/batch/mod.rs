//! Model tiles, micro-tiles and loose instances, grouped for instanced drawing.

mod far;
mod instance;
mod loose;
mod spawn;

pub use instance::{Batch, BatchKey, Instance, Matrix};

use instance::{multiply, new_revision};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tilecraft_grid::{KindTable, LocalPos, Loose, MicroPos, Slot, Tile};

/// A place in a chunk that holds one tile.
pub type Place = (LocalPos, Slot);

/// The batches of a family differ only in appearance, and lie side by side in its order.
const FAMILY: usize = Tile::APPEARANCES as usize;

/// Few enough that all they touch stays in the first cache.
const RESTYLED_AT_ONCE: usize = 128;

/// Where an instance is.
#[derive(Clone, Copy, Debug, Default)]
struct Spot {
    batch: u32,
    index: u32,
}

#[derive(Clone, Copy, Debug)]
struct Spawned {
    tile: Tile,
    /// Its spots: one, or one for each micro-tile of its block.
    first: u32,
    count: u32,
}

/// The instances of one chunk: a [`Batch`] for each mesh, which one draw call can draw.
///
/// A transform is computed once, when its tile is spawned. Each later change touches only the batches that
/// it concerns, and raises their [revision](Batch::revision).
///
/// ```
/// use tilecraft_grid::{Block, Kind, KindTable, LocalPos, Look, MicroPos, Slot, Tile};
/// use tilecraft_stream::Batches;
///
/// let mut kinds = KindTable::new();
/// let brick = Tile::new(kinds.add(Kind::new("brick", Look::Model(vec!["whole".into(), "broken".into()])))?);
/// let bricks = Block::new([2, 2, 1], [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]].map(|at| (at, brick)))?;
/// let wall = Tile::new(kinds.add(Kind::new("wall", Look::Block(bricks)))?);
///
/// let mut batches = Batches::new();
/// batches.spawn(&kinds, (0..10).map(|x| ((LocalPos::new(x, 0, 0), Slot::Body), wall)));
/// batches.restyle(&kinds, [((LocalPos::new(3, 0, 0), Slot::Body), MicroPos::new([1, 1, 0]).unwrap(), 1)]);
///
/// let counts: Vec<_> = batches.iter().map(|batch| batch.instances().len()).collect();
/// assert_eq!(counts, [39, 1]);
/// # Ok::<(), tilecraft_grid::KindError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Batches {
    batches: Vec<Batch>,
    /// The first batch of each family, by its key.
    families: FxHashMap<BatchKey, u32>,
    spawned: FxHashMap<Place, Spawned>,
    /// Sorted.
    loose: Vec<((LocalPos, Loose), Spawned)>,
    spots: Vec<Spot>,
    /// The starts of the unused runs of `spots`, by length.
    spare: FxHashMap<u32, Vec<u32>>,
    movers: BTreeMap<Place, Mover>,
}

/// A tile of a kind that [moves](tilecraft_grid::Kind::moves), with batches of its own.
#[derive(Clone, Debug)]
pub struct Mover {
    place: Place,
    tile: Tile,
    batches: Batches,
}

impl Mover {
    /// Where it rests.
    pub fn place(&self) -> Place {
        self.place
    }

    /// What it is.
    pub fn tile(&self) -> Tile {
        self.tile
    }

    /// Its instances at rest. Draw them under one parent transform, and they follow it.
    pub fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.batches.iter()
    }

    /// Each of its instances after `motion`, which is in cells and about the centre of its own cell.
    pub fn matrices(&self, motion: Matrix) -> impl Iterator<Item = (BatchKey, Matrix)> {
        let centre = self.place.0.to_array().map(|v| v as f32 + 0.5);
        let shift = |by: [f32; 3]| [[1.0, 0.0, 0.0, by[0]], [0.0, 1.0, 0.0, by[1]], [0.0, 0.0, 1.0, by[2]]];
        let parent = multiply(shift(centre), multiply(motion, shift(centre.map(|v| -v))));
        self.batches()
            .flat_map(move |batch| batch.matrices().map(move |own| (batch.key(), multiply(parent, own))))
    }
}

impl Batches {
    /// With no instances.
    pub fn new() -> Self {
        Self::default()
    }

    /// The batches of the static tiles. One that has lost its last instance is still here, and empty.
    pub fn iter(&self) -> impl Iterator<Item = &Batch> {
        self.batches.iter().filter(|batch| batch.revision > 0 && !batch.key.is_gone())
    }

    /// The tiles that the game moves, by place.
    pub fn movers(&self) -> impl Iterator<Item = &Mover> {
        self.movers.values()
    }

    /// Every batch, with the movers at rest.
    pub fn at_rest(&self) -> impl Iterator<Item = &Batch> {
        self.iter().chain(self.movers().flat_map(Mover::batches))
    }

    /// How many instances there are to draw.
    pub fn len(&self) -> usize {
        self.at_rest().map(|batch| batch.instances.len()).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every tile that was spawned, in no particular order.
    pub fn tiles(&self) -> impl Iterator<Item = (Place, Tile)> {
        let fixed = self.spawned.iter().map(|(place, spawned)| (*place, spawned.tile));
        fixed.chain(self.movers().map(|mover| (mover.place, mover.tile)))
    }

    /// The tile that was spawned in a place.
    pub fn tile(&self, place: Place) -> Option<Tile> {
        self.spawned.get(&place).map(|spawned| spawned.tile).or_else(|| Some(self.movers.get(&place)?.tile))
    }

    /// Takes away the instances of the tile in a place.
    pub fn remove(&mut self, place: Place) -> Option<Tile> {
        let Some(spawned) = self.spawned.remove(&place) else {
            return self.movers.remove(&place).map(|mover| mover.tile);
        };
        self.release(spawned, new_revision());
        Some(spawned.tile)
    }

    fn release(&mut self, Spawned { first, count, .. }: Spawned, revision: u64) {
        (first..first + count).for_each(|spot| _ = self.take_out(spot, revision));
        self.spare.entry(count).or_default().push(first);
    }

    /// Gives micro-tiles other appearances, in constant time each, and returns how many changed. Each is named
    /// by its block's place and its own. Any that is not there, or an appearance above 15, is passed over.
    pub fn restyle(
        &mut self,
        kinds: &KindTable,
        changes: impl IntoIterator<Item = (Place, MicroPos, u8)>,
    ) -> usize {
        let (mut group, mut changed) = (Vec::new(), 0);
        for (place, pos, appearance) in changes.into_iter().filter(|change| change.2 < Tile::APPEARANCES) {
            if let Some(spot) = self.spot(kinds, place, pos) {
                group.push((spot, appearance));
            } else if let Some(Mover { batches, .. }) = self.movers.get_mut(&place) {
                changed += batches
                    .spot(kinds, place, pos)
                    .map_or(0, |spot| batches.restyle_spots(&[(spot, appearance)]));
            }
            if group.len() == RESTYLED_AT_ONCE {
                changed += self.restyle_spots(&group);
                group.clear();
            }
        }
        changed + self.restyle_spots(&group)
    }

    #[inline]
    fn spot(&self, kinds: &KindTable, place: Place, pos: MicroPos) -> Option<u32> {
        let Spawned { tile, first, count } = *self.spawned.get(&place)?;
        let index = kinds.get(tile.kind())?.block()?.index_of(pos)? as u32;
        (index < count).then_some(first + index)
    }

    fn restyle_spots(&mut self, changes: &[(u32, u8)]) -> usize {
        // A move waits for two cache misses, one after the other. In these short loops, those of many moves overlap.
        let spots = || changes.iter().map(|&(spot, _)| self.spots[spot as usize]);
        std::hint::black_box(spots().fold(0, |bits, spot| bits ^ spot.index));
        std::hint::black_box(spots().fold(0, |bits, Spot { batch, index }| {
            let batch = &self.batches[batch as usize];
            bits ^ batch.instances[index as usize].pose ^ batch.owners[index as usize]
        }));
        let (mut changed, revision) = (0, new_revision());
        for &(spot, appearance) in changes {
            let old = self.spots[spot as usize].batch;
            let new = old - old % FAMILY as u32 + u32::from(appearance);
            if new != old {
                let instance = self.take_out(spot, revision);
                let batch = &mut self.batches[new as usize];
                self.spots[spot as usize] = Spot { batch: new, index: batch.instances.len() as u32 };
                batch.instances.push(instance);
                batch.owners.push(spot);
                batch.grew(revision);
                changed += 1;
            }
        }
        changed
    }

    #[inline(always)]
    fn take_out(&mut self, spot: u32, revision: u64) -> Instance {
        let Spot { batch, index } = self.spots[spot as usize];
        let batch = &mut self.batches[batch as usize];
        if let Some(&last) = batch.owners.last() {
            self.spots[last as usize].index = index;
        }
        batch.swap_remove(index as usize, revision)
    }
}
