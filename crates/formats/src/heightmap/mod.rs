//! Heightmaps: PNG, JPEG, TIFF and GeoTIFF, and samples with no header.
//!
//! Pixel `(column, row)` becomes the column at x = `column`, z = `row`, so a map with north at the top
//! has north towards -Z. Samples are taken as they are stored, with no gamma. A pixel that is wholly
//! transparent or has no data is a hole.

mod jpeg;
mod png;
mod raw;
mod rows;
mod scale;
mod tiff;

use crate::import::{Input, MAX_CHUNKS, Output};
use crate::{ImportError, ImportOptions, Importer};
use rows::{MAX_PIXELS, MAX_SIDE, Rows};
use scale::{Scale, Survey};
use std::io::Cursor;
use tilecraft::brush::Rect;
use tilecraft::{CellBox, Terrain};

/// The highest or lowest top cell.
const MAX_HEIGHT: f64 = 1e6;
/// Ground that rises less than this many cells gets no snow.
const SNOWY_RELIEF: i32 = 48;
/// Ground that lies high stands on a multiple of this height, and is at least half as thick.
const FLOOR_STEP: i32 = 256;
/// About how many cells of a band are built at once.
const PART_CELLS: u64 = 1 << 24;

/// What a pixel means. Few files say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Brightness is height, in levels from 0 to 255. A 16-bit image has the same range in finer steps, and so has one
    /// of fractions from 0 to 1. Samples that are plainly metres are read as [`Metres`](Self::Metres).
    #[default]
    Grey,
    /// With `v = R << 16 | G << 8 | B`, the height is `v / 10 - 10000` metres.
    TerrainRgb,
    /// With `v` as above, the height is `v / 256 - 32768` metres.
    Terrarium,
    /// A sample is the height in metres.
    Metres,
}

impl Encoding {
    fn is_packed(self) -> bool {
        matches!(self, Self::TerrainRgb | Self::Terrarium)
    }
}

/// Which byte of a sample comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// The lowest, which Unity calls Windows.
    Little,
    /// The highest, which Unity calls Mac.
    Big,
}

/// How to read a heightmap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HeightmapOptions {
    /// What its pixels mean.
    pub encoding: Encoding,
    /// Cells of height for each grey level or metre. By default it is 0.5 for a level, and 0.04 for a metre unless the
    /// file gives the size of its pixels. Ground that would be flat at that scale is made taller.
    pub vertical_scale: Option<f64>,
    /// Make smooth ground, which keeps the heights between cells.
    pub smooth: bool,
    /// The y in the world from which there is snow. By default, tall ground has it on its upper two fifths.
    pub snow_line: Option<i32>,
    /// One more stored value that is a hole.
    pub no_data: Option<f64>,
    /// The samples in a row of a file with no header. By default it is square.
    pub width: Option<u32>,
    /// That of a file with no header. By default it is told from the samples.
    pub byte_order: Option<ByteOrder>,
}

/// Why a heightmap was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HeightmapError {
    /// The PNG is cut short or damaged.
    #[error("the PNG cannot be read: {0}")]
    Png(String),
    /// A file of another format is cut short or damaged, or uses what is not supported.
    #[error("the {format} cannot be read: {problem}")]
    Unreadable {
        /// Such as `TIFF`.
        format: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// The length of a file with no header does not suit its shape.
    #[error(
        "its {bytes} bytes are not {} of {bits}-bit samples; give its --width, and name it .r8, .r16 or .r32 for the bits in a sample",
        .width.map_or("a square".into(), |width| format!("whole rows of {width}"))
    )]
    RawSize {
        /// Its length.
        bytes: u64,
        /// What a sample was taken to have.
        bits: u32,
        /// The width that was given.
        width: Option<u32>,
    },
    /// It claims more pixels than the limit, or than the file could hold.
    #[error(
        "the image claims {0}x{1} pixels, more than the file can hold or than the limit of {MAX_PIXELS} ({MAX_SIDE} a side, and {interlaced} MiB if interlaced)",
        interlaced = png::MAX_INTERLACED >> 20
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

impl HeightmapError {
    fn unreadable<E: ToString>(format: &'static str) -> impl Fn(E) -> Self {
        move |problem| Self::Unreadable { format, problem: problem.to_string() }
    }
}

/// The samples of a heightmap.
#[derive(Clone, Debug)]
pub struct Heightmap {
    width: u32,
    samples: Vec<Option<u32>>,
}

/// The extensions of heightmaps' files.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    ["png", "jpg", "jpeg", "tif", "tiff"].into_iter().chain(raw::EXTENSIONS.map(|own| own.0))
}

const DESCRIPTION: &str = "a heightmap";

/// For the formats that their first bytes show.
pub(crate) fn importer() -> Importer {
    Importer::new(DESCRIPTION, import)
        .with_signature(|head| png::recognises(head) || tiff::recognises(head) || jpeg::recognises(head))
}

