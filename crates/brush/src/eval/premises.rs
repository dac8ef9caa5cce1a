//! The answers that an edit depends on and that only the index by place can give.

use super::schedule::Schedule;
use crate::scene::{Item, Scene};
use crate::{Column, Evaluator, Node, Rect, Region};
use tilecraft_morsels::{Digest, ObjectId, Query};

/// What of a network is looked up in a column.
#[derive(Clone, Copy)]
pub(crate) enum Parts {
    Nodes,
    Edges,
}

impl Parts {
    fn index(self) -> &'static str {
        match self {
            Self::Nodes => "nodes",
            Self::Edges => "edges",
        }
    }

    pub(crate) fn query(self, network: ObjectId, column: Column) -> Query {
        let key = u64::from(column.x as u32) << 32 | u64::from(column.z as u32);
        Query::Indexed { owner: network, index: self.index().into(), key }
    }

    pub(crate) fn answer(self, scene: &Scene, network: ObjectId, column: Column) -> Digest {
        let node = |digest: Digest, node: &Node| {
            let place = [Some(node.at.column.x), Some(node.at.column.z), node.at.height];
            place
                .into_iter()
                .flatten()
                .fold(digest.number(node.id.to_bits()), |all, at| all.number(at as u64))
        };
        let near = scene.edges_in(Rect::single(column));
        let edges = near.filter(|edge| edge.brush == network && edge.line.contains(column));
        let mut found: Vec<_> = match self {
            Self::Nodes => (edges.flat_map(|edge| &edge.ends))
                .filter(|end| end.at.column == column)
                .map(|end| node(Digest::default(), end).to_bits())
                .collect(),
            Self::Edges => edges
                .map(|edge| {
                    edge.ends.iter().fold(Digest::default().number(edge.id.to_bits()), node).to_bits()
                })
                .collect(),
        };
        found.sort_unstable();
        found.dedup();
        found.into_iter().fold(Digest::default(), Digest::number)
    }
}

impl Evaluator {
    /// The answer to a [`Query::Indexed`] that a [`BrushEdit`](crate::BrushEdit) depends on; `None` for any
    /// other query. Compare it before applying a transaction that was made from an older snapshot.
    pub fn answer(&self, query: &Query) -> Option<Digest> {
        let Query::Indexed { owner, index, key } = query else { return None };
        let parts = [Parts::Nodes, Parts::Edges].into_iter().find(|parts| *index == parts.index())?;
        Some(parts.answer(&self.scene, *owner, Column::new((key >> 32) as i32, *key as i32)))
    }

    /// The columns that decide what `columns` show, those included.
    pub fn deciding(&self, columns: Rect) -> Region {
        let schedule = Schedule::new(&self.scene, columns);
        schedule.surroundings().chain(schedule.reads.rects().iter().copied()).chain([columns]).collect()
    }

    /// The digest of every brush and pin that may write in `columns`, each whole and with what it uses.
    pub fn digest_of_writers(&self, columns: Rect) -> Digest {
        let mut writers: Vec<_> = self
            .parts(columns)
            .filter_map(|part| match (part.brush(), part.found.item) {
                (Some(brush), _) => Some(brush.id),
                (None, Item::Mark(pin)) => Some(pin),
                (None, _) => None,
            })
            .collect();
        writers.sort_unstable();
        writers.dedup();
        let each = writers.into_iter().filter_map(|id| self.scene.snapshot.answer(&Query::Dependencies(id)));
        each.map(Digest::to_bits).fold(Digest::default(), Digest::number)
    }
}
