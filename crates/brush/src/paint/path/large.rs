//! Corners, ramps and bridges that take several cells.
//!
//! A corner takes straights on both its arms, and a ramp those at its foot. Two that want the same straights share
//! them. Bridges are packed into what is left of a span. Nothing looks farther than `PathRules::large_reach`.

use super::super::{Canvas, Stage};
use super::{Cells, Traced};
use crate::rules::{BySize, PathRules, Role, Variants};
use crate::space::{Dir, Junction};
use crate::{Column, Rect};
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;

/// A piece of more than one cell.
pub(super) struct Large<'a> {
    /// The corner itself, the top of a ramp, or the first cell of a bridge.
    pub(super) cell: &'a Traced,
    pub(super) rect: Rect,
    pub(super) size: u32,
    pub(super) pieces: &'a Variants,
    /// Where its +Z points.
    pub(super) dir: Dir,
    pub(super) rule: &'static str,
}

/// A corner or a ramp.
struct Claimant<'a> {
    cell: &'a Traced,
    dir: Dir,
    /// The ways in which it takes straights.
    arms: SmallVec<[Dir; 2]>,
    sizes: &'a BySize,
    /// The least size that its style has.
    least: u32,
    rule: &'static str,
}

impl Claimant<'_> {
    fn rect(&self, size: u32) -> Rect {
        Rect::new(
            self.cell.column,
            self.arms.iter().fold(self.cell.column, |far, arm| arm.step(far, size as i32 - 1)),
        )
    }

    fn largest(&self, mut fits: impl FnMut(u32) -> bool) -> u32 {
        self.sizes.iter().map(|(size, _)| *size).find(|size| fits(*size)).unwrap_or(1)
    }
}

struct Survey<'a, 'b, 'c> {
    canvas: &'b mut Canvas<'c>,
    stage: &'b Stage<'a>,
    cells: &'b Cells<'a>,
}

/// The large pieces among `cells`. Those near the border of the traced columns may be wrong.
pub(super) fn find<'a>(canvas: &mut Canvas<'_>, stage: &Stage<'a>, cells: &Cells<'a>) -> Vec<Large<'a>> {
    let mut survey = Survey { canvas, stage, cells };
    let claimants: Vec<_> = cells.all.iter().filter_map(|cell| survey.claimant(cell)).collect();
    let sized: Vec<_> =
        claimants.into_iter().map(|own| (survey.shared_size(&own), own)).filter(|own| own.0 > 1).collect();
    let mut found = Vec::new();
    for (size, own) in &sized {
        // Two corners may reach for the same cells inside their curves.
        let standing = |size: u32, own: &Claimant<'_>| (size, Reverse(own.cell.column));
        let rivals = sized.iter().filter(|(theirs, other)| {
            standing(*theirs, other) > standing(*size, own) && other.cell.y.abs_diff(own.cell.y) < 2
        });
        let size = own.largest(|less| {
            less <= *size
                && rivals.clone().all(|(theirs, other)| !other.rect(*theirs).intersects(own.rect(less)))
        });
        let pieces = own.sizes.iter().find(|own| own.0 == size).map(|(_, pieces)| pieces);
        found.extend(pieces.map(|pieces| Large {
            cell: own.cell,
            rect: own.rect(size),
            size,
            pieces,
            dir: own.dir,
            rule: own.rule,
        }));
    }
    let bridges: Vec<_> = cells.all.iter().filter_map(|cell| survey.bridge(cell, &found)).collect();
    found.into_iter().chain(bridges).collect()
}

impl<'a> Survey<'a, '_, '_> {
    fn claimant(&mut self, cell: &'a Traced) -> Option<Claimant<'a>> {
        let rules = self.cells.rules_of(cell);
        let (dir, arms, sizes, small, rule) = match (cell.links.junction(), cell.uphill) {
            (_, Some(up)) => (up, smallvec![up.opposite()], &rules.long_ramps, &rules.ramp, "ramp"),
            ((Junction::Corner, dir), None) => (
                dir,
                smallvec![dir, dir.turned(1)],
                &rules.large_corners,
                &rules.junctions[Junction::Corner as usize],
                "corner",
            ),
            _ => return None,
        };
        let least = if small.is_empty() { sizes.last()?.0 } else { 1 };
        (!sizes.is_empty() && self.is_unhindered(cell)).then_some(Claimant {
            cell,
            dir,
            arms,
            sizes,
            least,
            rule,
        })
    }

    /// Whether nothing is wrong with a cell, and no other way is at it.
    fn is_unhindered(&mut self, cell: &Traced) -> bool {
        let (rules, top) = (self.canvas.rules, self.canvas.surface(cell.column).top);
        let is_met = top.is_some_and(|top| rules.role(top.tile) == Role::Way && top.y.abs_diff(cell.y) < 2);
        cell.fault.is_none() && !is_met && self.cells.joint(cell).is_none()
    }

    /// The level straight that lies some steps along from `from`, and has its style.
    fn straight(&mut self, from: &Traced, dir: Dir, steps: u32) -> Option<&'a Traced> {
        let cell = self.cells.at(dir.step(from.column, steps as i32), from.y)?;
        let is_plain = cell.links.straight().is_some() && cell.links.has(dir) && cell.uphill.is_none();
        (is_plain && cell.style == from.style && self.is_unhindered(cell)).then_some(cell)
    }

