//! What a step does to ground that may lie between cells: hills, and the earthworks of curves.

use super::earthworks::{MAX_SUPPORT, Site};
use super::ground::Layer;
use super::land::{STEPS, cell_above};
use crate::Fault;
use crate::rules::Role;
use tilecraft_grid::{Fill, Loose, Slot, Tile};

/// Heights are in [`STEPS`].
#[derive(Clone, Copy)]
pub(super) enum Shaping {
    /// Moves the ground up or down.
    Lift(i64),
    /// Brings the ground within `low..=high` unless water or a way lies on it, and tops it with `skin`.
    Grade { low: i64, high: i64, skin: Option<Tile> },
    /// Claims the cell above a road's surface, and clears the way `headroom` cells high.
    Road { height: i64, headroom: i32, cell: Tile, rule: &'static str },
    /// Hollows a tunnel, and brings its floor to a height.
    Bore { height: i64, headroom: i32 },
    /// Claims the cell on a river's bed, if that lies under its surface.
    River { surface: i64, cell: Tile },
    /// Makes smooth ground at `y` level and square, for something to stand on.
    Square { y: i32 },
    /// Fills smooth ground that lies open at `y` to at least this, as a ramp up to what is square.
    Ramp { y: i32, fill: Fill },
}

impl Site<'_, '_> {
    pub(super) fn shape(&mut self, shaping: Shaping) {
        let (surface, rules) = (self.canvas.surface(self.column), self.canvas.rules);
        match (shaping, surface.ground) {
            (Shaping::Square { y }, _) => self.square(y),
            (Shaping::Road { height, headroom, cell, rule }, _) => self.claim(height, headroom, cell, rule),
            (Shaping::Bore { height, headroom }, _) => self.bore(height, headroom),
            (_, None) => {}
            (Shaping::Ramp { y, fill }, Some(ground)) => {
                let is_open = ground.y == y && surface.top == Some(ground) && rules.is_smooth(ground.tile);
                if is_open && ground.tile.fill().steps() < fill.steps() {
                    self.set(y, Some(ground.tile.with_fill(fill)), "steps");
                }
            }
            (Shaping::Lift(steps), Some(ground)) => {
                let height = ground.height(rules) + steps;
                // What lay on the ground fills a hollow if it is water, and else goes.
                let water = surface.water.map(|own| own.tile).filter(|own| rules.is_open_water(*own));
                let top =
                    ground.y + i32::from(water.is_none() && self.role(ground.y + 1) == Some(Role::Loose));
                (cell_above(height)..=top).for_each(|y| self.set(y, water, "hill"));
                self.settle(ground, ground.tile, height, "hill");
            }
            (Shaping::Grade { low, high, skin }, Some(ground)) => {
                let (own, is_covered) =
                    (ground.height(rules), matches!(self.role(ground.y + 1), Some(Role::Way | Role::Water)));
                // Cubes stay cubes wherever a whole cell will do.
                let whole = [low + STEPS - 1, high].map(|steps| steps.div_euclid(STEPS) * STEPS);
                let is_blocky = !rules.is_smooth(ground.tile) && skin.is_none() && whole[0] <= whole[1];
                let height = if is_blocky { own.clamp(whole[0], whole[1]) } else { own.clamp(low, high) };
                if !is_covered
                    && height - own <= i64::from(MAX_SUPPORT) * STEPS
                    && (height != own || skin.is_some())
                {
                    let tile = skin.unwrap_or(ground.tile);
                    self.reshape(ground, if is_blocky { tile } else { rules.smoothed(tile) }, height);
                }
            }
            (Shaping::River { surface: height, cell }, Some(ground)) => {
                let y = ground.y + 1;
                if i64::from(y) * STEPS <= height && !matches!(self.role(y), Some(Role::Way | Role::Water)) {
                    self.clear(y + 1, cell_above(height), "cutting");
                    self.set(y, Some(cell), "straight");
                }
            }
        }
    }

    /// Cuts or fills the ground to a height, and tops it with `tile`. One that is not smooth stops at a whole cell.
    pub(super) fn reshape(&mut self, ground: Layer, tile: Tile, height: i64) {
        let rules = self.canvas.rules;
        let height = if rules.is_smooth(tile) { height } else { height.div_euclid(STEPS) * STEPS };
        let rule = if height < ground.height(rules) { "cutting" } else { "embankment" };
        if cell_above(height) <= ground.y {
            self.clear(cell_above(height), ground.y + 1, rule);
        }
        self.settle(ground, tile, height, rule);
    }

