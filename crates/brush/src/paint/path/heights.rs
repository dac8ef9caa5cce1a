//! Gives each path cell a height: a slope-limited function of the ground within reach.
//!
//! Heights belong to the sides between cells. Across a straight they may differ by a ramp, and
//! across anything else not at all. Of the profiles that keep to this, the lowest that is nowhere
//! below the wished heights is all fill, and the highest that is nowhere above them is all cut. A
//! road takes their mean, and a river the second. Both are found by spreading heights one cell a
//! round for `reach` rounds, so nothing farther away can matter to a road.

use super::super::{Canvas, Grader, Stage};
use super::graph::{Cell, Graph, Tier};
use super::sound::{Sounding, sound};
use crate::rules::{Grading, PathRules, StyleId};
use crate::space::{Dir, Links};
use crate::{Column, Edge, Fault, Rect};
use tilecraft_morsels::ObjectId;

/// Below every height, and safe to subtract from.
const UNSET: i64 = i64::MIN / 2;

/// A cell on the middle of a path.
#[derive(Clone, Debug)]
pub(crate) struct Traced {
    pub(crate) column: Column,
    /// The height of its lowest side.
    pub(crate) y: i32,
    /// The height of its highest side.
    pub(crate) top: i32,
    pub(crate) links: Links,
    pub(crate) headings: Links,
    /// That of its edge, if the network has another.
    pub(crate) style: Option<StyleId>,
    pub(crate) uphill: Option<Dir>,
    pub(crate) fault: Option<Fault>,
    pub(crate) order: u32,
    pub(crate) edge: ObjectId,
    /// Whether its height comes from the ground alone.
    pub(crate) is_free: bool,
    /// Whether any ground or fixed node is within reach.
    pub(crate) is_grounded: bool,
    /// Whether it crosses a dip on the level.
    pub(super) is_over_dip: bool,
    /// The height at which it would need no earthworks, where the column is dry land.
    pub(super) natural: Option<i32>,
}

impl Traced {
    /// The deepest gap under it that is filled rather than bridged.
    pub(super) fn fill_limit(&self, rules: &PathRules) -> i32 {
        match self {
            Self { is_free: false, .. } => 0,
            Self { is_over_dip: true, .. } => rules.fill.min(1) as i32,
            _ => rules.fill as i32,
        }
    }
}

/// The cells of `edges` in `wanted`. `fixed` may give a height that a cell on the ground must have.
pub(crate) fn trace(
    canvas: &mut Canvas<'_>,
    stage: &Stage<'_>,
    edges: &[(u32, &Edge)],
    wanted: Rect,
    grading: &Grading,
    path: Option<&PathRules>,
    fixed: &dyn Fn(Column, Links) -> Option<i32>,
) -> Vec<Traced> {
    let graph = Graph::new(stage, edges, wanted.grown(grading.spread()));
    let (mut grader, mut runs) = (Grader::new(stage.scene), vec![None; edges.len()]);
    let mut sound_cell = |cell: &Cell| {
        let mut sounding = sound(canvas, cell.column, cell.links, edges, grading, path);
        match cell.tier {
            Tier::Ground => fixed(cell.column, cell.links).into_iter().for_each(|y| sounding.fix_at(y)),
            Tier::Fixed(y) => sounding.fix_at(y),
            Tier::Edge(index) => guide(&mut sounding, cell, edges[index as usize].1, grading),
        }
        // A river's levels come from its nodes, so that it never rises again.
        let edge = edges[cell.edge as usize].1;
        if grading.sink.is_some()
            && !matches!(cell.tier, Tier::Fixed(_))
            && edge.height_at(cell.column).is_none()
            && let Some(run) = runs[cell.edge as usize].get_or_insert_with(|| {
                stage
                    .scene
                    .run(edge)
                    .filter(|run| (0..2).any(|end| grader.river_level(canvas, run, end).is_some()))
            })
        {
            let station = edge.line.start.steps_to(cell.column) as f64;
            let y = grader.span(canvas, run, run.span_at(station)).profile.at(station);
            let y = libm::round(y) as i32 - 1;
            sounding.wish = Some(canvas.surface(cell.column).water.map_or(y, |water| water.y.min(y)));
        }
        sounding
    };
    let mut soundings: Vec<_> = graph.cells.iter().map(&mut sound_cell).collect();
    if grading.radius > 0 {
        flatten_near_turns(&graph, &mut soundings, grading.radius);
    }
    let heights = solve(&graph, &soundings, grading);
    let mut traced = Vec::new();
    for ((cell, sides), sounding) in graph.cells.iter().zip(&graph.sides).zip(&soundings) {
        if wanted.contains(cell.column) {
            let (order, edge) = edges[cell.edge as usize];
            traced.push(settle(
                cell,
                sides.map(|side| heights[side as usize]),
                sounding,
                order,
                edge.id,
                grading,
            ));
        }
    }
    if !edges.iter().all(|(_, edge)| edge.is_free()) {
        merge_tiers(&mut traced);
    }
    traced
}

