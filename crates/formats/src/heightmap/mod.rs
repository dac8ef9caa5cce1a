//! PNG heightmaps.
//!
//! Pixel `(column, row)` becomes the column at x = `column`, z = `row`, so a map with north at the top
//! has north towards -Z. Samples are taken as they are stored, with no gamma. A wholly transparent
//! pixel is a hole.

mod rows;

use crate::ImportError;
use crate::import::{Input, MAX_CHUNKS, Output};
use rows::{MAX_PIXELS, MAX_SIDE, Rows};
use std::io::Cursor;
use tilecraft::brush::Rect;
use tilecraft::{CellBox, Terrain};

/// The highest or lowest top cell.
const MAX_HEIGHT: f64 = 1e6;
/// Ground that rises less than this many cells gets no snow.
const SNOWY_RELIEF: i32 = 48;
/// About how many cells of a band are built at once.
const PART_CELLS: u64 = 1 << 24;

/// What a pixel means. A PNG does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Brightness is height, in levels from 0 to 255. A 16-bit image has the same range in finer steps.
    #[default]
    Grey,
    /// With `v = R << 16 | G << 8 | B`, the height is `v / 10 - 10000` metres.
    TerrainRgb,
    /// With `v` as above, the height is `v / 256 - 32768` metres.
    Terrarium,
}

/// How to read a heightmap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HeightmapOptions {
    /// What its pixels mean.
    pub encoding: Encoding,
    /// Cells of height for each grey level or metre; by default 0.5 for a level and 0.04 for a metre.
    pub vertical_scale: Option<f64>,
    /// Make smooth ground, which keeps the heights between cells.
    pub smooth: bool,
}

/// Why a heightmap was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HeightmapError {
    /// The PNG is cut short or damaged.
    #[error("the PNG cannot be read: {0}")]
    Png(String),
    /// It claims more pixels than the limit, or than the file could hold.
    #[error(
        "the image claims {0}x{1} pixels, more than the file can hold or than the limit of {MAX_PIXELS} ({MAX_SIDE} a side, and {interlaced} MiB if interlaced)",
        interlaced = rows::MAX_INTERLACED >> 20
    )]
    TooLarge(u32, u32),
    /// It was read as grey and has colour.
    #[error(
        "pixel {0},{1} is not grey; if the colours are packed heights, give the encoding as terrain-rgb or terrarium"
    )]
    NotGrey(u32, u32),
    /// It was read as packed heights and is not 8-bit colour.
    #[error("packed heights need an 8-bit colour image, and this one is grey or 16-bit")]
    NotRgb,
    /// The scale is not positive, or makes the ground too tall.
    #[error(
        "a vertical scale must be above 0 and keep heights within {MAX_HEIGHT} cells, which {0} does not"
    )]
    Scale(f64),
}

/// The samples of a heightmap.
#[derive(Clone, Debug)]
pub struct Heightmap {
    width: u32,
    samples: Vec<Option<u32>>,
}

pub(crate) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"\x89PNG")
}

/// Reads all the samples of a PNG of any bit depth and colour type.
///
/// # Errors
/// If it is damaged or too large, or its pixels do not suit `encoding`.
pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Heightmap, HeightmapError> {
    let mut input = Cursor::new(bytes);
    let mut rows = Rows::open(&mut input, encoding)?;
    let ([width, height], mut samples) = (rows.size, Vec::new());
    samples
        .try_reserve_exact(width as usize * height as usize)
        .map_err(|_| HeightmapError::TooLarge(width, height))?;
    (0..height).try_for_each(|_| rows.next(|sample| samples.push(sample)))?;
    Ok(Heightmap { width, samples })
}

impl Heightmap {
    /// Pixels across and down.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.samples.len() as u32 / self.width]
    }

    /// The stored values, row by row from the top, with `None` for a hole.
    pub fn samples(&self) -> &[Option<u32>] {
        &self.samples
    }
}

/// What must be known of the whole image before any of it is built.
struct Survey {
    size: [u32; 2],
    /// The lowest and highest sample.
    range: Option<[u32; 2]>,
    holes: u64,
    /// Samples per grey level.
    steps: f64,
}