    fn count_straights(&mut self, from: &Traced, dir: Dir, most: u32) -> u32 {
        (1..=most).take_while(|steps| self.straight(from, dir, *steps).is_some()).count() as u32
    }

    /// The largest size that would fit if no other piece wanted its straights.
    fn free_size(&mut self, own: &Claimant<'a>) -> u32 {
        own.largest(|size| {
            own.arms.iter().all(|arm| self.count_straights(own.cell, *arm, size - 1) == size - 1)
                && (own.arms.len() == 1
                    || own.rect(size).columns().all(|column| self.bears_curve(own, column)))
        })
    }

    fn bears_curve(&mut self, own: &Claimant<'a>, column: Column) -> bool {
        let (cell, rules) = (own.cell, self.cells.rules_of(own.cell));
        let is_inside = column.x != cell.column.x && column.z != cell.column.z;
        let is_taken = is_inside && (cell.y - 1..=cell.y + 1).any(|y| self.cells.at(column, y).is_some());
        let (surface, natural) =
            (self.canvas.surface(column), rules.grading.sink.map_or(1, |sink| -(sink as i32)));
        let is_firm = match surface.ground {
            Some(ground) => {
                let is_clear = surface.top == Some(ground) || !is_inside && surface.water.is_none();
                is_clear
                    && (-(rules.cut as i32)..=cell.fill_limit(rules)).contains(&(cell.y - ground.y - natural))
            }
            None => surface.top.is_none() && !cell.is_grounded,
        };
        is_firm && !is_taken && self.stage.brushes[cell.order as usize].allows(column)
    }

    fn shared_size(&mut self, own: &Claimant<'a>) -> u32 {
        let mut size = self.free_size(own);
        for &arm in &own.arms {
            let straights = self.count_straights(own.cell, arm, 2 * self.cells.rules.longest);
            let beyond = self.cells.at(arm.step(own.cell.column, straights as i32 + 1), own.cell.y);
            let Some(other) = beyond
                .and_then(|cell| self.claimant(cell))
                .filter(|other| other.arms.contains(&arm.opposite()))
            else {
                continue;
            };
            let mut half = (straights + u32::from(arm < Dir::NEG_Z)) / 2;
            // One that has no small piece gets what it needs first.
            if own.least + other.least - 2 <= straights {
                half = half.clamp(own.least - 1, straights - (other.least - 1));
            }
            size = size.min(half.max(straights - (self.free_size(&other) - 1)) + 1);
        }
        own.largest(|less| less <= size)
    }

    /// Whether a straight needs a bridge, and is not part of another piece.
    fn is_span(&mut self, cell: &Traced, taken: &[Large<'_>]) -> bool {
        let (rules, surface) = (self.canvas.rules, self.canvas.surface(cell.column));
        let is_over_way = surface.top.is_some_and(|top| rules.role(top.tile) == Role::Way && top.y < cell.y);
        let is_gap = cell.natural.map_or(cell.is_grounded, |natural| {
            cell.y - natural > cell.fill_limit(self.cells.rules_of(cell))
        });
        (is_gap || is_over_way)
            && !taken.iter().any(|large| large.cell.y == cell.y && large.rect.contains(cell.column))
    }

    /// The long bridge that begins at `cell`.
    fn bridge(&mut self, cell: &'a Traced, taken: &[Large<'_>]) -> Option<Large<'a>> {
        let sizes = &self.cells.rules_of(cell).long_bridges;
        let (longest, axis) = (sizes.first()?.0, cell.links.straight()?);
        let mut spans = |dir: Dir, from: u32| {
            let is_span =
                |steps: &u32| self.straight(cell, dir, *steps).is_some_and(|own| self.is_span(own, taken));
            (from..=PathRules::SPAN_SIGHT).take_while(is_span).count() as u32
        };
        let mut ahead = Some(spans(axis, 0)).filter(|ahead| *ahead > 1)?;
        let mut behind = spans(axis.opposite(), 1);
        // A span that is too long to be seen whole is cut at fixed places.
        if ahead + behind > PathRules::SPAN_SIGHT {
            let past = if axis == Dir::POS_X { cell.column.x } else { cell.column.z }
                .rem_euclid(longest as i32) as u32;
            (behind, ahead) = (behind.min(past), ahead.min(longest - past));
        }
        let fitting = |left: u32| sizes.iter().find(|(size, _)| *size <= left);
        while behind > 0 {
            behind = behind.checked_sub(fitting(behind + ahead)?.0)?;
        }
        let (size, pieces) = fitting(ahead)?;
        let rect = Rect::new(cell.column, axis.step(cell.column, *size as i32 - 1));
        Some(Large { cell, rect, size: *size, pieces, dir: axis, rule: "bridge" })
    }
}
