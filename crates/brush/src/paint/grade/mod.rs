//! The heights of curves and rivers.
//!
//! They come from the land alone, and need no painting. Nodes get theirs first, then the cuts of a long edge, and then
//! the spans between. Where two curves meet, each looks at the heights that the other would have on its own.

mod levels;
mod profile;

pub(crate) use profile::{Pin, Profile};

use super::Canvas;
use super::land::{Land, in_cells};
use crate::rules::StyleRules;
use crate::scene::{MOUTH, Meeting, Met, Run, Scene, Stratum};
use crate::space::Plane;
use crate::{Column, Fault, Point, Rect};
use profile::{Limits, Wish};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use tilecraft_morsels::ObjectId;

/// How far a road passes above water.
const CLEARANCE: f64 = 0.6;
/// How far a node may leave the ground so that its edges are not too steep.
const MOST_GIVE: f64 = 4.0;

/// One span with its heights.
pub(crate) struct Span {
    pub(crate) ends: [Pin; 2],
    wishes: Vec<Wish>,
    pub(crate) profile: Profile,
}

/// How a curve passes something that it meets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Level,
    Over,
    Under,
}

/// A stretch of a curve with its heights.
#[derive(Default)]
pub(crate) struct Graded<'a> {
    pub(crate) profile: Profile,
    pub(crate) meetings: Vec<(Meeting<'a>, Passing)>,
    pub(crate) faults: Vec<(f64, Fault)>,
}

/// Works heights out, and keeps those that are asked for again.
pub(crate) struct Grader<'a> {
    scene: &'a Scene,
    land: FxHashMap<(i32, Column), Land>,
    spans: FxHashMap<(ObjectId, i64), Rc<Span>>,
    levels: FxHashMap<(*const StyleRules, i32, Point), Option<f64>>,
    is_loaded: Option<&'a dyn Fn(Rect) -> bool>,
    /// Whether it has needed a column that is not loaded.
    pub(crate) is_guessing: bool,
}

impl Run<'_> {
    /// A hair under the style's, which leaves room for the chords of a corner and for rounding.
    fn gradient(&self) -> f64 {
        self.curve.map_or(1.0, |(rules, _)| rules.gradient * 0.99)
    }

    /// The height of its surface at a node that is fixed.
    fn fixed(&self, at: Point) -> Option<f64> {
        let sink = self.curve.map_or(0.0, |(rules, _)| rules.sink.min(0.9));
        Some(f64::from(at.height?) + if self.style.is_river() { 1.0 - sink } else { 0.0 })
    }

    /// The height that its surface would have on some land.
    fn on(&self, land: Land) -> Option<f64> {
        let (top, is_wet) = (in_cells(land.top()?), land.water.is_some());
        Some(match (self.curve, self.style.grading().and_then(|own| own.sink)) {
            // A hair lower, so that two surfaces do not lie in one plane.
            (Some((rules, _)), _) if rules.is_river() => top - if is_wet { 0.02 } else { rules.sink },
            (Some(_), _) => top + if is_wet { CLEARANCE } else { 0.0 },
            (None, sink) => libm::floor(top) - f64::from(sink.filter(|_| !is_wet).unwrap_or(0)),
        })
    }
}

