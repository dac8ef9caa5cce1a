//! The `block` of a kind: micro-tiles, drawn as text.

use crate::document::Mistake;
use crate::kind::Kinds;
use crate::source::offer_kind;
use crate::values::{FromText, Short, Sides, Turn};
use serde::Deserialize;
use std::collections::BTreeMap;
use tilecraft_grid::{Block, KindTable, Look, Orientation, Tile};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlockSource {
    size: Option<Sides>,
    fill: Option<Short<MicroTile>>,
    /// From the bottom up. A layer's rows go towards +Z, and a row's letters towards +X.
    layers: Option<Vec<Vec<String>>>,
    #[serde(default)]
    key: BTreeMap<String, Short<MicroTile>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct MicroTile {
    kind: String,
    turn: Option<Turn>,
    #[serde(default)]
    appearance: u8,
}

impl FromText for MicroTile {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(Self { kind: text.to_owned(), turn: None, appearance: 0 })
    }
}

impl MicroTile {
    fn tile(&self, kinds: &KindTable, all: &Kinds) -> Result<Tile, String> {
        let name = &self.kind;
        let id = kinds
            .find(name)
            .ok_or_else(|| format!("there is no kind `{name}`{}", offer_kind(name, kinds)))?;
        if all.get(&kinds[id].name).is_some_and(|kind| kind.block.is_some()) {
            return Err(format!("`{name}` is a block itself, and blocks do not nest"));
        }
        let count = if let Look::Model(models) = &kinds[id].look { models.len() } else { 1 };
        if usize::from(self.appearance) >= count {
            return Err(format!("`{name}` has {count} appearance(s), counted from 0"));
        }
        let turn = Orientation::turn_y(self.turn.map_or(0, |turn| turn.0.into()));
        Ok(Tile::new(id).with_appearance(self.appearance).with_orientation(turn))
    }
}

impl BlockSource {
    pub(crate) fn build(&self, kinds: &KindTable, all: &Kinds) -> Result<Block, Mistake> {
        match (self.size, &self.fill, &self.layers) {
            (Some(Sides(size)), Some(Short(fill)), None) if self.key.is_empty() => {
                let tile = fill.tile(kinds, all).map_err(|problem| Mistake::at("fill", problem))?;
                let [width, height, depth] = size;
                let places = (0..height)
                    .flat_map(|y| (0..depth).flat_map(move |z| (0..width).map(move |x| [x, y, z])));
                Block::new(size, places.map(|at| (at, tile))).map_err(|error| Mistake::at("size", error))
            }
            (None, None, Some(layers)) => self.drawn(layers, kinds, all),
            _ => Err(Mistake::whole("give a block either `size` and `fill`, or `layers` and `key`")),
        }
    }

    fn drawn(&self, layers: &[Vec<String>], kinds: &KindTable, all: &Kinds) -> Result<Block, Mistake> {
        let mut key = BTreeMap::new();
        for (letter, Short(micro)) in &self.key {
            let mistake = |problem| Mistake::at(letter, problem).under("key");
            let single = letter.parse::<char>().ok().filter(|letter| *letter != '.');
            let single = single.ok_or_else(|| mistake("a key is one letter, and not `.`".to_owned()))?;
            key.insert(single, micro.tile(kinds, all).map_err(mistake)?);
        }
        let mistake = |problem: String| Mistake::at("layers", problem);
        let depth = layers.first().map_or(0, Vec::len);
        let width = layers.iter().flatten().next().map_or(0, |row| row.chars().count());
        let mut tiles = Vec::new();
        for (y, layer) in (0..Block::MAX_SIDE).zip(layers) {
            if layer.len() != depth || layer.iter().any(|row| row.chars().count() != width) {
                return Err(mistake(format!(
                    "layer {} is not {depth} row(s) of {width} letter(s), as the first is",
                    y + 1
                )));
            }
            for (z, row) in (0..Block::MAX_SIDE).zip(layer) {
                for (x, letter) in (0..Block::MAX_SIDE).zip(row.chars()).filter(|(_, letter)| *letter != '.')
                {
                    let tile = key
                        .get(&letter)
                        .ok_or_else(|| mistake(format!("`key` lacks `{letter}`; a gap is `.`")))?;
                    tiles.push(([x, y, z], *tile));
                }
            }
        }
        let size = [width, layers.len(), depth].map(|side| u8::try_from(side).unwrap_or(u8::MAX));
        Block::new(size, tiles).map_err(|error| mistake(error.to_string()))
    }
}