/// Makes the inside of an edge lead to its fixed ends.
fn guide(sounding: &mut Sounding, cell: &Cell, edge: &Edge, grading: &Grading) {
    if let Some(y) = edge.height_at(cell.column) {
        let is_flat = cell.links.straight().is_none();
        *sounding = Sounding { wish: Some(y), is_flat, natural: sounding.natural, ..Sounding::default() };
    } else if let Some((y, from)) = edge.ends.iter().find_map(|end| Some((end.at.height?, end.at.column))) {
        // Gentler than the limit, which leaves slack for corners on the way.
        let slack = (from.steps_to(cell.column) / u64::from(grading.run + 1)) as u32;
        let wish = sounding
            .wish
            .map_or(y, |wish| wish.clamp(y.saturating_sub_unsigned(slack), y.saturating_add_unsigned(slack)));
        if sounding.wish.is_some_and(|own| own.abs_diff(wish) >= 2) {
            (sounding.at_least, sounding.at_most) = (None, None);
        }
        sounding.wish = Some(wish);
    }
}

/// A ramp as wide as the path cannot lie where the path overlaps itself in a turn.
fn flatten_near_turns(graph: &Graph, soundings: &mut [Sounding], radius: u32) {
    let mut field = seed(graph, soundings, |sounding| sounding.is_flat.then_some(radius.into()));
    spread(&mut field, graph, &vec![1; soundings.len()], radius);
    for (sounding, sides) in soundings.iter_mut().zip(&graph.sides) {
        sounding.is_flat |= sides.iter().any(|side| field[*side as usize] > 0);
    }
}

/// For each side, the greatest value that a cell next to it has.
fn seed(graph: &Graph, soundings: &[Sounding], value: impl Fn(&Sounding) -> Option<i64>) -> Vec<i64> {
    let mut field = vec![UNSET; graph.side_count];
    for (sounding, sides) in soundings.iter().zip(&graph.sides) {
        if let Some(value) = value(sounding) {
            sides.iter().for_each(|side| field[*side as usize] = field[*side as usize].max(value));
        }
    }
    field
}

/// Raises each side to the greatest value within `rounds` cells, less the costs of the cells between.
fn spread(field: &mut [i64], graph: &Graph, costs: &[i64], rounds: u32) {
    let mut before = field.to_vec();
    for _ in 0..rounds {
        for (sides, cost) in graph.sides.iter().zip(costs) {
            let offer = sides.iter().map(|side| before[*side as usize]).fold(UNSET, i64::max) - cost;
            sides.iter().for_each(|side| field[*side as usize] = field[*side as usize].max(offer));
        }
        if before == field {
            return;
        }
        before.copy_from_slice(field);
    }
}

