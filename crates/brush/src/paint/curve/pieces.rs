//! The bent pieces of a curve, its junctions and its piers.

use super::super::earthworks::{MAX_SUPPORT, Op};
use super::super::grade::{Passing, mouth};
use super::super::land::{cell_above, in_cells, in_steps};
use super::super::{Canvas, Plan};
use super::earth::Claims;
use super::{Build, Pace, Road};
use crate::rules::{Role, Variants};
use crate::scene::{MOUTH, Met};
use crate::space::{Bearing, Dir, Plane};
use crate::{Fault, Rules};
use smallvec::SmallVec;
use std::f64::consts::{PI, TAU};
use tilecraft_grid::{Bend, BendEnd, Loose};

/// The radius of a kerb in the corner of a junction.
const KERB_RADIUS: f64 = 0.8;
/// A road that passes a junction by no more than this ends there.
const STUB: f64 = 0.9;
/// The least step in height that a piece can have.
const HAIR: f64 = 1.0 / Bend::CELL as f64;
/// How many cells apart piers stand.
const BAY: i64 = 4;

/// The ways that the other arms of a junction lead from it.
type Arms = SmallVec<[Plane; 3]>;

/// A junction or a level crossing.
pub(super) struct Knot<'a> {
    pub(super) station: f64,
    /// The stations between which it has its own pieces.
    pub(super) mouths: [f64; 2],
    pieces: &'a Variants,
    /// None at a crossing.
    pub(super) arms: Arms,
}

/// The corner between an arm that leads `out` of a junction and the next arm toward `side`.
struct Corner {
    /// The angle between them.
    gap: f64,
    /// How far from the middle the arm begins to turn.
    lead: f64,
    radius: f64,
}

impl Corner {
    fn new(road: &Road<'_>, out: Plane, side: f64, others: impl Iterator<Item = Plane>) -> Self {
        let gap = others.map(|other| (side * out.angle_to(other) + TAU) % TAU).fold(TAU, f64::min);
        let radius = road.rules.width / 2.0 + KERB_RADIUS;
        Self {
            gap,
            radius,
            lead: if gap < PI - 1e-3 { radius / libm::tan(gap.max(1e-3) / 2.0) } else { 0.0 },
        }
    }
}

impl Knot<'_> {
    /// How far the road rises toward the middle. That is a hair, and differs with its direction, because a path tracer
    /// draws faces black that overlap in one plane.
    fn crown(&self, road: &Road<'_>, station: f64) -> f64 {
        let mouth = self.mouths[usize::from(station > self.station)];
        let share = 1.0 - (station - self.station).abs() / (mouth - self.station).abs().max(1e-6);
        let hairs = 1 + super::turn_of(road.track.at(self.station).ahead) % 128 / 16;
        share * f64::from(hairs) * HAIR
    }

    /// For each way that the road itself leaves it, which mouth that is and its two corners.
    fn corners<'b>(&'b self, road: &'b Road<'_>) -> impl Iterator<Item = (usize, Plane, [(f64, Corner); 2])> {
        let (ahead, ends) = (road.track.at(self.station).ahead, road.track.ends());
        let goes = move |way: usize| (self.station - ends[way]).abs() > STUB;
        (0..2).filter(move |way| goes(*way) && !self.arms.is_empty()).map(move |way| {
            let out = ahead * [-1.0, 1.0][way];
            let others = || self.arms.iter().copied().chain(goes(1 - way).then_some(-out));
            (way, out, [-1.0, 1.0].map(|side| (side, Corner::new(road, out, side, others()))))
        })
    }
}

