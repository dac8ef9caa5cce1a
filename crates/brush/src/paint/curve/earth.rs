//! The embankments, cuttings and channels of curves, and the cells that they claim.

use super::super::Plan;
use super::super::earthworks::Op;
use super::super::land::{cell_above, in_steps};
use super::super::shaping::Shaping;
use super::pieces::Knot;
use super::{Build, Pace, Road};
use crate::rules::CurveRules;
use crate::space::{Dir, Plane};
use crate::{Column, Fault, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How steep a bank begins.
const SLOPE: f64 = 0.7;
/// How far a river's bank stands above its water, and how wide that crest is.
const LEVEE: [f64; 2] = [0.25, 1.5];

/// How far the ground may have left a path's height, some way off. It grows without bound toward the end of the bank,
/// so that any hillside is met with no step.
fn slack(beyond: f64) -> f64 {
    SLOPE * beyond / (1.0 - (beyond / CurveRules::BANK) * (beyond / CurveRules::BANK))
}

/// A height that the ground must keep to, how far the road is that asks it, and which that is.
#[derive(Clone, Copy)]
struct Bound {
    y: f64,
    beyond: f32,
    road: u32,
}

/// A road that covers a column.
#[derive(Clone, Copy)]
struct Cover {
    column: Column,
    distance: f64,
    y: f64,
    road: u32,
    build: Build,
    /// Whether it is on the road itself, and not beside it or past the end of a pace.
    is_on: bool,
    is_claimed: bool,
}

/// For each column, the cells that are claimed, each with the height of its road.
pub(super) struct Claims(FxHashMap<Column, SmallVec<[(f64, i32); 1]>>);

impl Claims {
    /// The cell that belongs to a road at about this height.
    pub(super) fn cell(&self, column: Column, y: f64, rules: &CurveRules) -> i32 {
        let own = self.0.get(&column).into_iter().flatten().find(|own| (own.0 - y).abs() < 1.0);
        own.map_or_else(|| cell_above(in_steps(y - rules.depth)), |own| own.1)
    }
}

struct Earth {
    rect: Rect,
    /// For each column, the least and the greatest height.
    bounds: Vec<[Bound; 2]>,
    covers: Vec<Cover>,
}

impl Earth {
    fn add(&mut self, number: u32, road: &Road<'_>, pace: &Pace) {
        let (rules, half) = (road.rules, road.rules.width / 2.0);
        let (level, claimed) = (half + CurveRules::SHOULDER, (half + 0.2).max(0.71));
        let [first, last] = road.track.ends();
        let reach = if pace.build == Build::Ground { rules.spread() } else { level as u32 + 2 };
        for column in Rect::single(pace.column).grown(reach).intersection(self.rect).columns() {
            let from = Plane::between(road.track.origin, column) - pace.middle.at;
            let (along, aside) = (from.dot(pace.middle.ahead), pace.middle.ahead.cross(from).abs());
            if along.abs() > pace.sway {
                continue;
            }
            let on_pace = along.clamp(-pace.reach[0], pace.reach[1]);
            let (past, y) = ((along - on_pace).abs(), pace.y + pace.slope * on_pace);
            let inland = [pace.station + along - first, last - pace.station - along];
            let shallows =
                (0..2).filter(|end| road.springs[*end]).map(|end| half - inland[end]).fold(past, f64::max);
            let distance = (aside * aside + shallows * shallows).sqrt();
            if distance >= level + CurveRules::BANK - 0.1 || !road.run.brush.allows(column) {
                continue;
            }
            let is_claimed = distance <= claimed;
            if is_claimed || distance <= level && (pace.build == Build::Tunnel || rules.is_river()) {
                let (build, is_on) = (pace.build, aside <= half && past == 0.0);
                self.covers.push(Cover { column, distance, y, road: number, build, is_on, is_claimed });
            }
            let outside = (aside - level).max(0.0);
            let beyond = (outside * outside + past * past).sqrt();
            let heights = match pace.build {
                Build::Tunnel | Build::Flooded => continue,
                _ if beyond >= CurveRules::BANK - 0.1 => continue,
                Build::Bridge if beyond > 0.0 => continue,
                Build::Bridge => [f64::MIN, y - 0.2],
                Build::Ground if rules.is_river() => channel(rules, y, distance),
                // The surface between columns is only nearly that of a slope, and must not come through the road.
                Build::Ground => [-1.0, 1.0].map(|way| y - 0.2 * pace.slope.abs() + way * slack(beyond)),
            };
            let beyond = if rules.is_river() { distance } else { beyond } as f32;
            let [low, high] = &mut self.bounds[self.rect.index_of(column)];
            if heights[0] > low.y {
                *low = Bound { y: heights[0], beyond, road: number };
            }
            if heights[1] < high.y {
                *high = Bound { y: heights[1], beyond, road: number };
            }
        }
    }
}

/// The least and the greatest height of the ground at a distance from the middle of a river.
fn channel(rules: &CurveRules, surface: f64, distance: f64) -> [f64; 2] {
    let half = rules.width / 2.0;
    if distance < half {
        let share = (distance - 0.71).max(0.0) / (half - 0.71).max(0.1);
        return [surface - rules.depth * (1.0 - share * share); 2];
    }
    let beyond = (distance - half).min(CurveRules::BANK - 0.1);
    let crest = surface + (SLOPE * beyond).min(LEVEE[0]);
    [
        crest - slack((beyond - LEVEE[1]).max(0.0) * CurveRules::BANK / (CurveRules::BANK - LEVEE[1])),
        surface + slack(beyond),
    ]
}

pub(super) fn plan(plan: &mut Plan<'_>, roads: &[(Road<'_>, Vec<Pace>, Vec<Knot<'_>>)]) -> Claims {
    let around = roads.iter().flat_map(|(road, paces, _)| {
        paces.iter().map(|own| Rect::single(own.column).grown(road.rules.spread()))
    });
    let rect = around.collect::<Rect>().intersection(plan.stage.output);
    let free = [f64::MIN, f64::MAX].map(|y| Bound { y, beyond: f32::MAX, road: 0 });
    let mut earth = Earth { rect, bounds: vec![free; rect.area() as usize], covers: Vec::new() };
    for (number, (road, paces, _)) in (0..).zip(roads) {
        paces.iter().for_each(|pace| earth.add(number, road, pace));
    }
    earth.covers.sort_by(|a, b| {
        (a.column.z, a.column.x).cmp(&(b.column.z, b.column.x)).then(a.distance.total_cmp(&b.distance))
    });
    let (mut claims, mut covers) =
        (Claims(FxHashMap::default()), earth.covers.chunk_by(|a, b| a.column == b.column).peekable());
    for (column, &[low, high]) in rect.columns().zip(&earth.bounds) {
        let covers = covers.next_if(|own| own[0].column == column).unwrap_or_default();
        if high.y < f64::MAX {
            // Where two banks disagree, the nearer road has its way. None is ever buried.
            let (nearer, is_free) =
                (if low.beyond < high.beyond && covers.is_empty() { low } else { high }, low.y <= high.y);
            let road = &roads[nearer.road as usize].0;
            let [low, high] = if is_free { [low.y.max(-1e12), high.y] } else { [nearer.y; 2] }.map(in_steps);
            // The bed's outline goes by columns, so it is kept under the water.
            let covering = covers.iter().map(|own| (own.distance, &roads[own.road as usize].0));
            let mut rivers = covering
                .filter(|(distance, own)| own.rules.is_river() && *distance <= own.rules.width / 2.0 - 0.4);
            let river = rivers.next().map(|own| own.1);
            let skin = river
                .and_then(|own| own.looks.bed.pick(own.run.brush.dice.roll(column.x, column.z), Dir::POS_Z));
            plan.push_first(
                road.order,
                Some(road.run.edge.id),
                column,
                Op::Shape(Shaping::Grade { low, high, skin }),
            );
        }
        claim(plan, roads, covers, &mut claims);
    }
    claims
}

/// Plans what the roads do that cover one column, the nearest first. Of those at one height, only that one counts.
fn claim(
    plan: &mut Plan<'_>,
    roads: &[(Road<'_>, Vec<Pace>, Vec<Knot<'_>>)],
    covers: &[Cover],
    claims: &mut Claims,
) {
    let mut tiers = SmallVec::<[&Cover; 2]>::new();
    let road_of = |cover: &Cover| &roads[cover.road as usize].0;
    for cover in covers.iter().filter(|own| own.build != Build::Flooded) {
        let is_same = |own: &&Cover| {
            (own.y - cover.y).abs() < 1.0
                || own.road == cover.road
                || road_of(own).rules.is_river() && road_of(cover).rules.is_river()
        };
        if !tiers.iter().any(is_same) {
            tiers.push(cover);
        }
    }
    tiers.sort_by(|a, b| a.y.total_cmp(&b.y));
    for cover @ &Cover { column, y, build, is_claimed, is_on, .. } in tiers {
        let road = road_of(cover);
        let (rules, height, cell) = (road.rules, in_steps(y), road.looks.cell);
        let mut push = |op| plan.push_first(road.order, Some(road.run.edge.id), column, op);
        let headroom = libm::ceil(rules.headroom) as i32;
        match (rules.is_river(), is_claimed) {
            (true, true) => push(Op::Shape(Shaping::River { surface: height, cell })),
            (true, false) => {}
            (false, false) => push(Op::Shape(Shaping::Bore { height, headroom })),
            (false, true) => {
                (build == Build::Tunnel).then(|| push(Op::Shape(Shaping::Bore { height, headroom })));
                let rule = [(Build::Bridge, "bridge"), (Build::Tunnel, "tunnel")]
                    .into_iter()
                    .find(|own| own.0 == build);
                push(Op::Shape(Shaping::Road {
                    height,
                    headroom,
                    cell,
                    rule: rule.map_or("straight", |own| own.1),
                }));
                claims.0.entry(column).or_default().push((y, cell_above(height)));
                let clashes = |own: &Cover| {
                    own.is_on
                        && !road_of(own).rules.is_river()
                        && own.road != cover.road
                        && (0.6..rules.headroom - 0.5).contains(&(y - own.y))
                };
                if is_on && covers.iter().any(clashes) {
                    push(Op::Fail { y: cell_above(height), fault: Box::new(Fault::NoHeadroom) });
                }
            }
        }
    }
}