/// The height of each side, if anything within reach gives it one.
fn solve(graph: &Graph, soundings: &[Sounding], grading: &Grading) -> Vec<Option<i32>> {
    // Heights are counted in parts of a cell, of which a straight may climb one.
    let (run, is_sunk) = (i64::from(grading.run), grading.sink.is_some());
    let costs: Vec<i64> = soundings.iter().map(|sounding| i64::from(!sounding.is_flat)).collect();
    let known = |value: i64| (value != UNSET).then_some(value);
    let spread_out = |mut field: Vec<i64>| {
        spread(&mut field, graph, &costs, grading.reach);
        field
    };
    // At a step a ramp leans on the high side and a fall is cut into it, unless one cell is flat.
    let sign = if is_sunk { -1 } else { 1 };
    let wish = |sounding: &Sounding| sounding.wish.map(|y| sign * run * i64::from(y));
    let (by_flat, by_any) =
        (seed(graph, soundings, |s| wish(s).filter(|_| s.is_flat)), seed(graph, soundings, wish));
    let wishes: Vec<_> = by_flat.iter().zip(by_any).map(|(flat, any)| known(*flat).or(known(any))).collect();
    let envelope =
        |up: i64| spread_out(wishes.iter().map(|wish| wish.map_or(UNSET, |y| up * sign * y)).collect());
    let all_cut = envelope(-1);
    let all_fill = if is_sunk { all_cut.iter().map(|y| -y).collect() } else { envelope(1) };
    let floors = spread_out(seed(graph, soundings, |s| s.at_least.map(|y| run * i64::from(y))));
    let ceilings = spread_out(seed(graph, soundings, |s| s.at_most.map(|y| -run * i64::from(y))));
    let height = |side: usize| {
        let mean = (all_fill[side] - known(all_cut[side])? + run).div_euclid(2 * run);
        Some(mean.min(-ceilings[side].div_euclid(run)).max(floors[side].div_euclid(run)) as i32)
    };
    (0..graph.side_count).map(height).collect()
}

fn settle(
    cell: &Cell,
    sides: [Option<i32>; 4],
    sounding: &Sounding,
    order: u32,
    edge: ObjectId,
    grading: &Grading,
) -> Traced {
    let heights = sides.map(|side| side.unwrap_or(0));
    let (mut y, mut top) =
        (heights.into_iter().fold(i32::MAX, i32::min), heights.into_iter().fold(i32::MIN, i32::max));
    let axis = cell.links.straight().filter(|_| top > y);
    let mut uphill = axis.map(|dir| if heights[dir.index()] == top { dir } else { dir.opposite() });
    let missed = match cell.tier {
        Tier::Fixed(fixed) => (y != fixed || top != fixed).then_some(fixed),
        _ if grading.sink.is_some() || top == y || top == y + 1 && uphill.is_some() => None,
        _ => Some(sounding.wish.map_or(top, |wish| wish.clamp(y, top))),
    };
    if let Some(shown) = missed {
        (y, top, uphill) = (shown, shown, None);
    }
    Traced {
        column: cell.column,
        y,
        top,
        links: cell.links,
        headings: cell.headings,
        style: cell.style,
        uphill,
        fault: missed.map(|_| Fault::TooSteep),
        order,
        edge,
        is_free: cell.tier == Tier::Ground,
        is_grounded: sides.iter().any(Option::is_some),
        is_over_dip: sounding.wish.zip(sounding.natural).is_some_and(|(wish, natural)| wish - natural >= 2),
        natural: sounding.natural,
    }
}

/// Joins cells of different tiers that came out in one place, and leaves each column from the bottom up.
fn merge_tiers(cells: &mut Vec<Traced>) {
    cells.sort_by_key(|c| {
        (c.column, c.y, c.top, c.uphill, c.fault.is_some(), c.order, c.is_free, c.links, c.is_over_dip)
    });
    cells.dedup_by(|next, kept| {
        let is_same = (next.column, next.y) == (kept.column, kept.y);
        if is_same {
            let clash = (next.uphill != kept.uphill).then_some(Fault::NoJunction);
            kept.fault = kept.fault.take().or(next.fault.take()).or(clash);
            kept.links = kept.links.union(next.links);
            (kept.headings, kept.style) = (kept.headings.union(next.headings), kept.style.min(next.style));
            kept.is_free |= next.is_free;
            (kept.order, kept.edge) =
                if next.order > kept.order { (next.order, next.edge) } else { (kept.order, kept.edge) };
        }
        is_same
    });
}
