//! A way that has been found.

use super::blocks::Blocks;
use super::metric::in_cells;
use super::region::{Leg, Node, Region};
use super::smooth;
use tilecraft_grid::CellPos;

/// A unit's way from one place to another. It stays as it is when the world changes:
/// [`Navigator::is_current`](super::Navigator::is_current) says when to ask for a new one.
#[derive(Clone, Debug)]
pub struct Route {
    pub(super) region: Region,
    pub(super) epoch: u64,
    nodes: Vec<Node>,
    cells: Vec<CellPos>,
    cost: u64,
    /// From the middle of a cell to that of the unit.
    shift: f64,
    /// How far the unit's sides are from the line that it follows, less the whole cells that it takes.
    clearance: f64,
}

impl Route {
    pub(super) fn new(region: Region, legs: &[Leg], blocks: &Blocks) -> Self {
        let (nodes, cost) =
            (Vec::from_iter(legs.iter().map(|leg| leg.to)), legs.iter().map(|leg| u64::from(leg.cost)).sum());
        let cells = nodes.iter().map(|node| region.spot(*node).cell).collect();
        let clearance = 0.49 * (blocks.unit.width + 1.0 - f64::from(blocks.unit.side()));
        Self { region, epoch: blocks.epoch, nodes, cells, cost, shift: blocks.shift(), clearance }
    }

    /// The cells that the unit stands in, both ends included. Each is in a column next to the one before. A wide unit
    /// has its middle there, or at an even width on the corner towards +X and +Z.
    pub fn cells(&self) -> &[CellPos] {
        &self.cells
    }

    /// Where the unit's feet are in each of the [cells](Self::cells). The middle of cell 0 is 0.5.
    pub fn points(&self) -> impl ExactSizeIterator<Item = [f64; 3]> {
        self.nodes.iter().map(|own| self.region.spot(*own).feet(self.shift))
    }

    /// The same way as straight lines at any angle, which keep clear of corners and cost no more. There is a point
    /// wherever it turns or the ground bends. It is worked out on each call, so keep it.
    pub fn smoothed(&self) -> Vec<[f64; 3]> {
        let points = smooth::pulled(&self.region, &self.nodes, self.clearance).into_iter();
        points.map(|[x, y, z]| [x + self.shift, y, z + self.shift]).collect()
    }

    /// The length of its moves in cells, seen from above.
    pub fn length(&self) -> f64 {
        let diagonals = self.cells.array_windows().filter(|[a, b]| a.x != b.x && a.z != b.z).count();
        (self.nodes.len() - 1 - diagonals) as f64 + diagonals as f64 * std::f64::consts::SQRT_2
    }

    /// The length of each move times the cost of its cells. Where cells are oblong, their shorter side counts 1.
    pub fn cost(&self) -> f64 {
        in_cells(self.cost)
    }
}
