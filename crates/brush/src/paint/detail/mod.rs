//! Scatters trees, rocks and houses on the ground, and furniture on floors.

mod field;
mod floors;
mod sketch;
mod thinning;

pub(crate) use sketch::sketch_scatter;

use super::earthworks::Op;
use super::land::STEPS;
use super::shaping::Shaping;
use super::survey::{Survey, Veto};
use super::{Area, Canvas, Plan, Watch};
use crate::rules::{DetailRules, JitterRules, Painting, WHOLE};
use crate::{Column, Effect, Rect, Refusal, Roll};
use field::{Field, Item};
use floors::Floors;
use thinning::{Depths, clump_share};
use tilecraft_grid::{CellPos, Loose, Slot};

/// The choices of a column that must not follow from its priority, its kind or each other.
#[derive(Clone, Copy)]
enum Choice {
    Clump,
    Border,
    Tag,
    Jitter,
}

impl Choice {
    fn roll(self, field: &Field<'_>, column: Column) -> Roll {
        field.dice.roll(column.x, column.z).fork(self as u32)
    }

    fn drops(self, field: &Field<'_>, column: Column, share: u32) -> bool {
        share < WHOLE && self.roll(field, column).below(WHOLE) >= share
    }
}

pub(super) fn plan(canvas: &mut Canvas<'_>, plan: &mut Plan<'_>) {
    let (stage, output) = (plan.stage, plan.stage.output);
    let areas = || {
        stage.areas().filter_map(|area| {
            if let Painting::Detail(rules) = area.painting { Some((area, rules)) } else { None }
        })
    };
    let contest = areas().map(|(_, rules)| rules.spacing + 3 * rules.radius).max().unwrap_or(0);
    let fields: Vec<_> =
        areas().map(|(area, rules)| Field::new(area, rules, output.grown(contest), None)).collect();
    fields.iter().for_each(|field| scatter(canvas, plan, field, &fields, output, None));

    let indoors = || areas().filter(|(_, rules)| rules.is_on_floors);
    for (area, rules) in indoors() {
        let stood_on =
            area.shape.bounds_in(output.grown(rules.radius)).grown(rules.radius).intersection(output);
        if stood_on.is_empty() {
            continue;
        }
        let floors = Floors::new(canvas, stood_on.grown(2 * rules.radius));
        for (y, columns) in floors.storeys() {
            let field = |(area, rules)| Field::new(area, rules, columns.grown(contest), Some(y));
            let fields: Vec<_> = indoors().map(field).collect();
            for own in fields.iter().filter(|field| field.area.order == area.order) {
                scatter(canvas, plan, own, &fields, columns.intersection(output), Some((&floors, y)));
            }
        }
    }
}

/// Plans the items of `field` that take a column of `output`, on the ground or on the floors of one height.
fn scatter(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'_>,
    field: &Field<'_>,
    all: &[Field<'_>],
    output: Rect,
    storey: Option<(&Floors, i32)>,
) {
    let (rules, kinds) = (field.rules, canvas.rules.kinds());
    let wanted = output.grown(rules.radius).intersection(field.rect);
    if wanted.is_empty() {
        return;
    }
    let is_near = |rival: &&Field<'_>| {
        rival.rect.intersects(wanted.grown(rules.spacing + rules.radius + rival.rules.radius))
    };
    let rivals: Vec<_> = all.iter().filter(is_near).collect();
    let wins = |column: &&Column| {
        wanted.contains(**column) && !rivals.iter().any(|rival| field.yields_to(**column, rival))
    };
    let items = field.candidates.iter().filter(wins).filter_map(|column| field.item(kinds, *column));
    let items: Vec<_> = items.filter(|item| item.footprint.intersects(output)).collect();

    let is_alike = |area: &Area<'_>| std::ptr::eq(area.painting, field.area.painting);
    let depths =
        (rules.fade > 1).then(|| Depths::new(plan.stage.areas().filter(is_alike), wanted, rules.fade));
    let mut survey = Survey::new(canvas, rules, items.iter().map(|item| item.footprint).collect());
    let mut judge = |item: &Item| {
        let (column, slot) = (item.candidate, kinds[item.tile.kind()].slot);
        let clumped = rules.clumps.map_or(WHOLE, |clumps| clump_share(clumps, field.dice, column));
        if Choice::Clump.drops(field, column, clumped) {
            return Err(Veto::Clearing);
        }
        if Choice::Border.drops(field, column, depths.as_ref().map_or(WHOLE, |depths| depths.share(column))) {
            return Err(Veto::Border);
        }
        let y = match storey {
            None => survey.judge(canvas, item.footprint)?,
            Some((floors, y)) => {
                floors.judge(canvas, rules, item, y)?;
                survey.judge_storey(canvas, item.footprint, y)?
            }
        };
        if let Some((place, _)) = survey.fades().find(|&(_, share)| Choice::Tag.drops(field, column, share)) {
            return Err(Veto::Fade(place));
        }
        let needed = if is_loose(canvas, rules, item) { Slot::Prop } else { slot };
        let is_free = needed == Slot::Body || canvas.tile(needed, item.anchor.at(y)).is_none();
        if is_free { Ok(y) } else { Err(Veto::Taken) }
    };
    let verdicts: Vec<_> = items.iter().map(&mut judge).collect();
    for (item, y) in items.iter().zip(&verdicts).filter_map(|(item, verdict)| Some((item, verdict.ok()?))) {
        let beneath = storey.is_none().then(|| canvas.surface(item.anchor).ground).flatten();
        let is_on_smooth = beneath.is_some_and(|ground| canvas.rules.is_smooth(ground.tile));
        let loosen =
            |jitter: JitterRules| jitter.loosen(item.tile, Choice::Jitter.roll(field, item.candidate));
        let loose = rules.jitter.map(loosen).or(is_on_smooth.then(|| item.tile.into()));
        let op = match loose.filter(|_| !canvas.rules.has_footprint(item.tile)) {
            Some(loose) if is_on_smooth => {
                Op::Stand { y, loose: on_slope(canvas, item.anchor, loose), rule: "scatter" }
            }
            Some(loose) => Op::Loose { y, loose, rule: "scatter" },
            None => {
                for column in item.footprint.columns().filter(|_| is_on_smooth) {
                    plan.push_unmasked(
                        field.area.order,
                        None,
                        column,
                        Op::Shape(Shaping::Square { y: y - 1 }),
                    );
                }
                Op::Set { y, slot: kinds[item.tile.kind()].slot, tile: Some(item.tile), rule: "scatter" }
            }
        };
        plan.push_unmasked(field.area.order, None, item.anchor, op);
    }
    if let Watch::Cell(cell) = canvas.watch
        && output.contains(cell.into())
        && storey
            .map_or_else(|| is_at_surface(canvas, rules, cell), |(floors, y)| y == cell.y && floors.has(cell))
    {
        let note = explain(field, cell.into(), items.iter().zip(verdicts))
            .map(|effect| Op::Note { y: cell.y, effect: Box::new(effect) });
        note.into_iter().for_each(|note| plan.push_unmasked(field.area.order, None, cell.into(), note));
    }
}

