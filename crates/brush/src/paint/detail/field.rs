//! Which columns a detail brush tries.
//!
//! A hash makes some columns candidates, and of two that are too close the one with the lower priority
//! gives way. That is settled in one round and before the ground is looked at, so a road that
//! removes one tree can never let another in.
//!
//! In a *steady* field every column has a priority, and the candidates are those with the highest. A column
//! gives way to its betters whether or not they are candidates, so no density decides who wins.

use crate::paint::Area;
use crate::rules::DetailRules;
use crate::space::Dir;
use crate::{Column, Dice, Rect};
use std::cmp::Ordering;
use tilecraft_grid::{KindTable, Tile};

/// The candidates of one brush, on the ground or on the floors of one height.
pub(super) struct Field<'a> {
    pub(super) area: Area<'a>,
    pub(super) rules: &'a DetailRules,
    pub(super) dice: Dice,
    pub(super) rect: Rect,
    is_steady: bool,
    /// 0 where a column has no say.
    priorities: Vec<u32>,
    /// The least priority of a candidate.
    cut: u64,
    pub(super) candidates: Vec<Column>,
}

/// What a candidate would place.
pub(super) struct Item {
    pub(super) candidate: Column,
    pub(super) tile: Tile,
    pub(super) anchor: Column,
    pub(super) footprint: Rect,
}

impl<'a> Field<'a> {
    pub(super) fn new(area: Area<'a>, rules: &'a DetailRules, within: Rect, floor: Option<i32>) -> Self {
        let (rect, is_steady) =
            (area.shape.bounds().intersection(within), rules.is_steady || floor.is_some());
        let dice = floor.map_or(area.brush.dice, |y| Dice::new(area.brush.dice.roll(0, y).bits(), "floor"));
        let (mut priorities, mut candidates) = (vec![0; rect.area() as usize], Vec::new());
        let mut count = 0;
        // Whether a roll is low cannot be predicted, so each column is written and only some are counted.
        for z in rect.min().z..=rect.max().z {
            candidates.resize(count + rect.size()[0] as usize, Column::default());
            for [first, end] in area.shape.row(z) {
                for x in rect.min().x.max(first as i32)..(rect.max().x + 1).min(end as i32) {
                    candidates[count] = Column::new(x, z);
                    count += usize::from(is_steady | rules.is_candidate(dice.roll(x, z)));
                }
            }
        }
        candidates.truncate(count);
        let cut = if is_steady { (1 << 32) - rules.threshold } else { 0 }.max(1);
        candidates.retain(|&column| {
            let priority = (dice.roll(column.x, column.z).bits() >> 32) as u32 | 1;
            area.brush.allows(column) && {
                priorities[rect.index_of(column)] = priority;
                u64::from(priority) >= cut
            }
        });
        Self { area, rules, dice, rect, is_steady, priorities, cut, candidates }
    }

    pub(super) fn is_candidate(&self, column: Column) -> bool {
        u64::from(self.priorities[self.rect.index_of(column)]) >= self.cut
    }

    /// Large things go first, or flowers would crowd out every house.
    fn class(&self) -> (u32, bool) {
        (self.rules.radius, !self.is_steady)
    }

    #[inline]
    fn standing(&self, column: Column) -> ((u32, bool), u32, Column, u32) {
        (self.class(), self.priorities[self.rect.index_of(column)], column, self.area.order)
    }

    /// Whether a column of `rival` makes this field's candidate in `column` give way.
    pub(super) fn yields_to(&self, column: Column, rival: &Self) -> bool {
        let (spacing, overlap) =
            (self.rules.spacing.min(rival.rules.spacing), self.rules.radius + rival.rules.radius);
        let least = match rival.class().cmp(&self.class()) {
            Ordering::Less => return false,
            Ordering::Equal => self.priorities[self.rect.index_of(column)].into(),
            Ordering::Greater => rival.cut,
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
                .filter(|(_, priority)| u64::from(**priority) >= least)
                .map(|(x, _)| Column::new(x, z));
            others.any(|other| rival.standing(other) > self.standing(column) && is_close(other))
        })
    }

    /// The kind and turn that `candidate` draws, with its footprint centred on it.
    pub(super) fn item(&self, kinds: &KindTable, candidate: Column) -> Option<Item> {
        let mut roll = self.dice.roll(candidate.x, candidate.z);
        let dir = Dir::ALL[roll.below(4) as usize * usize::from(self.rules.turn)];
        let tile = self.rules.kinds.pick(roll, dir)?;
        let [dx, _, dz] =
            tile.orientation().apply(kinds[tile.kind()].footprint.map(|side| i32::from(side.max(1)) - 1));
        let anchor = candidate.offset(-dx / 2, -dz / 2);
        Some(Item { candidate, tile, anchor, footprint: Rect::new(anchor, anchor.offset(dx, dz)) })
    }
}
