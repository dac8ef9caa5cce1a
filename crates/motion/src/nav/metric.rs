//! What moves cost, in integers, so that every platform finds the same route.

use super::Unit;
use super::links::WAYS;
use super::unit::COSTS;
use tilecraft_grid::CellPos;

/// The cost of a cell of plain ground.
const PLAIN: f64 = 32.0;
/// The length of the shorter level side of a cell. Its diagonal is then very nearly a whole number.
const LENGTH: f64 = 70.0;

pub(super) fn fixed_cost(cost: f64) -> u16 {
    (cost.clamp(COSTS[0], COSTS[1]) * PLAIN).round() as u16
}

/// A sum of [steps](Metric::step), in cells of plain ground.
pub(super) fn in_cells(cost: u64) -> f64 {
    cost as f64 / (2.0 * PLAIN * LENGTH)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Metric {
    /// Of each of [`WAYS`]. For a unit that takes no diagonals, theirs is that of the way round.
    lengths: [u32; 8],
    least_cost: u16,
}

impl Metric {
    pub(super) fn new(unit: &Unit, [x, _, z]: [f32; 3]) -> Self {
        let [x, z] = [x, z].map(|side| f64::from(side / x.min(z)).min(64.0) * LENGTH);
        let length = |[dx, dz]: [i32; 2]| {
            let [x, z] = [x * f64::from(dx.abs()), z * f64::from(dz.abs())].map(f64::round);
            if unit.has_diagonals { (x * x + z * z).sqrt().round() } else { x + z }
        };
        Self { lengths: WAYS.map(|way| length(way) as u32), least_cost: fixed_cost(unit.least_cost()) }
    }

    pub(super) fn has_diagonals(&self) -> bool {
        self.lengths[4] < self.lengths[0] + self.lengths[1]
    }

    /// The cost of a move between cells of these costs.
    #[inline]
    pub(super) fn step(&self, way: usize, from: u16, to: u16) -> u32 {
        self.lengths[way] * (u32::from(from) + u32::from(to))
    }

    /// The cost of the shortest way between two cells if all between them had this cost.
    #[inline]
    pub(super) fn direct(&self, a: CellPos, b: CellPos, cost: u16) -> u64 {
        let [x, z] = [a.x.abs_diff(b.x), a.z.abs_diff(b.z)].map(u64::from);
        let [along_z, along_x, diagonal] = [0, 1, 4].map(|way| u64::from(self.lengths[way]));
        let both = x.min(z);
        (both * diagonal + (x - both) * along_x + (z - both) * along_z) * 2 * u64::from(cost)
    }

    /// No way between two cells costs less.
    #[inline]
    pub(super) fn least(&self, a: CellPos, b: CellPos) -> u64 {
        self.direct(a, b, self.least_cost)
    }
}
