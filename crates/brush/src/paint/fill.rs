//! Lakes, plazas and fields, and slopes and cliffs on the steps of the ground.

use super::along::{Footing, Station};
use super::earthworks::{Lay, MAX_SUPPORT, Op, Sink};
use super::land::STEPS;
use super::shaping::Shaping;
use super::shore::Shore;
use super::{Area, Canvas, Plan};
use crate::rules::{FillRules, Painting};
use crate::space::{Dir, Links};
use crate::{Brush, Column, Rect};

/// The sorted heights of the land under the probes of a level area, in steps.
fn rim_heights(canvas: &mut Canvas<'_>, brush: &Brush) -> Vec<i64> {
    let mut heights: Vec<_> =
        brush.probes.iter().filter_map(|probe| canvas.land(brush.footing(), *probe).top()).collect();
    heights.sort_unstable();
    heights
}

/// The Y of an area's surface or floor, if it has one height. Water lies as low as the lowest of its rim,
/// and anything else where it needs the least earthworks. On smooth ground that is in the cell above, as for any tile.
pub(crate) fn level(canvas: &mut Canvas<'_>, area: &Brush) -> Option<i32> {
    area.height.or_else(|| {
        let heights = area.rules.as_ref()?.is_level().then(|| rim_heights(canvas, area))?;
        let level = match area.painting()? {
            Painting::Fill(fill) if fill.depth > 0 => heights.first().map(|top| top - STEPS),
            _ => heights.get(heights.len() / 2).map(|top| top + STEPS - 1),
        };
        Some(level.map_or(0, |steps| steps.div_euclid(STEPS) as i32))
    })
}

pub(super) fn plan<'a>(canvas: &mut Canvas<'_>, plan: &mut Plan<'a>, area: Area<'a>, rules: &FillRules) {
    let columns = area.shape.bounds().grown(FillRules::SHORE).intersection(plan.stage.output);
    if columns.is_empty() {
        return;
    }
    if rules.cover.surface.is_empty() {
        for column in columns.columns().filter(|column| area.shape.contains(*column)) {
            dress(canvas, plan, area, rules, column);
            if let Some(level) = area.brush.dressing.as_ref().and_then(|_| canvas.level(column)) {
                let is_inside = |dx, dz| area.shape.contains(column.offset(dx, dz));
                plan.stations(
                    area.order,
                    None,
                    column,
                    None,
                    Station::of_area(level + 1, Footing::Ground, is_inside),
                );
            }
        }
        return;
    }
    let (lift, level) = (i32::from(rules.depth == 0), level(canvas, area.brush));
    let outline = Outline::new(area, columns, rules.depth.max(FillRules::SHORE));
    let shore = std::cell::LazyCell::new(|| Shore::new(area.shape, columns, rules));
    for column in columns.columns() {
        let roll = area.brush.dice.roll(column.x, column.z);
        let smooth_lake = level.filter(|_| {
            rules.depth > 0
                && canvas.surface(column).ground.is_some_and(|own| canvas.rules.is_smooth(own.tile))
        });
        let mut height = || level.or_else(|| Some(canvas.surface(column).level()? + lift));
        if let Some(y) = smooth_lake.filter(|_| !outline.contains(column)) {
            let Some((heights, is_wet)) = shore.beach(column) else { continue };
            let [low, high] = heights.map(|steps| (i64::from(y) + 1) * STEPS + steps);
            let skin = rules.bank.pick(roll, Dir::POS_Z).filter(|_| is_wet);
            plan.push(area.order, None, column, Op::Shape(Shaping::Grade { low, high, skin }));
            continue;
        }
        if !outline.contains(column) {
            let shore = if level.is_some() { FillRules::SHORE } else { 1 };
            let Some((distance, y)) =
                outline.distance_across(column, shore).and_then(|d| Some((d, height()?)))
            else {
                continue;
            };
            let skin = rules.bank.pick(roll, Dir::POS_Z).filter(|_| distance == 1);
            let slack = distance - 1 + lift;
            plan.push(
                area.order,
                None,
                column,
                Op::Bank { low: y - lift - slack, high: y - lift + slack, skin },
            );
            continue;
        }
        let y = height().unwrap_or(0);
        let Some((tile, rule)) = rules.cover.pick(roll, |dx, dz| outline.contains(column.offset(dx, dz)))
        else {
            continue;
        };
        let op = if rules.depth > 0 {
            let depth = outline.distance_across(column, rules.depth - 1).unwrap_or(rules.depth as i32);
            let depth = smooth_lake.map_or(i64::from(depth) * STEPS, |_| shore.depth(column));
            Op::Sink(Sink { y, depth, tile, rule, bed: rules.bed.pick(roll, Dir::POS_Z), yields: false })
        } else {
            Op::Lay(Lay {
                y,
                piece: Ok((tile, rule)),
                links: Links::NONE,
                is_ramp: false,
                fill: MAX_SUPPORT,
                spans_void: false,
                has_pier: false,
                roll,
                path: None,
            })
        };
        plan.push(area.order, None, column, op);
        if area.brush.dressing.is_some() {
            let (y, footing) = if rules.depth > 0 { (y + 1, Footing::Water) } else { (y, Footing::Piece) };
            let stations = Station::of_area(y, footing, |dx, dz| outline.contains(column.offset(dx, dz)));
            plan.stations(area.order, None, column, None, stations);
        }
    }
}

