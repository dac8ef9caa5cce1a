//! The cells that lower ranks have left, held against what a thing needs.

use super::super::canvas::Watch;
use super::super::{Canvas, Stage};
use super::item::Pick;
use super::station::{Stand, wall_of};
use super::{ByHeight, Call, Footing};
use crate::rules::{AlongRule, Role, StyleRules, Thing, Way};
use crate::scene::Lots;
use crate::space::Dir;
use crate::{Column, Rect, Refusal};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{ControlFlow, Range};
use tilecraft_grid::{CellPos, Loose, Slot, Tile};

pub(super) struct Site<'a, 'b> {
    pub(super) canvas: &'b mut Canvas<'a>,
    lots: &'a Lots,
    /// No column outside may be read.
    window: Rect,
    /// The lines that each cell is part of.
    lines: FxHashMap<CellPos, SmallVec<[&'b Stand<'a>; 1]>>,
    /// The heights that footprints take in each column, and whose they are.
    reserved: ByHeight<Tile>,
    /// Why rules left the watched cell alone.
    pub(super) refusals: Vec<(Call<'a>, Refusal)>,
}

impl<'a, 'b> Site<'a, 'b> {
    pub(super) fn new(canvas: &'b mut Canvas<'a>, stage: &Stage<'a>, stands: &'b [Stand<'a>]) -> Self {
        let (lots, window) = (&stage.scene.lots, stage.dressed);
        let (mut lines, mut reserved) =
            (FxHashMap::<_, SmallVec<_>>::default(), FxHashMap::<_, SmallVec<_>>::default());
        for stand in stands.iter().filter(|stand| stand.station.footing != Footing::Ground) {
            let known: &mut SmallVec<[&Stand<'_>; 1]> =
                lines.entry(stand.column.at(stand.station.y)).or_default();
            if known.iter().all(|other| other.brush.id != stand.brush.id) {
                known.push(stand);
            }
        }
        let rules = canvas.rules;
        let searched = stage.lots.rects().iter().filter(|_| rules.footprint_reach() > 0);
        for column in Vec::from_iter(searched.flat_map(|rect| canvas.unusual_columns(*rect))) {
            canvas.descend(column, i32::MAX, |layer| {
                let cells = rules.has_footprint(layer.tile).then(|| &rules.kinds()[layer.tile.kind()]);
                if let Some(cells) =
                    cells.and_then(|kind| kind.cells_at(column.at(layer.y), layer.tile.orientation()))
                {
                    for column in Rect::from(cells).columns() {
                        reserved
                            .entry(column)
                            .or_default()
                            .push((cells.min().y..cells.max().y + 1, layer.tile));
                    }
                }
                if rules.role(layer.tile) == Role::Ground {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
        }
        Self { canvas, lots, window, lines, reserved, refusals: Vec::new() }
    }

    pub(super) fn name_of(&self, dressing: &StyleRules) -> &'a str {
        self.canvas.rules.name_of_dressing(dressing)
    }

    /// What a rule chooses among.
    pub(super) fn picks(&self, rule: &'a AlongRule) -> Vec<Pick<'a>> {
        let pick = |choice: &'a crate::rules::Choice| match &choice.thing {
            Thing::Kind(variants, size) => Pick::kind(rule, choice.weight, variants, *size),
            Thing::Prefab(name, turn) => Pick::prefab(rule, choice.weight, name, self.lots.get(name), *turn),
        };
        rule.choices.iter().map(pick).collect()
    }

    /// Whether `rect` and the walls around it may be read.
    pub(super) fn is_in_sight(&self, rect: Rect) -> bool {
        self.window.encloses(rect.grown(1))
    }

    pub(super) fn note(&mut self, call: Call<'a>, rect: Rect, refusal: Refusal) {
        let is_news =
            |own: &(Call<'_>, Refusal)| own.0.stand.brush.id != call.stand.brush.id || own.1 != refusal;
        if let Watch::Cell(cell) = self.canvas.watch
            && rect.contains(cell.into())
            && cell.y.abs_diff(call.stand.station.y) <= call.rule.level as u32
            && self.refusals.iter().all(is_news)
        {
            self.refusals.push((call, refusal));
        }
    }

    /// What the caller's line is made of in a column, at the height of its station.
    pub(super) fn footing(&self, call: &Call<'_>, column: Column) -> Option<Footing> {
        let is_own = |stand: &&&Stand<'_>| {
            stand.brush.id == call.stand.brush.id || std::ptr::eq(stand.dressing, call.stand.dressing)
        };
        Some(self.lines.get(&column.at(call.stand.station.y))?.iter().find(is_own)?.station.footing)
    }

    /// Whether a footprint takes any of these heights in a column. Those of path pieces count only `with_ways`.
    fn is_reserved(&self, column: Column, heights: &Range<i32>, with_ways: bool) -> bool {
        let takes = |(own, tile): &(Range<i32>, Tile)| {
            own.start < heights.end
                && heights.start < own.end
                && (with_ways || self.canvas.rules.role(*tile) == Role::Loose)
        };
        !self.reserved.is_empty() && self.reserved.get(&column).is_some_and(|all| all.iter().any(takes))
    }

    /// Whether something can stand in some cells of a line's own column. The line's piece is at `piece`.
    pub(super) fn has_room(&mut self, column: Column, heights: Range<i32>, piece: Option<i32>) -> bool {
        !heights.clone().any(|y| self.canvas.is_kept_clear(column.at(y)))
            && self.is_vacant(column, heights, piece)
    }

    /// The same for something that is in nobody's way.
    pub(super) fn is_vacant(&mut self, column: Column, heights: Range<i32>, piece: Option<i32>) -> bool {
        let mut is_empty = |y: i32| {
            let cell = column.at(y);
            (Some(y) == piece || self.canvas.tile(Slot::Body, cell).is_none())
                && self.canvas.tile(Slot::Prop, cell).is_none()
        };
        heights.clone().all(&mut is_empty) && !self.is_reserved(column, &heights, false)
    }

    /// The height above bare ground, if that is within `level` of the line's height `y`.
    pub(super) fn ground(&mut self, column: Column, y: i32, level: i32) -> Result<i32, Refusal> {
        let surface = self.canvas.surface(column);
        let own = surface.ground.ok_or(Refusal::NoGround)?.y + 1;
        let is_bare = surface.top == surface.ground && surface.floor.is_none();
        if !is_bare
            || self.is_reserved(column, &(own.min(y) - 1..own.max(y) + 1), true)
            || !self.has_room(column, own..own + 1, None)
            || self.canvas.loose_in(column).next().is_some()
        {
            return Err(Refusal::Taken);
        }
        if own.abs_diff(y) <= level as u32 { Ok(own) } else { Err(Refusal::Slope) }
    }

    /// Whether another path, or water, lies between the caller's line and a thing at its side.
    pub(super) fn is_cut_off(&mut self, call: &Call<'_>, rect: Rect) -> bool {
        let (out, rules) = (call.stand.station.dir, self.canvas.rules);
        let between = (1..call.rule.offset / Loose::CELL)
            .filter(|_| call.stand.station.is_side && call.stand.station.kerb.is_none());
        let columns = between.flat_map(|steps| {
            Rect::new(out.step(rect.min(), -steps), out.step(rect.max(), -steps)).columns()
        });
        columns.filter(|column| !rect.contains(*column)).any(|column| {
            self.canvas
                .surface(column)
                .top
                .is_some_and(|top| matches!(rules.role(top.tile), Role::Way | Role::Water))
        })
    }

    /// Whether a wall stands between two columns of `rect`.
    pub(super) fn is_divided(&mut self, rect: Rect, y: i32) -> bool {
        let inner = |column: Column| [Dir::NEG_X, Dir::NEG_Z].map(move |dir| (column, dir));
        rect.columns().flat_map(inner).filter(|(column, dir)| rect.contains(dir.step(*column, 1))).any(
            |(column, dir)| {
                let (slot, cell) = wall_of(column.at(y), dir);
                self.canvas.tile(slot, cell).is_some()
            },
        )
    }

    /// The piece of another path, or the water, that lies in a column about at the caller's height. A path must
    /// lead toward `dir`.
    pub(super) fn passer(&mut self, call: &Call<'_>, column: Column, dir: Dir) -> Option<(i32, Tile)> {
        let (rules, y) = (self.canvas.rules, call.stand.station.y);
        let top = self.canvas.surface(column).top.filter(|_| self.footing(call, column).is_none())?;
        let passes = match (rules.role(top.tile), rules.way(top.tile)) {
            (Role::Way, Way::Flat(links) | Way::Ramp(links)) => links.has(dir) && top.y.abs_diff(y) <= 1,
            (Role::Way, _) => top.y.abs_diff(y) <= 1,
            (Role::Water, _) => (y - 2..y).contains(&top.y),
            _ => false,
        };
        passes.then_some((top.y, top.tile))
    }
}
