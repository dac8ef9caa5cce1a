//! A search from cell to cell, cheapest first, that can stop and go on.

use super::NavError;
use super::block::NONE;
use super::blocks::Blocks;
use super::region::{Leg, Node, Region};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tilecraft_grid::CellPos;

/// What a flood knows of a spot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub(super) cost: u64,
    /// The move between it and the spot that it was reached from, the way that a unit makes it. A source has none.
    pub(super) way: Option<u8>,
    pub(super) is_settled: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Flood {
    /// Whether it finds the ways from its sources, and not those to them.
    is_forward: bool,
    /// It looks first where a way to this cell may be.
    towards: Option<CellPos>,
    /// By block and spot.
    marks: Vec<Vec<Mark>>,
    open: BinaryHeap<(Reverse<u64>, u64, Node)>,
    pub(super) settled: u64,
}

impl Flood {
    pub(super) fn forward() -> Self {
        Self { is_forward: true, ..Self::default() }
    }

    pub(super) fn backward(towards: Option<CellPos>) -> Self {
        Self { towards, ..Self::default() }
    }

    pub(super) fn add_source(&mut self, region: &Region, blocks: &Blocks, node: Node) {
        self.offer(region, blocks, node, 0, None);
    }

    /// What it knows of a spot whose cheapest way it has found.
    pub(super) fn settled(&self, node: Node) -> Option<Mark> {
        self.marks.get(node.block as usize)?.get(usize::from(node.spot)).copied().filter(|own| own.is_settled)
    }

    /// No spot that it has yet to settle is cheaper.
    pub(super) fn frontier(&self) -> Option<u64> {
        self.open.peek().map(|own| own.0.0)
    }

    fn offer(&mut self, region: &Region, blocks: &Blocks, node: Node, cost: u64, way: Option<u8>) {
        self.marks.resize_with(region.blocks.len(), Vec::new);
        let marks = &mut self.marks[node.block as usize];
        if marks.is_empty() {
            marks.resize(
                region.block(node.block).count(),
                Mark { cost: u64::MAX, way: None, is_settled: false },
            );
        }
        let mark = &mut marks[usize::from(node.spot)];
        if cost < mark.cost {
            (mark.cost, mark.way) = (cost, way);
            let left = self.towards.map_or(0, |cell| blocks.metric.least(region.spot(node).cell, cell));
            self.open.push((Reverse(cost + left), cost, node));
        }
    }

    /// Settles the next spot, if any is left. After an error it can go on from where it was.
    pub(super) fn advance(
        &mut self,
        region: &mut Region,
        blocks: &mut Blocks,
    ) -> Result<Option<Node>, NavError> {
        while self.open.peek().is_some_and(|own| self.settled(own.2).is_some()) {
            self.open.pop();
        }
        let Some(&(_, cost, node)) = self.open.peek() else { return Ok(None) };
        let (block, mut links) = (region.block(node.block), SmallVec::<[(Node, usize); 12]>::new());
        let (count, here) = (block.count(), block.spot(node.spot).cost);
        if self.is_forward {
            let ways = block.spot(node.spot).links.into_iter().zip(0..).filter(|own| own.0 != NONE);
            links.extend(ways.map(|(spot, way)| (Node { spot, ..node }, way)));
        } else {
            block.for_each_source(node.spot, |spot, way| links.push((Node { spot, ..node }, way)));
        }
        for (next, _) in links.iter_mut().filter(|own| usize::from(own.0.spot) >= count) {
            *next = region.reach(blocks, region.spot(*next).cell)?.unwrap_or(node);
        }
        self.open.pop();
        self.marks[node.block as usize][usize::from(node.spot)].is_settled = true;
        for (next, way) in links {
            let step = blocks.metric.step(way, here, region.spot(next).cost);
            self.offer(region, blocks, next, cost + u64::from(step), Some(way as u8));
        }
        (self.settled, blocks.work) = (self.settled + 1, blocks.work + 1);
        Ok(Some(node))
    }

    /// In a backward flood, the first move on the way from a settled spot to a source.
    pub(super) fn onward(&self, region: &Region, node: Node) -> Option<Leg> {
        let mark = self.settled(node)?;
        let to = region.step(node, mark.way?.into())?;
        Some(Leg { to, cost: (mark.cost - self.settled(to)?.cost) as u32 })
    }
}
