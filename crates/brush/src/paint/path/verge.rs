//! The columns beside the middle of a path: the rest of a wide one, and the slopes of its earthworks.

use super::super::Plan;
use super::super::earthworks::Op;
use super::Traced;
use crate::rules::PathRules;
use crate::space::Dir;
use crate::{Column, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Claims are kept in square pages of this many columns a side.
const PAGE: i32 = 16;

/// The claim of a cell of the middle to a column, packed so that the least wins. From the high bits down: how
/// many columns outside the path's width it is, the square of its distance, and the cell's place in `cells`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim(u64);

impl Claim {
    const NONE: Self = Self(u64::MAX);

    fn outside(self) -> u32 {
        (self.0 >> 56) as u32
    }

    fn by(self, cell: u32) -> Self {
        Self(self.0 | u64::from(cell))
    }
}

/// The claims of a cell at the origin.
struct Pattern {
    rect: Rect,
    claims: Vec<Claim>,
}

impl Pattern {
    fn new(rules: &PathRules, verge: u32) -> Self {
        let (before, after) = ((rules.width as i32 - 1) / 2, rules.width as i32 / 2);
        let square = Rect::new([-before; 2], [after; 2]);
        let claim = |column: Column| {
            let outside = if rules.depth > 0 {
                // Water has round bends. Doubling puts the middle of an even width on a whole number.
                let double = |own: i32| (2 * own - (after - before)).pow(2) as u32;
                ((double(column.x) + double(column.z)).isqrt() + 2).saturating_sub(rules.width) / 2
            } else {
                square.clamp(column).steps_to(column) as u32
            };
            let distance = column.distance_squared(Column::default());
            if outside > verge { Claim::NONE } else { Claim(u64::from(outside) << 56 | distance << 32) }
        };
        let rect = square.grown(verge);
        Self { rect, claims: rect.columns().map(claim).collect() }
    }

    fn around(&self, cell: Column) -> Rect {
        Rect::new(self.rect.min().offset(cell.x, cell.z), self.rect.max().offset(cell.x, cell.z))
    }
}

fn page_of(column: Column) -> Column {
    Column::new(column.x.div_euclid(PAGE), column.z.div_euclid(PAGE))
}

fn columns_of(page: Column) -> Rect {
    let corner = Column::new(page.x * PAGE, page.z * PAGE);
    Rect::new(corner, corner.offset(PAGE - 1, PAGE - 1))
}

pub(super) struct Beside<'a> {
    output: Rect,
    /// By height and then column, so that no tie between claims is left to chance.
    cells: Vec<&'a Traced>,
    /// The best claim to each column in or next to `output`.
    pages: FxHashMap<Column, Vec<Claim>>,
    /// If a fixed path may pass over another: every claim within the path's width, by column and the best first.
    tiers: Vec<(Column, Claim)>,
}

impl<'a> Beside<'a> {
    pub(super) fn new(cells: &'a [Traced], rules: &PathRules, output: Rect) -> Self {
        let is_covered = !rules.cover.surface.is_empty();
        let mut cells: Vec<_> = cells.iter().collect();
        let (mut pages, mut tiers) = (FxHashMap::default(), Vec::new());
        if !is_covered && !cells.iter().any(|cell| has_verge(cell, rules)) {
            return Self { output, cells, pages, tiers };
        }
        cells.sort_unstable_by_key(|cell| (cell.y, cell.column));
        let has_tiers = is_covered && cells.iter().any(|cell| !cell.is_free);
        let [plain, sloped] = [0, PathRules::VERGE].map(|verge| Pattern::new(rules, verge));
        for (index, cell) in (0..).zip(&cells) {
            let pattern = if has_verge(cell, rules) { &sloped } else { &plain };
            let around = pattern.around(cell.column);
            let wanted = around.intersection(output.grown(1));
            let keys = if wanted.is_empty() {
                wanted
            } else {
                Rect::new(page_of(wanted.min()), page_of(wanted.max()))
            };
            for key in keys.columns() {
                let page: &mut Vec<_> =
                    pages.entry(key).or_insert_with(|| vec![Claim::NONE; (PAGE * PAGE) as usize]);
                let (columns, part) = (columns_of(key), columns_of(key).intersection(wanted));
                for first in (part.min().z..=part.max().z).map(|z| Column::new(part.min().x, z)) {
                    let offers = &pattern.claims[around.index_of(first)..][..part.size()[0] as usize];
                    for (best, offer) in page[columns.index_of(first)..].iter_mut().zip(offers) {
                        *best = offer.by(index).min(*best);
                    }
                }
            }
            if has_tiers {
                let claims = plain.around(cell.column).columns().zip(&plain.claims);
                let claims =
                    claims.filter(|(column, claim)| claim.outside() == 0 && output.contains(*column));
                tiers.extend(claims.map(|(column, claim)| (column, claim.by(index))));
            }
        }
        tiers.sort_unstable();
        Self { output, cells, pages, tiers }
    }

    fn cell(&self, claim: Claim) -> &'a Traced {
        self.cells[claim.0 as u32 as usize]
    }

    /// The wanted columns that are claimed, each with its best claim.
    fn best(&self) -> impl Iterator<Item = (Column, Claim)> {
        let all = self.pages.iter().flat_map(|(key, claims)| {
            let (corner, claimed) =
                (columns_of(*key).min(), (0..).zip(claims).filter(|own| *own.1 != Claim::NONE));
            claimed.map(move |(i, claim)| (corner.offset(i % PAGE, i / PAGE), *claim))
        });
        all.filter(|(column, _)| self.output.contains(*column))
    }

    /// The columns within the path's width, each with its cell of the middle, from the bottom up.
    pub(super) fn covered(&self) -> Vec<(Column, &'a Traced)> {
        if self.tiers.is_empty() {
            let inside = self.best().filter(|(_, claim)| claim.outside() == 0);
            return inside.map(|(column, claim)| (column, self.cell(claim))).collect();
        }
        let mut covered = Vec::new();
        for claims in self.tiers.chunk_by(|a, b| a.0 == b.0) {
            let mut kept = SmallVec::<[&Traced; 2]>::new();
            for a in claims.iter().map(|(_, claim)| self.cell(*claim)) {
                if kept
                    .iter()
                    .all(|b| !(a.is_free && b.is_free) && a.edge != b.edge && a.y.abs_diff(b.y) >= 2)
                {
                    kept.push(a);
                }
            }
            kept.sort_by_key(|cell| cell.y);
            covered.extend(kept.into_iter().map(|cell| (claims[0].0, cell)));
        }
        covered
    }

    /// Whether a column in or next to the wanted ones is within the path's width.
    pub(super) fn covers(&self, column: Column) -> bool {
        let key = page_of(column);
        self.pages.get(&key).is_some_and(|page| page[columns_of(key).index_of(column)].outside() == 0)
    }

    /// The columns to slope, each with its cell of the middle and its distance from the path.
    pub(super) fn verges(&self) -> impl Iterator<Item = (Column, &'a Traced, u32)> {
        let outside = self.best().filter(|(_, claim)| claim.outside() > 0);
        outside.map(|(column, claim)| (column, self.cell(claim), claim.outside()))
    }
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
