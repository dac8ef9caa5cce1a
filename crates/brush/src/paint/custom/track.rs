//! The columns that the networks of a custom style pass through.

use super::super::Stage;
use super::super::path::{Graph, Tier};
use crate::space::Links;
use crate::{Column, Edge, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// All that passes through one column at one height.
#[derive(Clone, Copy, Debug)]
pub(super) struct TrackCell {
    /// `None` on the ground.
    pub(super) height: Option<i32>,
    pub(super) links: Links,
    /// The index of the last edge through it.
    pub(super) edge: u32,
}

pub(super) struct Track(FxHashMap<Column, SmallVec<[TrackCell; 1]>>);

impl Track {
    /// The cells of `edges` in `rect`.
    pub(super) fn new(stage: &Stage<'_>, edges: &[(u32, &Edge)], rect: Rect) -> Self {
        let mut columns = FxHashMap::<_, SmallVec<[TrackCell; 1]>>::default();
        for cell in Graph::new(stage, edges, rect).cells {
            let height = match cell.tier {
                Tier::Ground => None,
                Tier::Fixed(y) => Some(y),
                Tier::Edge(index) => edges[index as usize].1.height_at(cell.column),
            };
            let cells = columns.entry(cell.column).or_default();
            match cells.binary_search_by_key(&height, |other| other.height) {
                Ok(i) => {
                    let same = &mut cells[i];
                    (same.links, same.edge) = (same.links.union(cell.links), same.edge.max(cell.edge));
                }
                Err(i) => cells.insert(i, TrackCell { height, links: cell.links, edge: cell.edge }),
            }
        }
        Self(columns)
    }

    /// From the lowest up.
    pub(super) fn at(&self, column: Column) -> &[TrackCell] {
        self.0.get(&column).map_or(&[], |cells| cells)
    }

    /// The cell of a column that is nearest to `height`.
    pub(super) fn nearest_at(&self, column: Column, height: Option<i32>) -> Option<&TrackCell> {
        let gap = |cell: &&TrackCell| match (cell.height, height) {
            (Some(own), Some(wanted)) => own.abs_diff(wanted),
            (None, None) => 0,
            // A ground cell comes first among equals, and may be what a fixed node leads to.
            _ => 2,
        };
        self.at(column).iter().min_by_key(gap)
    }

    /// The columns of `wanted` within `margin` of the track, each with the track's nearest column.
    pub(super) fn columns_near(&self, margin: u32, wanted: Rect) -> BTreeMap<Column, Column> {
        let mut nearest = BTreeMap::new();
        for &own in self.0.keys() {
            for column in Rect::single(own).grown(margin).intersection(wanted).columns() {
                let rival: &mut Column = nearest.entry(column).or_insert(own);
                *rival = std::cmp::min_by_key(*rival, own, |c| (c.distance_squared(column), *c));
            }
        }
        nearest
    }
}
