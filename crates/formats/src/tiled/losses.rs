//! What a map has that a world does not show.

use crate::import::{Output, plain_name, quoted};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    OtherGrid,
    BetweenCells,
    HiddenLayer,
    LayerEffect,
    ImageLayer,
    UnknownLayer,
    HexTurn,
    TileSize,
    TileOffset,
    ResizedSheet,
    NoSuchTile,
    Animation,
    CollisionShape,
    Terrain,
    TileObject,
    TextStyle,
    RenamedProperty,
    RenamedClass,
    RenamedTileset,
    BadProperty,
    BrokenReference,
}

impl Loss {
    fn words(self) -> &'static str {
        match self {
            Self::OtherGrid => {
                "map(s) have another grid than the world's first, so they may overlap others or leave gaps"
            }
            Self::BetweenCells => "map(s) or tile layer(s) lie between cells, and are moved to the nearest",
            Self::HiddenLayer => {
                "hidden tile layer(s) are kept and not drawn; their kinds' names end in `.hidden`"
            }
            Self::LayerEffect => {
                "layer(s) have an opacity, tint, blend mode or parallax that their tiles do not show"
            }
            Self::ImageLayer => "image layer(s) are left out, apart from their settings",
            Self::UnknownLayer => "layer(s) of an unknown type are left out",
            Self::HexTurn => {
                "hexagon(s) are drawn unturned; a tile's appearance is its turn in sixths, clockwise"
            }
            Self::TileSize => "tile image(s) are not the size of the map's grid, and are fitted to one cell",
            Self::TileOffset => "tileset(s) have a drawing offset that is left out",
            Self::ResizedSheet => {
                "tileset(s) have an image that has changed size since they were saved; their tiles are cut where they were"
            }
            Self::NoSuchTile => "tile number(s) lie outside their tileset's image, and have stand-in colours",
            Self::Animation => "animated tile(s) show their own image only",
            Self::CollisionShape => "tile(s) have collision shapes that are left out",
            Self::Terrain => "tileset(s) have terrain sets that are left out",
            Self::TileObject => "tile object(s) are objects and not cells, so only a game draws them",
            Self::TextStyle => "text object(s) keep their words but not their font or alignment",
            Self::RenamedProperty => "property name(s) are taken, and have `property.` put before them",
            Self::RenamedClass => {
                "object(s) have a class that Tilecraft uses itself, and have `class.` put before it"
            }
            Self::RenamedTileset => {
                "tileset(s) have an earlier one's name but other tiles, and have a number put after it"
            }
            Self::BadProperty => {
                "property value(s) do not fit their type or have an unknown one, and are kept as text"
            }
            Self::BrokenReference => "reference(s) to objects that the map lacks are left out",
        }
    }
}

#[derive(Default)]
pub(super) struct Losses {
    counts: BTreeMap<Loss, u64>,
    counted: BTreeSet<(Loss, usize)>,
}

impl Losses {
    pub(super) fn count(&mut self, loss: Loss, happened: bool) {
        if happened {
            *self.counts.entry(loss).or_default() += 1;
        }
    }

    /// Counts each tileset or kind once, by its `number`.
    pub(super) fn count_once(&mut self, loss: Loss, number: usize, happened: bool) {
        let is_new = happened && self.counted.insert((loss, number));
        self.count(loss, is_new);
    }

    /// `missing` has, for each sort of file, the paths that could not be read and why.
    pub(super) fn note(self, missing: BTreeMap<&str, BTreeMap<String, String>>, out: &mut Output<'_>) {
        const MOST_PATHS: usize = 5;
        for (sort, paths) in missing {
            let result = match sort {
                "map" => "it is left out",
                "project" | "objecttypes" => "its classes give no defaults",
                "template" => "objects have only what the map itself says of them",
                "tileset" => "its tiles are named for the file and have stand-in colours",
                _ => "its tiles have stand-in colours",
            };
            out.notes.extend(paths.iter().take(MOST_PATHS).map(|(path, why)| {
                format!("cannot read the {sort} {} ({}), so {result}", quoted(path), plain_name(why))
            }));
            out.note_count(paths.len().saturating_sub(MOST_PATHS) as u64, |more| {
                format!("nor {more} more {sort}(s)")
            });
        }
        out.notes.extend(self.counts.into_iter().map(|(loss, count)| format!("{count} {}", loss.words())));
    }
}