    /// Makes the ground end at a height, once all above that has gone.
    pub(super) fn settle(&mut self, ground: Layer, tile: Tile, height: i64, rule: &'static str) {
        let (rules, top) = (self.canvas.rules, cell_above(height) - 1);
        let is_smooth = rules.is_smooth(tile);
        let beneath = self.get(ground.y - 1).filter(|own| rules.role(*own) == Role::Ground).unwrap_or(tile);
        let beneath = rules.whole(if is_smooth { rules.smoothed(beneath) } else { beneath });
        (ground.y..top - i32::from(is_smooth)).for_each(|y| self.set(y, Some(beneath), rule));
        // On a slope, the cell under a partly full one shows too.
        let fill = Fill::new((height - i64::from(top) * STEPS) as u8);
        let cells =
            [(top - 1, rules.whole(tile)), (top, if is_smooth { tile.with_fill(fill) } else { tile })];
        for (y, tile) in cells.into_iter().skip(usize::from(!is_smooth)) {
            let old = self.get(y);
            if old != Some(tile) && (y > ground.y || old.is_some_and(|own| rules.role(own) == Role::Ground)) {
                self.set(y, Some(tile), rule);
            }
        }
    }

    pub(super) fn square(&mut self, y: i32) {
        if let Some(tile) = self.get(y).filter(|own| self.canvas.rules.is_smooth(*own)) {
            self.set(y, Some(tile.with_fill(Fill::SQUARE)), "bed");
        }
    }

    fn bore(&mut self, height: i64, headroom: i32) {
        let (y, rules) = (cell_above(height), self.canvas.rules);
        self.clear(y, y + headroom - 1, "tunnel");
        if let Some(tile) =
            self.get(y - 1).filter(|own| rules.role(*own) == Role::Ground && height % STEPS != 0)
        {
            let floor = Layer { y: y - 1, tile };
            match rules.is_smooth(rules.smoothed(tile)) {
                true => self.settle(floor, rules.smoothed(tile), height, "tunnel"),
                false => self.set(y - 1, None, "tunnel"),
            }
        }
    }

    fn claim(&mut self, height: i64, headroom: i32, cell: Tile, rule: &'static str) {
        let (y, rules) = (cell_above(height), self.canvas.rules);
        let mut is_taken = false;
        for near in y - 2..=y + 1 {
            let Some(tile) = self.get(near) else { continue };
            let gap = (i64::from(near) * STEPS - height).abs();
            match rules.role(tile) {
                _ if rules.is_claim(tile) => is_taken |= near == y && rules.role(tile) == Role::Way,
                Role::Water if near >= y => return self.canvas.fail(self.column.at(y), Fault::Submerged),
                Role::Way if Some(tile) == rules.fallback() => is_taken |= near == y,
                Role::Way if gap <= STEPS * 2 / 3 => is_taken = true,
                Role::Way if gap < STEPS * 3 / 2 => {
                    return self.canvas.fail(self.column.at(y), Fault::NoHeadroom);
                }
                _ => {}
            }
        }
        self.clear(y + 1, y + headroom - 1, "cutting");
        if !is_taken {
            self.set(y, Some(cell), rule);
        }
    }

    /// Adds a loose instance that stands on the ground, however full the cell beneath it is.
    pub(super) fn stand(&mut self, y: i32, loose: Loose, rule: &'static str) {
        let beneath = self.get(y - 1).filter(|own| self.canvas.rules.is_smooth(*own));
        let is_bare = |site: &mut Self| site.canvas.tile(Slot::Body, site.column.at(y)).is_none();
        let gap = beneath.filter(|_| is_bare(self)).map_or(0, |own| Fill::STEPS - own.fill().steps());
        let [x, up, z] = loose.offset();
        let up = (i32::from(up) - i32::from(gap) * Loose::CELL / i32::from(Fill::STEPS)).max(-127) as i8;
        self.canvas.add_loose(self.column.at(y), loose.with_offset([x, up, z]), rule);
    }
}
