//! The rows of kind `vox`. The manifest counts in the file's own axes, with z up.

use crate::manifest::Row;
use crate::tally;
use anyhow::{Context, Result, ensure};
use tilecraft::{CellBox, CellPos, Tile, World};
use tilecraft_formats::{ImportOptions, vox};

fn coloured(world: &World, tiles: &[(CellPos, Tile)]) -> Result<Vec<(CellPos, [u8; 4])>> {
    let colour = |&(pos, tile): &(CellPos, Tile)| {
        let cube = world.kinds()[tile.kind()].cube().context("a voxel is not a cube")?;
        Ok((pos, world.kinds().materials()[cube.materials[0].index()].colour))
    };
    tiles.iter().map(colour).collect()
}

pub(crate) fn check(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    let (mut world, _) = crate::imported(bytes, &ImportOptions::default())?;
    let tiles = tally::tiles(&mut world)?;
    tally::check(row, &tiles, |pos| [pos.x, -1 - pos.z, pos.y])?;
    let cells = coloured(&world, &tiles)?;
    row.expect(
        "rgb_sum",
        &[0, 1, 2].map(|i| cells.iter().map(|cell| u64::from(cell.1[i])).sum::<u64>()),
        ",",
    )?;

    let mut exported = Vec::new();
    vox::write_blocking(&mut world, CellBox::EVERYWHERE, &mut exported, |_, _| {})?;
    let (mut again, _) = crate::imported(&exported, &ImportOptions::default())?;
    let tiles = tally::tiles(&mut again)?;
    ensure!(coloured(&again, &tiles)? == cells, "it does not come back the same from an export");
    Ok(())
}