fn survey(input: &mut dyn Input, encoding: Encoding) -> Result<Survey, HeightmapError> {
    let mut rows = Rows::open(input, encoding)?;
    let (mut low, mut high, mut holes) = (u32::MAX, 0, 0);
    for _ in 0..rows.size[1] {
        rows.next(|sample| match sample {
            Some(sample) => (low, high) = (low.min(sample), high.max(sample)),
            None => holes += 1,
        })?;
    }
    let steps = if rows.sixteen_bit { 257.0 } else { 1.0 };
    Ok(Survey { size: rows.size, range: (low <= high).then_some([low, high]), holes, steps })
}

/// Goes through the image twice: for its range, and then to build it a row of chunks at a time.
pub(crate) fn import(
    input: &mut dyn Input,
    HeightmapOptions { encoding, vertical_scale, smooth }: HeightmapOptions,
    out: &mut Output<'_>,
) -> Result<(), ImportError> {
    let _span = tracing::debug_span!("read_heightmap").entered();
    let Survey { size: [width, depth], range, holes, steps } = survey(input, encoding)?;
    let (default, unit) = if encoding == Encoding::Grey { (0.5, "grey level") } else { (0.04, "metre") };
    let scale = vertical_scale.unwrap_or(default);
    let cells = |sample: u32| {
        let height = match encoding {
            Encoding::Grey => f64::from(sample) / steps,
            Encoding::TerrainRgb => f64::from(sample) / 10.0 - 10_000.0,
            Encoding::Terrarium => f64::from(sample) / 256.0 - 32_768.0,
        };
        height * scale
    };
    let [low, high] = range.map_or([0.0; 2], |range| range.map(|sample| cells(sample).floor()));
    if !(scale > 0.0 && low.abs() <= MAX_HEIGHT && high.abs() <= MAX_HEIGHT) {
        return Err(HeightmapError::Scale(scale).into());
    }
    let (low, high, size) = (low as i32, high as i32, out.chunk_size());
    let bounds =
        CellBox::new([0, low.min(0), 0], [width as i32 - 1, high + i32::from(smooth), depth as i32 - 1]);
    if size.count_keys_in(bounds) > MAX_CHUNKS.into() {
        return Err(ImportError::TooManyChunks);
    }
    out.notes.push(format!("at {scale} cells a {unit}, the surface lies from y = {low} to {high}"));
    out.note_count(holes, |holes| format!("{holes} transparent pixel(s) became holes"));

    let columns = PART_CELLS / (u64::from(size.z()) * bounds.size()[1].max(size.y().into()));
    let part_width = (columns as u32).max(1).next_multiple_of(size.x());
    // A column's cover depends on its neighbours, so a band has one more row on each side.
    let (mut rows, mut tops, mut first) = (Rows::open(input, encoding)?, Vec::new(), 0);
    for start in (0..depth).step_by(size.z() as usize) {
        let end = depth.min(start + size.z());
        tops.drain(..((start.saturating_sub(1) - first) * width) as usize);
        first = start.saturating_sub(1);
        for _ in first + (tops.len() / width as usize) as u32..depth.min(end + 1) {
            rows.next(|sample| tops.push(sample.map(cells)))?;
        }
        let (at, count) = (|x, z| tops[(z * width + x) as usize], tops.len() as u32 / width);
        let band = match smooth {
            // As with cubes, a height of 0 is the top of cell 0.
            true => Terrain::smooth(width, count, |x, z| Some(at(x, z)? + 1.0)),
            false => Terrain::from_fn(width, count, |x, z| Some(at(x, z)?.floor() as i32)),
        };
        let mut band = band.into_band(first as i32, bounds.min().y);
        // The upper two fifths of tall ground are under snow.
        if high - low >= SNOWY_RELIEF {
            band = band.with_snow_line(low + (high - low) * 3 / 5);
        }
        for x in (0..width).step_by(part_width as usize) {
            let part = Rect::new([x as i32, start as i32], [(x + part_width - 1) as i32, end as i32 - 1]);
            band.build(part, &mut out.piece)?;
            out.wrote(PART_CELLS as usize / 512)?;
        }
        out.progress(end.into(), depth.into());
    }
    Ok(())
}
