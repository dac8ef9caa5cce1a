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

    fn of(query: &Query) -> Option<(Self, ObjectId, Column)> {
        let Query::Indexed { owner, index, key } = query else { return None };
        let parts = [Self::Nodes, Self::Edges].into_iter().find(|parts| *index == parts.index())?;
        Some((parts, *owner, Column::new((key >> 32) as i32, *key as i32)))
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

/// A square of columns in which placements are looked up. Its side and its corner are multiples of one power of two.
#[derive(Clone, Copy)]
pub(crate) struct Square {
    shift: u32,
    at: [i32; 2],
}

impl Square {
    const INDEX: &str = "rooms";
    const LEAST_SHIFT: u32 = 4;

    /// Four at most, which cover `columns`.
    pub(crate) fn around(columns: Rect) -> impl Iterator<Item = Self> {
        let [width, depth] = columns.size();
        let shift = width.max(depth).next_power_of_two().ilog2().clamp(Self::LEAST_SHIFT, 31);
        let (min, max) = (columns.min(), columns.max());
        (min.x >> shift..=max.x >> shift)
            .flat_map(move |x| (min.z >> shift..=max.z >> shift).map(move |z| Self { shift, at: [x, z] }))
    }

    /// The key is the shift, and then 28 bits each for x and z.
    pub(crate) fn query(self) -> Query {
        let key = self
            .at
            .iter()
            .fold(u64::from(self.shift), |key, at| key << 28 | u64::from(*at as u32 & 0xFFF_FFFF));
        Query::Indexed { owner: ObjectId::from_bits(0), index: Self::INDEX.into(), key }
    }

    fn of(query: &Query) -> Option<Self> {
        let Query::Indexed { index, key, .. } = query else { return None };
        let at = [key >> 28, *key].map(|bits| (bits << 4) as i32 >> 4);
        (*index == Self::INDEX).then_some(Self { shift: (key >> 56).min(31) as u32, at })
    }

    fn columns(self) -> Rect {
        let min = self.at.map(|at| at << self.shift);
        Rect::new(min, min.map(|at| at | ((1u32 << self.shift) - 1) as i32))
    }

    pub(crate) fn answer(self, scene: &Scene) -> Digest {
        let placements = scene.placements_in(self.columns()).into_iter();
        let each = placements.filter_map(|id| scene.placements.stored.answer(&Query::Dependencies(id)));
        each.map(Digest::to_bits).fold(Digest::default(), Digest::number)
    }
}

impl Evaluator {
    /// The columns whose brushes decide the [answer](Self::answer) to a query, if it has one.
    pub fn columns_asked(query: &Query) -> Option<Rect> {
        Square::of(query).map(Square::columns).or_else(|| Some(Rect::single(Parts::of(query)?.2)))
    }

    /// The answer to a [`Query::Indexed`] that a [`BrushEdit`](crate::BrushEdit) depends on; `None` for any
    /// other query. Compare it before applying a transaction that was made from an older snapshot.
    pub fn answer(&self, query: &Query) -> Option<Digest> {
        let of_parts =
            || Parts::of(query).map(|(parts, network, column)| parts.answer(&self.scene, network, column));
        Square::of(query).map(|square| square.answer(&self.scene)).or_else(of_parts)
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
