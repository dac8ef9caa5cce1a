//! What a custom brush sees and does in one column.

use super::super::Canvas;
use super::super::earthworks::Op;
use super::CustomBrush;
use super::track::Track;
use crate::rules::Variants;
use crate::space::Dir;
use crate::{Brush, Column, Fault, Form, Roll, Shape};
use std::fmt;
use tilecraft_grid::{KindTable, Loose, Slot, Tile};

/// The weighted variants that one key of a custom style names, for [`Spot::place`].
#[derive(Clone, Debug)]
pub struct Tiles {
    key: &'static str,
    variants: Variants,
}

impl Tiles {
    #[cfg(feature = "serde")]
    pub(crate) fn new(key: &'static str, variants: Variants) -> Self {
        Self { key, variants }
    }

    /// Whether there is nothing to place.
    pub fn is_empty(&self) -> bool {
        self.variants.is_empty()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Figure<'a> {
    Area(&'a Shape),
    Track(&'a Track),
}

/// One column of an area or a path, and a view of the world as the lower ranks left it.
///
/// Neighbours are given as `[dx, dz]`. Beyond the brush's reach there is no ground, no tile, no area and no
/// path. Networks of one style and rank count as one path.
pub struct Spot<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    figure: Figure<'a>,
    reach: u32,
    column: Column,
    height: Option<i32>,
    roll: Roll,
    steps: Vec<Op<'static>>,
}

impl<'a, 'b> Spot<'a, 'b> {
    /// The four neighbours that share a side with a column: +Z, +X, -Z and -X. A piece that faces +Z faces
    /// `SIDES[n]` after `n` quarter turns.
    pub const SIDES: [[i32; 2]; 4] = [[0, 1], [1, 0], [0, -1], [-1, 0]];

    /// For the brushes of the same style as `brush`.
    pub(super) fn new(canvas: &'a mut Canvas<'b>, figure: Figure<'a>, brush: &Brush) -> Self {
        let (column, roll) = (Column::default(), brush.dice.roll(0, 0));
        Self { canvas, figure, reach: brush.reach(), column, height: None, roll, steps: Vec::new() }
    }

    /// What `custom` does in a column.
    pub(super) fn paint(
        &mut self,
        custom: &dyn CustomBrush,
        brush: &Brush,
        column: Column,
        height: Option<i32>,
    ) -> impl Iterator<Item = Op<'static>> {
        (self.column, self.height, self.roll) = (column, height, brush.dice.roll(column.x, column.z));
        custom.paint(self);
        self.steps.drain(..)
    }

    /// The column to paint.
    pub fn column(&self) -> Column {
        self.column
    }

    /// Whether the brush is an area or a network.
    pub fn form(&self) -> Form {
        match self.figure {
            Figure::Area(_) => Form::Area,
            Figure::Track(_) => Form::Network,
        }
    }

    /// The column's random bits, for this brush's seed and style.
    pub fn roll(&self) -> Roll {
        self.roll
    }

    /// The table of kinds.
    pub fn kinds(&self) -> &KindTable {
        self.canvas.rules.kinds()
    }

    /// Whether a neighbour belongs to the area, or the path passes through it.
    pub fn is_inside(&self, offset: [i32; 2]) -> bool {
        self.neighbour(offset).is_some_and(|column| match self.figure {
            Figure::Area(shape) => shape.contains(column),
            Figure::Track(track) => !track.at(column).is_empty(),
        })
    }

    /// For each of the [`SIDES`](Self::SIDES) of a neighbour, whether the path leaves it that way. Paths
    /// that only lie side by side are not linked, and an area has no links.
    pub fn links(&self, offset: [i32; 2]) -> [bool; 4] {
        let Figure::Track(track) = self.figure else { return [false; 4] };
        let cell = self.neighbour(offset).and_then(|column| track.nearest_at(column, self.height));
        Dir::ALL.map(|dir| cell.is_some_and(|cell| cell.links.has(dir)))
    }

    /// The Y at which the brush is fixed here: an area's height, or a path's at a fixed node or between two.
    /// With `None` it follows the ground. Beside a path, this is of the path's nearest column.
    pub fn height(&self) -> Option<i32> {
        self.height
    }

    /// The Y of a neighbour's highest ground cell.
    pub fn ground(&mut self, offset: [i32; 2]) -> Option<i32> {
        self.canvas.surface(self.neighbour(offset)?).ground.map(|ground| ground.y)
    }

    /// The highest tile in a neighbour's body slots, such as a road, water or the ground, with its Y.
    pub fn top(&mut self, offset: [i32; 2]) -> Option<(i32, Tile)> {
        self.canvas.surface(self.neighbour(offset)?).top.map(|top| (top.y, top.tile))
    }

    /// A neighbour's tile at height `y`.
    pub fn tile(&mut self, slot: Slot, offset: [i32; 2], y: i32) -> Option<Tile> {
        self.canvas.tile(slot, self.neighbour(offset)?.at(y))
    }

    /// Fills or empties a cell of this column. Reads do not see it.
    pub fn set(&mut self, slot: Slot, y: i32, tile: Option<Tile>) {
        self.steps.push(Op::Set { y, slot, tile, rule: "custom" });
    }

    /// Puts one of `tiles` in its kind's slot, after quarter turns that each take +Z to +X. `explain` gives
    /// their key as the rule. A wall stands on the cell's -Z side, or after an odd number of turns its -X side.
    pub fn place(&mut self, tiles: &Tiles, y: i32, quarters: usize) {
        let Some(tile) = tiles.variants.pick(self.roll, Dir::ALL[quarters % 4]) else { return };
        let slot = match (self.kinds()[tile.kind()].slot, quarters % 2) {
            (Slot::WallX | Slot::WallZ, 0) => Slot::WallZ,
            (Slot::WallX | Slot::WallZ, _) => Slot::WallX,
            (slot, _) => slot,
        };
        self.steps.push(Op::Set { y, slot, tile: Some(tile), rule: tiles.key });
    }

    /// The loose instances of a neighbour, each with its Y, from the lowest up.
    pub fn loose(&mut self, offset: [i32; 2]) -> Vec<(i32, Loose)> {
        self.neighbour(offset).map_or_else(Vec::new, |column| self.canvas.loose_in(column).collect())
    }

    /// Adds a loose instance to a cell of this column, beside whatever that holds. Reads do not see it.
    pub fn add_loose(&mut self, y: i32, loose: Loose) {
        self.steps.push(Op::Loose { y, loose, rule: "custom" });
    }

    /// Adds one of `tiles` as a loose instance, which `pose` may move, turn and scale. `explain` gives their key as
    /// the rule.
    pub fn place_loose(&mut self, tiles: &Tiles, y: i32, pose: impl FnOnce(Loose) -> Loose) {
        let loose = tiles.variants.pick(self.roll, Dir::POS_Z).map(|tile| pose(tile.into()));
        self.steps.extend(loose.map(|loose| Op::Stand { y, loose, rule: tiles.key }));
    }

    /// Shows the `fallback` tile in a cell of this column, and reports `problem` as a diagnostic there.
    pub fn fail(&mut self, y: i32, problem: impl Into<String>) {
        self.steps.push(Op::Fail { y, fault: Box::new(Fault::Custom(problem.into())) });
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
