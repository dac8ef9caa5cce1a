//! Roads, rails and rivers.

mod cells;
mod graph;
mod heights;
mod large;
mod sound;
mod stations;
mod verge;

pub(super) use graph::{Graph, Tier};
pub(crate) use heights::{Traced, trace};

use super::earthworks::{Choice, Lay, MAX_SUPPORT, Op, Sink};
use super::{Canvas, Plan};
use crate::rules::PathRules;
use crate::space::{Dir, Junction, Links};
use crate::{Column, Edge, Fault, Roll};
use cells::Cells;
use large::Large;
use rustc_hash::FxHashSet;
use tilecraft_grid::Slot;

pub(super) fn plan<'a>(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'a>,
    edges: &[(u32, &Edge)],
    rules: &'a PathRules,
) {
    let (stage, styles) = (plan.stage, &*plan.stage.scene.rules);
    let Some(style) = styles.id_of(&stage.brushes[edges[0].0 as usize].style) else { return };
    let wanted = stage.output.grown(rules.grading.radius + PathRules::VERGE + rules.large_reach);
    let traced = trace(canvas, stage, edges, wanted, &rules.grading, Some(rules), &|_, _| None);
    let (cells, beside) =
        (Cells::new(&traced, rules, style, styles), verge::Beside::new(&traced, rules, stage.output));
    for (column, cell, distance) in beside.verges() {
        plan.push(cell.order, Some(cell.edge), column, verge::bank(plan, rules, column, cell, distance));
    }
    let own_rules =
        |cell: &Traced| cell.style.and_then(|style| styles.by_id(style).rules.path()).unwrap_or(rules);
    let roll =
        |cell: &Traced, column: Column| stage.brushes[cell.order as usize].dice.roll(column.x, column.z);
    let leave_stations = |plan: &mut Plan<'a>,
                          column,
                          cell: &Traced,
                          large: Option<&Large<'_>>,
                          is_open: &dyn Fn(Dir) -> bool| {
        if styles.by_id(cells.style_of(cell)).dressing.is_some() {
            plan.stations(
                cell.order,
                Some(cell.edge),
                column,
                cell.style,
                stations::of(&cells, column, cell, large, is_open),
            );
        }
    };
    if !rules.cover.surface.is_empty() {
        for (column, cell) in beside.covered() {
            let (rules, roll) = (own_rules(cell), roll(cell, column));
            let piece = rules.cover.pick(roll, |dx, dz| beside.covers(column.offset(dx, dz)));
            plan_column(plan, rules, column, cell, roll, piece.ok_or(Fault::NoPiece("surface")));
            leave_stations(plan, column, cell, None, &|out| !beside.covers(out.step(column, 1)));
        }
        return;
    }
    let mut taken = FxHashSet::default();
    for large in if rules.longest > 1 { large::find(canvas, stage, &cells) } else { Vec::new() } {
        let Large { cell, rect, pieces, dir, rule, .. } = large;
        let Some(tile) = pieces.pick(roll(cell, cell.column), dir) else { continue };
        for column in rect.intersection(stage.output).columns() {
            // The inside of a curve is laid as its corner is.
            let (own, is_anchor) =
                (cells.at(column, cell.y).unwrap_or(cell), column == styles.anchor_in(rect, tile));
            let mut push = |op| plan.push(cell.order, Some(cell.edge), column, op);
            match column_op(own_rules(cell), column, own, roll(cell, column), Ok((tile, rule))) {
                Op::Lay(lay) => push(Op::LayPart { lay: Lay { piece: Ok((tile, rule)), ..lay }, is_anchor }),
                sink => {
                    push(sink);
                    (!is_anchor)
                        .then_some(Op::Set { y: cell.y, slot: Slot::Body, tile: None, rule })
                        .into_iter()
                        .for_each(push);
                }
            }
            leave_stations(
                plan,
                column,
                &Traced { order: cell.order, ..own.clone() },
                Some(&large),
                &|out| !own.links.has(out),
            );
            taken.insert((column, cell.y));
        }
    }
    for cell in traced
        .iter()
        .filter(|cell| stage.output.contains(cell.column) && !taken.contains(&(cell.column, cell.y)))
    {
        let (rules, roll) = (own_rules(cell), roll(cell, cell.column));
        let joint = cells.joint(cell).and_then(|(pieces, dir)| Some(Ok((pieces.pick(roll, dir)?, "joins"))));
        plan_column(
            plan,
            rules,
            cell.column,
            cell,
            roll,
            joint.unwrap_or_else(|| junction_piece(rules, cell.links, roll)),
        );
        leave_stations(plan, cell.column, cell, None, &|out| !cell.links.has(out));
    }
}

