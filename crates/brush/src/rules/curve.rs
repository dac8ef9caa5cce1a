//! The styles for curved paths and for hills, checked.

use super::compile::Compiler;
use super::kinds::size_of;
use super::{ByTag, Painting, StyleRules, Variants};
use crate::{CurveStyle, HillStyle, StyleError};
use std::ops::RangeInclusive;
use tilecraft_grid::Tile;

#[derive(Debug)]
pub(crate) struct CurveRules {
    /// What it claims its cells with.
    pub(crate) cell: Tile,
    pub(crate) straight: Variants,
    pub(crate) bridge: Variants,
    pub(crate) tunnel: Variants,
    pub(crate) pier: Variants,
    pub(crate) junction: Variants,
    pub(crate) kerb: Variants,
    pub(crate) crossings: ByTag,
    pub(crate) bed: Variants,
    /// Of a straight piece.
    pub(crate) length: f64,
    pub(crate) width: f64,
    pub(crate) radius: f64,
    pub(crate) round: f64,
    pub(crate) gradient: f64,
    pub(crate) fill: f64,
    pub(crate) cut: f64,
    pub(crate) headroom: f64,
    pub(crate) depth: f64,
    pub(crate) sink: f64,
}

impl CurveRules {
    /// How far beside a path its embankments and cuttings reach.
    pub(crate) const BANK: f64 = 6.0;
    /// How far the ground is level beside a road. The surface between two columns is only right if both are.
    pub(crate) const SHOULDER: f64 = 0.9;
    const MOST_LENGTH: u32 = 8;

    pub(crate) fn is_river(&self) -> bool {
        self.depth > 0.0
    }

    /// How far from its centre line it writes.
    pub(crate) fn spread(&self) -> u32 {
        (self.width / 2.0 + Self::SHOULDER + Self::BANK) as u32 + 1
    }

    /// How far from a column that it writes it reads the cells of lower ranks.
    pub(crate) fn sight(&self) -> u32 {
        self.spread() + 3
    }

    /// How far its centre line may lie from the columns between its nodes.
    pub(crate) fn stray(&self) -> u32 {
        self.radius.max(0.31 * self.round) as u32 + 3
    }
}

impl Compiler<'_> {
    fn length(&self, key: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<f64, StyleError> {
        let problem = || format!("it is {value}, but must be from {} to {}", range.start(), range.end());
        if range.contains(&value) { Ok(value) } else { Err(self.invalid(key, problem())) }
    }

    pub(super) fn curve(&self, style: &CurveStyle) -> Result<StyleRules, StyleError> {
        let straight = self.variants("straight", &style.straight)?;
        self.require("straight", !straight.is_empty())?;
        let length = straight.tiles().map(|tile| size_of(self.kinds, tile)[2]).max().unwrap_or(1);
        if length > CurveRules::MOST_LENGTH {
            return Err(
                self.invalid("straight", format!("a piece is longer than {} cells", CurveRules::MOST_LENGTH))
            );
        }
        let kind = CurveStyle::cell_kind(self.name);
        let cell = self.kinds.find(&kind).map(Tile::new);
        let curve = CurveRules {
            cell: cell.ok_or_else(|| StyleError::UnknownKind {
                style: self.name.to_owned(),
                key: "type",
                kind,
            })?,
            straight,
            bridge: self.variants("bridge", &style.bridge)?,
            tunnel: self.variants("tunnel", &style.tunnel)?,
            pier: self.variants("pier", &style.pier)?,
            junction: self.variants("junction", &style.junction)?,
            kerb: self.variants("kerb", &style.kerb)?,
            crossings: self.by_tag("crossings", &style.crossings)?,
            bed: self.variants("bed", &style.bed)?,
            length: length.into(),
            width: self.length("width", style.width, 0.25..=16.0)?,
            radius: self.length("radius", style.radius, 0.5..=48.0)?,
            round: self.length("round", style.round, 0.0..=64.0)?,
            gradient: self.length("gradient", style.gradient, 0.01..=2.0)?,
            fill: self.length("fill", style.fill, 0.0..=64.0)?,
            cut: self.length("cut", style.cut, 0.0..=4096.0)?,
            headroom: self.length("headroom", style.headroom, 1.0..=16.0)?,
            depth: if style.depth == 0.0 { 0.0 } else { self.length("depth", style.depth, 1.0..=16.0)? },
            sink: self.length("sink", style.sink, 0.0..=16.0)?,
        };
        let (margin, reach) = (curve.stray() + curve.spread(), curve.stray() + curve.sight());
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Curve(curve) })
    }

    pub(super) fn hill(&self, style: &HillStyle) -> Result<StyleRules, StyleError> {
        let most = f64::from(HillStyle::MOST_RISE);
        self.length("rise", style.rise.into(), -most..=most)?;
        Ok(StyleRules {
            rank: style.rank,
            margin: 0,
            reach: 0,
            painting: Painting::Hill { rise: style.rise },
        })
    }
}
