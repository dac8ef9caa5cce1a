//! Where an edit changed the geometry of brushes: the start of all that it can affect.

use super::{Brush, Edge, Scene};
use crate::rules::{Painting, StyleId, StyleRules};
use crate::space::Dir;
use crate::{Column, Rect, Region, Rules, Shape};
use rustc_hash::FxHashSet;
use std::{collections::BTreeMap, sync::Arc};
use tilecraft_morsels::ObjectId;

/// The base lies below every rank, and the pins above.
pub(super) const BASE: i64 = i64::MIN;
pub(super) const PINS: i64 = i64::MAX;

/// A stretch of an outline is searched for candidates of detail if it has at most this many columns.
const MOST_SEARCHED: u128 = 16;

/// What has changed at one rank.
#[derive(Debug, Default)]
pub(super) struct Seed {
    /// The columns in which it may write something else.
    pub(super) written: Region,
    /// By style, the columns in which a line or a shape has changed, or the height that a line asks for.
    pub(super) moved: Vec<(Arc<StyleRules>, Region)>,
}

impl Seed {
    pub(super) fn add_moved(&mut self, style: &Arc<StyleRules>, rect: Rect) {
        let place = self.moved.iter().position(|(own, _)| Arc::ptr_eq(own, style)).unwrap_or_else(|| {
            self.moved.push((style.clone(), Region::default()));
            self.moved.len() - 1
        });
        self.moved[place].1.add_closely(rect);
    }
}

/// A row or a file of columns, in which a network may have straight runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    network: ObjectId,
    style: Option<StyleId>,
    /// The way that the runs were drawn, if the style has things along it.
    heading: Option<Dir>,
    is_along_x: bool,
    across: i32,
}

#[derive(Debug, Default)]
pub(super) struct Seeds {
    pub(super) by_rank: BTreeMap<i64, Seed>,
    /// Where the base, a stroke, a pin or a placement has changed, and with it perhaps a tile's footprint.
    pub(super) by_hand: Region,
    /// The brushes whose settings have changed, so that no part paints as it did.
    pub(super) renewed: FxHashSet<ObjectId>,
    /// The edges on the ground that left other networks (-1) or joined them (1).
    edges: Vec<(Edge, i32)>,
    /// The stretches of curves and rivers that are marked, by the bits of their stations.
    pub(super) regraded: FxHashSet<(ObjectId, [u64; 2])>,
    /// The curves that met the changed ones.
    pub(super) neighbours: Vec<ObjectId>,
    pub(super) is_ignored: bool,
}

impl Seeds {
    /// For a first load, when there is nothing to recompose.
    pub(super) fn ignored() -> Self {
        Self { is_ignored: true, ..Self::default() }
    }

    pub(super) fn at(&mut self, rank: impl Into<i64>) -> &mut Seed {
        self.by_rank.entry(rank.into()).or_default()
    }

    /// Notes that a brush, or with `None` a pin, gained or lost geometry in `rect`.
    pub(super) fn add(&mut self, brush: Option<&Brush>, rect: Rect) {
        if self.is_ignored || !brush.is_none_or(Brush::paints) {
            return;
        }
        if let Some((brush, dressing)) = brush.and_then(|brush| Some((brush, brush.dressing.as_ref()?))) {
            self.add_dressing(brush, dressing, rect);
        }
        let seed = self.at(brush.map_or(PINS, |brush| brush.rank.into()));
        match brush.and_then(|brush| brush.rules.as_ref()) {
            Some(style) => seed.add_moved(style, rect),
            None => {
                seed.written.add_closely(rect);
                self.by_hand.add_closely(rect);
            }
        }
    }

    /// Notes that the things along a line in `rect` may have come or gone.
    pub(super) fn add_dressing(&mut self, brush: &Brush, dressing: &Arc<StyleRules>, rect: Rect) {
        self.at(brush.rank_of(dressing)).add_moved(dressing, rect.grown(dressing.margin));
    }

    /// Notes that a network gained or lost a stretch that has this style of its own.
    pub(super) fn add_stretch(&mut self, rules: &Rules, network: &Brush, style: Option<StyleId>, rect: Rect) {
        self.add(Some(network), rect);
        if let Some(dressing) = style.and_then(|style| rules.by_id(style).dressing.as_ref()) {
            self.add_dressing(network, dressing, rect);
        }
    }

