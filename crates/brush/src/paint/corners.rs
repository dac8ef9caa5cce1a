//! Plateaus, cliffs and shores, tiled by the corners of their cells.
//!
//! The four corners of each column of an area are land. So the area itself is whole cells, on which other
//! brushes stand as on any ground, and the pieces that are partly land lie in the columns around it.

use super::earthworks::{MAX_SUPPORT, Op};
use super::fill::level;
use super::heights::{CellSet, Heights};
use super::{Area, Canvas, Plan};
use crate::rules::{CornerRules, Corners, Painting, Role};
use crate::space::Dir;
use crate::{Brush, Column, Rect};
use std::ops::ControlFlow;
use tilecraft_grid::{Loose, Slot};

/// A quarter turn takes each to the next.
const CORNERS: [[i32; 2]; 4] = [[1, 1], [1, -1], [-1, -1], [-1, 1]];
/// The bits of the `CORNERS` that are land in each of `Corners::ALL`, unturned.
const LAND: [u8; 5] = [0b1111, 0b1001, 0b0001, 0b1011, 0b0101];

fn piece_for(land: u8) -> Option<(Corners, Dir)> {
    let turned = |bits: u8, dir: Dir| (bits << dir.index() | bits >> (4 - dir.index())) & 0b1111;
    let mut pieces = Corners::ALL.into_iter().flat_map(|corners| Dir::ALL.map(|dir| (corners, dir)));
    pieces.find(|&(corners, dir)| turned(LAND[corners as usize], dir) == land)
}

/// What the areas of one style and rank make together.
struct Landform {
    rect: Rect,
    cells: CellSet,
    /// For each column, the order of the area that is highest there.
    owners: Vec<u32>,
}

impl Landform {
    fn new(canvas: &mut Canvas<'_>, areas: &[Area<'_>], rules: &CornerRules, wanted: Rect) -> Self {
        let rect = wanted.grown(rules.terraced());
        let (mut cells, mut owners) = (CellSet::new(rect), vec![0; rect.area() as usize]);
        for area in areas.iter().filter(|area| area.shape.bounds().intersects(rect)) {
            let Some(low) = level(canvas, area.brush) else { continue };
            let high = low + area.brush.storeys.unwrap_or(rules.storeys) as i32 - 1;
            area.visit_columns(rect, |column| {
                let heights = cells.at_mut(column);
                let [lowest, highest] = heights.ends().unwrap_or([low, high]);
                if highest <= high {
                    owners[rect.index_of(column)] = area.order;
                }
                if rules.floats {
                    heights.add(low, high);
                } else {
                    heights.add(low.min(lowest), high.max(highest));
                }
            });
        }
        let mut landform = Self { rect, cells, owners };
        if rules.inset > 0 {
            landform.terrace(rules);
        }
        landform
    }

    /// Lowers each column until it is at most a level above those within `inset` of it, and those at the rim to
    /// their lowest level.
    fn terrace(&mut self, rules: &CornerRules) {
        let (rect, inset) = (self.rect, i64::from(rules.inset));
        // In steps, of which `inset` make a level.
        let mut steps = vec![None; self.owners.len()];
        let mut front = Vec::new();
        for (column, [low, high]) in
            self.cells.columns().filter_map(|(column, own)| Some((column, own.ends()?)))
        {
            let is_rim =
                around(column).intersection(rect).columns().any(|next| self.cells.at(next).is_empty());
            let step = if is_rim { i64::from(low) * inset } else { (i64::from(high) + 1) * inset - 1 };
            steps[rect.index_of(column)] = Some(step);
            front.push((column, step));
        }
        // Each round carries a height one column, so none is felt beyond the style's reach.
        for _ in 1..rules.terraced() {
            let mut lowered = Vec::new();
            for (column, step) in front {
                for next in around(column).intersection(rect).columns() {
                    if let Some(own) = steps[rect.index_of(next)].as_mut().filter(|own| **own > step + 1) {
                        *own = step + 1;
                        lowered.push(next);
                    }
                }
            }
            lowered.sort_unstable();
            lowered.dedup();
            front =
                lowered.into_iter().filter_map(|next| Some((next, steps[rect.index_of(next)]?))).collect();
        }
        for (column, step) in rect.columns().zip(steps) {
            if let Some((step, [low, _])) = step.zip(self.cells.at(column).ends()) {
                let high = step.div_euclid(inset) as i32;
                *self.cells.at_mut(column) = Heights::between(low.min(high), high);
            }
        }
    }

    fn top(&self, column: Column) -> Option<i32> {
        Some(self.cells.at(column).ends()?[1])
    }

    /// The heights at which each corner of `column` is land.
    fn corners(&self, column: Column) -> [Heights; 4] {
        CORNERS.map(|[dx, dz]| {
            let mut heights = Heights::default();
            Rect::new(column, column.offset(dx, dz))
                .columns()
                .for_each(|own| heights.add_all(self.cells.at(own)));
            heights
        })
    }

    /// The order of the area whose piece lies at a height.
    fn owner(&self, column: Column, y: i32) -> u32 {
        let column = match self.top(column) {
            Some(top) if y <= top => column,
            _ => around(column).columns().max_by_key(|next| self.top(*next)).unwrap_or(column),
        };
        self.owners[self.rect.index_of(column)]
    }
}

