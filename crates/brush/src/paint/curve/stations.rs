//! The stations that a curve leaves for its dressing.

use super::super::Plan;
use super::super::along::{Footing, Kerb, Station};
use super::super::land::{cell_above, in_steps};
use super::earth::Claims;
use super::pieces::Knot;
use super::{Build, Pace, Road};
use crate::Place;
use crate::space::{Dir, Links, Plane};
use tilecraft_grid::Loose;

/// The free turn that takes +Z to a direction.
pub(in crate::paint) fn turn_of(way: Plane) -> u8 {
    libm::round(libm::atan2(way.x, way.z) * 256.0 / std::f64::consts::TAU) as i32 as u8
}

pub(super) fn plan(
    plan: &mut Plan<'_>,
    road: &Road<'_>,
    paces: &[Pace],
    knots: &[Knot<'_>],
    claims: &Claims,
) {
    let (edge, [first, last]) = (road.run.edge, road.track.ends());
    if road.run.brush.dressing_for(&plan.stage.scene.rules, edge.style).is_none() {
        return;
    }
    let fine = |cells: f64| libm::round(cells * f64::from(Loose::CELL)) as i32;
    for pace in paces.iter().filter(|own| own.build != Build::Flooded) {
        let has = |station: f64| libm::round(station.clamp(first + 1e-3, last - 1e-3)) as i64 == pace.number;
        let knot =
            knots.iter().find(|knot| (knot.mouths[0] - 0.5..knot.mouths[1] + 0.5).contains(&pace.station));
        let is_corner = |end: usize| has([first, last][end]) && road.track.roundings[end].turns();
        let is_near = |knot: &Knot<'_>| {
            !knot.arms.is_empty() && (has(knot.mouths[0] - 1.0) || has(knot.mouths[1] + 1.0))
        };
        let place = match (knot, pace.build) {
            (Some(knot), _) if !has(knot.station) => continue,
            (Some(knot), _) => {
                if knot.arms.is_empty() {
                    Place::Crossing
                } else {
                    Place::Junction
                }
            }
            (_, Build::Bridge) => Place::Bridge,
            (_, Build::Tunnel) => Place::Tunnel,
            _ if is_corner(0) || is_corner(1) => Place::Corner,
            _ if pace.reach[0] != pace.reach[1] => Place::End,
            _ => Place::Straight,
        };
        let (y, footing) = match road.rules.is_river() {
            true => (cell_above(in_steps(pace.y + road.rules.sink)), Footing::Water),
            false => (claims.cell(pace.column, pace.y, road.rules), Footing::Piece),
        };
        let mut stations = Vec::new();
        let mut add = |place, ahead: Plane| {
            let (at, turn) =
                (pace.middle.at - Plane::between(road.track.origin, pace.column), turn_of(ahead));
            let (rim, forward) =
                (fine((road.rules.width - 1.0) / 2.0), Dir::ALL[usize::from(turn.wrapping_add(32) / 64)]);
            let kerb = Some(Kerb {
                number: pace.number,
                at: [at.x, at.z].map(fine),
                ahead: [ahead.x, ahead.z].map(fine),
                rim,
            });
            let (headings, lift) = (Links::NONE.with(forward), fine(pace.y - f64::from(y)));
            let middle = Station { headings, lift, kerb, ..Station::middle(y, forward, place, footing) };
            let sides = [1, 3].into_iter().filter(|_| knot.is_none());
            stations.extend(
                sides
                    .map(|turn| Station { is_side: true, dir: forward.turned(turn), ..middle })
                    .chain([middle]),
            );
        };
        add(place, edge.drawn([pace.middle.ahead, -pace.middle.ahead])[0]);
        for knot in knots.iter().filter(|knot| place == Place::Straight && is_near(knot)) {
            add(Place::Approach, pace.middle.ahead * (knot.station - pace.station).signum());
        }
        plan.stations(road.order, Some(edge.id), pace.column, edge.style, stations);
    }
}
