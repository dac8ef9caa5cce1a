//! A path style, checked.

use super::compile::{Compiler, FAR};
use super::cover::Cover;
use super::{Grading, KindSet, Painting, StyleRules, Variants};
use crate::{PathStyle, StyleError};
use std::slice;
use tilecraft_grid::Tile;

#[derive(Debug)]
pub(crate) struct PathRules {
    pub(crate) grading: Grading,
    pub(crate) width: u32,
    /// By `Junction`.
    pub(crate) junctions: [Variants; 5],
    pub(crate) ramp: Variants,
    pub(crate) bridge: Variants,
    pub(crate) pier: Variants,
    pub(crate) crossings: Vec<(KindSet, Variants)>,
    pub(crate) cover: Cover,
    pub(crate) bed: Variants,
    pub(crate) bridge_bed: Variants,
    pub(crate) bank: Variants,
    pub(crate) depth: u32,
    pub(crate) fill: u32,
    pub(crate) cut: u32,
    pub(crate) headroom: u32,
}

impl PathRules {
    /// How many columns beside a path are sloped towards it.
    pub(crate) const VERGE: u32 = 2;

    /// Whether the tile is one of this style's own pieces.
    pub(crate) fn owns(&self, tile: Tile) -> bool {
        self.junctions.iter().chain([&self.ramp, &self.bridge]).any(|role| role.has_kind_of(tile))
    }
}

impl Compiler<'_> {
    pub(super) fn path(&self, style: &PathStyle) -> Result<StyleRules, StyleError> {
        let width = self.number("width", style.width, 1..=31)?;
        let sink = self.number("sink", style.sink, 0..=FAR)?;
        let grading = Grading {
            course: style.course,
            step: self.number("step", style.step, 1..=u32::MAX)?,
            run: self.number("run", style.run, 1..=FAR)?,
            reach: self.number("reach", style.reach, 1..=FAR)?,
            span: self.number("span", style.span, 0..=FAR)?,
            radius: width / 2,
            sink: (style.depth > 0).then_some(sink),
        };
        let crossing = |(tag, pieces)| {
            Ok((KindSet::new(self.kinds, slice::from_ref(tag)), self.variants("crossings", pieces)?))
        };
        let path = PathRules {
            grading,
            width,
            junctions: [
                self.variants("end", &style.end)?,
                self.variants("straight", &style.straight)?,
                self.variants("corner", &style.corner)?,
                self.variants("tee", &style.tee)?,
                self.variants("cross", &style.cross)?,
            ],
            ramp: self.variants("ramp", &style.ramp)?,
            bridge: self.variants("bridge", &style.bridge)?,
            pier: self.variants("pier", &style.pier)?,
            crossings: style.crossings.iter().map(crossing).collect::<Result<_, _>>()?,
            cover: self.cover([&style.surface, &style.edge, &style.outer, &style.inner])?,
            bed: self.variants("bed", &style.bed)?,
            bridge_bed: self.variants("bridge_bed", &style.bridge_bed)?,
            bank: self.variants("bank", &style.bank)?,
            depth: self.number("depth", style.depth, 0..=FAR)?,
            fill: self.number("fill", style.fill, 0..=FAR)?,
            cut: self.number("cut", style.cut, 0..=4096)?,
            headroom: self.number("headroom", style.headroom, 1..=FAR)?,
        };
        if path.cover.surface.is_empty() {
            self.require(
                if width > 1 { "surface" } else { "straight" },
                width == 1 && !path.junctions[1].is_empty(),
            )?;
        }
        let margin = grading.radius + PathRules::VERGE;
        let reach = margin + grading.influence() + grading.span;
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Path(path) })
    }
}
