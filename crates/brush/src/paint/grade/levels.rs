//! The level of a river at each node.
//!
//! It flows toward its lowest end, whichever way it was drawn. A node lies as low as the lowest one upstream, so the river
//! cuts through what is in its way. But it lies no lower than the water that it is going to meet.

use super::super::Canvas;
use super::Grader;
use crate::scene::{RIVER_HOPS, RiverNode, Run};

#[derive(Clone, Copy)]
struct Rest {
    y: f64,
    /// Whether it is in a lake or another river, or is fixed.
    holds: bool,
}

impl Grader<'_> {
    /// At one end of an edge; `None` where the river has no land at all.
    pub(crate) fn river_level(&mut self, canvas: &mut Canvas<'_>, run: &Run<'_>, end: usize) -> Option<f64> {
        let (scene, at) = (self.scene, run.edge.ends[end].at);
        let key = |at| (std::ptr::from_ref(run.style), run.brush.rank, at);
        if let Some(level) = self.levels.get(&key(at)) {
            return *level;
        }
        let nodes = scene.river_around(run.style, at);
        let rests = Vec::from_iter(nodes.iter().map(|node| {
            let is_wet = node.at.height.is_some() || self.land(canvas, run, node.at.column).water.is_some();
            let joins = || matches!(node.arms[..], [(edge, _)] if scene.joins_a_river(edge, node.at.column));
            Some(Rest { y: self.at_rest(canvas, run, node.at)?, holds: is_wet || joins() })
        }));
        let mouth = mouth(&nodes, &rests);
        // Where all of a tree is in sight of every node, they all agree on its mouth.
        let is_tree = nodes.iter().map(|node| node.arms.len()).sum::<usize>() == 2 * (nodes.len() - 1);
        let is_whole = is_tree && nodes.last().is_some_and(|node| 2 * node.hops < RIVER_HOPS);
        for (place, node) in nodes.iter().enumerate().take(if is_whole { nodes.len() } else { 1 }) {
            self.levels.insert(key(node.at), mouth.and_then(|mouth| level(&nodes, &rests, place, mouth)));
        }
        self.levels[&key(at)]
    }
}

/// The lowest end, or in a ring the lowest node.
fn mouth(nodes: &[RiverNode<'_>], rests: &[Option<Rest>]) -> Option<usize> {
    let known = rests.iter().enumerate().filter_map(|(place, rest)| Some((place, (*rest)?)));
    let is_inner = |place: usize| nodes[place].arms.len() > 1 && nodes[place].hops < RIVER_HOPS;
    let lowest = known.min_by(|(a, first), (b, second)| {
        (is_inner(*a).cmp(&is_inner(*b)))
            .then(first.y.total_cmp(&second.y))
            .then((!first.holds, nodes[*a].at).cmp(&(!second.holds, nodes[*b].at)))
    });
    lowest.map(|own| own.0)
}

fn level(nodes: &[RiverNode<'_>], rests: &[Option<Rest>], own: usize, mouth: usize) -> Option<f64> {
    if let Some(Rest { y, holds: true }) = rests[own] {
        return Some(y);
    }
    // For each node, the next one toward the mouth.
    let mut next = Vec::from_iter(nodes.iter().map(|node| node.parent));
    let (mut place, mut before) = (mouth, mouth);
    while place != 0 {
        (next[place], before, place) = (before, place, nodes[place].parent);
    }
    next[0] = before;
    let downstream =
        |from: usize| std::iter::successors(Some(from), |place| (*place != mouth).then(|| next[*place]));
    let upstream = (0..nodes.len()).filter(|place| downstream(*place).any(|other| other == own));
    let heights = upstream.filter_map(|place| Some(rests[place]?.y));
    let (lowest, highest) = heights.fold(None, |ends: Option<(f64, f64)>, y| {
        ends.map_or(Some((y, y)), |(a, b)| Some((a.min(y), b.max(y))))
    })?;
    let water = downstream(own).filter_map(|place| rests[place].filter(|rest| rest.holds)).map(|rest| rest.y);
    let source = (0..nodes.len())
        .filter(|place| nodes[*place].arms.len() == 1 && downstream(*place).any(|other| other == own));
    let source = source.filter_map(|place| Some(rests[place]?.y)).reduce(f64::min).unwrap_or(highest);
    Some(water.filter(|y| *y <= source).fold(lowest, f64::max))
}
