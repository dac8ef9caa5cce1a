//! Where detail may stand indoors.

use super::field::Item;
use crate::paint::Canvas;
use crate::paint::heights::CellSet;
use crate::paint::search::Search;
use crate::paint::survey::Veto;
use crate::rules::DetailRules;
use crate::space::Dir;
use crate::{Column, Rect, Rules};
use std::collections::BTreeMap;
use tilecraft_grid::{CellPos, Collision, Face, Slot, Tile};

const SIDES: [Face; 4] = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];

/// The floors of some columns, whoever laid them, and what stands on them.
pub(super) struct Floors {
    floors: CellSet,
    /// The cells of the tiles that take more than one.
    large: CellSet,
    stairs: CellSet,
}

fn is_stairs(rules: &Rules, tile: Tile) -> bool {
    rules.kinds().get(tile.kind()).is_some_and(|kind| {
        kind.collision == Collision::Ramp || kind.has_tag("stairs") || kind.name.starts_with("stairs")
    })
}

fn is_way_through(rules: &Rules, wall: Tile) -> bool {
    rules.kinds().get(wall.kind()).is_some_and(|kind| {
        kind.collision == Collision::None || kind.has_tag("door") || rules.is_doorway(&kind.name)
    })
}

impl Floors {
    /// It looks one column and a footprint's reach around `rect`.
    pub(super) fn new(canvas: &mut Canvas<'_>, rect: Rect) -> Self {
        let (rules, search) = (canvas.rules, Search::new(canvas, rect.grown(1)));
        let floors = search.find(&[Slot::Floor], &|_| true);
        let standing: &[Slot] = if floors.is_untouched() { &[] } else { &[Slot::Body, Slot::Prop] };
        Self {
            large: search.find(standing, &|tile| rules.has_footprint(tile)),
            stairs: search.find(standing, &|tile| is_stairs(rules, tile)),
            floors,
        }
    }

    /// Each height that has floors, with the columns around them.
    pub(super) fn storeys(&self) -> BTreeMap<i32, Rect> {
        let mut storeys = BTreeMap::new();
        for (column, heights) in self.floors.columns() {
            for y in heights.iter() {
                let rect = storeys.entry(y).or_insert(Rect::EMPTY);
                *rect = rect.union(Rect::single(column));
            }
        }
        storeys
    }

    pub(super) fn has(&self, cell: CellPos) -> bool {
        self.floors.at(cell.into()).contains(cell.y)
    }

    /// Whether nothing stands in `cell`, or covers it with its footprint.
    fn is_free(&self, canvas: &mut Canvas<'_>, cell: CellPos) -> bool {
        [Slot::Body, Slot::Prop].into_iter().all(|slot| canvas.tile(slot, cell).is_none())
            && !self.large.at(cell.into()).contains(cell.y)
            && canvas.loose_in(cell.into()).all(|(y, _)| y != cell.y)
    }

    /// Whether `cell` is next to a doorway, or to stairs on its storey or the one below.
    fn is_passage(&self, canvas: &mut Canvas<'_>, cell: CellPos) -> bool {
        let (rules, column) = (canvas.rules, Column::from(cell));
        let has_stairs =
            |column| [cell.y - 1, cell.y].into_iter().any(|y| self.stairs.at(column).contains(y));
        canvas.is_kept_clear(cell)
            || Dir::ALL.into_iter().map(|dir| dir.step(column, 1)).chain([column]).any(has_stairs)
            || SIDES
                .into_iter()
                .any(|side| wall(canvas, cell, side).is_some_and(|tile| is_way_through(rules, tile)))
    }

    /// Whether there is room for `item` on the floors at `y`.
    pub(super) fn judge(
        &self,
        canvas: &mut Canvas<'_>,
        rules: &DetailRules,
        item: &Item,
        y: i32,
    ) -> Result<(), Veto> {
        let (low, height) =
            (item.footprint.min(), canvas.rules.kinds()[item.tile.kind()].footprint[1].max(1));
        for cell in item.footprint.columns().map(|column| column.at(y)) {
            let inner_sides = [(low.x < cell.x, Face::NegX), (low.z < cell.z, Face::NegZ)];
            if !self.has(cell) {
                return Err(Veto::NoGround);
            } else if canvas.tile(Slot::Floor, cell).is_some_and(|floor| rules.never_on.has(floor)) {
                return Err(Veto::NeverOn);
            } else if !(y..y + i32::from(height)).all(|y| self.is_free(canvas, CellPos { y, ..cell }))
                || inner_sides
                    .into_iter()
                    .any(|(is_inner, side)| is_inner && wall(canvas, cell, side).is_some())
            {
                return Err(Veto::Taken);
            } else if self.is_passage(canvas, cell) {
                return Err(Veto::Passage);
            }
        }
        Ok(())
    }
}

fn wall(canvas: &mut Canvas<'_>, cell: CellPos, side: Face) -> Option<Tile> {
    Slot::on_face(cell, side).and_then(|(cell, slot)| canvas.tile(slot, cell))
}