/// Those of a road, in order. `arms` are the other edges at its two nodes.
pub(super) fn knots<'a>(rules: &Rules, road: &Road<'a>, arms: [Arms; 2]) -> Vec<Knot<'a>> {
    let (ends, looks) = (road.track.ends(), road.looks);
    let junction = |station, arms| Knot { station, mouths: [station; 2], pieces: &looks.junction, arms };
    let goes_on = arms.each_ref().map(|own| own.len() == 1);
    let at_nodes = ends.into_iter().zip(arms).filter(|own| own.1.len() > 1);
    let mut knots = Vec::from_iter(at_nodes.map(|(station, arms)| junction(station, arms)));
    for (meeting, _) in road.graded.meetings.iter().filter(|own| own.1 == Passing::Level) {
        let (tile, ways) = match meeting.other {
            Met::Curve(other, station) => {
                (other.curve.map(|own| own.0.cell), other.ends().map(|end| (end - station).abs() > STUB))
            }
            Met::Tiles(style) => (style.path().and_then(|path| path.junctions[1].tiles().next()), [false; 2]),
        };
        let pieces = tile.and_then(|tile| looks.crossings.find(tile));
        let is_alike = pieces.is_none() && tile.is_some_and(|tile| rules.share_a_tag(tile, looks.cell));
        let arms = [-meeting.ahead, meeting.ahead].into_iter().zip(ways).filter(|own| is_alike && own.1);
        let mut knot = junction(meeting.station, arms.map(|own| own.0).collect());
        if knot.arms.is_empty() {
            let Some(pieces) = pieces.or(is_alike.then_some(&looks.junction)) else { continue };
            (knot.pieces, knot.mouths) =
                (pieces, [-1.0, 1.0].map(|way| meeting.station + way * mouth(&road.run, meeting)));
        } else if let Some(near) =
            knots.iter_mut().find(|own| !own.arms.is_empty() && (own.station - knot.station).abs() <= STUB)
        {
            // It meets two edges at their node.
            near.arms.extend(knot.arms);
            continue;
        } else {
            let next = (0..2).filter(|end| goes_on[*end] && (ends[*end] - knot.station).abs() <= STUB);
            knot.arms
                .extend(next.map(|end| road.track.at(ends[end]).ahead * [-1.0, 1.0][end]).collect::<Arms>());
        }
        knots.push(knot);
    }
    knots.sort_by(|a, b| a.station.total_cmp(&b.station));
    for i in 0..knots.len() {
        let is_stub = |way: usize| (knots[i].station - ends[way]).abs() <= STUB;
        let mut mouths = [0, 1].map(|way| if is_stub(way) { ends[way] } else { knots[i].mouths[way] });
        for (way, _, corners) in knots[i].corners(road) {
            let lead = corners.iter().fold(road.rules.width / 2.0, |most, own| most.max(own.1.lead));
            mouths[way] = knots[i].station + [-1.0, 1.0][way] * lead.min(MOUTH);
        }
        // Two that lie close share the stretch between them.
        let halfway = |other: Option<&Knot<'_>>| other.map(|other| other.station.midpoint(knots[i].station));
        let [before, after] = [halfway(knots.get(i.wrapping_sub(1))), halfway(knots.get(i + 1))];
        knots[i].mouths = [mouths[0].max(before.unwrap_or(ends[0])), mouths[1].min(after.unwrap_or(ends[1]))];
    }
    knots
}

/// One end of a piece.
#[derive(Clone, Copy)]
struct Joint {
    bearing: Bearing,
    y: f64,
    slope: f64,
}

impl Joint {
    fn reversed(self) -> Self {
        Self { bearing: Bearing { ahead: -self.bearing.ahead, ..self.bearing }, slope: -self.slope, ..self }
    }
}

struct Layer<'a, 'b, 'c> {
    plan: &'b mut Plan<'c>,
    road: &'b Road<'a>,
    claims: &'b Claims,
}

