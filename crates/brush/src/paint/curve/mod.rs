//! Roads, rails and rivers at any angle.
//!
//! A curve shapes the ground beside it, claims the cells that it covers, and shows as pieces that are bent along its
//! centre line. Each piece is a loose instance of the cell that its middle lies in.

mod earth;
mod pieces;
mod stations;

pub(super) use stations::turn_of;

use super::grade::{Graded, Grader, Passing, mouth};
use super::land::{cell_above, in_cells, in_steps};
use super::{Canvas, Plan, Stage};
use crate::rules::{CurveRules, Role};
use crate::scene::{MOUTH, Meeting, Run};
use crate::space::{Bearing, Plane, Track};
use crate::{Column, Edge, Rect};
use rustc_hash::FxHashMap;

/// How a stretch lies in the land.
#[derive(Clone, Copy, PartialEq)]
enum Build {
    Ground,
    Bridge,
    Tunnel,
    /// A river that has reached open water.
    Flooded,
}

/// The part of an edge that matters to a stage.
struct Road<'a> {
    order: u32,
    run: Run<'a>,
    rules: &'a CurveRules,
    /// Those of the edge's own style, for its pieces.
    looks: &'a CurveRules,
    track: Track,
    stretch: [f64; 2],
    graded: Graded<'a>,
    /// Where the middle of a stretch must lie for it to matter.
    near: Rect,
    /// Which ends of a river lie in dry land, where its bed must come up to its surface.
    springs: [bool; 2],
}

/// One cell's length of a road.
struct Pace {
    /// That of its middle, unless it is cut short by an end.
    number: i64,
    station: f64,
    middle: Bearing,
    column: Column,
    y: f64,
    slope: f64,
    /// Half its length, before and after its middle. At a dead end that is more.
    reach: [f64; 2],
    build: Build,
    /// How far before and after its middle it shapes the ground. Where more of the same follows, that is little.
    sway: f64,
}

impl Road<'_> {
    fn y(&self, station: f64) -> f64 {
        self.graded.profile.at(station)
    }

    fn slope(&self, station: f64) -> f64 {
        let [first, last] = self.track.ends();
        let (from, to) = (first.max(station - 1.0), last.min(station + 1.0));
        (self.y(to) - self.y(from)) / (to - from)
    }

    fn build(&self, canvas: &mut Canvas<'_>, station: f64) -> Build {
        let ([first, last], y, rules) = (self.track.ends(), self.y(station), canvas.rules);
        let [before, here, after] =
            [-1.0, 0.0, 1.0].map(|by| canvas.surface(self.track.column((station + by).clamp(first, last))));
        if self.rules.is_river() {
            let is_open = [before, here, after]
                .iter()
                .all(|own| own.water.is_some_and(|water| rules.is_open_water(water.tile)));
            return if is_open { Build::Flooded } else { Build::Ground };
        }
        let passes_over = |(meeting, passing): &(Meeting<'_>, Passing)| {
            *passing == Passing::Over && (station - meeting.station).abs() <= mouth(&self.run, meeting) + 1.5
        };
        let is_over = |own: &super::ground::Surface| {
            own.water.is_some()
                || own.top.is_some_and(|top| rules.role(top.tile) == Role::Way && f64::from(top.y) < y - 1.5)
        };
        match here.ground.map(|ground| y - in_cells(ground.height(rules))) {
            Some(gap) if -gap > self.rules.cut => Build::Tunnel,
            _ if [before, here, after].iter().any(is_over)
                || self.graded.meetings.iter().any(passes_over) =>
            {
                Build::Bridge
            }
            Some(gap) if gap > self.rules.fill => Build::Bridge,
            _ => Build::Ground,
        }
    }

    fn paces(&self, canvas: &mut Canvas<'_>, is_leaf: [bool; 2]) -> Vec<Pace> {
        let [first, last] = self.track.ends();
        let pace = |number: i64| {
            let (from, to) = (first.max(number as f64 - 0.5), last.min(number as f64 + 0.5));
            let (station, half) = (from.midpoint(to), (to - from) / 2.0);
            let middle = self.track.at(station);
            let column = Some(middle.at.column(self.track.origin))
                .filter(|own| half > 1e-6 && self.near.contains(*own))?;
            let beyond = |is_end: bool| half + if is_end { 0.45 } else { 0.0 };
            self.run.brush.allows(column).then_some(())?;
            let build = self.build(canvas, station);
            let is_inner = self.run.brush.mask.is_none()
                && (first + 1.5..last - 1.5).contains(&station)
                && [-1.0, 1.0].iter().all(|by| self.build(canvas, station + by) == build);
            let fan = f64::from(self.rules.spread()) * self.track.curvature_near(station);
            Some(Pace {
                number,
                station,
                middle,
                column,
                y: self.y(station),
                slope: self.slope(station),
                reach: [beyond(is_leaf[0] && from == first), beyond(is_leaf[1] && to == last)],
                build,
                sway: if is_inner { 0.7 + 0.6 * fan } else { f64::MAX },
            })
        };
        (libm::floor(self.stretch[0]) as i64..=libm::ceil(self.stretch[1]) as i64).filter_map(pace).collect()
    }
}

