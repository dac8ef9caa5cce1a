//! The columns beside the middle of a path: the rest of a wide one, and the slopes of its earthworks.

use super::super::Plan;
use super::super::earthworks::Op;
use super::Traced;
use crate::rules::PathRules;
use crate::space::Dir;
use crate::{Column, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A cell of the middle that lays claim to a column.
#[derive(Clone, Copy)]
struct Claim<'a> {
    cell: &'a Traced,
    /// How many columns outside the path's width; 0 within it.
    outside: u32,
}

impl Claim<'_> {
    /// The nearest wins, and the rest of the key is there so that no tie is left to chance.
    fn key(&self, column: Column) -> impl Ord + use<> {
        (self.outside, self.cell.column.distance_squared(column), self.cell.y, self.cell.column)
    }
}

pub(super) struct Beside<'a> {
    /// The best claim first. More follow only where a fixed path passes over another.
    claims: FxHashMap<Column, SmallVec<[Claim<'a>; 1]>>,
}

impl<'a> Beside<'a> {
    pub(super) fn new(cells: &'a [Traced], rules: &PathRules) -> Self {
        let mut claims: FxHashMap<Column, SmallVec<[Claim<'a>; 1]>> = FxHashMap::default();
        let is_covered = !rules.cover.surface.is_empty();
        if !is_covered && !cells.iter().any(|cell| has_verge(cell, rules)) {
            return Self { claims };
        }
        let has_tiers = cells.iter().any(|cell| !cell.is_free);
        let (before, after) = ((rules.width as i32 - 1) / 2, rules.width as i32 / 2);
        for cell in cells {
            let verge = if has_verge(cell, rules) { PathRules::VERGE } else { 0 };
            let square = Rect::new(cell.column.offset(-before, -before), cell.column.offset(after, after));
            for column in square.grown(verge).columns() {
                let outside = if rules.depth > 0 {
                    // Water has round bends. Doubling puts the middle of an even width on a whole number.
                    let double =
                        |own: i32, middle: i32| (2 * (own - middle) - (after - before)).pow(2) as u32;
                    let diameter =
                        (double(column.x, cell.column.x) + double(column.z, cell.column.z)).isqrt();
                    (diameter + 2).saturating_sub(rules.width) / 2
                } else {
                    square.clamp(column).steps_to(column) as u32
                };
                if outside > verge {
                    continue;
                }
                let (claim, rivals) = (Claim { cell, outside }, claims.entry(column).or_default());
                match rivals.first_mut() {
                    Some(best) if !has_tiers && claim.key(column) < best.key(column) => *best = claim,
                    Some(_) if !has_tiers => {}
                    _ => rivals.push(claim),
                }
            }
        }
        if has_tiers {
            claims.iter_mut().for_each(|(column, rivals)| keep_one_a_tier(*column, rivals));
        }
        Self { claims }
    }

    /// The columns within the path's width, each with its cell of the middle, from the bottom up.
    pub(super) fn covered(&self) -> impl Iterator<Item = (Column, &'a Traced)> {
        self.claims.iter().flat_map(|(column, claims)| {
            let mut cells: SmallVec<[_; 2]> =
                claims.iter().filter(|c| c.outside == 0).map(|c| c.cell).collect();
            cells.sort_by_key(|cell| cell.y);
            cells.into_iter().map(|cell| (*column, cell))
        })
    }

    pub(super) fn covers(&self, column: Column) -> bool {
        self.claims.get(&column).is_some_and(|claims| claims[0].outside == 0)
    }

    /// The columns to slope, each with its cell of the middle and its distance from the path.
    pub(super) fn verges(&self) -> impl Iterator<Item = (Column, &'a Traced, u32)> {
        let best = self.claims.iter().map(|(column, claims)| (*column, claims[0].cell, claims[0].outside));
        best.filter(|(.., outside)| *outside > 0)
    }
}

fn keep_one_a_tier(column: Column, claims: &mut SmallVec<[Claim<'_>; 1]>) {
    claims.sort_by_key(|claim| claim.key(column));
    let mut kept: SmallVec<[Claim<'_>; 1]> = SmallVec::new();
    for claim in claims.iter() {
        let is_apart = |other: &Claim<'_>| {
            let (a, b) = (claim.cell, other.cell);
            !(a.is_free && b.is_free) && a.edge != b.edge && a.y.abs_diff(b.y) >= 2
        };
        if kept.iter().all(is_apart) {
            kept.push(*claim);
        }
    }
    *claims = kept;
}

/// Whether the ground beside a cell is to be sloped.
fn has_verge(cell: &Traced, rules: &PathRules) -> bool {
    let Some(cut) = cell.natural.map(|natural| natural - cell.y).filter(|_| cell.fault.is_none()) else {
        return false;
    };
    if rules.depth > 0 {
        return rules.width > 1 || !rules.bank.is_empty() || cut.abs() >= 2;
    }
    (2..=rules.cut as i32).contains(&cut) || (2..=cell.fill_limit(rules)).contains(&-cut)
}

/// Slopes a column towards the path, one cell for each cell of distance.
pub(super) fn bank<'a>(
    plan: &Plan<'_>,
    rules: &PathRules,
    column: Column,
    cell: &Traced,
    distance: u32,
) -> Op<'a> {
    let distance = distance as i32;
    let Some(sink) = rules.grading.sink else {
        return Op::Bank { low: cell.y - 1 - distance, high: cell.top - 1 + distance, skin: None };
    };
    let roll = plan.stage.brushes[cell.order as usize].dice.roll(column.x, column.z);
    let skin = rules.bank.pick(roll, Dir::POS_Z).filter(|_| distance == 1);
    Op::Bank { low: cell.top + 1 - distance, high: cell.top + sink as i32 + distance - 1, skin }
}
