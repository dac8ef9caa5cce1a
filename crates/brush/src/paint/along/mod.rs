//! Places things along paths, the borders of areas and the walls of rooms.
//!
//! Painters leave [`Station`]s on the canvas, and this works from those and from the cells of lower ranks. It
//! knows no geometry, so it serves every kind of line alike.
//!
//! Things take their cells in four turns: those with places of their own, rows of large things, rows of small
//! ones, and loose instances. In each turn all are proposed first, and one that overlaps a better proposal is
//! dropped even if that is dropped too. So no change travels far along a line.

mod item;
mod kerb;
mod row;
mod site;
mod station;

pub(crate) use kerb::Kerb;
pub(crate) use station::{Footing, Lines, Station};

use super::earthworks::Op;
use super::{Canvas, Plan, Stage, Watch};
use crate::rules::AlongRule;
use crate::space::Dir;
use crate::{Brush, Column, Effect, Place, Rect, Refusal, Side};
use item::{Claims, Item};
use rustc_hash::FxHashMap;
use site::Site;
use smallvec::SmallVec;
use station::Stand;
use std::{cmp::Reverse, ops::Range};

/// For each column, what takes which of its heights.
type ByHeight<T> = FxHashMap<Column, SmallVec<[(Range<i32>, T); 2]>>;

/// One rule at one station.
#[derive(Clone, Copy)]
struct Call<'a> {
    rule: &'a AlongRule,
    stand: Stand<'a>,
}

impl Call<'_> {
    fn applies(&self) -> bool {
        let (rule, Station { is_side, dir, places, headings, storey: [below, above], .. }) =
            (self.rule, self.stand.station);
        let is_its_side = match rule.side {
            Side::Middle => !is_side,
            Side::Left => is_side && headings.has(dir.turned(3)),
            Side::Right => is_side && headings.has(dir.turned(1)),
            Side::Both | Side::Staggered => is_side,
        };
        let is_storey = |storey: &i32| [i64::from(below), -1 - i64::from(above)].contains(&(*storey).into());
        is_its_side
            && rule.at.meets(places)
            && (rule.storeys.is_empty() || rule.storeys.iter().any(is_storey))
            && self.is_on_the_beat()
    }

    fn is_on_the_beat(&self) -> bool {
        if let Some(kerb) =
            self.stand.station.kerb.filter(|_| self.rule.every.is_some() || self.rule.is_row())
        {
            // A row along a curve is a rhythm that has room for its largest thing.
            let pitch = self.rule.largest + self.rule.gap + u32::from(self.rule.largest > 1);
            let (every, start) = self.rule.every.unwrap_or((pitch as _, 0));
            let late = if self.rule.side == Side::Staggered && self.is_first_side() { every / 2 } else { 0 };
            return (kerb.number - i64::from(start + late)) % i64::from(every) == 0;
        }
        let (Some((every, start)), Stand { column, station, .. }) = (self.rule.every, self.stand) else {
            return true;
        };
        let is_late = self.rule.side == Side::Staggered && station.dir >= Dir::NEG_Z;
        let start = start + if is_late { every / 2 } else { 0 };
        let [x, z] = [(column.x, station.origin.x), (column.z, station.origin.z)].map(|(own, origin)| {
            (i64::from(own) - i64::from(origin) - i64::from(start)) % i64::from(every) == 0
        });
        match station.dir {
            _ if station.places.has(Place::Floor) || station.places.has(Place::Roof) => x && z,
            Dir::POS_Z | Dir::NEG_Z => {
                if station.is_side {
                    x
                } else {
                    z
                }
            }
            _ => {
                if station.is_side {
                    z
                } else {
                    x
                }
            }
        }
    }
}

/// Plans the dressing of a stage.
pub(super) fn plan<'a>(canvas: &mut Canvas<'a>, plan: &mut Plan<'_>, stage: &Stage<'a>) {
    let window = stage.dressed;
    if window.is_empty() {
        return;
    }
    let is_due = |stand: &&Stand<'_>| {
        window.encloses(Rect::single(stand.column).grown(1))
            && stand.brush.rank_of(stand.dressing) == stage.rank
    };
    let mut stands: Vec<_> = canvas.lines.stands.iter().filter(is_due).copied().collect();
    stands.retain(|stand| stand.is_intact(canvas, window));
    if stands.is_empty() {
        return;
    }
    stands.sort_by(|a, b| {
        (a.column, a.station).cmp(&(b.column, b.station)).then_with(|| Brush::order(a.brush, b.brush))
    });
    let mut site = Site::new(canvas, stage, &stands);
    let mut turns: [Vec<Call<'a>>; 4] = Default::default();
    for &stand in &stands {
        for call in stand.rules().iter().map(|rule| Call { rule, stand }).filter(Call::applies) {
            let turn = match call.rule {
                AlongRule { loose: Some(_), .. } => 3,
                rule if rule.is_row() => 1 + usize::from(rule.largest == 1),
                _ => 0,
            };
            turns[turn].push(call);
        }
    }
    let [spaced, large_rows, small_rows, loose] = turns;
    let (mut claims, mut kept) = (Claims::default(), Vec::new());
    for (calls, is_row) in [(spaced, false), (large_rows, true), (small_rows, true), (loose, false)] {
        let (packed, single): (Vec<_>, _) =
            calls.into_iter().partition(|call| is_row && call.stand.station.kerb.is_none());
        let mut items = row::pack(&mut site, packed, &claims);
        items.extend(single.into_iter().filter_map(|call| Item::at_station(&mut site, call)));
        items.sort_by_key(|item| {
            (item.call.rule.index, Reverse(item.rect.area()), item.call.stand.column, item.call.stand.station)
        });
        let mut proposed = Claims::default();
        let first = kept.len();
        for item in items {
            let is_free = proposed.allows(&item) && claims.allows(&item);
            proposed.add(&item);
            if is_free { kept.push(item) } else { site.note(item.call, item.rect, Refusal::Spacing) }
        }
        kept[first..].iter().for_each(|item| claims.add(item));
    }
    let mut push = |call: &Call<'a>, column, op| {
        // Only a brush that may write in the output is in the stage.
        if let Some(order) = stage.brushes.iter().position(|brush| brush.id == call.stand.brush.id) {
            plan.push_unmasked(order as u32, call.stand.edge, column, op);
        }
    };
    let rules = site.canvas.rules;
    for item in kept.iter().filter(|item| item.rect.grown(1).intersects(stage.output)) {
        item.build(rules, &mut |column, op| push(&item.call, column, op));
    }
    if let Watch::Cell(cell) = site.canvas.watch {
        let anchor =
            |item: &Item<'a>| Some((item.call, item.anchor_for(rules, cell).filter(|own| *own != cell)?));
        let mut notes = Vec::from_iter(
            kept.iter().filter_map(anchor).map(|(call, anchor)| (call, Effect::Reserved { anchor })),
        );
        if !kept.iter().any(|item| item.rect.contains(cell.into())) {
            notes.extend(site.refusals.drain(..).map(|(call, refusal)| (call, Effect::KeptOut(refusal))));
        }
        notes.into_iter().for_each(|(call, effect)| {
            push(&call, cell.into(), Op::Note { y: cell.y, effect: Box::new(effect) })
        });
    }
}
