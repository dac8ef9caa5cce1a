//! Shortest routes through a network, and the cells along them.

use super::schedule::Schedule;
use crate::paint::{Level, Watch, heights};
use crate::space::Line;
use crate::{Base, Column, Edge, Evaluator, Node, Point, Rect};
use rustc_hash::FxHashMap;
use std::{cmp::Reverse, collections::BinaryHeap};
use tilecraft_grid::{CellPos, StackKey};
use tilecraft_morsels::ObjectId;

/// Cells are found this many columns at a time.
const BATCH: usize = 64;

/// A way through a network, from [`Evaluator::route`]. It is good until the network is edited.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub(super) network: ObjectId,
    /// Never empty. Each begins where the one before ends.
    pub(super) legs: Vec<Leg>,
}

/// Part of an edge, by distances from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Leg {
    pub(super) edge: Edge,
    pub(super) from: u64,
    pub(super) to: u64,
}

impl Route {
    /// The number of moves from a column to the next.
    pub fn length(&self) -> u64 {
        self.legs.iter().map(|leg| leg.from.abs_diff(leg.to)).sum()
    }

    /// The nodes that it passes, in order. Edges that merely cross have no node there.
    pub fn nodes(&self) -> Vec<Node> {
        let node_at =
            |edge: Edge, along| edge.ends.into_iter().find(|end| end.at.column == edge.line.column_at(along));
        let ends = self.legs.iter().flat_map(|leg| [leg.from, leg.to].map(|along| node_at(leg.edge, along)));
        let mut nodes: Vec<_> = ends.flatten().collect();
        nodes.dedup();
        nodes
    }

    /// Its columns from start to end, both included. [`Evaluator::route_cells`] adds the heights.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.steps().map(|(column, _)| column)
    }

    fn steps(&self) -> impl Iterator<Item = (Column, &Edge)> {
        self.legs.iter().enumerate().flat_map(|(i, leg)| {
            let along = |moves| if leg.to < leg.from { leg.from - moves } else { leg.from + moves };
            (u64::from(i > 0)..=leg.from.abs_diff(leg.to))
                .map(move |moves| (leg.edge.line.column_at(along(moves)), &leg.edge))
        })
    }

    fn batches(&self) -> impl Iterator<Item = (Rect, Vec<(Column, &Edge)>)> {
        let mut steps = self.steps();
        let batches = std::iter::repeat_with(move || steps.by_ref().take(BATCH).collect::<Vec<_>>());
        let with_bounds = |batch: Vec<(Column, _)>| {
            (batch.iter().map(|(column, _)| Rect::single(*column)).collect(), batch)
        };
        batches.take_while(|batch| !batch.is_empty()).map(with_bounds)
    }
}

/// A place on an edge, by its distance from the edge's start.
type Stop = (ObjectId, u64);

impl Evaluator {
    /// The shortest route between two points on the network `name`; `None` if either is not on it,
    /// or they are not connected. It needs no base, and costs the edges that it looks at.
    ///
    /// A route changes edges at nodes, where two edges on the ground meet, and where two fixed edges
    /// meet at one height. Whether a fixed edge touches one on the ground depends on the base, so
    /// there it changes only at a node that they share.
    pub fn route(&self, name: &str, from: impl Into<Point>, to: impl Into<Point>) -> Option<Route> {
        let (from, to) = (from.into(), to.into());
        let network = self.brush(name)?.id;
        let stop_at = |point: Point| {
            let edges =
                self.edges_in(Rect::single(point.column)).into_iter().filter(|edge| edge.brush == network);
            let edge = edges.min_by_key(|edge| edge.mismatch(point))?;
            Some((edge.id, edge.line.start.steps_to(point.column)))
        };
        let (start, goal) = (stop_at(from)?, stop_at(to)?);
        let mut meetings: FxHashMap<ObjectId, Vec<(u64, Stop)>> = FxHashMap::default();
        let mut came_from: FxHashMap<Stop, Stop> = FxHashMap::default();
        // A*, with ties going to the longer way so far and then to the earlier find, never to an id.
        let mut open = BinaryHeap::from([(Reverse(0), 0, Reverse(0u64), start, start)]);
        let mut finds = 0..;
        while let Some((_, cost, _, stop, previous)) = open.pop() {
            if came_from.contains_key(&stop) {
                continue;
            }
            came_from.insert(stop, previous);
            if stop == goal {
                return Some(Route { network, legs: self.legs(&came_from, goal) });
            }
            let edge = &self.scene.edges[&stop.0];
            let exits = meetings.entry(edge.id).or_insert_with(|| self.meetings(edge)).iter().copied();
            for (along, next) in exits.chain((goal.0 == edge.id).then_some((goal.1, goal))) {
                let cost = cost + along.abs_diff(stop.1);
                let estimate = cost + edge.line.column_at(along).steps_to(to.column);
                open.push((Reverse(estimate), cost, Reverse(finds.next()?), next, stop));
            }
        }
        None
    }

