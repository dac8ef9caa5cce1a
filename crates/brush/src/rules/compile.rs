//! Checks one style, and works out how far it reaches.

use super::styles::{
    Cover, CustomRules, DetailRules, Distance, FillRules, Grading, Painting, PathRules, RoomRules, StyleRules,
};
use super::{KindSet, Variants};
use crate::style::USUAL_STEP;
use crate::{Course, CustomBrush, DetailStyle, FillStyle, PathStyle, Pieces, RoomStyle, Style, StyleError};
use std::{collections::BTreeMap, ops::RangeInclusive, slice, sync::Arc};
use tilecraft_grid::{KindTable, Look, Orientation, Tile};

/// The limit on every distance in a style, which keeps evaluation local.
pub(super) const FAR: u32 = 64;

pub(super) struct Compiler<'a> {
    pub(super) kinds: &'a KindTable,
    pub(super) name: &'a str,
    pub(super) footprint_reach: u32,
}

impl Compiler<'_> {
    pub(super) fn style(&self, style: &Style) -> Result<StyleRules, StyleError> {
        match style {
            Style::Path(style) => self.path(style),
            Style::Fill(style) => self.fill(style),
            Style::Room(style) => self.room(style),
            Style::Detail(style) => self.detail(style),
            #[cfg(feature = "serde")]
            Style::OfType(style) => self.bound(style, &[]),
            Style::Custom(brush) => self.custom(Ok(brush.clone()), Course::default(), USUAL_STEP),
        }
    }

    pub(super) fn custom(
        &self,
        brush: Result<Arc<dyn CustomBrush>, String>,
        course: Course,
        step: u32,
    ) -> Result<StyleRules, StyleError> {
        let (rank, margin, reach) =
            brush.as_ref().map_or((0, 0, 0), |brush| (brush.rank(), brush.margin(), brush.reach()));
        let margin = self.number("margin", margin, 0..=CustomRules::MOST_MARGIN)?;
        let reach = self.number("reach", reach, 0..=FAR)?.max(margin);
        Ok(StyleRules {
            rank,
            margin,
            reach,
            painting: Painting::Custom(CustomRules { brush, course, step }),
        })
    }

    fn path(&self, style: &PathStyle) -> Result<StyleRules, StyleError> {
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

    fn fill(&self, style: &FillStyle) -> Result<StyleRules, StyleError> {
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
            [&fill.cover.surface, &fill.slope, &fill.cliff].iter().any(|role| !role.is_empty()),
        )?;
        let (margin, reach) = (FillRules::SHORE, fill.depth.max(FillRules::SHORE));
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Fill(fill) })
    }

    fn room(&self, style: &RoomStyle) -> Result<StyleRules, StyleError> {
        let grading = Grading {
            course: Course::Stairs,
            step: u32::MAX,
            run: 1,
            reach: 12,
            span: 6,
            radius: 0,
            sink: None,
        };
        let room = RoomRules {
            grading,
            floor: self.variants("floor", &style.floor)?,
            wall: self.variants("wall", &style.wall)?,
            doorway: self.variants("doorway", &style.doorway)?,
            ceiling: self.variants("ceiling", &style.ceiling)?,
            stairs: self.variants("stairs", &style.stairs)?,
            height: self.number("height", style.height, 1..=FAR)?,
        };
        self.require("floor", !room.floor.is_empty() || !room.wall.is_empty())?;
        let reach = 2 + grading.influence() + grading.span;
        Ok(StyleRules { rank: style.rank, margin: 1, reach, painting: Painting::Room(room) })
    }

    fn detail(&self, style: &DetailStyle) -> Result<StyleRules, StyleError> {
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
        let sides = kinds.tiles().map(|tile| self.kinds[tile.kind()].footprint).map(|[x, _, z]| x.max(z));
        let detail = DetailRules {
            // Scaling by a power of two is exact, so every platform agrees.
            threshold: (style.density * 4_294_967_296.0) as u64,
            spacing: self.number("spacing", style.spacing, 1..=FAR)?,
            radius: u32::from(sides.max().unwrap_or(1) / 2),
            sight: avoid.iter().chain(&near).map(|distance| distance.cells).fold(1, u32::max),
            turn: style.turn,
            on: (!style.on.is_empty()).then(|| KindSet::new(self.kinds, &style.on)),
            never_on: KindSet::new(self.kinds, &style.never_on),
            max_slope: style.max_slope,
            heights: style.min_height.unwrap_or(i32::MIN)..=style.max_height.unwrap_or(i32::MAX),
            kinds,
            avoid,
            near,
        };
        let margin = detail.radius;
        let reach = margin + (margin + detail.sight + self.footprint_reach).max(detail.spacing);
        Ok(StyleRules { rank: style.rank, margin, reach, painting: Painting::Detail(detail) })
    }

    fn cover(&self, [surface, edge, outer, inner]: [&Pieces; 4]) -> Result<Cover, StyleError> {
        Ok(Cover {
            surface: self.variants("surface", surface)?,
            edge: self.variants("edge", edge)?,
            outer: self.variants("outer", outer)?,
            inner: self.variants("inner", inner)?,
        })
    }

    pub(super) fn variants(&self, key: &'static str, pieces: &Pieces) -> Result<Variants, StyleError> {
        let mut variants = Variants::default();
        for piece in &pieces.0 {
            let unknown =
                || StyleError::UnknownKind { style: self.name.to_owned(), key, kind: piece.kind.clone() };
            let kind = self.kinds.find(&piece.kind).ok_or_else(unknown)?;
            let count = match &self.kinds[kind].look {
                Look::Model(models) => models.len().clamp(1, Tile::APPEARANCES.into()) as u32,
                _ => 1,
            };
            let first = self.number("appearance", piece.appearance.unwrap_or(0).into(), 0..=count - 1)?;
            let turn = Orientation::turn_y(self.number("turn", piece.turn.into(), 0..=3)? as i32);
            let tile = Tile::new(kind).with_appearance(first as u8).with_orientation(turn);
            let weight = self.number("weight", piece.weight, 0..=1_000_000)?;
            variants.push(tile, weight, if piece.appearance.is_some() { 1 } else { count as u8 });
        }
        Ok(variants)
    }

    pub(super) fn number(
        &self,
        key: &'static str,
        value: u32,
        range: RangeInclusive<u32>,
    ) -> Result<u32, StyleError> {
        if range.contains(&value) { Ok(value) } else { Err(self.out_of_range(key, value.into(), range)) }
    }

    fn out_of_range(&self, key: &'static str, value: f64, range: RangeInclusive<u32>) -> StyleError {
        StyleError::OutOfRange {
            style: self.name.to_owned(),
            key,
            value,
            min: *range.start(),
            max: *range.end(),
        }
    }

    pub(super) fn require(&self, key: &'static str, present: bool) -> Result<(), StyleError> {
        if present { Ok(()) } else { Err(StyleError::Missing { style: self.name.to_owned(), key }) }
    }
}
