//! How a world is cut into regions, and how the id or the name of a generated object leads back to its region.

use std::fmt;
use std::ops::RangeInclusive;
use tilecraft_brush::{Column, MAX_COORDINATE, Rect, Rules};
use tilecraft_grid::StackKey;
use tilecraft_morsels::ObjectId;

/// With the least, the keys of all regions in which there can be brushes fit an id.
pub(super) const SIDES: RangeInclusive<u32> = 128..=65_536;
/// A brush type that is added later may look this far, with what it has along its line.
const LEAST_REACH: u32 = 96;

/// No brush reads or writes farther from its nodes or its shape.
pub(crate) fn range_of(rules: &Rules) -> u32 {
    let styles = rules.area_styles().chain(rules.network_styles());
    2 * styles.filter_map(|style| rules.reach(style)).fold(LEAST_REACH, u32::max)
}

/// Counts a generator's regions from the one whose low corner is the origin. Stored regions only have a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RegionKey {
    x: i32,
    z: i32,
}

impl RegionKey {
    /// No region has this key, so it serves for the ids of a generator's prefabs.
    pub(super) const NONE: Self = Self { x: -1 << 23, z: 0 };

    pub(crate) fn stored(number: u32) -> Self {
        Self { x: (number % 8) as i32, z: (number / 8) as i32 }
    }

    /// Undoes [`stored`](Self::stored).
    pub(crate) fn number(self) -> u32 {
        self.z as u32 * 8 + self.x as u32
    }

    /// The id of one of its objects: 24 bits each for x and z, and then the number. Savegames hold these.
    pub(super) fn id(self, number: u16) -> ObjectId {
        let [x, z] = [self.x, self.z].map(|part| u64::from(part as u32 & 0xFF_FFFF));
        ObjectId::from_bits(x << 40 | z << 16 | u64::from(number))
    }

    /// The region that would have made an object with this id. Every id gives one.
    pub(crate) fn of_id(id: ObjectId) -> Self {
        let bits = id.to_bits() as i64;
        Self { x: (bits >> 40) as i32, z: (bits << 24 >> 40) as i32 }
    }

    /// The full name of one of its brushes.
    pub(super) fn name(self, own: &str) -> String {
        format!("{own}@{self}")
    }

    /// The region that would have made a brush with this name, or the placement that shows such a brush.
    pub(crate) fn of_name(name: &str) -> Option<Self> {
        let (_, key) = name.rsplit_once('@')?;
        let (x, z) = key.split('/').next()?.split_once(',')?;
        Some(Self { x: x.parse().ok()?, z: z.parse().ok()? })
    }
}

impl From<RegionKey> for StackKey {
    fn from(RegionKey { x, z }: RegionKey) -> Self {
        Self { x, z }
    }
}

impl fmt::Display for RegionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.z)
    }
}

/// The regions of one generator.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RegionGrid {
    side: u32,
    /// There is a region wherever one touches these.
    columns: Rect,
    /// See [`range_of`].
    range: u32,
}

impl RegionGrid {
    /// `side` is one of [`SIDES`]. There are no regions whose brushes could be out of range.
    pub(super) fn new(side: u32, columns: Rect, rules: &Rules) -> Self {
        let last = MAX_COORDINATE - 2 * side as i32;
        Self { side, columns: columns.intersection(Rect::new([-last; 2], [last; 2])), range: 0 }.under(rules)
    }

    /// The same regions, painted with other styles.
    pub(super) fn under(self, rules: &Rules) -> Self {
        Self { range: range_of(rules), ..self }
    }

    /// How far from the generator's columns a generated brush can matter.
    pub(super) fn margin(self) -> u32 {
        2 * self.side + self.range
    }

    fn key_of(self, column: Column) -> RegionKey {
        let side = self.side as i32;
        RegionKey { x: column.x.div_euclid(side), z: column.z.div_euclid(side) }
    }

    /// The columns of a region, if there is such a one.
    pub(crate) fn columns(self, key: RegionKey) -> Option<Rect> {
        let side = self.side as i32;
        let low = [key.x.checked_mul(side)?, key.z.checked_mul(side)?];
        let own = Rect::new(low, [low[0].checked_add(side - 1)?, low[1].checked_add(side - 1)?]);
        own.intersects(self.columns).then_some(own)
    }

    /// Where the brushes of the region with these columns must lie.
    pub(super) fn allowed(self, region: Rect) -> Rect {
        region.grown(self.side)
    }

    /// The regions that touch some columns.
    pub(super) fn touching(self, columns: Rect) -> impl Iterator<Item = RegionKey> {
        let columns = Some(columns.intersection(self.columns)).filter(|columns| !columns.is_empty());
        columns.into_iter().flat_map(move |columns| {
            let (low, high) = (self.key_of(columns.min()), self.key_of(columns.max()));
            (low.z..=high.z).flat_map(move |z| (low.x..=high.x).map(move |x| RegionKey { x, z }))
        })
    }

    /// The regions whose brushes can matter to some columns.
    pub(crate) fn around(self, columns: Rect) -> impl Iterator<Item = RegionKey> {
        self.touching(columns.grown(self.side + self.range))
    }
}
