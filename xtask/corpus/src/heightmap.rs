//! The rows of kind `heightmap`.

use crate::manifest::Row;
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use tilecraft::{CellBox, Slot};
use tilecraft_formats::ImportOptions;
use tilecraft_formats::heightmap::{self, Encoding};

pub(crate) fn check(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    // With each encoding, the scale to import at and the y that a stored value should then have.
    let (encoding, scale, top): (_, _, fn(f64) -> f64) = match row.field("encoding") {
        "terrain-rgb" => (Encoding::TerrainRgb, 1.0 / 64.0, |v| (v / 10.0 - 10_000.0) / 64.0),
        "terrarium" => (Encoding::Terrarium, 1.0 / 64.0, |v| (v / 256.0 - 32_768.0) / 64.0),
        "gray16" => (Encoding::Grey, 0.25, |v| v / 257.0 / 4.0),
        _ => (Encoding::Grey, 0.25, |v| v / 4.0),
    };
    let image = heightmap::read(bytes, encoding)?;
    let samples: Vec<u32> =
        image.samples().iter().copied().collect::<Option<_>>().context("the image has holes")?;
    row.expect("dims", &image.size(), "x")?;
    row.expect("distinct", &[samples.iter().collect::<HashSet<_>>().len()], "")?;
    row.expect(
        "value_range",
        &Vec::from_iter(samples.iter().min().into_iter().chain(samples.iter().max())),
        ",",
    )?;
    row.expect("value_sum", &[samples.iter().map(|&v| u64::from(v)).sum::<u64>()], "")?;

    let mut options = ImportOptions::default();
    (options.heightmap.encoding, options.heightmap.vertical_scale) = (encoding, Some(scale));
    let mut world = crate::imported(bytes, &options)?.0;
    world.load_area_blocking(CellBox::EVERYWHERE)?;
    let (cells, width) = (world.loaded_map(Slot::Body)?, image.size()[0] as i32);
    let mut expected = 0;
    for (i, &sample) in (0..).zip(&samples) {
        let (x, y, z) = (i % width, top(sample.into()).floor() as i32, i / width);
        ensure!(
            cells.get([x, y, z]).is_some() && cells.get([x, y + 1, z]).is_none(),
            "column {x},{z} does not end at {y}"
        );
        expected += y as u64 + 1;
    }
    ensure!(cells.len() == expected, "the world has {} cells, not {expected}", cells.len());
    Ok(())
}
