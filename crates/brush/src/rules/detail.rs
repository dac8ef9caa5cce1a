//! A detail style, checked.

use super::compile::{Compiler, FAR};
use super::{JitterRules, KindSet, Painting, StyleRules, Variants};
use crate::{Clumps, DetailStyle, Roll, StyleError};
use std::{collections::BTreeMap, ops::RangeInclusive, slice};

/// All of something, as a share.
pub(crate) const WHOLE: u32 = 1 << 12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClumpRules {
    pub(crate) size: u32,
    /// Out of [`WHOLE`].
    pub(crate) cover: u32,
}

#[derive(Debug)]
pub(crate) struct Distance {
    pub(crate) tag: String,
    pub(crate) kinds: KindSet,
    pub(crate) cells: u32,
}

#[derive(Debug)]
pub(crate) struct DetailRules {
    pub(crate) kinds: Variants,
    /// A column is a candidate if the low half of its roll is below this.
    pub(crate) threshold: u64,
    pub(crate) spacing: u32,
    /// How far from its candidate column any of the footprints extends.
    pub(crate) radius: u32,
    /// How far from a footprint the rules look.
    pub(crate) sight: u32,
    pub(crate) turn: bool,
    pub(crate) on: Option<KindSet>,
    pub(crate) never_on: KindSet,
    pub(crate) avoid: Vec<Distance>,
    pub(crate) near: Vec<Distance>,
    pub(crate) max_slope: Option<u32>,
    pub(crate) heights: RangeInclusive<i32>,
    pub(crate) jitter: Option<JitterRules>,
    pub(crate) clumps: Option<ClumpRules>,
    pub(crate) fade: u32,
    pub(crate) fade_near: Vec<Distance>,
    /// Whether a higher density only adds, on the ground too.
    pub(crate) is_steady: bool,
    pub(crate) is_on_floors: bool,
}

impl DetailRules {
    #[inline]
    pub(crate) fn is_candidate(&self, roll: Roll) -> bool {
        roll.bits() & 0xFFFF_FFFF < self.threshold
    }

    /// Whether anything can depend on a column with this roll being in the area.
    pub(crate) fn may_matter(&self, roll: Roll) -> bool {
        self.is_steady || self.is_on_floors || self.is_candidate(roll)
    }
}

impl Compiler<'_> {
    fn clumps(&self, clumps: &Clumps) -> Result<ClumpRules, StyleError> {
        if !(0.0..=1.0).contains(&clumps.cover) {
            return Err(self.out_of_range("cover", clumps.cover, 0..=1));
        }
        let cover = (clumps.cover * f64::from(WHOLE)) as u32;
        Ok(ClumpRules { size: self.number("size", clumps.size, 2..=1024)?, cover })
    }

    pub(super) fn detail(&self, style: &DetailStyle) -> Result<StyleRules, StyleError> {
        let kinds = self.variants("kinds", &style.kinds)?;
        self.require("kinds", !kinds.is_empty())?;
        if !(0.0..=1.0).contains(&style.density) {
            return Err(self.out_of_range("density", style.density, 0..=1));
        }
        let distances = |key, by_tag: &BTreeMap<String, u32>| -> Result<Vec<Distance>, StyleError> {
            let distance = |(tag, cells): (&String, &u32)| {
                let kinds = KindSet::new(self.kinds, slice::from_ref(tag));
                Ok(Distance { tag: tag.clone(), kinds, cells: self.number(key, *cells, 0..=FAR)? })
            };
            by_tag.iter().map(distance).collect()
        };
        let (avoid, near) = (distances("avoid", &style.avoid)?, distances("near", &style.near)?);
        let fade_near = distances("fade_near", &style.fade_near)?;
        let clumps = style.clumps.as_ref().map(|clumps| self.clumps(clumps)).transpose();
        let usual_turn = if style.turn { 180.0 } else { 0.0 };
        let sides = kinds.tiles().map(|tile| self.kinds[tile.kind()].footprint).map(|[x, _, z]| x.max(z));
        let mut detail = DetailRules {
            // Scaling by a power of two is exact, so every platform agrees.
            threshold: (style.density * 4_294_967_296.0) as u64,
            spacing: self.number("spacing", style.spacing, 1..=FAR)?,
            radius: u32::from(sides.max().unwrap_or(1) / 2),
            sight: avoid
                .iter()
                .chain(&near)
                .chain(&fade_near)
                .map(|distance| distance.cells)
                .fold(1, u32::max),
            turn: style.turn,
            on: (!style.on.is_empty()).then(|| KindSet::new(self.kinds, &style.on)),
            never_on: KindSet::new(self.kinds, &style.never_on),
            max_slope: style.max_slope,
            heights: style.min_height.unwrap_or(i32::MIN)..=style.max_height.unwrap_or(i32::MAX),
            jitter: style.loose.as_ref().map(|jitter| self.jitter(jitter, usual_turn)).transpose()?,
            clumps: clumps.map_err(|error| StyleError::InTable { key: "clumps", error: Box::new(error) })?,
            fade: self.number("fade", style.fade.unwrap_or(0), 0..=FAR)?,
            is_steady: style.loose.is_some()
                || style.clumps.is_some()
                || style.fade.is_some()
                || !fade_near.is_empty(),
            is_on_floors: style.on.iter().any(|tag| tag == "floor"),
            fade_near,
            kinds,
            avoid,
            near,
        };
        // Indoors it looks at the walls on the far sides of a cell, which belong to the next.
        detail.sight += u32::from(detail.is_on_floors);
        let margin = detail.radius;
        let reach =
            margin + (margin + detail.sight + self.footprint_reach).max(detail.spacing).max(detail.fade);
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Detail(detail) })
    }
}