impl<'a> Stage<'a> {
    /// The stretches of its curves and rivers whose heights it needs, each with the place of its brush in the order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (u32, Run<'a>, [f64; 2])> {
        self.edges.iter().filter_map(|&(order, edge)| {
            let run = self.scene.run(edge)?;
            let [from, to] = run.within(self.output.grown(run.style.reach))?;
            let slack = if run.curve.is_some() { 2.0 * MOUTH } else { 0.0 };
            Some((order, run, [from - slack, to + slack]))
        })
    }
}

pub(super) fn plan<'a>(canvas: &mut Canvas<'_>, plan: &mut Plan<'a>) {
    let (stage, mut grader, mut roads) = (plan.stage, Grader::new(plan.stage.scene), Vec::new());
    let is_curved = |edge: &(u32, &Edge)| {
        stage.brushes[edge.0 as usize].rules.as_ref().is_some_and(|own| own.curve().is_some())
    };
    if !stage.edges.iter().any(is_curved) {
        return;
    }
    for (order, run, graded) in stage.runs() {
        let Some((rules, track)) = run.curve else { continue };
        let near = stage.output.grown(rules.spread());
        let Some(stretch) = track.within(near) else { continue };
        let looks =
            run.edge.style.and_then(|style| stage.scene.rules.by_id(style).rules.curve()).unwrap_or(rules);
        let graded = grader.grade(canvas, &run, graded);
        let arms = run.edge.ends.map(|end| stage.scene.arms(run.style, end.at));
        let springs = [0, 1].map(|end| {
            let joins = |(meeting, passing): &(Meeting<'_>, Passing)| {
                *passing == Passing::Level && (meeting.station - track.ends()[end]).abs() < 1.0
            };
            rules.is_river()
                && arms[end].len() == 1
                && !graded.meetings.iter().any(joins)
                && grader.land(canvas, &run, run.edge.ends[end].at.column).water.is_none()
        });
        let road = Road { order, run, rules, looks, track, stretch, graded, near, springs };
        let paces = road.paces(canvas, arms.each_ref().map(|own| own.len() == 1));
        let others = |end: usize| {
            let others = arms[end].iter().filter(|arm| arm.0.id != run.edge.id);
            others.map(|arm| Plane::between(run.edge.ends[end].at.column, arm.1.column).unit()).collect()
        };
        let knots = pieces::knots(canvas.rules, &road, [others(0), others(1)]);
        roads.push((road, paces, knots));
    }
    let claims = earth::plan(plan, &roads);
    for (road, paces, knots) in &roads {
        pieces::plan(canvas, plan, road, knots, &claims);
        pieces::piers(canvas, plan, road, paces);
        stations::plan(plan, road, paces, knots, &claims);
    }
    // A fault lies on top of all that is built.
    roads.iter().for_each(|(road, ..)| pieces::faults(plan, road, &claims));
}

/// The height of the cell that the curves of `network` have at each wanted column of their edges.
pub(super) fn heights(
    canvas: &mut Canvas<'_>,
    stage: &Stage<'_>,
    network: &crate::Brush,
) -> FxHashMap<Column, Vec<super::Level>> {
    let (mut grader, mut heights) = (Grader::new(stage.scene), FxHashMap::<_, Vec<_>>::default());
    for (_, run, stretch) in stage.runs().filter(|own| own.1.brush.id == network.id) {
        let (Some((_, track)), graded) = (run.curve, grader.grade(canvas, &run, stretch)) else { continue };
        let outline = track.outline();
        for column in run
            .edge
            .line
            .runs_in(stage.output)
            .flat_map(|(a, b)| Rect::new(a, b).intersection(stage.output).columns())
        {
            let y = cell_above(in_steps(
                graded.profile.at(outline.nearest(Plane::between(track.origin, column)).0),
            ));
            heights.entry(column).or_default().push(super::Level { y, is_free: run.edge.is_free(), size: 1 });
        }
    }
    heights
}