impl<'a> Grader<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        let (land, spans, levels) = Default::default();
        Self { scene, land, spans, levels, is_loaded: None, is_guessing: false }
    }

    /// One that reads only the columns that are loaded.
    pub(crate) fn only_where(self, is_loaded: &'a dyn Fn(Rect) -> bool) -> Self {
        Self { is_loaded: Some(is_loaded), ..self }
    }

    pub(crate) fn land(&mut self, canvas: &mut Canvas<'_>, run: &Run<'_>, column: Column) -> Land {
        let rank = run.brush.rank;
        *self.land.entry((rank, column)).or_insert_with(|| {
            if let Some(is_loaded) = self.is_loaded {
                let mut check = |probe| self.is_guessing |= !is_loaded(Rect::single(probe));
                check(column);
                self.scene.land_probes(rank.into(), Rect::single(column), &mut check);
            }
            if self.is_guessing { Land::default() } else { canvas.land((rank.into(), Stratum::Path), column) }
        })
    }

    /// The height that a node would have by itself.
    fn at_rest(&mut self, canvas: &mut Canvas<'_>, run: &Run<'_>, at: Point) -> Option<f64> {
        run.fixed(at).or_else(|| run.on(self.land(canvas, run, at.column)))
    }

    /// The pin at one end of a road. Two nodes that differ too much each give way by half.
    fn road_end(&mut self, canvas: &mut Canvas<'_>, run: &Run<'_>, end: usize) -> Pin {
        let (at, gradient) = (run.edge.ends[end].at, run.gradient());
        let arms = self.scene.arms(run.style, at);
        let known = arms.iter().filter_map(|&(edge, far)| {
            Some((
                edge.id,
                far,
                self.at_rest(canvas, run, far)?,
                Plane::between(at.column, far.column).length(),
            ))
        });
        let known = Vec::from_iter(known);
        let mean = || known.iter().map(|own| own.2).sum::<f64>() / known.len().max(1) as f64;
        let rest = self.at_rest(canvas, run, at).unwrap_or_else(mean);
        let pulls = known.iter().map(|&(_, far, y, length)| {
            // Corners make an edge shorter.
            let excess = ((y - rest).abs() - 0.85 * gradient * length).max(0.0).copysign(y - rest);
            if far.height.is_some() { excess } else { excess / 2.0 }
        });
        let give = pulls.clone().fold(0.0, f64::max) + pulls.fold(0.0, f64::min);
        let y = if at.height.is_some() { rest } else { rest + give.clamp(-MOST_GIVE, MOST_GIVE) };
        let goes_on_in_tiles =
            arms.len() == 1 && at.height.is_none() && self.scene.has_tiles_beside(at.column);
        let y = if goes_on_in_tiles { libm::ceil(rest - 1e-9) } else { y };
        // Toward the far end of this edge, as the gentler of two edges that go on the same way.
        let slopes = known
            .iter()
            .map(|&(id, _, far, length)| (far - y) / length * if id == run.edge.id { 1.0 } else { -1.0 });
        let slope = slopes.reduce(|a, b| if a * b > 0.0 { a.abs().min(b.abs()).copysign(a) } else { 0.0 });
        let slope = slope.unwrap_or(0.0).clamp(-gradient, gradient) * if end == 0 { 1.0 } else { -1.0 };
        let (slope, keeps) = match arms.len() {
            ..=1 => (None, 0.0),
            2 => (Some(slope), 0.0),
            _ => (Some(0.0), run.curve.map_or(0.0, |(rules, _)| rules.width + 0.5)),
        };
        Pin { station: run.ends()[end], y, slope, keeps }
    }

    /// The pin at a cut between two spans, or at the end that lies there instead.
    fn pin(&mut self, canvas: &mut Canvas<'_>, run: &Run<'_>, cut: i64, known: &mut Vec<(i64, Pin)>) -> Pin {
        let cut = run.cut(cut).map_or_else(|end| [i64::MIN, i64::MAX][end], |_| cut);
        if let Some((_, pin)) = known.iter().find(|own| own.0 == cut) {
            return *pin;
        }
        let pin = match run.cut(cut) {
            Err(end) if run.style.is_river() => {
                let y = [end, 1 - end].into_iter().find_map(|end| self.river_level(canvas, run, end));
                Pin { station: run.ends()[end], y: y.unwrap_or(0.0), slope: None, keeps: 0.0 }
            }
            Err(end) => self.road_end(canvas, run, end),
            Ok(station) => {
                let [a, b] = Run::parents(cut).map(|parent| self.pin(canvas, run, parent, known));
                let slope = (b.y - a.y) / (b.station - a.station);
                let straight = a.y + slope * (station - a.station);
                let wish = self.wish(canvas, run, station).y.unwrap_or(straight);
                // It takes only some of the gradient that is to spare, and leaves the rest to the spans.
                let spare = 0.6
                    * (run.gradient() - slope.abs()).max(0.0)
                    * (station - a.station).min(b.station - station);
                let [low, high] = if run.style.is_river() {
                    [a.y.min(b.y), a.y.max(b.y)]
                } else {
                    [straight - spare, straight + spare]
                };
                let slope = Some(slope.clamp(-run.gradient(), run.gradient()));
                Pin { station, y: wish.clamp(low, high), slope, keeps: 0.0 }
            }
        };
        known.push((cut, pin));
        pin
    }

    fn wish(&mut self, canvas: &mut Canvas<'_>, run: &Run<'_>, station: f64) -> Wish {
        let fixed = run.edge.ends.map(|end| run.fixed(end.at));
        if fixed.iter().all(Option::is_some) {
            return Wish { station, y: None, is_wet: false };
        }
        let land = canvas.land((run.brush.rank.into(), Stratum::Path), run.column(station));
        let mut y = run.on(land);
        // A tiled river leads gently to a node that is fixed.
        if let (Some(grading), Some(end)) = (run.style.grading(), fixed.iter().position(Option::is_some)) {
            let slack = libm::floor((station - run.ends()[end]).abs() / f64::from(grading.run + 1));
            y = fixed[end].map(|fixed| y.unwrap_or(fixed).clamp(fixed - slack, fixed + slack));
        }
        Wish { station, y, is_wet: land.water.is_some() }
    }

    /// A span as it would be if it met nothing.
    pub(crate) fn span(&mut self, canvas: &mut Canvas<'_>, run: &Run<'_>, number: i64) -> Rc<Span> {
        if let Some(span) = self.spans.get(&(run.edge.id, number)) {
            return span.clone();
        }
        let mut known = Vec::new();
        let ends = [number, number + 1].map(|cut| self.pin(canvas, run, cut, &mut known));
        let step = if run.curve.is_some() { 2.0 } else { 1.0 };
        let [first, last] =
            [libm::ceil(ends[0].station / step + 0.5), libm::floor(ends[1].station / step - 0.5)];
        let is_level = run.style.is_river() && ends[0].y == ends[1].y;
        let stations = (first as i64..=last as i64).take_while(|_| !is_level).map(|i| i as f64 * step);
        let wishes = Vec::from_iter(stations.map(|station| self.wish(canvas, run, station)));
        let points = match (run.curve, run.style.grading()) {
            (_, Some(grading)) => profile::river(ends, &wishes, grading.span as usize, false),
            (Some((rules, _)), _) if !rules.is_river() => profile::road(ends, &wishes, limits(run)),
            _ => profile::river(ends, &wishes, 1, true),
        };
        let span = Rc::new(Span { ends, wishes, profile: Profile(points) });
        self.spans.entry((run.edge.id, number)).or_insert(span).clone()
    }

    /// The spans of a curve that a stretch lies in.
    pub(crate) fn grade(&mut self, canvas: &mut Canvas<'_>, run: &Run<'a>, stretch: [f64; 2]) -> Graded<'a> {
        let mut graded = Graded::default();
        for number in run.span_at(stretch[0])..=run.span_at(stretch[1]) {
            let span = self.span(canvas, run, number);
            let (mut pins, mut points) = (Vec::from(span.ends), span.profile.0.clone());
            let meetings = self.scene.meetings(run, span.ends.map(|pin| pin.station));
            for meeting in meetings.into_iter().filter(|own| run.span_at(own.station) == number) {
                let (passing, wanted) = self.meet(canvas, run, &span, &meeting);
                let station = meeting.station;
                match wanted {
                    Err(fault) => graded.faults.push((station, fault)),
                    Ok(Some(y)) if run.style.is_river() => {
                        points.iter_mut().for_each(|point| {
                            point[1] = point[1].min(y + 0.4 * ((point[0] - station).abs() - 2.0).max(0.0))
                        });
                    }
                    Ok(Some(y)) => {
                        let keeps = mouth(run, &meeting).min(MOUTH / 2.0);
                        match pins.iter_mut().find(|pin| (pin.station - station).abs() < 0.5) {
                            Some(pin) => {
                                (pin.slope, pin.keeps) = (pin.slope.or(Some(0.0)), pin.keeps.max(keeps))
                            }
                            None => pins.insert(pins.len() - 1, Pin { station, y, slope: Some(0.0), keeps }),
                        }
                    }
                    Ok(None) => {}
                }
                graded.meetings.push((meeting, passing));
            }
            if !run.style.is_river() {
                points.clear();
                for pair in pins.array_windows() {
                    let [from, to]: [Pin; 2] = *pair;
                    let limit = run.curve.map_or(1.0, |(rules, _)| rules.gradient);
                    if (to.y - from.y).abs() > limit * (to.station - from.station) + 1e-9 {
                        graded.faults.push((from.station.midpoint(to.station), Fault::TooSteep));
                    }
                    points.pop();
                    points.extend(profile::road(*pair, &span.wishes, limits(run)));
                }
            }
            graded.profile.0.pop();
            graded.profile.0.extend(points);
        }
        graded
    }

    /// How a curve passes what it meets, and the height that it must have there.
    fn meet(
        &mut self,
        canvas: &mut Canvas<'_>,
        run: &Run<'_>,
        span: &Span,
        meeting: &Meeting<'_>,
    ) -> (Passing, Result<Option<f64>, Fault>) {
        let reach = |run: &Run<'_>, span: &Span, station: f64| {
            let [a, b] = span.ends.map(|pin| pin.reach(station, 0.9 * run.gradient()));
            let y = span.profile.at(station);
            (y, [a[0].max(b[0]).min(y), a[1].min(b[1]).max(y)])
        };
        let headroom = |run: &Run<'_>| run.curve.map_or(0.0, |(rules, _)| rules.headroom) + 0.3;
        let (own, [low, high]) = reach(run, span, meeting.station);
        let apart = |theirs: f64| (if own > theirs { Passing::Over } else { Passing::Under }, Ok(None));
        let (other, station) = match meeting.other {
            Met::Curve(other, station) => (other, station),
            Met::Tiles(_) if run.style.is_river() => return (Passing::Under, Ok(None)),
            Met::Tiles(_) => {
                let land = self.land(canvas, run, run.column(meeting.station));
                let theirs = land.top().map_or(own, |top| libm::ceil(in_cells(top)));
                let level = (Passing::Level, Ok(Some(theirs.clamp(low, high))));
                return if (own - theirs).abs() < headroom(run) { level } else { apart(theirs) };
            }
        };
        let (theirs, far) = reach(&other, &self.span(canvas, &other, other.span_at(station)), station);
        match (run.style.is_river(), other.style.is_river()) {
            (true, true) => {
                let lowest = span.ends.iter().all(|pin| own <= pin.y);
                let is_mouth = lowest && run.ends().contains(&meeting.station) && theirs < own;
                (Passing::Level, Ok(is_mouth.then_some(theirs)))
            }
            (true, false) => (Passing::Under, Ok(None)),
            (false, true) if own < theirs - headroom(run) - 2.0 => apart(theirs),
            (false, true) if high < theirs => (Passing::Over, Err(Fault::Submerged)),
            (false, true) => {
                (Passing::Over, Ok((own < theirs + CLEARANCE - 0.15).then(|| high.min(theirs + CLEARANCE))))
            }
            _ if (own - theirs).abs() >= headroom(run).max(headroom(&other)) => apart(theirs),
            _ if low.max(far[0]) > high.min(far[1]) + 0.1 => (Passing::Level, Err(Fault::NoHeadroom)),
            _ => {
                // The one that can climb more gives way more.
                let (a, b) = (run.gradient(), other.gradient());
                let y = (own * b + theirs * a) / (a + b);
                (Passing::Level, Ok(Some(y.clamp(far[0], far[1]).clamp(low, high))))
            }
        }
    }
}

fn limits(run: &Run<'_>) -> Limits {
    let (fill, cut) = run.curve.map_or((0.0, 0.0), |(rules, _)| (rules.fill, rules.cut));
    Limits { gradient: run.gradient(), fill, cut }
}

/// How far to each side of a meeting a curve overlaps what it meets.
pub(crate) fn mouth(run: &Run<'_>, meeting: &Meeting<'_>) -> f64 {
    let Some((rules, track)) = run.curve else { return 0.0 };
    let theirs = match meeting.other {
        Met::Curve(other, _) => other.curve.map_or(1.0, |(rules, _)| rules.width),
        Met::Tiles(style) => style.path().map_or(1.0, |path| path.width.into()),
    };
    let ahead = track.at(meeting.station).ahead;
    ((theirs + rules.width * ahead.dot(meeting.ahead).abs())
        / 2.0
        / ahead.cross(meeting.ahead).abs().max(1e-3))
    .min(MOUTH)
}
