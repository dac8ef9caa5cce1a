//! Brushes written by the user.

use super::earthworks::Op;
use super::{Area, Canvas, Plan};
use crate::{Column, Roll};
use std::fmt;
use tilecraft_grid::{KindTable, Slot, Tile};

/// A kind of area brush of your own. Add it to the styles as [`Style::Custom`](crate::Style::Custom).
///
/// It is saved, masked, ordered, baked and explained like any other area. A [`Spot`] shows it only
/// what lies within its reach and lets it write only its own column, so the result cannot depend on
/// the chunk size or the order of loading. `examples/fence.rs` shows a whole one.
pub trait CustomBrush: fmt::Debug + Send + Sync {
    /// Where it comes among the styles; lower ranks apply first.
    fn rank(&self) -> i32;

    /// How many columns away it looks, along X or Z; at most 64.
    fn reach(&self) -> u32;

    /// Paints one column of the area. It must depend on nothing but `self` and `spot`.
    fn paint(&self, spot: &mut Spot<'_, '_>);
}

/// One column of an area, and a view of the world as the lower ranks left it.
///
/// Neighbours are given as `[dx, dz]`. Beyond the brush's reach there is no ground, no tile and no area.
pub struct Spot<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    area: Area<'a>,
    column: Column,
    reach: u32,
    writes: Vec<(Slot, i32, Option<Tile>)>,
}

impl Spot<'_, '_> {
    /// The column to paint.
    pub fn column(&self) -> Column {
        self.column
    }

    /// Its random bits, for this brush's seed and style.
    pub fn roll(&self) -> Roll {
        self.area.brush.dice.roll(self.column.x, self.column.z)
    }

    /// The table of kinds.
    pub fn kinds(&self) -> &KindTable {
        self.canvas.rules.kinds()
    }

    /// Whether a neighbour belongs to the area.
    pub fn is_inside(&self, offset: [i32; 2]) -> bool {
        self.neighbour(offset).is_some_and(|column| self.area.shape.contains(column))
    }

    /// The Y of a neighbour's highest ground cell.
    pub fn ground(&mut self, offset: [i32; 2]) -> Option<i32> {
        self.canvas.surface(self.neighbour(offset)?).ground.map(|ground| ground.y)
    }

    /// A neighbour's tile at height `y`.
    pub fn tile(&mut self, slot: Slot, offset: [i32; 2], y: i32) -> Option<Tile> {
        self.canvas.tile(slot, self.neighbour(offset)?.at(y))
    }

    /// Fills or empties a cell of this column. Reads do not see it.
    pub fn set(&mut self, slot: Slot, y: i32, tile: Option<Tile>) {
        self.writes.push((slot, y, tile));
    }

    fn neighbour(&self, [dx, dz]: [i32; 2]) -> Option<Column> {
        (dx.unsigned_abs().max(dz.unsigned_abs()) <= self.reach).then(|| self.column.offset(dx, dz))
    }
}

impl fmt::Debug for Spot<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spot").field("column", &self.column).finish_non_exhaustive()
    }
}

pub(super) fn plan<'a>(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'a>,
    area: Area<'a>,
    custom: &dyn CustomBrush,
) {
    let mut spot =
        Spot { canvas, area, column: Column::default(), reach: area.brush.reach(), writes: Vec::new() };
    for column in
        area.shape.bounds().intersection(plan.stage.output).columns().filter(|c| area.shape.contains(*c))
    {
        spot.column = column;
        custom.paint(&mut spot);
        for (slot, y, tile) in spot.writes.drain(..) {
            plan.push(area.order, None, column, Op::Set { y, slot, tile, rule: "custom" });
        }
    }
}
