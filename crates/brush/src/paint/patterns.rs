//! Pattern rules. A pattern is matched against a whole column at once, by intersecting runs of heights.

use super::earthworks::Op;
use super::heights::{CellSet, Heights};
use super::search::Search;
use super::{Area, Canvas, Plan};
use crate::rules::{Pattern, PatternRules, Rule, Term};
use crate::space::Dir;
use crate::{Column, Roll};
use tilecraft_grid::{CellPos, KindTable, Orientation, Slot};

/// A rule that applies to a cell.
struct Match {
    rule: usize,
    cell: CellPos,
    orientation: Orientation,
    roll: Roll,
}

pub(super) fn plan(canvas: &mut Canvas<'_>, plan: &mut Plan<'_>, area: Area<'_>, style: &PatternRules) {
    let middles = area.shape.bounds_in(plan.stage.output.grown(area.brush.margin()));
    if middles.is_empty() {
        return;
    }
    let search = Search::new(canvas, middles.grown(style.radius));
    let find = |term: &Term| match term {
        Term::Filled => search.find(&[Slot::Body, Slot::Prop], &|_| true),
        Term::Tagged(kinds) => {
            search.find(&[Slot::Body, Slot::Prop, Slot::Floor, Slot::Ceiling], &|tile| kinds.has(tile))
        }
    };
    let terms: Vec<_> = style.terms.iter().map(find).collect();
    let is_possible = |rule: &Rule| {
        rule.patterns[0]
            .conditions
            .iter()
            .all(|condition| condition.lacks || !terms[condition.term].is_untouched())
    };
    let rules: Vec<_> = style.rules.iter().enumerate().filter(|(_, rule)| is_possible(rule)).collect();
    let (mut matches, mut found) = (Vec::new(), Vec::new());
    area.visit_columns(middles, |column| {
        let of_column = area.brush.dice.roll(column.x, column.z);
        let mut open = Heights::between(style.heights[0], style.heights[1]);
        for &(place, rule) in &rules {
            let roll_at = |y: i32| of_column.fork(place as u32).fork(y as u32);
            let counts = |y: &i32| roll_at(*y).bits() & 0xFFFF_FFFF < rule.threshold;
            found.clear();
            for pattern in &rule.patterns {
                for y in matching(pattern, &terms, column, &open).iter().filter(counts) {
                    found.extend(pattern.orientations.iter().map(|orientation| (y, *orientation)));
                }
            }
            found.sort_unstable();
            let mut won = Heights::default();
            for ways in found.chunk_by(|a, b| a.0 == b.0) {
                let mut roll = roll_at(ways[0].0);
                let (y, orientation) = ways[roll.below(ways.len() as u32) as usize];
                matches.push(Match { rule: place, cell: column.at(y), orientation, roll });
                won.add(y, y);
            }
            if !rule.go_on && !won.is_empty() {
                open = open.filtered(&won, 0, false);
            }
        }
    });
    // Where two write one slot, the earlier rule lies on top.
    matches.sort_by_key(|own| std::cmp::Reverse(own.rule));
    for own in matches {
        own.plan(&style.rules[own.rule], canvas.rules.kinds(), |cell, op| {
            plan.push_unmasked(area.order, None, cell.into(), op);
        });
    }
}

/// The heights among `open` at which `pattern` matches.
fn matching(pattern: &Pattern, terms: &[CellSet], column: Column, open: &Heights) -> Heights {
    let mut heights = open.clone();
    for condition in &pattern.conditions {
        let [dx, dy, dz] = condition.offset;
        heights = heights.filtered(terms[condition.term].at(column.offset(dx, dz)), dy, !condition.lacks);
        if heights.is_empty() {
            break;
        }
    }
    heights
}

impl Match {
    fn plan<'a>(&self, own: &Rule, kinds: &KindTable, mut push: impl FnMut(CellPos, Op<'a>)) {
        let (Some(cell), rule) = (self.cell.offset(self.orientation.apply(own.offset)), "pattern") else {
            return;
        };
        if own.erase {
            [Slot::Body, Slot::Prop]
                .into_iter()
                .for_each(|slot| push(cell, Op::Set { y: cell.y, slot, tile: None, rule }));
        }
        let Some(tile) = own.put.pick(self.roll, Dir::POS_Z).map(|tile| tile.turned(self.orientation)) else {
            return;
        };
        if let Some(jitter) = own.jitter {
            let loose = jitter.loosen(tile, self.roll.fork(0));
            return push(cell, Op::Stand { y: cell.y, loose, rule });
        }
        let slot = kinds[tile.kind()].slot;
        let side = slot.face().and_then(|face| Slot::on_face(cell, tile.orientation().apply_face(face)));
        let (cell, slot) = side.unwrap_or((cell, slot));
        push(cell, Op::Set { y: cell.y, slot, tile: Some(tile), rule });
    }
}
