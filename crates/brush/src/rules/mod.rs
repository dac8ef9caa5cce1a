//! Styles checked against a table of kinds, in the form that evaluation reads.

mod along;
#[cfg(feature = "serde")]
mod brush_type;
mod compile;
mod corners;
mod cover;
mod curve;
mod detail;
mod fill;
mod jitter;
mod kinds;
mod path;
mod patterns;
mod room;
mod styles;
mod variants;

#[cfg(feature = "serde")]
pub use brush_type::{BrushType, Keys};

pub(crate) use along::{AlongRule, Choice, Places, Thing};
pub(crate) use corners::{CornerRules, Corners};
pub(crate) use curve::CurveRules;
pub(crate) use detail::{ClumpRules, DetailRules, Distance, WHOLE};
pub(crate) use fill::FillRules;
pub(crate) use jitter::JitterRules;
pub(crate) use kinds::{KindSet, Role, Way};
pub(crate) use path::PathRules;
pub(crate) use patterns::{Pattern, PatternRules, Rule, Term};
pub(crate) use room::{DoorRules, RoofRules, RoomRules, StoreyRules};
pub(crate) use styles::{CustomRules, Grading, Painting, StyleRules};
pub(crate) use variants::{BySize, ByTag, Variants};

use crate::{Column, Rect, Style, StyleError};
use compile::Compiler;
use kinds::KindFacts;
use std::{collections::BTreeMap, collections::BTreeSet, sync::Arc};
use tilecraft_grid::{Fill, KindTable, Tile};

/// A style's place among those of its `Rules`, which are in the order of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StyleId(u32);

#[derive(Debug)]
pub(crate) struct NamedStyle {
    pub(crate) name: String,
    pub(crate) rules: Arc<StyleRules>,
    /// What it places along its line.
    pub(crate) dressing: Option<Arc<StyleRules>>,
    pieces: BTreeSet<tilecraft_grid::KindId>,
}

/// The styles of a tileset, checked against its kinds.
///
/// Brushes tell kinds apart like this:
/// - *water* has the tag `water`, or is a piece of a sunk path;
/// - *ground* has the tag `ground`, or is a solid cube that no path style uses and that lacks the tag `not-ground`;
/// - a *way* is a piece of a path or of a cover that lies on the ground;
/// - anything else is cleared where it stands in a path's way.
///
/// A kind that joins the table later counts as an untagged cube until the rules are made again.
#[derive(Debug)]
pub struct Rules {
    kinds: Arc<KindTable>,
    facts: Vec<KindFacts>,
    styles: Vec<NamedStyle>,
    /// The names of the prefabs that styles place.
    prefabs: BTreeSet<String>,
    fallback: Option<Tile>,
    /// How far from its anchor any kind's footprint extends.
    footprint_reach: u32,
}

impl Rules {
    /// Checks `styles`, given with their names, against `kinds`.
    ///
    /// # Errors
    /// For the first style that names an unknown kind, lacks a piece that it must have, or has a
    /// number out of range.
    pub fn new<'a, N: AsRef<str>>(
        kinds: impl Into<Arc<KindTable>>,
        styles: impl IntoIterator<Item = (N, &'a Style)>,
    ) -> Result<Self, StyleError> {
        Self::compile(kinds.into(), styles, &|compiler, style| compiler.style(style))
    }

    /// As [`new`](Self::new), with the code for the custom styles that name one of `types`.
    ///
    /// # Errors
    /// As for `new`, and if a type refuses the keys of its style.
    #[cfg(feature = "serde")]
    pub fn with_brush_types<'a, N: AsRef<str>>(
        kinds: impl Into<Arc<KindTable>>,
        styles: impl IntoIterator<Item = (N, &'a Style)>,
        types: &[BrushType],
    ) -> Result<Self, StyleError> {
        Self::compile(kinds.into(), styles, &|compiler, style| match style {
            Style::OfType(style) => compiler.bound(style, types),
            _ => compiler.style(style),
        })
    }

