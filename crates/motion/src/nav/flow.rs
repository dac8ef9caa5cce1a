//! The ways from everywhere to one goal.

use super::blocks::Blocks;
use super::error::require;
use super::flood::Flood;
use super::metric::in_cells;
use super::region::{Node, Region};
use super::{NavError, Place};
use tilecraft_grid::CellPos;

/// The cheapest way to one goal from every place within a range, for any number of units to read at once.
/// [`Navigator::flow`](super::Navigator::flow) makes one, and [`spread`](super::Navigator::spread) keeps it up to date.
#[derive(Clone, Debug)]
pub struct FlowField {
    goal: Place,
    range: f64,
    shift: f64,
    /// What readers see. While the world's changes are worked in, that is the field as it was.
    shown: Spread,
    next: Option<Spread>,
}

#[derive(Clone, Debug, Default)]
struct Spread {
    region: Region,
    flood: Flood,
    /// `None` until it has begun.
    epoch: Option<u64>,
    is_whole: bool,
}

impl FlowField {
    /// An empty one, for [`spread`](super::Navigator::spread) to fill in. It will take in the places whose way to the goal
    /// [costs](super::Route::cost) at most `range`, which may be infinite in a small world.
    pub fn new(goal: impl Into<Place>, range: f64) -> Self {
        Self { goal: goal.into(), range, shift: 0.0, shown: Spread::default(), next: None }
    }

    fn node(&self, place: Place) -> Option<Node> {
        let (region, cell) = (&self.shown.region, place.cell(self.shift).ok()?);
        let block = region.number(cell)?;
        Some(Node { block, spot: place.spot_in(region.block(block), cell)? })
    }

    /// What the way from a place to the goal costs. `None` if it has none within the range.
    pub fn cost(&self, from: impl Into<Place>) -> Option<f64> {
        Some(in_cells(self.shown.flood.settled(self.node(from.into())?)?.cost))
            .filter(|cost| *cost <= self.range)
    }

    fn onward(&self, from: Place) -> Option<Node> {
        self.cost(from)?;
        Some(self.shown.flood.onward(&self.shown.region, self.node(from)?)?.to)
    }

    /// The cell to go to next. `None` at the goal, and where there is no [cost](Self::cost).
    pub fn next(&self, from: impl Into<Place>) -> Option<CellPos> {
        Some(self.shown.region.spot(self.onward(from.into())?).cell)
    }

    /// Where the unit's feet are in the [next](Self::next) cell.
    pub fn next_point(&self, from: impl Into<Place>) -> Option<[f64; 3]> {
        Some(self.shown.region.spot(self.onward(from.into())?).feet(self.shift))
    }

    pub(super) fn spread(&mut self, blocks: &mut Blocks, work: u64) -> Result<bool, NavError> {
        require(self.range >= 0.0, "a flow field's range", "0 or more", self.range)?;
        let until = blocks.work.saturating_add(work.max(1));
        let latest = self.next.as_ref().unwrap_or(&self.shown);
        if latest.epoch.is_none_or(|epoch| epoch != blocks.epoch && !latest.region.is_current(blocks)) {
            blocks.trim();
            let (goal, mut fresh) = (blocks.locate(self.goal)?, Spread::default());
            let goal = fresh.region.reach(blocks, goal)?.expect("it has just been found");
            fresh.flood.add_source(&fresh.region, blocks, goal);
            if self.shown.is_whole {
                self.next = Some(fresh)
            } else {
                self.shown = fresh
            }
            self.shift = blocks.shift();
        }
        let latest = self.next.as_mut().unwrap_or(&mut self.shown);
        latest.epoch = Some(blocks.epoch);
        while latest.flood.frontier().is_some_and(|cost| in_cells(cost) <= self.range) {
            latest.flood.advance(&mut latest.region, blocks)?;
            if blocks.work >= until {
                return Ok(false);
            }
        }
        latest.is_whole = true;
        self.next.take().into_iter().for_each(|next| self.shown = next);
        Ok(true)
    }
}
