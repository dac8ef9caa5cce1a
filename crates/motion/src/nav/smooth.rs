//! Pulling a way of cells tight.

use super::region::{Node, Region};
use super::straighten::way_of;

/// The most moves that one straight line replaces.
const LONGEST: usize = 64;
/// A line is given up after so many ends in a row that it cannot reach.
const MISSES: usize = 4;
/// How far a line may pass above or below the ground.
const SAG: f64 = 0.05;

fn norm([x, z]: [f64; 2]) -> f64 {
    (x * x + z * z).sqrt()
}

fn between(region: &Region, from: Node, to: Node) -> [f64; 2] {
    let [a, b] = [from, to].map(|node| region.spot(node).cell);
    [b.x - a.x, b.z - a.z].map(f64::from)
}

/// Walks the line between two spots, moved to one side by less than half a cell. `visit` hears of each spot on it, with
/// the shares of the line at which that begins and ends. False if something is in the way.
fn walk(region: &Region, [from, to]: [Node; 2], aside: f64, mut visit: impl FnMut(Node, [f64; 2])) -> bool {
    let span = between(region, from, to);
    let offset = [-span[1], span[0]].map(|v| v * aside / norm(span).max(1.0));
    // The share at which it crosses the next border along each axis.
    let mut next = [0, 1].map(|i| (0.5 - offset[i] * span[i].signum()) / span[i].abs());
    let (mut at, mut entered) = (from, 0.0);
    loop {
        let left = next[0].min(next[1]).min(1.0);
        visit(at, [entered, left]);
        if left >= 1.0 {
            return at == to;
        }
        let step = [0, 1].map(|i| if next[i] < left + 1e-9 { span[i].signum() as i32 } else { 0 });
        let round = |first: [i32; 2], second| region.step(region.step(at, way_of(first))?, way_of(second));
        let onward = match step {
            [0, _] | [_, 0] => region.step(at, way_of(step)),
            [x, z] => round([x, 0], [0, z]).filter(|own| Some(*own) == round([0, z], [x, 0])),
        };
        let Some(onward) = onward else { return false };
        (0..2).filter(|i| step[*i] != 0).for_each(|i| next[i] += 1.0 / span[i].abs());
        (at, entered) = (onward, left);
    }
}

/// The points of the feet along a way, which is not empty.
pub(super) fn pulled(region: &Region, nodes: &[Node], clearance: f64) -> Vec<[f64; 3]> {
    let point = |node: Node| region.spot(node).feet(0.0);
    let cost = |node: Node| f64::from(region.spot(node).cost);
    let (mut points, mut first) = (vec![point(nodes[0])], 0);
    while first + 1 < nodes.len() {
        let (mut last, mut by_cells) = (first + 1, 0.0);
        for end in first + 1..nodes.len().min(first + LONGEST + 1) {
            let ([a, b], ends) = ([nodes[end - 1], nodes[end]], [nodes[first], nodes[end]]);
            by_cells += norm(between(region, a, b)) * cost(a).midpoint(cost(b));
            let mut mean = 0.0;
            if walk(region, ends, 0.0, |node, [from, to]| mean += cost(node) * (to - from))
                && mean * norm(between(region, ends[0], ends[1])) <= by_cells + 1e-6
                && [-clearance, clearance].into_iter().all(|aside| walk(region, ends, aside, |_, _| {}))
            {
                last = end;
            } else if end - last >= MISSES {
                break;
            }
        }
        let ([a, b], mut heights) = ([nodes[first], nodes[last]].map(point), Vec::new());
        walk(region, [nodes[first], nodes[last]], 0.0, |node, [from, to]| {
            heights.push((from.midpoint(to), point(node)[1]))
        });
        heights[0].0 = 0.0;
        heights.pop();
        heights.push((1.0, b[1]));
        let along = |(share, y): (f64, f64)| [a[0] + (b[0] - a[0]) * share, y, a[2] + (b[2] - a[2]) * share];
        points.extend(bends(&heights).map(along));
        points.push(b);
        first = last;
    }
    points
}

/// Those of the heights along a line, without its ends, that straight lines between the others would miss.
fn bends(heights: &[(f64, f64)]) -> impl Iterator<Item = (f64, f64)> {
    let mut kept = 0;
    (1..heights.len().saturating_sub(1)).filter_map(move |own| {
        let (a, b) = (heights[kept], heights[own + 1]);
        let misses =
            |&(share, y): &(f64, f64)| (a.1 + (b.1 - a.1) * (share - a.0) / (b.0 - a.0) - y).abs() > SAG;
        heights[kept + 1..=own].iter().any(misses).then(|| {
            kept = own;
            heights[own]
        })
    })
}
