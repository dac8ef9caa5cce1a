//! Checks one style, and works out how far it reaches.

use super::{ByTag, CustomRules, KindSet, Painting, StyleRules, Variants};
use crate::style::USUAL_STEP;
use crate::{Course, CustomBrush, Pieces, Style, StyleError};
use std::collections::{BTreeMap, BTreeSet};
use std::{cell::RefCell, ops::RangeInclusive, slice, sync::Arc};
use tilecraft_grid::{KindId, KindTable, Look, Orientation, Tile};

/// The limit on every distance in a style, which keeps evaluation local.
pub(super) const FAR: u32 = 64;

pub(super) struct Compiler<'a> {
    pub(super) kinds: &'a KindTable,
    pub(super) name: &'a str,
    pub(super) footprint_reach: u32,
    /// The kinds of the pieces that it has met.
    pub(super) pieces: RefCell<BTreeSet<KindId>>,
}

impl Compiler<'_> {
    pub(super) fn style(&self, style: &Style) -> Result<StyleRules, StyleError> {
        match style {
            Style::Path(style) => self.path(style),
            Style::Curve(style) => self.curve(style),
            Style::Hill(style) => self.hill(style),
            Style::Fill(style) => self.fill(style),
            Style::Room(style) => self.room(style),
            Style::Detail(style) => self.detail(style),
            Style::Corners(style) => self.corners(style),
            Style::Patterns(style) => self.patterns(style),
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

    pub(super) fn variants(&self, key: &'static str, pieces: &Pieces) -> Result<Variants, StyleError> {
        let mut variants = Variants::default();
        for piece in &pieces.0 {
            let unknown =
                || StyleError::UnknownKind { style: self.name.to_owned(), key, kind: piece.kind.clone() };
            let kind = self.kinds.find(&piece.kind).ok_or_else(unknown)?;
            self.pieces.borrow_mut().insert(kind);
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

    pub(super) fn by_tag(
        &self,
        key: &'static str,
        pieces: &BTreeMap<String, Pieces>,
    ) -> Result<ByTag, StyleError> {
        let one =
            |(tag, pieces)| Ok((KindSet::new(self.kinds, slice::from_ref(tag)), self.variants(key, pieces)?));
        pieces.iter().map(one).collect::<Result<_, _>>().map(ByTag)
    }

    pub(super) fn number(
        &self,
        key: &'static str,
        value: u32,
        range: RangeInclusive<u32>,
    ) -> Result<u32, StyleError> {
        if range.contains(&value) { Ok(value) } else { Err(self.out_of_range(key, value.into(), range)) }
    }

    pub(super) fn out_of_range(
        &self,
        key: &'static str,
        value: f64,
        range: RangeInclusive<u32>,
    ) -> StyleError {
        StyleError::OutOfRange {
            style: self.name.to_owned(),
            key,
            value,
            min: *range.start(),
            max: *range.end(),
        }
    }

    /// Checks each table of the list `key`, and says in which one a mistake lies.
    pub(super) fn each<T, U>(
        &self,
        key: &'static str,
        list: &[T],
        check: impl Fn(&T) -> Result<U, StyleError>,
    ) -> Result<Vec<U>, StyleError> {
        let in_list = |index, error| StyleError::InList { key, index, error: Box::new(error) };
        list.iter()
            .enumerate()
            .map(|(index, own)| check(own).map_err(|error| in_list(index, error)))
            .collect()
    }

    pub(super) fn invalid(&self, key: &'static str, problem: impl Into<String>) -> StyleError {
        StyleError::Invalid { style: self.name.to_owned(), key, problem: problem.into() }
    }

    pub(super) fn require(&self, key: &'static str, present: bool) -> Result<(), StyleError> {
        if present { Ok(()) } else { Err(StyleError::Missing { style: self.name.to_owned(), key }) }
    }
}
