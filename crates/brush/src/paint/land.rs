//! Reading the [land](crate::scene::Stratum), and painting its hills.

use super::corners::plateau_top;
use super::earthworks::Op;
use super::fill::level;
use super::ground::Layer;
use super::{Area, Canvas, Plan};
use crate::scene::Stratum;
use crate::{Column, Rect, Rules};
use tilecraft_grid::Fill;

/// Heights of smooth ground are counted in this many parts of a cell.
pub(crate) const STEPS: i64 = Fill::STEPS as i64;

/// The heights of the surfaces in one column, in [`STEPS`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Land {
    pub(crate) ground: Option<i64>,
    /// Above the ground.
    pub(crate) water: Option<i64>,
}

impl Land {
    pub(crate) fn top(self) -> Option<i64> {
        self.ground.max(self.water)
    }
}

pub(crate) fn in_cells(steps: i64) -> f64 {
    steps as f64 / STEPS as f64
}

/// Rounded down, but for the noise of arithmetic.
pub(crate) fn in_steps(cells: f64) -> i64 {
    libm::floor(cells * STEPS as f64 + 1e-4) as i64
}

/// The first cell that lies wholly above a height.
pub(crate) fn cell_above(steps: i64) -> i32 {
    ((steps - 1).div_euclid(STEPS) + 1) as i32
}

impl Layer {
    /// That of its top, in [`STEPS`].
    #[inline]
    pub(crate) fn height(self, rules: &Rules) -> i64 {
        i64::from(self.y) * STEPS
            + if rules.is_smooth(self.tile) { self.tile.fill().steps().into() } else { STEPS }
    }
}

impl Canvas<'_> {
    /// The land that lies beneath a rank and a stratum.
    pub(crate) fn land(&mut self, footing: (i64, Stratum), column: Column) -> Land {
        let (surface, rules) = (self.base_surface(column), self.rules);
        let [mut ground, mut water] = [surface.ground, surface.water].map(|layer| Some(layer?.height(rules)));
        let brushes = self.scene.landforms(footing, Rect::single(column));
        if !brushes.is_empty() {
            let is_smooth = surface.ground.is_some_and(|own| rules.is_smooth(own.tile));
            ground =
                ground.map(|own| own + brushes.iter().map(|hill| hill.lift(column, is_smooth)).sum::<i64>());
            ground = ground.max(plateau_top(self, &brushes, column).map(|top| (i64::from(top) + 1) * STEPS));
            for lake in brushes.iter().filter(|own| own.stratum() == Some(Stratum::Lake)) {
                if lake.shape().is_some_and(|shape| shape.contains(column)) && lake.allows(column) {
                    water = water.max(level(self, lake).map(|y| (i64::from(y) + 1) * STEPS));
                    ground = ground.min(water.map(|own| own - STEPS));
                }
            }
        }
        Land { ground, water: water.filter(|own| Some(*own) > ground) }
    }
}

pub(super) fn plan_hill(canvas: &mut Canvas<'_>, plan: &mut Plan<'_>, area: Area<'_>) {
    area.visit_columns(plan.stage.output, |column| {
        let Some(ground) = canvas.surface(column).ground else { return };
        let steps = area.brush.lift(column, canvas.rules.is_smooth(ground.tile));
        if steps != 0 {
            plan.push_unmasked(area.order, None, column, Op::Shape(super::shaping::Shaping::Lift(steps)));
        }
    });
}
