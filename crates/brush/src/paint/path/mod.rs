//! Roads, rails and rivers.

mod graph;
mod heights;
mod sound;
mod verge;

pub(super) use graph::{Graph, Tier};
pub(crate) use heights::{Traced, trace};

use super::earthworks::{Choice, Lay, MAX_SUPPORT, Op, Sink};
use super::{Canvas, Plan};
use crate::rules::PathRules;
use crate::space::{Dir, Junction, Links};
use crate::{Column, Edge, Fault, Roll};

pub(super) fn plan<'a>(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'a>,
    edges: &[(u32, &Edge)],
    rules: &'a PathRules,
) {
    let output = plan.stage.output;
    let wanted = output.grown(rules.grading.radius + PathRules::VERGE);
    let cells = trace(canvas, plan.stage, edges, wanted, &rules.grading, Some(rules), &|_, _| None);
    let beside = verge::Beside::new(&cells, rules, output);
    for (column, cell, distance) in beside.verges() {
        plan.push(cell.order, Some(cell.edge), column, verge::bank(plan, rules, column, cell, distance));
    }
    if rules.cover.surface.is_empty() {
        for cell in cells.iter().filter(|cell| output.contains(cell.column)) {
            let roll = plan.stage.brushes[cell.order as usize].dice.roll(cell.column.x, cell.column.z);
            plan_column(plan, rules, cell.column, cell, roll, junction_piece(rules, cell.links, roll));
        }
        return;
    }
    for (column, cell) in beside.covered() {
        let roll = plan.stage.brushes[cell.order as usize].dice.roll(column.x, column.z);
        let piece = rules.cover.pick(roll, |dx, dz| beside.covers(column.offset(dx, dz)));
        plan_column(plan, rules, column, cell, roll, piece.ok_or(Fault::NoPiece("surface")));
    }
}

/// The flat piece that joins `links`.
pub(super) fn junction_piece(rules: &PathRules, links: Links, roll: Roll) -> Choice {
    let (mut junction, dir) = links.junction();
    if junction == Junction::End && rules.junctions[Junction::End as usize].is_empty() {
        junction = Junction::Straight;
    }
    let key = ["end", "straight", "corner", "tee", "cross"][junction as usize];
    rules.junctions[junction as usize].pick(roll, dir).map(|tile| (tile, key)).ok_or(Fault::NoPiece(key))
}

/// Plans one column of a path. `cell` is the column itself, or for a wide path the nearest on its middle.
fn plan_column<'a>(
    plan: &mut Plan<'a>,
    rules: &'a PathRules,
    column: Column,
    cell: &Traced,
    roll: Roll,
    flat: Choice,
) {
    let mut push = |op| plan.push(cell.order, Some(cell.edge), column, op);
    let ramp = |dir: Dir| rules.ramp.pick(roll, dir).map(|tile| (tile, "ramp"));
    let flat = cell.fault.clone().map_or(flat, Err);
    if rules.depth == 0 {
        let piece = match cell.uphill {
            Some(dir) if cell.fault.is_none() => ramp(dir).ok_or(Fault::NoPiece("ramp")),
            _ => flat,
        };
        let is_plain = cell.uphill.is_none() && cell.links.straight().is_some();
        let has_pier = if rules.width == 1 {
            !is_plain || (column.x ^ column.z) & 1 == 0
        } else {
            (column.x | column.z) & 1 == 0
        };
        return push(Op::Lay(Lay {
            y: cell.y,
            piece,
            links: cell.links,
            is_ramp: cell.uphill.is_some(),
            fill: cell.fill_limit(rules),
            spans_void: cell.is_grounded,
            has_pier,
            roll,
            path: Some(rules),
        }));
    }
    let fall = cell.uphill.and_then(ramp);
    // Water needs no piece to fall, so a river without one just steps down.
    let y = if fall.is_some() || rules.width > 1 { cell.top } else { cell.y };
    let (tile, rule) = match fall.map_or(flat, Ok) {
        Ok(piece) => piece,
        Err(fault) => return push(Op::Fail { y, fault: Box::new(fault) }),
    };
    let from_middle = column.distance_squared(cell.column).isqrt() as i32;
    let depth = match fall {
        Some(_) => (cell.top - cell.y).clamp(1, MAX_SUPPORT),
        None => (rules.depth as i32).min(rules.grading.radius as i32 + 1 - from_middle).max(1),
    };
    push(Op::Sink(Sink { y, depth, tile, rule, bed: rules.bed.pick(roll, Dir::POS_Z), yields: true }));
}