/// The cells of the stage's output. `sizes` gets those of the large pieces, by their corner or their top.
pub(super) fn trace_with_sizes(
    canvas: &mut Canvas<'_>,
    stage: &super::Stage<'_>,
    edges: &[(u32, &Edge)],
    rules: &PathRules,
    sizes: &mut rustc_hash::FxHashMap<(Column, i32), u32>,
) -> Vec<Traced> {
    let (wanted, styles) = (stage.output.grown(rules.large_reach), &*stage.scene.rules);
    let mut traced = trace(canvas, stage, edges, wanted, &rules.grading, Some(rules), &|_, _| None);
    if let Some(style) = styles.id_of(&stage.brushes[edges[0].0 as usize].style).filter(|_| rules.longest > 1)
    {
        let cells = Cells::new(&traced, rules, style, styles);
        sizes.extend(
            large::find(canvas, stage, &cells).iter().map(|own| ((own.cell.column, own.cell.y), own.size)),
        );
    }
    traced.retain(|cell| stage.output.contains(cell.column));
    traced
}

/// The flat piece that joins `links`.
pub(super) fn junction_piece(rules: &PathRules, links: Links, roll: Roll) -> Choice {
    let (mut junction, dir) = links.junction();
    if junction == Junction::End && rules.junctions[Junction::End as usize].is_empty() {
        junction = Junction::Straight;
    }
    let key = ["end", "straight", "corner", "tee", "cross"][junction as usize];
    let is_large = junction == Junction::Corner && !rules.large_corners.is_empty();
    let fault = if is_large { Fault::NoRoom(key) } else { Fault::NoPiece(key) };
    rules.junctions[junction as usize].pick(roll, dir).map(|tile| (tile, key)).ok_or(fault)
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
    plan.push(cell.order, Some(cell.edge), column, column_op(rules, column, cell, roll, flat));
}

fn column_op<'a>(rules: &'a PathRules, column: Column, cell: &Traced, roll: Roll, flat: Choice) -> Op<'a> {
    let no_ramp = if rules.long_ramps.is_empty() { Fault::NoPiece("ramp") } else { Fault::NoRoom("ramp") };
    let ramp = |dir: Dir| rules.ramp.pick(roll, dir).map(|tile| (tile, "ramp"));
    let flat = cell.fault.clone().map_or(flat, Err);
    if rules.depth == 0 {
        let piece = match cell.uphill {
            Some(dir) if cell.fault.is_none() => ramp(dir).ok_or(no_ramp),
            _ => flat,
        };
        let is_plain = cell.uphill.is_none() && cell.links.straight().is_some();
        let has_pier = if rules.width == 1 {
            !is_plain || (column.x ^ column.z) & 1 == 0
        } else {
            (column.x | column.z) & 1 == 0
        };
        return Op::Lay(Lay {
            y: cell.y,
            piece,
            links: cell.links,
            is_ramp: cell.uphill.is_some(),
            fill: cell.fill_limit(rules),
            spans_void: cell.is_grounded,
            has_pier,
            roll,
            path: Some(rules),
        });
    }
    let fall = cell.uphill.and_then(ramp);
    // Water needs no piece to fall, so a river without one just steps down.
    let y = if fall.is_some() || rules.width > 1 { cell.top } else { cell.y };
    let (tile, rule) = match fall.map_or(flat, Ok) {
        Ok(piece) => piece,
        Err(fault) => return Op::Fail { y, fault: Box::new(fault) },
    };
    let from_middle = column.distance_squared(cell.column).isqrt() as i32;
    let depth = match fall {
        Some(_) => (cell.top - cell.y).clamp(1, MAX_SUPPORT),
        None => (rules.depth as i32).min(rules.grading.radius as i32 + 1 - from_middle).max(1),
    };
    let depth = i64::from(depth) * super::land::STEPS;
    Op::Sink(Sink { y, depth, tile, rule, bed: rules.bed.pick(roll, Dir::POS_Z), yields: true })
}