impl Layer<'_, '_, '_> {
    fn joint(&self, station: f64) -> Joint {
        Joint {
            bearing: self.road.track.at(station),
            y: self.road.y(station),
            slope: self.road.slope(station),
        }
    }

    /// Bends a piece between two joints, as an instance of the cell around `middle`.
    fn lay(&mut self, pieces: &Variants, joints: [Joint; 2], middle: Plane, rule: &'static str) {
        let (road, origin) = (self.road, self.road.track.origin);
        let column = middle.column(origin);
        let Some(tile) = pieces.pick(road.run.brush.dice.roll(column.x, column.z), Dir::POS_Z) else {
            return;
        };
        let y = self.claims.cell(column, joints[0].y.midpoint(joints[1].y), road.rules);
        let ends = joints.map(|Joint { bearing: Bearing { at, ahead }, y: height, slope }| {
            // It is rounded before it is moved to its cell, so that the next piece has the very same end.
            let fine = |cells: f64, from: f64| {
                (libm::round(cells * f64::from(Bend::CELL)) - from * f64::from(Bend::CELL)) as i16
            };
            let (own, scale) =
                (Plane::between(origin, column), 127.0 / ahead.x.abs().max(ahead.z.abs()).max(slope.abs()));
            BendEnd {
                at: [fine(at.x, own.x), fine(height, y.into()), fine(at.z, own.z)],
                heading: [ahead.x, slope, ahead.z].map(|part| libm::round(part * scale) as i8),
            }
        });
        if road.run.brush.allows(column) {
            let op = Op::Loose { y, loose: Loose::bent(tile, Bend(ends)), rule };
            self.plan.push_first(road.order, Some(road.run.edge.id), column, op);
        }
    }

    /// Half of a corner of a junction, from the mouth of the road to where the next arm's half begins.
    fn corner(
        &mut self,
        knot: &Knot<'_>,
        (way, out): (usize, Plane),
        side: f64,
        Corner { gap, lead, radius }: Corner,
    ) {
        let (road, middle) = (self.road, self.joint(knot.station));
        if lead > (knot.mouths[way] - knot.station).abs() + 1e-6 {
            return;
        }
        let mouth = self.joint(knot.mouths[way]);
        let mouth = if way == 1 { mouth.reversed() } else { mouth };
        let y = road.y(knot.station + [-1.0, 1.0][way] * lead);
        let bend =
            Joint { bearing: Bearing { at: middle.bearing.at + out * lead, ahead: -out }, y, slope: 0.0 };
        // A corner that stands out is turned on the spot.
        let (radius, turn) = (if gap < PI { radius } else { 1e-6 }, (PI - gap) / 2.0);
        let apex = Joint {
            bearing: bend.bearing.after(radius * turn.abs(), -side * turn.signum() / radius),
            slope: 0.0,
            ..middle
        };
        for (ends, is_turn) in [([mouth, bend], false), ([bend, apex], true)] {
            let [from, to] = ends.map(|own| own.bearing.at);
            if if is_turn { turn.abs() < 1e-3 } else { (to - from).length() < 1e-3 } {
                continue;
            }
            let (ends, place) =
                (if side > 0.0 { ends } else { [ends[1].reversed(), ends[0].reversed()] }, (from + to) * 0.5);
            self.lay(&road.looks.kerb, ends, place, "kerb");
            if is_turn {
                let sunk = ends.map(|end| Joint { y: end.y - (2.0 + side) * HAIR, ..end });
                self.lay(&road.looks.junction, sunk, place, "junction");
            }
        }
    }
}

