//! The rows of kind `vox`. The manifest counts in the file's own axes, with z up.

use crate::manifest::Row;
use anyhow::{Context, Result};
use tilecraft::{CellBox, View};
use tilecraft_formats::{ImportOptions, import};

pub(crate) fn check(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    let mut world = crate::saved_and_reopened(import(bytes, &ImportOptions::default(), |_, _| {})?.fragment)?;
    let (mut cells, mut bounds, mut pos_sum, mut rgb_sum) = (0, None::<CellBox>, [0i64; 3], [0u64; 3]);
    world.scan_tiles_blocking(
        CellBox::EVERYWHERE,
        View::Base,
        |_, _| {},
        |world, pos, _, tile| {
            let pos = [pos.x, -1 - pos.z, pos.y];
            let cube = world.kinds()[tile.kind()].cube().context("a voxel is not a cube")?;
            let colour = world.kinds().materials()[cube.materials[0].index()].colour;
            cells += 1;
            bounds = Some(bounds.map_or(CellBox::single(pos), |bounds| bounds.union(CellBox::single(pos))));
            pos_sum = std::array::from_fn(|a| pos_sum[a] + i64::from(pos[a]));
            rgb_sum = std::array::from_fn(|a| rgb_sum[a] + u64::from(colour[a]));
            anyhow::Ok(())
        },
    )?;
    let min = bounds.map_or([0; 3], |bounds| bounds.min().to_array());
    row.expect("cells", &[cells], "")?;
    row.expect("size", &bounds.map_or([0; 3], CellBox::size), "x")?;
    row.expect("min", &min, ",")?;
    row.expect("pos_sum", &[0, 1, 2].map(|a| pos_sum[a] - cells * i64::from(min[a])), ",")?;
    row.expect("rgb_sum", &rgb_sum, ",")
}