    pub(super) fn add_base(&mut self, rect: Rect) {
        if !self.is_ignored {
            self.at(BASE).written.add_closely(rect);
            self.by_hand.add_closely(rect);
        }
    }

    /// Notes that the shape of a brush, or of its mask, has changed inside `within`.
    pub(super) fn add_reshaped(&mut self, brush: &Brush, [old, new]: [&Shape; 2], within: Rect) {
        for rect in old.difference(new).into_iter().map(|rect| rect.intersection(within)) {
            match brush.painting() {
                // The dice alone pick the candidates, and no other column plays a part.
                Some(Painting::Detail(detail)) if rect.area() <= MOST_SEARCHED => (rect.columns())
                    .filter(|column| detail.may_matter(brush.dice.roll(column.x, column.z)))
                    .for_each(|column| self.add(Some(brush), Rect::single(column))),
                _ => self.add(Some(brush), rect),
            }
        }
    }

    /// Notes that a network lost an edge (-1) or gained one (1).
    pub(super) fn add_edge(&mut self, rules: &Rules, network: &Brush, edge: &Edge, count: i32) {
        // Curves and rivers are marked by their spans.
        if self.is_ignored
            || !network.paints()
            || network.rules.as_ref().is_some_and(|own| own.curve().is_some() || own.is_river())
        {
            return;
        }
        // Only an edge on the ground is no more than its columns: a fixed end decides heights all along.
        if edge.is_free() && edge.line.is_short() && !self.renewed.contains(&network.id) {
            self.edges.push((*edge, count));
        } else {
            let pieces = edge.line.cover().flat_map(|rect| edge.line.pieces_in(rect));
            pieces.for_each(|piece| self.add_stretch(rules, network, edge.style, piece));
        }
    }

    /// Seeds the stretches that a network has more or fewer edges along than before.
    pub(super) fn compare_edges(&mut self, scene: &Scene) {
        let mut ends = Vec::new();
        for (edge, count) in std::mem::take(&mut self.edges) {
            let is_dressed = scene.brushes[&edge.brush].dressing_for(&scene.rules, edge.style).is_some();
            for (from, to) in edge.line.runs_in(Rect::EVERYWHERE) {
                let (run, heading) =
                    (Rect::new(from, to), is_dressed.then(|| edge.heading(Dir::between(from, to))));
                let (min, max, is_along_x) = (run.min(), run.max(), run.size()[0] > 1);
                let (across, from, to) =
                    if is_along_x { (min.z, min.x, max.x) } else { (min.x, min.z, max.z) };
                let lane = Lane { network: edge.brush, style: edge.style, heading, is_along_x, across };
                ends.extend([(lane, from, count), (lane, to, -count)]);
            }
            self.add_ground_ends(scene, &edge);
        }
        ends.sort_unstable();
        let (mut surplus, mut stretches) = (0, Vec::new());
        for (&(lane, from, count), &(_, to, _)) in ends.iter().zip(ends.iter().skip(1)) {
            surplus += count;
            if surplus != 0 && from < to {
                let column =
                    |along| if lane.is_along_x { [along, lane.across] } else { [lane.across, along] };
                stretches.push((lane.network, lane.style, Rect::new(column(from), column(to))));
            }
        }
        // In this order, those of one line follow each other and can be joined.
        stretches.sort_unstable_by_key(|(network, style, stretch)| {
            (*network, stretch.min(), stretch.max(), *style)
        });
        for (network, style, stretch) in stretches {
            self.add_stretch(&scene.rules, &scene.brushes[&network], style, stretch);
        }
    }

    /// Where an edge with one fixed end comes down on `edge`, the order of the two lines says whose that cell
    /// is, and a wide path asks. So the far end of `edge` matters there.
    fn add_ground_ends(&mut self, scene: &Scene, edge: &Edge) {
        let network = &scene.brushes[&edge.brush];
        if matches!(network.painting(), Some(Painting::Path(path)) if !path.cover.surface.is_empty()) {
            let others = edge.line.cover().flat_map(|rect| scene.edges_in(rect));
            let ends = others.filter(|other| !other.is_free()).flat_map(|other| other.ends);
            let on_edge = ends.map(|end| end.at.column).filter(|column: &Column| edge.line.contains(*column));
            on_edge.for_each(|column| self.add(Some(network), Rect::single(column)));
        }
    }
}