fn around(column: Column) -> Rect {
    Rect::single(column).grown(1)
}

/// The areas that tile by corners, in groups of one style and rank.
fn groups<'a>(areas: impl Iterator<Item = Area<'a>>) -> Vec<(&'a CornerRules, Vec<Area<'a>>)> {
    let mut groups: Vec<(&CornerRules, Vec<Area<'_>>)> = Vec::new();
    for area in areas {
        let Painting::Corners(rules) = area.painting else { continue };
        let is_alike =
            |own: &Area<'_>| std::ptr::eq(own.painting, area.painting) && own.brush.rank == area.brush.rank;
        match groups.iter_mut().find(|(_, areas)| is_alike(&areas[0])) {
            Some((_, areas)) => areas.push(area),
            None => groups.push((rules, vec![area])),
        }
    }
    groups
}

/// The highest cell that the plateaus among `brushes` have in one column.
pub(super) fn plateau_top(canvas: &mut Canvas<'_>, brushes: &[&Brush], probe: Column) -> Option<i32> {
    let areas = brushes.iter().filter_map(|brush| {
        Some(Area { order: 0, brush, shape: brush.shape()?, painting: brush.painting()? })
    });
    let top =
        |(rules, areas): (_, Vec<_>)| Landform::new(canvas, &areas, rules, Rect::single(probe)).top(probe);
    groups(areas).into_iter().filter_map(top).max()
}

pub(super) fn plan(canvas: &mut Canvas<'_>, plan: &mut Plan<'_>) {
    let output = plan.stage.output;
    for (rules, areas) in groups(plan.stage.areas()) {
        let bounds: Rect = areas.iter().map(|area| area.shape.bounds_in(output.grown(1))).collect();
        let columns = bounds.grown(1).intersection(output);
        if !columns.is_empty() {
            let landform = Landform::new(canvas, &areas, rules, columns.grown(1));
            columns.columns().for_each(|column| plan_column(canvas, plan, &landform, rules, column));
        }
    }
}

fn plan_column(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'_>,
    landform: &Landform,
    rules: &CornerRules,
    column: Column,
) {
    let mut corners = landform.corners(column);
    let mut all = Heights::default();
    corners.iter().for_each(|heights| all.add_all(heights));
    let Some([low, high]) = all.ends() else { return };
    // Each column reaches down to its own ground, so a slope leaves no gap.
    if let Some(ground) = (!rules.floats).then(|| ground_below(canvas, column, high)).flatten()
        && low - ground <= MAX_SUPPORT
    {
        all = Heights::between(ground + 1, high);
        corners = corners.map(|own| own.ends().map_or(own, |[_, top]| Heights::between(ground + 1, top)));
    }
    let land_at = |y| (0..4).map(|corner| u8::from(corners[corner].contains(y)) << corner).sum::<u8>();
    for y in all.iter() {
        let (land, order) = (land_at(y), landform.owner(column, y));
        let there = canvas.tile(Slot::Body, column.at(y));
        let is_ground = there.is_some_and(|tile| canvas.rules.role(tile) == Role::Ground);
        let Some((piece, dir)) = piece_for(land).filter(|_| !is_ground) else { continue };
        let is_top = land & !land_at(y + 1) != 0;
        let (piece, dirs) = match piece {
            Corners::Diagonal if rules.pieces(piece, is_top).is_empty() => {
                (Corners::Outer, &[dir, dir.opposite()][..])
            }
            _ => (piece, &[dir][..]),
        };
        let roll = plan.stage.brushes[order as usize].dice.roll(column.x, column.z).fork(y as u32);
        // The water stays in a cell that is only partly land.
        let is_shore = piece != Corners::Full && there.is_some_and(|tile| canvas.rules.is_open_water(tile));
        for (place, &dir) in (0..).zip(dirs) {
            let Some(tile) = rules.pieces(piece, is_top).pick(roll.fork(place), dir) else { continue };
            let op = if is_shore || place > 0 {
                Op::Loose { y, loose: Loose::new(tile), rule: piece.key() }
            } else {
                Op::body(y, tile, piece.key())
            };
            plan.push_unmasked(order, None, column, op);
        }
    }
}

/// The height of the highest ground at or under `y`.
fn ground_below(canvas: &mut Canvas<'_>, column: Column, y: i32) -> Option<i32> {
    let (rules, mut found) = (canvas.rules, None);
    canvas.descend(column, y, |layer| {
        found = (rules.role(layer.tile) == Role::Ground).then_some(layer.y);
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}
