//! The surface of a rectangle, and the rules of a detail style held against it.

use super::Canvas;
use super::ground::Surface;
use crate::rules::{DetailRules, KindSet};
use crate::{Column, Rect};
use tilecraft_grid::Tile;

/// The rule that refuses a place. It is turned into words only when someone asks.
#[derive(Clone, Copy, Debug)]
pub(super) enum Veto {
    NoGround,
    Taken,
    On,
    NeverOn,
    Avoid(usize),
    Near(usize),
    Slope,
    Height,
}

pub(super) struct Survey {
    rect: Rect,
    surfaces: Vec<Surface>,
    /// The tile whose footprint takes each column, if any does.
    reserved: Vec<Option<Tile>>,
}

impl Survey {
    pub(super) fn new(canvas: &mut Canvas<'_>, wanted: Rect) -> Self {
        let rect = wanted.grown(canvas.rules.footprint_reach());
        let mut surfaces = Vec::with_capacity(rect.area() as usize);
        let mut reserved = vec![None; rect.area() as usize];
        rect.columns().for_each(|column| {
            let surface = canvas.surface_once(column);
            if let Some(top) = surface.top.filter(|top| canvas.rules.has_footprint(top.tile)) {
                let cells =
                    canvas.rules.kinds()[top.tile.kind()].cells_at(column.at(top.y), top.tile.orientation());
                for column in cells.map_or(Rect::EMPTY, Rect::from).intersection(rect).columns() {
                    reserved[rect.index_of(column)] = Some(top.tile);
                }
            }
            surfaces.push(surface);
        });
        Self { rect, surfaces, reserved }
    }

    /// The height at which something can stand on `footprint`.
    pub(super) fn judge(&self, rules: &DetailRules, footprint: Rect) -> Result<i32, Veto> {
        let mut height = None;
        for column in footprint.columns() {
            let i = self.rect.index_of(column);
            let Surface { top, ground, floor, .. } = self.surfaces[i];
            let ground = ground.ok_or(Veto::NoGround)?;
            match ground.tile {
                _ if top != Some(ground) || floor.or(self.reserved[i]).is_some() => return Err(Veto::Taken),
                tile if rules.on.as_ref().is_some_and(|on| !on.has(tile)) => return Err(Veto::On),
                tile if rules.never_on.has(tile) => return Err(Veto::NeverOn),
                _ if *height.get_or_insert(ground.y) != ground.y => return Err(Veto::Slope),
                _ if !rules.heights.contains(&(ground.y + 1)) => return Err(Veto::Height),
                _ => {}
            }
        }
        let height = height.ok_or(Veto::NoGround)?;
        if let Some(limit) = rules.max_slope {
            let is_steep =
                |i: usize| self.surfaces[i].ground.is_some_and(|ground| ground.y.abs_diff(height) > limit);
            if self.any_within(footprint, 1, is_steep) {
                return Err(Veto::Slope);
            }
        }
        let is_near = |kinds: &KindSet, cells| self.any_within(footprint, cells, |i| self.shows(i, kinds));
        if let Some(i) = rules.avoid.iter().position(|rule| is_near(&rule.kinds, rule.cells)) {
            return Err(Veto::Avoid(i));
        }
        rules
            .near
            .iter()
            .position(|rule| !is_near(&rule.kinds, rule.cells))
            .map_or(Ok(height + 1), |i| Err(Veto::Near(i)))
    }

    #[inline]
    fn shows(&self, i: usize, kinds: &KindSet) -> bool {
        let Surface { top, water, ground, floor } = self.surfaces[i];
        let tiles =
            [top.map(|l| l.tile), water.map(|l| l.tile), ground.map(|l| l.tile), floor, self.reserved[i]];
        tiles.into_iter().flatten().any(|tile| kinds.has(tile))
    }

    #[inline]
    fn any_within(&self, footprint: Rect, distance: u32, test: impl Fn(usize) -> bool) -> bool {
        let is_within = |column: &Column| {
            footprint.clamp(*column).distance_squared(*column) <= u64::from(distance).pow(2)
        };
        footprint.grown(distance).columns().filter(is_within).any(|column| test(self.rect.index_of(column)))
    }
}
