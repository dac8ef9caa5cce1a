//! Works back from the wanted columns to what each rank must paint, and to the base that it reads.

use super::pins::{self, Act, Pin};
use crate::paint::{self, Canvas, Stage};
use crate::scene::{Found, Item, Mark, Scene};
use crate::{Brush, Rect, Region};
use rustc_hash::FxHashMap;
use tilecraft_grid::Tile;

pub(super) struct Schedule<'a> {
    scene: &'a Scene,
    /// From the highest rank down. The outputs of one rank's stages do not overlap.
    ranks: Vec<Vec<Stage<'a>>>,
    /// The pins among the columns that any stage reads.
    pins: Vec<Pin<'a>>,
    /// The wanted columns.
    blocks: Vec<Rect>,
    /// For each block, around the columns in which a brush may be in the way of something.
    pub(super) intruded: Vec<Rect>,
    /// Empty if nothing is written in the wanted columns.
    pub(super) reads: Region,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(scene: &'a Scene, columns: Rect) -> Self {
        Self::below(scene, &[columns], i64::MAX)
    }

    /// The schedule of the ranks below `limit`, for blocks of columns that lie near each other.
    pub(super) fn below(scene: &'a Scene, blocks: &[Rect], mut limit: i64) -> Self {
        let (mut ranks, mut reads, mut wanted) = (Vec::new(), Region::default(), Region::default());
        blocks.iter().for_each(|block| wanted.add_closely(*block));
        let mut searched = wanted.bounds_in(Rect::EVERYWHERE);
        let mut found = by_rank(scene, searched);
        let intruded_in = |block: &Rect| {
            let intruders = found.iter().filter(|found| found.item.may_intrude());
            intruders.map(|found| found.footprint().intersection(*block)).collect()
        };
        let intruded: Vec<Rect> = blocks.iter().map(intruded_in).collect();
        while let Some(parts) = found.chunk_by(|a, b| a.rank == b.rank).rfind(|parts| parts[0].rank < limit) {
            limit = parts[0].rank;
            let mut stages = Vec::new();
            for output in outputs(scene, parts, &wanted) {
                let (stage, input) = stage(scene, limit, output, parts);
                for &rect in input.rects() {
                    reads.add_closely(rect);
                    wanted.add_closely(rect);
                }
                probes(&stage, &mut |probe| reads.add_closely(probe));
                stages.push(stage);
            }
            ranks.push(stages);
            let bounds = wanted.bounds_in(Rect::EVERYWHERE);
            if bounds != searched {
                (searched, found) = (bounds, by_rank(scene, bounds));
            }
        }
        let is_in_block = |column| blocks.iter().any(|block| block.contains(column));
        let pins = found.iter().filter(|found| found.brush.is_none()).filter_map(|found| match found.item {
            Item::Mark(id) if is_in_block(found.rect.min()) || reads.intersects(found.rect) => {
                Some(Pin::new(scene, id))
            }
            _ => None,
        });
        let mut pins: Vec<_> = pins.collect();
        // A pin of the world lies over those that prefabs bring.
        pins.sort_by_key(|pin| (pin.column(), scene.is_stored(pin.id), mark_order(scene, &pin.mark)));
        for (block, intruded) in blocks.iter().zip(&intruded) {
            reads.add_closely(
                pins.iter().map(|pin| Rect::single(pin.column()).intersection(*block)).collect(),
            );
            reads.add_closely(intruded.grown(scene.rules.footprint_reach()));
        }
        Self { scene, ranks, pins, blocks: blocks.to_vec(), intruded, reads }
    }

    /// The stage of one rank for `output`, and the schedule of what it reads.
    pub(super) fn up_to(scene: &'a Scene, output: Rect, own: i32) -> (Stage<'a>, Self) {
        let mut parts = by_rank(scene, output);
        parts.retain(|found| found.rank == own.into());
        let (stage, input) = stage(scene, own.into(), output, &parts);
        let mut schedule = Self::below(scene, input.rects(), own.into());
        schedule.reads.extend(input.rects().iter().copied());
        probes(&stage, &mut |probe| schedule.reads.add_closely(probe));
        (stage, schedule)
    }

    /// The columns in which the geometry of brushes may matter.
    pub(super) fn surroundings(&self) -> impl Iterator<Item = Rect> {
        let around = |stage: &Stage<'_>| {
            stage
                .brushes
                .iter()
                .map(|brush| stage.output.grown(brush.reach()))
                .chain([stage.dressed])
                .collect()
        };
        self.ranks.iter().flatten().map(around)
    }

    pub(super) fn run(&self, canvas: &mut Canvas<'a>) {
        self.run_stages(canvas);
        let acts = self.acts(canvas);
        canvas.credit(None, None);
        acts.into_iter().for_each(|act| act.apply(canvas));
    }

    pub(super) fn run_stages(&self, canvas: &mut Canvas<'a>) {
        let logged = canvas.log.len();
        for pin in self.pins.iter().filter(|pin| self.scene.is_obstacle(&pin.mark)) {
            let cell = pin.obstacle_cell(canvas);
            canvas.set(pin.mark.slot, cell, pin.mark.tile, "pin");
        }
        canvas.log.truncate(logged);
        self.ranks.iter().rev().for_each(|stages| paint::paint(canvas, stages));
    }

    /// What the pins in the wanted columns do, in order, once the stages have run.
    pub(super) fn acts(&self, canvas: &mut Canvas<'a>) -> Vec<Act<'a>> {
        let mut acts = Vec::new();
        for pins in self.pins.chunk_by(|a, b| a.column() == b.column()) {
            if self.blocks.iter().any(|block| block.contains(pins[0].column())) {
                pins::act(self.scene, canvas, pins, &mut acts);
            }
        }
        acts
    }
}

