//! A search from block to block, by their exits.

use super::NavError;
use super::block::{NO_WAY, Ways};
use super::blocks::{BUILDING, Blocks};
use super::region::{Leg, Node, Region};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tilecraft_grid::CellPos;

/// The way that is left counts one part in so many more. That spares most of the search, for a route that is hardly longer.
const HASTE: u64 = 14;
/// Stands for the start where a visit has a parent, and for the goal in the queue.
const END: u32 = (1 << VISIT_BITS) - 1;
const VISIT_BITS: u32 = 27;

/// What the search knows of an exit.
#[derive(Clone, Copy, Debug)]
struct Visit {
    /// 0 once there is no more to do there.
    cost: u64,
    parent: u32,
    block: u32,
}

/// What one step of the search came to.
pub(super) enum Step {
    Going,
    Arrived,
    Exhausted,
}

#[derive(Clone, Debug)]
pub(super) struct Across {
    start: Node,
    goal: Node,
    target: CellPos,
    to_goal: Ways,
    /// The cost of the best whole way so far, and its last exit.
    best: (u64, u32),
    /// Where the visits of each block of the region begin.
    firsts: Vec<u32>,
    /// Whether it has been in each block of the region. Which others are in that depends on what was loaded when.
    pub(super) has_landed: Vec<bool>,
    visits: Vec<Visit>,
    /// The cheapest first. The low bits of each is a visit.
    open: BinaryHeap<Reverse<u64>>,
    /// The exits into chunks that are not loaded, which have been put off.
    put_off: Vec<Reverse<u64>>,
    pub(super) steps: u64,
}

fn queued(estimate: u64, visit: u32) -> Reverse<u64> {
    Reverse((estimate / 4).min(u64::MAX >> VISIT_BITS) << VISIT_BITS | u64::from(visit))
}

impl Across {
    pub(super) fn new(region: &Region, blocks: &mut Blocks, start: Node, goal: Node) -> Self {
        let (mut to_goal, target) = (Ways::default(), region.spot(goal).cell);
        region.block(goal.block).ways_to(goal.spot, &blocks.metric, &mut to_goal);
        let (firsts, visits, open) = (Vec::new(), Vec::with_capacity(1024), BinaryHeap::with_capacity(512));
        let mut own = Self {
            start,
            goal,
            target,
            to_goal,
            best: (u64::MAX, END),
            firsts,
            has_landed: Vec::new(),
            visits,
            open,
            put_off: Vec::new(),
            steps: 0,
        };
        own.land(region, blocks, start, 0, (END, None));
        own
    }

    /// Goes on from a spot that has been reached by the exit `parent`, from the cell `behind`.
    fn land(
        &mut self,
        region: &Region,
        blocks: &mut Blocks,
        node: Node,
        so_far: u64,
        (parent, behind): (u32, Option<CellPos>),
    ) {
        for block in self.firsts.len() as u32..region.blocks.len() as u32 {
            self.firsts.push(self.visits.len() as u32);
            let unseen = Visit { cost: u64::MAX, parent: END, block };
            self.visits.resize(self.visits.len() + region.block(block).exits.len(), unseen);
        }
        self.has_landed.resize(self.firsts.len(), false);
        self.has_landed[node.block as usize] = true;
        if node.block == self.goal.block
            && let left = self.to_goal.costs[usize::from(node.spot)]
            && left != NO_WAY
            && so_far + u64::from(left) < self.best.0
        {
            self.best = (so_far + u64::from(left), parent);
            self.open.push(queued(self.best.0, END));
        }
        let block = region.block(node.block);
        blocks.work += if block.has_table(node.spot) { 1 } else { BUILDING };
        let (first, costs, _) = block.exits_from(node.spot, &blocks.metric);
        let number = self.firsts[node.block as usize] as usize + first;
        let exits = self.visits[number..].iter_mut().zip(&block.exits[first..]).zip(number as u32..);
        for (&cost, ((visit, exit), number)) in costs.iter().zip(exits) {
            let total = so_far + u64::from(cost);
            if total < visit.cost && cost != NO_WAY {
                // All that lies straight back was reached more cheaply from there.
                if Some(exit.to) == behind {
                    visit.cost = 0;
                    continue;
                }
                (visit.cost, visit.parent) = (total, parent);
                let left = blocks.metric.least(exit.to, self.target);
                self.open.push(queued(total + left + left / HASTE, number));
            }
        }
    }

    /// Takes the most promising exit. After an error it can go on from where it was.
    pub(super) fn advance(&mut self, region: &mut Region, blocks: &mut Blocks) -> Result<Step, NavError> {
        let (number, visit) = loop {
            match self.open.peek().map(|own| own.0 as u32 & END) {
                None => return Ok(Step::Exhausted),
                Some(END) => return Ok(Step::Arrived),
                Some(number) if self.visits[number as usize].cost == 0 => drop(self.open.pop()),
                Some(number) => break (number, self.visits[number as usize]),
            }
        };
        let exit = region.block(visit.block).exits[(number - self.firsts[visit.block as usize]) as usize];
        if self.visits.len() >= END as usize / 2 {
            return Err(blocks.too_far());
        }
        let landing = region.reach(blocks, exit.to)?;
        self.open.pop();
        (self.visits[number as usize].cost, self.steps) = (0, self.steps + 1);
        let behind = region.block(visit.block).spot(exit.from).cell;
        landing
            .into_iter()
            .for_each(|node| self.land(region, blocks, node, visit.cost, (number, Some(behind))));
        Ok(Step::Going)
    }

    /// Leaves aside the exit that the last step failed at, until [`take_up`](Self::take_up).
    pub(super) fn put_off(&mut self) {
        self.put_off.extend(self.open.pop());
    }

    pub(super) fn take_up(&mut self) {
        self.open.extend(self.put_off.drain(..));
    }

    /// The way that it has arrived by.
    pub(super) fn way(&self, region: &Region, blocks: &Blocks) -> Vec<Leg> {
        let parent = |own: &u32| Some(self.visits[*own as usize].parent).filter(|own| *own != END);
        let exits =
            Vec::from_iter(std::iter::successors(Some(self.best.1).filter(|own| *own != END), parent));
        let (mut legs, mut at) = (Vec::with_capacity(20 * exits.len() + 20), self.start);
        legs.push(Leg { to: at, cost: 0 });
        let mut take = |at: &mut Node, way: u8| {
            let leg = region.leg(*at, way.into(), &blocks.metric).expect("the search came this way");
            *at = leg.to;
            legs.push(leg);
        };
        for number in exits.into_iter().rev() {
            let block = at.block;
            let exit = (number - self.firsts[block as usize]) as usize;
            while at.block == block {
                let (first, _, moves) = region.block(block).exits_from(at.spot, &blocks.metric);
                take(&mut at, moves[exit - first]);
            }
        }
        while at != self.goal {
            let way = self.to_goal.moves[usize::from(at.spot)];
            take(&mut at, way);
        }
        legs
    }
}
