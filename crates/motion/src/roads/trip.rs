//! The shortest way along roads.

use super::{CentreLine, RoadGraph};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A way along the roads of a [`RoadGraph`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trip {
    /// The indices of its roads in order, each with how far along it the trip joins it and leaves it.
    pub legs: Vec<(usize, [f64; 2])>,
    /// All of it as one line.
    pub line: CentreLine,
}

/// Each end is a road, and how far along it.
pub(super) fn shortest(graph: &RoadGraph, from: (usize, f64), to: (usize, f64)) -> Option<Trip> {
    let roads = graph.roads();
    let station = |road: usize, end: usize| [0.0, roads[road].line.length()][end];
    // For each junction, and last for the goal: how far it is, the junction before, and the leg from there.
    let goal = graph.junctions().len();
    let (mut best, mut open) = (vec![(f64::INFINITY, None, (0, [0.0; 2])); goal + 1], BinaryHeap::new());
    let mut offers =
        Vec::from_iter((0..2).map(|end| (roads[from.0].ends[end], (from.0, [from.1, station(from.0, end)]))));
    offers.extend((from.0 == to.0).then_some((goal, (to.0, [from.1, to.1]))));
    let (mut here, mut so_far) = (None, 0.0);
    while here != Some(goal) {
        for (next, leg) in offers.drain(..) {
            let distance: f64 = so_far + (leg.1[1] - leg.1[0]).abs();
            if distance < best[next].0 {
                best[next] = (distance, here, leg);
                // Floats that are not negative sort as their bits do.
                open.push(Reverse((distance.to_bits(), next)));
            }
        }
        let Reverse((_, junction)) = open.pop()?;
        (here, so_far) = (Some(junction), best[junction].0);
        for &road in graph.junctions().get(junction).map_or(&[][..], |own| &own.roads) {
            for end in (0..2).filter(|end| roads[road].ends[*end] == junction) {
                offers
                    .push((roads[road].ends[1 - end], (road, [station(road, end), station(road, 1 - end)])));
                offers.extend((road == to.0).then_some((goal, (road, [station(road, end), to.1]))));
            }
        }
    }
    let mut legs = Vec::from_iter(std::iter::successors(here, |own| best[*own].1).map(|own| best[own].2));
    legs.reverse();
    let points = legs.iter().flat_map(|&(road, [from, to])| roads[road].line.between(from, to));
    let line = CentreLine::new(points.collect());
    legs.retain(|(_, [from, to])| from != to);
    Some(Trip { legs, line })
}