/// A merge can leave two marks in one slot of a cell. Their content decides, and not their ids.
fn mark_order<'a>(scene: &'a Scene, mark: &Mark) -> impl Ord + use<'a> {
    let content =
        |tile: Tile| (scene.rules.kinds()[tile.kind()].name.as_str(), tile.orientation(), tile.appearance());
    (mark.cell.to_array(), mark.slot, mark.tile.map(content))
}

/// Every part that may matter to `columns`, from the lowest rank up.
fn by_rank(scene: &Scene, columns: Rect) -> Vec<Found<'_>> {
    let mut found: Vec<_> = scene.find(columns.grown(scene.range)).collect();
    found.sort_unstable_by_key(|found| found.rank);
    found
}

/// Rectangles that do not overlap, around the wanted columns in which the parts of one rank may write.
fn outputs(scene: &Scene, parts: &[Found<'_>], wanted: &Region) -> Vec<Rect> {
    // Each rectangle is painted with a margin of its own, so those that lie close are painted as one.
    let margin = parts.iter().map(Found::reach).max().unwrap_or(0) / 2 + 1;
    let cost = |rect: Rect| rect.grown(margin).area();
    let mut outputs = Region::default();
    for (found, columns) in
        wanted.rects().iter().flat_map(|rect| parts.iter().map(move |found| (found, *rect)))
    {
        outputs.add_joining(scene.writes(found, columns), |a, b| cost(a.union(b)) <= cost(a) + cost(b));
    }
    outputs.disjoint()
}

/// Visits the columns from which the level areas, curves and rivers of a stage take their heights. They read only the
/// base there.
fn probes(stage: &Stage<'_>, visit: &mut dyn FnMut(Rect)) {
    for brush in stage.brushes.iter().filter(|brush| stage.rank == brush.rank.into()) {
        stage.scene.all_probes(brush, &mut |probe| visit(Rect::single(probe)));
    }
    stage.runs().for_each(|(_, run, stretch)| stage.scene.soundings(&run, stretch, visit));
}

/// What the parts of one rank do to `output`, and the columns that they read for it.
fn stage<'a>(scene: &'a Scene, rank: i64, output: Rect, parts: &[Found<'a>]) -> (Stage<'a>, Region) {
    let writers = parts.iter().filter(|found| found.footprint().intersects(output));
    let around = output.grown(writers.map(Found::reach).max().unwrap_or(0));
    let parts = parts.iter().filter(|found| found.footprint().intersects(around));
    let mut input = Region::from_iter([output]);
    let mut dressed = Rect::EMPTY;
    for found in parts.clone() {
        scene.reads(found, output, |rect| {
            if found.is_dressing() { dressed = dressed.union(rect) } else { input.add_closely(rect) }
        });
    }
    let mut lots = Region::default();
    parts
        .clone()
        .filter(|found| found.is_dressing())
        .for_each(|found| lots.add_closely(scene.lots(found, dressed)));
    lots.rects().iter().for_each(|rect| input.add_closely(*rect));
    let mut brushes: Vec<&Brush> = parts.clone().filter_map(|found| found.brush).collect();
    brushes.sort_unstable_by_key(|brush| brush.id);
    brushes.dedup_by_key(|brush| brush.id);
    brushes.sort_by(|a, b| a.order(b));
    let orders: FxHashMap<_, u32> = brushes.iter().map(|brush| brush.id).zip(0..).collect();
    let mut stage =
        Stage { scene, rank, dressed, lots, output, brushes, edges: Vec::new(), strokes: Vec::new() };
    let parts = parts.filter(|found| !found.is_dressing());
    for (order, item) in parts.filter_map(|found| Some((orders[&found.brush?.id], found.item))) {
        match item {
            Item::Edge(id) => stage.edges.push((order, &scene.edges[&id])),
            Item::Mark(id) => stage.strokes.push((order, scene.marks[&id])),
            Item::Area | Item::Probe => {}
        }
    }
    stage
        .edges
        .sort_unstable_by_key(|(order, edge)| (*order, edge.line, edge.ends.map(|end| end.at), edge.id));
    stage.edges.dedup_by_key(|(_, edge)| edge.id);
    stage.strokes.sort_by_key(|(_, mark)| mark_order(scene, mark));
    (stage, input)
}
