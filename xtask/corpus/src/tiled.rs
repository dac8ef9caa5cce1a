//! The rows of kind `tiled`. Every column is counted in the saved world.

use crate::manifest::Row;
use crate::tally;
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use tilecraft::grid::Face;
use tilecraft::morsels::{ObjectRef, Value};
use tilecraft::{CellBox, Tile};
use tilecraft_formats::{ImportOptions, Linked, tiled};

fn has(object: ObjectRef<'_>, property: &str, value: impl Into<Value>) -> bool {
    object.value(property) == Some(&value.into())
}

fn integer(object: ObjectRef<'_>, property: &str) -> i64 {
    if let Some(&Value::Integer(number)) = object.value(property) { number } else { -1 }
}

/// Horizontal, vertical, diagonal (or 60 degrees) and 120 degrees. The diagonal comes first in Tiled, so
/// the signs in the matrix's rows are the other two.
fn flags(tile: Tile, is_hexagon: bool) -> [bool; 4] {
    let ([across, _, down], sixths) =
        (tile.orientation().matrix(), if is_hexagon { tile.appearance() } else { 0 });
    [across.contains(&-1), down.contains(&-1), across[0] == 0 || sixths % 2 == 1, sixths >= 2]
}

pub(crate) fn check(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    let mut options = ImportOptions::default();
    options.linked = Linked::beside(row.file());
    let (mut world, notes) = crate::imported(bytes, &options)?;
    let tiles = tally::tiles(&mut world)?;
    tally::check(row, &tiles, |pos| [pos.x, pos.z])?;
    let names = tiles.iter().map(|(_, tile)| world.kinds()[tile.kind()].name.trim_end_matches(".hidden"));
    row.expect("distinct", &[names.collect::<HashSet<_>>().len()], "")?;
    let is_hexagonal = row.field("exercises").contains("hexagonal");
    let flipped = |which: &dyn Fn([bool; 4]) -> bool| {
        tiles.iter().filter(|(_, tile)| which(flags(*tile, is_hexagonal))).count()
    };
    row.expect("flipped", &[flipped(&|flags| flags.contains(&true))], "")?;
    row.expect("flip_hvdr", &[0, 1, 2, 3].map(|flag| flipped(&|flags| flags[flag])), ",")?;

    let objects = world.objects();
    let layers: Vec<_> =
        objects.of_type(tiled::LAYER).filter(|&layer| has(layer, "holds", "tiles")).collect();
    let visible = layers.iter().filter(|&&layer| has(layer, "visible", true));
    let visible: HashSet<_> = visible.map(|&layer| integer(layer, "level")).collect();
    let map = objects.of_type(tiled::MAP).next().context("no object stands for the map")?;
    let is_drawn = |tile: Tile| !world.kinds()[tile.kind()].is_unseen();
    ensure!(
        tiles.iter().all(|(pos, tile)| is_drawn(*tile) == visible.contains(&pos.y.into())),
        "what is drawn is not the visible layers"
    );
    row.expect("layers", &[layers.len()], "")?;
    row.expect(
        "cells_visible",
        &[tiles.iter().filter(|(pos, _)| visible.contains(&pos.y.into())).count()],
        "",
    )?;
    row.expect("objects", &[world.placed_in(CellBox::EVERYWHERE).len()], "")?;
    row.expect(
        "tilesets",
        &[objects.of_type(tiled::TILESET).filter(|&own| has(own, "listed", true)).count()],
        "",
    )?;
    row.expect("dims", &["width", "height"].map(|side| integer(map, side)), "x")?;

    let explained = notes.iter().any(|note| note.contains("stand-in"));
    let pictured = |tile: Tile| {
        let kind = &world.kinds()[tile.kind()];
        let cube = kind.boxes().map(|boxes| &boxes.cube).or(kind.cube());
        cube.is_some_and(|cube| {
            world.kinds().materials()[cube.material(Face::PosY).index()].texture.is_some()
        })
    };
    ensure!(
        explained || tiles.iter().all(|(_, tile)| pictured(*tile)),
        "a tile has no image, and no note says so"
    );
    let square = row.field("exercises").contains("orthogonal");
    ensure!(
        square != notes.iter().any(|note| note.contains("orientation")),
        "the notes are wrong: {notes:?}"
    );
    Ok(())
}
