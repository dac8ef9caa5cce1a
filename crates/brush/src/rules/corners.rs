//! A style that tiles by corners, checked.

use super::compile::{Compiler, FAR};
use super::{Painting, StyleRules, Variants};
use crate::{CornerPieces, CornerStyle, StyleError};

/// Which corners of a cell are land, apart from turning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Corners {
    Full,
    Edge,
    Outer,
    Inner,
    Diagonal,
}

impl Corners {
    pub(crate) const ALL: [Self; 5] = [Self::Full, Self::Edge, Self::Outer, Self::Inner, Self::Diagonal];

    pub(crate) fn key(self) -> &'static str {
        ["full", "edge", "outer", "inner", "diagonal"][self as usize]
    }
}

#[derive(Debug)]
pub(crate) struct CornerRules {
    top: Vec<Variants>,
    below: Vec<Variants>,
    pub(crate) storeys: u32,
    pub(crate) inset: u32,
    pub(crate) floats: bool,
}

impl CornerRules {
    const MOST_TERRACES: u32 = 16;

    /// How far in from an outline the terraces go.
    pub(crate) fn terraced(&self) -> u32 {
        (self.inset * Self::MOST_TERRACES).min(FAR)
    }

    pub(crate) fn pieces(&self, corners: Corners, is_top: bool) -> &Variants {
        let below = &self.below[corners as usize];
        if is_top || below.is_empty() { &self.top[corners as usize] } else { below }
    }
}

impl Compiler<'_> {
    fn corner_pieces(&self, table: &'static str, pieces: &CornerPieces) -> Result<Vec<Variants>, StyleError> {
        let roles = [&pieces.full, &pieces.edge, &pieces.outer, &pieces.inner, &pieces.diagonal];
        let role = |(corners, pieces): (Corners, _)| {
            let variants = self.variants(corners.key(), pieces)?;
            self.require(
                corners.key(),
                !variants.is_empty() || table != "top" || corners == Corners::Diagonal,
            )?;
            Ok(variants)
        };
        let all: Result<_, _> = Corners::ALL.into_iter().zip(roles).map(role).collect();
        all.map_err(|error| StyleError::InTable { key: table, error: Box::new(error) })
    }

    pub(super) fn corners(&self, style: &CornerStyle) -> Result<StyleRules, StyleError> {
        let rules = CornerRules {
            top: self.corner_pieces("top", &style.top)?,
            below: self.corner_pieces("below", &style.below)?,
            storeys: self.number("storeys", style.storeys, 1..=FAR)?,
            inset: self.number("inset", style.inset, 0..=16)?,
            floats: style.floats,
        };
        if rules.floats && rules.inset > 0 {
            return Err(self.invalid("inset", "land that `floats` has no terraces"));
        }
        Ok(StyleRules {
            rank: style.rank,
            margin: 1,
            reach: 1 + rules.terraced(),
            painting: Painting::Corners(rules),
        })
    }
}
