//! Follows a change up through the ranks, to every column that it can affect.

use super::reach::Response;
use super::seeds::{BASE, Seed, Seeds};
use super::{Brush, Item, Scene};
use crate::{Rect, Region, Shape};

impl Scene {
    pub(crate) fn base_changed(&self, rect: Rect) -> Region {
        let mut seeds = Seeds::default();
        seeds.add_base(rect);
        self.mark_regraded(BASE, rect, &mut seeds);
        for entry in self.index.find(rect).filter(|entry| entry.item == Item::Probe) {
            let brush = entry.brush.map(|id| &self.brushes[&id]);
            seeds.add(brush, brush.and_then(Brush::shape).map_or(Rect::EMPTY, Shape::bounds));
        }
        self.spread(seeds)
    }

    pub(super) fn spread(&self, mut seeds: Seeds) -> Region {
        seeds.compare_edges(self);
        let moved = seeds
            .by_rank
            .values()
            .flat_map(|seed| &seed.moved)
            .filter(|own| own.0.path().is_some() && !own.0.is_river());
        for rect in Vec::from_iter(moved.flat_map(|own| own.1.rects()).copied().filter(|_| self.stray > 0)) {
            self.mark_crossed(rect, &mut seeds);
        }
        let mut dirty = Vec::new();
        while let Some((rank, seed)) = seeds.by_rank.pop_first() {
            for (style, moved) in &seed.moved {
                moved.rects().iter().for_each(|rect| self.unsettle(style, rank, *rect, &mut seeds));
            }
            for &rect in self.written_at(rank, seed).rects() {
                dirty.push(rect);
                self.pass_up(rank, rect, &mut seeds);
            }
        }
        // Brushes may come to overlap a footprint that is anchored there, or cease to.
        for near in seeds.by_hand.rects().iter().map(|rect| rect.grown(self.rules.footprint_reach())) {
            let parts = self.find(near.grown(self.range)).filter(|found| found.item.may_intrude());
            dirty.push(parts.map(|found| self.writes(&found, near)).collect());
        }
        // Each rank goes over the same places again, and only rectangles that follow each other are joined.
        dirty.sort_unstable_by_key(|rect| (rect.min(), rect.max()));
        let mut region = Region::default();
        dirty.into_iter().for_each(|rect| region.add_closely(rect));
        region
    }

    /// The columns in which a rank may write something else. Its brushes see each other's geometry.
    fn written_at(&self, rank: i64, Seed { mut written, moved }: Seed) -> Region {
        for (style, region) in &moved {
            for &rect in region.rects() {
                written.add_closely(rect.grown(if style.along().is_empty() { style.margin } else { 0 }));
                let near = self.find(rect.grown(self.range + style.margin));
                for found in near.filter(|found| found.rank == rank) {
                    self.sway(&found, style, rect, |swayed| written.add_closely(swayed));
                }
            }
        }
        written
    }

    /// Seeds the higher ranks that read `dirty`.
    fn pass_up(&self, rank: i64, dirty: Rect, seeds: &mut Seeds) {
        for found in self.find(dirty.grown(self.range)) {
            let (Some(style), true) = (found.rules, found.rank > rank) else { continue };
            self.feel(&found, style, dirty, |response| match response {
                // Those columns are passed on to every rank already.
                Response::Written(rect) if dirty.encloses(rect) => {}
                Response::Written(rect) => seeds.at(found.rank).written.add_closely(rect),
                Response::Moved(rect) if rect.is_empty() => {}
                Response::Moved(rect) => seeds.at(found.rank).add_moved(style, rect),
            });
        }
    }

    /// Around the columns that may look different once cells or brushes in `dirty` have changed, unless that
    /// moves a level area. It knows no cause, so every brush answers as far as its reach.
    pub(crate) fn spread_of(&self, mut dirty: Rect) -> Rect {
        let (mut done, mut regraded) = (i64::MIN, Seeds::default());
        self.mark_regraded(BASE, dirty, &mut regraded);
        dirty = self.spread(regraded).rects().iter().fold(dirty, |all, own| all.union(*own));
        loop {
            let answers = self.find(dirty.grown(self.range)).filter_map(|found| {
                let reached = found.footprint().intersection(dirty.grown(found.reach()));
                (found.brush.is_some() && found.rank > done).then_some((found.rank, reached))
            });
            let answers: Vec<_> = answers.filter(|(_, rect)| !dirty.encloses(*rect)).collect();
            let Some(lowest) = answers.iter().map(|(rank, _)| *rank).min() else { return dirty };
            dirty = answers.iter().filter(|own| own.0 == lowest).fold(dirty, |all, own| all.union(own.1));
            done = lowest;
        }
    }
}
