//! The blocks that one question has looked at.

use super::NavError;
use super::block::{Block, BlockKey, NONE, Spot};
use super::blocks::Blocks;
use super::metric::Metric;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use tilecraft_grid::CellPos;

/// A spot of a region. It is never one of those that a block has of its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node {
    pub(super) block: u32,
    pub(super) spot: u16,
}

/// One move of a way. The first of a way only says where that begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub(super) to: Node,
    pub(super) cost: u32,
}

/// It keeps its blocks as they were, whatever happens to the world.
#[derive(Clone, Default)]
pub(super) struct Region {
    pub(super) blocks: Vec<Arc<Block>>,
    numbers: FxHashMap<BlockKey, u32>,
}

impl std::fmt::Debug for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} blocks", self.blocks.len())
    }
}

impl Region {
    pub(super) fn block(&self, number: u32) -> &Block {
        &self.blocks[number as usize]
    }

    pub(super) fn spot(&self, node: Node) -> &Spot {
        self.block(node.block).spot(node.spot)
    }

    /// The number of the block that a cell is in, if it has that.
    pub(super) fn number(&self, cell: CellPos) -> Option<u32> {
        self.numbers.get(&BlockKey::of(cell.x, cell.z)).copied()
    }

    /// The same, taking the block in if need be.
    #[inline]
    pub(super) fn include(&mut self, blocks: &mut Blocks, cell: CellPos) -> Result<u32, NavError> {
        if let Some(number) = self.number(cell) {
            return Ok(number);
        }
        if self.blocks.len() >= blocks.limit {
            return Err(blocks.too_far());
        }
        let (key, number) = (BlockKey::of(cell.x, cell.z), self.blocks.len() as u32);
        self.blocks.push(blocks.get(key)?.clone());
        self.numbers.insert(key, number);
        Ok(number)
    }

    pub(super) fn find(&self, cell: CellPos) -> Option<Node> {
        let block = self.number(cell)?;
        Some(Node { block, spot: self.block(block).find(cell)? })
    }

    /// The spot in a cell, taking its block in if need be.
    #[inline]
    pub(super) fn reach(&mut self, blocks: &mut Blocks, cell: CellPos) -> Result<Option<Node>, NavError> {
        let block = self.include(blocks, cell)?;
        Ok(self.block(block).find(cell).map(|spot| Node { block, spot }))
    }

    /// Where a move leads, unless that is out of the region.
    #[inline]
    pub(super) fn step(&self, from: Node, way: usize) -> Option<Node> {
        let block = self.block(from.block);
        match block.spot(from.spot).links[way] {
            NONE => None,
            spot if usize::from(spot) < block.count() => Some(Node { spot, ..from }),
            spot => self.find(block.spot(spot).cell),
        }
    }

    /// The same with what it costs.
    #[inline]
    pub(super) fn leg(&self, from: Node, way: usize, metric: &Metric) -> Option<Leg> {
        let to = self.step(from, way)?;
        Some(Leg { to, cost: metric.step(way, self.spot(from).cost, self.spot(to).cost) })
    }

    /// Whether the world still has all its blocks as they are.
    pub(super) fn is_current(&self, blocks: &mut Blocks) -> bool {
        self.blocks.iter().all(|block| blocks.has(block))
    }
}
