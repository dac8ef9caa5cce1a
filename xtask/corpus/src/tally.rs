//! The columns that every kind of file with cells has.

use crate::manifest::Row;
use anyhow::Result;
use tilecraft::{CellBox, CellPos, Tile, View, World};

/// Every base tile, sorted by z, y and x.
pub(crate) fn tiles(world: &mut World) -> Result<Vec<(CellPos, Tile)>> {
    let mut tiles = Vec::new();
    world.scan_tiles_blocking(
        CellBox::EVERYWHERE,
        View::Base,
        |_, _| {},
        |_, pos, _, tile| {
            tiles.push((pos, tile));
            anyhow::Ok(())
        },
    )?;
    Ok(tiles)
}

/// Checks `cells`, `size`, `pos_sum` and, where it applies, `min`. `axes` gives a cell in the file's own.
pub(crate) fn check<const N: usize>(
    row: &Row<'_>,
    tiles: &[(CellPos, Tile)],
    axes: fn(CellPos) -> [i32; N],
) -> Result<()> {
    let along = |axis: usize| tiles.iter().map(move |(pos, _)| i64::from(axes(*pos)[axis]));
    let min: [i64; N] = std::array::from_fn(|axis| along(axis).min().unwrap_or(0));
    let size: [i64; N] = std::array::from_fn(|axis| along(axis).max().map_or(0, |max| max - min[axis] + 1));
    let sums: [i64; N] = std::array::from_fn(|axis| along(axis).map(|v| v - min[axis]).sum());
    row.expect("cells", &[tiles.len()], "")?;
    row.expect("size", &size, "x")?;
    row.expect("pos_sum", &sums, ",")?;
    if row.field("min").is_empty() { Ok(()) } else { row.expect("min", &min, ",") }
}

pub(crate) fn distinct_kinds(tiles: &[(CellPos, Tile)]) -> usize {
    tiles.iter().map(|(_, tile)| tile.kind()).collect::<std::collections::HashSet<_>>().len()
}
