//! Marks the stretches of curves and rivers whose course or heights an edit may have changed.

use super::routes::{Met, Run, SPAN};
use super::seeds::Seeds;
use super::{Edge, Scene};
use crate::paint::{Canvas, Grader, Watch};
use crate::rules::StyleRules;
use crate::{Base, Point, Rect, schema};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_grid::ChunkSize;
use tilecraft_morsels::{ObjectId, Snapshot};

/// How far along a curve a junction may change its pieces.
pub(crate) const MOUTH: f64 = 8.0;

/// The ground, as far as it is in memory.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub(crate) base: &'a dyn Base,
    pub(crate) size: ChunkSize,
    pub(crate) is_loaded: &'a dyn Fn(Rect) -> bool,
}

/// The levels at the ends of some edges of rivers, where they are known.
pub(super) type Levels = BTreeMap<ObjectId, Option<[Option<f64>; 2]>>;

impl Scene {
    /// Marks the spans that a stretch lies in.
    fn mark_spans(&self, run: &Run<'_>, [from, to]: [f64; 2], seeds: &mut Seeds) -> [f64; 2] {
        let stretch = run.between([run.span_at(from), run.span_at(to) + 1]);
        if !seeds.regraded.insert((run.edge.id, stretch.map(f64::to_bits))) {
            return stretch;
        }
        // The slices and the banks at a span's ends lean on the next.
        let [first, last] = run.ends();
        run.cover([first.max(stretch[0] - 2.0 * MOUTH), last.min(stretch[1] + 2.0 * MOUTH)], &mut |rect| {
            match run.curve {
                None => seeds.add_stretch(&self.rules, run.brush, run.edge.style, rect),
                Some((rules, _)) => {
                    seeds.at(run.brush.rank).written.add_closely(rect.grown(rules.spread()));
                    if let Some(dressing) = run.brush.dressing_for(&self.rules, run.edge.style) {
                        let own = rect.grown(dressing.margin - rules.stray());
                        seeds.at(run.brush.rank_of(dressing)).add_moved(dressing, own);
                    }
                }
            }
        });
        stretch
    }

    /// The same with the curves that meet those spans.
    fn mark(&self, run: &Run<'_>, stretch: [f64; 2], seeds: &mut Seeds) {
        for meeting in self.meetings(run, self.mark_spans(run, stretch, seeds)) {
            if let Met::Curve(other, station) = meeting.other {
                self.mark_spans(&other, [station; 2], seeds);
            }
        }
    }

    pub(super) fn mark_whole(&self, edges: impl IntoIterator<Item = ObjectId>, seeds: &mut Seeds) {
        let mut seen = FxHashSet::default();
        for run in
            edges.into_iter().filter(|id| seen.insert(*id)).filter_map(|id| self.run(self.edges.get(&id)?))
        {
            self.mark(&run, run.ends(), seeds);
        }
    }

    /// Those of a river within reach of one node.
    fn river_edges(&self, style: &StyleRules, at: Point) -> impl Iterator<Item = &Edge> {
        self.river_around(style, at).into_iter().flat_map(|node| node.arms).map(|arm| arm.0)
    }

    /// Marks the edges among `objects` and those that they meet, as they are now. Returns the edges of the rivers whose
    /// levels they may have a say in.
    pub(super) fn mark_edges(
        &self,
        objects: impl Iterator<Item = ObjectId>,
        seeds: &mut Seeds,
    ) -> Vec<ObjectId> {
        let (mut edges, mut rivers, mut visited) = (Vec::new(), Vec::new(), FxHashSet::default());
        // An edge that stays may come to lie otherwise, and must be marked as it was and as it is.
        seeds.regraded.clear();
        for run in objects.filter_map(|id| self.run(self.edges.get(&id)?)) {
            let ends = run.edge.ends.map(|end| end.at);
            edges.push(run.edge.id);
            if run.curve.is_some() {
                edges.extend(ends.iter().flat_map(|end| self.arms(run.style, *end)).map(|arm| arm.0.id));
            }
            if run.style.is_river() {
                // Its course says whether the rivers near it end in it.
                let around = Rect::new(ends[0].column, ends[1].column).grown(2 * self.stray + 16);
                let around = around.grown(if run.curve.is_some() { 64 } else { 0 });
                for edge in self.painting_edges(around, StyleRules::is_river) {
                    let Some(style) = self.brushes[&edge.brush].rules.as_deref() else { continue };
                    let has_say = |at: &Point| {
                        edge.id == run.edge.id
                            || around.contains(at.column) && self.arms(style, *at).len() == 1
                    };
                    for at in edge.ends.iter().map(|end| end.at).filter(has_say) {
                        if visited.insert((std::ptr::from_ref(style), at)) {
                            rivers.extend(self.river_edges(style, at).map(Edge::id));
                        }
                    }
                }
            }
        }
        seeds.neighbours.clone_from(&edges);
        self.mark_whole(edges, seeds);
        rivers
    }

