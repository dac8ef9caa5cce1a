//! Level areas stand on the landforms of lower ranks, so their probes read those as well as the base.

use super::seeds::Seeds;
use super::{Brush, Item, Scene};
use crate::rules::{Painting, StyleRules};
use crate::{Column, Rect, Shape};

impl Brush {
    fn is_landform(&self) -> bool {
        matches!(self.painting(), Some(Painting::Corners(_)))
    }

    /// A landform takes its own level from the base alone.
    fn stands_on(&self, rank: i64) -> bool {
        rank < self.rank.into() && !self.is_landform()
    }
}

impl Scene {
    /// The landforms that decide the height under one probe of `area`.
    pub(crate) fn landforms_under(&self, area: &Brush, probe: Column) -> Vec<&Brush> {
        let within = |reach| {
            let brushes = self.find(Rect::single(probe).grown(reach)).filter_map(|found| found.brush);
            brushes.filter(|brush| brush.is_landform() && area.stands_on(brush.rank.into()))
        };
        let Some(reach) = within(0).map(Brush::reach).max() else { return Vec::new() };
        let mut brushes: Vec<_> = within(reach).collect();
        brushes.sort_unstable_by_key(|brush| brush.id);
        brushes.dedup_by_key(|brush| brush.id);
        brushes
    }

    /// The columns of the base from which a level area takes its height.
    pub(crate) fn all_probes<'a>(&'a self, area: &'a Brush) -> impl Iterator<Item = Column> {
        let beneath = area.probes.iter().flat_map(|probe| self.landforms_under(area, *probe));
        beneath.flat_map(|landform| &landform.probes).chain(&area.probes).copied()
    }

    /// Seeds the level areas that may rise or sink, once a brush of this style and rank has changed in `moved`.
    pub(super) fn unsettle(&self, style: &StyleRules, rank: i64, moved: Rect, seeds: &mut Seeds) {
        if !matches!(style.painting, Painting::Corners(_)) {
            return;
        }
        let probes = self.index.find(moved.grown(style.reach)).filter(|entry| entry.item == Item::Probe);
        for area in
            probes.filter_map(|entry| self.brushes.get(&entry.brush?)).filter(|area| area.stands_on(rank))
        {
            seeds.add(Some(area), area.shape().map_or(Rect::EMPTY, Shape::bounds));
        }
    }
}
