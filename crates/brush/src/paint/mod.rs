//! Turns the brushes of one rank into tiles.
//!
//! Each rank goes in two phases. First every brush *plans*: it reads the canvas as the lower ranks
//! left it, as far as its reach, and yields steps. Then the steps *apply* in name order, and each
//! looks only at its own column. So reach adds up over ranks, but not over the brushes of one rank.

mod along;
mod canvas;
mod corners;
mod curve;
mod custom;
mod detail;
mod earthworks;
mod fill;
mod grade;
mod ground;
mod heights;
mod land;
mod loose;
mod path;
mod patterns;
mod room;
mod search;
mod shaping;
mod shore;
mod survey;

pub use custom::{CustomBrush, Spot, Tiles};

pub(crate) use canvas::{Canvas, Deed, Deeds, Watch};
pub(crate) use detail::sketch_scatter;
pub(crate) use fill::level;
pub(crate) use grade::Grader;
pub(crate) use land::in_cells;

use crate::rules::{CustomRules, Painting};
use crate::scene::{Mark, Scene};
use crate::{Brush, Column, Edge, Rect, Region};
use earthworks::Op;
use rustc_hash::FxHashMap;
use tilecraft_morsels::ObjectId;

/// The brushes of one rank that matter to some columns.
#[derive(Debug)]
pub(crate) struct Stage<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) rank: i64,
    /// The columns whose stations and cells decide the dressing of `output`, if any is due.
    pub(crate) dressed: Rect,
    /// Those of them that lie near a line, which alone may be read.
    pub(crate) lots: Region,
    /// The columns that must come out right.
    pub(crate) output: Rect,
    /// In the order of applying. Those of lower ranks are here for their dressing.
    pub(crate) brushes: Vec<&'a Brush>,
    /// With the place of their brush in `brushes`, and sorted by that and then by geometry.
    pub(crate) edges: Vec<(u32, &'a Edge)>,
    pub(crate) strokes: Vec<(u32, Mark)>,
}

impl<'a> Stage<'a> {
    /// The areas, each with its place in the order and the way that it paints.
    fn areas(&self) -> impl Iterator<Item = Area<'a>> {
        (0..).zip(&self.brushes).filter(|(_, brush)| self.rank == brush.rank.into()).filter_map(
            |(order, brush)| {
                let (shape, painting) = (brush.shape.as_ref()?, &brush.rules.as_ref()?.painting);
                Some(Area { order, brush, shape, painting })
            },
        )
    }

    /// The edges by style. Networks of one style and rank are graded as one, and join where they meet.
    pub(crate) fn networks(&self) -> Vec<(&'a Painting, Vec<(u32, &'a Edge)>)> {
        let mut groups: Vec<(&Painting, Vec<_>)> = Vec::new();
        for same_brush in self.edges.chunk_by(|a, b| a.0 == b.0) {
            let Some(rules) = &self.brushes[same_brush[0].0 as usize].rules else { continue };
            match groups.iter_mut().find(|(painting, _)| std::ptr::eq(*painting, &rules.painting)) {
                Some((_, edges)) => edges.extend(same_brush),
                None => groups.push((&rules.painting, same_brush.to_vec())),
            }
        }
        groups
    }
}

#[derive(Clone, Copy)]
struct Area<'a> {
    order: u32,
    brush: &'a Brush,
    shape: &'a crate::Shape,
    painting: &'a Painting,
}

impl Area<'_> {
    /// Visits its columns in `rect` that its mask allows, by Z and X.
    fn visit_columns(&self, rect: Rect, mut visit: impl FnMut(Column)) {
        let rect = rect.intersection(self.shape.bounds());
        for z in rect.min().z..=rect.max().z {
            for [first, end] in self.shape.row(z) {
                let xs = rect.min().x.max(first as i32)..(rect.max().x + 1).min(end as i32);
                xs.map(|x| Column::new(x, z))
                    .filter(|column| self.brush.allows(*column))
                    .for_each(&mut visit);
            }
        }
    }
}

/// One thing to do to one column.
struct Step<'a> {
    /// When it is applied. That is its order, unless it comes before all.
    turn: u32,
    order: u32,
    edge: Option<ObjectId>,
    column: Column,
    op: Op<'a>,
}

/// The steps of a stage, as they are planned.
struct Plan<'a> {
    stage: &'a Stage<'a>,
    steps: Vec<Step<'a>>,
}

impl<'a> Plan<'a> {
    /// Adds a step, unless the column is not wanted or the brush's mask leaves it out.
    fn push(&mut self, order: u32, edge: Option<ObjectId>, column: Column, op: Op<'a>) {
        if self.stage.brushes[order as usize].allows(column) {
            self.push_unmasked(order, edge, column, op);
        }
    }

    fn push_unmasked(&mut self, order: u32, edge: Option<ObjectId>, column: Column, op: Op<'a>) {
        if self.stage.output.contains(column) {
            self.steps.push(Step { turn: order, order, edge, column, op });
        }
    }

