//! PNG heightmaps.
//!
//! Pixel `(column, row)` becomes the column at x = `column`, z = `row`, so a map with north at the top
//! has north towards -Z. Samples are taken as they are stored, with no gamma. A wholly transparent
//! pixel is a hole.

use std::io::Cursor;
use tilecraft::Terrain;

/// 16,384 pixels each way.
const MAX_PIXELS: u64 = 1 << 28;
/// Deflate cannot make more bytes than this out of one.
const MAX_INFLATION: usize = 1100;
/// The highest or lowest top cell.
const MAX_HEIGHT: f64 = 1e6;
/// Ground that rises less than this many cells gets no snow.
const SNOWY_RELIEF: i32 = 48;

/// What a pixel means. A PNG does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
}

/// Why a heightmap was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HeightmapError {
    /// The PNG is cut short or damaged.
    #[error("the PNG cannot be read: {0}")]
    Png(String),
    /// It claims more pixels than the limit, or than the file could hold.
    #[error("the image claims {0}x{1} pixels, more than the file can hold or than the limit of {MAX_PIXELS}")]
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
    encoding: Encoding,
    sixteen_bit: bool,
}

/// Whether `bytes` begin as a PNG does.
pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG")
}

/// Reads a PNG of any bit depth and colour type.
///
/// # Errors
/// If it is damaged or too large, or its pixels do not suit `encoding`.
pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Heightmap, HeightmapError> {
    let _span = tracing::debug_span!("read_heightmap").entered();
    let failed = |error: png::DecodingError| HeightmapError::Png(error.to_string());
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(failed)?;
    let (width, height) = reader.info().size();
    let fits = u64::from(width) * u64::from(height) <= MAX_PIXELS
        && reader.info().raw_bytes() / MAX_INFLATION <= bytes.len();
    let mut data =
        vec![0; reader.output_buffer_size().filter(|_| fits).ok_or(HeightmapError::TooLarge(width, height))?];
    let frame = reader.next_frame(&mut data).map_err(failed)?;

    let (channels, sixteen_bit) = (frame.color_type.samples(), frame.bit_depth == png::BitDepth::Sixteen);
    let (has_colour, has_alpha, depth) = (channels >= 3, channels % 2 == 0, 1 + usize::from(sixteen_bit));
    if encoding != Encoding::Grey && (sixteen_bit || !has_colour) {
        return Err(HeightmapError::NotRgb);
    }
    let number = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
    let sample = |(index, pixel): (u32, &[u8])| {
        let channel = |i: usize| number(&pixel[i * depth..][..depth]);
        match encoding {
            _ if has_alpha && channel(channels - 1) == 0 => Ok(None),
            Encoding::Grey if has_colour && (channel(0) != channel(1) || channel(0) != channel(2)) => {
                Err(HeightmapError::NotGrey(index % frame.width, index / frame.width))
            }
            Encoding::Grey => Ok(Some(channel(0))),
            _ => Ok(Some(number(&pixel[..3]))),
        }
    };
    let samples = (0..)
        .zip(data[..frame.buffer_size()].chunks_exact(channels * depth))
        .map(sample)
        .collect::<Result<_, _>>()?;
    Ok(Heightmap { width: frame.width, samples, encoding, sixteen_bit })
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

    /// What a stored value means: grey levels or metres.
    pub fn height_of(&self, sample: u32) -> f64 {
        match self.encoding {
            Encoding::Grey => f64::from(sample) / if self.sixteen_bit { 257.0 } else { 1.0 },
            Encoding::TerrainRgb => f64::from(sample) / 10.0 - 10_000.0,
            Encoding::Terrarium => f64::from(sample) / 256.0 - 32_768.0,
        }
    }

    /// Ground whose top cells are at `floor(height * vertical_scale)`, and a note of what that came to.
    /// The upper two fifths of tall ground are under snow.
    ///
    /// # Errors
    /// If the scale is not positive, or makes the ground too tall.
    pub fn to_terrain(&self, vertical_scale: Option<f64>) -> Result<(Terrain, Vec<String>), HeightmapError> {
        let (default, unit) =
            if self.encoding == Encoding::Grey { (0.5, "grey level") } else { (0.04, "metre") };
        let scale = vertical_scale.unwrap_or(default);
        let top = |sample: u32| (self.height_of(sample) * scale).floor();
        let known = || self.samples.iter().flatten().copied();
        let [low, high] = [known().min(), known().max()].map(|end| end.map_or(0.0, top));
        if !(scale > 0.0 && low.abs() <= MAX_HEIGHT && high.abs() <= MAX_HEIGHT) {
            return Err(HeightmapError::Scale(scale));
        }
        let ([width, depth], low, high) = (self.size(), low as i32, high as i32);
        let mut terrain = Terrain::from_fn(width, depth, |x, z| {
            self.samples[(z * width + x) as usize].map(|sample| top(sample) as i32)
        });
        if high - low >= SNOWY_RELIEF {
            terrain = terrain.with_snow_line(low + (high - low) * 3 / 5);
        }
        let mut notes = vec![format!("at {scale} cells a {unit}, the surface lies from y = {low} to {high}")];
        let holes = self.samples.len() - known().count();
        notes.extend((holes > 0).then(|| format!("{holes} transparent pixel(s) became holes")));
        Ok((terrain, notes))
    }
}