    /// Marks the curves that end where the edges among `objects` are about to, as they still lie.
    pub(super) fn mark_joined(&self, objects: &BTreeSet<ObjectId>, next: &Snapshot, seeds: &mut Seeds) {
        let edges = objects
            .iter()
            .filter(|_| !seeds.is_ignored && self.stray > 0)
            .filter_map(|id| schema::typed(next, *id, schema::EDGE));
        let ends = Vec::from_iter(
            edges
                .filter_map(|edge| schema::edge(next, edge).ok())
                .flat_map(|edge| edge.ends)
                .map(|end| end.1),
        );
        let joined = ends.into_iter().flat_map(|at| {
            let edges = self.painting_edges(Rect::single(at.column), |style| style.curve().is_some());
            edges.into_iter().filter(move |edge| edge.ends.iter().any(|end| end.at == at))
        });
        self.mark_whole(joined.map(Edge::id), seeds);
    }

    pub(super) fn river_levels(
        &self,
        edges: impl IntoIterator<Item = ObjectId>,
        known: Option<Known<'_>>,
    ) -> Levels {
        let mut levels: Levels = edges.into_iter().map(|id| (id, None)).collect();
        let Some(Known { base, size, is_loaded }) = known.filter(|_| !levels.is_empty()) else {
            return levels;
        };
        let mut canvas = Canvas::new(self, base, size, Watch::Nothing);
        let mut grader = Grader::new(self).only_where(is_loaded);
        for (id, level) in &mut levels {
            let Some(run) = self.edges.get(id).and_then(|edge| self.run(edge)) else { continue };
            *level = Some([0, 1].map(|end| grader.river_level(&mut canvas, &run, end)))
                .filter(|_| !grader.is_guessing);
        }
        levels
    }

    /// Marks the edges of rivers whose levels may differ from those `before`.
    pub(super) fn mark_levels(
        &self,
        before: &Levels,
        more: Vec<ObjectId>,
        known: Option<Known<'_>>,
        seeds: &mut Seeds,
    ) {
        let after = self.river_levels(before.keys().copied().chain(more), known);
        let differs = |(id, level): &(ObjectId, Option<_>)| level.is_none() || before.get(id) != Some(level);
        self.mark_whole(after.into_iter().filter(differs).map(|own| own.0), seeds);
    }

    /// Marks the curves that a tiled path in `rect` may cross, or go on from.
    pub(super) fn mark_crossed(&self, rect: Rect, seeds: &mut Seeds) {
        for edge in self.painting_edges(rect.grown(self.stray), |style| style.curve().is_some()) {
            let Some(run) = self.run(edge) else { continue };
            if edge.ends.iter().any(|end| rect.grown(1).contains(end.at.column)) {
                self.mark(&run, run.ends(), seeds);
            } else if let Some(stretch) = run.within(rect.grown(1)) {
                self.mark_spans(&run, stretch, seeds);
            }
        }
    }

    /// Marks what takes its heights from the land in `rect`, once that has changed at `rank`.
    pub(super) fn mark_regraded(&self, rank: i64, rect: Rect, seeds: &mut Seeds) {
        let mut whole = Vec::new();
        for run in self.runs_near(rect).filter(|run| i64::from(run.brush.rank) > rank) {
            for at in run.edge.ends.iter().map(|end| end.at).filter(|at| rect.contains(at.column)) {
                if run.style.is_river() {
                    whole.extend(self.river_edges(run.style, at).map(Edge::id));
                } else {
                    let neighbours = self.arms(run.style, at).into_iter();
                    whole.extend(neighbours.flat_map(|arm| self.arms(run.style, arm.1)).map(|arm| arm.0.id));
                }
            }
            let Some(mut stretch) = run.within(rect) else { continue };
            // Of the cuts in the stretch, one has a say in all that the others have, but for some at the sides.
            let [first, last] =
                [libm::ceil(stretch[0] / SPAN), libm::floor(stretch[1] / SPAN)].map(|cut| cut as i64);
            let multiples =
                (0..=40).flat_map(|bits| [(first + (1 << bits) - 1) >> bits << bits, last >> bits << bits]);
            for cut in multiples.filter(|cut| (first..=last).contains(cut) && run.cut(*cut).is_ok()) {
                let [from, to] = run.between(Run::parents(cut));
                stretch = [stretch[0].min(from + 1.0), stretch[1].max(to - 1.0)];
            }
            self.mark(&run, stretch, seeds);
        }
        self.mark_whole(whole, seeds);
    }
}
