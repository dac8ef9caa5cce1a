//! Who is travelling.

use super::NavError;
use super::error::require;
use std::fmt;
use std::sync::Arc;
use tilecraft_grid::{CellPos, Kind};
use tilecraft_world::{MapId, MapRef, WorldChunk, WorldError, WorldView};

/// The tag of what is swum in.
pub(super) const WATER: &str = "water";
/// The least and the greatest cost of a cell, where plain ground has 1.
pub(super) const COSTS: [f64; 2] = [1.0 / 16.0, 1000.0];

/// Which closed doors a unit goes through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doors {
    /// None.
    Never,
    /// Those that need no key, and those whose `key` is one of these.
    WithKeys(Vec<String>),
    /// All, locked or not.
    All,
}

type ReadCost = dyn Fn(&WorldView, CellPos) -> Result<Option<f64>, WorldError> + Send + Sync;

/// What one of the game's maps adds to the cost of a cell.
#[derive(Clone)]
pub(super) struct MapCost {
    pub(super) read: Arc<ReadCost>,
    pub(super) map: MapRef,
}

impl fmt::Debug for MapCost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MapCost").field(&self.map).finish()
    }
}

/// The size, abilities and likings of whoever travels. Lengths are in cells.
///
/// The default is one cell wide and tall, steps up or down one, takes slopes of one in one, opens doors that are not locked,
/// and does not swim.
#[derive(Clone, Debug)]
pub struct Unit {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) step: f64,
    pub(super) drop: f64,
    pub(super) slope: f64,
    pub(super) swims: bool,
    pub(super) has_diagonals: bool,
    pub(super) doors: Doors,
    /// Whether it passes trapdoors and the tiles that a game moves, as a player may.
    pub(super) moves_walls: bool,
    tags: Vec<(String, f64)>,
    pub(super) maps: Vec<MapCost>,
}

impl Default for Unit {
    fn default() -> Self {
        Self::new(1.0, 1.0)
    }
}

impl Unit {
    /// One of this size, with the default abilities. It needs a square of whole cells, at most 16 wide.
    pub fn new(width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            step: 1.0,
            drop: 1.0,
            slope: 1.0,
            swims: false,
            has_diagonals: true,
            doors: Doors::WithKeys(Vec::new()),
            moves_walls: false,
            tags: Vec::new(),
            maps: Vec::new(),
        }
    }

    /// With the highest ledge that it steps up.
    #[must_use]
    pub fn with_step(self, step: f64) -> Self {
        Self { step, ..self }
    }

    /// With the highest ledge that it steps or jumps down. It may be infinite. A unit that is wider than a cell drops no
    /// further than it steps.
    #[must_use]
    pub fn with_drop(self, drop: f64) -> Self {
        Self { drop, ..self }
    }

    /// With the steepest ramp, stairs or smooth ground that it takes, as the rise for each cell across.
    #[must_use]
    pub fn with_slope(self, slope: f64) -> Self {
        Self { slope, ..self }
    }

    /// Whether it swims on the surface of what has the tag `water`. If not, it keeps out of that.
    #[must_use]
    pub fn with_swimming(self, swims: bool) -> Self {
        Self { swims, ..self }
    }

    /// With the closed doors that it goes through.
    #[must_use]
    pub fn with_doors(self, doors: Doors) -> Self {
        Self { doors, ..self }
    }

    /// Whether it also moves diagonally, as it does by default. It never cuts a corner.
    #[must_use]
    pub fn with_diagonals(self, has_diagonals: bool) -> Self {
        Self { has_diagonals, ..self }
    }

    /// With the cost of a cell where it stands on or in a kind with this tag: from 1/16 to 1,000, where other ground
    /// costs 1. Infinity keeps it out. Of several tags, the highest cost above 1 is multiplied by the lowest below 1.
    #[must_use]
    pub fn with_cost(mut self, tag: impl Into<String>, cost: f64) -> Self {
        let tag = tag.into();
        self.tags.retain(|own| own.0 != tag);
        self.tags.push((tag, cost));
        self
    }

    /// With a cost that one of your maps adds to a cell, from the value in it or else in the cell below. `cost` gives 0 or
    /// more, and infinity keeps the unit out. It must always give the same for one value.
    #[must_use]
    pub fn with_map_cost<C: WorldChunk>(
        mut self,
        map: MapId<C>,
        cost: impl Fn(&C::Value) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.maps.push(MapCost {
            read: Arc::new(move |view, cell| Ok(view.composed_value(map, cell)?.as_ref().map(&cost))),
            map: map.into(),
        });
        self
    }

    pub(super) fn check(&self) -> Result<(), NavError> {
        let Self { width, height, .. } = *self;
        require(width > 0.0 && width <= 16.0, "a unit's width", "above 0 and at most 16", width)?;
        require(height > 0.0 && height <= 256.0, "a unit's height", "above 0 and at most 256", height)?;
        for (what, value) in [("step", self.step), ("drop", self.drop), ("slope", self.slope)] {
            require(value >= 0.0, &format!("a unit's {what}"), "0 or more", value)?;
        }
        self.tags.iter().try_for_each(|(tag, cost)| {
            let is_fine = (COSTS[0]..=COSTS[1]).contains(cost) || *cost == f64::INFINITY;
            require(is_fine, &format!("the cost of `{tag}`"), "from 1/16 to 1000, or infinite", *cost)
        })
    }

    /// How many cells it takes each way.
    pub(super) fn side(&self) -> u32 {
        self.width.ceil() as u32
    }

    pub(super) fn least_cost(&self) -> f64 {
        self.tags.iter().fold(1.0, |least, own| own.1.min(least))
    }

    pub(super) fn liking(&self, kind: &Kind) -> Liking {
        let costs = self.tags.iter().filter(|own| kind.has_tag(&own.0)).map(|own| own.1 as f32);
        let water = (!self.swims && kind.has_tag(WATER)).then_some(f32::INFINITY);
        costs.chain(water).map(|cost| Liking([cost; 2])).fold(Liking::PLAIN, Liking::and)
    }
}

/// The lowest and the highest cost of the tags that a unit meets in one place, with 1 among them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Liking([f32; 2]);

impl Liking {
    pub(super) const PLAIN: Self = Self([1.0; 2]);

    pub(super) fn and(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    pub(super) fn cost(self) -> f64 {
        f64::from(self.0[0] * self.0[1])
    }
}