/// For the files with no header, whose first bytes may look like anything.
pub(crate) fn raw_importer() -> Importer {
    let mut importer = Importer::new(DESCRIPTION, import);
    importer.may_begin_anyhow = true;
    raw::EXTENSIONS.iter().fold(importer, |all, own| all.with_extension(own.0))
}

/// Reads all the samples of a PNG of any bit depth and colour type.
///
/// # Errors
/// If it is damaged or too large, or its pixels do not suit `encoding`.
pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Heightmap, HeightmapError> {
    let mut input = Cursor::new(bytes);
    let mut rows = Rows::open(&mut input, None, &HeightmapOptions { encoding, ..Default::default() })?;
    let ([width, height], mut samples) = (rows.header.size, Vec::new());
    if !png::recognises(bytes) {
        return Err(HeightmapError::Png("it is in another format".into()));
    }
    samples
        .try_reserve_exact(width as usize * height as usize)
        .map_err(|_| HeightmapError::TooLarge(width, height))?;
    (0..height).try_for_each(|_| rows.next(|sample| samples.push(sample.map(|own| own as u32))))?;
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

/// Goes through the image twice: for its range, and then to build it a row of chunks at a time.
fn import(input: &mut dyn Input, all: &ImportOptions, out: &mut Output<'_>) -> Result<(), ImportError> {
    let _span = tracing::debug_span!("read_heightmap").entered();
    let (extension, options @ HeightmapOptions { smooth, .. }) = (all.extension.as_deref(), all.heightmap);
    let mut rows = Rows::open(input, extension, &options)?;
    let (survey, header, coloured) = (Survey::of(&mut rows)?, rows.header.clone(), rows.coloured);
    drop(rows);
    let mut scale = Scale::choose(&header, &survey, &options);
    let [low, high] = scale.range.map(f64::floor);
    if !(scale.cells > 0.0 && low.abs() <= MAX_HEIGHT && high.abs() <= MAX_HEIGHT) {
        return Err(HeightmapError::Scale(scale.cells).into());
    }
    let ([width, depth], low, high, size) = (header.size, low as i32, high as i32, out.chunk_size());
    let floor =
        if scale.may_lie_high { ((low - FLOOR_STEP / 2) / FLOOR_STEP * FLOOR_STEP).max(0) } else { 0 };
    let bounds =
        CellBox::new([0, low.min(floor), 0], [width as i32 - 1, high + i32::from(smooth), depth as i32 - 1]);
    if size.count_keys_in(bounds) > MAX_CHUNKS.into() {
        return Err(ImportError::TooManyChunks);
    }
    let [left, up, back] = out.offset;
    // The upper two fifths of tall ground are under snow.
    let own_line = (high - low >= SNOWY_RELIEF).then(|| low + (high - low) * 3 / 5);
    let snow_line = options.snow_line.map(|y| y.saturating_sub(up)).or(own_line);

    out.notes.extend(header.note.into_iter().chain(scale.notes.drain(..)));
    let [from, to] = [low, high].map(|y| y.saturating_add(up));
    let snow =
        snow_line.map_or(String::new(), |y| format!(", and the snow line at {}", y.saturating_add(up)));
    out.note(format!(
        "at {} cells a {}, the surface lies from y = {from} to {to}{snow}",
        scale.cells, scale.unit
    ));
    out.note_count(scale.holes, |holes| {
        format!("{holes} pixel(s) that are transparent or have no data became holes")
    });
    out.notes.extend(coloured.map(|(count, [x, y])| {
        format!("{count} pixel(s) have colour, such as {x},{y}, and took the middle one of their channels")
    }));

    let columns = PART_CELLS / (u64::from(size.z()) * bounds.size()[1].max(size.y().into()));
    let part_width = (columns as u32).max(1).next_multiple_of(size.x());
    // A column's cover depends on its neighbours, so a band has two more rows on each side.
    let (mut rows, mut tops, mut first) = (Rows::open(input, extension, &options)?, Vec::new(), 0);
    for start in (0..depth).step_by(size.z() as usize) {
        let end = depth.min(start + size.z());
        tops.drain(..((start.saturating_sub(2) - first) * width) as usize);
        first = start.saturating_sub(2);
        for _ in first + (tops.len() / width as usize) as u32..depth.min(end + 2) {
            rows.next(|sample| tops.push(sample.and_then(|own| scale.height(own))))?;
        }
        let (at, count) = (|x, z| tops[(z * width + x) as usize], tops.len() as u32 / width);
        let band = match smooth {
            // As with cubes, a height of 0 is the top of cell 0.
            true => Terrain::smooth(width, count, |x, z| Some(at(x, z)? + 1.0)),
            false => Terrain::from_fn(width, count, |x, z| Some(at(x, z)?.floor() as i32)),
        };
        let mut band = band.into_band(first as i32, 0).standing_on(bounds.min().y).into_tile([left, back]);
        if let Some(y) = snow_line {
            band = band.with_snow_line(y);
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
