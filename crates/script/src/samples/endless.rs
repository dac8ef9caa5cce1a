//! Hills with no end, and the roads, villages and woods on them.

use super::hills::{Ground, HIGHEST, LOWEST, WATER_LEVEL};
use super::mountains::{Mountains, TALLEST};
use std::ops::RangeInclusive;
use tilecraft_brush::far::Sample;
use tilecraft_brush::{BrushEdit, BrushError, Column, Dice, Rect, Roll, Shape};
use tilecraft_grid::{ChunkKey, ChunkSize, Slot};
use tilecraft_world::{BrushGenerator, Generator, GeneratorId, TileChunk, World, WorldError};

/// The side of a region.
const SIDE: i32 = 192;
/// How far a village's streets run from its middle.
const STREET: i32 = 22;
/// How far above the hills a village may lie.
const FOOTHILLS: i32 = 24;
/// The hills are mirrored after this many columns, where an `f32` still tells neighbours well apart.
const MIRROR: i32 = 1 << 18;

/// Rolling hills and lakes in every direction. Each region of 192 by 192 columns has woods and, on dry ground, a
/// village with roads to its neighbours. They are all brushes, with names such as `village@2,-1`.
///
/// ```
/// use tilecraft::samples::EndlessHills;
/// use tilecraft::{Settings, Tileset, World};
///
/// let hills = EndlessHills::new(&World::new(), 7)?;
/// let mut world = World::generated(Settings::default(), Tileset::starter(), hills)?;
/// world.blocking(|world| world.edit_brushes(|edit| edit.remove("wood.0@500,-80")))?;
/// # Ok::<(), tilecraft::WorldError>(())
/// ```
#[derive(Clone, Debug)]
pub struct EndlessHills {
    ground: Ground,
    seed: u32,
    mountains: Option<Mountains>,
}

impl EndlessHills {
    /// Of the kinds of `world`. It lays brushes of the starter's styles `road`, `street`, `building` and `woods`.
    ///
    /// # Errors
    /// If its tileset lacks `stone`, `dirt`, `grass`, `sand` or `water`.
    pub fn new(world: &World, seed: u32) -> Result<Self, WorldError> {
        Ok(Self { ground: Ground::new(world)?, seed, mountains: None })
    }

    /// With ranges of snowy mountains among the hills, and all of cubes or all of smooth ground.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and if the tileset lacks `snow` or the smooth kinds.
    pub fn with_mountains(world: &World, seed: u32, is_smooth: bool) -> Result<Self, WorldError> {
        Ok(Self { mountains: Some(Mountains::new(world, is_smooth)?), ..Self::new(world, seed)? })
    }

    /// The y of the ground in a column, which may be a lake's bed.
    pub fn top(&self, column: Column) -> i32 {
        LOWEST + self.relief(column) as i32
    }

    /// Bounds for the tops of some columns. The ground rises by less than 3 cells in 2 along either axis.
    fn tops(&self, columns: Rect) -> [i32; 2] {
        let [wide, deep] = columns.size().map(|side| side.min(1024) as i32 / 2);
        let (middle, reach) = (self.top(columns.min().offset(wide, deep)), 3 * (wide + deep) / 2 + 8);
        [middle - reach, middle + reach]
    }

    fn relief(&self, column: Column) -> f32 {
        let [x, z] = [column.x, column.z]
            .map(|at| (at.wrapping_add(MIRROR / 2).rem_euclid(2 * MIRROR) - MIRROR).abs());
        let seed = self.seed.wrapping_mul(0x9E37_79B1);
        Ground::relief(seed, x, z) + self.mountains.as_ref().map_or(0.0, |_| Mountains::rise(seed, x, z))
    }

