//! Taking out the kinks that the exits of blocks leave in a way.

use super::links::WAYS;
use super::metric::Metric;
use super::region::{Leg, Region};

/// How many moves are looked at together, in each pass. The next look begins halfway.
const WINDOWS: [usize; 3] = [16, 64, usize::MAX];

/// A region, and which of its blocks a line may pass through.
type Within<'a> = (&'a Region, &'a [bool]);

/// The move by these steps along x and z, which are not both 0.
pub(super) fn way_of([x, z]: [i32; 2]) -> usize {
    let way = [[4, 0, 7], [1, 0, 3], [5, 2, 6]][(z + 1) as usize][(x + 1) as usize];
    debug_assert!([x, z] == [0, 0] || WAYS[way] == [x, z]);
    way
}

/// Replaces stretches of a way by two straight lines, wherever that is cheaper.
pub(super) fn straighten(within @ (region, _): Within<'_>, metric: &Metric, way: &mut Vec<Leg>) {
    let mut line = Vec::new();
    for window in WINDOWS {
        // From the goal back, so that what is replaced moves nothing that is still to be looked at.
        let mut last = way.len() - 1;
        while last > 1 {
            let first = last.saturating_sub(window);
            let cost: u64 = way[first + 1..=last].iter().map(|leg| u64::from(leg.cost)).sum();
            let (ends, mut count) = ([way[first], way[last]], last - first);
            let [from, to] = ends.map(|leg| region.spot(leg.to));
            if metric.direct(from.cell, to.cell, from.cost.min(to.cost)) < cost
                && [false, true].into_iter().any(|order| draw(within, metric, ends, order, cost, &mut line))
            {
                count = line.len();
                way.splice(first + 1..=last, line.drain(..));
            }
            last = if first == 0 { 0 } else { first + count / 2 };
        }
    }
}

/// Fills `line` with the moves from the end of one leg to that of another. False if something is in the way, or it would
/// cost as much as `most`.
fn draw(
    (region, is_allowed): Within<'_>,
    metric: &Metric,
    ends: [Leg; 2],
    is_swapped: bool,
    most: u64,
    line: &mut Vec<Leg>,
) -> bool {
    let [a, b] = ends.map(|leg| region.spot(leg.to).cell);
    let [dx, dz] = [b.x - a.x, b.z - a.z];
    let [along_x, along_z] = [[dx.signum(), 0], [0, dz.signum()]].map(way_of);
    let mut runs = match metric.has_diagonals() {
        true => [
            (way_of([dx.signum(), dz.signum()]), dx.abs().min(dz.abs())),
            (if dx.abs() > dz.abs() { along_x } else { along_z }, (dx.abs() - dz.abs()).abs()),
        ],
        false => [(along_x, dx.abs()), (along_z, dz.abs())],
    };
    runs.rotate_left(is_swapped.into());
    let (mut at, mut cost) = (ends[0].to, 0);
    line.clear();
    for (way, count) in runs {
        for _ in 0..count {
            let Some(leg) = region
                .leg(at, way, metric)
                .filter(|leg| is_allowed.get(leg.to.block as usize) == Some(&true))
            else {
                return false;
            };
            (at, cost) = (leg.to, cost + u64::from(leg.cost));
            line.push(leg);
        }
    }
    at == ends[1].to && cost < most
}
