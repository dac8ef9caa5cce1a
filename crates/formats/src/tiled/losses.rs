//! What a map has that a world does not show.

use crate::import::{Output, plain_name, quoted};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    HiddenLayer,
    LayerEffect,
    ImageLayer,
    UnknownLayer,
    HexTurn,
    TileSize,
    TileOffset,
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
            Self::HiddenLayer => "hidden tile layer(s) are imported like the others",
            Self::LayerEffect => {
                "layer(s) have an opacity, tint, blend mode, offset or parallax that their tiles do not show"
            }
            Self::ImageLayer => "image layer(s) are left out, apart from their settings",
            Self::UnknownLayer => "layer(s) of an unknown type are left out",
            Self::HexTurn => {
                "hexagon(s) are drawn unturned; a tile's appearance is its turn in sixths, clockwise"
            }
            Self::TileSize => "tile image(s) are not the size of the map's grid, and are fitted to one cell",
            Self::TileOffset => "tileset(s) have a drawing offset that is left out",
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
            Self::RenamedTileset => "tileset(s) have an earlier one's name, and have a number put after it",
            Self::BadProperty => {
                "property value(s) do not fit their type or have an unknown one, and are kept as text"
            }
            Self::BrokenReference => "reference(s) to objects that the map lacks are left out",
        }
    }
}

#[derive(Default)]
pub(super) struct Losses(BTreeMap<Loss, u64>);

impl Losses {
    pub(super) fn count(&mut self, loss: Loss, happened: bool) {
        if happened {
            *self.0.entry(loss).or_default() += 1;
        }
    }

    /// `missing` has, for each sort of file, the paths that could not be read and why.
    pub(super) fn note(self, missing: BTreeMap<&str, BTreeMap<String, String>>, out: &mut Output<'_>) {
        const MOST_PATHS: usize = 5;
        for (sort, paths) in missing {
            let result = match sort {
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
        out.notes.extend(self.0.into_iter().map(|(loss, count)| format!("{count} {}", loss.words())));
    }
}