    fn compile<'a, N: AsRef<str>>(
        kinds: Arc<KindTable>,
        styles: impl IntoIterator<Item = (N, &'a Style)>,
        compile: &dyn Fn(&Compiler<'_>, &Style) -> Result<StyleRules, StyleError>,
    ) -> Result<Self, StyleError> {
        let fallback = kinds.find("fallback").map(Tile::new);
        let sides = kinds.iter().flat_map(|(_, kind)| kind.footprint);
        let footprint_reach = u32::from(sides.max().unwrap_or(1).saturating_sub(1));
        let mut compiled = BTreeMap::new();
        for (name, style) in styles {
            let name = name.as_ref();
            if fallback.is_none() && matches!(style, Style::Path(_) | Style::Curve(_) | Style::Room(_)) {
                return Err(StyleError::NoFallback { style: name.to_owned() });
            }
            let compiler = Compiler { kinds: &kinds, name, footprint_reach, pieces: Default::default() };
            let rules = compile(&compiler, style)?;
            let along = compiler.along(style.along(), rules.path().is_some() || rules.curve().is_some())?;
            compiled.insert(name.to_owned(), (rules, along, compiler.pieces.into_inner()));
        }
        path::allow_for_large_pieces(&mut Vec::from_iter(compiled.values_mut().map(|own| &mut own.0)));
        let facts = kinds::classify(&kinds, compiled.values().map(|own| &own.0), fallback);
        let along = || compiled.values().flat_map(|own| &own.1);
        let (crowd, prefabs) =
            (along::Crowd::of(along()), along().flat_map(AlongRule::prefabs).map(str::to_owned).collect());
        let styles = compiled.into_iter().map(|(name, (rules, along, pieces))| {
            let dressing = (!along.is_empty())
                .then(|| Arc::new(along::dressing(along, rules.curve(), crowd, footprint_reach)));
            NamedStyle { name, rules: Arc::new(rules), dressing, pieces }
        });
        Ok(Self { kinds, facts, styles: styles.collect(), prefabs, fallback, footprint_reach })
    }

    /// The table that the styles were checked against.
    pub fn kinds(&self) -> &KindTable {
        &self.kinds
    }

    /// The names of the styles that a network can have, in order.
    pub fn network_styles(&self) -> impl Iterator<Item = &str> {
        self.styles.iter().filter(|style| style.rules.suits_network()).map(|style| style.name.as_str())
    }

    /// The names of the styles that an area can have, in order.
    pub fn area_styles(&self) -> impl Iterator<Item = &str> {
        self.styles.iter().filter(|style| style.rules.suits_area()).map(|style| style.name.as_str())
    }

    /// How many columns away a brush of this style looks, along X or Z. Where brushes of several
    /// ranks meet, their reaches add up. A level area also reads eight columns on its own rim.
    pub fn reach(&self, style: &str) -> Option<u32> {
        let NamedStyle { rules, dressing, .. } = self.by_id(self.id_of(style)?);
        Some(rules.reach + dressing.as_ref().map_or(0, |dressing| dressing.reach))
    }

    /// The kinds that a style may place, apart from the fallback and those of prefabs. A brush type of your own may place any.
    pub fn kinds_of(&self, style: &str) -> impl Iterator<Item = tilecraft_grid::KindId> {
        let style = self.id_of(style).map(|id| self.by_id(id));
        let is_custom = style.is_some_and(|own| matches!(own.rules.painting, Painting::Custom(_)));
        let all = is_custom.then(|| self.kinds.iter().map(|(id, _)| id));
        style.into_iter().flat_map(|own| &own.pieces).copied().chain(all.into_iter().flatten())
    }

    /// The name of the brush type that a style needs, if these rules were made without it.
    pub fn lacking_type(&self, style: &str) -> Option<&str> {
        let Painting::Custom(CustomRules { brush: Err(name), .. }) = &self.style(style)?.painting else {
            return None;
        };
        Some(name)
    }

    pub(crate) fn style(&self, name: &str) -> Option<&Arc<StyleRules>> {
        self.id_of(name).map(|id| &self.by_id(id).rules)
    }

    pub(crate) fn id_of(&self, name: &str) -> Option<StyleId> {
        self.styles
            .binary_search_by(|style| style.name.as_str().cmp(name))
            .ok()
            .map(|place| StyleId(place as u32))
    }

    pub(crate) fn by_id(&self, id: StyleId) -> &NamedStyle {
        &self.styles[id.0 as usize]
    }

    /// The style `name`, if an edge of a network with the style `network` may have it.
    pub(crate) fn edge_style(&self, network: &str, name: &str) -> Option<StyleId> {
        let is_akin = match (&self.style(network)?.painting, &self.style(name)?.painting) {
            (Painting::Path(own), Painting::Path(other)) => own.is_akin(other),
            (Painting::Curve(own), Painting::Curve(other)) => {
                (own.width, own.depth, own.stray()) == (other.width, other.depth, other.stray())
            }
            _ => false,
        };
        self.id_of(name).filter(|_| is_akin)
    }

    /// The names of the styles that an edge can have in a network of the style `network`, in order.
    pub fn edge_styles<'a>(&'a self, network: &'a str) -> impl Iterator<Item = &'a str> {
        self.network_styles().filter(move |name| self.edge_style(network, name).is_some())
    }

    pub(crate) fn name_of_dressing(&self, dressing: &StyleRules) -> &str {
        let has_it =
            |style: &&NamedStyle| style.dressing.as_deref().is_some_and(|own| std::ptr::eq(own, dressing));
        self.styles.iter().find(has_it).map_or("", |style| &style.name)
    }

    /// The names of the prefabs that styles place along their lines.
    pub fn prefabs(&self) -> impl Iterator<Item = &str> {
        self.prefabs.iter().map(String::as_str)
    }

    /// No brush reads or writes farther from its geometry than this.
    pub(crate) fn range(&self) -> u32 {
        let passes = self.styles.iter().flat_map(|style| style.dressing.iter().chain([&style.rules]));
        passes.map(|rules| rules.reach + rules.margin).max().unwrap_or(0)
    }

    /// How far any curve may lie from the columns between its nodes.
    pub(crate) fn stray(&self) -> u32 {
        self.styles.iter().filter_map(|style| style.rules.curve()).map(CurveRules::stray).max().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn is_smooth(&self, tile: Tile) -> bool {
        self.facts(tile).smooth == Some(tile.kind())
    }

    /// The tile itself if it is smooth, or else one of the kind that has its name and `.smooth`, if there is one.
    pub(crate) fn smoothed(&self, tile: Tile) -> Tile {
        self.facts(tile).smooth.filter(|kind| *kind != tile.kind()).map_or(tile, Tile::new)
    }

    /// A tile that fills its cell.
    pub(crate) fn whole(&self, tile: Tile) -> Tile {
        if self.is_smooth(tile) { tile.with_fill(Fill::FULL) } else { tile }
    }

    /// Whether it is what a curve claims its cells with.
    pub(crate) fn is_claim(&self, tile: Tile) -> bool {
        self.facts(tile).is_claim
    }

    /// The footprint of a tile, as it is turned.
    pub(crate) fn size_of(&self, tile: Tile) -> [u32; 3] {
        kinds::size_of(&self.kinds, tile)
    }

    /// The column in which a tile must lie for its footprint to begin at the low corner of `rect`.
    pub(crate) fn anchor_in(&self, rect: Rect, tile: Tile) -> Column {
        let far = self.kinds[tile.kind()].footprint.map(|side| i32::from(side.max(1)) - 1);
        let [dx, _, dz] = tile.orientation().apply(far);
        rect.min().offset(-dx.min(0), -dz.min(0))
    }

    pub(crate) fn fallback(&self) -> Option<Tile> {
        self.fallback
    }

    pub(crate) fn footprint_reach(&self) -> u32 {
        self.footprint_reach
    }

    #[inline]
    fn facts(&self, tile: Tile) -> KindFacts {
        self.facts.get(tile.kind().index()).copied().unwrap_or(KindFacts::UNTAGGED_CUBE)
    }

    #[inline]
    pub(crate) fn role(&self, tile: Tile) -> Role {
        self.facts(tile).role
    }

    #[inline]
    pub(crate) fn has_footprint(&self, tile: Tile) -> bool {
        self.facts(tile).has_footprint
    }

    /// Whether water fills its cell, as a lake does, rather than running in a channel.
    pub(crate) fn is_open_water(&self, tile: Tile) -> bool {
        self.role(tile) == Role::Water && self.kinds[tile.kind()].cube().is_some()
    }

    /// Whether the kind of this name is a wall with a way through it.
    pub(crate) fn is_doorway(&self, name: &str) -> bool {
        matches!(name.split('.').next(), Some("door" | "doorway"))
            || self.kinds.find(name).is_some_and(|kind| self.kinds[kind].has_tag("doorway"))
    }

    pub(crate) fn share_a_tag(&self, a: Tile, b: Tile) -> bool {
        self.kinds[a.kind()].tags.iter().any(|tag| self.kinds[b.kind()].has_tag(tag))
    }

    /// What a way tile joins, as it is turned.
    pub(crate) fn way(&self, tile: Tile) -> Way {
        self.facts(tile).way.turned(tile.orientation())
    }
}
