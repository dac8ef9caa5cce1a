//! Scatter as it looks from afar. It is placed by the same dice as from near by, in the columns that thinning leaves,
//! and judged by coarse ground. So nearly every tree that shows from afar is really there.

use super::Choice;
use super::field::Field;
use super::thinning::{Depths, clump_share};
use crate::far::things::{Class, class};
use crate::far::{Build, Coarse, Cover, Mark, Sample, Top, thinning};
use crate::paint::Area;
use crate::rules::{DetailRules, Distance, Painting, WHOLE};
use crate::space::Dir;
use crate::{Brush, Column, Rect, Rules};
use tilecraft_grid::{Loose, Slot};

/// Up to this level, the way to an area's border is measured for all columns at once.
const DENSE_TO: u8 = 4;

/// Adds what those of `brushes` that scatter put on `coarse`. They are in the order of applying.
pub(crate) fn sketch_scatter(rules: &Rules, brushes: &[&Brush], coarse: &mut Coarse) {
    let areas = (0..).zip(brushes).filter_map(|(order, brush)| {
        let (shape, painting) = (brush.shape()?, brush.painting()?);
        let Painting::Detail(detail) = painting else { return None };
        Some((Area { order, brush, shape, painting }, detail))
    });
    let areas = Vec::from_iter(areas);
    for &(area, detail) in &areas {
        let wanted = area.shape.bounds().intersection(coarse.columns());
        let is_rival = |(other, _): &&(Area<'_>, _)| {
            other.brush.rank == area.brush.rank
                && other.shape.bounds().intersects(wanted.grown(detail.spacing.max(detail.fade)))
        };
        let scatter =
            Scatter { rules, area, detail, rivals: areas.iter().filter(is_rival).copied().collect() };
        scatter.cover(coarse);
        if !wanted.is_empty() {
            scatter.place(wanted, coarse);
        }
    }
}

struct Scatter<'a> {
    rules: &'a Rules,
    area: Area<'a>,
    detail: &'a DetailRules,
    /// With itself.
    rivals: Vec<(Area<'a>, &'a DetailRules)>,
}