pub(super) fn plan(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'_>,
    road: &Road<'_>,
    knots: &[Knot<'_>],
    claims: &Claims,
) {
    let (output, looks, length) = (plan.stage.output, road.looks, road.looks.length);
    let mut layer = Layer { plan, road, claims };
    let [first, last] = road.track.ends();
    let [from, to] = [road.stretch[0] - 2.0 * length, road.stretch[1] + 2.0 * length];
    let mut cuts = Vec::from_iter(
        knots.iter().flat_map(|knot| [knot.mouths[0], knot.station, knot.mouths[1]]).chain([first, last]),
    );
    let regular = (libm::floor(from / length) as i64..=libm::ceil(to / length) as i64)
        .map(|i| (i as f64 + 0.5) * length);
    let regular = Vec::from_iter(regular.filter(|own| {
        (first..last).contains(own) && cuts.iter().all(|cut| (cut - own).abs() >= 0.49 * length)
    }));
    cuts.extend(regular);
    cuts.sort_by(f64::total_cmp);
    for &[a, b] in cuts.array_windows().filter(|[a, b]| b - a > 1e-3 && b - a < 2.0 * length) {
        let (station, middle) = (a.midpoint(b), road.track.at(a.midpoint(b)).at);
        if !output.contains(middle.column(road.track.origin)) {
            continue;
        }
        let knot = knots.iter().find(|knot| (knot.mouths[0]..knot.mouths[1]).contains(&station));
        let (pieces, rule) = match (road.build(canvas, station), knot) {
            (Build::Flooded, _) => continue,
            (_, Some(knot)) if !knot.pieces.is_empty() => {
                (knot.pieces, if knot.arms.is_empty() { "crossings" } else { "junction" })
            }
            (Build::Bridge, _) if !looks.bridge.is_empty() => (&looks.bridge, "bridge"),
            (Build::Tunnel, _) if !looks.tunnel.is_empty() => (&looks.tunnel, "tunnel"),
            _ => (&looks.straight, "straight"),
        };
        let joint = |station: f64| {
            let own = layer.joint(station);
            Joint { y: own.y + knot.map_or(0.0, |knot| knot.crown(road, station)), ..own }
        };
        layer.lay(pieces, [a, b].map(joint), middle, rule);
    }
    for knot in knots.iter().filter(|knot| (from - MOUTH..to + MOUTH).contains(&knot.station)) {
        for (way, out, corners) in knot.corners(road) {
            corners.into_iter().for_each(|(side, corner)| layer.corner(knot, (way, out), side, corner));
        }
    }
}

/// Stacks piers from under a bridge down into the ground, unless another way lies there.
pub(super) fn piers(canvas: &mut Canvas<'_>, plan: &mut Plan<'_>, road: &Road<'_>, paces: &[Pace]) {
    let is_due = |own: &&Pace| {
        own.build == Build::Bridge && own.number % BAY == 0 && plan.stage.output.contains(own.column)
    };
    for &Pace { column, middle, y, station, .. } in Vec::from_iter(paces.iter().filter(is_due)) {
        let (surface, rules) = (canvas.surface(column), canvas.rules);
        let is_in_the_way = surface.top.is_some_and(|top| rules.role(top.tile) == Role::Way)
            || road.graded.meetings.iter().any(|(meeting, _)| {
                !matches!(meeting.other, Met::Curve(other, _) if other.style.is_river())
                    && (meeting.station - station).abs() < mouth(&road.run, meeting) + 1.0
            });
        let tile = road.looks.pier.pick(road.run.brush.dice.roll(column.x, column.z), Dir::POS_Z);
        let (Some(ground), Some(tile), false) = (surface.ground, tile, is_in_the_way) else { continue };
        let count = libm::ceil(y + 0.2 - in_cells(ground.height(rules))) as i32;
        let (own, top) = (middle.at - Plane::between(road.track.origin, column), libm::ceil(y));
        let offset = [own.x, y - top, own.z].map(|part| (part * f64::from(Loose::CELL)) as i8);
        let loose = Loose::new(tile).with_offset(offset).with_turn(super::stations::turn_of(middle.ahead));
        for down in (1..=count).filter(|_| count <= MAX_SUPPORT) {
            let op = Op::Attach { y: top as i32 - down, loose, to: None, rule: "pier" };
            plan.push_first(road.order, Some(road.run.edge.id), column, op);
        }
    }
}

pub(super) fn faults(plan: &mut Plan<'_>, road: &Road<'_>, claims: &Claims) {
    let ends = road.track.ends().into_iter().zip(road.track.roundings);
    let sharp = ends.filter(|own| own.1.is_too_sharp).map(|own| (own.0, Fault::TooSharp));
    for (station, fault) in road.graded.faults.iter().cloned().chain(sharp) {
        let column = road.track.column(station);
        if plan.stage.output.contains(column) && road.run.brush.allows(column) {
            // Above the road, whose pieces stay.
            let y =
                claims.cell(column, road.y(station), road.rules).max(cell_above(in_steps(road.y(station))))
                    + 1;
            plan.push_first(
                road.order,
                Some(road.run.edge.id),
                column,
                Op::Fail { y, fault: Box::new(fault) },
            );
        }
    }
}
