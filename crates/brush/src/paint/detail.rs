//! Scatters trees, rocks and houses.
//!
//! A hash makes some columns candidates, and of two that are too close the one with the lower hash
//! gives way. That is settled in one round and before the ground is looked at, so a road that
//! removes one tree can never let another in.

use super::earthworks::Op;
use super::survey::{Survey, Veto};
use super::{Area, Canvas, Plan, Watch};
use crate::rules::{DetailRules, Painting};
use crate::space::Dir;
use crate::{Column, Effect, Rect, Refusal};
use std::cmp::Ordering;
use tilecraft_grid::{CellPos, KindTable, Slot, Tile};

/// The candidates of one brush.
struct Field<'a> {
    area: Area<'a>,
    rules: &'a DetailRules,
    rect: Rect,
    /// 0 where there is no candidate.
    priorities: Vec<u32>,
    candidates: Vec<Column>,
}

/// What a candidate would place.
struct Item {
    candidate: Column,
    tile: Tile,
    anchor: Column,
    footprint: Rect,
}

impl<'a> Field<'a> {
    fn new(area: Area<'a>, rules: &'a DetailRules, within: Rect) -> Self {
        let rect = area.shape.bounds().intersection(within);
        let (mut priorities, mut candidates) = (vec![0; rect.area() as usize], Vec::new());
        let mut count = 0;
        // Whether a roll is low cannot be predicted, so each column is written and only some are counted.
        for z in rect.min().z..=rect.max().z {
            candidates.resize(count + rect.size()[0] as usize, Column::default());
            for [first, end] in area.shape.row(z) {
                for x in rect.min().x.max(first as i32)..(rect.max().x + 1).min(end as i32) {
                    candidates[count] = Column::new(x, z);
                    count += usize::from(rules.is_candidate(area.brush.dice.roll(x, z)));
                }
            }
        }
        candidates.truncate(count);
        candidates.retain(|column| area.brush.allows(*column));
        for column in &candidates {
            priorities[rect.index_of(*column)] =
                (area.brush.dice.roll(column.x, column.z).bits() >> 32) as u32 | 1;
        }
        Self { area, rules, rect, priorities, candidates }
    }

    /// The standing of the candidate in `column`. Large things go first, or flowers would crowd out
    /// every house.
    #[inline]
    fn standing(&self, column: Column) -> Option<(u32, u32, Column, u32)> {
        let priority = self.priorities[self.rect.index_of(column)];
        (priority != 0).then_some((self.rules.radius, priority, column, self.area.order))
    }

    /// Whether a candidate of `rival` makes this field's candidate in `column` give way.
    fn yields_to(&self, column: Column, rival: &Self) -> bool {
        let (spacing, overlap) =
            (self.rules.spacing.min(rival.rules.spacing), self.rules.radius + rival.rules.radius);
        let least = match rival.rules.radius.cmp(&self.rules.radius) {
            Ordering::Less => return false,
            Ordering::Equal => self.priorities[self.rect.index_of(column)],
            Ordering::Greater => 1,
        };
        let near = Rect::single(column).grown(overlap.max(spacing - 1)).intersection(rival.rect);
        let is_close = |other: Column| {
            Rect::single(column).grown(overlap).contains(other)
                || other.distance_squared(column) < u64::from(spacing).pow(2)
        };
        (near.min().z..=near.max().z).any(|z| {
            let row = &rival.priorities[rival.rect.index_of(Column::new(near.min().x, z))..]
                [..near.size()[0] as usize];
            let mut others = (near.min().x..)
                .zip(row)
                .filter(|(_, priority)| **priority >= least)
                .map(|(x, _)| Column::new(x, z));
            others.any(|other| rival.standing(other) > self.standing(column) && is_close(other))
        })
    }

    /// The kind and turn that `candidate` draws, with its footprint centred on it.
    fn item(&self, kinds: &KindTable, candidate: Column) -> Option<Item> {
        let mut roll = self.area.brush.dice.roll(candidate.x, candidate.z);
        let dir = Dir::ALL[roll.below(4) as usize * usize::from(self.rules.turn)];
        let tile = self.rules.kinds.pick(roll, dir)?;
        let [dx, _, dz] =
            tile.orientation().apply(kinds[tile.kind()].footprint.map(|side| i32::from(side.max(1)) - 1));
        let anchor = candidate.offset(-dx / 2, -dz / 2);
        Some(Item { candidate, tile, anchor, footprint: Rect::new(anchor, anchor.offset(dx, dz)) })
    }
}

pub(super) fn plan(canvas: &mut Canvas<'_>, plan: &mut Plan<'_>) {
    let (output, kinds) = (plan.stage.output, canvas.rules.kinds());
    let areas = || {
        plan.stage.areas().filter_map(|area| {
            if let Painting::Detail(rules) = area.painting { Some((area, rules)) } else { None }
        })
    };
    let reach = areas().map(|(area, _)| area.brush.reach()).max().unwrap_or(0);
    let fields: Vec<_> = areas().map(|(area, rules)| Field::new(area, rules, output.grown(reach))).collect();
    for field in &fields {
        let rivals: Vec<_> =
            fields.iter().filter(|rival| rival.rect.intersects(field.rect.grown(reach))).collect();
        let wanted = output.grown(field.rules.radius);
        let wins = |column: &&Column| {
            wanted.contains(**column) && !rivals.iter().any(|rival| field.yields_to(**column, rival))
        };
        let items = field.candidates.iter().filter(wins).filter_map(|column| field.item(kinds, *column));
        let items: Vec<_> = items.filter(|item| item.footprint.intersects(output)).collect();
        let mut survey = Survey::new(canvas, field.rules, items.iter().map(|item| item.footprint).collect());
        let mut judge = |item: &Item| {
            let (y, slot) = (survey.judge(canvas, item.footprint)?, kinds[item.tile.kind()].slot);
            let is_free = slot == Slot::Body || canvas.tile(slot, item.anchor.at(y)).is_none();
            if is_free { Ok((y, slot)) } else { Err(Veto::Taken) }
        };
        let verdicts: Vec<_> = items.iter().map(&mut judge).collect();
        for (item, (y, slot)) in
            items.iter().zip(&verdicts).filter_map(|(item, verdict)| Some((item, verdict.ok()?)))
        {
            plan.push_unmasked(
                field.area.order,
                None,
                item.anchor,
                Op::Set { y, slot, tile: Some(item.tile), rule: "scatter" },
            );
        }
        if let Watch::Cell(cell) = canvas.watch
            && output.contains(cell.into())
            && is_at_surface(canvas, cell)
        {
            let outcomes = items.iter().zip(verdicts.iter().map(|verdict| verdict.map(|(y, _)| y)));
            let note = explain(field, cell.into(), outcomes)
                .map(|effect| Op::Note { y: cell.y, effect: Box::new(effect) });
            note.into_iter().for_each(|note| plan.push_unmasked(field.area.order, None, cell.into(), note));
        }
    }
}

/// Whether anyone could expect detail in `cell`.
fn is_at_surface(canvas: &mut Canvas<'_>, cell: CellPos) -> bool {
    let surface = canvas.surface(cell.into());
    surface.ground.is_none_or(|ground| ground.y < cell.y) && surface.top.is_none_or(|top| cell.y <= top.y + 1)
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
        None if field.standing(column).is_none() => Refusal::Density,
        None => Refusal::Spacing,
        Some(veto) => veto.refusal(field.rules),
    }))
}
