//! How curves and rivers lie and meet, apart from the ground.
//!
//! Their heights come from single columns of the land, some of them far off: those of nodes, and those along each
//! *span* of an edge. Marking, scheduling and painting all ask here which those are.

use super::{Brush, Edge, Scene};
use crate::rules::{CurveRules, Painting, StyleRules};
use crate::space::{Outline, Plane, Rounding, Track, crossing};
use crate::{Column, Point, Rect};
use smallvec::SmallVec;

/// An edge of up to twice this length is one span. A longer one is cut at the multiples of this.
pub(crate) const SPAN: f64 = 128.0;
/// No cut lies nearer to an end.
const LEAST_SPAN: f64 = 16.0;
/// How many nodes up and down a river decide its level.
pub(crate) const RIVER_HOPS: u32 = 48;

/// An edge of a curve or a river that paints, and has a length.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) edge: &'a Edge,
    pub(crate) brush: &'a Brush,
    pub(crate) style: &'a StyleRules,
    /// `None` for a tiled river, whose stations count the columns of its line.
    pub(crate) curve: Option<(&'a CurveRules, Track)>,
}

/// Where a curve meets another path, other than at a node that they share.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<'a> {
    pub(crate) station: f64,
    /// The way that the other leads there.
    pub(crate) ahead: Plane,
    pub(crate) other: Met<'a>,
}

#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "nearly all are curves")]
pub(crate) enum Met<'a> {
    /// With its own station.
    Curve(Run<'a>, f64),
    Tiles(&'a StyleRules),
}

impl StyleRules {
    pub(crate) fn is_river(&self) -> bool {
        self.path().is_some_and(|path| path.depth > 0) || self.curve().is_some_and(CurveRules::is_river)
    }
}

impl Run<'_> {
    /// Its first and its last station.
    pub(crate) fn ends(&self) -> [f64; 2] {
        self.curve.map_or([0.0, self.edge.line.length() as f64], |(_, track)| track.ends())
    }

    pub(crate) fn column(&self, station: f64) -> Column {
        self.curve
            .map_or_else(|| self.edge.line.column_at(station as u64), |(_, track)| track.column(station))
    }

    /// A stretch that holds all of it that lies in `rect`.
    pub(crate) fn within(&self, rect: Rect) -> Option<[f64; 2]> {
        let line = &self.edge.line;
        match self.curve {
            Some((_, track)) => track.within(rect),
            None => Some(line.bounds_in(rect)).filter(|inside| !inside.is_empty()).map(|inside| {
                [line.start, line.end].map(|end| line.start.steps_to(inside.clamp(end)) as f64)
            }),
        }
    }

    /// Visits rectangles around the columns of a stretch.
    pub(crate) fn cover(&self, stretch: [f64; 2], visit: &mut dyn FnMut(Rect)) {
        let Some((_, track)) = self.curve else {
            let bounds = Rect::new(self.column(stretch[0]), self.column(stretch[1]));
            let parts =
                self.edge.line.cover().map(|rect| rect.intersection(bounds)).filter(|rect| !rect.is_empty());
            return parts.for_each(|part| {
                self.edge.line.pieces_in(part).for_each(|piece| visit(piece.intersection(part)))
            });
        };
        track.cover(stretch).for_each(|(rect, _)| visit(rect));
    }

    /// The numbers of the first and the last cut between its spans. A cut lies at its number times [`SPAN`].
    fn cuts(&self) -> Option<[i64; 2]> {
        let [first, last] = self.ends();
        let cuts = [libm::ceil((first + LEAST_SPAN) / SPAN), libm::floor((last - LEAST_SPAN) / SPAN)];
        (last - first > 2.0 * SPAN).then(|| cuts.map(|cut| cut as i64))
    }

    /// The number of the span that has a station. Span `n` lies between the cuts `n` and `n + 1`.
    pub(crate) fn span_at(&self, station: f64) -> i64 {
        self.cuts().map_or(0, |[first, last]| (libm::floor(station / SPAN) as i64).clamp(first - 1, last))
    }

    /// The station of a cut, or which end lies there instead.
    pub(crate) fn cut(&self, number: i64) -> Result<f64, usize> {
        let [first, last] = self.cuts().unwrap_or([1, 0]);
        if (first..=last).contains(&number) {
            Ok(number as f64 * SPAN)
        } else {
            Err(usize::from(number >= first))
        }
    }

    /// The stations from one cut to another.
    pub(crate) fn between(&self, cuts: [i64; 2]) -> [f64; 2] {
        cuts.map(|number| self.cut(number).unwrap_or_else(|end| self.ends()[end]))
    }

    /// The two cuts that one takes its height between. So even on the longest edge, a span needs few others.
    pub(crate) fn parents(number: i64) -> [i64; 2] {
        let step = 1 << number.trailing_zeros().min(40);
        [number - step, number + step]
    }
}