impl Scatter<'_> {
    /// The y of the ground in a column, if things may stand on it.
    fn footing(&self, coarse: &Coarse, column: Column) -> Option<i32> {
        let (detail, sample, spacing) = (self.detail, coarse.sample(column), coarse.spacing());
        let Top { y, tile } = sample.ground.filter(|_| sample.water.is_none())?;
        let is_steep = |limit: u32| {
            let beside = Dir::ALL.map(|dir| coarse.sample(dir.step(column, spacing as i32)).ground);
            beside
                .into_iter()
                .flatten()
                .any(|own| own.y.abs_diff(y) > limit.saturating_mul(spacing).saturating_add(spacing / 4))
        };
        let suits = detail.on.as_ref().is_none_or(|on| on.has(tile)) && !detail.never_on.has(tile);
        (suits && detail.heights.contains(&y.saturating_add(1)) && !detail.max_slope.is_some_and(is_steep))
            .then_some(y)
    }

    /// Whether a column is free, and as far from roads and the like as the style says.
    fn has_room(&self, coarse: &Coarse, column: Column) -> bool {
        let level = coarse.grain().ilog2() as u8;
        let is_near = |rule: &Distance| {
            crate::far::squares(Rect::single(column).grown(rule.cells), level).any(|corner| {
                let is_close = level > 0 || corner.distance_squared(column) <= u64::from(rule.cells).pow(2);
                let Sample { water, ground } = coarse.sample(corner);
                let tops = [coarse.mark_at(corner).map(|mark| mark.top), water, ground];
                is_close && tops.into_iter().flatten().any(|top| rule.kinds.has(top.tile))
            })
        };
        coarse.mark_at(column).is_none()
            && !self.detail.avoid.iter().any(is_near)
            && self.detail.near.iter().all(is_near)
    }

    fn is_built(&self) -> bool {
        self.detail.kinds.tiles().all(|tile| class(self.rules, Slot::Body, tile) == Class::Built)
    }

    fn cover(&self, coarse: &mut Coarse) {
        let (detail, brush) = (self.detail, self.area.brush);
        if self.is_built() || !detail.near.is_empty() {
            return;
        }
        // Of the candidates within spacing of each other, one wins.
        let rivals = (3.0 * (detail.spacing as f32 - 0.3).powi(2)).max(1.0).floor();
        let density = (1.0 - (1.0 - detail.threshold as f32 / 2_f32.powi(32)).powf(rivals)) / rivals;
        let quarter = coarse.spacing().div_ceil(4) as i32;
        let mut sampled = coarse.sampled_in(self.area.shape.bounds().grown(quarter as u32));
        sampled.retain(|(middle, _)| self.footing(coarse, *middle).is_some());
        for (middle, index) in sampled {
            let columns =
                [[-1, -1], [1, -1], [-1, 1], [1, 1]].map(|[x, z]| middle.offset(x * quarter, z * quarter));
            for column in
                columns.into_iter().filter(|own| self.area.shape.contains(*own) && brush.allows(*own))
            {
                let share = match detail.clumps {
                    Some(clumps) if clumps.size >= coarse.spacing() => {
                        clump_share(clumps, brush.dice, column)
                    }
                    clumps => clumps.map_or(WHOLE, |clumps| clumps.cover),
                };
                let density = (density * share as f32 / WHOLE as f32 * 255.0 / 4.0).round() as u8;
                let tile = detail
                    .kinds
                    .pick(brush.dice.roll(column.x, column.z), Dir::POS_Z)
                    .filter(|_| density > 0);
                coarse.covers.extend(tile.map(|tile| Cover { sample: index as u32, tile, density }));
            }
        }
    }

    fn place(&self, wanted: Rect, coarse: &mut Coarse) {
        let (Self { area, detail, rules, .. }, level) = (self, coarse.level());
        // Houses are few, and all are kept for as long as a grain can hold one.
        let least = if self.is_built() { level.saturating_sub(5) } else { thinning::least_rank(level) };
        let contest = self.rivals.iter().map(|(_, own)| own.spacing + 3 * own.radius).max().unwrap_or(0);
        let fields = |rect: Rect| {
            let near =
                self.rivals.iter().filter(|(own, _)| own.shape.bounds().intersects(rect.grown(contest)));
            Vec::from_iter(near.map(|&(own, rules)| Field::new(own, rules, rect.grown(contest), None)))
        };
        let is_alike = |(other, _): &&(Area<'_>, _)| std::ptr::eq(other.painting, area.painting);
        let measure =
            |rect| Depths::new(self.rivals.iter().filter(is_alike).map(|own| own.0), rect, detail.fade);
        let depths = (detail.fade > 1 && level <= DENSE_TO).then(|| measure(wanted));
        let faded = |column| match &depths {
            Some(depths) => depths.share(column),
            None if detail.fade > 1 => measure(Rect::single(column)).share(column),
            None => WHOLE,
        };
        // Where many columns are tried, one field for all costs less than one for each.
        let (shared, mut placed) = ((least <= 1).then(|| fields(wanted)), Vec::new());
        for column in thinning::ranked(wanted, least).filter(|own| area.shape.contains(*own)) {
            let Some(y) = self.footing(coarse, column) else { continue };
            let alone = shared.is_none().then(|| Field::new(*area, detail, Rect::single(column), None));
            let alone =
                alone.map(|own| if own.candidates.is_empty() { Vec::new() } else { fields(own.rect) });
            let fields = shared.as_deref().or(alone.as_deref()).unwrap_or_default();
            let is_own = |field: &&Field<'_>| field.area.order == area.order && field.is_candidate(column);
            let Some(field) = fields.iter().find(is_own) else { continue };
            let clumped = || detail.clumps.map_or(WHOLE, |clumps| clump_share(clumps, field.dice, column));
            if fields.iter().any(|rival| field.yields_to(column, rival))
                || Choice::Clump.drops(field, column, clumped())
                || Choice::Border.drops(field, column, faded(column))
            {
                continue;
            }
            let item = field.item(rules.kinds(), column);
            let item = item.filter(|item| item.footprint.columns().all(|own| self.has_room(coarse, own)));
            placed.extend(item.map(|item| {
                let jitter = detail.jitter.filter(|_| !rules.has_footprint(item.tile));
                let loosen = |own: crate::rules::JitterRules| {
                    own.loosen(item.tile, Choice::Jitter.roll(field, column))
                };
                (item.anchor, y.saturating_add(1), jitter.map_or(Loose::new(item.tile), loosen))
            }));
        }
        for (column, y, loose) in placed {
            let tile = loose.tile();
            match class(rules, Slot::Body, tile) {
                Class::Scatter => coarse.scatter.push((column, loose)),
                Class::Unseen => {}
                _ => coarse.mark(Mark {
                    column,
                    top: Top { y, tile },
                    build: Build::Solid { side: tile, depth: None },
                }),
            }
        }
    }
}
