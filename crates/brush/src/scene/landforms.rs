//! The *land* is the base with the hills, plateaus and lakes of lower ranks. It can be read a column at a time, with no
//! painting. Level areas, curves and rivers take their heights from it.

use super::seeds::Seeds;
use super::{Brush, Item, Scene};
use crate::rules::{FillRules, Painting, StyleRules};
use crate::{Column, Rect, Shape};
use smallvec::SmallVec;
use tilecraft_grid::Fill;

/// The parts of the land, each of which stands on those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stratum {
    Hill,
    Plateau,
    Lake,
    /// Curves and rivers.
    Path,
}

impl StyleRules {
    fn stratum(&self) -> Option<Stratum> {
        match self.painting {
            Painting::Hill { .. } => Some(Stratum::Hill),
            Painting::Corners(_) => Some(Stratum::Plateau),
            Painting::Fill(ref fill @ FillRules { level: true, depth: 1.., .. })
                if !fill.cover.surface.is_empty() =>
            {
                Some(Stratum::Lake)
            }
            _ => None,
        }
    }
}

impl Brush {
    pub(crate) fn stratum(&self) -> Option<Stratum> {
        self.rules.as_ref()?.stratum()
    }

    /// What a level area stands on lies beneath this.
    pub(crate) fn footing(&self) -> (i64, Stratum) {
        (self.rank.into(), self.stratum().unwrap_or(Stratum::Lake))
    }

    fn lies_under(&self, (rank, stratum): (i64, Stratum)) -> bool {
        i64::from(self.rank) < rank && self.stratum().is_some_and(|own| own < stratum)
    }

    /// How far a hill lifts a column, in [steps](Fill::STEPS). Ground that is not smooth moves by whole cells.
    pub(crate) fn lift(&self, column: Column, is_smooth: bool) -> i64 {
        let (Some(Painting::Hill { rise }), Some(dome), Some(shape)) =
            (self.painting(), self.dome, &self.shape)
        else {
            return 0;
        };
        let grain = if is_smooth { 1 } else { Fill::STEPS };
        let cells = if self.allows(column) {
            f64::from(self.rise.unwrap_or(*rise)) * dome.share(shape, column)
        } else {
            0.0
        };
        libm::round(cells * f64::from(Fill::STEPS / grain)) as i64 * i64::from(grain)
    }
}

impl Scene {
    /// The parts of the land beneath a rank and a stratum that may matter to `rect`.
    pub(crate) fn landforms(&self, footing: (i64, Stratum), rect: Rect) -> SmallVec<[&Brush; 2]> {
        let within = |reach| {
            let areas = self.index.find(rect.grown(reach)).filter(|entry| entry.item == Item::Area);
            areas
                .filter_map(|entry| self.brushes.get(&entry.brush?))
                .filter(|own| own.enabled && own.lies_under(footing))
        };
        let mut brushes: SmallVec<[_; 2]> = within(0).collect();
        // Plateaus that lie near each other are one.
        let is_plateau = |own: &&Brush| own.stratum() == Some(Stratum::Plateau);
        if let Some(reach) = brushes.iter().copied().filter(is_plateau).map(Brush::reach).max() {
            brushes.extend(within(reach).filter(is_plateau));
        }
        brushes.sort_unstable_by_key(|brush| brush.id);
        brushes.dedup_by_key(|brush| brush.id);
        brushes
    }

    /// Visits the columns of the base, outside `rect`, that decide the land in it for a path of this rank.
    pub(crate) fn land_probes(&self, rank: i64, rect: Rect, visit: &mut dyn FnMut(Column)) {
        self.landforms((rank, Stratum::Path), rect).into_iter().for_each(|own| self.all_probes(own, visit));
    }

    /// Visits the columns of the base from which a level area takes its height.
    pub(crate) fn all_probes(&self, area: &Brush, visit: &mut dyn FnMut(Column)) {
        for &probe in &area.probes {
            visit(probe);
            self.landforms(area.footing(), Rect::single(probe))
                .into_iter()
                .for_each(|own| self.all_probes(own, visit));
        }
    }

    /// Seeds what may rise or sink, once a brush of this style and rank has changed in `moved`.
    pub(super) fn unsettle(&self, style: &StyleRules, rank: i64, moved: Rect, seeds: &mut Seeds) {
        let Some(stratum) = style.stratum() else { return };
        let moved = moved.grown(if stratum == Stratum::Plateau { style.reach } else { 0 });
        let probes = self.index.find(moved).filter(|entry| entry.item == Item::Probe);
        for area in probes.filter_map(|entry| self.brushes.get(&entry.brush?)) {
            if rank < area.footing().0 && stratum < area.footing().1 {
                seeds.add(Some(area), area.shape().map_or(Rect::EMPTY, Shape::bounds));
            }
        }
        self.mark_regraded(rank, moved, seeds);
    }
}