    /// The middle of the village in the region that has this column, unless that is all lake or mountain.
    pub fn village(&self, within: Column) -> Option<Column> {
        let corner = Column::new(within.x.div_euclid(SIDE) * SIDE, within.z.div_euclid(SIDE) * SIDE);
        let mut roll = self.roll("village", corner);
        let unevenness = |middle: Column| {
            let around = (-2..=2).flat_map(|dx| (-2..=2).map(move |dz| (dx * STREET / 2, dz * STREET / 2)));
            let tops = Vec::from_iter(around.map(|(dx, dz)| self.top(middle.offset(dx, dz))));
            let level = self.top(middle);
            let is_dry = tops.iter().all(|top| *top > WATER_LEVEL) && level <= HIGHEST + FOOTHILLS;
            is_dry.then(|| tops.iter().map(|top| top.abs_diff(level)).sum::<u32>())
        };
        let sites = (0..24).map(|_| somewhere(&mut roll, corner, 2 * STREET));
        sites.filter_map(|site| Some((unevenness(site)?, site))).min().map(|(_, site)| site)
    }

    fn roll(&self, what: &str, corner: Column) -> Roll {
        Dice::new(self.seed.into(), what).roll(corner.x, corner.z)
    }

    fn lay_village(&self, middle: Column, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        for (name, [dx, dz]) in [("east", [1, 0]), ("south", [0, 1])] {
            let along = |from: Column, by: i32| from.offset(dx * by, dz * by);
            edit.add_path("village", "street", &[along(middle, -STREET), middle, along(middle, STREET)])?;
            // The next region can work out the same village, so the road ends just where its street does.
            if let Some(next) = self.village(along(middle, SIDE)) {
                let (from, to) = (along(middle, STREET), along(next, -STREET));
                let half = (dx * (to.x - from.x) + dz * (to.z - from.z)) / 2;
                let turn = along(from, half);
                let back = if dx == 1 { Column::new(turn.x, to.z) } else { Column::new(to.x, turn.z) };
                let mut points = vec![from, turn, back, to];
                points.dedup();
                edit.add_path(&format!("road.{name}"), "road", &points)?;
            }
        }
        edit.set_area("inn", "building", &Shape::rect(middle.offset(4, 4), middle.offset(11, 9)))?;
        edit.set_storeys("inn", Some(2))
    }
}

/// A column of the region with this corner, at least `inset` from its border.
fn somewhere(roll: &mut Roll, corner: Column, inset: i32) -> Column {
    let [dx, dz] = [(); 2].map(|()| inset + roll.below((SIDE - 2 * inset) as u32) as i32);
    corner.offset(dx, dz)
}

impl BrushGenerator for EndlessHills {
    fn side(&self) -> u32 {
        SIDE as u32
    }

    fn brushes(&self, region: Rect, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let mut roll = self.roll("wood", region.min());
        for number in 0..3 {
            let shape = Shape::circle(somewhere(&mut roll, region.min(), 0), 18 + roll.below(24));
            edit.set_area(&format!("wood.{number}"), "woods", &shape)?;
        }
        self.village(region.min()).map_or(Ok(()), |middle| self.lay_village(middle, edit))
    }
}

impl Generator for EndlessHills {
    fn heights(&self, columns: Rect) -> Option<RangeInclusive<i32>> {
        Some(0..=self.mountains.as_ref().map_or(HIGHEST, |_| self.tops(columns)[1].min(HIGHEST + TALLEST)))
    }

    fn generate(&self, _: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk {
        match &self.mountains {
            Some(own) => {
                let tops = self.tops(Rect::of_stack(key.into(), size));
                own.chunk(key, size, tops[0], |column| LOWEST as f32 + self.relief(column))
            }
            None => self.ground.chunk(key, size, |column| Some(self.top(column))),
        }
    }

    fn sample(&self, column: Column) -> Option<Sample> {
        Some(match &self.mountains {
            Some(own) => own.sample(column, LOWEST as f32 + self.relief(column)),
            None => self.ground.sample(self.top(column)),
        })
    }

    fn brush_generator(&self) -> Option<&dyn BrushGenerator> {
        Some(self)
    }

    fn id(&self) -> Option<GeneratorId> {
        let name = match &self.mountains {
            None => "tilecraft.endless",
            Some(own) if own.is_smooth => "tilecraft.endless.mountains.smooth",
            Some(_) => "tilecraft.endless.mountains",
        };
        Some(GeneratorId::new(name, self.seed.into()))
    }
}
