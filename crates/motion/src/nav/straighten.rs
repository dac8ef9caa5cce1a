//! Taking out the kinks that the exits of blocks leave in a way.

use super::links::WAYS;
use super::metric::Metric;
use super::region::{Node, Region};

/// How many moves are looked at together. The next look begins halfway.
const WINDOW: usize = 16;

/// The move by these steps along x and z, which are not both 0.
pub(super) fn way_of(step: [i32; 2]) -> usize {
    WAYS.iter().position(|own| *own == step).unwrap_or(0)
}

/// Replaces stretches of a way by one straight and one diagonal line, wherever that is cheaper.
pub(super) fn straightened(region: &Region, metric: &Metric, way: Vec<(Node, u8)>) -> Vec<(Node, u8)> {
    let (mut done, mut line) = (Vec::with_capacity(way.len()), Vec::with_capacity(WINDOW));
    for more in way.chunks(WINDOW / 2) {
        let first = done.len().saturating_sub(WINDOW / 2 + 1);
        done.extend_from_slice(more);
        let stretch = &done[first..];
        // Moves that lie within 45 degrees of each other make no detour.
        let ways = stretch[1..].iter().fold(0u8, |all, own| all | 1 << own.1);
        let is_direct = |diagonal: usize| {
            [diagonal, (diagonal + 1) % 4].iter().any(|own| ways & !(1 << own | 16 << diagonal) == 0)
        };
        if (0..4).any(is_direct) {
            continue;
        }
        let step =
            |[a, b]: &[(Node, u8); 2]| metric.step(b.1.into(), region.spot(a.0).cost, region.spot(b.0).cost);
        let cost: u64 = stretch.array_windows().map(step).map(u64::from).sum();
        let [from, to] = [stretch[0].0, stretch[stretch.len() - 1].0];
        if metric.least(region.spot(from).cell, region.spot(to).cell) < cost
            && [true, false]
                .into_iter()
                .any(|order| draw(region, metric, [from, to], order, &mut line).is_some_and(|own| own < cost))
        {
            done.truncate(first + 1);
            done.append(&mut line);
        }
    }
    done
}

/// Fills `line` with the moves from one spot to another, and returns their cost, unless something is in the way.
fn draw(
    region: &Region,
    metric: &Metric,
    [from, to]: [Node; 2],
    is_diagonal_first: bool,
    line: &mut Vec<(Node, u8)>,
) -> Option<u64> {
    let [a, b] = [from, to].map(|node| region.spot(node).cell);
    let [dx, dz] = [b.x - a.x, b.z - a.z];
    let diagonal = (way_of([dx.signum(), dz.signum()]), dx.abs().min(dz.abs()));
    let straight = way_of(if dx.abs() > dz.abs() { [dx.signum(), 0] } else { [0, dz.signum()] });
    let straight = (straight, (dx.abs() - dz.abs()).abs());
    let (mut at, mut cost) = (from, 0);
    line.clear();
    for (way, count) in if is_diagonal_first { [diagonal, straight] } else { [straight, diagonal] } {
        for _ in 0..count {
            let next = region.step(at, way)?;
            cost += u64::from(metric.step(way, region.spot(at).cost, region.spot(next).cost));
            line.push((next, way as u8));
            at = next;
        }
    }
    (at == to).then_some(cost)
}
