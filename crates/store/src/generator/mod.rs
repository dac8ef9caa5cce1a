//! Worlds whose base cells and brushes are computed.

mod brushes;
mod level;
mod maps;
mod regions;
mod writing;

pub use brushes::BrushGenerator;
pub use maps::GeneratedMap;

pub(crate) use brushes::{Laid, Planner};
pub(crate) use level::{Extent, Generated};
pub(crate) use regions::{RegionGrid, RegionKey, range_of};

use crate::TileChunk;
use std::ops::RangeInclusive;
use tilecraft_brush::far::Sample;
use tilecraft_brush::{Column, Dice, Rect};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, KindTable, Slot, StackKey, Strides, Tile};

/// Computes the base tiles of a [generated world](crate::Store::generated), a chunk at a time and on any
/// thread. Each answer must be the same every time, since chunks are freed and made again.
///
/// ```
/// use std::ops::RangeInclusive;
/// use tilecraft::brush::Rect;
/// use tilecraft::grid::Chunk;
/// use tilecraft::*;
///
/// /// One chunk's depth of ground, for ever.
/// struct Plain(Tile);
///
/// impl Generator for Plain {
///     fn heights(&self, _: Rect) -> Option<RangeInclusive<i32>> {
///         Some(-1..=-1)
///     }
///
///     fn generate(&self, _: Slot, _: ChunkKey, size: ChunkSize) -> TileChunk {
///         let mut chunk = TileChunk::new(size);
///         chunk.fill(size.local_box(), Some(&self.0));
///         chunk
///     }
/// }
///
/// let tileset = Tileset::starter();
/// let grass = Tile::new(tileset.kinds().find("grass").unwrap());
/// let mut world = World::generated(Settings::default(), tileset, Plain(grass))?;
/// assert_eq!(world.blocking(|world| world.composed(Slot::Body, [1 << 30, -1, 7]))?, Some(grass));
/// # Ok::<(), WorldError>(())
/// ```
pub trait Generator: Send + Sync + 'static {
    /// The lowest and highest y at which there may be a tile in `columns`; `None` if there is none. Only
    /// the chunks that this touches are generated. It is asked often and on the host's thread, so prefer a
    /// quick, loose answer to a slow, tight one.
    fn heights(&self, columns: Rect) -> Option<RangeInclusive<i32>>;

    /// One slot of one chunk. Its tiles have the kind ids of the tileset that the world was made with.
    fn generate(&self, slot: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk;

    /// The highest ground of a column and any water over that, as [`generate`](Self::generate) makes them. A far view asks
    /// for one column in many. By default there is no answer, and it has whole chunks generated, which takes
    /// hundreds of times as long.
    fn sample(&self, _column: Column) -> Option<Sample> {
        None
    }

    /// The slots that it fills; by default only the body.
    fn slots(&self) -> &[Slot] {
        &[Slot::Body]
    }

    /// Only the chunks that touch these columns are generated; by default, all are.
    fn columns(&self) -> Rect {
        Rect::EVERYWHERE
    }

    /// The game's own maps that it fills; by default none.
    fn maps(&self) -> Vec<GeneratedMap> {
        Vec::new()
    }

    /// What lays its roads, villages and forests; by default it has none.
    fn brush_generator(&self) -> Option<&dyn BrushGenerator> {
        None
    }

    /// Its name and seed. A savegame keeps them, and [resumes](crate::Store::resume) only on the same.
    ///
    /// Without them it is known by a sample of the chunks that it makes. That can miss a rare feature, and
    /// takes any change to the sample for another generator.
    fn id(&self) -> Option<GeneratorId> {
        None
    }
}

/// Which [`Generator`] made a world's ground, and from which seed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct GeneratorId {
    /// Empty for a generator that gave no [id](Generator::id).
    pub name: String,
    /// For a generator that gave no id, a hash of a sample of its chunks.
    pub seed: u64,
}

tilecraft_codec::impl_value!(GeneratorId { name, seed });

impl GeneratorId {
    /// Change the name when the same seed stops giving ground that old savegames suit.
    pub fn new(name: impl Into<String>, seed: u64) -> Self {
        Self { name: name.into(), seed }
    }

    pub(crate) fn of(generator: &dyn Generator, size: ChunkSize, kinds: &KindTable) -> Self {
        generator.id().unwrap_or_else(|| Self::new("", fingerprint(generator, size, kinds)))
    }

    pub(crate) fn ground(id: &Option<Self>) -> String {
        match id {
            None => "ground that no generator made".into(),
            Some(Self { name, seed }) if name.is_empty() => format!("the ground of generator {seed:016x}"),
            Some(Self { name, seed }) => format!("the ground of generator `{name}` with seed {seed}"),
        }
    }
}

/// A hash of the chunks on the way to the surface in a few stacks. Savegames hold it, so it never changes.
fn fingerprint(generator: &dyn Generator, size: ChunkSize, kinds: &KindTable) -> u64 {
    let columns = generator.columns();
    let (min, max, mut hash) = (columns.min(), columns.max(), 0u64);
    let code = |tile: &Tile| {
        let pose = u64::from(tile.orientation().index()) << 8 | u64::from(tile.appearance());
        Dice::new(pose, kinds.get(tile.kind()).map_or("", |kind| &kind.name)).roll(0, 0).bits()
    };
    let (mut codes, [x, y, _]) = (vec![0; size.volume()], size.to_array().map(|side| side as usize));
    let mut is_empty = |key: ChunkKey| {
        let mut is_empty = true;
        for slot in Slot::ALL.into_iter().filter(|slot| generator.slots().contains(slot)) {
            let chunk = generator.generate(slot, key, size);
            if chunk.size() == size && !chunk.is_empty() {
                chunk.read_into(size.local_box(), &mut codes, Strides { y: x, z: x * y }, 0, code);
                let place = [key.x, key.y, key.z, slot.index() as i32].map(|number| number as u64);
                let step =
                    |hash: u64, code: &u64| (hash.rotate_left(23) ^ code).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                (hash, is_empty) = (place.iter().chain(&codes).fold(hash, step), false);
            }
        }
        is_empty
    };
    let places = [[min.x.midpoint(max.x), min.z.midpoint(max.z)], [40, 70], [-300, 200], [5000, -3000]];
    for [x, z] in places.into_iter().filter(|_| !columns.is_empty()) {
        let stack = StackKey::from(size.key_of([x.clamp(min.x, max.x), 0, z.clamp(min.z, max.z)].into()));
        let Some(heights) = generator.heights(Rect::of_stack(stack, size).intersection(columns)) else {
            continue;
        };
        let [mut low, mut high] =
            [heights.start(), heights.end()].map(|y| i64::from(size.key_of([0, *y, 0].into()).y));
        while low <= high {
            let middle = low + (high - low) / 2;
            if is_empty(stack.at(middle as i32)) { high = middle - 1 } else { low = middle + 1 }
        }
    }
    hash
}