/// For the columns around some of a shape, which side of its rim they are on and how far from it.
struct Outline {
    rect: Rect,
    inside: Vec<bool>,
    /// In steps to the nearest column on the other side.
    distances: Vec<u8>,
}

impl Outline {
    fn new(area: Area<'_>, wanted: Rect, reach: u32) -> Self {
        let rect = wanted.grown(reach);
        let inside: Vec<_> = rect.columns().map(|column| area.shape.contains(column)).collect();
        let (width, mut distances) = (rect.size()[0] as usize, vec![u8::MAX; inside.len()]);
        let mut relax = |i: usize, from: usize| {
            let offer = if inside[i] == inside[from] { distances[from].saturating_add(1) } else { 1 };
            distances[i] = distances[i].min(offer);
        };
        for i in 0..inside.len() {
            (i % width > 0).then(|| relax(i, i - 1));
            (i >= width).then(|| relax(i, i - width));
        }
        for i in (0..inside.len()).rev() {
            (i % width + 1 < width).then(|| relax(i, i + 1));
            (i + width < inside.len()).then(|| relax(i, i + width));
        }
        Self { rect, inside, distances }
    }

    fn contains(&self, column: Column) -> bool {
        self.inside[self.rect.index_of(column)]
    }

    /// How many steps it is to the other side of the rim, unless it is more than `limit`.
    fn distance_across(&self, column: Column, limit: u32) -> Option<i32> {
        Some(i32::from(self.distances[self.rect.index_of(column)]))
            .filter(|distance| *distance <= limit as i32)
    }
}

fn dress<'a>(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'a>,
    area: Area<'a>,
    rules: &FillRules,
    column: Column,
) {
    let surface = canvas.surface(column);
    let Some(ground) = surface.ground else { return };
    let roll = area.brush.dice.roll(column.x, column.z);
    let mut rise = |column| canvas.surface(column).ground.map_or(0, |other| other.y - ground.y);
    let rises = Dir::ALL.map(|dir| rise(dir.step(column, 1)));
    if let Some(down) = Dir::ALL.into_iter().min_by_key(|dir| rises[dir.index()])
        && let Some(cliff) = rules.cliff.pick(roll, down.opposite())
    {
        for y in ground.y + rises[down.index()].max(-MAX_SUPPORT) + 1..ground.y {
            if canvas.tile(tilecraft_grid::Slot::Body, column.at(y)).is_some() {
                plan.push(area.order, None, column, Op::body(y, cliff, "cliff"));
            }
        }
    }
    if surface.top != surface.ground {
        return;
    }
    let steps: Links =
        Dir::ALL.into_iter().filter(|dir| rises[dir.index()] == 1).fold(Links::NONE, Links::with);
    let mut is_step_across = |dir: &Dir| {
        let corner = dir.turned(1).step(dir.step(column, 1), 1);
        canvas.surface(corner).ground.is_some_and(|other| other.y == ground.y + 1)
    };
    let slope = match (steps.dirs().count(), steps.junction().1) {
        (0, _) if rises.iter().all(|rise| *rise <= 0) => {
            Dir::ALL.into_iter().find(&mut is_step_across).map(|dir| (&rules.slope_outer, dir, "slope_outer"))
        }
        (1, dir) => Some((&rules.slope, dir, "slope")),
        (2, dir) if steps.straight().is_none() => Some((&rules.slope_inner, dir, "slope_inner")),
        _ => None,
    };
    if let Some((tile, rule)) = slope.and_then(|(pieces, dir, rule)| Some((pieces.pick(roll, dir)?, rule))) {
        plan.push(area.order, None, column, Op::body(ground.y + 1, tile, rule));
    }
}