/// An instance, moved up or down by as much as smooth ground rises between the middle of its column and its own place.
fn on_slope(canvas: &mut Canvas<'_>, column: Column, loose: Loose) -> Loose {
    let (rules, [x, y, z]) = (canvas.rules, loose.offset());
    let mut height = |column| canvas.surface(column).ground.map(|ground| ground.height(rules));
    let own = height(column).unwrap_or(0);
    let [west, east, north, south] = [[-1, 0], [1, 0], [0, -1], [0, 1]].map(|[dx, dz]| {
        height(column.offset(dx, dz)).map_or(0, |other| (other - own).clamp(-2 * STEPS, 2 * STEPS))
    });
    // The surface is rounder than the columns. And on a slope, a trunk's lower side must reach the ground too.
    let (slope, round) =
        ([east - west, south - north], (west + east + north + south) * i64::from(Loose::CELL) / 6);
    let rise = (slope[0] * i64::from(x) + slope[1] * i64::from(z)) / 2 + round
        - 6 * (slope[0].abs() + slope[1].abs());
    loose.with_offset([x, (i64::from(y) + rise / STEPS).clamp(-127, 127) as i8, z])
}

/// A loose instance takes one cell, so a kind with a footprint stays on the grid.
fn is_loose(canvas: &Canvas<'_>, rules: &DetailRules, item: &Item) -> bool {
    rules.jitter.is_some() && !canvas.rules.has_footprint(item.tile)
}

/// Whether anyone could expect detail that stands on the ground in `cell`.
fn is_at_surface(canvas: &mut Canvas<'_>, rules: &DetailRules, cell: CellPos) -> bool {
    let surface = canvas.surface(cell.into());
    surface.ground.is_none_or(|ground| ground.y < cell.y)
        && surface.top.is_none_or(|top| cell.y <= top.y + 1)
        && !(rules.is_on_floors && canvas.tile(Slot::Floor, cell).is_some())
}

/// Why a field put nothing in `column`; `None` if it did, or has no say there.
fn explain<'a>(
    field: &Field<'_>,
    column: Column,
    outcomes: impl Iterator<Item = (&'a Item, Result<i32, Veto>)>,
) -> Option<Effect> {
    let mut veto = None;
    for (item, outcome) in outcomes {
        match outcome {
            Ok(y) if item.footprint.contains(column) => {
                return (item.anchor != column).then_some(Effect::Reserved { anchor: item.anchor.at(y) });
            }
            Err(found) if item.candidate == column => veto = Some(found),
            _ => {}
        }
    }
    Some(Effect::KeptOut(match veto {
        _ if !field.area.shape.contains(column) => return None,
        _ if !field.area.brush.allows(column) => Refusal::Mask,
        None if !field.is_candidate(column) => Refusal::Density,
        None => Refusal::Spacing,
        Some(veto) => veto.refusal(field.rules),
    }))
}
