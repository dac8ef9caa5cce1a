//! Weighted choice among the tiles of one role.

use super::KindSet;
use crate::{Roll, space::Dir};
use std::collections::BTreeMap;
use tilecraft_grid::Tile;

#[derive(Clone, Copy, Debug)]
struct Variant {
    /// The sum of the weights up to and including this one.
    below: u32,
    tile: Tile,
    /// How many appearances to choose among, counting from the tile's own.
    appearances: u8,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variants(Vec<Variant>);

impl Variants {
    pub(super) fn push(&mut self, tile: Tile, weight: u32, appearances: u8) {
        if weight > 0 {
            self.0.push(Variant { below: self.total().saturating_add(weight), tile, appearances });
        }
    }

    fn total(&self) -> u32 {
        self.0.last().map_or(0, |last| last.below)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each variant, with its base turn.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.0.iter().map(|variant| variant.tile)
    }

    /// Each variant by itself, with its weight and its first tile.
    pub(super) fn each(&self) -> impl Iterator<Item = (u32, Tile, Self)> {
        let befores = [0].into_iter().chain(self.0.iter().map(|variant| variant.below));
        self.0
            .iter()
            .zip(befores)
            .map(|(own, before)| (own.below - before, own.tile, Self(vec![Variant { below: 1, ..*own }])))
    }

    /// Takes out those whose `size` is above 1, and returns them by size.
    pub(super) fn take_large(&mut self, size: impl Fn(Tile) -> u32) -> BySize {
        let mut by_size = BTreeMap::<u32, Self>::new();
        for (weight, tile, own) in self.each() {
            by_size.entry(size(tile)).or_default().push(tile, weight, own.0[0].appearances);
        }
        *self = by_size.remove(&1).unwrap_or_default();
        by_size.into_iter().rev().collect()
    }

    pub(crate) fn has_kind_of(&self, tile: Tile) -> bool {
        self.tiles().any(|own| own.kind() == tile.kind())
    }

    /// The variant that `roll` chooses, turned so that its +Z points to `dir`.
    #[inline]
    pub(crate) fn pick(&self, mut roll: Roll, dir: Dir) -> Option<Tile> {
        // Most roles have one tile, and most tiles are not turned.
        if let ([Variant { tile, appearances: 1, .. }], Dir::POS_Z) = (&self.0[..], dir) {
            return Some(*tile);
        }
        let drawn = roll.below(self.total());
        let variant = self.0.get(self.0.partition_point(|variant| variant.below <= drawn))?;
        let appearance = variant.tile.appearance() + roll.below(variant.appearances.into()) as u8;
        Some(variant.tile.with_appearance(appearance).turned(dir.orientation()))
    }
}

/// Pieces of more than one cell, by their length, and the longest first.
pub(crate) type BySize = Vec<(u32, Variants)>;

/// Pieces that depend on a tag of what they meet.
#[derive(Debug)]
pub(crate) struct ByTag(pub(super) Vec<(KindSet, Variants)>);

impl ByTag {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn find(&self, met: Tile) -> Option<&Variants> {
        self.0.iter().find(|(kinds, _)| kinds.has(met)).map(|(_, pieces)| pieces)
    }
}
