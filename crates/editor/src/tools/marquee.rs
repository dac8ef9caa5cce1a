//! Selecting a box, and moving it.

use super::{Bench, Tool};
use crate::aim::{Aim, Spot};
use crate::preview::{Preview, Tone};
use crate::selection::Selection;
use crate::space::{Sheet, Slice, between, cell_at, corners, shifted};
use anyhow::Result;
use tilecraft::{CellBox, CellPos, Orientation, Slot, Tile};

/// A larger box moves as an outline.
const MOST_SEARCHED: u128 = 1 << 16;

#[derive(Default)]
pub(super) enum Marquee {
    #[default]
    Idle,
    Selecting {
        from: Spot,
        to: CellPos,
    },
    Moving {
        area: CellBox,
        sheet: Sheet,
        from: CellPos,
        by: [i32; 3],
        tiles: Vec<(CellPos, Slot, Tile)>,
    },
}

/// What stands between two cells, or the layer beneath them if nothing does.
fn boxed(bench: &Bench<'_>, from: CellPos, to: CellPos) -> CellBox {
    let flat = CellBox::new(from, to);
    let below = || flat.offset([0, -1, 0]).filter(|below| bench.shown.extent(*below).is_some());
    bench.shown.with_all_above(flat).or_else(below).unwrap_or(flat)
}

fn selection_under(bench: &Bench<'_>, aim: &Aim) -> Option<(CellBox, f64)> {
    let Selection::Box(area) = *bench.selection else { return None };
    // A side view's rays begin inside a box that its slice runs through.
    let is_cut = aim.lens.slice().is_some() && area.contains(cell_at(aim.ray.at(0.5)));
    Some((area, if is_cut { 0.5 } else { aim.ray.meets_box(corners(area))?.0 }))
}

/// The tiles that would move with a box.
fn carried(bench: &Bench<'_>, area: CellBox) -> Vec<(CellPos, Slot, Tile)> {
    if let Some(loose) = bench.document.loose_in(area) {
        let ghost = super::stamp::copy_ghost(bench.document.world(), &loose.copy, loose.turn);
        let tiles = ghost.into_iter().flat_map(|own| own.ghost.tiles);
        return tiles.map(|(cell, slot, tile)| (shifted(cell, area.min().to_array()), slot, tile)).collect();
    }
    let cells = area.iter().take(if area.volume() <= MOST_SEARCHED { usize::MAX } else { 0 });
    let places = cells.flat_map(|cell| Slot::ALL.map(|slot| (cell, slot)));
    places.filter_map(|(cell, slot)| Some((cell, slot, bench.shown.tile(slot, cell)?))).collect()
}

impl Tool for Marquee {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        if let Some((area, distance)) = selection_under(bench, aim) {
            let tiles = carried(bench, area);
            // With Shift it slides up and down, in the upright plane that faces the eye best.
            let across = if aim.ray.direction.x.abs() > aim.ray.direction.z.abs() { 0 } else { 2 };
            let is_upright = aim.pointer.shift || aim.lens.slice().is_some();
            let (point, axis) = (aim.ray.at(distance), if is_upright { across } else { 1 });
            if aim.pointer.shift && aim.ray.direction.y < -0.9999 {
                bench
                    .document
                    .remark("A box cannot be moved up or down from straight above. Take a side view.");
            }
            let from = cell_at(point);
            *self = Self::Moving { area, sheet: Sheet::through(from, point, axis), from, by: [0; 3], tiles };
        } else {
            (*bench.selection, bench.document.loose) = (Selection::Nothing, None);
            *self = aim.free().map_or(Self::Idle, |from| Self::Selecting { from, to: from.cell });
        }
        Ok(())
    }

    fn drag(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        match self {
            Self::Idle => {}
            Self::Selecting { from, to } => {
                let sheet = aim.lens.slice().map_or(from.level_sheet(), Slice::sheet);
                if let Some((cell, _)) = sheet.meet(aim.ray).filter(|(cell, _)| cell != to) {
                    *to = cell;
                    let area = if sheet.axis == 1 {
                        boxed(bench, from.cell, cell)
                    } else {
                        CellBox::new(from.cell, cell)
                    };
                    *bench.selection = Selection::Box(area);
                }
            }
            Self::Moving { sheet, from, by, .. } => {
                if let Some((cell, _)) = sheet.meet(aim.ray) {
                    let [x, z] = aim.lock.keep(between((*from).into(), cell.into()));
                    let y = cell.y.saturating_sub(from.y);
                    *by = if sheet.axis == 1 || aim.lens.slice().is_some() { [x, y, z] } else { [0, y, 0] };
                }
            }
        }
        Ok(())
    }

    fn release(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        if let (Self::Selecting { .. }, Selection::Nothing, Some(hit)) =
            (&*self, *bench.selection, aim.hits.tile)
        {
            *bench.selection = Selection::of_hit(bench.document, hit);
        }
        if let Self::Moving { area, by, .. } = std::mem::take(self)
            && let Some(to) = area.offset(by).filter(|to| *to != area)
        {
            *bench.selection =
                Selection::Box(bench.document.move_box("Move", area, to.min(), Orientation::IDENTITY)?);
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        match self {
            Self::Moving { area, by, tiles, .. } => {
                preview.can_grab = true;
                preview.ghost(tiles.iter().map(|&(cell, slot, tile)| (shifted(cell, *by), slot, tile)));
                area.offset(*by).into_iter().for_each(|to| preview.outline(Tone::Hovered, to));
            }
            Self::Idle if selection_under(bench, aim).is_some() => {
                (preview.can_grab, preview.hint) =
                    (true, Some("Drag to move the box; with Shift, up and down."));
            }
            Self::Idle => aim
                .free()
                .into_iter()
                .for_each(|spot| preview.outline(Tone::Hovered, CellBox::single(spot.cell))),
            Self::Selecting { .. } => {}
        }
    }
}
