//! A path style, checked.

use super::compile::{Compiler, FAR};
use super::cover::Cover;
use super::kinds::size_of;
use super::{BySize, ByTag, Grading, Painting, StyleRules, Variants};
use crate::space::Junction;
use crate::{PathStyle, StyleError};
use std::collections::BTreeMap;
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
    pub(crate) large_corners: BySize,
    pub(crate) long_ramps: BySize,
    pub(crate) long_bridges: BySize,
    /// The length of the longest piece that an edge of such a network may have, in whatever style.
    pub(crate) longest: u32,
    /// How far from a cell anything lies that decides which piece covers it, apart from heights.
    pub(crate) large_reach: u32,
    pub(crate) crossings: ByTag,
    pub(crate) gates: ByTag,
    pub(crate) joins: BTreeMap<String, Variants>,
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

    /// A span of up to this many cells is packed with bridges as a whole.
    pub(crate) const SPAN_SIGHT: u32 = 16;
    const MOST_LENGTH: u32 = 8;

    /// Whether the tile is one of this style's own pieces.
    pub(crate) fn owns(&self, tile: Tile) -> bool {
        self.junctions.iter().chain([&self.ramp, &self.bridge]).any(|role| role.has_kind_of(tile))
    }

    /// Whether an edge of a network with this style may have the other.
    pub(crate) fn is_akin(&self, other: &Self) -> bool {
        let build = |own: &Self| (own.width, own.depth, own.grading.sink, own.cover.surface.is_empty());
        build(self) == build(other)
    }
}

/// Lets each path style reach as far as the large pieces of those that are akin to it.
pub(super) fn allow_for_large_pieces(styles: &mut [&mut StyleRules]) {
    let needs = |own: &StyleRules| {
        let kin = styles
            .iter()
            .filter_map(|other| other.path())
            .filter(|other| own.path().is_some_and(|own| own.is_akin(other)));
        let longest = |sizes: &BySize| sizes.first().map_or(1, |(size, _)| *size);
        kin.fold((1, false), |(most, spans), path| {
            let own = [&path.large_corners, &path.long_ramps, &path.long_bridges].map(longest);
            (own.into_iter().fold(most, u32::max), spans || own[2] > 1)
        })
    };
    let needs: Vec<_> = styles.iter().map(|own| needs(own)).collect();
    for (style, (longest, spans)) in styles.iter_mut().zip(needs) {
        if let (Painting::Path(path), 2..) = (&mut style.painting, longest) {
            // A cell, its corner, a rival corner, the piece at the other end of that one's arm, and its own arms.
            path.longest = longest;
            path.large_reach = 6 * longest + if spans { PathRules::SPAN_SIGHT } else { 0 };
            style.margin = style.margin.max(longest - 1);
            style.reach += path.large_reach + longest;
        }
    }
}

impl Compiler<'_> {
    pub(super) fn path(&self, style: &PathStyle) -> Result<StyleRules, StyleError> {
        let width = self.number("width", style.width, 1..=31)?;
        let sink = self.number("sink", style.sink, 0..=FAR)?;
        let span = self.number("span", style.span, 0..=FAR)?;
        let grading = Grading {
            course: style.course,
            step: self.number("step", style.step, 1..=u32::MAX)?,
            run: self.number("run", style.run, 1..=FAR)?,
            reach: self.number("reach", style.reach, 1..=FAR)?,
            span,
            turn_sight: if style.depth > 0 { 0 } else { span },
            radius: width / 2,
            sink: (style.depth > 0).then_some(sink),
        };
        let join = |(name, pieces): (&String, _)| Ok((name.clone(), self.variants("joins", pieces)?));
        let mut path = PathRules {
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
            large_corners: BySize::new(),
            long_ramps: BySize::new(),
            long_bridges: BySize::new(),
            longest: 1,
            large_reach: 0,
            crossings: self.by_tag("crossings", &style.crossings)?,
            gates: self.by_tag("gates", &style.gates)?,
            joins: style.joins.iter().map(join).collect::<Result<_, StyleError>>()?,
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
            let side =
                |tile| Some(size_of(self.kinds, tile)).filter(|[x, _, z]| x == z).map_or(1, |size| size[0]);
            path.large_corners = path.junctions[Junction::Corner as usize].take_large(side);
            if path.depth == 0 {
                let length = |tile| {
                    Some(size_of(self.kinds, tile)).filter(|size| size[0] == 1).map_or(1, |size| size[2])
                };
                (path.long_ramps, path.long_bridges) =
                    (path.ramp.take_large(length), path.bridge.take_large(length));
            }
        }
        for (key, sizes) in
            [("corner", &path.large_corners), ("ramp", &path.long_ramps), ("bridge", &path.long_bridges)]
        {
            if sizes.iter().any(|(size, _)| *size > PathRules::MOST_LENGTH) {
                return Err(
                    self.invalid(key, format!("a piece is longer than {} cells", PathRules::MOST_LENGTH))
                );
            }
        }
        let margin = grading.radius + PathRules::VERGE;
        let reach = margin + grading.influence() + grading.span;
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Path(path) })
    }
}