    /// Adds a step that keeps its place among the others of its sort, whichever brush each is of.
    fn push_first(&mut self, order: u32, edge: Option<ObjectId>, column: Column, op: Op<'a>) {
        if self.stage.output.contains(column) {
            self.steps.push(Step { turn: 0, order, edge, column, op });
        }
    }
}

/// One cell of a network.
pub(crate) struct Level {
    pub(crate) y: i32,
    /// Whether it follows the ground.
    pub(crate) is_free: bool,
    /// That of the large piece that it is the corner or the top of.
    pub(crate) size: u32,
}

/// The cells that `network` and those graded with it have in each wanted column.
pub(crate) fn heights(
    canvas: &mut Canvas<'_>,
    stage: &Stage<'_>,
    network: &Brush,
) -> FxHashMap<Column, Vec<Level>> {
    let is_own = |painting: &Painting| {
        network.rules.as_ref().is_some_and(|rules| std::ptr::eq(painting, &rules.painting))
    };
    let mut large = FxHashMap::default();
    let cells = match stage.networks().into_iter().find(|(painting, _)| is_own(painting)) {
        Some((Painting::Path(rules), edges)) => {
            path::trace_with_sizes(canvas, stage, &edges, rules, &mut large)
        }
        Some((Painting::Curve(_), _)) => return curve::heights(canvas, stage, network),
        Some((Painting::Room(rules), edges)) => {
            let rooms = room::rooms(canvas, stage);
            room::trace_corridors(canvas, stage, &rooms, &edges, stage.output, rules)
        }
        Some((Painting::Custom(_), edges)) => {
            let level = |(y, is_free)| Level { y, is_free, size: 1 };
            let heights = custom::heights(canvas, stage, &edges).into_iter();
            return heights.map(|(column, own)| (column, own.into_iter().map(level).collect())).collect();
        }
        _ => Vec::new(),
    };
    let is_sunk = network.rules.as_ref().and_then(|rules| rules.grading()?.sink).is_some();
    let mut heights: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for cell in cells {
        let y = if is_sunk && cell.uphill.is_some() { cell.top } else { cell.y };
        heights.entry(cell.column).or_default().push(Level {
            y,
            is_free: cell.is_free,
            size: large.get(&(cell.column, cell.y)).copied().unwrap_or(1),
        });
    }
    heights
}

/// Paints the stages of one rank. All are planned first, so that none sees what another writes.
pub(crate) fn paint<'a>(canvas: &mut Canvas<'a>, stages: &[Stage<'a>]) {
    let plans: Vec<_> = stages.iter().map(|stage| plan(canvas, stage)).collect();
    for (stage, plan) in stages.iter().zip(plans) {
        for Step { order, edge, column, op, .. } in plan.steps {
            canvas.credit(Some(stage.brushes[order as usize]), edge);
            op.apply(canvas, column);
        }
    }
}

fn plan<'a, 'b>(canvas: &mut Canvas<'b>, stage: &'a Stage<'b>) -> Plan<'a> {
    let mut plan = Plan { stage, steps: Vec::new() };
    curve::plan(canvas, &mut plan);
    for area in stage.areas() {
        match area.painting {
            Painting::Hill { .. } => land::plan_hill(canvas, &mut plan, area),
            Painting::Fill(rules) => fill::plan(canvas, &mut plan, area, rules),
            Painting::Patterns(rules) => patterns::plan(canvas, &mut plan, area, rules),
            Painting::Custom(CustomRules { brush: Ok(own), .. }) => {
                custom::plan_area(canvas, &mut plan, area, &**own)
            }
            _ => {}
        }
    }
    let networks = stage.networks();
    for (painting, edges) in &networks {
        match painting {
            Painting::Path(rules) => path::plan(canvas, &mut plan, edges, rules),
            Painting::Custom(CustomRules { brush: Ok(own), .. }) => {
                custom::plan_paths(canvas, &mut plan, edges, &**own)
            }
            _ => {}
        }
    }
    room::plan(canvas, &mut plan, &networks);
    corners::plan(canvas, &mut plan);
    detail::plan(canvas, &mut plan);
    along::plan(canvas, &mut plan, stage);
    for (order, brush) in (0..).zip(&stage.brushes) {
        brush.stamp.iter().for_each(|stamp| {
            stamp.tiles(stage.output, canvas.rules, |cell, slot, tile, rule| {
                plan.push(order, None, cell.into(), Op::Set { y: cell.y, slot, tile, rule });
            });
            stamp.loose(stage.output, canvas.rules, |cell, loose| {
                plan.push(order, None, cell.into(), Op::Loose { y: cell.y, loose, rule: "prefab" });
            });
        });
    }
    for &(order, Mark { cell, slot, tile, .. }) in &stage.strokes {
        plan.push(order, None, cell.into(), Op::Set { y: cell.y, slot, tile, rule: "stroke" });
    }
    if !plan.steps.is_sorted_by_key(|step| step.turn) {
        plan.steps.sort_by_key(|step| step.turn);
    }
    plan
}
