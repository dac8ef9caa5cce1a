//! A fill style, checked.

use super::compile::{Compiler, FAR};
use super::cover::Cover;
use super::{Painting, StyleRules, Variants};
use crate::{FillStyle, StyleError};

#[derive(Debug)]
pub(crate) struct FillRules {
    pub(crate) cover: Cover,
    pub(crate) level: bool,
    pub(crate) depth: u32,
    pub(crate) bed: Variants,
    pub(crate) bank: Variants,
    pub(crate) slope: Variants,
    pub(crate) slope_outer: Variants,
    pub(crate) slope_inner: Variants,
    pub(crate) cliff: Variants,
}

impl FillRules {
    /// How many columns around a level area are sloped towards it.
    pub(crate) const SHORE: u32 = 4;
    /// How far to each side the rim of a lake is blurred in smooth ground.
    pub(crate) const BLUR: u32 = 2;

    /// How far from a column its shape decides the height there of a lake's bed or beach.
    pub(crate) fn shore_sight(&self) -> u32 {
        self.depth.max(Self::SHORE) + 2 * Self::BLUR
    }
}

impl Compiler<'_> {
    pub(super) fn fill(&self, style: &FillStyle) -> Result<StyleRules, StyleError> {
        let fill = FillRules {
            cover: self.cover([&style.surface, &style.edge, &style.outer, &style.inner])?,
            level: style.level,
            depth: self.number("depth", style.depth, 0..=FAR)?,
            bed: self.variants("bed", &style.bed)?,
            bank: self.variants("bank", &style.bank)?,
            slope: self.variants("slope", &style.slope)?,
            slope_outer: self.variants("slope_outer", &style.slope_outer)?,
            slope_inner: self.variants("slope_inner", &style.slope_inner)?,
            cliff: self.variants("cliff", &style.cliff)?,
        };
        self.require(
            "surface",
            [&fill.cover.surface, &fill.slope, &fill.cliff].iter().any(|role| !role.is_empty())
                || !style.along.is_empty(),
        )?;
        let (margin, reach) =
            (FillRules::SHORE, if fill.depth > 0 { fill.shore_sight() } else { FillRules::SHORE });
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Fill(fill) })
    }
}