    /// The stacks whose base chunks [`route_cells`](Self::route_cells) may read, sorted.
    pub fn route_needs(&self, route: &Route) -> Vec<StackKey> {
        let Some(network) = self.scene.brushes.get(&route.network) else { return Vec::new() };
        let mut stacks = Vec::new();
        for (columns, _) in route.batches() {
            stacks.extend(Schedule::up_to(&self.scene, columns, network.rank).1.reads.stacks(self.size));
        }
        stacks.sort_unstable();
        stacks.dedup();
        stacks
    }

    /// The cells that hold the pieces of a route, in order. Those where the network is switched off
    /// or masked out are missing.
    pub fn route_cells(&self, route: &Route, base: &dyn Base) -> Vec<CellPos> {
        self.route_levels(route, base).into_iter().map(|own| own.0).collect()
    }

    /// The same, each with the size of the large piece that it is the corner or the top of.
    pub(super) fn route_levels(&self, route: &Route, base: &dyn Base) -> Vec<(CellPos, u32)> {
        let mut cells: Vec<(CellPos, u32)> = Vec::new();
        let Some(network) = self.scene.brushes.get(&route.network) else { return cells };
        for (columns, steps) in route.batches() {
            let (stage, below) = Schedule::up_to(&self.scene, columns, network.rank);
            let mut canvas = self.canvas(base, Watch::Nothing);
            below.run_stages(&mut canvas);
            let levels = heights(&mut canvas, &stage, network);
            for (column, edge) in steps {
                let expected = edge.height_at(column).or(cells.last().map(|last| last.0.y));
                let fitting =
                    levels.get(&column).into_iter().flatten().min_by_key(|Level { y, is_free, .. }| {
                        (edge.is_free() && !is_free, expected.map(|expected| expected.abs_diff(*y)))
                    });
                cells.extend(fitting.map(|own| (column.at(own.y), own.size)));
            }
        }
        cells
    }

    fn legs(&self, came_from: &FxHashMap<Stop, Stop>, goal: Stop) -> Vec<Leg> {
        let (mut legs, mut stop) = (Vec::new(), goal);
        loop {
            let previous = came_from[&stop];
            let (edge, column) =
                (self.scene.edges[&previous.0], self.scene.edges[&stop.0].line.column_at(stop.1));
            legs.push(Leg { edge, from: previous.1, to: edge.line.start.steps_to(column) });
            if came_from[&previous] == previous {
                legs.reverse();
                return legs;
            }
            stop = previous;
        }
    }

    /// Where along `edge` a route can leave it, and for where.
    fn meetings(&self, edge: &Edge) -> Vec<(u64, Stop)> {
        let mut others: Vec<_> = edge.line.cover().flat_map(|rect| self.scene.edges_in(rect)).collect();
        others.retain(|other| other.brush == edge.brush && other.id != edge.id);
        others.sort_by_key(|other| (other.line, other.ends.map(|end| end.at), other.id));
        others.dedup_by_key(|other| other.id);
        let mut meetings = Vec::new();
        for other in others {
            let is_level = |column: &Column| {
                edge.point_at(*column).is_some_and(|at| Some(at) == other.point_at(*column))
            };
            for column in shared_columns(&edge.line, &other.line).filter(is_level) {
                meetings
                    .push((edge.line.start.steps_to(column), (other.id, other.line.start.steps_to(column))));
            }
        }
        meetings
    }
}

/// The two ends of every straight stretch that the lines have in common.
fn shared_columns(a: &Line, b: &Line) -> impl Iterator<Item = Column> {
    let runs = a.runs_in(Rect::new(b.start, b.end)).map(|(from, to)| Rect::new(from, to));
    let shared =
        runs.flat_map(|run| b.runs_in(run).map(move |(from, to)| run.intersection(Rect::new(from, to))));
    shared.flat_map(|stretch| [stretch.min(), stretch.max()])
}