impl Scene {
    pub(crate) fn run<'a>(&'a self, edge: &'a Edge) -> Option<Run<'a>> {
        let brush = self.brushes.get(&edge.brush).filter(|brush| brush.paints() && edge.line.length() > 0)?;
        let style = brush.rules.as_deref().filter(|style| style.curve().is_some() || style.is_river())?;
        let curve = style.curve().map(|rules| {
            let rounding = |end: usize| match self.arms(style, edge.ends[end].at)[..] {
                [a, b] => {
                    let (own, other) = if a.0.id == edge.id { (a.1, b.1) } else { (b.1, a.1) };
                    let [own, other] =
                        [own, other].map(|far| Plane::between(edge.ends[end].at.column, far.column));
                    Rounding::new(own, other, rules.radius, rules.round)
                }
                _ => Rounding::default(),
            };
            (rules, Track::new(edge.ends.map(|end| end.at.column), [rounding(0), rounding(1)]))
        });
        Some(Run { edge, brush, style, curve })
    }

    /// The edges that paint and have a column in `rect`, each once and in an order that no id decides.
    pub(crate) fn painting_edges(
        &self,
        rect: Rect,
        wanted: impl Fn(&StyleRules) -> bool,
    ) -> SmallVec<[&Edge; 4]> {
        let paints = |edge: &&Edge| {
            let brush = &self.brushes[&edge.brush];
            brush.enabled && edge.line.length() > 0 && brush.rules.as_deref().is_some_and(&wanted)
        };
        let mut edges: SmallVec<[_; 4]> = self.edges_in(rect).filter(paints).collect();
        edges.sort_by(|a, b| self.order_of_edges(a, b));
        edges.dedup_by_key(|edge| edge.id);
        edges
    }

    fn order_of_edges(&self, a: &Edge, b: &Edge) -> std::cmp::Ordering {
        let place = |edge: &Edge| edge.ends.map(|end| end.at);
        (place(a).cmp(&place(b)))
            .then_with(|| self.brushes[&a.brush].order(&self.brushes[&b.brush]))
            .then((a.style, a.is_reversed, a.id).cmp(&(b.style, b.is_reversed, b.id)))
    }

    /// The edges of one style that end at a point, in whatever network, each with its other end.
    pub(crate) fn arms(&self, style: &StyleRules, at: Point) -> SmallVec<[(&Edge, Point); 4]> {
        let edges = self.painting_edges(Rect::single(at.column), |own| std::ptr::eq(own, style));
        let far =
            |edge: &Edge| edge.ends.iter().position(|end| end.at == at).map(|end| edge.ends[1 - end].at);
        edges.into_iter().filter_map(|edge| Some((edge, far(edge)?))).collect()
    }

    /// The curves and rivers that may pass through `rect`.
    pub(crate) fn runs_near(&self, rect: Rect) -> impl Iterator<Item = Run<'_>> {
        let wanted = |style: &StyleRules| style.curve().is_some() || style.is_river();
        self.painting_edges(rect.grown(self.stray), wanted).into_iter().filter_map(|edge| self.run(edge))
    }

    /// Whether a tiled road on the ground passes through a column or the next.
    pub(crate) fn has_tiles_beside(&self, at: Column) -> bool {
        let roads = self
            .painting_edges(Rect::single(at).grown(1), |style| style.path().is_some() && !style.is_river());
        roads.iter().any(|edge| edge.is_free() && edge.line.nearest(at, 1).is_some())
    }

    /// Whether a river's end lies in another river.
    pub(crate) fn joins_a_river(&self, own: &Edge, at: Column) -> bool {
        let rivers = self.painting_edges(Rect::single(at).grown(self.stray + 16), StyleRules::is_river);
        rivers.into_iter().filter(|edge| edge.id != own.id).filter_map(|edge| self.run(edge)).any(|run| {
            match run.curve {
                Some((rules, track)) => {
                    track.outline().nearest(Plane::between(track.origin, at)).1 <= rules.width / 2.0 + 0.5
                }
                None => run.edge.line.nearest(at, run.style.grading().map_or(0, |own| own.radius)).is_some(),
            }
        })
    }

    /// What a curve meets within a stretch, from its start on.
    pub(crate) fn meetings<'a>(&'a self, run: &Run<'a>, stretch: [f64; 2]) -> Vec<Meeting<'a>> {
        let (mut found, mut bounds) = (Vec::new(), Rect::EMPTY);
        let Some((_, track)) = run.curve else { return found };
        run.cover(stretch, &mut |rect| bounds = bounds.union(rect));
        let is_way =
            |style: &StyleRules| style.curve().is_some() || style.path().is_some() && !style.is_river();
        for edge in self
            .painting_edges(bounds.grown(self.stray + 9), is_way)
            .into_iter()
            .filter(|own| own.id != run.edge.id)
        {
            let Some(style) = self.brushes[&edge.brush].rules.as_deref() else { continue };
            if let Painting::Path(_) = style.painting {
                let outline = track.outline();
                for (from, to) in edge.line.runs_in(bounds.grown(1)).filter(|_| edge.is_free()).take(256) {
                    let ends = [from, to].map(|end| Plane::between(track.origin, end));
                    found.extend(crossings(&outline, ends).map(|(station, _)| Meeting {
                        station,
                        ahead: (ends[1] - ends[0]).unit(),
                        other: Met::Tiles(style),
                    }));
                }
            } else if let Some(other @ Run { curve: Some((_, theirs)), .. }) = self.run(edge) {
                // Both must find the very same place.
                let is_first = self.order_of_edges(run.edge, edge).is_lt();
                for [a, b] in if is_first { self.touches(run, &other) } else { self.touches(&other, run) } {
                    let (station, far) = if is_first { (a, b) } else { (b, a) };
                    found.push(Meeting {
                        station,
                        ahead: theirs.at(far).ahead,
                        other: Met::Curve(other, far),
                    });
                }
            }
        }
        found.retain(|own| (stretch[0]..=stretch[1]).contains(&own.station));
        found.sort_by(|a, b| a.station.total_cmp(&b.station));
        found
    }

    /// The stations of both curves wherever they cross, or the end of one lies on the other.
    fn touches(&self, a: &Run<'_>, b: &Run<'_>) -> SmallVec<[[f64; 2]; 2]> {
        let (mut found, Some((a_rules, first)), Some((b_rules, second))) =
            (SmallVec::<[[f64; 2]; 2]>::new(), a.curve, b.curve)
        else {
            return SmallVec::new();
        };
        let shift = Plane::between(first.origin, second.origin);
        let is_shared = |[s, t]: [f64; 2]| {
            let near = |run: &Run<'_>, station: f64| {
                (0..2)
                    .filter(move |end| (run.ends()[*end] - station).abs() < 1.0)
                    .map(|end| run.edge.ends[end].at)
                    .collect::<SmallVec<[_; 2]>>()
            };
            std::ptr::eq(a.style, b.style) && near(a, s).iter().any(|end| near(b, t).contains(end))
        };
        let mut add = |stations: [f64; 2]| {
            if !is_shared(stations) && found.iter().all(|own| (own[0] - stations[0]).abs() > 2.0) {
                found.push(stations);
            }
        };
        let outlines = [first.outline(), second.outline()];
        if outlines[0].gap_to(&outlines[1], shift) > a_rules.width.max(b_rules.width) / 2.0 + 1.0 {
            return SmallVec::new();
        }
        let is_leaf = |run: &Run<'_>, end: usize| self.arms(run.style, run.edge.ends[end].at).len() == 1;
        for end in 0..2 {
            let (station, gap) = outlines[1].nearest(first.at(first.ends()[end]).at - shift);
            (gap <= b_rules.width / 2.0 + 0.5 && is_leaf(a, end)).then(|| add([first.ends()[end], station]));
            let (station, gap) = outlines[0].nearest(second.at(second.ends()[end]).at + shift);
            (gap <= a_rules.width / 2.0 + 0.5 && is_leaf(b, end)).then(|| add([station, second.ends()[end]]));
        }
        for &[(from, a), (to, b)] in outlines[1].0.array_windows() {
            crossings(&outlines[0], [a + shift, b + shift])
                .for_each(|(station, share)| add([station, from + (to - from) * share]));
        }
        found
    }

    /// The nodes of a river that lie within [`RIVER_HOPS`] of one, from the nearest on.
    pub(crate) fn river_around<'a>(&'a self, style: &StyleRules, start: Point) -> Vec<RiverNode<'a>> {
        let mut nodes = vec![RiverNode { at: start, parent: 0, hops: 0, arms: self.arms(style, start) }];
        let mut seen = rustc_hash::FxHashSet::from_iter([start]);
        for parent in 0.. {
            let Some(RiverNode { hops, arms, .. }) =
                nodes.get(parent).filter(|own| own.hops < RIVER_HOPS).cloned()
            else {
                break;
            };
            let new = arms.into_iter().map(|arm| arm.1).filter(|at| seen.insert(*at));
            nodes.extend(new.map(|at| RiverNode { at, parent, hops: hops + 1, arms: self.arms(style, at) }));
        }
        nodes
    }

    /// Visits the columns of the land that decide the heights of a stretch.
    pub(crate) fn soundings(&self, run: &Run<'_>, stretch: [f64; 2], visit: &mut dyn FnMut(Rect)) {
        let spans = run.span_at(stretch[0])..=run.span_at(stretch[1]);
        let rects = self.sounded.get_or_make((run.edge.id, spans.clone()), || {
            let mut rects = Vec::new();
            for meeting in self.meetings(run, run.between([*spans.start(), spans.end() + 1])) {
                if let Met::Curve(other, station) = meeting.other {
                    let span = other.span_at(station);
                    self.own_soundings(&other, span..=span, &mut |rect| rects.push(rect));
                }
            }
            self.own_soundings(run, spans, &mut |rect| rects.push(rect));
            rects
        });
        rects.iter().copied().for_each(visit);
    }

    fn own_soundings(
        &self,
        run: &Run<'_>,
        spans: std::ops::RangeInclusive<i64>,
        visit: &mut dyn FnMut(Rect),
    ) {
        let mut visit = |rect: Rect| {
            visit(rect);
            self.land_probes(run.brush.rank.into(), rect, &mut |probe| visit(Rect::single(probe)));
        };
        run.cover(run.between([*spans.start(), spans.end() + 1]), &mut visit);
        let (mut cuts, mut seen) = (vec![*spans.start(), spans.end() + 1], Vec::new());
        cuts.extend(spans.skip(1).take(4096));
        while let Some(number) = cuts.pop() {
            if let (Ok(station), false) = (run.cut(number), seen.contains(&number)) {
                seen.push(number);
                visit(Rect::single(run.column(station)));
                cuts.extend(Run::parents(number));
            }
        }
        let ends = run.edge.ends.map(|end| end.at);
        if run.style.is_river() {
            let first = self.river_around(run.style, ends[0]);
            let is_whole = first.last().is_some_and(|own| own.hops < RIVER_HOPS);
            let second = if is_whole { Vec::new() } else { self.river_around(run.style, ends[1]) };
            first.iter().chain(&second).for_each(|node| visit(Rect::single(node.at.column)));
        } else {
            ends.iter()
                .flat_map(|end| self.arms(run.style, *end))
                .for_each(|arm| visit(Rect::single(arm.1.column)));
        }
    }
}

#[derive(Clone)]
pub(crate) struct RiverNode<'a> {
    pub(crate) at: Point,
    /// The place in the list of the next node toward the first.
    pub(crate) parent: usize,
    pub(crate) hops: u32,
    pub(crate) arms: SmallVec<[(&'a Edge, Point); 4]>,
}

/// The stations at which a track crosses a straight stretch, each with the share of that which lies before.
fn crossings(track: &Outline, stretch: [Plane; 2]) -> impl Iterator<Item = (f64, f64)> {
    track.0.array_windows().filter_map(move |&[(from, a), (to, b)]| {
        let [own, other] = crossing([a, b], stretch)?;
        Some((from + (to - from) * own.clamp(0.0, 1.0), other.clamp(0.0, 1.0)))
    })
}
